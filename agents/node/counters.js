// Keeps the counts of the sites that run (src/runners/node/sites.h), and hands them to their owner: the test
// or suite that is running. A count is an array slot, and is handed over only when the owner changes.
//
// Where tests run concurrently, an AsyncLocalStorage tells at each site whose turn it is. What a module's
// top-level statement runs is reported apart, so that the runner can credit the tests that use its result.
"use strict";
const {AsyncLocalStorage} = require("async_hooks");
const stream = require("./stream.js");

const TOP_LEVEL = 1;  // the second argument of a counter: a top-level statement starts
const LOADED = 2;     // the module has run to its end
const HITS_BETWEEN_PULSES = 1 << 16;

const isEager = Boolean(process.env.FAULTLINE_EAGER);
const written = new Set();  // where `isEager`: the sites that the owner has reached
const storage = new AsyncLocalStorage();
const counters = new Map();
const loading = [];  // the top-level statements that are running, the innermost last
let touched = [];    // the files with counts to hand over
let owner = null;
let fallback = null;  // the owner where the storage knows none
let isConcurrent = false;
let untilPulse = HITS_BETWEEN_PULSES;
let pulse = () => {};

function handOver() {
    const statement = loading[loading.length - 1];
    for (const file of touched) {
        let sites = "";
        for (const site of file.sites) {
            sites += `${site}:${file.counts[site]} `;
            file.counts[site] = 0;
        }
        file.sites = [];
        if (statement) {
            stream.write("own", 0, "loaded", file.path, sites, statement.file.path, statement.site);
        }
        owner?.take(file.path, sites, Boolean(statement));
    }
    touched = [];
}

function moveTo(next) {
    if (next !== owner) {
        handOver();
        owner = next;
    }
}

function currentOwner() {
    if (isConcurrent) {
        const stored = storage.getStore();
        moveTo(stored && !stored.isOver ? stored : fallback);
    }
    return owner;
}

function noteLoading(file, site, kind) {
    handOver();
    const depth = loading.findIndex(statement => statement.file === file);
    loading.length = depth < 0 ? loading.length : depth;
    if (kind === TOP_LEVEL) {
        loading.push({file, site});
    }
}

// For a test that is known to end its process without warning.
function writeAtOnce(site) {
    if (!written.has(site)) {
        written.add(site);
        handOver();
        stream.flush();
    }
}

function newCounter(path, size) {
    const file = {path, counts: new Float64Array(size), sites: []};
    const {counts} = file;
    return (site, kind) => {
        currentOwner();
        if (kind !== 0) {
            noteLoading(file, site, kind);
        }
        if (kind !== LOADED && counts[site]++ === 0 && file.sites.push(site) === 1) {
            touched.push(file);
        }
        if (isEager) {
            writeAtOnce(`${site} ${path}`);
        }
        if (--untilPulse === 0) {
            untilPulse = HITS_BETWEEN_PULSES;
            pulse();
        }
    };
}

// The function that a file's counters call. `size` is its number of sites.
function counter(path, size) {
    const key = `${size} ${path}`;
    return counters.get(key) || counters.set(key, newCounter(path, size)).get(key);
}

// A module that threw while it loaded never said that it was done, so a new owner starts afresh.
function setOwner(next) {
    handOver();
    loading.length = 0;
    written.clear();
    owner = fallback = next;
}

// Calls `task`; what it runs, now or later, is `test`'s whatever runs beside it.
function runAs(test, task) {
    isConcurrent = true;
    return storage.run(test, task);
}

// `listener` is called now and then while the project's code runs, even in an endless loop.
function onPulse(listener) {
    pulse = listener;
}

module.exports = {
    counter,
    handOver,
    currentOwner,
    setOwner,
    runAs,
    onPulse
};
