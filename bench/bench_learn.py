"""`train` against its peers with equal settings and threads, and `testability` against `metrics`.

Each side reads the table, fits and saves the model. A peer's start-up and imports are not counted.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from bench_metrics import java_base
from harness import FAULTLINE, ROOT, Comparison, Timing, measure, scratch, shared

BOOSTING = "rounds=100 rate=0.1 leaves=31 min-leaf=20 l2=0 rows=1 features=1 bins=255 damping=0"

# What makes each of our learners the one of the same name in learner_peers.py.
SETTINGS = {
    "tree": "--classify depth=8",
    "forest": "--classify trees=100 depth=0",
    "boosted-tree": "--classify rounds=30 depth=8",
    "boosted-forest": "--classify rounds=5 trees=20 depth=10",
    "mlp": "--classify layers=256x256x128 epochs=20",
    "boosting": f"--classify {BOOSTING}",
    "boosting regression": f"{BOOSTING} loss=squared",
}


def train_command(table: Path, name: str, *more: str) -> list[str]:
    options = [f"--grid={word}" if "=" in word else word for word in SETTINGS[name].split()]
    return [
        str(FAULTLINE),
        "train",
        str(table),
        f"--learner={name.split()[0]}",
        "--no-intervals",
        *options,
        *more,
    ]


def published_table() -> Path:
    """The authors' table without its last column, which is no metric."""
    path = scratch("learn") / "published.csv"
    text = subprocess.check_output(
        ["zstd", "-dc", shared("testability/published-metrics.csv.zst")], text=True
    )
    path.write_text("".join(line.rpartition(",")[0] + "\n" for line in text.splitlines()))
    return path


def training(table: Path, name: str, threads: int) -> Comparison:
    environment = {**os.environ, "OMP_NUM_THREADS": str(threads), "OPENBLAS_NUM_THREADS": str(threads)}
    ours = train_command(table, name, "--no-evaluation", f"--output={table.parent}/model")
    peer = [sys.executable, str(ROOT / "bench/learner_peers.py"), str(table), name, str(threads)]
    return Comparison(
        f"`train`, {name}, 17,184 x 72, {threads} thread{'s' * (threads - 1)}",
        measure(ours, 3, env=environment),
        "LightGBM" if name.startswith("boosting") else "scikit-learn",
        Timing(*map(float, subprocess.check_output(peer, env=environment).split())),
    )


def run() -> Iterator[Comparison]:
    sources = java_base()
    for name, path, runs in [("java.base", sources, 3), ("one file", sources / "java/util/Scanner.java", 21)]:
        ours, base = (measure([FAULTLINE, command, path], runs) for command in ("testability", "metrics"))
        yield Comparison(f"`testability`, {name}", ours, "`metrics`", base)
    table = published_table()
    for threads in (1, 2):
        for name in ("forest", "mlp", "boosting", "boosting regression"):
            yield training(table, name, threads)
