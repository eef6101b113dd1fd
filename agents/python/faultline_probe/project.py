"""Which code is worth probing, and the lines and functions that it holds."""

from __future__ import annotations

import os
import sys

from .stream import Stream, record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from types import CodeType


def is_test_module(path: str) -> bool:
    name = os.path.basename(path)
    return name.startswith("test_") or name.endswith("_test.py") or name == "conftest.py"


def mark_of_file(stream: Stream, path: str) -> int:
    """Returns the one id that stands for the whole of a test module, which has no probes."""
    return stream.declare(path, {1: ""}, []) + 1


def walk(code: CodeType, function: str = "") -> Iterator[tuple[CodeType, str]]:
    """Yields `code` and all within it, outermost first, each with the name of its function or class."""
    if not code.co_name.startswith("<"):
        function = f"{function}.{code.co_name}" if function else code.co_name
    yield code, function
    for constant in code.co_consts:
        if isinstance(constant, type(code)):
            yield from walk(constant, function)


def functions_by_line(code: CodeType, lines_of: Callable[[CodeType], Iterable[int | None]]) -> dict[int, str]:
    functions: dict[int, str] = {}
    for inner, function in walk(code):
        for line in lines_of(inner):
            if line and line not in functions:
                functions[line] = function
    return functions


class Project:
    def __init__(self, root: str, stream: Stream) -> None:
        self._root = os.path.join(root, "")
        self._stream = stream
        self._sources: dict[str, str | None] = {}
        self._real_folders: dict[str, str] = {}
        self._interpreter_folders = (os.path.dirname(os.__file__) + "/", os.path.join(sys.prefix, "bin/"))
        self._source_folders = [
            folder for folder in (root, os.path.join(root, "src")) if os.path.isdir(folder)
        ]
        self._top_names = {name for folder in self._source_folders for name in os.listdir(folder)}

    def source(self, filename: str) -> str | None:
        """Returns the project's file from which code called `filename` came, if it is to be probed."""
        if filename not in self._sources:
            path = self._find(filename)
            if path and is_test_module(path):
                mark_of_file(self._stream, path)
                path = None
            self._sources[filename] = path
        return self._sources[filename]

    def _find(self, filename: str) -> str | None:
        # A script may have no ending. Templates, whose code is named after them, have another.
        if filename.startswith("<") or os.path.splitext(filename)[1] not in (".py", ""):
            return None
        outer, _, within = filename.removeprefix(self._root).rpartition("-packages/")
        if outer.endswith(("/site", "/dist")):
            return self._original_of(filename, within)
        if filename.startswith(self._interpreter_folders):
            return None
        folder, name = os.path.split(os.path.abspath(filename))
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder)
        path = os.path.join(self._real_folders[folder], name)
        return (
            path
            if path.startswith(self._root) and "/.faultline/" not in path[len(self._root) - 1 :]
            else None
        )

    def _original_of(self, installed: str, within: str) -> str | None:
        """After `pip install .` the tests run a copy, which stands for the original while it is equal."""
        if within.partition("/")[0] in self._top_names:
            for folder in self._source_folders:
                path = os.path.join(folder, within)
                if os.path.isfile(path):
                    with open(path, "rb") as original, open(installed, "rb") as copy:
                        if original.read() == copy.read():
                            return path
                    self._stream.write(
                        record("warn", f"{installed} differs from {path}; use pip install -e .")
                    )
        return None
