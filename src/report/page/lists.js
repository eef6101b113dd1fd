// The panels that are plain lists: the ranking, and the tests.

function rankingRow({element, name}) {
    const score =
        h("span.note", {title: "Score"}, element.score > 1e300 ? "∞" : +element.score?.toPrecision(3));
    const rank = h("span.rank", number(element.rank));
    return name ? h("button.line", {onclick: () => showElement(element)}, rank,
                    h("span.what", h("span.place", name)), score) :
                  lineButton(element, rank, score);
}

function rankingPanel() {
    const text = ({element, name}) =>
        `${name ?? ""} ${element.file.name}:${element.line} ${element.label} ${rowOf(element).text}`;
    return [
        h(".lead", h("h2", `Ranked by ${diagnosis.method}`),
          h("p.note", "All that a failing test runs. Ties share a rank.")),
        searchableList("Find a file, function or text", ranking, text, rankingRow),
    ];
}

function testsPanel() {
    const asideRow = ([name, why]) => h(".aside", h("span.name", name), h("span.note", why));
    return [
        h(".lead", h("h2", failingTests.length ? counted(allTests.length, "test") : "No test fails"),
          h("p.note", `${number(failingTests.length)} failing, ${number(passingTests.length)} passing`)),
        searchableList("Find a test", failingTests.concat(passingTests), test => tests.names[test], testRow),
        tests.setAside.length > 0 &&
            [h("h3", "Set aside, as no evidence"), pagedList(tests.setAside, asideRow, 10)],
    ];
}
