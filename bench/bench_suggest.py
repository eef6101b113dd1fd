"""`suggest` beside FauxPy's mutation mode, from a red suite to a ranking, and beside mutmut's pace.

The subject is one module of toolz and its tests, with one bug. mutmut gets it without, as it needs a
green suite.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from bench_python import LIBRARIES, environment, with_bug
from harness import FAULTLINE, Comparison, Timing, scratch, time_once

TOOLZ = LIBRARIES[0]
TESTS = "toolz/tests/test_itertoolz.py"
MUTMUT_SETTINGS = f"""[mutmut]
source_paths=toolz
only_mutate=toolz/itertoolz.py
pytest_add_cli_args_test_selection={TESTS}
"""


def fresh_copy(name: str, python: Path) -> Path:
    folder = scratch("suggest") / name
    shutil.rmtree(folder, ignore_errors=True)
    return Path(
        shutil.copytree(
            with_bug(TOOLZ, python), folder, ignore=shutil.ignore_patterns(".faultline", "__pycache__")
        )
    )


def per_thousand(seconds: float, mutants: int) -> Timing:
    return Timing(1000 * seconds / mutants)


def time_mutmut() -> Timing:
    python = environment(sys.executable, "mutmut", "mutmut==3.10.0", "pytest==8.4.2")
    folder = fresh_copy("mutmut", python)
    file = folder / TOOLZ.name / TOOLZ.file
    file.write_text(file.read_text().replace(TOOLZ.wrong, TOOLZ.right, 1))
    (folder / "setup.cfg").write_text(MUTMUT_SETTINGS)
    command = [str(python.with_name("mutmut")), "run", f"--max-children={os.cpu_count()}"]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    rate = re.findall(r"([\d.]+) mutations/second", done.stdout)[-1]
    return Timing(1000 / float(rate))


def run() -> Iterator[Comparison]:
    python = environment(sys.executable, "fauxpy", "fauxpy==0.7.0")
    plain = [str(python), "-m", "pytest", TESTS]
    folder = fresh_copy("ours", python)
    first = time_once([FAULTLINE, "run", "--budget=0", "--", *plain], cwd=folder)
    output = folder.with_name("patches.json")
    with output.open("w") as out:
        second = time_once([FAULTLINE, "suggest", "--format=json"], cwd=folder, stdout=out)
    found = json.loads(output.read_text())
    assert found["patches"][0]["all_pass"], "suggest found no patch"

    mutation_mode = [*plain, "--src", "toolz", "--exclude", "[toolz/tests]", "--family", "mbfl"]
    # It runs each mutant with the first `python` on the path.
    path = {**os.environ, "PATH": f"{python.parent}:{os.environ['PATH']}"}
    theirs = time_once(mutation_mode, (0, 1), cwd=fresh_copy("fauxpy", python), env=path)
    yield Comparison(
        "`run` and `suggest`, toolz", Timing(first.seconds + second.seconds), "FauxPy's mutation mode", theirs
    )
    yield Comparison(
        "`suggest`, 1,000 mutants of toolz",
        per_thousand(second.seconds, found["tried"]),
        "mutmut 3.10",
        time_mutmut(),
    )
