"""`faultline rules` on attribute tables, and RUBAR."""

import itertools

import pytest
from tables import write_csv, write_run

FARES = [
    (f"t{index}", zone, age)
    for index, (zone, age) in enumerate(itertools.product(["inner", "middle", "outer"], range(-8, 12)))
]
HEADER = ("test", "zone", "age")


@pytest.fixture
def run(tmp_path):
    """Fails in the outer zone from age 0 on, by line 3. Line 4 is run by the inner zone."""
    outcomes = {name: zone == "outer" and age >= 0 for name, zone, age in FARES}
    coverage = {name: {1, 3 if zone == "outer" else 4 if zone == "inner" else 1} for name, zone, _ in FARES}
    coverage["t40"] = {1}
    folder = write_run(tmp_path / "run", outcomes, coverage)
    write_csv(folder / "attributes.csv", [HEADER, *FARES])
    return folder


def conditions(faultline, *arguments):
    return [row["condition"] for row in faultline.csv("rules", *arguments)]


def test_a_rule_has_its_counts_example_and_lines(faultline, run):
    report = faultline.json("rules", run)
    assert report["rules"] == [
        {
            "condition": "zone = outer and age >= 0",
            "kind": "rule",
            "conditions": ["zone = outer", "age >= 0"],
            "length": 2,
            "tests": 12,
            "failing": 12,
            "probability": 1,
            "selected": True,
            "example": "t48",
            "lines": ["a.c:3", "a.c:1"],
        }
    ]
    matrix = report["cross_validation"]["confusion"]
    assert (matrix["fail_as_fail"] + matrix["fail_as_pass"], sum(matrix.values())) == (12, 60)
    assert report["cross_validation"]["recall"] == pytest.approx(matrix["fail_as_fail"] / 12)
    assert report["cross_validation"]["recall"] > 0.8


def test_text_shows_the_tree_and_the_matrix_on_request(faultline, run):
    assert "zone = inner: Pass" not in faultline("rules", run).stdout
    text = faultline("rules", run, "--tree", "--confusion").stdout
    assert "12 of 12 tests fail (100%)" in text
    assert (
        "zone = inner: Pass (20)\nzone = middle: Pass (20)\nzone = outer\n|   age <= -1: Pass (8)\n" in text
    )
    assert "predicted fail" in text


def test_rubar_sums_the_selected_rules(faultline, run):
    """Inner and middle are Pass rules of 20 tests; outer below age 0 has 8 tests and is not selected."""
    scores = {row["element"]: float(row["score"]) for row in faultline.csv("locate", run, "--method=rubar")}
    assert (scores["a.c:3"], scores["a.c:1"]) == (1, 1 - 1 - 1)
    lower = faultline.csv("locate", run, "--method=rubar", "--min-tests=7")
    assert (lower[0]["element"], float(lower[0]["score"])) == ("a.c:3", 1 - 7 / 8)


def test_the_order_of_rows_and_columns_changes_nothing(faultline, run, tmp_path):
    other = write_csv(
        tmp_path / "other.csv", [row[::-1] for row in [HEADER, *reversed(FARES)]], delimiter=";"
    )
    assert faultline.json("rules", run, "--attributes", other) == faultline.json("rules", run)


def test_rules_that_differ_in_one_label_merge(faultline, tmp_path):
    cases = list(itertools.product("abcde", "xy", range(8)))
    run = write_run(
        tmp_path / "run",
        {f"t{i}": letter in "bd" and side == "x" for i, (letter, side, _) in enumerate(cases)},
    )
    write_csv(
        run / "attributes.csv",
        [("test", "letter", "side"), *((f"t{i}", *case[:2]) for i, case in enumerate(cases))],
    )
    assert conditions(faultline, run) == ["letter in {b, d} and side = x"]
    assert conditions(faultline, run, "--leaves") == ["letter = b and side = x", "letter = d and side = x"]


def test_needless_conditions_are_dropped(faultline, tmp_path):
    cases = list(itertools.product("ny", "nnny", range(8)))
    run = write_run(tmp_path / "run", {f"t{i}": "y" in case for i, case in enumerate(cases)})
    write_csv(
        run / "attributes.csv", [("test", "p", "q"), *((f"t{i}", *case[:2]) for i, case in enumerate(cases))]
    )
    assert conditions(faultline, run, "--leaves") == ["p = y", "p = n and q = y"]
    assert conditions(faultline, run) == ["p = y", "q = y"]


@pytest.mark.parametrize(
    "name,passed,failed",
    [("outcome", "PASS", "FAIL"), ("x", "ok", "failed"), ("exit_code", 0, 139), ("Error", "", "boom")],
)
def test_a_column_that_restates_the_verdict_is_left_out(faultline, run, name, passed, failed):
    rows = [
        (test, failed if zone == "outer" and age >= 0 else passed, zone, age) for test, zone, age in FARES
    ]
    write_csv(run / "attributes.csv", [("test", name, "zone", "age"), *rows])
    assert f'left out the column "{name}"' in faultline("rules", run).stderr
    assert conditions(faultline, run) == ["zone = outer and age >= 0"]


def test_a_perfect_predictor_that_is_an_input_stays(faultline, run):
    write_csv(
        run / "attributes.csv",
        [
            ("test", "mode"),
            *((t, "fast" if zone == "outer" and age >= 0 else "slow") for t, zone, age in FARES),
        ],
    )
    assert conditions(faultline, run) == ["mode = fast"]


def test_surplus_and_missing_rows_are_counted(faultline, run):
    write_csv(run / "attributes.csv", [HEADER, *FARES[2:], ("Total", "", "90 years")])
    done = faultline("rules", run)
    assert 'ignored 1 row that no test has the name of, such as "Total"' in done.stderr
    assert 'no row for 2 tests, such as "t0"' in done.stderr
    assert "zone = outer and age >= 0" in done.stdout


@pytest.mark.parametrize(
    "rows,message",
    [
        ([("u1", "inner", 1)], "attributes.csv:2: no row matches a test"),
        ([*FARES, ("t3", "outer", 1)], 'attributes.csv:62: the test "t3" has a second row'),
        ([*FARES[:9], ("t9", "inner")], "attributes.csv:11: the row has 2 cells"),
        (
            [*FARES[1:], ("t0", "inner", "about 5")],
            'attributes.csv:61: "about 5" in column "age" is not a number',
        ),
    ],
)
def test_a_bad_table_is_named_with_its_line(faultline, run, rows, message):
    write_csv(run / "attributes.csv", [HEADER, *rows])
    assert message in faultline.error("rules", run)


@pytest.mark.parametrize("option", ["--folds=1", "--confidence=0.9", "--min-accuracy=80", "--min-leaf=0"])
def test_a_limit_out_of_range_is_refused(faultline, run, option):
    assert option.split("=")[0] + " takes" in faultline.error("rules", run, option)


def test_a_run_needs_a_failure_and_says_when_nothing_passes(faultline, tmp_path):
    assert "no test fails" in faultline.error("rules", write_run(tmp_path / "green", {"a": False}))
    assert "No test passes" in faultline("rules", write_run(tmp_path / "red", {"a": True, "b": True})).stdout


def test_space_has_the_tree_and_accuracy_of_j48(faultline, shared):
    report = faultline.json("rules", shared / "faults/space/space-15f-full")
    assert (report["leaves"], report["selected_leaves"]) == (609, {"fail": 37, "pass": 81})
    assert min(report["cross_validation"]["precision"], report["cross_validation"]["recall"]) >= 0.96


@pytest.mark.parametrize(("others", "listed"), [(20, True), (200, False)])
def test_one_failure_among_hundreds_gets_no_condition_of_its_own(faultline, tmp_path, others, listed):
    outcomes = {f"area[{width}]": width == 0 for width in range(40)}
    outcomes |= {f"other[{index}]": index % 2 == 0 for index in range(2 * others)}
    run = write_run(tmp_path / "run", outcomes)
    widths = [(name, "none" if name == "area[0]" else "some") for name in outcomes]
    write_csv(run / "attributes.csv", [("test", "width"), *widths])
    assert conditions(faultline, run) == ["width = none"] * listed
