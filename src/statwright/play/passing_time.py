"""What the start or the end of a turn, a round or a fight sets off for one character."""

from collections.abc import Callable
from typing import Any

from statwright.play import durations
from statwright.play.context import PlayContext
from statwright.play.events import Triggered
from statwright.play.occasion import Occasion
from statwright.play.scene import is_dead
from statwright.rules.model.triggers import Edge

_ONE_ROUND: list[tuple[str, Edge]] = [
    ("round", "before"),
    ("turn", "before"),
    ("turn", "after"),
    ("round", "after"),
]


def pass_time(
    context: PlayContext, who: int, time: str, edge: Edge, taken: set[Any] | None = None
) -> None:
    """`taken` is shared by all for whom it is the same moment."""
    if not is_dead(context.states[who]) and context.listens(edge, "time", who):
        occasion = Occasion(edge, "time", {time}, who)
        occasion.taken = set() if taken is None else taken
        context.fire(occasion)
    if time == "turn" and edge == "after":
        context.update(who, durations.count_down_values(context.states[who]))
    elif time == "turn" and not is_dead(context.states[who]):
        _take_stored_actions(context, who)
    context.notice()


def pass_rounds(context: PlayContext, who: int, left: int, end_round: Callable[[], None]) -> None:
    """Outside the order of a fight, each round stands for one turn of theirs."""
    while left > 0:
        before, mark = context.states[who], (context.rolled, len(context.changes), context.tallies)
        for time, edge in _ONE_ROUND:
            taken = context.rounds_taken.setdefault((left, edge), set())
            pass_time(context, who, time, edge, taken if time == "round" else None)
        end_round()
        passed = 1
        if mark == (context.rolled, len(context.changes), context.tallies):
            # Every round is the same as this one until an effect ends.
            passed = min([left, *(each.rounds for each in before.effects if each.rounds)])
        context.update(who, durations.count_down_rounds(context.states[who], passed))
        context.notice()
        left -= passed


def _take_stored_actions(context: PlayContext, who: int) -> None:
    """Those that were typed with an effect, to be taken at each turn."""
    for effect in context.states[who].effects:
        stored, actions = effect.each_turn, context.states[who].rules.actions
        if not stored or stored.action not in actions or (who, stored.action) in context.running:
            continue
        with (
            context.set_off(who, stored.action, effect.name),
            context.dice_source.stored_amounts(who),
        ):
            context.events.append(Triggered(who, effect.name))
            context.run_action(who, stored.action, stored.params)
            context.log_amounts(who)
