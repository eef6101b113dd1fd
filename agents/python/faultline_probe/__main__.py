"""What a bare `faultline run` starts: pytest where it is installed, and otherwise unittest."""

import os
import runpy
import sys
from importlib.util import find_spec

import faultline_probe


def main() -> None:
    if find_spec("pytest"):
        runpy.run_module("pytest", run_name="__main__", alter_sys=True)
        return

    from .unittest_hooks import install

    print(f"pytest is not installed for {sys.executable}: using unittest", flush=True)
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
