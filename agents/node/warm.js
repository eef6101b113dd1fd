// Keeps Jest or Mocha loaded from one call of the runner to the next (src/runners/probe_server.h), which
// spares each mutant of `suggest` the framework's start. Where that cannot be done, the process just ends.
"use strict";
const {readSync, writeSync} = require("fs");
const {types} = require("util");
const selection = require("./selection.js");
const stream = require("./stream.js");

const channel = Number(process.env.FAULTLINE_SERVER);
const isServer = channel > 0 && !stream.parent;
delete process.env.FAULTLINE_SERVER;

// Waits for the next call, and turns to its spool.
function awaitCall() {
    const buffer = Buffer.alloc(1 << 13);
    let length = 0;
    while (buffer[length - 1] !== 10) {
        const count = readSync(channel, buffer, length, buffer.length - length, null);
        if (count === 0) {
            process.exit(0);
        }
        length += count;
    }
    process.env.FAULTLINE_SPOOL = buffer.toString("utf8", 0, length - 1);
    stream.open(process.env.FAULTLINE_SPOOL);
    selection.read();
}

// The tests' own records say which failed, so the status is of no interest.
function finishCall() {
    stream.flush();
    writeSync(channel, "0\n");
    awaitCall();
}

// `run` is Jest's own entry. Jest loads the project anew for each file, but must do so in this process.
async function serveJest(run) {
    const launch = require("./launch.js");
    const isWorkerOption = word => /^(-w|--maxWorkers|-i|--runInBand)\b/.test(word);
    const words = launch.words.filter((word, at) => !isWorkerOption(word) &&
                                          !/^(-w|--maxWorkers)$/.test(launch.words[at - 1]));
    while (isServer) {
        launch.narrow([...words, "--runInBand"]);
        await run();
        finishCall();
    }
    return run();
}

// Mocha has ended a run of `files`. An ES module cannot be loaded twice.
function serveMocha(files, mochaFolder) {
    const own = Object.keys(require.cache)
                    .filter(path => stream.relative(path) !== path && !path.includes("/node_modules/"));
    const isModule = path => types.isModuleNamespaceObject(require.cache[path].exports);
    if (isServer && files.every(file => own.includes(file)) && !own.some(isModule)) {
        setImmediate(() => {
            finishCall();
            own.forEach(path => delete require.cache[path]);
            process.setMaxListeners(0);
            require(`${mochaFolder}/cli/cli`).main(process.argv.slice(2));
        });
    }
}

if (isServer) {
    awaitCall();
}
module.exports = {
    isServer,
    serveJest,
    serveMocha
};
