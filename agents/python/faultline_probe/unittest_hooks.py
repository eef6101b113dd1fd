"""Hooks into unittest's suites and results, which have no plug-ins, to tell the session of each test."""

from __future__ import annotations

import functools
import os
import shlex
import sys
import unittest
from collections import Counter
from collections.abc import Callable, Iterator
from time import monotonic
from typing import Any

from .project import is_test_module
from .session import Session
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
        self.session = Session(stream)
        self.script = getattr(sys.modules["__main__"], "__file__", "")
        self.import_ids = stream.drain()
        self.names: dict[int, str] = {}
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
        # Suites that are parametrized by hand hold several tests of one id.
        seen: Counter[str] = Counter()
        for test in _cases(suite):
            seen[test.id()] += 1
            self.names[id(test)] = test.id() + (f" #{seen[test.id()]}" if seen[test.id()] > 1 else "")
        omitted = [name for name in self.names.values() if not self.session.wants(name)]
        self.session.announce(len(self.names) - len(omitted), omitted)
        self.prune(suite, set(omitted))

    def prune(self, suite: Any, omitted: set[str]) -> None:
        kept = []
        for test in suite:
            if isinstance(test, unittest.BaseTestSuite):
                self.prune(test, omitted)
            elif self.names[id(test)] in omitted:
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

    def command(self, name: str) -> str:
        # A set-up that fails is named like "setUpClass (module.Class)".
        name = name.rpartition("(")[2].rstrip(")").removeprefix("unittest.loader._FailedTest.")
        python, script = self.session.python, shlex.quote(self.script.removeprefix(self.session.root))
        if name.startswith("__main__."):
            return f"{python} {script} {shlex.quote(name.removeprefix('__main__.'))}"
        if os.path.basename(self.script) == "manage.py":
            return f"{python} {script} test {shlex.quote(name)}"
        # Discovery in a folder imports from there.
        top = sys.modules.get(name.partition(".")[0])
        place = next(iter(getattr(top, "__path__", [])), None) or getattr(top, "__file__", None) or ""
        folder = os.path.join(os.path.dirname(place), "").removeprefix(self.session.root)
        path = f"PYTHONPATH={shlex.quote(folder)}:$PYTHONPATH " if folder else ""
        return f"{path}{python} -m unittest {shlex.quote(name)}"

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
        self.session.start(self.names.pop(id(test), test.id()), self.command(test.id()), records)

    def stopTest(self, test: Any) -> None:
        if test is self.test and not self.stream.is_helper:
            self.test = None
            self.session.end(self.verdict, self.clock() - self.started, self.stream.drain())

    def fail(self, test: Any, error: Any) -> None:
        if self.test is not None:
            self.verdict = "failed"
            self.session.note_exception(error[1])
            return
        # The set-up or teardown of a class or module failed.
        ids = self.stream.drain()
        self.session.start_stand_in(test.id(), self.command(test.id()))
        self.session.note_exception(error[1])
        self.session.end("failed", 0, ids)

    def skip(self, test: Any, _reason: object) -> None:
        if self.test is None:
            self.session.start_stand_in(test.id(), self.command(test.id()))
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
        if stream.has_session or stream.is_helper:
            return run(suite, result, *more, **named)
        stream.has_session = True
        hooks = Hooks(stream, result)
        hooks.select(suite)
        hooks.watch_set_up("_handleModuleFixture", lambda test: type(test).__module__)
        hooks.watch_set_up("_handleClassSetUp", type)
        outcome = run(suite, result, *more, **named)
        hooks.session.complete()
        return outcome

    unittest.TestSuite.run = run_recorded  # type: ignore[method-assign,assignment]
