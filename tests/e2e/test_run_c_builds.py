"""A bare `run` finds and starts the tests as the project's own build would."""

import os

import pytest
from runs import LAST, stored_tests, verdicts, write_files

PROJECT = {
    "configure": "#!/bin/sh\necho '#define STEP 1' > config.h",
    "next.c": '#include "config.h"\nint next(int n) {\n    return n > 5 ? n : n + STEP;\n}\n',
    "tests/small.c": """
        int next(int), access(const char *, int);
        int main() { return next(1) != 2 || access("next.c", 0); }
        """,
    "tests/large.c": """
        int next(int), puts(const char *);
        int main() { return next(6) != 7 && puts("----------\\nnot 7\\n----------"); }
        """,
    "Makefile": """
        next.o:
        tests/large tests/small: next.o
        check: tests/large tests/small
        \ttests/small && tests/large
        """,
}


def test_the_programs_that_make_check_runs_are_the_tests(faultline, tmp_path):
    write_files(tmp_path, PROJECT)
    (tmp_path / "configure").chmod(0o755)
    faultline("run")
    assert verdicts(tmp_path / LAST) == {"tests/large": "failed", "tests/small": "passed"}
    assert stored_tests(tmp_path / LAST)["tests/large"].message == "not 7"
    assert not (tmp_path / "config.h").exists()

    script = {"Makefile": PROJECT["Makefile"] + "\tfalse", "next.c": "int next(int n) { return n + 1; }"}
    write_files(tmp_path, script)
    faultline("run", "--", "make", "check")
    assert "failed" in verdicts(tmp_path / LAST).values()


def test_a_library_of_objects_with_any_ending_is_instrumented(faultline, tmp_path):
    makefile = (
        "check: next.c\n\t$(CC) -fPIC -c -o next.sho next.c\n\t$(CC) -shared -o libnext.so next.sho\n"
        "\t$(CC) -o test_small tests/small.c -L. -lnext\n\tLD_LIBRARY_PATH=. ./test_small"
    )
    files = {name: PROJECT[name] for name in ("next.c", "tests/small.c")}
    write_files(tmp_path, {**files, "Makefile": makefile, "config.h": "#define STEP 1"})
    faultline("run", "--check")
    [test] = stored_tests(tmp_path / LAST).values()
    assert ("next.c", 3) in test.lines


def test_special_tests_are_not_switched_on_beside_the_plain_ones(faultline, tmp_path):
    script = """
        project(p NONE)
        enable_testing()
        option(P_BUILD_TESTS "" OFF)
        option(BUILD_INSTALLED_TESTS "" OFF)
        if(P_BUILD_TESTS)
          add_test(plain true)
        endif()
        if(BUILD_INSTALLED_TESTS)
          add_test(special false)
        endif()
        """
    write_files(tmp_path, {"CMakeLists.txt": script})
    faultline("run")
    assert verdicts(tmp_path / LAST) == {"plain": "passed"}


def test_paths_from_a_cmake_build_folder_lead_into_the_project(faultline, tmp_path):
    script = "project(p NONE)\nenable_testing()\nadd_test(reads cat ../data/input)\n"
    script += 'file(WRITE ${CMAKE_BINARY_DIR}/CTestCustom.cmake "set(CTEST_CUSTOM_PRE_TEST pwd)")'
    write_files(tmp_path, {"CMakeLists.txt": script, "data/input": ""})
    faultline("run")
    assert verdicts(tmp_path / LAST) == {"reads": "passed"}
    faultline("clean")
    assert (tmp_path / "data/input").exists()


def test_a_server_that_a_fixture_starts_serves_the_tests(faultline, tmp_path):
    script = """
        project(p NONE)
        enable_testing()
        add_test(starts sh -c "sleep 600 >/dev/null 2>&1 & echo $! > server")
        add_test(uses sh -c "sleep 0.1; grep sleep /proc/$(cat server)/cmdline")
        set_tests_properties(starts PROPERTIES FIXTURES_SETUP server)
        set_tests_properties(uses PROPERTIES FIXTURES_REQUIRED server)
        """
    write_files(tmp_path, {"CMakeLists.txt": script})
    faultline("run")
    assert verdicts(tmp_path / LAST) == {"starts": "passed", "uses": "passed"}


def test_the_build_keeps_to_its_copy_though_it_uses_pwd_and_the_store_is_a_link(faultline, tmp_path):
    project = tmp_path / "project"
    makefile = "next.o:\ncheck: next.o\n\t$(CC) -o $(PWD)/tests/test-header tests/small.c next.o"
    write_files(project, {**PROJECT, "Makefile": makefile, "config.h": "#define STEP 1"})
    (tmp_path / "disk").mkdir()
    (project / ".faultline").symlink_to(tmp_path / "disk")
    faultline("run", cwd=project, env={**os.environ, "PWD": str(project)})
    assert sorted(os.listdir(project / "tests")) == ["large.c", "small.c"]
    assert ("next.c", 3) in stored_tests(project / LAST)["tests/test-header"].lines


def test_cmake_products_that_go_among_the_sources_go_into_a_copy(faultline, tmp_path):
    script = """
        cmake_minimum_required(VERSION 3.14)
        project(p C)
        enable_testing()
        add_executable(large tests/large.c next.c)
        add_test(NAME large COMMAND large)
        """
    write_files(
        tmp_path, {**PROJECT, "CMakeLists.txt": script, "config.h": "#define STEP 1", "bin/large": "mine"}
    )
    faultline("run")
    script += "set_property(TARGET large PROPERTY RUNTIME_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR}/bin)"
    write_files(tmp_path, {"CMakeLists.txt": script})
    faultline("run")
    assert (tmp_path / "bin/large").read_text() == "mine"
    assert ("next.c", 3) in stored_tests(tmp_path / LAST)["large"].lines
    write_files(tmp_path, {"next.c": "int next(int n) { return n + 1; }"})
    faultline("run")
    assert verdicts(tmp_path / LAST) == {"large": "passed"}


def test_a_project_that_autoconf_configured_in_place_is_configured_anew_in_the_copy(faultline, tmp_path):
    write_files(tmp_path, {**PROJECT, "config.h": "#define STEP 1", "folder.mk": f"here = {tmp_path}"})
    (tmp_path / "Makefile").write_text(
        "include folder.mk\nall:\n\t$(CC) -o $(here)/test_a next.c tests/small.c"
    )
    (tmp_path / "config.status").write_text(f"#!/bin/sh\nac_pwd='{tmp_path}'\necho here = $PWD > folder.mk")
    (tmp_path / "config.status").chmod(0o755)
    faultline("run")
    assert verdicts(tmp_path / LAST) == {"test_a": "passed"}
    assert not (tmp_path / "test_a").exists()


MOCKING_TEST = """
    #include <stdlib.h>
    int next(int);
    char *getenv(const char *name) { abort(); }
    int __wrap_getpid(void) { abort(); }
    char *__wrap_realpath(const char *path, char *real) { abort(); }
    int __wrap_sigaction(int number, const void *to, void *from) { abort(); }
    int main() { return next(1) != 2; }
    """
NEXT = "int next(int n) {\n    return n ? n + 1 : *(volatile int *)0;\n}\n"


def test_the_probe_calls_no_mock(faultline, tmp_path):
    write_files(tmp_path, {"next.c": NEXT, "test.c": MOCKING_TEST})
    wraps = "-Wl,--wrap=getpid,-wrap,realpath -Xlinker --wrap -Xlinker sigaction"
    faultline("run", "--build", f"gcc test.c next.c {wraps} -o test")
    test = stored_tests(tmp_path / LAST)["test"]
    assert (test.verdict, test.lines["next.c", 2]) == ("passed", 1)


@pytest.mark.parametrize(
    "link", ["gcc -static", "gcc -static-pie", "clang -static", "gcc -fprofile-generate"]
)
def test_programs_end_and_crash_alike_however_they_are_linked(faultline, tmp_path, link):
    main = "int next(int), atoi(const char *);\nint main(int c, char **v) { return !next(atoi(v[1])); }"
    write_files(tmp_path, {"next.c": NEXT, "test.c": main, "n.csv": "test\n0\n1\n2\n3"})
    faultline("run", "--build", f"{link} test.c next.c -o test", "--table=n.csv", "--", "./test", "{test}")
    assert verdicts(tmp_path / LAST) == {"0": "crashed", "1": "passed", "2": "passed", "3": "passed"}
    assert stored_tests(tmp_path / LAST)["0"].frames == ["next.c:2", "test.c:2"]
