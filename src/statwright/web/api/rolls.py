"""Dice and their odds, with or without a character."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

from fastapi import Query, Response
from pydantic import Field

from statwright import dice
from statwright.dice.chances import DEFAULT_DEPTH
from statwright.documents.charts import View, odds_chart
from statwright.service.parameters import One
from statwright.web.api.routes import ApiRoutes, IdOrName, RequestBody, SeedField, UrlIdOrName
from statwright.web.responses import download
from statwright.web.web_user import GMOrPlayer, WebUser

api = ApiRoutes("Rolls")


class RollBody(RequestBody):
    expression: str
    who: IdOrName | None = Field(
        default=None, description="Use this character's values, and log the roll."
    )
    ruleset: str | None = Field(default=None, description="Without `who`: use this game's tables.")
    seed: SeedField = None


@api("POST /roll")
def roll(user: GMOrPlayer, body: RollBody) -> dice.Roll:
    """The `total`, with every die in `throws`."""
    if body.who is None and body.ruleset:
        game = user.game(body.ruleset)
        return game.roll(body.expression, body.seed, user.campaign.settings(game.id).options)
    if body.who is None:
        return dice.roll(body.expression, seed=body.seed)
    return user.campaign.roll(user.one(body.who), body.expression, user.seed(body.seed))


@api("GET /odds")
def odds(
    user: GMOrPlayer,
    e: Annotated[list[str], Query(description="An expression. Repeat it to compare several.")],
    depth: int = DEFAULT_DEPTH,
    who: UrlIdOrName | None = None,
    ruleset: str = "",
) -> list[dice.Odds]:
    """For each expression, exact `weights` over a `denominator`."""
    return list(named_odds(user, e, depth, who, ruleset).values())


@api("GET /odds/chart")
def chart(
    user: GMOrPlayer,
    e: Annotated[list[str], Query()],
    depth: int = DEFAULT_DEPTH,
    who: UrlIdOrName | None = None,
    ruleset: str = "",
    view: View = "exactly",
    format: Literal["png", "svg"] = "png",
) -> Response:
    """The same odds as a picture."""
    picture = odds_chart(named_odds(user, e, depth, who, ruleset), format, view)
    return download(picture, f"odds.{format}")


def named_odds(
    user: WebUser, expressions: list[str], depth: int, who: One | None, ruleset: str
) -> dict[str, dice.Odds]:
    solve: Callable[[str, int], dice.Odds] = dice.odds
    if who is not None:
        solve = user.campaign.get(user.one(who)).odds
    elif ruleset:
        game = user.game(ruleset)
        solve = partial(game.odds, options=user.campaign.settings(game.id).options)
    return dice.odds_of_each(expressions, depth, solve)
