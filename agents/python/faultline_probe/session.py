"""What the pytest and unittest hooks share: the choice of tests, and the records of each test.

A test may hold cases, such as subtests (cases.py). Each gets a record of its own, with the lines that it ran,
those that led up to it, and those of the test's set-up.
"""

from __future__ import annotations

import faulthandler
import os
import signal
import sys
from collections import Counter
from dataclasses import dataclass, field
from types import FunctionType, ModuleType
from typing import Any

from . import first_environment, warm
from .failures import MESSAGE_LIMIT, Failure, describe
from .installed import installed_copies
from .orders import Orders, case_name
from .packages import installed_packages, loose_modules
from .project import is_test_module, mark_of_file
from .stream import Stream, escape, lay_out, record
from .system import append_to_file, read_file

KEY, CASE_KEY = 0, 1  # A process runs one test at a time.


@dataclass
class Result:
    """How a test or a case went."""

    verdict: str = "passed"
    ids: list[int] = field(default_factory=list)
    failure: Failure | None = None
    output: str = ""
    observed: str = ""
    parameters: dict[str, str] = field(default_factory=dict)
    seconds: float = 0


class Session:
    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.root = os.path.join(first_environment["FAULTLINE_ROOT"], "")
        self._module_marks: dict[str, list[int]] = {}
        earlier = read_file(stream.spool + "/names") or b""
        self._seen = Counter(earlier.decode().split("\0"))
        self._new_names: list[str] = []
        self._watcher: Any = None

        # Of the test that is running:
        self.name = ""
        self.result = Result()
        self.cases: dict[str, Result] = {}  # By label.
        self.case_count = 0
        self.common_ids: list[int] = []
        self._description: list[tuple[object, ...]] = []

        if stream.owner != os.getpid():
            stream.leave_parent()
        stream.has_session = stream.is_between_tests = True
        self.take_orders()
        if stream.has_marks:
            stream.write(installed_packages())

    def take_orders(self) -> None:
        self.orders = Orders(self.stream.spool)
        os.environ["FAULTLINE_PARENT"] = self.stream.stem
        # Left open: the handlers write to it as the process dies. SIGUSR2 is sent to a test that hangs.
        trace = os.open(self.stream.stem + ".trace", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        faulthandler.enable(trace, all_threads=False)
        faulthandler.register(signal.SIGUSR2, trace, all_threads=False, chain=True)

    def _make_watcher(self, watches: str) -> Any:
        """The watcher finds code by its file, which for an installed package is not the source."""
        from .watching import Watcher

        if self._watcher:
            return self._watcher  # This process runs several suites.
        text = os.fsdecode(read_file(watches) or b"")
        for source, copy in installed_copies(self.root).items():
            text = text.replace(f"\t{escape(source)}\t", f"\t{escape(copy)}\t")
        append_to_file(own := self.stream.stem + ".watches", os.fsencode(text))
        return Watcher(own)

    def unique_name(self, name: str) -> str:
        """Numbers the tests of one name: suites are parametrized by hand, and tox runs one several times."""
        name = name.encode("utf-8", "backslashreplace").decode()
        self._seen[name] += 1
        self._new_names.append(name)
        return f"{name} #{self._seen[name]}" if self._seen[name] > 1 else name

    def share_names(self) -> None:
        """Tells the names so far to the test processes that the command starts later."""
        if self.stream.stem:
            append_to_file(
                self.stream.spool + "/names", "".join([f"{name}\0" for name in self._new_names]).encode()
            )
        self._new_names = []

    def wait_for_orders(self, names: list[str]) -> list[str]:
        """Takes the names of all tests, once they are loaded, and returns those to run, in order."""
        stem = self.stream.stem
        if not warm.serve_late(self.stream, self.orders, set(names)):
            return []
        if stem != self.stream.stem:
            self.take_orders()
        if self.orders.watches:
            self._watcher = self._make_watcher(self.orders.watches)
        wanted = [name for name in names if self.orders.wants(name)]
        return sorted(wanted, key=self.orders.position) if self.orders.is_ordered else wanted

    def announce(self, wanted: list[str], names: list[str]) -> None:
        # An experiment asks only whether the tests were found at all.
        omitted = [] if wanted and not self.stream.has_marks else sorted({*names} - {*wanted})
        self.stream.write(record("expect", len(wanted)) + "".join([record("omit", name) for name in omitted]))

    def finish(self, is_complete: bool) -> None:
        """Follows the last test. `is_complete` says that those which have not run never will."""
        loose = loose_modules(self.root) if self.stream.has_marks else ""
        self.stream.write(loose + (record("complete") if is_complete else ""))
        warm.end_call()

    def note_outside(self) -> list[int]:
        """Reports and returns the lines that have run since the last test."""
        ids = self.stream.drain()
        if ids:
            self.stream.write_soon(record("outside", " ".join(map(str, ids))))
        return ids

    def start(self, name: str, description: list[tuple[object, ...]], ids: list[int]) -> None:
        """Opens a test that has the lines `ids` already.

        Each item of `description` is a record without its key, and holds for the test's cases too.
        """
        self.name, self.result, self.cases, self.common_ids = name, Result(), {}, list(ids)
        self._description, self.case_count = description, 0
        self.stream.is_between_tests = False
        self.stream.write(record("start", KEY, name) + self._described(KEY) + _hits(KEY, ids))
        if self._watcher:
            self._watcher.start()

    def start_stand_in(self, name: str, command: str, ids: list[int]) -> None:
        """Opens a test that stands for a module or class that could not be loaded or set up."""
        self.stream.write(record("expect", 1))
        self.start(name, [("command", command), ("settled",)], ids)

    def _described(self, key: int) -> str:
        return "".join([record(kind, key, *fields) for kind, *fields in self._description])

    def add_hits(self, ids: list[int]) -> None:
        """Gives lines to the test and all its cases. They are written at once, to outlast a crash."""
        if ids:
            self.common_ids += ids
            self.stream.write(_hits(KEY, ids))

    def take_observed(self) -> str:
        """Returns the values that have been watched since the last call."""
        if not self._watcher:
            return ""
        observed: str = self._watcher.stop()
        self._watcher.start()
        return observed

    def module_marks(self, module: ModuleType | None) -> list[int]:
        """Returns the ids that tie a test to its module and the test modules that this uses."""
        path = getattr(module, "__file__", None)
        if not path or not self.stream.has_marks:
            return []
        if path not in self._module_marks:
            used = {module}
            for value in list(vars(module).values()):
                kind = type(value)
                if kind is ModuleType:
                    used.add(value)
                elif kind is FunctionType or issubclass(kind, type):
                    used.update(
                        sys.modules.get(str(owner.__module__)) for owner in getattr(value, "__mro__", [value])
                    )
            files = [getattr(other, "__dict__", {}).get("__file__") for other in used]
            self._module_marks[path] = [
                mark_of_file(self.stream, file) for file in files if file and is_test_module(file)
            ]
        return self._module_marks[path]

    def note_exception(self, error: BaseException) -> None:
        """Keeps the test's first exception, unless it is that of a case."""
        if not self.result.failure:
            failure = Failure("") if self.orders.needs_only_verdicts else describe(error)
            if not any(_is_same(failure, case.failure) for case in self.cases.values()):
                self.result.failure = failure

    def end(self, verdict: str) -> None:
        result = self.result
        result.verdict = verdict
        result.ids += self.stream.drain()
        if self._watcher:
            result.observed += self._watcher.stop()
        records = self._case_records() if self.cases or self.orders.cases else [self._ending(KEY, result)]
        self.stream.write("".join(records))
        self.stream.is_between_tests = True

    def _case_records(self) -> list[str]:
        """Returns the records of the test's cases, and then those that close the test."""
        result, verdict = self.result, self.result.verdict
        # What fails within a test that is expected to fail is no failure.
        failed_cases = [case for case in self.cases.values() if case.verdict == "failed"]
        if verdict not in ("passed", "failed") or (verdict == "passed" and failed_cases):
            self.cases = {}
        cases = {case_name(self.name, label): case for label, case in self.cases.items()}
        if verdict == "passed":
            cases = {**dict.fromkeys(self.orders.cases.get(self.name, []), Result()), **cases}
        records = [
            record("start", CASE_KEY, name, self.name)
            + self._described(CASE_KEY)
            + _hits(CASE_KEY, self.common_ids)
            + self._ending(CASE_KEY, case)
            for name, case in cases.items()
        ]
        fails_itself = verdict == "failed" and (result.failure or not failed_cases)
        is_divided = cases and not fails_itself and not self.orders.lists_tests
        records.append(record("divided", KEY) if is_divided else self._ending(KEY, result))
        return records

    def _ending(self, key: int, result: Result) -> str:
        records = [_hits(key, result.ids)]
        records += [record("param", key, name, value) for name, value in result.parameters.items()]
        if result.observed:
            records.append(record("observed", key, result.observed))
        failure = result.failure if result.verdict in ("failed", "flaky") else None
        if failure:
            frames = [frame._replace(path=self.stream.original(frame.path)) for frame in failure.frames]
            records += [record("frame", key, *frame) for frame in frames]
            if failure.unprobed and self.stream.has_marks:
                path, line = self.stream.original(failure.unprobed.path), failure.unprobed.line
                records.append(_hits(key, [self.stream.declare(lay_out(path, {line: ""}, [])) + line]))
        if result.verdict == "failed":
            records.append(record("output", key, result.output))
        message = failure.message[:MESSAGE_LIMIT] if failure else ""
        return "".join(records) + record("end", key, result.verdict, message, f"{result.seconds:.6f}")


def _is_same(failure: Failure, other: Failure | None) -> bool:
    return other is not None and (failure.message, failure.frames[:1]) == (other.message, other.frames[:1])


def _hits(key: int, ids: list[int]) -> str:
    return f"hits\t{key}\t{' '.join(map(str, ids))}\n" if ids else ""
