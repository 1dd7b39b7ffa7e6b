"""`set`: give new values to inputs and tallies. Every formula sees the scene as it was before."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from statwright.character.build.inputs import input_change
from statwright.character.modifiers import target_key
from statwright.errors import InputError, RefusedError
from statwright.language.resolved import Local, Part
from statwright.language.scalar.compiler import Formula, Params
from statwright.language.syntax.tree import Value
from statwright.play.context import PlayContext
from statwright.play.evaluator import ActionEvaluator
from statwright.play.events import Tallied
from statwright.rules.model.procedures import ActionStep, Tally

if TYPE_CHECKING:
    from statwright.play.compiled.actions import ActionCompiler, Case
    from statwright.play.compiled.code import Code
    from statwright.play.compiled.fighters import Fighter


def play(run: ActionEvaluator, step: ActionStep, cases: Sequence[Params]) -> None:
    context, states = run.context, run.context.states
    changes: dict[int, dict[str, Value]] = {}
    for params in cases:
        for role, target, formula in step.assignments:
            who = run.id_of_role(role, params)
            key, state = target_key(target, params), states[who]
            definition = state.rules.definitions.get(key) or state.definition(key)
            try:
                key, value = input_change(state, definition, run.evaluate(formula, params))
            except InputError as error:
                raise RefusedError(error.problem, kind="refused") from None
            changes.setdefault(who, {})[key] = value
    tallies = [
        (run.id_of_role(step.on, each), tally, run.evaluate(formula, each, is_shown=False))
        for each in cases
        for tally, formula in step.tallies
    ]
    for who, inputs in changes.items():
        context.spend(states[who])
        context.update(who, states[who].with_inputs_from_play(inputs).with_consequences())
    for who, tally, value in tallies:
        set_tally(context, who, tally, value)


def compile(run: "ActionCompiler", step: ActionStep, cases: Sequence["Case"]) -> None:
    from statwright.play.compiled.facts import Fact, Facts
    from statwright.play.compiled.values import is_known

    code = run.code
    changes: dict[Fighter, Facts] = {}
    for is_taken, params in cases:
        for role, target, formula in step.assignments:
            if type(target) is Part and type(target.selector) is Local:
                is_picked = is_known(params.get(target.selector.name))
                code.stop_if(not is_picked, f"{run.action.label} picks what it sets by a roll.")
            who, key = run.role(role, params), target_key(target, params)
            definition, facts = who.kinds[0].definitions[key], changes.setdefault(who, {})
            fact = Fact("input", definition.adjusts[0] if definition.adjusts else key)
            new = partial(_compile_input_change, run, who, key, formula, params)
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
        code.only_if(is_taken, partial(_compile_set_tally, code, who, tally, value))
    for who in changes:
        run.notice(who)


def _compile_input_change(
    run: "ActionCompiler", who: "Fighter", key: str, formula: Formula, params: Params
) -> Any:
    from statwright.play.compiled.facts import Fact
    from statwright.play.compiled.formulas import Evaluator
    from statwright.play.compiled.parameters import as_amount, is_outside, read_value
    from statwright.play.compiled.values import arithmetic

    code, value = run.code, run.code.keep(run.evaluate(formula, params))

    def stored(who: "Fighter") -> Any:
        definition = who.kinds[0].definitions[key]
        moved, direction = definition.adjusts or (key, 1)
        wanted, fact, new = who.kinds[0].rules.inputs[moved], Fact("input", moved), value
        code.stop_if(who.has(fact) != 1, f"A step sets {wanted.label}, which someone lacks.")
        if definition.type.numeric:
            old, now = who.read(code, fact), Evaluator(code, who).value(key)
            if (old, direction) != (now, 1):
                new = arithmetic("+", old, arithmetic("*", direction, arithmetic("-", value, now)))
            code.refuse_if(is_outside(wanted, new := code.keep(new)))
        try:
            new = read_value(wanted, new)
        except InputError as error:
            raise RefusedError(error.problem) from None
        return as_amount(wanted, new)

    return who.by_group(code, lambda kind: kind.rules, stored)


def set_tally(context: PlayContext, who: int, tally: Tally, value: int) -> None:
    """A gain stops at its `max`, and a loss below its `min` is refused."""
    rules, order, wanted = context.states[who].rules, context.order, tally.input
    side = order.side_of(who) if order else 0
    context.has_read_hidden |= wanted.hidden
    if tally.owner != "table" and not (order and (side or tally.owner == "fight")):
        raise RefusedError(f"{wanted.label} belongs to a {tally.owner}, and there is none.")
    if wanted.min is not None and value < wanted.min:
        raise RefusedError(f"There is not enough {wanted.label}.")
    value = value if wanted.max is None else min(value, wanted.max)
    before = context.tallies.value(rules, tally.name, side)
    if value != before:
        context.tallies = context.tallies.with_value(rules, tally.name, side, wanted.read(value))
        context.events.append(Tallied(who, wanted.label, before, value, wanted.hidden))


def _compile_set_tally(code: "Code", who: "Fighter", tally: Tally, value: Any) -> None:
    from statwright.play.compiled import scenes, values

    wanted, number = tally.input, values.whole(value)
    code.refuse_if(wanted.min is not None and number < wanted.min)
    number = number if wanted.max is None else values.extreme("min", number, wanted.max)
    code.set(scenes.tally(code, who, tally.name), values.loosened(number, None, None))
    code.has_written = True
