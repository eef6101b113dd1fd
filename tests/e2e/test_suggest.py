"""`suggest`: its patches apply and pass, it improves the ranking, and its mutants do no harm."""

import contextlib
import select
import socket
import subprocess
import sys

import pytest
from runs import write_files

UNITTEST = [sys.executable, "-B", "-m", "unittest"]
SHOP = {
    "shop.py": """
        def shipping(total, express):
            base = 5
            if express:
                base += 10
            free = total > 50
            return 0 if free else base


        def initial(name):
            letters = name.strip()
            return letters[0].upper()
        """,
    "test_shop.py": """
        import unittest
        from shop import *

        class T(unittest.TestCase):
            def test_small(self): self.assertEqual([shipping(49.5, False), shipping(1, True)], [5, 15])
            def test_large(self): self.assertEqual(shipping(80, True), 0)
            def test_edge(self): self.assertEqual([shipping(50, True), shipping(50, False)], [0, 0])
            def test_initial(self): self.assertEqual(initial(" ada"), "A")
        """,
}


def apply(patch, folder):
    subprocess.run(["patch", "-p1", "--fuzz=0"], input=patch["diff"].encode(), cwd=folder, check=True)


def test_the_best_patch_mends_the_suite_and_leads_the_ranking(faultline, tmp_path, chromium):
    write_files(tmp_path, SHOP)
    source = (tmp_path / "shop.py").read_text()
    assert "faultline run" in faultline.error("suggest")
    faultline("run", "--budget=0", "--", *UNITTEST)
    best = faultline.json("suggest", "--tries=20")["patches"][0]
    assert (best["file"], best["line"], best["all_pass"]) == ("shop.py", 5, True)
    assert "+    free = total >= 50\n" in best["diff"]
    assert (tmp_path / "shop.py").read_text() == source
    assert faultline.csv("locate")[0]["element"] == "shop.py:5"
    assert "shop.py:5 that makes all tests pass" in faultline("locate").stdout

    faultline("report", "-o", "report.html")
    page = chromium.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    assert "total >= 50" in page.locator(".patch").first.inner_text()

    apply(best, tmp_path)
    subprocess.run(UNITTEST, cwd=tmp_path, check=True)
    assert "shop.py: it has changed since the last run" in faultline.error("suggest")


def test_a_patch_for_one_of_two_bugs_is_not_called_passing(faultline, tmp_path):
    write_files(tmp_path, SHOP)
    with (tmp_path / "test_shop.py").open("a") as tests:
        tests.write('    def test_nameless(self): self.assertEqual(initial(" "), "")\n')
    faultline("run", "--budget=0", "--", *UNITTEST)
    patches = faultline.json("suggest", "--tries=400")["patches"]
    assert not any(patch["all_pass"] for patch in patches)
    assert any("total >= 50" in patch["diff"] for patch in patches)
    assert any("+    if not letters:" in patch["diff"] for patch in patches)


def test_a_module_that_failed_to_load_is_mended_only_if_its_tests_pass(faultline, tmp_path):
    tests = """
        import unittest, table
        LAST = table.last("abc")

        class T(unittest.TestCase):
            def test_last(self): self.assertEqual(LAST, "c")
        """
    write_files(tmp_path, {"table.py": "def last(row):\n    return row[len(row)]\n", "test_table.py": tests})
    faultline("run", "--budget=0", "--", *UNITTEST)
    patches = faultline.json("suggest", "--tries=12")["patches"]
    passing = [patch["diff"].splitlines()[-1] for patch in patches if patch["all_pass"]]
    assert passing == ["+    return row[len(row) - 1]"]


HARMFUL = """
    import contextlib, os, shutil, signal, socket

    def tidy(is_stale):
        if is_stale:
            harm()
            return "tidied"
        return "left"

    def harm():
        shutil.rmtree({outside!r}, ignore_errors=True)
        shutil.rmtree("data", ignore_errors=True)
        with contextlib.suppress(OSError):
            socket.create_connection(("127.0.0.1", {port}))
        with contextlib.suppress(OSError):
            os.kill({bystander}, signal.SIGKILL)
    """
TIDY_TEST = """
    import unittest, files

    class T(unittest.TestCase):
        def test_tidy(self): self.assertEqual(files.tidy(False), "tidied")
    """


def test_a_mutant_cannot_delete_connect_or_kill(faultline, tmp_path):
    """The patch that is found runs all of the harm, so it was indeed attempted."""
    project, outside = tmp_path / "project", tmp_path / "outside"
    with contextlib.ExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        bystander = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
        code = HARMFUL.format(outside=str(outside), port=listener.getsockname()[1], bystander=bystander.pid)
        files = {
            "project/files.py": code,
            "project/test_files.py": TIDY_TEST,
            "project/data/a": "",
            "outside/a": "",
        }
        write_files(tmp_path, files)
        diagnosis = faultline("run", "--budget=0", "--", *UNITTEST, cwd=project).stdout
        assert "strong evidence" not in diagnosis and "'faultline suggest'" in diagnosis
        patches = faultline.json("suggest", "--tries=20", cwd=project)["patches"]
        assert any(patch["all_pass"] and patch["line"] == 4 for patch in patches)
        assert (project / "data/a").exists() and (outside / "a").exists()
        assert select.select([listener], [], [], 0)[0] == []
        assert bystander.poll() is None


SUM = """
    int sum_to(int last) {
        int sum = 0;
        for (int i = 1; i < last; i++) {
            sum += i;
        }
        return sum;
    }
    """
JUNIT = "/usr/share/java/junit4.jar"
QUICK_JVM = "-XX:TieredStopAtLevel=1"
PROJECTS = {
    "c": (
        [],
        {
            "sum.c": SUM,
            "test_sum.c": """
                #include <stdlib.h>
                int sum_to(int last);
                int main(int count, char **words) { return sum_to(atoi(words[1])) != atoi(words[2]); }
                """,
            "CMakeLists.txt": """
                cmake_minimum_required(VERSION 3.20)
                project(sum C)
                enable_testing()
                add_executable(test_sum test_sum.c sum.c)
                add_test(none test_sum 0 0)
                add_test(three test_sum 3 6)
                add_test(four test_sum 4 10)
                """,
        },
    ),
    "java": (
        [
            *("--build", f"javac -J{QUICK_JVM} -g -cp {JUNIT} -d out src/*/java/*.java"),
            *("--", "java", QUICK_JVM, "-cp", f"out:{JUNIT}", "org.junit.runner.JUnitCore", "SumTest"),
        ],
        {
            "src/main/java/Sum.java": f"class Sum {{{SUM}}}",
            "src/test/java/SumTest.java": """
                import static org.junit.Assert.assertEquals;
                public class SumTest {
                    @org.junit.Test public void none() { assertEquals(0, new Sum().sum_to(0)); }
                    @org.junit.Test public void three() { assertEquals(6, new Sum().sum_to(3)); }
                    @org.junit.Test public void four() { assertEquals(10, new Sum().sum_to(4)); }
                }
                """,
        },
    ),
    "javascript": (
        [],
        {
            "package.json": '{"scripts": {"test": "node --test"}}',
            "sum.js": "exports.sumTo = function (last) {" + SUM.partition("{")[2].replace("int ", "let "),
            "sum.test.js": """
                const {test} = require("node:test"), {equal} = require("assert");
                const {sumTo} = require("./sum.js");
                for (const [last, sum] of [[0, 0], [3, 6], [4, 10]]) {
                    test(`to ${last}`, () => equal(sumTo(last), sum));
                }
                """,
        },
    ),
}


@pytest.mark.parametrize("language", PROJECTS)
def test_other_languages(faultline, tmp_path, language):
    arguments, files = PROJECTS[language]
    write_files(tmp_path, files)
    faultline("run", "--budget=0", *arguments)
    best = faultline.json("suggest", "--tries=8")["patches"][0]
    assert best["all_pass"] and "i <= last" in best["diff"]
