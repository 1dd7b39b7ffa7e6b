"""The campaign file's tables, and the steps that bring an older file up to date."""

import sqlite3

from statwright.storage.patch import difference

# "StWr", which marks an SQLite file as a campaign.
APPLICATION_ID = 0x53745772

# A file's `user_version` is how many of these it has had. Never change one that has shipped.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        # Characters, rulesets, groups, settings and the fight, each a JSON snapshot.
        # `key` is the case-folded name; `revision` is the step that last wrote the row.
        """CREATE TABLE things (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            kind TEXT NOT NULL,
            key TEXT NOT NULL,
            revision INTEGER NOT NULL,
            body TEXT NOT NULL,
            UNIQUE (kind, key)
        )""",
        # One row for every commit, so the highest id is the campaign's sequence number.
        "CREATE TABLE steps (id INTEGER PRIMARY KEY, at TEXT NOT NULL, summary TEXT NOT NULL)",
        # A null key and body mean that the thing did not exist.
        # `applied` is the step, or the redo, that last put it in force; `undone` is the undo.
        """CREATE TABLE changes (
            step INTEGER NOT NULL,
            thing INTEGER NOT NULL,
            kind TEXT NOT NULL,
            name TEXT NOT NULL,
            note TEXT NOT NULL,
            applied INTEGER NOT NULL,
            undone INTEGER,
            old_key TEXT,
            new_key TEXT,
            old_body TEXT,
            new_body TEXT,
            UNIQUE (step, thing)
        )""",
        "CREATE INDEX changes_by_thing ON changes (thing, step)",
        "CREATE INDEX changes_applied ON changes (applied) WHERE undone IS NULL",
        "CREATE INDEX changes_undone ON changes (undone) WHERE undone IS NOT NULL",
        "CREATE INDEX changes_undone_by_thing ON changes (thing, undone) WHERE undone IS NOT NULL",
        # The few changes in which something came, went or was renamed.
        "CREATE INDEX changes_of_key ON changes (step) WHERE old_key IS NOT new_key",
        """CREATE TABLE rolls (
            id INTEGER PRIMARY KEY,
            step INTEGER NOT NULL,
            thing INTEGER,
            name TEXT NOT NULL,
            text TEXT NOT NULL,
            detail TEXT NOT NULL
        )""",
        "CREATE INDEX rolls_by_thing ON rolls (thing, id)",
        # Outside the journal, so that undo never brings back one that was revoked.
        """CREATE TABLE links (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            token TEXT NOT NULL UNIQUE,
            role TEXT NOT NULL,
            character INTEGER UNIQUE,
            ruleset TEXT NOT NULL,
            label TEXT NOT NULL
        )""",
    ),
    (
        # What was asked for, as a kind and a JSON object, and what happened, as a JSON list.
        "ALTER TABLE steps ADD kind TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE steps ADD fields TEXT NOT NULL DEFAULT '{}'",
        "ALTER TABLE steps ADD events TEXT",
        # The character who acted on the others, such as an attacker.
        "ALTER TABLE steps ADD actor INTEGER",
        "ALTER TABLE steps ADD by_role TEXT NOT NULL DEFAULT 'gm'",
        "ALTER TABLE steps ADD by_character INTEGER",
        "ALTER TABLE steps ADD by_link INTEGER",
        "CREATE INDEX steps_by_player ON steps (by_character)",
        # How many things it changed.
        "ALTER TABLE steps ADD count INTEGER NOT NULL DEFAULT 0",
        """UPDATE steps SET kind = format_1_kind(summary),
           count = (SELECT count(*) FROM changes WHERE step = id)""",
        # The fields that changed. Whole bodies stay only where a thing came, went or was damaged.
        "ALTER TABLE changes ADD patch TEXT",
        """UPDATE changes SET patch = difference(old_body, new_body)
           WHERE old_body IS NOT NULL AND new_body IS NOT NULL""",
        "UPDATE changes SET old_body = NULL, new_body = NULL WHERE patch IS NOT NULL",
        "CREATE INDEX changes_applied_by_thing ON changes (thing, applied) WHERE undone IS NULL",
        "DROP INDEX changes_of_key",
        "CREATE INDEX changes_of_key ON changes (kind, step) WHERE old_key IS NOT new_key",
        "ALTER TABLE rolls ADD secret INTEGER NOT NULL DEFAULT 0",
        # What recent requests were told, for when one is sent again. `request` is a digest.
        """CREATE TABLE answers (
            id INTEGER PRIMARY KEY,
            key TEXT NOT NULL UNIQUE,
            request BLOB NOT NULL,
            answer BLOB NOT NULL
        )""",
    ),
    (
        # Its characters are in record format 3, which an older Statwright would misread.
        # One row, by which a crash's journal is matched with its file. See `recovery`.
        "CREATE TABLE last_commit (id INTEGER PRIMARY KEY, signature BLOB NOT NULL)",
        # The invitation that someone opened to get this link of their own.
        "ALTER TABLE links ADD invitation INTEGER",
        # How many more characters an invitation makes, unless there is no limit.
        "ALTER TABLE links ADD remaining INTEGER",
        "UPDATE links SET remaining = 1 WHERE role = 'invitation'",
        "DELETE FROM links WHERE character NOT IN (SELECT id FROM things) AND role = 'player'",
        # The digests of the GM's old links, which tell one that was revoked from one that is lost.
        "CREATE TABLE revoked_links (digest BLOB PRIMARY KEY) WITHOUT ROWID",
        # How to take the step again. Without it, undo goes by the fields that the step changed.
        "ALTER TABLE steps ADD recording TEXT",
    ),
)

# Format 1 recorded a step's kind only as the start of its summary. Any other start is an action.
_FORMAT_1_KINDS = (
    *("new", "edit", "rename", "copy", "remove", "import", "generate", "optimize", "convert"),
    *("effect", "end effect", "check", "roll", "add", "drop", "track", "untrack"),
    *("fight start", "fight join", "fight next", "fight leave", "fight end", "group", "ungroup"),
    *("undo", "redo", "link", "revoke link", "rules add", "settings", "sample parties"),
)


def _format_1_kind(summary: str) -> str:
    return next((kind for kind in _FORMAT_1_KINDS if f"{summary} ".startswith(f"{kind} ")), "do")


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """Call inside a write transaction, so that a file is upgraded whole or not at all."""
    connection.create_function("difference", 2, difference)
    connection.create_function("format_1_kind", 1, _format_1_kind)
    for statements in MIGRATIONS[version:]:
        for statement in statements:
            connection.execute(statement)
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
