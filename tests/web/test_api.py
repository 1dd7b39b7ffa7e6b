"""The JSON API does what the command line does."""

import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

import statwright as sw

ADA = {"ruleset": "bean-me", "name": "Ada", "method": "entered", "values": {"con": 13, "level": 5}}
OVERLAY = b'format = 1\nextends = "bean-me"\nvalues.morale = "level * 20"\n'


@pytest.fixture
def api(table):
    def call(route, **body):
        method, path = route.split()
        where = "params" if method == "GET" else "json"
        response = table.gm.request(method, f"/api{path}", **{where: body})
        assert response.status_code == 200, response.text
        return response.json()

    call("POST /characters", **ADA)
    return call


def test_a_character_is_played_and_undone(table, api):
    assert api("GET /characters/ada") == table.campaign.lookup("Ada").plain()
    [report] = api("POST /do", who="Ada", action="damage", params={"amount": 20})["reports"]
    assert report["changes"][0]["text"] == "HP 37 → 17"
    api("POST /effect", who="Ada", name="Enlarge", changes={"con": 2}, rounds=3)
    assert api("GET /characters/Ada/explanation", key="hp.max")["value"] == 43
    avoid = {"who": "Ada", "check": "avoidance"}
    assert api("POST /chance", **avoid, params={"difficulty": 15})[0]["chance"] == "11/20"
    assert api("POST /check", **avoid, params={"difficulty": 15, "roll": 10})[0]["success"]
    assert api("POST /calc", who="Ada", calculator="move", params={"gait": "run"})["speed"] == 40
    assert api("GET /odds", e="2d6")[0]["weights"]["7"] == 6
    assert [api("POST /undo")["summary"] for _ in range(2)][1] == "damage amount=20"
    assert table.campaign.get("Ada")["hp"] == 37


def test_a_fight_with_copies(api):
    api("POST /fight/start", who=["Ada"], initiative=[100])
    api("POST /characters/Ada/copy", name="Imp", count=2, group="imps", join=True)
    fight = api("GET /fight")
    assert [each["name"][:3] for each in fight["members"]] == ["Ada", "Imp", "Imp"]
    assert api("POST /fight/next", revision=fight["revision"])["turn"].startswith("Imp")
    assert len(api("POST /do", who="@imps", action="damage", params={"amount": 1})["reports"]) == 2


def test_a_stale_request_overwrites_nothing(table, api):
    stale = {"revision": api("GET /characters/Ada")["revision"]}
    settings = {"revision": api("GET /games/vers/settings")["revision"]}
    table.campaign.edit("Ada", {"notes": "newer"})
    table.campaign.configure("vers", {"budget": 5})
    before = table.campaign.sequence()
    for method, path, body in [
        ("PATCH", "/api/characters/Ada", {"values": {"notes": "older"}}),
        ("POST", "/api/characters/Ada/rename", {"name": "Bo"}),
        ("POST", "/api/add", {"who": "Ada", "list": "gear", "name": "Rope"}),
        ("PATCH", "/api/games/vers/settings", {"values": {"budget": 9}, **settings}),
    ]:
        assert table.gm.request(method, path, json=stale | body).status_code == 409
    assert table.campaign.sequence() == before


def test_clients_at_once_lose_nothing(table, api):
    def hit(client):
        for _ in range(10):
            body = {"who": "Ada", "action": "damage", "params": {"amount": 1}}
            client.post("/api/do", json=body).raise_for_status()

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(hit, [table.client() for _ in range(20)]))
    assert table.campaign.get("Ada")["hp"] == 37 - 200


def test_bad_input_gets_a_reason_and_changes_nothing(table, api):
    before = table.campaign.sequence()
    for path, body, reason in [
        ("do", '{"who": "Adda", "action": "damage"}', "Did you mean 'Ada'?"),
        ("do", '{"who": "Ada", "action": "damage", "amount": 1}', "body.amount"),
        ("do", '{"action": "damage"}', "either 'who' or 'all'"),
        ("do", '{"who": "Ada", "action": "damage", "params": {"amount": NaN}}', "amount"),
        ("do", '{"who": 99999999999999999999999, "action": "damage"}', "no longer"),
        ("do", '{"who": "\\ud800", "action": "damage"}', ""),
        ("do", "{", "JSON"),
        ("roll", '{"expression": "1d1!"}', "never"),
        ("characters", '{"ruleset": "vers", "values": {"logic": -9}}', "at least -2"),
    ]:
        headers = {"content-type": "application/json"}
        response = table.gm.post(f"/api/{path}", content=body, headers=headers)
        assert response.status_code in (404, 422), body
        assert reason in str(response.json()), body
    assert table.gm.get("/api/history", params={"before": -(10**30)}).status_code == 422
    assert table.campaign.sequence() == before


def test_no_request_can_name_a_path(table, api, tmp_path):
    file = tmp_path / "mine.toml"
    file.write_bytes(OVERLAY)
    gm, path = table.gm, str(file)
    for response in [
        gm.post("/api/characters", json={"ruleset": path, "name": "Bo"}),
        gm.patch("/api/characters/Ada", json={"ruleset": path}),
        gm.post("/api/invitations", json={"ruleset": path}),
        gm.get("/dialogs/settings", params={"ruleset": path}),
        gm.post("/api/import", params={"name": "a.csv", "ruleset": path}, content=b"name\nBo"),
        gm.post("/api/games", params={"name": path}, content=b'format = 1\nextends = "mine.toml"'),
        gm.post("/api/games", content=f"format = 1\nextends = '{path}'"),
        gm.post("/api/export", json={"who": "Ada", "format": str(tmp_path / "out.md")}),
    ]:
        assert response.status_code in (404, 422), response.url
    assert "mine" not in [game.id for game in table.campaign.games()]
    assert not (tmp_path / "out.md").exists()


def test_a_ruleset_is_uploaded_previewed_and_played(table, api):
    def upload(data, **query):
        return table.gm.post("/api/games", params={"name": "mine.toml", **query}, content=data)

    assert upload(OVERLAY).json()["status"] == "new"
    api("PATCH /characters/Ada", ruleset="mine")
    [report] = upload(OVERLAY.replace(b"20", b"30"), dry_run=True).json()["reports"]
    assert report["changes"][0]["text"] == "Morale 100 → 150"
    assert table.campaign.get("Ada")["morale"] == 100
    assert "Did you mean 'level'?" in upload(OVERLAY.replace(b"level", b"levle")).text


def test_an_export_is_imported_and_a_backup_opens(table, api, tmp_path):
    api("POST /effect", who="Ada", name="Enlarge", changes={"con": 2})
    roster = table.gm.post("/api/export", json={"all": True, "format": "csv"})
    assert "effects" in roster.headers["statwright-notices"]
    exported = table.gm.post("/api/export", json={"who": "Ada", "format": "json"})
    assert exported.headers["content-disposition"].endswith("Ada.json")
    query = {"name": "Ada.json", "existing": "rename"}
    table.gm.post("/api/import", params=query, content=exported.content).raise_for_status()
    query = {"name": "old.csv", "ruleset": "bonus-stats", "map": "str=(Might-10)//2"}
    table.gm.post("/api/import", params=query, content=b"name;Might\nBo;16").raise_for_status()
    (tmp_path / "copy.campaign").write_bytes(table.gm.get("/api/backup").content)
    with sw.Campaign(tmp_path / "copy.campaign") as copy:
        assert copy.get("Ada 2").renamed("Ada") == table.campaign.get("Ada")
        assert copy.get("Bo")["str"] == 3


def test_a_key_that_is_mapped_twice_is_refused(table):
    query = {"name": "old.csv", "ruleset": "bonus-stats", "map": ["str=Might", "str=0"]}
    answer = table.gm.post("/api/import", params=query, content=b"name;Might\nZed;3")
    assert answer.is_client_error and "given twice" in answer.text
    assert table.campaign.roster("Zed").total == 0


def test_every_route_is_described(table):
    paths = table.gm.get("/openapi.json").json()["paths"]
    assert "action" in str(table.gm.get("/openapi.json").json()["components"]["schemas"]["Do"])
    assert all(path.startswith("/api/") for path in paths)
    assert all(each["description"] for methods in paths.values() for each in methods.values())
    assert len({each["operationId"] for m in paths.values() for each in m.values()}) == sum(
        map(len, paths.values())
    )


def test_an_answer_is_described_by_its_type(table):
    """Every test's client also holds each JSON answer to its schema."""
    document = table.gm.get("/openapi.json").json()

    def content(route):
        method, path = route.split()
        return document["paths"][path][method]["responses"]["200"]["content"]

    rolled = content("post /api/check")["application/json"]["schema"]
    assert rolled == {"type": "array", "items": {"$ref": "#/components/schemas/CheckResult"}}
    result = document["components"]["schemas"]["CheckResult"]["properties"]
    assert result["grade"] == {"type": "string"}
    assert [each["type"] for each in result["total"]["anyOf"]] == ["integer", "string"]
    assert list(content("get /api/backup")) == ["*/*"]
    assert list(content("post /api/generate")) == ["application/json", "*/*"]
    assert list(content("get /api/events")) == ["text/event-stream"]


def test_serve_runs_until_interrupted_even_with_a_page_open():
    command = [sys.executable, "-m", "statwright", "serve", "--port=0", "--no-browser", "--json"]
    command += ["--share", "--host=127.0.0.1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as server, httpx.Client(trust_env=False) as browser:
        try:
            url = json.loads("".join(iter(server.stdout.readline, "}\n")) + "}")["url"]
            roster = browser.get(url, follow_redirects=True)
            assert "Nobody is here yet" in roster.text
            with browser.stream("GET", roster.url.join("/api/events")):
                server.send_signal(signal.SIGTERM)
                assert server.communicate(timeout=30) == ("", "")
        finally:
            server.kill()
    assert server.returncode == 0


def test_the_analyses(table, api):
    heroes = {"ruleset": "bonus-stats"}
    best = api("POST /optimize", **heroes, goal="str + dex", save="Champion")
    assert (best["best"], best["proved"], table.campaign.get("Champion")["spent"]) == (6, True, 12)
    rows = table.gm.post("/api/generate", json=heroes | {"count": 50, "to": "csv"}).text
    assert len(rows.splitlines()) == 51
    assert table.gm.post("/api/generate", json=heroes | {"count": 10**7}).status_code == 422
    made = api("POST /characters/Champion/convert", ruleset="vers")
    assert table.campaign.get(made["character"]["name"]).game.id == "vers"
    assert api("POST /balance", **heroes, sample=100)["sample"] == 100
