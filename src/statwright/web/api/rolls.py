"""Dice and their odds, with or without a character."""

from typing import Annotated, Literal

from fastapi import Query, Response
from pydantic import Field

from statwright import dice
from statwright.dice.chances import DEFAULT_DEPTH
from statwright.documents.charts import View, odds_chart
from statwright.service.parameters import One
from statwright.web.api.routes import ApiRoutes, IdOrName, RequestBody, Seed, UrlIdOrName
from statwright.web.responses import download
from statwright.web.web_user import GMOrPlayer, WebUser

api = ApiRoutes("Rolls")


class RollBody(RequestBody):
    expression: str
    who: IdOrName | None = Field(
        default=None, description="Use this character's values, and log the roll."
    )
    seed: Seed = None


@api("POST /roll")
def roll(user: GMOrPlayer, body: RollBody) -> dice.Roll:
    """The `total`, with every die in `throws`."""
    if body.who is None:
        return dice.roll(body.expression, seed=body.seed)
    return user.campaign.roll(user.one(body.who), body.expression, user.seed(body.seed))


@api("GET /odds")
def odds(
    user: GMOrPlayer,
    e: Annotated[list[str], Query(description="An expression. Repeat it to compare several.")],
    depth: int = DEFAULT_DEPTH,
    who: UrlIdOrName | None = None,
) -> list[dice.Odds]:
    """For each expression, exact `weights` over a `denominator`."""
    return list(named_odds(user, e, depth, who).values())


@api("GET /odds/chart")
def chart(
    user: GMOrPlayer,
    e: Annotated[list[str], Query()],
    depth: int = DEFAULT_DEPTH,
    who: UrlIdOrName | None = None,
    view: View = "exactly",
    format: Literal["png", "svg"] = "png",
) -> Response:
    """The same odds as a picture."""
    picture = odds_chart(named_odds(user, e, depth, who), format, view)
    return download(picture, f"odds.{format}", "image/png" if format == "png" else "image/svg+xml")


def named_odds(
    user: WebUser, expressions: list[str], depth: int, who: One | None
) -> dict[str, dice.Odds]:
    solve = dice.odds if who is None else user.campaign.get(user.one(who)).odds
    return dice.odds_of_each(expressions, depth, solve)
