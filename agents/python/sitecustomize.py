"""Starts the probe in every Python process of a test run, then gives way to the user's own sitecustomize.

A test may start any Python, however old, so this file keeps to syntax that all of them read.
"""

import os
import sys

OLDEST = (3, 9)

if sys.version_info >= OLDEST:
    import faultline_probe

    faultline_probe.start()

ours = sys.modules.pop("sitecustomize")
sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
try:
    __import__("sitecustomize")
except ImportError as error:
    sys.modules["sitecustomize"] = ours
    if "sitecustomize" not in str(error):
        raise
