import json
import time

import pytest

from statwright.web.api import forecast
from tests.analysis.fights import FIGHTS, characters

LONG = {"side": "A*40", "against": "B*60", "fights": forecast.MOST_FIGHTS}


@pytest.fixture
def table(shared):
    first, second = characters(FIGHTS["bulletproof-blues"]())
    shared.campaign.keep(*first, *second)
    return shared


def test_the_api_gives_what_the_library_does(table):
    asked = {"side": str(table.id("A")), "against": [f"{table.id('B')}*2", "C"], "fights": 500}
    answer = table.gm.get("/api/forecast", params=asked | {"seed": 3}).json()
    assert answer["wins"] == list(table.campaign.forecast("A", "B*2,C", fights=500, seed=3).wins)
    refused = table.gm.get("/api/forecast", params=asked | {"vary": "Nobody"})
    assert refused.status_code == 404 and "Nobody" in refused.json()["error"]


def test_a_day_a_sweep_and_several_rivals_can_be_asked_for(table):
    a, b, c = (table.id(name) for name in "ABC")
    asked = {"side": a, "against": b, "then": ["rest", f"{b}*2,{c}"], "fights": 200}
    answer = table.gm.get("/api/forecast", params=asked | {"compare_too": [b, f"{a},{c}"]}).json()
    assert [each["against"] for each in answer["day"]] == ["B 1", "2 × B and C"]
    assert [each["label"] for each in answer["compared"]] == ["B", "A and C"]
    swept = table.gm.get("/api/forecast", params=asked | {"vary": "A.brawn=2..4", "format": "csv"})
    assert [line.split(",")[0] for line in swept.text.splitlines()[1:]] == ["2", "3", "4"]
    assert table.gm.get("/api/forecast", params=asked | {"format": "csv"}).is_client_error


def test_the_odds_from_here_on_are_the_gms_alone(table):
    started = table.gm.post("/api/forecast/start", json={"side": ["A"], "against": ["B*2"]})
    assert sorted(each["side"] for each in started.json()["members"]) == [1, 2, 2]
    last = table.gm.get("/api/forecast/progress").text.splitlines()[-1]
    assert json.loads(last)["forecast"]["from_round"] == 1
    for path in ("/api/forecast", "/api/forecast/progress", "/forecast"):
        assert table.player("A").get(path).status_code == 403


def test_play_goes_on_beside_a_long_forecast_and_hanging_up_stops_it(table, monkeypatch):
    monkeypatch.setattr(forecast, "_running", running := forecast.threading.BoundedSemaphore(1))
    with table.gm.stream("GET", "/api/forecast/progress", params=LONG) as response:
        lines = response.iter_lines()
        assert "done" in json.loads(next(lines))
        table.campaign.do("A", "damage", {"amount": 3})
        assert table.gm.get("/api/forecast", params=LONG).status_code == 409
    deadline = time.monotonic() + 20
    while not running.acquire(timeout=0.1):
        assert time.monotonic() < deadline
