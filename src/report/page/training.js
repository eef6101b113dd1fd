// The page of `faultline train`, from its JSON: the learners' scores, their errors and the analysis.

const training = part("training");

const SCORES = [
    ["accuracy", "Accuracy"],
    ["balanced_accuracy", "Balanced"],
    ["macro_f1", "Macro F1"],
    ["macro_auc", "AUC"],
    ["mae", "MAE"],
    ["r2", "R²"],
    ["spearman", "Spearman"],
];
const decimal = value => value === null ? "–" : value.toFixed(3);

function table(headings, rows) {
    return h("table", h("thead", h("tr", headings.map(text => h("th", text)))), h("tbody", rows));
}

function scoresTable() {
    const row = result => h(result.best ? "tr.best" : "tr", {title: result.settings},
                            h("th", `${result.learner} on ${result.data_set}`),
                            SCORES.map(([key]) => h("td", decimal(result[key]))));
    return table(["Learner", ...SCORES.map(score => score[1])], training.results.map(row));
}

function confusionTable({confusion}) {
    return table(["True \\ predicted", ...LEVELS], confusion.map((counts, level) => {
        const total = counts.reduce((a, b) => a + b) || 1;
        return h("tr", h("th", LEVELS[level]),
                 counts.map(count => h("td.cell", {style: `--share:${count / total}`}, number(count))));
    }));
}

function scatter(predictions) {
    const size = 640;
    const canvas =
        h("canvas.scatter",
          {width: size, height: size, role: "img", "aria-label": "Predicted against true coverage"});
    const context = canvas.getContext("2d");
    const at = share => 8 + share * (size - 16);
    context.strokeStyle = "#8888";
    context.moveTo(at(0), at(1));
    context.lineTo(at(1), at(0));
    context.stroke();
    context.fillStyle =
        `rgba(${PALETTES.safe[4]},${Math.min(Math.max(20 / Math.sqrt(predictions.length), 0.1), 0.8)})`;
    for (const {label, coverage} of predictions) {
        context.beginPath();
        context.arc(at(label), at(1 - coverage), 4, 0, 2 * Math.PI);
        context.fill();
    }
    return [
        canvas,
        h("p.note",
          "A dot for each held-out class: its true coverage across, and the predicted up, from 0 to 100%.")
    ];
}

function importanceTable(features) {
    const most = Math.max(features[0]?.permutation ?? 0, 1e-9);
    const row = feature =>
        h("tr", h("th", feature.name), h("td", feature.attribute), h("td", decimal(feature.correlation)),
          h("td.cell", {style: `--share:${Math.max(feature.permutation / most, 0)}`},
            feature.permutation.toFixed(4)));
    return table(["Feature", "Attribute", "Correlation", "Permutation importance"],
                 features.slice(0, 20).map(row));
}

function trainingPage() {
    const best = training.results.find(result => result.best);
    const box = (selector, title, ...content) => h(`section.box${selector}`, h("h3", title), content);
    // As an image, a figure can run nothing.
    const figure = ([name, svg]) =>
        box(".full", name.replaceAll("-", " "),
            h("img", {alt: name, src: `data:image/svg+xml,${encodeURIComponent(svg)}`}));
    return h(
        "main.document",
        h(".lead.full",
          h("h2", `${counted(training.classes, "class", "es")}, ${counted(training.features, "feature")}`),
          best &&
              h("p.note",
                `Tested on ${counted(best.tested, "held-out class", "es")}, in ` +
                    `${counted(training.tested_folds, "fold")} by ${training.split}.`)),
        best &&
            [
                box(".full", "Learners", scoresTable()),
                box("", `Levels, by ${best.learner} on ${best.data_set}`, confusionTable(best),
                    h("p.note", best.settings)),
                box("", "Predicted against true coverage", scatter(training.predictions)),
            ],
        training.analysis &&
            box(".full", "The features that matter most", importanceTable(training.analysis.features)),
        part("figures").map(figure));
}
