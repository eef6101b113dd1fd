"""How a test process reports (src/runners/probe.h): a file of records, and a mapped table of marks.

The marks live in a file so that they outlast a crash. Processes that a test starts are helpers: they share
the files of the test's process, so their lines count for the test that is running.
"""

from __future__ import annotations

import _thread
import mmap
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

    # One way out of a branch: the line of the branch, and a line that the same mark stands for, or 0.
    Outcome = tuple[int, int]

TABLE_SIZE = 1 << 26  # Sparse: only the pages in use take space.
FIRST_ID = 8
EPOCH, NEXT_ID = 0, 1  # The words in front of the marks.


def escape(text: str) -> str:
    return text.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n").replace("\r", "\\r")


def record(*fields: object) -> str:
    texts = list(map(str, fields))
    whole = "".join(texts)
    return "\t".join(texts if escape(whole) == whole else map(escape, texts)) + "\n"


class Marks(mmap.mmap):
    def __reduce__(self) -> tuple[type, tuple[()]]:
        # A probed function that is pickled by value takes a dummy along.
        return dict, ()


class Stream:
    # Bound now, out of reach of tests that mock the file system.
    _open, _close, _write, _read, _lock = os.open, os.close, os.write, os.pread, os.lockf

    def __init__(self, spool: str, parent: str | None) -> None:
        self.spool = spool
        self.is_helper = parent is not None
        self.has_session = False
        self.stem = parent or os.path.join(spool, f"{os.getpid()}-{os.urandom(4).hex()}")
        with open(self.stem + ".hits", "r+b" if parent else "w+b") as file:
            if not parent:
                file.truncate(TABLE_SIZE)
            self.marks = Marks(file.fileno(), TABLE_SIZE)
        self.header = memoryview(self.marks)[:FIRST_ID].cast("I")
        self._bases: dict[str, int] = {}
        self._bases_read = 0
        self._declaring = _thread.RLock()
        if not parent:
            self.header[NEXT_ID] = FIRST_ID
            self.write(record("process", os.getpid()))
        os.register_at_fork(after_in_child=self._forked)

    def _forked(self) -> None:
        self.is_helper = True
        self._declaring = _thread.RLock()

    def _open_part(self, suffix: str) -> int:
        # Opened for each use: tests close descriptors that they do not own, and count them.
        return Stream._open(self.stem + suffix, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)

    def write(self, records: str) -> None:
        descriptor = self._open_part(".probe")
        try:
            Stream._write(descriptor, records.encode("utf-8", "backslashreplace").replace(b"\0", b"\\\\0"))
        finally:
            Stream._close(descriptor)

    def declare(self, path: str, functions: dict[int, str], outcomes: list[Outcome]) -> int:
        """Gives ids to a file's lines, the keys of `functions`, and to its branch outcomes.

        Line n gets the returned base + n. The outcomes follow the last line, in order.
        """
        key = f"{hash((tuple(functions), tuple(outcomes)))} {path!a}"
        with self._declaring:
            if key not in self._bases:
                descriptor = self._open_part(".bases")
                try:
                    Stream._lock(descriptor, os.F_LOCK, 0)
                    self._read_bases(descriptor)
                    if key not in self._bases:
                        base = self._bases[key] = self.header[NEXT_ID]
                        self.header[NEXT_ID] = base + max(functions) + 1 + len(outcomes)
                        self.write(_declarations(path, base, functions, outcomes))
                        Stream._write(descriptor, f"{base} {key}\n".encode())
                finally:
                    Stream._close(descriptor)
            return self._bases[key]

    def _read_bases(self, descriptor: int) -> None:
        text = b""
        while piece := Stream._read(descriptor, 1 << 16, self._bases_read + len(text)):
            text += piece
        self._bases_read += len(text)
        for line in text.decode().splitlines():
            base, key = line.split(" ", 1)
            self._bases[key] = int(base)

    def drain(self) -> list[int]:
        """Returns the ids marked since the last call, and clears them."""
        marks = self.marks
        find = marks[: self.header[NEXT_ID]].find
        found = []
        at = find(1, FIRST_ID)
        while at > 0:
            found.append(at)
            marks[at] = 0
            at = find(1, at + 1)
        self.header[EPOCH] += 1
        self.rearm()
        return found

    def rearm(self) -> None:
        """Replaced by a tracer whose probes fire only once."""

    def probed(self, code: CodeType) -> CodeType:
        """Replaced by a tracer that must see a module's code before it runs."""
        return code


def _declarations(path: str, base: int, functions: dict[int, str], outcomes: list[Outcome]) -> str:
    by_function: dict[str, list[str]] = {function: [] for function in functions.values()}
    for line, function in functions.items():
        by_function[function].append(f"{base + line}:{line}")
    ordinals: dict[int, int] = {}
    branches = []
    for identity, (line, reached) in enumerate(outcomes, base + max(functions) + 1):
        ordinals[line] = ordinals.get(line, -1) + 1
        branches.append(f"{identity}:{base + line}:{ordinals[line]}")
        if reached:
            by_function[functions[reached]].append(f"{identity}:{reached}")

    records = [record("lines", path, function, " ".join(items)) for function, items in by_function.items()]
    return "".join(records) + record("branches", " ".join(branches))
