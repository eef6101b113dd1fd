"""`export`: what it writes reads back the same, here and in Weka."""

import re
import subprocess

import pytest
from spectra import import_fares, import_run, stored


@pytest.mark.parametrize("format", ["gzoltar", "tcm"])
def test_a_run_reads_back_the_same(faultline, format):
    tests = {'f[a,"b"; c] FAILED': ([1, 2], "wrong,\nPASS"), "é #2": ([1], None), "nothing": ([], None)}
    import_run(faultline, "a b.c", "", tests)
    faultline("export", "--format", format, "-o", "out")
    assert stored(faultline, "out") == stored(faultline)
    assert len(stored(faultline)) == 3


@pytest.mark.parametrize("command", [["export", "--format=tcm"], ["report"]])
def test_a_dash_is_standard_output(faultline, command):
    import_fares(faultline)
    assert faultline(*command, "-o", "-").stdout == faultline(*command).stdout != ""


def test_no_cell_is_a_formula(faultline):
    import_run(faultline, "a.c", "", {"=A1,@b,-1": ([1], "+c")})
    faultline("export", "--format=gzoltar", "-o", "out")
    assert (faultline.folder / "out/tests.csv").read_text().splitlines()[1] == "'=A1,'@b,-1,FAIL,0,'+c"


@pytest.mark.parametrize("format, split", [("arff", "src/fare.c:4 = 1"), ("arff-attributes", "zone = outer")])
def test_weka_learns_the_bug_from_arff(faultline, format, split):
    import_fares(faultline)
    faultline("export", "--format", format, "-o", "run.arff")
    command = [
        "java",
        "-cp",
        "/usr/share/java/weka.jar",
        "weka.classifiers.trees.J48",
        "-no-cv",
        "-t",
        "run.arff",
    ]
    tree = subprocess.run(command, cwd=faultline.folder, capture_output=True, text=True, check=True).stdout
    assert f"{split}: Fail (12.0)" in tree
    assert re.search(r"Correctly Classified Instances +38 ", tree)


def test_no_file_is_replaced_and_none_is_left_half_done(faultline):
    import_fares(faultline)
    (faultline.folder / "tests.csv").write_text("mine")
    assert "tests.csv: the file exists" in faultline.error("export", "--format=gzoltar", "-o", ".")
    assert (faultline.folder / "tests.csv").read_text() == "mine"
    assert not (faultline.folder / "matrix.txt").exists()


def test_the_format_must_be_known(faultline):
    assert "say what to write" in faultline.error("export", "-o", "run.xyz")
    assert "gzoltar, tcm, arff" in faultline.error("export", "--format=xml")
    assert "name their folder" in faultline.error("export", "--format=gzoltar")
