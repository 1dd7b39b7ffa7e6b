"""How effects count down and end."""

from collections.abc import Callable, Container, Sequence
from zlib import crc32

from msgspec import structs

from statwright.character.record import Effect, Link
from statwright.character.state import State

# No fighter has this place, so its effects count down as the round ends.
_BETWEEN_ROUNDS = -1


def count_down_rounds(
    state: State, rounds: int, places: Container[int] | None = None, but: Container[Effect] = ()
) -> State:
    """Count down timed effects: all of them, or those that belong to these places.

    Without `places`, whole rounds pass, so effects that wait for a turn end too.
    """

    def older(effect: Effect) -> Effect | None:
        if effect.until and places is None and rounds:
            return None
        if not effect.rounds or effect in but or not (places is None or effect.place in places):
            return effect
        left = effect.rounds - rounds
        return structs.replace(effect, rounds=left) if left > 0 else None

    return _map_effects(state, older)


def start_of_turn_effects(state: State) -> list[Effect]:
    """The effects that do something as their holder's turn starts."""

    def acts(effect: Effect) -> bool:
        triggers = ready.triggers if (ready := state.rules.effects.get(effect.source)) else []
        own = (each for each in triggers if "actor" in each.roles and not each.recharges)
        return any(each.moment == ("before", "time", "turn") for each in own)

    return [each for each in state.record.effects if each.each_turn or acts(each)]


def count_down_values(state: State) -> State:
    """With the value of each effect lower, as it is after its holder's turn."""

    def lower(effect: Effect) -> Effect | None:
        ready = state.rules.effects.get(effect.source)
        if effect.value is None or (ready and not ready.falls):
            return effect
        left = effect.value - (ready.falls if ready else 1)
        return structs.replace(effect, value=left) if left > 0 else None

    return _map_effects(state, lower)


def expire_at_turn_start(state: State, fighter: int) -> State:
    def change(effect: Effect) -> Effect | None:
        if effect.until and _awaits(effect, "end", fighter):
            return structs.replace(effect, until=structs.replace(effect.until, edge="now"))
        return None if _awaits(effect, "start", fighter) else effect

    return _map_effects(state, change)


def expire_at_turn_end(state: State, fighter: int) -> State:
    return _map_effects(state, lambda effect: None if _awaits(effect, "now", fighter) else effect)


def expire_after_turn(state: State, fighter: int) -> State:
    return expire_at_turn_end(expire_at_turn_start(state, fighter), fighter)


def count_from_place(state: State, place: int, but: Container[Effect] = ()) -> State:
    """On entering or leaving a fight: rounds count from this place, and no turn is waited for.

    Those in `but` count down between rounds.
    """

    def change(effect: Effect) -> Effect | None:
        if effect.rounds and effect in but:
            return structs.replace(effect, place=_BETWEEN_ROUNDS)
        return (
            None if effect.until else structs.replace(effect, place=place if effect.rounds else 0)
        )

    return _map_effects(state, change)


def without_holders(effect: Effect) -> Effect:
    return structs.replace(effect, holds=effect.holds and effect.holds.without_holders)


def as_copy(state: State) -> State:
    """In no fight, and linked to nobody else."""
    state = count_from_place(state, 0).with_counts(turn={})
    effects = unlinked(state.record.effects, state.record.name)
    same = effects == state.record.effects
    return state if same else state.replace(effects=effects).with_consequences()


def unlinked(effects: Sequence[Effect], name: str) -> tuple[Effect, ...]:
    """Without those that hang on another's. Links among them get a mark that no other has."""
    mark = crc32(name.encode())
    held = (each.holds for each in effects if each.holds)
    own = {each.without_holders: Link(each.name, mark) for each in held}
    return tuple(
        structs.replace(
            each,
            hangs_on=each.hangs_on and own[each.hangs_on],
            holds=each.holds and Link(each.holds.name, mark),
        )
        for each in effects
        if not each.hangs_on or each.hangs_on in own
    )


def rename_awaited_fighters(state: State, name_of: Callable[[int], str | None]) -> State:
    """With another name, where one is given, for each fighter whose turn an effect waits for."""

    def change(effect: Effect) -> Effect:
        if effect.until and (name := name_of(effect.until.fighter)):
            return structs.replace(effect, until=structs.replace(effect.until, name=name))
        return effect

    return _map_effects(state, change)


def _awaits(effect: Effect, edge: str, fighter: int) -> bool:
    return bool(effect.until and (effect.until.edge, effect.until.fighter) == (edge, fighter))


def _map_effects(state: State, change: Callable[[Effect], Effect | None]) -> State:
    before = state.record.effects
    if not before:
        return state
    after = tuple(filter(None, map(change, before)))
    return state if after == before else state.replace(effects=after).with_consequences()
