"""Line probes for Python 3.9 to 3.11: the project's modules get them as they are imported.

Code that cannot take probes is traced instead, which is slower.
"""

from __future__ import annotations

import marshal
import os
import sys
import zlib
from importlib.machinery import SourceFileLoader
from types import CodeType

from .project import Project, functions_by_line, walk
from .stream import Marks, Stream, lay_out, record
from .system import Real, append_to_file, read_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    from .stream import Layout

PLAIN_LOADER = {"name", "path"}  # The attributes of a loader that nobody has adapted.
RUNS_CODE = frozenset(("exec", "function.__new__"))  # Audit events whose first argument is code.


def _bind(code: CodeType, marks: object, base: int) -> CodeType:
    """Points the probes of rewritten code at the marks."""
    constants = list(code.co_consts)
    own = len(constants) - constants.pop() - 3
    for index, constant in enumerate(constants):
        if index > own + 1:
            constants[index] = base + constant
        elif type(constant) is CodeType:
            constants[index] = _bind(constant, marks, base)
    constants[own] = marks
    return code.replace(co_consts=tuple(constants))


def _rewrite(code: CodeType, path: str) -> tuple[CodeType, Layout]:
    from .rewriting import rewrite

    if any(name.partition(".")[0] == "numba" for name in code.co_names):
        raise ValueError("Numba compiles from bytecode, and would reject the probes")
    rewritten, functions, outcomes = rewrite(code)
    return rewritten, lay_out(path, functions, outcomes)


class Importer:
    def __init__(self, project: Project, stream: Stream) -> None:
        self.project = project
        self.stream = stream
        self.cache = os.path.join(os.environ["FAULTLINE_WORKSPACE"], "probed")
        os.makedirs(self.cache, exist_ok=True)
        self.traced_files: set[str] = set()
        self.traced_bases: dict[int, int] = {}
        self.kept: list[CodeType] = []

    def load(self, filename: str, path: str, compiled: Callable[[], CodeType], version: Any) -> CodeType:
        """Returns the probed code of a file. Rewriting costs as much as compiling several times over, so its
        result is kept between runs, for as long as the file and `version` stay the same."""
        name = zlib.crc32(filename.encode("utf-8", "surrogateescape"))
        cache = f"{self.cache}/{name:08x}.{sys.implementation.cache_tag}"
        file = Real.stat(filename)
        key = (filename, path, file.st_ctime_ns, file.st_size, version, sys.flags.optimize, __file__)
        try:
            cached_key, code, layout = marshal.loads(read_file(cache) or b"")
        except (EOFError, ValueError):
            cached_key = None
        if cached_key != key:
            original = compiled()
            try:
                code, layout = _rewrite(original, path)
                draft = f"{cache}.{Real.getpid()}"
                append_to_file(draft, marshal.dumps((key, code, layout)))
                Real.replace(draft, cache)
            except Exception:  # Whatever stops the rewriting must not fail a test.
                self.trace(filename)
                return original
        return _bind(code, self.stream.marks, self.stream.declare(layout))

    def probed(self, code: CodeType) -> CodeType:
        """Takes code that a loader of another kind has compiled, and may have changed."""
        path = self.project.source(code.co_filename)
        try:
            return self.load(code.co_filename, path, lambda: code, code) if path else code
        except OSError:
            return code  # It is named after a file that does not exist.

    def has_probes(self, code: CodeType) -> bool:
        return Marks in map(type, code.co_consts)

    def on_audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Notices the project's code where it bypasses the import system, or has been compiled anew."""
        if event in RUNS_CODE:
            code = arguments[0]
            filename = getattr(code, "co_filename", "<")
            # A script such as manage.py only starts the tests, and to trace it would slow them all.
            is_launcher = not self.stream.is_helper and filename == getattr(
                sys.modules["__main__"], "__file__", ""
            )
            if not is_launcher and self.project.source(filename) and not self.has_probes(code):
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
                base = self.stream.declare(lay_out(path, functions_by_line(code, lines_of) or {1: ""}, []))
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
    get_code: Any = SourceFileLoader.get_code
    source_to_code = SourceFileLoader.source_to_code

    def get_probed_code(loader: Any, name: str) -> Any:
        if (
            type(loader) is not SourceFileLoader
            or SourceFileLoader.source_to_code is not source_to_code
            or vars(loader).keys() != PLAIN_LOADER
        ):
            code = get_code(loader, name)
            return code and importer.probed(code)
        path = project.source(loader.path)
        if not path:
            return get_code(loader, name)
        # Not from a .pyc file: if that were stale, the cache would keep it so.
        return importer.load(
            loader.path, path, lambda: source_to_code(loader, loader.get_data(loader.path), loader.path), None
        )

    SourceFileLoader.get_code = get_probed_code  # type: ignore[method-assign,assignment]
    stream.probed = importer.probed  # type: ignore[method-assign]
    sys.addaudithook(importer.on_audit)
