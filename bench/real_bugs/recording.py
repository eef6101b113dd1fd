"""Runs faultline on each bug, and keeps the run as a case for training and scoring."""

import shutil
import subprocess
from pathlib import Path

from seeded.campaign import Campaign
from seeded.subject import Subject

from real_bugs.manifest import bugs_of, case_name, faulty_lines, faulty_text
from real_bugs.project import Project

SECONDS_PER_CASE = 600


def working_copy(program: Path, project: Project) -> Subject:
    folder = project.work / "copies" / project.name
    if not folder.exists():
        shutil.copytree(project.fixed(), folder, symlinks=True)
    subject = Subject(program, folder, project.run_arguments())
    subject.allowance = SECONDS_PER_CASE
    return subject


def record(program: Path, project: Project, most: int) -> None:
    """Puts the first `most` bugs into WORK/USE/LANGUAGE, unless they are there."""
    for bug in bugs_of(project)[: min(most, project.most)]:
        case = project.work / project.use / project.language / case_name(bug)
        if case.exists():
            continue
        subject = working_copy(program, project)
        text, places = faulty_text(project, bug)
        try:
            subject.replace(bug.path, text)
            outcome = subject.run()
            lines = faulty_lines(bug.path, places, outcome.run_by_failing)
            if lines:
                subject.keep(case, [], [lines])
            result = f"{outcome.failing} of {outcome.tests} fail" + ("" if lines else "; none runs the fault")
        except subprocess.CalledProcessError as failure:
            result = f"no run: {failure.stderr.strip()[-300:]!r}"
        finally:
            subject.restore()
        print(f"{case.name}: {result}", flush=True)


def seed(program: Path, project: Project, most: int) -> None:
    """Puts `most` cases with slips of one line into WORK/seeded-USE/LANGUAGE."""
    campaign = Campaign(project.name, working_copy(program, project), project.work / f"seeded-{project.use}")
    while campaign.state["cases"] < most and campaign.state["attempts"] < 10 * most:
        campaign.attempt()
