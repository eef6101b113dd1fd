"""`train` against scikit-learn and LightGBM, and `testability` against `metrics`.

Each side reads the table, fits and saves the model, with equal settings and threads. A peer's start-up and
imports are not counted.
"""

import os
import pickle
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas
from bench_metrics import java_base
from harness import FAULTLINE, Comparison, Timing, measure, scratch, shared
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

BOOSTING = "rounds=100 rate=0.1 leaves=31 min-leaf=20 l2=0 rows=1 features=1 bins=255 damping=0"


def pairs(threads: int, epochs: int) -> dict[str, tuple[str, Any]]:
    """Each of our classifiers, with the settings that make it the peer beside it."""
    network = MLPClassifier(hidden_layer_sizes=(256, 256, 128), activation="tanh", max_iter=epochs)
    return {
        "tree": ("depth=8", DecisionTreeClassifier(max_depth=8)),
        "forest": ("trees=100 depth=0", RandomForestClassifier(n_jobs=threads)),
        "boosted-tree": (
            "rounds=30 depth=8",
            AdaBoostClassifier(DecisionTreeClassifier(max_depth=8), n_estimators=30),
        ),
        "boosted-forest": (
            "rounds=5 trees=20 depth=10",
            AdaBoostClassifier(RandomForestClassifier(20, max_depth=10), n_estimators=5),
        ),
        "mlp": (f"layers=256x256x128 epochs={epochs}", make_pipeline(MinMaxScaler(), network)),
        "boosting": (BOOSTING, LGBMClassifier(n_jobs=threads, verbose=-1)),
    }


def train_command(table: Path, learner: str, settings: str, *more: str) -> list[str]:
    grid = [f"--grid={setting}" for setting in settings.split()]
    return [str(FAULTLINE), "train", str(table), f"--learner={learner}", "--no-intervals", *grid, *more]


def published_table() -> Path:
    path = scratch("learn") / "published.csv"
    table = pandas.read_csv(shared("testability/published-metrics.csv.zst"))
    table.drop(columns="lof_outlier").to_csv(path, index=False)
    return path


def levels(coverage: Any) -> Any:
    return sum(coverage > bound for bound in (0.2, 0.4, 0.6, 0.8))


def time_peer(path: Path, peer: Any, classify: bool, threads: int) -> Timing:
    with threadpool_limits(threads), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        start = time.perf_counter()
        table = pandas.read_csv(path)
        peer.fit(table.iloc[:, 3:], levels(table.branch_coverage) if classify else table.branch_coverage)
        (scratch("learn") / "peer.pickle").write_bytes(pickle.dumps(peer))
        return Timing(time.perf_counter() - start)


def training() -> Iterator[Comparison]:
    path = published_table()
    for threads in (1, 2):
        jobs = [(name, True, *pairs(threads, epochs=20)[name]) for name in ("forest", "mlp", "boosting")]
        jobs.append(
            ("boosting", False, BOOSTING + " loss=squared", LGBMRegressor(n_jobs=threads, verbose=-1))
        )
        for learner, classify, settings, peer in jobs:
            more = ["--no-evaluation", f"--output={scratch('learn')}/model", *["--classify"] * classify]
            ours = measure(
                train_command(path, learner, settings, *more),
                3,
                env={**os.environ, "OMP_NUM_THREADS": str(threads)},
            )
            job = learner if classify else f"{learner} regression"
            yield Comparison(
                f"`train`, {job}, 17,184 x 72, {threads} thread{'s' * (threads - 1)}",
                ours,
                "LightGBM" if learner == "boosting" else "scikit-learn",
                time_peer(path, peer, classify, threads),
            )


def run() -> Iterator[Comparison]:
    sources = java_base()
    for name, path in [("java.base", sources), ("one file", sources / "java/util/Scanner.java")]:
        timings = [
            measure([FAULTLINE, command, "--format=csv", path], 3) for command in ("testability", "metrics")
        ]
        yield Comparison(f"`testability`, {name}", timings[0], "`metrics`", timings[1])
    yield from training()
