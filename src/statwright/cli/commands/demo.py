"""`demo`: the sample parties, in a temporary campaign."""

from pathlib import Path
from tempfile import mkdtemp

from statwright.analysis.forecast.model import Forecast
from statwright.cli.command import command
from statwright.cli.output import emit
from statwright.cli.render.fight import fight_lines
from statwright.cli.render.forecast import brief_lines
from statwright.cli.render.reports import report_lines
from statwright.cli.render.sheet import sheet_lines
from statwright.cli.render.text import bold, heading, paragraphs, table, wrap
from statwright.service.campaign import Campaign
from statwright.service.roster.samples import Samples
from statwright.shell import quote, set_variable_commands
from statwright.views.fight import FightView


@command("statwright demo")
def demo_command() -> None:
    """Make a sample party in each game, and show a sheet from each, a fight and a forecast.

    They go in a new campaign in a temporary folder. Your own is never touched.
    """
    with Campaign(Path(mkdtemp(prefix="statwright-")) / "demo.campaign") as campaign:
        samples = campaign.add_samples()
        data = {"campaign": str(campaign.path), "parties": samples.parties}
        forecast = campaign.forecast(*samples.sides, seed=1)
        emit(
            data | {"fight": campaign.fight(), "forecast": forecast},
            lambda: _demo_lines(campaign, samples, forecast),
        )


def _demo_lines(campaign: Campaign, samples: Samples, forecast: Forecast) -> list[str]:
    firsts = [names[0] for names in samples.parties.values()]
    sheets = ([*sheet_lines(campaign.get(name).sheet()), ""] for name in firsts)
    fight = campaign.fight()
    return paragraphs(
        *sheets,
        heading("A fight") if fight else [],
        *(report_lines(each.outcome.reports) for each in samples.exchanges),
        fight_lines(fight) if fight else [],
        heading("A forecast of their next"),
        brief_lines(forecast),
        _next_steps_lines(campaign.path, quote(firsts[0]), fight),
    )


def _suggested_attacks(fight: FightView) -> list[list[str]]:
    acting = next(each for each in fight.members if each.acting)
    foe = next(each for each in fight.members if each.side != acting.side and not each.out)
    attack = f"statwright attack {quote(acting.name)} {quote(foe.name)}"
    return [[f"{attack} --odds", "the exact odds"], [attack, "roll it"]]


def _next_steps_lines(path: Path, name: str, fight: FightView | None) -> list[str]:
    ideas = [
        ["statwright list", "everyone in it"],
        [f"statwright do {name}", f"what {name} can do"],
        *(_suggested_attacks(fight) if fight else []),
        ["statwright fight next", "pass the turn"],
        ["statwright forecast", "who wins this fight, and who falls"],
        ["statwright undo", "take that back"],
        ["statwright serve", "all of this in the browser"],
    ]
    return [
        *heading("Your turn"),
        *wrap("To play on in this scratch campaign, give its file to --campaign, or set:"),
        "",
        *(
            line
            for shell, typed in set_variable_commands("STATWRIGHT_CAMPAIGN", str(path)).items()
            for line in [f"In {shell}:"] * bool(shell) + [bold(f"  {typed}")]
        ),
        "",
        *table([[bold(typed), what] for typed, what in ideas], indent="  "),
        "",
        *wrap("Unset it before you make characters to keep: this folder is a temporary one."),
    ]
