"""Conditions on values, the evidence in failures' own reports, and `faultline show`."""

import os
import sys
from textwrap import dedent

import pytest
from conftest import Faultline


def project(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(dedent(text).lstrip("\n"))
    return Faultline(folder)


def marked(bug):
    return [suspect["element"] for suspect in bug["suspects"]]


SECRET = "hunter2-Zq8Lw"

WORDS = {
    "words.py": """
        class Trap:
            def __init__(self):
                self.plain = 3

            def spring(self, *_):
                open("sprung", "w").close()
                return 1

            __len__ = __repr__ = __str__ = __bool__ = __eq__ = __getattr__ = spring
            size = property(spring)


        def initial(word, trap, key):
            if key is None and trap.size and trap.missing:
                return trap.plain
            return word[0].upper() + key[:0]
        """,
    "test_words.py": """
        import os
        from words import Trap, initial

        def check(word, expected):
            assert initial(word, Trap(), os.environ["KEY"]) == expected

        def test_blank(): check("", "")
        """
    + "".join(f'def test_{word}(): check("{word}", "{word[0].upper()}")\n        ' for word in
              ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "ibis"]),
}  # fmt: skip


@pytest.fixture(scope="module")
def words(tmp_path_factory):
    faultline = project(tmp_path_factory.mktemp("words"), WORDS)
    faultline("run", "--", sys.executable, "-m", "pytest", "--tb=line", env={**os.environ, "KEY": SECRET})
    return faultline


def test_a_bug_has_its_condition_function_source_and_stack(words):
    [bug] = words.json("locate")["bugs"]
    best = bug["values"][0]
    assert (best["name"], best["function"], best["file"]) == ("word", "initial", "words.py")
    assert (best["condition"], best["failing"], best["passing"]) == ("`word` is empty", 1, 0)
    assert (best["expression"], best["passing_seen"], best["seen"]) == ("len(word) == 0", 9, 'word = ""')
    assert (bug["function"], bug["source"].strip()) == ("initial", "return word[0].upper() + key[:0]")
    assert [(call["file"], call["line"]) for call in bug["stack"][:2]] == [
        ("words.py", 16),
        ("test_words.py", 5),
    ]


@pytest.mark.parametrize("format", ["text", "markdown", "sarif", "quickfix"])
def test_every_format_shows_the_condition_and_the_value(words, format):
    text = words("locate", f"--format={format}").stdout.replace('\\"', '"')
    assert "`word` is empty (1 of 1 failing test, 0 of 9 passing tests that call it)" in text
    assert 'word = ""' in text


def test_the_page_shows_the_condition(words, chromium):
    words("report", "-o", "page.html")
    page = chromium.new_page()
    page.goto((words.folder / "page.html").as_uri())
    page.locator("text=is empty >> visible=true").first.wait_for()


def test_watching_runs_none_of_the_users_code(words):
    assert not (words.folder / "sprung").exists()
    assert words.json("show", "words.py:14")["failing"][0]["values"]["trap"] == "<Trap>"


def test_a_text_from_the_environment_is_stored_only_as_its_shape(words):
    arguments = words.json("show", "words.py:16")["failing"][0]["arguments"]
    assert arguments["key"] == "<13 characters: letters, digits, punctuation>"
    stored = [path for path in (words.folder / ".faultline").rglob("*") if path.is_file()]
    assert stored and not any(SECRET.encode() in path.read_bytes() for path in stored)


def test_show_gives_a_tests_failure_and_its_nearest_passing_test(words):
    shown = words.json("show", "blank")
    assert shown["test"] == "test_words.py::test_blank" and "IndexError" in shown["message"]
    assert shown["nearest_passing"]["test"] == "test_words.py::test_ant"
    assert "words.py:16 in initial" in words("show", "blank").stdout


def test_show_gives_the_tests_and_values_at_a_line(words):
    text = words("show", "words.py:16").stdout
    assert "1 of 1 failing test and 9 of 9 passing" in text
    assert 'values: word = ""' in text and 'values: word = "ant"' in text


def test_show_says_what_is_wrong_with_a_name(words):
    assert "could be any of 2" in words.error("show", "t", ".faultline/last")
    assert "no test's name holds 'zebra'" in words.error("show", "zebra")
    assert "no line that tests can run" in words.error("show", "words.py:12")
