"""An attack that is pushed from the browser."""

import statwright as sw
from tests.play.test_follow import KINDS
from tests.web.crawl import HTML


def test_the_sheet_offers_the_push_and_the_answer_tells_of_both_sides(table):
    game = sw.ruleset(KINDS / "colored-pools.toml")
    table.campaign.keep(game.new("Ada"), game.new("Bo"))
    table.campaign.attack("Ada", "Bo", params={"base": "1,2,3"})
    assert "Follow up the roll of Ada" in table.gm.get(f"/characters/{table.id('Ada')}").text
    body = {"who": "Ada", "follow_up": "push", "params": {"base": "6,2"}}
    answer = table.gm.post("/api/follow", json=body, headers=HTML).text
    assert ("Ada succeeds" in answer, "Bo: Strength 3 → 2" in answer) == (True, True)
