"""The Chromium on PATH, driven by Playwright."""

import contextlib
import os
import shutil

import pytest

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
# The headless shell is the same engine without a window's own pages, and opens a tab in half the time.
_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")
# Without these, Chromium calls home at every start.
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_BROKEN_WORDS = """() => {
    const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    const broken = [];
    while (texts.nextNode()) for (const word of texts.currentNode.data.matchAll(/[A-Za-z]+/g)) {
        const range = new Range();
        range.setStart(texts.currentNode, word.index);
        range.setEnd(texts.currentNode, word.index + word[0].length);
        if (range.getClientRects().length > 1) broken.push(word[0]);
    }
    return broken;
}"""


@contextlib.contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with (
        sync_playwright() as driver,
        contextlib.closing(driver.chromium.launch(executable_path=program, args=_FLAGS)) as browser,
    ):
        yield browser


def _is_local_page(request):
    return request.is_navigation_request() and request.url.startswith("file:")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def broken_words(page):
    """The words that a line break cuts in two."""
    return page.evaluate(_BROKEN_WORDS)


def serious_faults(page):
    """What axe-core finds against accessibility."""
    from axe_playwright_python.sync_playwright import Axe

    violations = Axe().run(page).response["violations"]
    serious = [found for found in violations if found["impact"] in ("serious", "critical")]
    return [(found["id"], node["target"], node["failureSummary"]) for found in serious for node in found["nodes"]]


class Visit:
    """A file open in `page`. `faults` gathers console messages, script errors, dialogs and other requests."""

    def __init__(self, browser, path, **options):
        self.page, self.faults = browser.new_page(offline=True, **options), []
        self.page.set_default_timeout(90_000)
        self.page.on("console", lambda message: self.faults.append(message.text))
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("dialog", lambda dialog: (self.faults.append(f"dialog: {dialog.message}"), dialog.dismiss()))
        self.page.on("request", lambda request: _is_local_page(request) or self.faults.append(request.url))
        self.page.goto(path.as_uri())

    def __enter__(self):
        return self.page

    def __exit__(self, kind, *_):
        self.page.close()
        assert kind or self.faults == [], self.faults
