"""Following up a roll that an action made, in the example games that allow it."""

from pathlib import Path

import pytest

import statwright as sw
from statwright.service.sharing.player_moves import Player

KINDS = Path(__file__).parents[2] / "examples" / "kinds"


@pytest.fixture
def table(tmp_path):
    with sw.Campaign(tmp_path / "c") as campaign:
        yield campaign


def seat(table, kind, **values):
    game = sw.ruleset(KINDS / f"{kind}.toml")
    table.keep(game.new("Ada", values), game.new("Bo"))


@pytest.fixture
def missed(table):
    seat(table, "colored-pools")
    (report,) = table.attack("Ada", "Bo", params={"base": "1,2,3"}).reports
    assert report.checks[0].follow_ups == {"push": "Push"}
    return table


def strengths(table):
    return table["Ada"]["strength"], table["Bo"]["strength"]


def test_a_pushed_miss_does_its_damage_as_one_step(missed):
    done = missed.follow("Ada", "push", {"base": "6,6"})
    assert str(done.reports[0].checks[0]).startswith("Try (Strength, Brawl), Push: base (1, 2→6*")
    assert strengths(missed) == (2, 1)
    missed.undo()
    assert strengths(missed) == (3, 3)


def test_it_is_pushed_only_once(missed):
    missed.follow("Ada", "push", {"base": "2,2"})
    with pytest.raises(sw.RefusedError, match="not one that can be followed"):
        missed.follow("Ada", "push")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"base": "6,6,6"}, "Base: These dice need 2 faces"),
        ({"roll": "6,6"}, "Choose from: base, trained, tool"),
        ({"modifier": 5}, "no parameter of push called 'modifier'"),
    ],
)
def test_only_its_new_dice_and_what_it_needs_can_be_typed(missed, typed, cause):
    with pytest.raises(sw.StatwrightError, match=cause):
        missed.follow("Ada", "push", typed)
    assert strengths(missed) == (3, 3)


@pytest.mark.parametrize("seed", range(5))
def test_a_better_hit_replaces_the_first_and_keeps_its_damage_roll(table, seed):
    seat(table, "die-steps", strength="d12")
    first = table.attack("Ada", "Bo", params={"die": "3", "wild": "4"}, seed=seed)
    wounded = table["Bo"]
    again = table.follow("Ada", "chip", {"die": "3", "wild": "5"}, seed=seed + 1)
    assert str(again.reports[0].rolls[0]) == str(first.reports[0].rolls[0])
    assert (table["Bo"], table["Ada"]["chips"]) == (wounded, 2)


def test_each_of_several_follow_ups_is_paid_for_once_against_one_opposing_roll(table):
    seat(table, "fudge-dice")
    table.add("Ada", "aspects", "Duelist", {"free": 1})
    table.attack("Ada", "Bo", params={"roll": -1, "opponent.roll": 0})
    said = table.follow("Ada", "invoke", {"aspect": "Duelist"}).reports[0].said
    assert "Duelist: Free uses 1 → 0." in said
    assert [table["Bo"][f"box_{n}"] for n in (1, 2, 3)] == [True, False, False]
    table.follow("Ada", "invoke", {"aspect": "Duelist"})
    assert [table["Bo"][f"box_{n}"] for n in (1, 2, 3)] == [False, False, True]
    assert table["Ada"]["plot_points"] == 2
    assert [each.name for each in table.log()].count("Bo") == 1


@pytest.mark.parametrize(
    ("meanwhile", "cause"),
    [(lambda table: table.do("Bo", "rest"), "too late"), (lambda table: table.undo(), "undone")],
)
def test_what_has_happened_since_is_never_overwritten(table, meanwhile, cause):
    seat(table, "colored-pools")
    table.attack("Ada", "Bo", params={"base": "6,2,3"})
    meanwhile(table)
    with pytest.raises(sw.RefusedError, match=cause):
        table.follow("Ada", "push")
    assert strengths(table) == (3, 3)


def test_a_roll_that_a_turn_made_can_be_followed_up(table):
    seat(table, "die-steps")
    table.do("Ada", "damage", {"amount": 4})
    table.start_fight({"Ada": 2, "Bo": 1}, seed=1)
    assert table.log()[0].text.startswith("Test (Spirit)")
    chips = table["Ada"]["chips"]
    (check,) = table.follow("Ada", "chip", {"die": 3, "wild": 5}).reports[0].checks
    assert (check.success, table["Ada"]["shaken"], table["Ada"]["chips"]) == (
        True,
        False,
        chips - 1,
    )
    assert table.fight().turn == "Ada"


def test_a_player_who_follows_up_an_attack_hears_only_of_their_own(table):
    seat(table, "colored-pools")
    table.start_fight({"Ada": 2, "Bo": 1})
    own = table.lookup("Ada").id
    (report,) = Player(table, own).do("attack", {"base": "1,2,3"}, [table.lookup("Bo").id]).reports
    assert (report.checks[0].follow_ups, report.checks[0].replay) == ({"push": "Push"}, None)
    (report,) = Player(table, own).follow("push", {"base": "6,2"}).reports
    assert (report.name, report.checks[0].target, strengths(table)) == ("Ada", None, (2, 2))


def test_a_secret_roll_stays_secret(table):
    seat(table, "colored-pools")
    table.check("Ada", "try", {"attribute": "wits", "skill": "mend"}, secret=True)
    table.follow("Ada", "push")
    assert [each.secret for each in table.log()] == [True, True]
