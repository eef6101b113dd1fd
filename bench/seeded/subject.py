"""A working copy of a project: applies mutants to it, runs its tests, and keeps a run as a case."""

import json
import os
import re
import resource
import shutil
import sqlite3
import subprocess
from collections import defaultdict
from contextlib import closing
from csv import DictReader
from dataclasses import asdict, dataclass
from pathlib import Path

from seeded import mutations
from seeded.mutations import Mutant

TEST_SECONDS = 10

# json-c's tests would take seconds each under Valgrind, wherever that is installed.
ENVIRONMENT = {**os.environ, "USE_VALGRIND": "0"}
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)  # Compiling the tests would be much of each run.

# A mutant of code like this could delete the wrong file or call the wrong host.
HAZARD = re.compile(
    r"rmtree|unlink|os\.remove|\bremove ?\((path|file)|\.delete\(\)|[Ss]ocket|openConnection|\bkill\("
)


@dataclass
class Outcome:
    failing: int
    tests: int
    run_by_failing: set[str]


class Subject:
    """A working copy of a project, in which mutants are applied, run and taken back."""

    def __init__(self, program: Path, folder: Path, arguments: list[str]) -> None:
        self.program = program
        self.folder = folder
        self.arguments = arguments
        self.store = folder / ".faultline/last/run.sqlite"
        self.originals = folder.with_name(folder.name + ".originals")
        self.allowance = 3600.0
        self.restore()

    def query(self, sql: str) -> list[tuple[str, int]]:
        with closing(sqlite3.connect(self.store)) as database:
            return database.execute(sql).fetchall()

    def read(self, path: str) -> str:
        return (self.folder / path).read_bytes().decode("latin-1")

    def write(self, path: str, text: str) -> None:
        file = self.folder / path
        file.write_bytes(text.encode("latin-1"))
        for stale in file.parent.glob(f"__pycache__/{file.stem}.*"):  # Python's check is by the second
            stale.unlink()

    def replace(self, path: str, text: str) -> None:
        (self.originals / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(self.folder / path, self.originals / path)
        self.write(path, text)

    def mutate(self, chosen: list[Mutant]) -> None:
        for path in {mutant.path for mutant in chosen}:
            self.replace(path, mutations.apply(self.read(path), [one for one in chosen if one.path == path]))

    def restore(self) -> None:
        for file in [path for path in self.originals.rglob("*") if path.is_file()]:
            self.write(str(file.relative_to(self.originals)), file.read_bytes().decode("latin-1"))
            file.unlink()

    def run(self) -> Outcome:
        """Raises SubprocessError if the project does not build, or its tests take far too long."""
        for entry in self.folder.glob(".faultline/*"):  # An earlier run would tell what has changed.
            if entry.is_dir() and entry.name != "work":
                shutil.rmtree(entry)
        options = ["--reruns=0", "--jobs=1", f"--timeout={TEST_SECONDS}", "--budget=100", "--format=csv"]
        command = ["timeout", f"{self.allowance:.0f}", str(self.program), "run", *options, *self.arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, errors="replace",
                              check=True, preexec_fn=limit_resources, env=ENVIRONMENT)  # fmt: skip
        verdicts = [verdict for _, verdict in self.query("SELECT name, verdict FROM tests WHERE verdict < 4")]
        suspects = {row["element"] for row in DictReader(done.stdout.splitlines()) if float(row["score"]) > 0}
        return Outcome(sum(verdict > 0 for verdict in verdicts), len(verdicts), suspects)

    def time_outs_recur(self) -> bool:
        """On a busy machine a sound test may run out of time, but hardly twice."""
        sql = "SELECT name, verdict FROM tests WHERE verdict = 3 ORDER BY name"
        first = self.query(sql)
        if first:
            self.run()
        return self.query(sql) == first

    def candidates(self) -> list[Mutant]:
        lines = defaultdict(set)
        for path, line in self.query(
            "SELECT path, line FROM lines JOIN files ON file = files.id WHERE role = 0"
        ):
            lines[path].add(line)
        texts = {path: self.read(path) for path in sorted(lines) if Path(path).suffix in mutations.LANGUAGES}
        safe = [path for path, text in texts.items() if not HAZARD.search(text)]
        return [
            mutant
            for path in safe
            for mutant in mutations.mutants(self.program, self.folder, path, lines[path])
        ]

    def keep(self, case: Path, chosen: list[Mutant], faults: list[list[str]]) -> None:
        """No time survives in a case: the file that changed last would be the faulty one."""
        draft = self.folder.with_name(self.folder.name + ".case")
        shutil.rmtree(draft, ignore_errors=True)
        for path, _ in self.query("SELECT path, role FROM files"):
            if (self.folder / path).is_file():
                (draft / "src" / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self.folder / path, draft / "src" / path)
                os.utime(draft / "src" / path, (0, 0))
        shutil.copyfile(self.store, draft / "run.sqlite")
        with closing(sqlite3.connect(draft / "run.sqlite")) as database:
            database.executescript(
                "UPDATE lines SET changed = 0; UPDATE files SET modified = 0;"
                "REPLACE INTO properties VALUES ('root', 'src'); VACUUM;"
            )
        rows = [f"F{number},{place}\n" for number, places in enumerate(faults, 1) for place in places]
        (draft / "faults.csv").write_text("fault,location\n" + "".join(rows))
        (draft / "mutants.json").write_text(json.dumps([asdict(mutant) for mutant in chosen], indent=1))
        case.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft, case)


def limit_resources() -> None:
    """A mutant may fill memory or the disk."""
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    resource.setrlimit(resource.RLIMIT_FSIZE, (256 << 20, 256 << 20))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
