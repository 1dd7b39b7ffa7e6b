"""Start, join, advance and end the fight."""

from collections.abc import Container, Iterable, Sequence
from functools import partial
from math import floor
from typing import Annotated, Any

from msgspec import structs

from statwright.character.dice_source import DiceSource
from statwright.errors import ConflictError, InputError, RefusedError
from statwright.play import turns
from statwright.play.checks.result import CheckResult
from statwright.play.events import PassedOver, Placed
from statwright.play.order import Member, Order
from statwright.play.scene import PlayResult, Scene
from statwright.rules.model.inputs import Input
from statwright.rules.model.reserved import INITIATIVE
from statwright.service.operation import change, query
from statwright.service.parameters import One, Param, Revision, Seed, Who
from statwright.service.scenes import SceneCharacters, done_this_turn, read_order
from statwright.service.session import Session
from statwright.service.transaction import Saved, Transaction, name_of
from statwright.storage.history import rolls
from statwright.views.fight import FightView, view_fight
from statwright.views.history.step_kind import StepKind
from statwright.views.report import Report

# Who joins and, if it was rolled at the table, their initiative.
Entrant = One | tuple[Who, Any]
Entrants = Sequence[Entrant] | str

_INITIATIVE = Input(key="initiative", label="Initiative")
_SIDE = Input(key="side", label="The side", min=1, max=2)


FIGHT_START = StepKind("fight start", headline="The fight began")
_REORDERED = "The order of the fight changed"


class Fights(Session):
    @query("GET /fight")
    def fight(self) -> FightView | None:
        """The `round`, whose `turn` it is, and the `members` in order, if there is a fight."""
        with self.reading() as tx:
            order = read_order(tx)
            return _view(tx, _load_fighters(tx, order), order) if order else None

    @change(FIGHT_START, "POST /fight/start", guards=("fight",))
    def start_fight(
        self,
        entrants: Annotated[Entrants, Param("who")],
        seed: Seed = None,
        against: Entrants = (),
        hidden: Who = (),
    ) -> FightView:
        """Highest initiative first: typed, or else the game's check. Without either, as given.

        Those who are `against` the entrants make a second side. The players never see any of them
        who are `hidden`.
        """
        tx = self.tx
        if read_order(tx):
            raise ConflictError("A fight is under way. End it first, or join it.")
        first, second = (
            typed_initiatives(tx, entrants),
            typed_initiatives(tx, against) if against else {},
        )
        if both := first.keys() & second.keys():
            raise InputError(f"{name_of(tx.thing(min(both)))} cannot be on both sides.")
        sides = dict.fromkeys(first, 1 if second else 0) | dict.fromkeys(second, 2)
        characters, dice_source = SceneCharacters(tx, tx.several(list(sides))), tx.dice_source(seed)
        members, checks = _new_members(tx, characters, first | second, sides, hidden, dice_source)
        return _save_and_view(
            tx, characters, turns.begin(characters.scene(None), members, dice_source), checks
        )

    @change(
        StepKind("fight join", did="joined the fight", headline=_REORDERED),
        "POST /fight/join",
        guards=("fight",),
    )
    def join_fight(
        self,
        entrants: Annotated[Entrants, Param("who")],
        seed: Seed = None,
        side: int | None = None,
        hidden: Who = (),
    ) -> FightView:
        """One who is already in the fight moves to a typed initiative, or changes to this `side`.

        Those of the newcomers who are `hidden` are kept from the players.
        """
        return join(self.tx, entrants, seed, side, hidden)

    @change(StepKind("fight move", headline=_REORDERED), "POST /fight/move", guards=("fight",))
    def move_in_fight(
        self, one: Annotated[One, Param("who")], before: One | None = None, after: One | None = None
    ) -> FightView:
        """Put a fighter just before or after another, at the same initiative, to settle a tie."""
        tx = self.tx
        order = _require_fight(tx)
        if (before is None) == (after is None):
            raise InputError("Name the fighter whom they go before, or the one they go after.")
        who, other = (_fighter_ids(tx, order, each)[0] for each in (one, before or after or ""))
        if who == other:
            raise InputError("Name two different fighters.")
        characters, moved = (
            _load_fighters(tx, order),
            order.moved_beside(who, other, after=before is None),
        )
        return _save_and_view(
            tx, characters, _delay_if_moved(tx, order, characters.scene(moved), [who], None)
        )

    @change(
        StepKind("fight hide", did="was hidden from the players", headline=_REORDERED),
        "POST /fight/hide",
        guards=("fight",),
    )
    def hide_fighters(self, who: Who) -> FightView:
        """The players see neither them nor what they do."""
        return _hide(self.tx, who, hidden=True)

    @change(
        StepKind("fight reveal", did="was shown to the players", headline=_REORDERED),
        "POST /fight/reveal",
        guards=("fight",),
    )
    def reveal_fighters(self, who: Who) -> FightView:
        """The players see them, but not what they did while hidden."""
        return _hide(self.tx, who, hidden=False)

    @change(
        StepKind(
            "fight allow", headline="Who may act out of turn was changed", records=("allowed",)
        ),
        "POST /fight/allow",
        guards=("fight",),
    )
    def allow_out_of_turn(self, allowed: bool = True) -> FightView:
        """Whether, for the rest of this fight, players may act on others out of turn."""
        tx = self.tx
        order = structs.replace(_require_fight(tx), out_of_turn=allowed)
        characters = _load_fighters(tx, order)
        return _save_and_view(tx, characters, PlayResult(characters.scene(order), []))

    @change(
        StepKind("fight next", headline="The turn passed", cause="a turn passed"),
        "POST /fight/next",
        guards=("fight",),
    )
    def next_turn(self, revision: Revision = None, seed: Seed = None) -> FightView:
        """Those who are out of the fight are passed over. The round ends for members alone."""
        tx = self.tx
        order = _require_fight(tx)

        characters = _load_fighters(tx, order)
        return _save_and_view(
            tx, characters, turns.next_turn(characters.scene(order), tx.dice_source(seed))
        )

    @change(
        StepKind("fight leave", did="left the fight", headline=_REORDERED),
        "POST /fight/leave",
        guards=("fight",),
    )
    def leave_fight(self, who: Who) -> FightView | None:
        """The fight ends when its last member leaves."""
        tx = self.tx
        order, leaving = _require_fight(tx), {thing.id for thing in tx.things(who)}
        if leaving.isdisjoint(member.id for member in order.fighters):
            raise RefusedError("They are not in the fight.")
        tx.tell(*map(Placed, filter(order.has, sorted(leaving))))
        characters = _load_fighters(tx, order)
        played = turns.leave(characters.scene(order), leaving, tx.dice_source())
        if played.scene.order:
            return _save_and_view(tx, characters, played)
        _save_fight(tx, characters, played)
        return None

    @change(StepKind("fight end", headline="The fight ended"), "POST /fight/end", guards=("fight",))
    def end_fight(self) -> FightView:
        """Returns the fight as it stood. Effects keep their rounds, but none waits for a turn."""
        tx = self.tx
        order = _require_fight(tx)
        characters = _load_fighters(tx, order)
        view = _view(tx, characters, order)
        reports = _save_fight(
            tx, characters, turns.leave(characters.scene(order), characters.saved, tx.dice_source())
        )
        return structs.replace(view, reports=reports)


def join(
    tx: Transaction, entrants: Entrants, seed: int | None, side: int | None, hidden: Who
) -> FightView:
    order, typed = _require_fight(tx), typed_initiatives(tx, entrants)
    chosen = 0 if side is None else int(_SIDE.read(side))  # type: ignore[arg-type]
    present = (each for each in order.fighters if each.id in typed)
    staying = {each.id for each in present if typed[each.id] in (None, each.initiative)}
    if not chosen and all(who in staying and typed[who] is None for who in typed):
        raise ConflictError(f"{name_of(tx.thing(min(staying)))} is already in the fight.")
    typed = {who: initiative for who, initiative in typed.items() if who not in staying}
    tx.tell(*map(Placed, filter(lambda who: not order.has(who), typed)))
    characters, sides = _load_fighters(tx, order, typed), dict.fromkeys(typed, chosen)
    members, checks = _new_members(tx, characters, typed, sides, hidden, tx.dice_source(seed))
    sided = order.changed(staying, side=chosen) if chosen else order
    scene = turns.join(characters.scene(sided), members)
    return _save_and_view(tx, characters, _delay_if_moved(tx, order, scene, typed, seed), checks)


def join_as_copies(tx: Transaction, copies: Sequence[int], original: int) -> None:
    """They take the side of their original, and are hidden if that is."""
    like = next((m for m in _require_fight(tx).fighters if m.id == original), Member(0, None))
    join(tx, copies, None, like.side or None, copies if like.hidden else ())


def _hide(tx: Transaction, who: Who, *, hidden: bool) -> FightView:
    order = _require_fight(tx)
    tx.tell(*map(Placed, fighters := _fighter_ids(tx, order, who)))
    order = order.changed(set(fighters), hidden=hidden)
    characters = _load_fighters(tx, order)
    return _save_and_view(tx, characters, PlayResult(characters.scene(order), []))


def remove_from_fight(tx: Transaction, ids: set[int]) -> list[Report]:
    """Take characters who are about to be removed out of any fight. They need not even open."""
    order = read_order(tx)
    if not order or ids.isdisjoint(member.id for member in order.fighters):
        return []
    characters = _load_fighters(tx, order.without(ids))
    return _save_fight(tx, characters, turns.leave(characters.scene(order), ids, tx.dice_source()))


def _delay_if_moved(
    tx: Transaction, before: Order, scene: Scene, moved: Container[int], seed: int | None
) -> PlayResult:
    """The one who is acting delays by moving down, unless they have already rolled."""
    acting = before.acting.id
    latest = rolls(tx.db, acting, 1, secrets=True)
    has_rolled = bool(latest and latest[0].step > _revision(tx))
    if acting not in moved or tx.db.tape.as_before("rolled", lambda: has_rolled):
        return PlayResult(scene, [])
    return turns.delay(scene, tx.dice_source(seed))


def _require_fight(tx: Transaction) -> Order:
    if (order := read_order(tx)) is None:
        raise RefusedError("There is no fight under way. Start one first.")
    return order


def _fighter_ids(tx: Transaction, order: Order, who: Who) -> list[int]:
    present, things = {member.id for member in order.fighters}, tx.things(who)
    if outsider := next((thing for thing in things if thing.id not in present), None):
        raise RefusedError(f"{name_of(outsider)} is not in the fight.", who=name_of(outsider))
    return [thing.id for thing in things]


def _load_fighters(tx: Transaction, order: Order, joining: Iterable[int] = ()) -> SceneCharacters:
    return SceneCharacters(tx, map(tx.find, {*(member.id for member in order.fighters), *joining}))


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


def _new_members(
    tx: Transaction,
    characters: SceneCharacters,
    typed: dict[int, Any],
    sides: dict[int, int],
    hidden: Who,
    dice_source: DiceSource,
) -> tuple[list[Member], list[CheckResult]]:
    unseen = {thing.id for thing in tx.things(hidden)} if hidden else set()
    members, checks = [], list[CheckResult]()
    for who, initiative in typed.items():
        if initiative is None:
            roll = partial(_roll_initiative, tx, characters.saved[who], dice_source, checks)
            initiative = tx.db.tape.as_before(f"initiative {who}", roll)
        members.append(Member(who, initiative, side=sides[who], hidden=who in unseen))
    return members, checks


def _roll_initiative(
    tx: Transaction, saved: Saved, dice_source: DiceSource, checks: list[CheckResult]
) -> int | None:
    if INITIATIVE not in saved.character.state.rules.checks:
        return None
    result = saved.character.attempt(INITIATIVE, {}, dice_source).roll(dice_source)
    tx.log(saved, result)
    checks.append(result)
    return floor(result.total)


def _save_fight(tx: Transaction, characters: SceneCharacters, played: PlayResult) -> list[Report]:
    """Returns the reports that say more than that a duration counted down."""
    reports, note = characters.save(played), "ended"
    if order := played.scene.order:
        note = f"round {order.round}, {characters.saved[order.acting.id].character.name} to act"
    elif ended := read_order(tx):
        note = f"ended in round {ended.round}"
    tx.put("fight", "", order, "the fight", note)
    return [each for each in reports if each.is_news]


def _save_and_view(
    tx: Transaction,
    characters: SceneCharacters,
    played: PlayResult,
    checks: Sequence[CheckResult] = (),
) -> FightView:
    reports = _save_fight(tx, characters, played)
    assert played.scene.order
    view = _view(tx, characters, played.scene.order)
    passed = (
        characters.saved[e.who].character.name for e in played.events if type(e) is PassedOver
    )
    view.checks, view.reports, view.passed_over = list(checks), reports, list(passed)
    return view


def _view(tx: Transaction, characters: SceneCharacters, order: Order) -> FightView:
    return view_fight(characters.scene(order), _revision(tx), done_this_turn(tx, order))


def _revision(tx: Transaction) -> int:
    thing = tx.db.find("fight", "")
    return thing.revision if thing else 0
