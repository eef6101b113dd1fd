"""`report` on the largest reference run, and the time until Chromium can use the page."""

import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

from harness import FAULTLINE, Comparison, Timing, measure, scratch, shared
from playwright.sync_api import Browser, sync_playwright

PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"


def time_to_use(browser: Browser, path: Path) -> Timing:
    """From the start of navigation to the first frame after the page is ready."""
    times = []
    for _ in range(5):
        page = browser.new_page()
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        times.append(page.evaluate(PAINTED) / 1000)
        page.close()
    return Timing(statistics.median(times))


def run() -> Iterator[Comparison]:
    case = shared("faults/space/space-15f-full")
    page, empty = scratch("report") / "space.html", scratch("report") / "empty.html"
    empty.write_text("<!DOCTYPE html><body data-ready>.")
    yield Comparison(
        "`report` on space-15f-full",
        measure([FAULTLINE, "report", case, "-o", page]),
        "`locate` on it",
        measure([FAULTLINE, "locate", case]),
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        job = f"Opening that page ({page.stat().st_size / 1e6:.1f} MB) in Chromium"
        yield Comparison(job, time_to_use(browser, page), "an empty page", time_to_use(browser, empty))
