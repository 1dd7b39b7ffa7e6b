"""A character as they would be had nothing harmed them."""

from msgspec import structs

from statwright.character.state import State


def unhurt(state: State) -> State:
    """Pools and charges are full, and wounds and lasting conditions gone. Effects stay."""
    state = state.with_counts(spent={}, turn={})
    rules, record = state.rules, state.record
    inputs = {k: v for k, v in state.lasting_inputs().items() if k not in rules.lasting_conditions}
    trackers = {key: structs.replace(each, lost=0) for key, each in record.trackers.items()}
    if (inputs, trackers) == (record.inputs, record.trackers):
        return state
    return state.replace(inputs=inputs, trackers=trackers).with_consequences()


def fully_recovered(state: State) -> State:
    """Unhurt, and with only the effects that last."""
    lasting = tuple(effect for effect in state.record.effects if effect.lasting)
    return unhurt(state if lasting == state.record.effects else state.replace(effects=lasting))
