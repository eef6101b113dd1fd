"""The pytest plug-in: tells the session where each test starts and ends, and how it went.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Generator
from types import CodeType
from typing import Any

import pytest
from _pytest.assertion import rewrite
from _pytest.reports import CollectReport

import faultline_probe

from .parameters import spell
from .project import is_test_module
from .pytest_fixtures import SharedFixtures
from .session import KEY, Session
from .spare import Spare
from .stream import Stream, record

TIMEOUT_MARGIN = 5  # Seconds in which pytest-timeout may end a test itself.

Wrapper = Generator[None, Any, None]
# The wrappers are of the old style, which every release of pytest takes.


def _stream() -> Stream | None:
    stream = faultline_probe.stream
    return stream if stream and not stream.is_helper else None


def _is_rerun(stream: Stream) -> bool:
    with open(os.path.join(stream.spool, "selection"), "rb") as file:
        return file.read(4) == b"only"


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


def _exec_probed(code: CodeType, names: dict[str, Any]) -> None:
    __tracebackhide__ = True
    exec(faultline_probe.stream.probed(code) if faultline_probe.stream else code, names)


if sys.version_info < (3, 12):
    # pytest loads the modules whose assertions it rewrites by itself, the project's plug-ins among them.
    vars(rewrite)["exec"] = _exec_probed


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> Wrapper:
    stream = _stream()
    if stream and _is_rerun(stream):
        early_config.known_args_namespace.cov_source = []  # Keep pytest-cov's report of the whole run.
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    stream = _stream()
    if not stream:
        return
    # A ranking needs every test. Nobody reads the long tracebacks, which are slow to make.
    config.option.maxfail = 0
    config.option.continue_on_collection_errors = True
    if getattr(config.option, "tbstyle", None) == "auto":
        config.option.tbstyle = "native"
    if _is_rerun(stream):
        config.option.xmlpath = None  # Keep the report of the whole run.
        config.option.dist, config.option.tx = "no", []


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: Any) -> None:
    stream, config = _stream(), session.config
    if not stream or config.pluginmanager.has_plugin("dsession"):
        return  # Under xdist the workers record.
    # A pytest that a test starts is part of that test.
    others = [name for name in os.environ.pop("PYTEST_PLUGINS", "").split(",") if name and name != __name__]
    if others:
        os.environ["PYTEST_PLUGINS"] = ",".join(others)
    stream.has_session = True
    config.pluginmanager.register(Hooks(Session(stream), config), "faultline")


class Hooks:
    def __init__(self, session: Session, config: Any) -> None:
        self.session = session
        self.stream = session.stream
        self.config = config
        self.item: Any = None
        self.verdict = "skipped"
        self.seconds = 0.0
        self.failed: set[Any] = set()
        self.collection_error: BaseException | None = None
        self.rerun_files = {name.partition("::")[0] for name in session.names if session.is_rerun}
        self.test_files: set[str] = set()
        self.fixtures = SharedFixtures(session)
        config.pluginmanager.register(self.fixtures, "faultline-fixtures")

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> Any:
        """A rerun imports only the modules that hold a failure."""
        if (
            self.rerun_files
            and isinstance(collector, pytest.File)
            and self.rerun_files.isdisjoint([collector.nodeid, ""])
        ):
            named = any(
                "::" in argument for argument in self.config.args
            )  # pytest would miss what they name.
            return None if named else CollectReport(collector.nodeid, "passed", None, [])
        return None

    def pytest_collectstart(self, collector: Any) -> None:
        self.collection_error = None
        if isinstance(collector, pytest.File):
            self.stream.drain()

    def pytest_collectreport(self, report: Any) -> None:
        """A module that cannot be imported is a failing test, whose lines are those of the import."""
        if report.passed:
            return
        name = report.nodeid or "."
        if not self.session.wants(name):
            self.session.announce(0, [name])
            return
        ids = self.stream.drain()
        self.session.start_stand_in(name, self.command(name))
        self.session.message = str(report.longrepr)
        if self.collection_error:
            self.session.note_exception(self.collection_error.__cause__ or self.collection_error)
        self.session.end(report.outcome, 0, ids)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> Wrapper:
        yield
        omitted = {item.nodeid for item in items if not self.session.wants(item.nodeid)}
        if omitted:
            self.config.hook.pytest_deselected(items=[item for item in items if item.nodeid in omitted])
            items[:] = [item for item in items if item.nodeid not in omitted]
        if getattr(self.config, "workerinput", {}).get("workerid", "gw0") == "gw0":
            self.session.announce(len(items), sorted(omitted))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> Wrapper:
        items = list(session.items)
        spare = None
        if os.environ.get("FAULTLINE_RERUNS", "0") != "0" and not self.session.is_rerun:
            spare = Spare.fork(self.stream, lambda indexes: self.rerun([items[i] for i in indexes]))
        outcome = yield
        finished = outcome.excinfo is None
        if finished and not hasattr(self.config, "workerinput"):
            self.session.complete()
        if spare:
            spare.finish([i for i, item in enumerate(items) if finished and item in self.failed])

    def rerun(self, items: list[Any]) -> None:
        """Runs in the spare process, which ends before the reports are due. pytest-cov writes sooner."""
        if self.config.pluginmanager.has_plugin("_cov"):
            self.config.pluginmanager.unregister(name="_cov")
        for item, following in zip(items, [*items[1:], None]):
            self.config.hook.pytest_runtest_protocol(item=item, nextitem=following)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Wrapper:
        self.item, self.verdict, self.seconds = item, "skipped", 0.0
        records = self.describe(item)
        self.stream.drain()
        self.session.start(item.nodeid, self.command(item.nodeid), records)
        outcome = yield
        if self.stream.is_helper:
            return  # The test forked, and its child came back here.
        self.item = None
        if outcome.excinfo:  # It stopped pytest itself.
            self.verdict = "failed"
            self.session.note_exception(outcome.excinfo[1])
        self.session.end(self.verdict, self.seconds, self.stream.drain())

    def command(self, name: str) -> str:
        return f"{self.session.python} -m pytest {shlex.quote(self.config.cwd_relative_nodeid(name))}"

    def describe(self, item: Any) -> str:
        values = getattr(getattr(item, "callspec", None), "params", {})
        records = [record("param", KEY, name, spell(value)) for name, value in values.items()]
        if self.config.pluginmanager.has_plugin("timeout") and (limit := _own_time_limit(item)):
            records.append(record("limit", KEY, limit + TIMEOUT_MARGIN))
        if isinstance(item, pytest.Function):
            module = item.module
            path = getattr(module, "__file__", None)
            if path and path not in self.test_files and not is_test_module(path):
                self.test_files.add(path)
                # Where every file is searched for tests, they stand among the code that they test.
                if "*.py" not in self.config.getini("python_files"):
                    records.append(record("testcode", path))
            records.append(self.session.module_hits(module))
        return "".join(records)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if self.item is None:
            return
        self.seconds += report.duration
        self.fixtures.credit(self.item, report)
        if report.failed:
            self.verdict = "failed"
            self.failed.add(self.item)
            self.session.message = self.session.message or str(report.longrepr)
        elif report.when == "call" and self.verdict != "failed":
            self.verdict = "passed" if report.passed else "skipped"

    def pytest_exception_interact(self, call: Any) -> None:
        error = call.excinfo.value
        if self.item is None:
            self.collection_error = error
        elif not type(error).__name__.endswith(("DocTestFailure", "DoctestFailures")):
            self.session.note_exception(error.exc_info[1] if type(error).__module__ == "doctest" else error)
