"""Categories, written and derived, and what sets a few failing tests apart."""

import itertools
import random
import subprocess

import pytest
from tables import write_csv, write_run

RANGES = list(itertools.product(range(-3, 5), repeat=2))


@pytest.fixture
def ranges(tmp_path):
    run = write_run(tmp_path / "run", {f"t{index}": start > end for index, (start, end) in enumerate(RANGES)})
    write_csv(
        run / "attributes.csv",
        [("test", "start", "end"), *((f"t{i}", *pair) for i, pair in enumerate(RANGES))],
    )
    return run


@pytest.fixture
def scripts(tmp_path):
    """Input files in a small language; a negative amount after "move" fails."""
    draw = random.Random(1)
    (tmp_path / "inputs").mkdir()
    outcomes = {}
    for index in range(150):
        steps = [
            (draw.choice(["move", "turn", "wait"]), draw.randint(-3, 9)) for _ in range(draw.randint(1, 4))
        ]
        (tmp_path / f"inputs/case{index}.txt").write_text(
            "".join(f"{word} {amount}\n" for word, amount in steps)
        )
        outcomes[f"case{index}"] = any(word == "move" and amount < 0 for word, amount in steps)
    return write_run(tmp_path / "run", outcomes)


def conditions(faultline, *arguments):
    return [row["condition"] for row in faultline.csv("rules", *arguments)]


def categories(tmp_path, text):
    (tmp_path / "categories.txt").write_text(text)
    return "--categories=categories.txt"


def test_choices_are_predicates_over_raw_values(faultline, tmp_path, ranges):
    option = categories(
        tmp_path, 'category order\n  rising: start < "end"\n  flat: start = "end"\n  falling: otherwise\n'
    )
    assert conditions(faultline, ranges, option) == ["order = falling"]
    assert faultline("rules", ranges, option).stderr == ""


def test_choices_that_do_not_partition_are_reported(faultline, tmp_path, ranges):
    option = categories(
        tmp_path, "# sizes\ncategory size\n  small: start <= 0\n  mid: start in (0, 1)\n  huge: start > 99\n"
    )
    warnings = faultline("rules", ranges, option).stderr
    assert 'categories.txt:2: in "size", 24 tests match no choice, such as t40' in warnings
    assert "8 tests match several choices (the first counts), such as t24" in warnings
    assert 'categories.txt:5: in "size", no test takes the choice "huge"' in warnings


@pytest.mark.parametrize(
    "line,message",
    [
        (
            "whether strat > 1",
            "no such column: strat; put a text in single quotes, or use one of: start, end",
        ),
        ('whether "strat" > 1', "no such column"),
        ("whether start >", "syntax error"),
        ("value max(start)", "misuse of aggregate"),
        ("whether test_name regexp '('", "cannot evaluate test_name regexp '('"),
        (
            "value (with recursive r(n) as (select 1 union all select n from r) select max(n) from r)",
            "not authorized",
        ),
        ("category empty", "has no choices"),
        ("small: start < 1", 'expected "category NAME"'),
    ],
)
def test_a_bad_category_is_named_with_its_line(faultline, tmp_path, ranges, line, message):
    error = faultline.error("rules", ranges, categories(tmp_path, f"value start\n{line}\nvalue start + 1\n"))
    assert "categories.txt:2: " in error
    assert message in error


def test_relations_are_derived_from_raw_columns(faultline, ranges):
    assert conditions(faultline, ranges, "--derive") == ['start > "end"']


def test_a_sum_is_compared_with_its_neighbour(faultline, tmp_path):
    cases = itertools.product(range(1, 6), repeat=3)
    outcomes = {f"read(at={at}, count={count}, size={size})": at + count == size for at, count, size in cases}
    assert conditions(faultline, write_run(tmp_path / "run", outcomes)) == ["at + count = size"]


def test_keywords_are_derived_from_input_files(faultline, tmp_path, scripts):
    (tmp_path / "inputs/README").write_text("surplus")
    (tmp_path / "inputs/case1.out").write_text("what the test printed")
    assert conditions(faultline, scripts, "--inputs=inputs") == ["has(input, 'move <negative>')"]


def test_written_categories_give_the_same_result_and_are_never_overwritten(faultline, tmp_path, scripts):
    options = [scripts, "--inputs=inputs", "--tree", "--unpruned"]
    derived = faultline.json("rules", *options, "--write-categories=mine.txt")
    assert faultline.json("rules", *options, "--categories=mine.txt") == derived
    (tmp_path / "mine.txt").write_text("edited")
    assert "may hold your edits" in faultline.error("rules", *options, "--write-categories=mine.txt")
    assert (tmp_path / "mine.txt").read_text() == "edited"


def test_input_files_must_match_the_tests_one_to_one(faultline, tmp_path, scripts):
    (tmp_path / "inputs/case7.txt").rename(tmp_path / "inputs/case8.in")
    assert 'match the test "case8"' in faultline.error("rules", scripts, "--inputs=inputs")
    (tmp_path / "inputs/case8.in").unlink()
    assert "no input file for 1 of 150 tests" in faultline("rules", scripts, "--inputs=inputs").stderr
    assert "no file is named after a test" in faultline.error("rules", scripts, "--inputs=run")


def test_names_that_give_the_verdict_are_no_evidence(faultline, tmp_path):
    outcomes = {f"{'failing' if index < 20 else 'passing'}_{index}": index < 20 for index in range(60)}
    assert conditions(faultline, write_run(tmp_path / "run", outcomes)) == []


@pytest.mark.parametrize(
    "failing,passing,expected",
    [
        (["-2-5"], ["1-5", "2-7", "3-3", "9-12", "4-8"], "arg1 < 0"),
        (["7-3", "9-8"], ["1-5", "2-7", "8-30", "9-12", "4-8"], "arg1 > arg2"),
        ([""], ["a", "bc", "def", "gh"], "arg1 = ''"),
        (["naïve"], ["a", "bc", "definite", "gh"], "arg1 has a non-ASCII character"),
        (["None"], ["1", "2", "3", "40"], "kind(arg1) = none"),
        (["bc"], ["a", "de", "def", "gh", "ij"], None),
        (["5"], ["1", "2", "3", "8", "9", "12"], None),
    ],
)
def test_a_few_failures_are_contrasted_with_their_siblings(faultline, tmp_path, failing, passing, expected):
    outcomes = {f"t.py::test_f[{case}]": case in failing for case in passing + failing}
    outcomes |= {f"t.py::test_g[{case}]": False for case in passing + failing}
    found = faultline.json("rules", write_run(tmp_path / "run", outcomes))["rules"]
    summary = [(rule["condition"], rule["kind"], rule["tests"], rule["passing_compared"]) for rule in found]
    assert summary == ([(expected, "siblings", len(failing), len(passing))] if expected else [])


def test_failures_at_random_get_no_rule(faultline, tmp_path, scripts):
    draw = random.Random(2)
    for share in [0.02, 0.1, 0.3]:
        run = write_run(tmp_path / "noise", {f"case{index}": draw.random() < share for index in range(150)})
        assert conditions(faultline, run, "--inputs=inputs") == []


def test_space_is_predicted_from_its_raw_inputs(faultline, tmp_path, shared):
    subprocess.run(
        ["tar", "--zstd", "-xf", shared / "faults/space-inputs.tar.zst", "-C", tmp_path], check=True
    )
    validation = faultline.json("rules", shared / "faults/space/space-15f-full", "--inputs=inputs")[
        "cross_validation"
    ]
    assert min(validation["precision"], validation["recall"]) >= 0.95
