import json

import pytest

import statwright as sw
from statwright.cli.main import main
from tests.analysis.test_forecast import COINS


@pytest.fixture
def table(tmp_path):
    """A and B never miss, and fall to one hit. A Mook hits half of the time."""
    (path := tmp_path / "coins.toml").write_text(COINS)
    game = sw.ruleset(path)
    with sw.Campaign(tmp_path / "table.campaign") as campaign:
        campaign.keep(*(game.new(name, {"skill": 2}) for name in "AB"), game.new("Mook"))
        campaign.keep_creature("Mook", "Wolf, Dire")
        campaign.group("heroes", "A,B")
        yield campaign


@pytest.mark.parametrize(
    ("side", "words"),
    [
        ("@heroes,A", "A and B"),
        ("B, mook * 3", "B and 3 × Mook"),
        ("Wolf, Dire*2,A", "2 × Wolf, Dire and A"),
        (["A", ("Mook", 2)], "A and 2 × Mook"),
        ("@heroes*2", "2 × A and 2 × B"),
    ],
)
def test_a_side_is_names_groups_and_creatures(table, side, words):
    before = table.sequence()
    assert table.forecast(side, "Mook", fights=10).sides[0] == words
    assert table.sequence() == before


def test_several_of_a_name_may_be_one_that_is_numbered(table):
    table.rename("Mook", "Mook 4")
    assert table.forecast("A", "Mook*2", vary="Mook", fights=10).sides[1] == "2 × Mook"


@pytest.mark.parametrize(
    ("sides", "words"),
    [
        (("A", "Mok"), "Did you mean 'Mook'"),
        (("A", "Mook*0"), "number of one fighter"),
        (("A", "Mook*lots"), "number of one fighter"),
        (("A", "@nobody"), "nobody"),
        (("A", " , "), "at least one fighter"),
        (("A",), "both sides"),
        ((), "no fight under way"),
    ],
)
def test_a_wrong_side_is_refused(table, sides, words):
    with pytest.raises(sw.StatwrightError, match=words):
        table.forecast(*sides)


def test_those_in_the_fight_go_on_from_the_present_turn(table):
    table.start_fight([("A", 9)], against=[("B", 5), ("Mook", 1)])
    assert table.forecast("A", "B").wins == (1, 0)
    assert table.forecast().wins == pytest.approx((0.25, 0.75))
    table.next_turn()
    result = table.forecast("A", "B")
    assert result.wins == (0, 1) and result.from_round == 1
    # A copy is not in the fight, so this one starts afresh.
    assert table.forecast("A", "B*2").from_round is None


def test_an_attack_that_has_been_made_is_not_made_again(table):
    table.start_fight([("A", 9)], against=[("Mook", 12), ("B", 5)])
    table.next_turn()
    table.attack("A", "Mook")
    assert table.forecast().wins == (0, 1)
    table.undo()
    assert table.forecast().wins[0] == pytest.approx(0.25)


@pytest.mark.parametrize("spare", [0, 1])
@pytest.mark.parametrize("rounds", [1, 2])
@pytest.mark.parametrize("initiative", [1, 9])
@pytest.mark.parametrize("when", ["own turn", "end of round"])
def test_an_effect_acts_as_often_as_in_play(tmp_path, when, initiative, rounds, spare):
    """Nobody can hit, so A falls only if each round of the effect takes its point."""
    (path := tmp_path / "burning.toml").write_text(
        f"""{COINS}
        [effects.burning]
        start_turn.set.hp = "hp - 1"
        [actions.end_round]
        steps.ignite = {{ when = "skill == 0", effect = "burning", rounds = {rounds} }}
        steps.once.set.skill = -1
        """
    )
    game = sw.ruleset(path)
    a = game.new("A", {"hp.max": rounds + spare, "skill": -1 if when == "own turn" else 0})
    with sw.Campaign(tmp_path / "table.campaign") as table:
        table.keep(a, game.new("B", {"skill": -1}))
        forecasts = [] if when == "own turn" else [table.forecast("A", "B")]
        table.start_fight([("A", initiative)], against=[("B", 5)])
        if when == "own turn":
            if table.fight().turn != "A":
                table.next_turn()
            table.effect("A", "burning", rounds=rounds)
        forecasts += [table.forecast(), table.forecast(fights=10, seed=1)]
        for _ in range(2 * rounds + 4):
            table.next_turn()
        assert table["A"]["hp"] == spare
    for each in forecasts:
        assert each.wins == pytest.approx((0, 1 - spare))


def test_the_fight_is_staged_in_one_step(table):
    view = table.stage_fight("@heroes", "Mook*2,Wolf, Dire,A")
    foes = [each.name for each in view.members if each.side == 2]
    assert foes == ["Mook", "Mook 1", "Wolf, Dire", "A 1"]
    with pytest.raises(sw.ConflictError):
        table.stage_fight("A", "Mook*9")
    table.undo()
    assert table.fight() is None and table.roster().total == 3


def test_the_command_gives_words_data_and_a_picture(table, tmp_path, capsys):
    def run(*words):
        status = main(["--campaign", str(table.path), "forecast", *words])
        return status, "".join(capsys.readouterr())

    status, text = run("A", "Mook", "--vary", "Mook", "--compare", "@heroes", "--focus")
    assert not status and text.startswith("A beats Mook 75% of the time")
    assert "fair" in text and "For A and B, the chance is" in text and "not modelled" in text
    assert max(map(len, text.splitlines())) <= 80
    data = json.loads(run("A", "Mook", "--json")[1])
    assert (data["wins"], data["exact"], data["margin"]) == ([0.75, 0.25], True, 0)
    picture = tmp_path / "fight.svg"
    assert not run("A", "Mook", "--plot", str(picture))[0]
    assert "Who wins" in picture.read_text()
    assert "already exists" in run("A", "Mook", "--plot", str(picture))[1]
    assert "no 'gif' format" in run("A", "Mook", "--plot", str(tmp_path / "fight.gif"))[1]


def test_a_side_is_not_said_to_have_one_who_is_already_out(table):
    table.attack("A", "B")
    assert table.forecast("@heroes", "Mook", fights=10).sides[0] == "A"
