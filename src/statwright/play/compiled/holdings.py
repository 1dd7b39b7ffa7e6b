"""Who can have a trigger that waits for a moment, as far as is known before the fight."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from statwright.language.resolved import Local, Part
from statwright.play.compiled.code import Code
from statwright.play.compiled.effects import condition
from statwright.play.compiled.facts import EffectShape, Fact
from statwright.play.compiled.fighters import Fighter, Group
from statwright.play.compiled.kinds import OWN_RECORD, Kind
from statwright.play.compiled.occasions import Occasion
from statwright.rules.model.procedures import PutEffect
from statwright.rules.model.triggers import BYSTANDERS, Held, Trigger


class Holding(NamedTuple):
    """A trigger, and the kinds of fighter that can have it."""

    held: Held
    kinds: tuple[Kind, ...]
    effect: EffectShape | None = None


def holdings_of(kinds: tuple[Kind, ...], occasion: Occasion) -> list[Holding]:
    if not kinds:
        return []
    program, named = kinds[0].program, ((*occasion[:2], name) for name in occasion.names)
    moments: list[Any] = [each for each in named if each in program.awaited]
    outer = occasion.outer and occasion.outer.known_as
    if (key := (kinds, outer, *moments, *map(program.look_up, moments))) not in program.holdings:
        effects = {pair: None for each in moments for pair in program.waiting_effects[each]}
        program.holdings[key] = list(_find_holdings(kinds, effects, occasion))
    found: list[Holding] = program.holdings[key]
    program.spend(len(found))
    return found


def _find_holdings(
    kinds: tuple[Kind, ...], effects: Collection[tuple[Kind, EffectShape]], occasion: Occasion
) -> Iterator[Holding]:
    """Those that wait for it, in order: the game's and its conditions', entries', and effects'."""

    def waits(trigger: Trigger) -> bool:
        edge, subject, name = trigger.moment
        if name not in occasion.names:
            return False
        is_inside = not trigger.during or (
            occasion.outer and trigger.during in occasion.outer.known_as
        )
        return bool(is_inside) and (edge, subject) == occasion[:2]

    common: dict[tuple[int, Any], Holding] = {}
    for kind in kinds:
        for held in kind.own_triggers.waiting.get(occasion[:2], ()):
            if waits(held.trigger):
                key: Any = id(held.trigger), held.entry and (kind, held.entry)
                common[key] = Holding(held, (*(common[key].kinds if key in common else ()), kind))
        for shape in (shape for holder, shape in effects if holder is kind):
            for trigger in filter(waits, kind.rules.effects[shape.source].triggers):
                key = id(trigger), shape
                others = common[key].kinds if key in common else ()
                common[key] = Holding(Held(trigger), (*others, kind), shape)
    yield from sorted(
        common.values(),
        key=lambda each: (each.effect.name if each.effect else "", bool(each.held.entry)),
    )


def may_concern(holding: Holding, occasion: Occasion, parties: Sequence[Fighter | Group]) -> bool:
    """Whether they may have one of its roles, given which parties they may be."""
    trigger, actors, targets = holding.held.trigger, [occasion.actor], [occasion.target]
    if trigger.during and occasion.outer:
        actors, targets = [occasion.outer.who], [occasion.actor, occasion.target]
    concerned = [*actors * ("actor" in trigger.roles), *targets * ("target" in trigger.roles)]
    possible = {kind for each in concerned if each and each in parties for kind in each.kinds}
    return bool(trigger.roles & BYSTANDERS) or not possible.isdisjoint(holding.kinds)


def may_hold(code: Code, holding: Holding) -> bool:
    """Most conditions never come about in a given fight, and most charges are never spent."""
    trigger, anyone = holding.held.trigger, Fighter(OWN_RECORD, holding.kinds)
    with code.aside():
        if trigger.recharges:
            return bool(anyone.read(code, Fact("spent", holding.held.key)) != 0)
        return not trigger.condition or condition(code, anyone, trigger.condition) != 0


def names_read(code: Code, trigger: Trigger) -> set[str]:
    steps = trigger.action.steps
    names = {each.on for each in steps} | {a.role for each in steps for a in each.assignments}
    effects = (each.instruction for each in steps if type(each.instruction) is PutEffect)
    names |= {each.until[1] for each in effects if each.until}
    names |= {each.each[1] for each in steps if each.each and isinstance(each.each[1], str)}
    targets = (target for each in steps for _, target, _ in each.assignments)
    names |= {e.selector.name for e in targets if type(e) is Part and type(e.selector) is Local}
    return names | {name for each in code.program.formulas_in(trigger) for name in each.locals_read}
