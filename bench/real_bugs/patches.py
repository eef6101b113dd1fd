"""Scores `faultline suggest` on real bugs: how many get a patch, and what that does for the ranking.

Each patch that is said to pass the whole suite is applied, and the suite is run again.
"""

import csv
import json
import statistics
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Optional

from seeded.subject import Subject

from real_bugs.manifest import bugs_of, case_name, faulty_lines, faulty_text
from real_bugs.mining import Bug
from real_bugs.project import Project
from real_bugs.recording import working_copy


@dataclass
class Result:
    seconds: float
    tried: int
    passing: list[str]  # the place of each patch that is said to pass
    refuted: int  # of those, the ones that fail when applied
    faults: list[str]
    first_before: bool
    first_after: bool


def output_of(subject: Subject, *arguments: str) -> str:
    command = [str(subject.program), *arguments]
    return subprocess.run(command, cwd=subject.folder, check=True, capture_output=True, text=True).stdout


def is_ranked_first(subject: Subject, faults: list[str]) -> bool:
    rows = csv.DictReader(output_of(subject, "locate", "--format=csv").splitlines())
    return all(row["element"] in faults for row in rows if row["rank"] == "1")


def passes_when_applied(subject: Subject, patch: dict[str, Any]) -> bool:
    before = subject.read(patch["file"])
    try:
        subprocess.run(["patch", "-s", "-p1"], input=patch["diff"].encode(), cwd=subject.folder, check=True)
        subject.write(patch["file"], subject.read(patch["file"]))
        return subject.run().failing == 0
    finally:
        subject.write(patch["file"], before)


def try_bug(subject: Subject, project: Project, bug: Bug, tries: int) -> Optional[Result]:
    """None where no failing test runs the fault."""
    text, places = faulty_text(project, bug)
    subject.replace(bug.path, text)
    faults = faulty_lines(bug.path, places, subject.run().run_by_failing)
    if not faults:
        return None
    first_before = is_ranked_first(subject, faults)
    found = json.loads(output_of(subject, "suggest", "--format=json", f"--tries={tries}"))
    first_after = is_ranked_first(subject, faults)
    passing = [patch for patch in found["patches"] if patch["all_pass"]]
    refuted = sum(not passes_when_applied(subject, patch) for patch in passing)
    where = [f"{patch['file']}:{patch['line']}" for patch in passing]
    return Result(found["seconds"], found["tried"], where, refuted, faults, first_before, first_after)


def result_of(program: Path, project: Project, bug: Bug, tries: int) -> Optional[Result]:
    """Is kept in WORK/patches, so that a second call goes on where the first ended."""
    file = project.work / "patches" / f"{case_name(bug)}.json"
    if not file.exists():
        subject = working_copy(program, project)
        try:
            result = try_bug(subject, project, bug, tries)
        finally:
            subject.restore()
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps(result and asdict(result)))
        print(f"{file.stem}: {result}", flush=True)
    fields = json.loads(file.read_text())
    return Result(**fields) if fields else None


def report(program: Path, projects: list[Project], most: int, tries: int) -> None:
    cases = [(project, bug) for project in projects for bug in bugs_of(project)[:most]]
    found = [(project.language, result_of(program, project, bug, tries)) for project, bug in cases]
    for language in sorted({language for language, _ in found}):
        own = [bool(result.passing) for other, result in found if result and other == language]
        print(f"{language}: {sum(own)} of {len(own)}")
    results = [result for _, result in found if result]
    patched = [result for result in results if result.passing]
    print(f"{len(patched)} of {len(results)} bugs get a patch that passes the whole suite")
    print(f"Of those, the faulty line is first for {sum(result.first_after for result in patched)}")
    print(f"Without suggest, it is first for {sum(result.first_before for result in patched)}")
    print(f"Patches that fail when applied: {sum(result.refuted for result in results)}")
    print(f"Median time: {statistics.median(result.seconds for result in results):.1f} s")
