"""Gather from the journal what is needed to put the past into words."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from msgspec import UNSET, json

from statwright.storage import patch
from statwright.storage.author import current_author
from statwright.storage.database import Database
from statwright.views.explanation.plain.running_total import ValueChange
from statwright.views.history.step_kind import ChangedRecord, FieldEdit
from statwright.views.history.steps import StoredStep, cause, describe_step
from statwright.views.stored_events import read_events

MOST_TOUCHED = 12
_MOST_MOVES = 6


def sentence(db: Database, number: int, reader: int | None = None) -> str:
    """A step in words. With a `reader`, their own part, in which only the GM is told of others."""
    for_player = reader is not None and not current_author().is_gm
    step = _read_step(db, number, reader)
    if step.kind.exchange and reader is not None and not for_player:
        # Only the receiver's own change says who they were.
        step = _read_step(db, number, None)
    return describe_step(step, partial(_name, db, number), reader, for_player=for_player)


def quoted(db: Database, number: int) -> str:
    """A step as a message refers to it."""
    return f"“{sentence(db, number)}”"


def field_changes(db: Database, thing_id: int, path: tuple[str, ...]) -> list[ValueChange]:
    """The newest changes in force to one field of a character."""
    for_player = not current_author().is_gm
    rows = db.sql.execute(
        """SELECT step, patch FROM changes WHERE thing = ? AND undone IS NULL AND instr(patch, ?)
           ORDER BY step DESC LIMIT ?""",
        [thing_id, json.encode(path[:2]).decode().rstrip("]"), _MOST_MOVES],
    ).fetchall()
    return [
        ValueChange(
            cause(_read_step(db, step, thing_id), thing_id, path[1], for_player=for_player),
            old,
            new,
            partial(_inputs_before, db, thing_id, step),
        )
        for step, text in rows
        for old, new in _old_and_new(_edits(text), path)
    ]


def _inputs_before(db: Database, thing_id: int, number: int) -> dict[str, Any]:
    """Each input that has moved since just before a step, as it was then."""
    rows = db.sql.execute(
        "SELECT patch FROM changes WHERE thing = ? AND step >= ? AND undone IS NULL"
        " ORDER BY step DESC",
        [thing_id, number],
    )
    edits = (edit for (text,) in rows for edit in _edits(text))
    return {edit.path[-1]: edit.old for edit in edits if edit.path[:-1] == ("inputs",)}


def _old_and_new(edits: Iterable[FieldEdit], path: tuple[str, ...]) -> Iterable[list[Any]]:
    """The field may have come or gone with the element that holds it."""
    for edit in edits:
        if edit.path == path:
            yield [edit.old, edit.new]
        elif edit.path == path[:2]:
            yield [side and side.get(path[2]) for side in (edit.old, edit.new)]


def _read_step(db: Database, number: int, thing_id: int | None) -> StoredStep:
    kind, fields, events, actor, summary, count = db.sql.execute(
        "SELECT kind, fields, events, actor, summary, count FROM steps WHERE id = ?", [number]
    ).fetchone()
    rows = db.sql.execute(
        f"""SELECT thing, name, kind, patch FROM changes
            WHERE step = :step {"" if thing_id is None else "AND thing = :id"}
            ORDER BY thing LIMIT {MOST_TOUCHED}""",
        {"step": number, "id": thing_id},
    )
    touched = [ChangedRecord(id, name, what, _edits(text)) for id, name, what, text in rows]
    more = 0
    if thing_id is None and count > len(touched):
        played = "SELECT count(*) FROM changes WHERE step = ? AND kind IN ('character', 'creature')"
        more = db.value(played, number) - sum(each.is_character for each in touched)
    happened = read_events(json.decode(events or "[]"))
    return StoredStep(
        db.kind_of(kind), json.decode(fields), happened, touched, more, actor, summary
    )


def _edits(text: str | None) -> list[FieldEdit]:
    return [
        FieldEdit(each.path, *(None if side is UNSET else side for side in (each.old, each.new)))
        for each in patch.edits(text or "[]")
        if not isinstance(each, patch.Reordering)
    ]


def _name(db: Database, number: int, thing_id: int) -> str | None:
    """As it was at that step."""
    newest = "SELECT name FROM changes WHERE thing = ? AND step <= ? ORDER BY step DESC LIMIT 1"
    return db.value(newest, thing_id, number) or None
