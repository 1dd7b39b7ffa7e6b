"""Undo and redo: take changes out or put them back, and bring each later step into line.

A later step that read anything which now differs is taken again from its recording. One that has
no recording has its patches applied as they are. Either way, its changes in the journal are
rewritten, so the journal always tells of a game that could have been played.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from msgspec import json

from statwright.character.tape import UnrecordedError
from statwright.errors import CampaignError, RefusedError, StatwrightError
from statwright.storage import changes
from statwright.storage.author import Author, acting_as
from statwright.storage.changes import JournalChange
from statwright.storage.database import Database, Kind, PendingChange, Thing
from statwright.storage.recording import Recording
from statwright.storage.timeline import ReplayDatabase, Timeline, apply_change, same

Replayer = Callable[[ReplayDatabase, Recording], None]
_RECORDING = json.Decoder(Recording)


@dataclass(slots=True)
class Revised:
    """One thing, before the reversal and after it."""

    id: int
    kind: Kind
    name: str
    source: Thing | None
    target: Thing | None
    # Whether the target is a mixture of fields that no step has ever judged.
    untried: bool = False


class _LaterStep(NamedTuple):
    number: int
    recording: Recording | None
    by: Author


class Rewrite:
    """One undo or redo. Raising inside the transaction is what takes it back."""

    def __init__(self, db: Database, wanted: list[JournalChange], replay: Replayer) -> None:
        self.db, self.forward, self._replay = db, wanted[0].undone is not None, replay
        ordered = sorted(wanted, key=lambda each: each.step)
        self.wanted = {step: list(own) for step, own in groupby(ordered, lambda each: each.step)}
        self._timeline = Timeline(db, ordered[0].step)
        self.differences: dict[int, Revised] = {}
        self._kinds: set[Kind] = set()
        # The later steps that now tell of other events, and why any had to be undone as well.
        self.retold: list[int] = []
        self.blocked: dict[int, str] = {}
        # Those that cannot be stored, since something else has their key.
        self.displaced: list[Revised] = []

    @property
    def steps(self) -> list[int]:
        return sorted({*self.wanted, *self.blocked})

    @property
    def verb(self) -> str:
        return "redo" if self.forward else "undo"

    @property
    def moved(self) -> list[Revised]:
        return [each for each in self.differences.values() if not same(each.source, each.target)]

    def run(self) -> None:
        if not changes.taken_since(self.db, last := max(self.wanted)):
            # A repeat that came to nothing goes with the newest step, or it would take its place.
            forget = "UPDATE steps SET recording = NULL WHERE id > ? AND NOT count"
            self.db.sql.execute(f"{forget} AND recording IS NOT NULL", [last])
        for step in self._steps():
            wanted = self.wanted.get(step.number, [])
            is_stale = self._is_stale(step) or (self.forward and wanted)
            self._mark_reversed(wanted, step.number)
            if is_stale and changes.is_in_force(self.db, step.number):
                self._update_step(step)
        self._store()
        self.db.mark()

    def _steps(self) -> Iterator[_LaterStep]:
        rows = self.db.sql.execute(
            """SELECT id, recording, by_role, by_character, by_link FROM steps
               WHERE id >= ? AND (count OR recording IS NOT NULL) ORDER BY id""",
            [min(self.wanted)],
        )
        for number, recording, *by in rows.fetchall():
            yield _LaterStep(number, recording and _RECORDING.decode(recording), Author(*by))

    def _is_stale(self, step: _LaterStep) -> bool:
        """Whether anything that it may have read now differs."""
        revised = self._timeline.revised.keys()
        if not (revised and step.recording):
            return bool(revised)
        reads = step.recording.reads
        return not (revised.isdisjoint(reads) and self._kinds.isdisjoint(reads))

    def _mark_reversed(self, wanted: list[JournalChange], number: int) -> None:
        """Mark changes as undone or redone. What is undone stays as it was before the step."""
        for change in wanted:
            self._timeline.revised[change.id] = self._track(change.id, change, number)
        forward = any(each.undone for each in wanted)
        marking = "undone = NULL, applied = ?" if forward else "undone = ?"
        self.db.sql.executemany(
            f"UPDATE changes SET {marking} WHERE step = ? AND thing = ?",
            ([self.db.step, number, each.id] for each in wanted),
        )

    def _track(self, id: int, change: JournalChange | PendingChange, number: int) -> Thing | None:
        """Enter a thing among the differences. Returns what it is before the step."""
        if id not in self.differences:
            now = self.db.get(id)
            self._kinds.add(change.kind)
            self.differences[id] = Revised(id, change.kind, change.name, now, now)
        return self._timeline.before(id, number)

    def _update_step(self, step: _LaterStep) -> None:
        rows = changes.of_step(self.db, step.number)
        in_force = [each for each in rows if not each.undone]
        try:
            if step.recording:
                self._take_again(step, step.recording, rows)
            else:
                self._reapply_patches(step.number, in_force)
        except CampaignError:
            raise
        except (StatwrightError, UnrecordedError) as error:
            # One that changed nothing then, and is refused now, has still changed nothing.
            if in_force:
                self.blocked[step.number] = str(error)
                self._mark_reversed(in_force, step.number)

    def _take_again(
        self, step: _LaterStep, recording: Recording, rows: list[JournalChange]
    ) -> None:
        number, old = step.number, {each.id: each for each in rows}
        past = ReplayDatabase(
            self._timeline, number, recording, [c for c in rows if c.old_key is None]
        )
        with acting_as(step.by):
            self._replay(past, recording)
        applied, kept = max((each.applied for each in rows), default=number), []
        for id, change in (old | past.pending).items():
            before = self._track(id, change, number)
            done = past.pending.get(id) or PendingChange(
                change.kind, change.name, "", before, before
            )
            stamps = (old[id].applied, old[id].undone) if id in old else (applied, None)
            if done.old or done.new:
                kept.append((id, done, *stamps))
            self._timeline.settle(id, number, before if stamps[1] else done.new)
        sql, events = self.db.sql, json.encode(past.events).decode() if past.events else None
        sql.execute("DELETE FROM changes WHERE step = ?", [number])
        self.db.save_changes(number, kept)
        retell = "UPDATE steps SET events = ?1 WHERE id = ?2 AND events IS NOT ?1"
        self.retold += [number] * sql.execute(retell, [events, number]).rowcount
        recording.reads |= past.what_was_read()
        sql.execute(
            "UPDATE steps SET count = ?, recording = ? WHERE id = ?",
            [len(kept), json.encode(recording).decode(), number],
        )

    def _reapply_patches(self, number: int, in_force: list[JournalChange]) -> None:
        """Its patches must find the fields as they did. The fight's fields all go together."""
        results = []
        for change in (each for each in in_force if each.id in self._timeline.revised):
            before = self._timeline.before(change.id, number)
            untried = not same(before, self._timeline.original(change.id, number))
            with suppress(ValueError):
                whole = change.patch is None and same(
                    before, apply_change(None, change, forward=False)
                )
                if whole or (change.patch and not (untried and change.kind == "fight")):
                    results.append((change.id, apply_change(before, change, forward=True), untried))
                    continue
            raise RefusedError(f"It went by what {change.name} was then.")
        for id, after, untried in results:
            self.differences[id].untried |= untried
            self._timeline.settle(id, number, after)

    def _store(self) -> None:
        sql, revised = self.db.sql, self._timeline.revised
        moved = [each for each in self.differences.values() if each.id in revised]
        sql.executemany("DELETE FROM things WHERE id = ?", ([each.id] for each in moved))
        insert = "INSERT OR IGNORE INTO things VALUES (?, ?, ?, ?, ?)"
        for each in moved:
            target = revised[each.id]
            each.target = target and target._replace(revision=self.db.step)
            if each.target and not sql.execute(insert, each.target).rowcount:
                self.displaced.append(each)
