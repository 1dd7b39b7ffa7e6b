"""The one model of a fight, which the terminal and the browser draw."""

from collections.abc import Container, Mapping
from typing import NamedTuple

from msgspec import Struct

from statwright.character.record import Link
from statwright.character.state import State
from statwright.language.values import show_value
from statwright.phrases import abbreviate_names
from statwright.play.checks.result import CheckResult
from statwright.play.durations import rename_awaited_fighters
from statwright.play.moves import every_move, may_be_taken
from statwright.play.order import Member, Order
from statwright.play.scene import Scene, is_out, prompts
from statwright.play.turns import winning_side
from statwright.rules.model.reserved import NOTES, QUANTITY
from statwright.views.charges import charges_of, parts_of
from statwright.views.effects import own_effects
from statwright.views.report import Report
from statwright.views.sheet import conditions_of, pools_of, shown
from statwright.views.sheet_model import Condition, EffectLine, Pool, Uses
from statwright.views.tallies import TableValue, table_values


class Figure(Struct):
    """A number that the game has the GM keep an eye on, such as a defense."""

    key: str
    label: str
    text: str


class Prompt(Struct):
    """Something that a fighter's turn calls for."""

    # `action` or `check`.
    kind: str
    key: str
    label: str
    # Whether they have rolled it in this turn.
    done: bool = False


class Badge(NamedTuple):
    label: str
    about: str
    rounds: int | None
    condition: bool


class FighterSummary(Struct, kw_only=True):
    id: int
    name: str
    ruleset: str
    initiative: int | None
    acting: bool
    pools: list[Pool]
    conditions: list[Condition]
    effects: list[EffectLine]
    # 1 or 2, or 0 for one who is on no side.
    side: int = 0
    out: bool = False
    hidden: bool = False
    figures: list[Figure] = []
    prompts: list[Prompt] = []
    parts: list[Uses] = []
    charges: list[Uses] = []
    # Of the one who acts: the notes of their entries, which are for the table to play.
    reminders: list[str] = []
    # Of one who acts from a stat block: each thing that they can use now, with its figures.
    moves: list[str] = []

    @property
    def waiting_parts(self) -> list[Uses]:
        """Of one who waits for their turn: the parts that they can spend meanwhile."""
        return [each for each in self.parts if each.off_turn and not self.acting]

    @property
    def badges(self) -> list[Badge]:
        """Conditions, then effects. An effect shares the badge of the condition of its name."""
        effects = {e.name: Badge(e.title, e.details, e.rounds, False) for e in self.effects}
        conditions = []
        for each in self.conditions:
            badge = effects.pop(each.label, Badge(each.label, "", None, True))
            about = " ".join(filter(None, [each.text, badge.about and f"({badge.about})"]))
            conditions.append(badge._replace(about=about, condition=True))
        return [*conditions, *effects.values()]


class OpenReaction(Struct):
    """One that was offered in that `step`, and can still be taken."""

    step: int
    id: int
    name: str
    key: str
    label: str
    # What it would answer, in words.
    to: str
    # Whether it takes a target or parameters.
    asks: bool


class FightView(Struct, kw_only=True):
    round: int
    # The name of the one whose turn it is.
    turn: str
    members: list[FighterSummary]
    revision: int
    # Once a fight with sides is decided: the side that is left standing, or 0 if neither is.
    winner: int | None = None
    # Whether players may act on others when the turn is not theirs.
    out_of_turn: bool = False
    values: list[TableValue] = []
    # Given when the fight is asked for. After a change, its `reports` have the new ones.
    reactions: list[OpenReaction] = []
    # What the command that returned this did: initiative rolled, and all that came with the turn.
    checks: list[CheckResult] = []
    reports: list[Report] = []
    passed_over: list[str] = []

    @property
    def verdict(self) -> str:
        if not self.winner:
            return "" if self.winner is None else "Nobody is left standing."
        standing = [each.name for each in self.members if each.side == self.winner and not each.out]
        return f"Only side {self.winner} is left standing: {abbreviate_names(standing, 6)}."


def view_fight(scene: Scene, revision: int, done: Container[str] = ()) -> FightView:
    """`done` has the actions and checks that the one who is acting has taken in this turn."""
    order = scene.order
    assert order
    names = {who: state.record.name for who, state in scene.states.items()}
    fighters = {each.id: scene.states[each.id] for each in order.fighters}
    links = {
        Link(each.holds.name, each.holds.mark): f"{names[who]}'s {each.name}"
        for who, state in fighters.items()
        for each in state.record.effects
        if each.holds
    }
    return FightView(
        round=order.round,
        turn=scene.states[order.acting.id].record.name,
        members=[
            _view_fighter(
                each, order, rename_awaited_fighters(scene.states[each.id], names.get), done, links
            )
            for each in order.fighters
        ],
        revision=revision,
        winner=winning_side(scene),
        out_of_turn=order.out_of_turn,
        values=table_values(scene._replace(states=fighters), secrets=True),
    )


def _view_fighter(
    member: Member, order: Order, state: State, done: Container[str], links: Mapping[Link, str]
) -> FighterSummary:
    """`links` names each effect in the fight that others hang on, with whose it is."""
    rules, effects = state.rules, own_effects(state)
    for line, effect in zip(effects, state.effects, strict=True):
        if effect.hangs_on and effect.hangs_on in links:
            line.hangs_on = links[effect.hangs_on]
    return FighterSummary(
        id=member.id,
        name=state.record.name,
        ruleset=state.record.ruleset,
        initiative=member.initiative,
        acting=member.id == order.acting.id,
        pools=pools_of(state),
        conditions=conditions_of(state),
        effects=effects,
        side=member.side,
        out=is_out(state),
        hidden=member.hidden,
        figures=[
            Figure(key, rules.definitions[key].short, shown(state, key))
            for key in rules.fight.shows
            if key in state.values
        ],
        prompts=prompts_of(state, done if member.id == order.acting.id else ()),
        parts=parts_of(state),
        charges=charges_of(state),
        reminders=[
            f"{entry.name}: {fields[NOTES]}"
            for entry, _, fields in (state.entries() if member.id == order.acting.id else ())
            if fields[NOTES] and fields["active"] and QUANTITY not in fields
        ],
        moves=_printed_moves(state) if member.id == order.acting.id else [],
    )


def _printed_moves(state: State) -> list[str]:
    """A player knows their own sheet, but a GM runs a creature that they have just met."""
    lists = state.rules.lists
    arms = (each.tool.lists for each in state.rules.actions.values() if each.tool)
    if not any(
        lists[key].in_printed and state.frame.lists[key]
        for own in arms
        for key in own
        if key in lists
    ):
        return []
    lines = []
    for move in every_move(state):
        if (used := move.entry_used) and may_be_taken(state, move):
            values = (
                each.formula(state.frame, used.fields) for each in lists[used.list].values.values()
            )
            figures = "; ".join(show_value(each) for each in values if each != "")
            lines.append(f"{move.label}: {figures}" if figures else move.label)
    return lines


def prompts_of(state: State, done: Container[str]) -> list[Prompt]:
    rules = state.rules
    return [
        Prompt("action", key, rules.actions[key].label, key in done)
        if key in rules.actions
        else Prompt("check", key, rules.checks[key].label, key in done)
        for key in prompts(state)
    ]
