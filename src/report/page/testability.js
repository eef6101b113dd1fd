// Predicted testability by package and class, from the JSON of `faultline testability`.

const testability = part("testability");
const LEVELS = ["very low", "low", "mean", "high", "very high"];
const levelIndex = name => LEVELS.indexOf(name.toLowerCase().replace(/[-_]/, " "));
const isHard = rating => levelIndex(rating.level) <= 1;

for (const rating of testability?.classes ?? []) {
    rating.source = fileBySpelling.get(rating.file);
    rating.source.classes.push(rating);
    rating.package = rating.class.slice(0, Math.max(rating.class.lastIndexOf("."), 0));
    rating.reasons.forEach(reason => addNote(fileBySpelling.get(reason.file), reason.line, reason.text));
}

/** The class that a line of a file falls in. */
function ratingAt(file, line) {
    return file.classes.reduce((a, b) => b.line <= line && (a.line > line || b.line > a.line) ? b : a,
                               file.classes[0]);
}

const testabilityLens = {
    title: "Testability",
    scale: ["Hard to test", "Easy"],
    shade(row) {
        const rating = ratingAt(row.file, row.line);
        const isQuiet = !row.file.notes.has(row.line);
        return rating ? {hue: rating.coverage, brightness: isQuiet ? 0.5 : 1, isQuiet} : null;
    },
};

function hardnessBadge(file, line, onlyIfHard = false) {
    const rating = ratingAt(file, line);
    if (!rating || (onlyIfHard && !isHard(rating))) {
        return null;
    }
    return h(isHard(rating) ? "span.badge.hard" : "span.badge",
             {title: "The branch coverage that generated tests would reach"},
             `${isHard(rating) ? "hard to test" : "testability"} · ${percent(rating.coverage)}`);
}

/** The numbers of the bugs that have a suspect in the class. */
function bugsIn(rating) {
    const isInside = ({element}) =>
        element.file === rating.source && ratingAt(element.file, element.line) === rating;
    return bugs.filter(bug => bug.suspects.some(isInside)).map(bug => bug.number);
}

function showPlace(spelling, line) {
    const rows = rowsOf(fileBySpelling.get(spelling));
    const row = rows.find(other => other.line >= line) ?? rows[0];
    view.set(row ? {lens: testabilityLens, row} : {lens: testabilityLens});
}

function gauge({coverage, low = coverage, high = coverage}) {
    const style = `--hue:${hueAt(coverage)};--low:${low};--high:${high};--share:${coverage}`;
    return [
        h(low < high ? "span.gauge.interval" : "span.gauge", {style, "data-share": coverage}),
        h("strong.share", percent(coverage))
    ];
}

function classRow(rating, open = false) {
    const suspected = bugsIn(rating);
    const summary =
        h("summary", {onclick: () => showPlace(rating.file, rating.line), title: rating.class},
          h("span.name", rating.class.slice(rating.package.length).replace(/^\./, "")),
          suspected.length > 0 && h("span.chip.first", `Bug ${suspected.join(", ")}`), gauge(rating));
    const reasonRow = reason => h("button.line", {onclick: () => showPlace(reason.file, reason.line)},
                                  h("span.what", h("span.prose", reason.text),
                                    h("span.place", `${baseName(reason.file)}:${reason.line}`)));
    const real =
        rating.real_coverage === undefined ? "" : ` Its tests reach ${percent(rating.real_coverage)}.`;
    return disclosure(
        ".rating", summary,
        () => [h("p.note",
                 `Level: ${rating.level}. Likely ${percent(rating.low)} to ${percent(rating.high)} of ` +
                     `${counted(rating.branches, "branch", "es")}.${real}`),
               rating.reasons.map(reasonRow),
    ],
        open);
}

function packageRow(summary) {
    const label = h("summary", h("span.name", summary.package || "(default package)"),
                    h("span.note", number(summary.classes)), gauge(summary));
    const members = () => pagedList(testability.classes.filter(rating => rating.package === summary.package),
                                    rating => classRow(rating));
    return disclosure(".rating", label, members, testability.packages.length === 1);
}

function levelsBar(levels) {
    const counts = Object.entries(levels);
    const colour = name =>
        ({style: `--hue:${hueAt(levelIndex(name) / 4)}`, "data-share": levelIndex(name) / 4});
    return [
        h("span.split.wide", counts.filter(pair => pair[1]).map(([name, count]) => {
            const stretch = h("i.level", colour(name));
            stretch.style.flexGrow = count;
            return stretch;
        })),
        h("p.keys",
          counts.map(([name, count]) => h("span", h("i.level", colour(name)), `${number(count)} ${name}`))),
    ];
}

function testabilityPanel() {
    const {project, classes, packages, cheapest_to_improve: cheapest = []} = testability;
    if (!classes.length) {
        return h("p.note", "No class here has code to test.");
    }
    const suspects = classes.filter(rating => bugsIn(rating).length);
    const byName = new Map(classes.map(rating => [rating.class, rating]));
    const section = (title, ratings) => ratings.length > 0 && [
        h("h3", title),
        pagedList(ratings, (rating, i) => classRow(rating, i === 0), 6),
    ];
    return [
        h(".lead", h("h2", `${percent(project.coverage)} testable`),
          h("p.note",
            `The branch coverage that generated tests would reach in ${
                counted(project.classes, "class", "es")}.`),
          levelsBar(project.levels)),
        section("Suspect and hard to test", suspects.filter(isHard)),
        section("Suspect", suspects.filter(rating => !isHard(rating))),
        section("Hardest classes", classes),
        section("Cheapest to improve", cheapest.map(rating => byName.get(rating.class))),
        h("h3", "By package"),
        pagedList(packages, packageRow),
    ];
}
