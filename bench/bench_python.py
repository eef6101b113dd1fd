"""`run` on the suites that three libraries ship, beside plain pytest, pytest-cov with contexts and FauxPy.

Each library gets one bug, so that the rerun of failures and the diagnosis are timed too. FAULTLINE_PYTHONS
may name the interpreters to use, separated by spaces.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import FAULTLINE, Command, Comparison, Timing, scratch, time_once

ROUNDS = 7
MODULES = 4000
TOOLS = ("pytest==8.4.2", "pytest-cov==7.0.0")


@dataclass
class Library:
    name: str
    version: str
    tests: str
    file: str
    right: str
    wrong: str


LIBRARIES = (
    Library("toolz", "1.0.0", "toolz", "itertoolz.py", "    d[item] += 1", "    d[item] += 2"),
    Library(
        "networkx",
        "3.2.1",
        "networkx/algorithms/tree",
        "algorithms/tree/coding.py",
        "range(n - 2)",
        "range(n - 1)",
    ),
    Library(
        "mpmath", "1.3.0", "mpmath/tests/test_functions.py", "libmp/libmpf.py", "y,y), prec+4", "x,y), prec+4"
    ),
)


def minor_of(python: str) -> int:
    done = subprocess.run([python, "-c", "import sys; print(sys.version_info[1])"], capture_output=True)
    return int(done.stdout or 0)


def interpreters() -> list[str]:
    """Ours, and the newest that there is: the probes before and from 3.12 differ."""
    if named := os.environ.get("FAULTLINE_PYTHONS"):
        return named.split()
    found = [shutil.which(f"python3.{minor}") for minor in range(12, 15)]
    found += map(str, Path.home().glob(".pyenv/versions/3.1[2-4].*/bin/python"))
    newest = max([sys.executable, *filter(None, found)], key=minor_of)
    return list(dict.fromkeys([sys.executable, newest]))


def environment(python: str, name: str, *packages: str) -> Path:
    folder = scratch("python") / name
    if not (folder / "ready").exists():
        subprocess.run([python, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *packages], check=True)
        (folder / "ready").touch()
    return folder / "bin/python"


def with_bug(library: Library, python: Path) -> Path:
    folder = scratch("python") / library.name / "project"
    if not folder.exists():
        wheel = f"{library.name}=={library.version}"
        subprocess.run(
            [python, "-m", "pip", "install", "-q", "--no-deps", "--no-compile", "--target", folder, wheel],
            check=True,
        )
        (folder / "pytest.ini").touch()
        file = folder / library.name / library.file
        text = file.read_text()
        assert library.right in text
        file.write_text(text.replace(library.right, library.wrong, 1))
    return folder


def interleaved(commands: dict[str, Command], folder: Path, rounds: int = ROUNDS) -> dict[str, Timing]:
    """The median of each, after a round that fills every cache of compiled code."""
    # coverage.py's other core credits a line to the first test only.
    options = {"cwd": folder, "env": {**os.environ, "COVERAGE_CORE": "ctrace", "PYTHONDONTWRITEBYTECODE": ""}}
    for name in ("plain", "ours"):
        time_once(commands[name], (0, 1), **options)
    timings = [
        {name: time_once(command, (0, 1), **options) for name, command in commands.items()}
        for _ in range(rounds)
    ]
    return {
        name: sorted((each[name] for each in timings), key=lambda t: t.seconds)[rounds // 2]
        for name in commands
    }


def many_modules(python: Path) -> Comparison:
    """The worst case for the probe: each test does little, and each module has only one."""
    folder = scratch("python") / "modules"
    if not (folder / "pytest.ini").exists():
        (folder / "package").mkdir(parents=True, exist_ok=True)
        (folder / "package/__init__.py").touch()
        for n in range(MODULES):
            source = "LIMIT = 10\ndef cap(n):\n    if n > LIMIT:\n        return LIMIT\n    return n\n"
            (folder / f"package/m{n}.py").write_text(source)
        for first in range(0, MODULES, 10):
            test = "from package import m{0}\ndef test_{0}():\n    assert m{0}.cap(3) == 3\n"
            (folder / f"test_{first}.py").write_text("".join(map(test.format, range(first, first + 10))))
        (folder / "pytest.ini").touch()
    plain: Command = [python, "-m", "pytest"]
    times = interleaved({"plain": plain, "ours": [FAULTLINE, "run", "--", *plain]}, folder, rounds=3)
    return Comparison(
        f"`run`, {MODULES:,} small modules, green", times["ours"], "plain pytest", times["plain"]
    )


def run() -> Iterator[Comparison]:
    yield many_modules(environment(sys.executable, f"3.{sys.version_info.minor}", *TOOLS))
    for base in interpreters():
        minor = minor_of(base)
        python = environment(base, f"3.{minor}", *TOOLS)
        for library in LIBRARIES:
            folder = with_bug(library, python)
            plain: Command = [python, "-m", "pytest", library.tests]
            commands: dict[str, Command] = {
                "plain": plain,
                "ours": [FAULTLINE, "run", "--budget=0", "--", *plain],
                "cov": [*plain, f"--cov={library.name}", "--cov-context=test", "--cov-report="],
            }
            times = interleaved(commands, folder)
            if base == sys.executable and library.name == "toolz":
                fauxpy = environment(base, "fauxpy", "fauxpy==0.7.0")
                slow = [fauxpy, *plain[1:], "--src", "toolz", "--exclude", "[toolz/tests]"]
                times["fauxpy"] = time_once(slow, (0, 1), cwd=folder)
            job = f"`run`, {library.name}, Python 3.{minor}"
            for name, peer in (
                ("plain", "plain pytest"),
                ("cov", "pytest-cov with contexts"),
                ("fauxpy", "FauxPy"),
            ):
                if name in times:
                    yield Comparison(job, times["ours"], peer, times[name])
