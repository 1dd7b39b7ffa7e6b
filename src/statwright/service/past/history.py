"""Look back: the changes, the rolls, and how a number came about."""

from functools import partial
from typing import Annotated

from statwright.language.values import fold
from statwright.service.operation import PLAYERS, query
from statwright.service.parameters import LOCAL, One, Param, RowLimit
from statwright.service.session import Session
from statwright.service.transaction import Transaction
from statwright.storage import history as journal
from statwright.storage import narration
from statwright.storage.database import is_row_id
from statwright.storage.history import LoggedRoll, Step
from statwright.views.explanation import explainer
from statwright.views.explanation.model import Explanation


class History(Session):
    def sequence(self) -> int:
        """A number that every commit advances, by whatever process."""
        with self.reading() as tx:
            return tx.db.sequence()

    @query("GET /history", admits=PLAYERS)
    def history(
        self,
        one: One | None = None,
        limit: RowLimit = 50,
        before: Annotated[
            int | None, Param(about="Only steps older than this one.", least=1)
        ] = None,
    ) -> list[Step]:
        """Changes, newest first; with a character, only their part of each."""
        with self.reading() as tx:
            return journal.steps(tx.db, id_of(tx, one), limit, before)

    @query("GET /log", admits=PLAYERS)
    def log(
        self,
        one: One | None = None,
        limit: RowLimit = 50,
        *,
        secrets: Annotated[bool, LOCAL] = True,
    ) -> list[LoggedRoll]:
        """Checks and rolls, newest first. Without `secrets`, only those that players may see."""
        with self.reading() as tx:
            return journal.rolls(tx.db, id_of(tx, one), limit, secrets=secrets)

    @query("GET /characters/{one}/explanation", admits=PLAYERS)
    def explain(self, one: One, name: Annotated[str, Param("key")]) -> Explanation:
        """How a number came about. A running total, such as damage, is added up from history."""
        with self.reading() as tx:
            saved = tx.find(one)
            past = partial(narration.field_changes, tx.db, saved.id)
            return explainer.explain(saved.character.state, str(name), past)


def id_of(tx: Transaction, one: One | None) -> int | None:
    """A character who has been removed still has a history."""
    if one is None:
        return None
    if isinstance(one, int):
        known = one if is_row_id(one) else None
    elif thing := tx.db.find("character", fold(one)):
        known = thing.id
    else:
        known = journal.last_known_as(tx.db, "character", fold(one))
    # With no such character, past or present, looking it up raises the usual error.
    return known or tx.thing(one).id
