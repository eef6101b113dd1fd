"""The manifest, and what the module of each ecosystem must offer.

A section [NAME] of manifest.txt is served by the module census/NAME.py, which has two functions:

    prepare(entry, folder) -> Setup     fetches the project into `folder`, which is absent, and installs what
                                        it needs. It is called once; the result is kept.
    count(output) -> Optional[int]      the number of cases that the project's own command says it ran
"""

import importlib
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional, Protocol


@dataclass(frozen=True)
class Entry:
    ecosystem: str
    package: str
    group: str
    words: tuple[str, ...]

    @property
    def name(self) -> str:
        """The package without its version, or its group in Maven."""
        bare = re.split(r"=|(?<=.)@|:(?=\d)", self.package)[0]
        return re.sub(r"[^\w.+-]+", "-", bare.rpartition(":")[2]).strip("-")


@dataclass
class Setup:
    test: str  # The project's own shell command, in its folder. It builds what has changed.
    build: str = ""  # Only builds; a slip with which this fails is passed over.
    environment: dict[str, str] = field(default_factory=dict)  # For the project's command and for ours.
    path: str = ""  # A folder to put at the start of PATH.
    module: str = "."  # The folder within the project in which both commands run.
    build_error: str = ""  # A pattern for the output of `test`, which then tells in place of `build`.


class Ecosystem(Protocol):
    def prepare(self, entry: Entry, folder: Path) -> Setup: ...

    def count(self, output: str) -> Optional[int]: ...


def ecosystem_of(entry: Entry) -> Ecosystem:
    return importlib.import_module(f"census.{entry.ecosystem}")


def read_manifest() -> list[Entry]:
    entries, section = [], ""
    for line in Path(__file__).with_name("manifest.txt").read_text().splitlines():
        words = shlex.split(line, comments=True)
        if line.startswith("["):
            section = words[0].strip("[]")
        elif words:
            entries.append(Entry(section, words[0], words[1], tuple(words[2:])))
    return entries
