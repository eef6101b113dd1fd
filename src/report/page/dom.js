// Builds the page's elements. Text goes in only as text nodes, so nothing a user wrote can become markup.
"use strict";

/**
 * `h("a.wide.red", {title, onclick}, "text", child)`. Attributes and children that are null or false are
 * left out.
 */
function h(selector, ...children) {
    const [tag, ...classes] = selector.split(".");
    const node = document.createElement(tag || "div");
    node.className = classes.join(" ");
    const attributes = children[0]?.constructor === Object ? children.shift() : {};
    for (const [name, value] of Object.entries(attributes)) {
        if (name.startsWith("on")) {
            node[name] = value;
        } else if (value !== null && value !== false) {
            node.setAttribute(name, value);
        }
    }
    return fill(node, children);
}

function fill(node, ...children) {
    node.replaceChildren();
    for (const child of children.flat(Infinity)) {
        if (child !== null && child !== undefined && child !== false) {
            node.append(child);
        }
    }
    return node;
}

function part(name) {
    return JSON.parse(document.getElementById(`part-${name}`)?.textContent ?? "null");
}

const number = value => String(value).replace(/\B(?=(\d{3})+$)/g, ",");
const percent = share => `${Math.round(100 * share)}%`;
const counted = (count, noun, ending = "s") => `${number(count)} ${noun}${count === 1 ? "" : ending}`;
const baseName = path => path.slice(path.lastIndexOf("/") + 1);

/** A list that draws its rows a page at a time. */
function pagedList(items, row, pageSize = 50) {
    const list = h(".list");
    const more = h("button.more", {onclick: () => addPage()[0]?.focus()});
    let shown = 0;
    function addPage() {
        const rows = items.slice(shown, shown + pageSize).map((item, i) => row(item, shown + i));
        shown += rows.length;
        more.textContent = `Show more (${number(items.length - shown)} left)`;
        list.append(...rows, more);
        more.hidden = shown === items.length;
        return rows;
    }
    addPage();
    return list;
}

/** A search box over a paged list. `text` gives what an item is found by. */
function searchableList(label, items, text, row) {
    const results = h("", pagedList(items, row));
    const search = event => {
        const wanted = event.target.value.toLowerCase();
        const found = items.filter(item => text(item).toLowerCase().includes(wanted));
        fill(results, found.length ? pagedList(found, row) : h("p.note", "Nothing matches."));
    };
    return [
        h("input.search", {type: "search", placeholder: label, "aria-label": label, oninput: search}), results
    ];
}

/** A <details> whose content is built when it first opens. */
function disclosure(selector, summary, content, open = false) {
    const node = h(`details${selector}`, {open}, summary);
    const build = () => node.open && node.children.length === 1 && node.append(h(".inside", content()));
    node.ontoggle = build;
    build();
    return node;
}

function splitBar(failing, passing) {
    return h("span.split", {title: `${number(failing)} failing, ${number(passing)} passing`},
             failing > 0 && h("i.fail", {style: `flex-grow:${failing}`}),
             passing > 0 && h("i.pass", {style: `flex-grow:${passing}`}));
}

function field(label, ...content) {
    return h(".field", h("span.label", label), h(".value", content));
}

function command(text) {
    const copy = async event => {
        getSelection().selectAllChildren(code);
        await navigator.clipboard?.writeText(text).then(() => event.target.textContent = "Copied", () => {});
    };
    const code = h("code", text);
    return h(".command", code, h("button.small", {onclick: copy}, "Copy"));
}

/** The viewer's choice, where the browser lets a local file keep one. */
function remembered(name, value) {
    try {
        return value ? localStorage.setItem(`faultline.${name}`, value) :
                       localStorage.getItem(`faultline.${name}`);
    } catch {
        return null;
    }
}
