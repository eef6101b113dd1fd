// The adapter for Vitest. Four functions of its runner call these instead, with themselves as first argument.
"use strict";
const counters = require("./counters.js");
const selection = require("./selection.js");
const tests = require("./tests.js");

const cases = new WeakMap();  // by task
const rows = new Map();       // the title of a test of `test.each`, to the values of each row with that title
const valuesOf = new WeakMap();

function formatTitle(format, template, values, ...rest) {
    const title = format(template, values, ...rest);
    rows.set(title, [...(rows.get(title) ?? []), values]);
    return title;
}

// Tells whether any test of the suite is left to run.
function plan(suite) {
    let isNeeded = !suite.tasks.length;
    for (const task of suite.tasks) {
        const own = cases.get(suite).child(task.name, task.tasks ? "suite" : "test");
        const willRun = task.mode === "run" || task.mode === "queued";
        cases.set(task, own);
        valuesOf.set(task, rows.get(task.name)?.shift());
        task.concurrent = task.concurrent && !selection.isOrdered;
        if (task.tasks ? !plan(task) : !own.select()) {
            task.mode = willRun ? "skip" : task.mode;
        } else if (willRun) {
            isNeeded = true;
        } else if (!task.tasks) {
            own.skip();
        }
    }
    selection.order(suite.tasks, task => cases.get(task).name);
    return isNeeded;
}

async function collectTests(collect, specifications, runner) {
    const files = [];
    if (runner.config.coverage?.enabled) {
        tests.noteCoverageTool();
    }
    for (const specification of specifications) {
        const own = tests.loadingFile(specification.filepath ?? specification, runner.config.name);
        tests.tapOutput(console._stdout ?? process.stdout);
        tests.tapOutput(console._stderr ?? process.stderr);
        for (const file of await collect([specification], runner)) {
            cases.set(file, own);
            file.mode = plan(file) ? file.mode : "skip";
            files.push(file);
        }
        rows.clear();
        if (!files[files.length - 1]?.result?.errors) {
            own.cancel();
        }
    }
    return files;
}

function isConcurrent(task) {
    return Boolean(task) && (task.concurrent || isConcurrent(task.suite));
}

const runAs = (own, task, run) => (isConcurrent(task) ? counters.runAs(own, run) : run());

async function runSuite(run, suite, ...rest) {
    const own = cases.get(suite)?.enter();
    await runAs(own, suite, () => run(suite, ...rest));
    suite.result?.errors?.forEach(error => own?.fail(error));
    own?.endSuite();
}

async function runTest(run, test, ...rest) {
    const own = cases.get(test);
    if (!own || (test.mode !== "run" && test.mode !== "queued")) {
        return run(test, ...rest);
    }
    own.start(test.timeout).setArguments(valuesOf.get(test) ?? []);
    await runAs(own, test, () => run(test, ...rest));
    test.result?.errors?.forEach(error => own.fail(error));
    const verdicts = {pass: test.result?.retryCount ? "flaky" : "passed", fail: "failed"};
    return own.end(verdicts[test.result?.state] ?? "skipped");
}

module.exports = {
    formatTitle,
    collectTests,
    runSuite,
    runTest
};
