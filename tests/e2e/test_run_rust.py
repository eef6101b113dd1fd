"""`faultline run` on a Cargo workspace."""

import subprocess

import pytest
from conftest import Faultline
from runs import LAST, query, stored_tests, write_files

LIBRARY = """
    pub const STEP: u32 = 2;
    /// ```
    /// assert_eq!(shop::pick(&[4], 0), 5);
    /// ```
    /// ```
    /// fn main() { shop::spin(2); }
    /// ```
    pub fn pick<T: Copy + Into<i64>>(items: &[T], index: usize) -> i64 {
        let item = fetch(items, index);
        item.into() + 1
    }
    fn fetch<T: Copy>(items: &[T], index: usize) -> T {
        items[index]
    }
    pub fn spin(mut left: u32) {
        while left != 0 {
            left = left.wrapping_sub(STEP);
        }
    }
    pub fn quit(is_abrupt: bool) {
        if is_abrupt {
            std::process::abort();
        }
        std::process::exit(0);
    }
    #[cfg(test)]
    mod tests {
        use super::*;
        #[test]
        fn inside() { assert_eq!(pick(&[1, 2], 1), 3); }
        #[test]
        fn outside() {
            println!("noted");
            pick(&[1], 3);
        }
        #[test]
        #[should_panic]
        fn refuses() { pick::<u8>(&[], 0); }
        #[test]
        #[ignore]
        fn later() {}
        #[test]
        fn in_a_thread() { std::thread::spawn(|| spin(0)).join().unwrap(); }
    }
"""
FILES = {
    "Cargo.toml": '[workspace]\nmembers = ["shop", "till"]\nresolver = "2"\n',
    "shop/Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "shop/src/lib.rs": LIBRARY,
    "till/Cargo.toml": """
        [package]
        name = "till"
        version = "0.1.0"
        edition = "2024"
        [dependencies]
        shop = { path = "../shop" }
        [[bin]]
        name = "till"
        test = false
    """,
    "till/src/main.rs": "fn main() {\n    shop::spin(0);\n}\n",
    "till/src/lib.rs": """
        /// ```
        /// assert_eq!(till::change(5, 3), 2);
        /// ```
        /// ```
        /// till::change(3, 5);
        /// ```
        pub fn change(paid: u32, price: u32) -> u32 {
            assert!(paid >= price, "too little");
            paid - price
        }
    """,
    "till/tests/end-to-end.rs": """
        #[test]
        fn aborts() { shop::quit(true); }
        #[test]
        fn exits() { shop::quit(false); }
        #[test]
        fn hangs() { shop::spin(1); }
        #[test]
        fn starts_the_program() {
            assert!(std::process::Command::new(env!("CARGO_BIN_EXE_till")).status().unwrap().success());
        }
    """,
}
UNIT = "shop/src/lib.rs::tests::"
WHOLE = "till/tests/end-to-end.rs::"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    faultline = Faultline(tmp_path_factory.mktemp("cargo workspace"))
    write_files(faultline.folder, FILES)
    faultline("run", "--timeout=4", "--reruns=0", "--budget=0")
    return faultline, stored_tests(faultline.folder / LAST)


def ran(test, path="shop/src/lib.rs"):
    return {line for file, line in test.lines if file == path}


def test_each_test_has_its_own_verdict_and_exact_lines(workspace):
    _, tests = workspace
    assert {name: (test.verdict, ran(test)) for name, test in tests.items()} == {
        UNIT + "inside": ("passed", {9, 10, 13}),
        UNIT + "outside": ("failed", {9, 13}),
        UNIT + "refuses": ("passed", {9, 13}),
        UNIT + "later": ("skipped", set()),
        UNIT + "in_a_thread": ("passed", {16}),
        "shop/src/lib.rs - pick": ("passed", {9, 10, 13}),
        "shop/src/lib.rs - pick #2": ("passed", {1, 16, 17}),
        "till/src/lib.rs - change": ("passed", set()),
        "till/src/lib.rs - change #2": ("failed", set()),
        WHOLE + "aborts": ("crashed", {21, 22}),
        WHOLE + "exits": ("crashed", {21, 24}),
        WHOLE + "hangs": ("timeout", {1, 16, 17}),
        WHOLE + "starts_the_program": ("passed", {16}),
    }
    assert ran(tests["till/src/lib.rs - change"], "till/src/lib.rs") == {8, 9}
    assert ran(tests["till/src/lib.rs - change #2"], "till/src/lib.rs") == {8}


def test_a_failure_has_its_message_stack_place_and_command(workspace):
    faultline, tests = workspace
    assert tests[WHOLE + "hangs"].message == "timed out after 4 s"
    failure = tests[UNIT + "outside"]
    assert failure.message == "index out of bounds: the len is 1 but the index is 3"
    assert failure.frames == [f"shop/src/lib.rs:{line}" for line in (13, 9, 34)]
    assert failure.functions == ["fetch", "pick", "outside"]
    assert tests["till/src/lib.rs - change #2"].message == "too little"
    assert tests[WHOLE + "aborts"].frames[0] == "shop/src/lib.rs:22"
    [(path, line, output)] = query(
        faultline.folder / LAST, f"SELECT file, line, output FROM tests WHERE name = '{UNIT}outside'"
    )
    assert (path, line) == ("shop/src/lib.rs", 32) and "noted" in output
    assert tests[WHOLE + "exits"].command == "cargo test -p till --test end-to-end -- --exact exits"
    assert not (faultline.folder / "target").exists()
    done = subprocess.run(failure.command, shell=True, cwd=faultline.folder, capture_output=True, text=True)
    assert "0 passed; 1 failed" in done.stdout


def test_shards_divide_the_tests(workspace):
    faultline, tests = workspace
    parts = []
    for shard in (1, 2):
        faultline(
            "run",
            f"--shard={shard}/2",
            "--reruns=0",
            "--budget=0",
            "--",
            "cargo",
            "test",
            "-q",
            "-p",
            "shop",
            "--lib",
        )
        parts.append(list(stored_tests(faultline.folder / f".faultline/shards/{shard}-of-2")))
    assert all(parts)
    assert sorted(parts[0] + parts[1]) == sorted(name for name in tests if name.startswith(UNIT))


def test_the_change_that_broke_a_test_is_confirmed_in_a_copy(faultline, tmp_path):
    source = """
        pub fn clamp(x: i32, low: i32, high: i32) -> i32 {
            if x < low { return low; }
            x.min(high)
        }
        #[test]
        fn above() { assert_eq!(clamp(20, 1, 9), 9); }
    """
    manifest = '[package]\nname = "clamp"\n[lib]\ndoctest = false\n[profile.test]\nopt-level = 2\n'
    write_files(tmp_path, {"Cargo.toml": manifest, "src/lib.rs": source, ".gitignore": "Cargo.lock\n"})
    commit = "git init -q && git add . && git -c user.name=a -c user.email=a@a commit -qm good"
    subprocess.run(commit, shell=True, cwd=tmp_path, check=True)
    write_files(tmp_path, {"src/lib.rs": source.replace("min(high)", "min(high - 1)")})
    [bug] = faultline.json("run", "--reruns=0", "--budget=200")["bugs"]
    assert (bug["cause"]["confirmed"], bug["cause"]["file"], bug["cause"]["line"]) == (True, "src/lib.rs", 3)
    # The optimiser folds the whole test away, so these come from a second build.
    assert ran(stored_tests(tmp_path / LAST)["src/lib.rs::above"], "src/lib.rs") == {2, 3}
