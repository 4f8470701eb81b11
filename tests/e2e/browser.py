"""Fixtures that open pages in the system's Chromium. Import with each those that it uses."""

import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """A page that fails its test by a console error, a dialog, or a request for anything but a local file."""
    faults = []

    def intercept(route):
        if route.request.url.startswith("file:"):
            route.continue_()
        else:
            faults.append(route.request.url)
            route.abort()

    opened = browser.new_page(viewport={"width": 1200, "height": 800})
    opened.set_default_timeout(20_000)
    opened.route("**/*", intercept)
    opened.on("console", lambda message: message.type == "error" and faults.append(message.text))
    opened.on("pageerror", lambda error: faults.append(str(error)))
    opened.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    yield opened
    opened.close()
    assert faults == []


@pytest.fixture
def show(causal, page, tmp_path):
    """show(profile) opens its report."""

    def open_report(profile, **options):
        causal("report", "--html", "report.html", profile, **options)
        page.goto((tmp_path / "report.html").as_uri())

    return open_report
