"""Browse and search what a game offers."""

from statwright.facade.game import Game
from statwright.service.ledger import One, Session
from statwright.views.catalogue import Offers, offers


def catalogue(
    session: Session,
    ruleset: str | Game,
    list_name: str | None = None,
    text: str = "",
    limit: int | None = None,
    offset: int = 0,
) -> Offers:
    with session.reading() as ledger:
        game = ledger.game(ruleset) if isinstance(ruleset, str) else ruleset
    return offers(game.ruleset.base, list_name, text, None, limit, offset=offset)


def catalogue_for(
    session: Session,
    one: One,
    list_name: str | None = None,
    text: str = "",
    limit: int | None = None,
) -> Offers:
    """Their game's catalogue, with what each item would change for them or why it cannot."""
    with session.reading() as ledger:
        state = ledger.find(one).character.state
    return offers(state.rules, list_name, text, state, limit)
