"""What a bare `faultline run` starts: pytest, unless it is not installed or the project uses unittest."""

import os
import runpy
import sys
from contextlib import suppress
from importlib.util import find_spec

import faultline_probe


def _prefers_unittest() -> bool:
    """Whether the project's scripts call unittest, and none of its settings knows of pytest."""
    text = ""
    for name in ("tox.ini", "noxfile.py", "Makefile", "makefile", "pyproject.toml", "setup.cfg", "setup.py"):
        with suppress(OSError), open(name, encoding="latin-1") as file:
            text += file.read()
    own_files = ("pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py")
    return "-m unittest" in text and "pytest" not in text and not any(map(os.path.exists, own_files))


def main() -> None:
    if find_spec("pytest") and not _prefers_unittest():
        runpy.run_module("pytest", run_name="__main__", alter_sys=True)
        return

    from .unittest_hooks import install

    print(f"Using unittest, with {sys.executable}", flush=True)
    if faultline_probe.stream:
        install(faultline_probe.stream)
    sys.argv.append("discover")
    for folder in ("tests", "test"):
        # Discovery from the root enters packages only.
        if os.path.isdir(folder) and not os.path.exists(os.path.join(folder, "__init__.py")):
            sys.argv += ["-s", folder]
            break
    runpy.run_module("unittest", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
