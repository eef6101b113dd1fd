"""Makes cases of real bugs from the history of a Python project of yours.

    python -m seeded.history OUT NAME REPOSITORY [-- PYTEST_ARGUMENT...]

A commit that changes a few lines of source and also a test is taken for a fix. Its tests are run against the
source before it, and kept as the case OUT/fixes/NAME-COMMIT if the fix turns one of them green.
"""

import argparse
import re
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from seeded.projects import PYTEST
from seeded.subject import HAZARD, Subject

ROOT = Path(__file__).resolve().parents[2]
MOST_CHANGED_LINES = 16
FAILING = "SELECT name, verdict FROM tests WHERE verdict BETWEEN 1 AND 3"
SKIPPED = 4
TEST = re.compile(r"(^|/)tests?(/|_|\.py)")
NO_FIX = re.compile(r"^(add|feat|support|implement|allow|deprecat|remove|drop|refactor|renam|revert)", re.I)


def git(folder: Path, *arguments: str) -> str:
    command = ["git", "-C", str(folder), *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True, errors="replace").stdout


def fixes(folder: Path, head: str) -> Iterator[tuple[str, list[str]]]:
    """Each likely fix, the newest first, with the source files that it changes."""
    log = git(folder, "log", "--no-merges", "--no-renames", "--numstat", "--format=%x00%h %s", head)
    for entry in log.split("\0")[1:]:
        commit, _, subject = entry.splitlines()[0].partition(" ")
        changes = re.findall(r"^(\d+)\t(\d+)\t(.+)$", entry, re.M)
        source = {
            path: int(a) + int(b) for a, b, path in changes if path.endswith(".py") and not TEST.search(path)
        }
        tested = any(TEST.search(path) for _, _, path in changes)
        if tested and 0 < sum(source.values()) <= MOST_CHANGED_LINES and not NO_FIX.match(subject):
            yield commit, list(source)


def faulty_lines(folder: Path, commit: str, path: str, run_by_failing: set[str]) -> set[str]:
    """The lines that the fix changes. Where it only adds, or changes none that ran, the nearest that did."""
    diff = git(folder, "diff", "--unified=0", f"{commit}^", commit, "--", path)
    lines: set[str] = set()
    for start, length, body in re.findall(r"^@@ -(\d+)(?:,(\d+))? .*\n((?:[-+\\].*\n)*)", diff, re.M):
        if not re.search(r"^[-+]\s*(?!import |from )[^\s#]", body, re.M):
            continue
        first, count = int(start) + (length == "0"), int(length or 1)
        changed = {f"{path}:{line}" for line in range(first, first + count)} & run_by_failing
        for side in (
            () if changed else (range(first - 1, first - 4, -1), range(first + count, first + count + 3))
        ):
            changed.update([place for line in side if (place := f"{path}:{line}") in run_by_failing][:1])
        lines |= changed
    return lines


def try_fix(subject: Subject, commit: str, paths: list[str], case: Path) -> str:
    if HAZARD.search(git(subject.folder, "show", commit, "--", *paths)):
        return "it touches files or the network"
    git(subject.folder, "checkout", "--force", commit)
    git(subject.folder, "checkout", f"{commit}^", "--", *paths)
    outcome = subject.run()
    if not 0 < outcome.failing < outcome.tests / 4:
        return f"{outcome.failing} of {outcome.tests} tests fail"
    failing = {name for name, _ in subject.query(FAILING)}
    lines = [faulty_lines(subject.folder, commit, path, outcome.run_by_failing) for path in paths]
    if not any(lines):
        return "no failing test runs a faulty line"

    draft = subject.folder.with_name(f"{subject.folder.name}.{commit}")
    subject.keep(draft, [], [sorted(set().union(*lines))])
    git(subject.folder, "checkout", "--force", commit)
    files = sorted({name.split("::")[0] for name in failing})
    Subject(subject.program, subject.folder, ["--", *PYTEST, *files]).run()
    unrelated = failing & {name for name, _ in subject.query(FAILING)}
    if unrelated == failing:
        return "the fix mends no test"
    with closing(sqlite3.connect(draft / "run.sqlite")) as database, database:
        database.executemany("UPDATE tests SET verdict = ? WHERE name = ?", [(SKIPPED, n) for n in unrelated])
    case.parent.mkdir(exist_ok=True)
    draft.rename(case)
    return "kept"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("name")
    parser.add_argument("repository", type=Path)
    parser.add_argument("arguments", nargs="*", help="for pytest")
    parser.add_argument("--commits", type=int, default=40, help="how many likely fixes to try")
    parser.add_argument("--faultline", type=Path, default=ROOT / "build/faultline")
    options = parser.parse_args()
    folder = options.out.resolve() / "work/history" / options.name
    if not folder.exists():
        git(Path(), "clone", "--shared", str(options.repository), str(folder))
    subject = Subject(options.faultline.resolve(), folder, ["--", *PYTEST, *options.arguments])
    subject.allowance = 120
    head = git(options.repository, "rev-parse", "HEAD").strip()
    for _, (commit, paths) in zip(range(options.commits), fixes(folder, head)):
        case = options.out / "fixes" / f"{options.name}-{commit}"
        try:
            result = "known" if case.exists() else try_fix(subject, commit, paths, case)
        except subprocess.CalledProcessError as failure:
            result = f"no run: {failure.stderr.strip()[:200]!r}"
        print(f"{options.name}: {commit}: {result}", file=sys.stderr)


if __name__ == "__main__":
    main()
