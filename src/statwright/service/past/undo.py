"""Undo and redo. The campaign becomes what it would have been without the step, or with it."""

from contextlib import suppress
from typing import Annotated, NamedTuple

from msgspec import Struct

from statwright.errors import ConflictError, RefusedError, Remedy, StatwrightError
from statwright.phrases import abbreviate_names
from statwright.service.operation import PLAYERS, change
from statwright.service.parameters import One, Param
from statwright.service.past import player_undo, soundness
from statwright.service.past.history import id_of
from statwright.service.request import ask, can_ask, current_request
from statwright.service.session import Session
from statwright.service.transaction import PLAYED, Transaction, name_of
from statwright.storage import changes
from statwright.storage import history as journal
from statwright.storage.author import Author, current_author
from statwright.storage.changes import JournalChange
from statwright.storage.database import Database, StepRequest
from statwright.storage.history import Step
from statwright.storage.narration import quoted, sentence
from statwright.storage.reversal import Revised, Rewrite
from statwright.views.history.step_kind import StepKind
from statwright.views.report import Report, compare
from statwright.views.seen_fight import without_secret_values

Whose = Annotated[One | None, Param(about="Only this character's part.")]
_MOST_NAMED = 3


class Reversal(Struct):
    # The step that was undone or redone.
    step: int
    sentence: str
    summary: str
    reports: list[Report]
    # What it touched besides characters, such as a group or the fight.
    others: list[str]
    kind: str
    # Other steps that went with it, by number, and why they had to.
    also: dict[int, str] = {}
    because: str = ""


class UndoQuestion(NamedTuple):
    """A reversal that the person may not mean."""

    verb: str
    step: Step
    # Who took the step, or undid it, if that was someone else.
    other_person: str
    # The characters whom it takes out of the campaign.
    removes: list[str]
    also: list[str]
    because: str


class Undo(Session):
    @change(StepKind("undo"), "POST /undo", admits=PLAYERS, replays=False)
    def undo(
        self,
        one: Whose = None,
        step: int | None = None,
        cascade: Annotated[bool, Param(gm_only="undo later steps with it")] = False,
    ) -> Reversal:
        """Reverse the newest step, or an earlier one; with a character, only their part.

        Later steps are taken again without it, with their dice as they fell. If one could not have
        been, the undo is refused, unless `cascade` says to undo that too. With no character and no
        step it is never refused.
        """
        db, thing_id = self.tx.db, id_of(self.tx, one)
        if step is None:
            found = changes.find(db, "applied", _require_seen(changes.last_applied(db, thing_id)))
        else:
            found = changes.find(db, "step", step)
        if not (wanted := _changes_for_character(db, found, thing_id)):
            raise _nothing_to_reverse("undo", step)
        return self._reverse(wanted, thing_id, cascade=cascade or (one is None and step is None))

    @change(StepKind("redo"), "POST /redo", admits=PLAYERS, replays=False)
    def redo(self, one: Whose = None, step: int | None = None) -> Reversal:
        """Put back what the newest undo took away, unless anything has changed since.

        With a character or a step, what has happened since is taken again after it.
        """
        db, thing_id = self.tx.db, id_of(self.tx, one)
        if step is None:
            found = changes.find(db, "undone", _require_seen(changes.last_undone(db, thing_id)))
        else:
            found = changes.find(db, "undone with", step)
        if not (wanted := _changes_for_character(db, found, thing_id)):
            raise _nothing_to_reverse("redo", step)
        plain = one is None and step is None
        if plain and (later := changes.taken_since(db, wanted[0].undone or 0)):
            raise ConflictError(
                f"{quoted(db, wanted[-1].step)} cannot be redone:"
                f" {quoted(db, later.step)} has happened since it was undone."
            )
        return self._reverse(wanted, thing_id, cascade=False)

    def _reverse(
        self, wanted: list[JournalChange], thing_id: int | None, *, cascade: bool
    ) -> Reversal:
        """It is carried out before it is judged or asked about, since raising takes it back."""
        tx, db = self.tx, self.tx.db
        first = min(wanted, key=lambda each: each.step)
        before, step = tx.with_games_fixed(), journal.step(db, first.step, thing_id)
        named = quoted(db, first.step)
        rewrite, flaw = soundness.sound_rewrite(tx, before, wanted, self.replay)
        if own := current_author().character:
            player_undo.check_permitted(tx, before, rewrite, own, first.step)
        because = f"Otherwise {flaw}" if flaw else ""
        for number, reason in list(rewrite.blocked.items())[:1]:
            because = f"{quoted(db, number)} could then not have happened. {reason}"
        others = [each for each in rewrite.steps if each != first.step]
        done = Reversal(
            first.step,
            step.sentence,
            step.summary,
            _reports(tx, before, rewrite, first.step),
            [each.name for each in rewrite.moved if each.kind not in PLAYED],
            step.kind,
            {each: sentence(db, each, own) for each in others},
            because,
        )
        if because and rewrite.forward:
            raise ConflictError(f"{named} cannot be redone. {because}")
        if because and not (cascade or can_ask()):
            raise _cascade_error(named, done)
        db.intent = StepRequest(rewrite.verb, {"steps": rewrite.steps}, rewrite.verb)
        by = journal.step(db, first.undone).by if first.undone else step.by
        removes = [each.name for each in rewrite.moved if each.kind in PLAYED and not each.target]
        if (other_person := _name_other_author(tx, by)) or removes or because:
            also = list(done.also.values())
            ask("reverse", UndoQuestion(rewrite.verb, step, other_person, removes, also, because))
        return done


def _require_seen(newest: int) -> int:
    if (seen := current_request().seen) is not None and newest > seen:
        raise ConflictError("Something has happened since you looked. Check, and try again.")
    return newest


def _changes_for_character(
    db: Database, found: list[JournalChange], thing_id: int | None
) -> list[JournalChange]:
    """A character's part of these changes. Of a step that they took, that is all of it."""
    if thing_id is None or not found:
        return found
    own = [each for each in found if each.id == thing_id]
    steps = {(each.step, each.undone) for each in found}
    if all(_reverses_whole_step(db, *each, thing_id, touched=bool(own)) for each in steps):
        return found
    if own and all(each.id == thing_id or each.kind == "tallies" for each in found):
        # What they alone gained or spent of the table's values goes with it.
        return found
    passing = [c for c in found if c.kind == "character" and None in (c.old_key, c.new_key)]
    if own and passing == own:
        # The rest of the step followed from their coming or going, such as a place in the fight.
        own += [each for each in found if each.id != thing_id and each.kind != "ruleset"]
    return own


def _reverses_whole_step(
    db: Database, number: int, undone: int | None, character: int, *, touched: bool
) -> bool:
    # A player cannot bring back what someone else has undone to others.
    if undone and current_author().character and journal.step(db, undone).by.character != character:
        return False
    step = journal.step(db, number)
    is_exchange = touched and db.kind_of(step.kind).exchange
    return is_exchange or character in (step.actor, step.by.character)


def _nothing_to_reverse(verb: str, step: int | None) -> RefusedError:
    if step is None:
        return RefusedError(f"There is nothing to {verb}.")
    return RefusedError(f"That step has no change to {verb}. See the history for those that do.")


def _cascade_error(named: str, done: Reversal) -> ConflictError:

    numbers = abbreviate_names(list(map(str, done.also)), _MOST_NAMED)
    purpose = f"undo step{'s' * (len(done.also) > 1)} {numbers} too"
    return ConflictError(
        f"{named} cannot be undone alone. {done.because}", remedy=Remedy("cascade", purpose=purpose)
    )


def _name_other_author(tx: Transaction, by: Author) -> str:
    asker = current_author()
    if by.same_person(asker):
        return ""
    if by.is_gm:
        return "The GM"
    played = asker.is_gm and by.character and tx.db.get(by.character)
    return f"{name_of(played)}'s player" if played else "A player"


def _reports(tx: Transaction, before: Transaction, rewrite: Rewrite, number: int) -> list[Report]:
    left = [] if rewrite.forward else changes.find(tx.db, "step", number)
    kept = [each.name for each in left if each.kind in ("group", "fight")]
    return [_report(tx, before, each, kept) for each in rewrite.moved if each.kind in PLAYED]


def _report(tx: Transaction, before: Transaction, moved: Revised, kept: list[str]) -> Report:
    """`kept` names the groups, or the fight, that an undo has left as the step made them."""
    if moved.target is None:
        return Report(name=moved.name, id=moved.id, changed=True, said=["Removed."])
    # One who cannot be opened has no numbers to compare.
    with suppress(StatwrightError):
        if moved.source:
            old, new = before.open(moved.source).character, tx.open(moved.target).character
            states = old.state, new.state
            report = compare(
                *(map(without_secret_values, states) if current_author().character else states)
            )
            report.id, report.changed = moved.id, True
            return report
    said = ["Restored."]
    if kept:
        said.append(f"Not put back, as others are involved: {', '.join(kept)}.")
    return Report(name=moved.name, id=moved.id, changed=True, said=said)
