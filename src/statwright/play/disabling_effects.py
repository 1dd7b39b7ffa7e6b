"""The effects that keep a character from acting, as being stunned does."""

from statwright.character.record import Effect
from statwright.character.state import State
from statwright.character.unhurt import unhurt
from statwright.play.moves import targeted_moves
from statwright.play.scene import is_out
from statwright.rules.model.procedures import Action, ElapseRounds
from statwright.rules.model.reserved import ATTACK, END_ROUND


def disabling_effects(state: State) -> list[Effect]:
    """Each that by itself puts them out of the fight, or has the game refuse them any attack."""
    if not state.record.effects or _can_attack(state):
        return []

    def can_with(*effects: Effect) -> bool:
        return _can_attack(unhurt(state.replace(effects=effects)))

    return [each for each in state.record.effects if not can_with(each)] if can_with() else []


def _can_attack(state: State) -> bool:
    attacks = (move.action.key == ATTACK for move in targeted_moves(state))
    return not is_out(state) and (ATTACK not in state.rules.actions or any(attacks))


def passes_time(action: Action) -> bool:
    """Whether the action ends effects only by letting rounds go by."""
    return action.key == END_ROUND or any(
        type(step.instruction) is ElapseRounds for step in action.steps
    )
