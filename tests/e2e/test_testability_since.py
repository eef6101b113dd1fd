"""`testability --since`: only what a change has made harder to test."""

import json
import subprocess

import pytest
from spectra import write

OLD = """package shop;
class Old {
    long stamp() { return System.nanoTime(); }
    int due(long day) {
        long now = System.currentTimeMillis();
        return now > day ? 1 : 0;
    }
}
"""
PURE = "package shop;\nclass Pure {\n    int f(int n) { return n > 0 ? 1 : 0; }\n}\n"


@pytest.fixture
def git(faultline):
    def run(*words):
        command = ["git", "-c", "user.name=t", "-c", "user.email=t@localhost", *words]
        subprocess.run(command, cwd=faultline.folder, check=True, capture_output=True)

    write(
        faultline.folder,
        {"src/Old.java": OLD, "src/Pure.java": PURE, "app/job.py": "def f(n):\n    return n\n"},
    )
    run("init", "--initial-branch=main")
    run("add", ".")
    run("commit", "-m", "first")
    return run


def harder(faultline, *words, since="HEAD", **options):
    report = faultline.json("testability", "--since", since, *words, **options)
    return [(rating["class"], why["line"]) for rating in report["classes"] for why in rating["reasons"]]


def test_new_findings_alone_are_reported_and_fail_the_gate(faultline, git):
    extra = "        long first = System.currentTimeMillis(); if (first == day) return 2;\n        long now"
    files = {
        "src/Old.java": OLD.replace("        long now", extra),
        "app/job.py": "import random\ndef f(n):\n    return n + random.random()\n",
        "src/New.java": "package shop;\nclass New { boolean f() { return Math.random() > 0.5; } }",
    }
    write(faultline.folder, files)
    index = (faultline.folder / ".git/index").read_bytes()
    assert harder(faultline) == [("shop.Old", 5), ("shop.New", 2), ("job.f", 3)]
    assert harder(faultline, cwd=faultline.folder / "app") == [("job.f", 3)]
    gate = faultline("testability", "--since=HEAD", "--fail-if-harder", "--format=sarif", "app", status=1)
    [result] = json.loads(gate.stdout)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["region"] == {"startLine": 3}
    assert "1 class or function is harder" in gate.stderr
    assert (faultline.folder / ".git/index").read_bytes() == index


def test_code_that_only_moves_is_no_harder(faultline, git):
    stamp = "    long stamp() { return System.nanoTime(); }\n"
    renamed = "\n\n" + OLD.replace(stamp, "").replace("Old", "Renamed").replace("now", "time")
    (faultline.folder / "src/Old.java").unlink()
    write(faultline.folder, {"src/Renamed.java": renamed, "src/Pure.java": PURE[:-2] + stamp + "}"})
    assert "Nothing is harder" in faultline("testability", "--since=HEAD", "--fail-if-harder").stdout


def test_an_old_finding_that_decides_more_branches_is_reported(faultline, git):
    write(faultline.folder, {"src/Old.java": OLD.replace("? 1 : 0", "? 1 : day > 0 ? 2 : 0")})
    assert harder(faultline) == []
    write(faultline.folder, {"src/Old.java": OLD.replace("? 1 : 0", "? 1 : now > 0 ? 2 : 0")})
    assert harder(faultline) == [("shop.Old", 5)]


def test_a_branch_is_compared_with_where_it_left_the_revision(faultline, git):
    git("branch", "feature")
    write(faultline.folder, {"src/Old.java": "package shop;\nclass Old {}"})
    git("commit", "-am", "mend")
    git("checkout", "feature")
    assert harder(faultline, since="main") == []


def test_bad_usage_is_explained(faultline, git, tmp_path_factory):
    assert "git knows no revision 'nope'" in faultline.error("testability", "--since=nope")
    assert "needs --since" in faultline.error("testability", "--fail-if-harder")
    elsewhere = tmp_path_factory.mktemp("plain")
    write(elsewhere, {"Pure.java": PURE})
    assert "not in a git repository" in faultline.error("testability", "--since=HEAD", elsewhere)
