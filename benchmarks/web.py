"""The web app beside a bare FastAPI route, under many clients, and with a full campaign.

Each server is a process of its own on loopback, and each client keeps its connection alive.
"""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from uuid import uuid4

from fastapi import FastAPI
from pydantic import BaseModel

import statwright as sw
from benchmarks.timing import duration, markdown_table, setting, times
from statwright.authoring.starters import Texts, example_texts
from statwright.rules.load.layers import GAMES, bundled_text
from statwright.service.sharing import links
from statwright.storage.campaign_file import DURABILITY
from statwright.web.server import LOOPBACK, Server, listen, serve_in_thread

ROUNDS = 750
CLIENTS, ACTIONS = 20, 2_000
FEW, MANY = 100, 10_000
LIVE_CHANGES = 20
ITEMS = 2_000
KEYSTROKES, BLUES = 31, "bulletproof-blues"


class Row(BaseModel):
    who: int
    action: str
    params: dict[str, int]


def run_bare(path: Path, ports) -> None:
    """One row a request, with a rollback journal and every sync that a campaign makes."""
    database = sqlite3.connect(path, check_same_thread=False)
    database.executescript(f"{DURABILITY}; CREATE TABLE rows (body TEXT)")
    app, lock = FastAPI(), threading.Lock()

    @app.post("/api/do", response_model=None)
    def commit(row: Row) -> dict[str, int | None]:
        with lock, database:
            cursor = database.execute("INSERT INTO rows VALUES (?)", [row.model_dump_json()])
        return {"step": cursor.lastrowid}

    listener = listen(LOOPBACK, 0)
    with serve_in_thread(app, listener):
        ports.put(listener.getsockname()[1])
        threading.Event().wait()


def run_statwright(path: Path, ports, share: bool = False) -> None:
    server = Server(sw.Campaign(path), share=share, host=LOOPBACK if share else None)
    with server.running():
        ports.put(int(server.site.address.rpartition(":")[2]))
        threading.Event().wait()


@contextmanager
def started(run: Callable[..., None], path: Path, **more: bool) -> Iterator[int]:
    context = get_context("spawn")
    ports = context.Queue()
    process = context.Process(target=run, args=[path, ports], kwargs=more)
    process.start()
    try:
        yield ports.get(timeout=60)
    finally:
        process.terminate()
        process.join()


class Client:
    """The standard library's, whose own small cost flatters neither side."""

    def __init__(self, port: int, keyed: bool = False, **headers: str) -> None:
        self._connection = HTTPConnection(LOOPBACK, port)
        self._headers = {"content-type": "application/json", **headers}
        self._keyed = keyed

    def seconds(self, path: str, body: object = None) -> float:
        data = None if body is None else json.dumps(body).encode()
        headers = self._headers | ({"idempotency-key": uuid4().hex} if self._keyed else {})
        start = perf_counter()
        self._connection.request("POST" if data else "GET", path, data, headers)
        response = self._connection.getresponse()
        text = response.read()
        assert response.status == 200, text
        return perf_counter() - start


def action(who: int, name: str = "damage") -> dict[str, object]:
    return {"who": who, "action": name, "params": {"amount": 1}}


def with_a_hero(path: Path) -> tuple[sw.Campaign, int]:
    campaign = sw.Campaign(path)
    campaign.new("bean-me", "Ada", {"con": 13, "level": 5}, "entered")
    return campaign, campaign.lookup("Ada").id


def one_action(folder: Path) -> str:
    campaign, ada = with_a_hero(folder / "action.campaign")
    token = links.player_link(campaign, ada).token
    with (
        started(run_bare, folder / "bare.db") as bare,
        started(run_statwright, campaign.path) as alone,
        started(run_statwright, campaign.path, share=True) as shared,
    ):
        # They take turns, in short runs, so that they meet the same noise.
        clients = {
            "A bare FastAPI route that commits one row": Client(bare),
            "An action": Client(alone),
            "An action from a player's page": Client(
                shared, keyed=True, authorization=f"Bearer {token}", accept="text/html"
            ),
        }
        samples: dict[str, list[float]] = {name: [] for name in clients}
        for _ in range(ROUNDS // 50):
            for name, client in clients.items():
                for verb in ("damage", "heal") * 25:
                    samples[name].append(client.seconds("/api/do", action(ada, verb)))
    medians = {name: median(each) for name, each in samples.items()}
    floor = next(iter(medians.values()))
    rows = [[name, duration(each), times(each / floor)] for name, each in medians.items()]
    return markdown_table(["Request", "Median", "Against bare"], rows)


def many_clients(folder: Path) -> str:
    campaign, ada = with_a_hero(folder / "crowd.campaign")

    def play(client: Client) -> None:
        for _ in range(ACTIONS // CLIENTS):
            client.seconds("/api/do", action(ada))

    with started(run_statwright, campaign.path) as port, ThreadPoolExecutor(CLIENTS) as pool:
        start = perf_counter()
        list(pool.map(play, [Client(port) for _ in range(CLIENTS)]))
        took = perf_counter() - start
    hero = campaign.get(ada)
    lost = ACTIONS - (hero["hp.max"] - hero["hp"])
    row = [f"{CLIENTS}, all on one character", f"{ACTIONS:,}", str(lost), duration(took)]
    return markdown_table(["Clients", "Actions", "Lost", "In all"], [row])


def live_delay(folder: Path) -> str:
    campaign, ada = with_a_hero(folder / "live.campaign")
    with started(run_statwright, campaign.path) as port:
        connection, page, delays = HTTPConnection(LOOPBACK, port), Client(port), []
        connection.request("GET", "/api/events")
        stream = connection.getresponse()
        page.seconds(f"/characters/{ada}")
        versions = (line for line in stream if line.startswith(b"data:"))
        seen = next(versions)
        for _ in range(LIVE_CHANGES):
            campaign.do(ada, "damage", {"amount": 1})
            start = perf_counter()
            seen = next(filter(seen.__ne__, versions))
            page.seconds(f"/characters/{ada}")
            delays.append(perf_counter() - start)
    row = ["From another process to a fresh sheet", duration(max(delays))]
    return markdown_table(["Live", f"Slowest of {LIVE_CHANGES}"], [row])


def full_campaign(folder: Path) -> str:
    pages = {
        "Roster": "/",
        "Search": "/?q=guard+7",
        "Group": "/?group=watch",
        "Tracker": "/tracker",
    }
    columns = []
    for count in (FEW, MANY):
        campaign, ada = with_a_hero(folder / f"{count}.campaign")
        campaign.copy(ada, "Guard", count - 1, group="watch")
        campaign.start_fight([ada, *(f"Guard {number}" for number in range(1, 12))])
        with started(run_statwright, campaign.path) as port:
            client = Client(port)
            columns.append([median(map(client.seconds, [path] * 21)) for path in pages.values()])
    rows = [
        [name, duration(few), duration(many), times(many / few)]
        for name, few, many in zip(pages, *columns, strict=True)
    ]
    return markdown_table(["Page", f"{FEW} characters", f"{MANY:,} characters", "Ratio"], rows)


def picker(folder: Path) -> str:
    """Each keystroke of a search, whose rows are all tried on the character."""
    shop = folder / "shop.toml"
    items = (
        f'lists.gear.catalogue.item_{n} = {{ about = "Lot {n % 97}", changes.ac = {n % 5 + 1} }}'
        for n in range(ITEMS)
    )
    shop.write_text("\n".join(["format = 3", 'extends = "dnd-5e"', *items]))
    campaign = sw.Campaign(folder / "shop.campaign")
    campaign.keep(sw.ruleset(shop).new("Ada"))
    typed = [
        word[:end] for word in ("item 1234", "lot 55", "sword") for end in range(len(word) + 1)
    ]
    with started(run_statwright, campaign.path) as port:
        client = Client(port, accept="text/html")
        client.seconds("/characters/" + str(campaign.lookup("Ada").id))
        took = [
            client.seconds("/api/offers", {"who": "Ada", "list": "gear", "search": text})
            for text in typed
        ]
    row = [f"{ITEMS:,} items", duration(median(took)), duration(max(took))]
    return markdown_table(["A keystroke in the picker", "Median", "Slowest"], [row])


def game_of(lines: int) -> Texts:
    """An example game, with values added until it has that many lines."""
    texts = example_texts("dust-and-aces")
    rules, count = texts.rules, lines - texts.rules.count("\n")
    added = "".join(f'v{n} = "max({n}, {f"v{n - 1}" if n else 0}) + 1"\n' for n in range(count))
    return Texts(rules.replace("[values]\n", f"[values]\n{added}"), texts.examples)


def editor(folder: Path) -> str:
    """Each keystroke leaves a sound game, which is the most work, and a text not seen before."""
    blues = Texts(bundled_text(BLUES), (GAMES / BLUES / "examples.toml").read_text("utf-8"))
    file, rows = folder / "typed.toml", []
    with started(run_statwright, folder / "editor.campaign") as port:
        client = Client(port, accept="text/html")
        for name, texts in {
            "Dust and Aces, lengthened": game_of(300),
            "Bulletproof Blues": blues,
        }.items():
            samples = []
            for n in range(KEYSTROKES):
                rules = f'{texts.rules}\n[values.typed]\nformula = "1 + {n}"\n'
                body = {"rules": rules, "examples": texts.examples}
                file.write_text(rules, "utf-8")
                start = perf_counter()
                sw.ruleset(file).ruleset.vet_options()
                samples.append([perf_counter() - start])
                for quick in (True, False):
                    samples[-1].append(client.seconds("/api/drafts/rules", body | {"quick": quick}))
            loading, *answers = map(median, zip(*samples, strict=True))
            lines = texts.rules.count("\n")
            cells = (f"{duration(each)}, {times(each / loading)}" for each in answers)
            rows.append([f"{name}, {lines} lines", duration(loading), *cells])
    headings = [
        "The editor",
        "Loading",
        "A keystroke: mistakes and sheet",
        "A pause: odds and examples too",
    ]
    return markdown_table(headings, rows)


def main() -> None:
    print(setting("fastapi", "uvicorn"))
    with TemporaryDirectory() as folder:
        for measure in (one_action, many_clients, live_delay, full_campaign, picker, editor):
            print(f"\n{measure(Path(folder))}", flush=True)


if __name__ == "__main__":
    main()
