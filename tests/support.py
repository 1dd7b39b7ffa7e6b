"""Random play in any game, drawn from the game's own rules."""

from contextlib import suppress

from hypothesis import strategies as st

import statwright as sw
from statwright.rules.load.layers import bundled_ids

GAMES = bundled_ids()
LABELS = st.sampled_from(["Rage", "Curse", "Zoë Łukasz 龍", "Belt"])
AMOUNTS = st.integers(-8, 8)


def inline_game(text):
    from statwright.authoring.load import from_text

    return from_text(f"format = 3\n{text}", "test-game.toml")


def typed_for(wanted):
    if wanted.count:
        return st.permutations(list(wanted.choices)).map(lambda keys: keys[: wanted.count])
    if wanted.choices:
        return st.sampled_from(list(wanted.choices))
    if wanted.type.numeric:
        return st.integers(-1, 12)
    return st.booleans() if wanted.type.kind == "flag" else LABELS


def params_for(inputs):
    typed = {key: typed_for(each) for key, each in inputs.items() if key != "name"}
    required = {key: typed.pop(key) for key in list(typed) if inputs[key].required}
    return st.fixed_dictionaries(required, optional=typed)


def changes_for(character):
    definitions = character.state.program.definitions
    keys = [key for key in character.values if definitions[key].takes_effects]
    stats = [key for key in keys if definitions[key].stat == key]
    whole = [key for key in keys if definitions[key].type.kind == "whole"]
    targets = st.sampled_from(stats or keys) | st.sampled_from(keys)
    amounts = AMOUNTS | AMOUNTS | st.sampled_from(whole).map("`{}` // 4".format)
    return st.dictionaries(targets, amounts, min_size=1, max_size=3)


@st.composite
def moves(draw, character):
    """A service method's name and its arguments after the character."""
    rules = character.state.rules
    kind = draw(st.sampled_from(["do", "do", "do", "effect", "add", "track", "drop"]))
    if kind == "do":
        action = draw(st.sampled_from(list(rules.actions)))
        return kind, (action, draw(params_for(rules.actions[action].params)))
    if kind == "effect":
        rounds = draw(st.none() | st.integers(1, 3))
        return kind, (draw(LABELS), draw(changes_for(character)), rounds, draw(st.booleans()))
    if kind == "add":
        owner = draw(st.sampled_from(list(rules.lists.values())))
        fields = draw(params_for(owner.fields))
        changes = draw(st.just({}) | changes_for(character))
        return kind, (
            owner.key,
            draw(LABELS),
            fields | {f"effect.{k}": v for k, v in changes.items()},
        )
    if kind == "track":
        params = st.dictionaries(
            st.sampled_from(["value", "max", "lose", "gain"]), st.integers(0, 9)
        )
        return kind, (draw(st.sampled_from(["Arrows", "Luck points"])), draw(params))
    return kind, (draw(LABELS),)


def apply_move(character, kind, args):
    if kind == "do":
        return character.do(args[0], seed=1, **args[1])
    if kind == "track":
        return character.with_tracker(args[0], **args[1])
    method = {"effect": "with_effect", "add": "with_entry", "drop": "without_entry"}[kind]
    return getattr(character, method)(*args)


@st.composite
def characters(draw, game_id, most_moves=6):
    game = sw.ruleset(game_id)
    options = [name for name in game.ruleset.options if draw(st.booleans())]
    scores = next(iter(game.ruleset.base.methods.values())).scores
    values = {score.key: draw(st.integers(1, 14)) for score in scores}
    if game_id == "bean-me":
        values |= draw(st.sampled_from([{}, {"int": "3(10)"}, {"con": "40(10)"}, {"con": -9}]))
    character = game.new("Ada", values, "entered", options)
    for _ in range(draw(st.integers(0, most_moves))):
        with suppress(sw.StatwrightError):
            character = apply_move(character, *draw(moves(character)))
    return character
