// The panels that are plain lists: the ranking, and the tests.

function rankingRow(item) {
    const {element, name} = item;
    const score =
        h("span.note", {title: "Score"}, element.score > 1e300 ? "∞" : +element.score?.toPrecision(3));
    const rank = h("span.rank", number(element.rank));
    const button = name ? h("button.line", rank, h("span.what", h("span.place", name)), score) :
                          lineButton(element, rank, score);
    button.onclick = () => view.set({row: rowOf(element), ranked: item});
    return button;
}

/** The item of the ranking that is at the current line. Several may share one. */
function currentRanked() {
    return view.ranked?.element.row === view.row ? view.ranked :
                                                   ranking.find(item => item.element === view.row?.element);
}

function rankingPanel() {
    const text = ({element, name}) =>
        `${name ?? ""} ${element.file.name}:${element.line} ${element.label} ${rowOf(element).text}`;
    const [search, results] = searchableList("Find a file, function or text", ranking, text, rankingRow);
    const mark = () => {
        results.querySelector("[aria-current]")?.removeAttribute("aria-current");
        const node = view.tab === "Ranking" ? results.rowOf(currentRanked()) : null;
        node?.setAttribute("aria-current", "true");
        node && scrollWithinPanel(node);
    };
    view.listeners.push(({row, tab}) => (row || tab) && mark());
    return [
        h(".lead", h("h2", `Ranked by ${diagnosis.method}`),
          h("p.note", "All that a failing test runs. Ties share a rank.")),
        search,
        results,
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
