"""Hooks into unittest's suites and results, which have no plug-ins, to tell the session of each test."""

from __future__ import annotations

import functools
import sys
import unittest
from collections.abc import Callable, Iterator
from time import monotonic
from typing import Any

from .project import is_test_module
from .session import KEY, Session
from .stream import Stream, record


def _cases(suite: Any) -> Iterator[Any]:
    for test in suite:
        if isinstance(test, unittest.BaseTestSuite):
            yield from _cases(test)
        else:
            yield test


class Hooks:
    clock = staticmethod(monotonic)  # Out of reach of tests that freeze the time.

    def __init__(self, stream: Stream, result: Any) -> None:
        self.stream = stream
        self.session = Session(stream, "unittest")
        self.import_ids = stream.drain()
        self.test: Any = None
        self.verdict = "passed"
        self.started = 0.0
        # The lines of setUpModule and setUpClass count for each test that they serve.
        self.shared_ids: dict[object, list[int]] = {}
        result.failfast = False
        for name in ("startTest", "stopTest", "addSubTest", "addUnexpectedSuccess"):
            self.listen(result, name, getattr(self, name))
        for name in ("addError", "addFailure"):
            self.listen(result, name, self.fail)
        for name in ("addSkip", "addExpectedFailure"):
            self.listen(result, name, self.skip)

    @staticmethod
    def listen(result: Any, name: str, listener: Callable[..., None]) -> None:
        original = getattr(result, name)

        def both(*arguments: Any) -> Any:
            listener(*arguments)
            return original(*arguments)

        setattr(result, name, both)

    def select(self, suite: Any) -> None:
        names = [test.id() for test in _cases(suite)]
        omitted = [name for name in names if not self.session.wants(name)]
        self.session.announce(len(names) - len(omitted), omitted)
        self.prune(suite, set(omitted))

    def prune(self, suite: Any, omitted: set[str]) -> None:
        kept = []
        for test in suite:
            if isinstance(test, unittest.BaseTestSuite):
                self.prune(test, omitted)
            elif test.id() in omitted:
                continue
            kept.append(test)
        suite._tests = kept

    def watch_set_up(self, method: str, owner_of: Callable[[Any], object]) -> None:
        original = getattr(unittest.TestSuite, method)

        def watched(suite: Any, test: Any, result: Any) -> None:
            if self.test is not None:
                original(suite, test, result)
                return
            self.stream.drain()
            original(suite, test, result)
            self.shared_ids.setdefault(owner_of(test), []).extend(self.stream.drain())

        setattr(unittest.TestSuite, method, watched)

    def startTest(self, test: Any) -> None:
        kind = type(test)
        module = sys.modules.get(kind.__module__)
        records = self.session.module_hits(module)
        path = getattr(module, "__file__", None)
        if path and not is_test_module(path):
            records += record("testcode", path)
        records += self.session.hits(self.shared_ids.get(kind, []) + self.shared_ids.get(kind.__module__, []))
        if kind.__name__ == "_FailedTest":
            records += self.session.hits(self.import_ids)
        self.test, self.verdict, self.started = test, "passed", self.clock()
        self.stream.drain()
        self.session.start(test.id(), test.id(), records)

    def stopTest(self, test: Any) -> None:
        if test is self.test and not self.stream.is_helper:
            self.test = None
            self.session.end(self.verdict, self.clock() - self.started, self.stream.drain())

    def fail(self, test: Any, error: Any) -> None:
        if self.test is not None:
            self.verdict = "failed"
            self.session.note_exception(error[1])
            return
        # A class's or a module's set-up failed, and unittest names it like "setUpClass (module.Class)".
        ids = self.stream.drain()
        self.session.start(test.id(), test.id().partition("(")[2].rstrip(")"), record("settled", KEY))
        self.session.note_exception(error[1])
        self.session.end("failed", 0, ids)

    def skip(self, test: Any, _reason: object) -> None:
        if self.test is None:
            self.session.start(test.id(), test.id())
            self.session.end("skipped", 0, [])
        elif test is self.test and self.verdict != "failed":
            self.verdict = "skipped"

    def addSubTest(self, test: Any, _subtest: Any, error: Any) -> None:
        if error:
            self.fail(test, error)

    def addUnexpectedSuccess(self, _test: Any) -> None:
        self.verdict = "failed"
        self.session.message = "Unexpected success"


def install(stream: Stream) -> None:
    run = unittest.TestSuite.run

    @functools.wraps(run)
    def run_recorded(suite: Any, result: Any, *more: Any, **named: Any) -> Any:
        # Only the outermost suite is the user's run: tests may run suites of their own.
        if not stream.has_session and not stream.is_helper:
            stream.has_session = True
            hooks = Hooks(stream, result)
            hooks.select(suite)
            hooks.watch_set_up("_handleModuleFixture", lambda test: type(test).__module__)
            hooks.watch_set_up("_handleClassSetUp", type)
        return run(suite, result, *more, **named)

    unittest.TestSuite.run = run_recorded  # type: ignore[method-assign,assignment]
