"""What must hold in every game, over random characters and random play."""

from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from msgspec import json

import statwright as sw
from statwright.character.record import Record
from statwright.character.state import State
from tests.support import GAMES, apply_move, changes_for, characters, moves

pytestmark = pytest.mark.parametrize("game_id", GAMES)
quick = settings(max_examples=30)


def sets_off_nothing(before, *afters):
    lasting = before.state.rules.lasting_conditions
    return all(after[key] == before[key] for after in afters for key in lasting)


def accepted(change):
    """Only an effect that would form a loop may be refused."""
    try:
        return change()
    except sw.RefusedError as error:
        assert "depend on itself" in str(error)
        return assume(False)


@quick
@given(data=st.data())
def test_adding_and_removing_an_effect_changes_nothing(game_id, data):
    before = data.draw(characters(game_id))
    changes, lasting = data.draw(changes_for(before)), data.draw(st.booleans())
    during = accepted(lambda: before.with_effect("Trial", changes, lasting=lasting))
    assume(sets_off_nothing(before, during))
    after = during.without_effect("trial")
    assert (after, after.values) == (before, before.values)


@quick
@given(data=st.data())
def test_the_order_of_effects_and_gear_is_irrelevant(game_id, data):
    start = data.draw(characters(game_id, most_moves=3))
    additions = [(name, data.draw(changes_for(start))) for name in ("One", "Two", "Worn")]

    def add_all(order):
        states = [start]
        for name, changes in order:
            if name == "Worn":
                fields = {f"effect.{key}": amount for key, amount in changes.items()}
                states.append(states[-1].with_entry("gear", name, fields))
            else:
                states.append(states[-1].with_effect(name, changes))
        return states

    shuffled = data.draw(st.permutations(additions))
    one, other = accepted(lambda: add_all(additions)), accepted(lambda: add_all(shuffled))
    assume(sets_off_nothing(start, *one, *other))
    assert (one[-1], one[-1].values) == (other[-1], other[-1].values)


@quick
@given(data=st.data())
def test_no_move_alters_the_character_that_it_starts_from(game_id, data):
    before = data.draw(characters(game_id))
    stored, values = json.encode(before.record), before.values
    with suppress(sw.StatwrightError):
        apply_move(before, *data.draw(moves(before)))
    assert (json.encode(before.record), before.values) == (stored, values)


@quick
@given(data=st.data())
def test_a_save_loads_back_equal(game_id, data):
    saved = data.draw(characters(game_id))
    loaded = saved.game.restore(json.decode(json.encode(saved.record), type=Record))
    assert (loaded, loaded.values, loaded.sheet()) == (saved, saved.values, saved.sheet())


@settings(max_examples=8)
@given(data=st.data())
def test_every_explanation_adds_up_and_names_its_effects(game_id, data):
    character = data.draw(characters(game_id, most_moves=10))
    for key, value in character.values.items():
        explanation = character.explain(key)
        # An empty text is explained by what the sheet shows in its place.
        assert explanation.steps[0].value == (explanation.text if value == "" else value)
        for step in explanation.steps[:3]:
            if step.working and isinstance(step.value, int | Fraction):
                assert sw.roll(step.working).total == step.value, step
        own = {each.name for each in character.state.contributions if each.key == key}
        assert own <= {effect.name for effect in explanation.effects}


@quick
@given(data=st.data(), rounds=st.integers(0, 6))
def test_many_rounds_are_that_many_single_rounds(game_id, data, rounds):
    one_by_one = at_once = data.draw(characters(game_id, most_moves=10))
    for _ in range(rounds):
        one_by_one = one_by_one.do("end_round")
    assert at_once.do("end_round", rounds=rounds) == one_by_one


@quick
@given(data=st.data())
def test_what_is_typed_enters_the_same_character(game_id, data):
    original = data.draw(characters(game_id, most_moves=0))
    for _ in range(4):
        kind, args = data.draw(moves(original))
        with suppress(sw.StatwrightError):
            original = apply_move(original, kind, args) if kind == "do" else original
    entered = original.game.new("Ada", original.typed(), "entered", original.record.options)
    assert entered.typed() == original.typed()


@settings(max_examples=15)
@given(data=st.data())
def test_a_sheet_updated_in_part_equals_one_worked_out_whole(game_id, data):
    state = data.draw(characters(game_id)).state
    numbers = [
        k for k, n in state.frame.stored.items() if type(n) is int and k in state.rules.inputs
    ]
    keys = data.draw(st.lists(st.sampled_from(numbers), min_size=1, max_size=2, unique=True))
    change = {key: state.frame.stored[key] + data.draw(st.integers(1, 9)) for key in keys}
    while not state.program.update(frozenset(keys)):
        assume(len(state.program._updates) < 256)
    try:
        updated = state.with_inputs(change)
    except sw.StatwrightError:
        return
    assert updated.values == State(state.rules, updated.record).values
