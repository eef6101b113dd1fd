"""`merge`, `export` and `score`, each beside reading and ranking the same run."""

from collections.abc import Iterator

from bench_native import project
from harness import FAULTLINE, Comparison, measure, shared, time_once

SHARDS, TESTS = 4, 10_000
OCHIAI = "--method=ochiai"


def run() -> Iterator[Comparison]:
    folder = project("shards", range(1, TESTS + 1), 100)
    for shard in range(1, SHARDS + 1):
        options = [f"--shard={shard}/{SHARDS}", "--table=tests.csv"]
        time_once([FAULTLINE, "run", *options, "--", "./sorter", "{seed}", "{count}"], cwd=folder)
    yield Comparison(
        f"`merge` ochiai, {SHARDS} shards, {TESTS:,} C tests",
        measure([FAULTLINE, "merge", OCHIAI], cwd=folder),
        "`locate` ochiai on the result",
        measure([FAULTLINE, "locate", OCHIAI], cwd=folder),
    )

    space = shared("faults/space/space-15f-full")
    yield Comparison(
        "`export` as TCM, Space",
        measure([FAULTLINE, "export", space, "--format=tcm"], cwd=space),
        "`locate` ochiai",
        measure([FAULTLINE, "locate", space, OCHIAI], cwd=space),
    )
    yield Comparison(
        "`score`, Space",
        measure([FAULTLINE, "score", space], cwd=space),
        "`locate` auto",
        measure([FAULTLINE, "locate", space], cwd=space),
    )
