"""Commands that ask the rules a question: `check`, `follow`, `always` and `calc`."""

from typing import Any

import click

from statwright.cli import argument, option, suggestions
from statwright.cli.argument import read_pairs, read_who
from statwright.cli.command import command, open_campaign, open_service
from statwright.cli.output import emit
from statwright.cli.render.dice_odds import chance_text
from statwright.cli.render.reference import emit_choices
from statwright.cli.render.reports import check_lines, emit_outcome, lines_by_name, reaction_lines
from statwright.cli.render.text import (
    bar,
    bold,
    non_breaking,
    paragraphs,
    screen_width,
    table,
    wrap,
)
from statwright.dice import percent
from statwright.language.values import show_value
from statwright.rules.model.inputs import title
from statwright.service.play.checks import Chance, Checks
from statwright.service.play.follow_ups import FollowUps
from statwright.service.roster.characters import Characters


@command(
    "statwright check Ada",
    "statwright check Ada CHECK difficulty=15 modifier=-2",
    "statwright check Ada CHECK --against Bo --odds",
)
@argument.words(metavar="NAME [CHECK [KEY=VALUE]...]", shell_complete=suggestions.checks)
@option.everyone
@option.character("--against", help="Roll against another character.")
@option.flag("--odds", help="Give the exact chance, and roll nothing.")
@option.flag("--secret", help="Keep the roll from the players.")
@option.seed
def check_command(
    words: tuple[str, ...], everyone: bool, against: str | None, odds: bool, **how: Any
) -> None:
    """Roll one of the game's checks, or a skill. With no CHECK, list them.

    Several characters roll once each. roll=7, or roll=3,4, uses dice rolled at the table. With
    --odds and no difficulty, this gives the chance against every difficulty.
    """
    who, rest = read_who(words, everyone)
    if not rest:
        return emit_choices(who, "checks")
    campaign, name, params = open_service(Checks), rest[0], read_pairs(rest[1:], "check NAME")
    if odds:
        chances = campaign.chance(who, name, params, against)
        return emit(chances, lambda: _chance_lines(chances))
    results = campaign.check(who, name, params, against, **how)
    return emit(results, lambda: check_lines(results))


@command("statwright follow", "statwright follow Ada push", "statwright follow Bo Riposte --on Cy")
@argument.words(metavar="[NAME [REACTION [KEY=VALUE]...]]", shell_complete=suggestions.reactions)
@option.characters("--on", help="The reaction's target, if it has one.")
@option.seed
def follow_command(words: tuple[str, ...], on: str | None, seed: int | None) -> None:
    """Take a reaction that was offered, or follow up a character's last check.

    The step that it answers is taken again with the same dice. With no REACTION, this lists those
    on offer. To follow up only if a check fails, or in its odds, give the check then=FOLLOW-UP.
    """
    # The step that is taken again may be of any operation.
    campaign = open_campaign()
    if words[1:]:
        return emit_outcome(campaign.follow(words[0], words[1], read_pairs(words[2:]), seed, on))
    found = campaign.reactions(*words)
    return emit(found, lambda: reaction_lines(found) or ["No reaction is on offer."])


@command("statwright always Ada Parry", "statwright always Ada Parry --off")
@argument.words(metavar="NAME REACTION", shell_complete=suggestions.reactions)
@option.everyone
@option.flag("--off", help="Be offered it each time again.")
def always_command(words: tuple[str, ...], everyone: bool, off: bool) -> None:
    """Have characters take a reaction whenever they can, without being asked."""
    who, rest = read_who(words, everyone)
    if not rest:
        raise click.UsageError("Name the reaction. The sheet lists them.")
    emit_outcome(open_service(FollowUps).always(who, " ".join(rest), not off))


def _chance_lines(chances: list[Chance]) -> list[str]:
    known = [(each.name, lines) for each in chances if (lines := _chance_sentences(each))]
    return paragraphs(
        lines_by_name(known), *(_difficulty_table(each) for each in chances if each.ladder)
    )


def _chance_sentences(found: Chance) -> list[str]:
    own = [] if found.chance is None else [f"{found.label}: {chance_text(found.chance)}"]
    # A grade may have the check's own name, so each is set apart under it.
    grades = [f"{'– ' * bool(own)}{label}: {chance_text(p)}" for label, p in found.grades.items()]
    parts = [
        f"{title(part)}: "
        + ", ".join(
            non_breaking(f"{show_value(value)} ({percent(p)})") for value, p in chances.items()
        )
        for part, chances in found.parts.items()
    ]
    return own + grades + parts


def _difficulty_table(chance: Chance) -> list[str]:
    length = screen_width() // 3
    rows = [
        [show_value(rung.difficulty), rung.name, percent(rung.chance), bar(rung.chance, length)]
        for rung in chance.ladder
    ]
    title_lines = wrap(f"{bold(chance.name)}  {chance.label}")
    return title_lines + table(rows, ["Difficulty", "", "Chance"], align="><>")


@command("statwright calc Ada", "statwright calc Ada CALCULATOR KEY=90")
@argument.character("who")
@argument.words(metavar="[CALCULATOR [KEY=VALUE]...]", shell_complete=suggestions.calculators)
def calc_command(who: str, words: tuple[str, ...]) -> None:
    """Work something out with one of the game's calculators. With no CALCULATOR, list them."""
    if not words:
        return emit_choices(who, "calculators")
    results = open_service(Characters).calc(who, words[0], read_pairs(words[1:], "calc NAME"))
    rows = [[title(key), bold(show_value(value))] for key, value in results.items()]
    return emit(results, lambda: table(rows))
