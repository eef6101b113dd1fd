"""The probe inside a user's Python process: it reports each test, and the lines that it runs.

Every subprocess of a test loads this package, so it imports as little as it can. src/runners/python/ sets
these variables, beside $FAULTLINE_SPOOL, $FAULTLINE_PROBED and $FAULTLINE_SERVER:

    FAULTLINE_ROOT       the project's folder
    FAULTLINE_WORKSPACE  a folder for what is kept between runs
    FAULTLINE_SOURCES    a file that lists where the sources of installed packages may lie
    FAULTLINE_UNITTEST   set unless the command is known to run pytest
    FAULTLINE_LAUNCHES   for a command that only starts the tests' process: a folder in which that tells how
    FAULTLINE_VARIANT    set for an experiment, which needs no lines: a folder for its temporary files
    FAULTLINE_COPY       the copy of the project in which the experiment runs
    FAULTLINE_AS_IS      set if the experiment asks whether the command as a whole passes

A process that runs tests sets FAULTLINE_PARENT, which makes its subprocesses helpers (stream.py).
"""

from __future__ import annotations

import os
import sys

from .compiled import distrust_stale_code
from .stream import Stream

stream: Stream | None = None
first_environment = dict(os.environ)


def start() -> None:
    """Begins to record, if faultline started this process."""
    global stream
    setting = first_environment.get
    spool = setting("FAULTLINE_SPOOL")
    if not spool:
        return
    distrust_stale_code(first_environment["FAULTLINE_ROOT"])
    if copy := setting("FAULTLINE_COPY"):
        from .redirection import redirect_imports

        redirect_imports(first_environment["FAULTLINE_ROOT"], copy)
    has_marks = not setting("FAULTLINE_VARIANT") or bool(setting("FAULTLINE_PROBED"))
    try:
        stream = Stream(spool, setting("FAULTLINE_PARENT"), has_marks)
    except OSError:
        return  # The run is over, or a test gave this process another user.
    if stream.has_marks:
        _install_line_probes(stream)
    if stream.is_helper:
        return

    from . import subprocesses

    subprocesses.pass_probe_on(stream)
    if setting("FAULTLINE_UNITTEST"):
        from . import start_up, unittest_hooks, warm

        unittest_hooks.install(stream)
        if not setting("FAULTLINE_LAUNCHES"):
            start_up.watch_end(stream)
        warm.serve_early(stream)


def _install_line_probes(stream: Stream) -> None:
    from .project import Project

    if sys.version_info >= (3, 12):
        from .monitoring import install
    else:
        from .importing import install
    project = Project(first_environment["FAULTLINE_ROOT"], stream)
    stream.original = project.original  # type: ignore[method-assign]
    install(project, stream)
