"""Hand out and revoke the links that let others into a shared campaign."""

from msgspec import structs

from statwright.errors import RefusedError, UnknownNameError
from statwright.rules.model.inputs import Input, read_name
from statwright.service.ledger import Ledger, One, Session, name_of
from statwright.service.roster.recipes import Recipe, steady_build
from statwright.service.sharing import permissions
from statwright.storage import links as stored
from statwright.storage.author import Role
from statwright.storage.links import Link


def links(session: Session) -> list[Link]:
    """Every link that works. A player's is labelled with their character's name."""
    with session.reading() as ledger:
        return [_labelled(ledger, link) for link in stored.every(ledger.tx)]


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
    with session.changing("link") as ledger:
        return _only(ledger, "gm", None)


def screen_link(session: Session) -> Link:
    """For a shared screen, which only watches. The same link each time, until it is revoked."""
    with session.changing("link") as ledger:
        return _only(ledger, "screen", None)


def player_link(session: Session, one: One) -> Link:
    """The same link each time, until it is revoked."""
    with session.changing("link") as ledger:
        return _labelled(ledger, _only(ledger, "player", ledger.thing(one).id))


def invite(session: Session, ruleset: str, label: str = "") -> Link:
    """A link that makes one character in this game. The label reminds the GM who has it."""
    with session.changing("link") as ledger:
        label = read_name(label, "An invitation's label") if label.strip() else ""
        return stored.issue(ledger.tx, "invitation", ruleset=ledger.game(ruleset).id, label=label)


def revoke(session: Session, link_id: int) -> Link:
    with session.changing("revoke link") as ledger:
        link = by_id(session, link_id)
        stored.delete(ledger.tx, link)
        return link


def spend(ledger: Ledger, invitation: Link, character: int) -> None:
    """The invitation becomes the character's link, so its holder is never without a way in.

    Call in the step that makes the character, so that two at once cannot both succeed.
    """
    if stored.find(ledger.tx, invitation.token) != invitation:
        raise RefusedError("This invitation has been used or revoked. Ask the GM for another.")
    stored.assign(ledger.tx, invitation, character)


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


def _only(ledger: Ledger, role: Role, character: int | None) -> Link:
    found = (x for x in stored.every(ledger.tx) if (x.role, x.character) == (role, character))
    return next(found, None) or stored.issue(ledger.tx, role, character)


def _labelled(ledger: Ledger, link: Link) -> Link:
    if link.character is None:
        return link
    return structs.replace(link, label=name_of(ledger.thing(link.character)))
