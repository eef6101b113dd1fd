"""Turns an exception into a message in the failure's own words, and a chain of calls that really happened."""

from __future__ import annotations

import re
from traceback import format_exception_only, walk_tb
from types import FrameType
from typing import Any, NamedTuple

MESSAGE_LIMIT = 4000


class Frame(NamedTuple):
    path: str
    line: int
    function: str


class Failure(NamedTuple):
    message: str
    frames: tuple[Frame, ...] = ()  # Innermost first.
    unprobed: Frame | None = None  # A suspect that no probe sees, such as a line that does not compile.


def _words(error: BaseException) -> str:
    lines = format_exception_only(type(error), error)
    if isinstance(error, SyntaxError):
        lines.sort(key=lambda line: line.startswith(" "))  # What is wrong, then where.
    return "".join(lines).strip()


def _inner(error: BaseException) -> BaseException | None:
    """An exception that was only being handled when `error` was raised is not its cause."""
    is_group = any(kind.__name__ == "BaseExceptionGroup" for kind in type(error).__mro__)
    return getattr(error, "exceptions", [None])[0] if is_group else error.__cause__


def _calls(chain: list[BaseException]) -> list[tuple[FrameType, int]]:
    """Returns the stack, outermost first, as it was when the innermost exception was raised."""
    calls = list(walk_tb(chain[0].__traceback__))
    for cause in chain[1:]:
        inner = list(walk_tb(cause.__traceback__))
        frames = [frame for frame, _ in calls]
        if inner and inner[0][0] in frames:
            calls[frames.index(inner[0][0]) :] = inner
        elif inner:
            # The frame that caught it has returned since, or belongs to another thread.
            calls = inner
    return calls


def _of_example(failure: Any) -> Failure:
    """Describes an example of a doctest, which printed something else than its text expects."""
    test, example = failure.test, failure.example
    expected, got = example.want.strip() or "nothing", failure.got.strip() or "nothing"
    message = f"Expected {expected}, Got {got}\nfrom >>> {example.source.strip()}"
    if test.lineno is None or not test.filename:
        return Failure(message)
    line = test.lineno + example.lineno + 1
    where = f"{test.filename.rpartition('/')[2]}:{line}"
    return Failure(f"{where}: {message}", (), Frame(test.filename, line, ""))


def describe(error: Any) -> Failure:
    if type(error).__name__ == "MultipleDoctestFailures":
        error = error.failures[0]
    if type(error).__module__ == "doctest":
        return _of_example(error) if hasattr(error, "got") else describe(error.exc_info[1])
    chain = [error]
    while (cause := _inner(chain[-1])) is not None and not any(cause is link for link in chain):
        chain.append(cause)
    message, root = _words(error), chain[-1]
    if "Failed doctest test for" in message:
        message = "Failed example:" + message.partition("Failed example:")[2]
    if root is not error:
        message = f"{message[: MESSAGE_LIMIT // 2]}\nCaused by {_words(root)}"
    frames = [
        Frame(frame.f_code.co_filename, line or 0, getattr(frame.f_code, "co_qualname", frame.f_code.co_name))
        for frame, line in reversed(_calls(chain))
    ]
    if isinstance(root, SyntaxError) and str(root.filename).endswith(".py") and root.lineno:
        place = Frame(str(root.filename), root.lineno, "")
        return Failure(message, (place, *frames), place)
    return Failure(message, tuple(frames))


def failure_in_text(text: str) -> Failure:
    """Reads the last traceback in `text`."""
    last = text.rpartition("Traceback (most recent call last):\n")[2]
    found = re.findall(r'^  File "(.*)", line (\d+)(?:, in (.*))?$', last, re.MULTILINE)
    frames = tuple(Frame(path, int(line), function) for path, line, function in reversed(found))
    message = re.sub(r"\A( .*\n)*", "", last).strip()
    return Failure(message, frames, frames[0] if frames and not frames[0].function else None)
