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

const PAGE_SIZE = 200;

/**
 * A list that draws its first rows, and the rest a page at a time. `list.rowAt(index)` draws as far as that.
 */
function pagedList(items, row, firstCount = 50) {
    const list = h(".list");
    const more = h("button.more", {onclick: () => addRows(PAGE_SIZE)[0]?.focus()});
    const rows = [];
    function addRows(count) {
        const added =
            items.slice(rows.length, rows.length + count).map((item, i) => row(item, rows.length + i));
        rows.push(...added);
        const left = items.length - rows.length;
        more.textContent = left > PAGE_SIZE ? `Show more (${number(left)} left)` : `Show the other ${left}`;
        list.append(...added, more);
        more.hidden = left === 0;
        return added;
    }
    list.rowAt = index => {
        while (rows.length <= index && rows.length < items.length) {
            addRows(PAGE_SIZE);
        }
        return rows[index];
    };
    addRows(firstCount);
    return list;
}

/** A search box over a paged list. `text` gives what an item is found by. */
function searchableList(label, items, text, row) {
    const results = h("", pagedList(items, row));
    let found = items;
    results.rowOf = item => found.includes(item) ? results.firstChild.rowAt(found.indexOf(item)) : null;
    const search = event => {
        const wanted = event.target.value.trim().toLowerCase();
        found = items.filter(item => text(item).toLowerCase().includes(wanted));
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

/** Unlike scrollIntoView, it leaves the window where it is. */
function scrollWithinPanel(node) {
    const panel = node.closest(".panel");
    const [inner, outer] = [node.getBoundingClientRect(), panel.getBoundingClientRect()];
    panel.scrollTop += Math.min(inner.top - outer.top, 0) ||
        Math.max(Math.min(inner.bottom - outer.bottom, inner.top - outer.top), 0);
}

function splitBar(failing, passing) {
    return h("span.split", {title: `${number(failing)} failing, ${number(passing)} passing`},
             failing > 0 && h("i.fail", {style: `flex-grow:${failing}`}),
             passing > 0 && h("i.pass", {style: `flex-grow:${passing}`}));
}

function field(label, ...content) {
    return h(".field", h("span.label", label), h(".value", content));
}

/** Where the browser gives no clipboard, `shown` is selected for the viewer to copy. */
function copyText(text, button, shown = button.previousSibling) {
    const select = () => getSelection().selectAllChildren(shown);
    navigator.clipboard?.writeText(text).then(() => button.textContent = "Copied", select) ?? select();
}

function command(text) {
    return h(".command", h("code", text),
             h("button.small", {onclick: event => copyText(text, event.target)}, "Copy"));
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
