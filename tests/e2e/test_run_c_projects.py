"""`run` in CMake and Meson projects, and with GoogleTest and Catch2."""

import shutil
import subprocess

from conftest import ROOT
from runs import LAST, stored_tests, verdicts

DATA = ROOT / "tests/data/c"


def copy(source, faultline):
    shutil.copytree(source, faultline.folder, dirs_exist_ok=True)


def check_named_verdicts(folder, count):
    found = verdicts(folder / LAST)
    assert found == {name: name.split("_")[0] for name in found}
    assert len(found) == count


def test_the_example_is_diagnosed_and_then_its_fix(faultline):
    copy(ROOT / "examples/triangle", faultline)
    before = set(faultline.folder.rglob("*"))
    assert "24 of 216 tests fail" in faultline("run").stdout
    assert {path for path in faultline.folder.rglob("*") if ".faultline" not in path.parts} == before
    assert faultline.csv("locate", "--method=ochiai")[0]["element"] == "src/triangle.c:40"
    for bug, count, line in zip(faultline.json("locate")["bugs"], [14, 10], [40, 16], strict=True):
        assert len(bug["tests"]) == count
        assert f"src/triangle.c:{line}" in [suspect["element"] for suspect in bug["suspects"]]
    test = stored_tests(faultline.folder / LAST)["sides_2_1_2"]
    assert (test.parameters, test.message) == (
        {"a": "2", "b": "1", "c": "2"},
        "expected isosceles, got equilateral",
    )
    alone = subprocess.run(test.command, shell=True, cwd=faultline.folder, capture_output=True, text=True)
    assert alone.stdout == test.message + "\n"

    source = faultline.folder / "src/triangle.c"
    source.write_text(source.read_text().replace('return "equilateral"', 'return "isosceles"'))
    assert "10 of 216 tests fail" in faultline("run", "--affected").stdout
    log = (faultline.folder / ".faultline/log").read_text()
    assert "src/triangle.c.o" in log and "test_triangle.c.o" not in log

    source.write_text("int broken(")
    problem = faultline.error("run")
    assert "the build failed" in problem and "src/triangle.c:1" in problem


def test_ctest_properties_decide_the_verdicts(faultline):
    copy(DATA / "projects", faultline)
    assert "Switching on PROPERTIES_BUILD_TESTS" in faultline("run", "--jobs=4").stderr
    check_named_verdicts(faultline.folder, 26)
    assert stored_tests(faultline.folder / LAST)["timeout_by_property"].frames[0] == "act.c:12"
    faultline("run", "--", "ctest", "--test-dir", "build", "-R", "passed_on_fixture")
    assert set(verdicts(faultline.folder / LAST)) == {
        "passed_on_fixture",
        "passed_setting_up",
        "passed_cleaning",
    }


def test_the_options_of_the_users_build_folder_carry_over(faultline):
    copy(DATA / "projects", faultline)
    cache = faultline.folder / "build/CMakeCache.txt"
    cache.parent.mkdir()
    entries = [f"CMAKE_HOME_DIRECTORY:INTERNAL={faultline.folder}", "EXTRA:UNINITIALIZED=1"]
    cache.write_text("\n".join([*entries, f"CMAKE_C_COMPILER:FILEPATH={shutil.which('clang')}"]))
    faultline("run", "--", "ctest", "-R", "extra")
    assert verdicts(faultline.folder / LAST) == {"passed_extra": "passed"}
    assert "Clang" in (faultline.folder / ".faultline/log").read_text()
    assert list(cache.parent.iterdir()) == [cache]


def test_meson_settings_decide_the_verdicts(faultline):
    copy(DATA / "projects", faultline)
    faultline("run", "--runner=meson")
    check_named_verdicts(faultline.folder, 9)
    assert ("act.c", 11) in stored_tests(faultline.folder / LAST)["failed_plainly"].lines
    faultline("run", "--", "meson", "test", "-C", "build", "--suite", "some")
    assert set(verdicts(faultline.folder / LAST)) == {"failed_plainly", "failed_by_passing"}


def lines_of_shapes(test):
    return {line for path, line in test.lines if path == "shapes.h"}


def test_googletest_programs_are_split_into_cases(faultline):
    copy(DATA / "frameworks", faultline)
    build = ["--build", "g++ googletest_cases.cc -lgtest -lgtest_main -o g"]
    faultline("run", *build)
    tests = stored_tests(faultline.folder / LAST)
    assert {name: (test.verdict, test.parameters, lines_of_shapes(test)) for name, test in tests.items()} == {
        "g: Some/Sides.Multiply/0": ("passed", {"param1": "2", "param2": '"a, b"'}, {4, 5, 7, 9}),
        "g: Some/Sides.Multiply/1": ("failed", {"param1": "3", "param2": '"c"'}, {4, 5, 7, 8}),
        "g: Types/0.Work": ("passed", {"type": "double"}, {4, 5, 7, 9}),
        "g: Area.Throws": ("passed", {}, {4, 5, 6}),
        "g: Area.Dies": ("passed", {}, {4, 5, 7, 8}),
        "g: Area.Skips": ("skipped", {}, set()),
        "g: Area.DISABLED_Fails": ("skipped", {}, set()),
    }
    assert tests["g: Some/Sides.Multiply/1"].message.startswith(
        "googletest_cases.cc:6: Failure\nExpected equality"
    )
    assert {row["element"].split(":")[0] for row in faultline.csv("locate")} == {"shapes.h"}


def test_catch2_programs_are_split_into_cases(faultline):
    copy(DATA / "frameworks", faultline)
    faultline("run", "--build", "g++ catch_cases.cc -lCatch2WithMain -o c", "--", "./c")
    tests = stored_tests(faultline.folder / LAST)
    assert {name: (test.verdict, test.parameters, lines_of_shapes(test)) for name, test in tests.items()} == {
        "./c: area, of [a] square \\ cube": ("passed", {}, {4, 5, 7, 9}),
        "./c: #3, wide": ("failed", {}, {4, 5, 7, 8}),
        "./c: crash": ("crashed", {}, {4, 5, 7, 9}),
        "./c: types - double": ("passed", {"type": "double"}, {4, 5, 7, 9}),
    }
    assert "7 == 12" in tests["./c: #3, wide"].message
    assert tests["./c: crash"].frames[0] == "catch_cases.cc:7"
