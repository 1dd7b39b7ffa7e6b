"""Random changes, undos by step and by name, and redos, in a game with rules to break."""

import json
import random
from contextlib import suppress

import pytest

import statwright as sw
from statwright.service.operation import Operation

GAME = """
format = 1
id = "shop"
inputs.earned = { default = 0, play = true }
inputs.might = 1
inputs.load = 0
values.points = "earned"
values.guard = "10 + might"
limits.burden = { that = "load <= might", message = "That is too heavy." }
lists.feats = { cost = "2", paid_from = "points", inputs.rank = 1 }
actions.award = { params.amount = 1, set.earned = "earned + amount" }
"""
NAMES = ["Ada", "Bo", "Cy"]


def change(campaign, rng):
    one, other = rng.sample(NAMES, 2)
    label, number = rng.choice(["Dodge", "Cleave", "aim"]), rng.randint(0, 4)
    version = GAME.replace("10 +", f"1{number} +").encode()
    rng.choice(
        [
            lambda: campaign.new("shop", one),
            lambda: campaign.new("shop", one),
            lambda: campaign.remove(one),
            lambda: campaign.restore(one),
            lambda: campaign.rename(one, other),
            lambda: campaign.do(one, "award", {"amount": number}),
            lambda: campaign.do(sw.ALL, "award", {"amount": 2}),
            lambda: campaign.edit(one, {"might": number}),
            lambda: campaign.edit(one, {"load": number}),
            lambda: campaign.edit(one, {"notes": "x" * 300 + label + "y" * number}),
            lambda: campaign.add(one, "feats", label, {"rank": number}),
            lambda: campaign.drop(one, label),
            lambda: campaign.track(one, "Rage", {"value": number}),
            lambda: campaign.untrack(one, "Rage"),
            lambda: campaign.effect(one, label, {"guard": rng.choice([1, "rage"])}, number or None),
            lambda: campaign.remove_effect(one, label),
            lambda: campaign.group("team", one),
            lambda: campaign.ungroup("team", one),
            lambda: campaign.start_fight([(one, 2), (other, 1)]),
            lambda: campaign.join_fight([(one, number)]),
            lambda: campaign.next_turn(),
            lambda: campaign.leave_fight(one),
            lambda: campaign.end_fight(),
            lambda: campaign.configure("shop", {rng.choice(["might", "notes"]): number}),
            lambda: campaign.add_game(campaign.upload_game(version, "shop.toml")),
        ]
    )()


def reverse(campaign, rng):
    one, step = rng.choice(NAMES), rng.randint(2, campaign.sequence() + 1)
    return rng.choice(
        [
            lambda: campaign.undo(step=step),
            lambda: campaign.undo(step=step),
            lambda: campaign.undo(step=step, cascade=True),
            lambda: campaign.undo(one, step),
            lambda: campaign.undo(one),
            lambda: campaign.redo(),
            lambda: campaign.redo(one),
            lambda: campaign.redo(step=step),
        ]
    )()


def fields(campaign):
    """Every stored field, flattened by other code than the journal's."""

    def leaves(path, held):
        if isinstance(held, dict):
            for key, value in held.items():
                yield from leaves((*path, key), value)
        elif isinstance(held, list) and path[-1] in ("effects", "entries", "members"):
            for each in held:
                yield from leaves((*path, each["name"] if isinstance(each, dict) else each), each)
        elif held != []:
            yield path, held

    with campaign.reading() as tx:
        rows = tx.db.sql.execute("SELECT id, kind, body FROM things").fetchall()
    found = {}
    for id, kind, body in rows:
        if kind == "fight":
            fight = json.loads(body)
            found[id,] = {key: value for key, value in fight.items() if value not in ([], {})}
        else:
            found |= leaves((id,), json.loads(body))
    return found


def assert_sound(campaign):
    for row in campaign.roster(details=False).rows:
        character = campaign[row.id]
        assert character["load"] <= character["might"]
        assert character["points"] >= 0
        names = [effect.name.lower() for effect in character.effects]
        assert names == sorted(names)
    # Each of these looks up every member.
    assert all(group.members for group in campaign.groups())
    campaign.fight()


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("recorded", [True, False], ids=["recorded", "as in format 2"])
def test_it_never_jams_or_breaks_a_rule(campaign, seed, recorded, monkeypatch):
    if not recorded:
        monkeypatch.setattr(Operation, "call", lambda *_: None)
    rng = random.Random(seed)
    campaign.add_game(campaign.upload_game(GAME.encode(), "shop.toml"))

    def undo_anything():
        assert_reverses(campaign.undo, refusals=())

    def assert_reverses(attempt, refusals):
        before = fields(campaign)
        try:
            attempt()
        except refusals:
            assert fields(campaign) == before
            return

        assert_sound(campaign)

    def has_changes():
        return any(not step.undone for step in campaign.history(limit=1_000)[:-1])

    for _ in range(200):
        if (choice := rng.random()) < 0.6:
            with suppress(sw.StatwrightError):
                change(campaign, rng)

        elif choice < 0.96:
            refusals = sw.ConflictError, sw.RefusedError, sw.UnknownNameError
            assert_reverses(lambda: reverse(campaign, rng), refusals)
        elif has_changes():
            undo_anything()
    while has_changes():
        undo_anything()
    campaign.undo()
    assert fields(campaign) == {}
