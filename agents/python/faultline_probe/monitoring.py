"""Line probes for Python 3.12 and later, through sys.monitoring.

Each probe switches itself off when it fires, so a hot loop runs at full speed. Between tests only the
functions that ran are armed again.
"""

from __future__ import annotations

import os
import sys

from .project import Project, functions_by_line, walk
from .stream import EPOCH, Stream, lay_out, record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

monitoring: Any = sys.__dict__["monitoring"]
DISABLE = monitoring.DISABLE
# Before 3.14 the two ways out of a branch cannot be switched off apart, which makes them too dear.
HAS_BRANCHES = sys.version_info >= (3, 14)
TOOLS_BY_PREFERENCE = (4, 5, 3, 2)  # Debuggers take 0, coverage.py 1, profilers 2 and Hypothesis 3.


def _lines(code: Any) -> list[int | None]:
    return [line for _, _, line in code.co_lines()]


def _branches(code: Any) -> list[tuple[int, int]]:
    """Returns the offset and the line of each conditional jump."""
    offsets = [offset for offset, _, _ in code.co_branches()] if HAS_BRANCHES else []
    if not offsets:
        return []
    lines = {at: line for start, end, line in code.co_lines() if line for at in range(start, end, 2)}
    return [(offset, lines[offset]) for offset in offsets if offset in lines]


class Monitor:
    def __init__(self, tool: int, project: Project, stream: Stream) -> None:
        self.tool = tool
        self.project = project
        self.stream = stream
        self.marks = stream.marks
        self.epoch = stream.header[EPOCH]
        # Once specialised, a function whose body is on the line of its `def` or `lambda` reports that line no
        # more. Asking for its start undoes the specialisation.
        self.events = monitoring.events.LINE | monitoring.events.PY_START
        if HAS_BRANCHES:
            self.events |= monitoring.events.BRANCH_LEFT | monitoring.events.BRANCH_RIGHT
        # Keyed by id(code), since hashing code is slow. `kept` stops an id from being used again.
        self.bases: dict[int, int] = {}
        self.branch_ids: dict[int, dict[int, int]] = {}
        self.fired: dict[int, CodeType] = {}
        self.kept: list[CodeType] = []

    def adopt(self, code: CodeType, path: str) -> None:
        functions = functions_by_line(code, _lines) or {1: ""}
        branches = [(inner, _branches(inner)) for inner, _ in walk(code)]
        outcomes = [(line, 0) for _, jumps in branches for _, line in jumps for _ in range(2)]
        base = self.stream.declare(lay_out(path, functions, outcomes))
        next_id = base + max(functions) + 1
        for inner, jumps in branches:
            self.branch_ids[id(inner)] = {offset: next_id + 2 * i for i, (offset, _) in enumerate(jumps)}
            self.bases[id(inner)] = base
            next_id += 2 * len(jumps)
        self.kept.append(code)

    def on_start(self, code: CodeType, _offset: int) -> object:
        if id(code) not in self.bases:
            try:
                path = self.project.source(code.co_filename)
                if not path:
                    return DISABLE
                self.adopt(code, path)
            except Exception:
                return None  # A test has filled the stack. The next call tries again.
        monitoring.set_local_events(self.tool, code, self.events)
        if not self.stream.is_helper:
            return DISABLE
        # A helper, such as a pool's worker, may serve many tests, and nothing tells it when one ends.
        if self.epoch != self.stream.header[EPOCH]:
            self.rearm()
        return None

    def on_line(self, code: CodeType, line: int) -> object:
        key = id(code)
        self.marks[self.bases[key] + line] = 1
        self.fired[key] = code
        return DISABLE

    def on_left(self, code: CodeType, offset: int, _target: int, side: int = 0) -> object:
        key = id(code)
        left = self.branch_ids[key].get(offset)
        if left:
            self.marks[left + side] = 1
            self.fired[key] = code
        return DISABLE

    def on_right(self, code: CodeType, offset: int, target: int) -> object:
        return self.on_left(code, offset, target, 1)

    def rearm(self) -> None:
        self.epoch = self.stream.header[EPOCH]
        while self.fired:
            _, code = self.fired.popitem()
            monitoring.set_local_events(self.tool, code, 0)
            monitoring.set_local_events(self.tool, code, self.events)


def install(project: Project, stream: Stream) -> None:
    free = [tool for tool in TOOLS_BY_PREFERENCE if monitoring.get_tool(tool) is None]
    if len(free) < 2:
        stream.write(record("warn", "other tools hold every free slot of sys.monitoring"))
        return
    # One tool meets each function once; the other is switched on and off for the project's functions.
    finder, tool = free[:2]
    monitoring.use_tool_id(finder, "faultline finder")
    monitoring.use_tool_id(tool, "faultline")
    monitor = Monitor(tool, project, stream)
    events = monitoring.events
    monitoring.register_callback(finder, events.PY_START, monitor.on_start)
    monitoring.register_callback(tool, events.PY_START, lambda _code, _offset: DISABLE)
    monitoring.register_callback(tool, events.LINE, monitor.on_line)
    if HAS_BRANCHES:
        monitoring.register_callback(tool, events.BRANCH_LEFT, monitor.on_left)
        monitoring.register_callback(tool, events.BRANCH_RIGHT, monitor.on_right)
    monitoring.set_events(finder, events.PY_START)
    stream.rearm = monitor.rearm  # type: ignore[method-assign]
    os.register_at_fork(after_in_child=monitoring.restart_events)
