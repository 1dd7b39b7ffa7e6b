from fractions import Fraction

import pytest

import statwright as sw
from statwright.authoring.load import from_text
from tests.play.conftest import SKIRMISH
from tests.support import inline_game

CATALOGUE = """
format = 2
extends = "skirmish.toml"
inputs.level = 1
inputs.xp = { default = 5, play = true }
actions.level_up.set.level = "level + 1"

[lists.gear.catalogue]
long_sword = { damage = "1d8" }
shield = { changes.defense = 2, effect_type = "shield" }
tower_shield = { changes.defense = 3, effect_type = "shield", require = "might >= 3" }

[lists.gear.catalogue.bomb]
actions.throw.params.foe = { type = "character" }
actions.throw.steps.spend = { use = "this" }
actions.throw.steps.burst = { on = "foe", do = "damage", with.amount = "d4" }

[lists.edges]
closed = true
inputs.rank = 1
inputs.price = 0
cost = "price * rank"
paid_from = "xp"
catalogue.block = { price = 2, changes.defense = "rank", require = "rank <= level" }
catalogue.tough = { price = 9, changes."hp.max" = "level" }
catalogue.guard.grants = ["gear.shield", { entry = "edges.tough", when = "level >= 2" }]
"""


def load(text=CATALOGUE):
    return from_text(text, "armory.toml", lambda _: SKIRMISH.read_text())


@pytest.fixture(scope="module")
def ada():
    return load().new("Ada")


def test_an_item_brings_its_fields_and_only_what_differs_is_stored(ada):
    armed = ada.with_entry("gear", "long sword", damage="1d8", quantity=2)
    assert sw.plain(armed.record.entries)[0]["fields"] == {"quantity": 2}
    assert armed.evaluate("gear.long_sword.quantity") == 2
    corrected = load(CATALOGUE.replace("1d8", "1d10")).restore(armed.record)
    assert corrected.sheet().lists[0].entries[0].typed["damage"] == "1d10"


def test_an_items_effects_count_by_type_and_can_be_taken_away(ada):
    both = ada.edit({"might": 3}).with_entry("gear", "Shield").with_entry("gear", "Tower shield")
    assert both["defense"] == 9 + 3
    assert both.with_entry("gear", "Tower shield", {"effect.defense": 0})["defense"] == 9 + 2
    assert both.with_entry("gear", "Tower shield", active=False)["defense"] == 9 + 2
    assert both.typed()["might"] == 3


def test_prerequisites_costs_and_closed_lists_refuse(ada):
    with pytest.raises(sw.RefusedError, match="might >= 3"):
        ada.with_effect("Potion", {"might": 5}).with_entry("gear", "Tower shield")
    with pytest.raises(sw.RefusedError, match="costs 9"):
        ada.with_entry("edges", "Tough")
    with pytest.raises(sw.UnknownNameError, match="Did you mean 'Block'"):
        ada.with_entry("edges", "Blok")
    blocker = ada.with_entry("edges", "Block")
    with pytest.raises(sw.RefusedError, match="rank <= level"):
        blocker.with_entry("edges", "Block", rank=2)
    raised = blocker.do("level_up").with_entry("edges", "Block", rank=2)
    assert (blocker["defense"], raised["defense"], raised["xp"]) == (10, 11, 1)


def test_grants_come_with_the_level_cost_nothing_and_go_with_their_giver(ada):
    guard = ada.with_entry("edges", "Guard")
    assert [each.name for each in guard.record.entries] == ["Guard", "Shield"]
    veteran = guard.do("level_up")
    assert (veteran["hp.max"], veteran["xp"]) == (13, 5)
    with pytest.raises(sw.RefusedError, match="comes with Guard"):
        veteran.without_entry("Tough")
    assert veteran.without_entry("Guard").record.entries == ()


def test_one_typed_before_the_catalogue_stays_until_it_is_linked(game):
    typed = game.new("Ada").with_entry("gear", "Shield", {"effect.defense": 1, "notes": "Dented"})
    later = typed.moved_to(load()).with_entry("gear", "Shield", quantity=2)
    assert later["defense"] == 10
    linked = later.with_item("gear", "shield")
    assert (linked["defense"], linked.evaluate("gear.shield.notes")) == (11, "Dented")


def test_an_items_own_action_is_taken_by_its_name(ada, tmp_path):
    with sw.Campaign(tmp_path / "c") as table:
        table.keep(ada.with_entry("gear", "Bomb"), ada.renamed("Bo"))
        assert table.attack_odds("Ada", "Bo", "bomb")[0].mean == Fraction(5, 2)
        table.attack("Ada", "Bo", "Bomb")
        assert table["Bo"]["hp"] < 11
        with pytest.raises(sw.RefusedError, match="no Bomb left"):
            table.attack("Ada", "Bo", "Bomb")
        offers = {each.name: each for each in table.catalogue_for("Ada", "gear", "shield").rows}
        assert offers["Shield"].changes == ["Defense 9 → 11"]
        assert "might >= 3" in offers["Tower shield"].refusal


def test_an_overlay_adds_items_and_lays_keys_over_others():
    texts = {"skirmish.toml": SKIRMISH.read_text(), "armory.toml": CATALOGUE}
    overlay = """format = 2
    extends = "armory.toml"
    remove = "lists.gear.catalogue.bomb"
    lists.gear.catalogue = { axe = { damage = "d6" }, shield = { changes.armor = 1 } }"""
    game = from_text(overlay, "more.toml", texts.get)
    ada = game.new("Ada").with_entry("gear", "Shield")
    assert (ada["defense"], ada["armor"]) == (11, 1)
    assert set(game.ruleset.base.lists["gear"].catalogue) >= {"axe", "shield"}
    assert "bomb" not in game.ruleset.base.lists["gear"].catalogue


def test_a_withdrawn_item_is_kept_and_the_character_opens(ada):
    had = ada.with_entry("gear", "Long sword")
    bare = load(CATALOGUE.replace('long_sword = { damage = "1d8" }', "")).restore(had.record)
    assert bare.record.entries == had.record.entries


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ('x = { damge = "d6" }', "Did you mean 'damage'"),
        ('x = { damage = "six" }', "must be dice"),
        ('x = { grants = "gear.nothing" }', "no item in gear"),
        ('x = { changes.defense = "1d4" }', "No check adds"),
        ('x = { require = "mite > 1" }', "Did you mean 'might'"),
        ("x = 3", "table"),
    ],
)
def test_an_items_mistake_is_found_at_load(item, message):
    with pytest.raises(sw.RulesetError, match=message):
        load(CATALOGUE.replace("long_sword = {", f"{item}\nlong_sword = {{"))


def test_grants_go_ten_deep_and_are_never_cut_short():
    chain = "".join(f'i{n}.grants = "gear.i{n - 1}"\n' for n in range(1, 12))
    flip = 'flip.grants = [{ entry = "gear.i0", when = "not has(gear, \'i0\')" }]'
    ada = from_text(f"format = 2\n[lists.gear.catalogue]\ni0 = {{}}\n{chain}{flip}", "g.toml").new(
        "Ada"
    )
    assert len(ada.with_entry("gear", "i10").record.entries) == 11
    for item in ("i11", "flip"):
        with pytest.raises(sw.LimitError, match=r"at most 10 deep\. I0 comes"):
            ada.with_entry("gear", item)


CHARMS = """
inputs = { might = 3, guard = 10 }
checks.try = { dice = "d20" }
actions.rub = { params.charm.entry = "charms", set.might = "might + charm.luck" }

[lists.charms]
inputs.rank = { optional = true }
inputs.stat = { of = "might", optional = true }
values.luck = { type = "dice", formula = "if given(rank) then '3d1' else '2d1'" }

[lists.charms.catalogue]
ward.changes.guard = "if given(rank) then rank else 1"
sign.changes.guard = "if might > 9 then 0 else if not given(rank) or rank < 2 then 1 else rank"
knot.changes.guard = "if might > 0 and given(stat) then stat else 1"
bead.changes."checks.try" = "luck"
"""


@pytest.mark.parametrize(
    ("item", "fields", "guard"),
    [("ward", {"rank": 4}, 14), ("sign", {"rank": 4}, 14), ("knot", {"stat": "might"}, 13)],
)
def test_an_items_change_may_ask_whether_a_field_is_given(item, fields, guard):
    ada = inline_game(CHARMS).new("Ada")
    assert ada.with_entry("charms", item)["guard"] == 11
    assert ada.with_entry("charms", item, fields)["guard"] == guard


def test_a_lists_value_may_be_dice():
    ada = inline_game(CHARMS).new("Ada").with_entry("charms", "bead", {"rank": 1})
    assert ada.do("rub", charm="bead")["might"] == 6
    assert ada.check("try", roll=10).total == 13
    with pytest.raises(sw.RulesetError, match=r"values\.luck"):
        inline_game(CHARMS.replace("'3d1' else '2d1'", "true else false"))
