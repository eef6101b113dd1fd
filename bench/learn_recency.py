"""Learns from git histories how much likelier a recently edited line is to hold a bug.

    python bench/learn_recency.py REPOSITORY...

A commit that says it is a fix, and changes a few lines of one source file and also a test, points to a bug
in the lines that it changes. Just before it, those lines are dated among the others of that file and of a
few more, which stand for what a failing test runs. The gain of a line is q ** -exponent, where q is the
share of the lines that are at least as new. The exponent in src/rank/learnt/recency.c is the one that makes
the faulty lines likeliest.
"""

import math
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

RECENT_COMMITS = 100  # as in src/collect/history.c
LEAST_SHARE = 0.003  # too few bugs lie below it to learn from
FIXES_PER_PROJECT = 50
MOST_CHANGED_LINES = 12
OTHER_FILES = 2
SOURCE = re.compile(r"(?!.*(test|doc|example|bench|setup)).*\.(c|py|java)$", re.I)
FIX = re.compile(r"\b(fix|bug|crash|regression)", re.I)
NO_CODE = re.compile(r"\s*($|#|/?\*|//|import |from |[{}]\s*$)")


@dataclass
class Age:
    """The lines of one date."""

    share_as_new: float
    lines: int
    faulty: int


Bug = list[Age]
Gain = Callable[[float], float]


def git(repository: Path, *arguments: str) -> str:
    command = ["git", "-C", str(repository), *arguments]
    return subprocess.run(command, check=True, capture_output=True).stdout.decode("latin-1")


def fixes(repository: Path) -> Iterator[tuple[str, str]]:
    log = git(repository, "log", "-n1500", "--no-merges", "--no-renames", "--name-only", "--format=%x00%H %s")
    for entry in log.split("\0")[1:]:
        heading, *paths = entry.split("\n")
        commit, _, subject = heading.partition(" ")
        sources = list(filter(SOURCE.match, paths))
        if FIX.search(subject) and len(sources) == 1 and any("test" in path.lower() for path in paths):
            counts = git(repository, "show", "--format=", "--numstat", commit, "--", sources[0]).split()[:2]
            if sum(map(int, counts)) <= MOST_CHANGED_LINES:
                yield commit, sources[0]


def date_lines(repository: Path, revisions: list[str], path: str) -> dict[int, int]:
    """The time of each line of code, or 0 if it is older than the revisions."""
    blame = git(repository, "blame", "-w", "-b", "-t", *revisions, "--", path)
    rows = re.findall(r"^(\S*) .*?(\d+) [-+]\d{4} +(\d+)\) (.*)$", blame, re.M)
    return {
        int(line): int(time) if commit else 0 for commit, time, line, text in rows if not NO_CODE.match(text)
    }


def read_bug(repository: Path, commit: str, path: str) -> Bug:
    horizon = git(
        repository, "rev-list", "--first-parent", "-n1", f"--skip={RECENT_COMMITS}", f"{commit}^"
    ).split()
    revisions = [f"{commit}^", *(f"^{oldest}" for oldest in horizon)]
    files = [
        name
        for name in git(repository, "ls-tree", "-r", "--name-only", f"{commit}^").split("\n")
        if SOURCE.match(name)
    ]
    if path not in files:
        return []
    files.remove(path)
    dates = date_lines(repository, revisions, path)
    changed: set[int] = set()
    for start, count in re.findall(
        r"^@@ -(\d+),?(\d*)", git(repository, "diff", "-U0", f"{commit}^", commit, "--", path), re.M
    ):
        changed.update(
            range(int(start), int(start) + (int(count or 1) or 2))
        )  # an insertion blames both sides
    faulty = Counter(dates[line] for line in changed & dates.keys())
    lines = Counter(dates.values())
    for other in random.Random(commit).sample(files, min(OTHER_FILES, len(files))):
        lines.update(date_lines(repository, revisions, other).values())
    ages, as_new = [], 0
    for date in sorted(lines, reverse=True):
        as_new += lines[date]
        ages.append(Age(as_new / sum(lines.values()), lines[date], faulty[date]))
    return ages if faulty else []


def bits_gained(bugs: list[Bug], gain: Gain) -> float:
    """By how much the gain raises the probability of the faulty lines, as a mean of base-2 logarithms."""
    total = 0.0
    for bug in bugs:
        faulty = sum(age.faulty * gain(age.share_as_new) for age in bug) / sum(age.faulty for age in bug)
        usual = sum(age.lines * gain(age.share_as_new) for age in bug) / sum(age.lines for age in bug)
        total += math.log2(faulty / usual)
    return total / len(bugs)


def power(exponent: float) -> Gain:
    return lambda share: float(max(share, LEAST_SHARE) ** -exponent)


def fit(bugs: list[Bug]) -> float:
    return max((step / 100 for step in range(100)), key=lambda exponent: bits_gained(bugs, power(exponent)))


def main(repositories: list[Path]) -> None:
    projects = {}
    for repository in repositories:
        found = (read_bug(repository, *fix) for _, fix in zip(range(FIXES_PER_PROJECT), fixes(repository)))
        projects[repository] = [bug for bug in found if bug]
    print("| Project left out | Bugs | Exponent learnt from the others | Bits gained |\n|---|---|---|---|")
    total = 0.0
    for repository, bugs in projects.items():
        exponent = fit([bug for other, theirs in projects.items() if other != repository for bug in theirs])
        bits = bits_gained(bugs, power(exponent)) if bugs else 0
        total += bits * len(bugs)
        print(f"| {repository} | {len(bugs)} | {exponent:.2f} | {bits:.2f} |")
    everything = [bug for bugs in projects.values() for bug in bugs]
    print(f"| all | {len(everything)} | {fit(everything):.2f} | {total / len(everything):.2f} |")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
