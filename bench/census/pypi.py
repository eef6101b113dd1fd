"""Source distributions from PyPI, each installed as editable into a `.venv` of its own."""

import re
import sys
from pathlib import Path
from typing import Optional

from seeded.registries import call, from_pypi

from census.projects import Entry, Setup

# The tests' own dependencies are not pinned one by one, so take them as they were at this date.
RELEASED_BEFORE = "2025-01-01"


def prepare(entry: Entry, folder: Path) -> Setup:
    command, *needs = entry.words
    from_pypi(entry.package, folder)
    uv = [sys.executable, "-m", "uv", "--quiet"]
    call(*uv, "venv", "--no-project", "--python", sys.executable, ".venv", cwd=folder)
    install = ["pip", "install", "--python", ".venv/bin/python", f"--exclude-newer={RELEASED_BEFORE}"]
    call(*uv, *install, "--editable", ".", *needs, cwd=folder)
    return Setup(command, path=str(folder / ".venv/bin"), environment={"VIRTUAL_ENV": ""})


def count(output: str) -> Optional[int]:
    if ran := re.findall(r"^Ran (\d+) tests? in", output, re.MULTILINE):
        return sum(map(int, ran))
    summary = re.findall(r"^.*\d+ passed.* in [\d.]+s", output, re.MULTILINE)
    counts = re.findall(r"(\d+) (?:passed|failed|skipped|xfailed|xpassed|error)", "".join(summary[-1:]))
    return sum(map(int, counts)) if counts else None
