// Writes this thread's records and reads the runner's orders, in the formats of src/runners/probe.h.
// What it needs of `fs` is taken now, before a test can mock it.
"use strict";
const {openSync, closeSync, writeSync, readFileSync, existsSync} = require("fs");

// Loading worker_threads to ask would take longer than all the rest. A worker may not abort the process.
const isMainThread = !process.abort.disabled;

const ESCAPES = {
    "\\": "\\\\",
    "\t": "\\t",
    "\n": "\\n",
    "\r": "\\r",
    "\0": " "
};
const UNESCAPES = {
    t: "\t",
    n: "\n",
    r: "\r"
};
const {FAULTLINE_SPOOL: spool, FAULTLINE_FOLDER: root, FAULTLINE_TEST: inherited} = process.env;

// A process or thread that a test started adds to that test's records.
const parent = inherited ? JSON.parse(inherited) : null;
let descriptor = null;
let pending = "";

function open(folder) {
    if (descriptor !== null) {
        closeSync(descriptor);
    }
    descriptor = null;
    pending = parent ? "" : `process\t${process.pid}\n`;
    exports.spool = folder;
    exports.path = parent ?
        parent.path :
        `${folder}/${process.pid}-${isMainThread ? 0 : require("worker_threads").threadId}.probe`;
}

const escape = field => String(field).replace(/[\\\t\n\r\0]/g, sign => ESCAPES[sign]);
const unescape = field => field.replace(/\\(.)/g, (_, sign) => UNESCAPES[sign] || sign);

function write(...fields) {
    pending += `${fields.map(escape).join("\t")}\n`;
}

function flush() {
    try {
        descriptor = descriptor ?? openSync(exports.path, "a");
        writeSync(descriptor, pending);
        pending = "";
    } catch {
        // A test has mocked the file system, and the records wait for its end; or else the run is over.
    }
}

// The records of a file, each as a list of fields; none if there is no such file.
function readRecords(file) {
    const text = existsSync(file) ? readFileSync(file, "utf8") : "";
    return text.split("\n").slice(0, -1).map(line => line.split("\t").map(unescape));
}

const relative = file => (file.startsWith(`${root}/`) ? file.slice(root.length + 1) : file);

open(spool);
Object.assign(exports, {isMainThread, root, parent, open, escape, write, flush, readRecords, relative});
