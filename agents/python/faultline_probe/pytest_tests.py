"""The pytest hooks that tell the session where each test starts and ends, and how it went."""

from __future__ import annotations

import ast
import os
import shlex
from collections.abc import Generator
from typing import Any

import pytest
from _pytest.assertion import util as assertion_util

from .cases import Subtests, add_case, examples_of
from .failures import Failure, describe, failure_in_text
from .launches import pytest_command
from .parameters import spell
from .project import is_test_module
from .pytest_fixtures import SharedFixtures
from .session import Result, Session
from .stream import record

TIMEOUT_MARGIN = 5  # Seconds in which pytest-timeout may end a test itself.

Wrapper = Generator[None, Any, None]
# The wrappers are of the old style, which every release of pytest takes.


def _own_time_limit(item: Any) -> float:
    """Returns the limit that pytest-timeout has for the test, or 0."""
    marker = item.get_closest_marker("timeout")
    marked = [*marker.args[:1], marker.kwargs.get("timeout")] if marker else []
    settings = [
        item.config.getoption("timeout", None),
        os.environ.get("PYTEST_TIMEOUT"),
        item.config.getini("timeout"),
    ]
    try:
        return float(next((value for value in marked + settings if value), 0))
    except (TypeError, ValueError):
        return 0


def _text_of(report: Any) -> str:
    sections = [f"----- {title} -----\n{text}" for title, text in report.sections]
    return "\n".join([str(report.longrepr), *sections])


def _value_of(value: Any) -> Any:
    """Recent releases of pytest keep only the repr of a subtest's values."""
    try:
        return ast.literal_eval(value) if isinstance(value, str) else value
    except (ValueError, SyntaxError):
        return value


class TestHooks:
    def __init__(self, session: Session, config: Any) -> None:
        self.session = session
        self.stream = session.stream
        self.config = config
        self.names: dict[Any, str] = {}  # By item.
        self.test_files: set[str] = set()
        self.command_start = pytest_command(config)
        self.root = str(config.rootdir)
        self.starts_in_root = self.root == str(config.invocation_params.dir)
        self.has_timeouts = config.pluginmanager.has_plugin("timeout")
        self.subtests = Subtests(session)
        self.fixtures = SharedFixtures(session)
        config.pluginmanager.register(self.fixtures, "faultline-fixtures")

        # Of the test that is running:
        self.item: Any = None
        self.verdict = "skipped"
        self.was_retried = False
        self.last_call: Any = None

    def command(self, nodeid: str) -> str:
        target = nodeid if self.starts_in_root else self.config.cwd_relative_nodeid(nodeid)
        return f"{self.command_start} {shlex.quote(target)}"

    def description_of(self, item: Any) -> list[tuple[object, ...]]:
        values = getattr(getattr(item, "callspec", None), "params", {})
        items: list[tuple[object, ...]] = [("param", name, spell(value)) for name, value in values.items()]
        if self.has_timeouts and (limit := _own_time_limit(item)):
            items.append(("limit", limit + TIMEOUT_MARGIN))
        path, line, _ = item.location
        place = ("place", f"{self.root}/{path}", "" if line is None else line + 1)
        return [("command", self.command(item.nodeid)), place, *items]

    def note_module(self, module: Any) -> list[int]:
        """Returns the ids that each test of the module has."""
        path = getattr(module, "__file__", None)
        if path and path not in self.test_files and not is_test_module(path):
            self.test_files.add(path)
            # Where every file is searched for tests, they stand among the code that they test.
            if "*.py" not in self.config.getini("python_files"):
                self.stream.write(record("testcode", path))
        return self.session.module_marks(module)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Wrapper:
        self.item, self.verdict, self.was_retried = item, "skipped", False
        description = self.description_of(item)
        self.session.note_outside()
        ids = []
        if isinstance(item, pytest.Function):
            ids = self.note_module(item.module)
            self.subtests.watch(item.cls, item.name, str(description[1][1]))
        self.session.start(self.names.get(item, item.nodeid), description, ids)
        outcome = yield
        if self.stream.is_helper:
            return  # The test forked, and its child came back here.
        self.item = None
        if outcome.excinfo:  # It stopped pytest itself.
            self.verdict = "failed"
            self.session.note_exception(outcome.excinfo[1])
        if self.verdict == "failed" and self.session.orders.stops_at_failure:
            item.session.shouldfail = "a test has failed"
        is_flaky = self.verdict == "passed" and self.was_retried and self.stream.has_marks
        self.session.end("flaky" if is_flaky else self.verdict)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self, item: Any) -> Wrapper:
        if self.session.orders.needs_only_verdicts:
            # Putting a failure into words takes several times as long as the usual test does.
            item.repr_failure = lambda *_, **__: "failed"
            assertion_util._reprcompare = None
        with examples_of(getattr(item, "obj", None), self.session):
            yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> None:
        self.last_call = call  # The hook for unittest's tests has yet to set its exception.

    def pytest_runtest_logreport(self, report: Any) -> None:
        if self.item is None:
            return
        result = self.session.result
        call, self.last_call = self.last_call, None
        error = call.excinfo.value if call and call.excinfo else None
        if hasattr(report, "context"):
            self.note_subtest(report, error)
            return
        result.seconds += report.duration
        self.fixtures.credit(self.item, report)
        if report.outcome == "rerun":  # pytest-rerunfailures hides this failure, and tries again.
            self.verdict, self.was_retried = "skipped", True
            self.session.cases = {}
        elif report.failed:
            self.verdict = "failed"
            result.output = result.output or _text_of(report)
            if words := getattr(report.longrepr, "errorstring", None):  # A fixture is missing.
                result.failure = result.failure or Failure(words)
            elif error is not None:
                self.session.note_exception(error)
            elif not self.session.cases:
                # It failed in another process, as under pytest-forked, or without an exception.
                result.failure = result.failure or failure_in_text(str(report.longrepr))
        elif report.when == "call" and self.verdict != "failed":
            self.verdict = "passed" if report.passed else "skipped"

    def note_subtest(self, report: Any, error: BaseException | None) -> None:
        """Those of the `subtests` fixture are known only as they end. unittest's have been seen already."""
        if report.failed:
            self.verdict = "failed"
        if "subtests" in getattr(self.item, "fixturenames", ()):
            context = report.context
            values = {"": context.msg} if context.msg else {}
            values.update((name, _value_of(value)) for name, value in context.kwargs.items())
            case = Result(report.outcome, output=_text_of(report) if report.failed else "")
            case.failure = describe(error) if report.failed and error is not None else None
            add_case(self.session, self.subtests.path, values, case)
