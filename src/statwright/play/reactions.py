"""A character's reactions by name, and those that they take without being asked."""

from collections.abc import Mapping

from statwright.character.state import State
from statwright.errors import RefusedError, UnknownNameError
from statwright.rules.compile.formulas.entry_reads import entry_key


def reactions_of(state: State) -> dict[str, str]:
    """The label of each, by its key."""
    return {each.key: each.label for each in state.triggers.held if each.trigger.reaction}


def find_reactions(name: str, labels: Mapping[str, str]) -> list[str]:
    """The keys of those that a typed name means."""
    return [
        key for key, label in labels.items() if name == key or entry_key(name) == entry_key(label)
    ]


def with_always(state: State, name: str, always: bool) -> State:
    known = reactions_of(state)
    if not (keys := find_reactions(name, known)):
        who = state.record.name
        raise UnknownNameError.among(f"reaction of {who}", name, known.values(), who=who)
    for held in (each for each in state.triggers.held if always and each.key in keys):
        params = held.trigger.action.params.items()
        own = (held.trigger.entry_name, "value" if held.value is not None else "")
        if asked := [each.label for key, each in params if each.required and key not in own]:
            raise RefusedError(f"{held.label} has to be given its {asked[0].lower()} each time.")
    kept = set(state.record.always)
    return state.replace(
        always=tuple(sorted(kept.union(keys) if always else kept.difference(keys)))
    )
