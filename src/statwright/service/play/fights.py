"""Start, join, advance and end the fight."""

from collections.abc import Container, Iterable, Sequence
from math import floor
from typing import Any

from msgspec import structs

from statwright.character.dealer import Dealer
from statwright.errors import ConflictError, InputError, RefusedError
from statwright.play import turns
from statwright.play.checks.result import CheckResult
from statwright.play.events import PassedOver, Placed
from statwright.play.order import Member, Order
from statwright.play.scene import Played, Scene
from statwright.rules.model.inputs import Input
from statwright.service.ledger import Ledger, One, Saved, Session, Who, name_of
from statwright.service.scenes import Cast, read_order
from statwright.storage.history import rolls
from statwright.views.fight import FightView, view_fight
from statwright.views.report import Report

# Who joins and, if it was rolled at the table, their initiative.
Entrant = One | tuple[Who, Any]
Entrants = Sequence[Entrant] | str

_INITIATIVE = Input(key="initiative", label="Initiative")
_SIDE = Input(key="side", label="The side", min=1, max=2)


def fight(session: Session) -> FightView | None:
    with session.reading() as ledger:
        order = read_order(ledger)
        return _view(ledger, _cast(ledger, order), order) if order else None


def start_fight(
    session: Session,
    entrants: Entrants,
    seed: int | None = None,
    against: Entrants = (),
    hidden: Who = (),
) -> FightView:
    """Highest initiative first: typed, or else the game's check. Without either, as given.

    Those who are `against` the entrants make a second side. The players never see any of them
    who are `hidden`.
    """
    with session.changing("fight start") as ledger:
        if read_order(ledger):
            raise ConflictError("A fight is under way. End it first, or join it.")
        first, second = (
            typed_initiatives(ledger, entrants),
            typed_initiatives(ledger, against) if against else {},
        )
        if both := first.keys() & second.keys():
            raise InputError(f"{name_of(ledger.thing(min(both)))} cannot be on both sides.")
        sides = dict.fromkeys(first, 1 if second else 0) | dict.fromkeys(second, 2)
        cast, dealer = Cast(ledger, ledger.several(list(sides))), Dealer(seed)
        members, checks = _members(ledger, cast, first | second, sides, hidden, dealer)
        return _saved(ledger, cast, turns.begin(cast.scene(None), members, dealer), checks)


def join_fight(
    session: Session,
    entrants: Entrants,
    seed: int | None = None,
    side: int | None = None,
    hidden: Who = (),
) -> FightView:
    """One who is already in the fight moves to a typed initiative, or changes to this `side`.

    Those of the newcomers who are `hidden` are kept from the players.
    """
    with session.changing("fight join") as ledger:
        order, typed = _under_way(ledger), typed_initiatives(ledger, entrants)
        chosen = 0 if side is None else int(_SIDE.read(side))  # type: ignore[arg-type]
        present = (each for each in order.fighters if each.id in typed)
        staying = {each.id for each in present if typed[each.id] in (None, each.initiative)}
        if not chosen and all(who in staying and typed[who] is None for who in typed):
            raise ConflictError(f"{name_of(ledger.thing(min(staying)))} is already in the fight.")
        typed = {who: initiative for who, initiative in typed.items() if who not in staying}
        ledger.tell(*map(Placed, filter(lambda who: not order.has(who), typed)))
        cast, sides = _cast(ledger, order, typed), dict.fromkeys(typed, chosen)
        members, checks = _members(ledger, cast, typed, sides, hidden, Dealer(seed))
        sided = order.changed(staying, side=chosen) if chosen else order
        scene = turns.join(cast.scene(sided), members)
        return _saved(ledger, cast, _reordered(ledger, order, scene, typed, seed), checks)


def join_as_copies(session: Session, copies: Sequence[int], original: One) -> FightView:
    """They take the side of their original, and are hidden if that is."""
    with session.locked() as ledger:
        who = ledger.thing(original).id
        like = next((m for m in _under_way(ledger).fighters if m.id == who), Member(who, None))
        return join_fight(session, copies, None, like.side or None, copies if like.hidden else ())


def move_in_fight(
    session: Session, one: One, before: One | None = None, after: One | None = None
) -> FightView:
    """Put a fighter just before or after another, at the same initiative, as to settle a tie."""
    with session.changing("fight move") as ledger:
        order = _under_way(ledger)
        if (before is None) == (after is None):
            raise InputError("Name the fighter whom they go before, or the one they go after.")
        who, other = (_fighting(ledger, order, each)[0] for each in (one, before or after or ""))
        if who == other:
            raise InputError("Name two different fighters.")
        cast, moved = _cast(ledger, order), order.moved_beside(who, other, after=before is None)
        return _saved(ledger, cast, _reordered(ledger, order, cast.scene(moved), [who], None))


def hide_fighters(session: Session, who: Who, hidden: bool = True) -> FightView:
    """Keep fighters from the players, or let the players see them."""
    with session.changing("fight hide" if hidden else "fight reveal") as ledger:
        order = _under_way(ledger)
        ledger.tell(*map(Placed, fighters := _fighting(ledger, order, who)))
        order = order.changed(set(fighters), hidden=hidden)
        cast = _cast(ledger, order)
        return _saved(ledger, cast, Played(cast.scene(order), []))


def reveal_fighters(session: Session, who: Who) -> FightView:
    return hide_fighters(session, who, hidden=False)


def allow_out_of_turn(session: Session, allowed: bool = True) -> FightView:
    """Whether, for the rest of this fight, players may act on others in a turn not their own."""
    with session.changing("fight allow", allowed=allowed) as ledger:
        order = structs.replace(_under_way(ledger), out_of_turn=allowed)
        cast = _cast(ledger, order)
        return _saved(ledger, cast, Played(cast.scene(order), []))


def next_turn(session: Session, revision: int | None = None, seed: int | None = None) -> FightView:
    """Those who are out of the fight are passed over. The round ends for members alone."""
    with session.changing("fight next") as ledger:
        order = _under_way(ledger)
        if revision not in (None, _revision(ledger)):
            raise ConflictError("The fight has moved on since you looked.")
        cast = _cast(ledger, order)
        return _saved(ledger, cast, turns.next_turn(cast.scene(order), Dealer(seed)))


def leave_fight(session: Session, who: Who) -> FightView | None:
    """The fight ends when its last member leaves."""
    with session.changing("fight leave") as ledger:
        order, leaving = _under_way(ledger), {thing.id for thing in ledger.things(who)}
        if leaving.isdisjoint(member.id for member in order.fighters):
            raise RefusedError("They are not in the fight.")
        ledger.tell(*map(Placed, filter(order.has, sorted(leaving))))
        cast = _cast(ledger, order)
        played = turns.leave(cast.scene(order), leaving, Dealer())
        if played.scene.order:
            return _saved(ledger, cast, played)
        _store(ledger, cast, played)
        return None


def end_fight(session: Session) -> FightView:
    """Returns the fight as it stood. Effects keep their rounds, but none waits for a turn."""
    with session.changing("fight end") as ledger:
        order = _under_way(ledger)
        cast = _cast(ledger, order)
        view = _view(ledger, cast, order)
        reports = _store(ledger, cast, turns.leave(cast.scene(order), cast.saved, Dealer()))
        return structs.replace(view, reports=reports)


def withdraw(ledger: Ledger, ids: set[int]) -> list[Report]:
    """Take characters who are about to be removed out of any fight. They need not even open."""
    order = read_order(ledger)
    if not order or ids.isdisjoint(member.id for member in order.fighters):
        return []
    cast = _cast(ledger, order.without(ids))
    return _store(ledger, cast, turns.leave(cast.scene(order), ids, Dealer()))


def _reordered(
    ledger: Ledger, before: Order, scene: Scene, moved: Container[int], seed: int | None
) -> Played:
    """The one who is acting delays by moving down, unless they have already rolled."""
    acting = before.acting.id
    latest = rolls(ledger.tx, acting, 1, secrets=True)
    if acting not in moved or (latest and latest[0].step > _revision(ledger)):
        return Played(scene, [])
    return turns.delay(scene, Dealer(seed))


def _under_way(ledger: Ledger) -> Order:
    if (order := read_order(ledger)) is None:
        raise RefusedError("There is no fight under way. Start one first.")
    return order


def _fighting(ledger: Ledger, order: Order, who: Who) -> list[int]:
    present, things = {member.id for member in order.fighters}, ledger.things(who)
    if outsider := next((thing for thing in things if thing.id not in present), None):
        raise RefusedError(f"{name_of(outsider)} is not in the fight.", who=name_of(outsider))
    return [thing.id for thing in things]


def _cast(ledger: Ledger, order: Order, joining: Iterable[int] = ()) -> Cast:
    return Cast(ledger, map(ledger.find, {*(member.id for member in order.fighters), *joining}))


def typed_initiatives(ledger: Ledger, entrants: Entrants) -> dict[int, Any]:
    typed: dict[int, Any] = {}
    for entrant in [entrants] if isinstance(entrants, str) else entrants:
        who, initiative = entrant if isinstance(entrant, tuple) else (entrant, None)
        for thing in ledger.things(who):
            asked = structs.replace(_INITIATIVE, key=f"initiative.{thing.id}")
            typed[thing.id] = typed.get(thing.id) if initiative is None else asked.read(initiative)
    if not typed:
        raise InputError("Name at least one character.")
    return typed


def _members(
    ledger: Ledger,
    cast: Cast,
    typed: dict[int, Any],
    sides: dict[int, int],
    hidden: Who,
    dealer: Dealer,
) -> tuple[list[Member], list[CheckResult]]:
    unseen = {thing.id for thing in ledger.things(hidden)} if hidden else set()
    members, checks = [], []
    for who, initiative in typed.items():
        if initiative is None and (result := _roll_initiative(ledger, cast.saved[who], dealer)):
            initiative = floor(result.total)
            checks.append(result)
        members.append(Member(who, initiative, side=sides[who], hidden=who in unseen))
    return members, checks


def _roll_initiative(ledger: Ledger, saved: Saved, dealer: Dealer) -> CheckResult | None:
    if turns.INITIATIVE not in saved.character.state.rules.checks:
        return None
    result = saved.character.attempt(turns.INITIATIVE, {}, dealer).roll(dealer)
    ledger.log(saved, result)
    return result


def _store(ledger: Ledger, cast: Cast, played: Played) -> list[Report]:
    """Returns the reports that say more than that a duration counted down."""
    reports, note = cast.save(played), "ended"
    if order := played.scene.order:
        note = f"round {order.round}, {cast.saved[order.acting.id].character.name} to act"
    elif ended := read_order(ledger):
        note = f"ended in round {ended.round}"
    ledger.put("fight", "", order, "the fight", note)
    return [each for each in reports if each.is_news]


def _saved(
    ledger: Ledger, cast: Cast, played: Played, checks: Sequence[CheckResult] = ()
) -> FightView:
    reports = _store(ledger, cast, played)
    assert played.scene.order
    view = _view(ledger, cast, played.scene.order)
    passed = (cast.saved[e.who].character.name for e in played.events if type(e) is PassedOver)
    view.checks, view.reports, view.passed_over = list(checks), reports, list(passed)
    return view


def _view(ledger: Ledger, cast: Cast, order: Order) -> FightView:
    return view_fight(cast.scene(order), _revision(ledger))


def _revision(ledger: Ledger) -> int:
    thing = ledger.tx.find("fight", "")
    return thing.revision if thing else 0
