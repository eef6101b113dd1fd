"""Reads a stored run without the program's help, so that tests can see all that was recorded."""

import sqlite3
import subprocess
from contextlib import closing
from types import SimpleNamespace

VERDICTS = ["passed", "failed", "crashed", "timeout", "skipped", "flaky"]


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


def tuples(blob, width):
    fields = (blob or b"").decode().split("\0")[:-1]
    return [tuple(fields[at : at + width]) for at in range(0, len(fields), width)]


def stored_tests(project):
    """The last run's tests by name. `lines` counts by (path, line), and `branches` by (path, line, ordinal)."""
    with closing(sqlite3.connect(project / ".faultline/last/run.sqlite")) as database:
        database.text_factory = lambda text: text.decode(errors="replace")
        query = "SELECT lines.id, path, line FROM lines JOIN files ON file = files.id"
        lines = {key: (path, line) for key, path, line in database.execute(query)}
        query = "SELECT id, line, ordinal FROM branches"
        branches = {key: (*lines[line], ordinal) for key, line, ordinal in database.execute(query)}
        database.row_factory = sqlite3.Row
        rows = database.execute("SELECT * FROM tests ORDER BY id").fetchall()
    return {
        row["name"]: SimpleNamespace(
            verdict=VERDICTS[row["verdict"]],
            message=row["message"],
            command=row["command"],
            input=row["input"],
            lines={lines[key]: count for key, count in hits(row["lines"]).items()},
            branches={branches[key]: count for key, count in hits(row["branches"]).items()},
            frames=[(path, int(line), function) for path, line, function in tuples(row["frames"], 3)],
            parameters=dict(tuples(row["parameters"], 2)),
        )
        for row in rows
    }


def verdicts(project):
    return {name: test.verdict for name, test in stored_tests(project).items()}
