"""A pytest plugin that tries faulty versions of functions quickly, for the miner.

It runs the suite once and notes which tests call which functions. It then reads trials, a line of JSON each,
and answers each with the failures. A trial is a fork in which one function has other code.
"""

import gc
import json
import os
import signal
import sys
from collections import defaultdict
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from _pytest.runner import runtestprotocol

TRIAL_SECONDS = 1.5  # of processor time
MOST_FAILURES = 25


def failure_of(item: Any, following: Any) -> str:
    reports = runtestprotocol(item, log=False, nextitem=following)
    return next((str(report.longrepr)[-300:] or "failed" for report in reports if report.failed), "")


def failures(items: list[Any]) -> dict[str, str]:
    found = {}
    for item, following in zip(items, [*items[1:], None]):
        if message := failure_of(item, following):
            found[item.nodeid] = message
        if len(found) > MOST_FAILURES:
            break
    return found


def nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from nested(constant)


def try_text(path: str, line: int, text: str, functions: list[FunctionType], items: list[Any]) -> object:
    module = compile(text.encode("latin-1"), path, "exec", dont_inherit=True)
    for function in functions:
        function.__code__ = next(code for code in nested(module) if code.co_firstlineno == line)
    return failures(items)


def pytest_runtestloop(session: Any) -> bool:
    requests, answers = (os.fdopen(int(fd), mode) for fd, mode in zip(os.environ["TRIALS"].split(), "rw"))
    callers = defaultdict(list)
    broken = []
    for item, following in zip(session.items, [*session.items[1:], None]):
        called: set[CodeType] = set()
        sys.settrace(lambda frame, _event, _value, add=called.add: add(frame.f_code))  # type: ignore[misc]
        message = failure_of(item, following)
        sys.settrace(None)
        broken += [item.nodeid] if message else []
        for code in () if message else called:
            callers[code.co_filename, code.co_firstlineno].append(item)
    functions = defaultdict(list)
    for value in gc.get_objects():
        if type(value) is FunctionType:
            functions[value.__code__.co_filename, value.__code__.co_firstlineno].append(value)
    print(json.dumps({"tests": len(session.items), "broken": broken}), file=answers, flush=True)
    gc.freeze()
    for request in requests:
        path, line, text = json.loads(request)
        if callers[path, line] and not os.fork():
            try:
                signal.setitimer(signal.ITIMER_PROF, TRIAL_SECONDS)
                signal.alarm(30)
                found = try_text(path, line, text, functions[path, line], callers[path, line])
                print(json.dumps(found), file=answers, flush=True)
                os._exit(0)
            finally:
                os._exit(1)
        if not callers[path, line] or os.wait()[1]:
            print("{}", file=answers, flush=True)
    return True
