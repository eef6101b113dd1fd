"""Reads the manifests: projects.toml, bugs.csv, and broken.csv, the tests that fail even in the fixed
release.
"""

import csv
import shutil
import zlib
from pathlib import Path

import tomllib

from real_bugs.c_projects import CProject
from real_bugs.changes import hunks, read_lines, revert
from real_bugs.java_projects import JavaProject
from real_bugs.mining import Bug
from real_bugs.project import Project
from real_bugs.python_projects import PythonProject

HERE = Path(__file__).resolve().parent
KINDS: dict[str, type[Project]] = {"python": PythonProject, "java": JavaProject, "c": CProject}


def rows(name: str) -> list[dict[str, str]]:
    with (HERE / name).open(newline="") as file:
        return list(csv.DictReader(file))


def projects(work: Path) -> dict[str, Project]:
    """Releases are fetched into `work` when they are first needed."""
    broken = rows("broken.csv")
    return {
        name: KINDS[language](
            work, name, broken=[row["test"] for row in broken if row["project"] == name], **fields
        )
        for language, entries in tomllib.loads((HERE / "projects.toml").read_text()).items()
        for name, fields in entries.items()
    }


def case_name(bug: Bug) -> str:
    return f"{bug.project}-{zlib.crc32(f'{bug.faulty} {bug.path} {bug.hunks}'.encode()):08x}"


def bugs_of(project: Project) -> list[Bug]:
    """In the order of their names' hashes, so that the first few are a fair sample."""
    return sorted((Bug(**row) for row in rows("bugs.csv") if row["project"] == project.name), key=case_name)


def faulty_text(project: Project, bug: Bug) -> tuple[str, list[range]]:
    """The text of the faulty file, as Latin-1, and the lines of each hunk in it."""
    fixed = read_lines(project.fixed() / bug.path)
    older = read_lines(project.older_file(project.release(bug.faulty), bug.path))
    changes = hunks(fixed, older, bug.path.endswith(".py"))
    return revert(fixed, [hunk for hunk in changes if str(hunk.start) in bug.hunks.split()])


def faulty_lines(path: str, places: list[range], run_by_failing: set[str]) -> list[str]:
    """The lines that the fix changes. Where it only adds, or changes none that ran, the nearest that did."""
    found: set[str] = set()
    for lines in places:
        changed = {f"{path}:{line}" for line in lines} & run_by_failing
        sides = range(lines.start - 1, lines.start - 4, -1), range(lines.stop, lines.stop + 3)
        for side in () if changed else sides:
            changed.update([place for line in side if (place := f"{path}:{line}") in run_by_failing][:1])
        found |= changed
    return sorted(found)


def lay_out(project: Project, bug: Bug, folder: Path) -> list[range]:
    """Makes `folder` a copy of the project with the bug, for `faultline run` with project.run_arguments()."""
    text, places = faulty_text(project, bug)
    shutil.copytree(project.fixed(), folder, symlinks=True)
    (folder / bug.path).write_bytes(text.encode("latin-1"))
    return places
