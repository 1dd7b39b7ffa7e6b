"""What each kind of step does. In each file, `play` does it and `compile` writes code that does.

Only a forecast compiles, so `compile` imports what it needs when it is called. A step that has
another action taken is in `procedure.py` and `compiled/actions.py`.
"""

from typing import TYPE_CHECKING, TypeAlias, assert_never

from statwright.language.scalar.compiler import Params
from statwright.play.evaluator import ActionEvaluator
from statwright.play.steps import edit, put_effect, recover
from statwright.play.steps.set_values import play as assign
from statwright.rules.model.procedures import (
    EditByName,
    ElapseRounds,
    PutEffect,
    RegainPart,
    RestoreValues,
)

if TYPE_CHECKING:
    from statwright.play.compiled.actions import ActionCompiler
    from statwright.play.compiled.fighters import Fighter

__all__ = ["assign", "compile_instruction", "run_instruction"]

StateChange: TypeAlias = PutEffect | EditByName | RestoreValues | ElapseRounds | RegainPart


def run_instruction(
    run: ActionEvaluator, instruction: StateChange, who: int, params: Params
) -> None:
    run.context.spend(run.context.states[who])
    match instruction:
        case PutEffect():
            put_effect.play(run, instruction, who, params)
        case EditByName():
            edit.play(run, instruction, who, params)
        case RestoreValues() | ElapseRounds() | RegainPart():
            recover.play(run, instruction, who, params)
        case _:
            assert_never(instruction)


def compile_instruction(
    run: "ActionCompiler", instruction: StateChange, who: "Fighter", params: Params
) -> None:
    match instruction:
        case PutEffect():
            put_effect.compile(run, instruction, who, params)
        case EditByName():
            edit.compile(run, instruction, who, params)
        case RestoreValues() | ElapseRounds() | RegainPart():
            recover.compile(run, instruction, who, params)
        case _:
            assert_never(instruction)
