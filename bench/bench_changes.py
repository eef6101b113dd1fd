"""Finding a guilty commit beside `git bisect run`, and a polluting test beside detect-test-pollution.

faultline's time is that of the whole `run`, which first runs the suite to learn what fails. Its peers are
told that.
"""

import ast
import json
import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import FAULTLINE, Command, Comparison, Timing, measure, scratch
from regressions.history import read_files, write_history
from seeded.registries import from_pypi

COMMITS = 200
GUILTY = 77
TOOLS = ("pytest==8.4.2", "detect-test-pollution==1.2.0")


@dataclass
class Library:
    release: str
    package: str
    tests: str
    file: str
    right: str
    wrong: str
    polluter: tuple[str, str]  # a test file, and the body of a test that is added to it
    victim: tuple[str, str]


LIBRARIES = (
    Library(
        "toolz==1.0.0", "toolz", "toolz", "toolz/itertoolz.py", "d[item] += 1", "d[item] += 2",
        ("toolz/tests/test_dicttoolz.py", "import decimal; decimal.getcontext().prec = 3"),
        ("toolz/tests/test_utils.py", "import decimal; assert decimal.Decimal(1234) + 1 == 1235"),
    ),
    Library(
        "sqlparse==0.5.3", "sqlparse", "tests", "sqlparse/utils.py", "val = val[1:-1]", "val = val[1:]",
        ("tests/test_format.py", "from sqlparse.keywords import KEYWORDS as K; K['BAG'] = K['ABS']"),
        ("tests/test_utils.py", "import sqlparse; assert not sqlparse.parse('bag')[0].tokens[0].is_keyword"),
    ),
)  # fmt: skip


def interpreter() -> Path:
    folder = scratch("changes") / "tools"
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *TOOLS], check=True)
        (folder / "ready").touch()
    return folder / "bin/python"


def fresh_copy(library: Library) -> Path:
    release = scratch("changes") / library.package
    if not release.exists():
        from_pypi(library.release, release)
    copy = scratch("changes") / "project"
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(release, copy)
    (copy / "pytest.ini").touch()  # or pytest might find this repository's settings
    return copy


def with_harmless_edit(text: str, chance: random.Random) -> str:
    """Puts `pass` before some `return` or assignment in a function."""
    functions = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef)]
    places = [
        node for function in functions for node in function.body if isinstance(node, (ast.Return, ast.Assign))
    ]
    lines = text.split("\n")
    if places:
        place = chance.choice(places)
        lines.insert(place.lineno - 1, " " * place.col_offset + "pass")
    return "\n".join(lines)


def write_commits(library: Library, folder: Path) -> list[str]:
    chance = random.Random(1)
    states = [read_files(folder)]
    sources = [
        path
        for path in states[0]
        if path.startswith(library.package + "/") and path.endswith(".py") and "test" not in path
    ]
    for step in range(1, COMMITS + 1):
        state = dict(states[-1])
        path = (
            library.file
            if step == GUILTY
            else chance.choices(sources, [len(state[name][0]) for name in sources])[0]
        )
        text = state[path][0].decode()
        text = (
            text.replace(library.right, library.wrong, 1)
            if step == GUILTY
            else with_harmless_edit(text, chance)
        )
        states.append(state | {path: (text.encode(), False)})
    commits = write_history(folder, states)
    subprocess.run(["git", "checkout", "--quiet", "."], cwd=folder, check=True)
    return commits


def ours(folder: Path, arguments: Command, key: str, expected: str) -> Timing:
    """Times a run, after one that checks the answer and fills the caches of compiled code."""
    command: Command = [FAULTLINE, "run", "--format=json", *arguments]
    cause = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)["bugs"][
        0
    ]["cause"]
    assert cause["confirmed"] and cause[key] == expected, cause
    return measure(command, runs=3, cwd=folder)


def guilty_commit(library: Library, python: Path) -> Iterator[Comparison]:
    folder = fresh_copy(library)
    commits = write_commits(library, folder)
    suite: Command = [python, "-m", "pytest", library.tests]
    timing = ours(folder, ["--since", commits[0], "--", *suite], "commit", commits[GUILTY])
    recording = measure([FAULTLINE, "run", "--budget=0", "--", *suite], runs=3, cwd=folder)
    subprocess.run(
        ["git", "bisect", "start", "HEAD", commits[0]], cwd=folder, check=True, capture_output=True
    )
    theirs = measure(["git", "bisect", "run", *suite], runs=1, cwd=folder)
    assert (folder / ".git/refs/bisect/bad").read_text().strip() == commits[GUILTY]
    job = f"guilty commit among {COMMITS}, {library.package}"
    yield Comparison(f"`run`, {job}", timing, "`git bisect run`", theirs)
    search = Timing(timing.seconds - recording.seconds, timing.cpu_seconds - recording.cpu_seconds)
    yield Comparison(f"`run` less `run --budget 0`, {job}", search, "`git bisect run`", theirs)


def polluting_test(library: Library, python: Path) -> Comparison:
    folder = fresh_copy(library)
    for name, (path, body) in (("polluter", library.polluter), ("victim", library.victim)):
        with (folder / path).open("a") as file:
            file.write(f"\n\ndef test_{name}():\n    {body}\n")
    timing = ours(
        folder, ["--", python, "-m", "pytest", library.tests], "test", f"{library.polluter[0]}::test_polluter"
    )
    peer: Command = [python.with_name("detect-test-pollution"), "--tests", library.tests]
    theirs = measure([*peer, "--failing-test", f"{library.victim[0]}::test_victim"], runs=1, cwd=folder)
    return Comparison(f"`run`, polluting test, {library.package}", timing, "detect-test-pollution", theirs)


def run() -> Iterator[Comparison]:
    python = interpreter()
    for library in LIBRARIES:
        yield from guilty_commit(library, python)
        yield polluting_test(library, python)
