"""`locate` beside decompressing its input and beside FLITSR, and on a spectrum too large to hold densely."""

import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from harness import FAULTLINE, Comparison, Timing, measure, scratch, shared, time_once


def write_huge(out: BinaryIO, tests: int = 100_000, lines: int = 500_000) -> None:
    """TCM at 1% density. A row joins one of many random choices of lines from each file."""
    draw = random.Random(1)
    file_lines, choices = 10_000, 1_000
    picks = [
        [sorted(draw.sample(range(first, first + file_lines), file_lines // 100)) for _ in range(choices)]
        for first in range(0, lines, file_lines)
    ]
    texts = [[" ".join(f"{line} 1" for line in pick).encode() for pick in file] for file in picks]
    rows = [draw.choices(range(choices), k=len(picks)) for _ in range(tests)]
    faulty = [picks[0][0][0] in pick for pick in picks[0]]
    out.write(b"#tests\n")
    out.writelines(
        b"t%d %s\n" % (i, b"FAILED" if faulty[row[0]] else b"PASSED") for i, row in enumerate(rows)
    )
    out.write(b"\n#uuts\n")
    out.writelines(b"f%d.c:%d\n" % (line // file_lines, line % file_lines + 1) for line in range(lines))
    out.write(b"\n#matrix\n")
    out.writelines(b" ".join(file[pick] for file, pick in zip(texts, row)) + b"\n" for row in rows)


def time_on_huge(*command: object) -> Timing:
    with subprocess.Popen([sys.executable, __file__], stdout=subprocess.PIPE) as generator:
        return time_once([str(word) for word in command], stdin=generator.stdout)


def repeat_tests(case: Path, times: int) -> Path:
    folder = scratch(f"locate/times-{times}")
    shutil.copyfile(case / "spectra.csv", folder / "spectra.csv")
    (folder / "matrix.txt.zst").write_bytes((case / "matrix.txt.zst").read_bytes() * times)
    for name in ("tests.csv", "attributes.csv"):
        header, *rows = (case / name).read_text().splitlines(keepends=True)
        (folder / name).write_text(header + "".join(f"{copy}{row}" for copy in range(times) for row in rows))
    return folder


def time_flitsr(case: Path) -> Timing:
    """It reads only Java's names for lines, and exits with 0 where it cannot read."""
    folder = scratch("locate/plain")
    shutil.copyfile(case / "tests.csv", folder / "tests.csv")
    (folder / "spectra.csv").write_text((case / "spectra.csv").read_text().replace("space.c", "c$Space#f()"))
    subprocess.run(["zstd", "-qdf", case / "matrix.txt.zst", "-o", folder / "matrix.txt"], check=True)
    ranking = folder.with_name("flitsr.txt")
    with ranking.open("w") as out:
        timing = time_once([Path(sys.executable).with_name("flitsr"), folder], stdout=out)
    assert ranking.read_text().count("Space") > 1000, "FLITSR gave no ranking"
    return timing


def run() -> Iterator[Comparison]:
    floor = time_on_huge("wc", "-l")
    for method in ("ochiai", "auto"):
        ours = time_on_huge(FAULTLINE, "locate", "-", "--method", method)
        yield Comparison(f"`locate` {method}, 100,000 tests x 500,000 lines, piped", ours, "`wc -l`", floor)

    # From the case's folder, or the search for its source would go through our build.
    space = shared("faults/space/space-15f-full")
    for name, case in (("Space", space), ("Space x 10", repeat_tests(space, 10))):
        floor = measure(["zstd", "-qt", case / "matrix.txt.zst"], runs=9)
        for method in ("ochiai", "auto"):
            ours = measure([FAULTLINE, "locate", case, "--method", method], runs=9, cwd=case)
            yield Comparison(f"`locate` {method}, {name}", ours, "`zstd -t`", floor)
    yield Comparison(
        "`locate` auto, Space",
        measure([FAULTLINE, "locate", space], cwd=space),
        "FLITSR 3.0",
        time_flitsr(space),
    )


if __name__ == "__main__":
    write_huge(sys.stdout.buffer)
