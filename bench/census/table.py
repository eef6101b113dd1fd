"""Prints the results of the census as Markdown: a row for each project, then totals for each ecosystem."""

import math
import statistics
from collections import defaultdict
from typing import Any

from census.projects import Entry
from census.trial import METHODS

Result = dict[str, Any]


def agrees(result: Result) -> bool:
    """`--check` ends with 0 where the project's command passes, and with 1 where it fails."""
    runs = [result[label] for label in ("green", "slip") if label in result]
    return all(run["ours"]["status"] == (run["own"]["status"] != 0) for run in runs)


def row(entry: Entry, result: Result) -> str:
    if "problem" in result:
        return f"| {entry.ecosystem} | {entry.name} | not prepared: {result['problem']} | | | | |"
    ours, own = result["green"]["ours"], result["green"]["own"]
    slip = result.get("slip")
    error = ours["error"] or (slip["ours"]["error"] if slip else "")
    verdict = "yes" if agrees(result) else f"NO {error[:100]}".strip()
    verdict += " (red as released)" if own["status"] else ""
    ranks = [f"{slip['ranks'][method] or math.inf:g}" if slip else "" for method in METHODS]
    cells = [entry.ecosystem, entry.name, verdict, f"{ours['tests'] or 0} of {own['tests'] or '?'}", *ranks]
    return f"| {' | '.join(cells)} | {ours['cpu_seconds']:.1f} s, {own['cpu_seconds']:.1f} s |"


def totals(label: str, results: list[Result]) -> str:
    counted = [result["green"] for result in results if result["green"]["own"]["tests"]]
    enough = sum(2 * (green["ours"]["tests"] or 0) >= green["own"]["tests"] for green in counted)
    slips = [result["slip"]["ranks"] for result in results if "slip" in result]
    cells = [label, f"{sum(map(agrees, results))} of {len(results)}", f"{enough} of {len(counted)}"]
    for method in METHODS:
        ranks = [slip[method] or math.inf for slip in slips]
        top = sum(rank <= 5 for rank in ranks)
        cells.append(f"{statistics.median(ranks):g}; {top} of {len(ranks)}" if ranks else "")
    return f"| {' | '.join(cells)} |"


def print_table(results: dict[Entry, Result]) -> None:
    print("| From | Project | Agrees | Tests of its own count | auto | ochiai | Green CPU: ours, its own |")
    print("|---" * 7 + "|")
    groups = defaultdict(list)
    for entry, result in results.items():
        print(row(entry, result))
        for label in (
            () if "problem" in result else (f"{entry.ecosystem}, {entry.group}", f"all, {entry.group}")
        ):
            groups[label].append(result)
    print("\n| Projects | Agree | Half their cases or more | auto: median rank; in the top 5 | ochiai |")
    print("|---" * 5 + "|")
    for label in sorted(groups, key=lambda label: label.startswith("all")):
        print(totals(label, groups[label]))
