// The source of one file in the lens's colours. A long file is drawn in chunks, as they come into sight.

const ROW_HEIGHT = 21;
const CHUNK_ROWS = 100;
const CHUNKS_AT_ONCE = 12;

function paintRow(node, row) {
    const shade = view.lens.shade(row);
    node.style.cssText = shade ? `--hue:${hueAt(shade.hue)};--bright:${shade.brightness.toFixed(3)};` +
            `--heat:${((1 - shade.hue) ** 3).toFixed(3)}` :
                                 "";
    node.classList.toggle("lit", shade !== null);
    node.classList.toggle("quiet", shade?.isQuiet === true);
    node.classList.toggle("current", row === view.row);
    if (row.element) {
        const failed = view.lens.failed?.(row.element) ?? row.element.failed;
        const passed = view.lens.passed?.(row.element) ?? row.element.passed;
        node.children[1].textContent = failed ? number(failed) : "";
        node.children[2].textContent = passed ? number(passed) : "";
        if (row.isBare) {
            node.style.setProperty("--failing",
                                   failed / (view.lens.failing?.length || failingTests.length || 1));
            node.style.setProperty("--passing",
                                   passed / (view.lens.passing?.length || passingTests.length || 1));
        }
    }
}

/** Dragging over code to copy it ends in a click, which must not move the view. */
function endsSelection({target}) {
    const code = target.closest("code");
    return code && !getSelection().isCollapsed && getSelection().containsNode(code, true);
}

function sourceRow(row) {
    const {element} = row;
    const chips = (element?.suspectOf ?? [])
                      .map(bug => h(bug.isFirst ? "span.chip.first" : "span.chip",
                                    `Bug ${bug.number} · ${percent(bug.probability)}`));
    const notes = (row.file.notes.get(row.line) ?? []).map(note => h("span.chip.reason", note));
    const values = (row.file.values.get(row.line) ??
                    []).map(value => h("span.chip.seen", value.seen ?? value.condition));
    const node = h(element ? ".row.run" : ".row",
                   {onclick: event => endsSelection(event) || view.set({row, stay: true})},
                   h("span.number", row.line || ""), h("span.tally.failed"), h("span.tally.passed"),
                   h("code", row.isBare && element && h("span.shares"), highlighted(row)),
                   chips.length + values.length + notes.length > 0 && h("span.chips", chips, values, notes));
    paintRow(node, row);
    return node;
}

/** A long path is cut at its end, so its folder goes there. */
function nameFirst(path) {
    return path.length > 30 ? path.replace(/^(.*)\/(.*)$/, "$2 · $1") : path;
}

class SourcePane {
    constructor() {
        this.code =
            h(".code", {tabindex: 0, role: "group", "aria-label": "Source; arrow keys move between lines"});
        this.code.onkeydown = event => this.move(event);
        this.chooser =
            h("select", {"aria-label": "File", onchange: event => this.choose(files[event.target.value])},
              files.map(file => h("option", {value: file.index}, nameFirst(file.name))));
        this.about = h("span.about");
        this.lenses = h(".lenses");
        this.warning = h("p.banner");
        this.node = h(
            "section.source", h("header", this.chooser, this.about, this.lenses), this.warning,
            tests &&
                h(".row.heading", h("span.number", "line"), h("span.tally", "fail"), h("span.tally", "pass")),
            this.code);
        this.watcher = new IntersectionObserver(
            entries => entries.forEach(entry => entry.isIntersecting && entry.target.draw()),
            {root: this.code, rootMargin: "1500px"});
        this.drawn = new Map();
        view.listeners.push(changes => this.update(changes));
    }

    choose(file) {
        const best = file.elements.reduce((a, b) => b.rank < a.rank ? b : a, file.elements[0]);
        view.set({row: best ? rowOf(best) : rowsOf(file)[0]});
    }

    /** Steps to the next line that has evidence. */
    move(event) {
        const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
        if (step) {
            const rows = rowsOf(this.file);
            let row = rows[view.row.index + step];
            while (row && !row.element && this.file.elements.length) {
                row = rows[row.index + step];
            }
            event.preventDefault();
            view.set({row: row ?? view.row, stay: true, isStep: true});
        }
    }

    chunk(rows) {
        const node = h(".chunk", {style: `height:${rows.length * ROW_HEIGHT}px`});
        node.draw = () => {
            this.watcher.unobserve(node);
            if (!this.drawn.has(rows[0])) {
                fill(node, rows.map(row => this.drawn.set(row, sourceRow(row)).get(row)));
            }
        };
        this.watcher.observe(node);
        return node;
    }

    open(file) {
        this.file = file;
        this.drawn.clear();
        this.watcher.disconnect();
        const rows = rowsOf(file);
        this.chunks = [];
        for (let start = 0; start < rows.length; start += CHUNK_ROWS) {
            this.chunks.push(this.chunk(rows.slice(start, start + CHUNK_ROWS)));
        }
        if (this.chunks.length <= CHUNKS_AT_ONCE) {
            this.chunks.forEach(chunk => chunk.draw());
        }
        fill(this.code, h(".sheet", this.chunks));
        this.chooser.value = file.index;
        this.warning.hidden = file.text !== null || !file.path;
        this.warning.textContent = file.found ?
            "The text of this file was left out, to keep the page small." :
            "The source was not found, or git ignores it. Name its folder with --source. The bars are the shares of failing and of passing tests.";
    }

    reveal(row, centre) {
        const {code} = this;
        const top = row.index * ROW_HEIGHT;
        const isInSight = top >= code.scrollTop && top + ROW_HEIGHT <= code.scrollTop + code.clientHeight;
        if (centre || !isInSight) {
            code.scrollTop = top - code.clientHeight * 0.45;
        }
        const chunk = Math.floor(row.index / CHUNK_ROWS);
        this.chunks.slice(Math.max(chunk - 1, 0), chunk + 2).forEach(near => near.draw());
    }

    showLenses() {
        const choices = new Set([tests && wholeLens, view.lens === wholeLens ? this.lastLens : view.lens]);
        this.lastLens = view.lens === wholeLens ? this.lastLens : view.lens;
        const hadFocus = this.lenses.contains(document.activeElement);
        fill(this.lenses, h("span.label", "Colour by"),
             h(".segments", [...choices].filter(Boolean).map(lens => {
                 const attributes = {
                     "aria-pressed": `${lens === view.lens}`,
                     title: lens.title,
                     onclick: () => view.set({lens})
                 };
                 return h("button", attributes, lens.title);
             })));
        if (hadFocus) {
            this.lenses.querySelector("[aria-pressed=true]").focus();
        }
    }

    update({row, lens, stay}) {
        if (row && row.file !== this.file) {
            this.open(row.file);
        }
        if (lens) {
            this.showLenses();
            this.drawn.forEach(paintRow);
        }
        if (row) {
            this.reveal(row, !stay);
            this.code.querySelector(".current")?.classList.remove("current");
            this.drawn.get(row).classList.add("current");
            fill(this.about, hardnessBadge(row.file, row.line));
        }
        // In a narrow window the source lies below the panels.
        if (row && !stay && document.body.dataset.ready) {
            this.node.scrollIntoView({block: "nearest"});
        }
    }
}
