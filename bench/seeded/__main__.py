"""Seeds one to five bugs at once into a real project, and keeps each `faultline run` as a case.

    python -m seeded OUT NAME...                                  from projects.py
    python -m seeded OUT NAME --folder DIR [-- RUN_ARGUMENT...]   a copy of DIR

A case is the folder OUT/LANGUAGE/NAME-N: run.sqlite, the sources in src/, faults.csv and mutants.json.
Every bug has made a test fail on its own before it is combined with others. A second call goes on where the
first one ended.
"""

import argparse
import shutil
import sys
from pathlib import Path

from seeded.campaign import Campaign
from seeded.projects import PROJECTS
from seeded.subject import Subject

ROOT = Path(__file__).resolve().parents[2]


def main() -> None:
    own, run = (sys.argv[1:], [])
    if "--" in own:
        own, run = own[: own.index("--")], own[own.index("--") + 1 :]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("names", nargs="*", default=list(PROJECTS))
    parser.add_argument("--folder", type=Path, help="a project of your own")
    parser.add_argument("--cases", type=int, default=30, help="per project")
    parser.add_argument("--faultline", type=Path, default=ROOT / "build/faultline")
    options = parser.parse_args(own)
    for name in options.names:
        if not name.isalnum() or (name not in PROJECTS and not options.folder):
            parser.error(f"{name}: give one of {', '.join(PROJECTS)}, or letters and digits with --folder")

    work = options.out.resolve() / "work"
    work.mkdir(parents=True, exist_ok=True)
    campaigns = []
    for name in options.names:
        if not (work / name).exists() and options.folder:
            shutil.copytree(options.folder, work / name, ignore=shutil.ignore_patterns(".git", ".faultline"))
        elif not (work / name).exists():
            PROJECTS[name].obtain(work / name)
        subject = Subject(
            options.faultline.resolve(), work / name, run if options.folder else PROJECTS[name].run
        )
        campaigns.append(Campaign(name, subject, options.out))

    def unfinished(campaign: Campaign) -> bool:
        return bool(
            campaign.state["cases"] < options.cases and campaign.state["attempts"] < 10 * options.cases
        )

    while campaigns := list(filter(unfinished, campaigns)):
        min(campaigns, key=lambda campaign: campaign.seconds_spent).attempt()


if __name__ == "__main__":
    main()
