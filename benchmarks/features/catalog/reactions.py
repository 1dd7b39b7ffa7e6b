"""Triggers, reactions, charges and the table's values, in a fight where everyone has them."""

from pathlib import Path

import statwright as sw
from benchmarks.features.feature import LINEAR, SQUARE, Feature
from benchmarks.features.scenes import Scene

_GAME = Path(__file__).parents[3] / "tests" / "play" / "ambush.toml"


def _ambush(campaign: sw.Campaign, count: int) -> None:
    """The last step is a hit that Raider 1 may parry."""
    fighter = sw.ruleset(_GAME).new("Raider")
    for trait in ("pack", "rage", "thorns", "sly", "breath", "parry", "finisher", "regrowth"):
        fighter = fighter.with_entry("traits", trait)
    campaign.keep(fighter)
    campaign.copy("Raider", count=count // 2, group="raiders")
    campaign.copy("Raider", "Guard", count // 2, group="guards")
    campaign.start_fight("@guards", against="@raiders", seed=1)
    campaign.do("Guard 2", "Breath", on="Raider 2")
    campaign.attack("Guard 1", "Raider 1", params={"roll": 3}, seed=1)


AMBUSH = Scene("fighters", _ambush)

# fmt: off
ROWS = [
    Feature("attack, with triggers", AMBUSH, 10, LINEAR,
        lambda c, n: c.attack("Guard 3", "Raider 3", params={"roll": 8}),
        "attack 'Guard 3' 'Raider 3' roll=8",
        'POST /api/attack {"who": "Guard 3", "on": "Raider 3", "params": {"roll": 8}}'),
    # Each who is caught is a moment for every bystander.
    Feature("an area, with triggers", AMBUSH, 10, SQUARE,
        lambda c, n: c.do("Guard 3", "Breath", on="@raiders"),
        "do 'Guard 3' Breath --on @raiders",
        'POST /api/do {"who": "Guard 3", "action": "Breath", "on": "@raiders"}'),
    Feature("attack odds, with triggers", AMBUSH, 10, LINEAR,
        lambda c, n: c.attack_odds("Guard 3", "Raider 3"),
        "attack 'Guard 3' 'Raider 3' --odds",
        'POST /api/attack/odds {"who": "Guard 3", "on": "Raider 3"}'),
    Feature("fight next, with triggers", AMBUSH, 10, LINEAR,
        lambda c, n: c.next_turn(),
        "fight next",
        "POST /api/fight/next {}"),
    Feature("fight, with a reaction open", AMBUSH, 10, LINEAR,
        lambda c, n: c.fight(),
        "fight",
        "GET /tracker"),
    Feature("follow, a reaction", AMBUSH, 10, LINEAR,
        lambda c, n: c.follow("Raider 1", "Parry"),
        "follow 'Raider 1' Parry",
        'POST /api/follow {"who": "Raider 1", "follow_up": "Parry"}'),
    Feature("always", AMBUSH, 10, LINEAR,
        lambda c, n: c.always("@guards", "Parry"),
        "always @guards Parry",
        'POST /api/always {"who": "@guards", "reaction": "Parry"}'),
    Feature("recharge", AMBUSH, 10, LINEAR,
        lambda c, n: c.recharge("Guard 2"),
        "recharge 'Guard 2'",
        'POST /api/recharge {"who": "Guard 2"}'),
    Feature("table", AMBUSH, 10, LINEAR,
        lambda c, n: c.set_table_value("fear", gain=1),
        "table fear --gain 1",
        'POST /api/table {"name": "fear", "gain": 1}'),
]
# fmt: on
