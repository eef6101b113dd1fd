"""How a test process reports (src/runners/probe.h): a file of records, and a mapped table of marks.

The marks live in a file so that they outlast a crash. Processes that a test starts are helpers: they share
the files of the test's process, so their lines count for the test that is running.
"""

from __future__ import annotations

import _thread
import mmap
import os

from .system import Real, append_to_file, read_file, read_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

    # One way out of a branch: the line of the branch, and a line that the same mark stands for, or 0.
    Outcome = tuple[int, int]
    # What tells a file's lines from any others, how many ids they take, and the records that declare them.
    Layout = tuple[str, int, str]

TABLE_SIZE = 1 << 26  # Sparse: only the pages in use take space.
MAP_FIXED = 0x10
UNWRITTEN_LIMIT = 200
FIRST_ID = 8
EPOCH, NEXT_ID = 0, 1  # The words in front of the marks.


def escape(text: str) -> str:
    return text.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n").replace("\r", "\\r")


def record(*fields: object) -> str:
    texts = list(map(str, fields))
    whole = "".join(texts)
    return "\t".join(texts if whole.isprintable() and "\\" not in whole else map(escape, texts)) + "\n"


class Marks(mmap.mmap):
    def __reduce__(self) -> tuple[type, tuple[()]]:
        # A probed function that is pickled by value takes a dummy along.
        return dict, ()


class Stream:
    def __init__(self, spool: str, parent: str | None, has_marks: bool) -> None:
        self.has_marks = has_marks
        self.has_session = False  # This process has begun to run tests.
        self.is_in_suite = False  # It is running them now, so a suite that starts is part of a test.
        self.is_between_tests = False
        self._unwritten: list[str] = []
        self.is_helper = parent is not None
        self.spool, self.stem, self.owner = spool, parent or "", os.getpid()
        if not parent:
            self.start_file(spool)
        if has_marks:
            with open(self.stem + ".hits", "r+b" if parent else "w+b") as file:
                file.truncate(TABLE_SIZE)
                self.marks = Marks(file.fileno(), TABLE_SIZE)
            self.header = memoryview(self.marks)[:FIRST_ID].cast("I")
            if not parent:
                self.header[NEXT_ID] = FIRST_ID
        self._bases: dict[str, int] = {}
        self._bases_read = 0
        self._declaring = _thread.RLock()
        os.register_at_fork(after_in_child=self._forked)

    def _forked(self) -> None:
        self.is_helper = self.is_helper or self.has_session
        self.is_between_tests, self._unwritten = False, []
        self._declaring = _thread.RLock()

    def start_file(self, spool: str) -> None:
        """Makes this process the owner of a new file of records."""
        self.spool, self.owner, self.is_helper = spool, os.getpid(), False
        self.stem = f"{spool}/{self.owner}-{os.urandom(4).hex()}"
        self.write(record("process", self.owner))

    def leave_parent(self) -> None:
        """Gives files of its own to a worker that was forked to run tests beside others."""
        parent = self.stem
        self.start_file(self.spool)
        if self.has_marks:
            self._copy_marks(parent)
        self.write(record("process", self.owner, os.getppid()))

    def _copy_marks(self, parent: str) -> None:
        import ctypes

        # Records last: then they cover each id that the copied table has given out.
        append_to_file(self.stem + ".bases", read_file(parent + ".bases") or b"")
        with open(self.stem + ".hits", "w+b") as file:
            file.write(self.marks[: self.header[NEXT_ID]])
            file.truncate(TABLE_SIZE)
            # Probed code holds the table as a constant, so the new file must appear at the old address.
            address = ctypes.c_void_p(ctypes.addressof(ctypes.c_char.from_buffer(self.marks)))
            access, sharing = mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_SHARED | MAP_FIXED
            size, offset = ctypes.c_size_t(TABLE_SIZE), ctypes.c_long(0)
            ctypes.CDLL(None).mmap(address, size, access, sharing, file.fileno(), offset)
        records = (read_file(parent + ".probe") or b"").split(b"\n")[:-1]
        declarations = [line + b"\n" for line in records if line.startswith((b"base", b"lines", b"branches"))]
        append_to_file(self.stem + ".probe", b"".join(declarations))

    def write(self, records: str) -> None:
        if self._unwritten:
            records, self._unwritten = "".join([*self._unwritten, records]), []
        if self.stem:
            data = records.encode("utf-8", "backslashreplace").replace(b"\0", b"\\\\0")
            append_to_file(self.stem + ".probe", data)

    def write_soon(self, records: str) -> None:
        """Between tests, no crash can make these records needed, so they may wait for others."""
        if self.is_between_tests and len(self._unwritten) < UNWRITTEN_LIMIT:
            self._unwritten.append(records)
        else:
            self.write(records)

    def declare(self, layout: Layout) -> int:
        """Gives ids to a layout, unless a process of this stream has done so. Returns their base."""
        key, size, records = layout
        with self._declaring:
            if key not in self._bases:
                descriptor = Real.open(self.stem + ".bases", Real.APPEND, 0o600)
                try:
                    Real.lockf(descriptor, Real.LOCK, 0)
                    self._read_bases(descriptor)
                    if key not in self._bases:
                        base = self._bases[key] = self.header[NEXT_ID]
                        self.header[NEXT_ID] = base + size
                        self.write_soon(f"base\t{base}\n{records}")
                        self._bases_read += Real.write(descriptor, f"{base} {key}\n".encode())
                finally:
                    Real.close(descriptor)
            return self._bases[key]

    def _read_bases(self, descriptor: int) -> None:
        text = read_from(descriptor, self._bases_read)
        self._bases_read += len(text)
        for line in text.decode().splitlines():
            base, key = line.split(" ", 1)
            self._bases[key] = int(base)

    def drain(self) -> list[int]:
        """Returns the ids marked since the last call, and clears them."""
        if not self.has_marks:
            return []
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

    def original(self, filename: str) -> str:
        """Replaced by a tracer that knows which source an installed file stands for."""
        return filename

    def probed(self, code: CodeType) -> CodeType:
        """Replaced by a tracer that must see a module's code before it runs."""
        return code


def lay_out(path: str, functions: dict[int, str], outcomes: list[Outcome]) -> Layout:
    """Numbers a file's lines, the keys of `functions`, and its branch outcomes.

    Line n gets the id base + n. The outcomes follow the last line, in order.
    """
    by_function: dict[str, list[str]] = {function: [] for function in functions.values()}
    for line, function in functions.items():
        by_function[function].append(f"{line}:{line}")
    ordinals: dict[int, int] = {}
    branches = []
    first_outcome = max(functions) + 1
    for identity, (line, reached) in enumerate(outcomes, first_outcome):
        ordinals[line] = ordinals.get(line, -1) + 1
        branches.append(f"{identity}:{line}:{ordinals[line]}")
        if reached:
            by_function[functions[reached]].append(f"{identity}:{reached}")

    start = "lines\t" + escape(path)
    records = [f"{start}\t{escape(function)}\t{' '.join(items)}\n" for function, items in by_function.items()]
    key = f"{hash((tuple(functions), tuple(outcomes)))} {path!a}"
    return key, first_outcome + len(outcomes), "".join(records) + record("branches", " ".join(branches))
