"""Seeds several slips, one at a time, in each project that the census has prepared, and compares the reading.

    python -m census.reading npm crates     those ecosystems, or the projects of those names

The reading is the rank of the slip's line. A slip counts if it builds and some test fails with it.
"""

import statistics
import sys

from seeded import mutations

from census.__main__ import CACHE, ROOT
from census.projects import read_manifest
from census.trial import METHODS, Trial

# Some slips loop for ever, and no test of these projects needs longer.
TIMEOUT = "--timeout=5"


def readings(trial: Trial) -> list[list[float]]:
    """For each slip, its rank by each method. One that is not ranked costs all the lines that are known."""
    found = []
    trial.ours("reading", TIMEOUT)
    for slip in trial.candidates():
        try:
            trial.seed(slip)
            outcome = trial.ours("reading", TIMEOUT)
            if outcome.status == 1 and outcome.tests:
                [(lines,)] = trial.query("SELECT count(*) FROM lines")
                found.append(
                    [trial.rank(method, mutations.locations(slip, [slip])) or lines for method in METHODS]
                )
        finally:
            trial.restore()
    return found


def print_row(name: str, ranks: list[list[float]]) -> None:
    means = [f"{statistics.geometric_mean(column):.1f}" for column in zip(*ranks)]
    print(f"| {name} | {len(ranks)} | {' | '.join(means)} |", flush=True)


def main() -> None:
    print(f"| Project | Slips | {' | '.join(METHODS)} |\n|---|---|{'---|' * len(METHODS)}")
    everything = []
    for entry in read_manifest():
        folder = CACHE / entry.ecosystem / entry.name
        if {entry.ecosystem, entry.name} & {*sys.argv[1:]} and (folder / "result.json").exists():
            ranks = readings(Trial(ROOT / "build/faultline", entry, folder))
            print_row(entry.name, ranks)
            everything += ranks
    print_row("geometric mean", everything)


if __name__ == "__main__":
    main()
