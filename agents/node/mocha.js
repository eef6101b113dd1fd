// The adapter for Mocha, which follows the events of its Runner. A test's `afterEach` hooks run after Mocha
// has reported it, so it is ended only when something else begins.
"use strict";
const selection = require("./selection.js");
const tests = require("./tests.js");
const warm = require("./warm.js");

const files = new Map();  // by path
let shared = null;        // owns the hooks outside any `describe`, which apply to all files

const tapOutput = () => [process.stdout, process.stderr].forEach(tests.tapOutput);

// Mocha loads each file between two events of the root suite.
function adaptSuite(Suite) {
    const {emit} = Suite.prototype;
    Suite.prototype.emit = function(event, ...args) {
        if (event === "pre-require" && args[1]) {
            tests.setScript(null);
            files.set(args[1], tests.loadingFile(args[1]));
            tests.setScript(files.get(args[1]));
            tapOutput();
        } else if (event === "post-require") {
            tests.setScript(null);
        }
        return emit.call(this, event, ...args);
    };
}

function fileAt(path = process.argv[1]) {
    return files.get(path) || files.set(path, tests.newFile(path)).get(path);
}

// Names the tests, and takes out those that are not wanted.
function plan(suite, cases) {
    const parentOf = item => (suite.root ? fileAt(item.file) : cases.get(suite));
    suite.tests.forEach(test => cases.set(test, parentOf(test).child(test.title)));
    suite.suites.forEach(inner => cases.set(inner, parentOf(inner).child(inner.title, "suite")));
    suite.suites.forEach(inner => plan(inner, cases));
    suite.tests = suite.tests.filter(test => cases.get(test).select());
    for (const items of [suite.tests, suite.suites]) {
        selection.order(items, item => cases.get(item).name);
    }
}

function follow(runner, root) {
    const cases = new Map([[root, shared]]);
    let running = null;
    let isPending = false;
    const caseOf = item => {
        const known = cases.get(item._retriedTest ?? item);
        return known ?? cases.set(item, caseOf(item.parent ?? root).child(item.title)).get(item);
    };
    const finish = () => {
        running?.end(isPending && !running.errors.length ? "skipped" : undefined);
        running = null;
        isPending = false;
    };
    const listeners = {
        suite(suite) {
            if (suite === root) {
                plan(root, cases);
                files.forEach(file => (file.shared = shared));
            }
            finish();
            caseOf(suite).enter();
        },
        test(test) {
            if (running === caseOf(test)) {
                running.wasRetried = true;
                running.cancel();
            } else {
                finish();
            }
            running = caseOf(test).start(test.timeout());
        },
        pending(test) {
            if (running !== caseOf(test)) {
                finish();
                running = caseOf(test).begin();
            }
            isPending = true;
        },
        hook(hook) {
            if (/^"(before|after) all"/.test(hook.title)) {
                finish();
                caseOf(hook.parent).enter();
            }
        },
        fail(item, error) {
            const isOwn = item.type === "test" ? running === caseOf(item) : running;
            (isOwn ? running : caseOf(item.parent ?? root)).fail(error);
        },
        "suite end"(suite) {
            finish();
            caseOf(suite).endSuite();
        },
        end() {
            finish();
            files.forEach(file => file.endSuite());
            files.clear();
        },
    };
    Object.entries(listeners).forEach(([event, listener]) => runner.prependListener(event, listener));
}

function adapt(Runner, folder) {
    const {run} = Runner.prototype;
    let isRunning = false;  // a test may run a Mocha of its own
    Runner.prototype.run = function(...args) {
        if (!isRunning) {
            isRunning = true;
            this.once("end", () => (isRunning = false));
            tests.setScript(null);
            tapOutput();
            shared = tests.newFile("(root hooks)");
            follow(this, this.suite);
            const paths = [...files.keys()];
            this.once("end", () => warm.serveMocha(paths, folder));
        }
        return run.apply(this, args);
    };
}

module.exports = {
    adapt,
    adaptSuite
};
