"""Crates from crates.io whose archives hold their tests."""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Optional

from seeded.registries import call

from census.projects import Entry, Setup


def prepare(entry: Entry, folder: Path) -> Setup:
    """Cargo fetches a crate only as a dependency."""
    name, version = entry.package.split("@")
    with tempfile.TemporaryDirectory() as scratch:
        manifest = f'[package]\nname = "a"\n[lib]\npath = "a.rs"\n[dependencies]\n{name} = "={version}"\n'
        Path(scratch, "Cargo.toml").write_text(manifest)
        query = ["cargo", "metadata", "--quiet", "--format-version=1"]
        packages = json.loads(subprocess.check_output(query, cwd=scratch))["packages"]
    source = next(package for package in packages if package["name"] == name)
    shutil.copytree(Path(source["manifest_path"]).parent, folder)
    call("cargo", "fetch", "--quiet", cwd=folder)
    return Setup("cargo test --no-fail-fast", "cargo test --no-run", {"RUST_BACKTRACE": "0"})


def count(output: str) -> Optional[int]:
    counts = re.findall(r"^running (\d+) tests?$", output, re.MULTILINE)
    return sum(map(int, counts)) if counts else None
