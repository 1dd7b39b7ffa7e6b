"""A change is what one step did to one thing. Find them in the journal."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, TypeAlias

from statwright.storage.database import Database, Kind, clamp_for_sqlite

_CHANGES = """SELECT step, thing, changes.kind, name, applied, undone,
              old_key, new_key, old_body, new_body, patch FROM changes JOIN steps ON id = step"""

_FEW = 50

# Changes in force, by their step or by the step or redo that applied them. Changes undone, by their
# undo or by the step of any one of them.
How: TypeAlias = Literal["step", "applied", "undone", "undone with"]
_WHERE: dict[How, str] = {
    "step": "step = ? AND undone IS NULL",
    "applied": "applied = ? AND undone IS NULL",
    "undone": "undone = ?",
    "undone with": "undone IN (SELECT undone FROM changes WHERE step = ?)",
}


class JournalChange(NamedTuple):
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


def last_applied(db: Database, thing_id: int | None) -> int:
    """The newest step or redo that has something in force, or in force on a thing; else 0."""
    return _newest(db, "applied", "undone IS NULL", thing_id)


def last_undone(db: Database, thing_id: int | None) -> int:
    """The newest undo that has something still undone, or undone of a thing; else 0."""
    return _newest(db, "undone", "undone IS NOT NULL", thing_id)


def find(db: Database, how: How, number: int) -> list[JournalChange]:
    return _where(db, _WHERE[how], clamp_for_sqlite(number))


def of_kind(db: Database, how: How, number: int, kind: str) -> list[JournalChange]:
    """Those that `find` gives, to things of this kind."""
    return _where(db, f"{_WHERE[how]} AND changes.kind = ?", number, kind)


def first_few(db: Database, how: How, number: int, thing_id: int | None) -> list[JournalChange]:
    """The thing's own among those that `find` gives or else a few, at the same cost for any."""
    own = _where(db, f"{_WHERE[how]} AND thing = ?", number, thing_id) if thing_id else []
    return own or _where(db, f"{_WHERE[how]} LIMIT {_FEW}", number)


def of_step(db: Database, number: int) -> list[JournalChange]:
    """In force or not."""
    return _where(db, "step = ?", number)


def is_in_force(db: Database, number: int) -> bool:
    """A step that changed nothing has nothing to undo, and so always is."""
    found = "SELECT count(*) = 0 OR count(undone) < count(*) FROM changes WHERE step = ?"
    return bool(db.value(found, number))


def chain(db: Database, thing_id: int, start: int) -> list[JournalChange]:
    """The changes in force to a thing from this step on, the oldest first."""
    where = "thing = ? AND step >= ? AND step < ? AND undone IS NULL"
    return _where(db, where, thing_id, start, db.horizon)[::-1]


def last_on(db: Database, thing_id: int, *, of_key: bool = False) -> JournalChange | None:
    """The newest change in force on a thing, or the newest that gave it its key."""
    where = "thing = ? AND step < ? AND undone IS NULL" + " AND old_key IS NOT new_key" * of_key
    return next(_iterate_where(db, where, thing_id, db.horizon), None)


def rekeyed_since(db: Database, kind: Kind, key: str | None, start: int) -> list[int]:
    """The things that have come, gone or been renamed since, from or to this key or any."""
    rows = db.sql.execute(
        """SELECT thing FROM changes WHERE old_key IS NOT new_key AND kind = ?1 AND step >= ?3
           AND (?2 IS NULL OR ?2 IN (old_key, new_key))""",
        [kind, key, start],
    )
    return [id for (id,) in rows]


def changes_fight_or_names(db: Database, number: int) -> bool:
    """Whether this step changed the fight or the table, or made, removed or renamed anything."""
    where = "step = ? AND (changes.kind IN ('fight', 'tallies') OR old_key IS NOT new_key)"
    return next(_iterate_where(db, where, number), None) is not None


def taken_since(db: Database, number: int) -> JournalChange | None:
    """A change in force from a step after this one."""
    return next(_iterate_where(db, "step > ? AND undone IS NULL", number), None)


def _newest(db: Database, column: str, where: str, thing_id: int | None) -> int:
    mine = "" if thing_id is None else "AND thing = :id"
    newest = f"SELECT max({column}) FROM changes WHERE {where} {mine}"
    return db.sql.execute(newest, {"id": thing_id}).fetchone()[0] or 0


def _where(db: Database, where: str, *values: int | str) -> list[JournalChange]:
    """The newest step first, and in each the oldest thing."""
    found = map(JournalChange._make, db.sql.execute(f"{_CHANGES} WHERE {where}", values))
    return sorted(found, key=lambda change: (-change.step, change.id))


def _iterate_where(db: Database, where: str, *values: Any) -> Iterator[JournalChange]:
    """The newest first, read as far as they are wanted."""
    rows = db.sql.execute(f"{_CHANGES} WHERE {where} ORDER BY step DESC", values)
    try:
        yield from map(JournalChange._make, rows)
    finally:
        rows.close()
