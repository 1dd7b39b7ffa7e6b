"""A published site in Chromium: its first page beside bare Pyodide, and a forecast beside Python's.

Times are the processor's, over all of the browser's processes. This needs the tests' packages.
"""

import gzip
import json
import shutil
import time
from contextlib import closing
from math import isclose
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import Browser, Page, sync_playwright

import statwright as sw
from benchmarks.timing import duration, markdown_table, setting, times
from statwright.publishing.downloads import PYODIDE, download_pyodide
from tests.web.browser.published.hosting import Host

RUNS = 5
BARE = {
    "index.html": '<script>new Worker("bare.js", { type: "module" }).onmessage = () =>'
    ' document.body.innerHTML = "<p id=page>Ready</p>"</script>',
    "bare.js": 'import { loadPyodide } from "./node_modules/pyodide/pyodide.mjs";'
    ' postMessage((await loadPyodide()).runPython("1"));',
}
GAME, PARTY = "dnd-5e", ["Maren", "Tobiah", "Isaude", "Bertil"]
FIGHTS = [(["@heroes"], ["@mooks"]), (PARTY[:2], PARTY[2:]), (PARTY[:3], ["Bertil*3"])]


def processor_seconds(browser: Browser) -> dict[int, float]:
    found = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return {each["id"]: each["cpuTime"] for each in found}


def seconds_since(browser: Browser, before: dict[int, float]) -> float:
    return sum(now - before.get(key, 0) for key, now in processor_seconds(browser).items())


def first_page(browser: Browser, host: Host, name: str) -> tuple[float, int]:
    """The time and the compressed bytes of a first visit. Filling the offline cache follows it."""
    with closing(browser.new_context(service_workers="block")) as context:
        page, fetched = context.new_page(), set()
        context.on("request", lambda request: fetched.add(urlsplit(request.url).path[1:]))
        before = processor_seconds(browser)
        page.goto(f"{host.origin}/{name}/")
        page.locator("#page").wait_for(timeout=120_000)
        seconds = seconds_since(browser, before)
    files = filter(Path.is_file, (host.folder / path for path in {*fetched, f"{name}/index.html"}))
    return seconds, sum(len(gzip.compress(each.read_bytes(), 6)) for each in files)


def first_pages(browser: Browser, host: Host) -> str:
    labels = {"bare": f"Bare {PYODIDE}", "plain": "The app", "game": "With a game and its party"}
    runs = [[first_page(browser, host, name) for name in labels] for _ in range(RUNS)]
    rows = []
    for place, label in enumerate(labels.values()):
        ratio = median(run[place][0] / run[0][0] for run in runs)
        seconds, size = median(run[place][0] for run in runs), runs[0][place][1]
        rows.append([label, duration(seconds), f"{ratio:.2f}x", f"{size / 1e6:.1f} MB"])
    return markdown_table(["First page", "Time", "Of bare", "Compressed"], rows)


def forecasts(browser: Browser, page: Page, campaign: sw.Campaign) -> str:
    script = "async (path) => (await shell.request(path)).text()"
    rows = []
    for side, against in FIGHTS:
        here, there = [], []
        for seed in range(RUNS + 1):
            start = time.process_time()
            result = campaign.forecast(side, against, seed=seed)
            here.append(time.process_time() - start)
            query = urlencode({"side": side, "against": against, "seed": seed}, doseq=True)
            before = processor_seconds(browser)
            answer = page.evaluate(script, f"/api/forecast?{query}")
            there.append(seconds_since(browser, before))
            assert isclose(json.loads(answer)["wins"][0], result.wins[0]), answer
        # The first of each loads the forecast's code, and in the browser starts a second Python.
        native, published = median(here[1:]), median(there[1:])
        label = f"{', '.join(side)} against {', '.join(against)}"
        rows.append(
            [
                label,
                *map(duration, (native, published)),
                times(published / native),
                duration(there[0]),
            ]
        )
    return markdown_table(["Forecast", "Native", "Published", "Of native", "The first"], rows)


def main() -> None:
    with TemporaryDirectory() as name, sync_playwright() as playwright:
        (bare := (folder := Path(name)) / "bare").mkdir()
        download_pyodide(bare)
        for file, text in BARE.items():
            (bare / file).write_text(text)
        (campaign := sw.Campaign(folder / "samples.campaign")).add_samples()
        campaign.end_fight()
        campaign.rest("@heroes,@mooks")
        campaign.publish(folder / "plain")
        campaign.publish(folder / "game", GAME, PARTY)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with closing(Host(folder)) as host:
            print(first_pages(browser, host), end="\n\n")
            page = browser.new_context(service_workers="block").new_page()
            page.goto(f"{host.origin}/plain/#/files")
            frame = page.frame_locator("#page")
            frame.get_by_label("Backup", exact=True).set_input_files(campaign.path, timeout=120_000)
            frame.get_by_role("button", name="Restore", exact=True).click()
            frame.get_by_role("button", name="Restore it").click()
            frame.get_by_text("The backup is restored").wait_for()
            print(forecasts(browser, page, campaign), end="\n\n")
        print(f"{setting()} Chromium {browser.version}.")


if __name__ == "__main__":
    main()
