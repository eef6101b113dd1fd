// The failure rules and the tree that they come from. Choosing either recolours the source.

const rules = part("rules");

function ruleCard(rule, index) {
    const counts = rule.compared ?
        `${number(rule.failing)} failing; true of ${rule.passing} of ${number(rule.compared)} passing` :
        `${number(rule.failing)} of ${counted(rule.failing + rule.passing, "test")} fail`;
    const head = [
        h("span.pin.plain", index + 1),
        h("span.title", terms(rule.conditions.length ? rule.conditions : ["always"]),
          h("span.sub", splitBar(rule.failing, rule.passing), counts)),
    ];
    const content = lens => [field("Lines", lens.best(3).map(element => lineButton(element))),
                             field("Tests", pagedList(rule.tests, testRow, 3)),
    ];
    return choiceCard(head, content, () => showLens(lensOfRule(index)));
}

const lensOfRule = index => lensOfTests(`rule:${index + 1}`, `Rule ${index + 1}`, rules.list[index].tests);

/** Opens its card, and returns its lens. */
function chooseRule(index) {
    const lens = lensOfRule(index);
    rules.show(0);
    rules.cards.rowAt(index).expand(lens);
    return lens;
}

/** Marks a node of the tree, and returns its lens. */
function chooseBranch(index) {
    const {text, end, label} = rules.tree[index];
    rules.show(1);
    document.querySelector(".branch.chosen")?.classList.remove("chosen");
    label?.classList.add("chosen");
    return lensOfTests(`branch:${index}`, text,
                       allTests.filter(test => rules.reached[test] >= index && rules.reached[test] < end));
}

/**
 * Links the flat list into a tree, whose root is first. A node's descendants are those from its index up to
 * its `end`.
 */
function linkedNodes() {
    const nodes =
        rules.nodes.map(([depth, text], index) =>
                            ({depth, text, index, end: index + 1, children: [], failing: 0, passing: 0}));
    rules.reached.forEach((index, test) => nodes[index][isFailing(test) ? "failing" : "passing"]++);
    const path = [];
    for (const node of nodes) {
        path[node.depth] = node;
        node.parent = path[node.depth - 1];
        node.parent?.children.push(node);
    }
    for (const node of nodes.slice(1).reverse()) {
        node.parent.failing += node.failing;
        node.parent.passing += node.passing;
        node.parent.end = Math.max(node.parent.end, node.end);
    }
    return nodes;
}

function treeNode(node) {
    // An open branch folds only when it is clicked a second time.
    const choose = event => {
        if (label.parentNode.open && !label.classList.contains("chosen")) {
            event.preventDefault();
        }
        showLens(chooseBranch(node.index));
    };
    const label = h(node.children.length ? "summary.branch" : "button.branch",
                    {onclick: choose, title: node.text}, h("code", node.text),
                    h("span.note", `${number(node.failing)} of ${number(node.failing + node.passing)} fail`),
                    splitBar(node.failing, node.passing));
    node.label = label;
    return node.children.length ? disclosure(".node", label, () => pagedList(node.children, treeNode),
                                             node.depth < 2 || rules.nodes.length < 30) :
                                  label;
}

function rulesPanel() {
    const validation = !rules.folds ? "" :
        rules.recall ? ` In ${rules.folds}-fold cross-validation the tree predicts failures with ` +
            `${percent(rules.precision)} precision and ${percent(rules.recall)} recall.` :
                       " In cross-validation the tree predicts no failure, so take these as leads.";
    const about = rules.count ?
        `They cover ${number(rules.explained)} of ${counted(failingTests.length, "failure")}.${validation}` :
        "No condition sets the failures apart better than chance. Tell more about the tests " +
            "with --inputs, --attributes or --categories.";
    rules.cards = pagedList(rules.list, ruleCard);
    rules.tree = linkedNodes();
    const panes = [h(".cards", rules.cards), h(".tree", treeNode(rules.tree[0]))];
    const show = rules.show = chosen => panes.forEach((pane, index) => {
        pane.hidden = index !== chosen;
        buttons[index].setAttribute("aria-pressed", index === chosen);
    });
    const buttons = ["List", "Tree"].map((name, index) => h("button", {onclick: () => show(index)}, name));
    show(0);
    return [
        h(".lead", h("h2", counted(rules.count, "failure rule")), h("p.note", about)),
        rules.nodes.length > 1 && h(".segments", buttons),
        panes,
    ];
}
