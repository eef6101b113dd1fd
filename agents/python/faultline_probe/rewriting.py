"""Writes probes into the bytecode of Python 3.9 to 3.11, wherever a tracer would be told of a line.

A probe is `marks[id] = 1`, on constants. They are appended to the code's own: a stand-in for the marks, 1, a
slot for each id, and the number of slots. Slots count from the file's base, so the result can be cached.
"""

from __future__ import annotations

from dis import opmap, opname

from .bytecode import JUMPS, VERSION, Handler, Instruction, assemble, disassemble, places
from .project import functions_by_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

    from .bytecode import Place
    from .stream import Outcome

CONDITIONAL_JUMPS = frozenset(op for op in JUMPS if "_IF_" in opname[op])
YIELDS = frozenset(opmap[name] for name in ("YIELD_VALUE", "YIELD_FROM") if name in opmap)
# The interpreter expects to find these right behind the instruction before them.
INSEPARABLE = frozenset(opmap[name] for name in ("CALL", "RESUME", "YIELD_FROM") if name in opmap)


def lines_of(code: CodeType) -> list[int | None]:
    return [place[0] for place in places(code)]


def _entries(
    instructions: list[Instruction], handlers: list[Handler]
) -> tuple[set[Instruction], set[Instruction]]:
    """Returns the instructions that are jumped to, and those of them at which a jump starts a line."""
    targets = {handler.target for handler in handlers}
    starting = set(targets)
    for jump in instructions:
        if jump.target:
            targets.add(jump.target)
            backward = jump.target.offset <= jump.offset
            if backward if VERSION == (3, 9) else jump.target.place[0] != jump.place[0]:
                starting.add(jump.target)
    return targets, starting


def _prologue_length(instructions: list[Instruction]) -> int:
    if VERSION < (3, 11):
        return 0
    return next(i for i, instruction in enumerate(instructions) if instruction.op == opmap["RESUME"]) + 1


class _CodeRewriter:
    def __init__(self, code: CodeType, first_branch_slot: int, outcomes: list[Outcome]) -> None:
        self.code = code
        self.first_branch_slot = first_branch_slot
        self.outcomes = outcomes
        self.slots: dict[int, int] = {}
        self.destinations: dict[int, Instruction] = {}  # By the index of an outcome.
        self.output: list[Instruction] = []

    def add_probe(self, slot: int, place: Place) -> Instruction:
        marks = len(self.code.co_consts)
        index = self.slots.setdefault(slot, marks + 2 + len(self.slots))
        probe = [Instruction(opmap["LOAD_CONST"], constant, place) for constant in (marks + 1, marks, index)]
        probe.append(Instruction(opmap["STORE_SUBSCR"], 0, place))
        probe[-1].caches = 1 if VERSION == (3, 11) else 0
        self.output += probe
        return probe[0]

    def add_outcomes(self, jump: Instruction, target: Instruction, following: Instruction) -> None:
        """Leads each way out of `jump` through a probe.

        That probe also stands for the line to which it leads, whose own probe is jumped over. So a branch's
        outcome costs no more than its line would.
        """
        onward = "JUMP_FORWARD"
        if target.offset <= jump.offset:
            onward = "JUMP_BACKWARD" if VERSION == (3, 11) else "JUMP_ABSOLUTE"
        jump.op = opmap[opname[jump.op].replace("BACKWARD", "FORWARD")]
        for op, destination in ("JUMP_FORWARD", following), (onward, target):
            jump.target = self.add_probe(self.first_branch_slot + len(self.outcomes), jump.place)
            self.output.append(Instruction(opmap[op], 0, jump.place, destination))
            self.destinations[len(self.outcomes)] = destination
            self.outcomes.append((jump.place[0], 0))

    def add_probes(self, instructions: list[Instruction], handlers: list[Handler]) -> None:
        targets, starting = _entries(instructions, handlers)
        prologue = _prologue_length(instructions)
        heads: dict[Any, Instruction] = {}
        jumps: list[Instruction] = []
        marked: set[int] = set()  # Lines that have surely been marked on the way here.
        previous_line = None
        for index, instruction in enumerate(instructions):
            head = len(self.output)
            line = instruction.place[0] if index >= prologue else None
            if instruction in targets or instruction.op in YIELDS:
                marked.clear()
            starts_line = line != previous_line or instruction in starting
            if line and starts_line and line not in marked and instruction.op not in INSEPARABLE:
                self.add_probe(line, instruction.place)
                marked.add(line)
            previous_line = line
            self.output.append(instruction)
            heads[instruction] = self.output[head]
            if instruction.target and line and instruction.op in CONDITIONAL_JUMPS:
                self.add_outcomes(instruction, instruction.target, instructions[index + 1])
            elif instruction.target:
                jumps.append(instruction)
        for index, destination in self.destinations.items():
            if heads[destination] is not destination:
                self.outcomes[index] = (self.outcomes[index][0], destination.place[0])
        for jump in jumps:
            jump.target = heads[jump.target]
        for handler in handlers:
            handler.start, handler.target = heads[handler.start], heads[handler.target]
            handler.end = heads.get(handler.end)

    def rewrite(self) -> CodeType:
        code: Any = self.code
        instructions, handlers = disassemble(code)
        self.add_probes(instructions, handlers)
        constants = [
            _CodeRewriter(constant, self.first_branch_slot, self.outcomes).rewrite()
            if isinstance(constant, type(code))
            else constant
            for constant in code.co_consts
        ]
        rewritten: CodeType = code.replace(
            co_consts=(*constants, None, 1, *self.slots, len(self.slots)),
            co_stacksize=code.co_stacksize + 3,
            **assemble(self.output, handlers, code.co_firstlineno),
        )
        return rewritten


def rewrite(code: CodeType) -> tuple[CodeType, dict[int, str], list[Outcome]]:
    """Returns a module's code with unbound probes, the function of each line, and its branch outcomes."""
    functions = functions_by_line(code, lines_of) or {1: ""}
    outcomes: list[Outcome] = []
    return _CodeRewriter(code, max(functions) + 1, outcomes).rewrite(), functions, outcomes
