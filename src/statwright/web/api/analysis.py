"""Generate, optimize, convert and balance. A request gets less work than the command line does."""

from http import HTTPStatus
from typing import TYPE_CHECKING, Literal

from fastapi import Response
from pydantic import Field

from statwright.analysis.limits import USUAL_BUILDS, USUAL_SAMPLE
from statwright.errors import ConflictError, laid_at
from statwright.service import analysis
from statwright.web.api.routes import Api, Body, InPath, Seed, Typed
from statwright.web.forms.refusals import word
from statwright.web.responses import LongDownload, download, render_result
from statwright.web.visit import GM

if TYPE_CHECKING:
    from statwright.analysis.balance.model import Balance
    from statwright.analysis.conversion import Converted
    from statwright.analysis.optimize.optimum import Optimum

MOST_CSV_ROWS = 1_000_000
MOST_EFFORT = 5

api = Api("Analysis")


class Given(Body):
    ruleset: str
    values: Typed = Field(default={}, description="These stay fixed.")
    options: list[str] = Field(default=[])


class Constrained(Given):
    method: str | None = None
    require: list[str] = Field(default=[], description="Formulas that must hold.")


class Generate(Constrained):
    count: int = Field(default=1, ge=1, le=MOST_CSV_ROWS)
    name: str | None = Field(default=None, description="They are numbered after it.")
    group: str | None = None
    seed: Seed = None
    to: Literal["campaign", "csv"] = "campaign"


class Optimize(Constrained):
    goal: str
    top: int = USUAL_BUILDS
    effort: float = Field(default=1, le=MOST_EFFORT)
    save: str | None = Field(default=None, description="Save build number `pick` by this name.")
    pick: int = 1


class Convert(Given):
    name: str | None = None
    dry_run: bool = False


class Study(Given):
    variant: str | None = Field(default=None, description="Another game, to show what it changes.")
    sample: int = USUAL_SAMPLE
    seed: int = 0
    format: Literal["json", "html"] = "json"


@api("POST /generate", "generated")
def generate(visit: GM, body: Generate) -> analysis.Generated | Response:
    """Legal characters by any method, saved in a group or sent as a CSV roster."""
    how = body.model_dump(exclude={"to", "group"})
    if body.to == "campaign":
        return analysis.generate(visit.campaign, group=body.group, **how)
    return LongDownload(analysis.generate_csv(visit.campaign, **how), "generated.csv", "text/csv")


@api("POST /optimize", "optimum")
def optimize(visit: GM, body: Optimize) -> "Optimum | Response":
    """The `best` value of a goal, whether that is `proved`, and the best few `builds`."""
    try:
        # Before the search, which may be long.
        with visit.campaign.reading() as ledger, laid_at("save"):
            ledger.check_free(body.save or "")
    except ConflictError as taken:
        if not visit.wants_html:
            raise
        found = analysis.optimize(visit.campaign, **body.model_dump(exclude={"save"}))
        return render_result("unsaved_optimum", visit, (word(taken), found), HTTPStatus.CONFLICT)
    return analysis.optimize(visit.campaign, **body.model_dump())


@api("POST /characters/{one}/convert", "converted")
def convert(visit: GM, one: InPath, body: Convert) -> "Converted":
    """Another game's version, with the `origins` of each number."""
    return analysis.convert(visit.campaign, one, **body.model_dump())


@api("POST /balance")
def balance(visit: GM, body: Study) -> "Balance | Response":
    """A designer's report, as data or as one HTML file."""
    report = analysis.balance(visit.campaign, **body.model_dump(exclude={"format"}))
    if body.format == "json":
        return report
    name = f"{visit.game(body.ruleset).id}-balance.html"
    return download(analysis.balance_html(report).encode(), name, "text/html")
