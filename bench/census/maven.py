"""JVM projects with their own build files: a release's sources or its tests' sources from Maven Central, or
else Debian's source package."""

import re
import shlex
import shutil
import tempfile
from pathlib import Path
from typing import Optional

from seeded.registries import call, from_debian, from_maven

from census.projects import Entry, Setup


def from_source_release(coordinate: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        artifact = f"-Dartifact={coordinate}:zip:source-release"
        call(
            "mvn", "--quiet", "--batch-mode", "dependency:copy", artifact, "-DoutputDirectory=.", cwd=scratch
        )
        shutil.unpack_archive(next(scratch.glob("*.zip")), scratch / "unpacked")
        shutil.move(next((scratch / "unpacked").iterdir()), folder)


def prepare(entry: Entry, folder: Path) -> Setup:
    if entry.words[0] == "source-release":
        from_source_release(entry.package, folder)
    elif entry.words[0] == "test-sources":
        from_maven(entry.package, folder)
    else:
        from_debian(entry.package, folder)
    # Apache's licence check must not take faultline's store for a part of the project.
    excludes = folder.with_name("rat-excludes")
    excludes.write_text(".faultline/**\n")
    java_home = Path(shutil.which("javac") or "").resolve().parents[1]
    environment = {"JAVA_HOME": str(java_home), "MAVEN_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
    return Setup(
        f"mvn --batch-mode test -Drat.excludesFile={shlex.quote(str(excludes))}", environment=environment
    )


def count(output: str) -> Optional[int]:
    totals = re.findall(
        r"Tests run: (\d+), Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$", output, re.MULTILINE
    )
    return sum(map(int, totals)) if totals else None
