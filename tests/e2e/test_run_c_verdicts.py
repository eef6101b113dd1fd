"""The project's own command decides between red and green, and its cases are found without rerunning them."""

import subprocess

import pytest
from runs import LAST, query, stored_tests, verdicts, write_files

HALF = """
    #define DIVISOR 2
    int half(int n) {
        if (n < 0)
            return 0;
        return n / DIVISOR;
    }
    """
HEAD = "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\nint half(int);\n"
TOOL = HEAD + 'int main(int c, char **v) { printf("%d\\n", half(atoi(v[1]))); }'
MACRO, WRONG, RIGHT = (("half.c", line) for line in (1, 4, 5))


def fails_when_rerun(test, folder):
    return subprocess.run(test.command, shell=True, cwd=folder, capture_output=True).returncode != 0


def test_cases_are_found_in_programs_and_scripts_under_make(faultline, tmp_path):
    programs = {
        "calls": """
            static void test_even(void) { assert(half(4) == 2); }
            static void test_negative(void) { assert(half(-4) == -2); }
            int main() { test_even(); test_negative(); }""",
        "tap": """
            int main() {
                printf("%s 1 - negative\\n# got 0\\n", half(-4) == -2 ? "ok" : "not ok");
                printf("ok 2 - even\\n", half(4));
                return puts("ok 3 - later # SKIP") > 0;
            }""",
        "colours": """
            int main() {
                printf("even... \\033[32m%s\\033[0m\\n", half(4) == 2 ? "ok" : "FAILED");
                printf("negative... \\033[31m%s\\033[0m\\n", half(-4) == -2 ? "ok" : "FAILED");
                return puts("1 test failed") > 0;
            }""",
    }
    makefile = """
        CC = /usr/bin/gcc
        CFLAGS = -O2 -w
        check: calls.run tap.run colours.run golden
        %.run: tests/%
        \t@$<
        tests/calls tests/tap tests/colours tool: half.o
        golden: tool
        \t@for n in 2 -2 6; do ./tool $$n > out; echo $$((n / 2)) | diff - out || bad=1; done; exit $$bad
        """
    sources = {f"tests/{name}.c": HEAD + text for name, text in programs.items()}
    write_files(tmp_path, {"half.c": HALF, "tool.c": TOOL, "Makefile": makefile, **sources})
    faultline("run", "--budget=0")
    tests = stored_tests(tmp_path / LAST)
    assert {name: (test.verdict, {MACRO, WRONG, RIGHT} & {*test.lines}) for name, test in tests.items()} == {
        "tests/calls: test_even": ("passed", {MACRO, RIGHT}),
        "tests/calls: test_negative": ("crashed", {WRONG}),
        "tests/tap: negative": ("failed", {WRONG}),
        "tests/tap: even": ("passed", {MACRO, RIGHT}),
        "tests/tap: later": ("skipped", set()),
        "tests/colours: even": ("passed", {MACRO, RIGHT}),
        "tests/colours: negative": ("failed", {WRONG}),
        "tool 2": ("passed", {MACRO, RIGHT}),
        "tool -2": ("failed", {WRONG}),
        "tool 6": ("passed", {MACRO, RIGHT}),
    }
    assert "Assertion `half(-4) == -2' failed" in tests["tests/calls: test_negative"].message
    assert tests["tests/tap: negative"].message == "not ok 1 - negative\n# got 0"
    assert tests["tests/colours: negative"].message == "negative... FAILED"
    assert tests["tool -2"].message == "1c1\n< -1\n---\n> 0"
    assert all(fails_when_rerun(test, tmp_path) for test in tests.values() if test.command)

    names = []
    for shard in ("1/2", "2/2"):
        faultline("run", "--shard", shard)
        names += verdicts(next((tmp_path / ".faultline").glob(f"**/{shard[0]}-of-2/run.sqlite")).parent)
    assert sorted(names) == sorted(tests)


def test_automakes_results_are_the_verdicts(faultline, tmp_path):
    script = '#!/bin/sh\ntest "$(./tool {})" = {}'
    files = {
        "configure.ac": "AC_INIT(p, 1)\nAM_INIT_AUTOMAKE(foreign)\nAC_PROG_CC\nAC_OUTPUT(Makefile)",
        "Makefile.am": """
            bin_PROGRAMS = tool
            tool_SOURCES = tool.c half.c
            check_PROGRAMS = known helper
            TESTS = even.sh negative.sh known idle.sh
            XFAIL_TESTS = known
            """,
        "even.sh": script.format(4, 2),
        "negative.sh": script.format(-4, -2),
        "idle.sh": "#!/bin/sh",
        **dict.fromkeys(["known.c", "helper.c"], "int main() { return 1; }"),
    }
    write_files(tmp_path, {"half.c": HALF, "tool.c": TOOL, **files})
    for path in tmp_path.glob("*.sh"):
        path.chmod(0o755)
    faultline("run", "--budget=0")
    expected = {"even.sh": "passed", "negative.sh": "failed", "known": "skipped", "idle.sh": "passed"}
    assert verdicts(tmp_path / LAST) == expected
    failure = stored_tests(tmp_path / LAST)["negative.sh"]
    assert WRONG in failure.lines and RIGHT not in failure.lines and fails_when_rerun(failure, tmp_path)


OVERFLOW = "int overflows(int a, int b) {\n    int sum = a + b;\n    return b > 0 && sum < a;\n}"
INLINE = "inline int one(void) { return 1; }\nint overflows(int a, int b) { return one(); }"


@pytest.mark.parametrize(
    ("flags", "source", "status"),
    [
        ("-O2", OVERFLOW, 1),
        ("-O2 -fwrapv", OVERFLOW, 0),
        ("-O2", INLINE, 0),
        ("-Wall -Werror", "int overflows(int a, int b) { int unused; return 1; }", 1),
    ],
)
def test_the_projects_own_flags_decide(faultline, tmp_path, flags, source, status):
    main = "int overflows(int, int);\nint main() { return !overflows(2147483647, 1); }"
    makefile = f"CFLAGS = {flags}\ntest_a: a.o\ncheck: test_a\n\t./test_a"
    write_files(tmp_path, {"a.c": source, "test_a.c": main, "Makefile": makefile})
    assert faultline("run", "--check", "--budget=0", status=status)


def test_the_copy_hides_no_edit_and_writes_through_no_link(faultline, tmp_path):
    project, disk = tmp_path / "project", tmp_path / "disk"
    makefile = """
        TESTS = $(patsubst %.c,out/%,$(wildcard test_*.c))
        out/%: %.c twice.o ../common/one.c
        \t$(CC) -o $@ $^
        check: $(TESTS) twice.o
        \tfor t in out/test_*; do $$t || exit; done
        """
    main = "int twice(int), one(void);\nint main() {{ return twice(one()) != {}; }}"
    sources = {"twice.c": '#include "k.h"\nint twice(int n) { return n * K; }', "k.h": "#define K 2"}
    write_files(
        project, {"Makefile": makefile, "test_a.c": main.format(2), "test_b.c": main.format(3), **sources}
    )
    write_files(tmp_path, {"disk/mine": "", "common/one.c": "int one(void) { return 1; }"})
    (project / "out").symlink_to(disk)
    run = ["run", "--check", "--budget=0"]
    faultline(*run, cwd=project, status=1)
    (project / "test_b.c").unlink()
    faultline(*run, cwd=project)
    write_files(project, {"k.h": "#define K 3"})
    faultline(*run, cwd=project, status=1)
    write_files(project, {"test_a.c": "int main() { oops }"})
    assert "oops" in faultline(*run, cwd=project, status=1).stderr
    assert [path.name for path in disk.iterdir()] == ["mine"]


def test_a_hang_under_make_leaves_its_stack_and_the_rest_goes_on(faultline, tmp_path):
    files = {
        "spin.c": "void spin(volatile int n) {\n    while (n);\n}",
        "spintest.c": "void spin(int);\nint main(int c, char **v) { spin(c - 1); }",
        "Makefile": "check: a b\na: spintest\n\t./$< forever\nb: spintest\n\t./$<\nspintest: spin.o",
    }
    write_files(tmp_path, files)
    faultline("run", "--timeout=1", "--budget=0")
    assert verdicts(tmp_path / LAST) == {"spintest forever": "timeout", "spintest": "passed"}
    assert stored_tests(tmp_path / LAST)["spintest forever"].frames[0] == "spin.c:2"
    assert query(tmp_path / LAST, "SELECT role FROM files WHERE path = 'spintest.c'") == [(1,)]


def test_a_secret_in_a_scripts_argument_is_not_stored(faultline, tmp_path, monkeypatch):
    monkeypatch.setenv("TOKEN", "hunter2-of-old")
    makefile = "tool: half.o\ncheck: tool\n\t@./tool 2 $$TOKEN && false"
    write_files(tmp_path, {"half.c": HALF, "tool.c": TOOL, "Makefile": makefile})
    faultline("run", "--budget=0")
    assert verdicts(tmp_path / LAST) == {"tool 2 ...": "failed"}
    assert b"hunter2" not in (tmp_path / LAST / "run.sqlite").read_bytes()


def test_a_script_alone_builds_and_tests_in_the_copy(faultline, tmp_path):
    script = """
        cd "$(git rev-parse --show-toplevel)" && cc tool.c half.c -o tool || exit
        for n in 2 -2; do
            [ $(./tool $n) = $((n / 2)) ] && echo "ok - of $n" || { echo "not ok - of $n"; bad=1; }
        done
        exit $bad
        """
    write_files(tmp_path, {"half.c": HALF, "tool.c": TOOL, "run.sh": script})
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    faultline("run", "--budget=0", "--", "sh", "run.sh")
    assert verdicts(tmp_path / LAST) == {"sh run.sh: of 2": "passed", "sh run.sh: of -2": "failed"}
    assert not (tmp_path / "tool").exists()


def test_the_steps_of_a_driver_are_not_cases(faultline, tmp_path):
    driver = """
        int n;
        void parse(char *word) { n = atoi(word); }
        void work(void) { n = half(n); }
        void compare(char *word) { if (n != atoi(word)) exit(1); }
        int main(int c, char **v) { parse(v[1]); work(); compare(v[2]); }"""
    makefile = "check: tests/drive\n\t$< 4 2\n\t$< -4 -2\ntests/drive: half.o"
    write_files(tmp_path, {"half.c": HALF, "tests/drive.c": HEAD + driver, "Makefile": makefile})
    faultline("run", "--budget=0")
    assert verdicts(tmp_path / LAST) == {"tests/drive 4 2": "passed", "tests/drive -4 -2": "failed"}


def test_cases_are_the_test_functions_however_deep_and_not_their_helpers(faultline, tmp_path):
    source = """
        static void (*list[2])(void);
        static int count;
        static void test_even(void) { assert(half(4) == 2); }
        static void test_odd(void) { assert(half(5) == 2); }
        static void add_test(void (*test)(void)) { list[count++] = test; }
        static void add_all(void) { add_test(test_even); add_test(test_odd); }
        static void call(int i) { list[i](); }
        static void call_each(void) { call(0); call(1); }
        static void run_tests(void) { add_all(); call_each(); }
        __attribute__((constructor)) static void test_registry(void) { count = 0; }
        int main() { run_tests(); return half(-1); }"""
    write_files(tmp_path, {"half.c": HALF, "tests/deep.c": HEAD + source})
    faultline("run", "--build=cc tests/deep.c half.c -o deep", "--", "./deep")
    tests = stored_tests(tmp_path / LAST)
    assert [name.partition(": ")[2] for name in tests] == ["test_even", "test_odd"]
    assert any(WRONG in test.lines for test in tests.values())  # it ran outside both


def test_very_many_checks_count_for_the_functions_that_make_them(faultline, tmp_path):
    source = """
        static void row(int n) {
            for (int i = 1; i <= 50; i++)
                printf("%s %d\\n", half(n) == n / 2 ? "ok" : "not ok", i);
        }
        int main() { for (int n = 27; n >= -2; n--) row(n); return 1; }"""
    write_files(tmp_path, {"half.c": HALF, "tests/rows.c": HEAD + source})
    faultline("run", "--budget=0", "--build=cc tests/rows.c half.c -o rows", "--", "./rows")
    assert [*verdicts(tmp_path / LAST).values()] == ["passed"] * 29 + ["failed"]


def test_a_start_whose_output_fails_in_the_next_has_not_passed(faultline, tmp_path):
    makefile = "check: tool\n\t./tool -8 > made.txt\n\t./tool 2 made.txt | diff - Makefile\ntool: half.o\n"
    write_files(tmp_path, {"half.c": HALF, "tool.c": TOOL, "Makefile": makefile})
    faultline("run", "--budget=0", "--reruns=0")
    [test] = stored_tests(tmp_path / LAST).values()
    assert test.verdict == "failed" and {WRONG, RIGHT} <= {*test.lines}
