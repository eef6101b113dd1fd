// The adapter for node:test, which has no hooks for this. Its tests are asynchronous resources, so an async
// hook is shown each as it is made, and through the first it reaches the methods of their class.
"use strict";
const {createHook} = require("async_hooks");
const counters = require("./counters.js");
const launch = require("./launch.js");
const selection = require("./selection.js");
const tests = require("./tests.js");

const NOT_ITS_OWN_FAULT = ["subtestsFailed", "cancelledByParent"];
const cases = new WeakMap();
const omitted = new WeakSet();
const adapted = new WeakSet();

const isSuite = test => test.reportedType === "suite";
const isCase = test => test.parent && ["Test", "Suite"].includes(test.constructor.name);
const isConcurrent = test => Boolean(test) && (test.concurrency > 1 || isConcurrent(test.parent));

function caseOf(test) {
    if (!test.parent) {
        return tests.scriptFile(launch.program);
    }
    if (!cases.has(test)) {
        const own = caseOf(test.parent).child(test.name, isSuite(test) ? "suite" : "test");
        // --test-name-pattern reaches a subtest only through the tests above it.
        own.filter = isSuite(test) ? "" : own.parent.filter || test.name;
        cases.set(test, own);
    }
    return cases.get(test);
}

// A test that takes its context may have subtests, which the selection may want even if it is not wanted.
function isWanted(test) {
    return (!selection.isOnly && test.fn.length > 0) || caseOf(test).select();
}

function adaptRun(prototype) {
    const {run} = prototype;
    prototype.run = function(...args) {
        if (!isCase(this)) {
            return run.apply(this, args);
        }
        const own = caseOf(this);
        own.parent
            .cancel();  // it is opened again when it ends, so that only the innermost test can hang or crash
        if (isSuite(this)) {
            own.enter();
        } else if (isWanted(this)) {
            own.start(this.timeout);
            if (isConcurrent(this.parent)) {
                this.fn = new Proxy(this.fn,
                                    {apply: (...call) => counters.runAs(own, () => Reflect.apply(...call))});
            }
        } else {
            omitted.add(this);
            this.fn = () => {};
            this.skip();
        }
        return run.apply(this, args);
    };
}

function report(test) {
    const own = caseOf(test);
    const {error} = test;
    const isExcused = test.skipped && !error || test.isTodo;
    const hasFailed = !test.passed && error && !isExcused;
    const isOwnFault = hasFailed && !NOT_ITS_OWN_FAULT.includes(error.failureType);
    if (isOwnFault || (hasFailed && own.key && error.failureType === "cancelledByParent")) {
        own.fail(error.cause ?? error);
    }
    if (isSuite(test)) {
        own.endSuite();
    } else if (!omitted.has(test)) {
        (own.key ? own : own.begin())
            .end(own.errors.length          ? "failed" :
                     hasFailed || isExcused ? "skipped" :
                                              "passed");
    }
}

function adaptPostRun(prototype) {
    const {postRun} = prototype;
    const reported = new WeakSet();
    prototype.postRun = function(...args) {
        // It may start the next test at once, so this one is reported first.
        if (isCase(this) && !reported.has(this)) {
            reported.add(this);
            report(this);
        }
        return postRun.apply(this, args);
    };
}

function install() {
    const hook = createHook({
                     init(id, type, trigger, resource) {
                         const prototype = type === "Test" && Object.getPrototypeOf(resource);
                         if (prototype && !adapted.has(prototype) &&
                             ["Test", "Suite"].includes(prototype.constructor.name)) {
                             adapted.add(prototype);
                             adaptRun(prototype);
                             prototype.constructor.name === "Test" ? adaptPostRun(prototype) : hook.disable();
                         }
                     },
                 }).enable();
}

module.exports = {install};
