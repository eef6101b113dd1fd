// Findings with their remedies, and predicted coverage, from the JSON of `faultline testability`.

const testability = part("testability");
const LEVELS = ["very low", "low", "mean", "high", "very high"];
const levelIndex = name => LEVELS.indexOf(name.toLowerCase().replace(/[-_]/, " "));
const isPredicted = ({coverage}) => coverage !== null;
const freeShare = ({held, branches}) => 1 - held / Math.max(branches, 1);

/** Findings hold up half of its branches, or generated tests would reach few. */
const isHard = rating => freeShare(rating) <= 0.5 || (isPredicted(rating) && levelIndex(rating.level) <= 1);

/** The first classes of a list show their findings at once. */
const OPEN_CLASSES = 10;

for (const rating of testability?.classes ?? []) {
    rating.source = fileBySpelling.get(rating.file);
    rating.source.classes.push(rating);
    // Beside the code there is room for a word. The panel has the sentence.
    rating.reasons.forEach(reason => addNote(rating.source, reason.line, reason.topic));
}

/** The class or function whose declaration spans a line; of several, the one that starts last. */
function ratingAt(file, line) {
    return file.classes.filter(rating => rating.first_line <= line && line <= rating.last_line)
        .sort((a, b) => b.first_line - a.first_line || b.last_line - a.last_line)[0];
}

const testabilityLens = {
    title: "Testability",
    scale: ["Hard to test", "Easy"],
    shade(row) {
        const rating = ratingAt(row.file, row.line);
        const isQuiet = !row.file.notes.has(row.line);
        return rating ? {hue: isQuiet ? freeShare(rating) : 0, brightness: isQuiet ? 0.5 : 1, isQuiet} : null;
    },
};

const heldUp = ({held, branches}) => `${number(held)} of ${counted(branches, "branch", "es")} held up`;

function hardnessBadge(file, line, onlyIfHard = false) {
    const rating = ratingAt(file, line);
    if (!rating || (onlyIfHard && !isHard(rating))) {
        return null;
    }
    const title = heldUp(rating) +
        (isPredicted(rating) ? `; generated tests would reach ${percent(rating.coverage)}` : "");
    const figure = isPredicted(rating) && levelIndex(rating.level) <= 1 ||
            !rating.reasons.length && isPredicted(rating) ?
        percent(rating.coverage) :
        counted(rating.reasons.length, "finding");
    return h(isHard(rating) ? "span.badge.hard" : "span.badge", {title},
             `${isHard(rating) ? "hard to test" : "testability"} · ${figure}`);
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

function reasonRow(reason) {
    const gain = reason.branches ? ` Frees ${counted(reason.branches, "branch", "es")}.` : "";
    return h("button.line", {onclick: () => showPlace(reason.file, reason.line)},
             h("span.what", h("span.prose", reason.text), h("span.prose.note.remedy", reason.remedy + gain),
               h("span.place", `${baseName(reason.file)}:${reason.line}`)));
}

function predictionNote(rating) {
    const limit = rating.generator_limit ? `, held back most by ${rating.generator_limit}` : "";
    const real =
        rating.real_coverage === undefined ? "" : ` Its tests reach ${percent(rating.real_coverage)}.`;
    return h("p.note",
             `Generated tests would reach ${percent(rating.coverage)} (likely ${percent(rating.low)} to ` +
                 `${percent(rating.high)})${limit}.${real}`);
}

const findingsNote = summary =>
    h("span.note", {title: heldUp(summary)}, `${number(summary.held)}/${number(summary.branches)}`);

function classRow(rating, open = false, figure = findingsNote) {
    const suspected = bugsIn(rating);
    const name = rating.kind === "module" ? rating.package :
                                            rating.class.slice(rating.package.length).replace(/^\./, "");
    const summary =
        h("summary", {onclick: () => showPlace(rating.file, rating.line), title: rating.class},
          h("span.name", name), suspected.length > 0 && h("span.chip.first", `Bug ${suspected.join(", ")}`),
          figure(rating));
    const content =
        () => [rating.reasons.length ? pagedList(rating.reasons, reasonRow, 5) : h("p.note", "No findings."),
               isPredicted(rating) && predictionNote(rating)];
    return disclosure(".rating", summary, content, open);
}

function packageRow(summary) {
    const label = h("summary", h("span.name", summary.package || "(default package)"), findingsNote(summary));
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

function predictionSections({project, classes, cheapest_to_improve: cheapest = []}) {
    const byName = new Map(classes.map(rating => [rating.class, rating]));
    const list = ratings => pagedList(ratings, rating => classRow(rating, false, gauge), 10);
    return [
        cheapest.length > 0 &&
            [h("h3", "Cheapest to improve"), list(cheapest.map(rating => byName.get(rating.class)))],
        h("h3", "Hardest for a test generator"),
        h("p.note", `Generated tests would reach ${percent(project.coverage)} of the branches in Java.`),
        levelsBar(project.levels),
        list(classes.filter(isPredicted).sort((a, b) => a.coverage - b.coverage)),
    ];
}

function testabilityPanel() {
    const {project, classes, packages, since} = testability;
    if (!classes.length) {
        return h("p.note",
                 since ? `Nothing is harder to test than at ${since}.` : "No class here has code to test.");
    }
    const suspects = classes.filter(rating => bugsIn(rating).length);
    const section = (title, ratings) => ratings.length > 0 && [
        h("h3", title),
        pagedList(ratings, (rating, i) => classRow(rating, i === 0)),
    ];
    const text = rating => [rating.class, rating.file,
                            ...rating.reasons.map(reason => `${reason.topic} ${reason.text}`)]
                               .join(" ");
    return [
        h(".lead", h("h2", counted(project.findings, "finding")),
          h("p.note", `What a test can neither pass in nor mock: ${heldUp(project)}.`)),
        section("Suspect and hard to test", suspects.filter(isHard)),
        section("Suspect", suspects.filter(rating => !isHard(rating))),
        h("h3", since ? `Harder to test than at ${since}` : "Hardest to test"),
        searchableList("Find a class, file or finding", classes, text,
                       (rating, i) => classRow(rating, i < OPEN_CLASSES && rating.reasons.length > 0)),
        isPredicted(project) && predictionSections(testability),
        h("h3", "By package"),
        pagedList(packages, packageRow),
    ];
}
