"""What `run` does in every language: the store, --resume, --affected, reruns, checks, shards and `clean`.

The suites are for unittest, which starts quickly.
"""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time

import pytest
from runs import covered_lines, query, stored_tests, verdicts, write_files

# Experiments would run the tests again, and these tests count how often they run.
COMMAND = ["--budget=0", "--", sys.executable, "-B", "-m", "unittest"]
PROJECT = {
    "shapes.py": """
        def area(side):
            if side > 5:
                return side + side
            return side * side
        """,
    "words.py": """
        def shout(text):
            return text.upper()
        """,
    "test_all.py": """
        import os, time, unittest
        import shapes, words

        class T(unittest.TestCase):
            def setUp(self):
                with open("executed", "a") as log:
                    print(self._testMethodName, file=log)
            def test_1_small(self):
                self.assertEqual(shapes.area(2), 4)
            def test_2_shout(self):
                self.assertEqual(words.shout("a"), "A")
            def test_3_pause(self):
                words.shout("")
                while os.path.exists("pause"):
                    time.sleep(0.01)
            def test_4_large(self):
                self.assertEqual(shapes.area(6), 36)
        """,
}


@pytest.fixture
def project(tmp_path):
    write_files(tmp_path, PROJECT)
    return tmp_path


def executed(project):
    """The numbers of the tests that have run since the last call."""
    numbers = [int(name.split("_")[1]) for name in (project / "executed").read_text().split()]
    (project / "executed").unlink()
    return numbers


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def start_paused(faultline, project):
    """Starts a run, and returns once it has saved two tests and waits in the third."""
    (project / "pause").touch()
    process = subprocess.Popen(
        [faultline.program, "run", *COMMAND],
        cwd=project,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    log = project / ".faultline/unfinished/run.sqlite-wal"
    wait_for(lambda: log.exists() and b"test_2_shout" in log.read_bytes())
    wait_for(lambda: "pause" in (project / "executed").read_text())
    return process


def test_diagnoses_stores_and_cleans(faultline, project):
    subprocess.run(["git", "init", "-q"], cwd=project, check=True)
    ranking = faultline.csv("run", *COMMAND, env={**os.environ, "TOKEN": "a-secret-value"})
    assert faultline.csv("locate", "--method=ochiai")[0]["element"] == "shapes.py:3"
    assert not any(row["element"].startswith("test_all") for row in ranking)
    assert executed(project) == [1, 2, 3, 4, 4]
    (project / "below").mkdir()
    assert faultline.csv("locate", cwd=project / "below") == ranking

    assert b"a-secret-value" not in (project / ".faultline/last/run.sqlite").read_bytes()
    status = subprocess.run(["git", "status", "--short"], cwd=project, capture_output=True, text=True)
    assert ".faultline" not in status.stdout

    (project / ".faultline/work/link").symlink_to(project)
    faultline("clean")
    assert {path.name for path in project.iterdir()} == {*PROJECT, ".git", "below"}
    assert "no stored run" in faultline.error("locate")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_loses_nothing(faultline, project, stop):
    whole = faultline.csv("run", *COMMAND)
    executed(project)
    process = start_paused(faultline, project)
    process.send_signal(stop)
    _, errors = process.communicate()
    assert process.returncode == -stop
    assert stop == signal.SIGKILL or "--resume" in errors
    assert faultline.csv("locate") == whole
    (project / "pause").unlink()
    executed(project)

    assert "other options" in faultline.error("run", "--resume", "--exclude", "words.py")
    assert faultline.csv("run", "--resume", "--budget=0") == whole
    assert executed(project) == [3, 4, 4]
    assert os.listdir(project / ".faultline/last") == ["run.sqlite"]


def test_a_test_that_dies_of_the_schedulers_signal_is_run_again(faultline, project):
    # The test dies first, and the signal reaches faultline only when the next one has begun.
    with (project / "test_all.py").open("a") as file:
        file.write("    def test_2_signalled(self):\n        words.shout('')\n")
        file.write("        if os.path.exists('pause'): os.kill(os.getpid(), 15)\n")
    process = start_paused(faultline, project)
    process.terminate()
    process.communicate()
    (project / "pause").unlink()
    faultline("run", "--resume", "--budget=0")
    assert verdicts(project / ".faultline/last")["test_all.T.test_2_signalled"] == "passed"


def test_resume_refuses_changed_sources(faultline, project):
    process = start_paused(faultline, project)
    process.terminate()
    process.communicate()
    write_files(project, {"words.py": "def shout(text): return text"})
    assert "words.py: it has changed" in faultline.error("run", "--resume")
    assert len(verdicts(project / ".faultline/unfinished")) == 2


def test_a_full_disk_keeps_the_finished_tests_and_the_previous_run(faultline, project):
    # A limit on the size of faultline's own files stands in for the disk.
    many = "".join(f"    def test_{i}(self): shapes.area({i}); time.sleep(0.001)\n" for i in range(5, 60))
    with (project / "test_all.py").open("a") as file:
        file.write(many)
    command = [
        "--runner=python",
        *COMMAND[:2],
        "sh",
        "-c",
        'ulimit -S -f unlimited; exec "$@"',
        "sh",
        *COMMAND[2:],
    ]
    whole = faultline.csv("run", *command)

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, resource.RLIM_INFINITY))

    assert "cannot save the run" in faultline.error("run", *command, preexec_fn=limit)
    assert 0 < len(verdicts(project / ".faultline/unfinished")) < 59
    assert faultline.csv("locate") == whole
    assert faultline.csv("run", "--resume", "--budget=0") == whole


def test_a_second_run_waits_for_the_first(faultline, project):
    first = start_paused(faultline, project)
    assert "a run is using it" in faultline.error("clean")
    with subprocess.Popen(first.args, cwd=project, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as second:
        assert b"Waiting for another run" in second.stderr.readline()
        (project / "pause").unlink()
        assert first.communicate()[0] == second.communicate()[0].decode()
    assert verdicts(project / ".faultline/runs/1") == verdicts(project / ".faultline/runs/2")


def test_old_runs_go_but_the_files_beside_them_stay(faultline, project):
    faultline("run", "--reruns=0", *COMMAND)
    runs = project / ".faultline/runs"
    for number in range(2, 12):
        shutil.copytree(runs / "1", runs / str(number))
    (runs / "2/attributes.csv").touch()
    faultline("run", "--reruns=0", *COMMAND)
    assert sorted(int(path.parent.name) for path in runs.glob("*/run.sqlite")) == list(range(3, 13))
    assert (runs / "2/attributes.csv").exists()


def test_affected_runs_failures_and_what_ran_a_changed_file(faultline, project):
    faultline("run", "--reruns=0", *COMMAND)
    executed(project)
    os.utime(project / "words.py")
    write_files(project, {"shapes.py": "# Moved down.\n" + (project / "shapes.py").read_text()})
    assert "shapes.py changed since the run" in faultline("locate").stderr

    partial = faultline.csv("run", "--affected", "--reruns=0", "--budget=0")
    assert executed(project) == [1, 4]
    carried = covered_lines(faultline)
    assert partial == faultline.csv("run", *COMMAND)
    assert carried == covered_lines(faultline)
    executed(project)

    write_files(project, {"shapes.py": "def area(side): return side * side"})
    assert "All tests pass (4)" in faultline("run", "--affected", "--check").stdout
    assert executed(project) == [1, 4]
    assert faultline.json("run", "--affected")["ranking"] == []
    assert not (project / "executed").exists()


def test_affected_runs_all_after_a_change_that_no_test_ran(faultline, project):
    write_files(
        project, {"limits.py": "MOST = 1", "words.py": "import limits\nshout = lambda text: text.upper()"}
    )
    faultline("run", "--reruns=0", *COMMAND)
    executed(project)
    write_files(project, {"limits.py": "MOST = 20"})
    assert "limits.py has changed" in faultline("run", "--affected", "--reruns=0", "--budget=0").stderr
    assert executed(project) == [1, 2, 3, 4]


def test_flaky_and_uncovered_failures_are_named(faultline, project):
    with (project / "test_all.py").open("a") as file:
        file.write(
            "    def test_5_flaky(self): words.shout(''); assert open('executed').read().count('flaky') > 1\n"
        )
        file.write("    def test_6_hollow(self): assert False\n")
    done = faultline("run", "--check", *COMMAND, status=1)
    assert "1 flaky test failed, then passed" in done.stderr
    assert "had no coverage" in done.stderr.partition("test_5_flaky")[2].partition("test_6_hollow")[0]
    assert faultline.json("locate")["flaky"] == ["test_all.T.test_5_flaky"]


def test_a_test_that_fails_only_in_the_suite_is_a_failure(faultline, tmp_path):
    write_files(
        tmp_path,
        {
            "cart.py": "def add(item, items=[]):\n    items.append(item)\n    return items\n",
            "test_cart.py": """
                import cart, unittest
                class T(unittest.TestCase):
                    def test_a(self): self.assertEqual(cart.add("a"), ["a"])
                    def test_b(self): self.assertEqual(cart.add("b"), ["b"])
                """,
        },
    )
    faultline("run", "--check", *COMMAND, status=1)
    assert verdicts(tmp_path / ".faultline/last") == {
        "test_cart.T.test_a": "passed",
        "test_cart.T.test_b": "failed",
    }
    assert (
        "depends on the tests before it"
        in faultline("run", "--affected", "--check", "--budget=0", status=1).stderr
    )


def test_the_gate_fails_on_a_flaky_test_and_on_a_broken_build(faultline, project):
    faultline("run", "--check", "--build=false", "--runner=python", status=1)
    with (project / "test_all.py").open("a") as file:
        file.write(
            "    def test_4_large(self): words.shout(''); assert open('executed').read().count('4') > 1\n"
        )
    assert "1 flaky" in faultline("run", "--check", *COMMAND, status=1).stdout


def test_the_gate_forgives_what_only_the_probes_break(faultline, project):
    with (project / "test_all.py").open("a") as file:
        file.write("    def test_5_plain(self): import faultline_probe as p; assert not p.stream.has_marks\n")
    done = faultline("run", "--check", *COMMAND, "-k", "small", "-k", "plain")
    assert "1 test failed only under faultline's probes" in done.stderr


@pytest.mark.parametrize(("options", "hangs"), [([], 3), (["--timeout=60"], 5)])
def test_a_suite_that_keeps_hanging_is_cut_short(faultline, project, options, hangs):
    """The test speaks for the probe, so that the hangs take no time."""
    with (project / "test_all.py").open("a") as file:
        file.write(
            "    def test_5_hangs(self):\n"
            "        from faultline_probe import stream\n"
            "        for n in range(5): stream.write(f'start\\t9\\th{n}\\nend\\t9\\ttimeout\\t\\t60\\n')\n"
        )
    done = faultline("run", *options, *COMMAND, "-k", "small", "-k", "hangs")
    assert f"{hangs} tests timed out" in done.stderr
    assert ("the rest of the suite was not run" in done.stderr) == (hangs == 3)
    assert faultline.json("locate")["failed"] == hangs


def test_a_green_run_is_no_error_for_any_command(faultline, project):
    faultline("run", "--check", *COMMAND, "-k", "small")
    assert "All tests pass (1)" in faultline("locate").stdout
    assert faultline.json("locate")["bugs"] == []
    faultline("report")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--runner=python", "--build=echo no compiler; false"], "no compiler"),
        ([*COMMAND, "-k", "nothing"], "no test was found"),
        (["--exclude=*.py", *COMMAND], "--include"),
        (["--", sys.executable, "-I", "-c", "pass"], "heeds PYTHONPATH"),
        (["--", "./absent/python3"], "cannot start"),
        (["--runner=cobol"], "choose from"),
        (["--shard=3/2"], "I from 1 to N"),
    ],
)
def test_a_run_that_cannot_be_ranked_is_refused(faultline, project, arguments, message):
    assert message in faultline.error("run", *arguments)
    assert not (project / ".faultline/last").exists()


def test_an_empty_folder_is_refused_untouched(faultline, tmp_path):
    assert "project's root" in faultline.error("run")
    assert not list(tmp_path.iterdir())


def test_lines_are_dated_by_git(faultline, project):
    def git(*arguments):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.invalid"]
        dates = {**os.environ, "GIT_COMMITTER_DATE": "@1000000000 +0000"}
        subprocess.run(
            ["git", *identity, *arguments], cwd=project, env=dates, check=True, capture_output=True
        )

    git("init")
    git("add", ".")
    git("commit", "-m", "Start")
    shapes = project / "shapes.py"
    shapes.write_text(shapes.read_text().replace("side + side", "side - side"))
    os.utime(shapes, (1500000000, 1500000000))
    faultline("run", "--reruns=0", *COMMAND)
    rows = query(
        project / ".faultline/last", "SELECT path, line, changed FROM lines JOIN files ON file = files.id"
    )
    dates = {line: changed for path, line, changed in rows if path == "shapes.py"}
    assert dates == {1: 1000000000, 2: 1000000000, 3: 1500000000, 4: 1000000000}
    assert not any(changed for path, _, changed in rows if path == "words.py")


def test_merged_shards_equal_one_run(faultline, project):
    whole = faultline.json("run", *COMMAND)
    expected = covered_lines(faultline), stored_tests(project / ".faultline/last")
    executed(project)
    shards = [
        subprocess.Popen([faultline.program, "run", "--reruns=0", f"--shard={i}/3", *COMMAND], cwd=project)
        for i in (1, 2, 3)
    ]
    assert [shard.wait() for shard in shards] == [0, 0, 0]
    assert sorted(executed(project)) == [1, 2, 3, 4]
    assert faultline.json("merge") == whole
    assert (covered_lines(faultline), stored_tests(project / ".faultline/last")) == expected

    first, second, third = (f".faultline/shards/{i}-of-3" for i in (1, 2, 3))
    assert "2 shards are missing: 1/3, 3/3" in faultline.error("merge", second)
    assert "1 shard is missing: 2/3" in faultline("merge", "--allow-missing", first, third).stderr
    assert "both shard 1/3" in faultline.error("merge", first, first)
    assert "no shard" in faultline.error("merge", ".faultline/last")
    write_files(project, {"words.py": "def shout(text): return text"})
    faultline("run", "--shard=2/3", "-o", "sent", *COMMAND)
    assert "different builds: words.py differs" in faultline.error("merge", first, "sent", third)


def test_a_damaged_or_newer_run_is_refused(faultline, project):
    faultline("run", "--reruns=0", "-o", "copy", *COMMAND)
    file = project / "copy/run.sqlite"
    good = file.read_bytes()
    file.write_bytes(good[:63] + b"\x09" + good[64:])
    assert "format 9" in faultline.error("locate", "copy")
    file.write_bytes(good[: len(good) // 2])
    assert "damaged" in faultline.error("locate", "copy")
    file.write_text("my notes")
    assert "will not be replaced" in faultline.error("run", "-o", "copy", *COMMAND)
    assert file.read_text() == "my notes"


def test_a_bad_destination_is_named_before_any_test_runs(faultline):
    (faultline.folder / "taken").write_text("mine")
    assert "taken" in faultline.error("run", "-o", "taken", "--", "pytest")
    assert not (faultline.folder / ".faultline").exists()
