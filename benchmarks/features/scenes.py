"""What a feature finds when it starts: a campaign, and files beside it, of a given size."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import statwright as sw
from benchmarks.loading import stats

GAME = "bean-me"
SCORES = {"con": 13, "level": 5}
CAMPAIGN, RULESET, ROSTER = "table.campaign", "game.toml", "roster.csv"


class Scene(NamedTuple):
    # What the size counts.
    unit: str
    # Adds to a campaign that holds only Ada.
    fill: Callable[[sw.Campaign, int], object]

    def build(self, folder: Path, size: int) -> None:
        with sw.Campaign(folder / CAMPAIGN) as campaign:
            campaign.new(GAME, "Ada", SCORES, "entered")
            self.fill(campaign, size)


def _guards(campaign: sw.Campaign, count: int) -> None:
    campaign.copy("Ada", "Guard", count, group="guards")


def _fight(campaign: sw.Campaign, count: int) -> None:
    _guards(campaign, count)
    campaign.start_fight("@guards", seed=1)


def _last_turn(campaign: sw.Campaign, count: int) -> None:
    _guards(campaign, count)
    campaign.effect("@guards", "Blessed", {"str": 1}, rounds=3)
    campaign.start_fight("@guards", seed=1)
    for _ in range(count - 1):
        campaign.next_turn()


def _history(campaign: sw.Campaign, steps: int) -> None:
    """Each step has a change and a roll. The last is undone, so that it can be redone."""
    for step in range(steps):
        campaign.track("Ada", "gold", {"value": f"d2 + {2 * step}"}, seed=step)
    campaign.undo()


def _effects(campaign: sw.Campaign, count: int) -> None:
    for number in range(count):
        campaign.effect("Ada", f"Charm {number}", {"con": (-1) ** number})


def _entries(campaign: sw.Campaign, count: int) -> None:
    for number in range(count):
        campaign.add("Ada", "gear", f"Thing {number}")


def _trackers(campaign: sw.Campaign, count: int) -> None:
    for number in range(count):
        campaign.track("Ada", f"tally{number}", {"max": 10})


def _ruleset(campaign: sw.Campaign, values: int) -> None:
    campaign.path.with_name(RULESET).write_text(f"format = 1\n{stats(values)}")


def _stored_ruleset(campaign: sw.Campaign, values: int) -> None:
    _ruleset(campaign, values)
    campaign.add_game(sw.ruleset(campaign.path.with_name(RULESET)))


def _roster(campaign: sw.Campaign, rows: int) -> None:
    campaign.generate_file(campaign.path.with_name(ROSTER), GAME, rows, seed=1)


def only_ada(unit: str) -> Scene:
    """For a feature whose size is in what it is asked."""
    return Scene(unit, lambda _campaign, _size: None)


CHARACTERS = Scene("characters", _guards)
FIGHT = Scene("fighters", _fight)
LAST_TURN = Scene("fighters", _last_turn)
HISTORY = Scene("steps", _history)
EFFECTS = Scene("effects", _effects)
ENTRIES = Scene("entries", _entries)
TRACKERS = Scene("trackers", _trackers)
VALUES = Scene("values", _ruleset)
STORED_VALUES = Scene("values", _stored_ruleset)
ROWS = Scene("rows", _roster)
