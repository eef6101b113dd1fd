"""Writes a git history from one release of a project to the next, with a bug somewhere on the way."""

import random
import shutil
import subprocess
from pathlib import Path
from typing import Optional

from seeded.mutations import Mutant, apply

MOST_COMMITS = 30

Files = dict[str, tuple[bytes, bool]]  # the contents of each path, and whether it is executable


def read_files(folder: Path) -> Files:
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return {
        str(path.relative_to(folder)): (path.read_bytes(), path.stat().st_mode & 0o100 > 0) for path in paths
    }


def with_bug(file: tuple[bytes, bool], bug: Mutant) -> tuple[bytes, bool]:
    return apply(file[0].decode("latin-1"), [bug]).encode("latin-1"), file[1]


def in_old_release(old: Files, bug: Mutant) -> Optional[Mutant]:
    """The same bug, if the old release has its line, and only once."""
    lines = old.get(bug.path, (b"", False))[0].decode("latin-1").split("\n")
    if lines.count(bug.before) != 1:
        return None
    return Mutant(bug.path, lines.index(bug.before) + 1, bug.kind, bug.before, bug.after, ())


def spread(old: Files, new: Files, bug: Mutant, chance: random.Random) -> tuple[list[Files], int]:
    """The states after each commit, and the index of the one that brings the bug.

    The changed files are dealt out at random, so some of these states do not build or pass.
    """
    changed = sorted(path for path in old.keys() | new.keys() if old.get(path) != new.get(path))
    chance.shuffle(changed)
    count = min(len(changed), MOST_COMMITS)
    arrival = {path: 1 + index % count for index, path in enumerate(changed)}
    early_bug = in_old_release(old, bug)
    guilty = chance.randint(1 if early_bug else arrival.get(bug.path, 1), count)
    states = []
    for step in range(count + 1):
        state = {path: file for path, file in old.items() if arrival.get(path, count + 1) > step}
        state |= {path: file for path, file in new.items() if arrival.get(path, 0) <= step}
        if step >= guilty:
            is_updated = arrival.get(bug.path, 0) <= step
            state[bug.path] = with_bug(state[bug.path], bug if is_updated or not early_bug else early_bug)
        states.append(state)
    return states, guilty


def write_history(folder: Path, states: list[Files]) -> list[str]:
    """Replaces the folder's repository, but none of its files, and returns each state's commit."""
    stream = bytearray()
    for step, (before, state) in enumerate(zip([{}, *states], states)):
        stream += b"commit refs/heads/main\ncommitter T <t@example.org> %d +0000\n" % (
            1700000000 + 3600 * step
        )
        stream += b"data 9\nStep %03d\n" % step
        for path in before.keys() - state.keys():
            stream += b"D %s\n" % path.encode()
        for path, (contents, is_executable) in state.items():
            if before.get(path) != (contents, is_executable):
                mode = b"100755" if is_executable else b"100644"
                stream += b"M %s inline %s\ndata %d\n%s\n" % (mode, path.encode(), len(contents), contents)
    shutil.rmtree(folder / ".git", ignore_errors=True)

    def git(*arguments: str, given: bytes = b"") -> str:
        done = subprocess.run(["git", *arguments], cwd=folder, input=given, check=True, capture_output=True)
        return done.stdout.decode()

    git("init", "--initial-branch=main")
    git("fast-import", given=bytes(stream))
    git("reset")
    return git("rev-list", "--reverse", "HEAD").split()
