import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import statwright as sw
from statwright.storage.author import Author, acting_as
from tests.support import GAMES, characters, moves


def snapshot(campaign):
    with campaign.reading() as tx:
        rows = tx.db.sql.execute("SELECT id, kind, key, body FROM things ORDER BY id")
        return [(*row[:3], _filled(json.loads(row[3]))) for row in rows]


def _filled(body):
    return {field: value for field, value in body.items() if value != {}}


TABLE_MOVES = [
    lambda c: c.copy("Ada", count=2, group="copies"),
    lambda c: c.remove("Ada 1"),
    lambda c: c.rename("Ada 2", "Bo"),
    lambda c: c.group("all", sw.ALL),
    lambda c: c.ungroup("copies"),
    lambda c: c.start_fight([(sw.ALL, None)], seed=1),
    lambda c: c.next_turn(),
    lambda c: c.leave_fight("Ada"),
    lambda c: c.edit("Ada", {"notes": "Owes 5 gold"}),
    lambda c: c.configure("vers", {"budget": 5}),
]


@pytest.mark.parametrize("game_id", GAMES)
@settings(max_examples=15, phases=[Phase.generate])
@given(data=st.data())
def test_undo_reverses_any_change_and_a_refusal_changes_nothing(game_id, data):
    with tempfile.TemporaryDirectory() as folder, sw.Campaign(Path(folder, "c")) as campaign:
        campaign.keep(data.draw(characters(game_id, most_moves=2)))
        states = [[], snapshot(campaign)]
        for _ in range(8):
            sequence = campaign.sequence()
            try:
                if data.draw(st.booleans()):
                    data.draw(st.sampled_from(TABLE_MOVES))(campaign)
                else:
                    kind, args = data.draw(moves(campaign["Ada"]))
                    getattr(campaign, kind)("Ada", *args)
            except sw.StatwrightError:
                assert (snapshot(campaign), campaign.sequence()) == (states[-1], sequence)
            if len(campaign.history()) == len(states):
                states.append(snapshot(campaign))
        for earlier in reversed(states[:-1]):
            campaign.undo()
            assert snapshot(campaign) == earlier
        for later in states[1:]:
            campaign.redo()
            assert snapshot(campaign) == later


def test_undo_survives_a_restart_and_passes_over_rolls(party):
    party.do("Ada", "damage", {"amount": 5})
    party.check("Ada", "avoidance", {"difficulty": 10})
    party.roll("Ada", "d20 + con.mod")
    with sw.Campaign(party.path) as reopened:
        assert reopened.undo().reports[0].changes[0].text == "HP 25 → 30"
        assert len(reopened.log("Ada")) == 2


def test_a_name_undoes_and_redoes_only_that_part(party):
    party.do("Ada,Bo", "damage", {"amount": 5})
    party.undo("bo")
    assert (party["Ada"]["hp"], party["Bo"]["hp"]) == (25, 30)
    assert [(t.name, t.undone) for t in party.history()[0].touched] == [
        ("Ada", False),
        ("Bo", True),
    ]
    party.do("Ada", "heal", {"amount": 1})
    party.redo("Bo")
    assert (party["Ada"]["hp"], party["Bo"]["hp"]) == (26, 25)


def test_an_earlier_step_comes_out_from_under_later_ones(party):
    first = party.do("Ada", "damage", {"amount": 5}).step
    second = party.do("Bo", "damage", {"amount": 5}).step
    party.do("Bo", "heal", {"amount": 1})
    party.undo(step=first)
    assert (party["Ada"]["hp"], party["Bo"]["hp"]) == (30, 26)
    party.undo(step=second)
    assert party["Bo"]["hp"] == 30
    with pytest.raises(sw.RefusedError, match="no change to undo"):
        party.undo(step=first)


def test_a_new_change_blocks_redo(party):
    party.do("Ada", "damage", {"amount": 5})
    party.undo()
    party.do("Ada", "damage", {"amount": 1})
    with pytest.raises(sw.ConflictError, match="cannot be redone"):
        party.redo()
    assert party["Ada"]["hp"] == 29


def test_a_removed_character_comes_back_with_their_id_group_and_turn(party):
    party.group("team", "Ada,Bo")
    party.start_fight([("Ada", 9), ("Bo", 5)])
    before = snapshot(party)
    party.remove("Ada")
    assert (party.group("team").members, party.fight().turn) == (["Bo"], "Bo")
    party.undo("Ada")
    assert snapshot(party) == before


def test_a_removal_cannot_be_undone_onto_a_name_now_in_use(party):
    removal = party.remove("Ada").step
    party.rename("Bo", "ADA")
    with pytest.raises(sw.ConflictError, match="“ADA was renamed from Bo” could then not"):
        party.undo(step=removal)


def test_a_creation_cannot_be_undone_from_under_a_group(party):
    party.group("team", "Ada")
    with pytest.raises(sw.ConflictError, match="“The group @team was set” could then not"):
        party.undo("Ada")


def test_a_group_does_not_get_back_a_member_who_is_gone(party):
    party.group("team", "Ada,Bo")
    party.ungroup("team", "Ada")
    leaving = party.sequence()
    party.remove("Ada")
    party.undo(step=leaving)
    assert party.group("team").members == ["Bo"]


def test_an_edit_from_an_old_revision_is_refused_even_after_an_undo(party):
    seen = party.lookup("Ada").revision
    party.edit("Ada", {"notes": "first"}, revision=seen)
    newer = party.lookup("Ada").revision
    with pytest.raises(sw.ConflictError, match="changed since"):
        party.edit("Ada", {"notes": "second"}, revision=seen)
    party.undo()
    with pytest.raises(sw.ConflictError):
        party.edit("Ada", {"notes": "third"}, revision=newer)


def test_undo_reverses_a_redo_of_an_earlier_step(party):
    first = party.do("Ada", "damage", {"amount": 1}).step
    party.do("Bo", "damage", {"amount": 2})
    party.undo(step=first)
    party.redo()
    party.undo()
    assert (party["Ada"]["hp"], party["Bo"]["hp"]) == (30, 28)


def test_a_change_to_anyone_ends_a_plain_redo_but_not_a_named_one(party):
    party.do("Ada", "damage", {"amount": 1})
    party.undo()
    party.do("Bo", "damage", {"amount": 2})
    with pytest.raises(sw.ConflictError, match="Bo took 2 damage"):
        party.redo()
    assert party.redo("Ada").reports[0].lines() == ["HP 30 → 29"]


def test_undoing_a_removal_by_name_takes_back_the_round_that_it_ended(party):
    party.start_fight([("Bo", 10), ("Ada", 5)])
    party.effect("Bo", "Haste", {"spd": 2}, rounds=1)
    party.next_turn()
    before = snapshot(party)
    party.remove("Ada")
    party.undo("Ada")
    assert snapshot(party) == before


def test_one_of_several_removed_is_told_what_was_not_put_back(party):
    party.group("team", "Ada,Bo")
    party.remove("Ada,Bo")
    assert "@team" in party.undo("Ada").reports[0].lines()[1]


SHOP = b"""
format = 1
id = "shop"
inputs.earned = { default = 0, play = true }
inputs.might = 1
inputs.load = 0
values.points = "earned"
limits.burden = { that = "load <= might", message = "That is too heavy." }
lists.feats = { cost = "5", paid_from = "points" }
"""


@pytest.fixture
def shop(campaign):
    campaign.new(campaign.upload_game(SHOP, "shop.toml"), "Ada")
    return campaign


def test_a_mistake_is_undone_around_later_changes_to_the_same_character(party):
    hit = party.do("Ada", "damage", {"amount": 5}).step
    party.add("Ada", "gear", "Rope")
    party.edit("Ada", {"notes": "Owes 5 gold"})
    assert party.undo(step=hit).reports[0].lines() == ["HP 25 → 30"]
    assert (party["Ada"].record.entries[0].name, party["Ada"]["notes"]) == ("Rope", "Owes 5 gold")


def test_entries_come_back_to_their_places(party):
    for name in "ABCD":
        party.add("Ada", "gear", name)
    for step in [party.drop("Ada", name).step for name in "AC"]:
        party.undo(step=step)
    assert [entry.name for entry in party["Ada"].record.entries] == list("ABCD")


def test_points_that_have_been_spent_cannot_be_taken_back(shop):
    award = shop.edit("Ada", {"earned": 5}).step
    shop.add("Ada", "feats", "Dodge")
    with pytest.raises(sw.ConflictError, match="“Ada added Dodge to Feats” could then not"):
        shop.undo(step=award)


def test_an_undo_cannot_break_a_limit(shop):
    training = shop.edit("Ada", {"might": 5}).step
    shop.edit("Ada", {"load": 4})
    with pytest.raises(sw.ConflictError, match="too heavy"):
        shop.undo(step=training)


@pytest.mark.parametrize("changes", [{"might": "rage"}, {"rage": 1}])
def test_a_tracker_cannot_be_undone_from_under_an_effect(shop, changes):
    tracking = shop.track("Ada", "Rage", {"value": 2}).step
    shop.effect("Ada", "Fury", changes)
    with pytest.raises(sw.ConflictError, match="“Ada gained the effect Fury” could then not"):
        shop.undo(step=tracking)


def test_the_mending_of_an_illegal_character_can_be_undone_in_its_turn(shop):
    shop.edit("Ada", {"load": 1})
    shop.add_game(shop.upload_game(SHOP.replace(b"<=", b"<"), "shop.toml"))
    shop.edit("Ada", {"load": 0})
    assert (shop.undo().also, shop["Ada"]["load"]) == ({}, 1)


def test_a_step_that_could_not_have_been_taken_goes_too_if_asked(shop):
    award = shop.edit("Ada", {"earned": 5}).step
    bought = shop.add("Ada", "feats", "Dodge").step
    dropped = shop.drop("Ada", "Dodge").step
    with pytest.raises(sw.ConflictError, match=f"undo steps {bought}, {dropped} too") as refusal:
        shop.undo(step=award)
    assert (refusal.value.problem.remedy.option, shop["Ada"]["points"]) == ("cascade", 5)
    assert list(shop.undo(step=award, cascade=True).also) == [bought, dropped]
    assert shop["Ada"]["points"] == 0
    shop.redo()
    assert not any(step.undone for step in shop.history())


def test_a_step_is_as_small_as_what_it_changed(party):
    party.edit("Ada", {"notes": "x" * 99_000})
    before = party.path.stat().st_size
    for number in range(50):
        party.do("Ada", "damage", {"amount": 1})
        party.edit("Ada", {"notes": "x" * 50_000 + str(number) + "x" * 49_000})
    assert party.path.stat().st_size - before < 250_000
    for _ in range(100):
        party.undo()
    assert party["Ada"]["notes"] == "x" * 99_000


def test_the_part_of_the_one_who_acted_is_the_whole_step(party):
    with party.locked() as tx:
        tx.db.actor = tx.thing("Ada").id
        party.do("Ada,Bo", "damage", {"amount": 5})
    assert [report.name for report in party.undo("Ada").reports] == ["Ada", "Bo"]


def test_a_gift_is_undone_whole_from_either_side(party):
    party.add("Ada", "gear", "Rope")
    party.give("Ada", "Bo", "Rope")
    party.undo("Bo")
    assert [len(party[name].record.entries) for name in ("Ada", "Bo")] == [1, 0]


def test_a_player_cannot_redo_to_others_what_the_gm_undid(party):
    player = Author("player", party.lookup("Ada").id)
    with acting_as(player):
        blast = party.do("Ada,Bo", "damage", {"amount": 5}).step
    party.undo()
    with acting_as(player):
        party.redo("Ada", blast)
    assert (party["Ada"]["hp"], party["Bo"]["hp"]) == (25, 30)


def test_each_person_is_offered_their_own_step_and_told_whose_the_newest_is(party):
    mistake = party.do("Ada", "damage", {"amount": 5}).step
    player = Author("player", party.lookup("Ada").id)
    with acting_as(player):
        note = party.edit("Ada", {"notes": "Ouch"}).step
    offer = party.prospects()
    assert (offer.undo.step.step, offer.undo.mine, offer.undo.player) == (note, False, "Ada")
    assert (offer.own_undo.step.step, offer.redo) == (mistake, None)
    party.undo(step=mistake)
    with acting_as(player):
        party.add("Ada", "gear", "Rope")
        assert party.prospects("Ada").undo.mine
    assert party.redo(step=party.prospects().redo.step.step).step == mistake


def test_an_offer_says_whom_it_would_remove_or_bring_back(party):
    assert party.prospects().undo.removes == ["Ace"]
    party.undo()
    assert party.prospects().redo.restores == ["Ace"]
    party.do("Ada", "damage", {"amount": 1})
    assert party.prospects().redo is None
