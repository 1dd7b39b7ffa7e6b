"""Who takes an action that was asked for, and on whom. Play and its odds both start here."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from statwright.character.dice_source import DiceSource
from statwright.character.state import State
from statwright.errors import InputError, StatwrightError
from statwright.play.context import RoundsTaken
from statwright.play.engine import perform
from statwright.play.moves import Move
from statwright.play.procedure import require_can_act
from statwright.play.scene import CharacterArgument, PlayResult, Scene, States
from statwright.rules.model.procedures import Action

# For a taker's id and state: the action as their own rules have it, and what to give it.
ChooseAction: TypeAlias = Callable[[int, State], tuple[Action, Mapping[str, Any]]]


class Participants(NamedTuple):
    takers: Sequence[int]
    on: Sequence[int]
    # Whose values a typed amount reads. Without one, it reads each taker's own.
    speaker: int | None

    def plan(
        self, scene: Scene, who: int, choose: ChooseAction
    ) -> tuple[Scene, int, Action, Mapping[str, Any]]:
        """One taker's action, in a scene where only they and their targets take part."""
        action, typed = choose(who, scene.states[who])
        states = {k: scene.states[k] for k in (who, *self.on)}
        for each in typed.values():
            if type(each) is CharacterArgument:
                states[each.id] = scene.states.get(each.id, each.state)
        narrowed = States(states, scene.states.__getitem__)
        return Scene(narrowed, scene.order, scene.tallies), who, action, typed

    def perform(self, scene: Scene, choose: ChooseAction, dice_source: DiceSource) -> PlayResult:
        """Each taker in turn. Among several, an error says whose it is."""
        if len(self.takers) == 1:
            return perform(*self.plan(scene, self.takers[0], choose), dice_source, self.on)
        states, tallies, events = States(scene.states, scene.states.__getitem__), scene.tallies, []
        rounds_taken: RoundsTaken = {}
        for who in self.takers:
            try:
                played = perform(
                    *self.plan(Scene(states, scene.order, tallies), who, choose),
                    dice_source,
                    self.on,
                    rounds_taken,
                )
            except StatwrightError as error:
                name = states[who].record.name
                raise error if error.problem.who == name else error.with_prefix(name) from None
            states.update(played.scene.states)
            tallies = played.scene.tallies
            events += played.events
        return PlayResult(Scene(states, scene.order, tallies), events)


def participants(
    states: Mapping[int, State],
    actors: Sequence[int],
    move: Move,
    targets: Sequence[int],
    speaker: int | None = None,
) -> Participants:
    """An action with no target, such as `heal`, is done to others by having them take it."""
    if not targets or move.action.target:
        return Participants(actors, targets, speaker)
    if actors[1:] or move.entry_used:
        raise InputError(f"{move.label} has no target.")
    require_can_act(states[actors[0]], [states[each] for each in targets])
    return Participants(targets, [], actors[0] if speaker is None else speaker)
