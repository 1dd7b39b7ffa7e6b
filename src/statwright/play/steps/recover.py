"""`restore`, `elapse` and `regain`: end penalties, let rounds pass, or get back part of a turn."""

from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from statwright.character.effects import without_penalties
from statwright.language.scalar.compiler import Params
from statwright.play.durations import count_down_rounds
from statwright.play.evaluator import ActionEvaluator
from statwright.play.uses import with_part_regained
from statwright.rules.model.procedures import ElapseRounds, RegainPart, RestoreValues

if TYPE_CHECKING:
    from statwright.play.compiled.actions import ActionCompiler
    from statwright.play.compiled.fighters import Fighter

Recovery: TypeAlias = RestoreValues | ElapseRounds | RegainPart


def play(run: ActionEvaluator, instruction: Recovery, who: int, params: Params) -> None:
    context = run.context
    match instruction:
        case RestoreValues(keys):
            context.update(who, without_penalties(context.states[who], keys))
        case ElapseRounds(formula):
            rounds = max(0, run.evaluate(formula, params))
            context.update(who, count_down_rounds(context.states[who], rounds))
        case RegainPart(part) if context.order and context.order.has(who):
            context.update(who, with_part_regained(context.states[who], part))


def compile(run: "ActionCompiler", instruction: Recovery, who: "Fighter", params: Params) -> None:
    from statwright.play.compiled import durations, effects, uses, values

    code = run.code
    match instruction:
        case RestoreValues(keys):
            who.by_kind(code, partial(effects.restore, code, keys))
        case ElapseRounds(formula):
            rounds = values.extreme("max", 0, run.kept(formula, params))
            who.by_kind(code, partial(durations.elapse, code, rounds))
        case RegainPart(part):
            uses.regain_part(code, who, part)
    run.notice(who)
