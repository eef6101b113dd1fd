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
    return choiceCard(head, content, () => showTests(`Rule ${index + 1}`, rule.tests));
}

/** Links the flat list into a tree. A node's descendants are those from its index up to its `end`. */
function treeRoot() {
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
    return nodes[0];
}

function treeNode(node) {
    const choose = event => {
        document.querySelector(".branch.chosen")?.classList.remove("chosen");
        event.currentTarget.classList.add("chosen");
        showTests(
            node.text,
            allTests.filter(test => rules.reached[test] >= node.index && rules.reached[test] < node.end));
    };
    const label = h(node.children.length ? "summary.branch" : "button.branch",
                    {onclick: choose, title: node.text}, h("code", node.text),
                    h("span.note", `${number(node.failing)} of ${number(node.failing + node.passing)} fail`),
                    splitBar(node.failing, node.passing));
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
    const panes = [h(".cards", pagedList(rules.list, ruleCard)), h(".tree", treeNode(treeRoot()))];
    const show = chosen => panes.forEach((pane, index) => {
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
