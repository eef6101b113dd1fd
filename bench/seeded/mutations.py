"""Finds the one-line slips that a programmer could make in a C, Java or Python source file.

The search works on text with comments and strings blanked out. It needs no parser, because a mutant that does
not compile or that no test notices is thrown away.
"""

import keyword
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Optional

LANGUAGES = {".c": "c", ".h": "c", ".cc": "c", ".cpp": "c", ".java": "java", ".py": "python"}

QUOTED = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
TRIPLE_QUOTED = r'"""(?:\\.|[^\\])*?"""' + r"|'''(?:\\.|[^\\])*?'''"
PYTHON_PROSE = re.compile(rf"#[^\n]*|{TRIPLE_QUOTED}|{QUOTED}", re.DOTALL)
C_PROSE = re.compile(rf"//[^\n]*|/\*.*?\*/|{TRIPLE_QUOTED}|{QUOTED}", re.DOTALL)

SWAPS = {
    "<": ["<=", ">"], "<=": ["<", "=="], ">": [">=", "<"], ">=": [">", "=="], "==": ["!="], "!=": ["=="],
    "+": ["-"], "-": ["+"], "*": ["+", "/"], "/": ["*"], "//": ["%"], "%": ["/"],
    "<<": [">>"], ">>": ["<<"], "&": ["|"], "|": ["&"],
    "+=": ["-=", "="], "-=": ["+="], "|=": ["&=", "="], "*=": ["+="],
    "&&": ["||"], "||": ["&&"], "and": ["or"], "or": ["and"], "is not": ["is"], "not in": ["in"],
}  # fmt: skip
OPPOSITES = {"true": "false", "false": "true", "True": "False", "False": "True", "++": "--", "--": "++"}

BINARY = re.compile(r"(?<=\S )(is not|not in|and|or|[-+*/%<>=!&|]{1,2})(?= \S)")
NAME = re.compile(r"(?<![\w.>$])[A-Za-z_]\w*\b(?!\s*\()")
DECLARATION = re.compile(r"\b([A-Za-z_][\w.]*(?:<[^;()=]*>)?(?:\[\])*(?:\s*\*+\s*|\s+))(\w+)\s*(?=[=;,):])")
LOOKALIKES = [
    re.compile(pattern)
    for pattern in (
        r"(?<=\breturn )[^;]*[^;\s]",
        r'"{3,40}',
        r"\b[A-Z][A-Z_0-9]{2,}\b",
        r"(?<=\w\.|->)[a-z]\w+",
    )
]
NEARBY = 10
NOT_TYPES = {"return", "else", "case", "goto", "new", "throw", "instanceof", "break", "continue"}


@dataclass(frozen=True)
class Mutant:
    path: str
    line: int  # from 1, in the original file
    kind: str
    before: str
    after: Optional[str]  # None: the line is dropped
    blamed: tuple[
        int, ...
    ]  # where a reader would see the fault: the line, or the neighbours of a dropped one


class Source:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.language = LANGUAGES[path[path.rindex(".") :]]
        self.lines = text.split("\n")
        prose = PYTHON_PROSE if self.language == "python" else C_PROSE
        self.code = prose.sub(blank, text).split("\n")

    def indent(self, index: int) -> int:
        code = self.code[index].expandtabs(4)
        return len(code) - len(code.lstrip())

    def function_before(self, index: int) -> str:
        """The code from the head of the enclosing function to the line before `index`."""
        head = {
            "python": r"\s*(async )?def ",
            "java": r"\s*(public|protected|private|static)\b.*\(",
            "c": r"[A-Za-z_].*\(",
        }[self.language]
        for start in range(index - 1, -1, -1):
            if re.match(head, self.code[start]) and self.indent(start) < self.indent(index):
                return "\n".join(self.code[start:index])
        return ""

    def neighbour(self, index: int, step: int) -> Optional[int]:
        """The nearest line of code in that direction, if it is a statement of the same block."""
        other = index + step
        while 0 <= other < len(self.code) and not self.code[other].strip():
            other += step
        return other if 0 <= other < len(self.code) and self.indent(other) == self.indent(index) else None


def blank(match: re.Match[str]) -> str:
    """Comments become spaces and strings become quotes, so that every column stays where it was."""
    return re.sub(r"[^\n]", '"' if match.group()[0] in "\"'" else " ", match.group())


Edit = tuple[int, int, str]  # the columns to replace, and their new text


def operators(source: Source, index: int) -> Iterator[Edit]:
    code = source.code[index]
    for match in BINARY.finditer(code):
        joins_text = match.group() in ("+", "%", "+=") and '"' in code
        for other in [] if joins_text else SWAPS.get(match.group(), []):
            yield *match.span(), other
    for match in re.finditer(r"\+\+|--", code):
        yield *match.span(), OPPOSITES[match.group()]


def constants(source: Source, index: int) -> Iterator[Edit]:
    code = source.code[index]
    for match in re.finditer(r"(?<![\w.])(0|[1-9]\d*)(?![\w.])", code):
        value = int(match.group())
        for other in [value + 1, value - 1] if value else [1]:
            yield *match.span(), str(other)
    for match in re.finditer(r"\b([Tt]rue|[Ff]alse)\b", code):
        yield *match.span(), OPPOSITES[match.group()]
    for match in re.finditer(r" [-+] 1\b(?!\.)", code):
        yield *match.span(), ""


def conditions(source: Source, index: int) -> Iterator[Edit]:
    """A lost negation, a wrong one, or a forgotten part of a condition."""
    code = source.code[index]
    python = source.language == "python"
    for match in re.finditer(r"(?<!is )\bnot (?!in\b)" if python else r"!(?!=)", code):
        yield *match.span(), ""
    whole = re.match(
        r"\s*(?:if|elif|while) (.*):\s*$" if python else r".*?\b(?:if|while) ?\((.*)\)[ {]*$", code
    )
    if not whole or not balanced(whole.group(1)):
        return
    start, end = whole.span(1)
    for joint in re.finditer(" and | or " if python else r" ?(&&|\|\|) ?", whole.group(1)):
        if balanced(whole.group(1)[: joint.start()]):
            yield start, start + joint.end(), ""
            yield start + joint.start(), end, ""
    if re.fullmatch(r"[\w.]+(\([^()]*\))?", whole.group(1)):
        yield start, start, "not " if python else "!"


def variables(source: Source, index: int) -> Iterator[Edit]:
    """Another variable of the function; where types are written, one of the same type."""
    earlier = source.function_before(index)
    if source.language == "python":
        head = re.match(r"[^(]*\((.*?)\)[^()]*:\s*$", earlier, re.DOTALL | re.MULTILINE)
        names = re.findall(r"(?:^|,)\s*(\w+)", head.group(1)) if head else []
        names += re.findall(r"^\s*(?:for )?(\w+) (?:=|in) ", earlier, re.MULTILINE)
        types = {name: "" for name in names if name.isidentifier() and not keyword.iskeyword(name)}
        types = {name: "" for name in types if name not in ("self", "cls", "_")}
    else:
        found = DECLARATION.findall(earlier)
        types = {name: kind.replace(" ", "") for kind, name in found if kind.strip() not in NOT_TYPES}
    code = source.code[index]
    for match in NAME.finditer(code):
        if match.group() in types and not re.match(r"\s*=(?!=)", code[match.end() :]):
            alike = [name for name in types if name != match.group() and types[name] == types[match.group()]]
            for other in alike[-3:]:
                yield *match.span(), other


def lookalikes(source: Source, index: int) -> Iterator[Edit]:
    """What copy and paste leave behind: the result, text, named constant or member of a line nearby."""
    nearby = range(max(index - NEARBY, 0), min(index + NEARBY + 1, len(source.lines)))
    for pattern in LOOKALIKES:
        others = {
            source.lines[other][match.start() : match.end()]
            for other in nearby
            for match in pattern.finditer(source.code[other])
            if balanced(match.group())
        }
        for match in pattern.finditer(source.code[index]):
            own = source.lines[index][match.start() : match.end()]
            for text in sorted(others - {own})[:3] if own in others else []:
                yield *match.span(), text


EDITS: dict[str, Callable[[Source, int], Iterator[Edit]]] = {
    "operator": operators,
    "constant": constants,
    "condition": conditions,
    "variable": variables,
    "lookalike": lookalikes,
}


def balanced(code: str) -> bool:
    depth = 0
    for character in code:
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            return False
    return depth == 0


def dropped(source: Source, index: int) -> Optional[Mutant]:
    """A forgotten call or assignment. The line goes altogether: a gap would give the fault away."""
    code = source.code[index].strip()
    python = source.language == "python"
    effect = re.match(r"(\*?[\w.\[\]]|->)+( [-+|*]?= |\(|\+\+|--)|(break|continue)\b", code)
    if (
        not effect
        or not balanced(code)
        or re.match(r"(if|for|while|switch|return|assert|super|this)\s?\(", code)
    ):
        return None
    if code.endswith((",", ":", "\\")) or (not python and not code.endswith(";")):
        return None
    name = re.match(r"(\w+) = ", code)
    if python and name and not re.search(rf"\b{name.group(1)}\b", source.function_before(index)):
        return None  # a NameError at its first use is no bug that survives
    neighbours = [other + 1 for step in (-1, 1) if (other := source.neighbour(index, step)) is not None]
    if not neighbours:
        return None
    return Mutant(source.path, index + 1, "dropped", source.lines[index], None, tuple(neighbours))


def mutants(path: str, text: str, lines: set[int]) -> Iterator[Mutant]:
    """Every mutant of the given lines, which count from 1."""
    source = Source(path, text)
    for index in sorted(line - 1 for line in lines if line <= len(source.lines)):
        before = source.lines[index]
        if re.match(r"\s*(#|@|import |from |def |class |assert\b)", source.code[index]):
            continue
        for kind, edits in EDITS.items():
            for start, end, new in edits(source, index):
                yield Mutant(path, index + 1, kind, before, before[:start] + new + before[end:], (index + 1,))
        if mutant := dropped(source, index):
            yield mutant


def apply(text: str, chosen: list[Mutant]) -> str:
    """`chosen` are mutants of different lines of `text`."""
    changes = {mutant.line: mutant.after for mutant in chosen}
    lines = [changes.get(number, line) for number, line in enumerate(text.split("\n"), 1)]
    return "\n".join(line for line in lines if line is not None)


def locations(mutant: Mutant, chosen: list[Mutant]) -> list[str]:
    """Where the fault is once all of `chosen` are applied, which moves the lines below a dropped one."""
    gone = [other.line for other in chosen if other.path == mutant.path and other.after is None]
    return [f"{mutant.path}:{line - sum(lost < line for lost in gone)}" for line in mutant.blamed]
