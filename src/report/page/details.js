// The tests behind the current line, and the rows in which tests and lines are listed everywhere.

function lineButton(element, before, after) {
    const row = rowOf(element);
    return h("button.line",
             {onclick: () => showElement(element), title: `${element.file.name}:${element.line}`}, before,
             h("span.what", h("span.place", placeOf(element)),
               element.file.path && row.text ? h("code", highlighted(row, true)) : null),
             after);
}

function failureFields(test) {
    const {message, rerun, parameters = [], frames = []} = tests.failures[test];
    return [
        message && field("Message", h("pre", message)),
        parameters.length > 0 &&
            field("Values", h("pre", parameters.map(pair => pair.join(" = ")).join("\n"))),
        frames.length > 0 && field("Stack", frames.slice(0, 4).map(index => lineButton(elements[index]))),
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
    const colour = () => view.set({lens: lensOfTests(name, [test])});
    return disclosure(
        ".test", summary,
        () => [failed && failureFields(test), h("button.small", {onclick: colour}, "Colour by this test")]);
}

function testColumn(label, found, total) {
    return h(".column", {tabindex: -1},
             h("h3", `${number(found.length)} of ${counted(total, `${label} test`)}`),
             pagedList(found, testRow, 30));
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
        found &&
            h(".columns", testColumn("failing", found.filter(isFailing), failingTests.length),
              testColumn("passing", found.filter(test => !isFailing(test)), passingTests.length)),
    ];
}

function detailsPane() {
    const node = h("section.details", {"aria-label": "The tests that run the current line"});
    view.listeners.push(({row}) => row && fill(node, lineDetails(row)));
    return node;
}
