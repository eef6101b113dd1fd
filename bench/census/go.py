"""Modules from the Go module proxy, which hold their tests and test data."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import Optional

from seeded.registries import call

from census.projects import Entry, Setup


def from_go(module: str, folder: Path) -> None:
    """Copies MODULE@VERSION out of the read-only module cache, and fetches what it needs."""
    listing = subprocess.run(
        ["go", "mod", "download", "-json", module], cwd="/", check=True, capture_output=True
    )
    shutil.copytree(json.loads(listing.stdout)["Dir"], folder, copy_function=shutil.copyfile)
    call("chmod", "-R", "u+w", ".", cwd=folder)
    call("go", "mod", "download", cwd=folder)


def prepare(entry: Entry, folder: Path) -> Setup:
    from_go(entry.package, folder)
    return Setup("go test -count=1 -v ./...", build="go test -run='^$' ./...")


def count(output: str) -> Optional[int]:
    return len(re.findall(r"^ *--- (?:PASS|FAIL|SKIP): ", output, re.MULTILINE)) or None
