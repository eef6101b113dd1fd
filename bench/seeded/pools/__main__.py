"""Seeds 1 to 12 bugs at once into C programs, and keeps each run on a pool of inputs as a case.

    python -m seeded.pools OUT [NAME...]

A case is the folder OUT/inputs/NAME-N, laid out like the others; src/inputs holds the pool. Each bug alone
fails 0.3% to 20% of it. A second call goes on where the first one ended.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any, Optional

from seeded import mutations
from seeded.campaign import KINDS
from seeded.mutations import Mutant
from seeded.pools import grammar
from seeded.pools.programs import PROGRAMS
from seeded.pools.screen import FEWEST_FAILING, Screen
from seeded.subject import Subject

ROOT = Path(__file__).resolve().parents[3]
BUGS_PER_CASE = [1, 3, 2, 1, 5, 8, 1, 4, 2, 1, 6, 12, 1, 3, 7]
POOL_SIZE = 1200
MOST_USES = 3
RETIRED = [0] * MOST_USES
SPARE_BUGS = 4  # beyond those of the next case, so that the same ones do not always meet

Bug = dict[str, Any]  # a mutant's index, what it does alone, and the sizes of the cases that have it


class PoolSubject(Subject):
    def keep(self, case: Path, chosen: list[Mutant], faults: list[list[str]]) -> None:
        """The failure rules read the inputs, so a case has hard links to them."""
        draft = self.folder.with_name(self.folder.name + ".draft")
        shutil.rmtree(draft, ignore_errors=True)
        super().keep(draft, chosen, faults)
        shutil.copytree(self.folder / "inputs", draft / "src/inputs", copy_function=os.link)
        case.parent.mkdir(exist_ok=True)
        draft.rename(case)

    def reaching_inputs(self) -> dict[str, list[Path]]:
        """For each "path:line" of the last run, the inputs that ran it."""
        command = [str(self.program), "export", "--format=tcm"]
        text = subprocess.run(command, cwd=self.folder, check=True, capture_output=True, text=True).stdout
        tests, lines, rows = (part.strip().splitlines()[1:] for part in text.split("\n\n#"))
        reaching = defaultdict(list)
        for test, row in zip(tests, rows):
            path = self.folder / test.split()[0]
            for index in row.split()[::2]:
                reaching[lines[int(index)].strip()].append(path)
        return reaching


def make_pool(name: str, screen: Screen) -> Path:
    """Writes the inputs, and returns a new folder of their expected outputs."""
    program = PROGRAMS[name]
    rules = grammar.read_rules(Path(__file__).parent / f"grammars/{name}.txt")
    inputs, expected = screen.folder / "inputs", screen.builds / "expected"
    inputs.mkdir(exist_ok=True)
    expected.mkdir(exist_ok=True)
    for number, text in enumerate(grammar.generate(rules, name, POOL_SIZE, program.damaged), 1):
        (inputs / f"t{number:04}.txt").write_bytes(text)
    outputs = screen.expected_outputs(sorted(inputs.iterdir()))
    for path in sorted(inputs.iterdir()):
        if path in outputs:
            (expected / path.name).write_bytes(outputs[path])
        else:
            path.unlink()
    return expected


class Campaign:
    """The search for bugs in one program, and their choice for cases. Its state is saved after each case."""

    def __init__(self, name: str, faultline: Path, out: Path) -> None:
        self.name = name
        self.out = out
        folder = out / "work/pools" / name
        if not (folder / "Makefile").exists():
            PROGRAMS[name].obtain(name, folder)
        expected = folder.with_name(f"{name}.expected")  # outside the project, lest each case hold a copy
        arguments = [
            "--timeout=1",
            "--each=inputs",
            f"--expect=../{expected.name}/{{name}}",
            "--",
            "./program",
        ]
        self.subject = PoolSubject(faultline, folder, arguments)
        self.screen = Screen(folder)
        if not expected.exists():
            make_pool(name, self.screen).rename(expected)
        if self.subject.run().failing:
            raise SystemExit(f"{name}: inputs fail before any bug is seeded; see {folder}")
        self.subject.allowance = 120
        self.expected = {folder / "inputs" / one.name: one.read_bytes() for one in expected.iterdir()}
        self.reaching = self.subject.reaching_inputs()
        self.mutants = self.candidates()
        self.file = folder.with_name(f"{name}.json")
        fresh = {"attempts": 0, "cases": 0, "tried": [], "bugs": []}
        self.state: dict[str, Any] = json.loads(self.file.read_text()) if self.file.exists() else fresh
        self.exhausted = False

    def candidates(self) -> list[Mutant]:
        lines = defaultdict(set)
        for place, inputs in self.reaching.items():
            path, line = place.split(":")
            if path.endswith(".c") and len(inputs) >= FEWEST_FAILING * len(self.expected):
                lines[path].add(int(line))
        program, folder = self.subject.program, self.subject.folder
        return [
            one for path in sorted(lines) for one in mutations.mutants(program, folder, path, lines[path])
        ]

    def draw_mutant(self, chance: random.Random) -> Optional[int]:
        """A line is drawn before its mutants are, and gets a second bug only when no other line is left."""
        tried = set(self.state["tried"])
        taken = {self.place(bug["index"]) for bug in self.state["bugs"]}
        left = [index for index in range(len(self.mutants)) if index not in tried]
        left = [index for index in left if self.place(index) not in taken] or left
        kind = chance.choice(KINDS)
        by_line = defaultdict(list)
        for index in [index for index in left if self.mutants[index].kind == kind] or left:
            by_line[self.place(index)].append(index)
        return chance.choice(chance.choice(list(by_line.values()))) if by_line else None

    def place(self, index: int) -> str:
        return f"{self.mutants[index].path}:{self.mutants[index].line}"

    def find_bug(self, chance: random.Random) -> bool:
        while (index := self.draw_mutant(chance)) is not None:
            self.state["tried"].append(index)
            mutant = self.mutants[index]
            if not any(f"{mutant.path}:{line}" in self.reaching for line in mutant.blamed):
                continue
            if damage := self.screen.examine(mutant, self.reaching[self.place(index)], self.expected):
                self.state["bugs"].append({"index": index, **asdict(damage), "uses": []})
                return True
        return False

    def free_bugs(self, count: int, chance: random.Random) -> list[Bug]:
        """Bugs that may join a case of `count`, in random order. No two are blamed on the same line."""
        free, taken = [], set[tuple[str, int]]()
        for bug in chance.sample(self.state["bugs"], len(self.state["bugs"])):
            mutant = self.mutants[bug["index"]]
            lines = {(mutant.path, line) for line in (mutant.line, *mutant.blamed)}
            if len(bug["uses"]) < MOST_USES and not (count == 1 and 1 in bug["uses"]) and not lines & taken:
                free.append(bug)
                taken |= lines
        return free

    def attempt(self) -> None:
        chance = random.Random(f"{self.name} {self.state['attempts']}")
        count = BUGS_PER_CASE[self.state["cases"] % len(BUGS_PER_CASE)]
        while len(free := self.free_bugs(count, chance)) < count + SPARE_BUGS and self.find_bug(chance):
            pass
        self.exhausted = len(free) < count
        problem = "no bug is left" if self.exhausted else self.try_case(free[:count])
        self.state["attempts"] += 1
        if not problem:
            self.state["cases"] += 1
            for bug in free[:count]:
                bug["uses"].append(count)
        self.file.write_text(json.dumps(self.state))
        print(f"{self.name}: {count} bugs: {problem or 'case ' + str(self.state['cases'])}", flush=True)

    def try_case(self, bugs: list[Bug]) -> Optional[str]:
        """Returns why these bugs make no case, or None once the case is kept."""
        chosen = [self.mutants[bug["index"]] for bug in bugs]
        try:
            self.subject.mutate(chosen)
            outcome = self.subject.run()
            if len(bugs) == 1 and abs(outcome.failing - bugs[0]["failing"]) > bugs[0]["failing"] / 4:
                bugs[0]["uses"] = RETIRED  # its effect depends on the layout of memory
                return f"{outcome.failing} inputs fail, but {bugs[0]['failing']} did in screening"
            hangs = self.subject.query("SELECT name, verdict FROM tests WHERE verdict = 3")
            if len(hangs) > sum(bug["hangs"] for bug in bugs):
                return "inputs ran out of time that did not in screening"
            places = [set(mutations.locations(mutant, chosen)) & outcome.run_by_failing for mutant in chosen]
            if unseen := [bug for bug, lines in zip(bugs, places) if not lines]:
                unseen[0]["uses"] = RETIRED
                return f"no failing test runs {self.place(unseen[0]['index'])}"
            case = self.out / "inputs" / f"{self.name}-{self.state['cases'] + 1}"
            self.subject.keep(case, chosen, [sorted(one) for one in places])
            return None
        except subprocess.CalledProcessError as failure:
            return f"no run (status {failure.returncode}: {failure.stderr.strip()[-200:]})"
        finally:
            self.subject.restore()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("names", nargs="*", default=list(PROGRAMS))
    parser.add_argument("--cases", type=int, default=40, help="per program")
    parser.add_argument("--faultline", type=Path, default=ROOT / "build/faultline")
    options = parser.parse_args()
    if unknown := set(options.names) - set(PROGRAMS):
        parser.error(f"{', '.join(sorted(unknown))}: give one of {', '.join(PROGRAMS)}")
    (options.out / "work/pools").mkdir(parents=True, exist_ok=True)
    campaigns = [Campaign(name, options.faultline.resolve(), options.out.resolve()) for name in options.names]

    def unfinished(campaign: Campaign) -> bool:
        cases, attempts = campaign.state["cases"], campaign.state["attempts"]
        return cases < options.cases and attempts < 2 * options.cases and not campaign.exhausted

    while campaigns := list(filter(unfinished, campaigns)):
        min(campaigns, key=lambda campaign: campaign.state["attempts"]).attempt()


if __name__ == "__main__":
    main()
