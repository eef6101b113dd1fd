"""What browsers differ in: the page's address, its history and narrow windows, in Chromium and Firefox.

Playwright cannot drive the system's Firefox, so each browser has a small adapter.
"""

import os
import shutil
import time

import pytest
from marionette_driver.marionette import Marionette
from spectra import import_fares

VIEW = """["[aria-selected=true]", ".lenses [aria-pressed=true]", ".current .number", ".card.chosen .pin"]
    .map(selector => document.querySelector(selector)?.firstChild?.textContent)"""


class Chromium:
    def __init__(self, browser):
        self.page = browser.new_page()
        self.goto, self.reload, self.evaluate = self.page.goto, self.page.reload, self.page.evaluate
        self.back, self.close = self.page.go_back, self.page.close

    def click(self, selector):
        self.page.locator(selector).first.click()

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})


class Firefox:
    def __init__(self, folder):
        program = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
        self.driver = Marionette(bin=program, headless=True, port=0, gecko_log=str(folder / "firefox.log"))
        self.driver.start_session()
        self.goto, self.reload, self.back = self.driver.navigate, self.driver.refresh, self.driver.go_back
        self.close = self.driver.cleanup

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def click(self, selector):
        self.driver.find_element("css selector", selector).click()

    def resize(self, width, height):
        self.driver.set_window_rect(width=width, height=height)


def wait_for(browser, expression, expected):
    deadline = time.monotonic() + 30
    while (found := browser.evaluate(expression)) != expected and time.monotonic() < deadline:
        time.sleep(0.02)
    assert found == expected


@pytest.fixture(params=["chromium", "firefox"])
def browser(request, tmp_path):
    is_firefox = request.param == "firefox"
    adapter = Firefox(tmp_path) if is_firefox else Chromium(request.getfixturevalue("chromium"))
    yield adapter
    adapter.close()


def test_links_reload_back_and_narrow_windows(faultline, browser):
    import_fares(faultline)
    faultline("report", "-o", "page.html")
    page = (faultline.folder / "page.html").as_uri()
    one, two = (bug["suspects"][0]["element"].split(":")[1] for bug in faultline.json("locate")["bugs"])
    first, second, third = (
        ["Bugs", "All tests", one, "1"],
        ["Bugs", "Bug 2", two, "2"],
        ["Bugs", "Bug 2", "3", "2"],
    )
    browser.resize(1400, 900)
    browser.goto(page)
    wait_for(browser, VIEW, first)
    browser.click(".card:nth-child(2) .head")
    wait_for(browser, VIEW, second)
    browser.click(".code .row:nth-child(3) .number")
    wait_for(browser, VIEW, third)
    link = browser.evaluate("location.href")
    browser.reload()
    wait_for(browser, VIEW, third)
    for earlier in (second, first):
        browser.back()
        wait_for(browser, VIEW, earlier)

    rule = page + "#tab=Rules&by=rule:2&file=src/fare.c&line=5"
    stale = page + "#tab=No&by=bug:9&file=gone.c&line=x"
    for address, view in [(link, third), (rule, ["Rules", "Rule 2", "5", "2"]), (stale, first)]:
        browser.goto("about:blank")
        browser.goto(address)
        wait_for(browser, VIEW, view)

    browser.resize(960, 700)
    wait_for(browser, "innerWidth <= 960", True)
    # The gutter takes 150 pixels, and a character 7.5.
    assert browser.evaluate("document.querySelector('.code').clientWidth") > 150 + 64 * 7.5
    browser.resize(720, 500)
    wait_for(browser, "innerWidth <= 720", True)
    browser.click(".card.chosen .suspects .line")
    box = "document.querySelector('.current').getBoundingClientRect()"
    wait_for(browser, f"{box}.top >= 0 && {box}.bottom <= innerHeight", True)
