"""Whether an undo or a redo has left the campaign in a state that play could have reached."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from msgspec import json

from statwright.character.build.violations import rule_violations
from statwright.character.record import Link, Record
from statwright.errors import CampaignError, ConflictError, StatwrightError
from statwright.service.transaction import PLAYED, Transaction, decode, name_of
from statwright.storage import changes
from statwright.storage import history as journal
from statwright.storage.author import current_author
from statwright.storage.changes import JournalChange
from statwright.storage.database import Thing
from statwright.storage.narration import quoted
from statwright.storage.reversal import Replayer, Revised, Rewrite


class Flaw(NamedTuple):
    # The step that would have to be undone too, if any.
    culprit: JournalChange | None
    # The end of a sentence.
    reason: str


class _UnsoundError(Exception):
    pass


def sound_rewrite(
    tx: Transaction, before: Transaction, wanted: list[JournalChange], replay: Replayer
) -> tuple[Rewrite, str]:
    """Reverse these changes, with any step that would be left unsound, and say why if there is.

    Only a step with no recording, or a part of one, can leave a flaw. `before` has the games as
    they were.
    """
    db, reason, tried = tx.db, "", {0}
    while True:
        with suppress(_UnsoundError), db.part():
            rewrite = Rewrite(db, wanted, replay)
            rewrite.run()
            tx.forget_games()
            if not (flaw := next(_flaws(tx, before, rewrite), None)):
                return rewrite, reason
            reason = reason or flaw.reason
            culprit = flaw.culprit.step if flaw.culprit else 0
            if rewrite.forward or culprit in tried:
                raise _refusal(tx, wanted[0], rewrite, flaw)
            raise _UnsoundError
        tried.add(culprit)
        wanted = [*dict.fromkeys([*wanted, *changes.find(db, "step", culprit)])]


def _refusal(
    tx: Transaction, first: JournalChange, rewrite: Rewrite, flaw: Flaw
) -> StatwrightError:
    if current_author().character:
        # The reason may tell of someone else.
        return ConflictError(f"Only the GM can {rewrite.verb} that step.")
    verb = "redone" if rewrite.forward else "undone"
    return ConflictError(f"{quoted(tx.db, first.step)} cannot be {verb}: {flaw.reason}")


def _flaws(tx: Transaction, before: Transaction, rewrite: Rewrite) -> Iterator[Flaw]:
    for each in rewrite.displaced:
        assert each.target
        holder = tx.db.find(each.kind, each.target.key)
        assert holder
        name = name_of(holder) if each.kind in PLAYED else each.name
        culprit = changes.last_on(tx.db, holder.id, of_key=True)
        yield Flaw(culprit, f"{_quote_step(tx, culprit)} has taken the place of {name}.")
    yield from _missing_members(tx, rewrite.differences)
    yield from _effects_left_hanging(tx, rewrite)
    for each in rewrite.moved:
        if each.kind in PLAYED and each.target:
            yield from _flaws_in_character(tx, before, each)
        elif each.kind == "ruleset":
            yield from _flaws_from_ruleset(tx, before, each, rewrite)


def _quote_step(tx: Transaction, culprit: JournalChange | None) -> str:
    return quoted(tx.db, culprit.step) if culprit else "an undo"


def _missing_members(tx: Transaction, moves: dict[int, Revised]) -> Iterator[Flaw]:
    if all(move.kind in PLAYED and move.target for move in moves.values()):
        return
    for holder in (*tx.db.every("group"), *tx.db.every("fight")):
        name = moves[holder.id].name if holder.id in moves else "it"
        last = changes.last_on(tx.db, holder.id)
        members = json.decode(holder.body).get("members", [])
        if not members:
            yield Flaw(last, f"{name} would have no members.")
        for member in members:
            if isinstance(member, dict) and member.get("gone"):
                continue
            id = member["id"] if isinstance(member, dict) else member
            if tx.db.get(id):
                continue
            if id in moves:
                yield Flaw(last, f"{_quote_step(tx, last)} needs {moves[id].name}.")
            else:
                (gone,) = journal.removed_things(tx.db, "character", 1, id=id)
                yield Flaw(last, f"{name} would need {gone.name}, who has been removed.")


def _effects_left_hanging(tx: Transaction, rewrite: Rewrite) -> Iterator[Flaw]:
    """One character's share of a step may part an effect from the one that it hangs on."""
    for step in rewrite.wanted:
        shares = [each for each in changes.of_step(tx.db, step) if each.kind == "character"]
        if len({each.undone is None for each in shares}) < 2:
            continue
        for record in (decode(t, Record) for each in shares if (t := tx.db.get(each.id))):
            for effect in record.effects:
                if (link := effect.hangs_on) and not _is_held(tx, link):
                    yield Flaw(
                        None,
                        f"{record.name} would have {effect.name} without the {link.name} that it"
                        f" hangs on. {rewrite.verb.capitalize()} the whole step.",
                    )


def _is_held(tx: Transaction, link: Link) -> bool:
    marked = (each for each in tx.db.every("character") if str(link.mark) in each.body)
    held = (effect.holds for each in marked for effect in decode(each, Record).effects)
    return any(each and (each.name, each.mark) == (link.name, link.mark) for each in held)


def _flaws_in_character(tx: Transaction, before: Transaction, move: Revised) -> Iterator[Flaw]:
    assert move.target
    try:
        state = tx.open(move.target).character.state
        found = rule_violations(state) if move.untried else {}
    except CampaignError:
        # It was damaged before it was removed, and comes back as it was.
        return
    except StatwrightError as error:
        yield Flaw(changes.last_on(tx.db, move.id), f"{move.name} could not be played. {error}")
        return
    # A rule that is broken already does not stand in the way.
    known = _breaches_of(before, move.source) if found else {}
    for rule, message in found.items():
        if rule not in known:
            yield Flaw(
                changes.last_on(tx.db, move.id), f"{move.name} would break a rule. {message}"
            )


def _breaches_of(tx: Transaction, thing: Thing | None) -> dict[object, str]:
    try:
        return rule_violations(tx.open(thing).character.state) if thing else {}
    except StatwrightError:
        return {}


def _flaws_from_ruleset(
    tx: Transaction, before: Transaction, move: Revised, rewrite: Rewrite
) -> Iterator[Flaw]:
    """Those who play by a ruleset that has gone, or that has moved from under later changes."""
    version = move.source or move.target
    if version is None:
        return
    moved = {each.id for each in rewrite.moved}
    for kind in PLAYED:
        for thing in tx.db.every(kind):
            if thing.id in moved or _ruleset_of(thing) != version.key:
                continue
            last = changes.last_on(tx.db, thing.id)
            untried = bool(last and last.step > min(rewrite.steps))
            if move.target is None and not tx.db.find("ruleset", version.key):
                using = f"has {name_of(thing)} using those rules."
                yield Flaw(last, f"{_quote_step(tx, last)} {using}")
            user = Revised(thing.id, kind, name_of(thing), thing, thing, untried)
            yield from _flaws_in_character(tx, before, user)


def _ruleset_of(thing: Thing) -> str | None:
    try:
        return decode(thing, Record).ruleset
    except StatwrightError:
        return None
