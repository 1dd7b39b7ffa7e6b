"""Undo and redo: apply changes backwards or forwards, and keep track of what they moved."""

from collections.abc import Iterable
from dataclasses import dataclass

from statwright.errors import CampaignError, ConflictError
from statwright.storage import changes, patch
from statwright.storage.changes import Change
from statwright.storage.narration import quoted
from statwright.storage.transaction import Kind, Thing, Transaction


@dataclass(slots=True)
class Move:
    """One thing going from what it was before the reversal to what it is after."""

    id: int
    kind: Kind
    name: str
    source: Thing | None
    target: Thing | None
    # Whether the target is a mixture of fields that the thing has never had before.
    untried: bool = False


class Rewind:
    """One undo or redo. Raising inside the transaction is what takes it back."""

    def __init__(self, tx: Transaction, *, forward: bool) -> None:
        self.tx, self.forward = tx, forward
        self.moves: dict[int, Move] = {}
        # The number of each step reversed, in order.
        self.steps: dict[int, None] = {}
        # Those that cannot be stored, since something else has their key.
        self.displaced: list[Move] = []

    def take(self, wanted: list[Change]) -> None:
        """Reverse these, or refuse if another change to the same field stands in the way."""
        for change in sorted(wanted, key=lambda each: each.step, reverse=not self.forward):
            if other := changes.obstacle(self.tx, change):
                undone = "the undoing of " if other.undone else ""
                culprit = undone + quoted(self.tx, other.step)
                raise self.refusal(change, f"{culprit} has changed {change.name} since.")
            self._reverse(change)
        self._store({change.id for change in wanted})

    def take_through(self, step: int) -> None:
        """Undo a step, and before it each later one that stands in its way."""
        waiting = [step]
        while waiting:
            wanted = changes.find(self.tx, "step", waiting[-1])
            if other := next(filter(None, (changes.obstacle(self.tx, c) for c in wanted)), None):
                waiting.append(other.step)
            else:
                self.take(wanted)
                waiting.pop()

    def refusal(self, change: Change, reason: str) -> ConflictError:
        verb = "redone" if self.forward else "undone"
        return ConflictError(f"{quoted(self.tx, change.step)} cannot be {verb}: {reason}")

    def _reverse(self, change: Change) -> None:
        tx = self.tx
        if (move := self.moves.get(change.id)) is None:
            now = tx.get(change.id)
            move = self.moves[change.id] = Move(change.id, change.kind, change.name, now, now)
        move.target = self._other_side(move.target, change)
        move.untried = bool(change.patch) and (move.untried or not changes.is_in_turn(tx, change))
        marking = "undone = NULL, applied = ?" if self.forward else "undone = ?"
        tx.sql.execute(
            f"UPDATE changes SET {marking} WHERE step = ? AND thing = ?",
            [tx.step, change.step, change.id],
        )
        self.steps[change.step] = None
        tx.mark()

    def _other_side(self, now: Thing | None, change: Change) -> Thing | None:
        key = change.new_key if self.forward else change.old_key
        body = change.new_body if self.forward else change.old_body
        if change.patch:
            try:
                body = patch.applied(now.body if now else "", change.patch, forward=self.forward)
            except ValueError:
                raise CampaignError(
                    f"{change.name} is not as step {change.step} left it, so the campaign is"
                    " damaged. Go back to a backup."
                ) from None
            if now and change.old_key == change.new_key:
                key = now.key
        if key is None or body is None:
            return None
        return Thing(change.id, change.kind, key, self.tx.step, body)

    def _store(self, ids: Iterable[int]) -> None:
        moves = {id: self.moves[id] for id in ids} | {move.id: move for move in self.displaced}
        sql, self.displaced = self.tx.sql, []
        sql.executemany("DELETE FROM things WHERE id = ?", ([id] for id in moves))
        insert = "INSERT OR IGNORE INTO things VALUES (?, ?, ?, ?, ?)"
        for move in moves.values():
            if move.target and not sql.execute(insert, move.target).rowcount:
                self.displaced.append(move)
