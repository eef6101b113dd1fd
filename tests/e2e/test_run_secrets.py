"""What the tests never print, and what git ignores, stays out of the store and of every report."""

import os
import subprocess

from runs import LAST, stored_tests, write_files

PROJECT = {
    ".gitignore": "local_settings.py\n",
    "local_settings.py": """
        PASSWORD = "hidden-password"
        def level():
            return 1  # hidden-remark
    """,
    "words.txt": "from a data file\n",
    "login.py": """
        import local_settings

        def login(key, n):
            if len(key) > 12:
                return -local_settings.level()
            return n
    """,
    "test_login.py": """
        import os, pathlib, pytest
        from local_settings import PASSWORD
        from login import login

        KEYS = {
            "live": os.environ["API_TOKEN"],
            "local": PASSWORD,
            "fake": "say \\"hi\\"\\n",
            "listed": ["public", os.environ["API_TOKEN"], 3.5],
            "read": pathlib.Path("words.txt").read_text(),
        }

        @pytest.mark.parametrize("n", range(4))
        @pytest.mark.parametrize("key", KEYS.values(), ids=KEYS)
        def test_login(key, n):
            if login(key, n) != n:
                pytest.fail("refused", pytrace=False)
    """,
}


def test_secrets_are_given_by_their_shape(faultline, tmp_path_factory, tmp_path):
    write_files(tmp_path, PROJECT)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    home = tmp_path_factory.mktemp("home")
    (home / "token").write_text("hidden-token-42")
    (tmp_path / "keys").symlink_to(home)
    (tmp_path / "settings.txt").symlink_to("local_settings.py")
    shown = faultline("run", env={**os.environ, "API_TOKEN": "hidden-token-42"}).stdout
    tests = stored_tests(tmp_path / LAST)
    keys = {name.partition("[")[2].partition("-")[0]: test.parameters["key"] for name, test in tests.items()}
    assert keys == {
        "live": "'<15 characters: letters, digits, punctuation>'",
        "local": "'<15 characters: letters, punctuation>'",
        "fake": "'say \"hi\"\\n'",
        "listed": "['public', '<15 characters: letters, digits, punctuation>', 3.5]",
        "read": "'from a data file\\n'",
    }
    page = tmp_path_factory.mktemp("page") / "page.html"
    faultline("report", "-o", page)
    for form in ("json", "markdown", "sarif", "csv"):
        shown += faultline("locate", "--format", form).stdout
    assert "len(key) > 12" in shown
    assert "hidden-" not in shown + page.read_text()
    assert b"hidden-" not in (tmp_path / LAST / "run.sqlite").read_bytes()


def test_ignored_files_stay_private_where_git_refuses_the_repository(faultline, tmp_path):
    write_files(tmp_path, PROJECT)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    refusing = {**os.environ, "API_TOKEN": "hidden-token-42", "GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    refusing |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    done = faultline("run", "--budget=0", env=refusing)
    assert "the history cannot be searched" in done.stderr and "len(key) > 12" in done.stdout
    assert "hidden-" not in done.stdout + faultline("report", env=refusing).stdout


def test_a_linked_store_spares_the_files_behind_the_link(faultline, tmp_path_factory, tmp_path):
    disk = tmp_path_factory.mktemp("disk")
    write_files(disk, {"scratch/results.txt": "mine", "log": "mine"})
    write_files(
        tmp_path, {"m.py": "def f():\n    return 1\n", "test_m.py": "import m\ndef test_f():\n    m.f()\n"}
    )
    (tmp_path / ".faultline").symlink_to(disk)
    assert "'log' that faultline did not write" in faultline.error("run")
    (disk / "log").rename(disk / "notes")
    faultline("run")
    faultline("clean")
    assert not (disk / "runs").exists()
    assert (disk / "scratch/results.txt").read_text() == (disk / "notes").read_text() == "mine"
