"""What all commands share: help, suggestions, the project file, the manual page and completion."""

import os
import re
import shlex
import subprocess

import pytest
from spectra import import_fares, write


@pytest.fixture
def helps(faultline):
    names = re.findall(r"^  ([a-z-]+) +[A-Z]", faultline("--help").stdout, re.MULTILINE)
    assert {"run", "locate", "report", "import"} <= set(names)
    return {name: faultline(name, "--help").stdout for name in names}


def options_in(text):
    return re.findall(r"^  (?:(-\w), )?(--[a-z-]+)", text, re.MULTILINE)


def test_help_manual_and_completions_agree(faultline, helps):
    man = ["man", "--warnings", "-l", "-"]
    environment = {**os.environ, "MANWIDTH": "200", "LC_ALL": "C"}
    page = subprocess.run(
        man, input=faultline("manual").stdout, capture_output=True, text=True, env=environment
    )
    assert (page.returncode, page.stderr) == (0, "")
    scripts = [faultline("completion", shell).stdout for shell in ("bash", "zsh")]
    for name, text in helps.items():
        options = options_in(text)
        spellings = [spelling for option in options for spelling in option if spelling]
        assert len(spellings) == len(set(spellings)), f"{name} has an option twice"
        section = page.stdout.split(f"\n   faultline {name}")[1].split("Examples:")[0]
        for _, option in options[1:]:
            assert option in section and all(option in script for script in scripts)
        examples = text.split("Examples:\n")[1].strip().splitlines()
        assert examples
        for example in examples:
            used = re.findall(
                r" (--[a-z-]+)", re.split(r" -- | \| ", example.split(f"faultline {name}")[-1])[0]
            )
            assert set(used) <= set(spellings), example


@pytest.mark.parametrize(
    "line, expected",
    [
        ("lo", "locate"),
        ("locate --met", "--method"),
        ("locate --method och", "ochiai"),
        ("export -f t", "tcm"),
    ],
)
def test_bash_completes(faultline, line, expected):
    script = (
        f"{faultline('completion', 'bash').stdout}\nCOMP_WORDS=(faultline {line}); "
        'COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _faultline; echo "${COMPREPLY[0]}"'
    )
    assert subprocess.check_output(["bash", "-c", script], text=True).strip() == expected


def test_zsh_passes_each_option_to_its_completer(faultline):
    script = faultline("completion", "zsh").stdout
    stand_ins = "_arguments() { print -l -- $@ }; words=(faultline locate -); CURRENT=3"
    specs = subprocess.check_output(["zsh", "-fc", f"{stand_ins}; eval {shlex.quote(script)}"], text=True)
    assert ":UNIT:(line function file)\n" in specs


@pytest.mark.parametrize(
    "words, message",
    [
        ("lcoate", "did you mean 'locate'?"),
        ("Rep", "did you mean 'report'?"),
        ("xyzzy", "see 'faultline --help'"),
        ("locate --metod=x", "did you mean '--method'?"),
    ],
)
def test_a_mistyped_word_gets_a_suggestion(faultline, words, message):
    assert message in faultline.error(*words.split())


def test_a_value_may_be_joined_to_its_letter(faultline):
    import_fares(faultline)
    assert faultline.json("locate", "-mochiai")["method"] == "ochiai"
    assert "'-fcsv'" in faultline.error("locate", "-m", "-fcsv")


def test_the_project_file_gives_defaults(faultline):
    import_fares(faultline)
    text = "\ufeff# ours\r\n[all]\r\nmethod = dstar\r\ntop = 2\r\nexclude = x; src\r\n"
    text += "[locate]\r\nmethod = ochiai \r\n"
    write(faultline.folder, {"faultline.ini": text})
    diagnosis = faultline.json("locate")
    assert (diagnosis["method"], len(diagnosis["ranking"])) == ("ochiai", 2)
    assert faultline.json("locate", "--method=tarantula")["method"] == "tarantula"
    assert faultline.json("locate", env={**os.environ, "FAULTLINE_NO_INI": "1"})["method"] == "auto"
    assert "has no lines but" in faultline.error("import", "run.info", "run.xml")
    write(faultline.folder, {"faultline.ini": "[import]\ncheck = true\n"})
    faultline("import", "run.info", "run.xml", status=1)


@pytest.mark.parametrize(
    "text",
    [
        "# ours\r[locate]\rmethod = ochiai\rmin-tests = 3\r",
        "; it's ours\n[Locate] # a = b\n  METHOD = ochiai  # it's checked\nmin_tests\u00a0=\u00a03",
        "[locate]\nmethod = \"ochiai\"\nmin-tests = '3' # few",
    ],
)
def test_the_project_file_is_read_as_people_type_it(faultline, text):
    write(faultline.folder, {"faultline.ini": text})
    assert "From faultline.ini: --method=ochiai --min-tests=3\n" in faultline.error("locate")


def test_the_project_file_gives_run_its_command(faultline):
    write(faultline.folder, {"faultline.ini": "[run]\ncommand = 'no #such' 'runner'\n"})
    assert "no #such" in faultline.error("run")
    assert "no #such" not in faultline.error("run", "--", "another-runner")


@pytest.mark.parametrize(
    "text, message",
    [
        ("[locate]\nmetod = x", "[locate] has no option 'metod'; did you mean 'method'?"),
        ("[all]\nxyzzy = x", "[all] has no option 'xyzzy'"),
        ("[locat]", "[locat] is no command; did you mean 'locate'?"),
        ("[locate]\nderive = maybe", "derive is true or false"),
        ("[locate]\ntop = 1\ntop = 2", "has 'top' twice"),
        ("method = x", "write sections such as [run]"),
    ],
)
def test_a_faulty_project_file_is_refused(faultline, text, message):
    write(faultline.folder, {"faultline.ini": text})
    error = faultline.error("locate")
    assert "faultline.ini: " in error and message in error
