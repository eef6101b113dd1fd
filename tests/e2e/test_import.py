"""`import`: how coverage is paired with results, which paths are kept, and what is refused."""

import gzip
import json
import os
import resource
import sqlite3
from pathlib import Path

import pytest
from spectra import lcov, lines_of, stored, write

RESULTS = "test,outcome\ngood,pass\nbad,fail\n"
EXPECTED = {"good": ("PASSED", lines_of("a.c", 1)), "bad": ("FAILED", lines_of("a.c", 1, 2))}


def junit(*cases):
    return f"<testsuite>{''.join(cases)}</testsuite>"


def imported(faultline, files, *options):
    write(faultline.folder / "in", files)
    return faultline("import", "in", *options).stderr, stored(faultline)


@pytest.mark.parametrize(
    "files",
    [
        {"all.info": lcov("a.c", [1], "good") + lcov("a.c", [1, 2], "bad")},
        {"good.info": lcov("a.c", [1]), "bad.info.gz": gzip.compress(lcov("./a.c", [1, 2]).encode())},
        {"good.info": lcov("a.c", [1], "project"), "bad.info": lcov("a.c", [1, 2], "project")},
        {"good/lcov.info": lcov("a.c", [1]), "bad/x.info": lcov("a.c", [1]), "bad/y.info": lcov("a.c", [2])},
        {"good/bad.info": lcov("a.c", [1]), "bad/bad.info": lcov("a.c", [1, 2])},
        {
            "all.info": "\ufeff"
            + (lcov("a.c", [1], "good") + lcov("a.c", [1, 2], "bad")).replace("\n", "\r\n")
        },
    ],
    ids=["inside", "file", "file-despite-one-name", "folder", "folder-despite-file", "windows"],
)
def test_coverage_is_named_inside_or_by_its_file_or_folder(faultline, files):
    assert (
        imported(faultline, {**files, "r.csv": RESULTS, "notes.txt": "other files are passed over"})[1]
        == EXPECTED
    )


@pytest.mark.parametrize(
    "table",
    [
        '\ufeff"Test";"Outcome"\r\n"good";"PASSED"\r\n;\r\n"bad";"Failed"\r\n',
        "Nightly results\n\nname\tseconds\tstatus\ngood\t0,5\tok\nbad\t1\terror\n",
        "test,exit\rgood,0\rbad,139.0\rleft out,77\r",
    ],
)
def test_tables_saved_by_a_spreadsheet_read_as_clean_ones(faultline, table):
    coverage = lcov("a.c", [1], "good") + lcov("a.c", [1, 2], "bad")
    assert imported(faultline, {"all.info": coverage, "r.csv": table})[1] == EXPECTED


@pytest.mark.parametrize(
    "file",
    [
        "org.x.CalcTest.adds()",
        "org.x.CalcTest#adds()",
        "CalcTest.adds",
        "org.x.CalcTest/adds()",
        "adds%28%29",
    ],
)
def test_each_spelling_of_a_name_matches(faultline, file):
    results = junit('<testcase classname="org.x.CalcTest" name="adds()"><failure/></testcase>')
    _, run = imported(faultline, {f"{file}.info": lcov("a.c", [1]), "r.xml": results})
    assert list(run.values()) == [("FAILED", {"a.c:1"})]


def test_a_name_that_lcov_mangled_gets_its_spelling_back(faultline):
    files = {"all.info": lcov("a.c", [1], "Mid_is_2"), "r.csv": "test,exit\nMid.is 2,1\n"}
    assert imported(faultline, files)[1] == {"Mid.is 2": ("FAILED", {"a.c:1"})}


def test_what_is_left_unmatched_is_reported(faultline):
    coverage = lcov("a.c", [1], "good") + lcov("a.c", [1, 2], "bad") + lcov("a.c", [3], "Lost")
    warnings, run = imported(faultline, {"all.info": coverage, "r.csv": RESULTS + "lost,fail\n"})
    assert run == {**EXPECTED, "lost": ("FAILED", set())}
    assert "1 coverage record matched no result, and will be left out:\n  Lost" in warnings
    assert "1 failing test matched no coverage, and cannot be explained:\n  lost" in warnings


@pytest.mark.parametrize("covered", [["T"], ["T/a", "T/b"]])
def test_a_parent_and_its_subtests_are_not_both_counted(faultline, covered):
    tap = "    ok 1 - a\n    not ok 2 - b\n    1..2\nnot ok 1 - T\n1..1\n"
    warnings, run = imported(
        faultline, {"r.tap": tap, **{f"{name}.info": lcov("a.c", [1]) for name in covered}}
    )
    assert list(run) == covered
    assert "matched no" not in warnings


def test_outcomes_of_junit_and_tap(faultline):
    xml = junit(
        '<testcase name="bad"/><testcase name="bad"><error message="in teardown"/></testcase>',
        '<testcase name="flaky"><flakyFailure message="once"/></testcase>',
        '<testcase name="todo"><skipped type="todo"/><failure/></testcase>',
        '<testcase name="off" status="disabled"/>',
        '<testcase name="subtests"><failure/><skipped/></testcase>',
        '<testsuite name="SetUp"><testcase name=""><failure/></testcase></testsuite>',
        '<testcase name="missing" status="notrun"><skipped message="Unable to find executable"/></testcase>',
    )
    tap = "1..6\nnot ok Lexer#skipSpace\nnot ok List #todos\n"
    tap += "ok 1 - a \\# b\nnot ok 2 - later # TODO x\nok 3 # SKIP\n"
    tap += "not ok 4 c\n  ---\n  log: |\n    ok 9\n  ...\n"
    _, run = imported(faultline, {"bad.info": lcov("a.c", [1]), "r.xml": xml, "r.tap": tap})
    outcomes = {name: outcome for name, (outcome, _) in run.items()}
    failures = [
        "c",
        "bad",
        "missing",
        "subtests",
        "SetUp.(outside any test)",
        "Lexer#skipSpace",
        "List #todos",
    ]
    assert outcomes == {"a # b": "PASSED", **dict.fromkeys(failures, "FAILED")}
    diagnosis = faultline.json("locate")
    assert (diagnosis["skipped"], diagnosis["flaky"]) == (["later", "3", "todo", "off"], ["flaky"])


def test_only_the_projects_own_source_is_ranked(faultline):
    paths = [faultline.folder / "src/a.c", "tests/check.c", "/usr/include/stdio.h", "vendor/z.c", "gen/b.c"]
    files = {"bad.info": "".join(lcov(path, [1]) for path in paths), "r.csv": RESULTS}
    _, run = imported(faultline, files, "--include=vendor", "--exclude=gen")
    assert run["bad"][1] == {"src/a.c:1", "vendor/z.c:1"}


def test_paths_from_another_machine_lose_their_common_folder(faultline):
    paths = ["/ci/test/app/src/a.c", "/ci/test/app/lib/b.c", "/usr/include/stdio.h"]
    _, run = imported(faultline, {"bad.info": "".join(lcov(path, [1]) for path in paths), "r.csv": RESULTS})
    assert run["bad"][1] == {"src/a.c:1", "lib/b.c:1"}


def test_the_result_does_not_depend_on_the_threads(faultline):
    files = {f"t{i}.info": lcov(f"f{i % 7}.c", range(40 - i, 60)) for i in range(40)}
    write(
        faultline.folder / "in",
        {**files, "r.csv": "test,exit\n" + "".join(f"t{i},{i % 3}\n" for i in range(40))},
    )
    runs = [faultline.json("import", "in", env={**os.environ, "OMP_NUM_THREADS": n}) for n in "14"]
    assert runs[0] == runs[1]


BOMB = (
    '<!DOCTYPE testsuite [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>'
    '<testsuite><testcase name="&b;"/></testsuite>'
)
STATEMENTS = {"a.js": {"statementMap": {"0": {"start": {"line": 1}}}, "s": {"0": 1}}}


@pytest.mark.parametrize(
    "text, message",
    [
        (lcov("a.c", [1, 2])[:-14], "bad.x:4: the file is truncated"),
        (lcov("a.c", [1, 2])[:-16], "bad.x:4: 'DA:2,' is no lcov entry"),
        (lcov("a.c", [10**12]), "past the limit"),
        ("mode: set\na.go:1.1,2.1 1 1\na.go:3.1,4", "bad.x:3: a block should read"),
        ("mode: set\na.go:1.1,9000000.1 1 1\n", "longer than the limit"),
        ('{"gcc_version": "12",\n"files": [{"lines": [{"count": 1', "bad.x:2: the JSON is truncated"),
        ('{"data": [{"files": [{"filename": "a.c", "summary": {}}]}]}', "without --summary-only"),
        ('{"data": [{"x": ' + "[" * 10000, "nested more deeply"),
        (json.dumps(STATEMENTS)[:-2], "the JSON is truncated"),
        (json.dumps({"a.ts": {**STATEMENTS["a.js"], "inputSourceMap": {}}}), "nyc report"),
        (
            '<report><package name="a"><sourcefile name="A.java">\n<line nr="1"',
            "bad.x:2: the XML is truncated",
        ),
        ('<coverage><class filename="a.c"><line number="x"/>', "'number' should be a whole number"),
        ("<testsuite>\n<testcase name='a'>", "bad.x:2: the XML is truncated"),
        (BOMB, "declares entities"),
        (BOMB.replace("testsuite", "coverage"), "declares entities"),
        ("ok 1 - a\nok 2 - b\n", "there is no plan"),
        ("1..3\nok 1\n", "3 tests are planned and 1 reported"),
        ("1..3\nok 1\nBail out! no database\n", "bad.x:3: the suite bailed out"),
        ("test,result\na,pass\nb,1\n", "bad.x:3: '1' is no outcome"),
        (gzip.compress(lcov("a.c", range(1, 999)).encode())[:-40], "truncated"),
        (b"SQLite format 3\0" + bytes(100), "the database is truncated, damaged"),
        (b"\x01\xc0\xc0\x10\x07", "jacococli report"),
        ("", "the file is empty"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_bad_input_is_refused_and_nothing_is_stored(faultline, text, message):
    write(faultline.folder, {"bad.x": text, "good.info": lcov("a.c", [1]), "r.csv": RESULTS})
    assert message in faultline.error("import", "bad.x", "good.info", "r.csv")
    assert not (faultline.folder / ".faultline").exists()


@pytest.mark.parametrize(
    "files, message",
    [
        ({"good.info": lcov("a.c", [1])}, "none of the files tells which tests failed"),
        ({"r.csv": RESULTS}, "none of the files holds coverage"),
        ({"lcov.info": lcov("a.c", [1]), "r.csv": RESULTS}, "no coverage has the name of a test"),
        ({"bad.info": lcov("tests/a.c", [1]), "r.csv": RESULTS}, "name yours with --include"),
        (
            {
                "t.info": lcov("a.c", [1]),
                "r.xml": junit(*(f'<testcase classname="{c}" name="t"/>' for c in "AB")),
            },
            "'t' fits both 'A.t' and 'B.t'",
        ),
    ],
)
def test_files_that_do_not_make_a_run_are_refused(faultline, files, message):
    write(faultline.folder / "in", files)
    assert message in faultline.error("import", "in")


def test_running_out_of_memory_is_an_error_and_no_crash(faultline):
    write(faultline.folder, {"bad.info.gz": gzip.compress(b"SF:" + b"a" * 10**6) * 200, "r.csv": RESULTS})
    if b"libasan" in Path(faultline.program).read_bytes():
        limit = {
            "env": {**os.environ, "ASAN_OPTIONS": "max_allocation_size_mb=8:allocator_may_return_null=1"}
        }
    else:
        limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (100 << 20, 100 << 20))}
    assert "error: out of memory" in faultline.error("import", "bad.info.gz", "r.csv", **limit)


def write_contexts(path, contexts):
    with sqlite3.connect(path) as database:
        database.executescript(
            "create table file(id integer primary key, path);"
            "create table context(id integer primary key, context);"
            "create table line_bits(file_id, context_id, numbits);"
            "create table arc(file_id, context_id, fromno, tono);"
            "insert into file values (1, 'a.py')"
        )
        for number, (name, lines) in enumerate(contexts.items()):
            bits = sum(1 << line for line in lines).to_bytes(64, "little")
            database.execute("insert into context values (?, ?)", (number, name))
            database.execute("insert into line_bits values (1, ?, ?)", (number, bits))
    database.close()


@pytest.mark.parametrize("workers", [1, 2])
def test_first_hit_contexts_are_refused_unless_trusted(faultline, workers):
    write_contexts(faultline.folder / "c", {f"t{i}|run": [1 + i // workers] for i in range(30)})
    write(faultline.folder, {"r.csv": "test,exit\n" + "".join(f"t{i},{i % 2}\n" for i in range(30))})
    assert "COVERAGE_CORE=ctrace" in faultline.error("import", "c", "r.csv")
    faultline("import", "c", "r.csv", "--trust-contexts")
    assert stored(faultline)["t0"] == ("PASSED", {"a.py:1"})


def test_a_static_context_is_no_part_of_the_name(faultline):
    write_contexts(
        faultline.folder / "c", {"ci": [9], "ci|good|run": [1], "ci|bad|setup": [1], "ci|bad|run": [2]}
    )
    write(faultline.folder, {"r.csv": RESULTS})
    faultline("import", "c", "r.csv")
    assert stored(faultline) == {"good": ("PASSED", {"a.py:1"}), "bad": ("FAILED", lines_of("a.py", 1, 2))}
