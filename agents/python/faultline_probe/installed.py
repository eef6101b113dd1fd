"""After `pip install .` the tests run copies, each of which stands for its source while they are equal.

The runner lists the project's top-level packages and modules (src/runners/python/sources.h).
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import suppress

from .system import read_file

ANY_NAME = "*"


def is_installed(filename: str, root: str) -> bool:
    return filename.removeprefix(root).rpartition("-packages/")[0].endswith(("/site", "/dist"))


class Installed:
    def __init__(self) -> None:
        self._places: dict[str, list[str]] = {}
        words = os.fsdecode(read_file(os.environ["FAULTLINE_SOURCES"]) or b"").split("\0")
        for name, path in zip(words[::2], words[1::2]):
            self._places.setdefault(name, []).append(path)

    def source_of(self, installed: str) -> tuple[str | None, bool]:
        """Returns the source of an installed file, if it has one, and whether they are equal."""
        name, slash, rest = installed.rpartition("-packages/")[2].partition("/")
        named = self._places.get(name, [])
        stale = None
        for place in named + self._places.get(ANY_NAME, []):
            path = place + slash + rest
            text = read_file(path)
            # That two empty files are equal shows nothing, unless their packages have one name.
            if text is not None and text == read_file(installed) and (text or place in named):
                return path, True
            if text is not None and place in named:
                stale = stale or path
        return stale, False


def installed_copies(root: str) -> dict[str, str]:
    """Returns the installed file of each loaded module that stands for a source, by that source."""
    installed = Installed()
    files = [path for _, path in loaded_files() if is_installed(path, root)]
    return {
        source: path
        for path in files
        for source, is_equal in [installed.source_of(path)]
        if source and is_equal
    }


def loaded_files() -> Iterator[tuple[str, str]]:
    """Yields the name and the file of each loaded module."""
    for name, module in list(sys.modules.items()):
        with suppress(AttributeError):
            # A lazy module would load itself at any ordinary look at it.
            path = object.__getattribute__(module, "__dict__").get("__file__")
            if isinstance(path, str):
                yield name, path
