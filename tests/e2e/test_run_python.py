"""The Python runner under pytest and unittest, against hand-worked lines and against coverage.py."""

import shutil
import subprocess
import sys
from pathlib import Path

import coverage
import pytest
from pythons import interpreter, newer_python
from runs import covered_lines, lines, query, stored_tests, verdicts, write_files

MINORS = range(9, 15)


@pytest.fixture(params=["bytecode", "monitoring"])
def pytest_command(request, monkeypatch):
    """pytest under a Python of each kind of probe. It is pure Python, so any of them can borrow ours."""
    python = newer_python() if request.param == "monitoring" else interpreter(11) or sys.executable
    monkeypatch.setenv("PYTHONPATH", str(Path(pytest.__file__).parents[1]))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return ["--", python, "-m", "pytest"]


LIBRARY = """
    import ctypes, os, time

    def sign(n):
        if n < 0:
            return -1
        return 1

    def connect():
        return "connection"

    def disconnect():
        return None

    def divide(a, b):
        return a // b

    def crash():
        ctypes.string_at(0)
        return 0

    def vanish():
        os._exit(3)

    def hang():
        while True:
            time.sleep(0.01)

    double = lambda n: 2 * n
    """


def run(faultline, folder, tests, *arguments, **files):
    write_files(folder, {"lib.py": LIBRARY, "test_it.py": tests, **files})
    done = faultline("run", "--method=ochiai", *arguments)
    shorten = lambda by_name: {name.rpartition("test_")[2]: value for name, value in by_name.items()}  # noqa: E731
    return shorten(stored_tests(folder / ".faultline/last")), shorten(covered_lines(faultline)), done.stderr


OUTCOMES = """
    import enum, os, pytest, lib

    class Colour(enum.Enum):
        RED = 1

    class Loud:
        def __repr__(self): raise SystemExit

    @pytest.fixture(scope="module")
    def connection():
        yield lib.connect()
        lib.disconnect()

    @pytest.fixture
    def broken():
        lib.divide(1, 0)

    @pytest.mark.parametrize(
        "n, extra", [(-2, "a\\tb"), (0, [Colour.RED, None]), (3, Loud())], ids=["minus", "zero", "plus"]
    )
    def test_sign(n, extra):
        assert lib.sign(n) == (n > 0) - (n < 0)

    def test_first(connection): pass
    def test_set_up(broken): pass
    def test_nothing(): pass
    def test_hot(): [lib.double(n) for n in range(100)]
    def test_still_hot(): lib.double(1)

    @pytest.mark.skip
    def test_skip(): pass
    @pytest.mark.xfail
    def test_xfail(): lib.divide(1, 0)
    @pytest.mark.xfail(strict=True)
    def test_strict(): lib.sign(1)

    def test_flaky():
        first = not os.path.exists("seen")
        open("seen", "w").close()
        assert not first

    def test_last(connection): pass
    """


def test_outcomes_parameters_and_fixtures(faultline, tmp_path, pytest_command):
    files = {"test_unloadable.py": "import lib\nlib.divide(1, 0)"}
    tests, covered, _ = run(faultline, tmp_path, OUTCOMES, *pytest_command, "-x", **files)
    assert {name: test.verdict for name, test in tests.items() if test.verdict != "passed"} == {
        "sign[zero]": "failed",
        "set_up": "failed",
        "strict": "failed",
        "unloadable.py": "failed",
        "skip": "skipped",
        "xfail": "skipped",
        "flaky": "flaky",
    }
    assert covered["sign[minus]"] == lines("lib.py", 4, 5)
    assert covered["sign[zero]"] == covered["sign[plus]"] == lines("lib.py", 4, 6)
    assert covered["first"] == covered["last"] == lines("lib.py", 9)
    assert covered["set_up"] == covered["unloadable.py"] == lines("lib.py", 15)
    assert covered["hot"] == covered["still_hot"] == lines("lib.py", 28)
    assert covered["nothing"] == set()

    assert tests["sign[minus]"].parameters == {"n": "-2", "extra": r"'a\tb'"}
    assert tests["sign[zero]"].parameters == {"n": "0", "extra": "[RED, None]"}
    assert tests["sign[plus]"].parameters == {"n": "3", "extra": "<Loud>"}
    assert tests["set_up"].frames == ["lib.py:15", "test_it.py:16"]
    assert tests["set_up"].message.startswith("ZeroDivisionError")
    alone = subprocess.run(
        tests["sign[zero]"].command, shell=True, cwd=tmp_path, capture_output=True, text=True
    )
    assert " 1 failed in " in alone.stdout


ELSEWHERE = """
    import multiprocessing, subprocess, sys, threading, pytest, lib

    @pytest.fixture(scope="module")
    def pool():
        with multiprocessing.get_context("fork").Pool(1) as pool:
            yield pool

    def test_thread():
        thread = threading.Thread(target=lib.connect)
        thread.start()
        thread.join()

    def test_script():
        subprocess.run([sys.executable, "tool.py"], env={"LANG": "C"}, check=True)

    def test_pool_first(pool): pool.map(lib.sign, [1])
    def test_pool_second(pool): pool.map(lib.sign, [1, -1])
    def test_crash(): lib.crash()
    def test_exit(): lib.vanish()
    def test_hang(): lib.hang()
    def test_after(): lib.sign(1)
    """


def test_threads_subprocesses_and_abnormal_ends(faultline, tmp_path, pytest_command):
    files = {
        "tool.py": "import helper\nif helper.ready():\n    pass\nelse:\n    print()",
        "helper.py": "def ready():\n    return 1",
    }
    tests, covered, _ = run(
        faultline, tmp_path, ELSEWHERE, "--timeout=3", "--reruns=0", *pytest_command, **files
    )
    assert covered == {
        "thread": lines("lib.py", 9),
        "script": lines("tool.py", 1, 2, 3) | lines("helper.py", 1, 2),
        "pool_first": lines("lib.py", 4, 6),
        "pool_second": lines("lib.py", 4, 5, 6),
        "crash": lines("lib.py", 18),
        "exit": lines("lib.py", 22),
        "hang": lines("lib.py", 25, 26),
        "after": lines("lib.py", 4, 6),
    }
    assert [tests[name].verdict for name in ("crash", "exit", "hang", "after")] == [
        "crashed",
        "crashed",
        "timeout",
        "passed",
    ]
    assert "Segmentation fault" in tests["crash"].message
    assert tests["crash"].frames == ["lib.py:18", "test_it.py:18"]
    assert tests["hang"].frames[0] in lines("lib.py", 25, 26)


def test_xdist_with_a_worker_that_crashes(faultline, tmp_path):
    source = """
        import lib
        def test_a(): lib.sign(1)
        def test_b(): lib.crash()
        def test_c(): assert lib.sign(-1) > 0
        """
    tests, covered, _ = run(
        faultline, tmp_path, source, "--", sys.executable, "-m", "pytest", "-n2", "--junitxml=out.xml"
    )
    assert {name: test.verdict for name, test in tests.items()} == {
        "a": "passed",
        "b": "crashed",
        "c": "failed",
    }
    assert covered == {"a": lines("lib.py", 4, 6), "b": lines("lib.py", 18), "c": lines("lib.py", 4, 5)}
    assert "test_a" in (tmp_path / "out.xml").read_text()


def test_lines_equal_those_of_pytest_cov_beside_us(faultline, tmp_path, root, monkeypatch):
    shutil.copytree(root / "tests/data/python", tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("COVERAGE_CORE", "ctrace")
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    monkeypatch.setenv("PYTEST_ADDOPTS", "--cov=. --cov-context=test --cov-report=")
    faultline("run")
    data = coverage.CoverageData(str(tmp_path / ".coverage"))
    data.read()
    assert {Path(path).name for path in data.measured_files()} == {"constructs.py", "test_constructs.py"}
    ours = covered_lines(faultline)
    assert len(ours) > 10
    for name, covered in ours.items():
        data.set_query_context(f"{name}|run")
        assert covered == lines("constructs.py", *data.lines(str(tmp_path / "constructs.py"))), name


TRACE = """
import sys, unittest, constructs
for test in unittest.defaultTestLoader.loadTestsFromName("test_constructs.Constructs"):
    seen = set()
    def trace(frame, event, _):
        if event == "line" and frame.f_globals is vars(constructs):
            seen.add(frame.f_lineno)
        return trace
    sys.settrace(trace)
    test.run()
    sys.settrace(None)
    print(test.id(), *seen)
"""


@pytest.mark.parametrize("minor", MINORS)
def test_lines_equal_the_interpreters_own_trace(faultline, tmp_path, root, minor):
    python = interpreter(minor) or pytest.skip("no such Python is installed")
    shutil.copytree(root / "tests/data/python", tmp_path, dirs_exist_ok=True)
    traced = subprocess.run([python, "-c", TRACE], cwd=tmp_path, capture_output=True, text=True, check=True)
    expected = {
        name: lines("constructs.py", *numbers)
        for name, *numbers in map(str.split, traced.stdout.splitlines())
    }
    if minor == 9:
        # As an exception leaves a block, this tracer reports the block's last line, which did not run.
        expected["test_constructs.Constructs.test_suppressed"].remove("constructs.py:59")
    for _ in "cold", "cached":
        faultline("run", "--", python, "-m", "unittest")
        assert covered_lines(faultline) == expected
    assert set(verdicts(tmp_path / ".faultline/last").values()) == {"passed"}


@pytest.mark.parametrize("minor", [9, 10, 11, 14])
def test_branch_outcomes_tell_apart_tests_with_equal_lines(faultline, tmp_path, minor):
    python = interpreter(minor) or pytest.skip("no such Python is installed")
    tests = "import unittest, pick\nclass T(unittest.TestCase):\n" + "".join(
        f"    def test_{name}(self): pick.pick({value})\n" for name, value in zip("abc", (0, 1, 2))
    )
    write_files(
        tmp_path, {"pick.py": "def pick(n):\n    return 'some' if n else 'none'", "test_it.py": tests}
    )
    faultline("run", "--", python, "-m", "unittest")
    run = tmp_path / ".faultline/last"
    a, b, c = query(run, "SELECT lines, branches FROM tests ORDER BY name")
    assert a[0] == b[0]
    assert a[1] != b[1] == c[1]
    assert query(run, "SELECT lines.line, ordinal FROM branches JOIN lines ON lines.id = branches.line") == [
        (2, 0),
        (2, 1),
    ]


UNITTEST = """
    import unittest, lib

    class Shared(unittest.TestCase):
        @classmethod
        def setUpClass(cls): lib.connect()
        def test_one(self): pass
        def test_subtests(self):
            for n in 0, 1:
                with self.subTest(n): self.assertEqual(lib.sign(n), n)
        @unittest.expectedFailure
        def test_expected(self): lib.divide(1, 0)
        @unittest.skip("")
        def test_skipped(self): pass

    class Broken(unittest.TestCase):
        @classmethod
        def setUpClass(cls): lib.divide(1, 0)
        def test_never(self): pass
    """


def test_unittest_is_used_where_pytest_is_absent(faultline, tmp_path, monkeypatch):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / ".venv"], check=True)
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    files = {"site/sitecustomize.py": "open('customized', 'w').close()"}
    tests, covered, errors = run(faultline, tmp_path, UNITTEST, **files)
    assert errors == ""
    assert {name: test.verdict for name, test in tests.items()} == {
        "one": "passed",
        "subtests (0)": "failed",
        "subtests (1)": "passed",
        "expected": "skipped",
        "skipped": "skipped",
        "it.Broken)": "failed",
    }
    assert covered == {
        "one": lines("lib.py", 9),
        "subtests (0)": lines("lib.py", 4, 6, 9),
        "subtests (1)": lines("lib.py", 4, 6, 9),
        "it.Broken)": lines("lib.py", 15),
    }
    assert tests["one"].command == ".venv/bin/python -m unittest test_it.Shared.test_one"
    assert (tmp_path / "customized").exists()


def test_unittest_keeps_tests_of_one_id_apart_and_can_rerun_them(faultline, tmp_path):
    tests = """
        import unittest, lib
        class T(unittest.TestCase):
            n = 0
            def test_sign(self): self.assertEqual(lib.sign(self.n), self.n)
        def load_tests(loader, tests, pattern):
            first, second = T("test_sign"), T("test_sign")
            first.n = 1
            return unittest.TestSuite([first, second])
        """
    write_files(tmp_path, {"lib.py": LIBRARY, "tests/test_it.py": tests})
    faultline("run", "--", sys.executable, "-m", "unittest", "discover", "-s", "tests")
    run = tmp_path / ".faultline/last"
    assert verdicts(run) == {"test_it.T.test_sign": "passed", "test_it.T.test_sign #2": "failed"}
    command = stored_tests(run)["test_it.T.test_sign"].command
    assert b"1 != 0" in subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True).stderr


def test_a_test_that_stops_pytest_leaves_the_run_to_be_resumed(faultline, tmp_path):
    tests = "import lib, pytest\ndef test_a(): lib.sign(1); pytest.exit('no')\ndef test_b(): pass"
    write_files(tmp_path, {"lib.py": LIBRARY, "test_it.py": tests})
    assert "1 test still to run" in faultline.error("run", "--reruns=0", "--", sys.executable, "-m", "pytest")
    faultline("run", "--resume", "--reruns=0")
    assert verdicts(tmp_path / ".faultline/last") == {
        "test_it.py::test_a": "failed",
        "test_it.py::test_b": "passed",
    }


def test_an_installed_copy_stands_for_the_source_while_they_are_equal(faultline, tmp_path, monkeypatch):
    tests = (
        "import unittest, lib\nclass T(unittest.TestCase):\n    def test_it(self): assert lib.sign(0) == 0"
    )
    write_files(tmp_path, {"src/lib.py": LIBRARY, "env/site-packages/lib.py": LIBRARY, "test_it.py": tests})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "env/site-packages"))
    command = ["run", "--reruns=0", "--", sys.executable, "-m", "unittest"]
    faultline(*command)
    assert covered_lines(faultline) == {"test_it.T.test_it": lines("src/lib.py", 4, 6)}
    write_files(tmp_path, {"src/lib.py": "# Edited."})
    assert "pip install -e ." in faultline.error(*command)
