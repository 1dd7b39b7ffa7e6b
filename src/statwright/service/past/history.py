"""Look back: the changes, the rolls, and how a number came about."""

from functools import partial

from statwright.language.values import fold
from statwright.service.ledger import Ledger, One, Session
from statwright.storage import history as journal
from statwright.storage import narration
from statwright.storage.history import LoggedRoll, Step
from statwright.storage.transaction import is_row_id
from statwright.views.explanation import explainer
from statwright.views.explanation.model import Explanation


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


def explain(session: Session, one: One, name: str) -> Explanation:
    """How a number came about. A running total, such as damage taken, is added up from history."""
    with session.reading() as ledger:
        saved = ledger.find(one)
        past = partial(narration.moves, ledger.tx, saved.id)
        return explainer.explain(saved.character.state, str(name), past)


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
