"""The campaign at each step since an earlier one: as it was, and as it is being revised.

The changes in force to one thing form a chain, in the order of their steps. So what it was at any
step is found by going back along that from what it is now.
"""

from collections import deque
from collections.abc import Iterator

from statwright.character.tape import Tape
from statwright.errors import CampaignError
from statwright.storage import changes, patch
from statwright.storage.changes import JournalChange
from statwright.storage.database import Database, Kind, NamedThing, Thing
from statwright.storage.recording import Recording


class Timeline:
    """It is read forwards: no step may be asked about after a later one."""

    def __init__(self, db: Database, start: int) -> None:
        self.db, self._start = db, start
        # Each thing that now differs from what it was at the step in hand. None is one not there.
        self.revised: dict[int, Thing | None] = {}
        self._chains: dict[int, tuple[Thing | None, deque[JournalChange]]] = {}

    def original(self, thing_id: int, step: int) -> Thing | None:
        """As it was just before the step. Ask once before any of its changes is rewritten."""
        thing, ahead = self._chains.get(thing_id) or self._rewound(thing_id)
        while ahead and ahead[0].step < step:
            thing = apply_change(thing, ahead.popleft(), forward=True)
        self._chains[thing_id] = thing, ahead
        return thing

    def before(self, thing_id: int, step: int) -> Thing | None:
        original = self.original(thing_id, step)
        return self.revised.get(thing_id, original)

    def settle(self, thing_id: int, step: int, after: Thing | None) -> None:
        """What the step now leaves. If that is what it left before, nothing more depends on it."""
        # One who has gone may yet be restored, as they last were.
        if same(after, self.original(thing_id, step + 1)) and after:
            self.revised.pop(thing_id, None)
        else:
            self.revised[thing_id] = after

    def ids_that_had_key(self, kind: Kind, key: str | None) -> set[int]:
        """Those that may have had this key, or any, though they do not have it now."""
        revised = (each for each in self.revised.values() if each and each.kind == kind)
        found = changes.rekeyed_since(self.db, kind, key, self._start)
        return {*found, *(each.id for each in revised if key in (None, each.key))}

    def _rewound(self, thing_id: int) -> tuple[Thing | None, deque[JournalChange]]:
        thing, chain = self.db.get(thing_id), changes.chain(self.db, thing_id, self._start)
        for change in reversed(chain):
            try:
                thing = apply_change(thing, change, forward=False)
            except ValueError:
                raise CampaignError(
                    f"{change.name} is not as step {change.step} left it, so the campaign is"
                    " damaged. Go back to a backup."
                ) from None
        return thing, deque(chain)


def apply_change(thing: Thing | None, change: JournalChange, *, forward: bool) -> Thing | None:
    """The thing on the other side of a change. Raises ValueError if a patch does not fit it."""
    key = change.new_key if forward else change.old_key
    body = change.new_body if forward else change.old_body
    if change.patch:
        body = patch.applied(thing.body if thing else "", change.patch, forward=forward)
        key = thing.key if thing and change.old_key == change.new_key else key
    return None if key is None or body is None else Thing(change.id, change.kind, key, 0, body)


def same(one: Thing | None, other: Thing | None) -> bool:
    if not (one and other):
        return one is other
    return one.key == other.key and (
        one.body == other.body or patch.difference(one.body, other.body) == patch.NOTHING
    )


class ReplayDatabase(Database):
    """A step that is being taken again. It reads the timeline, and writes only to `pending`."""

    def __init__(
        self, timeline: Timeline, step: int, recording: Recording, made: list[JournalChange]
    ) -> None:
        """What it makes takes the ids of what it `made` the first time."""
        super().__init__(timeline.db.sql)
        self.step, self.horizon, self.kinds = step, step, timeline.db.kinds
        self.names, self.tape = dict(recording.names), Tape(recording.tape)
        self._timeline, self._made = timeline, made

    def _get(self, thing_id: int) -> Thing | None:
        written = self.pending.get(thing_id)
        return written.new if written else self._timeline.before(thing_id, self.step)

    def _find(self, kind: Kind, key: str) -> Thing | None:
        found = self._among(kind, key, [now.id] if (now := super()._find(kind, key)) else [])
        return next((each for each in found if each.key == key), None)

    def _every(self, kind: Kind) -> Iterator[Thing]:
        return self._among(kind, None, [each.id for each in super()._every(kind)])

    def keys(self, kind: Kind) -> dict[str, int]:
        return {each.key: each.id for each in self.every(kind)}

    def listings(self, kind: Kind = "character") -> list[NamedThing]:
        return [each for each in super().listings(kind) if self._get(each.id)]

    def _among(self, kind: Kind, key: str | None, ids: list[int]) -> Iterator[Thing]:
        things = map(
            self._get, sorted({*ids, *self.pending, *self._timeline.ids_that_had_key(kind, key)})
        )
        return (each for each in things if each and each.kind == kind)

    def _put(self, thing: Thing) -> int:
        if thing.id:
            return thing.id
        alike = [each for each in self._made if each.kind == thing.kind]
        alike.sort(key=lambda each: each.new_key != thing.key)
        if alike:
            self._made.remove(alike[0])
            return alike[0].id
        next_id = "UPDATE sqlite_sequence SET seq = seq + 1 WHERE name = 'things' RETURNING seq"
        return int(self.sql.execute(next_id).fetchall()[0][0])

    def _remove(self, thing: Thing) -> None:
        """It is in `pending`."""

    def log_roll(
        self, thing_id: int | None, name: str, text: str, detail: str, *, secret: bool = False
    ) -> None:
        """The log keeps each roll as it was first made."""
        self.mark()
