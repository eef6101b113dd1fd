"""`run` names the change, the polluting test or the dependency that broke the tests."""

import hashlib
import os
import subprocess
import sys

import pytest
from runs import LAST, query, write_files

AMPLE = "--budget=600"  # so that no result depends on how busy the machine is
PYTEST = ["--", sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider"]
ENVIRONMENT = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "GIT_CONFIG_GLOBAL": os.devnull}


class Project:
    def __init__(self, faultline, folder):
        self.faultline = faultline
        self.folder = folder
        self.commits = 0

    def git(self, *arguments, cwd=None):
        command = ["git", "-c", "user.name=T", "-c", "user.email=t@example.org", *arguments]
        date = {"GIT_COMMITTER_DATE": f"{1700000000 + self.commits} +0000"}
        options = {"cwd": cwd or self.folder, "env": ENVIRONMENT | date, "text": True}
        return subprocess.run(command, check=True, capture_output=True, **options).stdout.strip()

    def commit(self, files=None):
        write_files(self.folder, files or {})
        if not self.commits:
            self.git("init", "-b", "main")
        self.commits += 1
        self.git("add", "-A")
        self.git("commit", "-m", f"Step {self.commits}")
        return self.git("rev-parse", "HEAD")

    def edit(self, path, old, new):
        text = (self.folder / path).read_bytes()
        assert old.encode() in text
        (self.folder / path).write_bytes(text.replace(old.encode(), new.encode(), 1))

    def bugs(self, *arguments, command=PYTEST, **options):
        """The bug of each failing test, by the last part of its name."""
        found = self.faultline.json("run", AMPLE, *arguments, *command, **{"env": ENVIRONMENT, **options})
        return {name.split("::")[-1]: bug for bug in found["bugs"] for name in bug["tests"]}

    def state(self):
        paths = [path for path in self.folder.rglob("*") if path.is_file() and ".faultline" not in path.parts]
        return {path: (path.stat().st_mtime_ns, hashlib.sha1(path.read_bytes()).digest()) for path in paths}


@pytest.fixture
def project(faultline, tmp_path):
    return Project(faultline, tmp_path)


def place(bug):
    cause = bug["cause"]
    assert cause["kind"] == "change" and cause["confirmed"], cause
    return cause["file"], cause["line"], cause["commit"]


SHOP = {
    "rates.json": '{\n"DE": 19,\n"FR": 20\n}\n',
    "shop.py": """
        import json, pathlib
        def rate(country):
            return json.loads((pathlib.Path(__file__).parent / "rates.json").read_text())[country]
        def label(name,
                  width=5):
            name = name.strip()
            return name[:width]
        def total(prices):
            prices = list(prices)
            prices.append(1)
            return sum(prices)
        def half(x):
            return x // 3
        """,
    "test_shop.py": """
        import shop
        def test_rate(): assert shop.rate("DE") == 19
        def test_label(): assert shop.label(" abcdefg") == "abcde"
        def test_total(): assert shop.total([2]) == 3
        def test_other(): assert shop.rate("FR") == 20
        """,
}


def test_uncommitted_causes_are_told_apart_and_leave_no_trace(project, faultline):
    project.commit({**SHOP, "test_old.py": "import shop\ndef test_old(): assert shop.half(8) == 4\n"})
    project.edit("rates.json", "19", "91")
    project.edit("shop.py", "width=5", "width=6")
    project.edit("shop.py", "name.strip()", "name.strip()  # a harmless neighbour")
    project.edit("shop.py", "    prices.append(1)\n", "")
    project.edit("test_shop.py", "== 20", "== 21")
    write_files(project.folder, {"test_new.py": "import shop\ndef test_new(): assert shop.half(6) == 3\n"})
    os.utime(project.folder / "test_old.py", (1, 1))  # so that git would like to refresh its index
    before = project.state()
    bugs = project.bugs()
    assert project.state() == before

    assert place(bugs["test_rate"]) == ("rates.json", 2, None)
    assert place(bugs["test_label"]) == ("shop.py", 5, None)
    assert "harmless" not in "".join(
        row for row in bugs["test_label"]["cause"]["diff"].splitlines() if row[0] == "+"
    )
    assert place(bugs["test_total"]) == ("shop.py", 10, None)
    assert "-    prices.append(1)" in bugs["test_total"]["cause"]["diff"]
    assert [bugs[name]["cause"] for name in ("test_old", "test_new", "test_other")] == [None] * 3
    assert "No regression: it fails at commit" in bugs["test_old"]["history"]
    assert "the test is newer than commit" in bugs["test_new"]["history"]
    assert "own edit, at test_shop.py:5" in bugs["test_other"]["history"]

    assert {row["element"] for row in faultline.csv("locate", "--top=3")} == {
        "rates.json:2",
        "shop.py:5",
        "shop.py:10",
    }
    assert '+"DE": 91,' in faultline("locate").stdout
    assert "```diff\n--- a/rates.json" in faultline("locate", "--format=markdown").stdout
    assert "a change to rates.json, not yet committed" in faultline("locate", "--format=sarif").stdout


def test_the_commit_is_found_behind_a_merge_a_rename_and_an_added_test(project):
    project.commit({f"app/{name}": text for name, text in SHOP.items() if "test" not in name})
    project.git("checkout", "-b", "side")
    project.edit("app/shop.py", "append(1)", "append(2)")
    guilty = project.commit()
    project.edit("app/shop.py", "list(prices)", "[*prices]")
    project.commit()
    project.git("checkout", "main")
    project.commit({"notes.txt": "outside the project\n", "app/notes.md": "inside\n"})
    project.git("merge", "side", "-m", "Merge")
    project.git("mv", "app/shop.py", "app/store.py")
    project.edit("app/store.py", "import json", "# Prices.\nimport json")
    project.commit({"app/shop.py": "from store import *\n"})
    project.commit({"app/test_shop.py": SHOP["test_shop.py"]})
    assert place(project.bugs(cwd=project.folder / "app")["test_total"]) == ("store.py", 11, guilty)


def test_a_green_run_is_remembered_with_its_uncommitted_files(project):
    project.commit({"README": "A shop.\n", ".gitignore": "local.py\n"})
    write_files(project.folder, {**SHOP, "local.py": "KEY = 'hunter2'\n", "conftest.py": "import local\n"})
    write_files(project.folder, {".env": "KEY=hunter2\n"})
    assert project.bugs() == {}
    kept = b"".join(path.read_bytes() for path in project.folder.glob(".faultline/green/files/*"))
    assert b"def total" in kept and b"hunter2" not in kept
    project.edit("shop.py", "append(1)", "append(2)")
    bug = project.bugs()["test_total"]
    assert place(bug) == ("shop.py", 10, None)
    assert "since the green run of" in bug["cause"]["proof"]


def test_without_git_code_and_packages_are_compared_with_the_green_run(project, tmp_path_factory):
    site = tmp_path_factory.mktemp("installed") / "site-packages"

    def install(version, cents):
        metadata = f"Metadata-Version: 2.1\nName: coins\nVersion: {version}\n"
        for old in site.glob("*.dist-info"):
            old.rename(site / f"coins-{version}.dist-info")
        write_files(site, {"coins.py": f"CENTS = {cents}\n", f"coins-{version}.dist-info/METADATA": metadata})

    install("1.0", 100)
    write_files(
        project.folder,
        {**SHOP, "test_coins.py": "import coins\ndef test_coins(): assert coins.CENTS == 100\n"},
    )
    environment = {**ENVIRONMENT, "PYTHONPATH": str(site)}
    assert project.bugs(env=environment) == {}
    install("2.0", 1000)
    project.edit("shop.py", "append(1)", "append(2)")
    bugs = project.bugs(env=environment)
    assert place(bugs["test_total"]) == ("shop.py", 10, None)
    cause = bugs["test_coins"]["cause"]
    assert (cause["kind"], cause["confirmed"]) == ("dependency", False)
    assert cause["title"] == "coins went from 1.0 to 2.0"


def test_line_endings_binary_files_and_submodules(project, tmp_path_factory):
    library = Project(project.faultline, tmp_path_factory.mktemp("library"))
    library.commit({"units.py": "def kilo(x):\n    return x * 1000\n"})
    (project.folder / "table.bin").write_bytes(b"\0\1")
    tests = """
        from lib import units
        def test_kilo(): assert units.kilo(2) == 2000
        def test_table(): assert open("table.bin", "rb").read()[1] == 1
        """
    project.commit({**SHOP, ".gitattributes": "shop.py text eol=crlf\n", "test_more.py": tests})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", library.folder, "lib")
    project.commit()
    (project.folder / "shop.py").unlink()
    project.git("checkout", "shop.py")
    project.edit("shop.py", "append(1)\r\n", "append(2)\r\n")
    project.edit("lib/units.py", "1000", "1024")
    (project.folder / "table.bin").write_bytes(b"\0\2")
    bugs = project.bugs()
    assert place(bugs["test_total"]) == ("shop.py", 10, None)
    assert "There are 3 hunks" in bugs["test_total"]["cause"]["proof"]
    assert place(bugs["test_kilo"]) == ("lib/units.py", 2, None)
    assert place(bugs["test_table"]) == ("table.bin", 1, None)


CALC = {
    "Makefile": "all:\ntest: test_calc\n\t./test_calc\ntest_calc: test_calc.c calc.c calc.h\n"
    "\t$(CC) -Werror=implicit-function-declaration -o $@ test_calc.c calc.c\n",
    "calc.h": "int scale(int x);\nint area(int w, int h);\n",
    "calc.c": """
        #include "calc.h"
        int scale(int x) {
            return x;
        }
        int area(int w, int h) {
            int a = w * h;
            if (a < 0)
                a = -a;
            return scale(a);
        }
        """,
    "test_calc.c": '#include "calc.h"\nint main(void) { return area(2, 3) != 6; }\n',
}


def test_hunks_that_only_build_together_and_a_shallow_clone(project, tmp_path_factory):
    good = project.commit(CALC)
    project.edit("calc.h", "scale(int x)", "scale(int x, int by)")
    project.edit("calc.c", "scale(int x) {\n    return x;\n}", "scale(int x, int by) { return x * by; }")
    project.edit("calc.c", "scale(a)", "scale(a, 2)")
    project.edit("calc.c", "a < 0", "0 > a")
    guilty = project.commit()
    project.commit({"README": "Areas.\n"})
    (bug,) = project.bugs("--since", good, command=[]).values()
    assert place(bug)[::2] == ("calc.c", guilty)
    assert "With only 3 hunks undone" in bug["cause"]["proof"] and "+    if" not in bug["cause"]["diff"]

    clone = tmp_path_factory.mktemp("clone")
    project.git("clone", "--depth=1", project.folder.as_uri(), clone)
    (bug,) = project.bugs(command=[], cwd=clone).values()
    assert bug["cause"] is None and "shallow clone" in bug["history"]
    assert "--since takes a commit" in project.faultline.error("run", "--since", good, cwd=clone)


def test_comments_and_layout_date_no_line(project):
    project.commit(CALC)
    project.edit("calc.c", "w * h", "w + h")
    project.commit()
    project.edit("calc.c", "w + h;", "w+h; /* not yet signed */")
    project.edit("calc.c", "scale(a)", "scale(\n        a)")
    project.commit()
    project.edit("calc.c", "a < 0)", "a < 0) // mirrored")
    assert project.bugs("--budget=0", command=[])["test_calc"]["cause"] is None
    dates = dict(
        query(
            project.folder / LAST,
            "SELECT line, changed FROM lines JOIN files ON file = files.id WHERE path = 'calc.c'",
        )
    )
    assert (dates[6], dates[7], dates[9]) == (1700000002, 1700000001, 1700000001)


def test_a_spent_budget_keeps_the_likeliest_hunk_unconfirmed(project):
    project.commit(
        {**SHOP, "conftest.py": "import time\nif 'append' in open('shop.py').read(): time.sleep(60)\n"}
    )
    project.edit("shop.py", "    prices.append(1)\n", "")
    cause = project.bugs("--budget=1")["test_total"]["cause"]
    assert (cause["confirmed"], cause["file"], cause["line"]) == (False, "shop.py", 10)


def test_merge_joins_the_causes_that_shards_found(project, faultline):
    tests = "import pytest, shop\n@pytest.mark.parametrize('n', range(6))\n"
    tests += "def test_n(n): assert shop.total([n]) > n\n"
    project.commit({**SHOP, "test_shop.py": tests})
    project.edit("shop.py", "    prices.append(1)\n", "")
    for shard in ("1/2", "2/2"):
        faultline("run", "--shard", shard, AMPLE, *PYTEST, env=ENVIRONMENT)
    (bug,) = faultline.json("merge")["bugs"]
    assert place(bug) == ("shop.py", 10, None) and len(bug["tests"]) == 6


def test_an_edit_after_an_old_failure_gains_nothing(project, faultline):
    project.commit({**SHOP, "test_old.py": "import shop\ndef test_old(): assert shop.total([]) == 0\n"})
    before = project.bugs()["test_old"]["suspects"]
    project.edit("shop.py", "list(prices)", "[*prices]")
    project.bugs("--budget=0")
    assert faultline.csv("locate")[0]["element"] == "shop.py:9"
    assert project.bugs()["test_old"]["suspects"][0]["element"] == before[0]["element"] != "shop.py:9"


def test_a_polluter_is_named_with_a_command_that_shows_it(project):
    fillers = "".join(f"def test_filler{n}(): pass\n" for n in range(20))
    files = {
        "prefs.py": """
            DEFAULTS = {"tax": 20, "fee": 1}
            def settings(**over):
                merged = DEFAULTS
                merged.update(over)
                return merged
            """,
        "test_a.py": f"import os, prefs\n{fillers}def test_override(): prefs.settings(tax=5)\n"
        "def test_careless():\n    os.environ['SHOP_MODE'] = 'x'\n    assert False\n",
        "test_b.py": f"import os, prefs\n{fillers}def test_tax(): assert prefs.settings()['tax'] == 20\n"
        "def test_mode(): assert 'SHOP_MODE' not in os.environ\n",
    }
    write_files(project.folder, files)
    bugs = project.bugs()
    cause = bugs["test_tax"]["cause"]
    assert (cause["kind"], cause["confirmed"], cause["test"]) == ("test", True, "test_a.py::test_override")
    assert bugs["test_tax"]["suspects"][0]["element"] == "prefs.py:3"
    assert bugs["test_mode"]["cause"]["test"] == "test_a.py::test_careless"
    assert bugs["test_mode"]["suspects"][0]["element"] == "test_a.py:24"
    shown = subprocess.run(cause["command"], shell=True, cwd=project.folder, capture_output=True, text=True)
    assert "1 failed, 1 passed" in shown.stdout


def test_a_hunk_is_confirmed_although_other_tests_do_not_compile_without_it(project):
    files = {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(calc C)\nenable_testing()\n"
        "foreach(name area side)\nadd_executable(test_${name} test_${name}.c)\n"
        "add_test(NAME ${name} COMMAND test_${name})\nendforeach()\n",
        "calc.h": "static int area(int w) { return w * w; }\n",
        "test_area.c": '#include "calc.h"\nint main(void) { return area(3) != 9; }\n',
        "test_side.c": '#include "calc.h"\nint main(void) { return 0; }\n',
    }
    project.commit(files)
    project.edit(
        "calc.h", "static int area(int w) { return w * w; }", "int side; int area(int w) { return w; }"
    )
    project.edit("test_side.c", "return 0", "return side")
    (bug,) = project.bugs(command=[]).values()
    assert place(bug) == ("calc.h", 1, None) and "With only this hunk" in bug["cause"]["proof"]


def test_a_test_that_counts_on_an_earlier_one_is_tried_after_it(project):
    tests = """
        import shop
        prices = {}
        def test_prepare(): prices["tea"] = 2
        def test_total(): assert shop.total([prices["tea"]]) == 3
        """
    project.commit({**SHOP, "test_shop.py": tests})
    project.edit("shop.py", "append(1)", "append(2)")
    project.edit("shop.py", "x // 3", "x // 2")
    assert place(project.bugs()["test_total"]) == ("shop.py", 10, None)


def test_a_new_parameter_is_shown_with_the_hunk_that_uses_it(project):
    project.commit(SHOP)
    project.edit("shop.py", "total(prices)", "total(prices, doubles=True)")
    project.edit("shop.py", "    return sum", "    if doubles:\n        prices *= 2\n    return sum")
    cause = project.bugs()["test_total"]["cause"]
    assert "With only this hunk undone" in cause["proof"]
    assert "+def total(prices, doubles=True)" in cause["diff"] and "+    if doubles:" in cause["diff"]


def test_a_module_that_pollutes_as_it_is_loaded_is_found(project):
    files = {
        "lib.py": "def one():\n    return 1\n",
        "test_a.py": "import os, lib\ndef test_other(): lib.one()\n"
        "def test_mode(): assert 'MODE' not in os.environ\n",
        "test_b.py": "import os\nos.environ['MODE'] = 'x'\ndef test_loaded(): pass\n",
    }
    write_files(project.folder, files)
    cause = project.bugs()["test_mode"]["cause"]
    assert (cause["confirmed"], cause["test"]) == (True, "test_b.py::test_loaded")


def test_a_test_that_needs_the_guilty_hunk_joins_its_bug(project):
    project.commit(SHOP)
    project.edit("shop.py", "prices = list(prices)", "prices = [float(price) for price in pricse]")
    write_files(
        project.folder, {"test_new.py": "import shop\ndef test_text(): assert shop.total(['2']) == 3\n"}
    )
    bugs = project.bugs()
    assert bugs["test_text"] == bugs["test_total"] and place(bugs["test_text"]) == ("shop.py", 9, None)
    assert "1 of the tests passes, and the rest fail in another way" in bugs["test_text"]["cause"]["proof"]
