"""`effect`: put one on, unless its value or rounds come to nothing or it has nothing to hang on."""

from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from statwright.character.effects import EffectSettings, apply_effect
from statwright.character.record import Until
from statwright.character.state import State
from statwright.language.scalar.compiler import Params
from statwright.play import links
from statwright.play.context import PlayContext
from statwright.play.evaluator import ActionEvaluator
from statwright.play.occasion import Occasion, OuterAction
from statwright.rules.model.procedures import PutEffect

if TYPE_CHECKING:
    from statwright.play.compiled.actions import ActionCompiler
    from statwright.play.compiled.fighters import Fighter


def play(run: ActionEvaluator, effect: PutEffect, who: int, params: Params) -> None:
    evaluate, context = run.evaluate, run.context
    value, rounds = (evaluate(f, params) if f else None for f in (effect.value, effect.rounds))
    if any(each is not None and each < 1 for each in (value, rounds)):
        return
    until, order = None, context.order
    if effect.until:
        edge, whose = effect.until[0], run.id_of_role(effect.until[1], params)
        if order and order.has(who) and order.has(whose):
            until = Until(edge, whose, context.states[whose].record.name)
        else:
            # There is no turn to wait for.
            rounds = 1
    link = None
    if effect.hangs_on:
        parent = evaluate(effect.hangs_on, params)
        if not (link := links.hang_on(context, run.who, parent, who)):
            return
    place = context.scene.place_for(who)
    settings = EffectSettings(
        rounds, value=value, until=until, place=place, hangs_on=link, by_rule=True
    )
    changes = tuple((key, evaluate(formula, params)) for key, formula in effect.changes.items())
    NewEffect(evaluate(effect.name, params), changes, settings).put_on(context, who, run)


def compile(run: "ActionCompiler", effect: PutEffect, who: "Fighter", params: Params) -> None:
    from statwright.ir.expressions import all_of
    from statwright.play.compiled import effects

    code, evaluate = run.code, partial(run.kept, params=params)
    value, rounds = (evaluate(f) if f else None for f in (effect.value, effect.rounds))
    edge, whose = effect.until or ("", "")
    awaited = run.role(whose, params).id if edge else 0

    def put(parent: str = "") -> None:
        changes = tuple((key, evaluate(formula)) for key, formula in effect.changes.items())
        holder = run.who.id if parent else 0
        settings = effects.CompiledSettings(rounds, value, edge, awaited, parent, holder)
        put_named = partial(effects.put_on, code, who, changes, settings, run.as_outer)
        code.for_each_case(evaluate(effect.name), put_named)
        run.notice(who)

    def hang_and_put() -> None:
        assert effect.hangs_on
        hang = partial(effects.hang_on, code, run.who, put=put)
        code.for_each_case(evaluate(effect.hangs_on), hang)

    is_something = all_of(value is None or value >= 1, rounds is None or rounds >= 1)
    code.only_if(is_something, hang_and_put if effect.hangs_on else put)


class NewEffect(NamedTuple):
    """An effect as a step or a player gives it."""

    name: str
    changes: tuple[tuple[str, Any], ...]
    settings: EffectSettings

    def put_on(self, context: PlayContext, who: int, outer: OuterAction | None = None) -> None:
        if not self.is_stopped(context, who, outer):
            state, immunities = self.applied_to(context.states[who])
            context.update(who, state)
            for reason in immunities:
                context.say(who, reason)

    def applied_to(self, state: State) -> tuple[State, list[str]]:
        return apply_effect(state, self.name, dict(self.changes), self.settings)

    def is_stopped(self, context: PlayContext, who: int, outer: OuterAction | None = None) -> bool:
        """Fire the triggers that come before each condition that it would bring on."""
        before = context.states[who]
        if not context.listens("before", "condition", who, outer.who if outer else who):
            return False
        after = self.applied_to(before)[0]
        gained = {
            k for k in after.rules.conditions if after.values.get(k) and not before.values.get(k)
        }
        context.fire(occasion := Occasion("before", "condition", gained, who, [who], outer))
        return occasion.stopped
