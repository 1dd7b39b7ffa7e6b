"""The fight that is under way, with its fighters loaded so that it can be played and saved."""

from collections.abc import Container, Sequence
from contextlib import suppress
from functools import partial
from math import floor
from typing import Annotated, Any

from msgspec import structs

from statwright.character.record import Effect, Record
from statwright.errors import CampaignError, ConflictError, InputError, RefusedError
from statwright.play import turns
from statwright.play.check_run import CheckRun
from statwright.play.checks.result import CheckResult
from statwright.play.engine import Engine
from statwright.play.events import Event, PassedOver, Placed
from statwright.play.order import Member, Order
from statwright.play.scene import PlayResult, Scene
from statwright.rules.model.inputs import Input
from statwright.rules.model.reserved import INITIATIVE
from statwright.service.parameters import One, Param, Who
from statwright.service.scenes import SceneCharacters, done_this_turn, end_hanging, read_order
from statwright.service.transaction import Transaction, decode, name_of
from statwright.storage.history import rolls
from statwright.views.fight import FightView, view_fight
from statwright.views.report import Report

# Who joins and, if it was rolled at the table, their initiative.
WithInitiative = One | tuple[Who, Any]
Entrants = Annotated[Sequence[WithInitiative] | str, Param(names="characters")]

_INITIATIVE = Input(key="initiative", label="Initiative")
_SIDE = Input(key="side", label="The side", min=1, max=2)


class OpenFight:
    def __init__(
        self, tx: Transaction, seed: int | None = None, order: Order | None = None
    ) -> None:
        """Without an `order`, it is the one that is stored."""
        if not (order := order or read_order(tx)):
            raise RefusedError("There is no fight under way. Start one first.")
        self.tx, self.order, self.dice = tx, order, tx.dice_source(seed)
        self.characters = SceneCharacters(tx, [tx.find(each.id) for each in order.fighters])
        self._initiative_checks: list[CheckResult] = []

    def scene(self, order: Order | None = None) -> Scene:
        return self.characters.scene(order or self.order)

    def view(self, order: Order | None = None) -> FightView:
        order = order or self.order
        return view_fight(self.scene(order), self._revision, done_this_turn(self.tx, order))

    def ids_of(self, who: Who) -> list[int]:
        things = self.tx.things(who)
        if outsider := next((thing for thing in things if not self.order.has(thing.id)), None):
            raise RefusedError(f"{name_of(outsider)} is not in the fight.", who=name_of(outsider))
        return [thing.id for thing in things]

    def new_members(self, typed: dict[int, Any], side: int, hidden: Who) -> list[Member]:
        """Initiative that is not typed is rolled, where the game has a check for it."""
        unseen = {thing.id for thing in self.tx.things(hidden)} if hidden else set()
        members: list[Member] = []
        for who, initiative in typed.items():
            saved = self.characters.saved.setdefault(who, self.tx.find(who))
            is_by_side = side and saved.character.state.rules.fight.side_initiative
            allies = (each for each in (*self.order.fighters, *members) if each.side == side)
            if initiative is None and is_by_side and (first := next(allies, None)):
                initiative = first.initiative
            elif initiative is None:
                roll = partial(self._roll_initiative, who)
                initiative = self.tx.db.tape.as_before(f"initiative {who}", roll)
            members.append(Member(who, initiative, side=side, hidden=who in unseen))
        return members

    def join(self, entrants: Entrants, side: int | None, hidden: Who) -> FightView:
        tx, order, typed = self.tx, self.order, typed_initiatives(self.tx, entrants)
        chosen = 0 if side is None else int(_SIDE.read(side))  # type: ignore[arg-type]
        present = (each for each in order.fighters if each.id in typed)
        staying = {each.id for each in present if typed[each.id] in (None, each.initiative)}
        if not chosen and all(who in staying and typed[who] is None for who in typed):
            raise ConflictError(f"{name_of(tx.thing(min(staying)))} is already in the fight.")
        typed = {who: initiative for who, initiative in typed.items() if who not in staying}
        tx.tell(*(Placed(who) for who in typed if not order.has(who)))
        members = self.new_members(typed, chosen, hidden)
        sided = order.changed(staying, side=chosen) if chosen else order
        joined = turns.join(self.scene(sided), members, self.dice)
        return self.reorder(joined.scene, typed, joined.events)

    def join_as_copies(self, copies: Sequence[int], original: int) -> None:
        """They take the side of their original, and are hidden if that is."""
        like = next((each for each in self.order.fighters if each.id == original), Member(0, None))
        self.join(copies, like.side or None, copies if like.hidden else ())

    def reorder(
        self, scene: Scene, moved: Container[int], events: Sequence[Event] = ()
    ) -> FightView:
        """The one who is acting delays by moving down, unless they have already rolled."""
        db, acting = self.tx.db, self.order.acting.id
        latest = rolls(db, acting, 1, secrets=True)
        has_rolled = bool(latest and latest[0].step > self._revision)
        if acting not in moved or db.tape.as_before("rolled", lambda: has_rolled):
            return self.save_and_view(PlayResult(scene, [*events]))
        delayed = turns.delay(scene, self.dice)
        return self.save_and_view(PlayResult(delayed.scene, [*events, *delayed.events]))

    def hide(self, who: Who, *, hidden: bool) -> FightView:
        self.tx.tell(*map(Placed, ids := self.ids_of(who)))
        return self.reorder(self.scene(self.order.changed(set(ids), hidden=hidden)), ())

    def save(self, played: PlayResult) -> list[Report]:
        """Returns the reports that say more than that a duration counted down."""
        reports, note = self.characters.save(played), f"ended in round {self.order.round}"
        if order := played.scene.order:
            note = f"round {order.round}, {self._name(order.acting.id)} to act"
        self.tx.put("fight", "", order, "the fight", note)
        return [each for each in reports if each.is_news]

    def save_and_view(self, played: PlayResult) -> FightView:
        reports, view = self.save(played), self.view(played.scene.order)
        view.checks, view.reports = self._initiative_checks, reports
        view.passed_over = [self._name(e.who) for e in played.events if type(e) is PassedOver]
        return view

    @property
    def _revision(self) -> int:
        thing = self.tx.db.find("fight", "")
        return thing.revision if thing else 0

    def _name(self, who: int) -> str:
        return self.characters.saved[who].character.name

    def _roll_initiative(self, who: int) -> int | None:
        saved = self.characters.saved[who]
        if INITIATIVE not in saved.character.state.rules.checks:
            return None
        engine = Engine(self.characters.scene_of([who], None), self.dice)
        run = CheckRun(engine, who, INITIATIVE, {})
        result = run.roll(run.prepare(), (who, INITIATIVE))
        self.characters.save(engine.result())
        self._initiative_checks.append(result)
        return floor(result.total)


def remove_from_fight(tx: Transaction, ids: set[int]) -> list[Report]:
    """Take characters who are about to be removed out of any fight. They need not even open."""
    order, reports = read_order(tx), _end_all_that_hangs_on(tx, ids)
    if not (order and any(map(order.has, ids))):
        return reports
    fight = OpenFight(tx, order=order.without(ids))
    fight.characters.leaving = ids
    return reports + fight.save(turns.leave(fight.scene(order), ids, fight.dice))


def _end_all_that_hangs_on(tx: Transaction, ids: set[int]) -> list[Report]:
    effects: list[Effect] = []
    for who in sorted(ids):
        with suppress(CampaignError):
            effects += decode(tx.thing(who), Record).effects
    return end_hanging(tx, effects, leaving=ids)


def typed_initiatives(tx: Transaction, entrants: Entrants) -> dict[int, Any]:
    typed: dict[int, Any] = {}
    for entrant in [entrants] if isinstance(entrants, str) else entrants:
        who, initiative = entrant if isinstance(entrant, tuple | list) else (entrant, None)
        for thing in tx.things(who):
            asked = structs.replace(_INITIATIVE, key=f"initiative.{thing.id}")
            typed[thing.id] = typed.get(thing.id) if initiative is None else asked.read(initiative)
    if not typed:
        raise InputError("Name at least one character.")
    return typed
