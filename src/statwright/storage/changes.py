"""A change is what one step did to one thing. Find them, and what stands in their way.

On any one field, the changes in force form a stack in the order of their steps. Undo takes only
from the top of it, and redo puts back only onto the same top, so a patch always finds what it left.
"""

from collections.abc import Iterator
from itertools import chain
from typing import Any, Literal, NamedTuple, TypeAlias

from statwright.storage.history import bounded
from statwright.storage.patch import overlap
from statwright.storage.transaction import Kind, Transaction

_CHANGES = """SELECT step, thing, changes.kind, name, applied, undone,
              old_key, new_key, old_body, new_body, patch FROM changes JOIN steps ON id = step"""

_GLIMPSED = 50

# Changes in force, by their step or by the step or redo that applied them. Changes undone, by their
# undo or by the step of any one of them.
How: TypeAlias = Literal["step", "applied", "undone", "undone with"]
_WHERE: dict[How, str] = {
    "step": "step = ? AND undone IS NULL",
    "applied": "applied = ? AND undone IS NULL",
    "undone": "undone = ?",
    "undone with": "undone IN (SELECT undone FROM changes WHERE step = ?)",
}


class Change(NamedTuple):
    step: int
    id: int
    kind: Kind
    name: str
    # The step or the redo that last put it in force, and the undo that has taken it out.
    applied: int
    undone: int | None
    # A key is None on a side where the thing did not exist.
    old_key: str | None
    new_key: str | None
    # Either whole bodies or a patch.
    old_body: str | None
    new_body: str | None
    patch: str | None

    def overlaps(self, other: "Change") -> bool:
        """The fight counts as one field, since its order, turn and round go together."""
        if self.patch is None or other.patch is None or self.kind == "fight":
            return True
        return overlap(self.patch, other.patch)


def last_applied(tx: Transaction, thing_id: int | None) -> int:
    """The newest step or redo that has something in force, or in force on a thing; else 0."""
    return _newest(tx, "applied", "undone IS NULL", thing_id)


def last_undone(tx: Transaction, thing_id: int | None) -> int:
    """The newest undo that has something still undone, or undone of a thing; else 0."""
    return _newest(tx, "undone", "undone IS NOT NULL", thing_id)


def find(tx: Transaction, how: How, number: int) -> list[Change]:
    return _where(tx, _WHERE[how], bounded(number))


def of_kind(tx: Transaction, how: How, number: int, kind: str) -> list[Change]:
    """Those that `find` gives, to things of this kind."""
    return _where(tx, f"{_WHERE[how]} AND changes.kind = ?", number, kind)


def glimpse(tx: Transaction, how: How, number: int, thing_id: int | None) -> list[Change]:
    """The thing's own among those that `find` gives or else a few, at the same cost for any."""
    own = _where(tx, f"{_WHERE[how]} AND thing = ?", number, thing_id) if thing_id else []
    return own or _where(tx, f"{_WHERE[how]} LIMIT {_GLIMPSED}", number)


def moves_a_key(tx: Transaction, number: int) -> bool:
    """Whether in this step a character came, went or was renamed."""
    where = "step = ? AND changes.kind = 'character' AND old_key IS NOT new_key"
    return next(_on(tx, where, number), None) is not None


def last_on(tx: Transaction, thing_id: int) -> Change | None:
    """The newest change in force on a thing."""
    return next(_on(tx, "thing = ? AND undone IS NULL", thing_id), None)


def taken_since(tx: Transaction, number: int) -> Change | None:
    """A change in force from a step after this one."""
    return next(_on(tx, "step > ? AND undone IS NULL", number), None)


def obstacle(tx: Transaction, change: Change) -> Change | None:
    """The newest change to the same field that prevents this one's undoing, or its redoing."""
    moment = change.undone or change.step
    others = _on(tx, "thing = ? AND step > ? AND undone IS NULL", change.id, moment)
    if change.undone:
        others = chain(others, _where(tx, "thing = ? AND undone > ?", change.id, moment))
    return next(filter(change.overlaps, others), None)


def is_in_turn(tx: Transaction, change: Change) -> bool:
    """Whether to reverse it brings the thing back to a state that it has really been in."""
    moment = change.undone or change.applied
    done_since = "undone IS NULL AND applied > :moment"
    if change.undone:
        # What was undone after it, and redone before it, is as it was.
        done_since += " AND step > :moment"
    undone_beneath = "undone > :moment AND (step < :step OR applied < :applied)"
    (found,) = tx.sql.execute(
        f"""SELECT EXISTS (SELECT 1 FROM changes WHERE thing = :id AND {done_since})
            OR EXISTS (SELECT 1 FROM changes WHERE thing = :id AND {undone_beneath})""",
        {"id": change.id, "step": change.step, "applied": change.applied, "moment": moment},
    ).fetchone()
    return not found


def _newest(tx: Transaction, column: str, where: str, thing_id: int | None) -> int:
    mine = "" if thing_id is None else "AND thing = :id"
    newest = f"SELECT max({column}) FROM changes WHERE {where} {mine}"
    return tx.sql.execute(newest, {"id": thing_id}).fetchone()[0] or 0


def _where(tx: Transaction, where: str, *values: int | str) -> list[Change]:
    """The newest step first, and in each the oldest thing."""
    found = map(Change._make, tx.sql.execute(f"{_CHANGES} WHERE {where}", values))
    return sorted(found, key=lambda change: (-change.step, change.id))


def _on(tx: Transaction, where: str, *values: Any) -> Iterator[Change]:
    """The newest first, read as far as they are wanted."""
    rows = tx.sql.execute(f"{_CHANGES} WHERE {where} ORDER BY step DESC", values)
    try:
        yield from map(Change._make, rows)
    finally:
        rows.close()
