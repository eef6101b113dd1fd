"""`metrics` on JDK 17's java.base against CK, lizard and a bare parse, and its growth with the input."""

import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

from harness import FAULTLINE, ROOT, Comparison, Skipped, Timing, measure, scratch

JDK_SOURCES = Path("/usr/lib/jvm/openjdk-17/lib/src.zip")
CK = "com.github.mauricioaniche:ck:0.7.0:jar:jar-with-dependencies"


def java_base() -> Path:
    folder = scratch("metrics") / "java.base"
    if not folder.exists():
        if not JDK_SOURCES.exists():
            raise Skipped("openjdk-17-source is not installed")
        with zipfile.ZipFile(JDK_SOURCES) as archive:
            archive.extractall(
                folder.parent, [name for name in archive.namelist() if name.startswith("java.base/")]
            )
    return folder


def ours(*paths: Path, runs: int = 3) -> Timing:
    return measure([FAULTLINE, "metrics", "--include-generated", "--format=csv", *paths], runs)


def ck(sources: Path) -> tuple[str, Timing]:
    """CK's compiler can crash on the sources of java.lang; its time is then a lower bound, and says so."""
    folder = scratch("metrics/ck")
    if not any(folder.glob("*.jar")):
        subprocess.run(
            ["mvn", "-q", "-B", "dependency:copy", f"-Dartifact={CK}", f"-DoutputDirectory={folder}"],
            cwd=folder,
            check=True,
        )
    command = [
        "java",
        "-jar",
        str(next(folder.glob("*.jar"))),
        str(sources),
        "false",
        "0",
        "false",
        f"{folder}/",
    ]
    timing = measure(command, runs=1, statuses=(0, 1))
    return "CK 0.7.0" + ("" if (folder / "class.csv").stat().st_size else ", until it crashes"), timing


def bare_parse(files: list[Path]) -> Timing:
    subprocess.run(
        ["cmake", "--build", ROOT / "build", "--target", "bare_parse"], check=True, stdout=subprocess.DEVNULL
    )
    listing = scratch("metrics") / "files.txt"
    listing.write_text("\n".join(map(str, files)))
    return measure([ROOT / "build/bare_parse", listing], runs=3)


def cpu(timing: Timing) -> Timing:
    return Timing(timing.cpu_seconds, timing.cpu_seconds, timing.megabytes)


def copies(sources: Path, count: int) -> list[Path]:
    folders = [scratch("metrics/copies") / str(number) for number in range(count)]
    for folder in folders:
        shutil.copytree(sources, folder, dirs_exist_ok=True)
    return folders


def run() -> Iterator[Comparison]:
    sources = java_base()
    whole = ours(sources)
    job = "`metrics`, java.base"
    yield Comparison(job, whole, *ck(sources))
    yield Comparison(
        job, whole, "lizard", measure([sys.executable, "-m", "lizard", sources], runs=1, statuses=(0, 1))
    )
    yield Comparison(
        f"{job}, CPU time",
        cpu(whole),
        "floor: a bare tree-sitter parse",
        cpu(bare_parse(sorted(sources.rglob("*.java")))),
    )
    modules = copies(sources / "java/util", 10)
    one = ours(modules[0])
    yield Comparison("`metrics`, java.util", one, *ck(modules[0]))
    yield Comparison("`metrics`, ten copies of java.util", ours(*modules), "one copy", one)
