// The adapter for Jest. It wraps the function of jest-circus that runs one file, and follows the events that
// this sends to the file's environment.
"use strict";
const counters = require("./counters.js");
const selection = require("./selection.js");
const tests = require("./tests.js");

const RETRY_TIMES = Symbol.for("RETRY_TIMES");

// Jest keeps an error either alone or with the stack of the place that declared the test.
function plainError(error) {
    const [thrown, declared] = Array.isArray(error) ? error : [error];
    return thrown?.stack || !declared ? thrown :
                                        {message: String(thrown?.message ?? thrown), stack: declared.stack};
}

// Jest tells by a function's length whether it takes a `done` callback, and knows generators by their type.
const intercept = (task, apply) => (typeof task === "function" ? new Proxy(task, {apply}) : task);

function noteRows(declare) {
    const {each} = declare ?? {};
    if (each) {
        declare.each = (...table) => (title, task, ...rest) => {
            const noted = intercept(task, (target, self, values) => {
                counters.currentOwner()?.setArguments(values.filter(value => typeof value !== "function"));
                return Reflect.apply(target, self, values);
            });
            return each(...table)(title, noted, ...rest);
        };
        ["only", "concurrent", "failing"].forEach(variant => noteRows(declare[variant]));
    }
}

function plan(block, cases, state) {
    for (const child of block.children) {
        const own = cases.get(block).child(child.name, child.type);
        cases.set(child, own);
        if (child.children) {
            plan(child, cases, state);
        } else if (!own.select()) {
            child.mode = "skip";
            cases.delete(child);
        } else if (child.concurrent) {
            // Older versions start a concurrent test long before they announce it.
            child.fn = intercept(child.fn, (target, self, values) => {
                if (!own.key) {
                    own.start(child.timeout ?? state.testTimeout);
                }
                return counters.runAs(own, () => Reflect.apply(target, self, values));
            });
        }
    }
    selection.order(block.children, child => cases.get(child)?.name);
}

function listenersFor(file, environment) {
    const cases = new Map();
    const skip = ({test}) =>
        (cases.get(test)?.key ? cases.get(test).end("skipped") : cases.get(test)?.skip());
    return {
        setup: ({runtimeGlobals}) => noteRows(runtimeGlobals?.test),
        run_start(_, state) {
            file.cancel();
            plan(state.rootDescribeBlock, cases.set(state.rootDescribeBlock, file), state);
        },
        run_describe_start: ({describeBlock}) => cases.get(describeBlock)?.enter(),
        test_start({test}, state) {
            const own = cases.get(test);
            own?.key ? own.enter() : own?.start(test.timeout ?? state.testTimeout);
        },
        test_skip: skip,
        test_todo: skip,
        test_done({test}) {
            const own = cases.get(test);
            if (test.errors.length && test.invocations <= (environment.global[RETRY_TIMES] || 0)) {
                own?.cancel();
            } else if (own?.key) {
                test.errors.forEach(error => own.fail(plainError(error)));
                own.wasRetried = test.invocations > 1;
                own.end();
            }
        },
        run_describe_finish: ({describeBlock}) =>
            describeBlock.parent && cases.get(describeBlock)?.endSuite(),
        run_finish: (_, state) => state.unhandledErrors.forEach(error => file.fail(plainError(error))),
    };
}

function tapConsole(console) {
    const {_log: log} = console;
    if (log) {
        console._log = function(type, message) {
            tests.noteOutput(`${message}\n`);
            return log.call(this, type, message);
        };
    }
}

function adapt(exported) {
    const runFile = exported.default ?? exported;
    return async (settings, project, environment, runtime, path, ...rest) => {
        const variables = environment.global.process.env;
        tests.setScript(null);
        if (settings.collectCoverage) {
            tests.noteCoverageTool();
        }
        tests.environments[1] = variables;
        tapConsole(environment.global.console);
        const file = tests.loadingFile(path, project.displayName?.name, project.id ?? project.name);
        const listeners = listenersFor(file, environment);
        const handle = environment.handleTestEvent?.bind(environment);
        environment.handleTestEvent = (event, state) => {
            listeners[event.name]?.(event, state);
            return handle?.(event, state);
        };
        try {
            return await runFile(settings, project, environment, runtime, path, ...rest);
        } catch (error) {
            file.fail(error);
            throw error;
        } finally {
            file.endSuite();
        }
    };
}

module.exports = {adapt};
