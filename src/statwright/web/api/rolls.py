"""Checks, calculators and dice, and their odds."""

from typing import Annotated, Literal

from fastapi import Query, Response
from pydantic import Field

from statwright import dice
from statwright.dice.chances import DEFAULT_DEPTH
from statwright.documents.charts import View, odds_chart
from statwright.language.syntax.tree import Value
from statwright.play.checks.result import CheckResult
from statwright.service.ledger import One
from statwright.service.outcome import Outcome
from statwright.service.play.checks import Chance
from statwright.service.sharing import player_moves
from statwright.web.api.routes import (
    Api,
    Body,
    InAddress,
    Named,
    Seed,
    Several,
    Typed,
)
from statwright.web.responses import download
from statwright.web.visit import Seated, Visit

api = Api("Rolls")


class Attempt(Several):
    check: str = Field(description="One of the game's checks, or an entry that can be rolled.")
    params: Typed = Field(default={})
    against: Named | None = None


class Check(Attempt):
    seed: Seed = None
    secret: bool = Field(default=False, description="Kept from the players. For the GM alone.")


class FollowUp(Body):
    who: Named
    follow_up: str = Field(description="One of the `follow_ups` of their last check.")
    params: Typed = Field(default={})
    seed: Seed = None


class Calculation(Body):
    who: Named
    calculator: str
    params: Typed = Field(default={})


class Roll(Body):
    expression: str
    who: Named | None = Field(
        default=None, description="Use this character's values, and log the roll."
    )
    seed: Seed = None


@api("POST /check", "checks")
def check(visit: Seated, body: Check) -> list[CheckResult]:
    """Roll once for each character: `total`, `target`, `success` and any `grade`."""
    against, seed = visit.other(body.against, "against"), visit.seed(body.seed)
    if body.secret:
        visit.require_gm("roll in secret")
    who = visit.who(body.named)
    return visit.campaign.check(who, body.check, body.params, against, seed, body.secret)


@api("POST /follow", "followed")
def follow(visit: Seated, body: FollowUp) -> Outcome:
    """Follow up their last check, as by pushing it, and pay what that costs.

    An action that the check was part of is taken again. It is answered as `/do` is.
    """
    who, seed = visit.one(body.who), visit.seed(body.seed)
    if visit.character:
        return player_moves.follow(visit.campaign, visit.character, body.follow_up, body.params)
    return visit.campaign.follow(who, body.follow_up, body.params, seed)


@api("POST /chance", "chances")
def chance(visit: Seated, body: Attempt) -> list[Chance]:
    """Each one's exact `chance`, or else a `ladder`, with that of any `grades` and `parts`."""
    against = visit.other(body.against, "against")
    return visit.campaign.chance(visit.who(body.named), body.check, body.params, against)


@api("POST /calc", "calculation")
def calc(visit: Seated, body: Calculation) -> dict[str, Value]:
    """A calculator's outputs, by key."""
    return visit.campaign.get(visit.one(body.who)).calc(body.calculator, **body.params)


@api("POST /roll", "roll")
def roll(visit: Seated, body: Roll) -> dice.Roll:
    """The `total`, with every die in `throws`."""
    if body.who is None:
        return dice.roll(body.expression, seed=body.seed)
    return visit.campaign.roll(visit.one(body.who), body.expression, visit.seed(body.seed))


@api("GET /odds")
def odds(
    visit: Seated,
    e: Annotated[list[str], Query(description="An expression. Repeat it to compare several.")],
    depth: int = DEFAULT_DEPTH,
    who: InAddress | None = None,
) -> list[dice.Odds]:
    """For each expression, exact `weights` over a `denominator`."""
    return list(named_odds(visit, e, depth, who).values())


@api("GET /odds/chart")
def chart(
    visit: Seated,
    e: Annotated[list[str], Query()],
    depth: int = DEFAULT_DEPTH,
    who: InAddress | None = None,
    view: View = "exactly",
    format: Literal["png", "svg"] = "png",
) -> Response:
    """The same odds as a picture."""
    picture = odds_chart(named_odds(visit, e, depth, who), format, view)
    return download(picture, f"odds.{format}", "image/png" if format == "png" else "image/svg+xml")


def named_odds(
    visit: Visit, expressions: list[str], depth: int, who: One | None
) -> dict[str, dice.Odds]:
    solve = dice.odds if who is None else visit.campaign.get(visit.one(who)).odds
    return dice.odds_of_each(expressions, depth, solve)
