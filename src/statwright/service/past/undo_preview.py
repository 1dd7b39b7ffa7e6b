"""What an undo or a redo would do now, so that a button can name it, and ask where it should."""

from collections.abc import Sequence

from msgspec import Struct, json

from statwright.service.parameters import One
from statwright.service.past.history import id_of
from statwright.service.past.player_undo import is_for_the_gm
from statwright.service.session import Session
from statwright.service.transaction import Transaction, name_of
from statwright.storage import changes
from statwright.storage import history as journal
from statwright.storage.author import Author, current_author
from statwright.storage.changes import JournalChange
from statwright.storage.history import Step

_SHARES = """SELECT thing, step FROM (
        SELECT thing, max(step) AS step FROM changes WHERE undone IS NULL
        AND thing IN (SELECT value FROM json_each(?1)) AND step >= (
            SELECT min(id) FROM (SELECT id FROM steps WHERE count ORDER BY id DESC LIMIT ?2)
        ) GROUP BY thing
    ) JOIN steps ON id = step WHERE count > 1 AND step > (
        SELECT coalesce(max(step), 0) FROM changes
        WHERE old_key IS NOT new_key AND kind = 'fight' AND undone IS NULL
    )"""


class UndoOffer(Struct):
    step: Step
    # Whether whoever is asking took the step.
    mine: bool
    # The name of the character whose player took it, or nothing for the GM and the invited.
    player: str
    # The characters whom it would take out of the campaign, and bring back. Of very many, a few.
    removes: list[str]
    restores: list[str]
    # The one character whose share it is, where that is not all of the step.
    who: int | None = None


class UndoOffers(Struct):
    # The newest step in force, whoever took it.
    undo: UndoOffer | None
    # The newest that whoever is asking took, which may be the same one.
    own_undo: UndoOffer | None
    # What was last undone. A new change by whoever is asking ends this offer.
    redo: UndoOffer | None


class UndoPreview(Session):
    def prospects(self, one: One | None = None) -> UndoOffers:
        """With a character, as `undo` and `redo` would go for their part of a step."""
        with self.reading() as tx:
            db, thing_id, asker = tx.db, id_of(tx, one), current_author()
            own_step = journal.newest_by(db, asker, thing_id)
            newest = changes.first_few(db, "applied", changes.last_applied(db, thing_id), thing_id)
            undo = own_undo = _undo_offer(tx, newest, thing_id)
            if not (undo and undo.mine):
                own_undo = _undo_offer(
                    tx, changes.first_few(db, "step", own_step, thing_id), thing_id
                )
            last_undo = changes.last_undone(db, thing_id)
            undone = (
                [] if own_step > last_undo else changes.first_few(db, "undone", last_undo, thing_id)
            )
            found = UndoOffers(undo, own_undo, _undo_offer(tx, undone, thing_id))
            return _for_a_player(tx, found) if asker.character else found

    def shares(self, ids: Sequence[int], recent: int) -> dict[int, Step]:
        """Those whose last change was their share of one of the `recent` steps, each with that.

        What came before the fight began, or ended, is not counted.
        """
        with self.reading() as tx:
            db = tx.db
            rows = db.sql.execute(_SHARES, [json.encode(ids).decode(), recent]).fetchall()
            steps = {number: journal.step(db, number) for number in {step for _, step in rows}}
            shared = {n for n, each in steps.items() if not db.kind_of(each.kind).exchange}
            shared -= {n for n in steps if changes.changes_fight_or_names(db, n)}
            return {id: steps[n] for id, n in rows if n in shared and steps[n].actor != id}


def _for_a_player(tx: Transaction, found: UndoOffers) -> UndoOffers:
    """Without those that are for the GM."""

    def kept(each: UndoOffer | None) -> UndoOffer | None:
        return None if not each or is_for_the_gm(tx, each.step.step) else each

    own = kept(found.own_undo)
    return UndoOffers(
        kept(found.undo) if own or not found.own_undo else None, own, kept(found.redo)
    )


def _undo_offer(
    tx: Transaction, wanted: list[JournalChange], thing_id: int | None
) -> UndoOffer | None:
    if not wanted:
        return None
    number = min(each.step for each in wanted)
    step, who = journal.step(tx.db, number, thing_id), None
    if thing_id is None and step.count > len(wanted) == 1 and wanted[0].kind == "character":
        step = journal.step(tx.db, number, who := wanted[0].id)
    seen = [c for c in wanted if c.kind == "character" and thing_id in (None, c.id)]
    came = [change.name for change in seen if change.old_key is None]
    went = [change.name for change in seen if change.new_key is None]
    removes, restores = (came, went) if wanted[0].undone is None else (went, came)
    mine = step.by.same_person(current_author())
    return UndoOffer(step, mine, _player_name(tx, step.by, thing_id), removes, restores, who)


def _player_name(tx: Transaction, by: Author, thing_id: int | None) -> str:
    if by.character is None:
        return ""
    thing = tx.db.get(by.character) if thing_id in (None, by.character) else None
    return name_of(thing) if thing else "another character"
