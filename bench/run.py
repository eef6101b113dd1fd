"""Runs every benchmark, or the named ones, and prints the table of docs/benchmarks.md."""

import importlib
import sys
from pathlib import Path

from harness import Skipped


def main(names: list[str]) -> None:
    every = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    print("| Job | faultline | Memory | Peer or floor | Its time | faultline is |\n|---|---|---|---|---|---|")
    for name in names or every:
        try:
            for comparison in importlib.import_module(f"bench_{name}").run():
                print(comparison.row(), flush=True)
        except Skipped as reason:
            print(f"{name}: skipped: {reason}", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:])
