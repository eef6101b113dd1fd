// The panel on which the page opens: a card for each probable bug.

/** A card that shows its content while it is the chosen one of its list. `open` is called on choosing it. */
function choiceCard(head, content, open) {
    const body = h(".body");
    const button = h("button.head", {"aria-expanded": "false", onclick: () => card.choose()}, head);
    const card = h("article.card", button, body);
    card.expand = argument => {
        for (const other of card.parentNode.querySelectorAll(".card.chosen")) {
            other.classList.remove("chosen");
            other.firstChild.setAttribute("aria-expanded", "false");
        }
        card.classList.add("chosen");
        button.setAttribute("aria-expanded", "true");
        fill(body, content(argument));
    };
    card.choose = () => {
        card.expand(open());
        scrollWithinPanel(card);
    };
    return card;
}

/** "a = 1 and b = 2" as a row of terms. */
function terms(conditions) {
    return h("span.terms",
             conditions.map((text, i) => [i > 0 && h("span.and", " and "), h("code.term", text)]));
}

function conditionField(text) {
    const [, condition, counts] = /^([^]*) \(([^()]*tests?[^()]*)\)$/.exec(text) ?? [null, text, null];
    return field("When", h("code.condition", condition), counts && h("p.note", counts));
}

function diffBlock(text) {
    const kinds = {"+": "added", "-": "removed", "@": "comment"};
    const lines = text.trimEnd().split("\n");
    const start = Math.max(lines.findIndex(line => line.startsWith("@@")), 0);
    return h("pre.diff", lines.slice(start).map(line => h(`span.${kinds[line[0]] ?? "same"}`, `${line}\n`)));
}

function causeFields({title, diff, proof, command: shown}) {
    return h(".cause", h("p", h("strong", title)), diff && diffBlock(diff), proof && h("p.note", proof),
             shown && command(shown));
}

function valueRow({condition, failing, passing, function: name, file, line}) {
    const source = files.find(other => other.path === file);
    return h("button.line", {onclick: () => source && view.set({row: rowAtLine(source, line)})},
             h("span.what", h("code.prose", condition),
               h("span.note.prose",
                 `${name ?? baseName(file)}, line ${line}: ` +
                     `${counted(failing, "failing test")}, ${number(passing)} passing`)));
}

function patchCard({file, line, diff, all_pass: allPass}) {
    const source = files.find(other => other.path === file);
    return h(".patch",
             h("button.line", {onclick: () => source && view.set({row: rowAtLine(source, line)})},
               h("span.place", `${baseName(file)}:${line}`),
               h("span.note", allPass ? "the whole suite passes with it" : "mends some failing tests")),
             diffBlock(diff),
             h("button.small", {onclick: event => copyText(diff, event.target)}, "Copy the patch"));
}

function suspectRow({element, probability}) {
    return lineButton(element, h("span.chance", {style: `--share:${probability}`}, percent(probability)));
}

function bugCard(bug) {
    const {element} = bug.suspects[0];
    const head = [
        h("span.pin", bug.number),
        h("span.title", h("strong", placeOf(element)),
          element.file.path && element.label ? h("span.note", ` in ${element.label}`) : null,
          h("span.sub", `${counted(bug.tests.length, "failing test")}`,
            h(`span.evidence.${bug.confidence}`, bug.standing),
            hardnessBadge(element.file, element.line, true))),
    ];
    const content =
        () => [bug.cause && causeFields(bug.cause),
               bug.marksNone && h("p.note", "No line stands out. The ranking begins with these."),
               h(".suspects",
                 bug.suspects.map(bug.marksNone ? ({element}) => lineButton(element) : suspectRow)),
               bug.values?.length > 0 && field("Values", pagedList(bug.values, valueRow, 3)),
               bug.history && field("History", bug.history),
               bug.caveat && field("Caution", bug.caveat),
               bug.condition && conditionField(bug.condition),
               field("Tests", pagedList(bug.tests, testRow, 3)),
               failureFields(bug.tests[0]),
    ];
    return choiceCard(head, content, () => view.set({lens: lensOfBug(bug), row: rowOf(element)}));
}

const lensOfBug = bug => lensOfTests(`bug:${bug.number}`, `Bug ${bug.number}`, bug.tests);

/** Opens its card, and returns its lens. */
function chooseBug(bug) {
    bug.card.expand();
    return lensOfBug(bug);
}

function openBug(bug) {
    openTab("Bugs");
    bug.card.choose();
}

function bugsPanel() {
    const cards = h(".cards", bugs.map(bug => bug.card = bugCard(bug)));
    bugs[0].card.expand();
    const shares =
        bugs.map(bug => h("i.fail", {style: `flex-grow:${bug.tests.length}`, title: `Bug ${bug.number}`}));
    return [
        h(".lead", h("h2", counted(bugs.length, "probable bug")),
          h("p.note",
            `behind ${counted(failingTests.length - diagnosis.unexplained.length, "failing test")}`),
          bugs.length > 1 && h("span.split.wide", shares)),
        cards,
        diagnosis.patches?.length > 0 &&
            [
                h("h3", "Suggested patches. Each is a lead, and may not be the right fix"),
                pagedList(diagnosis.patches, patchCard, 3)
            ],
        diagnosis.unexplained.length > 0 &&
            [
                h("h3", "Unexplained, since they ran none of the ranked code"),
                pagedList(diagnosis.unexplained, testRow, 10),
            ],
    ];
}
