import re
from collections import Counter
from fractions import Fraction
from functools import cache

import pytest

import statwright as sw
from statwright.analysis import limits
from statwright.analysis.api import balance
from statwright.authoring.load import from_text
from statwright.documents.balance_report import figure, percent
from statwright.service.analysis import balance_html
from tests.analysis.games import SMALL, legal_builds, small
from tests.support import GAMES, inline_game


@cache
def study(game):
    return balance(game, sample=2000, fights=0).studies[0]


def by_key(items):
    return {item.key: item for item in items}


def shares(spread):
    return {bar.low: bar.share for bar in spread.bars}


def house_rule(text):
    return from_text(f'format = 1\nextends = "bean-me"\n{text}', "house.toml")


@pytest.mark.parametrize("name", SMALL)
def test_exact_spreads_equal_brute_force(name):
    least = min(left for _, left in legal_builds(name))
    everyone = [each for each, left in legal_builds(name) if left == least]
    [method] = study(small(name)).methods
    for key in ("might", "guard", "edge", "ratio"):
        counts = Counter(each[key] for each in everyone if key in each)
        spreads = [each for each in method.spreads + method.fixed if each.key == key and each.exact]
        expected = {value: n / counts.total() for value, n in counts.items()}
        assert list(map(shares, spreads)) == ([expected] if counts else [])


def test_rolled_and_arranged_spreads_are_exact():
    methods, odds = by_key(study("dnd-5e").methods), sw.odds("4d6dl1")
    rolled = by_key(methods["rolled"].spreads)["str"]
    assert rolled.exact
    assert shares(rolled) == {total: float(odds.exactly(total)) for total in odds.weights}
    assert (rolled.low, rolled.median, rolled.high) == tuple(map(odds.percentile, (5, 50, 95)))
    assert (rolled.mean, rolled.deviation) == pytest.approx((odds.mean, odds.spread))
    arranged = by_key(by_key(study("bonus-stats").methods)["array"].spreads)["dex"]
    assert shares(arranged) == {-1: 3 / 6, 0: 1 / 6, 2: 1 / 6, 4: 1 / 6}


def test_what_reads_too_many_scores_is_sampled_and_says_so(monkeypatch):
    game = house_rule('values.total = "sum(physical)"')
    monkeypatch.setattr(limits, "EXACT_COMBINATIONS", 1000)
    report = balance(game, sample=5000, fights=0)
    spreads = by_key(report.studies[0].methods[0].spreads)
    assert (spreads["con"].exact, spreads["total"].exact) == (True, False)
    assert spreads["total"].mean == pytest.approx(42, abs=0.4)
    assert re.search(r"Total</b>\s*<span[^>]*>sampled", balance_html(report))


def test_check_tables_give_a_characters_own_chances():
    table, game = (
        by_key(study("bulletproof-blues").checks)["melee"],
        sw.ruleset("bulletproof-blues"),
    )
    assert (table.attributes, table.words[0]) == (["Prowess"], "routine")
    assert table.chances == [
        [game.new("A", {"prowess": rank}).chance("melee", difficulty=level) for rank in table.ranks]
        for level in table.difficulties
    ]


def test_a_check_that_works_out_its_own_difficulty_has_a_table_too():
    checks = by_key(study("bean-me").checks)
    assert checks["turn"].attributes == ["Coordination"]
    assert checks["turn"].chances == checks["avoidance"].chances


def test_difficulties_cover_the_likely_totals_of_exploding_dice_rolled_under():
    game = inline_game(
        'inputs.wits = 1\n[checks.hard]\nparams.difficulty = 10\ndice = "3d6!"\nunder = true\n'
        'bonus = "wits"\ntarget = "difficulty"'
    )
    [table] = study(game).checks
    assert table.difficulties == [5, 10, 15, 20, 25, 30]
    assert table.chances[1][table.ranks.index(1)] == sw.odds("3d6!").at_most(11)


def test_what_one_more_point_buys():
    worth = by_key(study("dnd-5e").worth)["str"]
    gains = {each.key: (each.next, each.average) for each in worth.gains}
    assert (worth.typical, worth.price, worth.lowest, worth.highest) == (12, 1, 3, 18)
    assert gains["carrying_capacity"] == (15, 15)
    assert gains["athletics"] == (0, Fraction(8, 15))
    assert "spent" not in gains
    assert "ac" not in gains


def test_attributes_that_affect_nothing():
    assert {each.key: each.checks for each in study("bean-me").idle} == {
        "cha": ["Attribute", "Skill"],
        "beau": [],
    }
    assert [each.key for each in study(small("exact")).idle] == ["luck"]
    later = house_rule('values.morale = "if level > 5 then beau else 0"')
    assert "beau" not in by_key(study(later).idle)


def test_a_missing_budget_is_assumed_aloud():
    assert "budget=9 is assumed" in study("vers").methods[0].note
    assert balance("vers", values={"budget": 4}).studies[0].methods[0].note == ""


def test_a_house_rule_shows_what_it_changes_and_no_more():
    changes = balance("bean-me", house_rule('values.avoidance = "ref.mod + 2"')).changes
    means = [(each.label, each.after.mean - each.before.mean) for each in changes.spreads]
    assert means == [("Avoidance Chance", pytest.approx(2))] * 2
    assert [(each.label, each.largest) for each in changes.checks] == [
        ("Avoidance", Fraction(1, 10))
    ]
    assert (changes.gains, changes.notes) == ([], [])


def test_a_game_does_not_differ_from_itself():
    assert "Nothing that this report measures changes" in balance_html(balance("vers", "vers"))


@pytest.mark.parametrize(
    "game", [*GAMES, small("steep"), small("limits"), inline_game('inputs.a = 1\nvalues.b = "2*a"')]
)
def test_the_page_is_whole_and_fetches_nothing(game):
    page = balance_html(balance("bean-me", game, sample=200, fights=0))
    assert page.count("What one more point buys") == 2
    assert not re.search(r"<script|src=|https?:|url\(", page)


def test_a_rulesets_text_stays_text():
    markup = "<img src=x onerror=alert(1)>"
    game = house_rule(
        f'name = "{markup}"\nstats.beau.label = "{markup}"\nchecks.avoidance.label = "{markup}"'
    )
    page = balance_html(balance("bean-me", game, {"race": markup}, fights=0))
    assert "<img" not in page
    assert "&lt;img" in page


def test_figures_never_claim_more_than_is_so():
    chances = ["0", "1/100000", "1/3", "99999/100000", "1"]
    assert list(map(percent, chances)) == ["0%", "<0.1%", "33.3%", ">99.9%", "100%"]
    assert list(map(figure, [1200, "-7/3", 0.0001, 10**30])) == [
        "1,200",
        "-2.33",
        "0.0001",
        "1e+30",
    ]


def test_grades_and_rolling_under_have_exact_tables():
    def game(strong):
        return inline_game(
            "inputs.cool = { default = 0, min = 0, max = 1 }\n"
            'checks.nerve = { dice = "d10", under = true, target = "3 + cool" }\n'
            '[checks.move]\ndice = "2d6"\nbonus = "cool"\n'
            f'grades = {{ strong = "total >= {strong}", weak = "total >= 7", miss = true }}'
        )

    report = balance(game(10), game(11))
    nerve, move = report.studies[0].checks
    assert nerve.chances == [[Fraction(3, 10), Fraction(4, 10)]]
    assert move.words == ["Strong", "Weak", "Miss"]
    assert [[36 * each for each in row] for row in move.chances] == [[6, 10], [15, 16], [15, 10]]
    gains = {each.label: each.average for each in report.studies[0].worth[0].gains}
    assert gains == {"Nerve check": Fraction(1, 10), "Move check (Strong)": Fraction(4, 36)}
    [change] = report.changes.checks
    moved = [[36 * each for each in row] for row in change.table.chances]
    assert moved == [[-3, -4], [3, 4], [0, 0]]
    assert '<th scope="row">Weak</th>' in balance_html(report)


def test_an_attribute_may_be_picked_for_a_check_with_no_target():
    game = inline_game(
        'inputs = { a = 1, b = 1 }\n[checks.dash]\nparams.stat.of = ["a"]\n'
        'dice = "d6"\nbonus = "stat"'
    )
    assert {each.key: each.checks for each in study(game).idle} == {"a": ["Dash"], "b": []}
