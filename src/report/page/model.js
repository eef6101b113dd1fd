// The parts that the program wrote, linked up, and the lenses through which the source is coloured.

const tests = part("tests");
const diagnosis = part("diagnosis");
const fileParts = part("files");

const files = (fileParts?.list ?? []).map((file, index) => ({
                                              ...file,
                                              index,
                                              name: file.path || "Elements",
                                              elements: [],
                                              classes: [],
                                              notes: new Map(),
                                              values: new Map()
                                          }));

/** Files that are known by their whole path lose the folders that they all share. */
function shortenNames(absolute) {
    let shared = absolute[0]?.name ?? "";
    do {
        shared = shared.slice(0, shared.lastIndexOf("/", shared.length - 2) + 1);
    } while (!absolute.every(file => file.name.startsWith(shared)));
    absolute.forEach(file => file.name = file.name.slice(shared.length));
}
shortenNames(files.filter(file => file.path.startsWith("/")));

const fileBySpelling = new Map(fileParts?.spellings.map(([spelling, index]) => [spelling, files[index]]));

const elements = (() => {
    let label = "";
    return (part("elements") ?? []).map(([file, line, failed, passed, newLabel], index) => {
        label = newLabel ?? label;
        const element = {index, file: files[file], line, failed, passed, label, rank: Infinity};
        element.file.elements.push(element);
        return element;
    });
})();

const ranking = (diagnosis?.ranking ??
                 []).map(([index, rank, score,
                           name]) => ({element: Object.assign(elements[index], {rank, score}), name}));

const allTests = tests?.names.map((_, index) => index) ?? [];
const isFailing = test => tests.failures[test] !== 0;
const failingTests = allTests.filter(isFailing);
const passingTests = allTests.filter(test => !isFailing(test));

/** Ties a remark to a line. */
function addNote(file, line, note) {
    file.notes.set(line, [...file.notes.get(line) ?? [], note]);
}

const bugs = (diagnosis?.bugs ?? []).map((bug, index) => {
    const suspects =
        bug.suspects.map(([element, probability]) => ({element: elements[element], probability}));
    (bug.marksNone ? [] : suspects).forEach(({element, probability}, place) => {
        element.suspectOf ??= [];
        element.suspectOf.push({number: index + 1, probability, isFirst: place === 0});
    });
    for (const value of bug.values ?? []) {
        const file = files.find(other => other.path === value.file);
        file?.values.set(value.line, [...file.values.get(value.line) ?? [], value]);
    }
    return {...bug, number: index + 1, suspects};
});

/** The file's rows: its lines, or, where its text is not at hand, only its elements. */
function rowsOf(file) {
    if (!file.rows) {
        file.rows = file.text?.split("\n").map((text, i) => ({file, index: i, line: i + 1, text})) ?? [];
        if (file.text === null && !file.elements.length) {
            const lines = new Set([...file.classes.map(rating => rating.line), ...file.notes.keys()]);
            file.rows = [...lines]
                            .sort((a, b) => a - b)
                            .map((line, index) => ({file, index, line, text: "", isBare: true}));
        }
        for (const element of [...file.elements].sort((a, b) => a.line - b.line || a.rank - b.rank)) {
            const last = file.rows.at(-1);
            let row = file.text === null ? element.line && last?.line === element.line && last :
                                           file.rows[element.line - 1];
            if (!row || row.line !== element.line) {
                row = {file, index: file.rows.length, line: element.line, text: element.label, isBare: true};
                file.rows.push(row);
            }
            row.element ??= element;
            element.row = row;
        }
    }
    return file.rows;
}

function rowOf(element) {
    rowsOf(element.file);
    return element.row;
}

const placeOf = element =>
    element.file.path ? `${baseName(element.file.path)}:${element.line}` : element.label;

/** Which tests run each element. The encoding is described in page_matrix.h. */
const matrix = {
    bytes: null,
    ...(({column, ends, bytes}) => ({column, ends, packed: bytes}))(part("matrix") ?? {}),

    async load() {
        const text = atob(this.packed);
        const packed = new Uint8Array(text.length);
        for (let i = 0; i < text.length; i++) {
            packed[i] = text.charCodeAt(i);
        }
        const stream = new Response(packed).body.pipeThrough(new DecompressionStream("deflate"));
        this.bytes = new Uint8Array(await new Response(stream).arrayBuffer());
    },

    /** Calls `visit(first, end)` for each stretch of tests in a set. */
    stretches(set, visit) {
        const {bytes} = this;
        let [position, first] = [0, -1];
        for (let at = this.ends[set - 1] ?? 0, end = this.ends[set]; at < end;) {
            for (let shift = 0, byte = 128; byte > 127; shift += 7) {
                byte = bytes[at++];
                position += (byte & 127) << shift;
            }
            if (first >= 0) {
                visit(first, position);
            }
            first = first < 0 ? position : -1;
        }
        if (first >= 0) {
            visit(first, allTests.length);
        }
    },

    /** Null for an element whose tests were left out of a very large page. */
    testsOf(element) {
        const found = [];
        if (this.column[element.index] < 0) {
            return null;
        }
        this.stretches(this.column[element.index], (first, end) => {
            for (let test = first; test < end; test++) {
                found.push(test);
            }
        });
        return found;
    },

    /** A function that tells how many of `chosen` run an element. */
    counter(chosen) {
        const before = new Uint32Array(allTests.length + 1);
        chosen.forEach(test => before[test + 1] = 1);
        allTests.forEach(test => before[test + 1] += before[test]);
        const counts = this.ends.map((_, set) => {
            let count = 0;
            this.stretches(set, (first, end) => count += before[end] - before[first]);
            return count;
        });
        return element => counts[this.column[element.index]] ?? 0;
    },
};

/**
 * A lens has a `key` for the page's address, a title, the names of the ends of its scale, and `shade(row)`: a
 * hue and brightness, or null. A lens of tests also has the `failing` and `passing` ones that it counts, and
 * `failed` and `passed`, which tell how many of those run an element.
 */
function lensOfCounts(key, title, failing, passing) {
    const failed = failing === failingTests ? element => element.failed : matrix.counter(failing);
    const passed = passing === passingTests ? element => element.passed : matrix.counter(passing);
    const shadeOf = element =>
        tarantula(failed(element) / (failing.length || 1), passed(element) / (passing.length || 1));
    // Ochiai's order, which unlike the hue also weighs how many of the failures run a line. Of passing tests
    // alone, the lines that few others run.
    const [own, others] = failing.length ? [failed, passed] : [passed, element => element.passed];
    return {
        key,
        title,
        scale: ["Failing", "Passing"],
        shade: row => row.element ? shadeOf(row.element) : null,
        failing,
        passing,
        failed,
        passed,
        best: count =>
            elements.filter(own)
                .map(element => [own(element) / Math.sqrt(own(element) + others(element)), element])
                .sort((a, b) => b[0] - a[0] || a[1].rank - b[1].rank)
                .slice(0, count)
                .map(pair => pair[1]),
    };
}

const wholeLens = lensOfCounts("", "All tests", failingTests, passingTests);

/** The chosen tests that fail against all that pass; or, where none fails, what the chosen ones run. */
function lensOfTests(key, title, chosen) {
    const failing = chosen.filter(isFailing);
    return lensOfCounts(key, title, failing, failing.length ? passingTests : chosen);
}

/** Only the lines that one test runs have a colour, whether it passes or fails. */
function lensOfTest(test) {
    const lens = lensOfTests(`test:${test}`, tests.names[test], [test]);
    const runs = isFailing(test) ? lens.failed : lens.passed;
    return {...lens, shade: row => row.element && runs(row.element) ? lens.shade(row) : null};
}

/** What is being looked at. Views listen for changes to it. */
const view = {
    lens: wholeLens,
    row: null,
    tab: null,
    listeners: [],
    set(changes) {
        Object.assign(this, changes);
        this.listeners.forEach(listener => listener(changes));
    },
};

const showElement = element => view.set({row: rowOf(element)});

/** Recolours the source, and goes to the line that is most particular to the lens's tests. */
function showLens(lens) {
    const [best] = lens.best(1);
    view.set(best ? {lens, row: rowOf(best)} : {lens});
    return lens;
}

/** The row of a line, or the nearest after it where the file's text is not at hand. */
function rowAtLine(file, line) {
    const rows = rowsOf(file);
    return rows[line - 1]?.line === line ? rows[line - 1] : rows.find(row => row.line >= line) ?? rows[0];
}
