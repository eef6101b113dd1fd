"""Finds what a later release changed in a file, and takes some of those changes back.

Lines are compared without their spacing, quotes and comments, so that a reformatting is no change. A hunk is
named by the line of the fixed file at which it starts.
"""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

COMMENT = re.compile(r"^\s*(#(\s.*)?|//.*|/\*.*|\*(\s.*|/)?)$|\s+(#|//) [^\"']*$")
NOISE = re.compile(r"\s+|\bfinal\b|\b[u](?=[\"'])")


@dataclass(frozen=True)
class Hunk:
    start: int  # from 1, in the fixed file
    count: int  # of the fixed file's lines
    old: tuple[str, ...]  # what stood in their place

    def size(self) -> int:
        return max(self.count, len(self.old))


def read_lines(file: Path) -> list[str]:
    return re.findall(r".*\n|.+", file.read_bytes().decode("latin-1"))


def essence(line: str, keeps_indent: bool) -> str:
    code = NOISE.sub("", COMMENT.sub("", line.rstrip())).replace('"', "'")
    return " " * (len(line) - len(line.lstrip())) + code if code and keeps_indent else code


def hunks(fixed: list[str], faulty: list[str], keeps_indent: bool) -> list[Hunk]:
    def code(lines: list[str]) -> tuple[list[int], list[str]]:
        kept = [(index, text) for index, line in enumerate(lines) if (text := essence(line, keeps_indent))]
        return [index for index, _ in kept], [text for _, text in kept]

    if fixed == faulty:
        return []
    (new_at, new), (old_at, old) = code(fixed), code(faulty)
    found = []
    for kind, first, end, old_first, old_end in SequenceMatcher(None, new, old).get_opcodes():
        if kind != "equal" and first:
            start = new_at[first] if end > first else new_at[first - 1] + 1
            count = new_at[end - 1] + 1 - start if end > first else 0
            found.append(Hunk(start + 1, count, tuple(faulty[at] for at in old_at[old_first:old_end])))
    return found


def revert(fixed: list[str], chosen: list[Hunk]) -> tuple[str, list[range]]:
    """The faulty text, and the lines that each hunk has in it. A hunk that the fix only added has none."""
    lines, places, copied = [], [], 0
    for hunk in sorted(chosen, key=lambda hunk: hunk.start):
        lines += fixed[copied : hunk.start - 1]
        places.append(range(len(lines) + 1, len(lines) + 1 + len(hunk.old)))
        lines += hunk.old
        copied = hunk.start - 1 + hunk.count
    return "".join(lines + fixed[copied:]), places
