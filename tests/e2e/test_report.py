"""The HTML page, in headless Chromium."""

import random

import pytest
from playwright.sync_api import expect
from runs import write_files
from spectra import FARES, HOSTILE, import_fares, import_hostile, import_java, import_run, lcov, write

RED, BLUE, GREEN = "226,54,40", "52,124,210", "44,170,84"


@pytest.fixture
def show(chromium, faultline):
    """Writes a page and opens it offline. It may load nothing else, and raise no error."""
    page = chromium.new_page(offline=True, viewport={"width": 1400, "height": 900})
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on(
        "request", lambda request: request.url.startswith(("file:", "data:")) or problems.append(request.url)
    )

    def open_page(*command):
        path = faultline.folder / "page.html"
        path.write_text(faultline(*(command or ["report"])).stdout)
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        return page

    yield open_page
    page.close()
    assert problems == []


def row(page, line):
    return page.locator(".code .row").nth(line - 1)


def shade(page, line):
    return tuple(row(page, line).evaluate("r => ['--hue', '--bright'].map(p => r.style.getPropertyValue(p))"))


def tab(page, name):
    page.get_by_role("tab", name=name).click()
    return page.get_by_role("tabpanel", name=name)


def test_it_opens_on_the_bugs_in_tarantulas_colours(faultline, show):
    import_fares(faultline)
    page = show()
    bugs = faultline.json("locate")["bugs"]
    places = [bug["suspects"][0]["element"].removeprefix("src/") for bug in bugs]
    assert page.locator(".card .title strong").all_inner_texts() == places and len(places) == 2
    expect(page.locator(".row.current .number")).to_have_text(places[0].split(":")[1])
    assert page.locator(".code .row code").all_text_contents() == FARES.splitlines()
    assert [shade(page, line) for line in (1, 2, 4, 6)] == [
        ("", ""),
        ("184,188,158", "1.000"),
        (RED, f"{12 / 18:.3f}"),
        (RED, f"{6 / 18:.3f}"),
    ]
    expect(page.locator(".map .pin")).to_have_count(2)


def test_a_rule_or_a_branch_of_the_tree_recolours_the_source(faultline, show):
    import_fares(faultline)
    page = show()
    before = page.locator(".map canvas").evaluate("canvas => canvas.toDataURL()")
    rules = tab(page, "Rules")
    rules.locator(".head", has_text="zone = outer").click()
    assert (shade(page, 4), shade(page, 6)) == ((RED, "1.000"), ("", ""))
    assert page.locator(".map canvas").evaluate("canvas => canvas.toDataURL()") != before
    rules.get_by_role("button", name="Tree").click()
    rules.locator("button.branch", has_text="6 of 6 fail").click()
    assert (shade(page, 4), shade(page, 6)) == (("", ""), (RED, "1.000"))
    rules.locator("button.branch", has_text="0 of 20 fail").click()
    assert shade(page, 2) == (BLUE, "1.000")


def test_a_line_lists_the_tests_that_run_it(faultline, show):
    draw = random.Random(1)
    shares = [0.002, 0.02, 0.5, 0.98, 1]
    tests = {
        f"t{i}": (
            [line for line, share in enumerate(shares, 1) if draw.random() < share],
            "no" if i % 7 == 0 else None,
        )
        for i in range(600)
    }
    import_run(faultline, "a.c", "x;\n" * 5, tests)
    page = show()
    for line in range(1, 6):
        row(page, line).click()
        page.evaluate(
            "for (let more; more = document.querySelector('.details .more:not([hidden])');) more.click()"
        )
        for column, failing in enumerate([True, False]):
            listed = page.locator(".details .column").nth(column).locator(".name").all_text_contents()
            assert listed == [
                name for name, (lines, why) in tests.items() if line in lines and bool(why) == failing
            ]


def test_keys(faultline, show):
    import_fares(faultline)
    page = show()
    current = page.locator(".row.current .number")
    first = current.inner_text()
    page.keyboard.press("n")
    expect(page.locator(".card.chosen .pin")).to_have_text("2")
    assert current.inner_text() != first
    row(page, 4).click()
    page.keyboard.press("ArrowDown")
    expect(page.locator(".details strong")).to_have_text("fare.c:5")
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.keyboard.press("t")
    assert page.evaluate(background) != light
    page.keyboard.type("/100 / 0")
    expect(page.get_by_role("tabpanel").locator(".place")).to_have_text(["fare.c:6"])
    page.keyboard.press("Escape")
    page.keyboard.press("c")
    assert GREEN in page.evaluate("document.documentElement.style.getPropertyValue('--pass')")


def test_the_gutter_and_the_pane_count_the_same_tests(faultline, show):
    tests = {
        "a1": ([1, 2], "no"),
        "a2": ([1, 2], "no"),
        "b": ([1, 3], "no"),
        "good": ([1], None),
        "too": ([1], None),
    }
    import_run(faultline, "a.c", "x;\n" * 3, tests)
    page = show()
    page.locator(".card .head", has_text="a.c:2").click()
    row(page, 1).click()
    assert row(page, 1).locator(".tally").all_text_contents() == ["2", "2"]
    expect(page.locator(".details h3")).to_contain_text(["2 of 2 failing tests", "2 of 2 passing tests"])


def test_one_test_colours_only_the_lines_that_it_runs(faultline, show):
    write(
        faultline.folder,
        {"a.c": "x;\ny;\n", "b.c": "z;\n", "r.csv": "test,outcome\nbad,fail\nnear,pass\nfar,pass\n"},
    )
    write(
        faultline.folder,
        {"c.info": lcov("a.c", [1], "bad") + lcov("a.c", [2], "near") + lcov("b.c", [1], "far")},
    )
    faultline("import", "c.info", "r.csv")
    page = show()
    panel = tab(page, "Tests")
    for name, file, shades in [
        ("bad", "a.c", [RED, ""]),
        ("far", "b.c", [BLUE]),
        ("near", "a.c", ["", BLUE]),
    ]:
        test = panel.locator(".test", has_text=name)
        test.locator("summary").first.click()
        test.get_by_role("button", name="Colour by this test").click()
        expect(page.locator(".details strong")).to_contain_text(file)
        assert [shade(page, line + 1)[0] for line in range(len(shades))] == shades


def test_lists_mark_page_and_search(faultline, show):
    tests = {f"t{i}": ([1, 2, 3][: i % 3 + 1], "no") for i in range(146)}
    import_run(faultline, "a.c", "one;\ntwo;\nthree;\n", {**tests, "good": ([3], None)})
    page = show()
    card = page.locator(".card.chosen")
    card.get_by_role("button", name="Show the other 143").click()
    expect(card.locator(".test")).to_have_count(146)
    page.keyboard.press("j")
    marked = page.locator(".line[aria-current] .place")
    second = faultline.csv("locate")[1]["element"]
    expect(marked).to_have_text(second)
    expect(page.locator(".details strong")).to_have_text(second)
    page.keyboard.type("/three ")
    expect(page.get_by_role("tabpanel").locator(".place")).to_have_text(["a.c:3"])


def test_choosing_an_open_branch_leaves_it_open(faultline, show):
    import_fares(faultline)
    rules = tab(show(), "Rules")
    rules.get_by_role("button", name="Tree").click()
    branch = rules.locator("details.node").first
    branch.locator("summary").first.click()
    expect(branch).to_have_attribute("open", "true")
    branch.locator("summary").first.click()
    assert branch.get_attribute("open") is None


def test_a_failure_is_shown_whole(faultline, show):
    steps = "".join(f"def step{i}(n):\n    return step{i + 1}(n)\n" for i in range(7))
    name = "test_" + "with_a_long_name_" * 5
    files = {"steps.py": steps + "def step7(n):\n    return 1 / n\n"}
    write_files(
        faultline.folder, {**files, "test_it.py": f"import steps\ndef {name}():\n    steps.step0(0)\n"}
    )
    faultline("run", "--budget=0")
    page = show()
    card = page.locator(".card.chosen")
    stack = card.locator(".field", has_text="Stack")
    stack.get_by_role("button", name="Show the other 3").click()
    calls = [f"steps.py:{2 * i + 2} in step{i}" for i in range(7, -1, -1)]
    expect(stack.locator(".place")).to_have_text([*calls, f"test_it.py:3 in {name}"])
    rerun = card.locator(".command code")
    assert name in rerun.inner_text() and rerun.evaluate("code => code.scrollWidth <= code.clientWidth")
    card.get_by_role("button", name="Copy").click()
    row(page, 2).locator(".number").click()
    expect(page.locator(".details strong")).to_have_text("steps.py:2")
    stack.locator(".line").last.click()
    expect(page.locator(".row.current code")).to_have_text("steps.step0(0)")


def test_a_bugs_badge_is_that_of_the_class_at_its_line(faultline, show):
    import_java(faultline, before="class Easy { int one() { return 1; } } ")
    ratings = {rating["class"]: rating for rating in faultline.json("testability")["classes"]}
    expect(show().locator(".card .badge.hard")).to_contain_text(
        f"{round(100 * ratings['net.Link']['coverage'])}%"
    )


def test_markup_stays_text(faultline, show):
    import_hostile(faultline)
    page = show()
    for name in ("Ranking", "Tests", "Bugs"):
        tab(page, name)
    expect(page.locator(".card .test .name")).to_have_text(f"fails {HOSTILE}")
    assert page.locator(".card pre").text_content() == f"{HOSTILE}\nsecond line"
    assert row(page, 2).locator("code").text_content() == f"second(); // {HOSTILE}"
    expect(page.locator("select")).to_have_text("<b>a b#%.c")
    expect(page.locator("img, b")).to_have_count(0)


def test_a_green_run_and_one_without_source(faultline, show):
    import_run(faultline, "a.c", "x;\n", {"only": ([1], None)})
    expect(show().locator(".lead h2")).to_have_text("No test fails")
    write(
        faultline.folder,
        {"r.tcm": "#tests\na FAILED\nb PASSED\n#uuts\nfirst\nsecond\n#matrix\n0 1 1 1\n0 1\n"},
    )
    page = show("report", "r.tcm", "--method=ochiai")
    expect(page.locator(".row.current code")).to_have_text("second")


def test_a_large_run_makes_a_small_page(faultline, show, shared):
    page = show("report", shared / "faults/space/space-15f-full")
    assert (faultline.folder / "page.html").stat().st_size < 5_000_000
    expect(page.locator(".verdict")).to_have_text("6,266 of 13,551 tests fail")
    counts = page.locator(".row.current .tally").all_text_contents()
    expect(page.locator(".details h3")).to_contain_text([f"{count or 0} of " for count in counts])


def test_a_java_run_marks_what_is_both_suspect_and_hard_to_test(faultline, show):
    import_java(faultline)
    [rating] = faultline.json("testability")["classes"]
    page = show()
    expect(page.locator(".card .badge.hard")).to_contain_text(f"{round(100 * rating['coverage'])}%")
    panel = tab(page, "Testability")
    expect(panel.locator("h3").first).to_have_text("Suspect and hard to test")
    expect(panel.locator(".rating .chip").first).to_have_text("Bug 1")
    reason = rating["reasons"][0]
    panel.locator(".line", has_text=reason["text"]).first.click()
    expect(page.locator(".row.current .number")).to_have_text(str(reason["line"]))


def test_the_page_of_testability(faultline, show):
    import_java(faultline)
    page = show("testability", "--format=html")
    expect(page.locator("select")).to_contain_text("Link.java")
    expect(page.locator(".row.current .chip.reason")).not_to_have_count(0)
    expect(page.locator(".rating .name", has_text="net").first).to_be_visible()


def test_the_page_of_train(faultline, show):
    draw = random.Random(1)
    rows = [(i, draw.random(), draw.random()) for i in range(150)]
    table = "".join(f"p{i % 5},C{i},{a},{a},{b},{a * b}\n" for i, a, b in rows)
    write(faultline.folder, {"t.csv": "project,class,branch_coverage,<b>size</script>,noise,both\n" + table})
    options = ["train", "t.csv", "--learner=tree", "--analyse", "--no-intervals"]
    [result] = faultline.json(*options)["results"]
    page = show(*options, "--format=html")
    expect(page.locator("tr.best td").first).to_have_text(f"{result['accuracy']:.3f}")
    expect(page.locator("th", has_text="<b>size</script>")).to_be_visible()
    page.wait_for_load_state()
    widths = page.locator("img").evaluate_all("images => images.map(image => image.naturalWidth)")
    assert widths and all(widths)


def test_only_a_page_is_replaced(faultline):
    import_fares(faultline)
    faultline("report", "-o", "page.html")
    faultline("report", "-o", "page.html")
    assert "does not end in .html" in faultline.error("report", "-o", "src/fare.c")
    assert (faultline.folder / "src/fare.c").read_text() == FARES
    assert "cannot write" in faultline.error("report", "-o", "/dev/full")
