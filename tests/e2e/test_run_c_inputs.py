"""Suites of inputs, and the copy that --build works in."""

import os
import subprocess

import pytest
from runs import LAST, stored_tests, verdicts

# Doubles its argument or its input, wrongly for 3.
PROGRAM = """#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
    int n = 0;
    if (argc > 2)
        n = atoi(argv[2]);
    else if (fscanf(argc > 1 ? fopen(argv[1], "r") : stdin, "%d", &n) != 1)
        return 4;
    if (n == WRONG)
        n++;
    printf("%d\\n", 2 * n);
}
"""
BY_FILE = {"in/1.txt": "passed", "in/2 $(x)'.txt": "passed", "in/3.txt": "failed"}


@pytest.fixture
def project(faultline):
    folder = faultline.folder
    (folder / "twice.c").write_text(PROGRAM)
    (folder / "Makefile").write_text("twice: twice.c\n\t$(CC) -O2 -s -Werror -DWRONG=3 -o $@ $<\n")
    (folder / "in").mkdir()
    for number, (name, saved) in enumerate(zip(BY_FILE, ["{}\n", "\ufeff{}\r\n", "{}"]), 1):
        (folder / name).write_text(str(number))
        (folder / name).with_suffix(".out").write_bytes(saved.format(2 * number).encode())
    return folder


@pytest.mark.parametrize(
    "command",
    [["./twice", "{}"], ["twice"], ["sh", "-c", 'env -i ./twice "{}" | cat'], ["sh", "-c", "./twice < {}"]],
)
def test_files_are_judged_by_expected_output(faultline, project, command):
    faultline("run", "--each=in/*.txt", "--expect={base}.out", "--", *command)
    assert verdicts(project / LAST) == BY_FILE
    test = stored_tests(project / LAST)["in/3.txt"]
    assert (test.input, test.message) == ("in/3.txt", 'line 1 of the output: expected "6", got "8"')
    assert ("twice.c", 10) in test.lines
    assert subprocess.check_output(test.command, shell=True, cwd=project).endswith(b"\n8\n")


def test_files_are_judged_by_a_reference(faultline, project):
    subprocess.run("cc -DWRONG=0 twice.c -o good", shell=True, cwd=project, check=True)
    (project / "in/empty.txt").touch()
    faultline("run", "--each=in/*.txt", "--reference=./good", "--", "./twice", "{}")
    assert verdicts(project / LAST) == {**BY_FILE, "in/empty.txt": "passed"}
    faultline("run", "--each=in/*.txt", "--", "./twice", "{}")
    assert [name for name, verdict in verdicts(project / LAST).items() if verdict == "failed"] == [
        "in/empty.txt"
    ]


def test_rows_are_tests_with_parameters(faultline, project):
    (project / "t.csv").write_text("n;Args;Expected;status\n1;-n 1;2;\n3;-n '3';6;\n1;-n 1;2;5\n")
    faultline("run", "--table=t.csv", "--", "./twice", "{args...}")
    assert verdicts(project / LAST) == {
        "n=1 Args=-n 1": "passed",
        "n=3 Args=-n '3'": "failed",
        "n=1 Args=-n 1 #2": "failed",
    }
    test = stored_tests(project / LAST)["n=1 Args=-n 1 #2"]
    assert (test.parameters, test.message) == ({"n": "1", "Args": "-n 1"}, "exit status 0, expected 5")


def test_the_users_own_build_is_neither_used_nor_touched(faultline, project):
    subprocess.run("make", cwd=project, check=True, capture_output=True)
    built = (project / "twice").read_bytes()
    suite = ["run", "--build=make", "--each=in/*.txt", "--expect={base}.out", "--", "./twice"]
    faultline(*suite)
    assert verdicts(project / LAST) == BY_FILE and stored_tests(project / LAST)["in/1.txt"].lines

    (project / "twice.c").write_text(PROGRAM.replace("n++", "n += 0"))
    os.utime(project / "twice.c", (5, 5))
    (project / "in/1.txt").unlink()
    faultline(*suite)
    assert list(verdicts(project / LAST).values()) == ["passed"] * 2
    assert not (project / ".faultline/work/copy/in/1.txt").exists()
    assert (project / "twice").read_bytes() == built


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ("--each=in/*.txt", "give the command to test"),
        ("--each=absent/* -- ./twice", "matches no file"),
        ("--each=in/*.txt -- ./thrice", "the build made no program './thrice'"),
        ("--each=in/*.txt --expect={stem}.out -- ./twice", "1.out: cannot read the expected output"),
        ("--each=in/*.txt --reference=./absent -- ./twice", "there is no program './absent'"),
        ("--table=t.csv -- ./twice {n}", "t.csv:3: the status 'ok'"),
        ("--table=t.csv -- ./twice {m}", "the command uses no column"),
        ("--build=make", "no test was found"),
        ("--build=true -- false", "nothing is instrumented"),
    ],
)
def test_mistakes_are_named(faultline, project, arguments, problem):
    (project / "t.csv").write_text("n,status\n1,0\n2,ok\n")
    assert problem in faultline.error("run", *arguments.split())


def test_a_value_stays_text_wherever_it_stands_in_a_script(faultline, project):
    value = "a  'b' \"c\" $(touch ran) `touch ran` \\$x \\"
    (project / "value").write_text(value)
    (project / "cases.csv").write_text('test,v\none,"' + value.replace('"', '""') + '"\n')
    places = ["{v}", '"{v}"', "'{v}'", '"$(printf %s {v})"', '"$(printf %s "{v}")"', '"`printf %s {v}`"']
    places += ["\"$( (printf %s '{v}') )\"", '"$(: ")" \\\\ \\")"{v}']
    script = "echo 1 | ./twice; " + " && ".join(f"printf %s {place} | cmp - value" for place in places)
    faultline("run", "--table=cases.csv", "--", "sh", "-c", script)
    assert verdicts(project / LAST) == {"one": "passed"}
    assert not list(project.rglob("ran"))
