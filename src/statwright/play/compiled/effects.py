"""Compile the coming and going of effects, and all that follows from a change to a fighter."""

from collections.abc import Callable, Iterable, Set
from functools import partial
from typing import Any

from statwright.character.effects import EffectSettings, new_effect, read_changes
from statwright.character.record import Link, Until
from statwright.ir.expressions import FULL_MASK, Word, all_of, any_of, assuming, equal, not_
from statwright.language.values import fold
from statwright.play.compiled.code import Code, Compound
from statwright.play.compiled.facts import EDGES, EffectShape, Fact, Facts
from statwright.play.compiled.fighters import Fighter, for_each_fighter
from statwright.play.compiled.formulas import Evaluator, holds
from statwright.play.compiled.occasions import STOPPED, Occasion, Outer
from statwright.play.compiled.values import (
    LARGEST,
    compare,
    is_known,
    loosened,
    total,
    truth,
    whole,
)
from statwright.rules.model.reserved import OUT
from statwright.rules.model.triggers import GONE


class CompiledSettings(Compound, frozen=True):
    """Everything about an effect but its name and changes."""

    rounds: Any
    value: Any
    # The edge of the turn that it waits for, and the id of the fighter whose turn that is.
    edge: str
    whose: Word
    # The name of the effect that it hangs on, and the id of that effect's holder.
    hangs_on: str
    parent: Word


def put_on(
    code: Code, who: Fighter, changes: Any, settings: CompiledSettings, outer: Outer, name: str
) -> None:
    program = code.program
    names = dict.fromkeys(program.conditions_awaited("before"), True)
    needed = program.outer_for(code, outer, [Occasion("before", "condition", names, who)])
    code.require(who.run(code, "effect", _put_on, name, changes, settings, needed, at_once=True))


def _put_on(
    code: Code,
    who: Fighter,
    name: str,
    changes: Any,
    settings: CompiledSettings,
    outer: Outer | None,
) -> None:
    facts = partial(_facts_with, code, who, name, dict(changes), settings)
    is_stopped: Word = False
    if keys := code.program.conditions_awaited("before"):
        # What it would bring on is found by putting it on, and taking it off again.
        before, new = [code.keep(condition(code, who, key)) for key in keys], facts()
        old = code.keep({fact: who.read(code, fact) for fact in new})
        who.write(code, new, settling=False)
        after = [code.keep(condition(code, who, key)) for key in keys]
        who.write(code, old, settling=False)
        gained = {k: all_of(not_(a), b) for k, a, b in zip(keys, before, after, strict=True)}
        occasion = Occasion("before", "condition", gained, who, who, outer)
        is_stopped = code.program.fire(code, occasion)[STOPPED]
    code.only_if(not_(is_stopped), lambda: who.write(code, facts()))


def _facts_with(
    code: Code, who: Fighter, name: str, changes: dict[str, Any], settings: CompiledSettings
) -> Facts:
    """The engine says what the effect is, given a 1 for each number that is not known yet."""
    state, rounds, value = who.kind.state, settings.rounds, settings.value
    typed = {key: each if is_known(each) else 1 for key, each in changes.items()}
    stand_in = EffectSettings(
        None if rounds is None else 1,
        value=None if value is None else 1,
        until=Until("start", 0, "") if settings.edge else None,
        hangs_on=Link(settings.hangs_on, 0) if settings.hangs_on else None,
    )
    effect = new_effect(
        state.replace(effects=()) if state.effects else state, name, typed, stand_in
    )
    shape, ready = EffectShape.of(effect, state.rules), state.rules.effects.get(effect.source)
    namesakes = [each for each in who.effects(shape.name) if each.name == shape.name]
    if value is None and ready and ready.stacks:
        had = (who.read(code, each.fact("value")) for each in namesakes if each.source == ready.key)
        value = loosened(total([effect.value, *had]), 0, None)
    parts: dict[str, Any] = {"on": 1}
    parts["value"] = (effect.value or 0) if value is None else assuming(whole(value), 1, LARGEST)
    if effect.rounds:
        parts["rounds"] = effect.rounds if rounds is None else assuming(whole(rounds), 1, LARGEST)
        parts["place"] = code.memory.place
        parts["rounds"] = loosened(parts["rounds"], 0, None)
    if settings.edge:
        parts |= {"edge": loosened(EDGES[settings.edge], 0, len(EDGES)), "whose": settings.whose}
    if effect.rounds or settings.edge:
        code.set(code.memory.timed, FULL_MASK)
    facts = cleared([*namesakes, shape]) | {shape.fact(part): n for part, n in parts.items()}
    facts |= {Fact("amount", shape, k): n for k, n in effect.changes.items() if isinstance(n, int)}
    for given, amount in changes.items():
        for key in () if is_known(amount) else read_changes(state, {given: 1}):
            facts[Fact("amount", shape, key)] = whole(amount)
    facts |= {Fact("spent", each.key): 0 for each in (ready.triggers if ready else ())}
    return facts | {shape.fact("parent"): settings.parent}


def cleared(shapes: Iterable[EffectShape]) -> Facts:
    return {fact: 0 for shape in shapes for fact in shape.facts}


def end_if(
    code: Code, who: Fighter, shape: EffectShape, test: Word, *, settling: bool = True
) -> None:
    is_ended = all_of(who.read(code, shape.fact("on")), test)
    code.only_if(is_ended, lambda: who.write(code, cleared([shape]), settling=settling))


def _named(who: Fighter, name: str) -> list[EffectShape]:
    """Those that `find_effect` could give, the likeliest first."""
    names = list(dict.fromkeys([fold(name), fold(name.replace("_", " "))]))
    by_name = [shape for each in names for shape in who.effects(each) if shape.name == each]
    return [*dict.fromkeys([*by_name, *(s for s in who.effects(names[0]) if s.source == names[0])])]


def has_effect(code: Code, who: Fighter, name: str) -> Word:
    return any_of(*(who.read(code, each.fact("on")) for each in _named(who, name)))


def end(code: Code, who: Fighter, name: str) -> None:
    if _named(who, name):
        who.run(code, "end", _end, name)
        code.has_written = True


def _end(code: Code, who: Fighter, name: str) -> None:
    is_found: Word = False
    for shape in _named(who, name):
        is_on = code.keep(who.read(code, shape.fact("on")))
        end_if(code, who, shape, not_(is_found))
        is_found = any_of(is_found, is_on)


def restore(code: Code, keys: Set[str], who: Fighter) -> None:
    """An effect ends if all that it does is lower these values."""
    sheet = Evaluator(code, who)
    for shape in (each for each in who.effects() if not each.lasting):
        lowers = [
            key in keys and compare("<", sheet.amount(key, *sheet.change(shape, key)), 0)
            for key, _ in shape.changes
        ]
        is_whole = code.keep(all_of(bool(lowers), *lowers))
        code.stop_if(
            all_of(any_of(*lowers), not_(is_whole)), f"Part of {shape.name} is taken away."
        )
        end_if(code, who, shape, is_whole)


def hang_on(code: Code, who: Fighter, name: str, *, put: Callable[[str], None]) -> None:
    """If they have that effect, mark it as one that others hang on, and `put` with its name."""

    def hang(shapes: list[EffectShape]) -> None:
        who.write(code, {each.fact("holds"): who.read(code, each.fact("on")) for each in shapes})
        who.write(code, {Fact("noticed", shapes[0].name, "holds"): 1})
        put(shapes[0].name)

    if shapes := _named(who, name):
        code.only_if(has_effect(code, who, name), partial(hang, shapes))


# What follows from a change


def condition(code: Code, who: Fighter, key: str) -> Word:
    if key == OUT:
        return who.is_out
    sheet = Evaluator(code, who)
    found: Word = code.branch(sheet.has(key), lambda: truth(sheet.value(key)), lambda: False)
    return found


def is_unsettled(code: Code, who: Fighter) -> Word:
    """Whether `State.with_consequences` would change them."""
    immune = (all_of(who.read(code, s.fact("on")), _is_immune(code, who, s)) for s in who.effects())
    return any_of(*immune, *_fresh_conditions(code, who).values(), _is_unsupported(code, who))


def settle(code: Code, who: Fighter) -> None:
    code.stop_if(_is_unsupported(code, who), "A limit is broken, or an entry's grants change.")
    immunities = [(shape, code.keep(_is_immune(code, who, shape))) for shape in who.effects()]
    for shape, is_immune in immunities:
        end_if(code, who, shape, is_immune, settling=False)
    fresh = _fresh_conditions(code, who).items()
    who.write(
        code, {fact: any_of(who.read(code, fact), new) for fact, new in fresh}, settling=False
    )


def _is_immune(code: Code, who: Fighter, shape: EffectShape) -> Word:
    ready, known = who.kind.rules.effects.get(shape.source), who.kind.rules.definitions
    each = (key in known and holds(code, who, known[key].unless) for key, _ in shape.changes)
    to_all = bool(shape.changes) and not shape.each_turn and all_of(*each)
    return any_of(holds(code, who, ready.unless if ready else None), to_all)


def _fresh_conditions(code: Code, who: Fighter) -> dict[Fact, Word]:
    facts = (Fact("input", key) for key in who.kind.rules.lasting_conditions)
    return {f: all_of(condition(code, who, str(f.owner)), not_(who.read(code, f))) for f in facts}


def _is_unsupported(code: Code, who: Fighter) -> Word:
    state, changed = who.kind.state, []
    for _, item, fields in state.modifiers.granting:
        tests = (when for _, _, when in item.grants if when)
        changed += [
            not_(equal(holds(code, who, t, fields), bool(t(state.frame, fields)))) for t in tests
        ]
    for limit in state.rules.limits:
        if not (limit.methods or limit.notice) and (limit.key in state.values or not limit.key):
            is_kept = code.attempt(partial(holds, code, who, limit.that), True)
            changed.append(not is_known(is_kept) and not_(is_kept))
    return any_of(*changed)


def notice(code: Code, who: Fighter, outer: Outer | None = None) -> None:
    """Fire for each condition that has come or gone, and end what hung on an effect that has."""
    program, keys = code.program, code.program.conditions_awaited("after")
    if keys or program.has_links:
        names = dict.fromkeys([*keys, *(GONE + key for key in keys)], True)
        outer = outer and program.outer_for(
            code, outer, [Occasion("after", "condition", names, who)]
        )
        who.run(code, "notice", _notice, outer)
        code.has_written = True


def _notice(code: Code, who: Fighter, outer: Outer | None) -> None:
    keys = code.program.conditions_awaited("after")
    now = {Fact("noticed", key): condition(code, who, key) for key in keys}
    for shape in who.effects():
        fact = Fact("noticed", shape.name, "holds")
        now[fact] = any_of(now.get(fact, False), who.read(code, shape.fact("holds")))
    before, now = code.keep(({fact: who.read(code, fact) for fact in now}, now))
    changed = {fact: not_(equal(before[fact], now[fact])) for fact in now}

    def act() -> None:
        who.write(code, now)
        names = {}
        for fact in (Fact("noticed", key) for key in keys):
            names[str(fact.owner)] = all_of(changed[fact], now[fact])
            names[f"{GONE}{fact.owner}"] = all_of(changed[fact], before[fact])
        code.program.fire(code, Occasion("after", "condition", names, who, who, outer))
        for fact in (each for each in now if each.part):
            ending = partial(_end_hanging, code, str(fact.owner), who.id)
            code.only_if(all_of(changed[fact], before[fact]), ending)

    code.only_if(any_of(*changed.values()), act)


def _end_hanging(code: Code, name: str, holder: Word) -> None:
    def end_for(code: Code, who: Fighter, name: str, holder: Word) -> None:
        for shape in who.effects():
            if shape.hangs_on == name:
                end_if(code, who, shape, equal(who.read(code, shape.fact("parent")), holder))
        notice(code, who)

    kinds = [k for k in code.program.kinds if any(each.hangs_on == name for each in k.effects())]
    for_each_fighter(code, kinds, lambda who: who.run(code, "hanging", end_for, name, holder))
