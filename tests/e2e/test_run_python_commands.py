"""The Python runner finds the project's own command, and that command decides between red and green."""

import os
import subprocess
import sys
import textwrap

import pytest
from pythons import PACKAGES
from runs import LAST, covered_lines, lines, stored_tests, verdicts, write_files

QUICK = ["--reruns=0", "--budget=0"]
COMMAND_TEST = "(the test command)"
LIBRARY = "def half(n):\n    if n < 0:\n        return 0\n    return n // 2\n"


def cases_of(base):
    return f"""
        import {base.rpartition(".")[0]}, lib
        class Plus({base}):
            def test_it(self): self.assertEqual(lib.half(4), 2)
        class Minus({base}):
            def test_it(self): self.assertEqual(lib.half(-4), -2)
        """


GREEN = {"lib.py": LIBRARY, "test_it.py": cases_of("unittest.TestCase").replace("-2", "0")}
RED = {"lib.py": LIBRARY, "test_it.py": cases_of("unittest.TestCase")}
DJANGO = {
    "lib.py": LIBRARY,
    "test_it.py": cases_of("django.test.SimpleTestCase"),
    "settings.py": "SECRET_KEY = 'x'",
}
SCRIPT = """
    import os, sys, django.core.management
    os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
    if __name__ == "__main__":
        django.core.management.execute_from_command_line({})
    """
EXTRAS = '[project.optional-dependencies]\ntest = ["other>=1"]\ndev = [\n  "a[b]>=1",\n  "pytest",\n]\n'
LINES = {"test_it.Plus.test_it": lines("lib.py", 2, 4), "test_it.Minus.test_it": lines("lib.py", 2, 3)}


@pytest.fixture
def bare_python(tmp_path, monkeypatch):
    """Makes `python3` one without pytest, and returns the folder that is first in PATH."""
    folder = tmp_path / "tools"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    monkeypatch.setenv("PATH", f"{folder}/bin:/usr/bin:/bin")
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    return folder / "bin"


def rerun(folder, name):
    command = stored_tests(folder / LAST)[name].command
    return subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True).stderr


@pytest.mark.parametrize(
    "script, arguments", [("manage.py", "sys.argv"), ("runtests.py", "['', 'test', *sys.argv[1:]]")]
)
def test_django_runs_through_the_projects_script(faultline, tmp_path, monkeypatch, script, arguments):
    write_files(tmp_path, {**DJANGO, script: SCRIPT.format(arguments)})
    monkeypatch.setenv("VIRTUAL_ENV", str(PACKAGES))
    faultline("run", *QUICK)
    assert covered_lines(faultline) == LINES
    output = rerun(tmp_path, "test_it.Minus.test_it")
    assert "0 != -2" in output and "Ran 1 test" in output


def test_djangos_workers_keep_their_lines_apart_and_may_crash(faultline, tmp_path):
    crash = "import os, unittest\nclass Crash(unittest.TestCase):\n    def test_it(self): os._exit(1)"
    write_files(tmp_path, {**DJANGO, "manage.py": SCRIPT.format("sys.argv"), "test_more.py": crash})
    faultline("run", *QUICK, "--", PACKAGES / "bin/python", "manage.py", "test", "--parallel", "2")
    assert covered_lines(faultline) == {**LINES, "test_more.Crash.test_it": set()}
    assert verdicts(tmp_path / LAST)["test_more.Crash.test_it"] == "crashed"


def test_tox_is_used_and_each_of_its_runs_is_kept(faultline, tmp_path, bare_python):
    commands = "  python -m unittest\n  python -m unittest test_it.Plus\n"
    # In CI, tox would list the packages with pip, which this environment lacks.
    commands += "list_dependencies_command = python -V\n"
    settings = "[tox]\nskipsdist = true\n[testenv]\nsetenv = PYTHONPATH = code\nignore_errors = true\n"
    files = {"code/lib.py": LIBRARY, "test_it.py": RED["test_it.py"]}
    write_files(tmp_path, {**files, "tox.ini": f"{settings}commands =\n{commands}"})
    (bare_python / "tox").symlink_to(PACKAGES / "bin/tox")
    faultline("run", *QUICK, env={**os.environ, "VIRTUALENV_NO_SEED": "1"})
    assert verdicts(tmp_path / LAST) == {
        "test_it.Minus.test_it": "failed",
        "test_it.Plus.test_it": "passed",
        "test_it.Plus.test_it #2": "passed",
    }
    assert covered_lines(faultline)["test_it.Minus.test_it"] == lines("code/lib.py", 2, 3)
    assert "0 != -2" in rerun(tmp_path, "test_it.Minus.test_it")


@pytest.mark.parametrize(
    "lock, tool, words",
    [("uv.lock", "uv", "run --frozen --extra dev python"), ("poetry.lock", "poetry", "run python")],
)
def test_a_lock_file_names_the_environments_manager(faultline, tmp_path, bare_python, lock, tool, words):
    write_files(tmp_path, {**RED, lock: "", "pyproject.toml": EXTRAS})
    script = f'#!/bin/sh\necho "$@" > called\nshift {len(words.split())}\nexec python3 "$@"\n'
    (bare_python / tool).write_text(script)
    (bare_python / tool).chmod(0o755)
    faultline("run", *QUICK)
    assert (tmp_path / "called").read_text() == f"{words} -m unittest discover\n"
    assert covered_lines(faultline) == LINES


def test_tests_that_cannot_start_get_no_diagnosis(faultline, tmp_path, bare_python):
    write_files(tmp_path, {**RED, "lib.py": "import not_installed"})
    error = faultline.error("run", *QUICK)
    assert "could not start" in error and "No module named 'not_installed'" in error
    faultline("run", "--check", *QUICK, status=1)
    write_files(tmp_path, {"conftest.py": ""})
    assert "need pytest" in faultline.error("run", *QUICK)


@pytest.mark.parametrize(
    "more, words",
    [("&& python3 -c 'raise OSError(\"step two\")'", "OSError: step two"), ("; kill -ABRT $$", "Aborted")],
)
def test_a_failure_outside_the_tests_is_a_failure(faultline, tmp_path, more, words):
    write_files(tmp_path, GREEN)
    faultline(
        "run", "--check", *QUICK, "--", "sh", "-c", f"ulimit -c 0; python3 -m unittest {more}", status=1
    )
    assert words in stored_tests(tmp_path / LAST)[COMMAND_TEST].message
    faultline("run", "--check", *QUICK, "--", "sh", "-c", "python3 -m unittest && echo 'error: harmless'")
    assert COMMAND_TEST not in verdicts(tmp_path / LAST)


def test_a_fault_that_stops_the_start_is_diagnosed(faultline, tmp_path):
    write_files(tmp_path, {**GREEN, "conftest.py": "import lib", "lib.py": "A = 1\nB = A // 0"})
    option = "--basetemp=" + (secret := str(tmp_path / "from-the-environment"))
    command = ["--", sys.executable, "-m", "pytest", option]
    faultline("run", "--check", *QUICK, *command, status=1, env={**os.environ, "HIDDEN": secret})
    test = stored_tests(tmp_path / LAST)[COMMAND_TEST]
    assert test.message.startswith("ZeroDivisionError") and test.frames[0] == "lib.py:2"
    assert test.command.endswith('--basetemp="$HIDDEN"')


def test_a_script_without_a_framework_is_one_test(faultline, tmp_path):
    for argument, status in (4, 0), (-4, 1):
        write_files(
            tmp_path, {"lib.py": LIBRARY, "tests/check.py": f"import lib\nassert lib.half({argument})"}
        )
        command = ["--", sys.executable, "tests/check.py"]
        faultline("run", "--check", *QUICK, *command, status=status, env={**os.environ, "PYTHONPATH": "."})
        assert covered_lines(faultline) == {COMMAND_TEST: lines("lib.py", 1, 2, 4 - status)}


def test_a_django_app_is_run_with_the_settings_among_its_tests(faultline, tmp_path, bare_python):
    files = {"tests/settings.py": "OTHER = 1", "tests/test_settings.py": "INSTALLED_APPS = []"}
    write_files(tmp_path, {**files, "setup.py": ""})
    assert "-m django test --settings=tests.test_settings`" in faultline.error("run", *QUICK)


def test_a_command_that_passes_in_spite_of_its_tests_passes_the_check(faultline):
    write_files(faultline.folder, RED)
    command = ["--", "sh", "-c", "python3 -m unittest; true"]
    assert "passes although tests fail" in faultline("run", "--check", *QUICK, *command).stderr
    assert verdicts(faultline.folder / LAST)["test_it.Minus.test_it"] == "failed"
    for shard in ("1/2", "2/2"):
        faultline("run", "--shard", shard, *QUICK, *command)
    faultline("merge", "--check")


def test_pytest_is_given_a_lone_tests_module(faultline, tmp_path, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    write_files(tmp_path, {"lib.py": LIBRARY, "tests.py": "import lib\ndef test_it(): lib.half(2)"})
    faultline("run", *QUICK)
    assert verdicts(tmp_path / LAST) == {"tests.py::test_it": "passed"}


def test_the_environment_that_a_bare_run_finds_is_activated(faultline, tmp_path, bare_python):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / ".venv"], check=True)
    check = "import shutil\nassert shutil.which('python').endswith('/.venv/bin/python')\n"
    write_files(tmp_path, GREEN | {"test_it.py": check + textwrap.dedent(GREEN["test_it.py"])})
    faultline("run", "--check", *QUICK)
