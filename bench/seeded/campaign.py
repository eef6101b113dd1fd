"""Chooses the bugs of each case of one project, and judges whether they make a case."""

import json
import random
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Optional

from seeded import mutations
from seeded.mutations import Mutant
from seeded.subject import Subject

KINDS = ["operator", "operator", "literal", "condition", "variable", "dropped", "lookalike", "lookalike"]
BUGS_PER_CASE = [1, 2, 1, 3, 1, 4, 2, 5, 3]

# A bug that fails most of a suite would not outlive its author's first try.
MOST_FAILING = 0.5


class Campaign:
    """The choice of mutants for one project. Its state is saved after each attempt."""

    def __init__(self, name: str, subject: Subject, out: Path) -> None:
        self.name = name
        self.subject = subject
        self.out = out
        self.seconds_spent = 0.0
        self.file = subject.folder.with_name(f"{name}.json")
        if not self.file.exists():
            self.file.write_text(json.dumps(self.survey()))
        self.state = json.loads(self.file.read_text())
        self.pool = [Mutant(**{**one, "blamed": tuple(one["blamed"])}) for one in self.state["pool"]]
        subject.allowance = 90 + 4 * self.state["seconds"]

    def survey(self) -> dict[str, object]:
        self.subject.run()
        start = time.monotonic()
        if self.subject.run().failing:
            failing = self.subject.query("SELECT name, verdict FROM tests WHERE verdict BETWEEN 1 AND 3")
            sys.exit(f"{self.name}: tests fail before any bug is seeded: {[name for name, _ in failing]}")
        seconds = time.monotonic() - start
        pool = [asdict(mutant) for mutant in self.subject.candidates()]
        return {"seconds": seconds, "attempts": 0, "cases": 0, "tried": [], "killed": [], "pool": pool}

    def choose(self, chance: random.Random) -> list[int]:
        """A line is drawn before its mutants are, so that long lines are no likelier to be faulty."""
        count = BUGS_PER_CASE[self.state["cases"] % len(BUGS_PER_CASE)]
        killed = self.state["killed"]
        if count > 1 and len(killed) >= 2 * count:
            return chance.sample(killed, count)
        kind = chance.choice(KINDS)
        used = {(self.pool[index].path, self.pool[index].line) for index in self.state["tried"]}
        by_line = defaultdict(list)
        for index, mutant in enumerate(self.pool):
            if mutant.kind == kind and (mutant.path, mutant.line) not in used:
                by_line[mutant.path, mutant.line].append(index)
        return [chance.choice(chance.choice(list(by_line.values())))] if by_line else []

    def attempt(self) -> None:
        indexes = self.choose(random.Random(f"{self.name} {self.state['attempts']}"))
        start = time.monotonic()
        chosen = [self.pool[index] for index in indexes]
        try:
            self.subject.mutate(chosen)
            problem = self.try_case(chosen) if chosen else "no mutant of this kind is left"
        except subprocess.CalledProcessError as failure:
            problem = f"no run (status {failure.returncode}: {failure.stderr.strip()[:200]!r})"
        finally:
            self.subject.restore()
        self.seconds_spent += time.monotonic() - start
        self.state["attempts"] += 1
        self.state["cases"] += problem is None
        if len(indexes) == 1:
            self.state["tried"] += indexes
            self.state["killed"] += [] if problem else indexes
        self.file.write_text(json.dumps(self.state))
        places = " ".join(f"{mutant.path}:{mutant.line}({mutant.kind})" for mutant in chosen)
        print(f"{self.name}: {problem or 'case ' + str(self.state['cases'])}: {places}", flush=True)

    def try_case(self, chosen: list[Mutant]) -> Optional[str]:
        """Returns why these bugs make no case, or None once the case is kept."""
        outcome = self.subject.run()
        if not outcome.failing:
            return "no test fails"
        if len(chosen) == 1 and outcome.failing > MOST_FAILING * outcome.tests:
            return "most tests fail"
        faults = [
            [place for place in mutations.locations(mutant, chosen) if place in outcome.run_by_failing]
            for mutant in chosen
        ]
        if not all(faults):
            return "no failing test runs a faulty line"
        if not self.subject.time_outs_recur():
            return "a time-out was the machine's doing"
        language = mutations.LANGUAGES[Path(chosen[0].path).suffix]
        self.subject.keep(self.out / language / f"{self.name}-{self.state['cases'] + 1}", chosen, faults)
        return None
