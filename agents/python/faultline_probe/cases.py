"""Finds the cases within one test: the blocks of unittest's `subTest`, and the examples of Hypothesis."""

from __future__ import annotations

import functools
import inspect
import unittest
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from traceback import format_exception
from typing import Any

from .failures import describe
from .parameters import spell
from .session import Result, Session
from .system import read_file

PASSING_CASE_LIMIT = 1000  # Further subtests that pass share one record.
EXAMPLE_LIMIT = 50
LABEL_LIMIT = 100


@functools.lru_cache(maxsize=4)
def _text_of(path: str) -> str:
    return (read_file(path) or b"").decode("utf-8", "replace")


def _is_plain(value: Any, source: str, depth: int = 0) -> bool:
    """A value may stand in a name if it is the same in each run, and its text is no secret."""
    kind = type(value)
    if kind in (str, bytes):
        return repr(value).removeprefix("b")[1:-1] in source
    if kind in (list, tuple):
        return depth < 3 and len(value) < 10 and all(_is_plain(item, source, depth + 1) for item in value)
    return (
        kind in (int, bool, type(None)) or (kind is float and repr(value) in source) or inspect.isclass(value)
    )


def add_case(session: Session, path: str, values: dict[str, Any], case: Result) -> None:
    """Ends a subtest of the test in the file `path`. Its message, if it has one, is among `values` as ""."""
    case.ids += session.stream.drain()
    case.observed = session.take_observed()
    case.parameters = {name or "subtest": spell(value) for name, value in values.items()}
    plain = [(name, spell(value)) for name, value in values.items() if _is_plain(value, _text_of(path))]
    label = ", ".join(f"{name}={value}" if name else value for name, value in plain)[:LABEL_LIMIT]
    session.case_count += 1
    if not label or len(plain) < len(values) or label in session.cases:
        label = f"{label} #{session.case_count}".lstrip()
    if session.case_count > PASSING_CASE_LIMIT and case.verdict != "failed":
        rest = session.cases.setdefault("the rest", Result())
        rest.ids = [*{*rest.ids, *case.ids}]
    else:
        session.cases[label] = case


class _Subtest:
    """Stands around the context manager that `subTest` returns."""

    def __init__(self, tests: Subtests, block: Any, values: dict[str, Any]) -> None:
        self.tests, self.block, self.values = tests, block, values
        self.case = Result()

    def __enter__(self) -> Any:
        session, around = self.tests.session, self.tests.open
        self.case.ids = session.stream.drain()
        self.count_before = session.case_count
        if around:
            around[-1].case.ids += self.case.ids
            self.case.ids = list(around[-1].case.ids)
            self.values = {**around[-1].values, **self.values}
        elif not session.cases:
            session.add_hits(self.case.ids)
        around.append(self)
        return self.block.__enter__()

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> Any:
        session = self.tests.session
        self.tests.open.remove(self)
        if isinstance(error, unittest.SkipTest) or type(error).__name__ in ("Skipped", "XFailed"):
            self.case.verdict = "skipped"
        elif (
            error is not None and type(error).__name__ != "_ShouldStop" and error is not self.tests.last_error
        ):
            self.case.verdict, self.case.failure = "failed", describe(error)
            self.case.output = "".join(format_exception(kind, error, traceback))
            self.tests.last_error = error
        if (
            self.case.failure or session.case_count == self.count_before
        ):  # Else the blocks within stand for it.
            add_case(session, self.tests.path, self.values, self.case)
        return self.block.__exit__(kind, error, traceback)


class Subtests:
    """Wraps `subTest` itself, so that it works under any runner."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.watch(None, "", "")
        original = unittest.TestCase.subTest

        @functools.wraps(original)
        def sub_test(test: Any, *message: Any, **values: Any) -> Any:
            block = original(test, *message, **values)
            if (type(test), getattr(test, "_testMethodName", "")) != self.test or session.stream.is_helper:
                return block
            if message or "msg" in values:
                values = {"": message[0] if message else values.pop("msg"), **values}
            return _Subtest(self, block, values)

        unittest.TestCase.subTest = sub_test  # type: ignore[method-assign,assignment]

    def watch(self, kind: type | None, method: str, path: str) -> None:
        """Names the test that is starting. Tests may run others, whose subtests are not cases of ours."""
        self.test, self.path = (kind, method), path
        self.open: list[_Subtest] = []
        self.last_error: BaseException | None = None


class Examples:
    """Of a test that fails, the record keeps the last failing example, which Hypothesis has made smallest.

    Passing examples become its cases, one for each set of lines. A test that passes stays whole.
    """

    def __init__(self, session: Session) -> None:
        self.session = session
        self.passing: dict[frozenset[int], Result] = {}
        self.failing: Result | None = None
        self.all_ids: set[int] = set()

    def around(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def example(*positional: Any, **named: Any) -> Any:
            __tracebackhide__ = True
            if not self.all_ids:
                self.session.add_hits(self.session.stream.drain())
            values = {name: spell(value) for name, value in named.items() if name != "self"}
            verdict = "passed"
            try:
                return function(*positional, **named)
            except BaseException as error:
                # Hypothesis's own exceptions reject an example.
                verdict = "skipped" if type(error).__module__.startswith("hypothesis") else "failed"
                raise
            finally:
                ids = self.session.stream.drain()
                self.add(Result(verdict, ids, observed=self.session.take_observed(), parameters=values))

        return example

    def add(self, example: Result) -> None:
        self.all_ids.update(example.ids)
        if example.verdict == "failed":
            self.failing = example
        elif example.verdict == "passed" and len(self.passing) < EXAMPLE_LIMIT:
            self.passing.setdefault(frozenset(example.ids or [hash(example.observed)]), example)
        if example.verdict == "passed":
            self.session.result.observed = example.observed

    def finish(self) -> None:
        result, failing = self.session.result, self.failing
        if not failing:
            result.ids += self.all_ids
            return
        result.ids += failing.ids
        result.observed, result.parameters = failing.observed, failing.parameters
        self.session.cases = {f"example {n}": case for n, case in enumerate(self.passing.values(), 1)}


@contextmanager
def examples_of(test: Any, session: Session) -> Iterator[None]:
    """Stands around a test. `inner_test` is Hypothesis's way in for plug-ins."""
    handle: Any = getattr(test, "hypothesis", None)
    function = getattr(handle, "inner_test", None)
    if not inspect.isfunction(function) or inspect.iscoroutinefunction(function):
        yield
        return
    examples = Examples(session)
    handle.inner_test = examples.around(function)
    try:
        yield
    finally:
        handle.inner_test = function
        examples.finish()
