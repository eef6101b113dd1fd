"""The pytest hooks that follow the collection of tests, and choose those that run."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any

import pytest
from _pytest.reports import CollectReport

from . import first_environment, warm
from .failures import Failure
from .pytest_tests import TestHooks, Wrapper


class SuiteHooks:
    def __init__(self, tests: TestHooks) -> None:
        self.tests = tests
        self.session = tests.session
        self.config = tests.config
        self.worker = getattr(self.config, "workerinput", {}).get("workerid")
        self.error: BaseException | None = None
        self.modules = self.session.orders.modules()
        if not self.session.orders.is_ordered:
            self.modules |= warm.modules_to_load
        # Where pytest's settings lie above the project, its ids hold the path of the copy.
        copy = first_environment.get("FAULTLINE_COPY")
        self.detour = os.path.relpath(copy, self.session.root) + "/" if copy else ""

    def name_of(self, node: Any) -> str:
        return str(node.nodeid).replace(self.detour, "", 1) or "."

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> Any:
        """Imports only the modules that hold a listed test."""
        is_module = isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package)
        if not self.modules or not is_module or self.name_of(collector) in (".", *self.modules):
            return None
        named = any("::" in argument for argument in self.config.args)  # pytest would miss what they name.
        return None if named else CollectReport(collector.nodeid, "passed", None, [])

    def pytest_collectstart(self, collector: Any) -> None:
        self.error = None
        if isinstance(collector, pytest.File):
            self.session.note_outside()

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        if isinstance(node, pytest.Collector):
            error = call.excinfo.value
            is_wrapper = (
                isinstance(error, node.CollectError) or type(error).__name__ == "ConftestImportFailure"
            )
            self.error = (is_wrapper and error.__cause__) or error

    def pytest_collectreport(self, report: Any) -> None:
        """A module that cannot be imported is a failing test, whose lines are those of the import."""
        session, name = self.session, self.name_of(report)
        if report.passed and not (session.orders.lists_tests and name in session.orders.names):
            return
        ids = session.stream.drain()
        session.start_stand_in(name, self.tests.command(report.nodeid or "."), ids)
        session.result.output = str(report.longrepr)
        if self.error:
            session.note_exception(self.error)
        session.result.failure = session.result.failure or Failure(session.result.output)
        session.end(report.outcome)

    def choose(self, items: list[Any]) -> None:
        by_name = {self.session.unique_name(self.name_of(item)): item for item in items}
        self.tests.names = {item: name for name, item in by_name.items()}
        if not self.worker:
            self.session.share_names()
        wanted = self.session.wait_for_orders(list(by_name))
        if self.worker in (None, "gw0"):
            self.session.announce(wanted, list(by_name))
        items[:] = [by_name[name] for name in wanted]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_finish(self, session: Any) -> Wrapper:
        """A worker of xdist must choose before it tells its tests to the controller."""
        if self.worker:
            self.choose(session.items)
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> Wrapper:
        if self.config.option.collectonly:
            yield
            return
        if not self.worker:
            self.choose(session.items)
        outcome = yield
        finished = outcome.excinfo is None
        if self.worker == "gw0":
            self.session.share_names()
        if session.shouldfail:
            with suppress(Exception):
                session._setupstate.teardown_exact(None)
        self.session.finish(not self.worker and bool(finished or session.shouldfail or session.shouldstop))
