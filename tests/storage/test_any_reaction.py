"""Random play with triggers, reactions, links and the table's values, and undos of any of it."""

import random
from contextlib import suppress

import pytest

import statwright as sw
from tests.play.ambush import AMBUSH, fighter
from tests.storage.test_any_undo import fields

NAMES = "ABXY"
TRAITS = list(sw.ruleset(AMBUSH).ruleset.base.lists["traits"].catalogue)


def play(table, rng):
    one, two, three = rng.sample(NAMES, 3)
    some, seed, trait = rng.choice([two, [two, three]]), rng.randrange(99), rng.choice(TRAITS)

    def react():
        for offer in table.reactions()[-rng.randint(1, 2) :][:1]:
            table.follow(offer.name, offer.key, on=two if offer.asks else None, seed=seed)

    def replace():
        table.import_bytes(table.export_bytes("json", one).data, "again.json", existing="replace")

    moves = [
        lambda: table.attack(one, some, seed=seed),
        lambda: table.do(one, rng.choice(["hex", "breath"]), on=some, seed=seed),
        lambda: table.do([one, two], "damage", {"amount": "d6"}, seed=seed),
        lambda: table.check(one, "save", seed=seed),
        lambda: table.next_turn(seed=seed),
        react,
        react,
    ]
    others = [
        lambda: table.do(one, rng.choice(["rest", "surge", "scare", "rally", "end_round"])),
        lambda: table.effect(one, rng.choice(["focus", "prone", "lucky"]), rounds=1),
        lambda: table.remove_effect(one, "focus"),
        lambda: table.edit(one, {"hp": seed % 3}),
        lambda: table.add(one, "traits", trait),
        lambda: table.drop(one, trait),
        lambda: table.give(one, two, trait),
        lambda: table.always(one, trait),
        lambda: table.recharge(one),
        lambda: table.set_table_value("fear", seed % 3),
        lambda: (table.remove(one), table.restore(one)),
        lambda: (table.rename(one, "Z"), table.rename("Z", one)),
        replace,
        lambda: table.start_fight([(one, 2), (two, 1)], against=[(three, 1)]),
        lambda: table.join_fight([(one, seed % 3)], side=1 + seed % 2),
        lambda: table.leave_fight(one),
    ]
    rng.choice(moves * 4 + others)()


def reverse(table, rng):
    step = max(2, table.sequence() - rng.randrange(6))
    rng.choice(
        [
            lambda: table.undo(step=step, cascade=rng.random() < 0.3),
            lambda: table.undo(),
            lambda: table.redo(),
            lambda: table.redo(step=step),
        ]
    )()


def assert_sound(table):
    """Whatever hangs on an effect is known to the one who has that, and so will end with it."""
    effects = [
        (e.id, effect) for e in table.select(sw.ALL) for effect in e.character.record.effects
    ]
    held = {
        (who, effect.holds.mark)
        for owner, effect in effects
        if effect.holds
        for who in (owner, *effect.holds.holders)
    }
    assert {(who, effect.hangs_on.mark) for who, effect in effects if effect.hangs_on} <= held
    table.fight()
    table.reactions()


def run(table, seed, steps):
    rng = random.Random(seed)
    table.keep(*(fighter(name, "parry", *rng.sample(TRAITS, 4)) for name in NAMES))
    table.start_fight([("A", 4), ("B", 3)], against=[("X", 2), ("Y", 1)])
    for _ in range(steps):
        before, start = fields(table), table.sequence()
        try:
            (act := play if rng.random() < 0.8 else reverse)(table, rng)
        except sw.StatwrightError:
            assert fields(table) == before
            continue
        assert_sound(table)
        if act is play and table.sequence() == start + 1 and (after := fields(table)) != before:
            table.undo()
            assert fields(table) == before
            table.redo()
            assert fields(table) == after
    with suppress(sw.RefusedError):
        while True:
            table.undo()
    assert fields(table) == {}


@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_lost_or_left_hanging(campaign, seed):
    run(campaign, seed, 80)
