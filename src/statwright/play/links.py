"""Effects that hang on another effect, on anyone, and end with it."""

from collections.abc import Iterable, Mapping
from zlib import crc32

from msgspec import structs

from statwright.character.effects import find_effect, with_effects
from statwright.character.record import Effect, Link
from statwright.character.state import State
from statwright.play.context import PlayContext


def hang_on(context: PlayContext, who: int, name: str, holder: int) -> Link | None:
    """The link for an effect on `holder` that hangs on one of theirs, if they have that one."""
    state = context.states[who]
    if (parent := find_effect(state, name)) is None:
        return None
    link = parent.holds or Link(parent.name, _mark(who, state))
    holds = structs.replace(link, holders=tuple(sorted({*link.holders, holder} - {who})))
    if holds != parent.holds:
        others = (each for each in state.record.effects if each is not parent)
        context.update(who, with_effects(state, [*others, structs.replace(parent, holds=holds)]))
    return link.without_holders


def _mark(who: int, state: State) -> int:
    """An id tells apart those who have had one name, and a name those outside a campaign."""
    return crc32(f"{who} {state.record.name}".encode())


def under_new_ids(states: Mapping[int, State]) -> dict[int, State]:
    """Those of them whose links change, now that they have these ids and know only each other."""
    effects = [(who, each) for who, state in states.items() for each in state.record.effects]
    marks = {e.holds.without_holders: _mark(k, states[k]) for k, e in effects if e.holds}

    def relinked(who: int, effect: Effect) -> Effect:
        if (link := effect.hangs_on) and link in marks:
            effect = structs.replace(effect, hangs_on=Link(link.name, marks[link]))
        if not (link := effect.holds):
            return effect
        link = link.without_holders
        holders = sorted({k for k, each in effects if each.hangs_on == link} - {who})
        return structs.replace(effect, holds=Link(link.name, marks[link], tuple(holders)))

    linked = dict.fromkeys(who for who, each in effects if each.holds or each.hangs_on in marks)
    return {
        who: with_effects(states[who], [relinked(who, e) for e in states[who].record.effects])
        for who in linked
    }


def end_hanging(
    context: PlayContext, before: Iterable[Effect], after: Iterable[Effect], *owner: int
) -> None:
    """End all that hung on an effect which has gone, or which has been put on afresh.

    The `owner` of those effects, if they are still there, may have some that hung on them.
    """
    kept = {each.holds.without_holders for each in after if each.holds}
    for link in (each.holds for each in before if each.holds):
        if (ended := link.without_holders) in kept:
            continue
        context.reached.update(everyone := dict.fromkeys([*context.states, *owner, *link.holders]))
        for who in everyone:
            effects = state.record.effects if (state := context.states.find(who)) else ()
            if state and any(each.hangs_on == ended for each in effects):
                context.update(
                    who, with_effects(state, (e for e in effects if e.hangs_on != ended))
                )
