"""Observes the values in the functions that faultline asks about (src/runners/watch.h).

It is a trace function, which follows only the frames of watched code. No code of the user's runs to read a
value: fields come straight from dictionaries and slots, and lengths from the built-in type's own method.
"""

from __future__ import annotations

import re
import sys
import threading
from collections import deque
from dis import findlinestarts, opname
from enum import Enum
from types import GetSetDescriptorType, MemberDescriptorType

from .stream import escape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any

TEXT_LIMIT = 80
FIRST_KEPT, MOST_KEPT, MOST_READ = 6, 24, 2000
ABSENT = object()
COLLECTIONS = (list, tuple, dict, set, frozenset, deque)
NORMAL_ENDS = ("RETURN_VALUE", "RETURN_CONST", "YIELD_VALUE", "RESUME")

# A metaclass could override these attributes.
name_of = vars(type)["__name__"].__get__
bases_of = vars(type)["__mro__"].__get__
members_of = vars(type)["__dict__"].__get__


class Thrown(str):
    """The name of an exception's type."""


def class_member(kind: type, name: str) -> Any:
    for base in bases_of(kind):
        if name in members_of(base):
            return members_of(base)[name]
    return ABSENT


def field_of(owner: object, name: str) -> object:
    kind = type(owner)
    member = class_member(kind, name)
    if type(member) is MemberDescriptorType:
        try:
            return member.__get__(owner)
        except AttributeError:
            return ABSENT
    fields = class_member(kind, "__dict__")
    if type(fields) is GetSetDescriptorType or type(fields) is MemberDescriptorType:
        own = fields.__get__(owner)
        if type(own) is dict and name in own:
            return own[name]
    return member if class_member(type(member), "__get__") is ABSENT else ABSENT


def describe(value: Any) -> tuple[str, object]:
    """Returns the value's text, and the pattern that it shares with values like it."""
    kind = type(value)
    if kind is Thrown:
        return "o" + value, str(value)
    if issubclass(kind, str):
        size = str.__len__(value)
        text = str.__getitem__(value, slice(TEXT_LIMIT))
        return f"s{size}:{text}", ("s", min(size, 2), text.isascii(), text.isalnum(), text != text.strip())
    if value is None or kind is bool:
        text = "n" if value is None else "b1" if value else "b0"
    elif issubclass(kind, Enum):
        name = field_of(value, "_name_")
        text = f"e{name_of(kind)}.{name}" if type(name) is str else "o" + name_of(kind)
    elif issubclass(kind, int):
        number = int.__add__(value, 0)
        text = f"i{number}" if number.bit_length() < 1000 else "finf" if number > 0 else "f-inf"
        return text, ("i", number > 0, number < 0)
    elif issubclass(kind, float):
        real = float.__add__(value, 0.0)
        return f"f{real}", ("f", real > 0, real < 0, real - real == 0)
    elif kind is bytes or kind is bytearray:
        return f"y{len(value)}:{value[:TEXT_LIMIT].decode('latin-1')}", ("y", min(len(value), 2))
    else:
        for base in COLLECTIONS:
            if issubclass(kind, base):
                size = base.__len__(value)
                return f"c{size}:{name_of(kind)}", (name_of(kind), min(size, 2))
        text = "o" + name_of(kind)
    return text, text


class Place:
    """One event of one line, and a test's visits to it."""

    __slots__ = ("count", "head", "kept", "last", "last_clock", "names", "patterns")

    def __init__(self, event: str, watch: int, line: int, names: list[str]) -> None:
        self.head = f"{event}\t{watch}\t{line}"
        self.names = [(name, *name.split(".")) for name in names]
        self.reset()

    def reset(self) -> None:
        self.count = self.last_clock = 0
        self.last: tuple[tuple[str, str], ...] = ()
        self.kept: dict[tuple[tuple[str, str], ...], int] = {}
        self.patterns: set[object] = set()

    def read(self, frame: FrameType) -> list[tuple[str, object]]:
        found = []
        variables = frame.f_locals if self.names else {}
        for name, first, *fields in self.names:
            value = variables.get(first, ABSENT)
            for field in fields:
                value = value if value is ABSENT else field_of(value, field)
            if value is not ABSENT:
                found.append((name, value))
        return found

    def keep(self, values: list[tuple[str, object]]) -> None:
        described = [(name, *describe(value)) for name, value in values]
        self.last = tuple([(name, text) for name, text, _ in described])
        if len(self.kept) < MOST_KEPT:
            pattern = tuple([pattern for _, _, pattern in described])
            if len(self.kept) < FIRST_KEPT or pattern not in self.patterns:
                self.kept.setdefault(self.last, self.last_clock)
                self.patterns.add(pattern)

    def text(self) -> str:
        visits = {clock: values for values, clock in self.kept.items()}
        visits[self.last_clock] = self.last if self.count <= MOST_READ else ()
        return "".join(
            f"{self.head}\t{clock}" + "".join([f"\t{name}\t{escape(text)}" for name, text in values]) + "\n"
            for clock, values in visits.items()
        )


class Watcher:
    def __init__(self, path: str) -> None:
        self._lines: dict[str, dict[int, Place]] = {}
        self._functions: dict[tuple[str, int], tuple[int, Place]] = {}
        self._ends: dict[tuple[str, int, int], Place] = {}
        self._tracers: dict[int, tuple[CodeType, Any]] = {}  # by the code's id: its hash is slow
        self._visited: list[Place] = []
        self._clock = 0
        self._thrown: type = Exception
        self._previous: Any = None
        watch = -1
        with open(path, encoding="utf-8", errors="surrogateescape", newline="\n") as file:
            for kind, *fields in (line[:-1].split("\t") for line in file):
                if kind == "function":
                    source = re.sub(r"\\(.)", lambda m: {"t": "\t", "n": "\n"}.get(m[1], m[1]), fields[0])
                    watch += 1
                    self._lines.setdefault(source, {})
                    first = int(fields[2])
                    self._functions[source, first] = watch, Place("call", watch, first, fields[4:])
                else:
                    self._lines[source][int(fields[0])] = Place("line", watch, int(fields[0]), fields[1:])

    def start(self) -> None:
        self._previous = sys.gettrace()
        threading.settrace(self._enter)
        sys.settrace(self._enter)

    def stop(self) -> str:
        """Returns the visits since `start`."""
        sys.settrace(self._previous)
        threading.settrace(self._previous)
        visited, self._visited, self._clock = self._visited, [], 0
        text = "".join([place.text() for place in visited])
        for place in visited:
            place.reset()
        return text

    def _visit(self, place: Place, frame: FrameType, values: list[tuple[str, object]] | None = None) -> None:
        self._clock = place.last_clock = self._clock + 1
        place.count += 1
        if place.count == 1:
            self._visited.append(place)
        if place.count <= MOST_READ and (place.count == 1 or place.names or values):
            try:
                place.keep(values or place.read(frame))
            except RecursionError:  # The program is about to meet it too, in a place of its own.
                place.last = ()

    def _enter(self, frame: FrameType, _event: str, _value: object) -> Any:
        code = frame.f_code
        if code.co_filename not in self._lines:
            return None
        if id(code) not in self._tracers:
            self._tracers[id(code)] = code, self._tracer_for(code)
        begin = self._tracers[id(code)][1]
        return begin and begin(frame)

    def _tracer_for(self, code: CodeType) -> Callable[[FrameType], Any] | None:
        lines = self._lines[code.co_filename]
        is_named = not code.co_name.startswith("<")
        watch, call = self._functions.get((code.co_filename, code.co_firstlineno * is_named), (0, None))
        if not call and not any(line in lines for _, line in findlinestarts(code)):
            return None
        visit = self._visit

        def end(frame: FrameType, event: str, value: object) -> None:
            key = event, watch, frame.f_lineno or code.co_firstlineno
            if key not in self._ends:
                self._ends[key] = Place(*key, [])
            visit(self._ends[key], frame, [(event, value)])

        def follow(frame: FrameType, event: str, value: Any) -> Any:
            if event == "line":
                if frame.f_lineno in lines:
                    visit(lines[frame.f_lineno], frame)
            elif event == "exception":
                self._thrown = type(value[1])  # The exception itself would keep its frames alive.
            elif call and opname[code.co_code[frame.f_lasti]] in NORMAL_ENDS:
                end(frame, "return", value)
            elif call:
                end(frame, "throw", Thrown(name_of(self._thrown)))
            return follow

        def begin(frame: FrameType) -> Any:
            # A generator is entered again after each yield.
            if call and frame.f_lineno == code.co_firstlineno:
                visit(call, frame)
            return follow

        return begin
