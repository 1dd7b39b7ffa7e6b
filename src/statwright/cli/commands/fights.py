"""`fight` and its commands, and the turn order that each of them shows."""

from collections.abc import Sequence

import click

from statwright.cli import suggestions
from statwright.cli.arguments import all_option, seed_option
from statwright.cli.command import Entry, Menu, command, open_campaign
from statwright.cli.commands.show import status
from statwright.cli.output import emit
from statwright.cli.render.panels import pool_bar
from statwright.cli.render.reports import check_lines, report_lines
from statwright.cli.render.text import bold, heading, paragraphs, table, unbroken
from statwright.service.fights import Entrant, Fighter, FightView
from statwright.service.ledger import ALL

_BAR_COLUMNS = 10
_entrants_argument = click.argument(
    "names", nargs=-1, metavar="NAME[=INITIATIVE]...", shell_complete=suggestions.several
)


def _show() -> None:
    _emit_fight(open_campaign().fight(), "There is no fight under way. Try 'fight start --help'.")


fight_command = Menu(
    "fight",
    about="Keep the turn order and the round. With no command, show the fight.",
    example="statwright fight start Ace=14 @mooks=9 Bo\nstatwright fight next",
    alone=_show,
    sections={
        "Commands": [
            Entry("start", "fights", "Begin a fight."),
            Entry("next", "fights", "Pass the turn."),
            Entry("join", "fights", "Bring characters in, or change their initiative."),
            Entry("leave", "fights", "Take characters out."),
            Entry("end", "fights", "End the fight."),
        ]
    },
)


@command("start", example="statwright fight start Ace=14 @mooks=9 Bo")
@_entrants_argument
@all_option
@seed_option
def start_command(names: tuple[str, ...], everyone: bool, seed: int | None) -> None:
    """Begin a fight, highest initiative first.

    Anyone without a typed number rolls the game's initiative check. If the game has none, they
    act last, in the order given.
    """
    _emit_fight(open_campaign().start_fight(_entrants(names, everyone), seed))


@command("join", example="statwright fight join Cy=11")
@_entrants_argument
@seed_option
def join_command(names: tuple[str, ...], seed: int | None) -> None:
    """Bring characters into the fight, or move one who is in it to a typed initiative."""
    _emit_fight(open_campaign().join_fight(_entrants(names), seed))


@command("next", example="statwright fight next")
@seed_option
def next_command(seed: int | None) -> None:
    """Pass the turn. After the last one the round ends, and the members' effects count down."""
    _emit_fight(open_campaign().next_turn(seed=seed))


@command("leave", example='statwright fight leave "Mook 3"')
@click.argument(
    "names", nargs=-1, required=True, metavar="NAME...", shell_complete=suggestions.several
)
def leave_command(names: tuple[str, ...]) -> None:
    """Take characters out of the fight. They stay in the campaign."""
    _emit_fight(open_campaign().leave_fight(names), "Nobody is left, so the fight is over.")


@command("end", example="statwright fight end")
def end_command() -> None:
    """End the fight. Wounds and effects stay."""
    ended = open_campaign().end_fight()
    emit(ended, lambda: [f"The fight ended in round {ended.round}."])


def _entrants(words: Sequence[str], everyone: bool = False) -> list[Entrant]:
    if not (words or everyone):
        raise click.UsageError("Name who is fighting.")
    entrants: list[Entrant] = [(ALL, None)] if everyone else []
    for word in words:
        name, equals, initiative = word.rpartition("=")
        entrants.append((name, initiative or None) if equals else word)
    return entrants


def _emit_fight(fight: FightView | None, otherwise: str = "") -> None:
    emit(fight, lambda: fight_lines(fight) if fight else [otherwise])


def fight_lines(fight: FightView) -> list[str]:
    order = table(map(_row, fight.members), align="<>")
    return paragraphs(
        check_lines(fight.checks),
        report_lines(fight.reports),
        heading(f"Round {fight.round}: {fight.turn} to act") + order,
    )


def _row(fighter: Fighter) -> list[str]:
    effects = [
        unbroken(f"{each.name} ({each.rounds})") if each.rounds else each.name
        for each in fighter.effects
    ]
    return [
        "▶" * fighter.acting,
        "" if fighter.initiative is None else str(fighter.initiative),
        bold(fighter.name) if fighter.acting else fighter.name,
        pool_bar(fighter.pools[0], _BAR_COLUMNS) if fighter.pools else "",
        "  ".join([status(fighter.pools, fighter.conditions), *effects]).strip(),
    ]
