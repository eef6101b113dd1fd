"""Runs that an earlier release stored still open, whole, and rank as they did."""

import contextlib
import sqlite3

import pytest
from runs import LAST, query, verdicts, write_files

PROJECT = {
    "sign.py": """
        def sign(n):
            if n < 0:
                return -1
            if n > 1:
                return 1
            return 0
        """,
    "test_sign.py": """
        import pytest
        from sign import sign


        @pytest.mark.parametrize("n, expected", [(-1, -1), (0, 0), (1, 1), (2, 1)])
        def test_sign(n, expected):
            assert sign(n) == expected
        """,
}


def restore(root, folder, *more):
    folder.mkdir(parents=True)
    with contextlib.closing(sqlite3.connect(folder / "run.sqlite")) as database:
        database.executescript((root / "tests/data/released/run-1.sql").read_text() + ";".join(more))


@pytest.mark.parametrize(
    ("method", "scores"),
    [("ochiai", [0.5**0.5, 3**-0.5, 0.5]), ("tarantula", [0.75, 0.6, 0.5]), ("dstar", [1, 0.5, 1 / 3])],
)
def test_format_1_ranks_as_it_did(faultline, root, tmp_path, method, scores):
    restore(root, tmp_path / "old")
    stored = (tmp_path / "old/run.sqlite").read_bytes()
    ranking = faultline.csv("locate", "old", "--method", method)
    assert [row["element"] for row in ranking[:3]] == ["sign.py:6", "sign.py:4", "sign.py:2"]
    assert [float(row["score"]) for row in ranking] == pytest.approx([*scores, 0, 0, 0])
    [bug] = faultline.json("locate", "old")["bugs"]
    assert bug["message"] == "AssertionError: assert 0 == 1\n +  where 0 = sign(1)"
    assert (tmp_path / "old/run.sqlite").read_bytes() == stored


def test_an_unfinished_run_of_format_1_is_resumed(faultline, root, tmp_path):
    write_files(tmp_path, PROJECT)
    cut_short = ["DELETE FROM properties WHERE key = 'finished'", "DELETE FROM tests WHERE id > 1"]
    restore(root, tmp_path / ".faultline/unfinished", *cut_short)
    assert "Resuming after 2 tests" in faultline("run", "--resume", "--budget=0").stderr
    assert list(verdicts(tmp_path / LAST).values()) == ["passed", "passed", "failed", "passed"]
    assert query(tmp_path / LAST, "PRAGMA user_version") == [(2,)]
