"""Small runs and tables for the tests of `faultline rules`."""

import csv


def write_run(folder, outcomes, coverage=None):
    """A GZoltar folder. `outcomes` maps a test to whether it fails, `coverage` to the lines (1-4) it runs."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "spectra.csv").write_text("name\n" + "".join(f"a.c:{line}\n" for line in range(1, 5)))
    verdicts = [[name, "FAIL" if failed else "PASS"] for name, failed in outcomes.items()]
    write_csv(folder / "tests.csv", [["name", "outcome"], *verdicts])
    with open(folder / "matrix.txt", "w") as matrix:
        for name, failed in outcomes.items():
            lines = coverage[name] if coverage else {1, 2} if failed else {1}
            print(*(int(line in lines) for line in range(1, 5)), "-" if failed else "+", file=matrix)
    return folder


def write_csv(path, rows, **options):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n", **options).writerows(rows)
    return path
