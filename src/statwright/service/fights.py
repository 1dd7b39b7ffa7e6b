"""The fight: who is in it, in what order, and whose turn it is."""

from collections.abc import Iterable, Sequence
from math import floor
from typing import Any

from msgspec import Struct, structs

from statwright.character.dealer import Dealer
from statwright.errors import ConflictError, RefusedError
from statwright.play.attempt import CheckResult
from statwright.play.procedure import END_ROUND
from statwright.rules.model.inputs import Input
from statwright.service.ledger import Ledger, One, Saved, Session, Who, decode, name_of
from statwright.service.outcome import change_each
from statwright.views.report import Report
from statwright.views.sheet import conditions_of, own_effects, pools_of
from statwright.views.sheet_model import Condition, EffectLine, Pool

# Who joins and, if it was rolled at the table, their initiative.
Entrant = One | tuple[Who, Any]

_INITIATIVE = Input(key="initiative", label="Initiative")


class Member(Struct, frozen=True):
    id: int
    initiative: int | None


class Fight(Struct, frozen=True):
    members: tuple[Member, ...] = ()
    turn: int = 0
    round: int = 1


class Fighter(Struct, kw_only=True):
    id: int
    name: str
    ruleset: str
    initiative: int | None
    acting: bool
    pools: list[Pool]
    conditions: list[Condition]
    effects: list[EffectLine]


class FightView(Struct, kw_only=True):
    round: int
    # The name of the one whose turn it is.
    turn: str
    members: list[Fighter]
    revision: int
    # What the command that returned this did: initiative rolled, and the end of a round.
    checks: list[CheckResult] = []
    reports: list[Report] = []


def fight(session: Session) -> FightView | None:
    with session.reading() as ledger:
        return _view(ledger)


def start_fight(
    session: Session, entrants: Sequence[Entrant] | str, seed: int | None = None
) -> FightView:
    """Highest initiative first: typed, or else the game's check. Without either, as given."""
    with session.changing("fight start") as ledger:
        if read(ledger):
            raise ConflictError("A fight is under way. End it first, or join it.")
        members, checks = _enter(ledger, Fight(), entrants, seed)
        return _saved(ledger, Fight(members), checks=checks)


def join_fight(
    session: Session, entrants: Sequence[Entrant] | str, seed: int | None = None
) -> FightView:
    """One who is already in the fight moves to a typed initiative."""
    with session.changing("fight join") as ledger:
        now = _under_way(ledger)
        members, checks = _enter(ledger, now, entrants, seed)
        places = {member.id: place for place, member in enumerate(members)}
        unmoved = set(members).intersection(now.members[now.turn + 1 :])
        waiting = [places[member.id] for member in unmoved]
        # One who is acting and drops down the order hands the turn on, so that nobody is skipped.
        turn = min([places[now.members[now.turn].id], *waiting])
        return _saved(ledger, Fight(members, turn, now.round), checks=checks)


def next_turn(session: Session, revision: int | None = None, seed: int | None = None) -> FightView:
    """Passing the last turn ends the round, for the members and no one else."""
    with session.changing("fight next") as ledger:
        now = _under_way(ledger)
        thing = ledger.tx.find("fight", "")
        if thing and revision not in (None, thing.revision):
            raise ConflictError("The fight has moved on since you looked.")
        later, reports = _wrapped(ledger, structs.replace(now, turn=now.turn + 1), seed)
        return _saved(ledger, later, reports=reports)


def leave_fight(session: Session, who: Who) -> FightView | None:
    """The fight ends when its last member leaves."""
    with session.changing("fight leave") as ledger:
        leaving = {thing.id for thing in ledger.things(who)}
        if leaving.isdisjoint(member.id for member in _under_way(ledger).members):
            raise RefusedError("They are not in the fight.")
        reports = withdraw(ledger, leaving)
        view = _view(ledger)
        return view and structs.replace(view, reports=reports)


def end_fight(session: Session) -> FightView:
    """Returns the fight as it stood."""
    with session.changing("fight end") as ledger:
        ended = _under_way(ledger)
        view = _view(ledger)
        assert view
        ledger.put("fight", "", None, "the fight", f"ended in round {ended.round}")
        return view


def read(ledger: Ledger) -> Fight | None:
    thing = ledger.tx.find("fight", "")
    return decode(thing, Fight) if thing else None


def withdraw(ledger: Ledger, ids: set[int]) -> list[Report]:
    """Take these out of any fight. If it was the last one's turn, the round ends."""
    now = read(ledger)
    if not now or ids.isdisjoint(member.id for member in now.members):
        return []
    members = tuple(member for member in now.members if member.id not in ids)
    if not members:
        ledger.put("fight", "", None, "the fight", "ended")
        return []
    turn = sum(member.id not in ids for member in now.members[: now.turn])
    later, reports = _wrapped(ledger, Fight(members, turn, now.round), None)
    _store(ledger, later)
    return reports


def _under_way(ledger: Ledger) -> Fight:
    if (now := read(ledger)) is None:
        raise RefusedError("There is no fight under way. Start one first.")
    return now


def _wrapped(ledger: Ledger, now: Fight, seed: int | None) -> tuple[Fight, list[Report]]:
    if now.turn < len(now.members):
        return now, []
    dealer = Dealer(seed)
    members = [ledger.find(member.id) for member in now.members]
    able = [saved for saved in members if END_ROUND in saved.character.state.rules.actions]
    reports = change_each(ledger, able, lambda each: each.perform(END_ROUND, {}, dealer))
    return Fight(now.members, 0, now.round + 1), [each for each in reports if each.is_news]


def _enter(
    ledger: Ledger, now: Fight, entrants: Sequence[Entrant] | str, seed: int | None
) -> tuple[tuple[Member, ...], list[CheckResult]]:
    typed: dict[int, Any] = {}
    for entrant in [entrants] if isinstance(entrants, str) else entrants:
        who, initiative = entrant if isinstance(entrant, tuple) else (entrant, None)
        for thing in ledger.things(who):
            typed[thing.id] = (
                typed.get(thing.id) if initiative is None else _INITIATIVE.read(initiative)
            )
    members = {member.id: member for member in now.members}
    dealer, checks = Dealer(seed), []
    for saved in ledger.several(list(typed)):
        initiative = typed[saved.id]
        if initiative is None and saved.id in members:
            raise ConflictError(f"{saved.character.name} is already in the fight.")
        if initiative is None and (result := _roll_initiative(ledger, saved, dealer)):
            initiative = floor(result.total)
            checks.append(result)
        members[saved.id] = Member(saved.id, initiative)
    return _in_order(members.values()), checks


def _roll_initiative(ledger: Ledger, saved: Saved, dealer: Dealer) -> CheckResult | None:
    if "initiative" not in saved.character.state.rules.checks:
        return None
    result = saved.character.attempt("initiative", {}, dealer).roll(dealer)
    ledger.log(saved, result)
    return result


def _in_order(members: Iterable[Member]) -> tuple[Member, ...]:
    return tuple(sorted(members, key=lambda m: (m.initiative is None, -(m.initiative or 0))))


def _store(ledger: Ledger, now: Fight) -> None:
    acting = name_of(ledger.thing(now.members[now.turn].id))
    ledger.put("fight", "", now, "the fight", f"round {now.round}, {acting} to act")


def _saved(ledger: Ledger, now: Fight, **happened: Any) -> FightView:
    _store(ledger, now)
    view = _view(ledger)
    assert view
    return structs.replace(view, **happened)


def _view(ledger: Ledger) -> FightView | None:
    if (thing := ledger.tx.find("fight", "")) is None:
        return None
    now, fighters = decode(thing, Fight), []
    for place, member in enumerate(now.members):
        character = ledger.find(member.id).character
        state = character.state
        fighters.append(
            Fighter(
                id=member.id,
                name=character.name,
                ruleset=character.game.id,
                initiative=member.initiative,
                acting=place == now.turn,
                pools=pools_of(state),
                conditions=conditions_of(state),
                effects=own_effects(state),
            )
        )
    turn = fighters[now.turn].name
    return FightView(round=now.round, turn=turn, members=fighters, revision=thing.revision)
