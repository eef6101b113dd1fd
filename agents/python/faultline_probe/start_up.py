"""Reports a process that ends before any test has started: by a fault, or as a plain script."""

from __future__ import annotations

import atexit
import sys
from contextlib import suppress
from traceback import format_exception
from typing import Any

from . import first_environment
from .failures import describe
from .installed import is_installed
from .project import is_test_module
from .session import Session
from .stream import Stream, record

COMMAND_TEST = "(the test command)"  # As in src/runners/probe.h.


def report_failed_start(stream: Stream, error: BaseException) -> None:
    """An exception that has not passed through the project's code, such as a database's, is not its fault."""
    root = first_environment["FAULTLINE_ROOT"] + "/"
    failure = describe(error)
    paths = {stream.original(frame.path) for frame in failure.frames}
    paths.discard(getattr(sys.modules["__main__"], "__file__", ""))
    is_projects = any(
        path.startswith(root) and not is_installed(path, root) and not is_test_module(path) for path in paths
    )
    if stream.has_session or stream.is_helper or not (is_projects or isinstance(error, AssertionError)):
        return
    ids = stream.drain()
    session = Session(stream)
    session.start(COMMAND_TEST, [("settled",)], ids)
    session.result.failure = failure
    session.result.output = "".join(format_exception(type(error), error, error.__traceback__))
    session.end("failed")


def watch_end(stream: Stream) -> None:
    """For the process of the command itself."""
    show = sys.excepthook

    def report_and_show(kind: Any, error: BaseException, traceback: Any) -> None:
        show(kind, error, traceback)
        if isinstance(error, Exception):
            report_failed_start(stream, error)

    def report_lines() -> None:
        if not stream.has_session and not stream.is_helper and (ids := stream.drain()):
            with suppress(OSError):
                stream.write(record("outside", " ".join(map(str, ids))))

    sys.excepthook = report_and_show
    atexit.register(report_lines)
