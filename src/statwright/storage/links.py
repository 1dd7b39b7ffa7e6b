"""The secret links of a shared campaign. A change advances the sequence, but cannot be undone."""

import secrets
from hashlib import sha256

from msgspec import Struct

from statwright.storage.author import Author, Role
from statwright.storage.database import Database

_TOKEN_BYTES = 18
_LINKS = "SELECT id, token, role, character, ruleset, label, invitation, remaining FROM links"


class Link(Struct, frozen=True):
    id: int
    token: str
    role: Role
    # The permanent id of a player's character.
    character: int | None
    # The game that an invitation is for.
    ruleset: str
    label: str
    # The id of the invitation that its holder opened to get it.
    invitation: int | None
    # How many more characters an invitation makes, unless there is no limit.
    remaining: int | None

    @property
    def is_open_invitation(self) -> bool:
        """Whether it is one that the GM hands round, and not one person's own."""
        return self.role == "invitation" and self.invitation is None

    @property
    def author(self) -> Author:
        return Author(self.role, self.character, self.id)


def every(db: Database) -> list[Link]:
    return [Link(*row) for row in db.sql.execute(f"{_LINKS} ORDER BY id")]


def find(db: Database, token: str) -> Link | None:
    row = db.sql.execute(f"{_LINKS} WHERE token = ?", [token]).fetchone()
    return Link(*row) if row else None


def get(db: Database, link_id: int) -> Link | None:
    row = db.sql.execute(f"{_LINKS} WHERE id = ?", [link_id]).fetchone()
    return Link(*row) if row else None


def issue(
    db: Database,
    role: Role,
    character: int | None = None,
    ruleset: str = "",
    label: str = "",
    *,
    invitation: int | None = None,
    remaining: int | None = None,
    token: str = "",
) -> Link:
    """`token` is for a link that comes back."""
    token = token or secrets.token_urlsafe(_TOKEN_BYTES)
    row = token, role, character, ruleset, label, invitation, remaining
    cursor = db.sql.execute("INSERT INTO links VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)
    db.mark()
    return Link(cursor.lastrowid or 0, *row)


def assign(db: Database, link: Link, character: int) -> None:
    """Make it a player's link, with the same token, and count that against its invitation."""
    db.sql.execute(
        "UPDATE links SET role = 'player', character = ?, ruleset = '', label = '' WHERE id = ?",
        [character, link.id],
    )
    db.sql.execute("UPDATE links SET remaining = remaining - 1 WHERE id = ?", [link.invitation])
    db.mark()


def delete(db: Database, link: Link) -> None:
    """With an invitation go the links of those who opened it, and have yet to make a character."""
    db.sql.execute(
        "DELETE FROM links WHERE id = ?1 OR (invitation = ?1 AND role = 'invitation')", [link.id]
    )
    if link.role == "gm":
        db.sql.execute("REPLACE INTO revoked_links VALUES (?)", [_digest(link.token)])
    db.mark()


def was_revoked(db: Database, gm_token: str) -> bool:
    return bool(db.value("SELECT 1 FROM revoked_links WHERE digest = ?", _digest(gm_token)))


def _digest(token: str) -> bytes:
    return sha256(token.encode()).digest()
