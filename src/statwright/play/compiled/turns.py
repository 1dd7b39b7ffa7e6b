"""Compile the order of a fight, and the passing of its turns."""

from collections.abc import Callable
from functools import partial
from typing import Any

from statwright import limits
from statwright.ir.expressions import (
    FULL_MASK,
    Expr,
    Region,
    Word,
    all_of,
    any_of,
    assuming,
    below,
    bit,
    checked,
    equal,
    floor_divide,
    lesser,
    load,
    not_,
    overlap,
    select,
    union,
)
from statwright.play.compiled import checks, durations, uses
from statwright.play.compiled.actions import ActionCompiler, call_action
from statwright.play.compiled.code import Code
from statwright.play.compiled.effects import notice
from statwright.play.compiled.facts import TURN_FACTS
from statwright.play.compiled.fighters import Fighter, fold_fighters, for_each_fighter
from statwright.play.compiled.formulas import evaluate, holds
from statwright.play.compiled.memory import BETWEEN_ROUNDS, GOES_AGAIN, NO_SIDE, ROLLED, SIDE
from statwright.play.compiled.occasions import Occasion
from statwright.play.compiled.values import LARGEST, truth
from statwright.rules.model.reserved import END_ROUND, INITIATIVE
from statwright.rules.model.triggers import Edge

# A tie in initiative goes by a roll of this size.
_TIE_BREAK = 2**16


def roll_order(code: Code) -> None:
    """Sort `order`, which has the first side and then the second, by initiative."""
    memory, rules = code.memory, code.program.kinds[0].rules
    ranks = Region(memory.order.size)
    with code.count(memory.places) as place:
        who = Fighter(code.let(memory.order[place]), code.program.kinds)

        # Where a side rolls as one, each goes just after the one before.
        before = select(place > 0, place - 1, 0)
        is_led = rules.fight.side_initiative and all_of(
            place > 0, equal(load(memory.order[before], SIDE), who.side)
        )
        code.set(ranks[place], ranks[before] if is_led is not False else 0)
        code.only_if(not_(is_led), lambda: code.set(ranks[place], _rank(code, who)))
        if rules.fight.passes:
            code.set(_rolled(code, who), floor_divide(ranks[place], _TIE_BREAK))
    with code.count(memory.places, start=1) as place:
        rank, record, free = (
            code.let(ranks[place]),
            code.let(memory.order[place]),
            code.mutable(place),
        )
        with code.repeat_while(all_of(free > 0, ranks[free - 1] < rank)):
            code.set(ranks[free], ranks[free - 1])
            code.set(memory.order[free], memory.order[free - 1])
            code.increase(free, -1)
        code.set(ranks[free], rank)
        code.set(memory.order[free], record)


def _rank(code: Code, who: Fighter) -> Word:
    rolled = checked(who.by_kind(code, partial(_initiative, code)), -(2**13), 2**13)
    return rolled * _TIE_BREAK + code.let(below(_TIE_BREAK))


def _initiative(code: Code, who: Fighter) -> Any:
    if INITIATIVE not in who.kind.rules.checks:
        return 0
    return checks.roll(code, who, INITIATIVE, {}).part("total")


def _rolled(code: Code, who: Fighter) -> Expr:
    return load(who.record, code.memory.offset(ROLLED), -LARGEST, LARGEST)


def begin(code: Code) -> None:
    """The first turn. Effects from before the fight count from it."""
    memory = code.memory
    for word, first in (
        (memory.round, 1),
        (memory.place, 0),
        (memory.passes, 0),
        (memory.timed, FULL_MASK),
    ):
        code.set(word, first)
    code.set(memory.actor, memory.order[0])
    _age(
        code,
        FULL_MASK,
        lambda code, who: durations.count_from_start(code, who, equal(who.record, memory.actor)),
        "begin",
    )
    _pass_time_for_all(code, "fight", "before")
    _pass_time_for_all(code, "round", "before")
    _start_turn(code, counting=False)


def leave(code: Code) -> None:
    """The fight is over, and all that lasts only for a fight goes."""
    _pass_time_for_all(code, "fight", "after")
    _age(code, FULL_MASK, lambda code, who: durations.count_from_start(code, who, False), "leave")
    for_each_fighter(
        code, code.program.kinds, lambda who: who.by_kind(code, partial(uses.start_turn, code))
    )
    for name, tally in code.program.tallies.items():
        for side in (0, 1) if tally.owner != "table" else ():
            code.set(code.memory.tallies[name][side], int(tally.input.default or 0))  # type: ignore[arg-type]


def end_turn(code: Code) -> None:
    actor = _actor(code)
    code.only_if(_is_present(actor), partial(_pass_time, code, actor, "turn", "after"))
    _age(code, bit(actor.id), durations.reach_turn, "turn", "now", actor.id)


def next_turn(code: Code, hurry: Word) -> None:
    """Go on to the next place or, if hurrying, to the next at which anything can happen."""
    memory = code.memory
    is_hurrying = assuming(hurry, 0, 1)
    has_passes = code.program.has_passes
    place, is_sought = code.mutable(memory.place), code.mutable(True)
    with code.repeat_while(is_sought):
        code.increase(place)
        with code.when(equal(place, memory.places)):
            code.set(place, 0)
            again = _find_who_goes_again(code) if has_passes else False
            code.set(memory.passes, select(again, memory.passes + 1, 0))
            code.only_if(not_(again), lambda: code.run("round", _next_round))
        who = Fighter(code.let(memory.order[place]), code.program.kinds)
        # A new round may have ended the fight, and left nobody to stop at.
        is_due = overlap(memory.timed, union(bit(place), bit(who.id)))
        is_calm = not_(any_of(is_due, memory.changed))
        is_skipped = all_of(is_hurrying, is_calm, who.read(code, ("idle",), _is_idle))
        if has_passes:
            goes_again = load(who.record, memory.offset(GOES_AGAIN), 0, 1)
            is_skipped = any_of(is_skipped, all_of(memory.passes > 0, not_(goes_again)))
        code.set(is_sought, is_skipped)
    code.set(memory.place, place)
    code.set(memory.actor, memory.order[place])
    _start_turn(code, counting=not has_passes or equal(memory.passes, 0))


def _is_idle(code: Code, who: Fighter) -> Word:
    """Whether their turn would change nothing, where no effect is counting down."""
    spent = (truth(who.read(code, fact)) for fact in who.kind.look_up(TURN_FACTS))
    # That is a word of its own, since it changes far less often.
    return all_of(who.read(code, ("quiet",), _is_quiet), not_(any_of(*spent)))


def _is_quiet(code: Code, who: Fighter) -> Word:
    fight = who.kind.rules.fight
    is_awaited = any(each[1:] == ("time", "turn") for each in code.program.awaited)
    acting = (shape.fact("on") for shape in who.effects() if shape.valued or shape.each_turn)
    to_do = (truth(who.read(code, fact)) for fact in acting)
    is_away = any_of(holds(code, who, fight.dead), not is_awaited and holds(code, who, fight.out))
    return all_of(is_away, not_(any_of(_is_called_for(code, who), *to_do)))


def _is_called_for(code: Code, who: Fighter) -> Word:
    prompts, actions = who.kind.rules.fight.prompts, who.kind.rules.actions
    return any_of(*(holds(code, who, when) for key, when in prompts.items() if key in actions))


def take_prompts(code: Code) -> None:
    """Each action that the turn calls for, such as a death save."""

    def take(who: Fighter) -> None:
        rules = who.kind.rules
        for key, when in rules.fight.prompts.items():
            if (action := rules.actions.get(key)) and not any(
                p.required for p in action.params.values()
            ):
                taking = partial(code.attempt, partial(call_action, code, who, key, {}))
                code.only_if(holds(code, who, when), taking)

    actor = _actor(code)
    code.only_if(
        all_of(_is_present(actor), actor.read(code, ("prompts",), _is_called_for)),
        partial(actor.by_kind, code, take),
    )


def _actor(code: Code) -> Fighter:
    return Fighter(code.let(code.memory.actor), code.program.kinds)


def _is_present(who: Fighter) -> Word:
    return load(who.record, SIDE) < NO_SIDE


def _start_turn(code: Code, *, counting: Word) -> None:
    """An effect that began in its holder's own turn acts in this one before it counts down."""
    memory, actor = code.memory, _actor(code)
    late = {
        shape: code.keep(actor.read(code, shape.fact("rounds")))
        for shape in durations.timed_effects(code, actor)
        if durations.acts_as_turn_starts(actor, shape)
    }

    def reach(code: Code, who: Fighter, is_counting: Word) -> None:
        is_own = equal(who.record, memory.actor)
        code.only_if(is_counting, partial(durations.reach_place, code, who, memory.place, is_own))
        durations.reach_turn(code, who, "start", _actor(code).id)

    def count_late(who: Fighter) -> None:
        for shape in (each for each in who.effects() if each in late):
            place, rounds = (who.read(code, shape.fact(part)) for part in ("place", "rounds"))
            is_due = all_of(counting, equal(place, memory.place), equal(rounds, late[shape]))
            durations.count_down(code, who, shape, "rounds", is_due)
        notice(code, who)

    def start() -> None:
        actor.by_kind(code, partial(uses.start_turn, code))
        _pass_time(code, actor, "turn", "before")
        if late:
            actor.by_kind(code, count_late)

    _age(code, union(bit(memory.place), bit(actor.id)), reach, "place", counting)
    code.only_if(_is_present(actor), start)


def _age(code: Code, due: Word, write: Callable[..., None], name: str, *arguments: Any) -> None:
    """Do this to everyone who may have an effect that is timed by a place or an id in `due`."""
    timed = code.memory.timed

    def aged(code: Code, who: Fighter, *given: Any) -> None:
        write(code, who, *given)
        notice(code, who)

    def if_due(who: Fighter) -> None:
        mask = who.read(code, ("timed",), durations.timed_mask)
        code.only_if(overlap(mask, due), partial(who.run, code, name, aged, *arguments))
        code.set(timed, union(timed, mask))

    def sweep() -> None:
        # What sets a trigger off on the way may put on more.
        code.set(timed, 0)
        for_each_fighter(code, kinds, if_due)

    if kinds := [
        k
        for k in code.program.kinds
        if durations.timed_effects(code, Fighter(code.memory.actor, (k,)))
    ]:
        code.only_if(overlap(timed, due := code.let(due)), sweep)


def _pass_time(code: Code, who: Fighter, time: str, edge: Edge, *, is_shared: bool = False) -> None:
    occasion = Occasion(edge, "time", {time: True}, who, is_shared=is_shared)
    code.only_if(not_(who.is_dead), partial(code.program.fire, code, occasion))
    if time == "turn" and edge == "after":
        who.by_kind(code, partial(_count_down_values, code))
    elif time == "turn":
        who.by_kind(
            code,
            lambda one: code.only_if(not_(one.is_dead), partial(_take_stored_actions, code, one)),
        )


def _count_down_values(code: Code, who: Fighter) -> None:
    if any(shape.valued for shape in who.effects()):
        durations.count_down_values(code, who)
        notice(code, who)


def _take_stored_actions(code: Code, who: Fighter) -> None:
    due = [
        (s.each_turn, code.keep(who.read(code, s.fact("on")))) for s in who.effects() if s.each_turn
    ]
    for (key, typed), is_on in due:
        if key in who.kind.rules.actions:
            code.only_if(
                is_on, partial(code.attempt, partial(call_action, code, who, key, dict(typed)))
            )


def _pass_time_for_all(code: Code, time: str, edge: Edge) -> None:
    if (edge, "time", time) in code.program.awaited:
        for taken in code.program.taken_once.values():
            for side in (0, 1):
                code.set(taken[side], 0)
        for_each_fighter(
            code, code.program.kinds, lambda who: _pass_time(code, who, time, edge, is_shared=True)
        )


def _find_who_goes_again(code: Code) -> Word:
    def turns(who: Fighter) -> Any:
        passes = who.kind.rules.fight.passes
        count = evaluate(code, who, passes, {INITIATIVE: _rolled(code, who)}) if passes else 1
        return select(who.is_out, 1, lesser(count, limits.PASSES))

    def mark(is_any: Word, who: Fighter) -> Word:
        goes = code.let(who.by_kind(code, turns) > code.memory.passes + 1)
        code.set(load(who.record, code.memory.offset(GOES_AGAIN)), goes)
        return any_of(is_any, goes)

    found: Word = code.let(fold_fighters(code, code.program.kinds, False, mark))
    return found


def _next_round(code: Code) -> None:
    def end_for(who: Fighter) -> None:
        run = ActionCompiler(code, who, who.kind.rules.actions[END_ROUND])

        def take_steps() -> None:
            run.read_params({}, takes_parts=False)
            run.params["rounds"] = 1
            run.run_steps()

        code.attempt(take_steps)

    def between_rounds(code: Code, who: Fighter) -> None:
        durations.reach_place(code, who, BETWEEN_ROUNDS, False)
        # The turn of one who is not in the fight is taken to pass now.
        for edge in ("start", "now"):
            durations.reach_turn(code, who, edge, 0)

    _pass_time_for_all(code, "round", "after")
    kinds = [k for k in code.program.kinds if (a := k.rules.actions.get(END_ROUND)) and a.steps]
    for_each_fighter(code, kinds, lambda who: who.by_kind(code, end_for))
    _age(code, union(bit(BETWEEN_ROUNDS), bit(0)), between_rounds, "between rounds")
    code.increase(code.memory.round)
    _pass_time_for_all(code, "round", "before")
