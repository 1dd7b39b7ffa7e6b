"""The fight as a player, or a shared screen, sees it. Every field here is public."""

from collections.abc import Container, Iterable, Mapping
from typing import Any

from msgspec import Struct, structs

from statwright.character.record import Effect, Link, number_from_stored
from statwright.character.state import State
from statwright.play.checks.result import CheckResult
from statwright.play.events import Opposed
from statwright.play.scene import Scene, is_out
from statwright.views.charges import parts_of
from statwright.views.feed import News
from statwright.views.fight import Prompt, prompts_of
from statwright.views.sheet import conditions_of
from statwright.views.sheet_model import Uses
from statwright.views.tallies import TableValue, table_values


class SeenFighter(Struct, kw_only=True):
    id: int
    name: str
    acting: bool
    side: int
    out: bool
    # Their labels.
    conditions: list[str]


class SeenFight(Struct, kw_only=True):
    round: int
    # The name of the one whose turn it is, or None while that is for the GM alone to know.
    turn: str | None
    members: list[SeenFighter]
    # Newest first.
    feed: list[News]
    # For a player: whether the turn is theirs, whether they may act on others now, and what
    # their turn calls for.
    your_turn: bool = False
    may_act: bool = False
    prompts: list[Prompt] = []
    # What is left of the parts of their own turn.
    parts: list[Uses] = []
    values: list[TableValue] = []


def view_fight_as_player(
    scene: Scene, feed: list[News], reader: int | None, done: Container[str]
) -> SeenFight:
    """The scene has those whom the reader may see, in order."""
    order, states = scene.order, scene.states
    assert order
    acting, sides = order.acting.id, {each.id: each.side for each in order.fighters}
    return SeenFight(
        round=order.round,
        turn=states[acting].record.name if acting in states else None,
        members=[
            SeenFighter(
                id=who,
                name=state.record.name,
                acting=who == acting,
                side=sides[who],
                out=is_out(state),
                conditions=[each.label for each in conditions_of(state)],
            )
            for who, state in states.items()
        ],
        feed=feed,
        your_turn=reader == acting,
        may_act=reader is not None and (reader == acting or order.out_of_turn),
        prompts=prompts_of(states[acting], done) if reader == acting else [],
        parts=[] if reader is None else parts_of(states[reader]),
        values=table_values(scene, secrets=False),
    )


def without_secret_values(state: State) -> State:
    """A character as their player may read them.

    That is without the number that a save has to beat, or who is at the other end of a link.
    """
    ready = state.rules.effects
    own = {each.holds.mark for each in state.record.effects if each.holds}

    def known(each: Effect) -> Effect:
        if each.source in ready and ready[each.source].secret:
            each = structs.replace(each, value=None)
        if each.hangs_on and each.hangs_on.mark not in own:
            each = structs.replace(each, hangs_on=Link(each.hangs_on.name, 0))
        return structs.replace(each, holds=each.holds and Link(each.holds.name, each.holds.mark))

    effects = tuple(map(known, state.record.effects))
    return state if effects == state.record.effects else state.replace(effects=effects)


def check_without_opponent(check: Mapping[str, Any], events: Iterable[object]) -> CheckResult:
    """A stored check that another had a part in, with only what its roller knows by rolling it.

    Even the dice stay behind, since their expression may have the other's numbers written in.
    Where the `events` of its step show that a hidden value was used, so does the bonus.
    """
    if any(type(each) is Opposed and each.hidden for each in events):
        check = {**check, "bonus": 0, "total": check["rolled"]}
    return CheckResult(
        character=check["character"],
        check=check["check"],
        label=check["label"],
        roll=None,
        rolled=number_from_stored(check["rolled"]),
        bonus=number_from_stored(check["bonus"]),
        total=number_from_stored(check["total"]),
        target=None,
        success=check["success"],
        automatic=False,
        grade=check.get("grade", ""),
        grade_decides=check.get("grade_decides", False),
        follow_up=check.get("follow_up", ""),
        follow_ups=check.get("follow_ups", {}),
    )
