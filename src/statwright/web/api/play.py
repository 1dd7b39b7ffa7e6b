"""Effects and trackers."""

import shlex
from functools import partial

from pydantic import Field

from statwright.language.values import fold
from statwright.service.outcome import Outcome
from statwright.web.api.routes import (
    Api,
    Body,
    ByName,
    Named,
    Seed,
    Typed,
)
from statwright.web.forms import replacing
from statwright.web.forms.fields import text
from statwright.web.visit import Seated

api = Api("Play")


class EachTurn(Body):
    """An action that the holder takes as each of their turns starts."""

    action: str
    params: Typed = Field(default={})

    def __str__(self) -> str:
        return shlex.join([self.action, *(f"{k}={text(v)}" for k, v in self.params.items())])


class Effect(ByName):
    changes: Typed = Field(
        default={}, description="Numbers or formulas. With none, a ready-made effect."
    )
    rounds: int | None = None
    lasting: bool = False
    value: int | None = Field(default=None, description="It falls after each of their turns.")
    type: str = Field(default="", description="Of one type, only the best bonus counts.")
    each_turn: EachTurn | None = None
    until_start: Named | None = Field(default=None, description="Of this fighter's next turn.")
    until_end: Named | None = Field(default=None, description="Of this fighter's next turn.")


class Track(ByName):
    params: Typed = Field(default={}, description="`value`, `max`, `lose`, `gain` and `refill`.")
    revision: int | None = Field(
        default=None, description="Refuse a `value` or `max` if there has been a change since."
    )
    seed: Seed = None


@api("POST /effect", "outcome")
def effect(visit: Seated, body: Effect) -> Outcome:
    """Add an effect. The same name again replaces it."""
    who = visit.who(body.named)
    with visit.campaign.locked():
        replacing.agreed_holders(visit, who, partial(replacing.effect, body.name))
        return visit.campaign.effect(
            who,
            body.name,
            body.changes,
            body.rounds,
            body.lasting,
            value=body.value,
            type=body.type,
            each_turn=str(body.each_turn or ""),
            until_start=visit.fellow(body.until_start, "until_start"),
            until_end=visit.fellow(body.until_end, "until_end"),
        )


@api("POST /effect/remove", "outcome")
def remove_effect(visit: Seated, body: ByName) -> Outcome:
    """End an effect."""
    return visit.campaign.remove_effect(visit.who(body.named), body.name)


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
