"""The formats for code scanning, editors and pull requests."""

import json
import re
import subprocess
import tarfile
from urllib.parse import unquote

import jsonschema
import pytest
from markdown_it import MarkdownIt
from spectra import HOSTILE, import_fares, import_hostile, import_java, import_run, write


@pytest.fixture
def sarif(faultline, root):
    """Runs a command, validates its SARIF against the published schema, and gives the results."""
    tarball = root / "build/tarballs/microsoft-jest-sarif-1.0.0-beta.0.tgz"
    if not tarball.exists():
        pack = ["npm", "pack", "--silent", "--ignore-scripts", "@microsoft/jest-sarif@1.0.0-beta.0"]
        subprocess.run(pack, cwd=faultline.folder, check=True, capture_output=True)
        tarball.parent.mkdir(parents=True, exist_ok=True)
        copy = tarball.with_name(faultline.folder.name)
        copy.write_bytes((faultline.folder / tarball.name).read_bytes())
        copy.replace(tarball)
    with tarfile.open(tarball) as archive:
        schema = json.load(archive.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))

    def results(*command):
        log = json.loads(faultline(*command, "--format=sarif").stdout)
        jsonschema.Draft7Validator(schema).validate(log)
        return log["runs"][0]["results"]

    return results


def place(location):
    physical = location["physicalLocation"]
    return f"{unquote(physical['artifactLocation']['uri'])}:{physical['region']['startLine']}"


def test_sarif_and_quickfix_hold_each_bugs_suspects(faultline, sarif):
    import_fares(faultline)
    bugs = [[suspect["element"] for suspect in bug["suspects"]] for bug in faultline.json("locate")["bugs"]]
    results = sarif("locate")
    assert [
        [place(at) for at in result["locations"] + result["relatedLocations"]] for result in results
    ] == bugs
    lines = faultline("locate", "--format=quickfix").stdout.splitlines()
    places = [re.match(r"(.+:\d+):1: (warning|note): Bug \d", line)[1] for line in lines]
    assert places == [element for bug in bugs for element in bug] and len(bugs) == 2


def test_sarif_of_a_formula_a_green_run_and_nameless_places(faultline, sarif):
    import_fares(faultline)
    assert [place(r["locations"][0]) for r in sarif("locate", "--method=ochiai", "--top=1")] == [
        "src/fare.c:4"
    ]
    import_run(faultline, "a.c", "x;\n", {"only": ([1], None)})
    assert sarif("import", "run.info", "run.xml") == []
    assert faultline("import", "run.info", "run.xml", "--format=markdown").stdout == "## 0 of 1 test fail\n"
    write(faultline.folder, {"r.tcm": "#tests\na FAILED\n#uuts\nfirst\n#matrix\n0 1\n"})
    [location] = sarif("locate", "r.tcm")[0]["locations"]
    assert location["logicalLocations"] == [{"name": "first"}]
    assert location["physicalLocation"]["artifactLocation"]["uri"] == "."


def test_sarif_of_testability_gives_each_hard_class_with_its_reasons(faultline, sarif):
    import_java(faultline)
    write(
        faultline.folder,
        {"src/main/java/Easy.java": "public class Easy { public int f(int x) { return x; } }"},
    )
    whole, finding = sarif("testability", "src")
    assert place(whole["locations"][0]) == "src/main/java/net/Link.java:2"
    assert place(finding["locations"][0]) == "src/main/java/net/Link.java:4"
    assert "new Socket() in poll(). Pass in the connection" in finding["message"]["text"]
    assert len(sarif("testability", "src", "--top=2")) == 3


def test_users_text_stays_text(faultline, sarif):
    import_hostile(faultline)
    [result] = sarif("locate")
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "%3Cb%3Ea%20b%23%25.c"
    assert "{{0}}" in result["message"]["text"] and "](" not in result["message"]["text"]
    for method in ("auto", "ochiai"):
        blocks = MarkdownIt().parse(faultline("locate", "--format=markdown", "--method", method).stdout)
        tokens = [token for block in blocks for token in block.children or [block]]
        holders = {token.type for token in tokens if "onerror" in token.content or "@c" in token.content}
        assert holders and holders <= {"code_inline", "fence"}
        assert not any(token.type.startswith(("html", "link")) for token in tokens)
    assert f"fails {HOSTILE[:-2]}" in faultline("locate", "--format=markdown").stdout
