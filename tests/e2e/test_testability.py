"""`testability`, with the built-in model and with one that the user trains."""

import re
import shutil

import pytest
from spectra import write

LEVELS = ["very low", "low", "mean", "high", "very high"]


@pytest.fixture
def data(root):
    return root / "tests/data/testability"


def test_the_hard_class_comes_first_with_its_reason(faultline, data):
    report = faultline.json("testability", "shop", cwd=data)
    hard, easy = report["classes"]
    assert (hard["class"], easy["class"], easy["level"]) == ("shop.net.Client", "shop.Price", "very high")
    assert hard["coverage"] < 0.5
    assert hard["reasons"][0]["line"] == 13
    assert (hard["reasons"][0]["topic"], hard["first_line"], hard["last_line"]) == ("constructor", 9, 28)
    for rating in (hard, easy):
        assert 0 <= rating["low"] <= rating["coverage"] <= rating["high"] <= 1
        assert rating["level"] == LEVELS[sum(rating["coverage"] > bound for bound in (0.2, 0.4, 0.6, 0.8))]
    covered = sum(rating["coverage"] * rating["branches"] for rating in (hard, easy))
    assert report["project"]["coverage"] == pytest.approx(covered / report["project"]["branches"], abs=1e-4)
    assert [package["package"] for package in report["packages"]] == ["shop.net", "shop"]

    rows = faultline.csv("testability", "shop", cwd=data)
    assert [float(row["coverage"]) for row in rows] == [hard["coverage"], easy["coverage"]]
    assert "shop/net/Client.java:9" in faultline("testability", "shop", cwd=data).stdout


@pytest.mark.parametrize("name", ["Hazards.java", "Remedied.java", "hazards.py", "remedied.py"])
def test_worked_examples_of_findings(faultline, root, name):
    path = root / "tests/data/findings" / name
    ratings = faultline.json("testability", path)["classes"]
    expected = [
        (line, int(found[1]), found[2])
        for line, text in enumerate(path.read_text().splitlines(), 1)
        if (found := re.search(r"(?://|#) => (\d+) (.*)", text))
    ]
    reasons = [reason for rating in ratings for reason in rating["reasons"]]
    assert sorted((why["line"], why["branches"], why["text"]) for why in reasons) == expected
    assert len(ratings) > 5 and all(why["remedy"].endswith(".") for why in reasons)
    held = [rating["held"] for rating in ratings]
    assert held == sorted(held, reverse=True)


def test_python_has_findings_across_modules_and_no_prediction(faultline):
    files = {
        "shop/__init__.py": "from .clock import now\n",
        "shop/clock.py": "import time as t\ndef now():\n    return t.time()\n",
        "shop/till/__init__.py": "",
        "shop/till/sale.py": "from .. import now\nclass Sale:\n    def f(self):\n        return now() > 9\n",
        "tests/test_sale.py": "import time\ndef test_f():\n    time.sleep(1)\n",
        "env/pyvenv.cfg": "",
        "env/lib/other.py": "def g(): pass\n",
        "A.java": "class A {}",
    }
    write(faultline.folder, files)
    report = faultline.json("testability")
    assert [(each["class"], each["kind"], each["level"]) for each in report["classes"]] == [
        ("shop.till.sale.Sale", "class", None),
        ("shop.clock.now", "function", None),
        ("A", "class", "very high"),
    ]
    assert (
        report["classes"][0]["reasons"][0]["text"] == "calls now() in f(), which reads the clock (clock.py:3)"
    )
    assert faultline.json("testability", "shop")["project"]["coverage"] is None
    assert "%" not in faultline("testability", "shop").stdout


def test_python_is_read_however_it_was_saved(faultline):
    text = b"import time\n# caf\xe9\ndef due():\n\treturn time.time() > 9\n"
    forms = [text, b"\xef\xbb\xbf" + text, text.replace(b"\n", b"\r\n"), text.replace(b"\n", b"\r")]
    for number, form in enumerate(forms):
        (faultline.folder / f"m{number}.py").write_bytes(form)
    assert [each["reasons"][0]["line"] for each in faultline.json("testability")["classes"]] == [4] * 4


def test_branches_are_outcomes_of_conditions_and_methods_without_one(faultline):
    source = """
        class Loop { static int f(int[] all) { for (int n : all) { if (n > 0) return 1; } return 0; } }
        enum Sign { PLUS { int of(int n) { return n < 0 ? -n : n; } }; abstract int of(int n); }
        class Both { Both() {} boolean f(int n) { return n > 0 && n < 9; } int g() { return 1; } }
    """
    write(faultline.folder, {"A.java": source})
    found = {rating["class"]: rating["branches"] for rating in faultline.json("testability")["classes"]}
    assert found == {"Loop": 5, "Sign": 3, "Both": 6}


def test_findings_lead_the_order_whatever_a_generator_would_reach(faultline):
    given = "class Given { int f(Rates rates) { return rates.of().size() > 1 ? 1 : 0; } }"
    wired = "class Wired { int f() { return Math.random() > 0.5 ? 1 : 0; } }"
    write(faultline.folder, {"Given.java": given, "Wired.java": wired})
    first, second = faultline.json("testability")["classes"]
    assert (first["class"], first["held"], second["reasons"]) == ("Wired", 2, [])
    assert first["coverage"] > second["coverage"]
    assert "Pass in a Random or a Supplier" in faultline("testability").stdout.split("test generator")[0]


def test_a_mock_is_easy_and_an_object_of_reflection_is_not(faultline):
    body = "int f(int n) { int k = given.getModifiers(); if (k > 20) return 1; return n > 9 ? k : 0; } }"
    files = {
        "Rates.java": "interface Rates { int getModifiers(); }",
        "Mocked.java": "record Mocked(Rates given) {" + body,
        "Mirror.java": "record Mirror(java.lang.reflect.Field given) {" + body,
    }
    write(faultline.folder, files)
    coverage = {rating["class"]: rating["coverage"] for rating in faultline.json("testability")["classes"]}
    assert coverage["Mirror"] < 0.6 < 0.8 < coverage["Mocked"]


def test_a_field_is_set_whoever_writes_the_constructor(faultline):
    body = "int f(int n) { int k = name.length(); if (n > 20) return k; return n > 10 ? k + 1 : 0; } }"
    heads = {
        "Plain": "class Plain { private final String name; Plain(String name) { this.name = name; }",
        "Lombok": "@lombok.RequiredArgsConstructor class Lombok { private final String name;",
        "Data": "@Data class Data { private String name;",
        "Spring": 'class Spring { @Value("${name}") private String name;',
        "Jakarta": "class Jakarta { @Inject private String name;",
        "Rec": "record Rec(String name) {",
        "Unset": "class Unset { private String name;",
    }
    write(faultline.folder, {f"{name}.java": head + body for name, head in heads.items()})
    coverage = {rating["class"]: rating["coverage"] for rating in faultline.json("testability")["classes"]}
    assert coverage.pop("Unset") < coverage["Plain"] - 0.05
    assert all(value == pytest.approx(coverage["Plain"], abs=0.05) for value in coverage.values())


def test_the_gate_fails_on_any_class_below_the_level(faultline, data):
    assert "1 class is below" in faultline("testability", data, "--fail-under=High", status=1).stderr
    faultline("testability", data / "shop/Price.java", "--fail-under=very-high")
    assert "choose from" in faultline.error("testability", data, "--fail-under=great")


def test_real_coverage_shows_where_tests_are_cheap(faultline, data, tmp_path):
    (cheap,) = faultline.json("testability", data, "--jacoco", data / "jacoco.xml")["cheapest_to_improve"]
    assert (cheap["class"], cheap["real_coverage"]) == ("shop.Price", 0.125)
    (tmp_path / "other.xml").write_text("<report/>")
    assert "covers none" in faultline.error("testability", data, "--jacoco=other.xml")


@pytest.mark.parametrize("only", [[], ["--only=CSLOC"]])
def test_a_model_trained_on_sources_is_used(faultline, data, tmp_path, only):
    """Its labels say the opposite of the built-in model's."""
    labels = ["project,class,branch_coverage"]
    for project in range(6):
        shutil.copytree(data / "shop", tmp_path / f"p{project}")
        labels += [f"p{project},shop.Price,0.1", f"p{project},shop.net.Client,0.9"]
    (tmp_path / "labels.csv").write_text("\n".join(labels))
    projects = [f"p{project}" for project in range(6)]
    faultline(
        "train", *projects, "--labels=labels.csv", "--learner=tree", "--no-evaluation", "-o", "m", *only
    )
    rows = faultline.csv("testability", data, "--model=m")
    assert [(row["class"], row["coverage"]) for row in rows] == [
        ("shop.net.Client", "0.9"),
        ("shop.Price", "0.1"),
    ]


def test_an_unfit_model_is_refused(faultline, data, root, tmp_path):
    table = root / "fuzz/corpus/labels/table.csv"
    faultline("train", table, "--learner=tree", "--no-evaluation", "-o", "m")
    assert "needs the feature 'x'" in faultline.error("testability", data, "--model=m")
    (tmp_path / "m").write_bytes((tmp_path / "m").read_bytes()[:-1])
    assert "damaged" in faultline.error("testability", data, "--model=m")
    assert "a testability model is needed" in faultline.error(
        "testability", data, "--model", root / "models/ranking.model"
    )


def test_the_built_in_model_is_small(root):
    assert (root / "models/testability.model").stat().st_size < 3_000_000
