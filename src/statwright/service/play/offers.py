"""The reactions that were offered in recent steps, and can still be taken."""

from collections.abc import Iterator
from typing import NamedTuple

from statwright.play.events import Offered, TurnBegan
from statwright.play.reactions import asked_params, held_reaction
from statwright.service.sharing.players import visible_names
from statwright.service.transaction import Transaction
from statwright.storage import changes
from statwright.storage import history as journal
from statwright.storage.author import current_author
from statwright.storage.narration import sentence
from statwright.views.feed import feed_lines
from statwright.views.fight import OpenReaction
from statwright.views.stored_events import Retaken, Seen

_MOST_STEPS_SINCE = 100


class OpenOffer(NamedTuple):
    step: int
    offered: Offered


def open_offers(tx: Transaction) -> Iterator[OpenOffer]:
    """The newest step's first. One lapses as its holder changes, has a turn or ends the fight.

    A player's are those that they may know of, some of which would come to nothing.
    """
    db, is_gm = tx.db, current_author().is_gm
    start = min(db.horizon, db.sequence()) - _MOST_STEPS_SINCE
    start = journal.last_of_kind(db, "fight end", start + 1) - 1
    steps = journal.steps_with(db, start, "offered", "retaken", "turnbegan")
    # A step that is taken again offers again, and its offers are as old as its first taking.
    first_of = {n: e.step for n, events in steps for e in events if type(e) is Retaken}
    last_turn = {e.who: n for n, events in steps[::-1] for e in events if type(e) is TurnBegan}

    def has_lapsed(who: int, first: int) -> bool:
        newest = changes.last_on(db, who)
        since = (last_turn.get(who, 0), newest.step if newest else 0)
        return any(n > first and first_of.get(n) != first for n in since) or not db.get(who)

    seen = set[int]()
    for step, events in steps:
        first = first_of.get(step, step)
        offers = () if first in seen else (each for each in events if type(each) is Offered)
        for each in offers:
            if (each.applies if is_gm else not each.secret) and not has_lapsed(each.who, first):
                yield OpenOffer(step, each)
        seen.add(first)


def open_reactions(tx: Transaction, who: int | None = None) -> list[OpenReaction]:
    """To put before a user: the newest offer of each reaction whose holder can afford it."""
    found: dict[tuple[int, str], OpenReaction] = {}
    for step, each in open_offers(tx):
        if each.affordable and who in (None, each.who) and (each.who, each.key) not in found:
            state = tx.find(each.who).character.state
            held = held_reaction(state, each.key)
            asks, to = bool(held and asked_params(held)), _occasion_words(tx, step, each.who)
            offer = OpenReaction(step, each.who, state.record.name, each.key, each.label, to, asks)
            found[each.who, each.key] = offer
    return list(found.values())


def _occasion_words(tx: Transaction, step: int, who: int) -> str:
    """A player gets what the table saw, or else their own part in the step."""
    if current_author().is_gm:
        return f"{sentence(tx.db, step)}."
    seen = (each for each in journal.events_of(tx.db, step) if type(each) is Seen)
    if lines := feed_lines(seen, visible_names(tx, who), who):
        return " ".join(lines)
    return f"{sentence(tx.db, step, who)}." if journal.took_part(tx.db, step, who) else ""
