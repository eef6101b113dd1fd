"""What goes wrong around a run: kills, stray processes, floods of output and closed pipes."""

import os
import signal
import subprocess
import sys
import time

import pytest
from runs import LAST, verdicts, write_files

COMMAND = ["--reruns=0", "--", sys.executable, "-B", "-m", "unittest"]
SUITE = """
    import os, subprocess, sys, time, unittest, lib

    class T(unittest.TestCase):
        def test_it(self):
            lib.work()
            {}
    """
LEAVE_DAEMON = """
            daemon = subprocess.Popen(["sleep", "600"], start_new_session=True, env={})
            with open("ids.part", "w") as ids:
                print(os.getpid(), daemon.pid, file=ids)
            os.rename("ids.part", "ids")
    """.strip()


def write_suite(folder, body):
    write_files(folder, {"lib.py": "def work():\n    return 1", "test_it.py": SUITE.format(body)})


def wait_for(file, run):
    while not file.exists():
        assert run.poll() is None
        time.sleep(0.01)


def survivors(folder):
    return [process for process in (folder / "ids").read_text().split() if os.path.exists(f"/proc/{process}")]


def test_a_daemon_ends_with_the_run(faultline, tmp_path):
    write_suite(tmp_path, LEAVE_DAEMON)
    faultline("run", *COMMAND)
    assert survivors(tmp_path) == []


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_no_process_survives_a_killed_run(faultline, tmp_path, kill):
    write_suite(tmp_path, LEAVE_DAEMON + "; time.sleep(600)")
    run = subprocess.Popen(
        [faultline.program, "run", *COMMAND], cwd=tmp_path, stdout=subprocess.PIPE, start_new_session=True
    )
    wait_for(tmp_path / "ids", run)
    assert len(survivors(tmp_path)) == 2
    kill(run.pid, signal.SIGKILL)
    run.communicate(timeout=60)
    assert survivors(tmp_path) == []


def test_a_flood_of_output_does_not_fill_the_disk(faultline, tmp_path):
    write_suite(tmp_path, "print('x' * (40 << 20), flush=True)")
    faultline("run", *COMMAND)
    assert verdicts(tmp_path / LAST) == {"test_it.T.test_it": "passed"}
    assert (tmp_path / ".faultline/log").stat().st_size <= 32 << 20


def test_a_closed_pipe_does_not_cost_the_run(faultline, tmp_path):
    write_suite(tmp_path, "self.fail()")
    reader, writer = os.pipe()
    os.close(reader)
    command = [faultline.program, "run", "--resume", *COMMAND]  # which remarks that it starts afresh
    done = subprocess.run(command, cwd=tmp_path, stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == -signal.SIGPIPE
    assert verdicts(tmp_path / LAST) == {"test_it.T.test_it": "failed"}


def test_resume_starts_afresh_after_a_kill_at_the_very_start(faultline, tmp_path):
    write_suite(tmp_path, "pass")
    write_files(tmp_path, {".faultline/unfinished/run.sqlite": "", ".faultline/unfinished/starting": ""})
    assert "starting from the first test" in faultline("run", "--resume", *COMMAND).stderr


def test_the_draft_of_a_killed_import_is_cleared_away(faultline, tmp_path):
    inputs = {"a.info": "TN:t\nSF:a.c\nDA:1,1\nend_of_record", "a.csv": "test,outcome\nt,fail"}
    write_files(tmp_path, {**inputs, "out/.faultline-draft-killed/run.sqlite": "", "out/draft-notes": ""})
    faultline("import", *inputs, "-o", "out")
    assert sorted(os.listdir(tmp_path / "out")) == ["draft-notes", "run.sqlite"]


def test_half_a_product_of_a_killed_build_is_not_kept(faultline, tmp_path):
    recipe = "touch test_it; if [ -e ../../../pause ]; then echo > ../../../paused; sleep 600; fi"
    makefile = f"test_it:\n\t{recipe}\n\t$(CC) -o test_it test_it.c"
    write_files(tmp_path, {"Makefile": makefile, "test_it.c": "int main() {}", "pause": ""})
    run = subprocess.Popen([faultline.program, "run"], cwd=tmp_path, stderr=subprocess.PIPE)
    wait_for(tmp_path / "paused", run)
    run.kill()
    run.communicate(timeout=60)
    (tmp_path / "pause").unlink()
    faultline("run")
    assert verdicts(tmp_path / LAST) == {"test_it": "passed"}
