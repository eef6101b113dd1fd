"""How this process was started, and the commands with which a user can run one of its tests alone."""

from __future__ import annotations

import os
import re
import shlex
import sys
from typing import Any

from . import first_environment
from .subprocesses import AGENT
from .system import append_to_file, read_file

FIRST_FOLDER = os.getcwd()
SHORTEST_SECRET = 8
# Options that matter only for a whole suite. The first kind is followed by a value.
SUITE_OPTIONS = re.compile(
    r"(-[nkm]|--(numprocesses|dist|maxfail|junit-?xml|cov-\w+|cov-fail-under|parallel))$"
)
SUITE_FLAGS = re.compile(
    r"-[qvx]+$|-[nkm].|--(cov|numprocesses=|dist=|maxfail=|junit|parallel=|lf$|last-failed$)"
)


def report_launch() -> None:
    """Lets experiments start this process directly, without the tool that prepared its environment."""
    if folder := first_environment.get("FAULTLINE_LAUNCHES"):
        settings = [f"{name}={value}" for name, value in first_environment.items()]
        head = os.fsencode("\0".join([FIRST_FOLDER, *settings, "", sys.executable, ""]))
        arguments = (read_file("/proc/self/cmdline", size=1 << 20) or b"").partition(b"\0")[2]
        append_to_file(f"{folder}/{os.getpid()}", head + arguments)


def _short(path: str) -> str:
    root = os.path.join(first_environment["FAULTLINE_ROOT"], "")
    return shlex.quote(path.removeprefix(root) if os.path.join(FIRST_FOLDER, "") == root else path)


def _python(*more_folders: str) -> str:
    """Returns the start of a command, with the folder and the settings that a tool such as tox chose."""
    words = []
    folder = os.path.relpath(FIRST_FOLDER, first_environment["FAULTLINE_ROOT"])
    if folder != ".":
        words.append(f"cd {shlex.quote(folder)} &&")
    folders = list(more_folders)
    if "FAULTLINE_LAUNCHES" in first_environment:
        paths = [
            os.path.join(FIRST_FOLDER, path)
            for path in first_environment.get("PYTHONPATH", "").split(":")
            if path
        ]
        folders += [
            path for path in paths if path != AGENT and path.startswith(first_environment["FAULTLINE_ROOT"])
        ]
        if settings := first_environment.get("DJANGO_SETTINGS_MODULE"):
            words.append(f"DJANGO_SETTINGS_MODULE={shlex.quote(settings)}")
    if folders:
        words.append(f"PYTHONPATH={':'.join(map(_short, folders))}:$PYTHONPATH")
    warnings = [shlex.quote(f"-W{option}") for option in sys.warnoptions]
    return " ".join([*words, _short(sys.executable), *warnings])


def _options(arguments: list[str], operands: list[str]) -> list[str]:
    kept = list(reversed(arguments))
    for operand in operands:
        if operand in kept:
            kept.remove(operand)
    options: list[str] = []
    while kept:
        word = kept.pop()
        has_value = SUITE_OPTIONS.match(word) or word == "--cov"
        if has_value and kept and not kept[-1].startswith("-"):
            kept.pop()
        elif not has_value and not SUITE_FLAGS.match(word):
            options.append(word)
    return options


def _quote(word: str) -> str:
    """What the shell took from the environment may be a secret, so such a value is given by its variable."""
    option, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
    names = [
        name for name, known in first_environment.items() if known == value and len(value) >= SHORTEST_SECRET
    ]
    return (
        f'{option}{equals}"${names[0]}"'
        if names and not names[0].startswith("FAULTLINE")
        else shlex.quote(word)
    )


def pytest_command(config: Any) -> str:
    """Returns all but the test's id. The user's options stay, since the test may need them."""
    options = _options(list(map(str, config.invocation_params.args)), config.option.file_or_dir)
    if config.getoption("pyargs", False) and "--pyargs" in options:
        options.remove("--pyargs")
    return " ".join([_python(), "-m pytest", *map(_quote, options)])


class UnittestCommands:
    def __init__(self) -> None:
        main = sys.modules["__main__"]
        module = getattr(getattr(main, "__spec__", None), "name", "").removesuffix(".__main__")
        script = os.path.join(FIRST_FOLDER, getattr(main, "__file__", ""))
        self.main = f"{_python()} {'-m ' + module if module else _short(script)}"
        self.by_folder: dict[str, str] = {}
        # Where a script prepares the tests' surroundings, they must run through it.
        self.own: str | None = None
        text = b"" if module == "unittest" else read_file(script) or b""
        if "django.test.runner" in sys.modules:
            settings = [word for word in sys.argv if word.startswith("--settings=")]
            if "--settings" in sys.argv[:-1]:
                settings = ["--settings", sys.argv[sys.argv.index("--settings") + 1]]
            self.own = " ".join(
                [self.main, *["test"] * (sys.argv[1:2] == ["test"]), *map(shlex.quote, settings)]
            )
        elif b"environ" in text or b"sys.path" in text:
            self.own = self.main
            self.takes_name = b"argv" in text or b"unittest.main" in text

    takes_name = True

    def command(self, test_id: str) -> str:
        # A set-up that fails is named like "setUpClass (module.Class)".
        name = test_id.rpartition("(")[2].rstrip(")").removeprefix("unittest.loader._FailedTest.")
        if name.startswith("__main__."):
            return f"{self.main} {shlex.quote(name.removeprefix('__main__.'))}"
        if self.own:
            return f"{self.own} {shlex.quote(name)}" if self.takes_name else self.own
        # Discovery in a folder imports from there.
        top = sys.modules.get(name.partition(".")[0])
        place = next(iter(getattr(top, "__path__", [])), None) or getattr(top, "__file__", None) or ""
        folder = os.path.dirname(place)
        if folder not in self.by_folder:
            self.by_folder[folder] = _python() if folder in ("", FIRST_FOLDER) else _python(folder)
        return f"{self.by_folder[folder]} -m unittest {shlex.quote(name)}"
