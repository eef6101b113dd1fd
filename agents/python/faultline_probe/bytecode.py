"""Takes the bytecode of Python 3.9, 3.10 and 3.11 apart into instructions, and puts it together again."""

from __future__ import annotations

import dis
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    # The line or None; in 3.11 also the last line, the first column and the last column.
    Place = tuple[Any, ...]

VERSION = sys.version_info[:2]
JUMP_UNITS_PER_WORD = 2 if VERSION == (3, 9) else 1
ABSOLUTE_JUMPS = frozenset(dis.hasjabs)
JUMPS = ABSOLUTE_JUMPS | frozenset(dis.hasjrel)
BACKWARD_JUMPS = frozenset(op for op in JUMPS if "BACKWARD" in dis.opname[op])


class Instruction:
    __slots__ = ("argument", "caches", "offset", "op", "place", "prefixes", "target")

    def __init__(self, op: int, argument: int, place: Place, target: Instruction | None = None) -> None:
        self.op = op
        self.argument = argument
        self.place = place
        self.target = target
        self.caches = 0
        self.prefixes = 0
        self.offset = 0  # In words of two bytes.


class Handler:
    """An entry of the exception table. `end` is the first instruction outside it, if there is one."""

    def __init__(self, start: Instruction, end: Instruction | None, target: Instruction, depth: int) -> None:
        self.start, self.end, self.target, self.depth = start, end, target, depth


def places(code: Any) -> list[Place]:
    """Returns the place in the source of each word of `code`."""
    if VERSION == (3, 11):
        return list(code.co_positions())
    if VERSION == (3, 10):
        return [(line,) for start, end, line in code.co_lines() for _ in range(start, end, 2)]
    starts = dict(dis.findlinestarts(code))
    line: int | None = code.co_firstlineno
    return [(line := starts.get(offset, line),) for offset in range(0, len(code.co_code), 2)]


def disassemble(code: Any) -> tuple[list[Instruction], list[Handler]]:
    words, word_places = code.co_code, places(code)
    instructions: list[Instruction] = []
    at: dict[int, Instruction] = {}
    jumps = []
    argument = prefixes = 0
    for offset, op in enumerate(words[::2]):
        if op == 0:
            instructions[-1].caches += 1
            continue
        argument = argument << 8 | words[2 * offset + 1]
        if op == dis.EXTENDED_ARG:
            prefixes += 1
            continue
        place = word_places[offset] if offset < len(word_places) else (None,)
        instruction = at[offset - prefixes] = Instruction(op, argument, place)
        instruction.offset = offset - prefixes
        instructions.append(instruction)
        if op in JUMPS:
            distance = argument // JUMP_UNITS_PER_WORD * (-1 if op in BACKWARD_JUMPS else 1)
            jumps.append((instruction, distance if op in ABSOLUTE_JUMPS else offset + 1 + distance))
        argument = prefixes = 0
    for instruction, offset in jumps:
        instruction.target = at[offset]

    numbers = _exception_numbers(getattr(code, "co_exceptiontable", b""))
    entries = zip(numbers, numbers, numbers, numbers)
    return instructions, [
        Handler(at[start], at.get(start + n), at[to], depth) for start, n, to, depth in entries
    ]


def assemble(instructions: list[Instruction], handlers: list[Handler], first_line: int) -> dict[str, bytes]:
    """Returns the arguments of code.replace that hold the instructions and their tables."""
    size = _lay_out(instructions)
    words = bytearray()
    spans: list[list[Any]] = []
    for instruction in instructions:
        for prefix in range(instruction.prefixes, 0, -1):
            words += bytes((dis.EXTENDED_ARG, instruction.argument >> 8 * prefix & 255))
        words += bytes((instruction.op, instruction.argument & 255)) + b"\0\0" * instruction.caches
        length = instruction.prefixes + 1 + instruction.caches
        if spans and spans[-1][0] == instruction.place:
            spans[-1][1] += length
        else:
            spans.append([instruction.place, length])

    if VERSION == (3, 9):
        return {"co_code": bytes(words), "co_lnotab": _line_table_39(spans, first_line)}
    if VERSION == (3, 10):
        return {"co_code": bytes(words), "co_linetable": _line_table_310(spans, first_line)}
    return {
        "co_code": bytes(words),
        "co_linetable": _line_table_311(spans, first_line),
        "co_exceptiontable": _exception_table(handlers, size),
    }


def _lay_out(instructions: list[Instruction]) -> int:
    """Settles offsets and jump distances, which lengthen each other, and returns the number of words."""
    for instruction in instructions:
        if instruction.argument > 255 and not instruction.target:
            instruction.prefixes = (instruction.argument.bit_length() - 1) // 8
    jumps = [(instruction, instruction.target) for instruction in instructions if instruction.target]
    settled = False
    while not settled:
        size = 0
        for instruction in instructions:
            instruction.offset = size
            size += instruction.prefixes + 1 + instruction.caches
        settled = True
        for jump, target in jumps:
            origin = 0 if jump.op in ABSOLUTE_JUMPS else jump.offset + jump.prefixes + 1
            jump.argument = abs(target.offset - origin) * JUMP_UNITS_PER_WORD
            if jump.argument >> 8 * (jump.prefixes + 1):
                jump.prefixes += 1
                settled = False
    return size


def _steps(total: int, limit: int) -> Iterator[int]:
    """Splits `total` into at least one step, none larger in size than `limit`."""
    while abs(total) > limit:
        step = limit if total > 0 else -limit
        yield step
        total -= step
    yield total


def _line_table_39(spans: list[list[Any]], line: int) -> bytes:
    table: list[int] = []
    gap = 0
    for (new_line,), length in spans:
        for step in _steps(gap, 254):
            table += (step, 0)
        for step in _steps(new_line - line, 127):
            table += (0, step & 255)
        line, gap = new_line, 2 * length
    return bytes(table)


def _line_table_310(spans: list[list[Any]], line: int) -> bytes:
    no_line = 128
    table: list[int] = []
    for (new_line,), length in spans:
        change = no_line
        if new_line is not None:
            *leaps, change = (step & 255 for step in _steps(new_line - line, 127))
            for leap in leaps:
                table += (0, leap)
            line = new_line
        for step in _steps(2 * length, 254):
            table += (step, change)
            change = no_line if new_line is None else 0
    return bytes(table)


def _line_table_311(spans: list[list[Any]], line: int) -> bytes:
    long_form, no_place = 0x80 | 14 << 3, 0x80 | 15 << 3
    table = bytearray()
    for place, length in spans:
        for step in _steps(length, 8):
            if place[0] is None:
                table.append(no_place | step - 1)
                continue
            table.append(long_form | step - 1)
            change, line = place[0] - line, place[0]
            columns = [0 if column is None else column + 1 for column in place[2:]]
            for number in (change << 1 if change >= 0 else -change << 1 | 1, place[1] - line, *columns):
                while number >= 64:
                    table.append(64 | number & 63)
                    number >>= 6
                table.append(number)
    return bytes(table)


def _exception_numbers(table: bytes) -> Iterator[int]:
    number = 0
    for byte in table:
        number = number << 6 | byte & 63
        if not byte & 64:
            yield number
            number = 0


def _exception_table(handlers: list[Handler], size: int) -> bytes:
    table = bytearray()
    for handler in handlers:
        entry = len(table)
        start, end = handler.start.offset, handler.end.offset if handler.end else size
        for number in (start, end - start, handler.target.offset, handler.depth):
            table += bytes(64 | number >> shift & 63 for shift in (24, 18, 12, 6) if number >> shift)
            table.append(number & 63)
        table[entry] |= 128
    return bytes(table)
