"""Makes the Python processes that a test starts record into the test's own files."""

from __future__ import annotations

import functools
import os
import subprocess
from typing import Any

from .stream import Stream


def _runs_python(arguments: Any) -> bool:
    program = arguments[0] if isinstance(arguments, (list, tuple)) and arguments else None
    return isinstance(program, (str, os.PathLike)) and os.path.basename(program).startswith("python")


def follow(stream: Stream) -> None:
    os.environ["FAULTLINE_PARENT"] = stream.stem
    ours = {name: value for name, value in os.environ.items() if name.startswith("FAULTLINE_")}
    agent = os.path.dirname(os.path.dirname(__file__))
    start = subprocess.Popen.__init__

    @functools.wraps(start)
    def start_with_probe(process: Any, *positional: Any, **named: Any) -> None:
        # A test that gives its child an environment of its own would leave the probe behind.
        given = named.get("env")
        arguments = positional[0] if positional else named.get("args")
        if isinstance(given, dict) and ("FAULTLINE_PARENT" in given or _runs_python(arguments)):
            path = os.fsdecode(given.get("PYTHONPATH", ""))
            if agent not in path.split(os.pathsep):
                path = os.pathsep.join(filter(None, (agent, path)))
            named["env"] = {**given, **ours, "PYTHONPATH": path}
        start(process, *positional, **named)

    subprocess.Popen.__init__ = start_with_probe  # type: ignore[method-assign,assignment]
