"""The diagnosis as a terminal shows it."""

import sqlite3
from contextlib import closing

from spectra import import_run

SOURCE = "int f(int x) {\n    if (x)\n\treturn 1 / 0;\n    return 0;\n}\n"


def test_a_failure_shows_its_whole_message_and_where_it_stopped(faultline):
    why = "AssertionFailedError:\n  expected: 'a  b'\n   but was: 3\n\tat f(a.c:3)\n\tat g(a.c:2)"
    import_run(faultline, "a.c", SOURCE, {"bad": ([2, 3], why), "good": ([2, 4], None)})
    text = faultline("locate").stdout
    assert "  Message   AssertionFailedError: expected: 'a  b' but was: 3\n" in text
    assert "  Stack     a.c:3, from a.c:2\n" in text
    assert "- **Stack** `a.c:3, from a.c:2`\n" in faultline("locate", "--format=markdown").stdout


def test_tabs_among_spaces_keep_their_depth(faultline):
    import_run(faultline, "a.c", SOURCE, {"bad": ([3], "no"), "good": ([2, 4], None)})
    excerpt = [
        line.split("\u2502")[1] for line in faultline("locate").stdout.splitlines() if "\u2502" in line
    ]
    assert excerpt == [" if (x)", "     return 1 / 0;", " return 0;"]


def test_failures_that_ran_nothing_get_their_message_and_no_ranking(faultline):
    import_run(faultline, "a.c", SOURCE, {"bad": ([], "no data folder"), "good": ([2, 4], None)})
    text = faultline("locate").stdout
    assert "there is nothing to rank" in text and "Message   no data folder" in text and "a.c" not in text


def test_a_command_of_several_lines_is_shown_whole(faultline, tmp_path):
    import_run(faultline, "a.c", SOURCE, {"bad": ([3], "no"), "good": ([2, 4], None)})
    command = "sh -c 'cd tests\n\t./bad'"
    with closing(sqlite3.connect(tmp_path / ".faultline/last/run.sqlite")) as run, run:
        run.execute("UPDATE tests SET command = ?", [command])
    assert f"  Rerun     {command}\n" in faultline("locate").stdout
    assert f"```\n{command}\n```\n" in faultline("locate", "--format=markdown").stdout
