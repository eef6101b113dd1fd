"""Times commands side by side. Each bench_*.py has a `run()` that yields Comparisons."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Union

ROOT = Path(__file__).resolve().parent.parent
FAULTLINE = ROOT / "build/faultline"
SCRATCH = ROOT / "build/bench"

Command = Sequence[Union[str, Path]]


class Skipped(Exception):
    """Raised by a benchmark whose data or peer is absent."""


@dataclass
class Timing:
    seconds: float
    cpu_seconds: float = 0
    megabytes: float = 0


@dataclass
class Comparison:
    job: str
    ours: Timing
    peer: str
    theirs: Timing

    def row(self) -> str:
        ratio = self.ours.seconds / self.theirs.seconds
        verdict = f"{1 / ratio:.1f}x faster" if ratio < 1 else f"{ratio:.2f}x its time"
        memory = f"{self.ours.megabytes:.0f} MB" if self.ours.megabytes else ""
        return (
            f"| {self.job} | {self.ours.seconds:.3g} s | {memory} | {self.peer} "
            f"| {self.theirs.seconds:.3g} s | {verdict} |"
        )


def shared(path: str) -> Path:
    found = ROOT.parent / "shared" / path
    if not found.exists():
        raise Skipped("the reference data is absent")
    return found


def scratch(name: str) -> Path:
    """A folder that is kept between runs, for generated inputs and installed peers."""
    folder = SCRATCH / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def time_once(command: Command, statuses: Sequence[int] = (0,), **options: Any) -> Timing:
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
    with tempfile.NamedTemporaryFile("r") as peak:
        # A child of this process would count our memory as its own.
        measured = ["/usr/bin/time", "--quiet", "--format=%M", f"--output={peak.name}", *command]
        start = time.perf_counter()
        process = subprocess.Popen(measured, **options)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in statuses:
            raise subprocess.CalledProcessError(process.returncode, command)
        return Timing(seconds, usage.ru_utime + usage.ru_stime, int(peak.read()) / 1024)


def measure(command: Command, runs: int = 5, statuses: Sequence[int] = (0,), **options: Any) -> Timing:
    """The median of whole-process runs. `options` go to Popen."""
    timings = [time_once(command, statuses, **options) for _ in range(runs)]
    return Timing(
        statistics.median(timing.seconds for timing in timings),
        statistics.median(timing.cpu_seconds for timing in timings),
        max(timing.megabytes for timing in timings),
    )
