"""Runs the projects of manifest.txt that have no result yet, and prints the table.

    python -m census                    every project
    python -m census pypi blinker       those of an ecosystem, or of these names
    python -m census --again blinker    forget the result, but not the download or the slip

Projects of the group `last` run only with --last. A project's folder keeps the output of each command.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from census.projects import read_manifest
from census.table import print_table
from census.trial import Trial

ROOT = Path(__file__).resolve().parents[2]
# Not in this repository, whose history and settings the projects would take for their own.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "faultline-census"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", help="ecosystems or projects")
    parser.add_argument("--last", action="store_true", help="also the projects that were kept until the end")
    parser.add_argument("--again", action="store_true", help="run projects that have a result")
    parser.add_argument("--green", action="store_true", help="seed no slip")
    parser.add_argument("--table", action="store_true", help="run nothing")
    parser.add_argument("--program", type=Path, default=ROOT / "build/faultline")
    parser.add_argument("--folder", type=Path, default=CACHE)
    options = parser.parse_args()

    results = {}
    for entry in read_manifest():
        if options.names and not {entry.ecosystem, entry.name} & {*options.names}:
            continue
        folder = options.folder.resolve() / entry.ecosystem / entry.name
        kept = folder / "result.json"
        is_due = not options.table and (options.last or entry.group != "last")
        if is_due and (options.again or not kept.exists()):
            print(f"{entry.package} in {folder}", file=sys.stderr, flush=True)
            try:
                result = Trial(options.program.resolve(), entry, folder).run(not options.green)
                kept.write_text(json.dumps(result, indent=1))
            except (subprocess.CalledProcessError, OSError) as problem:
                results[entry] = {"problem": str(problem)[-80:]}
                continue
        if kept.exists():
            results[entry] = json.loads(kept.read_text())
    print_table(results)


if __name__ == "__main__":
    main()
