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
from .stream import Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any


def _bind(code: CodeType, marks: object, base: int) -> CodeType:
    """Points the probes of rewritten code at the marks."""
    *constants, count = code.co_consts
    own = len(constants) - count - 2
    inner = [_bind(item, marks, base) if isinstance(item, type(code)) else item for item in constants[:own]]
    return code.replace(co_consts=(*inner, marks, 1, *[base + slot for slot in constants[own + 2 :]]))


def _rewrite_cached(code: CodeType, folder: str) -> Any:
    """Rewriting costs as much as compiling several times over, so its result is kept between runs."""
    name = f"{zlib.crc32(os.fsencode(code.co_filename)):08x}.{sys.implementation.cache_tag}"
    cache = os.path.join(folder, name)
    # Code compares equal whatever its line numbers are.
    key = (code, [(file, os.stat(file).st_mtime_ns) for file in (code.co_filename, __file__)])
    try:
        with open(cache, "rb") as file:
            cached_key, result = marshal.loads(file.read())
        if cached_key == key:
            return result
    except (OSError, EOFError, ValueError):
        pass

    from .rewriting import rewrite

    result = rewrite(code)
    os.makedirs(folder, exist_ok=True)
    with open(f"{cache}.{os.getpid()}", "wb") as output:
        output.write(marshal.dumps((key, result)))
    os.replace(output.name, cache)
    return result


class Importer:
    def __init__(self, project: Project, stream: Stream) -> None:
        self.project = project
        self.stream = stream
        self.cache = os.path.join(os.environ["FAULTLINE_WORKSPACE"], "probed")
        self.traced_files: set[str] = set()
        self.traced_bases: dict[int, int] = {}
        self.kept: list[CodeType] = []

    def probed(self, code: CodeType) -> CodeType:
        try:
            path = self.project.source(code.co_filename)
        except Exception:
            return code  # A test has mocked the file system.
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

    def trace(self, filename: str) -> None:
        import threading

        self.traced_files.add(filename)
        if sys.gettrace() is None:
            sys.settrace(self.on_call)
            threading.settrace(self.on_call)

    def on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        code = frame.f_code
        if code.co_filename not in self.traced_files:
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

    # The interpreter runs a script without a loader.
    script = os.path.join(os.getcwd(), sys.argv[0])
    if stream.is_helper and project.source(script):
        importer.traced_files.add(sys.argv[0])
        importer.trace(script)
