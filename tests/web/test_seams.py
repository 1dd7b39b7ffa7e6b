"""With `threads` and `child_process` replaced, the app starts no thread and no process."""

import subprocess
import sys

import statwright as sw
from statwright.browser.lazy_routes import section_of
from statwright.web.app import routers
from statwright.web.router import ThreadedRouter

ALONE = """
import asyncio, subprocess, sys, threading
import httpx
from statwright import child_process, threads

def refuse(*args, **keywords):
    raise AssertionError("There are no threads or processes here.")

async def in_thread(work, *args, **keywords):
    return work(*args, **keywords)

def in_child(job, failure):
    yield job(progress=lambda share: None)

threading.Thread.start = subprocess.Popen.__init__ = refuse
threads.in_thread, child_process.in_child = in_thread, in_child
threads.on_new_stack = lambda work, *args, **keywords: work(*args, **keywords)

import statwright as sw
from statwright.web.app import make_app
from statwright.web.site import Site

async def main():
    campaign = sw.Campaign(sys.argv[1])
    for name in "AB":
        campaign.new("bulletproof-blues", name)
    app = httpx.ASGITransport(make_app(Site(campaign, False, "http://localhost")))
    client = httpx.AsyncClient(transport=app, base_url="http://localhost")
    deep = "(1+" * 45 + "1" + ")" * 45
    for path in ("/", "/static/app.js", "/dialogs/menu?who=1", "/api/backup"):
        (await client.get(path)).raise_for_status()
    assert (await client.post("/api/roll", json={"expression": deep})).json()["total"] == 46
    assert "wins" in (await client.get("/api/forecast/progress?side=A&against=B&fights=9")).text
    assert (await client.post("/api/export", json={"who": "A"})).content.startswith(b"%PDF")

asyncio.run(main())
"""


def test_no_route_uses_fastapis_own_threads():
    assert {type(each) for each in routers(sw.Campaign)} == {ThreadedRouter}


def test_every_route_starts_with_plain_words_by_which_a_browser_can_find_it():
    paths = [route.path for router in routers(sw.Campaign) for route in router.routes]
    assert len(paths) > 100 and not [path for path in paths if "{" in section_of(path)]


def test_the_app_runs_on_one_thread_of_one_process(tmp_path):
    subprocess.run([sys.executable, "-c", ALONE, tmp_path / "table.campaign"], check=True)
