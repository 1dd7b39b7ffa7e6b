"""Compile what each kind of step does."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, assert_never

from statwright.character.entries import with_entry
from statwright.character.modifiers import target_key
from statwright.character.trackers import tracker_key_for
from statwright.errors import InputError, RefusedError
from statwright.ir.expressions import UnsupportedError, all_of, greater, not_, select
from statwright.language.resolved import Part
from statwright.language.scalar.compiler import Formula, Params
from statwright.language.values import show_value
from statwright.play.compiled import durations, effects, scenes, uses, values
from statwright.play.compiled.code import Code
from statwright.play.compiled.facts import Fact, Facts, facts_of
from statwright.play.compiled.fighters import Fighter, HeldEntry
from statwright.play.compiled.formulas import Evaluator
from statwright.play.compiled.parameters import is_outside, read_value
from statwright.play.compiled.values import arithmetic, compare, is_known, loosened, whole
from statwright.rules.compile.formulas.entry_reads import entry_key
from statwright.rules.model.procedures import (
    ActionStep,
    EditByName,
    ElapseRounds,
    PutEffect,
    RegainPart,
    RestoreValues,
)
from statwright.rules.model.reserved import QUANTITY

if TYPE_CHECKING:
    from statwright.play.compiled.actions import ActionCompiler, Case


def assign(run: "ActionCompiler", step: ActionStep, cases: Sequence["Case"]) -> None:
    code = run.code
    changes: dict[Fighter, Facts] = {}
    for is_taken, params in cases:
        for role, target, formula in step.assignments:
            who = run.role(role, params)
            if type(target) is Part and not is_known(params.get(target.selector.name)):  # type: ignore[attr-defined]
                raise UnsupportedError(f"{run.action.label} picks what it sets by a roll.")
            key, facts = target_key(target, params), changes.setdefault(who, {})
            definition = who.kinds[0].definitions[key]
            fact = Fact("input", key if definition.input else (definition.adjusts or "?")[0])
            new = partial(_new_input, run, who, key, formula, params)
            old = partial(facts.get, fact) if fact in facts else partial(who.read, code, fact)
            facts[fact] = code.keep(code.branch(is_taken, new, old))
    tallies = [
        (is_taken, run.role(step.on, params), tally, code.keep(run.evaluate(formula, params)))
        for is_taken, params in cases
        for tally, formula in step.tallies
    ]
    for who, facts in changes.items():
        who.write(code, facts)
    for is_taken, who, tally, value in tallies:
        code.only_if(is_taken, partial(scenes.set_tally, code, who, tally, value))
    for who in changes:
        effects.notice(code, who, run.as_outer)


def _new_input(
    run: "ActionCompiler", who: Fighter, key: str, formula: Formula, params: Params
) -> Any:
    """As `input_change` gives it."""
    code, value = run.code, run.code.keep(run.evaluate(formula, params))

    def stored(who: Fighter) -> Any:
        definition = who.kinds[0].definitions[key]
        moved, direction = (key, 1) if definition.input else definition.adjusts or ("", 0)
        wanted, new = who.kinds[0].rules.inputs[moved], value
        if who.has(Fact("input", moved)) != 1:
            raise UnsupportedError(f"{run.action.label} sets {wanted.label}, which someone lacks.")
        if definition.type.numeric:
            old, now = who.read(code, Fact("input", moved)), Evaluator(code, who).value(key)
            if (old, direction) != (now, 1):
                new = arithmetic("+", old, arithmetic("*", direction, arithmetic("-", value, now)))
            code.refuse_if(is_outside(wanted, new := code.keep(new)))
        try:
            new = read_value(wanted, new)
        except InputError as error:
            raise RefusedError(error.problem) from None
        is_amount = wanted.type.kind == "whole" and not is_known(new)
        return loosened(new, wanted.min, wanted.max) if is_amount else new

    return who.by_group(code, lambda kind: kind.rules, stored)


def run_instruction(
    run: "ActionCompiler",
    instruction: PutEffect | EditByName | RestoreValues | ElapseRounds | RegainPart,
    who: Fighter,
    params: Params,
) -> None:
    code = run.code
    match instruction:
        case PutEffect():
            _put_effect(run, instruction, who, params)
        case RestoreValues():
            who.by_kind(code, partial(effects.restore, code, instruction.keys))
        case ElapseRounds():
            rounds = code.keep(greater(0, whole(run.evaluate(instruction.rounds, params))))
            who.by_kind(code, partial(durations.elapse, code, rounds))
        case RegainPart():
            uses.regain_part(code, who, instruction.part)
        case EditByName():
            name = run.evaluate(instruction.name, params)
            if type(name) is HeldEntry:
                who, name = name.holder, name.name
            edit = partial(_edit, code, instruction, run.arguments(instruction.arguments, params))
            Evaluator(code, who).for_each_case(name, lambda n: who.by_kind(code, partial(edit, n)))
        case _:
            assert_never(instruction)
    effects.notice(code, who, run.as_outer)


def _put_effect(run: "ActionCompiler", effect: PutEffect, who: Fighter, params: Params) -> None:
    code, evaluate = run.code, run.evaluate
    value, rounds = (
        code.keep(evaluate(f, params)) if f else None for f in (effect.value, effect.rounds)
    )
    edge, whose = (
        (effect.until[0], run.role(effect.until[1], params).id) if effect.until else ("", 0)
    )

    def put(parent: str) -> None:
        changes = tuple((k, code.keep(evaluate(f, params))) for k, f in effect.changes.items())
        settings = effects.Settings(rounds, value, edge, whose, parent, run.who.id if parent else 0)
        on = partial(effects.put_on, code, who, changes, settings, run.as_outer)
        Evaluator(code, who).for_each_case(evaluate(effect.name, params), on)

    def hang_and_put() -> None:
        if not effect.hangs_on:
            put("")
            return
        if not is_known(parent := evaluate(effect.hangs_on, params)):
            raise UnsupportedError(f"{run.action.label} picks an effect to hang on by a roll.")
        effects.hang_on(code, run.who, parent, put)

    code.only_if(all_of(value is None or value >= 1, rounds is None or rounds >= 1), hang_and_put)


def _edit(code: Code, edit: EditByName, given: Params, name: str, who: Fighter) -> None:
    verb = edit.verb
    if verb == "end":
        effects.end(code, who, name)
        return
    if verb == "track":
        _track(code, who, name, given)
        return
    state = who.kind.state
    found = (each for each in state.entries() if entry_key(each[0].name) == entry_key(name))
    entry, owner, _ = next(found, (None, None, None))
    if not (entry and owner):
        if verb == "add":
            _add(code, who, edit.to, name, given)
            return
        for key in state.rules.lists:
            Evaluator(code, who).require_no_new_entry(key)
        raise RefusedError(f"They have no {name}.")
    if verb == "drop":
        raise UnsupportedError(f"A step would drop {name}.")
    fields, numbers = HeldEntry(who, owner.key, entry.name).fields, dict(given)
    if verb == "use":
        numbers = {
            k: arithmetic("-", fields.get(k, 0), n) for k, n in (given or {QUANTITY: 1}).items()
        }
    elif verb == "add" and QUANTITY in fields:
        numbers[QUANTITY] = loosened(fields[QUANTITY] + given.get(QUANTITY, 1), None, None)
    modifiers = state.modifiers
    changing: Any = (*modifiers.contributions, *modifiers.check_changes, *modifiers.purchases)
    item = owner.item_of(entry.source)
    if any(each.name == entry.name for each in changing) or (
        item and (item.changes or item.grants)
    ):
        raise UnsupportedError(f"A step changes {entry.name}, which itself changes the sheet.")
    if "active" in numbers or not numbers.keys() <= {*fields}:
        raise UnsupportedError(f"A step switches {entry.name}, or gives it something new.")
    for key, number in numbers.items():
        if owner.fields[key].type.numeric:
            code.refuse_if(verb == "use" and compare("<", number, 0))
            number = values.extreme("max", number, 0) if verb == "use" else number
            code.stop_if(is_outside(owner.fields[key], number), f"{key} is out of range.")
        numbers[key] = read_value(owner.fields[key], number)
    who.write(code, {Fact("field", entry.name, key): value for key, value in numbers.items()})


def _add(code: Code, who: Fighter, to: str, name: str, given: Params) -> None:
    """Only an entry that does nothing can be added, and the program stops if it is ever read."""
    before = who.kind.state
    after = with_entry(before, to, name, given) if is_known(tuple(given.values())) else before
    had, facts = facts_of(before), facts_of(after)
    new = {fact: value for fact, value in facts.items() if fact not in had}
    is_inert = (after.values, after.triggers.held, after.check_changes) == (
        before.values,
        before.triggers.held,
        before.check_changes,
    )
    if not (new and is_inert) or any(fact.part == QUANTITY for fact in new):
        raise UnsupportedError(f"A step would add {name}.")
    who.write(code, new | {Fact("noticed", to, "added"): 1})


def _track(code: Code, who: Fighter, name: str, given: Params) -> None:
    key = tracker_key_for(who.kind.state.record, name)
    tracker = who.kind.state.trackers.get(key)
    if not (tracker and given.keys() <= {"value", "gain", "lose"}):
        raise UnsupportedError(f"A step starts the tracker {name}, or changes its maximum.")
    gain, lose = (whole(given.get(each, 0)) for each in ("gain", "lose"))
    code.stop_if(not_(all_of(gain >= 0, lose >= 0)), f"{name} is changed by less than nothing.")
    fact = Fact("input", key if tracker.max is None else f"{key}.lost")
    now = who.read(code, fact)
    if tracker.max is None:
        who.write(code, {fact: loosened(whole(given.get("value", now)) + gain - lose, None, None)})
        return
    if "value" in given:
        now = Evaluator(code, who).value(key) + now - whole(given["value"])
        code.stop_if(now < 0, f"{name} is set above its maximum.")
    who.write(code, {fact: loosened(greater(0, now - gain + lose), 0, None)})


def refill_trackers(run: "ActionCompiler", given: Params, who: Fighter) -> None:
    action, code, facts = run.action, run.code, {}
    for key, tracker in who.kind.state.trackers.items():
        if (refill := tracker.refill) and refill.action in (*action.refills, action.key):
            shown = (
                (values.tabulate(show_value, [given.get(k, "")]), v)
                for k, v in refill.params.items()
            )
            is_due = refill.action in action.refills or all_of(
                *(compare("==", *pair) for pair in shown)
            )
            lost = Fact("input", f"{key}.lost")
            facts[lost] = select(is_due, 0, who.read(code, lost))
    if facts:
        who.write(code, facts)
        effects.notice(code, who, run.as_outer)
