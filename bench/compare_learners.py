"""Prints each learner's accuracy beside its peer's on the same folds, and what resampling first does.

The data is the table of metrics that the paper's authors published. Run it after `make bench`.
"""

import json
import subprocess
import warnings
from pathlib import Path
from typing import Any

import numpy
import pandas
from bench_learn import published_table, train_command
from harness import scratch, shared
from imblearn.combine import SMOTEENN
from learner_peers import levels, peers
from sklearn.base import clone, is_classifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict

SEEDS = 2


def accuracy(table: Path, learner: str, *more: str) -> float:
    command = train_command(table, learner, "--format=json", "--top=1", *more)
    return float(json.loads(subprocess.check_output(command))["results"][0]["accuracy"])


def compare(table: Any) -> None:
    folds = shared("testability/folds.csv")
    fold_of = dict(pandas.read_csv(folds).values)
    table = table[table.project.isin(fold_of)]
    path = scratch("learn") / "folded.csv"
    table.to_csv(path, index=False)
    truth, split = levels(table.branch_coverage), PredefinedSplit(table.project.map(fold_of))
    print(f"{len(table)} classes, mean of {SEEDS} seeds\n\n| Learner | faultline | Peer |\n|---|---|---|")
    for learner, peer in [
        *peers(threads=1).items(),
        ("boosting", HistGradientBoostingClassifier(early_stopping=False)),
    ]:
        if not is_classifier(peer):
            continue
        ours, theirs = [], []
        for seed in range(SEEDS):
            seeded = clone(peer).set_params(
                **{key: seed for key in peer.get_params() if key.endswith("random_state")}
            )
            ours.append(accuracy(path, learner, f"--folds={folds}", f"--seed={seed}"))
            theirs.append((cross_val_predict(seeded, table.iloc[:, 3:], truth, cv=split) == truth).mean())
        print(
            f"| {learner} | {numpy.mean(ours):.1%} | {numpy.mean(theirs):.1%} {type(peer).__name__} |",
            flush=True,
        )


def leak(table: Any) -> None:
    path = scratch("learn") / "resampled.csv"
    forest = (path, "forest", "--split=class", "--holdout")
    shuffled = numpy.random.default_rng(0).permutation(table.branch_coverage)
    for name, coverage in [("true", table.branch_coverage), ("shuffled", shuffled)]:
        table.assign(branch_coverage=coverage).to_csv(path, index=False)
        after = accuracy(*forest, "--smoteenn")
        rows, resampled = SMOTEENN(random_state=0).fit_resample(
            table.iloc[:, 3:].astype(float), levels(coverage)
        )
        rows.assign(branch_coverage=0.1 + 0.2 * resampled).to_csv(path, index=False)
        print(f"{name} labels: SMOTEENN after the split {after:.1%}, before it {accuracy(*forest):.1%}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    published = pandas.read_csv(published_table())
    compare(published)
    leak(published)
