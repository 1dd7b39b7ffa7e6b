"""What those at the table see happen in a fight.

It is worded as it happens, from an allow-list, and stored with the step. So a fighter who is
revealed later does not bring their past with them, and no later change of rules can widen it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import assert_never

from msgspec import Struct

from statwright.language.values import show_value
from statwright.phrases import join_words
from statwright.play.events import (
    Acted,
    Checked,
    Event,
    Offered,
    Opposed,
    PassedOver,
    Rolled,
    Said,
    Struck,
    Tallied,
    Triggered,
    TurnBegan,
)
from statwright.play.order import Order
from statwright.views.history.clauses import TextWithIds, fill_in_names, is_passive
from statwright.views.report import Report
from statwright.views.stored_events import Seen, Told, store_action
from statwright.views.wording import action_words, target_words


class News(Struct, kw_only=True):
    """One step of the fight."""

    step: int
    lines: list[str]
    # Whether another did it to the reader's character, and what it did to their sheet.
    befell_you: bool = False
    yours: str = ""


class FeedWriter:
    """Tells only of those in the fight, and gives no number but the amount that an action deals."""

    def __init__(self, order: Order | None) -> None:
        """With no fight, it is a player acting on allies, all of whom they can see."""
        self._order = order

    def account(
        self, events: Sequence[Event], reports: Iterable[Report], actor: int | None = None
    ) -> list[Seen]:
        """`actor` is whoever had the others take an action, as when they heal them."""
        return self._group_by_fighter(
            [*self._action_clauses(events, actor), *_condition_clauses(reports)]
        )

    def failure(self, who: int, label: str, on: Sequence[int]) -> list[Seen]:
        targets: TextWithIds = [" on ", self._visible_ids(on, who)] if on else []
        words: TextWithIds = [f"tried {label}", *targets, ", to no effect"]
        return self._group_by_fighter([(who, words)])

    def _group_by_fighter(self, clauses: Iterable[tuple[int, TextWithIds]]) -> list[Seen]:
        """Each fighter's together, in the order in which they first come up."""
        kept: dict[int, list[Seen]] = {}
        for who, words in clauses:
            if not self._order or self._order.has(who):
                kept.setdefault(who, []).append(Seen(who, words, not self._visible_ids([who])))
        return [each for own in kept.values() for each in own]

    def _visible_ids(self, ids: Iterable[int], own: int | None = None) -> list[int]:
        return [each for each in ids if each == own or not self._order or self._order.shows(each)]

    def _action_clauses(
        self, events: Sequence[Event], actor: int | None
    ) -> Iterator[tuple[int, TextWithIds]]:
        first: dict[int, str] = {}
        # Any amount may have a hidden value in it.
        is_vague = any(type(each) is Opposed and each.hidden for each in events)
        doer = self._visible_ids([actor] if actor else [])
        for event in events:
            match event:
                case Acted(on=[_, *_], by=None):
                    strikes = [e for e in events if type(e) is Struck and e.who == event.who]
                    yield from self._targeted_action_clauses(event, strikes)
                case Acted(who=who, by=by) if by not in (None, who):
                    first.setdefault(who, event.action)
                    yield who, [_received_words(event, is_vague)]
                case Acted(who=who, action=key, by=by):
                    # An action that this one triggers could give away the amount that got through.
                    if event.taken.quick and first.setdefault(who, key) == key:
                        words = _received_words(event, is_vague)
                        agent: TextWithIds = [" by " if is_passive(words) else " from ", doer]
                        yield who, [words, *agent * bool(doer and not by and who not in doer)]
                case Triggered(who=who, label=label, reaction=True):
                    yield who, [f"reacted with {label}"]
                case Tallied(who=who, label=label, after=after, hidden=False):
                    yield who, [f"brought {label} to {show_value(after)}"]
                case Checked() | Rolled() | Said() | Triggered() | Offered() | Tallied():
                    pass  # These may have anyone's numbers in them.
                case Struck() | Opposed() | TurnBegan() | PassedOver():
                    pass  # The action, or the order, tells of these.
                case _:
                    assert_never(event)

    def _targeted_action_clauses(
        self, event: Acted, strikes: Sequence[Struck]
    ) -> Iterator[tuple[int, TextWithIds]]:
        """Of the action they get its name, what it was done with, and the targets in sight."""
        action, who, on = event.taken, event.who, self._visible_ids(event.on, event.who)
        seen = [each for each in strikes if self._visible_ids([each.on], who) and not each.resisted]
        tool = event.params.get(action.tool.key, action.tool.otherwise) if action.tool else ""
        if on or seen:
            tool = tool or action.label * (not seen)
            public = Told(who, action.key, {}, tuple(on), None, action.label, tool=tool)
            yield who, action_words(public, seen)
        for each in strikes:
            if each.resisted or (each.hit and len(self._visible_ids([who, each.on])) < 2):
                yield each.on, [target_words([each])]


def _received_words(event: Acted, is_vague: bool) -> str:
    """The game's own words, unless they would give a number besides the amount."""
    action = event.taken
    numbers = [key for key, each in action.params.items() if each.type.numeric]
    amount = next((key for key in numbers if action.params[key].required and not is_vague), None)
    if action.told and not (set(action.told[1::2]) & set(numbers)) - {amount}:
        return target_words(undergone=[store_action(event)])
    return f"received {action.label}" + (f" {show_value(event.params[amount])}" if amount else "")


def _condition_clauses(reports: Iterable[Report]) -> Iterator[tuple[int, TextWithIds]]:
    for report in reports:
        changed = {"now": report.conditions_gained, "no longer": report.conditions_lost}
        for verb, conditions in changed.items():
            if conditions and report.id:
                yield report.id, [f"is {verb} {join_words([each.label for each in conditions])}"]


def feed_lines(seen: Iterable[Seen], names: Mapping[int, str], reader: int | None) -> list[str]:
    """A sentence for each fighter whom the reader can see now. `names` has those alone."""
    visible = (s for s in seen if s.who in names and (s.who == reader or not s.hidden))
    return [
        f"{names[who]} {join_words([fill_in_names(each.words, names.get, who) for each in own])}."
        for who, own in groupby(visible, key=lambda each: each.who)
    ]


def mentions_character(seen: Iterable[Seen], who: int) -> bool:
    return any(
        each.who == who or any(who in part for part in each.words if isinstance(part, list))
        for each in seen
    )
