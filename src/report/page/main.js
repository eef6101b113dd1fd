// Lays out the page from whichever parts it has, and gives it its keys.

const tabs = [
    bugs.length && {name: "Bugs", count: bugs.length, build: bugsPanel},
    rules && {name: "Rules", count: rules.count, build: rulesPanel},
    diagnosis && {name: "Ranking", build: rankingPanel},
    tests && {name: "Tests", build: testsPanel},
    testability && {name: "Testability", build: testabilityPanel, lens: testabilityLens},
].filter(Boolean);

function buildTab(name) {
    const tab = tabs.find(other => other.name === name);
    tab.panel.firstChild || fill(tab.panel, tab.build());
}

function openTab(name) {
    buildTab(name);
    for (const tab of tabs) {
        const isOpen = tab.name === name;
        if (tab.lens && isOpen !== (view.lens === tab.lens) && view.row) {
            view.set({lens: isOpen ? tab.lens : wholeLens});
        }
        tab.panel.hidden = !isOpen;
        tab.button.tabIndex = isOpen ? 0 : -1;
        tab.button.setAttribute("aria-selected", isOpen);
    }
    view.set({tab: name});
}

function sidePanel() {
    tabs.forEach((tab, index) => {
        const turn = event => {
            const next = tabs.at((index + {ArrowRight: 1, ArrowLeft: -1}[event.key]) % tabs.length);
            if (event.key === "ArrowRight" || event.key === "ArrowLeft") {
                next.button.click();
                next.button.focus();
            }
        };
        tab.button = h("button", {role: "tab", onclick: () => openTab(tab.name), onkeydown: turn}, tab.name,
                       tab.count > 0 && h("span.count", tab.count));
        tab.panel = h(".panel", {role: "tabpanel", "aria-label": tab.name});
    });
    return h("section.side", h("nav", {role: "tablist"}, tabs.map(tab => tab.button)),
             tests?.caveat && h("p.banner", tests.caveat), tabs.map(tab => tab.panel));
}

function toggleLook(name, one, other) {
    look[name] = look[name] === one ? other : one;
    remembered(name, look[name]);
    applyLook();
    document.querySelectorAll("[data-share]")
        .forEach(node => node.style.setProperty("--hue", hueAt(node.dataset.share)));
    view.set({lens: view.lens});
}

function stepRanking(step) {
    const next = ranking[ranking.indexOf(currentRanked()) + step] ?? currentRanked();
    openTab("Ranking");
    next && view.set({row: rowOf(next.element), ranked: next});
}

function stepBug(step) {
    const next = bugs[bugs.findIndex(bug => bug.card.classList.contains("chosen")) + step];
    next && openBug(next);
}

function focusSearch() {
    if (!document.querySelector(".panel:not([hidden]) .search")) {
        openTab(diagnosis ? "Ranking" : "Tests");
    }
    document.querySelector(".panel:not([hidden]) .search").focus();
}

const help = h("dialog.help", {onclick: () => help.close()});

const KEYS = [
    bugs.length && ["n", "Next bug", () => stepBug(1)],
    bugs.length && ["p", "Previous bug", () => stepBug(-1)],
    diagnosis && ["j", "Next line of the ranking", () => stepRanking(1)],
    diagnosis && ["k", "Previous line of the ranking", () => stepRanking(-1)],
    tests && ["a", "Colour by all tests", () => view.set({lens: wholeLens})],
    tests && ["/", "Search", focusSearch],
    files.length &&
        ["s", "Go to the source, where ↑ and ↓ move", () => document.querySelector(".code").focus()],
    ...tabs.map((tab, index) => [`${index + 1}`, tab.name, () => (openTab(tab.name), tab.button.focus())]),
    ["t", "Light or dark", () => toggleLook("theme", "light", "dark")],
    [
        "c", "Red to blue, which is colour-blind safe, or red to green",
        () => toggleLook("palette", "safe", "classic")
    ],
    ["?", "These keys", () => help.open ? help.close() : help.showModal()],
].filter(Boolean);

function onKey(event) {
    const action = KEYS.find(([key]) => key === event.key)?.[2];
    if (action && !event.ctrlKey && !event.metaKey && !event.altKey &&
        !event.target.matches("input, select")) {
        event.preventDefault();
        action();
    } else if (event.key === "Escape") {
        event.target.blur();
    }
}

function topBar() {
    const tool = (key, label) => {
        const [, title, onclick] = KEYS.find(entry => entry[0] === key);
        return h("button.tool", {title: `${title} (${key})`, onclick}, label);
    };
    return h("header.top", h("span.logo"),
             h("h1", h("span.brand", "faultline"), h("span.project", document.body.dataset.title)),
             tests &&
                 h("p.verdict", splitBar(failingTests.length, passingTests.length),
                   h("span", h("strong", number(failingTests.length)),
                     ` of ${counted(allTests.length, "test")} fail${failingTests.length === 1 ? "s" : ""}`)),
             h(".tools", !training && tool("c", [h("span.scale"), "Palette"]), tool("t", "Theme"),
               tool("?", "Keys")));
}

function workspace() {
    const source = new SourcePane();
    const overview = new Overview(source);
    return h(tests ? "main.workspace" : "main.workspace.untested", sidePanel(),
             h(".middle", source.node, tests && detailsPane()), overview.node);
}

function showFirstPlace() {
    const element = bugs[0]?.suspects[0].element ?? ranking[0]?.element ?? elements[0];
    const hardest = testability?.classes[0];
    if (element) {
        view.set({lens: wholeLens, row: rowOf(element)});
    } else if (hardest) {
        const place = hardest.reasons[0] ?? hardest;
        showPlace(place.file, place.line);
    }
}

async function start() {
    applyLook();
    document.getElementById("fallback").hidden = true;
    if (tests) {
        await matrix.load();
    }
    fill(help, h("h2", "Keys"), KEYS.map(([key, title]) => h("p", h("kbd", key), title)));
    document.body.className = "live";
    document.body.append(topBar(), training ? trainingPage() : workspace(), help);
    if (!training) {
        keepAddress(showFirstPlace);
    }
    document.addEventListener("keydown", onKey);
    document.body.dataset.ready = Math.round(performance.now());
}

start().catch(problem => {
    document.getElementById("fallback").hidden = false;
    throw problem;
});
