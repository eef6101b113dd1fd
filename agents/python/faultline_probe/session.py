"""What the pytest and unittest hooks share: the selection of tests, and the records of each test."""

from __future__ import annotations

import faulthandler
import os
import shlex
import signal
import sys
import zlib
from traceback import format_exception_only, walk_tb
from types import FunctionType, ModuleType

from . import subprocesses
from .project import is_test_module, mark_of_file
from .stream import Stream, escape, record

KEY = 0  # A process runs one test at a time.
MESSAGE_LIMIT = 4000


class Session:
    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self._module_marks: dict[str, list[int]] = {}
        self._details: list[str] = []
        self.message = ""

        with open(
            os.path.join(stream.spool, "selection"), encoding="utf-8", errors="replace", newline="\n"
        ) as file:
            mode, shard, shards = file.readline().split()
            self.names = {line[:-1] for line in file}
        self.is_rerun = mode == "only"
        self._shard, self._shards = int(shard), int(shards)

        self.root = os.path.join(os.environ["FAULTLINE_ROOT"], "")
        self.python = shlex.quote(sys.executable.removeprefix(self.root))

        # Left open: the handlers write to it as the process dies. SIGUSR2 is sent to a test that hangs.
        trace = os.open(stream.stem + ".trace", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        faulthandler.enable(trace, all_threads=False)
        faulthandler.register(signal.SIGUSR2, trace, all_threads=False, chain=True)
        subprocesses.follow(stream)

    def wants(self, name: str) -> bool:
        text = name.encode("utf-8", "backslashreplace")
        listed = escape(text.decode()) in self.names
        return listed == self.is_rerun and zlib.crc32(text) % self._shards == self._shard

    def announce(self, wanted: int, omitted: list[str]) -> None:
        self.stream.write(record("expect", wanted) + "".join([record("omit", name) for name in omitted]))

    def complete(self) -> None:
        self.stream.write(record("complete"))

    def start(self, name: str, command: str, records: str = "") -> None:
        """Opens a test, which `command` runs alone."""
        self._details = []
        self.message = ""
        self.stream.write(record("start", KEY, name) + record("command", KEY, command) + records)

    def start_stand_in(self, name: str, command: str) -> None:
        """Opens a test that stands for a module or class that could not be loaded or set up."""
        self.start(name, command, record("settled", KEY) + record("expect", 1))

    def hits(self, ids: list[int]) -> str:
        return f"hits\t{KEY}\t{' '.join(map(str, ids))}\n" if ids else ""

    def add_hits(self, ids: list[int]) -> None:
        if ids:
            self.stream.write(self.hits(ids))

    def module_hits(self, module: ModuleType | None) -> str:
        """Returns the record that ties a test to its module and the test modules that this uses."""
        path = getattr(module, "__file__", None)
        if not path:
            return ""
        if path not in self._module_marks:
            used = {module}
            for value in list(vars(module).values()):
                kind = type(value)
                if kind is ModuleType:
                    used.add(value)
                elif kind is FunctionType or issubclass(kind, type):
                    used.update(
                        sys.modules.get(str(owner.__module__)) for owner in getattr(value, "__mro__", [value])
                    )
            files = [getattr(other, "__dict__", {}).get("__file__") for other in used]
            self._module_marks[path] = [
                mark_of_file(self.stream, file) for file in files if file and is_test_module(file)
            ]
        return self.hits(self._module_marks[path])

    def note_exception(self, error: BaseException) -> None:
        """Keeps the message and the stack of the test's first exception."""
        if self._details:
            return
        self.message = "".join(format_exception_only(type(error), error)).strip()
        # Where one exception led to another, the first one's stack is nearer to the fault.
        chain = [error]
        while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
            chain.append(cause)
        for link in reversed(chain):
            for frame, line in reversed(list(walk_tb(link.__traceback__))):
                code = frame.f_code
                function = getattr(code, "co_qualname", code.co_name)
                self._details.append(record("frame", KEY, code.co_filename, line or 0, function))

    def end(self, verdict: str, seconds: float, ids: list[int]) -> None:
        failed = verdict == "failed"
        details = "".join(self._details) if failed else ""
        message = self.message[:MESSAGE_LIMIT] if failed else ""
        self.stream.write(self.hits(ids) + details + record("end", KEY, verdict, message, f"{seconds:.6f}"))
