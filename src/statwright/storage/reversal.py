"""Undo and redo: put back the snapshots on one side of a step."""

from typing import NamedTuple

from statwright.errors import ConflictError, RefusedError
from statwright.storage.history import last_step
from statwright.storage.transaction import Kind, Thing, Transaction

_CHANGES = """SELECT step, summary, thing, kind, name, old_key, old_body, new_key, new_body
              FROM changes JOIN steps ON id = step"""


class Move(NamedTuple):
    """One thing going from what it is now to what it was, or was going to be."""

    step: int
    summary: str
    id: int
    kind: Kind
    name: str
    source: Thing | None
    target: Thing | None


def undo(tx: Transaction, thing_id: int | None = None, step: int | None = None) -> list[Move]:
    """Reverse a step, by default the last one done or redone; with a thing, only its part."""
    if step is None and thing_id is None:
        newest = "SELECT max(applied) FROM changes WHERE undone IS NULL"
        where, number = "applied", tx.sql.execute(newest).fetchone()[0] or 0
    else:
        where, number = "step", last_step(tx, thing_id or 0)[0] if step is None else step
    in_force = _moves(
        tx, f"{where} = ? AND undone IS NULL", min(max(number, 0), 2**62), forward=False
    )
    if not (moves := _part(tx, in_force, thing_id)):
        if step is None:
            raise RefusedError("There is nothing to undo.")
        raise RefusedError(f"Step {step} has no change to undo. See the history for those that do.")
    _apply(tx, moves, "undone", "undone = :now")
    return moves


def redo(tx: Transaction, thing_id: int | None = None) -> list[Move]:
    """Put back what the newest undo took away, unless anything has changed since.

    With a thing, only its part is put back, and only its own changes stand in the way.
    """
    mine = "" if thing_id is None else "AND thing = :thing"
    newest = f"SELECT max(undone) FROM changes WHERE undone IS NOT NULL {mine}"
    batch = tx.sql.execute(newest, {"thing": thing_id}).fetchone()[0]
    if batch is None:
        raise RefusedError("There is nothing to redo.")
    moves = _part(tx, _moves(tx, "undone = ?", batch, forward=True), thing_id)
    later = "SELECT thing FROM changes WHERE step > ? AND undone IS NULL ORDER BY step DESC"
    if thing_id is None and (row := tx.sql.execute(later, [batch]).fetchone()):
        raise blocked(moves[0], "redone", tx, row[0], "has been taken since it was undone")
    _apply(tx, moves, "redone", "undone = NULL, applied = :now")
    return moves


def blocked(move: Move, verb: str, tx: Transaction, by: int, why: str) -> ConflictError:
    """The refusal for a move that the newest step on the thing `by` stands in the way of."""
    step, summary = last_step(tx, by)
    culprit = f"step {step} ({summary})" if step else "an undo"
    return ConflictError(f"Step {move.step} ({move.summary}) cannot be {verb}: {culprit} {why}.")


def _moves(tx: Transaction, where: str, value: int, *, forward: bool) -> list[Move]:
    moves = []
    for row in tx.sql.execute(f"{_CHANGES} WHERE {where} ORDER BY thing", [value]):
        step, summary, thing_id, kind, name = row[:5]
        old, new = (
            None if body is None else Thing(thing_id, kind, key, tx.step, body)
            for key, body in (row[5:7], row[7:9])
        )
        source, target = (old, new) if forward else (new, old)
        moves.append(Move(step, summary, thing_id, kind, name, source, target))
    return moves


def _part(tx: Transaction, moves: list[Move], thing_id: int | None) -> list[Move]:
    if thing_id is None:
        return moves
    own = [move for move in moves if move.id == thing_id]
    passing = [m for m in moves if m.kind == "character" and not (m.source and m.target)]
    if own and passing == own:
        # The rest of the step followed from their coming or going, such as a place in the fight.
        rest = [move for move in moves if move.id != thing_id and move.kind != "ruleset"]
        own += [move for move in rest if _is_current(tx, move)]
    return own


def left_in_force(tx: Transaction, step: int) -> list[str]:
    """The names of the groups, or the fight, that the step changed and that stay changed."""
    rows = tx.sql.execute(
        "SELECT name FROM changes WHERE step = ? AND undone IS NULL AND kind IN ('group', 'fight')",
        [step],
    )
    return [name for (name,) in rows]


def _is_current(tx: Transaction, move: Move) -> bool:
    now = tx.get(move.id)
    unchanged = (now and now.body) == (move.source and move.source.body)
    return unchanged and last_step(tx, move.id)[0] <= move.step


def _apply(tx: Transaction, moves: list[Move], verb: str, marking: str) -> None:
    for move in moves:
        if not _is_current(tx, move):
            raise blocked(move, verb, tx, move.id, f"has changed {move.name} since")
    tx.sql.executemany("DELETE FROM things WHERE id = ?", ([move.id] for move in moves))
    for move in moves:
        if move.target:
            if holder := tx.find(move.kind, move.target.key):
                raise blocked(move, verb, tx, holder.id, f"has taken the place of {move.name}")
            tx.sql.execute("INSERT INTO things VALUES (?, ?, ?, ?, ?)", move.target)
    tx.sql.executemany(
        f"UPDATE changes SET {marking} WHERE step = :step AND thing = :thing",
        ({"now": tx.step, "step": move.step, "thing": move.id} for move in moves),
    )
    tx.mark()
