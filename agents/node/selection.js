// Which tests the runner wants. A name is a file and titles with " > " between them, so the name of a file or
// suite is the start of its tests' names.
"use strict";
const stream = require("./stream.js");

const SEPARATOR = " > ";
let isOnly, shard, shards;
let places;       // of the names in the runner's list
let firstPlaces;  // for each wanted test and each suite above it, the first place in that list

function prefixesOf(name) {
    const parts = name.split(SEPARATOR);
    return parts.map((_, index) => parts.slice(0, index + 1).join(SEPARATOR));
}

function read() {
    const [head, ...rows] = stream.readRecords(`${stream.spool}/selection`);
    [isOnly, shard, shards] = [head[0] === "only", Number(head[1]), Number(head[2])];
    places = new Map(rows.map(([name], index) => [name, index]));
    firstPlaces = new Map();
    for (const [name, place] of isOnly ? [...places].reverse() : []) {
        prefixesOf(name).forEach(prefix => firstPlaces.set(prefix, place));
    }
    exports.isOnly = isOnly;
    exports.isWhole = !isOnly && shards === 1 && places.size === 0;
    exports.isOrdered = stream.readRecords(`${stream.spool}/variant`).some(([kind]) => kind === "ordered");
    // The files of the wanted tests, without the mark of a second run; none where all files are needed.
    exports.files =
        isOnly ? [...new Set(rows.map(([name]) => prefixesOf(name)[0].replace(/ \[[^/]*\]$/, "")))] : [];
}

// zlib has this function only from Node 20.15 on.
function crc32(text) {
    let crc = -1;
    for (const byte of Buffer.from(text)) {
        crc ^= byte;
        for (let bit = 0; bit < 8; bit++) {
            crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
        }
    }
    return ~crc >>> 0;
}

// To ask for a suite is to ask whether its set-up fails, which takes its tests.
function wants(name) {
    if (isOnly) {
        return firstPlaces.has(name) || prefixesOf(name).some(prefix => places.has(prefix));
    }
    return !places.has(name) && (shards === 1 || crc32(name) % shards === shard);
}

// Sorts in place, if the runner has asked for an order.
function order(items, nameOf) {
    const placeOf = item => firstPlaces.get(nameOf(item)) ?? places.size;
    if (exports.isOrdered) {
        items.sort((a, b) => placeOf(a) - placeOf(b));
    }
}

read();
Object.assign(exports, {SEPARATOR, read, wants, order, lists: name => isOnly && places.has(name)});
