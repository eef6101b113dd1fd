"""Hooks into unittest's suites and results, which have no plug-ins, to tell the session of each test."""

from __future__ import annotations

import functools
import inspect
import sys
import unittest
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from time import monotonic
from traceback import format_exception
from typing import Any

from .cases import Subtests, examples_of
from .failures import Failure, failure_in_text
from .launches import UnittestCommands, report_launch
from .project import is_test_module
from .session import Session
from .stream import Stream, record
from .system import Real, read_file

UNLOADABLE = "unittest.loader._FailedTest."
OUTPUT_LIMIT = 1 << 20


def _tests(suite: Any) -> Iterator[Any]:
    for test in suite:
        if isinstance(test, unittest.BaseTestSuite):
            yield from _tests(test)
        else:
            yield test


def _prune(suite: Any, kept: set[int]) -> None:
    """The suites stay, since a project's own kind may prepare for the tests within it."""
    suite._tests = [test for test in suite if isinstance(test, unittest.BaseTestSuite) or id(test) in kept]
    for test in suite._tests:
        if isinstance(test, unittest.BaseTestSuite):
            _prune(test, kept)


def _output_size() -> int:
    """unittest lets tests print to the command's output, which is the log."""
    with suppress(Exception):
        sys.stdout.flush()
        return Real.fstat(1).st_size
    return 0


class Hooks:
    clock = staticmethod(monotonic)  # Out of reach of tests that freeze the time.

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.is_worker = "multiprocessing" in sys.modules and sys.modules["multiprocessing"].parent_process()
        self.session = Session(stream)
        self.commands = UnittestCommands()
        self.subtests = Subtests(self.session)
        self.import_ids = self.session.note_outside()
        self.names: dict[int, str] = {}
        self.results: list[Any] = []
        self.failed_set_ups: set[str] = set()
        # The lines of setUpModule and setUpClass count for each test that they serve.
        self.shared_ids: dict[object, list[int]] = {}
        self.watch_set_up("_handleModuleFixture", lambda test: type(test).__module__)
        self.watch_set_up("_handleClassSetUp", type)
        if not self.is_worker:
            report_launch()

        # Of the test that is running:
        self.test: Any = None
        self.verdict = "passed"
        self.started = 0.0
        self.output_start = 0
        self.around = ExitStack()

    def listen(self, result: Any) -> None:
        def add(name: str, listener: Callable[..., None]) -> None:
            original = getattr(result, name)

            def both(*arguments: Any, **named: Any) -> Any:
                listener(*arguments)
                return original(*arguments, **named)

            setattr(result, name, both)

        if any(result is known for known in self.results):
            return
        self.results.append(result)
        result.failfast = False
        listeners: dict[str, Callable[..., None]] = {
            "startTest": self.start_test,
            "stopTest": self.stop_test,
            "addError": self.fail,
            "addFailure": self.fail,
            "addSubTest": self.add_subtest,
            "addSkip": self.skip,
            "addExpectedFailure": self.skip,
            "addUnexpectedSuccess": self.add_unexpected_success,
        }
        for name, listener in listeners.items():
            if hasattr(result, name):
                add(name, listener)

    def listed_set_ups(self) -> dict[str, str]:
        """Returns the start of the ids that each listed set-up, such as "setUpClass (m.C)", serves."""
        orders = self.session.orders
        kinds = ("setUpClass", "setUpModule", "tearDownClass", "tearDownModule")
        return {name: name[len(kind) + 2 : -1] + "." for kind in kinds for name in orders.cases.get(kind, [])}

    def select(self, suite: Any) -> None:
        session = self.session
        by_name = {session.unique_name(test.id()): test for test in _tests(suite)}
        self.names = {id(test): name for name, test in by_name.items()}
        if not self.is_worker:
            session.share_names()
        wanted = session.wait_for_orders(list(by_name))
        for start in self.listed_set_ups().values():
            wanted += [name for name in by_name if name.startswith(start) and name not in wanted][:1]
        session.announce(wanted, list(by_name))
        if session.orders.is_ordered:
            suite._tests = [by_name[name] for name in wanted]
        else:
            _prune(suite, {id(by_name[name]) for name in wanted})

    def report_mended(self) -> None:
        """A listed module or set-up that has not failed this time has passed."""
        orders = self.session.orders
        mended = [name for name, start in self.listed_set_ups().items() if self.has_test_under(start)]
        for name in orders.names if orders.lists_tests else ():
            if name.startswith(UNLOADABLE) and self.has_test_under(name.removeprefix(UNLOADABLE) + "."):
                mended.append(name)
        for name in mended:
            if name not in self.failed_set_ups:
                self.session.start_stand_in(name, "", [])
                self.session.end("passed")

    def has_test_under(self, start: str) -> bool:
        return any(f".{start}" in f".{name}" and UNLOADABLE not in name for name in self.names.values())

    def watch_set_up(self, method: str, owner_of: Callable[[Any], object]) -> None:
        original = getattr(unittest.TestSuite, method)

        def watched(suite: Any, test: Any, result: Any) -> None:
            previous = getattr(result, "_previousTestClass", None)
            if self.test is not None or previous is type(test):
                original(suite, test, result)
                return
            self.session.note_outside()
            original(suite, test, result)
            self.shared_ids.setdefault(owner_of(test), []).extend(self.session.note_outside())

        setattr(unittest.TestSuite, method, watched)

    def start_test(self, test: Any) -> None:
        session, kind = self.session, type(test)
        module = sys.modules.get(kind.__module__)
        path = getattr(module, "__file__", None)
        if path and not is_test_module(path):
            self.stream.write(record("testcode", path))
        method_name = getattr(test, "_testMethodName", "")
        method = getattr(kind, method_name, None)
        code = getattr(inspect.unwrap(method), "__code__", None) if inspect.isfunction(method) else None
        description: list[tuple[object, ...]] = [("command", self.commands.command(test.id()))]
        if code:
            description.append(("place", code.co_filename, code.co_firstlineno))
        is_unloadable = test.id().startswith(UNLOADABLE)
        if is_unloadable:
            description.append(("settled",))
        self.test, self.verdict, self.output_start = test, "passed", _output_size()
        self.subtests.watch(kind, method_name, code.co_filename if code else "")
        session.note_outside()
        shared = self.shared_ids.get(kind, []) + self.shared_ids.get(kind.__module__, [])
        ids = session.module_marks(module) + shared + (self.import_ids if is_unloadable else [])
        session.start(self.names.get(id(test), test.id()), description, ids)
        self.around.enter_context(examples_of(method, session))
        self.started = self.clock()

    def stop_test(self, test: Any) -> None:
        if test is not self.test or self.stream.is_helper:
            return
        self.test = None
        self.around.close()
        result = self.session.result
        result.seconds = self.clock() - self.started
        if self.verdict == "failed" and _output_size() > self.output_start and not self.is_worker:
            printed = read_file("/proc/self/fd/1", self.output_start, OUTPUT_LIMIT) or b""
            result.output += printed.decode("utf-8", "replace")
        self.session.end(self.verdict)
        if self.verdict == "failed" and self.session.orders.stops_at_failure:
            self.results[-1].stop()

    def fail(self, test: Any, error: Any) -> None:
        is_set_up = self.test is None  # Or the teardown, of a class or module.
        if is_set_up:
            ids = self.stream.drain()
            self.failed_set_ups.add(test.id())
            self.session.start_stand_in(test.id(), self.commands.command(test.id()), ids)
        self.verdict = "failed"
        self.session.result.output += "".join(format_exception(*error))
        if test.id().startswith(UNLOADABLE):
            # The loader has turned the exception into the text of its traceback.
            self.session.result.failure = failure_in_text(str(error[1]))
        self.session.note_exception(error[1])
        if is_set_up:
            self.session.end("failed")

    def skip(self, test: Any, _reason: object) -> None:
        if self.test is None:
            self.session.start_stand_in(
                self.names.get(id(test), test.id()), self.commands.command(test.id()), []
            )
            self.session.end("skipped")
        elif test is self.test and self.verdict != "failed":
            self.verdict = "skipped"

    def add_subtest(self, test: Any, _subtest: Any, error: Any) -> None:
        if error:
            self.fail(test, error)

    def add_unexpected_success(self, _test: Any) -> None:
        self.verdict = "failed"
        self.session.result.failure = Failure("Unexpected success")


def install(stream: Stream) -> None:
    run = unittest.TestSuite.run
    made: list[Hooks] = []

    @functools.wraps(run)
    def run_recorded(suite: Any, result: Any, *more: Any, **named: Any) -> Any:
        # Only the outermost suites are the user's run: tests may run suites of their own.
        if stream.is_in_suite or stream.is_helper:
            return run(suite, result, *more, **named)
        stream.is_in_suite = True
        if not made:
            made.append(Hooks(stream))
        hooks = made[0]
        hooks.listen(result)
        hooks.select(suite)
        outcome = run(suite, result, *more, **named)
        hooks.report_mended()
        hooks.session.finish(not hooks.is_worker)
        stream.is_in_suite = False
        return outcome

    unittest.TestSuite.run = run_recorded  # type: ignore[method-assign,assignment]
