"""A small game with a trigger of each kind."""

from pathlib import Path

import pytest

import statwright as sw

AMBUSH = Path(__file__).with_name("ambush.toml")
HIT, MISS = {"roll": 5}, {"roll": 1}


def fighter(name, *traits, **values):
    made = sw.ruleset(AMBUSH).new(name, values)
    for each in traits:
        made = made.with_entry("traits", each)
    return made


@pytest.fixture
def fight(tmp_path):
    """A and B against X and Y, in that order, with the traits that are given for each."""
    with sw.Campaign(tmp_path / "ambush.campaign") as campaign:

        def start(**traits):
            campaign.keep(*(fighter(name, *traits.get(name, "").split()) for name in "ABXY"))
            campaign.start_fight([("A", 4), ("B", 3)], against=[("X", 2), ("Y", 1)])
            return campaign

        yield start


def points(table):
    return [table[name]["hp"] for name in "ABXY"]


def told(done):
    return " ".join(each.paragraph() for each in done.reports)
