"""Brings a process that has loaded the project up to date with an experiment's files, where that is sound.

It is sound if every changed line lies in the body of a function that has not run yet: then nothing in the
process depends on it, and the function can be given new code. Only that function is compiled.
"""

from __future__ import annotations
import __future__

import ast
import gc
import os
from _lsprof import Profiler
from collections.abc import Iterator
from difflib import SequenceMatcher
from types import CodeType, FunctionType
from typing import NamedTuple

from . import first_environment
from .installed import loaded_files
from .orders import Orders
from .project import walk
from .system import read_file

Swap = tuple[FunctionType, CodeType]
SETTINGS_ENDINGS = (".ini", ".toml", ".cfg")


class Sources:
    """The project's files as they were when this process read them."""

    def __init__(self, orders: Orders) -> None:
        self.root = first_environment["FAULTLINE_ROOT"]
        self.copy = first_environment.get("FAULTLINE_COPY", self.root)
        self.changed = {path: read_file(f"{self.copy}/{path}") for path in orders.changed}
        self.loaded: set[str] | None = None

    def differences(self, orders: Orders) -> Iterator[tuple[str, bytes | None, bytes | None]]:
        """Yields each file of the copy that has changed since, with its old and its new contents."""
        for path in {*self.changed, *orders.changed}:
            old = self.changed[path] if path in self.changed else read_file(f"{self.root}/{path}")
            new = read_file(f"{self.copy}/{path}")
            if old != new:
                yield f"{self.copy}/{path}", old, new

    def has_outdated_start(self, orders: Orders) -> bool:
        """Tells whether pytest's settings have changed, or a module that is already loaded as a plug-in."""
        if self.loaded is None:
            self.loaded = {path for _, path in loaded_files()}
        return any(
            path.endswith(SETTINGS_ENDINGS) or path in self.loaded for path, *_ in self.differences(orders)
        )


class Definition(NamedTuple):
    """A function that lies in no other. Lines count from 0, and `end` is just past it."""

    name: str
    start: int
    body: int  # After any docstring, which doctests read as they are collected.
    end: int
    classes: tuple[ast.ClassDef, ...]


def _definitions(node: ast.AST, classes: tuple[ast.ClassDef, ...] = ()) -> Iterator[Definition]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
            start = min(part.lineno for part in (child, *child.decorator_list))
            first = child.body[ast.get_docstring(child, False) is not None :][:1]
            if first and first[0].lineno > child.lineno:
                yield Definition(child.name, start - 1, first[0].lineno - 1, child.end_lineno or 0, classes)
        elif not isinstance(child, ast.expr):
            yield from _definitions(child, (*classes, child) if isinstance(child, ast.ClassDef) else classes)


def _edits(old: list[bytes], new: list[bytes]) -> list[tuple[int, int, int]]:
    """Returns the start and the end of each changed range of `old`, and the number of lines that it gains."""
    if len(old) == len(new):
        return [(i, i + 1, 0) for i, (before, after) in enumerate(zip(old, new)) if before != after]
    head = len(os.path.commonprefix([old, new]))
    tail = len(os.path.commonprefix([old[head:][::-1], new[head:][::-1]]))
    matcher = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    return [
        (head + a, head + b, d - c - b + a) for kind, a, b, c, d in matcher.get_opcodes() if kind != "equal"
    ]


def _indent(line: bytes) -> bytes:
    return line[: len(line) - len(line.lstrip())]


class Module:
    def __init__(self, path: str, text: bytes) -> None:
        self.path = path
        self.lines = text.splitlines(keepends=True)
        self.definitions = list(_definitions(ast.parse(text)))

    def compile(self, definition: Definition, lines: list[bytes], like: CodeType) -> CodeType | None:
        """Compiles a definition's lines within empty classes. Returns None if they hold anything else."""
        heads = [
            _indent(self.lines[c.lineno - 1]) + f"class {c.name}:\n".encode() for c in definition.classes
        ]
        if _indent([*heads, *lines][0]):
            heads.insert(0, b"if 1:\n")
        text = b"".join([*heads, b"\n" * (definition.start - len(heads)), *lines])
        depth = len(_indent(lines[0]))
        future = like.co_flags & __future__.annotations.compiler_flag
        statements = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.stmt)]
        if sum(node.col_offset <= depth for node in statements) != len(heads) + 1:
            return None
        code = compile(text, self.path, "exec", future, dont_inherit=True)
        return next((inner for inner, _ in walk(code) if _key(inner) == _key(like)), None)


def _key(code: CodeType) -> tuple[str, int, str]:
    return code.co_filename, code.co_firstlineno, code.co_name


def _kind(code: CodeType) -> object:
    """Decorators look at this: a function must not turn into a generator, say."""
    generator_and_coroutine_flags = 0x2A0
    return code.co_flags & generator_and_coroutine_flags, code.co_freevars


class Swapper:
    def __init__(self, orders: Orders) -> None:
        self.sources = Sources(orders)
        self.modules: dict[str, Module] = {}
        self.functions: dict[tuple[str, int, str], list[FunctionType]] = {}
        self.ran: set[tuple[str, int, str]] = set()
        self.ran_files: set[str] = set()
        self.profiler = Profiler(subcalls=False, builtins=False)
        if self.sources.copy != self.sources.root:
            self.profiler.enable()

    def stop_watching(self) -> None:
        """Notes what has run since this object was made, and the functions that exist."""
        self.profiler.disable()
        self.ran = {
            _key(entry.code) for entry in self.profiler.getstats() if isinstance(entry.code, CodeType)
        }
        self.ran_files = {path for path, _, _ in self.ran}
        for value in gc.get_objects() if self.ran else ():
            if type(value) is FunctionType and value.__code__.co_filename.startswith(self.sources.copy):
                self.functions.setdefault(_key(value.__code__), []).append(value)

    def plan(self, orders: Orders) -> list[Swap] | None:
        """Returns None unless the swaps leave the process as if it had loaded the files of `orders`."""
        swaps: list[Swap] = []
        for path, old, new in self.sources.differences(orders):
            if old is None or new is None or not path.endswith(".py") or orders.watches:
                return None
            try:
                found = self._plan_module(path, old, new) if path in self.ran_files else []
            except (SyntaxError, ValueError):
                found = None
            # pytest's compiled tests may bear the name of the user's file.
            if found is None or self.sources.root + path.removeprefix(self.sources.copy) in self.ran_files:
                return None
            swaps += found
        return swaps

    def _plan_module(self, path: str, old: bytes, new: bytes) -> list[Swap] | None:
        module = self.modules[path] = self.modules.get(path) or Module(path, old)
        lines = new.splitlines(keepends=True)
        gains: dict[Definition, int] = {}
        for start, end, gain in _edits(module.lines, lines):
            around = next(
                (each for each in module.definitions if each.body <= start and end <= each.end), None
            )
            if not around:
                return None
            gains[around] = gains.get(around, 0) + gain
        swaps: list[Swap] = []
        shift = 0
        for definition, gain in gains.items():
            key = (path, definition.start + 1, definition.name)
            functions = self.functions.get(key)
            if not functions or key in self.ran:
                return None
            live = functions[0].__code__
            before = module.compile(definition, module.lines[definition.start : definition.end], live)
            after = module.compile(
                definition, lines[definition.start + shift : definition.end + shift + gain], live
            )
            shift += gain
            # A tool that has rewritten the function, as typeguard and pytest do, has added names to it.
            if not before or not after or _kind(after) != _kind(live):
                return None
            if any(function.__code__.co_names != before.co_names for function in functions):
                return None
            swaps += [(function, after) for function in functions]
        return swaps
