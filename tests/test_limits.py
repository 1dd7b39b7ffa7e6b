"""The limits of a character and of a campaign, from both sides.

Growth is counted in SQLite's own instructions, which unlike time are the same on every run.
"""

from contextlib import suppress

import pytest
from msgspec import structs

import statwright as sw
from statwright import limits
from statwright.character.record import Effect, Entry, Tracker

ALMOST_FULL = range(limits.CHARACTER_PARTS - 1)
PARTS = {
    "effects": (
        tuple(Effect(f"e{n}", {"str": 1}) for n in ALMOST_FULL),
        lambda campaign, name: campaign.effect("Ada", name, {"str": 1}),
    ),
    "entries": (
        tuple(Entry("gear", f"e{n}") for n in ALMOST_FULL),
        lambda campaign, name: campaign.add("Ada", "gear", name),
    ),
    "trackers": (
        {f"e{n}": Tracker(f"e{n}") for n in ALMOST_FULL},
        lambda campaign, name: campaign.track("Ada", name, {"value": 1}),
    ),
}
LOOKING_BACK = {
    "history": lambda campaign: campaign.history(limit=5),
    "history of one": lambda campaign: campaign.history("Ada", limit=5),
    "history of one who is gone": lambda campaign: campaign.history("Bo"),
    "history of a misspelt name": lambda campaign: campaign.history("Adda"),
    "log": lambda campaign: campaign.log(limit=5),
    "log of one": lambda campaign: campaign.log("Ada", limit=5),
    "undo": lambda campaign: campaign.undo(),
    "undo of one": lambda campaign: campaign.undo("Ada"),
    "redo": lambda campaign: campaign.redo(),
    "redo of one": lambda campaign: campaign.redo("Ada"),
}
ON_A_GROUP = {
    "do": lambda campaign: campaign.do("@guards", "damage", {"amount": 1}),
    "undo": lambda campaign: [campaign.do(sw.ALL, "damage", {"amount": 1}), campaign.undo()],
    "bring back": lambda campaign: [campaign.remove("@guards"), campaign.undo()],
    "fight": lambda campaign: [campaign.start_fight("@guards", seed=1), campaign.next_turn()],
}


@pytest.fixture
def ada(campaign):
    return campaign.new("bean-me", "Ada", method="entered")


def instructions(campaign, work):
    ticks = []
    with campaign.store.read() as db:
        db.sql.set_progress_handler(lambda: ticks.append(1), 1)
    with suppress(sw.UnknownNameError):
        work(campaign)
    db.sql.set_progress_handler(None, 1)
    return len(ticks)


@pytest.mark.parametrize("part", PARTS)
def test_a_character_holds_a_thousand_of_each_part(campaign, part):
    held, add = PARTS[part]
    game = sw.ruleset("bean-me")
    record = game.new("Ada", method="entered").record
    campaign.keep(game.restore(structs.replace(record, **{part: held})))
    add(campaign, "last")
    with pytest.raises(sw.LimitError, match=f"at most 1,000 {part}"):
        add(campaign, "extra")
    assert len(getattr(campaign["Ada"].record, part)) == 1_000


@pytest.mark.usefixtures("ada")
def test_ten_thousand_copies_are_one_step(campaign):
    with pytest.raises(sw.StatwrightError, match=r"1 to 10,?000"):
        campaign.copy("Ada", "Guard", 10_001)
    campaign.copy("Ada", "Guard", 10_000)
    assert campaign.roster(limit=1).total == 10_001
    with pytest.raises(sw.UnknownNameError, match="Did you mean 'Guard 7777'"):
        campaign.get("Gaurd 7777")
    campaign.undo()
    assert campaign.roster().total == 1


@pytest.mark.usefixtures("ada")
@pytest.mark.parametrize("look", LOOKING_BACK)
def test_looking_back_costs_the_same_however_long_the_history(campaign, look):
    campaign.copy("Ada", "Bo")
    campaign.remove("Bo")
    costs = []
    for steps in (10, 100):
        for _ in range(steps):
            campaign.do("Ada", "damage", {"amount": "d2"}, seed=1)
        campaign.undo()
        costs.append(instructions(campaign, LOOKING_BACK[look]))
    assert 0 < costs[1] < 1.2 * costs[0]


@pytest.mark.usefixtures("ada")
@pytest.mark.parametrize("change", ON_A_GROUP)
def test_a_group_costs_no_more_than_its_members(campaign, change):
    costs = []
    for count in (20, 200):
        campaign.copy("Ada", "Guard", count, group="guards")
        costs.append(instructions(campaign, ON_A_GROUP[change]))
        campaign.remove("@guards")
    assert costs[0] < costs[1] < 12 * costs[0]


def test_rounds_that_would_compile_the_sheet_again_and_again_are_refused():
    ada = sw.ruleset("vers").new("Ada")
    effects = tuple(Effect(f"e{n}", {"logic": f"agility + {n}"}, n + 1) for n in ALMOST_FULL)
    ada = ada.game.restore(structs.replace(ada.record, effects=effects))
    assert len(ada.do("end_round", rounds=3).effects) == len(effects) - 3
    with pytest.raises(sw.LimitError, match="too much work"):
        ada.do("end_round", rounds=1000)
