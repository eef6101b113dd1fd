// Saves Istanbul's counters after each Jest test, as coverage/tests/FILE/TEST.json. docs/formats.md has the
// commands.
const fs = require("fs");
const path = require("path");

beforeEach(() => {
    for (const file of Object.values(globalThis.__coverage__ ?? {})) {
        Object.keys(file.s).forEach(key => file.s[key] = 0);
        Object.values(file.b).forEach(counts => counts.fill(0));
    }
});

afterEach(() => {
    const {testPath, currentTestName} = expect.getState();
    const folder = path.join("coverage/tests", path.relative(process.cwd(), testPath));
    const name = currentTestName.trim().replace(/[%/\0]/g, encodeURIComponent);
    // A longer name is no file name. The test is then reported as unmatched.
    if (Buffer.byteLength(name) <= 240) {
        fs.mkdirSync(folder, {recursive : true});
        fs.writeFileSync(path.join(folder, `${name}.json`), JSON.stringify(globalThis.__coverage__ ?? {}));
    }
});
