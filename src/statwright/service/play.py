"""Play: actions, effects, checks, rolls, entries and trackers."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from msgspec import Struct, structs

from statwright import dice
from statwright.character.dealer import Dealer, NoDice
from statwright.character.effects import find_effect
from statwright.character.trackers import tracker_key
from statwright.errors import hint
from statwright.library.character import Character
from statwright.play.attempt import CheckResult, Rung
from statwright.play.checks import can_check
from statwright.rules.model.inputs import find_key
from statwright.service.ledger import Ledger, One, Saved, Session, Who
from statwright.service.outcome import Outcome, change_each, choose, describe, outcome
from statwright.views.report import Report, compare

Typed = Mapping[str, Any] | None


class Chance(Struct):
    name: str
    label: str
    # The chance against a target; with no target, None and a ladder instead.
    chance: Fraction | None
    ladder: list[Rung]
    # The chance of each named result, where the check has those.
    grades: dict[str, Fraction] = {}


def do(
    session: Session,
    who: Who,
    action: str,
    params: Typed = None,
    speaker: One | None = None,
    seed: int | None = None,
) -> Outcome:
    """An amount may be dice, rolled once for everyone, and may read the `speaker`'s values."""
    with session.changing("do", describe(action, params), action=action, params=params) as ledger:
        targets, passed = choose(
            ledger,
            who,
            lambda c: bool(find_key(action, c.state.rules.actions)),
            f"the action '{action}'",
            lambda everyone: hint(action, (key for c in everyone for key in c.state.rules.actions)),
        )
        source = None if speaker is None else ledger.find(speaker)
        dealer = Dealer(seed, source.character.state if source else None)
        reports = change_each(ledger, targets, lambda c: c.perform(action, params or {}, dealer))
        amounts = _logged_amounts(ledger, dealer, [source] if source else targets, action)
        return outcome(ledger, reports, amounts=amounts, passed_over=passed)


def _logged_amounts(
    ledger: Ledger, dealer: Dealer, rollers: list[Saved], purpose: str
) -> list[dice.Roll]:
    """A roll that several share is logged to no one of them."""
    for param, rolled in dealer.amounts:
        ledger.log(rollers[0] if len(rollers) == 1 else None, rolled, f"{purpose} {param}: ")
    return [rolled for _, rolled in dealer.amounts]


def effect(
    session: Session,
    who: Who,
    name: str,
    changes: Typed = None,
    rounds: int | None = None,
    lasting: bool = False,
) -> Outcome:
    def change(before: Character) -> tuple[Character, Report]:
        after = before.with_effect(name, changes, rounds, lasting)
        report = compare(before.state, after.state)
        added = find_effect(after.state, name)
        report.effects_added = [e for e in after.effects if added and e.name == added.name]
        return after, report

    with session.changing(
        "effect", describe(f"effect {name}", changes), name=name, changes=changes, rounds=rounds
    ) as ledger:
        lack = f"all of {', '.join(changes or ())}"
        targets, passed = choose(
            ledger, who, lambda c: all(key in c for key in changes or ()), lack
        )
        return outcome(ledger, change_each(ledger, targets, change), passed_over=passed)


def remove_effect(session: Session, who: Who, name: str) -> Outcome:
    with session.changing("end effect", f"end effect {name}", name=name) as ledger:
        lack = f"the effect '{name}'"
        targets, passed = choose(ledger, who, lambda c: bool(find_effect(c.state, name)), lack)
        reports = change_each(ledger, targets, lambda c: c.without_effect(name))
        return outcome(ledger, reports, passed_over=passed)


def check(
    session: Session,
    who: Who,
    name: str,
    params: Typed = None,
    against: One | None = None,
    seed: int | None = None,
) -> list[CheckResult]:
    """Roll once for each character, and log it. A typed amount in dice is rolled once for all."""
    with session.changing(
        "check", describe(f"check {name}", params), name=name, params=params
    ) as ledger:
        dealer, opponent = Dealer(seed), None if against is None else ledger.find(against)
        results = []
        for saved in (checkers := _checkers(ledger, who, name)):
            other = opponent.character if opponent else None
            result = saved.character.attempt(name, params or {}, dealer, other).roll(dealer)
            if opponent and result.opponent:
                ledger.log(opponent, result.opponent)
            # The opponent's roll has a row of its own, which is theirs to see.
            ledger.log(saved, structs.replace(result, opponent=None))
            results.append(result)
        _logged_amounts(ledger, dealer, checkers, name)
        return results


def chance(
    session: Session, who: Who, name: str, params: Typed = None, against: One | None = None
) -> list[Chance]:
    with session.reading() as ledger:
        opponent = None if against is None else ledger.find(against).character
        chances = []
        for saved in _checkers(ledger, who, name):
            attempt = saved.character.attempt(name, params or {}, NoDice(), opponent)
            found = Chance(saved.character.name, attempt.label, None, [], attempt.grades())
            if attempt.has_target:
                found.chance = attempt.chance()
            elif not found.grades:
                found.ladder = attempt.ladder()
            chances.append(found)
        return chances


def _checkers(ledger: Ledger, who: Who, name: str) -> list[Saved]:
    return choose(
        ledger,
        who,
        lambda c: can_check(c.state, name),
        f"the check '{name}'",
        lambda everyone: hint(name, (key for c in everyone for key in c.state.rules.checks)),
    )[0]


def roll(session: Session, one: One, expression: str, seed: int | None = None) -> dice.Roll:
    """Roll as a character: the expression may use their values, and the log records it."""
    with session.changing("roll") as ledger:
        saved = ledger.find(one)
        rolled = saved.character.roll(expression, seed)
        ledger.log(saved, rolled)
        return rolled


def add(
    session: Session,
    who: Who,
    list_name: str,
    entry: str,
    fields: Typed = None,
    revision: int | None = None,
) -> Outcome:
    """Add an entry to a list, or change the fields given."""
    with session.changing(
        "add",
        describe(f"add {list_name} {entry}", fields),
        list=list_name,
        name=entry,
        fields=fields,
    ) as ledger:
        targets = [ledger.find(thing.id, revision) for thing in ledger.things(who)]
        reports = change_each(ledger, targets, lambda c: c.with_entry(list_name, entry, fields))
        return outcome(ledger, reports)


def drop(session: Session, who: Who, entry: str) -> Outcome:
    with session.changing("drop", f"drop {entry}", name=entry) as ledger:
        reports = change_each(ledger, ledger.several(who), lambda c: c.without_entry(entry))
        return outcome(ledger, reports)


def track(
    session: Session, who: Who, name: str, params: Typed = None, seed: int | None = None
) -> Outcome:
    """Start or change a tracker. Takes `value`, `max`, `lose` and `gain`."""
    with session.changing(
        "track", describe(f"track {name}", params), name=name, params=params
    ) as ledger:
        dealer, starts = Dealer(seed), {"value", "max"} & {key.lower() for key in params or ()}
        targets, passed = choose(
            ledger,
            who,
            lambda c: tracker_key(name) in c.record.trackers or bool(starts and name not in c),
            f"the tracker '{name}'",
        )
        reports = change_each(ledger, targets, lambda c: c.track(name, params or {}, dealer))
        amounts = _logged_amounts(ledger, dealer, targets, name)
        return outcome(ledger, reports, amounts=amounts, passed_over=passed)


def untrack(session: Session, who: Who, name: str) -> Outcome:
    with session.changing("untrack", f"untrack {name}", name=name) as ledger:
        reports = change_each(ledger, ledger.several(who), lambda c: c.without_tracker(name))
        return outcome(ledger, reports)
