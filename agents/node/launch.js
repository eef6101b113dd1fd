// Tells the runner how a test framework was started (src/runners/node/launch.h), so that it can start it
// again without the rest of the test command, and say how to run one test.
"use strict";
const {realpathSync, writeFileSync} = require("fs");
const {relative} = require("path");
const selection = require("./selection.js");
const stream = require("./stream.js");

const PROGRAMS = {
    mocha: /\/mocha\/(bin\/_?mocha|lib\/cli\/cli)(\.c?js)?$/,
    jest: /\/jest(-cli)?\/bin\/jest\.js$|\/react-scripts\/scripts\/test\.js$/,
    vitest: /\/vitest\/(vitest\.mjs|dist\/cli\.m?js)$/,
};
const {isMainThread} = stream;
const {env, argv, execArgv} = process;

function entry() {
    try {
        return realpathSync(argv[1]);
    } catch {
        return argv[1] || "";
    }
}

const words = [...argv];
const program = entry();
const framework = Object.keys(PROGRAMS).find(name => PROGRAMS[name].test(program));
const kind = env.FAULTLINE_FRAMEWORK || framework || "node";
const isInTest = Boolean(stream.parent);

// Jest and Vitest spend most of their time on each file, so they are told of the files that matter.
function narrow(given) {
    const files = selection.files.map(file => `${stream.root}/${file}`);
    const unwanted = selection.isWhole ? /^--watch(All)?$/ : /^--(watch(All)?|coverage|collectCoverage)$/;
    argv.splice(0, argv.length, ...given.filter(word => !unwanted.test(word)));
    // A part of the suite would miss the project's thresholds of coverage, and spoil its reports.
    if (!selection.isWhole && framework !== "mocha") {
        argv.push(framework === "jest" ? "--coverage=false" : "--coverage.enabled=false");
    }
    if (/react-scripts/.test(program)) {
        argv.push("--watchAll=false");
    }
    if (files.length && framework === "jest" &&
        !argv.some(word => /^--(runTestsByPath|findRelated)/.test(word))) {
        argv.splice(2, 0, ...files.map(file => file.replace(/[^\w/-]/g, "\\$&")), "--passWithNoTests");
    } else if (files.length && framework === "vitest") {
        argv.push("--passWithNoTests=true", ...files.map(file => relative(process.cwd(), file)));
    }
}

// From version 24 on, `node --test` spells out every default for the processes that it starts.
const CHOSEN =
    /^([^-]|-[rC]$|--(require|import|loader|conditions|env-file|enable-|expose|no-|harmony|experimental-))/;
const isChosen = option => CHOSEN.test(option) && !/faultline-probe|-test-coverage/.test(option);

function note() {
    if (isInTest || !isMainThread || env.FAULTLINE_FRAMEWORK) {
        return;
    }
    const launch = {
        framework: kind,
        folder: process.cwd(),
        program: process.execPath,
        options: env.NODE_TEST_CONTEXT ? execArgv.filter(isChosen) : execArgv,
        arguments: argv.slice(1),
        environment: env
    };
    writeFileSync(`${env.FAULTLINE_TEXTS}/launch-${process.pid}`, JSON.stringify(launch));
    if (framework) {
        Object.assign(env, {FAULTLINE_FRAMEWORK: framework, FAULTLINE_LAUNCH: process.pid});
        narrow(words);
    }
}

// `node --test` starts a process for each file.
function exitIfUnwanted() {
    if (env.NODE_TEST_CONTEXT && !isInTest && isMainThread && selection.isOnly &&
        !selection.files.includes(stream.relative(program))) {
        process.exit(0);
    }
}

exitIfUnwanted();
module.exports = {
    note,
    narrow,
    words,
    program,
    mayBeScript : !isInTest && isMainThread && kind === "node" && !execArgv.includes("--test"),
    mayUseNodeTest : !isInTest && isMainThread && kind === "node" && !execArgv.includes("--test") &&
                       !program.includes("/node_modules/"),
};
