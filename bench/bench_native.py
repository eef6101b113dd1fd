"""`run` on a C program against the same tests run plain, with gcov, and with --coverage alone.

All sides are built with -O0 beforehand and use all cores. Our time includes checking that the build is up to
date, storing the run, rerunning the failures and printing the diagnosis.

Then three real green suites, one for each kind of runner, against their own command with as many jobs. Both
sides are built beforehand with the project's own flags, and both check that the build is up to date.
"""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from census import debian
from census.projects import read_manifest
from harness import FAULTLINE, ROOT, Comparison, Timing, measure, scratch, time_once

JOBS = str(os.cpu_count())
SOME_FAILED = (0, 123)  # xargs
GCOV_SAMPLE = 10  # gcov runs one test in so many, and its time is multiplied
REAL_PROJECTS = {
    "jansson": f"ninja && ctest -j{JOBS}",
    "tllist": f"meson test --num-processes {JOBS}",
    "diffstat": "make check",
}
GCOV_SCRIPT = """
export GCOV_PREFIX=counts/$1 GCOV_PREFIX_STRIP=99
./covered "$1" "$2" || :
ln covered-sorter.gcno counts/$1
gcov --json-format --stdout counts/$1/covered-sorter.gcda
"""


def project(name: str, seeds: range, count: int) -> Path:
    folder = scratch(f"native/{name}")
    shutil.copy(ROOT / "bench/native/sorter.c", folder)
    (folder / "Makefile").write_text("sorter: sorter.c\n\t$(CC) -O0 -o $@ $<\n")
    (folder / "tests.csv").write_text("seed,count\n" + "".join(f"{seed},{count}\n" for seed in seeds))
    (folder / "all").write_text("".join(f"{seed} {count}\n" for seed in seeds))
    (folder / "sample").write_text("".join(f"{seed} {count}\n" for seed in seeds[::GCOV_SAMPLE]))
    subprocess.run(["gcc", "-O0", "-o", "plain", "sorter.c"], cwd=folder, check=True)
    subprocess.run(["gcc", "-O0", "--coverage", "-o", "covered", "sorter.c"], cwd=folder, check=True)
    return folder


def ours(folder: Path) -> Timing:
    command = [
        str(FAULTLINE),
        "run",
        "--jobs",
        JOBS,
        "--table=tests.csv",
        "--",
        "./sorter",
        "{seed}",
        "{count}",
    ]
    time_once(command, cwd=folder)
    return measure(command, runs=3, cwd=folder)


def xargs(folder: Path, tests: str, *command: str, runs: int = 3) -> Timing:
    return measure(["xargs", "-a", tests, "-P", JOBS, "-n", "2", *command], runs, SOME_FAILED, cwd=folder)


def real_suites() -> Iterator[Comparison]:
    for entry in read_manifest():
        if entry.ecosystem != "debian" or entry.name not in REAL_PROJECTS:
            continue
        folder = scratch(f"native/{entry.name}") / "project"
        if not folder.exists():
            subprocess.run(debian.prepare(entry, folder).build, shell=True, cwd=folder, capture_output=True)
        command, own = [str(FAULTLINE), "run", "--check", "--jobs", JOBS], REAL_PROJECTS[entry.name]
        for _ in range(2):  # The second run settles which counters need be atomic.
            time_once(command, cwd=folder)
        theirs = measure(["sh", "-c", own], runs=3, cwd=folder.with_name("own"))
        yield Comparison(
            f"`run`, the green suite of {entry.name}", measure(command, 3, cwd=folder), f"`{own}`", theirs
        )


def run() -> Iterator[Comparison]:
    yield from real_suites()

    folder = project("short", range(1, 10001), 1000)
    job, timing = "`run`, 10,000 C tests of 1 ms", ours(folder)
    yield Comparison(job, timing, "uninstrumented, `xargs -P`", xargs(folder, "all", "./plain"))
    shutil.rmtree(folder / "counts", ignore_errors=True)
    sample = xargs(folder, "sample", "sh", "-ec", GCOV_SCRIPT, "sh", runs=1)
    scaled = Timing(sample.seconds * GCOV_SAMPLE, sample.cpu_seconds * GCOV_SAMPLE)
    yield Comparison(job, timing, "a gcov call per test (1,000 tests, times 10)", scaled)

    folder = project("long", range(1, 9), 1000000)
    job = "`run`, 8 CPU-bound C tests"
    yield Comparison(job, ours(folder), "`--coverage`, `xargs -P`", xargs(folder, "all", "./covered"))
