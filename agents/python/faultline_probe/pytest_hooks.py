"""The pytest plug-in: tells the session where each test starts and ends, and how it went.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import os
import sys
from collections.abc import Generator
from types import CodeType
from typing import Any

import pytest
from _pytest.assertion import rewrite

import faultline_probe

from .parameters import spell
from .project import is_test_module
from .session import KEY, Session
from .spare import Spare
from .stream import Stream, record

Wrapper = Generator[None, Any, None]
# Old-style wrappers are the ones that every release of pytest takes.
wrapper: Any = pytest.hookimpl(hookwrapper=True, tryfirst=True)
first: Any = pytest.hookimpl(tryfirst=True)


def _stream() -> Stream | None:
    stream = faultline_probe.stream
    return stream if stream and not stream.is_helper else None


def _is_rerun(stream: Stream) -> bool:
    with open(os.path.join(stream.spool, "selection"), "rb") as file:
        return file.read(4) == b"only"


def _exec_probed(code: CodeType, names: dict[str, Any]) -> None:
    __tracebackhide__ = True
    exec(faultline_probe.stream.probed(code) if faultline_probe.stream else code, names)


if sys.version_info < (3, 12):
    # pytest loads the modules whose assertions it rewrites by itself, the project's plug-ins among them.
    vars(rewrite)["exec"] = _exec_probed


@wrapper
def pytest_load_initial_conftests(early_config: Any) -> Wrapper:
    stream = _stream()
    if stream and _is_rerun(stream):
        early_config.known_args_namespace.cov_source = []  # Keep pytest-cov's report of the whole run.
    yield


@first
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
        config.option.xmlpath = None


@first
def pytest_sessionstart(session: Any) -> None:
    stream, config = _stream(), session.config
    if not stream or config.pluginmanager.has_plugin("dsession"):
        return  # Under xdist the workers record.
    # A pytest that a test starts is part of that test.
    others = [name for name in os.environ.pop("PYTEST_PLUGINS", "").split(",") if name and name != __name__]
    if others:
        os.environ["PYTEST_PLUGINS"] = ",".join(others)
    stream.has_session = True
    config.pluginmanager.register(Hooks(Session(stream, "pytest"), config), "faultline")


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
        self.test_files: set[str] = set()
        # A fixture wider than a function is set up once, but its lines count for each test that uses it.
        self.fixture_ids: dict[Any, list[int]] = {}
        self.fixtures_being_set_up: list[list[int]] = []
        self.teardown_ids: list[int] = []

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
        self.session.start(name, self.config.cwd_relative_nodeid(name))
        self.session.message = str(report.longrepr)
        if self.collection_error:
            self.session.note_exception(self.collection_error.__cause__ or self.collection_error)
        self.session.end(report.outcome, 0, ids)

    @wrapper
    def pytest_collection_modifyitems(self, items: list[Any]) -> Wrapper:
        yield
        omitted = {item.nodeid for item in items if not self.session.wants(item.nodeid)}
        if omitted:
            self.config.hook.pytest_deselected(items=[item for item in items if item.nodeid in omitted])
            items[:] = [item for item in items if item.nodeid not in omitted]
        if getattr(self.config, "workerinput", {}).get("workerid", "gw0") == "gw0":
            self.session.announce(len(items), sorted(omitted))

    @wrapper
    def pytest_runtestloop(self, session: Any) -> Wrapper:
        items = list(session.items)
        spare = None
        if os.environ.get("FAULTLINE_RERUNS", "0") != "0" and not self.session.is_rerun:
            spare = Spare.fork(self.stream, lambda indexes: self.rerun([items[i] for i in indexes]))
        outcome = yield
        if spare:
            finished = outcome.excinfo is None
            spare.finish([i for i, item in enumerate(items) if finished and item in self.failed])

    def rerun(self, items: list[Any]) -> None:
        """Runs in the spare process, whose reports to other plug-ins go nowhere."""
        for name in ("terminalreporter", "_cov"):
            if self.config.pluginmanager.has_plugin(name):
                self.config.pluginmanager.unregister(name=name)
        for item, following in zip(items, [*items[1:], None]):
            self.config.hook.pytest_runtest_protocol(item=item, nextitem=following)

    @wrapper
    def pytest_runtest_protocol(self, item: Any) -> Wrapper:
        self.item, self.verdict, self.seconds, self.teardown_ids = item, "skipped", 0.0, []
        records = self.describe(item)
        self.stream.drain()
        self.session.start(item.nodeid, self.config.cwd_relative_nodeid(item.nodeid), records)
        yield
        if self.stream.is_helper:
            return  # The test forked, and its child came back here.
        self.item = None
        self.session.end(self.verdict, self.seconds, self.stream.drain())

    def describe(self, item: Any) -> str:
        values = getattr(getattr(item, "callspec", None), "params", {})
        records = [record("param", KEY, name, spell(value)) for name, value in values.items()]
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
        if report.when != "teardown" and self.fixture_ids:
            self.credit_shared_fixtures()
        if report.failed:
            self.verdict = "failed"
            self.failed.add(self.item)
            self.session.message = self.session.message or str(report.longrepr)
            if report.when == "teardown":
                self.stream.write(self.session.hits(self.teardown_ids))
        elif report.when == "call" and self.verdict != "failed":
            self.verdict = "passed" if report.passed else "skipped"

    def pytest_exception_interact(self, call: Any) -> None:
        error = call.excinfo.value
        if self.item is None:
            self.collection_error = error
        elif not type(error).__name__.endswith(("DocTestFailure", "DoctestFailures")):
            self.session.note_exception(error.exc_info[1] if type(error).__module__ == "doctest" else error)

    def flush(self) -> None:
        ids = self.stream.drain()
        for collected in self.fixtures_being_set_up:
            collected += ids
        if ids and self.item is not None:
            self.stream.write(self.session.hits(ids))

    @wrapper
    def pytest_fixture_setup(self, fixturedef: Any) -> Wrapper:
        if fixturedef.scope == "function":
            yield
            return
        self.flush()
        self.fixtures_being_set_up.append([])
        yield
        self.flush()
        ids = self.fixtures_being_set_up.pop()
        if ids:
            self.fixture_ids[fixturedef] = ids
        # Finalizers run last in, first out: this one marks the start of the fixture's teardown.
        fixturedef.addfinalizer(self.flush)

    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> None:
        if fixturedef.scope != "function" and fixturedef.cached_result is not None:
            self.fixture_ids.pop(fixturedef, None)
            self.teardown_ids += self.stream.drain()

    def credit_shared_fixtures(self) -> None:
        declared = getattr(getattr(self.item, "_fixtureinfo", None), "name2fixturedefs", {})
        used = {overrides[-1] for overrides in declared.values() if overrides}
        used.update(getattr(getattr(self.item, "_request", None), "_fixture_defs", {}).values())
        records = "".join(
            [self.session.hits(ids) for fixture, ids in self.fixture_ids.items() if fixture in used]
        )
        if records:
            self.stream.write(records)
