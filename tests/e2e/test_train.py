"""`train`, against scikit-learn and SciPy, and by what an honest evaluation must show."""

import os
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.stats import spearmanr
from sklearn import metrics
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

ROWS = 400
QUICK = ["--grid=rounds=8", "--grid=trees=4", "--grid=layers=8", "--grid=epochs=3", "--grid=depth=0"]


def levels(coverage):
    return np.digitize(coverage, [0.2, 0.4, 0.6, 0.8], right=True)


def write_table(path, features, labels, names=None):
    names = names or [f"f{i}" for i in range(features.shape[1])]
    lines = [",".join(["project", "class", "branch_coverage", *names])]
    lines += [
        ",".join(map(str, [f"p{i % 10}", f"a.C{i}", labels[i], *row])) for i, row in enumerate(features)
    ]
    path.write_text("\n".join(lines))


@pytest.fixture
def table(tmp_path):
    """Writes t.csv, whose coverage follows the first two of seven features, and returns the numbers."""
    random = np.random.default_rng(1)
    features = random.integers(0, 100, (ROWS, 7))
    features[:, 2] = features[:, 3] + random.integers(0, 20, ROWS)
    signal = (2 * features[:, 0] + features[:, 1]) / 240 - 0.1
    labels = np.clip(signal + random.normal(0, 0.07, ROWS), 0, 1).round(5)
    write_table(tmp_path / "t.csv", features, labels)
    return features, labels


def column(report, key):
    return np.array([row[key] for row in report["predictions"]])


def test_scores_are_scikit_learns(faultline, table):
    report = faultline.json(
        "train",
        "t.csv",
        "--learner=mlp",
        "--classify",
        "--no-intervals",
        "--grid=layers=16",
        "--grid=epochs=30",
        "--grid=rate=0.03",
    )
    (result,) = report["results"]
    labels, values = table[1], column(report, "coverage").round(4)
    truth, said = levels(labels), levels(values)
    assert result["confusion"] == metrics.confusion_matrix(truth, said).tolist()
    expected = {
        "accuracy": metrics.accuracy_score(truth, said),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, said),
        "macro_f1": metrics.f1_score(truth, said, average="macro"),
        "macro_auc": metrics.roc_auc_score(truth, column(report, "chances"), multi_class="ovr"),
        "mae": metrics.mean_absolute_error(labels, values),
        "r2": metrics.r2_score(labels, values),
        "spearman": spearmanr(labels, values).statistic,
    }
    assert {key: result[key] for key in expected} == pytest.approx(expected, abs=1e-4)
    assert result["r2"] > 0.8


@pytest.mark.parametrize(
    ("options", "oracle"),
    [
        (
            ["--learner=tree", "--grid=criterion=entropy", "--grid=weights=balanced"],
            DecisionTreeClassifier(criterion="entropy", class_weight="balanced", max_depth=2),
        ),
        (
            ["--learner=boosted-tree", "--grid=rounds=10"],
            AdaBoostClassifier(DecisionTreeClassifier(max_depth=2), n_estimators=10),
        ),
    ],
)
def test_trees_predict_as_scikit_learns(faultline, table, options, oracle):
    features, labels = table
    report = faultline.json("train", "t.csv", "--classify", "--no-intervals", "--grid=depth=2", *options)
    folds, said = column(report, "fold"), levels(column(report, "coverage").round(4))
    for fold in range(1, 6):
        oracle.set_params(random_state=0).fit(features[folds != fold], levels(labels[folds != fold]))
        assert (oracle.predict(features[folds == fold]) == said[folds == fold]).mean() > 0.97


def test_the_search_finds_the_better_setting_and_the_interval_holds(faultline, table):
    report = faultline.json("train", "t.csv", "--grid=rounds=1,25", "--grid=rate=0.2", "--grid=features=1")
    (result,) = report["results"]
    assert "rounds=25" in result["settings"] and result["r2"] > 0.85
    assert 0.75 < result["interval_share"] < 0.88
    assert len(set(zip(column(report, "project"), column(report, "fold")))) == 10


def test_no_step_sees_the_labels_of_the_test_fold(faultline, table, tmp_path):
    features, labels = table
    options = ["--holdout", "--smoteenn", "--drop-outliers", "--data-set=DS4", "--learner=tree"]
    before = faultline.json("train", "t.csv", *options)
    tested = [int(name[3:]) for name in column(before, "class")]
    labels[tested] = 1 - labels[tested]
    write_table(tmp_path / "t.csv", features, labels)
    after = faultline.json("train", "t.csv", *options)
    for key in ("coverage", "low", "high"):
        assert column(before, key).tolist() == column(after, key).tolist()
    assert before["results"][0]["r2"] > 0.7 > 0 > after["results"][0]["r2"]


def test_the_papers_table_finds_nothing_in_shuffled_labels(faultline, table, tmp_path):
    write_table(tmp_path / "t.csv", table[0], np.random.default_rng(2).permutation(table[1]))
    rows = faultline.csv("train", "t.csv", "--paper", *QUICK)
    assert len({(row["learner"], row["data_set"]) for row in rows}) == 20
    assert all(row["tested"] == "80" and float(row["accuracy"]) < 0.4 for row in rows)


def test_the_seed_alone_decides_the_model(faultline, table, tmp_path):
    def model(seed, threads):
        environment = {**os.environ, "OMP_NUM_THREADS": str(threads)}
        faultline(
            "train",
            "t.csv",
            "--no-evaluation",
            "-o",
            "m",
            "--grid=rounds=5",
            f"--seed={seed}",
            env=environment,
        )
        return (tmp_path / "m").read_bytes()

    assert model(1, 1) == model(1, 3) != model(2, 1)


def test_the_analysis_finds_the_signal_and_clusters_as_scipy(faultline, table, tmp_path):
    features, labels = table
    names = ["CSLOC", "<b>&", "twin1", "twin2", "x", "y", "z"]
    write_table(tmp_path / "t.csv", features, labels, names)
    options = ["--learner=forest", "--grid=trees=8", "--grid=depth=0", "--holdout", "--no-intervals"]
    analysis = faultline.json("train", "t.csv", *options, "--figures=out")["analysis"]
    ranked = {feature["name"]: feature for feature in analysis["features"]}
    assert list(ranked)[:2] == names[:2] and ranked["CSLOC"]["attribute"] == "size"
    assert ranked["CSLOC"]["impurity"] > 0.4 and ranked["twin1"]["cluster"] == ranked["twin2"]["cluster"]
    assert sum(feature["represents_cluster"] for feature in ranked.values()) == 5
    assert ranked["CSLOC"]["correlation"] == pytest.approx(
        np.corrcoef(features[:, 0], labels)[0, 1], abs=1e-5
    )
    expected = np.corrcoef(features[:, [names.index(name) for name in ranked]].T)
    assert np.allclose(analysis["correlations"], expected, atol=1e-5)
    merges = [[merge["left"], merge["right"], merge["distance"]] for merge in analysis["merges"]]
    assert np.allclose(merges, linkage(1 - abs(expected[np.triu_indices(7, 1)]), "average")[:, :3], atol=1e-5)
    texts = {
        path.stem: "".join(ElementTree.parse(path).getroot().itertext())
        for path in (tmp_path / "out").iterdir()
    }
    assert len(texts) == 5 and "<b>&" in texts["dendrogram"] and "size (1)" in texts["attributes"]


def test_outcomes_of_testing_are_no_features(faultline, table, tmp_path):
    write_table(
        tmp_path / "t.csv", table[0], table[1], ["Label_X", "LineCoverage", "Tests", "line", "a", "b", "c"]
    )
    rows = faultline.csv("train", "t.csv", "--print-table", "--ignore=B*")
    assert list(rows[0]) == ["project", "class", "branch_coverage", "a", "c"]


def test_a_file_of_folds_is_followed(faultline, table, tmp_path):
    (tmp_path / "folds.csv").write_text("project,fold\np0,a\np3,b\np4,a\n")
    report = faultline.json("train", "t.csv", "--learner=tree", "--folds=folds.csv")
    assert set(zip(column(report, "project"), column(report, "fold"))) == {("p0", 1), ("p3", 2), ("p4", 1)}


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--learner=svm", "choose from"),
        ("--learner=boosted-tree", "add --classify"),
        ("--grid=trees=5", "no such setting"),
        ("--grid=rounds=0", "from 1 to"),
        ("--folds=1", "from 2 to"),
        ("--only=nothing", "no numeric feature"),
        ("--output=t.csv", "left alone"),
    ],
)
def test_mistakes_are_named(faultline, table, option, cause):
    assert cause in faultline.error("train", "t.csv", option)
