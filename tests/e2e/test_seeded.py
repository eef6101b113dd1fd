"""The tool that makes the seeded-fault benchmark: its mutants, and that a case gives nothing away."""

import json
import shlex
import sqlite3
import subprocess
import sys
from contextlib import closing

from conftest import ROOT

sys.path.insert(0, str(ROOT / "bench"))
from seeded import mutations

C = """int clamp(int value, int limit, char *name) {
    // value < limit + 1
    log("a < b", name);
    if (value > limit && !name) {
        value = limit - 1;
    }
    return value;
}"""


def mutants_of_c(faultline, *lines):
    (faultline.folder / "a.c").write_text(C)
    return list(mutations.mutants(faultline.program, faultline.folder, "a.c", set(lines)))


def test_mutants_of_c_leave_comments_strings_and_other_types_alone(faultline):
    found = {(one.line, one.after and one.after.strip()) for one in mutants_of_c(faultline, 2, 3, 4, 5)}
    assert found >= {
        (3, None),
        (4, "if (value >= limit && !name) {"),
        (4, "if (value > limit || !name) {"),
        (4, "if (value > limit && name) {"),
        (4, "if (value > limit) {"),
        (4, "if (limit > limit && !name) {"),
        (5, "value = limit - 2;"),
        (5, "value = limit;"),
    }
    assert {(line, after) for line, after in found if line < 4} == {(3, None)}
    assert not any("name" in after for line, after in found if line == 5 and after)


def test_a_dropped_line_moves_the_faults_below_it(faultline):
    dropped, changed = mutants_of_c(faultline, 3)[0], mutants_of_c(faultline, 5)[0]
    chosen = [dropped, changed]
    assert mutations.apply(C, chosen).split("\n")[3] == changed.after
    assert [mutations.locations(one, chosen) for one in chosen] == [["a.c:2", "a.c:3"], ["a.c:4"]]


def test_a_case_holds_its_fault_and_no_times(faultline, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    source = "".join(f"def {name}(a, b):\n    return a + b + 1 if a < b else 0\n" for name in "fgh")
    (project / "sums.py").write_text(source)
    checks = "assert {0}(1, 3) == 5 and {0}(2, 2) == 0"
    tests = "".join(f"def test_{name}():\n    {checks.format(name)}\n" for name in "fgh")
    (project / "test_sums.py").write_text(f"from sums import *\n{tests}")
    seed = [sys.executable, "-m", "seeded", tmp_path, "sums", "--folder", project, "--cases=1"]
    # The tool limits memory, of which ASan reserves terabytes.
    unlimited = tmp_path / "faultline"
    unlimited.write_text(
        f'#!/bin/sh\nulimit -S -d "$(ulimit -H -d)"\nexec {shlex.quote(faultline.program)} "$@"\n'
    )
    unlimited.chmod(0o755)
    run = ["--faultline", unlimited, "--", "--", sys.executable, "-m", "pytest"]
    subprocess.run([*seed, *run], cwd=ROOT / "bench", check=True)

    case = tmp_path / "python/sums-1"
    (mutant,) = json.loads((case / "mutants.json").read_text())
    assert (case / "faults.csv").read_text() == f"fault,location\nF1,sums.py:{mutant['line']}\n"
    assert (case / "src/sums.py").read_text().split("\n")[mutant["line"] - 1] == mutant["after"]
    assert (project / "sums.py").read_text() == source
    assert faultline.csv("locate", case, "--method=ochiai")[0]["element"] == f"sums.py:{mutant['line']}"
    assert {file.stat().st_mtime for file in (case / "src").rglob("*.py")} == {0}
    with closing(sqlite3.connect(case / "run.sqlite")) as database:
        times = "SELECT changed FROM lines UNION SELECT modified FROM files"
        assert database.execute(times).fetchall() == [(0,)]
