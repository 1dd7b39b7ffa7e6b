"""An entry says what its moves take of a turn, and whether they have charges."""

import pytest

import statwright as sw
from statwright.play.uses import parts_left
from tests.support import inline_game

RULES = """
[inputs]
hp = 10
[fight.parts]
action = 1
legendary = { count = 3, off_turn = true }
[lists.powers]
inputs.takes = { type = "text", optional = true }
inputs.uses = { optional = true }
inputs.recharge = { optional = true }
[actions.rest]
set.hp = 10
[actions.attack]
params.foe.type = "character"
params.power.entry = "powers"
takes = "action"
per_turn = 2
charges = "if given(power.recharge) then 1 else power.uses"
recharge = [
  { after = "rest" },
  { before = "turn", when = "given(power.recharge) and d6 >= power.recharge" },
]
[lists.spells]
inputs.takes = { type = "text", optional = true }
catalogue.spark.actions.cast = { takes = "action", says = "It sparks." }
"""


@pytest.fixture
def table(tmp_path):
    game = inline_game(RULES)
    wyrm = game.new("Wyrm").with_entry("powers", "Claw").with_entry("powers", "Roar", {"uses": 1})
    wyrm = wyrm.with_entry("powers", "Breath", {"recharge": 1})
    wyrm = wyrm.with_entry("powers", "Wing", {"takes": "legendary+legendary"})
    with sw.Campaign(tmp_path / "costs.campaign") as campaign:
        campaign.keep(wyrm.with_entry("spells", "Spark", {"takes": "attack"}), game.new("Bo"))
        campaign.start_fight([("Wyrm", 2)], against=[("Bo", 1)])
        yield campaign


def test_an_entry_takes_its_own_parts_and_is_no_repeat(table):
    table.attack("Wyrm", "Bo", "Claw")
    table.attack("Wyrm", "Bo", "Wing")
    assert parts_left(table["Wyrm"].state) == {"action": 0, "legendary": 1}
    assert table["Wyrm"].record.turn["actions.attack"] == 1


def test_an_entry_can_stand_for_one_of_the_attacks(table):
    table.attack("Wyrm", "Bo", "Claw")
    table.do("Wyrm", "Spark")
    assert table["Wyrm"].record.turn == {"action": 1}


def test_only_an_entry_with_the_field_is_limited_and_each_recharges_in_its_own_way(table):
    for name in ("Claw", "Claw", "Claw", "Roar", "Breath"):
        table.attack("Wyrm", "Bo", name)
    for name in ("Roar", "Breath"):
        with pytest.raises(sw.RefusedError, match="no uses left"):
            table.attack("Wyrm", "Bo", name)
    table.next_turn()
    table.next_turn()
    assert list(table["Wyrm"].record.spent) == ["actions.attack/Roar"]
    table.do("Wyrm", "rest")
    assert not table["Wyrm"].record.spent
