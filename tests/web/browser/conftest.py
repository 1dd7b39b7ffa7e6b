"""Stock browsers, driven by Playwright. `scripts/program` finds or installs them."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

# Generous, since the other tests share the machine. No test waits this long when it passes.
PATIENCE_MILLISECONDS = 20_000
OWN_ADDRESSES = ("http://127.0.0.1:", "https://table.test:")
SIZES = {"desk": {"width": 1280, "height": 800}, "phone": {"width": 390, "height": 844}}


def program(browser, usual_name):
    setting = f"STATWRIGHT_{browser.upper()}"
    path = os.environ.get(setting) or shutil.which(usual_name)
    return path or pytest.fail(f"Run `scripts/program {browser}`, and set {setting} to its answer.")


@pytest.fixture(scope="module")
def browser(request):
    """Chromium, unless the module is marked `firefox`."""
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        if request.node.get_closest_marker("firefox"):
            # This channel speaks WebDriver BiDi, so it needs no patched build.
            path = program("firefox", "firefox-esr")
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=path)
        else:
            yield playwright.chromium.launch(
                executable_path=program("chromium", "chromium"),
                args=["--host-resolver-rules=MAP table.test 127.0.0.1", "--no-proxy-server"],
            )


def new_context(browser, **settings):
    # Firefox cannot be told to skip animations.
    motion = "reduce" if browser.browser_type.name == "chromium" else "null"
    return browser.new_context(reduced_motion=motion, **settings)


def new_page(context, faults):
    def watch_console(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def watch_request(request):
        if not request.url.removeprefix("blob:").startswith(OWN_ADDRESSES):
            faults.append(request.url)

    page = context.new_page()
    page.set_default_timeout(PATIENCE_MILLISECONDS)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", watch_console)
    page.on("request", watch_request)
    return page


@pytest.fixture
def faults():
    """A script's error or a foreign request fails the test."""
    yield (found := [])
    assert not found


@pytest.fixture
def visit(browser, faults):
    """Opens an address in a browser of its own."""
    contexts = []

    def open_page(url, size="desk"):
        context = new_context(
            browser,
            viewport=SIZES[size],
            ignore_https_errors=url.startswith("https:"),
            has_touch=size == "phone",
        )
        contexts.append(context)
        page = new_page(context, faults)
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def sheet(table, visit):
    table.campaign.new("bean-me", "Ada", {"con": 13, "level": 5}, "entered")
    return visit(f"{table.address}/characters/{table.id('Ada')}")
