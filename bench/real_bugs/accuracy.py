"""Scores recorded cases: the lines read to reach each fault, and how often each level of evidence is
right.
"""

import json
import subprocess
from collections import Counter
from csv import DictReader
from pathlib import Path
from statistics import geometric_mean


def output(program: Path, command: str, case: Path, *options: str) -> str:
    words = [str(program), command, str(case), f"--source={case}/src", *options]
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def costs(program: Path, case: Path) -> dict[str, float]:
    """Of the case's first fault, by method."""
    table = output(program, "score", case, f"--faults={case}/faults.csv", "--format=csv")
    found: dict[str, float] = {}
    for row in DictReader(table.splitlines()):
        found[row["method"]] = min(float(row["cost"]), found.get(row["method"], float("inf")))
    return found


def judge(program: Path, case: Path, tally: "Counter[str]") -> None:
    faulty = {row.split(",", 1)[1] for row in (case / "faults.csv").read_text().splitlines()}
    bugs = json.loads(output(program, "locate", case, "--format=json", "--top=1"))["bugs"]
    tally["with a condition"] += any(bug.get("values") for bug in bugs)
    for bug in bugs:
        tally[bug["confidence"]] += 1
        tally[f"{bug['confidence']} right"] += any(line["element"] in faulty for line in bug["suspects"])


def report(program: Path, sets: list[Path]) -> None:
    print("| Set | Cases | `auto` | Best formula | First | Within ten | With a condition on values |")
    print("|---|---|---|---|---|---|---|")
    levels: Counter[str] = Counter()
    for folder in sets:
        cases = sorted(folder.iterdir())
        scored = [costs(program, case) for case in cases]
        means = {method: geometric_mean(case[method] for case in scored) for method in scored[0]}
        best = min(
            means.keys() - {"auto", "rubar", "union", "intersection", "nearest"}, key=means.__getitem__
        )
        tally: Counter[str] = Counter()
        for case in cases:
            judge(program, case, tally)
        levels += tally
        first, near = (sum(case["auto"] <= limit for case in scored) for limit in (1, 10))
        print(
            f"| {folder.name} | {len(cases)} | {means['auto']:.2f} | {means[best]:.2f}, {best} | {first} "
            f"| {near} | {tally['with a condition']} |"
        )
    for level in ("strong", "fair", "weak"):
        print(f"{level} evidence marked a faulty line for {levels[level + ' right']} of {levels[level]} bugs")
