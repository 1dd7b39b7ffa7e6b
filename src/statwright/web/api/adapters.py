"""The few operations whose request, or whose answer, is shaped otherwise than in the library."""

from http import HTTPStatus
from typing import TYPE_CHECKING, Any, Literal

from fastapi import Response
from pydantic import Field

from statwright.errors import ConflictError, InputError
from statwright.service.analysis import Generated, balance_html
from statwright.service.campaign import Campaign
from statwright.views.action_odds import Prospect
from statwright.views.fight import FightView
from statwright.web.api.operations import Arguments, adapter_for
from statwright.web.api.routes import IdOrName, RequestBody
from statwright.web.forms.refusals import word_refusal
from statwright.web.responses import SpooledDownload, download, render_result
from statwright.web.web_user import WebUser

if TYPE_CHECKING:
    from statwright.analysis.balance.model import Balance
    from statwright.analysis.optimize.optimum import Optimum

MOST_CSV_ROWS = 1_000_000


class JoinFightBody(RequestBody):
    who: list[IdOrName] = Field(description="Ids, names or `@group`.")
    initiative: list[int | str | None] = Field([], description="As rolled at the table, in order.")

    def entrants(self) -> list[tuple[IdOrName, Any]]:
        typed = {place: each for place, each in enumerate(self.initiative) if each != ""}
        return [(one, typed.get(place)) for place, one in enumerate(self.who)]


class StartFightBody(JoinFightBody):
    against: list[IdOrName] = Field(
        [], description="The second side. List one in `who` too, to give their initiative."
    )


class GenerateBody(RequestBody):
    count: int = Field(1, ge=1, le=MOST_CSV_ROWS)
    to: Literal["campaign", "csv"] = "campaign"


class BalanceBody(RequestBody):
    format: Literal["json", "html"] = "json"


@adapter_for(Campaign.start_fight, StartFightBody)
def start_fight(user: WebUser, body: StartFightBody, given: Arguments) -> FightView:
    select = user.campaign.select
    first = {each.id: typed for one, typed in body.entrants() for each in select(one)}
    foes = select(body.against) if body.against else []
    second = [(each.id, first.pop(each.id, None)) for each in foes]
    if not first:
        raise InputError("Somebody must be on the first side.")
    return user.campaign.start_fight(list(first.items()), against=second, **given)


@adapter_for(Campaign.join_fight, JoinFightBody)
def join_fight(user: WebUser, body: JoinFightBody, given: Arguments) -> FightView:
    return user.campaign.join_fight(body.entrants(), **given)


@adapter_for(Campaign.action_odds)
def action_odds(user: WebUser, body: RequestBody, given: Arguments) -> list[Prospect]:
    # A form's preview is blank until a target is chosen.
    odds = user.campaign.operations["action_odds"]
    return [] if user.wants_html and given["on"] == [] else list(user.take(odds, given))


@adapter_for(Campaign.generate, GenerateBody)
def generate(user: WebUser, body: GenerateBody, given: Arguments) -> Generated | Response:
    if body.to == "campaign":
        return user.campaign.generate(count=body.count, **given)
    del given["group"]
    pieces = user.campaign.generate_csv(count=body.count, **given)
    return SpooledDownload(pieces, "generated.csv")


@adapter_for(Campaign.optimize)
def optimize(user: WebUser, body: RequestBody, given: Arguments) -> "Optimum | Response":
    try:
        return user.campaign.optimize(**given)
    except ConflictError as taken:
        if not user.wants_html:
            raise
        # The name is taken, and a browser keeps its builds on the page.
        del given["save"]
        found = user.campaign.optimize(**given)
        return render_result(
            "unsaved_optimum", user, (word_refusal(taken), found), HTTPStatus.CONFLICT
        )


@adapter_for(Campaign.balance, BalanceBody)
def balance(user: WebUser, body: BalanceBody, given: Arguments) -> "Balance | Response":
    report = user.campaign.balance(**given)
    if body.format == "json":
        return report
    name = f"{user.game(given['ruleset']).id}-balance.html"
    return download(balance_html(report).encode(), name)
