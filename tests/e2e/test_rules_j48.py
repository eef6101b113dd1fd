"""Our trees against those of Weka's J48, node for node, on generated tables."""

import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from tables import write_run

WEKA = Path("/usr/share/java/weka.jar")
SETTINGS = [
    ([], []),
    ([], []),
    (["--confidence=0.1"], ["-C", "0.1"]),
    (["--min-leaf=5"], ["-M", "5"]),
    (["--unpruned"], ["-U"]),
]


def generate(seed):
    """Column types and rows, of which the last cell tells whether the test fails."""
    draw = random.Random(seed)
    kinds = [["nominal"], ["integer", "real"], ["nominal", "integer", "real"]][seed % 3]
    columns = [(draw.choice(kinds), draw.randint(2, 6)) for _ in range(draw.randint(4, 9))]
    missing = [0, 0.15, 0.005][seed // 8]  # with few, only some nodes share rows among their branches
    rows = []
    for _ in range(draw.choice([150, 300, 500])):
        shares = [draw.random() for _ in columns]
        fails = (shares[0] > 0.5 and shares[1] < 0.7) or (shares[2] > 0.6 and shares[3] > 0.5)
        spellings = [
            {
                "nominal": f"v{int(share * size)}",
                "integer": int(share * size * 3),
                "real": round(share * 50 - 9, 2),
            }[kind]
            for share, (kind, size) in zip(shares, columns)
        ]
        cells = ["?" if draw.random() < missing else str(cell) for cell in spellings]
        rows.append([*cells, fails != (draw.random() < 0.1)])
    types = [
        "{" + ",".join(f"v{label}" for label in range(size)) + "}" if kind == "nominal" else "numeric"
        for kind, size in columns
    ]
    return types, rows


def write_arff(path, types, rows, last_attribute, last_cells):
    declarations = "".join(f"@attribute c{index} {kind}\n" for index, kind in enumerate(types))
    data = "".join(",".join([*row[:-1], last]) + "\n" for row, last in zip(rows, last_cells))
    path.write_text(f"@relation generated\n{declarations}@attribute {last_attribute}\n@data\n{data}")
    return path


def branches(text):
    """Each line of a printed tree, as its test and class, then its weight and errors."""
    found = re.findall(r"^([| ]*c\d+ [<=>]+ [^:\n]+(?:: \w+)?)(?: \(([\d.]+)/?([\d.]*)\))?$", text, re.M)
    return [line[0] for line in found], [float(number or 0) for line in found for number in line[1:]]


@pytest.mark.skipif(not WEKA.exists() or not shutil.which("java"), reason="Weka is not installed")
@pytest.mark.parametrize("seed", range(24))
def test_the_tree_is_that_of_j48(faultline, tmp_path, seed):
    types, rows = generate(seed)
    our_options, their_options = SETTINGS[seed % len(SETTINGS)]
    names = [f"t{index}" for index in range(len(rows))]
    run = write_run(tmp_path / "run", {name: row[-1] for name, row in zip(names, rows)})
    write_arff(run / "attributes.arff", types, rows, "test string", names)
    classes = ["Fail" if row[-1] else "Pass" for row in rows]
    table = write_arff(tmp_path / "weka.arff", types, rows, "class {Pass,Fail}", classes)

    java = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", WEKA, "weka.classifiers.trees.J48"]
    theirs = subprocess.run(
        [*java, "-t", table, "-no-cv", "-v", *their_options], capture_output=True, text=True, check=True
    ).stdout
    ours = faultline("rules", run, "--tree", "--folds=0", *our_options).stdout.split("The tree has")[1]

    tests, weights = branches(theirs)
    assert len(tests) >= 2
    assert branches(ours) == (tests, pytest.approx(weights, abs=0.011))
