"""`import` on what the real tools write, against those tools' own reading of it."""

import json
import re
import shutil
import subprocess
import sys

import coverage
import pytest
from spectra import lines_of, stored, write

CLAMP = """\
#include <stdlib.h>
static int clamp(int x) {
    if (x < 0)
        return 0;
#if 0
    skipped();
#endif
    for (int i = 0; i < 3; i++) {
        if (x > 9) { x--; }
    }
    return x;
}
int main(int count, char **words) {
    return count > 1 && clamp(atoi(words[1])) > 9;
}
"""
INPUTS = {"low": "-1", "high": "50"}


def shell(folder, command):
    return subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    "export",
    [
        "gcov --json-format -b clamp.gcda && mkdir in/{0} && mv clamp.gcov.json.gz in/{0}",
        "gcov --json-format --stdout clamp.gcda > in/{0}.json",
        "lcov --quiet --capture --directory . --test-name {0} --rc lcov_branch_coverage=1 >> in/all.info",
        f"{sys.executable} -m gcovr --cobertura in/{{0}}.xml",
    ],
    ids=["gcov", "gcov-stdout", "lcov", "gcovr-cobertura"],
)
def test_gcc_coverage_equals_gcovs_text(faultline, export):
    write(faultline.folder, {"clamp.c": CLAMP, "in/r.csv": "test,exit\nlow,0\nhigh,1\n"})
    shell(faultline.folder, "gcc --coverage clamp.c -o clamp")
    expected = {}
    for name, argument in INPUTS.items():
        text = shell(faultline.folder, f"rm -f *.gcda; ./clamp {argument}; gcov --stdout clamp.gcda")
        expected[name] = lines_of("clamp.c", *re.findall(r"^ *\d+\*?: *(\d+):", text, re.MULTILINE))
        shell(faultline.folder, export.format(name))
    faultline("import", "in")
    assert stored(faultline) == {"low": ("PASSED", expected["low"]), "high": ("FAILED", expected["high"])}
    assert "clamp.c:4" in expected["low"] - expected["high"]


def test_llvm_json_equals_llvms_own_lines(faultline):
    write(faultline.folder, {"clamp.c": CLAMP, "r.csv": "test,exit\nlow,0\nhigh,1\n"})
    shell(faultline.folder, "clang -fprofile-instr-generate -fcoverage-mapping clamp.c -o clamp")
    for name, argument in INPUTS.items():
        export = "llvm-cov export clamp -instr-profile data"
        shell(
            faultline.folder,
            f"./clamp {argument}; llvm-profdata merge default.profraw -o data && "
            f"{export} > {name}.json && {export} -format lcov > {name}.info",
        )
    readings = []
    for ending in ("json", "info"):
        ranking = faultline.csv(
            "import", "r.csv", "--method=ochiai", *(f"{name}.{ending}" for name in INPUTS)
        )
        readings.append((ranking, stored(faultline)))
    assert readings[0] == readings[1]
    assert "clamp.c:9" in readings[0][1]["high"][1] - readings[0][1]["low"][1]


SHOP = "def price(count):\n    total = 5 * count\n    if count > 9:\n        total += 1\n    return total\n"
SHOP_TESTS = """\
import pytest, shop
@pytest.mark.parametrize("count", [1, 2, 10], ids=["a|b", "c::d.py::e", "many"])
def test_price(count):
    assert shop.price(count) == 5 * count
"""


def run_pytest(folder, command):
    write(folder, {"shop.py": SHOP, "tests/test_shop.py": SHOP_TESTS})
    environment = "COVERAGE_CORE=ctrace PYTEST_DISABLE_PLUGIN_AUTOLOAD=1"
    shell(folder, f"{environment} {sys.executable} -m {command} --junitxml=r.xml; test -f .coverage")


@pytest.mark.parametrize("branches", ["", "--cov-branch"])
def test_contexts_equal_coverage_pys(faultline, branches):
    run_pytest(faultline.folder, f"pytest -p pytest_cov --cov --cov-context=test {branches}")
    data = coverage.CoverageData(str(faultline.folder / ".coverage"))
    data.read()
    expected = {}
    for context in filter(None, data.measured_contexts()):
        data.set_query_context(context)
        lines = lines_of("shop.py", *data.lines(str(faultline.folder / "shop.py")))
        expected[context.removesuffix("|run")] = ("FAILED" if "many" in context else "PASSED", lines)
    diagnosis = faultline.json("import", ".coverage", "r.xml")
    assert stored(faultline) == expected and len(expected) == 3
    assert faultline.csv("locate", "--method=ochiai")[0]["element"] == "shop.py:4"
    assert diagnosis["bugs"][0]["rerun"] == "pytest 'tests/test_shop.py::test_price[many]'"


@pytest.mark.parametrize(
    "settings, message",
    [("", "it has no contexts"), ("dynamic_context = test_function", "merges the coverage")],
)
def test_a_database_that_would_rank_wrongly_is_refused(faultline, settings, message):
    write(faultline.folder, {".coveragerc": f"[run]\n{settings}\n"})
    more = "def test_one():\n    import shop; shop.price(1)\n"
    write(faultline.folder, {"tests/test_more.py": more})
    run_pytest(faultline.folder, "coverage run -m pytest")
    error = faultline.error("import", ".coverage", "r.xml")
    assert message in error and "--cov-context=test" in error


def test_jacoco_reports(faultline, root):
    shutil.copytree(root / "tests/data/jacoco", faultline.folder, dirs_exist_ok=True)
    functions = faultline.csv("import", ".", "--by=function", "--method=ochiai")
    assert stored(faultline) == {
        "small": ("PASSED", lines_of("shop/Fees.java", 5, 6, 9)),
        "large": ("FAILED", lines_of("shop/Fees.java", 5, 6, 7, 9, 13)),
    }
    assert "Fees.of" in functions[0]["element"]


def test_go_blocks_become_their_lines(faultline):
    source = "func F(x int) int {\n\tif x < 0 {\n\t\tx = 0\n"
    source += "\t} else if x > 9 {\n\t\t// note\n\t\tx = 9\n\t}\n\treturn x\n}\n"
    blocks = ["1.19,2.11", "2.11,4.3", "4.9,4.18", "4.18,7.3", "8.2,8.10"]

    def profile(*counts):
        return "mode: set\n" + "".join(f"x.org/m/p/f.go:{block} 1 {n}\n" for block, n in zip(blocks, counts))

    files = {
        "low.out": profile(1, 1, 0, 0, 1),
        "high.out": profile(1, 0, 1, 1, 1),
        "go.mod": "module x.org/m\n",
    }
    write(faultline.folder, {**files, "p/f.go": source, "r.csv": "test,exit\nlow,0\nhigh,1\n"})
    faultline("import", ".")
    assert stored(faultline) == {
        "low": ("PASSED", lines_of("p/f.go", 1, 2, 3, 8)),
        "high": ("FAILED", lines_of("p/f.go", 1, 2, 4, 6, 8)),
    }


def test_istanbul_statements_count_for_their_first_line(faultline):
    spans = {str(i): {"start": {"line": i + 1}, "end": {"line": 3, "column": None}} for i in range(3)}
    report = {"caf\u00e9.js": {"s": {"2": 7, "1": 0, "0": 1}, "statementMap": spans}}
    write(faultline.folder, {"a%2Fb.json": json.dumps(report), "r.tap": "not ok 1 - a/b\n1..1\n"})
    faultline("import", ".")
    assert stored(faultline) == {"a/b": ("FAILED", lines_of("caf\u00e9.js", 1, 3))}


def sample(faultline, shared, *paths):
    faultline("import", *(shared / "formats" / path for path in paths))
    return stored(faultline)


def test_c_samples(faultline, shared):
    run = sample(faultline, shared, "lcov")
    assert run == sample(faultline, shared, "gcov-json")
    assert run["fail"] == ("FAILED", lines_of("lib.c", 4, 5, 6, 7, 8, 9, 14))
    assert [outcome for outcome, _ in run.values()] == ["PASSED"] * 3 + ["FAILED"] * 2
    llvm = [
        sample(faultline, shared, f"llvm/fail.{ending}", "lcov/results.csv") for ending in ("json", "info")
    ]
    assert llvm[0] == llvm[1] and "lib.c:9" in llvm[0]["fail"][1]


@pytest.mark.parametrize("results", ["pytest-9.1.xml", "pytest-7.2.xml"])
def test_python_samples(faultline, shared, results):
    run = sample(faultline, shared, "coveragepy/lines-7.15.coverage", f"junit/{results}")
    assert run == sample(faultline, shared, "coveragepy-arcs", f"junit/{results}")
    assert run["tests/test_shop.py::test_fail_and_teardown"] == (
        "FAILED",
        lines_of("shop.py", 9, 10, 12, 13, 14, 26),
    )
    for trap, message in [("sysmon", "only to the first test"), ("test_function", "merges the coverage")]:
        folder = shared / "formats"
        assert message in faultline.error(
            "import", folder / f"coveragepy-trap-{trap}", folder / "junit" / results
        )


def test_javascript_and_go_samples(faultline, shared):
    assert sample(faultline, shared, "istanbul", "tap/node-20.tap")["boom"] == (
        "FAILED",
        lines_of("mid.js", 13, 17),
    )
    write(faultline.folder, {"r.csv": "test,exit\na_b,0\nbad,1\nhang,1\n"})
    run = sample(faultline, shared, "go-coverprofile", faultline.folder / "r.csv")
    assert run["bad"][1] - run["a_b"][1] == lines_of("example.com/m/m.go", 8, 9, 10)


@pytest.mark.parametrize(
    "results, covered, failing, passing",
    [
        ("junit/ctest-3.25.xml", "fail", 7, 7),
        ("junit/gtest-1.12.xml", "Mid.Fail", 2, 3),
        ("junit/junit-5.9.xml", "CalcTest.npe", 2, 2),
        ("junit/node-20.xml", "boom", 2, 2),
        ("tap/node-20.tap", "boom", 2, 2),
        ("tap/perl-test-more.tap", "b", 1, 2),
    ],
)
def test_samples_of_results(faultline, shared, results, covered, failing, passing):
    shutil.copy(shared / "formats/llvm/fail.info", faultline.folder / f"{covered}.info")
    diagnosis = faultline.json("import", f"{covered}.info", shared / "formats" / results)
    assert (diagnosis["failed"], diagnosis["passed"]) == (failing, passing)
    assert covered not in diagnosis["unexplained"] and len(diagnosis["unexplained"]) == failing - 1
