"""The interpreters and packages that `make setup-test` provides for the tests of the Python runner."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

# An environment with tests/python-packages.txt.
PACKAGES = Path(sys.prefix, "python-packages")


@functools.cache
def interpreter(minor):
    """Python 3.minor from our own environment, pyenv or PATH; or None."""
    if sys.version_info.minor == minor:
        return sys.executable
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    found = [*Path(sys.prefix).glob(f"newer-python/bin/python3.{minor}")]
    found += [*pyenv.glob(f"versions/3.{minor}.*/bin/python"), shutil.which(f"python3.{minor}")]
    works = found[0] and subprocess.run([found[0], "-V"], capture_output=True).returncode == 0
    return str(found[0]) if works else None


def newer_python():
    """One with sys.monitoring. Its probe is a different one, so its tests are never skipped."""
    python = next(filter(None, map(interpreter, (14, 13, 12))), None)
    assert python, "the tests need Python 3.12 or later; install one, or micromamba and run make setup-test"
    return python
