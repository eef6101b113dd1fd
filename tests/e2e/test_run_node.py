"""`faultline run` on JavaScript and TypeScript projects, under each of the four frameworks."""

import fcntl
import json
import shutil
import subprocess

import pytest
from runs import LAST, query, stored_tests, verdicts, write_files

PRICES = """
    const RATE = 10;
    const UNUSED = 3;
    function discount(total/*: number*/, coupon/*: any*/ = null) {
        if (total < 0)
            throw new RangeError("negative total") // a brace must not land in this comment
        const off = coupon
            ? coupon.amount.cents
            : RATE;
        return total - off;
    }
    async function slowly(way/*: string*/) {
        await new Promise(resolve => setTimeout(resolve, 5));
        if (way === "left") {
            return 1;
        }
        return 2;
    }
"""
CASES = """
    describe("discount", () => {
        it("plain", () => { assert.equal(discount(50), 40); });
        it("coupon", () => { console.log("noted"); discount(50, {}); });
        it("negative", () => { assert.throws(() => discount(-1)); });
        it.skip("later", () => {});
    });
"""
CONCURRENT = """
    {it}("left", async () => {{ await slowly("left"); }});
    {it}("right", async () => {{ await slowly("right"); }});
"""
ROWS = """
    it.each([[20, 10], [30, 20]])("takes ten off %d", (total, left) => {
        assert.equal(discount(total), left);
    });
"""
NAMES = "{discount, slowly}"
REQUIRE = f'const assert = require("assert"); const {NAMES} = require("../src/prices.js");'
IMPORT = f'import assert from "assert"; import {NAMES} from "../src/prices.js";'
COMMON_JS = {"src/prices.js": PRICES + f"    module.exports = {NAMES};\n"}
MODULE = {"src/prices.js": PRICES + f"    export {NAMES};\n"}
TYPED = {"src/prices.ts": MODULE["src/prices.js"].replace("/*", "").replace("*/", "")}
NODE_TEST = 'import {describe, it} from "node:test";' + IMPORT + CASES
SIDE_BY_SIDE = 'describe("both", {concurrency: 2}, () => {' + CONCURRENT.format(it="it") + "});"
WITH_ROWS = CASES + CONCURRENT.format(it="it.concurrent") + ROWS
STRICT = {"strict": True, "module": "commonjs", "lib": ["es2015"], "types": [], "skipLibCheck": True}
TS_JEST = {
    "tsconfig.json": json.dumps({"compilerOptions": STRICT | {"esModuleInterop": True, "target": "es2017"}}),
    "globals.d.ts": "declare const describe: any, it: any, console: any, require: any, setTimeout: any;",
}
TYPED_CASES = 'import {discount} from "../src/prices"; const assert = require("assert");' + CASES
PROJECTS = {
    "mocha": ("mocha", "commonjs", COMMON_JS, "js", REQUIRE + CASES),
    "mocha-esm": ("mocha", "module", MODULE, "js", IMPORT + CASES),
    "mocha-tsx": ("NODE_OPTIONS='--import tsx' mocha test/*.ts", "commonjs", TYPED, "ts", IMPORT + CASES),
    "jest": ("jest", "commonjs", COMMON_JS, "js", REQUIRE + WITH_ROWS),
    "ts-jest": ("jest --preset ts-jest", "commonjs", TYPED | TS_JEST, "ts", TYPED_CASES),
    "vitest": ("vitest run --globals", "module", TYPED, "ts", IMPORT + WITH_ROWS),
    "node": ("node --test", "module", MODULE, "js", NODE_TEST + SIDE_BY_SIDE),
}


@pytest.fixture(scope="session")
def packages(root):
    """The frameworks, installed once beside the build."""
    folder = root / "build/node-packages"
    wanted = root / "tests/data/node/package.json"
    stamp = folder / "node_modules/installed.json"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # against the other workers of pytest
        if not stamp.exists() or stamp.read_text() != wanted.read_text():
            shutil.copy(wanted, folder)
            subprocess.run(
                ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=folder, check=True
            )
            shutil.copy(wanted, stamp)
    return folder / "node_modules"


@pytest.fixture
def project(tmp_path, packages):
    def write(script, files, **settings):
        write_files(
            tmp_path, {"package.json": json.dumps({"scripts": {"test": script}, **settings}), **files}
        )
        if not (tmp_path / "node_modules").exists():
            (tmp_path / "node_modules").symlink_to(packages)
        return tmp_path / LAST

    return write


def ran(test, path="src/"):
    return {line for file, line in test.lines if file.startswith(path)}


@pytest.mark.parametrize("name", PROJECTS)
def test_each_framework_gives_each_test_its_own_lines(faultline, project, tmp_path, name):
    script, kind, sources, ending, cases = PROJECTS[name]
    file = f"test/prices.test.{ending}"
    run = project(script, {**sources, file: cases}, type=kind)
    faultline("run", "--reruns=0", "--budget=0")
    tests = {title.rpartition(" > ")[2]: test for title, test in stored_tests(run).items()}
    assert [title for title, test in tests.items() if test.verdict != "passed"] in (
        ["coupon", "later"],
        ["later", "coupon"],
    )
    assert tests["later"].verdict == "skipped"
    # The constant counts for the tests that read it, and nothing counts after a throw.
    assert ran(tests["plain"]) == {1, 3, 4, 6, 8, 9}
    assert ran(tests["coupon"]) == {3, 4, 6, 7}
    assert ran(tests["negative"]) == {3, 4, 5}
    failure = tests["coupon"]
    assert failure.message == "TypeError: Cannot read properties of undefined (reading 'cents')"
    assert failure.frames == [f"src/prices.{ending}:7", f"{file}:4"]
    assert failure.functions[0] == "discount"
    place = f"SELECT file, line, output FROM tests WHERE name = '{file} > discount > coupon'"
    [(path, line, output)] = query(run, place)
    assert (path, line) == (file, 4) and "noted" in output
    if "left" in tests:
        assert ran(tests["left"]) == {12, 13, 14}
        assert ran(tests["right"]) == {12, 13, 16}
    if "takes ten off 30" in tests:
        assert tests["takes ten off 30"].parameters == {"total": "30", "left": "20"}
    assert subprocess.run(failure.command, shell=True, cwd=tmp_path, capture_output=True).returncode == 1
    if name in ("mocha", "node"):
        assert (
            subprocess.run(tests["plain"].command, shell=True, cwd=tmp_path, capture_output=True).returncode
            == 0
        )


def test_a_test_that_hangs_or_exits_keeps_its_lines_and_the_rest_run(faultline, project):
    source = """
        exports.spin = function (n) {
            while (n !== 0)
                n -= 2;
            return "done";
        };
        exports.quit = function () {
            process.exit(0);
            return "done";
        };
        exports.abandon = function () {
            require("child_process").execSync(`kill -9 ${process.pid}`);
            return "done";
        };
    """
    cases = """
        const {spin, quit} = require("../ends.js");
        it("hangs", () => { spin(1); });
        it("exits", () => { quit(); });
        it("is killed", () => { require("../ends.js").abandon(); });
        it("passes", () => { spin(2); });
        it("starts a child", () => {
            const words = ["-e", "require('./ends.js').spin(0)"];
            require("child_process").execFileSync(process.execPath, words, {env: {}});
        });
        describe("set-up", () => { before(() => spin(null.size)); it("never runs", () => {}); });
    """
    run = project("mocha", {"ends.js": source, "test/ends.js": cases})
    faultline("run", "--timeout=3", "--reruns=0", "--budget=0")
    seen = {
        name.removeprefix("test/ends.js > "): (test.verdict, ran(test, "ends.js"))
        for name, test in stored_tests(run).items()
    }
    assert seen == {
        "hangs": ("timeout", {2, 3}),
        "exits": ("crashed", {7}),
        "is killed": ("crashed", {11}),
        "passes": ("passed", {2, 3, 4}),
        "starts a child": ("passed", {2, 4}),
        "set-up": ("failed", set()),
    }


def test_only_module_loaders_see_counters_and_the_command_decides(faultline, project, tmp_path):
    cases = """
        const assert = require("assert"), fs = require("fs"), {half} = require("../half.js");
        it("sees the source", () => {
            assert.equal(half(4), 2);
            assert(fs.readFileSync(require.resolve("../half.js"), "utf8").includes(String(half)));
        });
    """
    files = {
        "half.js": "exports.half = function (n) { return n / 2; };\n",
        "copy.js": """
            const fs = require("fs");
            fs.writeFileSync("bundle.txt", fs.readFileSync(__dirname + "/half.js"));
        """,
        "test/half.js": cases,
    }
    run = project("node copy.js && mocha && echo 'lint: error: too long' && false", files)
    faultline("run", "--check", "--reruns=0", "--budget=0", status=1)
    assert verdicts(run) == {"test/half.js > sees the source": "passed", "(the test command)": "failed"}
    assert (tmp_path / "bundle.txt").read_text() == files["half.js"]


def test_compiled_typescript_is_ranked_at_its_own_lines(faultline, project):
    source = """
        interface Named { name: string }

        export function greet(who: Named): string {
            return "Hello " + who.name.trim();
        }
    """
    cases = """
        import {greet} from "./greet";
        declare const it: any;
        it("nameless", () => greet({} as any));
    """
    options = {"outDir": "dist", "sourceMap": True, "types": [], "lib": ["es5"], "skipLibCheck": True}
    files = {
        "src/greet.ts": source,
        "src/greet.test.ts": cases,
        "tsconfig.json": json.dumps({"compilerOptions": options}),
    }
    run = project("tsc && mocha dist/*.test.js", files)
    faultline("run", "--reruns=0", "--budget=0")
    [test] = stored_tests(run).values()
    assert ran(test, "src/greet.ts") == {4}
    assert test.frames == ["src/greet.ts:4", "src/greet.test.ts:3"]


def test_shards_divide_the_tests_and_a_file_that_does_not_load_fails(faultline, project, tmp_path):
    cases = """
        const {test} = require("node:test"), {id} = require("../id.js");
        for (let i = 0; i < 8; i++) test(`n${i}`, () => { id(i); });
    """
    files = {"id.js": "exports.id = n => n;", "test/a.js": cases, "test/b.js": "require('../missing.js');"}
    project("node --test", files)
    parts = []
    for shard in (1, 2):
        faultline("run", f"--shard={shard}/2", "--reruns=0", "--budget=0")
        parts.append(stored_tests(tmp_path / f".faultline/shards/{shard}-of-2"))
    assert all(parts)
    assert sorted([*parts[0], *parts[1]]) == [*(f"test/a.js > n{i}" for i in range(8)), "test/b.js"]
    assert "Cannot find module '../missing.js'" in (parts[0] | parts[1])["test/b.js"].message


def test_a_change_in_one_package_of_a_workspace_is_confirmed_in_a_copy(faultline, tmp_path):
    cases = """
        const {test} = require("node:test"), assert = require("assert"), {tax} = require("rates");
        test("taxes", () => assert.equal(tax(100), 20));
    """
    rates = "const table = require('./table.json');\nexports.tax = net => net * table.percent / 100;\n"
    files = {
        ".gitignore": "node_modules\n",
        "package.json": '{"workspaces": ["packages/*"]}',
        "packages/rates/package.json": '{"name": "rates"}',
        "packages/rates/index.js": rates,
        "packages/rates/table.json": '{"percent": 20}\n',
        "packages/shop/package.json": '{"name": "shop", "scripts": {"test": "node --test"}}',
        "packages/shop/tax.test.js": cases,
    }
    write_files(tmp_path, files)
    (tmp_path / "node_modules").mkdir()
    (tmp_path / "node_modules/rates").symlink_to("../packages/rates")
    commit = "git init -q && git add . && git -c user.name=a -c user.email=a@a commit -qm good"
    subprocess.run(commit, shell=True, cwd=tmp_path, check=True)
    write_files(tmp_path, {"packages/rates/table.json": '{"percent": 2}\n'})
    [bug] = faultline.json("run", "--reruns=0", "--budget=200")["bugs"]
    assert (bug["cause"]["confirmed"], bug["cause"]["file"]) == (True, "packages/rates/table.json")
    [test] = stored_tests(tmp_path / LAST).values()
    assert test.command == "cd packages/shop && node --test-name-pattern '^taxes$' tax.test.js"


def test_values_tell_when_a_function_fails(faultline, project):
    source = """
        export interface Sink<in T> { put(value: T): void } // newer than the grammar
        export class Badge {
            constructor(private word: string) {}
            initial(): string {
                const first = this.word.split(" ").map(part => part[0]);
                return first[0].toUpperCase();
            }
        }
    """
    cases = """
        import assert from "assert";
        import {Badge} from "../src/badge";
        const words = ["ann", "bo b", "cy", "di", "ed", "flo", "gus", "hal", "ida", "jo", "kim", "lu", ""];
        words.forEach((word, index) => it(`case ${index}`, () => { new Badge(word).initial(); }));
    """
    project("mocha --require tsx/cjs test/*.ts", {"src/badge.ts": source, "test/badge.ts": cases})
    bugs = faultline.json("run", "--reruns=0", "--budget=200")["bugs"]
    best = [bug["values"][0] for bug in bugs if bug["values"]]
    assert any(
        value["name"] == "this.word" and (value["failing"], value["passing"]) == (1, 0) for value in best
    ), best


@pytest.mark.parametrize("framework", ["jest", "mocha"])
def test_suggest_keeps_the_framework_loaded_and_finds_the_patch(faultline, project, framework):
    cases = """
        const assert = require("assert"), {isAdult} = require("../age.js");
        for (const age of [3, 17, 18, 19]) it(`is ${age}`, () => assert.equal(isAdult(age), age >= 18));
    """
    project(framework, {"age.js": "exports.isAdult = age => age > 18;\n", "test/age.test.js": cases})
    faultline("run", "--reruns=0", "--budget=0")
    best = faultline.json("suggest", "--jobs=1", "--budget=200")["patches"][0]
    assert best["all_pass"] and ("age >= 18" in best["diff"] or "age > 17" in best["diff"])


def test_a_project_that_does_not_load_is_red_with_its_own_words(faultline, project):
    project("node --test", {"test/a.js": "require('../missing.js');"})
    assert "Cannot find module '../missing.js'" in faultline("run", "--check", status=1).stderr


def test_an_unknown_runner_is_one_test_under_its_own_name(faultline, tmp_path):
    files = {
        "node_modules/runner/run.js": "process.argv.slice(2).forEach(file => require(`../../${file}`));",
        "id.js": "exports.id = n => n;",
        "test/a.js": "require('../id.js').id(1);",
        "test/b.js": "process.exitCode = 1;",
    }
    write_files(tmp_path, files)
    faultline(
        "run",
        "--reruns=0",
        "--budget=0",
        "--",
        "node",
        "node_modules/runner/run.js",
        "test/a.js",
        "test/b.js",
    )
    assert verdicts(tmp_path / LAST) == {"(run.js)": "failed"}


def test_vitest_s_message_has_both_values_whole(faultline, project):
    cases = """
        import {expect, test} from "vitest";
        import {rule} from "../src/rule.js";
        test("rule", () => expect(rule()).toBe("-".repeat(50) + "a"));
    """
    files = {
        "src/rule.js": 'export function rule() { return "-".repeat(50) + "b"; }',
        "test/a.test.js": cases,
    }
    run = project("vitest run", files, type="module")
    faultline("run", "--reruns=0", "--budget=0")
    (test,) = stored_tests(run).values()
    assert test.message == f'AssertionError: Expected: "{"-" * 50}a"\nReceived: "{"-" * 50}b"'
