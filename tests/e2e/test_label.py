"""`label`: reading EvoSuite's and JaCoCo's reports, and driving EvoSuite."""

import shutil

import pytest

# Answers as EvoSuite does, with a coverage of a tenth of the seed, and fails on the class named in BROKEN.
FAKE_JAVA = """#!/bin/sh
echo "$4 $8" >> "$JAVA_HOME/calls"
case "$4" in $BROKEN) echo "cannot load $4"; exit 1;; esac
mkdir evosuite-report
printf 'TARGET_CLASS,BranchCoverage\\n%s,0.%s\\n' "$4" "$8" > evosuite-report/statistics.csv
"""


def coverage_of(rows):
    return {row["class"]: (float(row["branch_coverage"]), int(row["runs"])) for row in rows}


def test_repeated_runs_are_averaged_across_a_folder(faultline, tmp_path):
    header = "TARGET_CLASS,criterion,Coverage,Total_Goals\n"
    for name, rows in [("a", f"x.A,BRANCH,0.5,4\n{header}x.B,BRANCH,1.0,2\n"), ("b", "x.A,BRANCH,0.25,4\n")]:
        (tmp_path / name).mkdir()
        (tmp_path / name / "statistics.csv").write_text(header + rows)
    rows = faultline.csv("label", ".", "--project", "p")
    assert coverage_of(rows) == {"x.A": (0.375, 2), "x.B": (1, 1)}
    assert (rows[0]["project"], rows[0]["level"]) == ("p", "low")


def test_earlier_means_weigh_by_their_runs(faultline, tmp_path):
    (tmp_path / "l.csv").write_text("Class;Branch_Coverage;Runs\nA;100%;3\nA;0,2;1\n")
    assert coverage_of(faultline.csv("label", "l.csv")) == {"A": (0.8, 4)}


def test_jacoco_classes_count_with_their_inner_ones(faultline, root):
    rows = faultline.csv("label", root / "tests/data/testability/jacoco.xml")
    assert coverage_of(rows) == {"shop.Price": (0.125, 1), "shop.Tag": (0.75, 1), "shop.net.Client": (1, 1)}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("s.csv", "TARGET_CLASS,criterion,Coverage\nA,LINE;BRANCH,0.5\n", "s.csv:2: this coverage is of"),
        ("s.csv", "class,coverage\nA,0.5\nB,85\n", "s.csv:3: the coverage '85'"),
        ("s.csv", "name,size\nA,1\n", "holds no labels"),
        ("c.xml", "<coverage/>", "not a JaCoCo report"),
    ],
)
def test_other_figures_are_not_taken_for_branch_coverage(faultline, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    assert cause in faultline.error("label", name)


@pytest.fixture
def evosuite(tmp_path, root):
    """The arguments that label a copy of the sample with a stand-in for the JVM."""
    java = tmp_path / "jdk/bin/java"
    java.parent.mkdir(parents=True)
    java.write_text(FAKE_JAVA)
    java.chmod(0o755)
    (tmp_path / "evosuite.jar").touch()
    (tmp_path / "target/classes").mkdir(parents=True)
    shutil.copytree(root / "tests/data/testability/shop", tmp_path / "shop")
    return ["label", "shop", "--evosuite=evosuite.jar", "--java-home=jdk", "--runs=3", "--jobs=2"]


def test_only_failed_and_changed_classes_run_again(faultline, evosuite, tmp_path, monkeypatch):
    def calls():
        made = sorted((tmp_path / "jdk/calls").read_text().splitlines())
        (tmp_path / "jdk/calls").unlink()
        return made

    monkeypatch.setenv("BROKEN", "*Client")
    assert coverage_of(faultline.csv(*evosuite)) == {"shop.Price": (0.2, 3)}
    assert len(calls()) == 6
    monkeypatch.setenv("BROKEN", "none")
    assert coverage_of(faultline.csv(*evosuite)) == {"shop.Price": (0.2, 3), "shop.net.Client": (0.2, 3)}
    assert calls() == [f"shop.net.Client {seed}" for seed in (1, 2, 3)]
    with open(tmp_path / "shop/Price.java", "a") as source:
        source.write("// changed\n")
    faultline(*evosuite)
    assert calls() == [f"shop.Price {seed}" for seed in (1, 2, 3)]


def test_a_hopeless_set_up_stops_early_with_the_log(faultline, evosuite, tmp_path, monkeypatch):
    monkeypatch.setenv("BROKEN", "*")
    assert "--java-home" in faultline.error(*evosuite, "--runs=50")
    assert len((tmp_path / "jdk/calls").read_text().splitlines()) < 7
    assert "cannot load" in next((tmp_path / "evosuite-runs").glob("*.log")).read_text()
