from fractions import Fraction

import pytest

import statwright as sw
from statwright.analysis import limits
from tests.analysis.fights import FIGHTS, ROOT, SKIRMISH, characters, gaps, new

COINS = """
format = 2
[inputs]
skill = 1
guard = 0
[stats.hp]
formula = "max - lost"
adjusts = "-lost"
inputs.lost = { default = 0, min = 0, temporary = true }
inputs.max = 1
[fight]
pool = "hp"
[actions.damage]
params.amount = { min = 0 }
set.hp = "hp - max(0, amount - guard)"
[actions.attack]
params.foe = { type = "character" }
steps.hit = { when = "d2 <= skill", on = "foe", do = "damage", with.amount = 1 }
"""


@pytest.fixture
def coins(tmp_path):
    """A game in which each attack takes a point on the toss of a coin, with more rules added."""

    def load(more="", name="coins"):
        (path := tmp_path / f"{name}.toml").write_text(COINS + more)
        game = sw.ruleset(path)
        return lambda who, hp=1, **values: game.new(who, {"hp.max": hp, **values})

    return load


def assert_alike(one, other, widths=2.3):
    """Within about four and a half standard errors, in who wins, how fast and who falls."""
    margin = widths * max(one.margin, other.margin) * 2**0.5
    loose = widths * 2**0.5 / min(each.fights or 1e12 for each in (one, other)) ** 0.5
    assert one.wins == pytest.approx(other.wins, abs=margin + 1e-9)
    assert one.mean_rounds == pytest.approx(other.mean_rounds, rel=2 * loose)
    for a, b in zip(one.fighters, other.fighters, strict=True):
        assert (a.down, a.dead) == pytest.approx((b.down, b.dead), abs=loose), a.name


def test_a_duel_is_solved_to_the_known_answer(coins):
    one = coins()
    result = sw.forecast(one("A", skill=2), one("B"))
    # A never misses, so B wins only by going first and hitting.
    assert (result.exact, result.margin, result.fights, result.seed) == (True, 0, None, None)
    assert result.wins == pytest.approx((0.75, 0.25))
    assert result.rounds == pytest.approx({1: 1})
    assert [(f.down, f.left) for f in result.fighters] == [(0.25, 0.75), (0.75, 0.25)]
    assert result.headline == "A beats B 75% of the time, and the fight usually takes 1 round."
    assert result.cost == "A goes down in 25% of fights. On average they end with 75% of their Hp."
    assert str(result) == f"{result.headline} {result.cost}"


def test_the_side_that_is_typed_first_gains_nothing(coins):
    a = coins()("A", 3)
    assert sw.forecast(a, a).wins == pytest.approx((0.5, 0.5))
    assert sw.forecast([a] * 4, [a] * 4, seed=1).wins[0] == pytest.approx(0.5, abs=0.007)


def test_initiative_is_rolled_and_a_tie_goes_by_chance(coins):
    one = coins('[inputs.speed]\ndefault = 0\n[checks.initiative]\ndice = "d2"\nbonus = "speed"')
    a, b = one("A", skill=2, speed=1), one("B", skill=2)
    assert sw.forecast(a, b).wins[0] == pytest.approx(float(Fraction(3, 4) + Fraction(1, 8)))
    assert sw.forecast(a, b, fights=50_000, seed=1).wins[0] == pytest.approx(0.875, abs=0.007)


@pytest.mark.parametrize("game", FIGHTS)
def test_solved_and_sampled_agree(game):
    first, second = characters(FIGHTS[game]())
    solved = sw.forecast(first[:1], second[:1])
    assert solved.exact
    assert sum(solved.wins) + solved.draws == pytest.approx(1)
    assert_alike(solved, sw.forecast(first[:1], second[:1], fights=20_000, seed=1))


@pytest.mark.parametrize("focus", [False, True])
def test_a_cure_and_a_choice_of_targets_are_solved_too(coins, focus):
    one = coins("""
[actions.dose]
params.patient = { type = "character" }
steps.spend = { use = "Salve" }
steps.mend = { on = "patient", set.hp.lost = "max(0, patient.hp.lost - d2)" }
""")
    sides = [one("A", 2).with_entry("gear", "Salve"), one("B")], [one("C", 2), one("D", 3)]
    solved = sw.forecast(*sides, focus=focus)
    assert solved.exact and solved.fighters[0].uses == ["Attack", "Dose"]
    assert_alike(solved, sw.forecast(*sides, focus=focus, fights=50_000, seed=1))


@pytest.mark.parametrize("game", FIGHTS)
def test_fights_at_the_table_agree(game, tmp_path):
    sides = FIGHTS[game]()
    result = sw.forecast(*characters(sides), fights=5_000, seed=1)
    found = gaps(sides, result, max(12, int(200 / result.mean_rounds)), tmp_path)
    assert max(map(abs, found.values())) < 4, found


def test_a_refusal_that_comes_late_takes_back_the_whole_attack(coins):
    one = coins("""
steps.tire = { set.hp = "hp - 1" }
[actions.damage.require.soft]
that = "guard == 0"
message = "It glances off."
""")
    # A's hit is refused, and so costs nothing. B, whose every attack tires, is better off idle.
    result = sw.forecast(one("A", 3, skill=2), one("B", 2, skill=0, guard=1))
    assert result.draws == 1 and [each.left for each in result.fighters] == [3, 2]


def test_a_step_that_reads_its_target_sees_the_damage_done(coins):
    one = coins("""
steps.finish = { when = "foe.hp == 2", on = "foe", do = "damage", with.amount = 2 }
steps.feed = { when = "foe.hp <= 0", set.hp.max = "hp.max + 4" }
""")
    result = sw.forecast(one("A", skill=2), one("B", 4, skill=0))
    assert result.rounds == pytest.approx({2: 1}) and result.fighters[0].left == pytest.approx(5)


@pytest.mark.parametrize(
    ("lasts", "rounds"),
    [
        ("rounds = 1", 12),
        ('until_start = "self"', 12),
        ('until_end = "foe"', 12),
        ('until_end = "self"', 8),
        ("rounds = 2", 8),
        ("rounds = 3", 8),
        ("rounds = 6", 7),
    ],
)
def test_an_effect_ends_on_the_right_turn(coins, lasts, rounds):
    """A hit takes 2 from one who is still open, and otherwise takes 1 and opens them."""
    when = 'when = "foe.guard == 0", on = "foe"'
    one = coins(f'steps.mark = {{ {when}, effect = "Open", changes.guard = -1, {lasts} }}')
    for fights in (None, 50):
        result = sw.forecast(one("A", skill=2), one("B", 12, skill=0), fights=fights)
        assert result.rounds == pytest.approx({rounds: 1})


def test_ongoing_damage_from_before_the_fight_runs_out(coins):
    one = coins()
    burning = one("B", 9, skill=0).with_effect("Fire", rounds=3, each_turn="damage amount=2")
    result = sw.forecast(one("A", skill=0), burning)
    assert result.draws == pytest.approx(1) and result.fighters[1].left == pytest.approx(3)


def test_the_attack_that_takes_most_is_used_and_the_rest_are_named():
    gear = {"Pin": {"damage": "1d2"}, "Axe": {"damage": "1d6"}, "Maul": {"damage": "4d6"}}
    result = sw.forecast(new(SKIRMISH, "A", {"might": 4}, gear=gear), new(SKIRMISH, "B"))
    assert [each.uses for each in result.fighters] == [["Maul"], ["Blast"]]
    assert result.passed_over == ["A never used Pin or Axe.", "Nobody used Shoot or Drain."]


def test_focus_fells_one_foe_before_the_next(coins):
    one = coins()
    sides = one("A", 4, skill=2), [one("B", 2), one("C", 3)]
    spread, focused = sw.forecast(*sides), sw.forecast(*sides, focus=True)
    assert focused.wins[0] > spread.wins[0] + 0.05
    assert focused.fighters[1].down > spread.fighters[1].down


def test_the_same_seed_gives_the_same_forecast():
    sides = characters(FIGHTS["skirmish"]())
    first = sw.forecast(*sides, fights=3_000)
    assert not first.exact and first.fights == 3_000
    assert sw.forecast(*sides, fights=3_000, seed=first.seed) == first
    assert sw.forecast(*sides, fights=3_000, seed=first.seed + 1) != first


def test_a_larger_fight_is_sampled_with_its_margin(coins):
    a = coins()("A", 2)
    result = sw.forecast([a] * 5, [a] * 5, seed=1)
    assert (result.exact, result.fights) == (False, 100_000)
    assert result.margin == pytest.approx(0.0031, abs=1e-4)
    assert result.sides == ("5 × A", "5 × A") and result.fighters[-1].name == "A 10"


@pytest.mark.parametrize("count", [1, 2])
def test_a_stalemate_is_a_draw(coins, count):
    wall = coins()("Wall", guard=1)
    result = sw.forecast([wall] * count, [wall] * count)
    assert (result.wins, result.draws, result.exact) == ((0, 0), 1, True)
    assert result.summary == "It is a stalemate: both sides are still standing after 100 rounds."
    assert len(result.warnings) == 2


def test_a_side_that_cannot_hurt_the_other_is_told_so(coins):
    one = coins()
    result = sw.forecast(one("A", skill=0), one("B"))
    assert result.wins == pytest.approx((0, 1))
    assert result.warnings == ["A has no attack that can hurt B."]


def test_one_who_is_out_already_has_lost(coins):
    one = coins()
    result = sw.forecast(one("A"), one("B").do("damage", amount=1))
    assert result.wins == (1, 0) and result.summary == "It is over already: B is out."


def test_what_cannot_be_forecast_is_refused_with_its_cause(coins):
    a, poet = coins()("A"), new("vers", "Poet")
    for sides, more, words in [
        ((a, poet), {}, "A fight is in one game"),
        ((poet, poet), {}, "has no attack"),
        ((a, []), {}, "at least one fighter"),
        ((a, "B"), {}, "a list of characters"),
        ((a, [a] * limits.FIGHTERS), {}, "at most 500 fighters"),
        ((a, a), {"fights": 0}, "number of fights"),
        ((a, a), {"vary": "Zed"}, "Zed"),
        ((a, a), {"variant": "vers"}, "not a variant"),
    ]:
        with pytest.raises(sw.StatwrightError, match=words):
            sw.forecast(*sides, **more)


def test_varying_finds_the_fair_number(coins):
    one = coins()
    hero, mook = one("Hero", 40, skill=2), one("Mook")
    varied = sw.forecast(hero, [mook] * 2, vary=mook, fights=2_000, seed=1).varied
    chances = {each.count: each.wins[0] for each in varied.counts}
    assert list(chances)[:4] == [1, 2, 3, 4] and chances[max(chances)] < 0.02
    assert varied.fair == min(chances, key=lambda count: abs(chances[count] - 0.5)) == 13
    assert sw.forecast(one("Weed", skill=0), mook, vary="mook").varied.fair is None


def test_two_builds_and_an_overlay_are_compared_against_the_same_foes(coins):
    one = coins()
    [build] = sw.forecast(one("A"), one("C"), compare=one("B", skill=2)).compared
    assert (build.label, build.change) == ("B", pytest.approx(0.25))
    assert build.summary == "For B, the chance is 75.0%, up from 50.0%."
    sides = characters(FIGHTS["bulletproof-blues"]())
    overlay = ROOT / "examples/rulings/bulletproof-blues-dice.toml"
    [rules] = sw.forecast(*sides, variant=overlay).compared
    moved = ([each.moved_to(sw.ruleset(overlay)) for each in side] for side in sides)
    assert rules.forecast.wins == pytest.approx(sw.forecast(*moved).wins) and rules.change


def test_progress_only_goes_forward_and_can_stop_the_work(coins):
    a, shares = coins()("A", 3), []

    def watch(done):
        shares.append(done)
        if done > 0.001:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sw.forecast([a] * 3, [a] * 3, fights=limits.FIGHTS, progress=watch)
    assert shares == sorted(shares) and shares[-1] < 0.01
