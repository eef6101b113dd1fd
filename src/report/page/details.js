// The tests behind the current line, and the rows in which tests and lines are listed everywhere.

function lineButton(element, before, after) {
    const row = rowOf(element);
    return h("button.line",
             {onclick: () => showElement(element), title: `${element.file.name}:${element.line}`}, before,
             h("span.what", h("span.place", placeOf(element)),
               element.file.path && row.text ? h("code", highlighted(row, true)) : null),
             after);
}

function callButton([index, line, name]) {
    const file = files[index];
    const row = rowAtLine(file, line);
    return h("button.line", {onclick: () => row && view.set({row}), title: `${file.name}:${line}`},
             h("span.what",
               h("span.place", `${baseName(file.name)}:${line}`, name && h("span.note", ` in ${name}`)),
               row?.line === line && !row.isBare && h("code", highlighted(row, true))));
}

function failureFields(test) {
    const {message, rerun, parameters = [], stack = [], output} = tests.failures[test];
    return [
        message && field("Message", h("pre", message)),
        parameters.length > 0 &&
            field("Given", h("pre", parameters.map(pair => pair.join(" = ")).join("\n"))),
        stack.length > 0 && field("Stack", pagedList(stack, callButton, 6)),
        output && field("Output", disclosure(".output", h("summary.more", "Show"), () => h("pre", output))),
        rerun && field("Rerun", command(rerun)),
    ].filter(Boolean);
}

/** Where the name is too long, its file or class gives way before the test's own name does. */
function testName(name) {
    const [prefix] = /^[^[( ]*(::|[#/.])(?=[A-Za-z_])/.exec(name) ?? [""];
    return h("span.name", h("span.prefix", prefix), h("span.own", name.slice(prefix.length)));
}

function testRow(test) {
    const name = tests.names[test];
    const failed = isFailing(test);
    const summary = h("summary", {title: name},
                      h(failed ? "span.mark.fail" : "span.mark.pass",
                        {role: "img", "aria-label": failed ? "fails" : "passes"}, failed ? "✕" : "✓"),
                      testName(name));
    const colour = () => {
        const lens = lensOfTest(test);
        lens.shade(view.row) ? view.set({lens}) : showLens(lens);
    };
    return disclosure(
        ".test", summary,
        () => [failed && failureFields(test), h("button.small", {onclick: colour}, "Colour by this test")]);
}

/** Those of the lens's failing or passing tests that are among `found`. */
function testColumn(kind, found) {
    const lens = view.lens[kind] ? view.lens : wholeLens;
    const chosen = new Set(lens[kind]);
    const listed = found.filter(test => chosen.has(test));
    const whose = lens[kind] === wholeLens[kind] ? "" : ` · ${lens.title}`;
    return h(".column", {tabindex: -1},
             h("h3", `${number(listed.length)} of ${counted(chosen.size, `${kind} test`)}${whose}`),
             pagedList(listed, testRow, 30));
}

function lineDetails(row) {
    const {element} = row;
    const heading = (...about) =>
        h("header", h("strong", element ? placeOf(element) : `${baseName(row.file.name)}:${row.line}`),
          h("span.note", about));
    if (!element) {
        return heading("No test records this line.");
    }
    const found = matrix.testsOf(element);
    const about = [
        element.file.path && element.label && `in ${element.label}`,
        element.rank < Infinity && `rank ${number(element.rank)} by ${diagnosis.method}`,
        !found && "its tests were left out, to keep the page small",
    ];
    return [
        heading(about.filter(Boolean).join(" · ")),
        found && h(".columns", testColumn("failing", found), testColumn("passing", found)),
    ];
}

function detailsPane() {
    const node = h("section.details", {"aria-label": "The tests that run the current line"});
    view.listeners.push(({row, lens}) => (row || lens) && view.row && fill(node, lineDetails(view.row)));
    return node;
}
