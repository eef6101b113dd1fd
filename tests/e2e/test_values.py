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


def test_a_green_run_runs_each_test_once(tmp_path):
    test = 'import calc\ndef test_once():\n    open("runs", "a").write("x")\n    assert calc.one() == 1\n'
    faultline = project(tmp_path, {"calc.py": "def one():\n    return 1\n", "test_calc.py": test})
    faultline("run", "--", sys.executable, "-m", "pytest")
    assert (tmp_path / "runs").read_text() == "x"


# Every construct that the rewriting of C must survive, under the strictest flags.
SHAPES = """
    #include <stdio.h>
    #include <stdlib.h>
    #define TWICE(x) ((x) + (x))
    struct box { unsigned wide : 3; const char *label; struct box *next; double sides[2]; };
    static const char *label_of(const struct box *box) { return box ? box->label : 0; }
    static int depth(struct box *box, long limit, struct box copy) {
        int count = 0, i;
        char tag[4] = "abc";
        for (i = 0; i < 2; i++)
            if (copy.sides[i] < 0) count--; else if (tag[i] == 'z') goto done; else count += copy.wide;
        while (box && box->next &&
               box->next->wide < TWICE(limit))
            box = box->next;
        switch (count) {
        case 1: count++; break;
        default: do count += 0; while (0);
        }
    done:
    #if 0
        { count = 0; }
    #endif
        return count + (label_of(box)[0] == 'x');
    }
    int main(int argc, char **argv) {
        struct box box = {1, "x", NULL, {1, 2}};
        int number = argc > 1 ? atoi(argv[1]) : 0;
        box.wide = (unsigned)number % 4;
        return depth(number == 5 ? NULL : &box, number, box) < 0;
    }
    """

CPP_SHAPES = """
    #include <cstdlib>
    #include <fstream>
    #include <memory>
    #include <string>
    #include <vector>
    struct Trap {
        int plain = 0;
        size_t size() const { return std::ofstream("SPRUNG") ? 1 : 0; }
        const Trap *operator->() const { return size() ? this : this; }
    };
    enum class Mode { up, down };
    static char first(const std::string &word, std::vector<int> items, Trap trap, Mode mode) {
        if (mode == Mode::down && trap->plain)
            return 'x';
        for (auto item : items)
            if (auto twice = 2 * item; twice < 0) return '-';
        return word.at(0);
    }
    int main(int, char **argv) {
        int number = std::atoi(argv[1]);
        std::string word(number == 5 ? 0 : 2 + number % 2, 'a');
        return first(word, {1, number + 1}, {}, Mode::up) != 'a';
    }
    """


@pytest.mark.parametrize(
    ("name", "source", "compiler", "condition"),
    [
        ("shapes.c", SHAPES, "gcc -std=c89 -O2", "`box` is NULL"),
        ("shapes.c", SHAPES, "clang -std=c11", "`box` is NULL"),
        ("shapes.cc", CPP_SHAPES, "g++ -std=c++17", "`word` is empty"),
    ],
    ids=["gcc", "clang", "g++"],
)
def test_values_of_c_and_cpp(tmp_path, name, source, compiler, condition):
    table = "number\n" + "".join(f"{number}\n" for number in range(1, 13))
    source = source.replace("SPRUNG", str(tmp_path / "sprung"))
    faultline = project(tmp_path, {name: source, "rows.csv": table})
    build = f"{compiler} -Wall -Wextra -Werror {name} -o shapes"
    [bug] = faultline.json("run", "--build", build, "--table=rows.csv", "--", "./shapes", "{number}")["bugs"]
    assert [
        (value["failing"], value["passing"]) for value in bug["values"] if value["condition"] == condition
    ][:1] == [(1, 0)]
    assert not (tmp_path / "sprung").exists()


def run_inputs(tmp_path, source, inputs, flags=""):
    files = {f"in/{number}.txt": text for number, text in enumerate(inputs)}
    faultline = project(tmp_path, {"main.c": source, **files})
    return faultline.json("run", "--build", f"cc {flags} main.c -o main", "--each=in/*", "--", "./main")[
        "bugs"
    ]


def test_code_that_only_reports_a_failure_is_not_blamed(tmp_path):
    source = """
        #include <stdio.h>
        static void tell(int wanted, int found) {
            printf("wanted %d", wanted);
            printf(", found %d\\n", found);
        }
        static int convert(char unit, int amount) {
            if (unit == 'h')
                return amount * 6;
            if (unit == 'd')
                return amount * 144;
            return amount;
        }
        int main(void) {
            int amount, wanted;
            char unit;
            int found = scanf("%d%c %d", &amount, &unit, &wanted) == 3 ? convert(unit, amount) : -1;
            if (found != wanted) {
                tell(wanted, found);
                return 1;
            }
            return 0;
        }
        """
    inputs = [
        "1m 1",
        "7000m 7000",
        "10m 10",
        "900m 900",
        "20m 20",
        "1h 60",
        "2h 120",
        "3h 180",
        "1d 1440",
        "2d 2880",
    ]
    bugs = run_inputs(tmp_path, source, inputs)
    assert sorted(marked(bug)[0] for bug in bugs) == ["main.c:10", "main.c:8"]


def test_the_line_that_allocated_too_little_is_marked(tmp_path):
    source = """
        #include <stdio.h>
        #include <stdlib.h>
        static long *pair_new(void) {
            return calloc(1, sizeof(long));
        }
        static long second(const long *pair) {
            long found = pair[1];
            return found;
        }
        int main(void) {
            long *pair = pair_new();
            long value = getchar() == 's' ? second(pair) : pair[0];
            free(pair);
            return value != 0;
        }
        """
    [bug] = run_inputs(tmp_path, source, ["f", "g", "h", "s"], "-g -fsanitize=address")
    assert "main.c:4" in marked(bug)


def test_an_oddity_of_the_one_failing_input_is_no_condition(tmp_path):
    source = """
        #include <stdio.h>
        int main(void) {
            for (int letter; (letter = getchar()) != EOF;)
                if (letter == 'q')
                    return 1;
            return 0;
        }
        """
    inputs = [f"some words {'and more ' * (number % 7)}" for number in range(30)] + ["na\u00efve and more q"]
    [bug] = run_inputs(tmp_path, source, inputs)
    assert "ASCII" not in (bug["condition"] or "") and "length" not in (bug["condition"] or "")


def test_a_rule_on_two_arguments(tmp_path):
    fares = """
        def fare(zone, age):
            return 100 - 50 * (age >= 65) + 20 * (zone == "outer") * (age < 65)
        """
    tests = """
        import unittest
        from fares import fare

        class Fares(unittest.TestCase):
            pass

        def add(number, zone, age):
            expected = 100 - 50 * (age >= 65) + 20 * (zone == "outer")
            setattr(Fares, f"test_{number}", lambda self: self.assertEqual(fare(zone, age), expected))

        for number in range(36):
            add(number, ["inner", "middle", "outer"][number % 3], 30 + 5 * (number // 3))
        """
    faultline = project(tmp_path, {"fares.py": fares, "test_fares.py": tests})
    [bug] = faultline.json("run", "--", sys.executable, "-m", "unittest")["bugs"]
    best = bug["values"][0]
    assert sorted(best["condition"].split(" and ")) == ["age >= 65", "zone = outer"]
    assert (best["failing"], best["passing"]) == (5, 0)


def test_the_values_are_those_of_the_call_that_threw(tmp_path):
    source = """
        def convert(text):
            digits = text.strip()
            return int(digits)
        def load(row):
            return [convert(text) for text in row]
    """
    rows = [["7", "three"], ["8", "four"], ["9", "five"]] + [[str(number)] for number in range(10, 100, 9)]
    tests = "import lib\n" + "".join(f"def test_{i}(): lib.load({row})\n" for i, row in enumerate(rows))
    text = project(tmp_path, {"lib.py": source, "test_lib.py": tests})(
        "run", "--", sys.executable, "-m", "pytest"
    ).stdout
    assert 'convert(text = "three")' in text
    assert '"7"' not in text
