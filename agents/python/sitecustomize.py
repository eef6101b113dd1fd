"""Starts the probe in every Python process of a test run, then gives way to the user's own sitecustomize."""

import os
import sys

import faultline_probe


def _load_shadowed_module() -> None:
    ours = sys.modules.pop("sitecustomize")
    here = os.path.dirname(__file__)
    sys.path[:] = [folder for folder in sys.path if folder != here]
    try:
        __import__("sitecustomize")
    except ImportError as error:
        sys.modules["sitecustomize"] = ours
        if error.name != "sitecustomize":
            raise


faultline_probe.start()
_load_shadowed_module()
