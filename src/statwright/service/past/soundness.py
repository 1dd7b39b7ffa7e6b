"""Whether an undo or a redo has left the campaign in a state that play could have reached."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import json, structs

from statwright.character.build.breaches import breaches
from statwright.character.record import Record
from statwright.errors import CampaignError, StatwrightError
from statwright.service.ledger import PLAYED, Ledger, decode, name_of
from statwright.storage import changes
from statwright.storage import history as journal
from statwright.storage.narration import quoted
from statwright.storage.reversal import Move, Rewind
from statwright.storage.transaction import Thing


class Flaw(NamedTuple):
    # The thing that cannot stay as it is.
    id: int
    # The end of a sentence.
    reason: str


def flaw(ledger: Ledger, rewind: Rewind, before: Ledger) -> Flaw | None:
    """`before` has the games as they were before the reversal."""
    ledger.forget_games()
    moves = list(rewind.moves.values())

    def every() -> Iterator[Flaw]:
        yield from (_name_taken(ledger, move) for move in rewind.displaced)
        yield from _missing_members(ledger, rewind.moves)
        for move in moves:
            if move.kind in PLAYED and move.target:
                yield from _trackers_in_use(before, move)
                yield from _unplayable(ledger, before, move)
            elif move.kind == "ruleset":
                yield from _stranded(ledger, before, move, rewind)

    return next(every(), None)


def _name_taken(ledger: Ledger, move: Move) -> Flaw:
    assert move.target
    holder = ledger.tx.find(move.kind, move.target.key)
    assert holder
    name = name_of(holder) if move.kind in PLAYED else move.name
    return Flaw(move.id, f"{_culprit(ledger, holder.id)} has taken the place of {name}.")


def _missing_members(ledger: Ledger, moves: dict[int, Move]) -> Iterator[Flaw]:
    if all(move.kind in PLAYED and move.target for move in moves.values()):
        return
    for holder in (*ledger.tx.every("group"), *ledger.tx.every("fight")):
        name = moves[holder.id].name if holder.id in moves else "it"
        members = json.decode(holder.body).get("members", [])
        if not members:
            yield Flaw(holder.id, f"{name} would have no members.")
        for member in members:
            if isinstance(member, dict) and member.get("gone"):
                continue
            id = member["id"] if isinstance(member, dict) else member
            if ledger.tx.get(id):
                continue
            if id in moves:
                yield Flaw(holder.id, f"{_culprit(ledger, holder.id)} needs {moves[id].name}.")
            else:
                (gone,) = journal.departed(ledger.tx, "character", 1, id=id)
                yield Flaw(holder.id, f"{name} would need {gone.name}, who has been removed.")


def _trackers_in_use(before: Ledger, move: Move) -> Iterator[Flaw]:
    """Says more plainly what `_unplayable` would find."""
    if not (move.untried and move.source and move.target):
        return
    record = decode(move.target, Record)
    trackers = decode(move.source, Record).trackers
    if lost := trackers.keys() - record.trackers.keys():
        kept = structs.replace(record, trackers=trackers | record.trackers)
        try:
            character = before.game(record.ruleset).restore(kept)
            for key in sorted(lost):
                character = character.without_tracker(key)
        except StatwrightError as error:
            yield Flaw(move.id, f"{move.name} would break a rule. {error}")


def _unplayable(ledger: Ledger, before: Ledger, move: Move) -> Iterator[Flaw]:
    assert move.target
    try:
        state = ledger.open(move.target).character.state
        found = breaches(state) if move.untried else {}
    except CampaignError:
        # It was damaged before it was removed, and comes back as it was.
        return
    except StatwrightError as error:
        yield Flaw(move.id, f"{move.name} could not be played. {error}")
        return
    # A rule that is broken already does not stand in the way.
    known = _breaches_of(before, move.source) if found else {}
    for rule, message in found.items():
        if rule not in known:
            yield Flaw(move.id, f"{move.name} would break a rule. {message}")


def _breaches_of(ledger: Ledger, thing: Thing | None) -> dict[object, str]:
    try:
        return breaches(ledger.open(thing).character.state) if thing else {}
    except StatwrightError:
        return {}


def _stranded(ledger: Ledger, before: Ledger, move: Move, rewind: Rewind) -> Iterator[Flaw]:
    """Those who play by a ruleset that has gone, or that has moved from under later changes."""
    version = move.source or move.target
    if version is None:
        return
    for kind in PLAYED:
        for thing in ledger.tx.every(kind):
            if thing.id in rewind.moves or _ruleset_of(thing) != version.key:
                continue
            last = changes.last_on(ledger.tx, thing.id)
            untried = bool(last and last.step > min(rewind.steps))
            if move.target is None and not ledger.tx.find("ruleset", version.key):
                using = f"has {name_of(thing)} using those rules."
                yield Flaw(thing.id, f"{_culprit(ledger, thing.id)} {using}")
            user = Move(thing.id, kind, name_of(thing), thing, thing, untried)
            yield from _unplayable(ledger, before, user)


def _ruleset_of(thing: Thing) -> str | None:
    try:
        return decode(thing, Record).ruleset
    except StatwrightError:
        return None


def _culprit(ledger: Ledger, thing_id: int) -> str:
    last = changes.last_on(ledger.tx, thing_id)
    return quoted(ledger.tx, last.step) if last else "an undo"
