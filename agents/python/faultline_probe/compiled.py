"""Decides when Python may use and write the .pyc files of the project's modules."""

from __future__ import annotations

import sys
from importlib.machinery import SourceFileLoader

from .system import Real

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def distrust_stale_code(root: str) -> None:
    """Python compares times in whole seconds, so it would miss a quick edit that keeps the file's size."""
    read = SourceFileLoader.get_data

    def read_unless_stale(loader: Any, path: Any) -> bytes:
        is_compiled = str(path).endswith(".pyc") and str(loader.path).startswith(root)
        if is_compiled and Real.stat(path).st_mtime_ns < Real.stat(loader.path).st_mtime_ns:
            raise FileNotFoundError(path)
        return read(loader, path)

    SourceFileLoader.get_data = read_unless_stale  # type: ignore[method-assign,assignment]


def keep_compiled_code(copy: str) -> None:
    """Spares each call the compiling of the copy. Elsewhere, a user's wish for no .pyc files still holds."""
    write = SourceFileLoader.set_data

    def write_in_copy(loader: Any, path: str, *arguments: Any, **named: Any) -> None:
        if path.startswith(copy):
            write(loader, path, *arguments, **named)

    if sys.dont_write_bytecode:
        sys.dont_write_bytecode = False
        SourceFileLoader.set_data = write_in_copy  # type: ignore[method-assign,assignment]
