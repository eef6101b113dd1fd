"""`testability`, with the built-in model and with one that the user trains."""

import re
import shutil

import pytest

LEVELS = ["very low", "low", "mean", "high", "very high"]


@pytest.fixture
def data(root):
    return root / "tests/data/testability"


def test_the_hard_class_comes_first_with_its_reason(faultline, data):
    report = faultline.json("testability", "shop", cwd=data)
    hard, easy = report["classes"]
    assert (hard["class"], easy["class"], easy["level"]) == ("shop.net.Client", "shop.Price", "very high")
    assert hard["coverage"] < 0.5
    assert hard["reasons"][0]["line"] == 13
    assert "server for DriverManager.getConnection() in its constructor" in hard["reasons"][0]["text"]
    for rating in (hard, easy):
        assert 0 <= rating["low"] <= rating["coverage"] <= rating["high"] <= 1
        assert rating["level"] == LEVELS[sum(rating["coverage"] > bound for bound in (0.2, 0.4, 0.6, 0.8))]
    covered = sum(rating["coverage"] * rating["branches"] for rating in (hard, easy))
    assert report["project"]["coverage"] == pytest.approx(covered / report["project"]["branches"], abs=1e-4)
    assert [package["package"] for package in report["packages"]] == ["shop.net", "shop"]

    rows = faultline.csv("testability", "shop", cwd=data)
    assert [float(row["coverage"]) for row in rows] == [hard["coverage"], easy["coverage"]]
    assert "shop/net/Client.java:9" in faultline("testability", "shop", cwd=data).stdout


def test_worked_examples_of_branches_and_reasons(faultline, root):
    path = root / "tests/data/obstacles/Obstacles.java"
    ratings = sorted(faultline.json("testability", path)["classes"], key=lambda rating: rating["line"])
    expected = [
        (int(found[1]), [(line, found[2])] if found[2] else [])
        for line, text in enumerate(path.read_text().splitlines(), 1)
        if (found := re.search(r"// => (\d+) ?(.*)", text))
    ]
    assert expected == [
        (rating["branches"], [(why["line"], why["text"]) for why in rating["reasons"][:1]])
        for rating in ratings
    ]


def test_the_gate_fails_on_any_class_below_the_level(faultline, data):
    assert "1 class is below" in faultline("testability", data, "--fail-under=High", status=1).stderr
    faultline("testability", data / "shop/Price.java", "--fail-under=very-high")
    assert "choose from" in faultline.error("testability", data, "--fail-under=great")


def test_real_coverage_shows_where_tests_are_cheap(faultline, data, tmp_path):
    (cheap,) = faultline.json("testability", data, "--jacoco", data / "jacoco.xml")["cheapest_to_improve"]
    assert (cheap["class"], cheap["real_coverage"]) == ("shop.Price", 0.125)
    (tmp_path / "other.xml").write_text("<report/>")
    assert "covers none" in faultline.error("testability", data, "--jacoco=other.xml")


def test_a_model_trained_on_sources_is_used(faultline, data, tmp_path):
    """Its labels say the opposite of the built-in model's."""
    labels = ["project,class,branch_coverage"]
    for project in range(6):
        shutil.copytree(data / "shop", tmp_path / f"p{project}")
        labels += [f"p{project},shop.Price,0.1", f"p{project},shop.net.Client,0.9"]
    (tmp_path / "labels.csv").write_text("\n".join(labels))
    projects = [f"p{project}" for project in range(6)]
    faultline("train", *projects, "--labels=labels.csv", "--learner=tree", "--no-evaluation", "-o", "m")
    rows = faultline.csv("testability", data, "--model=m")
    assert [(row["class"], row["coverage"]) for row in rows] == [
        ("shop.Price", "0.1"),
        ("shop.net.Client", "0.9"),
    ]


def test_an_unfit_model_is_refused(faultline, data, root, tmp_path):
    table = root / "fuzz/corpus/labels/table.csv"
    faultline("train", table, "--learner=tree", "--no-evaluation", "-o", "m")
    assert "needs the feature 'x'" in faultline.error("testability", data, "--model=m")
    (tmp_path / "m").write_bytes((tmp_path / "m").read_bytes()[:-1])
    assert "damaged" in faultline.error("testability", data, "--model=m")
    assert "a testability model is needed" in faultline.error(
        "testability", data, "--model", root / "models/ranking.model"
    )


def test_the_built_in_model_is_small(root):
    assert (root / "models/testability.model").stat().st_size < 3_000_000
