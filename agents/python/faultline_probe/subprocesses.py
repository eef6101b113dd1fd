"""Keeps the probe in the Python processes that this one starts, whatever environment it gives them.

Tools such as tox pass on only the variables that they know, and tests clear the environment.
"""

from __future__ import annotations

import functools
import os
import subprocess
from typing import Any

from .stream import Stream
from .system import read_file

AGENT = os.path.dirname(os.path.dirname(__file__))
PLUGIN = "faultline_probe.pytest_hooks"


def _runs_python(arguments: Any, environment: Any) -> bool:
    """Other programs are left alone: a test may compare the whole of their environment."""
    words = [
        os.fsdecode(word) for word in (arguments if isinstance(arguments, (list, tuple)) else [arguments])
    ]
    if any("python" in word for word in words):
        return True
    program = words[0].split()[0]
    folders = [""] if "/" in program else [folder + "/" for folder in os.get_exec_path(environment)]
    for path in (folder + program for folder in folders):
        if os.access(path, os.X_OK):
            head = read_file(path, size=200) or b""
            return head.startswith(b"#!") and b"python" in head
    return False


def _add_to_list(environment: dict[str, str], name: str, item: str, separator: str) -> None:
    items = os.fsdecode(environment.get(name, ""))
    if item not in items.split(separator):
        environment[name] = separator.join(filter(None, (item, items)))


def pass_probe_on(stream: Stream) -> None:
    ours = {name: value for name, value in os.environ.items() if name.startswith("FAULTLINE_")}
    ours.pop("FAULTLINE_SERVER", None)
    start = subprocess.Popen.__init__

    def with_probe(given: Any) -> dict[str, str]:
        environment = {**given, **ours, "FAULTLINE_SPOOL": stream.spool}
        _add_to_list(environment, "PYTHONPATH", AGENT, os.pathsep)
        if stream.has_session:
            environment["FAULTLINE_PARENT"] = stream.stem
        else:
            _add_to_list(environment, "PYTEST_PLUGINS", PLUGIN, ",")
        return environment

    @functools.wraps(start)
    def start_with_probe(process: Any, *positional: Any, **named: Any) -> None:
        given = os.environ if named.get("env") is None else named["env"]
        try:
            is_ours = "FAULTLINE_SPOOL" in given
            if (not is_ours or AGENT not in given.get("PYTHONPATH", "")) and (
                is_ours
                or not stream.has_session
                or _runs_python(positional[0] if positional else named["args"], given)
            ):
                named["env"] = with_probe(given)
        except Exception:
            pass  # The arguments are wrong, which Popen will say.
        start(process, *positional, **named)

    subprocess.Popen.__init__ = start_with_probe  # type: ignore[method-assign,assignment]
