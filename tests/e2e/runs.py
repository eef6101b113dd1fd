"""Helpers for the tests of `faultline run`: small projects, and what a stored run holds."""

import contextlib
import sqlite3
import subprocess
import textwrap
from dataclasses import dataclass

LAST = ".faultline/last"
VERDICTS = ["passed", "failed", "crashed", "timeout", "skipped", "flaky"]


def write_files(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))


def query(run, statement):
    with contextlib.closing(sqlite3.connect(f"file:{run}/run.sqlite?mode=ro", uri=True)) as database:
        return database.execute(statement).fetchall()


def numbers(packed):
    value = shift = 0
    for byte in packed:
        value, shift = value | (byte & 127) << shift, shift + 7
        if byte < 128:
            yield value
            value = shift = 0


def hits(blob):
    """The count of each id."""
    packed = (blob or b"")[1:]
    if blob and blob[0]:
        packed = subprocess.run(["zstd", "-d"], input=packed, capture_output=True, check=True).stdout
    counts, start, values = {}, 0, numbers(packed)
    for gap, length, count in zip(values, values, values):
        counts.update(dict.fromkeys(range(start + gap, start + gap + length), count))
        start += gap + length
    return counts


@dataclass
class StoredTest:
    verdict: str
    message: str
    command: str
    frames: list
    functions: list  # of the frames
    parameters: dict
    input: str
    lines: dict  # the count of each (path, line)
    branches: dict  # the count of each (path, line, ordinal)


def stored_tests(run):
    rows = query(run, "SELECT lines.id, path, line FROM lines JOIN files ON file = files.id")
    place = {key: (path, line) for key, path, line in rows}
    rows = query(run, "SELECT id, line, ordinal FROM branches")
    way = {key: (*place[line], ordinal) for key, line, ordinal in rows}
    tests = {}
    columns = "name, verdict, message, command, input, lines, branches, frames, parameters"
    for name, verdict, message, command, given, ran, taken, *blobs in query(
        run, f"SELECT {columns} FROM tests"
    ):
        frames, values = (blob.decode().split("\0")[:-1] for blob in blobs)
        tests[name] = StoredTest(
            VERDICTS[verdict],
            message,
            command,
            frames=[f"{path}:{line}" for path, line in zip(frames[::3], frames[1::3])],
            functions=frames[2::3],
            parameters=dict(zip(values[::2], values[1::2])),
            input=given,
            lines={place.get(key): count for key, count in hits(ran).items()},
            branches={way[key]: count for key, count in hits(taken).items()},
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
