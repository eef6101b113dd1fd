"""Lists what the tests depend on outside the project: Python itself, distributions and loose modules."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

from .installed import is_installed, loaded_files
from .stream import record
from .subprocesses import AGENT

FIRST_PATH = tuple(folder + "/" for folder in sys.path if os.path.isabs(folder))


def installed_packages() -> str:
    """Reads the names of the metadata folders, which is a hundred times faster than importlib.metadata."""
    version = ".".join(map(str, sys.version_info[:3]))
    records = {"python": record("package", "python", version, os.path.realpath(sys.executable))}
    for folder in sys.path:
        if is_installed(f"{folder}/", ""):
            with suppress(OSError):
                for entry in sorted(os.listdir(folder)):
                    stem, ending = os.path.splitext(entry)
                    if ending in (".dist-info", ".egg-info"):
                        name, version, *_ = *stem.split("-"), ""
                        name = name.lower().replace("_", "-")
                        records.setdefault(name, record("package", name, version, f"{folder}/{entry}"))
    return "".join(records.values())


def loose_modules(root: str) -> str:
    """Lists the loaded modules of no distribution, such as those of a checkout beside the project."""
    known = (root, AGENT, os.path.dirname(os.__file__) + "/")
    # Tests also import what they have written to temporary folders, but those were not on the path at first.
    files = [
        (name, path) for name, path in loaded_files() if path.startswith(FIRST_PATH) and name != "__main__"
    ]
    return "".join(
        record("package", name, "", path)
        for name, path in files
        if not path.startswith(known) and not is_installed(path, root)
    )
