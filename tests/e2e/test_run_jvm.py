"""`faultline run` on the JVM. The expected lines are worked by hand from tests/data/jvm."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from conftest import ROOT, Faultline
from runs import LAST, query, stored_tests, verdicts, write_files
from variants import edited, try_variants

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
    assert tests.pop("core/shop.PricesTest#flaky").verdict == flaky
    assert {name: test.verdict for name, test in tests.items() if test.verdict != "passed"} == {
        "core/shop.PricesTest#last": "failed",
        "core/shop.PricesTest$Broken": "failed",
        "core/shop.PricesTest#disabled": "skipped",
        "core/shop.PricesTest#assumed": "skipped",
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


def copy_shop(folder):
    return Faultline(Path(shutil.copytree(DATA / "shop", folder / "my shop")))


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    faultline = copy_shop(tmp_path_factory.mktemp("maven"))
    faultline("run", env=ENVIRONMENT)
    return faultline


def test_maven_modules_with_parallel_junit_4_and_5_and_testng(shop):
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


PRICES = "core/src/main/java/shop/Prices.java"
LASTS = [f"{module}/shop.PricesTest#last" for module in ("core", "junit4", "testng")]


def test_variants_are_built_and_run_without_maven(shop):
    def products():
        return {
            path: path.read_bytes()
            for path in shop.folder.glob("*/**/*")
            if path.is_file() and ".faultline" not in path.parts
        }

    before = products()
    mended = edited(shop, PRICES, "prices.length;", "prices.length - 1;")
    case = "core/shop.PricesTest#discount(int, String, int)[2]"
    group = "core/shop.PricesTest$Broken"
    results = try_variants(
        shop,
        {"tests": LASTS, "files": mended},
        {"tests": [LASTS[0], case], "files": edited(shop, PRICES, "- 10", "- 11")},
        {"tests": [group], "files": edited(shop, PRICES, "prices[index]", "index")},
        {"tests": LASTS[:1], "files": edited(shop, PRICES, "prices.length;", "prices.size;")},
        {"tests": LASTS[:1], "files": edited(shop, PRICES, "int last(", "int first(")},
        {"tests": LASTS[:1], "files": {"core/src/main/java/shop/Rates.java": None}},
        {
            "tests": LASTS[:1],
            "files": edited(shop, PRICES, "int price =", "spin(); int price ="),
            "timeout": 0.2,
        },
        {"tests": [LASTS[0], case], "files": edited(shop, PRICES, "int price =", "quit(false); int price =")},
        {"tests": LASTS[1:2], "files": mended, "cold": True},
    )
    assert [result.verdicts for result in results] == [
        dict.fromkeys(LASTS, "passed"),
        {LASTS[0]: "failed", case: "failed"},
        {group: "passed"},
        {},
        {},
        {},
        {LASTS[0]: "timeout"},
        {LASTS[0]: "crashed", case: "passed"},
        {LASTS[1]: "passed"},
    ]
    assert "Prices.java:14: error: cannot find symbol" in results[3].error
    assert "PricesTest.java:24: error: cannot find symbol" in results[4].error
    assert "Prices.java:20: error:" in results[5].error
    assert "mvn" not in (shop.folder / ".faultline/log").read_text()
    assert products() == before


def test_a_variant_of_a_build_script_is_built_by_maven(shop):
    name = "core/shop.PricesTest#argLine"
    (result,) = try_variants(
        shop,
        {"tests": [name], "files": edited(shop, "pom.xml", "EUR", "USD")},
        command=["mvn", "test", "-pl", "core"],
        env=ENVIRONMENT,
    )
    assert result.verdicts == {name: "failed"}


def test_a_module_that_does_not_compile_is_a_failure_beside_the_others(tmp_path):
    shop = copy_shop(tmp_path)
    broken = "junit4/src/test/java/shop/Broken.java"
    write_files(shop.folder, {broken: "package shop;\nclass Broken { int x = absent; }\n"})
    command = ["mvn", "test", "-pl", "core,junit4", "-Dtest=PricesTest#last"]
    shop("run", "--check", "--reruns=0", "--", *command, env=ENVIRONMENT, status=1)
    tests = stored_tests(shop.folder / LAST)
    assert tests["core/shop.PricesTest#last"].verdict == "failed"
    assert tests["(the test command)"].message == f"{broken}:2: cannot find symbol"


@pytest.mark.parametrize(("setting", "status"), [("true", 0), ("false", 1)])
def test_the_project_s_own_leniency_decides_the_check(tmp_path, setting, status):
    shop = copy_shop(tmp_path)
    pom = shop.folder / "pom.xml"
    pom.write_text(
        pom.read_text().replace("<argLine>", f"<testFailureIgnore>{setting}</testFailureIgnore><argLine>")
    )
    command = ["mvn", "test", "-pl", "core", "-Dtest=PricesTest#last"]
    shop("run", "--check", "--reruns=0", "--budget=0", "--", *command, env=ENVIRONMENT, status=status)
    assert verdicts(shop.folder / LAST) == {"core/shop.PricesTest#last": "failed"}


@pytest.fixture
def with_gradle():
    """An environment that has Gradle. Debian's is too old for JUnit 5, so it comes from conda-forge."""
    prefix = ROOT / "build/gradle"
    if not shutil.which("gradle") and not (prefix / "bin/gradle").exists():
        assert shutil.which("micromamba"), "install Gradle, or micromamba to fetch it"
        create = ["micromamba", "create", "--yes", "--quiet", "--no-deps", "--channel=conda-forge"]
        subprocess.run([*create, f"--prefix={prefix}", "gradle=9.3.1"], check=True)
    return {**os.environ, "PATH": f"{os.environ['PATH']}:{prefix}/bin", "JAVA_TOOL_OPTIONS": QUICK}


def test_gradle_subprojects(tmp_path, with_gradle):
    shop = copy_shop(tmp_path)
    with (shop.folder / "build.gradle").open("a") as script:
        script.write("project(':core') { test { ignoreFailures = true } }\n")
    shop("run", "--check", "--", "gradle", "--no-daemon", "test", env=with_gradle, status=1)
    assert (shop.folder / ".faultline/log").read_text().count("--init-script") == 1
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
        "isKilled": ("crashed", OPEN),
        "loops": ("timeout", spin),
        "runsTests": ("passed", LAST_ITEM),
        "threads": ("passed", {"Prices:34", "Prices:35"}),
    }
    assert tests["exits"].message == "the test called System.exit"
    assert tests["halts"].message == "the test called Runtime.halt"
    assert tests["loops"].functions[0] == "Prices.spin"
    assert tests["blocks"].functions[0] == "EndsTest.blocks"


BASKET = {
    "src/main/java/Limits.java": """
        interface Limits {
            int BASE = 3;
            int MOST = BASE * 3;
            int UNREAD = 0;
        }
    """,
    "src/main/java/Basket.java": """
        import java.util.*;
        class Basket implements Limits {
            static int made;
            final List<String> items = new ArrayList<>();
            Basket(long id) { made++; }
            double add(String item, int[] counts) {
                int total = items.size() + counts[0];
                if (total > MOST)
                    throw new IllegalStateException("full");
                items.add(item);
                return total / 2.0;
            }
            public String toString() { throw new Error(); }
        }
    """,
    "src/test/java/BasketTest.java": """
        import org.junit.*;
        @FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)
        public class BasketTest {
            @Test public void alone() { Assert.assertEquals(0, Basket.made); }
            @Test public void few() { new Basket(1).add("a\\tb", new int[] {1}); }
            @Test
            public void many() {
                System.out.println("filling");
                try { new Basket(2).add(null, new int[] {10}); }
                catch (IllegalStateException full) { throw new RuntimeException("wrapper", full); }
            }
        }
    """,
}


@pytest.fixture(scope="module")
def basket(tmp_path_factory):
    faultline = Faultline(tmp_path_factory.mktemp("basket"))
    write_files(faultline.folder, BASKET)
    compiler = f"javac -J{QUICK} -g -cp {JUNIT} -d out src/*/java/*.java"
    faultline("run", "--reruns=0", "--build", compiler, *junit("BasketTest"))
    return faultline


def test_a_failure_keeps_its_root_cause_output_and_place(basket):
    statement = "SELECT message, output, file, line FROM tests WHERE name = 'BasketTest#many'"
    ((message, output, file, line),) = query(basket.folder / LAST, statement)
    assert message == "java.lang.IllegalStateException: full\nWrapped in: java.lang.RuntimeException: wrapper"
    assert output.startswith("filling\njava.lang.RuntimeException: wrapper\n")
    assert (file, line) == ("src/test/java/BasketTest.java", 7)


def test_a_copied_constant_counts_for_the_tests_that_read_it(basket):
    tests = stored_tests(basket.folder / LAST)
    assert {line for line in lines(tests["BasketTest#many"]) if "Limits" in line} == {"Limits:2", "Limits:3"}
    assert lines(tests["BasketTest#alone"]) == set()


def test_variants_recompile_a_constant_s_readers_and_keep_an_order(basket):
    alone, few, many = (f"BasketTest#{name}" for name in ("alone", "few", "many"))
    raised = {"files": edited(basket, "src/main/java/Limits.java", "= 3", "= 4")}
    results = try_variants(
        basket, raised, raised, {"tests": [few, alone], "ordered": True}, command=junit("BasketTest")[1:]
    )
    assert [result.verdicts for result in results] == [
        dict.fromkeys([alone, few, many], "passed"),
        dict.fromkeys([alone, few, many], "passed"),  # static fields start afresh
        {few: "passed", alone: "failed"},
    ]


def test_watched_values(basket):
    source = "src/main/java/Basket.java"
    reads = [[7, ["items", "counts.length", "total"]], [8, ["total", "this", "made"]]]
    watches = [
        [source, "Basket.add", 6, 12, ["item", "counts"], reads],
        [source, "Basket.Basket", 5, 5, ["id"], []],
    ]
    (result,) = try_variants(basket, {"watches": watches}, command=junit("BasketTest")[1:])

    def visits(name):
        rows = [line.split("\t") for line in result.observed[f"BasketTest#{name}"].splitlines()]
        return [" ".join(row[:3] + row[4:]) for row in sorted(rows, key=lambda row: int(row[3]))]

    assert visits("few") == [
        "call 1 5 id i1",
        "return 1 5",
        r"call 0 6 item s3:a\tb counts c1:int[]",
        "line 0 7 items c0:ArrayList counts.length i1",
        "line 0 8 total i1 this oBasket made i1",
        "return 0 11 return f0.5",
    ]
    assert visits("many")[2] == "call 0 6 item n counts c1:int[]"
    assert visits("many")[-1] == "throw 0 6 throw oIllegalStateException"
    assert result.verdicts["BasketTest#few"] == "passed"


def test_a_class_loader_that_does_not_delegate(faultline):
    source = """
        import java.net.*;
        public class LoaderTest {
            static class Loner extends URLClassLoader {
                Loner() throws Exception { super(new URL[] {new java.io.File("out").toURI().toURL()}); }
                protected Class<?> loadClass(String name, boolean link) throws ClassNotFoundException {
                    return name.startsWith("java.") ? Class.forName(name) : findClass(name);
                }
            }
            @org.junit.Test public void loads() throws Exception {
                new Loner().loadClass("Plugin").getMethod("start").invoke(null);
            }
        }
    """
    plugin = "public class Plugin {\npublic static void start() {}\n}\n"
    write_files(faultline.folder, {"LoaderTest.java": source, "Plugin.java": plugin})
    faultline("run", "--check", "--build", f"javac -J{QUICK} -cp {JUNIT} -d out *.java", *junit("LoaderTest"))
    assert lines(stored_tests(faultline.folder / LAST)["LoaderTest#loads"]) == {"Plugin:2"}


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
