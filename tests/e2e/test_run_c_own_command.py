"""Rerun commands and `--check` follow the project's own build and test command."""

import subprocess

import pytest
from runs import LAST, stored_tests, verdicts, write_files

SOURCES = {
    "half.c": "int half(int n) {\n    if (n < 0)\n        return 0;\n    return n / 2;\n}\n",
    "tests/even.c": "int half(int);\nint main(void) { return half(4) != 2; }\n",
    "tests/negative.c": """
        #include <stdio.h>
        int half(int);
        int main(void) { return half(-4) != -2 && puts("expected -2"); }
        """,
}
CMAKE = """
    cmake_minimum_required(VERSION 3.16)
    project(half C)
    add_library(half half.c)
    link_libraries(half)
    enable_testing()
    """
PROJECTS = {
    "CMakeLists.txt": CMAKE
    + """
    option(HALF_TESTS "" OFF)
    if(HALF_TESTS)
      add_executable(negative EXCLUDE_FROM_ALL tests/negative.c)
      add_test(NAME negative COMMAND negative)
    endif()
    """,
    "meson.build": """
        project('half', 'c')
        test('negative', executable('negative', 'tests/negative.c', 'half.c'))
        """,
    "Makefile": """
        all: half.o
        check:
        \t$(CC) -o negative tests/negative.c half.o && ./negative
        """,
}


def rerun(test, folder):
    return subprocess.run(test.command, shell=True, cwd=folder, capture_output=True, text=True)


def check_rerun_sees_the_fix(test, folder):
    assert ".faultline" not in test.command
    before = rerun(test, folder)
    assert before.returncode != 0 and "expected -2" in before.stdout
    (folder / "half.c").write_text("int half(int n) { return n / 2; }\n")
    assert rerun(test, folder).returncode == 0


@pytest.mark.parametrize("script", PROJECTS)
def test_a_rerun_command_builds_and_runs_the_edited_code(faultline, tmp_path, script):
    write_files(tmp_path, {**SOURCES, script: PROJECTS[script]})
    faultline("run", "--budget=0", "--reruns=0")
    [test] = stored_tests(tmp_path / LAST).values()
    check_rerun_sees_the_fix(test, tmp_path)


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_test_that_fails_during_the_build_is_diagnosed(faultline, tmp_path, monkeypatch, generator):
    steps = """
    foreach(name even negative)
      add_executable(${name} tests/${name}.c)
      add_custom_command(TARGET ${name} POST_BUILD COMMAND ${name})
    endforeach()
    """
    monkeypatch.setenv("CMAKE_GENERATOR", generator)
    write_files(tmp_path, {**SOURCES, "CMakeLists.txt": CMAKE + steps})
    faultline("run", "--check", "--budget=0", status=1)
    assert verdicts(tmp_path / LAST) == {"even": "passed", "negative": "failed"}
    assert faultline.csv("locate")[0]["element"] == "half.c:3"
    test = stored_tests(tmp_path / LAST)["negative"]
    assert test.message == "expected -2"
    check_rerun_sees_the_fix(test, tmp_path)


def test_a_test_that_only_the_counters_break_leaves_the_gate_open(faultline, tmp_path):
    makefile = "check: tests/even\n\ttests/even\n\t! nm half.o | grep -v ' T half'\ntests/even: half.o\n"
    write_files(tmp_path, {**SOURCES, "Makefile": "all: half.o\n" + makefile})
    for _ in range(2):
        assert "without faultline's counters" in faultline("run", "--check", "--budget=0").stderr


def test_tests_that_clash_only_side_by_side_leave_the_gate_open(faultline, tmp_path):
    tests = """
    add_executable(even tests/even.c)
    foreach(name a b)
      add_test(${name} sh -c "./even && mkdir lock && sleep 0.4 && rmdir lock")
    endforeach()
    """
    write_files(tmp_path, {**SOURCES, "CMakeLists.txt": CMAKE + tests})
    assert "only side by side" in faultline("run", "--check", "--jobs=2").stderr


def test_a_private_folder_stays_private_in_the_copy_and_out_of_a_kept_run(faultline, tmp_path):
    write_files(tmp_path, {**SOURCES, "Makefile": PROJECTS["Makefile"], "keys/.env": "KEY=9f8e7d6c5b4a"})
    (tmp_path / "keys").chmod(0o700)
    faultline("run", "--reruns=0", "--budget=0", "-o", "kept")
    assert (tmp_path / ".faultline/work/copy/keys").stat().st_mode & 0o077 == 0
    assert [path.name for path in (tmp_path / "kept").iterdir()] == ["run.sqlite"]


def test_a_cmake_project_that_never_enables_its_tests_is_told_so(faultline, tmp_path):
    script = CMAKE.replace("enable_testing()", "add_test(NAME a COMMAND true)")
    write_files(tmp_path, {**SOURCES, "CMakeLists.txt": script})
    assert "never calls enable_testing()" in faultline.error("run")
