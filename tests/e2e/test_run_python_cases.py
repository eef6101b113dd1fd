"""What the Python probe tells of each test: its cases, its verdict and its failure."""

import os
import subprocess
import sys

import pytest
from pythons import PACKAGES, newer_python
from runs import LAST, covered_lines, lines, query, stored_tests, verdicts, write_files

LIBRARY = """
    def sign(n):
        if n < 0:
            return 1
        return 1

    def lookup(table):
        return table["key"]

    def fall_back():
        try:
            lookup({})
        except KeyError:
            return 1 // 0

    def wrap():
        try:
            lookup({})
        except KeyError as error:
            raise ValueError("wrapped") from error

    def double(n):
        '''Prose.

        >>> double(2)
        5
        '''
        return 2 * n
    """

TESTS = """
    import os, unittest, pytest, lib
    from hypothesis import example, given, settings, strategies

    class Signs(unittest.TestCase):
        def test_blocks(self):
            for n, word in (-1, "minus"), (1, "plus"), (2, os.environ["TOKEN"]):
                with self.subTest(n=n, word=word):
                    self.assertEqual(lib.sign(n), n // abs(n))

        @unittest.expectedFailure
        def test_expected(self):
            with self.subTest(1):
                self.fail()

    def test_fixture(subtests):
        for n in -1, 1:
            with subtests.test(n=n):
                assert lib.sign(n) == n

    @settings(derandomize=True, database=None, deadline=None)
    @given(strategies.integers())
    def test_examples(n):
        assert lib.sign(n) * n >= 0

    tries = []

    @pytest.mark.flaky(reruns=1)
    def test_retried():
        tries.append(1)
        assert len(tries) == 2

    def test_fall_back(): lib.fall_back()
    def test_wrap(): lib.wrap()
    def test_missing(absent): pass

    def test_colours():
        print("printed")
        assert "one" == "two"
    """


def test_cases_and_failures_under_pytest(faultline, tmp_path, monkeypatch):
    write_files(tmp_path, {"lib.py": LIBRARY, "test_it.py": TESTS, "test_broken.py": "import broken"})
    write_files(tmp_path, {"broken.py": "x = 1\ndef f(:"})
    monkeypatch.setenv("TOKEN", "hidden-" + "value")
    options = ["--color=yes", "--doctest-modules", "lib.py", "test_it.py", "test_broken.py"]
    faultline("run", "--reruns=0", "--budget=0", "--", PACKAGES / "bin/python", "-m", "pytest", *options)
    tests = {name.rpartition("test_")[2]: test for name, test in stored_tests(tmp_path / LAST).items()}
    covered = {name.rpartition("test_")[2]: ran for name, ran in covered_lines(faultline).items()}
    assert {name: test.verdict for name, test in tests.items() if test.verdict != "failed"} == {
        "blocks (n=1, word='plus')": "passed",
        "blocks (n=2 #3)": "passed",
        "expected": "skipped",
        "fixture (n=1)": "passed",
        "examples (example 1)": "passed",
        "retried": "flaky",
    }
    for name in ("blocks (n=-1, word='minus')", "fixture (n=-1)", "examples"):
        assert covered[name] == lines("lib.py", 2, 3)
    for name in ("blocks (n=1, word='plus')", "fixture (n=1)", "examples (example 1)"):
        assert covered[name] == lines("lib.py", 2, 4)
    assert "blocks" not in tests and "fixture" not in tests
    assert tests["examples"].parameters == {"n": "-1"}

    assert tests["fall_back"].frames == ["lib.py:13", "test_it.py:32"]
    assert tests["wrap"].frames == ["lib.py:7", "lib.py:17", "test_it.py:33"]
    assert tests["wrap"].message == "ValueError: wrapped\nCaused by KeyError: 'key'"
    assert tests["missing"].message.startswith("fixture 'absent' not found")
    assert tests["broken.py"].message.startswith("SyntaxError")
    assert covered["broken.py"] == lines("broken.py", 2)
    assert "\x1b" not in tests["colours"].message
    doctest = tests["lib.py::lib.double"]
    assert doctest.message.startswith("lib.py:24: Expected 5, Got 4")
    again = subprocess.run(doctest.command, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed" in again.stdout


HOSTILE = """
    import ast, inspect, os, subprocess, sys, unittest, unittest.mock as mock
    import lib

    class T(unittest.TestCase):
        def test_mocked(self):
            with mock.patch("builtins.open", mock.mock_open()), mock.patch("os.stat", side_effect=OSError):
                with mock.patch("os.path.realpath"), mock.patch("os.getcwd"):
                    import late
                    late.one()

        def test_cleared(self):
            with mock.patch.dict(os.environ, clear=True):
                subprocess.run([sys.executable, "-c", "import late"], check=True)
                self.assertEqual(subprocess.check_output(["/usr/bin/env"]), b"")

        def test_recompiled(self):
            names = {}
            exec(compile(ast.parse(inspect.getsource(lib.sign)), lib.__file__, "exec"), names)
            names["sign"](1)

        def test_prints(self):
            print("said by the test")
            self.fail()
    """


@pytest.mark.parametrize("is_newer", [False, True])
def test_the_probe_survives_its_host(faultline, tmp_path, is_newer):
    write_files(tmp_path, {"lib.py": LIBRARY, "late.py": "def one():\n    return 1", "test_it.py": HOSTILE})
    python = newer_python() if is_newer else sys.executable
    faultline("run", "--reruns=0", "--budget=0", "--", python, "-m", "unittest")
    assert covered_lines(faultline) == {
        "test_it.T.test_mocked": lines("late.py", 1, 2),
        "test_it.T.test_cleared": lines("late.py", 1),
        "test_it.T.test_recompiled": lines("lib.py", 1, 2, 4),
        "test_it.T.test_prints": set(),
    }
    assert [name for name, verdict in verdicts(tmp_path / LAST).items() if verdict != "passed"] == [
        "test_it.T.test_prints"
    ]
    assert "said by the test" in str(query(tmp_path / LAST, "SELECT output FROM tests"))


def test_a_test_that_only_the_probes_break_is_set_aside(faultline, tmp_path):
    tests = """
        import unittest, lib
        class T(unittest.TestCase):
            def test_it(self):
                lib.sign(1)
                self.assertLess(len(lib.sign.__code__.co_consts), 4)
        """
    write_files(tmp_path, {"lib.py": LIBRARY, "test_it.py": tests})
    faultline("run", "--budget=0", "--", sys.executable, "-m", "unittest")
    assert verdicts(tmp_path / LAST) == {
        "test_it.T.test_it": "flaky" if sys.version_info < (3, 12) else "passed"
    }


@pytest.mark.parametrize("can_fork", [True, False])
def test_the_process_for_reruns_starts_early_but_loads_no_tests(faultline, tmp_path, can_fork):
    files = {
        "lib.py": LIBRARY,
        "plugin.py": f"""
            import threading, time
            sleeper = threading.Thread(target=time.sleep, args=[600], daemon=True)
            sleeper.{"is_alive" if can_fork else "start"}()
            with open("events", "a") as events: events.write("plugin ")
            """,
        "conftest.py": "with open('events', 'a') as events: events.write('conftest ')",
        "test_it.py": """
            import lib, pathlib, time
            def test_first(): assert lib.sign(1) == 0
            def test_last():
                while pathlib.Path("events").read_text().count("plugin") < 2: time.sleep(0.01)
                time.sleep(0.2)
                assert pathlib.Path("events").read_text() == "plugin conftest plugin "
            """,
    }
    write_files(tmp_path, files)
    plugins = ["--disable-plugin-autoload", "-p", "plugin"]
    faultline("run", "--budget=0", "--jobs=2", "--", sys.executable, "-m", "pytest", *plugins)
    assert verdicts(tmp_path / LAST) == {
        "test_it.py::test_first": "failed",
        "test_it.py::test_last": "passed",
    }
    assert (tmp_path / "events").read_text().count("conftest") == 2


def test_a_retry_by_the_project_leaves_the_suite_green(faultline, tmp_path):
    tests = "import lib\nsigns = [1, -1]\ndef test_it(): assert lib.sign(1) == signs.pop()"
    write_files(tmp_path, {"lib.py": LIBRARY, "test_it.py": tests})
    plugins = ["--disable-plugin-autoload", "-p", "pytest_rerunfailures", "--reruns=1"]
    faultline("run", "--check", "--", PACKAGES / "bin/python", "-m", "pytest", *plugins)
    assert verdicts(tmp_path / LAST) == {"test_it.py::test_it": "flaky"}


@pytest.mark.parametrize("is_newer", [False, True])
def test_compiled_code_never_hides_a_quick_edit(faultline, tmp_path, is_newer):
    tests = "import unittest, lib\nclass T(unittest.TestCase):\n    def test_it(self): assert lib.one() == 1"
    python, source, second = (
        newer_python() if is_newer else sys.executable,
        tmp_path / "lib.py",
        1_700_000_000,
    )
    write_files(tmp_path, {"lib.py": "def one():\n    return 1", "test_it.py": tests})
    os.utime(source, (second, second))
    subprocess.run([python, "-m", "py_compile", source], check=True)
    os.utime(next(tmp_path.glob("__pycache__/lib.*")), (second, second + 0.25))
    source.write_text("def one():\n    return 2")
    os.utime(source, (second, second + 0.5))
    faultline("run", "--budget=0", "--", python, "-m", "unittest")
    assert verdicts(tmp_path / LAST) == {"test_it.T.test_it": "failed"}
