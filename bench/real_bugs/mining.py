"""Finds the bugs that a project's releases fixed.

A candidate is what one release changed in one function, taken back in the newest release. It is a bug if a
few tests then fail, for a reason other than a name that no longer exists. Where one hunk alone fails the
same tests, the others are dropped, so that the faulty lines hold no mere tidying.
"""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Optional

from real_bugs.changes import Hunk, hunks, read_lines, revert
from real_bugs.project import Function, Project, Trial

MOST_RELEASES = 16
MOST_LINES_TRIED = 24
MOST_LINES_KEPT = 10
MOST_FAILURES = 25
MOST_PER_FUNCTION = 2
TEST_CODE = re.compile(r"(^|/)(tests?|testing|docs?|examples?|setup|conftest|test_[^/]*)(/|\.\w+$)")
STALE_NAME = re.compile(
    r"NameError|UnboundLocalError|ImportError|ModuleNotFound|unexpected keyword|positional argument|"
    r"(?<!'NoneType' object )has no attribute|NoSuchMethodError|NoSuchFieldError"
)


@dataclass
class Bug:
    project: str
    faulty: str  # the last release that was found to have it
    path: str
    function: str
    hunks: str  # the first line of each in the fixed release, between spaces


def is_bug(failures: dict[str, str], project: Project) -> bool:
    few = 0 < len(failures) <= min(MOST_FAILURES, max(project.test_count // 3, 1))
    return few and not any(STALE_NAME.search(message) for message in failures.values())


def older_releases(project: Project) -> Iterator[str]:
    versions = project.versions()
    older = versions[versions.index(project.version) + 1 :]
    count = min(len(older), MOST_RELEASES)
    for version in (older[(step + 1) * len(older) // count - 1] for step in range(count)):
        try:
            project.release(version)
        except (subprocess.CalledProcessError, StopIteration):
            continue
        yield version


def narrow(project: Project, trial: Trial, path: str, function: Function,
           change: list[Hunk]) -> Optional[tuple[list[Hunk], frozenset[str]]]:  # fmt: skip
    """The hunks of `change` that make the bug, and the tests that they fail."""
    fixed = read_lines(project.fixed() / path)
    failures = trial(path, function, revert(fixed, change)[0])
    if not is_bug(failures, project):
        return None
    for hunk in change if len(change) > 1 else []:
        alone = trial(path, function, revert(fixed, [hunk])[0])
        if alone.keys() == failures.keys() and is_bug(alone, project):
            change = [hunk]
            break
    return (change, frozenset(failures)) if sum(hunk.size() for hunk in change) <= MOST_LINES_KEPT else None


def mine_file(project: Project, trial: Trial, path: str, versions: list[str]) -> Iterator[Bug]:
    fixed = read_lines(project.fixed() / path)
    later: set[Hunk] = set()
    found: dict[Function, list[frozenset[str]]] = {function: [] for function in project.functions(path)}
    for version in versions if found else []:
        file = project.older_file(project.release(version), path)
        fresh = set(hunks(fixed, read_lines(file), path.endswith(".py"))) - later if file.is_file() else set()
        later |= fresh
        for function, known in found.items():
            change = [
                hunk
                for hunk in sorted(fresh, key=lambda hunk: hunk.start)
                if function.first <= hunk.start and hunk.start + hunk.count <= function.last + 1
            ]
            if len(known) < MOST_PER_FUNCTION and 0 < sum(hunk.size() for hunk in change) <= MOST_LINES_TRIED:
                bug = narrow(project, trial, path, function, change)
                if bug and not any(bug[1] & failing for failing in known):
                    known.append(bug[1])
                    starts = " ".join(str(hunk.start) for hunk in bug[0])
                    yield Bug(project.name, version, path, function.name, starts)


def mine(project: Project) -> list[Bug]:
    root = project.fixed()
    paths = sorted(str(file.relative_to(root)) for file in root.rglob("*") if file.suffix in project.suffixes)
    wanted = project.options.get("mined", "")  # a pattern of the paths that the tests check
    with project.trials() as trial:
        versions = list(older_releases(project))
        sources = [path for path in paths if not TEST_CODE.search(path) and re.search(wanted, path)]
        return [bug for path in sources for bug in mine_file(project, trial, path, versions)]
