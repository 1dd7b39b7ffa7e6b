"""Compile the firing of triggers. Each is considered in place, at every moment it waits for."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from statwright.ir.expressions import all_of, any_of, not_
from statwright.play.compiled.code import Code
from statwright.play.compiled.fighters import Fighter, fold_fighters, fold_targets, is_among
from statwright.play.compiled.holdings import (
    Holding,
    holdings_of,
    may_concern,
    may_hold,
    names_read,
)
from statwright.play.compiled.occasions import DECIDED, STOPPED, SUCCESS, Occasion, Outer
from statwright.play.compiled.trigger_run import Changes, TriggerCompiler
from statwright.rules.model.triggers import BYSTANDERS


def fire(code: Code, occasion: Occasion) -> Changes:
    """What triggers make of it: its changed parameters, and whether it is stopped or decided."""
    changes: Changes = {STOPPED: False, DECIDED: False, SUCCESS: False}
    program = code.program
    if not (everyone := holdings_of(program.kinds, occasion)):
        return changes
    triggers = [each.held.trigger for each in everyone]
    for trigger in triggers:
        changes |= {key: occasion.params[key] for key in trigger.changes if key in occasion.params}
    # Each moment has its own count of `once`, and this one may come in the middle of another.
    once = {each.key: None for each in triggers if each.once and not occasion.is_shared}
    marks = [program.taken_once[key][side] for key in once for side in (0, 1)]
    outer_marks = [code.keep(mark) for mark in marks]
    for mark in marks:
        code.set(mark, 0)
    outer, target = occasion.outer, occasion.target
    listed = (outer.who if outer else None, occasion.actor, target)
    parties: list[Any] = [each for each in dict.fromkeys(listed) if each is not None]

    def fire_for(due: Sequence[Holding], place: int, so_far: Changes, who: Fighter) -> Any:
        is_new = not_(any_of(*(is_among(code, who, each) for each in parties[:place])))
        firing = partial(_fire_for, code, occasion, who, due, so_far)
        return code.keep(code.branch(is_new, firing, so_far.copy))

    watching = (each for each in everyone if each.held.trigger.roles & BYSTANDERS)
    watchers = tuple({k: None for each in watching if may_hold(code, each) for k in each.kinds})
    for place, party in enumerate([*parties, None]):
        holdings = holdings_of(party.kinds if party else watchers, occasion)
        concerned = (each for each in holdings if may_concern(each, occasion, parties[place:]))
        if not (due := [each for each in concerned if may_hold(code, each)]):
            continue
        step = partial(fire_for, due, place)
        if type(party) is Fighter:
            changes = step(changes, party)
        elif party:
            changes = fold_targets(code, party, changes, step)
        else:
            changes = fold_fighters(code, watchers, changes, step)
    for mark, was in zip(marks, outer_marks, strict=True):
        code.set(mark, was)
    return changes


def outer_for(code: Code, outer: Outer, occasions: list[Occasion]) -> Outer | None:
    """As little of it as triggers at these moments could need, so that callers share one callee."""
    names: set[str] | None = None
    for occasion in occasions:
        for held, kinds, _ in holdings_of(
            tuple(code.program.kinds), occasion._replace(outer=outer)
        ):
            trigger = held.trigger
            is_theirs = not set(outer.who.kinds).isdisjoint(kinds)
            if trigger.during and (is_theirs or trigger.roles != {"actor"}):
                names = (names or set()) | names_read(code, trigger).intersection(
                    trigger.outer_names
                )
            elif is_theirs and trigger.roles & BYSTANDERS:
                # Their triggers come before the actor's own.
                names = names or set()
    if names is None:
        return None
    return Outer(
        outer.who, outer.known_as, tuple(each for each in outer.params if each[0] in names)
    )


def _fire_for(
    code: Code, occasion: Occasion, who: Fighter, holdings: Sequence[Holding], changes: Changes
) -> Changes:
    # An effect that one of these puts on is too late for this moment.
    had = [
        code.keep(who.read(code, each.effect.fact("on"))) if each.effect else True
        for each in holdings
    ]
    for holding, was_on in zip(holdings, had, strict=True):
        run = TriggerCompiler(code, Fighter(who.record, holding.kinds), holding, occasion, changes)
        is_due = all_of(
            who.per_kind(holding.kinds.__contains__),
            was_on,
            occasion.names[holding.held.trigger.moment.name],
            not_(changes[STOPPED]),
        )
        changes = code.keep(code.branch(is_due, run.consider, changes.copy))
    return changes
