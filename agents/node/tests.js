// The tests and suites that the adapters report, and what is written about them.
//
// A suite owns what runs outside its tests, such as a `beforeAll`, and each of its tests is credited with
// that. A file is the outermost suite. A suite is reported itself only where it fails. While a file loads it
// counts as an open test, so a file that hangs or dies there, or a script without a framework, is a test of
// its own.
"use strict";
const {writeFileSync, readFileSync} = require("fs");
const {inspect, stripVTControlCharacters} = require("util");
const counters = require("./counters.js");
const selection = require("./selection.js");
const stream = require("./stream.js");

const DEFAULT_LIMIT = 60;    // seconds, as RUN_DEFAULT_TIMEOUT
const FILE_LIMIT = 600;      // a script may hold a whole suite
const LOADING_GRACE = 15;    // a limit that is meant for a test leaves no time to transpile its file
const SAVE_INTERVAL = 0.25;  // seconds between saves of the counts of a test that may be hanging
const OUTPUT_LIMIT = 1 << 20;
const {hrtime, env} = process;
const now = () => Number(hrtime.bigint()) / 1e9;

const environments = [env];  // from which child processes take theirs
const open = new Set();
let lastKey = 0;
let lastSave = now();
let script = null;  // see setScript; false once an adapter has said that there is none
let hasFailures = false;

class Case {
    constructor(parent, title, name) {
        Object.assign(this, {parent, title, name, file: parent?.file, key: 0, isOver: false});
        Object.assign(this, {counts: [], output: "", errors: [], twins: new Map()});
    }

    // A test or suite within this one. Equal titles are numbered.
    child(title, kind = "test") {
        const count = (this.twins.get(kind + title) || 0) + 1;
        this.twins.set(kind + title, count);
        const own =
            new Case(this, title, this.name + selection.SEPARATOR + title + (count > 1 ? ` #${count}` : ""));
        // What its Rerun command selects by. A space at the end stands for all that starts so.
        own.filter = kind === "test" ? own.fullTitle : `${own.fullTitle} `;
        return own;
    }

    get fullTitle() {
        return this.parent?.parent ? `${this.parent.fullTitle} ${this.title}` : this.title;
    }

    // Tells whether to run this test, and reports it as left out if not.
    select() {
        const isWanted = selection.wants(this.name) && !this.file.started.has(this.name);
        if (!isWanted) {
            stream.write("omit", this.name);
        }
        return isWanted;
    }

    take(path, sites, isLoading) {
        this.counts.push({path, sites, isLoading});
        if (this.key) {
            stream.write("own", this.key, "sites", path, sites);
        }
    }

    // `timeout` is the framework's own for this test, in milliseconds.
    begin(timeout) {
        counters.handOver();
        this.key = ++lastKey;
        this.began = now();
        open.add(this);
        stream.write("start", this.key, this.name);
        if (!this.parent) {
            stream.write("limit", this.key, FILE_LIMIT, LOADING_GRACE);
        } else if (timeout > DEFAULT_LIMIT * 500 && Number.isFinite(timeout)) {
            stream.write("limit", this.key, timeout / 1000 + DEFAULT_LIMIT);
        }
        const {launch, path} = this.file;
        stream.write("own", this.key, "origin", launch, path, this.filter ?? "", this.title);
        for (let owner = this; owner; owner = owner.parent ?? owner.shared) {
            for (const {path, sites, isLoading} of owner.counts) {
                if (owner === this || !isLoading) {
                    stream.write("own", this.key, "sites", path, sites);
                }
            }
        }
        return this;
    }

    start(timeout) {
        this.begin(timeout).enter();
        stream.flush();
        return this;
    }

    // From now on, what runs is this one's.
    enter() {
        counters.setOwner(this);
        const address = JSON.stringify({path: stream.path, key: this.key});
        environments.forEach(variables => (variables.FAULTLINE_TEST = address));
        return this;
    }

    // The values of a row of `test.each`. The runner names them after the test function's parameters.
    setArguments(values) {
        const isRecord = values.length === 1 && values[0] &&
            Object.getPrototypeOf(values[0])?.constructor?.name === "Object";
        for (const [name, {value}] of Object.entries(
                 Object.getOwnPropertyDescriptors(isRecord ? values[0] : {...values}))) {
            const text = typeof value === "string" ?
                value :
                inspect(value, {breakLength: Infinity, customInspect: false});
            stream.write("param", this.key, name, text);
        }
    }

    fail(error) {
        this.errors.push(error);
    }

    close(...record) {
        counters.handOver();
        this.visits?.report();
        stream.write(...record);
        open.delete(this);
        this.key = 0;
        if (this.parent && counters.currentOwner() === this) {
            this.parent.enter();
        }
        stream.flush();
    }

    cancel() {
        if (this.key) {
            this.close("cancel", this.key);
        }
    }

    end(verdict = this.errors.length ? "failed" : this.wasRetried ? "flaky" : "passed") {
        const [first] = verdict === "failed" ? this.errors.map(describeError) : [];
        if (verdict === "failed") {
            hasFailures = true;
            stream.write("own", this.key, "stack", first?.stack ?? this.output);
            stream.write("output", this.key,
                         this.output + this.errors.map(error => describeError(error).text).join("\n"));
        }
        this.close("end", this.key, verdict, first?.message ?? "", now() - this.began);
        this.counts = [];
        this.isOver = true;
    }

    skip() {
        this.begin().end("skipped");
    }

    endSuite() {
        if (this.errors.length || selection.lists(this.name)) {
            (this.key ? this : this.begin()).end();
        }
        this.cancel();
        this.parent?.enter();
        stream.flush();
    }
}

// Mocha shortens the paths in a stack.
const absolute = stack =>
    stack.replace(/(at |\()(?!node:|file:|\/)(?=[^\s()]+:\d+:\d+)/g, start => `${start}${process.cwd()}/`);

// For a failed `assert`, Jest keeps only a text, with the stack at its end.
function describeError(error) {
    const isError = typeof error?.message === "string";
    const prefix = isError && error.name && error.name !== "Error" ? `${error.name}: ` : "";
    const words = isError ? prefix + error.message : typeof error === "string" ? error : inspect(error);
    const hasStack = typeof error?.stack === "string";
    const trace = hasStack ? error.stack.replace(error.message, "") : words;
    const start = trace.search(/^\s+at .*:\d+:\d+/m);
    const stack = start < 0 ? "" : absolute(trace.slice(start));
    const message = hasStack || start < 0 ? words : words.slice(0, start).trim();
    // Vitest cuts both values short in its message, often before they differ.
    const pair = message.includes("…") &&
        /Expected: .*\nReceived: .*/.exec(stripVTControlCharacters(`${error?.diff}`));
    return {
        message: pair ? prefix + pair[0] : message,
        stack,
        text: [message, error?.diff, stack].filter(Boolean).join("\n")
    };
}

// A command may run a file twice, with other settings; the second run's tests are marked " [2]". A framework
// may also try a file again after its worker died, and then the tests that had started are left out.
function claim(name, runner) {
    for (let ordinal = 1;; ordinal++) {
        const marked = ordinal > 1 ? `${name} [${ordinal}]` : name;
        const path = `${stream.spool}/${encodeURIComponent(marked).slice(-240)}.claim`;
        try {
            writeFileSync(path, `${runner}\n${stream.path}`, {flag: "wx"});
            return {name: marked, started: new Set()};
        } catch (error) {
            const [earlier, records] =
                error.code === "EEXIST" ? readFileSync(path, "utf8").split("\n") : [runner, ""];
            if (earlier === runner) {
                const starts = stream.readRecords(records).filter(([kind]) => kind === "start");
                return {name: marked, started: new Set(starts.map(([, , test]) => test))};
            }
        }
    }
}

// The project measures its own coverage, which our counters would change.
const noteCoverageTool = () => stream.write("own", 0, "coverage");

// `project` is the name of one of several configurations that a framework runs, and `id` tells them apart.
function newFile(absolute, project = "", id = project) {
    const path = stream.relative(absolute);
    const launch = env.FAULTLINE_LAUNCH || String(process.pid);
    // A runner that we do not know, such as tape, is one test for all the files that it loads.
    const title = path.includes("node_modules/") ? `(${path.split("/").pop()})` : path;
    const {name, started} = claim(project ? `${title} [${project}]` : title, `${launch} ${id}`);
    const file = new Case(null, "", name);
    if (env.NODE_V8_COVERAGE || env.NYC_CONFIG) {
        noteCoverageTool();
    }
    return Object.assign(file, {file, path, launch, started});
}

const loadingFile = (...args) => newFile(...args).start();

// Makes `file` the one that fails if the process does and none of its tests has; null for none.
function setScript(file) {
    if (script && script !== file) {
        script.cancel();
    }
    script = file || false;
}

// The test file or runner that this process is running, which is `path` unless it is already running one.
function scriptFile(path) {
    if (script === null) {
        script = loadingFile(path);
        tapOutput(process.stdout);
        tapOutput(process.stderr);
    }
    return script;
}

function noteOutput(text) {
    const owner = counters.currentOwner();
    if (owner?.output?.length < OUTPUT_LIMIT) {
        owner.output += typeof text === "string" ? text : Buffer.from(text).toString();
    }
}

function tapOutput(target) {
    const {write} = target;
    if (!write.isTapped) {
        target.write = function(...args) {
            noteOutput(args[0]);
            return write.apply(this, args);
        };
        target.write.isTapped = true;
    }
}

// Writes what has run so far, and where: the process may be about to end, or to be ended.
function save(reason) {
    const owner = counters.currentOwner();
    counters.handOver();
    owner?.visits?.report();
    if (owner?.key && reason && !stream.parent) {
        const {stackTraceLimit} = Error;
        Error.stackTraceLimit = 50;
        stream.write("own", owner.key, "stack", new Error().stack, reason);
        Error.stackTraceLimit = stackTraceLimit;
    }
    lastSave = now();
    if (owner) {
        stream.flush();
    }
}

function onExit(status) {
    if (script) {
        if (status && !hasFailures) {
            (script.key ? script : script.begin()).end("failed");
        } else if (script.key || selection.lists(script.name)) {
            (script.key ? script : script.begin()).end("passed");
        }
        script = false;
    }
    open.forEach(test => stream.write("output", test.key, test.output));
    save(`the process ended with status ${status} in the middle of the test`);
}

function install() {
    if (stream.parent) {
        const {key} = stream.parent;
        counters.setOwner({key, take: (path, sites) => stream.write("own", key, "sites", path, sites)});
    }
    counters.onPulse(() => now() - lastSave > SAVE_INTERVAL && save(" "));
    setInterval(() => save(), SAVE_INTERVAL * 1000).unref();
    process.on("uncaughtExceptionMonitor", error => script && script.fail(error));
    // The status is final only when the listeners of the project and its framework have run.
    const {emit} = process;
    process.emit = function(event, ...args) {
        try {
            return emit.call(this, event, ...args);
        } finally {
            if (event === "exit") {
                onExit(process.exitCode ?? args[0]);
            }
        }
    };
    for (const name of ["reallyExit", "abort", "kill"]) {
        const original = process[name];
        process[name] = function(...args) {
            name === "reallyExit" ? onExit(args[0]) : save(name === "abort" && "process.abort() was called");
            return original.apply(this, args);
        };
    }
}

module.exports = {
    environments,
    install,
    newFile,
    loadingFile,
    setScript,
    scriptFile,
    noteCoverageTool,
    noteOutput,
    tapOutput
};
