"""Take an earlier step again with one more choice made in it: a reaction, or a follow-up.

The step is played from the campaign as it then stood, with its dice as they fell. Whatever comes
out otherwise takes the place of what came out before, unless that has changed since.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import structs

from statwright.character.state import State
from statwright.character.tape import Choice
from statwright.errors import RefusedError
from statwright.play.checks.result import CheckResult
from statwright.service.scenes import read_order
from statwright.service.session import Session
from statwright.service.transaction import Saved, Transaction
from statwright.storage import changes
from statwright.storage import history as journal
from statwright.storage.author import acting_as
from statwright.storage.database import Thing
from statwright.storage.timeline import ReplayDatabase, Timeline, same
from statwright.views.feed import FeedWriter
from statwright.views.report import Report, compare
from statwright.views.stored_events import Retaken, StoredEvent, read_events

_MOST_ROLLS = 2_000


class TooLateError(RefusedError):
    def __init__(self) -> None:
        super().__init__("It is too late to follow that up: play has moved on.")


class _Past(ReplayDatabase):
    """It keeps its rolls, so that those which are new can be logged."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.rolls: list[tuple[tuple[int | None, str, str, str], bool]] = []

    def log_roll(
        self, thing_id: int | None, name: str, text: str, detail: str, *, secret: bool = False
    ) -> None:
        self.rolls.append(((thing_id, name, text, detail), secret))
        self.mark()


class StepToRetake:
    def __init__(self, tx: Transaction, step: int) -> None:
        """`step` is the first taking or any later one."""
        self._tx, db = tx, tx.db
        if changes.find(db, "undone with", step):
            raise RefusedError("That roll was undone, so it cannot be followed up.")
        self.first = next((each.step for each in _retakings(journal.events_of(db, step))), step)
        later = journal.steps_with(db, self.first, "retaken")[::-1]
        again = {
            n: each for n, events in later for each in _retakings(events) if each.step == self.first
        }
        self._steps = [self.first, *again]
        self._choices = again[self._steps[-1]].choices if again else []
        self._recorded = journal.recording_of(db, self.first)

    @property
    def is_fresh(self) -> bool:
        """Whether it is recorded, and nobody whom it changed has changed since."""
        db = self._tx.db
        made = (each for step in self._steps for each in changes.find(db, "step", step))
        newest = (changes.last_on(db, each.id) for each in made if each.kind == "character")
        return bool(self._recorded) and all(each.step in self._steps for each in newest if each)

    def state_before(self, who: int) -> State:
        thing = Timeline(self._tx.db, self.first).original(who, self.first)
        return self._tx.open(thing or self._tx.thing(who)).character.state

    def take(self, session: Session, by: Saved, choice: Choice, seed: int | None) -> list[Report]:
        db, choices = self._tx.db, [*self._choices, choice]
        if not all(Timeline(db, self.first).original(who, self.first) for who in choice.on):
            raise RefusedError("Choose a target who was there at the time.", key="on")
        made = [each for step in self._steps for each in changes.find(db, "step", step)]
        timeline = Timeline(db, self.first)
        past, retold = self._play(session, timeline, made, choices, seed)
        if choice not in past.tape.made:
            raise RefusedError(past.tape.refusals.get(choice.name, "That would do nothing."))
        moved = self._store(past, timeline, {each.id: each for each in made})
        self._log_new_rolls(past)
        self._tell(past, choices, moved.values())
        if past.actor or by.id not in db.pending or len(db.pending) > 1:
            db.actor = by.id
        if not db.pending:
            db.touch(by.thing, by.character.name)
        return _with_changes(retold, moved)

    def _play(
        self,
        session: Session,
        timeline: Timeline,
        made: list[changes.JournalChange],
        choices: list[Choice],
        seed: int | None,
    ) -> tuple[_Past, list[Report]]:
        """As whoever took it first. `seed` is for any dice that are new."""
        db = self._tx.db
        if not (self._recorded and (last := journal.recording_of(db, self._steps[-1]))):
            raise TooLateError
        recording, author = self._recorded
        past = _Past(timeline, self.first, recording, [c for c in made if c.old_key is None])
        past.tape = db.tape.again(last[0].tape, choices)
        with acting_as(author):
            return past, _reports_in(session.replay(past, recording, seed=seed))

    def _tell(self, past: _Past, choices: list[Choice], moved: Iterable[Report]) -> None:
        """Its events are told again, but a turn begins only if it is now another's."""
        tx, db = self._tx, self._tx.db
        has_turned = any(each.kind == "fight" for each in db.pending.values())
        db.events += [each for each in past.events if has_turned or each["kind"] != "turnbegan"]
        tx.tell(Retaken(self.first, choices))
        if order := read_order(tx):
            told = read_events(db.events)
            tx.tell(*(each for each in FeedWriter(order).account([], moved) if each not in told))

    def _store(
        self, past: _Past, timeline: Timeline, made: dict[int, changes.JournalChange]
    ) -> dict[int, Report]:
        """Save what now comes out otherwise. Returns what that does to each character."""
        tx, db, reports = self._tx, self._tx.db, {}
        for id, change in (made | past.pending).items():
            before = timeline.original(id, self.first)
            earlier = timeline.original(id, made[id].step + 1) if id in made else before
            wanted = past.pending[id].new if id in past.pending else before
            if same(wanted, earlier):
                continue
            now = db.get(id)
            if not same(now, earlier) or (wanted and not now and db.find(wanted.kind, wanted.key)):
                raise TooLateError
            note = past.pending[id].note if id in past.pending else ""
            if now and wanted and now.kind == "character":
                reports[id] = compare(*(tx.open(each).character.state for each in (now, wanted)))
                reports[id].id, note = id, reports[id].brief(remarks=False)
            self._write(now, wanted, change.name, note)
        return reports

    def _write(self, now: Thing | None, wanted: Thing | None, name: str, note: str) -> None:
        db = self._tx.db
        if now and wanted:
            db.update(now, wanted.key, wanted.body, name, note)
        elif wanted:
            db.insert(wanted.kind, wanted.key, wanted.body, name, note, id=wanted.id)
        elif now:
            db.delete(now, name, note)

    def _log_new_rolls(self, past: _Past) -> None:
        db = self._tx.db
        logged = journal.rolls(db, None, _MOST_ROLLS, secrets=True)
        earlier = {(each.id, each.text) for each in logged if each.step in self._steps}
        for (who, name, text, detail), secret in past.rolls:
            if (who, text) not in earlier:
                db.log_roll(who, name, text, detail, secret=secret)


def _retakings(events: list[StoredEvent]) -> Iterator[Retaken]:
    return (each for each in events if type(each) is Retaken)


def _reports_in(answer: Any) -> list[Report]:
    """A check answers with its results, and all else that can be taken again with reports."""
    if not isinstance(answer, list):
        return answer.reports if answer else []

    def report(result: CheckResult) -> Report:
        bare, said = structs.replace(result, reactions=[]), result.consequences
        return Report(name=result.character, checks=[bare], said=said, offers=result.reactions)

    return list(map(report, answer))


def _with_changes(retold: list[Report], moved: dict[int, Report]) -> list[Report]:
    """Each one's story as it now goes, with how that leaves them beside how they just were."""
    changed = {each.name: each for each in moved.values()}
    story = ("said", "checks", "rolls", "story", "with_others", "offers")
    reports = [
        structs.replace(
            changed.pop(each.name, Report(name=each.name, id=each.id)),
            **{key: getattr(each, key) for key in story},
        )
        for each in retold
    ]
    return [each for each in (*reports, *changed.values()) if each.changed or each.is_news]
