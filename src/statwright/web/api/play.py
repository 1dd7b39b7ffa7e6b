"""Actions, effects, checks, calculators, entries, trackers and dice."""

from functools import partial
from typing import Annotated, Literal

from fastapi import Query, Response
from pydantic import Field

from statwright import dice
from statwright.dice.chances import DEFAULT_DEPTH
from statwright.documents.charts import View, odds_chart
from statwright.language.syntax.tree import Value
from statwright.language.values import fold
from statwright.play.result import CheckResult
from statwright.service.checks import Chance
from statwright.service.ledger import One
from statwright.service.outcome import Outcome
from statwright.web import replacing
from statwright.web.api.routes import (
    Api,
    Body,
    ByName,
    InAddress,
    Named,
    Seed,
    Several,
    Typed,
)
from statwright.web.responses import download
from statwright.web.visit import Seated, Visit

api = Api("Play")


class Do(Several):
    action: str
    params: Typed = Field(default={})
    speaker: Named | None = Field(default=None, description="Whose values a typed amount reads.")
    seed: Seed = None


class Effect(ByName):
    changes: Typed = Field(
        default={}, description="Numbers or formulas. With none, a ready-made effect."
    )
    rounds: int | None = None
    lasting: bool = False


class Attempt(Several):
    check: str = Field(description="One of the game's checks, or an entry that can be rolled.")
    params: Typed = Field(default={})
    against: Named | None = None


class Check(Attempt):
    seed: Seed = None


class Calculation(Body):
    who: Named
    calculator: str
    params: Typed = Field(default={})


class Track(ByName):
    params: Typed = Field(default={}, description="`value`, `max`, `lose` and `gain`.")
    revision: int | None = Field(
        default=None, description="Refuse a `value` or `max` if there has been a change since."
    )
    seed: Seed = None


class Roll(Body):
    expression: str
    who: Named | None = Field(
        default=None, description="Use this character's values, and log the roll."
    )
    seed: Seed = None


@api("POST /do", "outcome")
def do(visit: Seated, body: Do) -> Outcome:
    """An action on one character or several, as one `step`, with `reports` of what changed."""
    speaker, seed = visit.other(body.speaker, "speaker"), visit.seed(body.seed)
    return visit.campaign.do(visit.who(body.named), body.action, body.params, speaker, seed)


@api("POST /effect", "outcome")
def effect(visit: Seated, body: Effect) -> Outcome:
    """Add an effect. The same name again replaces it."""
    who = visit.who(body.named)
    with visit.campaign.locked():
        replacing.agreed_holders(visit, who, partial(replacing.effect, body.name))
        return visit.campaign.effect(who, body.name, body.changes, body.rounds, body.lasting)


@api("POST /effect/remove", "outcome")
def remove_effect(visit: Seated, body: ByName) -> Outcome:
    """End an effect."""
    return visit.campaign.remove_effect(visit.who(body.named), body.name)


@api("POST /check", "checks")
def check(visit: Seated, body: Check) -> list[CheckResult]:
    """Roll once for each character: `total`, `target`, `success` and any `grade`."""
    against, seed = visit.other(body.against, "against"), visit.seed(body.seed)
    return visit.campaign.check(visit.who(body.named), body.check, body.params, against, seed)


@api("POST /chance", "chances")
def chance(visit: Seated, body: Attempt) -> list[Chance]:
    """Each character's exact `chance`, and that of any `grades`; with neither, a `ladder`."""
    against = visit.other(body.against, "against")
    return visit.campaign.chance(visit.who(body.named), body.check, body.params, against)


@api("POST /calc", "calculation")
def calc(visit: Seated, body: Calculation) -> dict[str, Value]:
    """A calculator's outputs, by key."""
    return visit.campaign.get(visit.one(body.who)).calc(body.calculator, **body.params)


@api("POST /track", "outcome")
def track(visit: Seated, body: Track) -> Outcome:
    """Start or change a number of one's own. With a `max` it is a pool."""
    campaign, who, seed = visit.campaign, visit.who(body.named), visit.seed(body.seed)
    with campaign.locked() as ledger:
        # Losses and gains add up in any order, so only a number that is set can overwrite another.
        if {"value", "max"} & set(map(fold, body.params)):
            if body.revision is None:
                replacing.agreed_holders(visit, who, partial(replacing.tracker, body.name))
            for thing in ledger.things(who):
                ledger.find(thing.id, body.revision)
        elif visit.wants_html:
            replacing.require_tracker(visit, who, body.name, changing=bool(body.params))
        return campaign.track(who, body.name, body.params, seed)


@api("POST /untrack", "outcome")
def untrack(visit: Seated, body: ByName) -> Outcome:
    """Remove a tracker."""
    return visit.campaign.untrack(visit.who(body.named), body.name)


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
