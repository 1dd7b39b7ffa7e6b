"""A small game with a trigger of each kind."""

from pathlib import Path

import pytest

import statwright as sw
from statwright.authoring.load import from_text

AMBUSH = Path(__file__).with_name("ambush.toml")
HIT, MISS = {"roll": 5}, {"roll": 1}


def fighter(name, *traits, game=None, **values):
    made = (game or sw.ruleset(AMBUSH)).new(name, values)
    for each in traits:
        made = made.with_entry("traits", each)
    return made


@pytest.fixture
def fight(tmp_path):
    """A and B against X and Y, in that order, with any more rules and the traits given for each."""
    with sw.Campaign(tmp_path / "ambush.campaign") as campaign:

        def start(rules="", **traits):
            game = from_text(AMBUSH.read_text("utf-8") + rules, AMBUSH.name) if rules else None
            campaign.keep(*(fighter(k, *traits.get(k, "").split(), game=game) for k in "ABXY"))
            campaign.start_fight([("A", 4), ("B", 3)], against=[("X", 2), ("Y", 1)])
            return campaign

        yield start


def trait(name, trigger):
    """A trait with one trigger, as more rules for `fight`."""
    return f"[lists.traits.catalogue.{name}]\ntriggers.rule = {{ {trigger} }}\n"


def points(table):
    return [table[name]["hp"] for name in "ABXY"]


def told(done):
    return " ".join(each.paragraph() for each in done.reports)
