"""Read the journal and the log of rolls."""

from typing import Any

from msgspec import Struct, json

from statwright.storage.transaction import Kind, Transaction, bindable

_MOST_TOUCHED = 12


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
    summary: str
    # Whether all of it has been undone.
    undone: bool
    # The first few of the `count` things that it changed.
    touched: list[Touch]
    count: int


class LoggedRoll(Struct):
    step: int
    at: str
    id: int | None
    name: str
    text: str
    detail: Any


def steps(tx: Transaction, thing_id: int | None, limit: int, before: int | None) -> list[Step]:
    """Newest first. With a thing, its own part of each step and nothing else."""
    mine = "" if thing_id is None else "AND thing = :thing"
    params = {"thing": thing_id, "before": min(before or 2**62, 2**62), "limit": _bounded(limit)}
    found = tx.sql.execute(
        f"""SELECT step, at, summary, count(undone) = count(*), count(*)
            FROM changes JOIN steps ON id = step WHERE step < :before {mine}
            GROUP BY step ORDER BY step DESC LIMIT :limit""",
        params,
    ).fetchall()
    history = []
    for step, at, summary, undone, count in found:
        rows = tx.sql.execute(
            f"""SELECT thing, kind, name, note, undone FROM changes WHERE step = :step {mine}
                ORDER BY thing LIMIT {_MOST_TOUCHED}""",
            {"step": step, "thing": thing_id},
        )
        touched = [Touch(row[0], row[1], row[2], row[3], row[4] is not None) for row in rows]
        history.append(Step(step, at, summary, bool(undone), touched, count))
    return history


def rolls(tx: Transaction, thing_id: int | None, limit: int) -> list[LoggedRoll]:
    """Newest first."""
    rows = tx.sql.execute(
        f"""SELECT step, at, thing, name, text, detail FROM rolls JOIN steps ON steps.id = step
            {"" if thing_id is None else "WHERE thing = :thing"}
            ORDER BY rolls.id DESC LIMIT :limit""",
        {"thing": thing_id, "limit": _bounded(limit)},
    )
    return [
        LoggedRoll(step, at, thing, name, text, json.decode(detail))
        for step, at, thing, name, text, detail in rows
    ]


def last_known_as(tx: Transaction, kind: Kind, key: str) -> int | None:
    """The id of the thing that most recently had this key, though it may be gone."""
    row = tx.sql.execute(
        """SELECT thing FROM changes WHERE old_key IS NOT new_key
           AND kind = ? AND ? IN (old_key, new_key) ORDER BY step DESC LIMIT 1""",
        [kind, bindable(key)],
    ).fetchone()
    return int(row[0]) if row else None


def last_step(tx: Transaction, thing_id: int) -> tuple[int, str]:
    """The number and summary of the newest step still in force on a thing, or 0."""
    row = tx.sql.execute(
        """SELECT step, summary FROM changes JOIN steps ON id = step
           WHERE thing = ? AND undone IS NULL ORDER BY step DESC LIMIT 1""",
        [thing_id],
    ).fetchone()
    return (row[0], row[1]) if row else (0, "")


def _bounded(limit: int) -> int:
    return max(0, min(limit, 2**62))
