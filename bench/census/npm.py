"""Packages from npm whose archives hold their tests.

Without words in the manifest, a package gets all its development dependencies and keeps its `test` script.
Otherwise the first word becomes that script, and the others are the development dependencies.
"""

import json
import re
import shutil
import tempfile
from pathlib import Path
from typing import Optional

from seeded.registries import call

from census.projects import Entry, Setup

# The dependencies are not pinned one by one, so take them as they were at this date.
RELEASED_BEFORE = "2025-08-01"
# ts-jest runs no test of a file with a type error, so such a slip is one that does not build.
TYPE_CHECK = "npx tsc --noEmit --skipLibCheck --target es2019 --types jest src/*.ts"


def prepare(entry: Entry, folder: Path) -> Setup:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        call("npm", "pack", "--silent", "--ignore-scripts", entry.package, cwd=scratch)
        shutil.unpack_archive(next(scratch.iterdir()), scratch / "unpacked")
        shutil.move(next((scratch / "unpacked").iterdir()), folder)
    script, *needs = entry.words or [""]
    if script:
        package = json.loads((folder / "package.json").read_text())
        package.update(scripts={"test": script}, devDependencies={})
        (folder / "package.json").write_text(json.dumps(package, indent=2))
    options = ["--silent", "--ignore-scripts", "--no-audit", "--no-fund", f"--before={RELEASED_BEFORE}"]
    call("npm", "install", *options, "--save-dev", *needs, cwd=folder)
    return Setup("npm test", TYPE_CHECK if "ts-jest" in script else "")


def count(output: str) -> Optional[int]:
    plain = re.sub(r"\x1b\[[\d;]*m", "", output)
    totals = (
        r"^\W*tests (\d+)$|^Tests:.* (\d+) total|^ +Tests .*\((\d+)\)|^ +(\d+) (?:passing|failing|pending)"
    )
    counts = ["".join(groups) for groups in re.findall(totals, plain, re.MULTILINE)]
    return sum(map(int, counts)) if counts else None
