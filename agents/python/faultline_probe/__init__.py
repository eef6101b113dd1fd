"""The probe inside a user's Python process: it records which lines each test runs, and nothing more.

Every subprocess of a test loads this package, so it imports as little as it can.
"""

from __future__ import annotations

import os
import sys

from .stream import Stream

stream: Stream | None = None


def start() -> None:
    """Begins to record, if `faultline run` started this process."""
    global stream
    if "FAULTLINE_SPOOL" not in os.environ:
        return
    try:
        stream = Stream(os.environ["FAULTLINE_SPOOL"], os.environ.get("FAULTLINE_PARENT"))
    except OSError:
        return  # The run is over, or a test gave this process another user.

    from .project import Project

    project = Project(os.environ["FAULTLINE_ROOT"], stream)
    if sys.version_info >= (3, 12):
        from .monitoring import install
    else:
        from .importing import install
    install(project, stream)

    if os.environ.get("FAULTLINE_UNITTEST") and not stream.is_helper:
        from .unittest_hooks import install as install_unittest_hooks

        install_unittest_hooks(stream)
