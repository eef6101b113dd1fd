// Keeps the view in the page's address, so that a reload, Back and a link all return to it.

function currentAddress() {
    const {tab, lens, row} = view;
    const parts =
        {tab, by: lens.key ?? lens.title, file: row?.file.path, line: row && (row.line || -row.index - 1)};
    return `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`;
}

/** The lens of a key such as "bug:2", with its card or branch chosen. */
function restoreLens(key) {
    const [kind, index] = key.split(":");
    const restorers = {
        bug: () => bugs[index - 1] && (buildTab("Bugs"), chooseBug(bugs[index - 1])),
        rule: () => rules?.list[index - 1] && (buildTab("Rules"), chooseRule(index - 1)),
        branch: () => rules?.nodes[index] && (buildTab("Rules"), chooseBranch(+index)),
        test: () => tests?.names[index] !== undefined && lensOfTest(+index),
    };
    return (Object.hasOwn(restorers, kind) && restorers[kind]()) ||
        tabs.find(tab => tab.lens?.title === key)?.lens || wholeLens;
}

/**
 * Shows what the address names, and tells whether it names a line. An address may be anyone's, or out of
 * date.
 */
function followAddress() {
    const parts = new URLSearchParams(location.hash.slice(1));
    openTab((tabs.find(tab => tab.name === parts.get("tab")) ?? tabs[0]).name);
    const file = files.find(other => other.path === (parts.get("file") ?? ""));
    const line = +parts.get("line");
    const row = file && line && (line < 0 ? rowsOf(file)[-line - 1] : rowAtLine(file, line));
    const lens = restoreLens(parts.get("by") ?? "");
    if (lens === wholeLens && bugs.length) {
        buildTab("Bugs");
        bugs[0].card.expand();
    }
    view.set(row ? {lens, row} : {lens});
    return Boolean(row);
}

/**
 * One click may change the view in several steps, which make one entry of the history. Arrow keys make none.
 */
function keepAddress(showFirstPlace) {
    let shown;
    const restore = () => {
        followAddress() || showFirstPlace();
        shown = currentAddress();
    };
    restore();
    let written = location.hash;
    addEventListener("hashchange", () => location.hash !== written && (written = location.hash, restore()));
    view.listeners.push(({isStep}) => queueMicrotask(() => {
                            if (currentAddress() !== shown) {
                                shown = currentAddress();
                                isStep ? location.replace(shown) : location.assign(shown);
                                written = location.hash;
                            }
                        }));
}
