"""Guards the shipped ranker: slips in a small program must stay near the top of its ranking."""

import sys
from statistics import geometric_mean

from conftest import ROOT

SOURCE = (ROOT / "tests/data/accuracy/durations.py").read_text()

SLIPS = [
    ("    if not text:\n", "    if text is None:\n"),
    ("whole + int(fraction) / 10 ** len(fraction)", "whole + int(fraction) / 10"),
    ("    if seconds < 0:\n", "    if seconds < -1:\n"),
    ('name + ("" if count == 1 else "s")', 'name + ("" if count <= 2 else "s")'),
    ("        if start <= merged[-1][1]:\n", "        if start < merged[-1][1]:\n"),
    ("max(merged[-1][1], end)", "end"),
    ('" and ".join([", ".join(parts[:-1]), parts[-1]])', '" and ".join([" ".join(parts[:-1]), parts[-1]])'),
    ("unit = unit.lower()", "unit = unit.strip()"),
]


def test_slips_stay_near_the_top(faultline):
    folder = faultline.folder
    costs = []
    for number, (right, wrong) in enumerate(SLIPS):
        assert SOURCE.count(right) == 1
        case = folder / str(number)
        case.mkdir()
        (case / "durations.py").write_text(SOURCE.replace(right, wrong))
        (case / "test_durations.py").write_text((ROOT / "tests/data/accuracy/test_durations.py").read_text())
        line = SOURCE[: SOURCE.index(right)].count("\n") + 1
        (case / "faults.csv").write_text(f"fault,location\nslip,durations.py:{line}\n")
        faultline("run", "--reruns=0", "--", sys.executable, "-m", "unittest", cwd=case)
        scores = faultline.csv("score", "--faults=faults.csv", cwd=case)
        costs += [float(row["cost"]) for row in scores if row["method"] == "auto"]
    # The shipped model reads 2.3 lines, and puts three slips first.
    assert len(costs) == len(SLIPS) and geometric_mean(costs) <= 2.7 and costs.count(1) >= 2, costs
