"""A reaction is offered after the result, and taking it has the step played again."""

from fractions import Fraction

import pytest

import statwright as sw
from statwright.play.uses import parts_left
from statwright.service.play.offers import open_offers
from statwright.service.sharing.player_moves import Player
from statwright.storage.author import Author, acting_as
from tests.play.ambush import HIT, MISS, fight, fighter, points, told, trait  # noqa: F401

# ruff: noqa: F811


def offered(table, to=None):
    with (
        acting_as(Author("player", table.lookup(to).id) if to else Author()),
        table.reading() as tx,
    ):
        return [each.offered.label for each in open_offers(tx)]


def as_player(table, name, operation, **given):
    own = table.lookup(name).id
    with acting_as(Author("player", own)):
        return Player(table, own).take(table.operations[operation], {"params": None, **given})


def test_play_goes_on_and_the_reaction_takes_the_blow_back(fight):
    table = fight(X="parry thorns")
    done = table.attack("A", "X", params=HIT)
    assert (points(table), done.reports[1].offers) == ([9, 10, 7, 10], ["Parry"])
    done = table.follow("X", "parry")
    assert (points(table), offered(table)) == ([10] * 4, [])
    assert "failure, because of Parry" in told(done) and "7 → 10" in told(done)
    assert table.history()[0].sentence.startswith("X reacted with Parry")
    assert parts_left(table["X"].state)["reaction"] == 0
    table.undo()
    assert (points(table), offered(table)) == ([9, 10, 7, 10], ["Parry"])


def test_the_dice_fall_as_they_did(fight):
    table = fight(X="parry")
    for seed in range(8):
        first = table.attack("A", "X", seed=seed).reports[0].checks[0]
        if first.success:
            again = table.follow("X", "parry").reports[0].checks[0]
            assert (again.total, again.success) == (first.total, first.margin >= 3)
        table.rest("X")


def test_it_can_still_be_taken_after_the_attacker_has_gone_on(fight):
    table = fight(X="parry")
    table.attack("A", "X", params=HIT)
    table.attack("A", "Y", params=HIT)
    table.next_turn()
    table.follow("X", "parry")
    assert (points(table), table.fight().turn) == ([10, 10, 10, 7], "B")


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda table: table.do("X", "damage", {"amount": 1}),
        lambda table: (table.next_turn(), table.next_turn()),
        lambda table: table.end_fight(),
        lambda table: table.undo(),
        lambda table: table.follow("X", "parry"),
    ],
)
def test_an_offer_lapses(fight, meanwhile):
    table = fight(X="parry")
    table.attack("A", "X", params=HIT)
    meanwhile(table)
    before = points(table)
    with pytest.raises(sw.RefusedError, match="nothing that X can answer"):
        table.follow("X", "parry")
    assert (points(table), offered(table)) == (before, [])


def test_it_never_overwrites_what_has_happened_to_another_since(fight):
    table = fight(X="parry thorns")
    table.attack("A", "X", params=HIT)
    table.do("A", "damage", {"amount": 2})
    with pytest.raises(sw.RefusedError, match="too late"):
        table.follow("X", "parry")
    assert points(table) == [7, 10, 7, 10]


def test_two_who_react_to_one_step_both_keep_theirs(fight):
    table = fight(X="parry", Y="parry")
    table.attack("A", "X,Y", params=HIT)
    table.follow("Y", "parry")
    assert (points(table), offered(table)) == ([10, 10, 7, 10], ["Parry"])
    table.follow("X", "parry")
    assert points(table) == [10] * 4


def test_one_who_always_reacts_does_so_at_once_while_they_have_a_reaction(fight):
    table = fight(X="parry")
    assert table.attack_odds("A", "X")[0].hit == Fraction(4, 8)
    table.always("X", "parry")
    assert table.attack_odds("A", "X")[0].hit == Fraction(1, 8)
    table.attack("A", "X", params=HIT)
    assert table["X"]["hp"] == 10
    assert table.attack("A", "X", params=HIT).reports[1].offers == []
    assert table["X"]["hp"] == 7
    # The table is never refused for a part of a turn.
    table.follow("X", "parry")
    assert table["X"]["hp"] == 10
    assert fighter("Z", "legend").always("legend").chance("save") == 1


def test_a_bare_check_can_be_answered_until_the_charges_run_out(fight):
    table = fight(X="legend")
    for _ in range(2):
        (result,) = table.check("X", "save", MISS)
        assert result.offer == ["Can react with: Legend."]
        assert table.follow("X", "legend").reports[0].checks[0].success
    table.check("X", "save", MISS)
    assert offered(table) == []


def test_a_reaction_may_have_a_target(fight):
    table = fight(X="retort")
    table.attack("A", "X", params=HIT)
    with pytest.raises(sw.InputError, match="needs a target"):
        table.follow("X", "retort")
    with pytest.raises(sw.RefusedError, match="each time"):
        table.always("X", "retort")
    table.follow("X", "retort", on="B")
    assert points(table) == [10, 7, 7, 10]


def test_an_earlier_step_comes_out_from_under_a_reaction(fight):
    table = fight(X="parry")
    mistake = table.do("X", "damage", {"amount": 2}).step
    blow = table.attack("A", "X", params=HIT).step
    table.follow("X", "parry")
    table.undo(step=mistake)
    assert (table["X"]["hp"], parts_left(table["X"].state)["reaction"]) == (10, 0)
    with pytest.raises(sw.ConflictError, match="could then not have happened"):
        table.undo(step=blow)


@pytest.mark.parametrize("amount", [1, 6])
def test_a_players_offer_does_not_turn_on_anothers_numbers(fight, amount):
    table = fight(A="finisher")
    table.do("X", "damage", {"amount": amount})
    assert (offered(table, "A"), offered(table)) == (["Finisher"], ["Finisher"] * (amount == 6))
    (report,) = as_player(table, "A", "follow", follow_up="finisher").reports
    assert table["X"]["hp"] == (0 if amount == 6 else 9)
    assert report.name == "A" and "Hp" not in report.paragraph()


def test_a_player_is_offered_nothing_about_one_who_is_hidden_or_a_secret_roll(fight):
    table = fight(A="finisher legend")
    table.hide_fighters("X")
    table.do("X", "damage", {"amount": 6})
    table.check("A", "save", MISS, secret=True)
    assert offered(table, "A") == [] and "Legend" in offered(table)


def test_a_player_hears_nothing_of_what_their_own_action_set_off_in_others(fight):
    table = fight(A="burst")
    done = as_player(table, "A", "do", action="damage", params={"amount": 10}, on=None)
    assert [each.name for each in done.reports] == ["A"]
    assert "Plot" not in told(as_player(table, "B", "do", action="scare", on=None))


ROLLED_DAMAGE = """
[actions.swing]
params.foe.type = "character"
let.blow = "check(attack, against=foe)"
steps.wound = { when = "blow.success", on = "foe", do = "damage", with.amount = "d6" }
[actions.blast]
params.foes = { type = "character", several = true }
[actions.blast.steps.burn]
each = "foes"
when = "not passes(save, by=it, difficulty=20)"
do = "damage"
with.amount = "d8"
"""


def test_typed_dice_stay_with_their_rolls_when_a_reaction_spares_one(fight):
    table = fight(ROLLED_DAMAGE, X="parry")
    table.do("A", "swing", {"rolled": "5,2,8,6"}, on="X,Y")
    assert "not needed: 2." in told(table.follow("X", "parry"))
    assert points(table) == [10, 10, 10, 4]


@pytest.mark.parametrize(("typed", "left"), [("8,6", 4), ("1,6", 4)])
def test_a_reaction_rolls_dice_of_its_own(fight, typed, left):
    sure = 'after = "checks.attack", reaction = true, success = "d4 > 0"'
    table = fight(ROLLED_DAMAGE + trait("sure", sure), A="sure")
    table.do("A", "swing", {"rolled": typed}, on="X")
    table.follow("A", "sure")
    assert table["X"]["hp"] == left


def test_one_who_gets_away_leaves_the_next_target_their_own_dice(fight):
    table = fight(ROLLED_DAMAGE, X="legend")
    table.do("A", "blast", on="X,Y", seed=3)
    assert points(table) == [10, 10, 5, 8]
    table.follow("X", "legend")
    assert points(table) == [10, 10, 10, 8]


def test_a_reaction_to_a_blow_that_is_taken_back_does_not_pass_to_the_next(fight):
    kick = 'after = "damage", role = "foe", reaction = true, set.actor.hp = 1'
    table = fight(trait("kick", kick), B="kick", X="parry")
    table.attack("A", "X,Y", params=HIT)
    table.follow("B", "kick")
    assert points(table) == [10, 10, 1, 7]
    table.follow("X", "parry")
    assert points(table) == [10, 10, 10, 7]


def test_following_up_a_bare_roll_gives_its_trigger_no_second_roll(fight):
    rules = '[checks.try]\ndice = "d8"\ntarget = 5\nfollow_ups.push.bonus = 3\n'
    table = fight(rules + trait("jinx", 'after = "try", when = "d2 == 1", set.hp = 1'), A="jinx")
    for seed in range(6):
        table.check("A", "try", MISS, seed=seed)
        before = points(table)
        table.follow("A", "push", seed=seed + 10)
        assert points(table) == before
        table.rest("A")


def test_a_reaction_cannot_be_aimed_at_one_who_came_later(fight):
    table = fight(X="retort")
    table.attack("A", "X", params=HIT)
    table.copy("A")
    with pytest.raises(sw.RefusedError, match="there at the time"):
        table.follow("X", "retort", on="A 1")


def test_a_bare_roll_can_be_followed_up_again_later_unless_it_set_something_off(fight):
    rules = '[checks.try]\ndice = "d8"\ntarget = 5\n'
    rules += 'follow_ups.push = { bonus = 1, repeats = true, do = "damage", with.amount = 1 }\n'
    table = fight(rules + trait("grit", 'after = "try", set.might = "might + 1"'), B="grit")
    for name in "AB":
        table.check(name, "try", MISS)
        table.follow(name, "push")
        table.do(name, "damage", {"amount": 5})
    assert (table.follow("A", "push").reports[0].checks[0].total, table["A"]["hp"]) == (3, 3)
    with pytest.raises(sw.RefusedError, match="too late"):
        table.follow("B", "push")


def test_a_bare_roll_that_is_followed_up_is_still_against_its_target(fight):
    rules = "[checks.attack.follow_ups]\npush.bonus = 4\n"
    flinch = 'after = "checks.attack", role = "target", when = "result.success", set.hp = 1'
    table = fight(rules + trait("flinch", flinch), X="flinch")
    table.check("A", "attack", MISS, against="X")
    table.follow("A", "push")
    assert table["X"]["hp"] == 1


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda table: table.do("Y", "damage", {"amount": 1}),
        lambda table: (table.move_in_fight("Y", before="B"), table.next_turn()),
        lambda table: table.remove("Y"),
    ],
)
def test_anothers_reaction_does_not_renew_an_offer_that_has_lapsed(fight, meanwhile):
    table = fight(X="parry", Y="parry")
    table.attack("A", "X,Y", params=HIT)
    meanwhile(table)
    table.follow("X", "parry")
    assert table.reactions() == []
