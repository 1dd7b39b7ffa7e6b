"""What a feature finds when it starts: a campaign, and files beside it, of a given size."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import statwright as sw
from benchmarks.loading import stats

GAME, FIFTH = "bean-me", "dnd-5e"
SCORES = {"con": 13, "level": 5}
CAMPAIGN, RULESET, ROSTER = "table.campaign", "game.toml", "roster.csv"
MONSTERS, BLOCKS, DRAFT = "monsters.json", "blocks.txt", "draft.json"

_WITH_FOLLOW_UPS = Path(__file__).parents[2] / "examples" / "kinds" / "fudge-dice.toml"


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


def _removed(campaign: sw.Campaign, count: int) -> None:
    _guards(campaign, count)
    campaign.remove("@guards")


def _burning(campaign: sw.Campaign, count: int) -> None:
    _guards(campaign, count)
    campaign.effect("@guards", "Burning", rounds=3, each_turn="damage amount=1d6")
    campaign.effect("@guards", "Shaken", {"ab": "-value"}, value=2)
    campaign.start_fight("@guards", seed=1)


def _last_turn(campaign: sw.Campaign, count: int) -> None:
    _guards(campaign, count)
    campaign.effect("@guards", "Blessed", {"str": 1}, rounds=3)
    campaign.start_fight("@guards", seed=1)
    for _ in range(count - 1):
        campaign.next_turn()


def _armed_twins(campaign: sw.Campaign, _size: int = 0) -> None:
    campaign.add("Ada", "gear", "Sword", {"attack": "melee", "damage": "1d8"})
    campaign.copy("Ada", "Twin")


def _history(campaign: sw.Campaign, steps: int) -> None:
    """Each step has a change and a roll. The last is undone, so that it can be redone."""
    _armed_twins(campaign)
    for seed in range(steps // 2):
        campaign.do("Ada", "heal", {"amount": "1d4 + 8"}, seed=seed)
        campaign.attack("Twin", "Ada", "Sword", {"roll": 18}, seed=seed)
    campaign.undo()


def _gamblers(campaign: sw.Campaign, count: int) -> None:
    """No two roll the same dice, so each chance has to be worked out."""
    path = campaign.path.with_name(RULESET)
    path.write_text(
        'format = 3\ninputs.skill = 0\n[checks.gamble]\nparams.luck = 0\ntarget = "skill + 14"\n'
        'dice = "4d6kh3 + skill + luck"'
    )
    game = sw.ruleset(path)
    gamblers = [game.new(f"Gambler {n}", {"skill": n}) for n in range(count)]
    campaign.keep(*gamblers)
    campaign.group("gamblers", [each.name for each in gamblers])


def _missed(campaign: sw.Campaign, steps: int) -> None:
    game = sw.ruleset(_WITH_FOLLOW_UPS)
    for name in ("Kit", "Thug"):
        campaign.new(game, name)
    campaign.add("Kit", "aspects", "Reckless")
    for seed in range(steps):
        campaign.check("Kit", "act", {"skill": "notice"}, seed=seed)
    campaign.attack("Kit", "Thug", params={"aspect": "Reckless"}, seed=1)


def _effects(campaign: sw.Campaign, count: int) -> None:
    for number in range(count):
        campaign.effect("Ada", f"Charm {number}", {"con": (-1) ** number})


def _entries(campaign: sw.Campaign, count: int) -> None:
    campaign.copy("Ada", "Twin")
    for number in range(count):
        campaign.add("Ada", "gear", f"Thing {number}")


def _trackers(campaign: sw.Campaign, count: int) -> None:
    for number in range(count):
        campaign.track("Ada", f"tally{number}", {"max": 10})


def _ruleset(campaign: sw.Campaign, values: int) -> None:
    campaign.path.with_name(RULESET).write_text(f"format = 3\n{stats(values)}")


def _stored_ruleset(campaign: sw.Campaign, values: int) -> None:
    _ruleset(campaign, values)
    campaign.add_game(sw.ruleset(campaign.path.with_name(RULESET)))


def _roster(campaign: sw.Campaign, rows: int) -> None:
    campaign.generate_file(campaign.path.with_name(ROSTER), GAME, rows, seed=1)


def _fighter(campaign: sw.Campaign, ruleset: str | sw.Game = FIFTH) -> None:
    campaign.new(ruleset, "Bram", {"level": 5, "str": 18, "con": 14}, "entered")
    campaign.add("Bram", "classes", "Fighter")
    for item in ("Chain mail", "Longsword"):
        campaign.add("Bram", "gear", item)


def _wizard(campaign: sw.Campaign) -> None:
    campaign.new(FIFTH, "Wyn", {"level": 5, "int": 18}, "entered")
    campaign.add("Wyn", "classes", "Wizard")
    for spell in ("Fireball", "Bless"):
        campaign.add("Wyn", "spells", spell)


def _spellbook(campaign: sw.Campaign, count: int) -> None:
    _wizard(campaign)
    for number in range(count):
        campaign.add("Wyn", "spells", f"Spell {number}", item="fire_bolt")


def _party(campaign: sw.Campaign, count: int) -> None:
    _fighter(campaign)
    campaign.copy("Bram", "Hero", count, group="party")
    campaign.do("@party", "damage", {"amount": 20})


def _ogres(campaign: sw.Campaign, count: int) -> None:
    _fighter(campaign)
    _wizard(campaign)
    campaign.new(FIFTH, "Ogre", {"challenge": 2, "hp.max": 68, "ac": 11}, "entered")
    campaign.copy("Ogre", count=count, group="ogres")


def _catalogue(campaign: sw.Campaign, items: int) -> None:
    blades = (f'blade_{n} = {{ damage = "1d8", weight = {1 + n % 9} }}' for n in range(items))
    path = campaign.path.with_name(RULESET)
    head = ["format = 3", f'extends = "{FIFTH}"', "[lists.gear.catalogue]"]
    path.write_text("\n".join([*head, *blades]))
    _fighter(campaign, sw.ruleset(path))


def _monster(number: int) -> dict[str, object]:
    """In the layout that the fifth edition's own mapping reads."""
    harm = {"damage_dice": f"2d8+{number % 7}", "damage_type": {"index": "piercing"}}
    blow = {"attack_bonus": 6, "desc": "Melee Weapon Attack: reach 5 ft.", "damage": [harm]}
    routine = [{"action_name": "Claw", "count": 2}, {"action_name": "Bite", "count": 1}]
    return {
        "name": f"{('Ogre', 'Red Dragon', 'Wolf', 'Goblin')[number % 4]} {number}",
        "strength": 8 + number % 13,
        "dexterity": 8 + number % 11,
        "hit_points": 20 + number % 200,
        "hit_dice": "7d10",
        "armor_class": [{"value": 11 + number % 8}],
        "challenge_rating": 1 + number % 10,
        "proficiencies": [{"value": 5, "proficiency": {"index": "skill-stealth"}}],
        "actions": [
            {"name": "Multiattack", "desc": "Two claws and a bite.", "actions": routine},
            {"name": "Claw", **blow},
            {"name": "Bite", **blow},
        ],
    }


def _records(campaign: sw.Campaign, count: int) -> None:
    campaign.path.with_name(MONSTERS).write_text(json.dumps([*map(_monster, range(count))]))


def _bestiary(campaign: sw.Campaign, count: int) -> None:
    _records(campaign, count)
    campaign.import_file(campaign.path.with_name(MONSTERS), ruleset=FIFTH, bestiary=True)


def _draft(campaign: sw.Campaign, values: int) -> None:
    _ruleset(campaign, values)
    rules = campaign.path.with_name(RULESET).read_text()
    campaign.path.with_name(DRAFT).write_text(json.dumps({"rules": rules}))


def _wounds(campaign: sw.Campaign, steps: int) -> None:
    """Each step after the second reads what the second changed."""
    for seed in range(steps // 2):
        campaign.do("Ada", "damage", {"amount": "1d4"}, seed=seed)
        campaign.do("Ada", "heal", {"amount": "1d4 + 8"}, seed=seed)


def _samples(campaign: sw.Campaign, _size: int) -> None:
    campaign.remove("Ada")
    campaign.add_samples()
    campaign.end_fight()


def only_ada(unit: str) -> Scene:
    """For a feature whose size is in what it is asked."""
    return Scene(unit, lambda _campaign, _size: None)


CHARACTERS = Scene("characters", _guards)
FIGHT = Scene("fighters", _fight)
LAST_TURN = Scene("fighters", _last_turn)
REMOVED = Scene("characters", _removed)
BURNING = Scene("fighters", _burning)
SKIRMISH = Scene("fights", _armed_twins)
GAMBLERS = Scene("characters", _gamblers)
MISSED = Scene("steps", _missed)
HISTORY = Scene("steps", _history)
EFFECTS = Scene("effects", _effects)
ENTRIES = Scene("entries", _entries)
TRACKERS = Scene("trackers", _trackers)
VALUES = Scene("values", _ruleset)
STORED_VALUES = Scene("values", _stored_ruleset)
SPELLBOOK = Scene("spells", _spellbook)
PARTY = Scene("characters", _party)
OGRES = Scene("foes", _ogres)
CATALOGUE = Scene("items", _catalogue)
RECORDS = Scene("records", _records)
BESTIARY = Scene("creatures", _bestiary)
CREATURE = Scene("copies", lambda campaign, _size: _bestiary(campaign, 1))
DRAFTED = Scene("values", _draft)
WOUNDS = Scene("steps", _wounds)
SAMPLES = Scene("fights", _samples)
ROWS = Scene("rows", _roster)
