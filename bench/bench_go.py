"""A warm, green `faultline run` beside plain `go test`, on real modules."""

import shutil
from collections.abc import Iterator

from census.go import from_go
from harness import FAULTLINE, Comparison, Skipped, measure, scratch, time_once

MODULES = {"semver": "github.com/Masterminds/semver/v3@v3.3.1", "pflag": "github.com/spf13/pflag@v1.0.6"}
PLAIN = ["go", "test", "-count=1", "./..."]


def run() -> Iterator[Comparison]:
    if not shutil.which("go"):
        raise Skipped("Go is not installed")
    for name, module in MODULES.items():
        folder = scratch("go") / name
        if not folder.exists():
            from_go(module, folder)
        timings = []
        for command in ([str(FAULTLINE), "run", "--check"], PLAIN):
            time_once(command, cwd=folder)  # fills the build cache
            timings.append(measure(command, cwd=folder))
        yield Comparison(f"Record a green Go module ({name})", timings[0], "go test", timings[1])
