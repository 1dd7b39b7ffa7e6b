"""Find the characters whom an action cannot tell apart."""

from collections.abc import Hashable, Sequence
from functools import lru_cache

from msgspec import structs

from statwright.language.resolved import Apply
from statwright.play.context import encode_sorted
from statwright.play.scene import Scene
from statwright.rules.model.contents import formula_nodes
from statwright.rules.model.procedures import Action
from statwright.rules.model.reads import NameOf
from statwright.rules.rules import Rules


def first_alike(scene: Scene, action: Action, ids: Sequence[int]) -> dict[int, int]:
    """For each who is like an earlier one in all but name, that earlier one."""
    firsts: dict[Hashable, int] = {}
    twins = {}
    for who in ids if ids[1:] else ():
        state, side = scene.states[who], scene.order.sides.get(who) if scene.order else None
        key = state.rules, side, encode_sorted(structs.replace(state.record, name=""))
        if (first := firsts.setdefault(key, who)) != who:
            twins[who] = first
    states = [scene.states[who] for who in scene.states] if twins else []
    held = {id(each.trigger): each.trigger for state in states for each in state.triggers.held}
    games = {state.rules for state in states}
    tells_apart = twins and (_reads_a_name([action, held]) or any(map(_game_reads_a_name, games)))
    return {} if tells_apart else twins


@lru_cache(maxsize=8)
def _game_reads_a_name(rules: Rules) -> bool:
    return _reads_a_name([rules.actions, rules.effects])


def _reads_a_name(rules: object) -> bool:
    """Other than to put it in a message."""
    return any(
        type(each) is Apply and type(each.function) is NameOf for each in formula_nodes(rules)
    )
