// Which tests the runner wants. A name is a file and titles with " > " between them, so the name of a file or
// suite is the start of its tests' names.
"use strict";
const stream = require("./stream.js");

const SEPARATOR = " > ";
const [[mode, shard, shards], ...rows] = stream.readRecords(`${stream.spool}/selection`);
const places = new Map(rows.map(([name], index) => [name, index]));
const isOnly = mode === "only";
const isWhole = !isOnly && shards === "1" && places.size === 0;
const isOrdered = stream.readRecords(`${stream.spool}/variant`).some(([order]) => order === "ordered");

function prefixesOf(name) {
    const parts = name.split(SEPARATOR);
    return parts.map((_, index) => parts.slice(0, index + 1).join(SEPARATOR));
}

// For each wanted test and each suite above it, the first place in the runner's list.
const firstPlaces = new Map();
for (const [name, place] of isOnly ? [...places].reverse() : []) {
    prefixesOf(name).forEach(prefix => firstPlaces.set(prefix, place));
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
    return !places.has(name) && (shards === "1" || crc32(name) % shards === Number(shard));
}

// Sorts in place, if the runner has asked for an order.
function order(items, nameOf) {
    const placeOf = item => firstPlaces.get(nameOf(item)) ?? places.size;
    if (isOrdered) {
        items.sort((a, b) => placeOf(a) - placeOf(b));
    }
}

// The files of the wanted tests, without the mark of a second run, or none where all files are needed.
const files =
    isOnly ? [...new Set(rows.map(([name]) => prefixesOf(name)[0].replace(/ \[[^/]*\]$/, "")))] : [];

module.exports = {
    SEPARATOR,
    isOnly,
    isWhole,
    isOrdered,
    files,
    wants,
    order,
    lists : name => isOnly && places.has(name)
};
