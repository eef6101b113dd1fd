// Notes the values in watched functions, as the visits of src/runners/watch.h. The runner has put a call of
// `visit` at each place (src/runners/node/rewrite.c). No getter, proxy or `toString` of the project runs.
"use strict";
const {types} = require("util");
const counters = require("./counters.js");
const stream = require("./stream.js");

const TEXT_LIMIT = 80;
const FIRST_VISITS = 6;
const KEPT_VISITS = 24;
const READ_VISITS = 2000;
const UNREADABLE = Symbol("unreadable");
const {getOwnPropertyDescriptor, getPrototypeOf} = Object;
const getterOf = (prototype, name) => getOwnPropertyDescriptor(prototype, name).get;
const mapSize = getterOf(Map.prototype, "size");
const setSize = getterOf(Set.prototype, "size");
const typedLength = getterOf(getPrototypeOf(Uint8Array.prototype), "length");

function sizeOf(value) {
    if (Array.isArray(value)) {
        return value.length;
    }
    const getter = types.isMap(value) ? mapSize :
        types.isSet(value)            ? setSize :
                                        types.isTypedArray(value) && typedLength;
    return getter ? getter.call(value) : undefined;
}

function field(holder, name) {
    if (holder === null || holder === undefined || holder === UNREADABLE) {
        return UNREADABLE;
    }
    for (let object = Object(holder); object; object = getPrototypeOf(object)) {
        const found = types.isProxy(object) ? {} : getOwnPropertyDescriptor(object, name);
        if (found) {
            const isSize = (name === "size" || name === "length") && found.get && !types.isProxy(holder);
            return "value" in found ? found.value : (isSize ? sizeOf(holder) : undefined) ?? UNREADABLE;
        }
    }
    return undefined;
}

function spellObject(value) {
    const name = field(field(value, "constructor"), "name");
    const type = typeof name === "string" && name ? name : "Object";
    const size = types.isProxy(value) ? undefined : sizeOf(value);
    if (types.isUint8Array(value)) {
        return `y${size}:${
            String.fromCharCode(...Array.from({length: Math.min(size, TEXT_LIMIT)}, (_, at) => value[at]))}`;
    }
    return size === undefined ? `o${type}` : `c${size}:${type}`;
}

function spell(value) {
    switch (typeof value) {
        case "boolean":
            return `b${Number(value)}`;
        case "bigint":
            return `i${value}`;
        case "number":
            return Number.isSafeInteger(value) ? `i${value}` :
                                                 `f${String(value).replace("Infinity", "inf").toLowerCase()}`;
        case "string":
            return `s${value.length}:${value.slice(0, TEXT_LIMIT)}`;
        case "object":
            return value === null ? "n" : spellObject(value);
        default:
            return value === undefined ? "eundefined" : `o${typeof value}`;
    }
}

// The letter, with the sign or emptiness of a value or the name of its type.
const patternOf = spelt => /^(?:[ifsyc][-0]?|.*)/.exec(spelt)[0];

// `readers` are names, each followed by a function that returns the variable with which the name starts.
function read(readers) {
    const fields = [];
    for (let at = 0; at < readers.length; at += 2) {
        try {
            const value = readers[at].split(/\??\./).slice(1).reduce(field, readers[at + 1]());
            fields.push(...(value === UNREADABLE ? [] : [readers[at], spell(value)]));
        } catch {
            // The variable does not exist yet.
        }
    }
    return fields;
}

class Visits {
    constructor(owner) {
        Object.assign(this, {owner, clock: 0, places: new Map()});
    }

    add(name, readers) {
        const place = this.places.get(name) || {count: 0, seen: new Set(), patterns: new Set(), waiting: []};
        this.places.set(name, place);
        this.clock++;
        const fields = ++place.count > READ_VISITS ? [] : read(readers);
        const values = fields.map(text => `\t${stream.escape(text)}`).join("");
        const pattern = fields.filter((_, at) => at % 2).map(patternOf).join();
        const isNew = place.seen.size < FIRST_VISITS ?
            !place.seen.has(values) :
            place.seen.size < KEPT_VISITS && !place.patterns.has(pattern);
        place.last = `${name}\t${this.clock}${values}\n`;
        if (isNew) {
            place.seen.add(values);
            place.patterns.add(pattern);
            place.waiting.push(place.last);
            place.last = "";
        }
    }

    report() {
        for (const place of this.owner.key ? this.places.values() : []) {
            stream.write("observed", this.owner.key, place.waiting.splice(0).join("") + place.last);
            place.last = "";
        }
    }
}

// `place` is the event, the watch and the line, with tabs between them.
function visit(place, readers) {
    const owner = counters.currentOwner();
    if (owner) {
        owner.visits = owner.visits || new Visits(owner);
        owner.visits.add(place, readers);
    }
}

module.exports = {visit};
