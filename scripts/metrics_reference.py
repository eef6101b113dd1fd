"""Prints docs/metrics-reference.md from the program's own list: metrics_reference.py build/faultline"""

import json
import subprocess
import sys

INTRODUCTION = """\
# Metric reference

`scripts/metrics_reference.py` writes this page from `faultline metrics --list`, \
which defines each of the {count} columns.
A column is a level and a metric: `CS` for the class, `PK` for its package and `PJ` for the project, \
as in `CSCBO`.
A metric with statistics also has the columns `_MIN`, `_MAX`, `_AVG`, `_SD` and `_LOG`, \
and for the class each of the six
again without accessors and mutators, as in `CSCC_NAMM_AVG`. \
[Metrics](metrics.md) gives the rules of counting.

| Metric | Attribute | Levels | Statistics | Meaning |
|---|---|---|---|---|"""


def main(program: str) -> None:
    listed = json.loads(subprocess.check_output([program, "metrics", "--list", "--format=json"]))
    columns = {column["name"]: column for column in listed}
    print(INTRODUCTION.format(count=len(columns)))
    for metric in dict.fromkeys(name[2:] for name in columns if "_" not in name):
        levels = [level for level in ("CS", "PK", "PJ") if level + metric in columns]
        column = columns[levels[0] + metric]
        statistics = "yes" if column["name"] + "_MAX" in columns else ""
        meaning = column["meaning"].partition("; total")[0].replace("|", r"\|")
        print(f"| {metric} | {column['attribute']} | {' '.join(levels)} | {statistics} | {meaning} |")


if __name__ == "__main__":
    main(sys.argv[1])
