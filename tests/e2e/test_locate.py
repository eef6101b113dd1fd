"""locate and score on spectra small enough to work by hand, on damaged ones, and on real ones."""

import csv
import gzip
import math
import os
import random
import subprocess
from fractions import Fraction
from xml.etree import ElementTree

import pytest

NAMES = ["a.c:f:1", "a.c:f:2", "a.c:g:7", "b.c:h:3", "b.c:h:4"]
ROWS = ["1 1 0 0 0 -", "1 1 1 0 0 -", "1 0 1 1 0 +", "1 1 0 1 0 +", "1 0 0 1 0 +"]


def write_case(folder, names=NAMES, rows=ROWS):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "spectra.csv").write_text("name\n" + "".join(f"{name}\n" for name in names))
    (folder / "matrix.txt").write_text("".join(f"{row}\n" for row in rows))
    outcomes = ["FAIL" if row.endswith("-") else "PASS" for row in rows]
    (folder / "tests.csv").write_text(
        "name,outcome\n" + "".join(f"t{i},{o}\n" for i, o in enumerate(outcomes))
    )
    return folder


def scores(faultline, run, method, *options):
    return {r["element"]: float(r["score"]) for r in faultline.csv("locate", run, "-m", method, *options)}


@pytest.fixture
def case(tmp_path):
    return write_case(tmp_path / "case")


# a.c:g:7 has f = 1 of F = 2 and p = 1 of P = 3.
@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("tarantula", 3 / 5),
        ("ochiai", 1 / 2),
        ("ochiai2", 2 / 6),
        ("dstar", 1 / 2),
        ("op2", 3 / 4),
        ("barinel", 1 / 2),
        ("jaccard", 1 / 3),
        ("dice", 1 / 2),
        ("kulczynski2", 1 / 2),
        ("ample", 1 / 6),
        ("zoltar", 1 / 10003),
        ("gp13", 4 / 3),
        ("russell-rao", 1 / 5),
        ("simple-matching", 3 / 5),
        ("wong2", 0),
    ],
)
def test_formula(faultline, case, method, expected):
    found = scores(faultline, case, method)
    assert found["a.c:g:7"] == pytest.approx(expected)
    assert max(found["b.c:h:3"], found["b.c:h:4"]) < min(found[name] for name in NAMES[:3])


def test_set_methods(faultline, tmp_path):
    run = write_case(tmp_path, "abcd", ["1 1 0 0 -", "1 1 1 0 -", "1 0 0 1 +", "0 0 1 1 +"])
    assert scores(faultline, run, "union") == {"a": 0, "b": 2, "c": 0, "d": -1}
    assert scores(faultline, run, "intersection") == {"a": 0, "b": 0, "c": 0, "d": 2}
    assert scores(faultline, run, "nearest") == {"a": 0, "b": 2, "c": 1, "d": -1}


@pytest.mark.parametrize("width", [1, 15, 16, 63, 64, 65, 200])
def test_equal_scores_tie_exactly(faultline, tmp_path, width):
    draw = random.Random(width)
    matrix = [[int(draw.random() < 0.5) for _ in range(width)] for _ in range(14)]
    matrix[0] = [1] * width
    rows = [" ".join(map(str, row)) + (" -" if i < 6 else " +") for i, row in enumerate(matrix)]
    run = write_case(tmp_path, [f"e{i}" for i in range(width)], rows)
    exact = [Fraction(sum(column[:6]) ** 2, sum(column)) for column in zip(*matrix)]
    ranks = {row["element"]: int(row["rank"]) for row in faultline.csv("locate", run, "-m", "ochiai")}
    assert ranks == {f"e{i}": 1 + sum(other > own for other in exact) for i, own in enumerate(exact)}


def test_granularity(faultline, case):
    by_function = faultline.csv("locate", case, "-m", "ochiai", "--by", "function")
    assert [row["element"] for row in by_function] == ["a.c:f", "a.c:g", "b.c:h"]
    assert scores(faultline, case, "ochiai", "--by", "file") == {"a.c": pytest.approx(2 / 6**0.5), "b.c": 0}


def test_elements_of_one_name_merge(faultline, tmp_path):
    run = write_case(
        tmp_path, ["p$C#m(int,int):3", "x", "p$C#m(int,int):3"], ["1 0 0 -", "0 0 1 -", "0 1 0 +"]
    )
    assert scores(faultline, run, "ochiai") == {"p$C#m(int,int):3": 1, "x": 0}


def test_every_spelling_of_a_run_ranks_alike(faultline, case, tmp_path):
    expected = scores(faultline, case, "ochiai")
    matrix = (case / "matrix.txt").read_bytes()
    nested = write_case(tmp_path / "gz/sfl/txt")
    (nested / "matrix.txt").unlink()
    (nested / "matrix.txt.gz").write_bytes(gzip.compress(matrix[:20]) + gzip.compress(matrix[20:]))
    subprocess.run(["zstd", "-q", "--rm", write_case(tmp_path / "zst") / "matrix.txt"], check=True)
    saved = write_case(tmp_path / "saved")
    (saved / "matrix.txt").write_bytes(
        b"\xef\xbb\xbf" + matrix.replace(b" ", b"\t").replace(b"\n", b"\r\n\r\n")
    )
    (saved / "spectra.csv").write_text(
        "\ufeffMy run;\r\n\r\nNAME;\r\n" + "".join(f'"{n}";\r\n' for n in NAMES)
    )
    (saved / "tests.csv").write_text("Name;Outcome\na;fail\nb;Fail\n;\nc;pass\nd;pass\ne;pass")
    (tmp_path / "run.tcm").write_text(
        "#tests\na FAILED\nb c ERROR oops\nc PASSED\nd PASSED\ne PASSED\n\n#uuts\n"
        + "\n".join(NAMES).replace(":2", ":2 | 0")
        + "\n\n#matrix\n0 1 1 9\n2 1 1 1 0 1\n0 1 2 1 3 1\n0 1 1 1 3 1 4 0\n0 1 3 1\n"
    )
    for run in ["gz", "zst", "saved", "run.tcm", "case/matrix.txt"]:
        assert scores(faultline, run, "ochiai") == expected, run


def test_tcm_indices_of_every_length(faultline, tmp_path):
    chosen = [7, 0, 42, 901, 1234, 10987, 3, 100001, 55]
    names = "".join(f"e{i}\n" for i in range(100002))
    row = " ".join(f"{index} {count}" for index, count in zip(chosen, [1, 2, 30, 1, 9, 1, 1, 1, 1]))
    (tmp_path / "run").write_text(f"#tests\nt FAILED\n#uuts\n{names}#matrix\n8 0 {row}  9 0 10 0 11 0 12 0\n")
    found = scores(faultline, "run", "ochiai", "--top=20")
    assert {name for name, score in found.items() if score} == {f"e{index}" for index in chosen}


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("matrix.txt", "1 1 1 0 0 -", "1 1 1 0 -", "matrix.txt:2: the row has 4 cells"),
        ("matrix.txt", "1 0 0 1 0 +\n", "1 0 0", "matrix.txt:5: the row ends after 3 of 5"),
        ("matrix.txt", "1 0 0 1 0 +\n", "", "matrix.txt:5: the matrix ends after 4 rows"),
        ("matrix.txt", "1 1 1 0 0 -", "1 1 x 0 0 -", "matrix.txt:2: cell 3 is 'x"),
        ("spectra.csv", "b.c:h:4\n", "", "spectra.csv lists 4 elements"),
        ("tests.csv", "t4,PASS\n", "", "matrix.txt:5: there are more rows than the 4 tests"),
        ("tests.csv", "t4,PASS", "t4,FAIL", "disagree on whether t4 failed"),
        ("tests.csv", "t4,PASS", "t4", "tests.csv:6: the row has no outcome"),
    ],
)
def test_damage_is_named(faultline, case, file, old, new, complaint):
    (case / file).write_text((case / file).read_text().replace(old, new))
    assert complaint in faultline.error("locate", case)


def test_truncated_compression_is_named(faultline, case):
    (case / "matrix.txt").write_bytes(gzip.compress((case / "matrix.txt").read_bytes())[:-6])
    assert "truncated" in faultline.error("locate", case)


def test_one_sided_runs(faultline, tmp_path):
    assert "All tests pass (3)" in faultline("locate", write_case(tmp_path / "green", rows=ROWS[2:])).stdout
    for method in ["auto", "tarantula"]:
        done = faultline("locate", write_case(tmp_path / "red", rows=ROWS[:2]), "-m", method, "--format=csv")
        assert "no test passes" in done.stderr
        assert done.stdout.splitlines()[1].endswith((":1", ":2"))


def test_text_shows_source_as_text_and_only_from_the_root(faultline, tmp_path):
    run = write_case(tmp_path / "project", ["p$C#m():2", "../secret:1"], ["1 1 -", "0 0 +"])
    (run / "src/p").mkdir(parents=True)
    (run / "src/p/C.java").write_bytes(b"class C {\r\n  int x = 1; // \x1b[2J \xff\r\n")
    (tmp_path / "secret").write_text("password\n")
    for method in ["auto", "ochiai"]:
        text = faultline("locate", ".", "-m", method, cwd=run).stdout
        assert "src/p/C.java:2" in text
        assert "int x = 1;" in text
        assert "\x1b" not in text
        assert "password" not in text


def test_a_spreadsheet_gets_no_formula(faultline, tmp_path):
    assert list(scores(faultline, write_case(tmp_path, ["=1+1"], ["1 -", "0 +"]), "ochiai")) == ["'=1+1"]


def test_score(faultline, case):
    (case / "faults.csv").write_text("Fault;Location\r\nx;a.c:7\r\ny;a.c:f:2\r\ny;gone.c:1\r\n")
    done = faultline("score", case, "-m", "ochiai,russell-rao", "--format=csv")
    assert done.stdout == "method,fault,cost\nochiai,x,2\nochiai,y,1\nrussell-rao,x,2\nrussell-rao,y,1.5\n"
    assert "faults.csv:4: left out 1 location" in done.stderr
    curve = [
        (float(r["read"]), float(r["found"])) for r in faultline.csv("score", case, "-m", "ochiai", "--curve")
    ]
    assert curve == [(0, 0), (0.2, 0.5), (0.4, 0.5), (0.6, 1), (1, 1)]
    assert "ochiai" in "".join(
        ElementTree.fromstring(faultline("score", case, "-f", "svg").stdout).itertext()
    )


def test_steps_append_what_a_fix_uncovers(faultline, tmp_path):
    before = write_case(tmp_path / "before", "abcde", ["1 1 0 0 0 -", "1 0 0 0 0 +"])
    after = write_case(tmp_path / "after", "abcdef", ["1 0 1 1 0 1 -", "0 1 1 0 0 1 +", "0 0 1 0 0 0 +"])
    ranking = faultline.csv("locate", before, "--then", after, "-m", "ochiai")
    assert [(row["element"], int(row["rank"])) for row in ranking] == list(zip("badfce", range(1, 7)))


@pytest.fixture
def two_bugs(tmp_path):
    """Forty functions of three lines, a few to a test. Tests that reach m.c:52 or m.c:202 mostly fail."""
    draw = random.Random(1)
    rows = []
    for _ in range(1500):
        cells = []
        for _ in range(40):
            called = draw.random() < 0.2
            cells += [called, called, called and draw.random() < 0.4]
        failed = (cells[17] or cells[62]) and draw.random() < 0.8
        rows.append(" ".join(str(int(cell)) for cell in cells) + (" -" if failed else " +"))
    return write_case(tmp_path / "two", [f"m.c:{10 * (i // 3) + i % 3}" for i in range(120)], rows)


def test_auto_tells_two_bugs_apart(faultline, two_bugs):
    result = faultline.json("locate", two_bugs)
    suspects = [{suspect["element"] for suspect in bug["suspects"]} for bug in result["bugs"]]
    assert sorted(("m.c:52" in found, "m.c:202" in found) for found in suspects) == [
        (False, True),
        (True, False),
    ]
    assert sum(len(bug["tests"]) for bug in result["bugs"]) == result["failed"]
    assert sum(row["score"] for row in result["ranking"]) == pytest.approx(1)
    assert "2 probable bugs" in faultline("locate", two_bugs).stdout


def test_auto_does_not_depend_on_threads(faultline, two_bugs):
    one, three = (faultline.json("locate", two_bugs, env={**os.environ, "OMP_NUM_THREADS": n}) for n in "13")
    assert one == three


def test_a_trained_ranker_learns_what_its_cases_share(faultline, tmp_path):
    names = [f"m.c:f:{line}" for line in range(1, 41)]
    for number in range(24):
        run = write_case(tmp_path / f"set/p{number % 3}-{number}", names, ["1 " * 40 + "-", "0 " * 40 + "+"])
        (run / "faults.csv").write_text("last,m.c:40\n")
    learnt, formula = faultline.csv("train-ranker", "set", "-o", "all.model", "--held-out", "models")
    assert (learnt["top1"], formula["top1"], formula["each"]) == ("24", "0", "20.5")
    assert faultline.csv("locate", run, "--ranker", "models/p0.model")[0]["element"] == "m.c:f:40"
    assert "faults.csv" in faultline.error("locate", run, "--ranker", run / "faults.csv")


@pytest.mark.parametrize(
    ("test", "path", "source"),
    [
        ("t.py::Case::test_it[1]", "t.py", "def test_it(self):\n  %s()\ndef test_next():\n  %s()"),
        ("p.t.Case.test_it", "p/t.py", "class Case:\n def test_it(self): %s()\n def test_next(self): %s()"),
        (
            "core/p.ShopTest$Inner#check[2]",
            "core/src/test/java/p/ShopTest.java",
            "class ShopTest { @Test void check(int n) { %s(); } @Test void next() { %s(); } }",
        ),
        ("Shop.Check/2", "tests/shop.cc", "TEST_P(Shop, Check) { %s(); }\nTEST(Shop, Next) { %s(); }"),
    ],
)
def test_the_ranker_reads_the_failing_test(faultline, tmp_path, test, path, source):
    """Coverage is the same for every line; only the test's body says which function it is about."""
    words = ["apple", "birch", "cedar", "daisy", "elder", "fern"]
    for number in range(36):
        faulty = number % 6
        names = [f"m.c:{word}:{10 * i + 1}" for i, word in enumerate(words)]
        run = write_case(tmp_path / f"set/p{number % 5}-{number}", names, ["1 " * 6 + "-", "0 " * 6 + "+"])
        (run / "tests.csv").write_text(f"name,outcome\n{test},FAIL\nother,PASS\n")
        (run / "m.c").write_text("step();\n" * 60)
        (run / path).parent.mkdir(parents=True, exist_ok=True)
        (run / path).write_text(source % (words[faulty], words[faulty - 1]))
        (run / "faults.csv").write_text(f"only,{names[faulty]}\n")
    learnt, formula = faultline.csv("train-ranker", "--real", "set", "--folds=2")
    assert (learnt["top1"], formula["top1"]) == ("36", "0")


def test_ochiai_equals_gzoltars_own(faultline, shared):
    runs = list((shared / "formats/gzoltar-1.7").iterdir())
    assert runs
    for run in runs:
        theirs = [
            row.rsplit(";", 1) for row in (run / "sfl/txt/ochiai.ranking.csv").read_text().splitlines()[1:]
        ]
        ours = scores(faultline, run, "ochiai")
        assert ours == pytest.approx({name: float(score) for name, score in theirs}, abs=1e-14)


def test_old_gzoltar_output_is_read(faultline, shared):
    for run in ["Chart-24", "Lang-37", "Lang-55", "Mockito-12"]:
        best = faultline.json("locate", shared / "formats/gzoltar-old" / run, "--top=1")["ranking"][0]
        assert best["element"] == f"{best['element'].split('#')[0]}#{best['line']}"
        assert best["failed"] > 0


def test_costs_equal_the_recorded_ones(faultline, shared):
    with open(shared / "faults/defects4j-multi/baselines.csv") as file:
        recorded = [
            row for row in csv.DictReader(file) if row["case"][:4] == "Lang" and row["method"] == "dstar"
        ]
    assert recorded
    for row in recorded:
        costs = faultline.csv("score", shared / "faults/defects4j-multi" / row["case"], "-m", "dstar")
        pairs = zip(sorted(float(cost["cost"]) for cost in costs), map(float, row["costs"].split()))
        assert all(math.isclose(ours, theirs, abs_tol=1e-3) for ours, theirs in pairs)
