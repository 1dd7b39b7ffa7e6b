"""Undo and redo: put back the snapshots on one side of a step."""

from typing import NamedTuple

from statwright.campaign.history import last_step
from statwright.campaign.transaction import Kind, Thing, Transaction
from statwright.errors import ConflictError, RefusedError

_CHANGES = """SELECT step, summary, thing, kind, name, undone, old_key, old_body, new_key, new_body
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
    """Reverse a step, by default the newest; with a thing, only its part."""
    if step is None:
        newest = "SELECT step FROM changes WHERE undone IS NULL ORDER BY step DESC LIMIT 1"
        row = tx.sql.execute(newest).fetchone() if thing_id is None else last_step(tx, thing_id)
        if not (row and row[0]):
            raise RefusedError("There is nothing to undo.")
        step = row[0]
    moves = _moves(tx, "step = ? AND undone IS NULL", min(max(step, 0), 2**62), forward=False)
    if not (moves := _part(tx, moves, thing_id)):
        raise RefusedError(f"Step {step} has no change to undo. See the history for those that do.")
    _apply(tx, moves, "undone", undone=tx.step)
    return moves


def redo(tx: Transaction, thing_id: int | None = None) -> list[Move]:
    """Put back what the newest undo took away; with a thing, only its part."""
    mine = "" if thing_id is None else "AND thing = :thing"
    newest = f"SELECT max(undone) FROM changes WHERE undone IS NOT NULL {mine}"
    batch = tx.sql.execute(newest, {"thing": thing_id}).fetchone()[0]
    if batch is None:
        raise RefusedError("There is nothing to redo.")
    moves = _part(tx, _moves(tx, "undone = ?", batch, forward=True), thing_id)
    _apply(tx, moves, "redone", undone=None)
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
            for key, body in (row[6:8], row[8:10])
        )
        source, target = (old, new) if forward else (new, old)
        moves.append(Move(step, summary, thing_id, kind, name, source, target))
    return moves


def _part(tx: Transaction, moves: list[Move], thing_id: int | None) -> list[Move]:
    if thing_id is None:
        return moves
    own = [move for move in moves if move.id == thing_id]
    alone = sum(move.kind == "character" for move in moves) == 1
    if own and alone and not (own[0].source and own[0].target):
        # One who comes or goes takes their place in groups and the fight with them.
        own += [m for m in moves if m.kind in ("group", "fight") and _is_current(tx, m)]
    return own


def _is_current(tx: Transaction, move: Move) -> bool:
    now = tx.get(move.id)
    unchanged = (now and now.body) == (move.source and move.source.body)
    return unchanged and last_step(tx, move.id)[0] <= move.step


def _apply(tx: Transaction, moves: list[Move], verb: str, undone: int | None) -> None:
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
        "UPDATE changes SET undone = ? WHERE step = ? AND thing = ?",
        ([undone, move.step, move.id] for move in moves),
    )
    tx.mark()
