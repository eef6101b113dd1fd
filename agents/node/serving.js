// Lets module loaders read other text than a file holds: the project's sources with counters, which the
// runner writes on request (src/runners/node/text_server.h), and a framework's own files with a call to its
// adapter.
//
// Whoever else reads a file gets the file, so linters, bundlers and the tests themselves never see a counter,
// and none can be copied into the project. A reader is known by the function that calls `fs`.
"use strict";
const fs = require("fs");
const {dirname} = require("path");
const {fileURLToPath} = require("url");
const launch = require("./launch.js");
const stream = require("./stream.js");
const tests = require("./tests.js");
const warm = require("./warm.js");

const {statSync, existsSync, readFileSync, writeFileSync, renameSync, openSync, writeSync, closeSync} = fs;
const {FAULTLINE_TEXTS: server} = process.env;
const SOURCE = /\.([cm]?[jt]s|[jt]sx)$/;
const TRANSPILER = /\/(tsx|jiti|esm|@esbuild-kit\/[\w-]+|esbuild-register|@swc-node\/register)\//;
const SANDBOX =
    /\/(jest-runtime|jest-runner|ts-jest|@jest\/transform)\/|\/vite\/dist\/.* (loadAndTransform|doTransform)$/;
const PAUSE_MILLISECONDS = 0.2;
const PAUSES_BETWEEN_REQUESTS = 5000;

const part = name => `__faultline.part('${name}')`;
const wrapFunction = (text, name, adapter) => text.replace(
    new RegExp(`^(async )?function ${name}\\(`, "m"),
    start => `function ${name}(...args) { return ${part(adapter)}.${name}(${name}Inner, ...args); } ${
        start.replace("(", "Inner(")}`,
);

const FRAMEWORK_EDITS = [
    [
        /\/jest-cli\/bin\/jest\.js$/,
        text =>
            text.replace(/require\('\.\.[/\w]*'\)\.run\(\)/, run => `${part("warm")}.serveJest(() => ${run})`)
    ],
    [
        /\/mocha\/lib\/runner\.c?js$/,
        (text, path) => `${text}\n;${part("mocha")}.adapt(Runner, ${JSON.stringify(dirname(path))});`
    ],
    [/\/mocha\/lib\/suite\.c?js$/, text => `${text}\n;${part("mocha")}.adaptSuite(Suite);`],
    [
        /\/jest-circus\/(runner|build\/runner)\.js$/,
        text => `${text}\n;module.exports = ${part("jest")}.adapt(module.exports);`,
    ],
    [
        /\/(@vitest\/runner|vitest)\/dist\/.*\.js$/,
        text => text.includes("async function runSuite(") || text.includes("function formatTitle(") ?
            ["collectTests", "runSuite", "runTest", "formatTitle"].reduce(
                (all, name) => wrapFunction(all, name, "vitest"), text) :
            text,
    ],
];

// The file and function that called `fs`.
function reader() {
    const {prepareStackTrace, stackTraceLimit} = Error;
    const holder = {};
    Object.assign(Error, {prepareStackTrace: (_, frames) => frames, stackTraceLimit: 10});
    Error.captureStackTrace(holder);
    const frames = Array.isArray(holder.stack) ? holder.stack : [];
    Object.assign(Error, {prepareStackTrace, stackTraceLimit});
    // ts-jest has TypeScript read a file, and gives Jest that text.
    const frame = frames.find(each => /\/ts-jest\//.test(each.getFileName())) ??
        frames.find(each => !/^(node:)?fs(\.js)?$|graceful-fs|faultline-probe/.test(each.getFileName()));
    return `${frame?.getFileName()} ${frame?.getFunctionName()}`;
}

// The place of the answer about this version of a file.
function answerPath(path) {
    const {dev, ino, size, mtimeMs} = statSync(path);
    return `${server}/${dev}-${ino}-${size}-${mtimeMs}`;
}

// The request is repeated now and then: that fails if the runner has gone.
function ask(path, answer) {
    const pause = new Int32Array(new SharedArrayBuffer(4));
    for (let pauses = 0; !existsSync(`${answer}.kind`); pauses++) {
        if (pauses % PAUSES_BETWEEN_REQUESTS === 0) {
            const requests = openSync(`${server}/requests`, fs.constants.O_WRONLY | fs.constants.O_NONBLOCK);
            writeSync(requests, `${answer}\0${path}\0`);
            closeSync(requests);
        }
        Atomics.wait(pause, 0, 0, PAUSE_MILLISECONDS);
    }
    return readFileSync(`${answer}.kind`, "utf8");
}

function serveSource(path) {
    const caller = reader();
    const isNode = /^(node:)?internal\/modules\//.test(caller) || TRANSPILER.test(caller);
    if (!isNode && !SANDBOX.test(caller)) {
        return null;
    }
    const answer = answerPath(path);
    const kind = ask(path, answer);
    if (kind === "test" && isNode && launch.mayBeScript) {
        tests.scriptFile(launch.program);
    }
    return existsSync(answer) ? answer : null;
}

function serveFramework(path) {
    const edit = stream.parent ? null : FRAMEWORK_EDITS.find(([pattern]) => pattern.test(path))?.[1];
    if (!edit || !/^(node:)?internal\/modules\//.test(reader()) && !TRANSPILER.test(reader())) {
        return null;
    }
    const answer = answerPath(path);
    if (!existsSync(answer)) {
        const text = readFileSync(path, "utf8");
        const edited = edit(text, path);
        if (edited === text) {
            return null;
        }
        const draft = `${answer}.${encodeURIComponent(stream.path).slice(-40)}`;
        writeFileSync(draft, edited);
        renameSync(draft, answer);
    }
    return answer;
}

// A transpiler may read the program in a thread of its own, so this thread asks whether it is a test.
function noteProgram() {
    const {program} = launch;
    const isOwn = SOURCE.test(program) && stream.relative(program) !== program && existsSync(program);
    if (launch.mayUseNodeTest && isOwn &&
        (process.env.NODE_TEST_CONTEXT || ask(program, answerPath(program)) === "test")) {
        tests.scriptFile(program);
    }
}

let isServing = false;

function redirect(file) {
    const path = file?.protocol === "file:" ? fileURLToPath(file) : file;
    if (isServing || typeof path !== "string" || !SOURCE.test(path)) {
        return file;
    }
    isServing = true;
    try {
        const relative = stream.relative(path);
        const isOwn = relative !== path && !/(^|\/)(node_modules|\.yarn)\//.test(relative);
        return (isOwn ? !warm.isServer && serveSource(path) : serveFramework(path)) || file;
    } catch {
        return file;  // the reader meets the same error, if it is about the file
    } finally {
        isServing = false;
    }
}

// Node's own loader of ES modules keeps the first readFileSync, which calls openSync.
function install() {
    noteProgram();
    for (const [holder, name] of [[fs, "readFileSync"], [fs, "openSync"], [fs.promises, "readFile"]]) {
        const original = holder[name];
        holder[name] = {[name]: (file, ...rest) => original(redirect(file), ...rest)}[name];
    }
}

module.exports = {install};
