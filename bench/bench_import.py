"""`import` of a file per test, beside each format's own tool or a bare parse of the same files."""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Callable

from harness import FAULTLINE, Comparison, measure, scratch

TESTS, FILES, LINES = 100, 40, 500

Counts = dict[str, list[int]]


def as_lcov(counts: Counts) -> str:
    return "".join(
        f"SF:{file}\n" + "".join(f"DA:{line},{n}\n" for line, n in enumerate(lines, 1)) + "end_of_record\n"
        for file, lines in counts.items()
    )


def as_gcov(counts: Counts) -> str:
    usual = {"branches": [], "unexecuted_block": False, "function_name": "some_function"}
    files = [
        {
            "file": file,
            "lines": [{**usual, "count": n, "line_number": line} for line, n in enumerate(lines, 1)],
        }
        for file, lines in counts.items()
    ]
    return json.dumps({"gcc_version": "12", "files": files})


def as_cobertura(counts: Counts) -> str:
    classes = "".join(
        f'<class filename="{file}"><lines>'
        + "".join(f'<line number="{line}" hits="{n}" branch="false"/>\n' for line, n in enumerate(lines, 1))
        + "</lines></class>"
        for file, lines in counts.items()
    )
    return f"<coverage>{classes}</coverage>"


def generate(ending: str, text: Callable[[Counts], str]) -> tuple[Path, list[Path]]:
    """Each test runs a fifth of the blocks of ten lines."""
    folder = scratch(f"import/{ending}")
    paths = [folder / f"t{test}.{ending}" for test in range(TESTS)]
    if not (folder / "results.csv").exists():
        draw = random.Random(1)
        for path in paths:
            blocks = {f"src/f{i}.c": draw.choices([0] * 8 + [1, 30], k=LINES // 10) for i in range(FILES)}
            path.write_text(text({file: [n for n in row for _ in range(10)] for file, row in blocks.items()}))
        rows = "".join(f"t{test},{int(test < 3)}\n" for test in range(TESTS))
        (folder / "results.csv").write_text("test,exit\n" + rows)
    return folder, paths


def parse_with(call: str) -> list[str]:
    return [
        sys.executable,
        "-c",
        f"import json, sys, xml.etree.ElementTree as xml\nfor p in sys.argv[1:]: {call}",
    ]


def run() -> Iterator[Comparison]:
    for name, ending, text, peer, command in [
        ("lcov", "info", as_lcov, "`lcov -a`", None),
        ("gcov JSON", "json", as_gcov, "Python's `json.load` alone", parse_with("json.load(open(p))")),
        ("Cobertura", "xml", as_cobertura, "Python's ElementTree alone", parse_with("xml.parse(p)")),
    ]:
        folder, paths = generate(ending, text)
        files = [str(path) for path in paths]
        theirs = [*command, *files] if command else ["lcov", "-q", *(f"-a={file}" for file in files)]
        megabytes = sum(path.stat().st_size for path in paths) / 1e6
        yield Comparison(
            f"`import` of {name}, {TESTS} tests x {FILES * LINES:,} lines, {megabytes:.0f} MB",
            measure([FAULTLINE, "import", ".", "--method=ochiai", "-o", folder.parent / "run"], cwd=folder),
            peer,
            measure(theirs, runs=3),
        )
