"""`faultline rules` with 10 folds against Weka's J48 on the same table."""

import csv
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import FAULTLINE, Comparison, Skipped, measure, scratch, shared

WEKA = Path("/usr/share/java/weka.jar")


def read(path: Path) -> list[list[str]]:
    with open(path, newline="") as file:
        return list(csv.reader(file))


def write_arff(run: Path, path: Path, numeric: bool) -> Path:
    """The run's attributes and outcomes, as J48 needs them. Both files list the tests in one order."""
    header, *rows = read(run / "attributes.csv")
    with open(path, "w") as file:
        print("@relation tests", file=file)
        for name, *cells in list(zip(header, *rows))[1:]:
            kind = "numeric" if numeric else "{" + ",".join(sorted(set(cells))) + "}"
            print(f"@attribute {name} {kind}", file=file)
        print("@attribute outcome {PASS,FAIL}\n@data", file=file)
        for row, (_, outcome) in zip(rows, read(run / "tests.csv")[1:]):
            print(*row[1:], outcome, sep=",", file=file)
    return path


def numeric_run(folder: Path, tests: int, columns: int) -> Path:
    """Real numbers, 2% of them missing; a test fails by four of them, or by 3% noise."""
    draw = random.Random(1)
    (folder / "spectra.csv").write_text("name\na.c:1\n")
    table, outcomes, matrix = ["test," + ",".join(f"x{i}" for i in range(columns))], ["name,outcome"], []
    for test in range(tests):
        x = [draw.random() for _ in range(columns)]
        failed = (x[0] > x[1] + 0.3 or (x[2] > 0.7 and x[3] < 0.4)) != (draw.random() < 0.03)
        table.append(f"t{test}," + ",".join("?" if draw.random() < 0.02 else f"{v:.4f}" for v in x))
        outcomes.append(f"t{test},{'FAIL' if failed else 'PASS'}")
        matrix.append("1 -" if failed else "1 +")
    for name, lines in [("attributes.csv", table), ("tests.csv", outcomes), ("matrix.txt", matrix)]:
        (folder / name).write_text("\n".join(lines) + "\n")
    return folder


def unexplained_run(path: Path, tests: int) -> Path:
    """Parameterised tests, of which 36% fail at random. Their names give about 900 derived categories."""
    draw = random.Random(1)
    words = ["".join(draw.choices("abcdefghiklmnoprstu", k=6)) for _ in range(400)]
    with open(path, "w") as file:
        print("#tests", file=file)
        for i in range(tests):
            name = f"test_{words[i // 500]}.py::test_{words[i // 50 % 400]}_{words[i // 50 * 7 % 397]}"
            case = f"{draw.randrange(1000)}-{draw.choice(words)}-{draw.random():.3f}-{i}"
            print(f"{name}[{case}]", "FAILED" if draw.random() < 0.36 else "PASSED", file=file)
        print(
            "\n#uuts",
            *(f"f{i // 200}.py:{i % 200 + 1}" for i in range(5000)),
            "\n#matrix",
            sep="\n",
            file=file,
        )
        for _ in range(tests):
            blocks = sorted(draw.sample(range(500), 8))
            print(*(f"{10 * block + i} 1" for block in blocks for i in range(10)), file=file)
    return path


def run() -> Iterator[Comparison]:
    if not WEKA.exists():
        raise Skipped("Weka is not installed")
    folder = scratch("rules")
    j48 = ["java", "-cp", str(WEKA), "weka.classifiers.trees.J48", "-x", "10", "-o", "-t"]

    generated = numeric_run(folder, 10_000, 20)
    space = shared("faults/space/space-15f-full")
    if not (folder / "inputs").exists():
        subprocess.run(
            ["tar", "--zstd", "-xf", shared("faults/space-inputs.tar.zst"), "-C", folder], check=True
        )
    # Ours go first: a child's peak memory includes that of this process, which the tables then swell.
    on_numbers = measure([FAULTLINE, "rules", generated])
    on_table = measure([FAULTLINE, "rules", space])
    on_inputs = measure([FAULTLINE, "rules", space, "--inputs", folder / "inputs"], runs=3)

    theirs = measure([*j48, write_arff(space, folder / "space.arff", numeric=False)], runs=3)
    yield Comparison("`rules`, space-15f-full", on_table, "Weka J48", theirs)
    yield Comparison("`rules --inputs`, space-15f-full", on_inputs, "J48 on ready-made attributes", theirs)
    theirs = measure([*j48, write_arff(generated, folder / "numeric.arff", numeric=True)], runs=1)
    yield Comparison("`rules`, 10,000 tests x 20 numbers, some missing", on_numbers, "Weka J48", theirs)

    noise = unexplained_run(scratch("unexplained") / "run.tcm", 50_000)
    floor = measure([FAULTLINE, "locate", noise, "--method=ochiai"], runs=3)
    for command in ("rules", "report"):
        ours = measure([FAULTLINE, command, noise], runs=3)
        yield Comparison(
            f"`{command}`, 18,000 unexplained failures of 50,000", ours, "`locate` ochiai", floor
        )
