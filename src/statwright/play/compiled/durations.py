"""Compile how effects count down and end."""

from functools import partial

from statwright.ir.expressions import Word, all_of, bit, equal, greater, not_, select, union
from statwright.play.compiled.code import Code
from statwright.play.compiled.effects import end_if
from statwright.play.compiled.facts import EDGES, EffectShape
from statwright.play.compiled.fighters import Fighter
from statwright.play.compiled.memory import BETWEEN_ROUNDS
from statwright.play.compiled.values import truth


def timed_effects(code: Code, who: Fighter) -> list[EffectShape]:
    return [
        shape
        for shape in who.effects()
        if any(who.read(code, shape.fact(part)) != 0 for part in ("rounds", "edge"))
    ]


def timed_mask(code: Code, who: Fighter) -> Word:
    """Their own part of `Memory.timed`."""

    def mask(shape: EffectShape, part: str, moment: str) -> Word:
        is_waiting = truth(who.read(code, shape.fact(part)))
        return is_waiting != 0 and select(is_waiting, bit(who.read(code, shape.fact(moment))), 0)

    parts = ("rounds", "place"), ("edge", "whose")
    return union(*(mask(shape, *each) for shape in who.effects() for each in parts))


def acts_as_turn_starts(who: Fighter, shape: EffectShape) -> bool:
    ready = who.kinds[0].rules.effects.get(shape.source)
    own = (t for t in (ready.triggers if ready else ()) if "actor" in t.roles and not t.recharges)
    return bool(shape.each_turn) or any(each.moment == ("before", "time", "turn") for each in own)


def count_down(code: Code, who: Fighter, shape: EffectShape, part: str, by: Word) -> None:
    """Lower its `rounds` or its `value`, if it has that, and end it at 0."""
    had = code.keep(who.read(code, shape.fact(part)))

    def lower() -> None:
        code.only_if(had > by, lambda: who.write(code, {shape.fact(part): greater(0, had - by)}))
        end_if(code, who, shape, had <= by)

    code.only_if(all_of(had > 0, by > 0), lower)


def elapse(code: Code, rounds: Word, who: Fighter) -> None:
    for shape in timed_effects(code, who):
        end_if(code, who, shape, all_of(truth(who.read(code, shape.fact("edge"))), rounds > 0))
        count_down(code, who, shape, "rounds", rounds)


def count_down_values(code: Code, who: Fighter) -> None:
    for shape in who.effects():
        if shape.valued:
            ready = who.kind.rules.effects.get(shape.source)
            count_down(code, who, shape, "value", ready.falls if ready else 1)


def reach_place(code: Code, who: Fighter, place: Word, is_own: Word) -> None:
    """In their own place, an effect that acts as their turn starts waits until it has."""
    for shape in timed_effects(code, who):
        is_here = equal(who.read(code, shape.fact("place")), place)
        is_late = all_of(is_own, acts_as_turn_starts(who, shape))
        count_down(code, who, shape, "rounds", all_of(is_here, not_(is_late)))


def reach_turn(code: Code, who: Fighter, edge: str, fighter: Word) -> None:
    """The `start` or the end, which is `now`, of the turn of the fighter who has that id."""
    for shape in timed_effects(code, who):
        waits_for = code.keep(who.read(code, shape.fact("edge")))
        is_theirs = code.keep(equal(who.read(code, shape.fact("whose")), fighter))
        end_if(code, who, shape, all_of(is_theirs, equal(waits_for, EDGES[edge])))
        has_begun = all_of(edge == "start", is_theirs, equal(waits_for, EDGES["end"]))
        code.only_if(has_begun, partial(who.write, code, {shape.fact("edge"): EDGES["now"]}))


def count_from_start(code: Code, who: Fighter, is_first: Word) -> None:
    """As a fight begins: rounds count from its first place, and no turn is waited for."""
    for shape in timed_effects(code, who):
        end_if(code, who, shape, truth(who.read(code, shape.fact("edge"))))
        is_between = all_of(
            is_first, acts_as_turn_starts(who, shape), truth(who.read(code, shape.fact("rounds")))
        )
        who.write(code, {shape.fact("place"): select(is_between, BETWEEN_ROUNDS, 0)})
