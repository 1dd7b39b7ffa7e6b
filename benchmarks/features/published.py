"""Measure one feature in a published site, in Chromium. This needs the tests' packages."""

import shutil
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

import statwright as sw
from benchmarks.features.feature import Feature, filled
from benchmarks.features.interfaces import Cost, parse_request
from benchmarks.features.scenes import CAMPAIGN
from tests.web.browser.published.hosting import Host

_TIMED_REQUEST = """async ([method, address, encoded, kind]) => {
    const body = encoded ? Uint8Array.from(atob(encoded), (each) => each.charCodeAt(0)) : undefined;
    const headers = { "content-type": kind };
    const start = performance.now();
    const response = await shell.request(address, { method, body, headers });
    const answer = await response.text();
    if (response.status !== 200) throw new Error(`${method} ${address}: ${answer}`);
    return (performance.now() - start) / 1000;
}"""


@contextmanager
def published_site(scratch: Path) -> Iterator[Callable[[Feature, int, Path], Cost]]:
    """One page serves every feature, since a new one takes seconds to start."""
    with sw.Campaign(scratch / "empty.campaign") as campaign:
        campaign.publish(scratch / "site")
    with sync_playwright() as playwright, closing(Host(scratch)) as host:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_context(service_workers="block").new_page()
        page.goto(f"{host.origin}/site/")
        page.locator("#page").wait_for(timeout=120_000)

        def seconds(line: str, folder: Path) -> float:
            method, address, body, kind = parse_request(line, folder)
            return page.evaluate(_TIMED_REQUEST, [method, address, b64encode(body).decode(), kind])

        def measure(feature: Feature, size: int, folder: Path) -> Cost:
            runs = []
            for _ in range(1 if feature.once else 2):
                seconds(f"POST /api/backup/restore @{CAMPAIGN}", folder)
                runs.append(seconds(filled(feature.request, size), folder))
            return Cost(min(runs), None)

        yield measure
