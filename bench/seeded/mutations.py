"""The one-line slips that a programmer could make in a source file, as `faultline suggest --list` finds them.

A mutant that does not compile or that no test notices is thrown away later.
"""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

LANGUAGES = {".c": "c", ".h": "c", ".cc": "c", ".cpp": "c", ".java": "java", ".py": "python"}

# The other kinds add code, which is what a fix does, or call other functions, which is unsafe unconfined.
SLIPS = {"operator", "literal", "condition", "variable", "lookalike", "dropped"}

# Lighter mutations are far-fetched, and so are conditions that are forced.
LEAST_WEIGHT = 0.25
FORCED = {"True", "False", "true", "false", "1", "0"}


@dataclass(frozen=True)
class Mutant:
    path: str
    line: int  # from 1, in the original file
    kind: str
    before: str
    after: Optional[str]  # None: the line is dropped
    blamed: tuple[int, ...]  # where a reader sees the fault: the line, or the neighbours of a dropped one


def neighbours(lines: list[bytes], index: int) -> Iterator[int]:
    """The nearest lines above and below that are not blank, if they are indented alike."""

    def indent(line: bytes) -> bytes:
        return line[: len(line) - len(line.lstrip())]

    for others in (range(index - 1, -1, -1), range(index + 1, len(lines))):
        other = next((other for other in others if lines[other].strip()), None)
        if other is not None and indent(lines[other]) == indent(lines[index]):
            yield other + 1


def mutants(program: Path, folder: Path, path: str, wanted: set[int]) -> Iterator[Mutant]:
    """Every mutant of the wanted lines, which count from 1. Texts are bytes, read as Latin-1."""
    text = (folder / path).read_bytes()
    lines = text.split(b"\n")
    listing = subprocess.run([program, "suggest", "--list", folder / path], capture_output=True, check=True)
    for found in map(json.loads, listing.stdout.splitlines()):
        line, kind, start, end = found["line"], found["kind"], found["start"], found["end"]
        if line not in wanted or kind not in SLIPS or found["weight"] < LEAST_WEIGHT:
            continue
        new = found["text"].encode()
        if b"\n" in text[start:end] + new or (kind == "condition" and found["text"] in FORCED):
            continue
        before = lines[line - 1]
        column = start - text.rfind(b"\n", 0, start) - 1
        after = before[:column] + new + before[column + end - start :]
        if kind != "dropped":
            yield Mutant(path, line, kind, before.decode("latin-1"), after.decode("latin-1"), (line,))
        elif not after.strip() and (blamed := tuple(neighbours(lines, line - 1))):
            # The line goes altogether: a gap would give the fault away.
            yield Mutant(path, line, kind, before.decode("latin-1"), None, blamed)


def apply(text: str, chosen: list[Mutant]) -> str:
    """`chosen` are mutants of different lines of `text`."""
    changes = {mutant.line: mutant.after for mutant in chosen}
    lines = [changes.get(number, line) for number, line in enumerate(text.split("\n"), 1)]
    return "\n".join(line for line in lines if line is not None)


def locations(mutant: Mutant, chosen: list[Mutant]) -> list[str]:
    """Where the fault is once all of `chosen` are applied, which moves the lines below a dropped one."""
    gone = [other.line for other in chosen if other.path == mutant.path and other.after is None]
    return [f"{mutant.path}:{line - sum(lost < line for lost in gone)}" for line in mutant.blamed]
