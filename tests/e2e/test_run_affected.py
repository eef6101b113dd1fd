"""`run --affected` gives the verdicts of a full run, and still spares the tests that an edit cannot reach."""

import os
import random
import subprocess

import pytest
from runs import LAST, verdicts, write_files

PROJECT = {
    "rates.json": '{"vat": 20}\n',
    "tariff.py": """
        def base():
            return 2

        def offset():
            return 1
    """,
    "cached.py": """
        import functools
        import tariff

        _seen = {}

        @functools.lru_cache
        def rate():
            return tariff.base()

        def lookup(key):
            if key not in _seen:
                _seen[key] = tariff.offset()
            return _seen[key]
    """,
    "loaded.py": """
        def build():
            return 4

        def unrelated():
            return 5
    """,
    "table.py": """
        import loaded
        SIZE = loaded.build()

        def size():
            return SIZE
    """,
    "shapes.py": """
        import dataclasses

        @dataclasses.dataclass
        class Point:
            x: int = 6

        def scale(n, by=7):
            return n * by
    """,
    "price.py": """
        import json
        import os

        def gross():
            with open("rates.json") as file:
                return json.load(file)["vat"] + int(os.environ.get("SHOP_FEE", 0))
    """,
    "plain.py": """
        def twice(n):
            return n * 2
    """,
    "test_first.py": """
        from cached import lookup, rate
        from loaded import unrelated
        from shapes import scale

        def test_warms_the_caches():
            assert rate() and lookup("a")

        def test_unrelated():
            assert unrelated() == 5

        def test_scale():
            assert scale(1) == 7
    """,
    "test_second.py": """
        import cached, price, shapes, table

        def test_rate():
            assert cached.rate() == 2

        def test_lookup():
            assert cached.lookup("a") == 1

        def test_size():
            assert table.size() == 4

        def test_point():
            assert shapes.Point().x == 6 and table.size()

        def test_gross():
            assert price.gross() == 20
    """,
    "test_third.py": """
        from plain import twice

        def test_twice():
            assert twice(2) == 4
    """,
}

# Each breaks the named test, which in most cases runs no line of the edited file.
EDITS = [
    ("rates.json", "20", "25", "test_gross"),
    ("tariff.py", "return 2", "return 3", "test_rate"),
    ("tariff.py", "return 1", "return 9", "test_lookup"),
    ("loaded.py", "return 4", "return 8", "test_size"),
    ("shapes.py", "int = 6", "int = 0", "test_point"),
    ("shapes.py", "by=7", "by=1", "test_scale"),
    ("plain.py", "n * 2", "n * 3", "test_twice"),
]
ARGUMENTS = ("run", "--reruns=0", "--budget=0")
ENVIRONMENT = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}


def edit(folder, name, old, new):
    text = (folder / name).read_text()
    assert old in text
    (folder / name).write_text(text.replace(old, new))


def failures(folder):
    found = verdicts(folder / LAST)
    return {name.rpartition("::")[2] for name, verdict in found.items() if verdict != "passed"}


@pytest.fixture
def affected(faultline, tmp_path):
    write_files(tmp_path, PROJECT)
    faultline(*ARGUMENTS, env=ENVIRONMENT)
    return lambda **more: faultline(*ARGUMENTS, "--affected", env={**ENVIRONMENT, **more}).stderr


def test_each_kind_of_edit_reaches_its_test(affected, tmp_path):
    broken = set()
    for name, old, new, test in EDITS:
        edit(tmp_path, name, old, new)
        broken.add(test)
        affected()
        assert failures(tmp_path) == broken


def test_random_edits_give_the_verdicts_of_pytest(affected, tmp_path):
    chance = random.Random(13)
    applied = set()
    for _ in range(6):
        for index in chance.sample(range(len(EDITS)), chance.randint(1, 2)):
            name, old, new, _ = EDITS[index]
            edit(tmp_path, name, *((new, old) if index in applied else (old, new)))
            applied ^= {index}
        affected()
        own = subprocess.run(
            ["python3", "-m", "pytest", "-q", "-rf", "--tb=no"],
            cwd=tmp_path,
            env=ENVIRONMENT,
            capture_output=True,
            text=True,
        )
        lines = [line for line in own.stdout.splitlines() if line.startswith("FAILED")]
        assert failures(tmp_path) == {line.split()[1].rpartition("::")[2] for line in lines}


def test_what_an_edit_cannot_reach_is_spared(affected, tmp_path):
    (tmp_path / "rates.json").touch()
    edit(tmp_path, "plain.py", "n * 2", "n + n")
    assert "Ran 1 test; kept the earlier results of 8" in affected()
    write_files(tmp_path, {"test_new.py": "import plain\ndef test_zero():\n    assert plain.twice(0) == 0\n"})
    assert "Ran 1 test; kept the earlier results of 9" in affected(UNRELATED="1")


def test_the_reason_to_run_all_is_given(affected, tmp_path):
    assert "the environment variable SHOP_FEE has changed" in affected(SHOP_FEE="1")
    assert failures(tmp_path) == {"test_gross"}
    write_files(tmp_path, {"conftest.py": "import pytest\n"})
    assert "conftest.py is new" in affected(SHOP_FEE="1")


def test_a_helper_in_another_test_file_reaches_its_users(faultline, tmp_path):
    helper = "def want():\n    return 4\n\ndef test_own():\n    assert want()\n"
    user = "import plain, test_helper\ndef test_user():\n    assert plain.twice(2) == test_helper.want()\n"
    write_files(tmp_path, {"plain.py": PROJECT["plain.py"], "test_helper.py": helper, "test_user.py": user})
    faultline(*ARGUMENTS, env=ENVIRONMENT)
    edit(tmp_path, "test_helper.py", "4", "5")
    faultline(*ARGUMENTS, "--affected", env=ENVIRONMENT)
    assert failures(tmp_path) == {"test_user"}
