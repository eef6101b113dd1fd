"""Seeds bugs amid the real changes between two releases, and checks the cause that `run` confirms.

    python -m regressions OUT [PROJECT...]

Half of the cases leave all changes uncommitted, and half spread them over commits. In each half, every
other bug is in a line that the new release changed. A case counts if the bug fails a test that passes in
both releases. Results are added to OUT/results.jsonl, so a measurement can be stopped and continued.
OUT/logs has what each run printed, with its trials.
"""

import argparse
import json
import os
import random
import re
import resource
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from seeded.mutations import LANGUAGES, Mutant, mutants
from seeded.subject import HAZARD

from regressions.history import Files, read_files, spread, with_bug, write_history
from regressions.releases import PAIRS, Pair

ROOT = Path(__file__).resolve().parents[2]
ATTEMPTS_PER_CASE = 8
Result = dict[str, Any]


class Unusable(Exception):
    """A pair of releases gives no cases on this machine."""


class Project:
    """A working copy of the new release."""

    def __init__(self, name: str, pair: Pair, options: argparse.Namespace) -> None:
        self.name, self.pair, self.options = name, pair, options
        releases = options.out / "releases" / name
        pair.obtain(releases)
        self.old, self.new = read_files(releases / "old"), read_files(releases / "new")
        self.folder = options.out / "work" / name
        facts = releases / "facts.json"
        facts_are_new = not facts.exists()  # then the survey leaves the new release checked out and built
        if facts_are_new:
            facts.write_text(
                json.dumps({release: self.survey(releases / release) for release in ("old", "new")})
            )
        old, new = json.loads(facts.read_text()).values()
        self.steady = set(old["passing"]) & set(new["passing"])
        self.passing, self.lines = set(new["passing"]), new["lines"]
        if not facts_are_new:
            self.check_out(releases / "new")

    def check_out(self, release: Path) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(release, self.folder, symlinks=True)

    def write(self, path: str, contents: bytes) -> None:
        file = self.folder / path
        file.write_bytes(contents)
        for stale in file.parent.glob(f"__pycache__/{file.stem}.*"):  # Python's check is by the second
            stale.unlink()

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        shutil.rmtree(self.folder / ".faultline/green", ignore_errors=True)
        command = [self.options.faultline, "run", "--format=json", *arguments, *self.pair.run]
        environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        environment |= {"G_MESSAGES_DEBUG": "all", "MAVEN_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
        environment["USE_VALGRIND"] = "0"  # or the tests of json-c take minutes where it is installed
        environment.setdefault("JAVA_HOME", str(Path(shutil.which("javac") or "").resolve().parent.parent))
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        return subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, errors="replace", env=environment
        )

    def survey(self, release: Path) -> Result:
        """The tests of a release that pass, and the lines that they run."""
        self.check_out(release)
        done = self.run("--budget=0")
        if done.returncode:
            raise Unusable(f"{release}: {done.stderr}")
        with closing(sqlite3.connect(self.folder / ".faultline/last/run.sqlite")) as database:
            database.text_factory = lambda text: text.decode(errors="replace")
            passing = [name for (name,) in database.execute("SELECT name FROM tests WHERE verdict = 0")]
        export = [self.options.faultline, "export", "--format=tcm"]
        text = subprocess.check_output(export, cwd=self.folder).decode(errors="replace")
        names, _, matrix = text.partition("#uuts\n")[2].partition("\n\n#matrix\n")
        ran = {int(index) for row in matrix.splitlines() for index in row.split()[::2]}
        return {
            "passing": passing,
            "lines": [name for index, name in enumerate(names.splitlines()) if index in ran],
        }

    def bugs(self) -> tuple[list[Mutant], list[Mutant]]:
        """Shuffled bugs, at most one a line: in lines that the old release has too, and in new ones."""
        wanted: dict[str, set[int]] = {}
        for path, _, line in (name.rpartition(":") for name in self.lines):
            if path in self.new and Path(path).suffix in LANGUAGES:
                wanted.setdefault(path, set()).add(int(line))
        safe = [path for path in sorted(wanted) if not HAZARD.search(self.new[path][0].decode("latin-1"))]
        found = [
            bug for path in safe for bug in mutants(self.options.faultline, self.folder, path, wanted[path])
        ]
        random.Random(f"{self.name} {self.options.seed}").shuffle(found)
        found = list({(bug.path, bug.line): bug for bug in found}.values())
        old_lines = {path: set(self.old.get(path, (b"",))[0].decode("latin-1").split("\n")) for path in safe}
        return (
            [bug for bug in found if bug.before in old_lines[bug.path]],
            [bug for bug in found if bug.before not in old_lines[bug.path]],
        )

    def try_bug(self, bug: Mutant, is_committed: bool) -> Result:
        chance = random.Random(f"{bug.path}:{bug.line}")
        states: list[Files]
        states, guilty = spread(self.old, self.new, bug, chance) if is_committed else ([self.old], 0)
        commits = write_history(self.folder, states)
        self.write(bug.path, with_bug(self.new[bug.path], bug)[0])
        started, cpu_before = time.monotonic(), children_cpu()
        done = self.run(*self.options.run)
        result = {"seconds": time.monotonic() - started, "cpu": children_cpu() - cpu_before}
        log = self.options.out / "logs" / f"{self.name}:{bug.path}:{bug.line}".replace("/", "_")
        log.parent.mkdir(exist_ok=True)
        log.write_text(f"{bug}\n{done.stderr}{done.stdout}")
        if not self.options.only:
            self.write(bug.path, self.new[bug.path][0])
        if done.returncode not in (0, 2):
            return result | {"verdict": "crashed"}
        report = json.loads(done.stdout) if done.returncode == 0 else {"bugs": [], "unexplained": []}
        return result | self.judge(report, bug, commits[guilty] if is_committed else None)

    def judge(self, report: Result, bug: Mutant, commit: object) -> Result:
        failing = {name for found in report["bugs"] for name in found["tests"]} | set(report["unexplained"])
        if not failing & self.steady:
            return {"verdict": "no regression"}
        causes = [found["cause"] for found in report["bugs"] if self.passing.intersection(found["tests"])]
        confirmed = [cause for cause in causes if cause and cause["confirmed"] and cause["kind"] == "change"]
        if not confirmed:
            return {"verdict": "unconfirmed"}
        if not all(holds(cause["diff"], bug) for cause in confirmed):
            return {"verdict": "wrong"}
        first = confirmed[0]
        lines = (bug.line - 1, bug.line) if bug.after is None else (bug.line,)
        return {
            "verdict": "right",
            "line first": first["file"] == bug.path and first["line"] in lines,
            "commit right": first["commit"] == commit,
            "lines shown": sum(1 for _ in changed_lines(first["diff"])),
        }


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def changed_lines(diff: str) -> Iterator[tuple[str, int, str]]:
    """The path, the line in the new file and the sign of each line that a diff adds or removes."""
    path, line = "", 0
    for row in diff.split("\n"):
        if row.startswith("+++ "):
            path = row.removeprefix("+++ b/")
        elif heading := re.match(r"@@ -\S+ \+(\d+)", row):
            line = int(heading[1])
        elif row[:1] in (" ", "+", "-") and not row.startswith("--- "):
            if row[0] != " ":
                yield path, line, row[0]
            line += row[0] != "-"


def holds(diff: str, bug: Mutant) -> bool:
    """A dropped line is in a hunk that removes something there, or that ends or starts beside the gap."""
    places = {(bug.line, "+")} | ({(bug.line, "-"), (bug.line - 1, "+")} if bug.after is None else set())
    return any(path == bug.path and (line, sign) in places for path, line, sign in changed_lines(diff))


def measure(project: Project, known: dict[str, Result], results: Path) -> None:
    if not project.steady:
        raise Unusable(f"{project.name}: no test passes under one name in both releases")
    pools = project.bugs()
    for case in range(min(project.pair.cases, project.options.most)):
        for _ in range(ATTEMPTS_PER_CASE):
            pool = pools[case // 2 % 2] or pools[0]
            if not pool:
                return
            bug = pool.pop()
            name = f"{project.name}:{bug.path}:{bug.line}"
            if name == project.options.only or (name not in known and not project.options.only):
                about = {"case": name, "language": project.pair.language, "committed": case % 2 == 1}
                known[name] = about | project.try_bug(bug, case % 2 == 1)
                print(json.dumps(known[name]), file=sys.stderr)
                with results.open("a") as file:
                    print(json.dumps(known[name]), file=file)
                if project.options.only:
                    return
            if known.get(name, {}).get("verdict") != "no regression":
                break


def summarise(results: list[Result]) -> None:
    print("| Cases | Count | Confirmed | Wrong | Line first | Right commit | Median CPU time |")
    print("|---" * 7 + "|")
    cases = [result for result in results if result["verdict"] != "no regression"]
    groups = {
        language: [case for case in cases if case["language"] == language]
        for language in ("python", "c", "java")
    }
    groups["uncommitted"] = [case for case in cases if not case["committed"]]
    groups["over commits"] = [case for case in cases if case["committed"]]
    for name, group in (groups | {"all": cases}).items():
        counts = [sum(case["verdict"] == verdict for case in group) for verdict in ("right", "wrong")]
        counts += [sum(case.get(key, False) for case in group) for key in ("line first", "commit right")]
        cpu = sorted(case["cpu"] for case in group)[len(group) // 2] if group else 0
        print(f"| {name} | {len(group)} | {' | '.join(map(str, counts))} | {cpu:.1f} s |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=lambda path: Path(path).resolve())
    parser.add_argument("projects", nargs="*", default=list(PAIRS))
    parser.add_argument(
        "--faultline", type=lambda path: Path(path).resolve(), default=ROOT / "build/faultline"
    )
    parser.add_argument("--run", action="append", default=[], help="an option for `faultline run`")
    parser.add_argument("--seed", type=int, default=0, help="chooses the bugs")
    parser.add_argument("--most", type=int, default=sys.maxsize, help="cases of each project")
    parser.add_argument("--only", metavar="CASE", help="repeat this case, and leave it in OUT/work")
    options = parser.parse_args()
    results = options.out / "results.jsonl"
    rows = map(json.loads, results.read_text().splitlines() if results.exists() else [])
    known = {row["case"]: row for row in rows}
    for name in [options.only.partition(":")[0]] if options.only else options.projects:
        try:
            measure(Project(name, PAIRS[name], options), known, results)
        except Unusable as reason:
            print(f"skipped: {reason}", file=sys.stderr)
    summarise(list(known.values()))


if __name__ == "__main__":
    main()
