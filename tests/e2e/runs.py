"""Helpers for the tests of `faultline run`: small projects, and what a stored run holds."""

import contextlib
import sqlite3
import textwrap
from dataclasses import dataclass

VERDICTS = ["passed", "failed", "crashed", "timeout", "skipped", "flaky"]


def write_files(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))


def query(run, statement):
    with contextlib.closing(sqlite3.connect(f"file:{run}/run.sqlite?mode=ro", uri=True)) as database:
        return database.execute(statement).fetchall()


@dataclass
class StoredTest:
    verdict: str
    message: str
    command: str
    frames: list
    parameters: dict


def stored_tests(run):
    tests = {}
    rows = query(run, "SELECT name, verdict, message, command, frames, parameters FROM tests")
    for name, verdict, message, command, *blobs in rows:
        frames, values = (blob.decode().split("\0")[:-1] for blob in blobs)
        places = [f"{path}:{line}" for path, line in zip(frames[::3], frames[1::3])]
        tests[name] = StoredTest(
            VERDICTS[verdict], message, command, places, dict(zip(values[::2], values[1::2]))
        )
    return tests


def verdicts(run):
    return {name: test.verdict for name, test in stored_tests(run).items()}


def covered_lines(faultline, *run):
    """The ranked lines, as "path:line", of each test that passed or failed."""
    text = faultline("export", "--format=tcm", *run).stdout
    tests, _, rest = text.removeprefix("#tests\n").partition("\n\n#uuts\n")
    elements, _, matrix = rest.partition("\n\n#matrix\n")
    names = elements.splitlines()
    return {
        test.rpartition(" ")[0]: {names[int(index)] for index in row.split()[::2]}
        for test, row in zip(tests.splitlines(), matrix.split("\n"))
    }


def lines(path, *numbers):
    return {f"{path}:{number}" for number in numbers}
