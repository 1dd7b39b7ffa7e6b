"""Refuse a step that would overwrite a change which its author has not seen."""

from collections.abc import Container

from statwright.errors import ConflictError
from statwright.service.request import current_request
from statwright.storage import patch
from statwright.storage.author import current_author
from statwright.storage.database import Database, Kind, Thing


def refuse_unseen(db: Database, guarded: Container[Kind], revision: int | None) -> None:
    """With a `revision`, any change since counts. Otherwise only one to the same fields does."""
    # One who has answered a question has been shown what they replace.
    seen = None if current_request().answers else current_request().seen
    # What one character does to another adds to whatever the other has.
    own = db.actor or current_author().character
    for _, name, _, old, new in db.pending.values() if db.overwrites else ():
        if not old or old.kind not in guarded or own not in (None, old.id):
            continue
        if revision is not None:
            is_stale = old.revision != revision
        elif seen is not None and seen >= db.step:
            # They saw a campaign that a backup has since replaced.
            is_stale = True
        else:
            is_stale = seen is not None and old.revision > seen and _collides(db, old, new, seen)
        if is_stale:
            name = name if old.kind == "character" else name[0].upper() + name[1:]
            raise ConflictError(f"{name} has changed since you looked. Check, and try again.")


def _collides(db: Database, old: Thing, new: Thing | None, seen: int) -> bool:
    """An undo or a redo may have moved any field, since it takes later steps again."""
    mine = new and patch.difference(old.body, new.body)
    unseen = db.sql.execute(
        "SELECT patch FROM changes WHERE thing = ? AND step > ?", [old.id, seen]
    ).fetchall()
    (reversed_since,) = db.sql.execute(
        "SELECT EXISTS (SELECT 1 FROM steps WHERE id > ? AND kind IN ('undo', 'redo'))", [seen]
    ).fetchone()
    return reversed_since or any(
        not (mine and theirs) or patch.overlap(mine, theirs) for (theirs,) in unseen
    )
