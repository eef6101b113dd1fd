"""The page of `testability`: its findings, its search, and the class at a line."""

from playwright.sync_api import expect
from spectra import write
from test_report import show  # noqa: F401


def test_the_page_leads_with_findings_and_finds_any_class(faultline, show):  # noqa: F811
    wired = f"class Wired {{\n    boolean f() {{ {' ' * 300}return Math.random() > 0.5; }}\n}}\n\n"
    plain = "".join(f"class Plain{i} {{ int f() {{ return {i}; }} }}\n" for i in range(300))
    write(
        faultline.folder, {"A.java": wired + plain, "job.py": "import time\ndef due():\n    time.sleep(1)\n"}
    )
    page = show("testability", "--format=html")
    expect(page.locator(".lead h2")).to_have_text("2 findings")
    expect(page.locator(".remedy").first).to_contain_text("can fix the values. Frees 2 branches.")
    expect(page.locator(".row.current .chip.reason")).to_be_in_viewport(ratio=1)
    expect(page.locator(".badge.hard")).to_have_text("hard to test · 1 finding")
    page.locator(".code .row .number").nth(3).click()
    expect(page.locator(".badge")).to_have_count(0)

    results = page.locator(".search + div .rating .name")
    page.locator(".search").fill("plain299 ")
    expect(results).to_have_text(["Plain299"])
    page.locator(".search").fill("clock")
    expect(results).to_have_text(["due"])
