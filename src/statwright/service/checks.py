"""Roll checks and dice, follow a roll up, and ask for a check's exact chance."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import msgspec
from msgspec import Struct, structs

from statwright import dice
from statwright.character.dealer import Dealer, NoDice
from statwright.errors import ForbiddenError, InputError, RefusedError, hint
from statwright.language.syntax.tree import Value
from statwright.play.attempt import Rung
from statwright.play.checks import can_check, following, replayed
from statwright.play.events import Opposed
from statwright.play.procedure import perform
from statwright.play.result import CheckResult, Replay
from statwright.service.ledger import Ledger, One, Saved, Session, Who
from statwright.service.outcome import choose, describe, logged_amounts
from statwright.service.scenes import Cast, read_order
from statwright.storage.author import current_author
from statwright.storage.history import is_between, rolls

Typed = Mapping[str, Any] | None
# How far back an opponent's half of a roll is looked for.
_MOST_ROLLS_SINCE = 200


class Chance(Struct):
    name: str
    label: str
    # The chance against a target; with no target, None and a ladder instead.
    chance: Fraction | None
    ladder: list[Rung]
    # The chance of each named result, and of each value of each part, where the check has those.
    grades: dict[str, Fraction] = {}
    parts: dict[str, dict[Value, Fraction]] = {}


def check(
    session: Session,
    who: Who,
    name: str,
    params: Typed = None,
    against: One | None = None,
    seed: int | None = None,
    secret: bool = False,
) -> list[CheckResult]:
    """Roll once for each character, and log it. A typed amount in dice is rolled once for all.

    A `secret` roll is kept from the players.
    """
    summary = describe(f"check {name}", params)
    with session.changing("check", summary, name=name, params=params, secret=secret) as ledger:
        dealer, opponent = Dealer(seed), None if against is None else ledger.find(against)
        results = []
        if opponent:
            ledger.tell(Opposed(opponent.id))
        for saved in (checkers := _checkers(ledger, who, name)):
            other = opponent.character if opponent else None
            result = saved.character.attempt(name, params or {}, dealer, other).roll(dealer)
            if opponent and result.opponent:
                # The opponent's roll has a row of its own, which is theirs to see.
                ledger.log(opponent, result.opponent, secret=secret)
                if result.replay:
                    result.replay.opponent = (opponent.id, ledger.tx.step)
            results.append(_settled(ledger, saved, result, dealer, secret))
        logged_amounts(ledger, dealer, checkers, name, secret=secret)
        return results


def follow(
    session: Session, one: One, follow_up: str, params: Typed = None, seed: int | None = None
) -> CheckResult:
    """Follow up their last check, as by pushing it, and pay whatever that costs."""
    summary = describe(f"follow {follow_up}", params)
    with session.changing("check", summary, name=follow_up, params=params) as ledger:
        saved, dealer = ledger.find(one), Dealer(seed)
        is_gm = current_author().role == "gm"
        last = next(iter(rolls(ledger.tx, saved.id, 1, secrets=is_gm)), None)
        if not (last and last.detail.get("follow_ups") and last.detail.get("replay")):
            name = saved.character.name
            raise RefusedError(f"{name}'s last roll is not one that can be followed up.", who=name)
        if is_between(ledger.tx, last.step):
            if not is_gm:
                raise ForbiddenError("Only the GM can follow up a roll against someone else.")
            ledger.tell(Opposed(saved.id))
        replay = msgspec.convert(last.detail["replay"], Replay)
        made = replayed(saved.character.state, replay, params or {}, dealer)
        if replay.opponent:
            theirs = ledger.find(replay.opponent[0]).character.state
            made = made._replace(
                opponent=replayed(theirs, _theirs(ledger, *replay.opponent), {}, dealer)
            )
        return _settled(ledger, saved, following(made, follow_up).roll(dealer), dealer, last.secret)


def _theirs(ledger: Ledger, who: int, step: int) -> Replay:
    for each in rolls(ledger.tx, who, _MOST_ROLLS_SINCE, secrets=True):
        if each.step == step and each.detail.get("replay"):
            return msgspec.convert(each.detail["replay"], Replay)
    raise InputError("That roll was made too long ago to follow up.")


def _settled(
    ledger: Ledger, saved: Saved, result: CheckResult, dealer: Dealer, secret: bool
) -> CheckResult:
    if result.cost:
        cast, action = Cast(ledger, [saved]), saved.character.action(result.cost.action)
        played = perform(
            cast.scene(read_order(ledger)), saved.id, action, result.cost.params, dealer
        )
        result.cost.lines = [
            line for each in cast.save(played) if each.is_news for line in each.lines()
        ]
    ledger.log(saved, structs.replace(result, opponent=None), secret=secret)
    return result


def chance(
    session: Session, who: Who, name: str, params: Typed = None, against: One | None = None
) -> list[Chance]:
    with session.reading() as ledger:
        opponent = None if against is None else ledger.find(against).character
        checkers = _checkers(ledger, who, name)
    chances = []
    for saved in checkers:
        made = saved.character.attempt(name, params or {}, NoDice(), opponent)
        found = Chance(saved.character.name, made.label, None, [], made.grades(), made.parts())
        if made.has_target:
            found.chance = made.chance()
        elif made.check.target or not found.grades:
            found.ladder = made.ladder()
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
