"""Look back: the changes, and the rolls."""

from statwright.language.values import fold
from statwright.service.ledger import Ledger, One, Session
from statwright.storage import history as journal
from statwright.storage.history import LoggedRoll, Step
from statwright.storage.transaction import is_row_id


def sequence(session: Session) -> int:
    """A number that every commit advances, by whatever process."""
    with session.reading() as ledger:
        return ledger.tx.sequence()


def history(
    session: Session, one: One | None = None, limit: int = 50, before: int | None = None
) -> list[Step]:
    """Changes, newest first; with a character, only their part of each."""
    with session.reading() as ledger:
        return journal.steps(ledger.tx, id_of(ledger, one), limit, before)


def log(
    session: Session, one: One | None = None, limit: int = 50, *, secrets: bool = True
) -> list[LoggedRoll]:
    """Checks and rolls, newest first. Without `secrets`, only those that players may see."""
    with session.reading() as ledger:
        return journal.rolls(ledger.tx, id_of(ledger, one), limit, secrets=secrets)


def id_of(ledger: Ledger, one: One | None) -> int | None:
    """A character who has been removed still has a history."""
    if one is None:
        return None
    if isinstance(one, int):
        known = one if is_row_id(one) else None
    elif thing := ledger.tx.find("character", fold(one)):
        known = thing.id
    else:
        known = journal.last_known_as(ledger.tx, "character", fold(one))
    # With no such character, past or present, looking it up raises the usual error.
    return known or ledger.thing(one).id
