"""`faultline run` on the JVM. The expected lines are worked by hand from tests/data/jvm."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from conftest import ROOT, Faultline
from runs import LAST, stored_tests

DATA = ROOT / "tests/data/jvm"
JUNIT = "/usr/share/java/junit4.jar"
QUICK = "-XX:TieredStopAtLevel=1"
ENVIRONMENT = {**os.environ, "MAVEN_OPTS": QUICK}

OPEN = {"Prices:30", "Prices:31"}
LAST_ITEM = {"Prices:14", "Prices:15"}
EMPTY_CODE = {"Prices:7", "Prices:8"}
SALE_CODE = {"Prices:7", "Prices:10"}


def lines(test):
    """Those outside the tests' own files, as "Class:line"."""
    return {f"{Path(path).stem}:{line}" for path, line in test.lines if not path.endswith("Test.java")}


def check_shop(tests, flaky):
    assert {name: test.verdict for name, test in tests.items() if test.verdict != "passed"} == {
        "core/shop.PricesTest#last": "failed",
        "core/shop.PricesTest$Broken": "failed",
        "core/shop.PricesTest#disabled": "skipped",
        "core/shop.PricesTest#assumed": "skipped",
        "core/shop.PricesTest#flaky": flaky,
        "junit4/shop.PricesTest#last": "failed",
        "junit4/shop.PricesTest#disabled": "skipped",
        "junit4/shop.PricesTest#assumed": "skipped",
        "testng/shop.PricesTest#last": "failed",
        "testng/shop.PricesTest#dependent": "skipped",
    }
    taxed = {"Prices:20", "Rates:4", "Rates:7"}
    assert {name: lines(test) for name, test in tests.items() if test.verdict == "passed"} == {
        "core/shop.PricesTest#argLine": set(),
        "core/shop.PricesTest#discount(int, String, int)[1]": EMPTY_CODE,
        "core/shop.PricesTest#discount(int, String, int)[2]": SALE_CODE,
        "core/shop.PricesTest#labels[1]": {"Prices:24", "Prices:25", "Prices:26"},
        "core/shop.PricesTest#taxedOnce": taxed,
        "core/shop.PricesTest#taxedTwice": taxed,
        "core/shop.PricesTest$Open#first": OPEN,
        "core/shop.PricesTest$Open#second": OPEN,
        "junit4/shop.DiscountTest#discount[0]": EMPTY_CODE,
        "junit4/shop.DiscountTest#discount[1]": SALE_CODE,
        "junit4/shop.PricesTest#idle": OPEN,
        "testng/shop.PricesTest#discount[0]": OPEN | EMPTY_CODE,
        "testng/shop.PricesTest#discount[1]": OPEN | SALE_CODE,
        "testng/shop.PricesTest#idle": OPEN,
    }


@pytest.fixture
def shop(tmp_path):
    return Faultline(Path(shutil.copytree(DATA / "shop", tmp_path / "my shop")))


def test_maven_modules_with_parallel_junit_4_and_5_and_testng(shop):
    shop("run", env=ENVIRONMENT)
    tests = stored_tests(shop.folder / LAST)
    check_shop(tests, flaky="flaky")
    assert lines(tests["core/shop.PricesTest$Broken"]) == LAST_ITEM

    thrown = tests["core/shop.PricesTest#last"]
    assert lines(thrown) == LAST_ITEM
    assert thrown.message.startswith("java.lang.ArrayIndexOutOfBoundsException")
    assert thrown.command.endswith(" -Dtest='shop.PricesTest#last'")
    for module, line in (("core", 24), ("junit4", 12), ("testng", 18)):
        test = tests[f"{module}/shop.PricesTest#last"]
        assert test.frames == [
            "core/src/main/java/shop/Prices.java:15",
            f"{module}/src/test/java/shop/PricesTest.java:{line}",
        ]
        assert test.functions == ["Prices.last", "PricesTest.last"]

    ways = [
        {way for path, line, way in tests[f"junit4/shop.DiscountTest#discount[{case}]"].branches if line == 7}
        for case in (0, 1)
    ]
    assert ways == [{1}, {0}]

    sale = {"code": "'SALE'", "expected": "40"}
    assert tests["core/shop.PricesTest#discount(int, String, int)[2]"].parameters == {
        "total": "50",
        **sale,
    }
    assert tests["junit4/shop.DiscountTest#discount[1]"].parameters == sale
    assert tests["testng/shop.PricesTest#discount[1]"].parameters == sale


@pytest.mark.skipif(not shutil.which("gradle"), reason="Gradle is not installed")
def test_gradle_subprojects(shop):
    shop("run", "--reruns=0", "--", "gradle", "--no-daemon", "test")
    tests = stored_tests(shop.folder / LAST)
    check_shop(tests, flaky="failed")
    assert (
        tests["junit4/shop.PricesTest#last"].command == "gradle :junit4:test --tests 'shop.PricesTest.last'"
    )


def compile_with_shop(folder, *tests):
    shutil.copytree(DATA / "shop/core/src/main", folder / "src/main")
    (folder / "src/test/java/shop").mkdir(parents=True, exist_ok=True)
    for test in tests:
        shutil.copy(DATA / test, folder / "src/test/java/shop")
    sources = folder.glob("src/**/*.java")
    subprocess.run(["javac", f"-J{QUICK}", "-g", "-cp", JUNIT, "-d", folder / "out", *sources], check=True)


def junit(*classes):
    return ["--", "java", QUICK, "-cp", f"out:{JUNIT}", "org.junit.runner.JUnitCore", *classes]


def test_abnormal_ends_keep_their_lines_and_the_other_tests_run(faultline):
    compile_with_shop(faultline.folder, "EndsTest.java", "SetUpExitsTest.java")
    faultline("run", "--timeout=1.5", "--reruns=0", *junit("shop.SetUpExitsTest", "shop.EndsTest"))
    tests = {
        name.removeprefix("shop.EndsTest#"): test
        for name, test in stored_tests(faultline.folder / LAST).items()
    }
    spin = {"Prices:38", "Prices:39"}
    assert {name: (test.verdict, lines(test)) for name, test in tests.items()} == {
        "shop.SetUpExitsTest": ("crashed", {"Prices:44", "Prices:47"}),
        "abandoned": ("failed", spin),
        "afterwards": ("passed", set()),
        "blocks": ("timeout", OPEN),
        "exits": ("crashed", {"Prices:44", "Prices:47"}),
        "halts": ("crashed", {"Prices:44", "Prices:45"}),
        "loops": ("timeout", spin),
        "runsTests": ("passed", LAST_ITEM),
        "threads": ("passed", {"Prices:34", "Prices:35"}),
    }
    assert tests["exits"].message == "the test called System.exit"
    assert tests["halts"].message == "the test called Runtime.halt"
    assert tests["loops"].functions[0] == "Prices.spin"
    assert tests["blocks"].functions[0] == "EndsTest.blocks"


def test_shards_split_the_tests(faultline):
    compile_with_shop(faultline.folder, "shop/junit4/src/test/java/shop/PricesTest.java")
    shards = []
    for shard in ("1/2", "2/2"):
        faultline("run", "--reruns=0", "--shard", shard, "-o", shard[0], *junit("shop.PricesTest"))
        with closing(sqlite3.connect(faultline.folder / shard[0] / "run.sqlite")) as database:
            shards.append([name.split("#")[1] for (name,) in database.execute("SELECT name FROM tests")])
    assert all(shards)
    assert sorted(shards[0] + shards[1]) == ["assumed", "disabled", "idle", "last"]


def test_a_method_too_large_for_branch_probes_keeps_its_lines(faultline):
    body = "".join(f"if (x == {i}) x += 2;\n" for i in range(1, 2800))
    (faultline.folder / "Big.java").write_text(f"class Big {{ static int f(int x) {{\n{body}return x; }} }}")
    (faultline.folder / "BigTest.java").write_text(
        "import org.junit.*; public class BigTest { @Test public void f() { Big.f(0); } }"
    )
    compiler = f"javac -J{QUICK} -cp {JUNIT} -d out Big.java BigTest.java"
    faultline("run", "--reruns=0", "--build", compiler, *junit("BigTest"))
    assert lines(stored_tests(faultline.folder / LAST)["BigTest#f"]) == {
        f"Big:{line}" for line in range(2, 2802)
    }


def test_a_command_that_runs_no_tests_is_an_error(faultline):
    assert "`java` ran no JUnit or TestNG test" in faultline.error("run", "--", "java", "-version")
    problem = faultline.error("run", "--", "java", "Absent")
    assert "`java` failed before any test ran" in problem
    assert "Could not find or load main class Absent" in problem
