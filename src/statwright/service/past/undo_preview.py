"""What an undo or a redo would do now, so that a button can name it, and ask where it should."""

from msgspec import Struct

from statwright.service.ledger import Ledger, One, Session, name_of
from statwright.service.operation import PLAYERS, query
from statwright.service.past.history import id_of
from statwright.storage import changes
from statwright.storage import history as journal
from statwright.storage.author import Author, current_author
from statwright.storage.changes import Change
from statwright.storage.history import Step


class Prospect(Struct):
    step: Step
    # Whether whoever is asking took the step.
    mine: bool
    # The name of the character whose player took it, or nothing for the GM and the invited.
    player: str
    # The characters whom it would take out of the campaign, and bring back. Of very many, a few.
    removes: list[str]
    restores: list[str]


class Prospects(Struct):
    # The newest step in force, whoever took it.
    undo: Prospect | None
    # The newest that whoever is asking took, which may be the same one.
    own_undo: Prospect | None
    # What was last undone. A new change by whoever is asking ends this offer.
    redo: Prospect | None


class UndoPreview(Session):
    @query(admits=PLAYERS)
    def prospects(self, one: One | None = None) -> Prospects:
        """With a character, as `undo` and `redo` would go for their part of a step."""
        with self.reading() as ledger:
            tx, thing_id, asker = ledger.tx, id_of(ledger, one), current_author()
            own_step = journal.newest_by(tx, asker, thing_id)
            newest = changes.glimpse(tx, "applied", changes.last_applied(tx, thing_id), thing_id)
            undo = own_undo = _prospect(ledger, newest, thing_id)
            if not (undo and undo.mine):
                own_undo = _prospect(
                    ledger, changes.glimpse(tx, "step", own_step, thing_id), thing_id
                )
            last_undo = changes.last_undone(tx, thing_id)
            undone = (
                [] if own_step > last_undo else changes.glimpse(tx, "undone", last_undo, thing_id)
            )
            blocked = any(changes.obstacle(tx, change) for change in undone)
            return Prospects(
                undo, own_undo, None if blocked else _prospect(ledger, undone, thing_id)
            )


def _prospect(ledger: Ledger, wanted: list[Change], thing_id: int | None) -> Prospect | None:
    if not wanted:
        return None
    step = journal.step(ledger.tx, wanted[0].step, thing_id)
    seen = [c for c in wanted if c.kind == "character" and thing_id in (None, c.id)]
    came = [change.name for change in seen if change.old_key is None]
    went = [change.name for change in seen if change.new_key is None]
    removes, restores = (came, went) if wanted[0].undone is None else (went, came)
    mine = step.by.same_person(current_author())
    return Prospect(step, mine, _player(ledger, step.by, thing_id), removes, restores)


def _player(ledger: Ledger, by: Author, thing_id: int | None) -> str:
    if by.character is None:
        return ""
    thing = ledger.tx.get(by.character) if thing_id in (None, by.character) else None
    return name_of(thing) if thing else "another character"
