"""`faultline run` on Go. The expected lines are worked by hand from tests/data/go."""

import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT, Faultline
from runs import LAST, query, stored_tests, verdicts, write_files
from variants import edited, try_variants

PRICES = "prices/prices.go"


@pytest.fixture(scope="module", autouse=True)
def without_vet():
    """On a new machine it would analyse the standard library, which doubles the time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GOFLAGS", "-vet=off")
        yield


def lines(test):
    return {line for path, line in test.lines if not path.endswith("_test.go")}


def copy_shop(folder):
    return Faultline(Path(shutil.copytree(ROOT / "tests/data/go/shop", folder / "my shop")))


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    faultline = copy_shop(tmp_path_factory.mktemp("go"))
    faultline("run", "--timeout=1.5", "--reruns=0")
    return faultline


def test_each_case_has_its_own_verdict_and_lines(shop):
    assert {name: (test.verdict, lines(test)) for name, test in stored_tests(shop.folder / LAST).items()} == {
        "TestRows[0]": ("passed", {9, 10}),
        "TestRows[1]": ("passed", {9, 11, 12}),
        "TestRows[2]": ("failed", {9, 11, 14, 15, 4}),
        "TestParallel/cheap": ("passed", {27, 31, 32, 33}),
        "TestParallel/fair": ("passed", {27, 31, 32, 34, 35}),
        "TestPanic/one_item": ("failed", {19, 20}),
        "TestPanic/after": ("passed", set()),
        "TestData": ("passed", set()),
        "TestPolluter": ("passed", set()),
        "TestSkipped": ("skipped", set()),
        "FuzzLabel/seed#0": ("passed", {31, 32, 34, 37}),
        "Example": ("failed", {31, 32, 33}),
        "ends::TestEnds/spins": ("timeout", {6, 7}),
        "ends::TestEnds/quits": ("crashed", {12}),
        "ends::TestEnds/last": ("passed", set()),
        "ends::TestBurst": ("crashed", {16, 17, 18, 19, 22}),
        "ends::TestLock/left": ("failed", set()),
        "ends::TestLock/wanted": ("passed", set()),
    }


def test_failures_keep_their_words_stacks_and_values(shop):
    tests = stored_tests(shop.folder / LAST)
    panic = tests["TestPanic/one_item"]
    assert panic.message == "panic: runtime error: index out of range [1] with length 1"
    assert (panic.frames, panic.functions) == ([f"{PRICES}:20", "shop_test.go:42"], ["Last", "TestPanic"])
    ((output, file, line),) = query(
        shop.folder / LAST, "SELECT output, file, line FROM tests WHERE name = 'TestPanic/one_item'"
    )
    assert output.startswith("looking\npanic: ")
    assert (file, line) == ("shop_test.go", 40)

    row = tests["TestRows[2]"]
    assert (row.message, row.frames) == ("got 40", ["shop_test.go:19"])
    assert row.parameters == {"code": "'SALE'", "want": "45"}
    assert {(line, way) for _, line, way in row.branches} == {(9, 1), (11, 1)}
    assert tests["TestParallel/fair"].parameters == {"row": "9"}
    assert tests["Example"].message == "got:\ncheap\nwant:\nfree"
    assert tests["ends::TestBurst"].message == "panic: assignment to entry in nil map"
    assert tests["ends::TestBurst"].frames == ["ends/ends.go:19"]
    assert tests["ends::TestEnds/spins"].functions == ["Spin", "TestEnds"]
    assert ("Till.Open",) in query(shop.folder / LAST, "SELECT function FROM lines")

    rerun = subprocess.run(
        panic.command + " -v", shell=True, cwd=shop.folder, capture_output=True, text=True, check=False
    )
    assert [line.split()[-1] for line in rerun.stdout.splitlines() if line.startswith("=== RUN")] == [
        "TestPanic",
        "TestPanic/one_item",
    ]


def test_variants(shop):
    before = {path: path.read_bytes() for path in shop.folder.glob("[!.]*/*")}
    results = try_variants(
        shop,
        {"tests": ["TestRows[2]", "TestPanic"], "files": edited(shop, PRICES, "rebate = 10", "rebate = 5")},
        {"tests": ["TestData"], "files": {"testdata/rate": "8\n"}},
        {"tests": ["TestPolluter", "TestData"], "ordered": True},
        {"tests": ["TestData"], "files": edited(shop, PRICES, "len(prices)", "size(prices)")},
    )
    assert [result.verdicts for result in results] == [
        {"TestRows[2]": "passed", "TestPanic": "passed"},
        {"TestData": "failed"},
        {"TestPolluter": "passed", "TestData": "failed"},
        {},
    ]
    assert "undefined: size" in results[3].error
    assert {path: path.read_bytes() for path in before} == before


WORKSPACE = {
    "go.work": "go 1.18\nuse (\n./a\n./b\n)\n",
    "a/go.mod": "module a\ngo 1.18\n",
    "a/a.go": "package a\nfunc One() int { return 1 }\n",
    "a/two.go": "package a\nfunc Two() int { return 2 }\n",
    "a/a_test.go": """
        package a
        import "testing"
        func TestOne(t *testing.T) { t.Run("x", func(t *testing.T) { One() }) }
        func TestTwo(t *testing.T) { t.Run("x", func(t *testing.T) { if Two() != 2 { t.Error("two") } }) }
    """,
    "b/go.mod": "module b\ngo 1.18\n",
    "b/b_test.go": 'package b\nimport ("a"; "testing")\nfunc TestOne(t *testing.T) { a.One() }\n',
}


def test_a_workspace_in_shards_after_an_edit_and_with_a_module_that_does_not_build(faultline):
    write_files(faultline.folder, WORKSPACE)
    green = dict.fromkeys(["a::TestOne/x", "a::TestTwo/x", "b::TestOne"], "passed")
    for shard in ("1/2", "2/2"):
        faultline("run", "--shard", shard, "-o", shard[0])
    assert sorted([*verdicts(faultline.folder / "1"), *verdicts(faultline.folder / "2")]) == sorted(green)
    shutil.rmtree(faultline.folder / "1")
    shutil.rmtree(faultline.folder / "2")

    faultline("run", "--check")
    assert set(stored_tests(faultline.folder / LAST)["b::TestOne"].lines) == {
        ("a/a.go", 2),
        ("b/b_test.go", 3),
    }
    write_files(faultline.folder, {"a/two.go": "package a\nfunc Two() int { return 3 }\n"})
    faultline("run", "--affected", "--reruns=0")
    assert verdicts(faultline.folder / LAST) == {**green, "a::TestTwo/x": "failed"}

    write_files(faultline.folder, {"b/b.go": "package b\n\nvar x = absent\n"})
    faultline("run", "--check", "--reruns=0", status=1)
    assert (
        stored_tests(faultline.folder / LAST)["(the test command)"].message == "b/b.go:3: undefined: absent"
    )


START_UP = """
    package p
    var squares = build()
    var Name string
    var known = map[string]bool{}
    func build() []int {
        return []int{0, 1, 4}
    }
    func init() {
        Name = "p"
        register()
    }
    func register() { delete(known, "") }
    func Square(n int) int { return squares[n] }
"""


def test_start_up_counts_for_the_tests_that_read_what_it_made(faultline):
    tests = """
        package p_test
        import ("p"; "testing")
        func TestSquare(t *testing.T) { p.Square(1) }
        func TestName(t *testing.T) { t.Log(p.Name) }
    """
    write_files(faultline.folder, {"go.mod": "module p\ngo 1.18\n", "p.go": START_UP, "p_test.go": tests})
    faultline("run")
    assert {name: lines(test) for name, test in stored_tests(faultline.folder / LAST).items()} == {
        "TestSquare": {13, 2, 6, 10, 12},
        "TestName": {9, 10, 12},
    }


def test_the_rows_after_a_panic_still_run(faultline):
    source = "package p\nfunc Share(n int) int {\nif n < 0 {\nreturn 0\n}\nreturn 6 / n\n}\n"
    tests = """
        package p
        import "testing"
        func TestShare(t *testing.T) {
            for _, row := range []struct{ n, want int }{{2, 3}, {0, 0}, {-1, 0}, {0, 1}, {3, 9}, {1, 6}} {
                if Share(row.n) != row.want { t.Fatal("wrong") }
            }
        }
        func TestLast(t *testing.T) { Share(-1) }
    """
    write_files(faultline.folder, {"go.mod": "module p\ngo 1.18\n", "p.go": source, "p_test.go": tests})
    text = faultline("run").stdout
    assert '  At        p_test.go:5  if Share(row.n) != row.want { t.Fatal("wrong") }\n' in text
    assert {
        name: (test.verdict, lines(test)) for name, test in stored_tests(faultline.folder / LAST).items()
    } == {
        "TestShare[0]": ("passed", {3, 6}),
        "TestShare[1]": ("failed", {3, 6}),
        "TestShare[2]": ("passed", {3, 4}),
        "TestShare[3]": ("failed", {3, 6}),
        "TestShare[4]": ("failed", {3, 6}),
        "TestLast": ("passed", {3, 4}),
    }


def test_a_failure_that_only_the_probe_causes_passes_the_check(faultline):
    """The tests wait for each other, and so cannot take turns."""
    tests = """
        package p
        import ("testing"; "time")
        var line = make(chan int)
        func TestSend(t *testing.T) {
            t.Parallel()
            select { case line <- One(): case <-time.After(time.Second / 2): t.Fatal("alone") }
        }
        func TestReceive(t *testing.T) {
            t.Parallel()
            select { case <-line: case <-time.After(time.Second / 2): t.Fatal("alone") }
        }
    """
    source = "package p\nfunc One() int { return 1 }\n"
    write_files(faultline.folder, {"go.mod": "module p\ngo 1.18\n", "p.go": source, "p_test.go": tests})
    assert (
        "2 tests failed only under" in faultline("run", "--check", "--", "go", "test", "-parallel=2").stderr
    )


def test_parallel_tests_that_fail_only_together_fail_the_check(faultline):
    tests = """
        package p
        import ("testing"; "time")
        func use(t *testing.T, mode string) {
            t.Parallel()
            Set(mode)
            time.Sleep(time.Second / 5)
            if Mode != mode { t.Fatal("mode changed") }
        }
        func TestA(t *testing.T) { use(t, "a") }
        func TestB(t *testing.T) { use(t, "b") }
    """
    source = "package p\nvar Mode string\nfunc Set(mode string) { Mode = mode }\n"
    write_files(faultline.folder, {"go.mod": "module p\ngo 1.18\n", "p.go": source, "p_test.go": tests})
    faultline("run", "--check", "--", "go", "test", "-parallel=2", status=1)
    failure = stored_tests(faultline.folder / LAST)["(the test command)"]
    assert "side by side" in failure.message and "mode changed" in failure.message


@pytest.mark.parametrize(("wanted", "status"), [("100.0%", 0), ("50.0%", 1)])
def test_a_script_reads_its_own_coverage(faultline, wanted, status):
    script = f"go test -coverprofile cover.out ./... && go tool cover -func cover.out | grep {wanted}\n"
    tests = 'package p\nimport "testing"\nfunc TestOne(t *testing.T) { One() }\n'
    source = "package p\nfunc One() int { return 1 }\n"
    write_files(
        faultline.folder,
        {"go.mod": "module p\ngo 1.18\n", "p.go": source, "p_test.go": tests, "test.sh": script},
    )
    faultline("run", "--check", "--budget=0", "--", "sh", "test.sh", status=status)


def test_new_with_a_value_is_read(faultline):
    """Go 1.26 allows it. The file is for another system, so that any version of Go can test the package."""
    source = "package a\nfunc f() { _, _ = new(g(1, 2)), new([]int) }\n"
    write_files(faultline.folder, {name[2:]: text for name, text in WORKSPACE.items() if name[:2] == "a/"})
    write_files(faultline.folder, {"new_plan9.go": source})
    assert "no coverage" not in faultline("run").stderr


def test_a_panic_at_start_up_under_a_script(faultline):
    write_files(
        faultline.folder,
        {
            "go.mod": "module p\ngo 1.18\n",
            "test.sh": "go test -coverprofile cover.out ./...\n",
            "p.go": "package p\n\nfunc f() []int {\nvar none []int\nreturn none[:1]\n}\n",
            "a.go": "package p\nvar all = f()\n",
            "p_test.go": 'package p\nimport "testing"\nfunc TestNothing(t *testing.T) {}\n',
        },
    )
    faultline("run", "--check", "--reruns=0", "--", "sh", "test.sh", status=1)
    (test,) = stored_tests(faultline.folder / LAST).values()
    assert (test.verdict, lines(test), test.frames[0]) == ("crashed", {4, 5}, "p.go:5")
