"""Browse and search what a game offers."""

from typing import Annotated

from statwright.service.games.rulesets import Games
from statwright.service.operation import BUILDERS, query
from statwright.service.parameters import GameOrId, Offset, One, PageSize, Param
from statwright.views.catalogue import Offers, offers


class Catalogues(Games):
    @query("GET /games/{ruleset}/catalogue", admits=BUILDERS)
    def catalogue(
        self,
        ruleset: GameOrId,
        list_name: Annotated[str | None, Param("list")] = None,
        text: Annotated[str, Param("search")] = "",
        limit: PageSize = None,
        offset: Offset = 0,
    ) -> Offers:
        """`rows`, by list and name, of the `total` that match."""
        return offers(
            self.resolve(ruleset).ruleset.base, list_name, text, None, limit, offset=offset
        )

    def catalogue_for(
        self, one: One, list_name: str | None = None, text: str = "", limit: int | None = None
    ) -> Offers:
        """Their game's catalogue, with what each item would change for them or why it cannot."""
        with self.reading() as tx:
            state = tx.find(one).character.state
        return offers(state.rules, list_name, text, state, limit)
