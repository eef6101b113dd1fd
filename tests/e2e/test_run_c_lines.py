"""The lines that `run` records for C: against gcov, hand-worked counts, and programs that tally their own."""

import json
import random
import re
import shutil
import struct
import subprocess

import pytest
from conftest import ROOT
from runs import LAST, stored_tests

ENDINGS = ROOT / "tests/data/c/endings"
VERDICTS = {
    "crashed": "segfault segfault_in_loop segfault_in_library wild_call trap aborts overflows_stack "
    "is_killed thread_crashes",
    "failed": "exits exits_at_once executes child_crashes",
    "timeout": "hangs child_hangs",
    "passed": "threads_count",
}
compilers = pytest.mark.parametrize("compiler", ["gcc", "clang"])


def annotations():
    """For each function of endings.c, the words of each line's comment."""
    functions = {}
    for number, line in enumerate((ENDINGS / "endings.c").read_text().splitlines(), 1):
        if opening := re.match(r"void \*?(\w+)\(", line):
            current = functions[opening[1]] = {}
        elif comment := re.search(r"\S +/\* (.*) \*/$", line):
            current[number] = comment[1].split()
    return functions


def check_endings(faultline, compiler, flags, verdicts):
    shutil.copytree(ENDINGS, faultline.folder, dirs_exist_ok=True)
    (faultline.folder / "names.csv").write_text("\n".join(["test", *verdicts]))
    build = f"{compiler} {flags} -shared -fPIC endings.c -o libendings.so && "
    build += f"{compiler} {flags} -D_GNU_SOURCE main.c -Wl,--no-as-needed ./libendings.so -o main"
    faultline(
        "run", "--build", build, "--table=names.csv", "--timeout=2", "--jobs=4", "--", "./main", "{test}"
    )
    tests = stored_tests(faultline.folder / LAST)
    assert {name: test.verdict for name, test in tests.items()} == verdicts
    for name, test in tests.items():
        expected = annotations()[name]
        counts = {line: test.lines.get(("endings.c", line), 0) for line in expected}
        seen = {line: "many" if expected[line][0] == "many" and n else str(n) for line, n in counts.items()}
        assert seen == {line: words[0] for line, words in expected.items()}, name
        for line in (line for line, words in expected.items() if "here" in words):
            assert test.frames == [f"endings.c:{line}", *["main.c:6"] * ("thread" not in name)]
        assert (("main.c", 7) in test.lines) == (test.verdict == "passed"), name
    return tests


@compilers
def test_lines_are_exact_however_a_test_ends(faultline, compiler):
    verdicts = {name: verdict for verdict, names in VERDICTS.items() for name in names.split()}
    if compiler == "clang":
        del verdicts["is_killed"]  # leaves no stack, which clang's counters need
    tests = check_endings(faultline, compiler, "-O2", verdicts)
    assert tests["segfault"].message == "Segmentation fault"
    assert [count for (_, line, _), count in tests["segfault_in_loop"].branches.items() if line == 31] == [2]


@compilers
def test_lines_are_exact_when_a_sanitizer_ends_a_test(faultline, compiler):
    names = dict.fromkeys(["overruns_heap", "overflows_integer", "aborts"], "crashed")
    tests = check_endings(
        faultline, compiler, "-fsanitize=address,undefined -fno-sanitize-recover=all", names
    )
    assert "heap-buffer-overflow" in tests["overruns_heap"].message


def random_program(generator):
    """Nested control flow whose statements tally themselves in a file. The one that ends the fuel crashes."""
    lines = ["#include <fcntl.h>", "#include <stdlib.h>", "#include <sys/mman.h>", "#include <unistd.h>"]
    lines += ["int *tally, *places[2], fuel, sink; unsigned state;"]
    lines += ["#define STEP (tally[__LINE__]++, *places[--fuel == 0] = 1)"]
    lines += ["#define COIN ((state = state * 1103515245 + 12345) >> 16 & 1)"]

    def block(depth, function, in_loop):
        for _ in range(generator.randint(1, 3)):
            kind = generator.choice(
                ["step", "call", "leave"] + ["if", "for", "while", "switch"] * (depth < 3)
            )
            if kind == "call" and function:
                lines.append(f"STEP, f{generator.randrange(function)}();")
            elif kind == "leave":
                lines.append(f"if (STEP, COIN && COIN) {'break' if in_loop else 'return'};")
            elif kind in ("if", "for", "while"):
                opening = {
                    "if": "if (STEP, COIN || (places[0][0] && COIN)) {",
                    "for": "STEP; for (int i = 0; i < 2; i++) {",
                    "while": "STEP; while (COIN) {",
                }
                lines.append(opening[kind])
                block(depth + 1, function, in_loop or kind != "if")
                if kind == "if" and generator.random() < 0.5:
                    lines.append("} else {")
                    block(depth + 1, function, in_loop)
                lines.append("}")
            elif kind == "switch":
                lines.append("switch (STEP, COIN) {")
                for label in ("case 0:", "default:"):
                    lines.append(label)
                    block(depth + 1, function, True)
                lines.append("}")
            else:
                lines.append("STEP;")

    for function in range(5):
        lines.append(f"void f{function}(void) {{")
        block(0, function, False)
        lines.append("}")
    lines.append("""int main(int argc, char **argv) {
        int file = open(argv[1], O_RDWR | O_CREAT, 0600);
        ftruncate(file, 1 << 14);
        tally = mmap(0, 1 << 14, PROT_WRITE, MAP_SHARED, file, 0);
        places[0] = &sink, state = atoi(argv[1]), fuel = atoi(argv[2]);
        f4(), f3(), f2(), f4();
    }""")
    return "\n".join(lines)


def run_random_program(faultline, compiler, seed, fuels):
    source = random_program(random.Random(seed))
    (faultline.folder / "random.c").write_text(source)
    rows = [f"{state},{fuel}" for state, fuel in enumerate(fuels)]
    (faultline.folder / "fuels.csv").write_text("\n".join(["test,fuel", *rows]))
    options = ["--build", f"{compiler} random.c", "--table=fuels.csv", "--reruns=0"]
    faultline("run", *options, "--", "./a.out", "{test}", "{fuel}")
    return source, stored_tests(faultline.folder / LAST)


@compilers
@pytest.mark.parametrize("seed", [1, 2])
def test_a_crash_at_any_step_leaves_exact_lines(faultline, compiler, seed):
    source, tests = run_random_program(faultline, compiler, seed, range(1, 60))
    steps = [
        n for n, line in enumerate(source.splitlines(), 1) if "STEP" in line and not line.startswith("#")
    ]
    assert sum(test.verdict == "crashed" for test in tests.values()) > 5
    for name, test in tests.items():
        tally = struct.unpack("4096i", (faultline.folder / ".faultline/work/copy" / name).read_bytes())
        assert [n for n in steps if ("random.c", n) in test.lines] == [n for n in steps if tally[n]], name


def test_lines_equal_gcovs_after_a_normal_end(faultline, tmp_path_factory):
    source, tests = run_random_program(faultline, "gcc", 3, [0] * 6)
    folder = tmp_path_factory.mktemp("gcov")
    (folder / "random.c").write_text(source)
    subprocess.run("gcc -w --coverage -o random random.c", shell=True, cwd=folder, check=True)
    for name, test in tests.items():
        command = f"rm -f *.gcda; ./random {name} 0; gcov --json-format --stdout random.gcda"
        report = json.loads(subprocess.check_output(command, shell=True, cwd=folder))
        macros = {("random.c", 6), ("random.c", 7)}
        assert set(test.lines) - macros == {
            ("random.c", x["line_number"]) for x in report["files"][0]["lines"] if x["count"]
        }
