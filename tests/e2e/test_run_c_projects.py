"""`run` in CMake and Meson projects, and with each test framework."""

import shutil

import pytest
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
    assert test.command.endswith("&& env -C build ./test_triangle a=2 b=1 c=2")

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
    check_named_verdicts(faultline.folder, 10)
    assert ("act.c", 11) in stored_tests(faultline.folder / LAST)["failed_plainly"].lines
    faultline("run", "--", "meson", "test", "-C", "build", "--suite", "some")
    assert set(verdicts(faultline.folder / LAST)) == {"failed_plainly", "failed_by_passing"}


def shapes_results(tests):
    return {
        name: (test.verdict, test.parameters, {line for path, line in test.lines if path == "shapes.h"})
        for name, test in tests.items()
    }


def test_googletest_programs_are_split_into_cases(faultline):
    copy(DATA / "frameworks", faultline)
    build = ["--build", "g++ googletest_cases.cc -lgtest -lgtest_main -o g"]
    faultline("run", *build)
    tests = stored_tests(faultline.folder / LAST)
    assert shapes_results(tests) == {
        "g: Some/Sides.Multiply/0": ("passed", {"param1": "2", "param2": '"a, b"'}, {4, 5, 7, 9}),
        "g: Some/Sides.Multiply/1": ("failed", {"param1": "3", "param2": '"c"'}, {4, 5, 7, 8}),
        "g: Types/0.Work": ("passed", {"type": "double"}, {4, 5, 7, 9}),
        "g: Area.Throws": ("passed", {}, {4, 5, 6}),
        "g: Area.Dies": ("passed", {}, {4, 5, 7, 8}),
        "g: Area.Skips": ("skipped", {}, set()),
    }
    assert tests["g: Some/Sides.Multiply/1"].message.startswith(
        "googletest_cases.cc:6: Failure\nExpected equality"
    )
    assert {row["element"].split(":")[0] for row in faultline.csv("locate")} == {"shapes.h"}


def test_catch2_programs_are_split_into_cases(faultline):
    copy(DATA / "frameworks", faultline)
    faultline("run", "--build", "g++ catch_cases.cc -lCatch2WithMain -o c", "--", "./c")
    tests = stored_tests(faultline.folder / LAST)
    assert shapes_results(tests) == {
        "./c: area, of [a] square \\ cube": ("passed", {}, {4, 5, 7, 9}),
        "./c: #3, wide": ("failed", {}, {4, 5, 7, 8}),
        "./c: crash": ("crashed", {}, {4, 5, 7, 9}),
        "./c: types - double": ("passed", {"type": "double"}, {4, 5, 7, 9}),
    }
    assert "7 == 12" in tests["./c: #3, wide"].message
    assert tests["./c: crash"].frames[0] == "catch_cases.cc:8"


def test_doctest_programs_are_split_into_cases(faultline):
    copy(DATA / "frameworks", faultline)
    faultline("run", "--build", "g++ doctest_cases.cc -o d", "--", "./d")
    tests = stored_tests(faultline.folder / LAST)
    assert shapes_results(tests) == {
        "./d: area, of a * \\ square": ("passed", {}, {4, 5, 7, 9}),
        "./d: wide": ("failed", {}, {4, 5, 7, 8}),
        "./d: crash": ("crashed", {}, {4, 5, 7, 9}),
        "./d: types<double>": ("passed", {"type": "double"}, {4, 5, 6}),
    }
    assert "7 == 12" in tests["./d: wide"].message
    assert tests["./d: crash"].frames[0] == "doctest_cases.cc:10"


def test_boost_programs_are_split_into_cases(faultline):
    copy(DATA / "frameworks", faultline)
    faultline("run", "--build", "g++ boost_cases.cc -lboost_unit_test_framework -o b")
    tests = stored_tests(faultline.folder / LAST)
    assert shapes_results(tests) == {
        "b: area/square": ("passed", {}, {4, 5, 7, 9}),
        "b: area/odd/wide": ("failed", {}, {4, 5, 7, 8}),
        "b: area/odd/crash": ("crashed", {}, {4, 5, 7, 9}),
        "b: area/off": ("skipped", {}, set()),
        "b: area/unfit": ("skipped", {}, set()),
        "b: types<double>": ("passed", {"type": "double"}, {4, 5, 6}),
    }
    assert "7 != 12" in tests["b: area/odd/wide"].message
    assert tests["b: area/odd/crash"].frames[0] == "boost_cases.cc:12"


def tally_results(faultline):
    """Without the closing brace, which only clang counts."""
    return {
        name: (test.verdict, {line for path, line in test.lines if path == "tally.c" and line != 8})
        for name, test in stored_tests(faultline.folder / LAST).items()
    }


@pytest.mark.parametrize(("compiler", "style"), [("gcc", "STDOUT"), ("clang", "TAP")])
def test_cmocka_cases_keep_the_verdicts_of_their_program(faultline, monkeypatch, compiler, style):
    copy(DATA / "frameworks", faultline)
    monkeypatch.setenv("CMOCKA_MESSAGE_OUTPUT", style)
    faultline("run", "--build", f"{compiler} cmocka_test.c tally.c -lcmocka -o c")
    assert tally_results(faultline) == {
        "c: first": ("passed", {3, 4, 5, 7}),
        "c: needs_first": ("passed", {3, 4, 5, 7}),
        "c: spoilt_by_others": ("failed", {3, 4, 5, 7}),
        "c: overflows": ("failed", {3, 4, 5, 6}),
        "c: crashes": ("crashed", {3, 4}),
        "c: skips": ("skipped", set()),
        "c: given": ("failed", set()),
        "c: given #2": ("passed", set()),
    }
    tests = stored_tests(faultline.folder / LAST)
    assert tests["c: crashes"].frames[0] == "tally.c:4"


def test_a_cmocka_program_without_assertions_still_links(faultline):
    source = (DATA / "frameworks/cmocka_test.c").read_text().partition("int add")[0]
    source += "void one(void **state) {}\nint main(void) {\n"
    source += "const struct CMUnitTest all[] = {cmocka_unit_test(one)};\n"
    (faultline.folder / "a.c").write_text(source + "return cmocka_run_group_tests(all, 0, 0);\n}\n")
    faultline("run", "--build", "gcc a.c -Wl,--as-needed -lcmocka -o a")
    assert verdicts(faultline.folder / LAST) == {"a: one": "passed"}


def test_a_unity_case_that_crashes_only_in_order_is_blamed(faultline):
    copy(DATA / "frameworks", faultline)
    faultline("run", "--build", "gcc unity_test.c mock_unity_test.c tally.c -o u")
    assert tally_results(faultline) == {
        "u: first": ("passed", {3, 4, 5, 7}),
        "u: needs_first": ("passed", {3, 4, 5, 7}),
        "u: crashes_after_others": ("crashed", {3, 4, 5, 6}),
    }
