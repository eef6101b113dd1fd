"""Real bugs from pairs of releases. Everything is kept in the folder WORK, and a second call goes on from
there.

python -m real_bugs WORK record [NAME...]    runs faultline on the bugs, into WORK/{train,test}/LANGUAGE
python -m real_bugs WORK seed [NAME...]      seeds slips into the projects, into WORK/seeded-{train,test}
python -m real_bugs WORK score               scores the recorded cases that were set aside
python -m real_bugs WORK suggest [NAME...]   tries `suggest` on the bugs, and scores its patches
python -m real_bugs WORK lay-out CASE        makes WORK/CASE a project with that bug, to try by hand
python -m real_bugs WORK mine NAME           prints rows for bugs.csv, and those for broken.csv to stderr
"""

import argparse
import csv
import shlex
import sys
from dataclasses import astuple
from pathlib import Path

from real_bugs import accuracy, manifest, patches
from real_bugs.mining import mine
from real_bugs.recording import record, seed

ROOT = Path(__file__).resolve().parents[2]


def lay_out(work: Path, name: str) -> None:
    project = manifest.projects(work)[name.split("-")[0]]
    bug = next(bug for bug in manifest.bugs_of(project) if manifest.case_name(bug) == name)
    places = manifest.lay_out(project, bug, work / name)
    print(f"# The fault is at {bug.path}:{places[0].start}")
    print(f"cd {shlex.quote(str(work / name))} && faultline run {shlex.join(project.run_arguments())}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=lambda path: Path(path).resolve())
    parser.add_argument("action", choices=["record", "seed", "score", "suggest", "lay-out", "mine"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--use", choices=["train", "test"], help="only these projects")
    parser.add_argument("--most", type=int, default=16, help="cases per project")
    parser.add_argument("--tries", type=int, default=0, help="for suggest, in place of its time limit")
    parser.add_argument(
        "--faultline", type=lambda path: Path(path).resolve(), default=ROOT / "build/faultline"
    )
    options = parser.parse_intermixed_args()
    options.work.mkdir(parents=True, exist_ok=True)
    if options.action == "score":
        sets = [*options.work.glob("test/*"), *options.work.glob("seeded-test/*")]
        return accuracy.report(options.faultline, sets)
    if options.action == "lay-out":
        return lay_out(options.work, options.names[0])
    projects = manifest.projects(options.work)
    if options.action == "suggest":
        wanted = [projects[name] for name in options.names or projects]
        chosen = [project for project in wanted if options.use in (None, project.use)]
        return patches.report(options.faultline, chosen, options.most, options.tries)
    for project in [projects[name] for name in options.names or projects]:
        if options.action == "mine":
            csv.writer(sys.stdout, lineterminator="\n").writerows(map(astuple, mine(project)))
            csv.writer(sys.stderr, lineterminator="\n").writerows((project.name, t) for t in project.broken)
        elif options.use in (None, project.use):
            (record if options.action == "record" else seed)(options.faultline, project, options.most)


if __name__ == "__main__":
    main()
