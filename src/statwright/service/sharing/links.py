"""Hand out and revoke the links that let others into a shared campaign."""

import zlib
from hmac import compare_digest

from msgspec import structs

from statwright import limits
from statwright.errors import LimitError, RefusedError, UnknownNameError
from statwright.rules.model.inputs import Input, read_name
from statwright.service.ledger import Ledger, One, Session, name_of
from statwright.service.roster.recipes import Recipe, steady_build
from statwright.service.sharing import permissions
from statwright.storage import links as stored
from statwright.storage.author import Role
from statwright.storage.links import Link
from statwright.storage.transaction import Intent

_LINK = Intent("link", {}, "link")


def links(session: Session) -> list[Link]:
    """Every link that the GM has handed out. A player's has their character's name as its label."""
    with session.reading() as ledger:
        handed = (x for x in stored.every(ledger.tx) if x.role == "player" or not x.invitation)
        return [_labelled(ledger, link) for link in handed]


def by_id(session: Session, link_id: int) -> Link:
    for link in links(session):
        if link.id == link_id:
            return link
    raise UnknownNameError("There is no such link. It may have been revoked already.")


def resolve(session: Session, token: str) -> Link | None:
    with session.reading() as ledger:
        return stored.find(ledger.tx, token) if token.isascii() else None


def gm_link(session: Session) -> Link:
    """The same link each time, until it is revoked."""
    with session.locked(_LINK) as ledger:
        return _only(ledger, "gm", None)


def keep_gm_link(session: Session, known: Link | None) -> Link | None:
    """The GM's link. One that was in use, and is gone though never revoked, is put back."""

    def is_lost(ledger: Ledger, link: Link) -> bool:
        return not (stored.find(ledger.tx, link.token) or stored.was_revoked(ledger.tx, link.token))

    with session.reading() as ledger:
        if not (known and is_lost(ledger, known)):
            return _find(ledger, "gm", None)
    with session.locked(_LINK) as ledger:
        if is_lost(ledger, known):
            # An old copy of the campaign may have one that has been revoked since.
            if older := _find(ledger, "gm", None):
                stored.delete(ledger.tx, older)
            stored.issue(ledger.tx, "gm", token=known.token)
        return _find(ledger, "gm", None)


def has_token(link: Link, token: str) -> bool:
    return token.isascii() and compare_digest(link.token, token)


def screen_link(session: Session) -> Link:
    """For a shared screen, which only watches. The same link each time, until it is revoked."""
    with session.locked(_LINK) as ledger:
        return _only(ledger, "screen", None)


def player_link(session: Session, one: One) -> Link:
    """The same link each time, until it is revoked."""
    with session.locked(_LINK) as ledger:
        return _labelled(ledger, _only(ledger, "player", ledger.thing(one).id))


def invite(session: Session, ruleset: str, label: str = "", *, single: bool = False) -> Link:
    """A link with which each person makes a character in this game, or with `single` only one does.

    The label reminds the GM who has it.
    """
    with session.locked(_LINK) as ledger:
        label = read_name(label, "An invitation's label") if label.strip() else ""
        game, remaining = ledger.game(ruleset).id, 1 if single else None
        return stored.issue(ledger.tx, "invitation", ruleset=game, label=label, remaining=remaining)


def accept(session: Session, invitation: Link, held: str = "") -> Link:
    """One person's own link, to build with and then to play by.

    `held` is the token that they have now, which they keep if it came of this invitation.
    """
    with session.locked(_LINK) as ledger:
        taken = [each for each in stored.every(ledger.tx) if each.invitation == invitation.id]
        if own := next((each for each in taken if has_token(each, held)), None):
            return own
        _check_unused(ledger, invitation)
        if sum(each.role == "invitation" for each in taken) >= limits.INVITED_AT_ONCE:
            raise LimitError("Too many have opened this invitation. Ask the GM for another.")
        return stored.issue(
            ledger.tx, "invitation", ruleset=invitation.ruleset, invitation=invitation.id
        )


def revoke(session: Session, link_id: int) -> Link:
    with session.locked(Intent("revoke link", {}, "revoke link")) as ledger:
        link = by_id(session, link_id)
        stored.delete(ledger.tx, link)
        return link


def seed(ledger: Ledger, link: Link) -> int:
    """A link has one set of rolls. So has an invitation for one person, in any browser."""
    origin = _origin(ledger, link)
    return zlib.crc32((link if origin.remaining is None else origin).token.encode())


def spend(ledger: Ledger, link: Link, character: int) -> None:
    """A person's own link becomes the character's, so they are never without a way in.

    The invitation itself never does, as others hold it too. Call in the step that makes the
    character, so that two at once cannot both take the last place.
    """
    _check_unused(ledger, link)
    if link.is_open_invitation:
        link = stored.issue(ledger.tx, "invitation", invitation=link.id)
    stored.assign(ledger.tx, link, character)


def unset_budget(session: Session, ruleset: str) -> list[Input]:
    """The inputs that the table has yet to set, if its method has a budget that needs them."""
    with session.reading() as ledger:
        build = steady_build(ledger, Recipe(ruleset=ruleset, name="Anyone"))
    state, budget = build.state, build.review.budget
    if state is None or budget is None or budget.total is not None:
        return []
    rules = state.rules
    needed = permissions.behind(rules, [rules.methods[state.record.method].budget])
    return [each for key, each in rules.inputs.items() if key in needed - state.values.keys()]


def _check_unused(ledger: Ledger, link: Link) -> None:
    if not (now := stored.find(ledger.tx, link.token)):
        raise RefusedError("This invitation has been revoked. Ask the GM for another.")
    if now.role != "invitation" or _origin(ledger, now).remaining == 0:
        raise RefusedError("This invitation has been used. Ask the GM for another.")


def _origin(ledger: Ledger, link: Link) -> Link:
    """The invitation that the GM handed out."""
    return (stored.get(ledger.tx, link.invitation) if link.invitation else None) or link


def _find(ledger: Ledger, role: Role, character: int | None) -> Link | None:
    found = (x for x in stored.every(ledger.tx) if (x.role, x.character) == (role, character))
    return next(found, None)


def _only(ledger: Ledger, role: Role, character: int | None) -> Link:
    return _find(ledger, role, character) or stored.issue(ledger.tx, role, character)


def _labelled(ledger: Ledger, link: Link) -> Link:
    if link.character is None:
        return link
    return structs.replace(link, label=name_of(ledger.thing(link.character)))
