"""Read the journal and the log of rolls."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

from msgspec import Struct, json

from statwright.phrases import upper_first
from statwright.play.events import Opposed
from statwright.storage.author import Author, current_author
from statwright.storage.database import LAST_STEP, Database, Kind, clamp_for_sqlite, valid_unicode
from statwright.storage.narration import MOST_TOUCHED, sentence
from statwright.storage.recording import Recording
from statwright.views.stored_events import StoredEvent, Told, read_events

_STEP = "id, at, summary, steps.kind, fields, events, actor, by_role, by_character, by_link, count"
_ALL_UNDONE = "count AND NOT EXISTS (SELECT 1 FROM changes WHERE step = id AND undone IS NULL)"


class Touch(Struct):
    """What a step did to one thing."""

    id: int
    kind: Kind
    name: str
    note: str
    undone: bool


class Step(Struct):
    step: int
    # In UTC, as ISO 8601.
    at: str
    # In words, such as `Ada took 15 damage`, and as it was typed.
    sentence: str
    summary: str
    # Whether all of it has been undone.
    undone: bool
    # The first few of the `count` things that it changed.
    touched: list[Touch]
    count: int
    # What was asked for, such as `do` with its action and parameters.
    kind: str
    fields: dict[str, Any]
    by: Author
    # Who acted on the others, and what happened. One thing's history has neither.
    actor: int | None = None
    events: list[Any] = []

    # What it did, to go under its sentence.
    notes: list[str] = []


class LoggedRoll(Struct):
    step: int
    at: str
    id: int | None
    name: str
    text: str
    detail: Any
    # Kept from the players.
    secret: bool


class SeenStep(NamedTuple):
    step: int
    events: list[Any]
    # Who acted on the others, and whose player took the step.
    actor: int | None
    player: int | None
    # The things whose share of it has been undone.
    undone_for: list[int]


class RemovedThing(NamedTuple):
    """Something that has gone, as it last was."""

    id: int
    key: str
    name: str
    body: str
    # The step that took it away, which may be an undo.
    step: int
    at: str


def steps(db: Database, thing_id: int | None, limit: int, before: int | None) -> list[Step]:
    """Those that changed something, newest first. With a thing, its own part and nothing else."""
    newest = "SELECT id FROM steps WHERE count AND id < :before ORDER BY id DESC"
    if thing_id is not None:
        newest = "SELECT step FROM changes WHERE thing = :id AND step < :before ORDER BY step DESC"
    before, limit = clamp_for_sqlite(before or LAST_STEP), clamp_for_sqlite(limit)
    params = {"id": thing_id, "before": before, "limit": limit}
    numbers = db.sql.execute(f"{newest} LIMIT :limit", params).fetchall()
    return [step(db, number, thing_id) for (number,) in numbers]


def seen_since(db: Database, fight_id: int) -> Iterator[SeenStep]:
    """The steps of a fight in which the table saw something, newest first, read as needed.

    One that is all undone is not among them.
    """
    rows = db.sql.execute(
        f"""SELECT id, events, actor, by_character,
               (SELECT json_group_array(thing) FROM changes WHERE step = id AND undone)
            FROM steps WHERE id >= (SELECT min(step) FROM changes WHERE thing = ?)
            AND instr(events, '"kind":"seen"') AND NOT ({_ALL_UNDONE}) ORDER BY id DESC""",
        [fight_id],
    )
    with closing(rows):
        for number, events, actor, player, undone in rows:
            yield SeenStep(number, json.decode(events), actor, player, json.decode(undone))


def events_after(db: Database, number: int) -> list[Any]:
    """What has happened in the later steps that are still in force."""
    rows = db.sql.execute(
        f"SELECT events FROM steps WHERE id > ? AND events IS NOT NULL AND NOT ({_ALL_UNDONE})",
        [number],
    )
    return [event for (events,) in rows for event in json.decode(events)]


def events_of(db: Database, number: int) -> list[StoredEvent]:
    events = db.value("SELECT events FROM steps WHERE id = ?", number)
    return read_events(json.decode(events or "[]"))


def steps_with(db: Database, after: int, *kinds: str) -> list[tuple[int, list[StoredEvent]]]:
    """The later steps in force that have an event of one of these kinds, newest first."""
    having = " OR ".join(["instr(events, ?)"] * len(kinds))
    rows = db.sql.execute(
        f"""SELECT id, events FROM steps WHERE id > ? AND id < ? AND ({having})
            AND NOT ({_ALL_UNDONE}) ORDER BY id DESC""",
        [after, db.horizon, *(f'"kind":"{each}"' for each in kinds)],
    )
    return [(number, read_events(json.decode(events))) for number, events in rows.fetchall()]


def last_of_kind(db: Database, kind: str, after: int) -> int:
    """The newest later step of that kind that is in force, or else `after`."""
    where = f"id > ? AND id < ? AND kind = ? AND NOT ({_ALL_UNDONE})"
    return db.value(f"SELECT max(id) FROM steps WHERE {where}", after, db.horizon, kind) or after


def recording_of(db: Database, number: int) -> tuple[Recording, Author] | None:
    """What it takes to take the step again, if that was kept, and who took it."""
    kept = "SELECT recording, by_role, by_character, by_link FROM steps WHERE id = ?"
    recording, *by = db.sql.execute(kept, [number]).fetchone()
    return (json.decode(recording, type=Recording), Author(*by)) if recording else None


def turn_began(db: Database, fight_id: int) -> int:
    """The step in force that began the present turn, or 0 if an earlier release took it."""
    newest = """SELECT step FROM changes JOIN steps ON id = step WHERE thing = ? AND undone IS NULL
        AND instr(events, '"kind":"turnbegan"') ORDER BY step DESC LIMIT 1"""
    return db.value(newest, fight_id) or 0


def note_on(db: Database, number: int, thing_id: int) -> str:
    """What a step did to one thing that was there before it, if that is in force."""
    where = "step = ? AND thing = ? AND undone IS NULL AND old_key IS NOT NULL"
    return db.value(f"SELECT note FROM changes WHERE {where}", number, thing_id) or ""


def is_between_characters(db: Database, number: int) -> bool:
    """Whether in this step one character acted on another, or opposed them."""
    return db.value("SELECT actor FROM steps WHERE id = ?", number) is not None or any(
        type(each) is Opposed or (type(each) is Told and set(each.on) - {each.who})
        for each in events_of(db, number)
    )


def took_part(db: Database, number: int, thing_id: int) -> bool:
    """Whether they acted in this step, or were changed by it."""
    found = """SELECT actor IS ?2 OR EXISTS (SELECT 1 FROM changes WHERE step = ?1 AND thing = ?2)
        FROM steps WHERE id = ?1"""
    return bool(db.value(found, number, thing_id))


def step(db: Database, number: int, thing_id: int | None = None) -> Step:
    """One that exists. With a thing, its own part and nothing else."""
    rows = db.sql.execute(
        f"""SELECT thing, kind, name, note, undone FROM changes WHERE step = :step
            {"" if thing_id is None else "AND thing = :id"} ORDER BY thing LIMIT {MOST_TOUCHED}""",
        {"step": number, "id": thing_id},
    )
    touched = [Touch(row[0], row[1], row[2], row[3], row[4] is not None) for row in rows]
    _, at, summary, kind, fields, events, actor, *by, count, undone = db.sql.execute(
        f"SELECT {_STEP}, {_ALL_UNDONE} FROM steps WHERE id = ?", [number]
    ).fetchone()
    words = sentence(db, number, thing_id)
    if thing_id is not None:
        if by[1] != thing_id and (not current_author().is_gm or is_between_characters(db, number)):
            # What someone else typed may have another's weapon, numbers or formula in it.
            summary, fields = words, "{}"
        actor, events, count = None, None, len(touched)
        undone = touched[0].undone if touched else undone
    asked = kind, json.decode(fields), Author(*by)
    happened = json.decode(events or "[]")
    found = Step(number, at, words, summary, bool(undone), touched, count, *asked, actor, happened)
    found.notes = [] if db.kind_of(kind).said_in_full else _notes(found)
    return found


def _notes(step: Step) -> list[str]:
    """Those who fared alike share a line."""
    names: dict[str, list[str]] = {}
    of_the_table = [each for each in step.touched if each.kind in ("fight", "tallies")]
    for touch in step.touched:
        if touch.note and touch not in of_the_table:
            names.setdefault(touch.note, []).append(touch.name)
    alone = step.count == 1 and (step.actor is None or step.touched[0].kind != "character")
    lines = [
        upper_first(note) if alone else f"{', '.join(each)}: {note}" for note, each in names.items()
    ]
    lines += [upper_first(each.note) for each in of_the_table if each.note]
    more = step.count - len(step.touched) if lines else 0
    return lines + [f"…and {more:,} more"] * bool(more)


def newest_by(db: Database, by: Author, thing_id: int | None) -> int:
    """The last step of this person's that is still in force, or 0.

    With a thing, the GM's must have touched it. A player's own all count, such as an attack.
    """
    newest = """SELECT id FROM steps WHERE by_character IS :character AND by_role = :role
        AND EXISTS (SELECT 1 FROM changes WHERE step = id AND undone IS NULL) ORDER BY id DESC"""
    if thing_id is not None and by.character is None:
        newest = """SELECT step FROM changes JOIN steps ON id = step
            WHERE thing = :id AND undone IS NULL AND by_role = :role ORDER BY step DESC"""
    params = {"role": by.role, "character": by.character, "id": thing_id}
    row = db.sql.execute(f"{newest} LIMIT 1", params).fetchone()
    return int(row[0]) if row else 0


def rolls(db: Database, thing_id: int | None, limit: int, *, secrets: bool) -> list[LoggedRoll]:
    """Newest first."""
    rows = db.sql.execute(
        f"""SELECT step, at, thing, name, text, detail, secret
            FROM rolls JOIN steps ON steps.id = step
            WHERE step < :horizon AND (:secrets OR NOT secret)
            {"" if thing_id is None else "AND thing = :id"}
            ORDER BY rolls.id DESC LIMIT {clamp_for_sqlite(limit):d}""",
        {"id": thing_id, "secrets": secrets, "horizon": db.horizon},
    )
    return [
        LoggedRoll(step, at, thing, name, text, json.decode(detail), bool(secret))
        for step, at, thing, name, text, detail, secret in rows
    ]


def last_known_as(db: Database, kind: Kind, key: str) -> int | None:
    """The id of the thing that most recently had this key, though it may be gone."""
    newest = """SELECT thing FROM changes WHERE old_key IS NOT new_key
        AND kind = ? AND ? IN (old_key, new_key) ORDER BY step DESC LIMIT 1"""
    return db.value(newest, kind, valid_unicode(key)) or None


def removed_things(
    db: Database, kind: Kind, limit: int, *, key: str | None = None, id: int | None = None
) -> list[RemovedThing]:
    """The last to go comes first. It was removed, or else its coming was undone."""
    rows = db.sql.execute(
        """SELECT thing, key, name, body, gone, at FROM (
               SELECT thing, coalesce(old_key, new_key) AS key, name,
                      coalesce(old_body, new_body) AS body, max(coalesce(undone, applied)) AS gone
               FROM changes WHERE old_key IS NOT new_key AND kind = :kind
               AND iif(undone IS NULL, new_key, old_key) IS NULL
               AND step < :horizon AND (:past OR thing NOT IN (SELECT id FROM things))
               GROUP BY thing
           ) JOIN steps ON id = gone
           WHERE key = coalesce(:key, key) AND thing = coalesce(:id, thing)
           ORDER BY gone DESC, thing LIMIT :limit""",
        {
            "kind": kind,
            "key": key and valid_unicode(key),
            "id": id,
            "limit": clamp_for_sqlite(limit),
            "horizon": db.horizon,
            "past": db.horizon < LAST_STEP,
        },
    )
    return list(map(RemovedThing._make, rows))
