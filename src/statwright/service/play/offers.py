"""The reactions that were offered in recent steps, and can still be taken."""

from collections.abc import Iterator
from typing import NamedTuple

from statwright.play.events import Offered, TurnBegan
from statwright.service.transaction import Transaction
from statwright.storage import changes
from statwright.storage import history as journal
from statwright.storage.author import current_author
from statwright.views.stored_events import Retaken

_MOST_STEPS_SINCE = 100


class OpenOffer(NamedTuple):
    step: int
    offered: Offered


def open_offers(tx: Transaction) -> Iterator[OpenOffer]:
    """The newest step's first. One lapses as its holder changes, has a turn or ends the fight.

    A player's are those that they may know of, some of which would come to nothing.
    """
    db, is_gm = tx.db, current_author().role == "gm"
    start = min(db.horizon, db.sequence()) - _MOST_STEPS_SINCE
    start = journal.last_of_kind(db, "fight end", start + 1) - 1
    had_turn, retaken = set[int](), set[int]()
    for step, events in journal.steps_with(db, start, "offered", "retaken", "turnbegan"):
        first = next((each.step for each in events if type(each) is Retaken), step)
        for each in () if first in retaken else events:
            if type(each) is Offered and (each.applies if is_gm else not each.secret):
                newest = changes.last_on(db, each.who)
                if each.who not in had_turn and not (newest and newest.step > step):
                    yield OpenOffer(step, each)
        retaken.add(first)
        had_turn.update(each.who for each in events if type(each) is TurnBegan)
