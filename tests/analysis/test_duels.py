"""What `balance` says of fights."""

import pytest

import statwright as sw
from statwright.cli.render.balance import balance_lines
from statwright.service.analysis import balance_html
from tests.analysis.test_sweep import GAME

ITEMS = """
[lists.gear.catalogue.club]
harm = 2
[lists.gear.catalogue.pike]
harm = 6
[lists.gear.catalogue.shield]
changes.guard = 1
[lists.gear.catalogue.anchor]
changes.guard = -1
"""


@pytest.fixture(scope="module")
def arms(tmp_path_factory):
    (path := tmp_path_factory.mktemp("duels") / "arms.toml").write_text(
        GAME.replace("[inputs]", "[inputs]\ncharm = 3") + ITEMS
    )
    return path


def test_attributes_and_items_are_priced_in_wins(arms):
    report = sw.balance(arms, sample=100)
    duels = report.studies[0].duels
    assert duels.tested_on.endswith("with Axe") and duels.no_effect == ["Hat"]
    assert duels.refused == ["Maul"] and "Maul" in balance_html(report)
    worth = {each.label: each for each in (*duels.attributes, *duels.items)}
    verdicts = {label: each.verdict for label, each in worth.items() if each.verdict}
    assert verdicts == {"Charm": "never", "Pike": "always", "Pin": "never", "Anchor": "never"}
    assert worth["Axe"].gain == worth["Charm"].gain == 0 < worth["Level"].gain
    twin = sw.ruleset(arms).new("A").with_entry("gear", "Axe")
    exact = sw.forecast(twin.with_entry("gear", "Shield"), twin).wins[0]
    assert worth["Shield"].gain == pytest.approx(exact - 0.5, abs=2 * duels.margin)
    for text in (balance_html(report), " ".join(balance_lines(report, "x.html"))):
        assert "with Axe" in text and "always worth" in text


def test_an_overlay_that_touches_only_fights_is_seen_to(arms):
    (path := arms.with_name("deadly.toml")).write_text(
        'format = 3\nextends = "arms.toml"\n'
        '[actions.attack.steps.hit]\nwith.amount = "2 * weapon.harm"'
    )
    report = sw.balance(arms, path, sample=100, fights=4_000)
    changes = report.changes
    assert not (changes.spreads or changes.checks or changes.gains)
    assert changes.duels.variant_wins > 0.7
    assert changes.duels.mean_rounds[1] < 0.7 * changes.duels.mean_rounds[0]
    assert "Pike" in [each.label for each in changes.duels.worth]
    assert "Nothing that" not in balance_html(report) + " ".join(balance_lines(report, "x.html"))
    assert sw.balance(arms, arms, sample=100, fights=4_000).changes.duels is None


def test_duels_are_of_whoever_is_named_and_only_where_there_is_an_attack(arms):
    hero = sw.ruleset(arms).new("Hero", {"level": 3}).with_entry("gear", "Maul")
    duels = sw.balance(arms, sample=100, fights=500, on=hero).studies[0].duels
    assert duels.tested_on == "Hero, with Maul"
    assert sw.balance(arms, sample=100, fights=0).studies[0].duels is None
    assert sw.balance("vers", sample=100).studies[0].duels is None
