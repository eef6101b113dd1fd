"""`suggest` beside FauxPy's mutation mode, from a red suite to a ranking, and beside mutmut's pace.

The subject is one module of toolz and its tests. For FauxPy it has one bug. For mutmut it has none, and
`suggest` gets a test that runs much of it and can never pass. mutmut's pace is its own figure, which leaves
out its set-up; ours is of the whole command.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench_python import LIBRARIES, environment, with_bug
from harness import FAULTLINE, Comparison, Timing, scratch, time_once

TOOLZ = LIBRARIES[0]
TESTS = "toolz/tests/test_itertoolz.py"
HOPELESS_TEST = """
def test_hopeless():
    for test in test_groupby, test_merge_sorted, test_get, test_reduceby, test_partition_all, test_join:
        test()
    assert False
"""
MUTMUT_SETTINGS = f"""[mutmut]
source_paths=toolz
only_mutate=toolz/itertoolz.py
pytest_add_cli_args_test_selection={TESTS}
"""


def fresh_copy(name: str, python: Path, has_bug: bool) -> Path:
    folder = scratch("suggest") / name
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(
        with_bug(TOOLZ, python), folder, ignore=shutil.ignore_patterns(".faultline", "__pycache__")
    )
    file = folder / TOOLZ.name / TOOLZ.file
    file.write_text(file.read_text().replace(TOOLZ.wrong, TOOLZ.wrong if has_bug else TOOLZ.right, 1))
    return folder


def time_ours(folder: Path, python: Path, *options: str) -> tuple[Timing, Timing, dict[str, Any]]:
    """The times of `run` and of `suggest`, and what that found."""
    first = time_once([FAULTLINE, "run", "--", python, "-m", "pytest", TESTS], cwd=folder)
    output = folder.with_name("patches.json")
    with output.open("w") as out:
        second = time_once([FAULTLINE, "suggest", "--format=json", *options], cwd=folder, stdout=out)
    return first, second, json.loads(output.read_text())


def time_our_thousand(python: Path) -> Timing:
    folder = fresh_copy("pace", python, has_bug=False)
    with (folder / TESTS).open("a") as tests:
        tests.write(HOPELESS_TEST)
    _, timing, found = time_ours(folder, python, "--tries=1000")
    return Timing(1000 * timing.seconds / found["tried"])


def time_mutmuts_thousand(python: Path) -> Timing:
    folder = fresh_copy("mutmut", python, has_bug=False)
    (folder / "setup.cfg").write_text(MUTMUT_SETTINGS)
    command = [str(python.with_name("mutmut")), "run", f"--max-children={os.cpu_count()}"]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    return Timing(1000 / float(re.findall(r"([\d.]+) mutations/second", done.stdout)[-1]))


def time_fauxpy() -> Timing:
    python = environment(sys.executable, "fauxpy", "fauxpy==0.7.0")
    options = ["--src", "toolz", "--exclude", "[toolz/tests]", "--family", "mbfl"]
    # It runs each mutant with the first `python` on the path.
    path = {**os.environ, "PATH": f"{python.parent}:{os.environ['PATH']}"}
    folder = fresh_copy("fauxpy", python, has_bug=True)
    return time_once([python, "-m", "pytest", TESTS, *options], (0, 1), cwd=folder, env=path)


def run() -> Iterator[Comparison]:
    python = environment(sys.executable, "mutmut", "mutmut==3.10.0", "pytest==8.4.2")
    first, second, found = time_ours(fresh_copy("ours", python, has_bug=True), python)
    assert found["patches"][0]["all_pass"], "suggest found no patch"
    both = Timing(first.seconds + second.seconds)
    yield Comparison("`run` and `suggest`, toolz", both, "FauxPy's mutation mode", time_fauxpy())
    ours = time_our_thousand(python)
    yield Comparison("`suggest`, 1,000 mutants of toolz", ours, "mutmut 3.10", time_mutmuts_thousand(python))
