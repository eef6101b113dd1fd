"""Line probes for Python 3.9 to 3.11: the project's modules get them as they are imported.

Code that cannot take probes is traced instead, which is slower.
"""

from __future__ import annotations

import marshal
import os
import sys
import zlib
from importlib.machinery import SourceFileLoader

from .project import Project, functions_by_line, walk
from .stream import Stream, record
from .system import Real, append_to_file, read_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

RUNS_CODE = frozenset(("exec", "function.__new__"))  # Audit events whose first argument is code.


def _bind(code: CodeType, marks: object, base: int) -> CodeType:
    """Points the probes of rewritten code at the marks."""
    *constants, count = code.co_consts
    own = len(constants) - count - 2
    inner = [_bind(item, marks, base) if isinstance(item, type(code)) else item for item in constants[:own]]
    return code.replace(co_consts=(*inner, marks, 1, *[base + slot for slot in constants[own + 2 :]]))


def _rewrite_cached(code: CodeType, folder: str) -> Any:
    """Rewriting costs as much as compiling several times over, so its result is kept between runs."""
    name = zlib.crc32(code.co_filename.encode("utf-8", "surrogateescape"))
    cache = f"{folder}/{name:08x}.{sys.implementation.cache_tag}"
    # Code compares equal whatever its line numbers are.
    key = (code, Real.stat(code.co_filename).st_mtime_ns, __file__)
    try:
        cached_key, result = marshal.loads(read_file(cache) or b"")
        if cached_key == key:
            return result
    except (EOFError, ValueError):
        pass

    from .rewriting import rewrite

    result = rewrite(code)
    draft = f"{cache}.{Real.getpid()}"
    append_to_file(draft, marshal.dumps((key, result)))
    Real.replace(draft, cache)
    return result


class Importer:
    def __init__(self, project: Project, stream: Stream) -> None:
        self.project = project
        self.stream = stream
        self.cache = os.path.join(os.environ["FAULTLINE_WORKSPACE"], "probed")
        os.makedirs(self.cache, exist_ok=True)
        self.traced_files: set[str] = set()
        self.traced_bases: dict[int, int] = {}
        self.kept: list[CodeType] = []

    def probed(self, code: CodeType) -> CodeType:
        path = self.project.source(code.co_filename)
        if not path:
            return code
        # Numba compiles from bytecode, and would reject the probes.
        if not any(name.partition(".")[0] == "numba" for name in code.co_names):
            try:
                rewritten, functions, outcomes = _rewrite_cached(code, self.cache)
                return _bind(rewritten, self.stream.marks, self.stream.declare(path, functions, outcomes))
            except Exception:
                pass  # Whatever stops the rewriting must not fail a test.
        self.trace(code.co_filename)
        return code

    def has_probes(self, code: CodeType) -> bool:
        return any(constant is self.stream.marks for constant in code.co_consts)

    def on_audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Notices the project's code where it bypasses the import system, or has been compiled anew."""
        if event in RUNS_CODE:
            code = arguments[0]
            filename = getattr(code, "co_filename", "<")
            if self.project.source(filename) and not self.has_probes(code):
                self.trace(filename)

    def trace(self, filename: str) -> None:
        import threading

        if sys.gettrace() is None:
            sys.settrace(self.on_call)
            threading.settrace(self.on_call)
        elif sys.gettrace() != self.on_call and filename not in self.traced_files:
            text = f"lines of {filename} may be missing, since another tool traces it; run without coverage"
            self.stream.write(record("warn", text))
        self.traced_files.add(filename)

    def on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        code = frame.f_code
        if code.co_filename not in self.traced_files or self.has_probes(code):
            return None
        if id(code) not in self.traced_bases:
            from .rewriting import lines_of

            path = self.project.source(code.co_filename) or code.co_filename
            try:
                base = self.stream.declare(path, functions_by_line(code, lines_of) or {1: ""}, [])
            except Exception:
                return None
            self.traced_bases.update((id(inner), base) for inner, _ in walk(code))
            self.kept.append(code)
        return self.on_line

    def on_line(self, frame: FrameType, event: str, _argument: object) -> Any:
        if event == "line":
            self.stream.marks[self.traced_bases[id(frame.f_code)] + frame.f_lineno] = 1
        return self.on_line


def install(project: Project, stream: Stream) -> None:
    importer = Importer(project, stream)
    get_code = SourceFileLoader.get_code

    def get_probed_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        code = get_code(loader, name)
        return code and importer.probed(code)

    SourceFileLoader.get_code = get_probed_code  # type: ignore[method-assign,assignment]
    stream.probed = importer.probed  # type: ignore[method-assign]
    sys.addaudithook(importer.on_audit)
