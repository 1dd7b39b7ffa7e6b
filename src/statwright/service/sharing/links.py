"""Hand out and revoke the links that let others into a shared campaign."""

import zlib
from hmac import compare_digest

from msgspec import structs

from statwright import limits
from statwright.errors import LimitError, RefusedError, UnknownNameError
from statwright.rules.model.inputs import read_name
from statwright.service.parameters import One
from statwright.service.request import ask
from statwright.service.session import Session
from statwright.service.transaction import Transaction, name_of
from statwright.storage import links as stored
from statwright.storage.author import Role
from statwright.storage.database import StepRequest
from statwright.storage.links import Link

_LINK = StepRequest("link", {}, "link")


def links(session: Session) -> list[Link]:
    """Every link that the GM has handed out. A player's has their character's name as its label."""
    with session.reading() as tx:
        handed = (x for x in stored.every(tx.db) if x.role == "player" or not x.invitation)
        return [_with_character_name(tx, link) for link in handed]


def by_id(session: Session, link_id: int) -> Link:
    for link in links(session):
        if link.id == link_id:
            return link
    raise UnknownNameError("There is no such link. It may have been revoked already.")


def resolve(session: Session, token: str) -> Link | None:
    with session.reading() as tx:
        return stored.find(tx.db, token) if token.isascii() else None


def gm_link(session: Session) -> Link:
    """The same link each time, until it is revoked."""
    with session.locked(_LINK) as tx:
        return _find_or_issue(tx, "gm", None)


def restore_gm_link(session: Session, known: Link | None) -> Link | None:
    """The GM's link. One that was in use, and is gone though never revoked, is put back."""

    def is_lost(tx: Transaction, link: Link) -> bool:
        return not (stored.find(tx.db, link.token) or stored.was_revoked(tx.db, link.token))

    with session.reading() as tx:
        if not (known and is_lost(tx, known)):
            return _find(tx, "gm", None)
    with session.locked(_LINK) as tx:
        if is_lost(tx, known):
            # An old copy of the campaign may have one that has been revoked since.
            if older := _find(tx, "gm", None):
                stored.delete(tx.db, older)
            stored.issue(tx.db, "gm", token=known.token)
        return _find(tx, "gm", None)


def has_token(link: Link, token: str) -> bool:
    return token.isascii() and compare_digest(link.token, token)


def screen_link(session: Session) -> Link:
    """For a shared screen, which only watches. The same link each time, until it is revoked."""
    with session.locked(_LINK) as tx:
        return _find_or_issue(tx, "screen", None)


def player_link(session: Session, one: One) -> Link:
    """The same link each time, until it is revoked."""
    with session.locked(_LINK) as tx:
        return _with_character_name(tx, _find_or_issue(tx, "player", tx.thing(one).id))


def invite(session: Session, ruleset: str, label: str = "", *, single: bool = False) -> Link:
    """A link with which each person makes a character in this game, or with `single` only one does.

    The label reminds the GM who has it.
    """
    with session.locked(_LINK) as tx:
        label = read_name(label, "An invitation's label") if label.strip() else ""
        game, remaining = tx.game(ruleset).id, 1 if single else None
        return stored.issue(tx.db, "invitation", ruleset=game, label=label, remaining=remaining)


def accept(session: Session, invitation: Link, held: str = "") -> Link:
    """One person's own link, to build with and then to play by.

    `held` is the token that they have now, which they keep if it came of this invitation.
    """
    with session.locked(_LINK) as tx:
        taken = [each for each in stored.every(tx.db) if each.invitation == invitation.id]
        if own := next((each for each in taken if has_token(each, held)), None):
            return own
        _check_unused(tx, invitation)
        if sum(each.role == "invitation" for each in taken) >= limits.INVITED_AT_ONCE:
            raise LimitError("Too many have opened this invitation. Ask the GM for another.")
        return stored.issue(
            tx.db, "invitation", ruleset=invitation.ruleset, invitation=invitation.id
        )


def revoke(session: Session, link_id: int) -> Link:
    with session.locked(StepRequest("revoke link", {}, "revoke link")) as tx:
        link = by_id(session, link_id)
        stored.delete(tx.db, link)
        return link


def revoke_and_replace(session: Session, link_id: int) -> Link | None:
    """Asks first. The GM's own link alone is replaced, in the same step."""
    with session.locked():
        ask("revoke", by_id(session, link_id))
        return gm_link(session) if revoke(session, link_id).role == "gm" else None


def dice_seed_for(tx: Transaction, link: Link) -> int:
    """A link has one set of rolls. So has an invitation for one person, in any browser."""
    origin = _parent_invitation(tx, link)
    return zlib.crc32((link if origin.remaining is None else origin).token.encode())


def use_invitation(tx: Transaction, link: Link, character: int) -> None:
    """A person's own link becomes the character's, so they are never without a way in.

    The invitation itself never does, as others hold it too. Call in the step that makes the
    character, so that two at once cannot both take the last place.
    """
    _check_unused(tx, link)
    if link.is_open_invitation:
        link = stored.issue(tx.db, "invitation", invitation=link.id)
    stored.assign(tx.db, link, character)


def _check_unused(tx: Transaction, link: Link) -> None:
    if not (now := stored.find(tx.db, link.token)):
        raise RefusedError("This invitation has been revoked. Ask the GM for another.")
    if now.role != "invitation" or _parent_invitation(tx, now).remaining == 0:
        raise RefusedError("This invitation has been used. Ask the GM for another.")


def _parent_invitation(tx: Transaction, link: Link) -> Link:
    """The invitation that the GM handed out."""
    return (stored.get(tx.db, link.invitation) if link.invitation else None) or link


def _find(tx: Transaction, role: Role, character: int | None) -> Link | None:
    found = (x for x in stored.every(tx.db) if (x.role, x.character) == (role, character))
    return next(found, None)


def _find_or_issue(tx: Transaction, role: Role, character: int | None) -> Link:
    return _find(tx, role, character) or stored.issue(tx.db, role, character)


def _with_character_name(tx: Transaction, link: Link) -> Link:
    if link.character is None:
        return link
    return structs.replace(link, label=name_of(tx.thing(link.character)))
