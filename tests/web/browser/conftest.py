"""Chromium, driven by Playwright. `scripts/browser` finds or installs it."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

# Generous, since the other tests share the machine. No test waits this long when it passes.
PATIENCE_MILLISECONDS = 20_000
SIZES = {"desk": {"width": 1280, "height": 800}, "phone": {"width": 390, "height": 844}}


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("STATWRIGHT_CHROMIUM") or shutil.which("chromium")
    if not program:
        pytest.fail("There is no Chromium. Run scripts/browser, or set STATWRIGHT_CHROMIUM.")
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens an address in a browser of its own. A script's error or a foreign request fails."""
    contexts, faults = [], []

    def watch_console(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def watch_request(request):
        if not request.url.removeprefix("blob:").startswith("http://127.0.0.1:"):
            faults.append(request.url)

    def open_page(url, size="desk"):
        context = browser.new_context(
            viewport=SIZES[size], has_touch=size == "phone", reduced_motion="reduce"
        )
        contexts.append(context)
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", watch_console)
        page.on("request", watch_request)
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def sheet(table, visit):
    table.campaign.new("bean-me", "Ada", {"con": 13, "level": 5}, "entered")
    return visit(f"{table.address}/characters/{table.id('Ada')}")
