"""An operation that is declared in one place is everywhere."""

from contextlib import ExitStack

import pytest

import statwright as sw
from statwright.service.operation import PLAYERS, change
from statwright.service.outcome import Outcome, change_each, outcome
from statwright.service.parameters import Who
from statwright.views.history.step_kind import StepKind
from tests.web.conftest import Table


class Blessings(sw.Campaign):
    @change(StepKind("bless", did="was blessed"), "POST /bless", admits=PLAYERS)
    def bless(self, who: Who, luck: int = 1) -> Outcome:
        """Give each some luck."""
        blessed = self.tx.several(who)
        reports = change_each(self.tx, blessed, lambda c: c.with_tracker("Luck", value=luck))
        return outcome(self.tx, reports)


@pytest.fixture
def blessed(tmp_path, monkeypatch):
    monkeypatch.setattr(sw, "Campaign", Blessings)
    with ExitStack() as stack:
        table = Table(tmp_path / "table.campaign", stack, share=True)
        for name in ("Ada", "Bo"):
            table.campaign.new("vers", name)
        yield table


def test_it_is_a_method_with_a_sentence_and_an_undo(blessed):
    campaign = blessed.campaign
    first = campaign.bless("Ada,Bo").step
    assert campaign.history()[0].sentence == "Ada and Bo were blessed"
    campaign.bless("Ada", luck=3)
    campaign.undo(step=first)
    assert (campaign["Ada"]["luck"], "luck" in campaign["Bo"]) == (3, False)


def test_it_is_a_described_route_that_minds_who_asks(blessed):
    described = blessed.gm.get("/openapi.json").json()
    assert described["paths"]["/api/bless"]["post"]["description"] == "Give each some luck."
    assert set(described["components"]["schemas"]["Bless"]["properties"]) == {"who", "all", "luck"}
    player = blessed.player("Ada")
    assert player.post("/api/bless", json={"who": "Ada", "luck": 2}).is_success
    assert blessed.campaign["Ada"]["luck"] == 2
    assert player.post("/api/bless", json={"who": "Bo"}).status_code == 403
    assert blessed.invited("vers").post("/api/bless", json={"who": "Ada"}).status_code == 403


def test_it_is_guarded_against_a_stale_form(blessed):
    seen = {"statwright-seen": str(blessed.campaign.sequence())}
    blessed.campaign.bless("Ada", luck=5)
    assert blessed.gm.post("/api/bless", json={"who": "Ada"}, headers=seen).status_code == 409
