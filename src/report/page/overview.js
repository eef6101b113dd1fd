// The whole program at a glance: each line a sliver in its colour, the files running down in columns.

const NARROWEST_COLUMN = 18;
const LABEL_HEIGHT = 15;
const PIN_SIZE = 18;

class Overview {
    constructor(source) {
        this.source = source;
        this.canvas = h("canvas", {role: "img", "aria-label": "Every line of the program, in its colour"});
        this.marks = h(".marks");
        this.window = h(".window");
        this.tip = h(".tip", {hidden: true});
        this.map = h(".map", {
            onclick: event =>
                event.target === this.canvas && this.rowAt(event) && view.set({row: this.rowAt(event)}),
            onmousemove: event => this.point(event),
            onmouseleave: () => this.tip.hidden = true,
        },
                     this.canvas, this.window, this.marks, this.tip);
        this.legend = h(".legend");
        this.files = [...files].sort((a, b) => a.name < b.name ? -1 : 1);
        const count = files.reduce((sum, file) => sum + rowsOf(file).length, 0);
        this.node = h("aside.overview",
                      h("header", h("h2", "Whole program"),
                        h("span.note", `${counted(files.length, "file")}, ${counted(count, "line")}`)),
                      this.map, this.legend);
        this.count = count;
        view.listeners.push(({lens, row}) => lens ? this.draw() : row && this.frame());
        source.code.addEventListener("scroll", () => this.frame(), {passive: true});
        new ResizeObserver(() => this.draw()).observe(this.map);
    }

    /** The fewest columns in which lines are a pixel high, and names above the files if there is room. */
    layOut() {
        const {clientWidth: width, clientHeight: height} = this.map;
        const most = Math.max(Math.floor(width / NARROWEST_COLUMN), 1);
        const columns = Math.min(Math.ceil((this.count + 4 * files.length) / height), most);
        this.hasLabels = columns <= 3 && files.length * LABEL_HEIGHT < columns * height / 3;
        const gap = this.hasLabels ? LABEL_HEIGHT : Math.min(5, columns * height / files.length / 5);
        this.step = Math.min((columns * height - files.length * gap) / this.count, 9);
        Object.assign(this, {height, columnWidth: width / columns});
        let offset = 0;
        for (const file of this.files) {
            file.offset = offset + gap;
            offset = file.offset + file.rows.length * this.step;
        }
    }

    /** Where a distance along the strip of all files falls. */
    at(offset) {
        return [Math.floor(offset / this.height) * this.columnWidth, offset % this.height];
    }

    rowAt(event) {
        const box = this.canvas.getBoundingClientRect();
        const offset =
            Math.floor((event.clientX - box.left) / this.columnWidth) * this.height + event.clientY - box.top;
        const file = this.files.findLast(other => other.offset <= offset);
        return file?.rows[Math.floor((offset - file.offset) / this.step)];
    }

    point(event) {
        const row = this.rowAt(event);
        this.tip.hidden = !row;
        if (row) {
            this.tip.textContent = row.file.path ? `${baseName(row.file.path)}:${row.line}` : row.text;
            this.tip.style.top =
                `${Math.max(event.clientY - this.map.getBoundingClientRect().top - 30, 0)}px`;
        }
    }

    /** The sliver has the line's indentation and length where the columns are wide enough to show them. */
    sliver(context, row, thickness) {
        const [x, y] = this.at(row.file.offset + row.index * this.step);
        const width = this.columnWidth - Math.min(6, this.columnWidth / 6);
        const indent = row.text.search(/\S|$/);
        const isShaped = !row.isBare && width > 30;
        const start = isShaped ? Math.min(indent / 80, 0.5) : 0;
        const end = isShaped ? Math.min(Math.max(row.text.length / 80, start + 0.12), 1) : 1;
        if (row.isBare || indent < row.text.length) {
            const snapped = value => Math.round(value * devicePixelRatio) / devicePixelRatio;
            context.fillRect(x + start * width, snapped(y), (end - start) * width,
                             snapped(y + thickness) - snapped(y));
        }
    }

    draw() {
        if (!this.map.clientHeight || !this.count) {
            return;
        }
        this.layOut();
        this.canvas.width = this.map.clientWidth * devicePixelRatio;
        this.canvas.height = this.height * devicePixelRatio;
        const context = this.canvas.getContext("2d");
        context.scale(devicePixelRatio, devicePixelRatio);
        const thickness = this.step > 2.5 ? this.step * 0.7 : this.step;
        const lit = [];
        context.fillStyle = getComputedStyle(this.map).getPropertyValue("--sliver");
        for (const row of this.files.flatMap(file => file.rows)) {
            const shade = view.lens.shade(row);
            if (shade) {
                lit.push([shade, row]);
            } else {
                this.sliver(context, row, thickness);
            }
        }
        // The most suspicious come last and are never thinner than a pixel, so that no neighbour hides them.
        for (const [shade, row] of lit.sort((a, b) => b[0].hue - a[0].hue)) {
            context.fillStyle = `rgba(${hueAt(shade.hue)},${0.4 + 0.6 * shade.brightness})`;
            this.sliver(context, row, Math.max(thickness, shade.hue < 0.3 && row.element ? 1 : 0));
        }
        this.annotate();
        this.frame();
    }

    annotate() {
        const labels = !this.hasLabels ? [] : this.files.map(file => {
            const [x, y] = this.at(file.offset - LABEL_HEIGHT + 0.01);
            return h("span.name", {style: `left:${x}px;top:${y}px;width:${this.columnWidth - 6}px`},
                     baseName(file.name));
        });
        const taken = [];
        const pins = bugs.slice(0, 20).map(bug => {
            const row = rowOf(bug.suspects[0].element);
            let [x, y] = this.at(row.file.offset + (row.index + 0.4) * this.step);
            while (taken.some(([left, top]) => Math.hypot(x - left, y - top) < PIN_SIZE)) {
                y += 2;
            }
            taken.push([x, y]);
            const style = `left:${x + this.columnWidth - 12}px;top:${y}px`;
            return h("button.pin",
                     {style, tabindex: -1, title: `Bug ${bug.number}`, onclick: () => openBug(bug)},
                     bug.number);
        });
        fill(this.marks, labels, pins);
        fill(this.legend, h(".scale"), h(".ends", view.lens.scale.map(end => h("span", end))),
             h("p.note",
               view.lens.failed ? "Hue: which tests run the line. Brightness: how many of them." :
                                  "The share of a class's branches that findings hold up."));
    }

    /** Outlines the lines that the source pane shows. */
    frame() {
        const {file, code} = this.source;
        if (file?.offset !== undefined) {
            const first = code.scrollTop / ROW_HEIGHT;
            const length = Math.min(code.clientHeight / ROW_HEIGHT, file.rows.length - first) * this.step;
            const [x, y] = this.at(file.offset + first * this.step);
            this.window.style.cssText = `left:${x - 3}px;top:${y - 2}px;width:${this.columnWidth}px;` +
                `height:${Math.min(Math.max(length, 4), this.height - y) + 4}px`;
        }
    }
}
