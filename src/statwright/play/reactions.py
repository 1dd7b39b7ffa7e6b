"""A character's reactions by name, and those that they take without being asked."""

from collections.abc import Mapping

from statwright.character.state import State
from statwright.errors import RefusedError, UnknownNameError
from statwright.rules.compile.formulas.entry_reads import entry_key
from statwright.rules.model.inputs import Input
from statwright.rules.model.procedures import Action
from statwright.rules.model.program import VALUE
from statwright.rules.model.triggers import Held


def reactions_of(state: State) -> dict[str, str]:
    """The label of each, by its key."""
    return {each.key: each.label for each in state.triggers.held if each.trigger.reaction}


def find_reactions(name: str, labels: Mapping[str, str]) -> list[str]:
    """The keys of those that a typed name means."""
    return [
        key for key, label in labels.items() if name == key or entry_key(name) == entry_key(label)
    ]


def held_reaction(state: State, key: str) -> Held | None:
    return next((e for e in state.triggers.held if e.trigger.reaction and e.key == key), None)


def asked_params(held: Held) -> dict[str, Input]:
    """What its holder may give it, which is not what its entry or its effect does."""
    own = (held.trigger.entry_name, VALUE if held.value is not None else "")
    return {key: each for key, each in held.trigger.action.params.items() if key not in own}


def needed_params(held: Held) -> list[Input]:
    return [each for each in asked_params(held).values() if each.required]


def with_always(state: State, name: str, always: bool) -> State:
    known = reactions_of(state)
    if not (keys := find_reactions(name, known)):
        who = state.record.name
        raise UnknownNameError.among(f"reaction of {who}", name, known.values(), who=who)
    for held in (each for each in state.triggers.held if always and each.key in keys):
        for asked in needed_params(held):
            raise RefusedError(f"{held.label} has to be given its {asked.label.lower()} each time.")
    kept = set(state.record.always)
    return state.replace(
        always=tuple(sorted(kept.union(keys) if always else kept.difference(keys)))
    )


def is_off_turn(state: State, action: Action) -> bool:
    """Whether it is a move for the turns of others."""
    return any(state.rules.fight.parts[key].off_turn for key in action.takes or ())
