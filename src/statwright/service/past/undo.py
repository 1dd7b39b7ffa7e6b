"""Undo and redo."""

from contextlib import suppress
from typing import Annotated

from msgspec import Struct

from statwright.errors import RefusedError, StatwrightError
from statwright.service.ledger import PLAYED, Ledger, One, Session
from statwright.service.operation import PLAYERS, change
from statwright.service.parameters import (
    Param,
)
from statwright.service.past import soundness
from statwright.service.past.history import id_of
from statwright.storage import changes
from statwright.storage import history as journal
from statwright.storage.author import current_author
from statwright.storage.changes import Change
from statwright.storage.narration import quoted, sentence
from statwright.storage.reversal import Move, Rewind
from statwright.storage.transaction import Intent, Transaction
from statwright.views.history.step_kind import StepKind
from statwright.views.report import Report, compare


class Reversal(Struct):
    # The step that was undone or redone.
    step: int
    sentence: str
    summary: str
    reports: list[Report]
    # What it touched besides characters, such as a group or the fight.
    others: list[str]
    kind: str
    # Earlier steps that went with it, by number, and why they had to.
    also: dict[int, str] = {}
    because: str = ""


class Undo(Session):
    @change(StepKind("undo"), "POST /undo", admits=PLAYERS, guards=(), replays=False)
    def undo(
        self, one: Annotated[One | None, Param("who")] = None, step: int | None = None
    ) -> Reversal:
        """Reverse the newest step, or an earlier one; with a character, only their part.

        It is refused if a later step changed the same field, or if the result would break a rule.
        With neither argument it is never refused. Where an earlier undo has taken away what the
        state before the step rested on, it goes further back, to one that can stand.
        """
        ledger = self.ledger
        tx, thing_id = ledger.tx, id_of(ledger, one)
        if step is None:
            found = changes.find(tx, "applied", changes.last_applied(tx, thing_id))
        else:
            found = changes.find(tx, "step", step)
        if not (wanted := _share(tx, found, thing_id)):
            raise _nothing_to("undo", step)
        return _reverse(ledger, wanted, thing_id, insist=one is None and step is None)

    @change(StepKind("redo"), "POST /redo", admits=PLAYERS, guards=(), replays=False)
    def redo(
        self, one: Annotated[One | None, Param("who")] = None, step: int | None = None
    ) -> Reversal:
        """Put back what the newest undo took away, unless anything has changed since.

        With a character or a step, only a change to the same fields stands in the way.
        """
        ledger = self.ledger
        tx, thing_id = ledger.tx, id_of(ledger, one)
        if step is None:
            found = changes.find(tx, "undone", changes.last_undone(tx, thing_id))
        else:
            found = changes.find(tx, "undone with", step)
        if not (wanted := _share(tx, found, thing_id)):
            raise _nothing_to("redo", step)
        plain = one is None and step is None
        if plain and (later := changes.taken_since(tx, wanted[0].undone or 0)):
            reason = f"{quoted(tx, later.step)} has happened since it was undone."
            raise Rewind(tx, forward=True).refusal(wanted[0], reason)
        return _reverse(ledger, wanted, thing_id, insist=False)


def _share(tx: Transaction, found: list[Change], thing_id: int | None) -> list[Change]:
    """A character's part of these changes. Of a step that they took, that is all of it."""
    if thing_id is None or not found:
        return found
    own = [change for change in found if change.id == thing_id]
    steps = {(change.step, change.undone) for change in found}
    if all(_goes_whole(tx, *each, thing_id, touched=bool(own)) for each in steps):
        return found
    passing = [c for c in found if c.kind == "character" and None in (c.old_key, c.new_key)]
    if own and passing == own:
        # The rest of the step followed from their coming or going, such as a place in the fight.
        rest = [c for c in found if c.id != thing_id and c.kind != "ruleset"]
        own += [change for change in rest if not changes.obstacle(tx, change)]
    return own


def _goes_whole(
    tx: Transaction, number: int, undone: int | None, character: int, *, touched: bool
) -> bool:
    # A player cannot bring back what someone else has undone to others.
    if undone and current_author().character and journal.step(tx, undone).by.character != character:
        return False
    step = journal.step(tx, number)
    return character in (step.actor, step.by.character) or (
        touched and tx.kind_of(step.kind).exchange
    )


def _nothing_to(verb: str, step: int | None) -> RefusedError:
    if step is None:
        return RefusedError(f"There is nothing to {verb}.")
    return RefusedError(f"That step has no change to {verb}. See the history for those that do.")


def _reverse(
    ledger: Ledger, wanted: list[Change], thing_id: int | None, *, insist: bool
) -> Reversal:
    tx, first = ledger.tx, wanted[0]
    before = ledger.with_games_as_they_are()
    rewind, because = Rewind(tx, forward=first.undone is not None), ""
    rewind.take(wanted)
    while flaw := soundness.flaw(ledger, rewind, before):
        if not (insist and (earlier := changes.last_on(tx, flaw.id))):
            raise rewind.refusal(first, flaw.reason)
        because = because or f"Otherwise {flaw.reason}"
        rewind.take_through(earlier.step)
    kind = "redo" if rewind.forward else "undo"
    tx.intent = Intent(kind, {"steps": list(rewind.steps)}, kind)
    moves = [move for move in rewind.moves.values() if move.source or move.target]
    left = [] if rewind.forward else changes.find(tx, "step", first.step)
    kept = [change.name for change in left if change.kind in ("group", "fight")]
    step = journal.step(tx, first.step, thing_id)
    return Reversal(
        first.step,
        step.sentence,
        step.summary,
        [_report(ledger, before, move, kept) for move in moves if move.kind in PLAYED],
        [move.name for move in moves if move.kind not in PLAYED],
        step.kind,
        {each: sentence(tx, each) for each in rewind.steps if each != first.step},
        because,
    )


def _report(ledger: Ledger, before: Ledger, move: Move, kept: list[str]) -> Report:
    """`kept` names the groups, or the fight, that an undo has left as the step made them."""
    if move.target is None:
        return Report(name=move.name, id=move.id, changed=True, said=["Removed."])
    # One who cannot be opened has no numbers to compare.
    with suppress(StatwrightError):
        if move.source:
            old, new = before.open(move.source).character, ledger.open(move.target).character
            report = compare(old.state, new.state)
            report.id, report.changed = move.id, True
            return report
    said = ["Restored."]
    if kept:
        said.append(f"Not put back, as others are involved: {', '.join(kept)}.")
    return Report(name=move.name, id=move.id, changed=True, said=said)
