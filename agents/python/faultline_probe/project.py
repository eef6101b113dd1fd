"""Which code is worth probing, and the lines and functions that it holds."""

from __future__ import annotations

import os
import sys

from .installed import Installed, is_installed
from .stream import Stream, lay_out, record
from .system import real_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from types import CodeType


def is_test_module(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name.startswith("test_") or name.endswith("_test.py") or name == "conftest.py"


def mark_of_file(stream: Stream, path: str) -> int:
    """Returns the one id that stands for the whole of a test module, which has no probes."""
    return stream.declare(lay_out(path, {1: ""}, [])) + 1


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
        self._installed = Installed()
        self._stale_packages: set[str] = set()

    def source(self, filename: str) -> str | None:
        """Returns the project's file from which code called `filename` came, if it is to be probed."""
        if filename not in self._sources:
            path = self._find(filename)
            if path and is_test_module(path):
                mark_of_file(self._stream, path)
                path = None
            self._sources[filename] = path
        return self._sources[filename]

    def original(self, filename: str) -> str:
        """Returns the source that an installed file stands for, or else the file itself."""
        return (is_installed(filename, self._root) and self.source(filename)) or filename

    def _find(self, filename: str) -> str | None:
        folder, _, name = filename.rpartition("/")
        # A script may have no ending. Templates, whose code is named after them, have another.
        if filename.startswith("<") or ("." in name and not name.endswith(".py")):
            return None
        if is_installed(filename, self._root):
            path, is_equal = self._installed.source_of(filename)
            package = filename.rpartition("-packages/")[2].partition("/")[0]
            if path and not is_equal and package not in self._stale_packages:
                self._stale_packages.add(package)
                text = f"the tests run {filename}, which differs from {path}; use pip install -e ."
                self._stream.write(record("warn", text))
            return path if is_equal else None
        if filename.startswith(self._interpreter_folders):
            return None
        if folder not in self._real_folders or not folder.startswith("/"):
            self._real_folders[folder] = real_folder(folder)
        # A folder of the project may be a link that leads out of it.
        for path in (f"{self._real_folders[folder]}/{name}", filename):
            if path.startswith(self._root) and "/../" not in path:
                return None if "/.faultline/" in path[len(self._root) - 1 :] else path
        return None
