"""What those at the table see happen in a fight.

It is worded as it happens, from an allow-list, and stored with the step. So a fighter who is
revealed later does not bring their past with them, and no later change of rules can widen it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import TypeAlias

from msgspec import Struct

from statwright.language.values import show_value
from statwright.play.events import Acted, Event, Struck
from statwright.play.order import Order
from statwright.rules.model.procedures import ATTACK
from statwright.views.history.actions import RESISTED, worded
from statwright.views.history.clauses import joined, named
from statwright.views.report import Report

# Text, and between it the ids of those who are to be named.
Words: TypeAlias = list[str | list[int]]


class Seen(Struct, tag_field="kind", tag="seen"):
    """Something that a fighter did or underwent, without its subject."""

    who: int
    words: Words
    # They were hidden, so it is for their own player alone.
    hidden: bool = False


class News(Struct, kw_only=True):
    """One step of the fight."""

    step: int
    lines: list[str]
    # Whether it befell the reader's character by another's doing, and what it did to their sheet.
    befell_you: bool = False
    yours: str = ""


class Witness:
    """Sees only those who are in the fight, and no number but the amount that an action deals."""

    def __init__(self, order: Order) -> None:
        self._hidden = {each.id: each.hidden for each in order.fighters}

    def account(
        self, events: Sequence[Event], reports: Iterable[Report], actor: int | None = None
    ) -> list[Seen]:
        """`actor` is whoever had the others take an action, as when they heal them."""
        return self._kept([*self._deeds(events, actor), *_conditions(reports)])

    def failure(self, who: int, label: str, on: Sequence[int]) -> list[Seen]:
        words: Words = [f"tried {label} on ", self._in_sight(on, who), ", to no effect"]
        return self._kept([(who, words)])

    def _kept(self, clauses: Iterable[tuple[int, Words]]) -> list[Seen]:
        """Each fighter's together, in the order in which they first come up."""
        kept: dict[int, list[Seen]] = {}
        for who, words in clauses:
            if who in self._hidden:
                kept.setdefault(who, []).append(Seen(who, words, self._hidden[who]))
        return [each for own in kept.values() for each in own]

    def _in_sight(self, ids: Iterable[int], own: int | None = None) -> list[int]:
        return [each for each in ids if each == own or self._hidden.get(each) is False]

    def _deeds(self, events: Sequence[Event], actor: int | None) -> Iterator[tuple[int, Words]]:
        strikes: dict[int, list[Struck]] = {}
        for strike in (each for each in events if type(each) is Struck):
            strikes.setdefault(strike.who, []).append(strike)
        first: dict[int, str] = {}
        doer = self._in_sight([actor] if actor else [])
        for event in (each for each in events if type(each) is Acted):
            assert event.taken
            if event.on and event.by is None:
                yield from self._aimed(event, strikes.get(event.who, []))
            elif event.by not in (None, event.who):
                first.setdefault(event.who, event.action)
                yield event.who, [_undergone(event)]
            # What a blow sets off in its turn may carry the amount that got through.
            elif event.taken.quick and first.setdefault(event.who, event.action) == event.action:
                words = _undergone(event)
                if doer and event.by is None and event.who not in doer:
                    yield event.who, [words, " by " if words.startswith("was ") else " from ", doer]
                else:
                    yield event.who, [words]

    def _aimed(self, event: Acted, strikes: Sequence[Struck]) -> Iterator[tuple[int, Words]]:
        action, words = event.taken, list[str | list[int]]()
        assert action
        tool = event.params.get(action.tool.key, action.tool.otherwise) if action.tool else ""
        for verb, hit in (("hit ", True), ("missed ", False)):
            alike = (each.on for each in strikes if each.hit is hit and not each.resisted)
            if ids := self._in_sight(alike, event.who):
                words += [" and " * bool(words) + verb, ids]
        if words:
            tool = tool or (action.label if event.action != ATTACK else "")
            yield event.who, [*words, f" with {tool}" * bool(tool)]
        elif ids := self._in_sight(event.on, event.who):
            yield event.who, [f"used {tool or action.label} on ", ids]
        for strike in strikes:
            if strike.hit and len(self._in_sight([strike.who, strike.on])) < 2:
                yield strike.on, ["was hit"]
            elif strike.resisted:
                yield strike.on, [RESISTED]


def _undergone(event: Acted) -> str:
    """The game's own words, unless they would give a number besides the amount."""
    action = event.taken
    assert action
    numbers = [key for key, each in action.params.items() if each.type.numeric]
    amount = next((key for key in numbers if action.params[key].required), None)
    if action.told and not (set(action.told[1::2]) & set(numbers)) - {amount}:
        return "someone".join(worded(event).told)
    return f"received {action.label}" + (f" {show_value(event.params[amount])}" if amount else "")


def _conditions(reports: Iterable[Report]) -> Iterator[tuple[int, Words]]:
    for report in reports:
        changed = {"now": report.conditions_gained, "no longer": report.conditions_lost}
        for verb, conditions in changed.items():
            if conditions and report.id:
                yield report.id, [f"is {verb} {joined([each.label for each in conditions])}"]


def lines_of(seen: Iterable[Seen], names: Mapping[int, str], reader: int | None) -> list[str]:
    """A sentence for each fighter whom the reader can see now. `names` has those alone."""

    def clause(each: Seen) -> str:
        return "".join(p if isinstance(p, str) else _named(p, each.who, names) for p in each.words)

    visible = (s for s in seen if s.who in names and (s.who == reader or not s.hidden))
    return [
        f"{names[who]} {joined(list(map(clause, own)))}."
        for who, own in groupby(visible, key=lambda each: each.who)
    ]


def _named(ids: list[int], subject: int, names: Mapping[int, str]) -> str:
    return "themselves" if ids == [subject] else named(ids, names.get)


def concerns(seen: Iterable[Seen], who: int) -> bool:
    return any(
        each.who == who or any(who in part for part in each.words if isinstance(part, list))
        for each in seen
    )
