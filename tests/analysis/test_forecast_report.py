"""What a forecast tells a GM, on a game that is small enough to work out by hand."""

import pytest

import statwright as sw
from statwright.analysis.forecast import charts, sentences
from statwright.analysis.forecast.lineup import Fighter
from statwright.analysis.forecast.tactics import Habit, Plan
from statwright.cli.main import main
from tests.analysis.test_forecast import COINS

REST = '[actions.rest]\nset.hp = "hp.max"\n'
BLAST = """
[actions.blast]
params.foes = { type = "character", several = true }
require.able = { that = "skill == 0", message = "No." }
steps.hit = { each = "foes", do = "damage", with.amount = 1 }
"""
SALVE = """
[actions.dose]
params.patient = { type = "character" }
steps.spend = { use = "Salve" }
steps.mend = { on = "patient", set.hp.lost = 0 }
"""


@pytest.fixture
def coins(tmp_path):
    def load(more=""):
        (path := tmp_path / "coins.toml").write_text(COINS + more)
        game = sw.ruleset(path)
        return lambda who, hp=1, **values: game.new(who, {"hp.max": hp, **values})

    return load


def test_someone_falls_far_more_often_than_their_side_loses(coins):
    one = coins()
    result = sw.forecast([one("A", skill=2), one("B", skill=2)], one("C", skill=2))
    # C goes first a third of the time, and fells one of them before the other fells C.
    assert result.wins == pytest.approx((1, 0))
    assert result.anyone_down == pytest.approx((1 / 3, 1)) and result.anyone_dead == (0, 0)
    assert result.points_lost == pytest.approx(1 / 6)
    assert "At least one of them goes down in 33% of fights." in result.summary
    assert result.tactics == ["A uses Attack.", "B uses Attack.", "C uses Attack."]


def test_what_is_used_up_is_counted_and_said(coins):
    one = coins(SALVE)
    medic = one("A", 6, skill=2).with_entry("gear", "Salve")
    result = sw.forecast([medic, one("B", 6, skill=2)], one("C", 24, skill=2), seed=1)
    assert 0.5 < result.used_up["Salve"] == result.fighters[0].used_up["Salve"] <= 1
    assert "use up Salve (" in result.cost and "Dose on " in result.tactics[0]


def test_tactics_are_a_short_sentence_however_many_rules_there_are(coins):
    habits = [
        *(Habit(f"Cure (slot {n})", "turn", "fallen", move="Cure") for n in (1, 2)),
        Habit("Bolt (slot 3)", "turn", "foe", conditions=["in the first round"]),
        Habit("Cure", "turn", "ally"),
        *(Habit(name, "turn", "foe") for name in ("Mace", "Fists")),
        Habit("Parry", "reaction"),
    ]
    fighter = Fighter("A", 0, coins()("A").state, 1)
    assert sentences.tactics([(fighter, Plan(habits, [], [], harmless=False))]) == [
        "A prefers Cure on a fallen ally, then Bolt (slot 3) in the first round, then Cure on an"
        " ally, and also uses Mace and Fists; and reacts with Parry."
    ]


def test_a_reaction_that_was_never_taken_is_not_mistaken_for_its_entrys_move():
    game = sw.ruleset("dnd-5e")
    made = game.new("A", {"challenge": 1}, "entered")
    brute = made.with_entry("attacks", "Rend", to_hit=5, damage="1d6")
    assert sw.forecast(brute, brute, fights=200).tactics == ["Each A uses Rend."]


def test_the_range_spans_what_an_area_could_catch(coins):
    one = coins(BLAST)
    sides = one("Mage", 3, skill=0), [one("Rat")] * 4
    usual, one_each, all_four = (sw.forecast(*sides, catches=n) for n in (None, 1, 4))
    assert one_each.wins[0] + 0.1 < usual.wins[0] < all_four.wins[0] - 0.1
    assert usual.range == pytest.approx((one_each.wins[0], all_four.wins[0]), abs=0.025)
    assert "could be from" in usual.summary and "an area catches 4" in all_four.assumed[-1]
    duel = sw.forecast(one("A"), one("B"))
    assert duel.range == pytest.approx((0.5, 0.5)) and "could be" not in duel.summary


def test_a_day_carries_wounds_on_unless_they_rest(coins):
    one = coins(REST)
    # Each foe lands one blow if it goes first, and two blows fell A.
    a, foe = one("A", 2, skill=2), one("B", skill=2)
    day = sw.forecast(a, foe, then=[foe, [foe]], fights=20_000, seed=1)
    assert [each.reached for each in day.day] == pytest.approx([1, 1, 0.75], abs=0.015)
    assert [each.wins[0] for each in day.day] == pytest.approx([1, 0.75, 2 / 3], abs=0.015)
    assert (day.wins[0], day.anyone_down[0]) == pytest.approx((0.5, 0.5), abs=0.015)
    assert day.headline.startswith("A wins all 3 fights ")
    rested = sw.forecast(a, foe, then=["rest", foe, "rest", foe], fights=500)
    assert rested.wins == (1, 0) and rested.day[1].rests == ["rest"]


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"then": ["rest"]}, "Nothing follows 'rest'"),
        ({"then": ["nap"]}, "no action called 'nap'"),
        ({"then": [[]]}, "at least one fighter"),
        ({"catches": 0}, "from 1 to 500"),
        ({"variant_side": 1}, "Name the variant"),
    ],
)
def test_a_wrong_question_is_refused(coins, asked, words):
    a = coins(REST)("A")
    with pytest.raises(sw.StatwrightError, match=words):
        sw.forecast(a, a, **asked)


def test_an_example_is_one_whole_fight_and_can_be_told_again(coins):
    one = coins()
    sides = one("A", 3), one("B", 3)
    result = sw.forecast(*sides, example=True)
    assert result.exact and "→ 0" in result.example[-1].reports[-1][1]
    assert sw.forecast(*sides, example=True, seed=result.seed).example == result.example


def test_an_example_names_a_move_that_its_report_does_not():
    game = sw.ruleset("dnd-5e")
    wizard = game.new("Wyn").with_entry("classes", "Wizard").with_entry("spells", "Magic missile")
    result = sw.forecast(wizard, game.new("Bo", {"level": 3}), fights=10, seed=1, example=True)
    assert any("Magic missile" in text for step in result.example for _, text in step.reports)


def test_the_values_that_a_game_works_out_for_a_side_are_shown(coins):
    one = coins(
        '[side]\nthreat = { formula = "sum(side, 500 * hp)" }\nfallen.formula = "count(side, out)"'
    )
    result = sw.forecast([one("A"), one("B", 2)], one("C"))
    assert charts.side_values(result) == ["Side 1: Threat 1,500.", "Side 2: Threat 500."]


def test_a_stopped_command_gives_the_answer_so_far(coins, tmp_path, capsys, monkeypatch):
    def stop(meter, more=0):
        if more:
            raise KeyboardInterrupt

    with sw.Campaign(path := tmp_path / "table.campaign") as table:
        table.keep(coins()("A", 3))
    monkeypatch.setattr("statwright.analysis.forecast.forecaster.Meter.tell", stop)
    assert main(["--campaign", str(path), "forecast", "A*3", "A*3", "--fights", "90000000"]) == 130
    text = capsys.readouterr().out
    assert "only the answer so far" in text and "3 × A beat 3 × A" in text
    assert "90,000,000" not in text
