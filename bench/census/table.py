"""Prints the results of the census as Markdown: a row for each project, then totals for each ecosystem."""

import math
import statistics
from collections import defaultdict
from typing import Any, Optional

from census.projects import Entry
from census.trial import METHODS

Result = dict[str, Any]


def agrees(result: Result) -> bool:
    """`--check` ends with 0 where the project's command passes, and with 1 where it fails."""
    runs = [result[label] for label in ("green", "slip") if label in result]
    return all(run["ours"]["status"] == (run["own"]["status"] != 0) for run in runs)


def share_of_allowance(slip: Result, clock: str) -> float:
    """The time of a red run with its diagnosis, over twice that of the project's command plus two seconds."""
    return float(slip["ours"][clock] / (2 * slip["own"][clock] + 2))


def times(run: Optional[Result], clock: str) -> str:
    return f"{run['ours'][clock]:.1f} s, {run['own'][clock]:.1f} s" if run else ""


def row(entry: Entry, result: Result) -> str:
    if "problem" in result:
        return f"| {entry.ecosystem} | {entry.name} | not prepared: {result['problem']} | | | | | |"
    ours, own = result["green"]["ours"], result["green"]["own"]
    slip = result.get("slip")
    error = ours["error"] or (slip["ours"]["error"] if slip else "")
    verdict = "yes" if agrees(result) else f"NO {error[:100]}".strip()
    verdict += " (red as released)" if own["status"] else ""
    ranks = [f"{slip['ranks'][method] or math.inf:g}" if slip else "" for method in METHODS]
    cells = [entry.ecosystem, entry.name, verdict, f"{ours['tests'] or 0} of {own['tests'] or '?'}", *ranks]
    cells += [times(result["green"], "cpu_seconds"), times(slip, "seconds")]
    return f"| {' | '.join(cells)} |"


def totals(label: str, results: list[Result]) -> str:
    counted = [result["green"] for result in results if result["green"]["own"]["tests"]]
    enough = sum(2 * (green["ours"]["tests"] or 0) >= green["own"]["tests"] for green in counted)
    slips = [result["slip"] for result in results if "slip" in result]
    cells = [label, f"{sum(map(agrees, results))} of {len(results)}", f"{enough} of {len(counted)}"]
    for method in METHODS:
        ranks = [slip["ranks"][method] or math.inf for slip in slips]
        five, ten = (sum(rank <= top for rank in ranks) for top in (5, 10))
        cells.append(f"{statistics.median(ranks):g}; {five}, {ten} of {len(ranks)}" if ranks else "")
    shares = ([share_of_allowance(slip, clock) for slip in slips] for clock in ("seconds", "cpu_seconds"))
    cells.append(", ".join(f"{statistics.median(each):.2f}" for each in shares if each))
    return f"| {' | '.join(cells)} |"


def print_table(results: dict[Entry, Result]) -> None:
    print("| From | Project | Agrees | Tests of its own count | auto | ochiai |", end=" ")
    print("Green CPU: ours, its own | Red time: ours, its own |")
    print("|---" * 8 + "|")
    groups = defaultdict(list)
    for entry, result in results.items():
        print(row(entry, result))
        for label in (
            () if "problem" in result else (f"{entry.ecosystem}, {entry.group}", f"all, {entry.group}")
        ):
            groups[label].append(result)
    print("\n| Projects | Agree | Half their cases or more |", end=" ")
    print("auto: median rank; in the top 5, 10 | ochiai |", end=" ")
    print("Red time over twice its own plus 2 s: median by the clock, by CPU |")
    print("|---" * 6 + "|")
    for label in sorted(groups, key=lambda label: label.startswith("all")):
        print(totals(label, groups[label]))
