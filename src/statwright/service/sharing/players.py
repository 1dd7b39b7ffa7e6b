"""What a player, or a shared screen, is shown of the fight and of the past."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Annotated, Any

import msgspec

from statwright.errors import ForbiddenError
from statwright.language.values import fold, plain
from statwright.play.checks.result import CheckResult
from statwright.play.order import Order
from statwright.play.scene import Scene
from statwright.service.operation import PLAYERS, WATCHERS, change, query
from statwright.service.outcome import Outcome
from statwright.service.parameters import LOCAL, One
from statwright.service.scenes import done_this_turn, read_order, read_tallies
from statwright.service.session import Session
from statwright.service.transaction import Transaction, name_of
from statwright.storage import history as journal
from statwright.storage.history import LoggedRoll
from statwright.views.feed import News, feed_lines, mentions_character
from statwright.views.seen_fight import SeenFight, check_without_opponent, view_fight_as_player
from statwright.views.stored_events import Seen, StoredEvent, read_events

FEED_STEPS = 30
_FIGHTS_REMEMBERED = 20
# The same words for one who is hidden, one who is elsewhere, and nobody.
_NOT_IN_SIGHT = "You can name only those whom you can see in your fight, or your allies after it."


class Players(Session):
    @query("GET /fight/seen", admits=WATCHERS)
    def seen_fight(self, one: Annotated[One | None, LOCAL] = None) -> SeenFight | None:
        """The fight as this character's player sees it, or with nobody as any of the players does.

        None if there is no fight, or they are not in it.
        """
        with self.reading() as tx:
            order, reader = read_order(tx), None if one is None else tx.thing(one).id
            if not (order and (ids := _in_sight(order, reader))):
                return None
            states = {who: tx.find(who).character.state for who in ids}
            names = {who: state.record.name for who, state in states.items()}
            feed = list(islice(_feed_items(tx, names, reader), FEED_STEPS))
            scene = Scene(states, order, read_tallies(tx))
            return view_fight_as_player(scene, feed, reader, done_this_turn(tx, order))

    @change(None, "POST /fight/done", admits=PLAYERS, replays=False)
    def end_turn(self, round: int | None = None) -> Outcome:
        """A player ends their own turn. With a `round`, it is refused in any other."""
        raise ForbiddenError("The GM has no turn to end. Pass to the next turn instead.")


def visible_names(tx: Transaction, own: int) -> dict[int, str]:
    """The name of each whom a player can see, by id. Between fights, those are their allies."""
    order = read_order(tx)
    ids = (_in_sight(order, own) if order else _allies(tx, own)) or [own]
    return {who: name_of(tx.thing(who)) for who in ids}


def visible_id(tx: Transaction, own: int, named: One) -> int:
    """It looks among those in sight alone, so no hint can come of anyone else."""
    for who, name in visible_names(tx, own).items():
        if named == who or (isinstance(named, str) and fold(named) == fold(name)):
            return who
    raise ForbiddenError(_NOT_IN_SIGHT)


def own_log(session: Session, own: int, limit: int) -> list[LoggedRoll]:
    """Their rolls, but for secret ones. Of a step between characters, their own half of a check."""
    with session.reading() as tx:
        rolls = journal.rolls(tx.db, own, limit, secrets=False)
        shared = {
            step: journal.events_of(tx.db, step)
            for step in {each.step for each in rolls}
            if journal.is_between_characters(tx.db, step)
        }
    return [
        _own_half_of_roll(roll, shared[roll.step]) if roll.step in shared else roll
        for roll in rolls
        if roll.step not in shared or "check" in roll.detail
    ]


def own_checks(tx: Transaction, own: int) -> list[CheckResult]:
    """Their half of each check in the step that is under way."""
    checks = (each for each in tx.db.events if each["kind"] == "checked" and each["who"] == own)
    return [check_without_opponent(each["result"], read_events(tx.db.events)) for each in checks]


def seen_events(events: list[Any]) -> list[Seen]:
    return [each for each in read_events(events) if type(each) is Seen]


def _in_sight(order: Order, reader: int | None) -> list[int]:
    if reader is not None and not order.has(reader):
        return []
    return [each.id for each in order.fighters if each.id == reader or not each.hidden]


def _allies(tx: Transaction, own: int) -> list[int]:
    """Those whom they saw on their side, when their last fight ended."""
    for fight in journal.removed_things(tx.db, "fight", _FIGHTS_REMEMBERED):
        if (order := msgspec.json.decode(fight.body, type=Order)).has(own):
            sides = {each.id: each.side for each in order.fighters}
            seen = _in_sight(order, own)
            return [who for who in seen if sides[who] == sides[own] and tx.db.get(who)]
    return []


def _feed_items(tx: Transaction, names: Mapping[int, str], reader: int | None) -> Iterator[News]:
    fight = tx.db.find("fight", "")
    assert fight
    for step in journal.seen_since(tx.db, fight.id):
        seen = [each for each in seen_events(step.events) if each.who not in step.undone_for]
        if lines := feed_lines(seen, names, reader):
            news = News(step=step.step, lines=lines)
            if reader and mentions_character(seen, reader):
                news.befell_you = reader not in (step.actor, step.player)
                news.yours = journal.note_on(tx.db, step.step, reader)
            yield news


def _own_half_of_roll(roll: LoggedRoll, events: list[StoredEvent]) -> LoggedRoll:
    result = check_without_opponent(roll.detail, events)
    return LoggedRoll(roll.step, roll.at, roll.id, roll.name, str(result), plain(result), False)
