"""Dice with two readings are refused as someone types them, and keep their meaning where stored."""

import pytest
from msgspec import structs

import statwright as sw
from statwright.character.record import StoredAction
from statwright.errors import ExpressionError, InputError
from tests.support import inline_game

RULES = """
inputs.die = { type = "dice", default = "1d20>15" }
inputs.marks = { default = 0, play = true }
[lists.gear]
inputs.damage = { type = "dice", optional = true }
inputs.weight = 1
[actions.mark]
params.amount = 0
params.using = { type = "dice", default = "1d6" }
set.marks = "marks + amount"
[checks.try]
params.using = { type = "dice", default = "1d6" }
dice = "using"
target = "1"
"""


@pytest.fixture
def table(campaign):
    campaign.keep(inline_game(RULES).new("A").with_entry("gear", "Old", damage="1d20>15"))
    return campaign


@pytest.mark.parametrize("text", ["1d12>5", "1d20cs>=19+5", "4d6!!>=7"])
def test_inputs_fields_and_parameters_are_refused_as_typed(table, text):
    for key, typing in [
        ("damage", lambda: table.add("A", "gear", "Sword", {"damage": text})),
        ("damage", lambda: table.add("A", "gear", "Old", {"Damage": text})),
        ("die", lambda: table.edit("A", {"die": text})),
        ("die", lambda: table.new("bean-me", "B", {"die": text})),
        ("using", lambda: table.do("A", "mark", {"using": text})),
        ("using", lambda: table.check("A", "try", {"using": text})),
        ("using", lambda: table.chance("A", "try", {"using": text})),
    ]:
        before = table.sequence()
        with pytest.raises(InputError, match="Write") as caught:
            typing()
        assert (caught.value.problem.key, table.sequence()) == (key, before)


def test_a_form_can_send_back_what_is_stored(table):
    table.add("A", "gear", "Old", {"damage": "1d20>15", "weight": 2})
    table.edit("A", {"die": "1d20>15"})
    assert table["A"].odds("die").mean == 0.25


def test_a_stored_effect_still_rolls_its_amount(table):
    with pytest.raises(ExpressionError, match="two readings"):
        table.effect("A", "Itch", each_turn="mark amount=1d6cs>=1+5")
    table.effect("A", "Itch", each_turn="mark amount=1")
    [effect] = (state := table["A"].state).record.effects
    stored = structs.replace(effect, each_turn=StoredAction("mark", {"amount": "1d6cs>=1+5"}))
    table.remove("A")
    table.keep(sw.Character(inline_game(RULES), state.replace(effects=(stored,))))
    table.start_fight("A")
    assert table["A"]["marks"] == 6
