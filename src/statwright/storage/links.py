"""The secret links of a shared campaign. A change advances the sequence, but cannot be undone."""

import secrets

from msgspec import Struct

from statwright.storage.author import Author, Role
from statwright.storage.transaction import Transaction

_TOKEN_BYTES = 18
_LINKS = "SELECT id, token, role, character, ruleset, label FROM links"


class Link(Struct, frozen=True):
    id: int
    token: str
    role: Role
    # The permanent id of a player's character.
    character: int | None
    # The game that an invitation is for.
    ruleset: str
    label: str

    @property
    def author(self) -> Author:
        return Author(self.role, self.character, self.id)


def every(tx: Transaction) -> list[Link]:
    return [Link(*row) for row in tx.sql.execute(f"{_LINKS} ORDER BY id")]


def find(tx: Transaction, token: str) -> Link | None:
    row = tx.sql.execute(f"{_LINKS} WHERE token = ?", [token]).fetchone()
    return Link(*row) if row else None


def issue(
    tx: Transaction, role: Role, character: int | None = None, ruleset: str = "", label: str = ""
) -> Link:
    token = secrets.token_urlsafe(_TOKEN_BYTES)
    cursor = tx.sql.execute(
        "INSERT INTO links VALUES (NULL, ?, ?, ?, ?, ?)", [token, role, character, ruleset, label]
    )
    tx.mark()
    return Link(cursor.lastrowid or 0, token, role, character, ruleset, label)


def assign(tx: Transaction, link: Link, character: int) -> None:
    """Make it a player's link, with the same token."""
    tx.sql.execute(
        "UPDATE links SET role = 'player', character = ?, ruleset = '', label = '' WHERE id = ?",
        [character, link.id],
    )
    tx.mark()


def delete(tx: Transaction, link: Link) -> None:
    tx.sql.execute("DELETE FROM links WHERE id = ?", [link.id])
    tx.mark()
