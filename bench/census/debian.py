"""C and C++ source packages of Debian. A line's words are its build system, options that switch its tests
on (NAME=VALUE), its test command if that is not the usual one, and the packages that it needs (+NAME).

The project's own command works in a folder beside the project, so that faultline always meets bare sources.
"""

import re
import subprocess
from pathlib import Path
from typing import Optional

from seeded.registries import call, from_debian

from census.projects import Entry, Setup

COPY = "mkdir -p ../own && cp -rpu $(ls -A | grep -vx .faultline) ../own && cd ../own"
CONFIGURE = "{ [ -f configure ] || autoreconf --install; } && { [ -f config.status ] || ./configure; }"
COMPILER_ERROR = r"\d: (fatal )?error: (?!Failure)|undefined reference"

# How each builds, and how it then tests.
SYSTEMS = {
    "autotools": (f"{COPY} && {CONFIGURE} && make", "make -k check"),
    "make": (f"{COPY} && make", "make -k test"),
    "cmake": ("cmake -GNinja -B ../own OPTIONS && cd ../own && ninja", "ctest --verbose"),
    "meson": ("{ [ -d ../own ] || meson setup ../own OPTIONS; } && cd ../own && ninja", "meson test"),
}

# The first of these that the output has gives the count.
COUNTS = [
    r"(\d+) tests? from \d+ test (?:suite|case)s? ran",
    r"\] (\d+) test\(s\) run",
    r"(\d+) Tests \d+ Failures \d+ Ignored",
    r"Checks: (\d+),",
    r"test cases: +(\d+)|assertions? in (\d+) test cases",
    r"Files=\d+, Tests=(\d+)",
    r"(\d+) tests were (?:successful|run)",
    r"^# TOTAL: (\d+)",
    r"^All (\d+) tests passed",
    r"tests? failed out of (\d+)",
    r"^(?:Ok|Fail): +(\d+)",
    r"^(?:PASSED|FAILED): (\d+)$",
]


def is_installed(package: str) -> bool:
    return subprocess.run(["dpkg", "--status", package], capture_output=True).returncode == 0


def prepare(entry: Entry, folder: Path) -> Setup:
    system, *words = entry.words
    if missing := [word[1:] for word in words if word[0] == "+" and not is_installed(word[1:])]:
        call("apt-get", "-oDPkg::Lock::Timeout=600", "install", "--yes", *missing, cwd=folder.parent)
    shared = folder.parents[1] / "download"  # so that the list of sources is fetched once
    from_debian(entry.package, shared)
    shared.rename(folder)
    build, test = SYSTEMS[system]
    build = build.replace("OPTIONS", " ".join(f"-D{word}" for word in words if "=" in word))
    test = next((word for word in words if " " in word), test)
    if test.startswith("make -C"):
        build = COPY
    # The build may run the tests, and the test command may compile them.
    return Setup(f"{build} && {test}", build, build_error=COMPILER_ERROR)


def count(output: str) -> Optional[int]:
    for pattern in COUNTS:
        if found := [match[match.lastindex or 0] for match in re.finditer(pattern, output, re.MULTILINE)]:
            return sum(map(int, found))
    return None
