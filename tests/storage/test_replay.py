"""Undoing an earlier step gives what would have been without it."""

import random
from contextlib import suppress

import pytest

import statwright as sw
from statwright.play import turns
from statwright.storage.author import Author, acting_as
from tests.storage.test_undo import snapshot

NAMES = ["Ada", "Bo", "Cy"]


@pytest.fixture
def duel(campaign):
    for name in ("Ada", "Bo"):
        campaign.new("dnd-5e", name, {"hp.max": 40, "ac": 12}, "entered")
        campaign.add(name, "gear", "Longsword")
    return campaign


def test_a_miss_is_the_step_that_undo_takes_back(duel):
    duel.attack("Ada", "Bo", "Longsword", {"roll": 19})
    hurt = duel["Bo"]["hp"]
    miss = duel.attack("Ada", "Bo", "Longsword", {"roll": 2}).step
    assert duel.history()[0].step == duel.prospects().undo.step.step == miss
    assert (duel.undo().step, duel["Bo"]["hp"]) == (miss, hurt)
    duel.undo()
    assert duel["Bo"]["hp"] == 40


def test_a_wrong_hit_comes_out_from_under_another(party):
    wrong = party.do("Ada", "damage", {"amount": 12}).step
    party.do("Ada", "damage", {"amount": 1})
    assert party.undo(step=wrong).reports[0].lines() == ["HP 17 → 29"]
    assert party.history()[0].notes == ["HP 30 → 29"]
    party.redo()
    assert party["Ada"]["hp"] == 17


def test_what_a_level_banked_follows_an_undone_improvement(campaign):
    campaign.new("bean-me", "Ada", {"wis": 10}, "entered")
    improved = campaign.do("Ada", "improve", {"attribute": "wis", "amount": 10}).step
    campaign.do("Ada", "level_up", {"picks": ["wis", "con", "str", "int"]})
    campaign.undo(step=improved)
    ada = campaign["Ada"]
    assert (ada["wis"], ada["wis.skill_points"], ada["minor_points"]) == (10, 5, 160)


def test_temporary_points_take_the_later_hit(party):
    party.do("Ada", "grant", {"pool": "hp", "amount": 5})
    first = party.do("Ada", "damage", {"amount": 5}).step
    party.do("Ada", "damage", {"amount": 4})
    party.undo(step=first)
    assert (party["Ada"]["hp.temp"], party["Ada"]["hp"]) == (1, 30)


def test_a_death_that_an_undo_causes_lasts(party):
    party.do("Ada", "damage", {"amount": 40})
    healed = party.do("Ada", "heal", {"amount": 40}).step
    party.do("Ada", "damage", {"amount": 25})
    party.undo(step=healed)
    with suppress(sw.RefusedError):
        party.do("Ada", "heal", {"amount": 60})
    assert party["Ada"]["dead"]


def test_a_request_that_came_to_nothing_counts_once_it_would_have(party):
    party.do("Ada", "damage", {"amount": 5})
    healed = party.do("Ada", "heal", {"amount": 5}).step
    assert party.do("Ada", "heal", {"amount": 3}).step is None
    party.do("Bo", "damage", {"amount": 1})
    party.undo(step=healed)
    assert party["Ada"]["hp"] == 28


def test_a_repeat_that_came_to_nothing_goes_with_the_newest_step(party):
    party.edit("Ada", {"dr": 2})
    party.edit("Ada", {"dr": 2})
    party.undo()
    assert party["Ada"]["dr"] == 0


def test_later_dice_stay_as_they_fell_and_some_go_unused(duel):
    blessed = duel.effect("Ada", "Lucky", {"str": 10}).step
    duel.attack("Ada", "Bo", "Longsword", {"roll": 19})
    hurt = duel["Bo"]["hp"]
    assert duel.attack("Ada", "Bo", "Longsword", {"roll": 8}).reports[-1].changes
    duel.undo(step=blessed)
    assert duel["Bo"]["hp"] == hurt + 5
    assert "missed" in duel.history()[0].sentence


def test_a_miss_that_would_now_hit_needs_new_dice(duel):
    shield = duel.effect("Bo", "Warded", {"ac": 10}).step
    miss = duel.attack("Ada", "Bo", "Longsword", {"roll": 15}).step
    with pytest.raises(sw.ConflictError, match=r"missed.*dice that were never rolled"):
        duel.undo(step=shield)
    assert list(duel.undo(step=shield, cascade=True).also) == [miss]


def test_each_keeps_their_own_dice_when_another_rolls_none(party):
    party.start_fight([("Ace", 3), ("Ada", 2), ("Bo", 1)])
    burning = party.effect("Ace", "Fire", each_turn="damage amount=1d4").step
    party.effect("Ada,Bo", "Fire", each_turn="damage amount=1d4")
    for _ in range(9):
        party.next_turn()
    before = party["Ada"]["hp"], party["Bo"]["hp"]
    party.undo(step=burning)
    assert (party["Ada"]["hp"], party["Bo"]["hp"], party["Ace"]["endurance"]) == (*before, 10)


def test_turns_stay_as_they_were_passed(party):
    party.start_fight([("Ada", 3), ("Ace", 2), ("Bo", 1)])
    felled = party.do("Ace", "damage", {"amount": 10}).step
    assert party.next_turn().passed_over == ["Ace"]
    party.undo(step=felled)
    assert (party.fight().turn, party["Ace"]["unconscious"]) == ("Bo", False)


def test_a_name_means_whom_it_meant(party):
    renamed = party.rename("Ada", "Eve").step
    party.do("Eve", "damage", {"amount": 2})
    party.undo(step=renamed)
    assert party["Ada"]["hp"] == 28


def test_one_who_was_removed_and_restored_is_spared_too(party):
    hit = party.do("Ada", "damage", {"amount": 2}).step
    party.remove("Ada")
    party.restore("Ada")
    party.undo(step=hit)
    assert party["Ada"]["hp"] == 30


def test_a_redone_share_is_offered_alone(party):
    party.do("Ada,Bo", "damage", {"amount": 2})
    party.undo("Bo")
    party.redo()
    offer = party.prospects().undo
    assert (offer.step.sentence, offer.who) == ("Bo took 2 damage", party.lookup("Bo").id)


def test_a_share_is_offered_to_every_target_until_a_fight_begins(party):
    ids = [each.id for each in party.copy("Ada", count=15, group="all").reports]
    party.do("@all", "damage", {"amount": 2})
    assert set(party.shares(ids, 8)) == set(ids)
    party.start_fight(["Ace", "Bo"])
    assert party.shares(ids, 8) == {}


def test_a_player_undoes_under_a_heal_but_not_under_their_own_attack(duel):
    player = Author("player", own := duel.lookup("Ada").id)
    with acting_as(player):
        slip = duel.do(own, "damage", {"amount": 12}).step
    duel.do("Ada", "heal", {"amount": 2})
    with acting_as(player):
        strong = duel.effect(own, "Strong", {"str": 2}).step
        duel.attack(own, "Bo", "Longsword", {"roll": 2})
        duel.undo(own, slip)
        with pytest.raises(sw.ConflictError, match=r"“Ada .*” depends on that step"):
            duel.undo(own, strong)
    assert duel["Ada"]["hp"] == 40


def a_step(rng):
    """With its dice fixed, by a seed or as typed."""
    one, other = rng.sample(NAMES, 2)
    amount, seed, roll = rng.randint(1, 9), rng.getrandbits(30), rng.randint(1, 20)
    changes = {rng.choice(["con", "str", "coord", "ref"]): rng.choice([-6, -2, 4])}
    label = rng.choice(["Hex", "Boon"])
    return rng.choice(
        [
            lambda c: c.do(one, "damage", {"amount": amount}),
            lambda c: c.do([one, other], "damage", {"amount": "2d6"}, seed=seed),
            lambda c: c.do(one, "heal", {"amount": amount}),
            lambda c: c.do(one, "grant", {"pool": "hp", "amount": amount}),
            lambda c: c.do(one, "spend", {"pool": "wp", "amount": amount}),
            lambda c: c.do(one, "harm", {"attribute": "con", "amount": amount // 3}),
            lambda c: c.do(one, "improve", {"attribute": "wis", "amount": 2}),
            lambda c: c.do(one, "level_up", {"picks": ["wis", "con", "str", "int"]}),
            lambda c: c.attack(one, other, "Axe", {"roll": roll}, seed=seed),
            lambda c: c.attack(one, other, "Axe", {"roll": roll}, seed=seed),
            lambda c: c.effect(one, label, changes, rounds=amount % 3 or None),
            lambda c: c.effect(one, "Bleeding", rounds=2, each_turn=f"damage amount={amount}"),
            lambda c: c.remove_effect(one, label),
            lambda c: c.add(one, "gear", "Gem", {"quantity": f"+{amount}"}),
            lambda c: c.give(one, other, "Gem", 1),
            lambda c: c.edit(one, {"dr": amount % 3}),
            lambda c: c.rest(sw.ALL),
            lambda c: c.next_turn(),
            lambda c: c.next_turn(),
        ]
    )


def begin(campaign):
    for name in NAMES:
        campaign.new("bean-me", name, {"con": 14}, "entered")
        campaign.add(name, "gear", "Axe", {"attack": "melee", "damage": "1d8"})
    campaign.start_fight(list(zip(NAMES, [3, 2, 1], strict=True)))


def turn_of(campaign):
    fight = campaign.fight()
    return fight.round, fight.turn


@pytest.mark.parametrize("seed", range(40))
def test_it_equals_the_same_play_without_that_step(tmp_path, monkeypatch, seed):
    rng, played = random.Random(seed), {}
    with sw.Campaign(tmp_path / "with") as campaign, sw.Campaign(tmp_path / "without") as other:
        begin(campaign)
        for step in (a_step(rng) for _ in range(30)):
            with suppress(sw.StatwrightError):
                step(campaign)
                played[campaign.sequence()] = step, turn_of(campaign)
        whole, listed = snapshot(campaign), {s.step: s for s in campaign.history(limit=99)}
        mistake = rng.choice([number for number in played if number in listed][:-1])
        try:
            gone = {campaign.undo(step=mistake).step}
        except sw.ConflictError as refusal:
            assert snapshot(campaign) == whole
            also = campaign.undo(step=mistake, cascade=True).also
            assert min(also) > mistake
            assert f"“{listed[min(also)].sentence}” could then not" in str(refusal)
            gone = {mistake, *also}

        def as_passed(fight, who):
            return (fight.order.round, fight.states[who].record.name) == turn

        begin(other)
        monkeypatch.setattr(turns.TurnRunner, "stops_at", as_passed)
        for number, (step, turn) in played.items():  # noqa: B007
            if number not in gone:
                # Only one that did nothing the first time may be refused now.
                with suppress(*[sw.StatwrightError] * (number not in listed)):
                    step(other)
        assert snapshot(campaign) == snapshot(other)
        campaign.redo()
        assert snapshot(campaign) == whole
