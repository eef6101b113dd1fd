"""Runs one project green and with a seeded slip, under faultline and under its own command."""

import json
import os
import random
import re
import shutil
import signal
import sqlite3
import subprocess
import time
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Optional

from seeded import mutations
from seeded.mutations import Mutant
from seeded.subject import HAZARD

from census.projects import Entry, Setup, ecosystem_of

GREEN_SECONDS = 900.0
SLIP_TRIES = 8
TIMED_OUT = 124
METHODS = ("auto", "ochiai")


@dataclass
class Outcome:
    status: int
    seconds: float
    cpu_seconds: float
    tests: Optional[int] = None
    error: str = ""


class Trial:
    """Its folder holds the project, the output of each command, setup.json and slip.json."""

    def __init__(self, program: Path, entry: Entry, folder: Path) -> None:
        self.program, self.entry, self.folder = program, entry, folder
        self.ecosystem = ecosystem_of(entry)
        kept = folder / "setup.json"
        if not kept.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            kept.write_text(json.dumps(asdict(self.ecosystem.prepare(entry, folder / "project"))))
        self.setup = Setup(**json.loads(kept.read_text()))
        self.root = folder / "project" / self.setup.module
        self.store = self.root / ".faultline/last/run.sqlite"
        self.environment = {**os.environ, "PWD": str(self.root), **self.setup.environment}
        self.environment["PATH"] = ":".join(filter(None, (self.setup.path, self.environment["PATH"])))
        self.environment.pop("MAKEFLAGS", None)
        self.limit = GREEN_SECONDS
        self.restore()

    def call(self, label: str, command: list[str]) -> tuple[Outcome, str]:
        log, started = self.folder / f"{label}.log", time.perf_counter()
        with log.open("w") as output:
            process = subprocess.Popen(
                ["timeout", "--kill-after=5", f"{self.limit:.0f}", *command],
                cwd=self.root,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        outcome = Outcome(process.returncode, time.perf_counter() - started, usage.ru_utime + usage.ru_stime)
        return outcome, log.read_text(errors="replace")

    def own(self, label: str) -> Outcome:
        outcome, output = self.call(f"own-{label}", ["sh", "-c", self.setup.test])
        outcome.tests = self.ecosystem.count(output)
        return outcome

    def ours(self, label: str, *options: str) -> Outcome:
        """Earlier runs are forgotten, so that the slip is found from the tests and not as the last change."""
        for path in self.root.glob(".faultline/*"):
            if path.name != "work":
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        outcome, output = self.call(f"ours-{label}", [str(self.program), "run", "--check", *options])
        if self.store.exists():
            outcome.tests = self.query("SELECT count(*) FROM tests")[0][0]
        else:
            outcome.error = next(
                (line for line in output.splitlines() if "error" in line), "no run was stored"
            )
        return outcome

    def query(self, sql: str) -> list[Any]:
        with closing(sqlite3.connect(self.store)) as database:
            return database.execute(sql).fetchall()

    def write(self, path: str, text: bytes) -> None:
        file = self.root / path
        file.write_bytes(text)
        for stale in file.parent.glob(f"__pycache__/{file.stem}.*"):  # Python's check is by the second
            stale.unlink()

    def seed(self, slip: Mutant) -> None:
        original = (self.root / slip.path).read_bytes().decode("latin-1")
        (self.folder / "original.json").write_text(json.dumps([slip.path, original]))
        self.write(slip.path, mutations.apply(original, [slip]).encode("latin-1"))

    def restore(self) -> None:
        kept = self.folder / "original.json"
        if kept.exists():
            path, original = json.loads(kept.read_text())
            self.write(path, original.encode("latin-1"))
            kept.unlink()

    def candidates(self) -> list[Mutant]:
        """Draws slips from the lines that the green run covered, in files that can do no harm."""
        export = [str(self.program), "export", "--format=tcm"]
        text = subprocess.run(export, cwd=self.root, capture_output=True, text=True, errors="replace").stdout
        elements, _, matrix = text.partition("\n#uuts\n")[2].partition("\n\n#matrix\n")
        names = elements.splitlines()
        covered = sorted({int(index) for row in matrix.splitlines() for index in row.split()[::2]})
        chance = random.Random(self.entry.package)
        by_file = defaultdict(set)
        for index in chance.sample(covered, min(len(covered), 20 * SLIP_TRIES)):
            path, _, line = names[index].rpartition(":")
            by_file[path].add(int(line))
        by_line = defaultdict(list)
        for path, lines in sorted(by_file.items()):
            if not HAZARD.search((self.root / path).read_text("latin-1")):
                with suppress(subprocess.CalledProcessError):  # a file that cannot be parsed, as a grammar
                    for mutant in mutations.mutants(self.program, self.root, path, lines):
                        by_line[path, mutant.line].append(mutant)
        places = chance.sample(sorted(by_line), min(len(by_line), SLIP_TRIES))
        return [chance.choice(by_line[place]) for place in places]

    def builds(self) -> bool:
        if self.setup.build_error:
            output = (self.folder / "own-slip.log").read_text(errors="replace")
            return not re.search(self.setup.build_error, output)
        return not self.setup.build or self.call("build", ["sh", "-c", self.setup.build])[0].status == 0

    def find_slip(self) -> Optional[tuple[Mutant, Outcome]]:
        """Leaves in place the first slip that builds and fails the project's own command without a hang.

        That command goes first, so that its time holds the build after the edit, as ours does.
        """
        kept = self.folder / "slip.json"
        slips = [Mutant(**json.loads(kept.read_text()))] if kept.exists() else self.candidates()
        self.limit = GREEN_SECONDS if kept.exists() else self.limit  # that one is known not to hang
        for slip in slips:
            self.seed(slip)
            outcome = self.own("slip")
            if outcome.status not in (0, TIMED_OUT) and self.builds():
                kept.write_text(json.dumps(asdict(slip)))
                return slip, outcome
            self.restore()
        return None

    def rank(self, method: str, places: list[str]) -> Optional[float]:
        """The rank of the slip's best line. Lines that are tied share their mean rank."""
        command = [str(self.program), "locate", f"--method={method}", "--format=json"]
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True, errors="replace")
        rows = json.loads(done.stdout)["ranking"] if done.returncode == 0 and done.stdout else []
        best = next((row for row in rows if row["element"] in places), None)
        tied = [number for number, row in enumerate(rows, 1) if best and row["rank"] == best["rank"]]
        return sum(tied) / len(tied) if tied else None

    def run(self, with_slip: bool) -> dict[str, Any]:
        """faultline goes first, so that on the first call it meets the project as it was released."""
        ours, own = self.ours("green"), self.own("green")
        result: dict[str, Any] = {"green": {"ours": asdict(ours), "own": asdict(own)}}
        self.limit = 15 + 1.5 * max(own.seconds, ours.seconds)
        try:
            if with_slip and own.status == 0 and self.store.exists() and (found := self.find_slip()):
                slip, own = found
                self.limit = GREEN_SECONDS
                ours = self.ours("slip")
                places = mutations.locations(slip, [slip])
                ranks = {method: self.rank(method, places) for method in METHODS}
                result["slip"] = {"ours": asdict(ours), "own": asdict(own), "places": places, "ranks": ranks}
        finally:
            self.restore()
        return result
