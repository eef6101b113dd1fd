"""A project whose bugs are mined. A subclass for each language gets its releases and runs its tests."""

import json
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar


@dataclass(frozen=True)
class Function:
    name: str
    first: int  # the first and last line of its body
    last: int
    head: int = 0  # the line at which its definition starts


# Runs tests with another text in the file at a path, and returns the message of each test that fails.
Trial = Callable[[str, Function, str], dict[str, str]]


@dataclass
class Project(ABC):
    """All fields but `work` come from the manifest."""

    work: Path
    name: str
    package: str
    version: str  # the release that has the fixes and the tests
    use: str = "train"  # or "test": set aside, and only ever scored
    most: int = 1000  # how many of its bugs are recorded, where its suite is slow
    without: list[str] = field(default_factory=list)  # patterns of files to remove
    broken: list[str] = field(default_factory=list)  # tests that fail in the fixed release
    older: list[str] = field(default_factory=list)  # releases to mine, the newest first
    options: dict[str, str] = field(default_factory=dict)  # each language's own
    test_count: int = 0

    language: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]]

    def _kept(self, version: str, fetch: Callable[[Path], None]) -> Path:
        folder = self.work / "releases" / self.name / version.replace(":", "-")
        if not folder.exists():
            draft = folder.with_name("draft")
            shutil.rmtree(draft, ignore_errors=True)
            draft.parent.mkdir(parents=True, exist_ok=True)
            fetch(draft)
            draft.rename(folder)
        return folder

    def fixed(self) -> Path:
        return self._kept(f"fixed-{self.version}", self.fetch_fixed)

    def release(self, version: str) -> Path:
        return self._kept(version, lambda folder: self.fetch_older(version, folder))

    def remove_unwanted(self, folder: Path) -> None:
        for path in sorted({path for glob in self.without for path in folder.glob(glob)}, reverse=True):
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    def versions(self) -> list[str]:
        """The newest first."""
        return [self.version, *self.older]

    def older_file(self, folder: Path, path: str) -> Path:
        return folder / path

    @abstractmethod
    def fetch_fixed(self, folder: Path) -> None: ...

    @abstractmethod
    def fetch_older(self, version: str, folder: Path) -> None: ...

    @abstractmethod
    def run_arguments(self) -> list[str]:
        """Those of `faultline run`."""

    def functions(self, path: str) -> list[Function]:
        command = ["ctags", "--fields=+ne", "--output-format=json", "-f-", path]
        listing = subprocess.run(command, cwd=self.fixed(), check=True, capture_output=True).stdout
        return [
            Function(tag["name"], tag["line"] + 1, tag["end"], tag["line"])
            for tag in map(json.loads, listing.splitlines())
            if tag.get("kind") in ("function", "method") and "end" in tag
        ]

    @abstractmethod
    def trials(self) -> AbstractContextManager[Trial]:
        """Also sets `test_count`, and `broken` by the time that it ends."""
