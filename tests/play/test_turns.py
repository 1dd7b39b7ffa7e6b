import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import statwright as sw
from statwright.character.dice_source import DiceSource
from statwright.character.effects import EffectSettings, apply_effect
from statwright.character.record import Until
from statwright.play import durations, turns
from statwright.play.order import Member
from statwright.play.scene import Scene, is_out
from tests.support import inline_game

ABC = [("A", 20), ("B", 15), ("C", 10)]


def turns_with(table, holder, most=9):
    """Whose turns begin while the holder still has an effect."""
    seen = []
    while table.next_turn() and table[holder].effects and len(seen) < most:
        seen.append(table.fight().turn)
    return "".join(seen)


@pytest.mark.parametrize(
    ("skip", "terms", "covered"),
    [
        (2, {"rounds": 1}, "AB"),
        (1, {"rounds": 2}, "CABCA"),
        (0, {"until_start": "C"}, "B"),
        (0, {"until_end": "C"}, "BC"),
        (0, {"until_end": "A"}, "BCA"),
        (1, {"value": 2}, "CABCA"),
    ],
)
def test_an_effect_ends_on_the_right_turn(table, skip, terms, covered):
    table.start_fight(ABC)
    for _ in range(skip):
        table.next_turn()
    table.effect("A", "Bane", {"defense": -2}, **terms)
    assert turns_with(table, "A") == covered


@pytest.mark.parametrize("rounds", [1, 2])
@pytest.mark.parametrize("holder", "AB")
@pytest.mark.parametrize("turns_gone", [None, 0, 1, 2])
def test_an_effect_acts_once_for_each_of_its_rounds(table, holder, rounds, turns_gone):
    if turns_gone is not None:
        table.start_fight(ABC)
        for _ in range(turns_gone):
            table.next_turn()
    table.effect(holder, "Burning", rounds=rounds, each_turn="damage amount=1")
    if turns_gone is None:
        table.start_fight(ABC)
    for _ in range(3 * rounds):
        table.next_turn()
    assert (table.fight().members["AB".index(holder)].pools[0].current) == 11 - rounds
    assert not table[holder].effects


def test_no_side_has_won_while_one_who_is_on_neither_stands(table):
    table.start_fight([("A", 9)], against=[("B", 5)])
    table.join_fight([("C", 7)])
    table.do("B", "damage", {"amount": 11})
    assert (table.next_turn().turn, table.fight().winner) == ("C", None)
    table.do("C", "damage", {"amount": 11})
    assert table.fight().winner == 1


def test_one_from_before_the_fight_counts_from_its_first_turn(table, game):
    table.effect("B", "Bane", {"defense": -2}, rounds=1)
    table.keep(game.new("D"))
    table.start_fight(ABC)
    table.join_fight([("D", 30)])
    assert turns_with(table, "B") == "BCD"


@pytest.mark.parametrize(
    ("change", "covered"),
    [
        (lambda table: table.leave_fight("B"), "A"),
        (lambda table: table.remove("B"), "A"),
        (lambda table: table.join_fight([("B", 30)]), "BA"),
        (lambda table: table.do("B", "damage", {"amount": 11}), "A"),
    ],
)
def test_a_place_stands_whatever_becomes_of_its_fighter(table, change, covered):
    table.start_fight(ABC)
    table.next_turn()
    table.effect("A", "Bane", {"defense": -2}, rounds=1)
    table.next_turn()
    change(table)
    assert turns_with(table, "A") == covered


def test_moving_up_on_ones_own_turn_gives_nobody_another(table):
    table.start_fight(ABC)
    table.next_turn(), table.next_turn()
    table.join_fight([("C", 30)])
    view = table.next_turn()
    assert (view.round, view.turn) == (2, "C")


def test_one_who_has_rolled_cannot_delay_into_a_second_turn(table):
    table.start_fight(ABC)
    table.attack("A", "B")
    assert table.join_fight([("A", 1)]).turn == "A"
    assert [(v.round, v.turn) for v in (table.next_turn() for _ in range(3))] == [
        (1, "B"),
        (1, "C"),
        (2, "B"),
    ]


def test_a_tie_is_settled_for_good(table):
    table.start_fight([("A", 20), ("B", 10), ("C", 10)])
    table.move_in_fight("C", before="B")
    assert "".join(table.next_turn().turn for _ in range(5)) == "CBACB"


def test_the_fallen_are_passed_over_unless_they_must_roll(table):
    table.start_fight([("A", 20)], against=ABC[1:])
    table.do("B", "damage", {"amount": 11})
    view = table.next_turn()
    assert (view.turn, view.passed_over, view.winner) == ("C", ["B"], None)
    table.do("C", "damage", {"amount": 18})
    table.next_turn()
    view = table.next_turn()
    assert (view.turn, view.members[2].prompts[0].key, view.winner) == ("C", "cling", 1)


def test_with_everyone_down_the_turn_still_passes(table):
    table.start_fight(ABC)
    table.do(sw.ALL, "damage", {"amount": 11})
    assert [table.next_turn().turn for _ in range(3)] == ["B", "C", "A"]


def test_ongoing_damage_comes_once_a_turn_in_or_out_of_a_fight(table):
    table.effect("B,C", "Burning", rounds=2, each_turn="damage amount=2")
    table.start_fight(ABC[:2])
    for _ in range(8):
        table.next_turn()
    table.do("C", "end_round", {"rounds": 5})
    assert table["B"]["hp"] == table["C"]["hp"] == 7


def test_an_effect_whose_action_is_refused_does_not_jam_the_fight(table):
    table.effect("B", "Bleeding", each_turn="damage amount=hp-5")
    table.start_fight(ABC)
    table.do("B", "damage", {"amount": 8})
    view = table.next_turn()
    assert (view.turn, table["B"]["hp"]) == ("B", 3)
    assert "Bleeding does nothing" in view.reports[0].said[0]


def test_a_save_at_the_end_of_a_turn_ends_an_effect(table):
    table.start_fight(ABC)
    table.effect("A", "held", value=2)
    assert table["A"]["prone"]
    assert table.next_turn().reports[0].effects_ended == ["Held"]


def test_when_the_fight_ends_rounds_stay_and_waiting_ends(table):
    table.start_fight(ABC)
    table.next_turn()
    table.effect("A", "Bane", rounds=3)
    table.effect("A", "Guard", until_start="C")
    table.end_fight()
    assert [(each.name, each.rounds) for each in table["A"].effects] == [("Bane", 3)]
    with pytest.raises(sw.RefusedError, match="not in a fight"):
        table.effect("A", "Guard", until_start="C")


WHO = st.integers(1, 6)
CHANGES = st.tuples(
    st.sampled_from(["next"] * 4 + ["join", "leave", "fell", "timed", "until"]), WHO, WHO
)


@settings(max_examples=150, deadline=None)
@given(changes=st.lists(CHANGES, max_size=30))
def test_whatever_is_done_to_the_order(game, changes):
    fresh, dice_source = game.new("X"), DiceSource(0)
    states = dict.fromkeys(range(1, 7), fresh.state)
    scene = turns.begin(Scene(states), [Member(n, n) for n in (1, 2, 3)], dice_source).scene
    acted, owed = [3], {1, 2, 3}

    def arrive(after):
        nonlocal acted, owed
        order = after.order
        if order.round > scene.order.round:
            assert {n for n in owed if order.has(n) and not is_out(after.states[n])} <= set(acted)
            acted, owed = [], {each.id for each in order.fighters}
        assert order.acting.id not in acted
        acted.append(order.acting.id)
        return after

    def changed(who, state):
        return scene._replace(states={**scene.states, who: state})

    for number, (kind, who, other) in enumerate(changes):
        order, state = scene.order, scene.states[who]
        if kind == "next":
            scene = arrive(turns.next_turn(scene, dice_source).scene)
        elif kind == "join":
            scene = turns.join(scene, [Member(who, other)], dice_source).scene
        elif kind == "leave" and order.has(who) and order.fighters[1:]:
            owed.discard(who)
            after = turns.leave(scene, [who], dice_source).scene
            scene = arrive(after) if who == order.acting.id else after
        elif kind == "fell":
            scene = changed(who, state.with_inputs({"hp.lost": 11}))
        elif kind == "timed" and order.has(who):
            terms = EffectSettings(rounds=1 + other % 3, place=order.place)
            scene = changed(who, apply_effect(state, f"E{number}", {}, terms)[0])
        elif kind == "until" and order.has(who) and order.has(other):
            terms = EffectSettings(until=Until("end", other, "X"))
            scene = changed(who, apply_effect(state, f"E{number}", {}, terms)[0])

    last = scene.order.round + 4
    while scene.order.round < last:
        scene = arrive(turns.next_turn(scene, dice_source).scene)
    assert not any(scene.states[each.id].record.effects for each in scene.order.fighters)
    assert len(scene.order.members) == len(scene.order.fighters)


@given(size=st.integers(2, 5), begins=st.integers(0, 7), rounds=st.integers(1, 3))
def test_n_rounds_cover_n_turns_of_everyone_else(game, size, begins, rounds):
    dice_source, states = DiceSource(0), dict.fromkeys(range(size), game.new("X").state)
    scene = turns.begin(Scene(states), [Member(n, n) for n in states], dice_source).scene
    for _ in range(begins):
        scene = turns.next_turn(scene, dice_source).scene
    caster, terms = scene.order.acting.id, EffectSettings(rounds=rounds, place=scene.place_for(0))
    scene = scene._replace(states=states | {0: apply_effect(states[0], "Bane", {}, terms)[0]})
    covered = []
    while (scene := turns.next_turn(scene, dice_source).scene).states[0].record.effects:
        covered.append(scene.order.acting.id)
    assert [covered.count(n) for n in states if n != caster] == [rounds] * (size - 1)
    assert scene.order.acting.id == caster


def test_passing_over_the_fallen_costs_no_more_than_their_number(game, monkeypatch):
    fallen = game.new("Mook").do("damage", amount=15).with_effect("blessed").state
    scene = Scene({0: game.new("Hero").state} | dict.fromkeys(range(1, 101), fallen))
    begun = turns.begin(scene, [Member(who, None) for who in scene.states], DiceSource(1)).scene
    looks, look = [], durations._map_effects
    monkeypatch.setattr(durations, "_map_effects", lambda *given: looks.append(1) or look(*given))
    after = turns.next_turn(begun, DiceSource(1)).scene
    assert (after.order.acting.id, after.states[100].record.effects[0].rounds) == (0, 2)
    assert len(looks) < 500


def test_a_copy_and_one_who_is_restored_wait_for_no_turn(table):
    table.start_fight(ABC)
    table.effect("A", "Bane", rounds=3)
    table.effect("A", "Guard", until_start="C")
    table.copy("A", "Twin")
    table.remove("A")
    table.restore("A")
    for name in ("Twin", "A"):
        assert [(each.name, each.rounds) for each in table[name].effects] == [("Bane", 3)]


def test_a_wait_that_an_undo_brings_back_after_the_fight_ends_with_a_round(table):
    table.start_fight(ABC)
    table.effect("A", "Guard", until_start="C")
    table.end_fight()
    table.undo("A")
    assert [each.name for each in table["A"].effects] == ["Guard"]
    table.do("A", "end_round")
    assert table["A"].effects == []


def test_a_label_that_reads_like_a_lasting_condition_says_what_it_is(table):
    assert "only a label" in table.effect("A", "dead").reports[0].notices[0]
    assert table.effect("A", "Marked").reports[0].notices == []


def test_an_effect_whose_amount_has_gone_does_not_jam_the_fight(table):
    table.track("B", "Venom", {"value": 2})
    table.effect("B", "Bite", each_turn="damage amount=venom")
    table.untrack("B", "Venom")
    table.start_fight(ABC)
    view = table.next_turn()
    assert view.turn == "B"
    assert view.reports[0].said[0].startswith("Bite does nothing. ")


def test_a_round_that_is_refused_for_one_fighter_still_ends(table):
    game = inline_game(
        'inputs.fuel = 1\n[actions.end_round]\nrequire.lit = "fuel > 0"\nset.fuel = "fuel - 1"'
    )
    table.keep(game.new("Lamp"))
    table.start_fight("Lamp")
    table.next_turn()
    view = table.next_turn()
    assert (view.round, view.reports[0].said) == (
        3,
        ["End round does nothing. This needs: fuel > 0"],
    )


def test_a_pool_that_the_layout_leaves_out_is_still_fought_over():
    game = inline_game(
        """
        [stats.grit]
        formula = "max - lost"
        adjusts = "-lost"
        inputs.lost = 0
        values.max = "6"
        """,
    )
    ada = game.new("Ada")
    assert ada.state.rules.fight.pool == "grit"
    assert [each.style for each in ada.sheet().panels] == ["pools"]
