"""`fight` and its commands."""

from collections.abc import Sequence

import click

from statwright.cli import argument, option
from statwright.cli.command import (
    Command,
    LazyGroup,
    MenuEntry,
    command,
    open_campaign,
    open_service,
)
from statwright.cli.output import emit
from statwright.cli.render.fight import fight_lines
from statwright.cli.render.reports import report_lines
from statwright.service.parameters import ALL
from statwright.service.play.fights import Fights
from statwright.service.play.open_fight import WithInitiative
from statwright.views.fight import FightView

_AGAINST = "--against"
_hidden_option = option.characters(
    "--hidden", metavar="NAMES", default="", help="Those of them to keep from the players."
)
_entrants_argument = argument.characters("names", metavar="NAME[=INITIATIVE]...")


def _show_fight() -> None:
    fight = open_service(Fights).fight()
    if fight and fight.reactions:
        # Each names the step that it answers, which only that step's own service can word.
        fight.reactions = open_campaign().reactions()
    _emit_fight(fight, "There is no fight under way. Try 'fight start --help'.")


fight_command = LazyGroup(
    "fight",
    help="Keep the turn order and the round. With no command, show the fight.",
    examples=["statwright fight start Ace=14 @mooks=9 Bo", "statwright fight next"],
    callback=_show_fight,
    sections={
        "Commands": [
            MenuEntry("start", "fights", "Begin a fight."),
            MenuEntry("next", "fights", "Pass the turn."),
            MenuEntry("join", "fights", "Bring characters in, or change their initiative."),
            MenuEntry("move", "fights", "Put one fighter before or after another."),
            MenuEntry("hide", "fights", "Keep fighters from the players."),
            MenuEntry("reveal", "fights", "Let the players see them."),
            MenuEntry("allow", "fights", "Let players act on others out of turn."),
            MenuEntry("leave", "fights", "Take characters out."),
            MenuEntry("end", "fights", "End the fight."),
        ]
    },
)


class _StartFightCommand(Command):
    """Every name after `--against` belongs to it, where click would give it only the first."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spread: list[str] = []
        for arg in args:
            is_a_value = spread and spread[-1] in (_AGAINST, "--hidden", "--seed", "--campaign")
            if _AGAINST in spread and not (is_a_value or arg.startswith("-")):
                spread.append(_AGAINST)
            spread.append(arg)
        return super().parse_args(ctx, spread)


@command(
    "statwright fight start Ace=14 @mooks=9 Bo",
    "statwright fight start @heroes --against Villain @mooks",
    cls=_StartFightCommand,
)
@_entrants_argument
@option.characters(_AGAINST, metavar="NAME...", multiple=True, help="The second side.")
@_hidden_option
@option.everyone
@option.seed
def start_command(
    names: tuple[str, ...], against: tuple[str, ...], hidden: str, everyone: bool, seed: int | None
) -> None:
    """Begin a fight, highest initiative first.

    Anyone without a typed number rolls the game's initiative check. If the game has none, they
    act last, in the order given.
    """
    foes = _parse_entrants(against) if against else []
    _emit_fight(
        open_service(Fights).start_fight(_parse_entrants(names, everyone), seed, foes, hidden)
    )


@command("statwright fight join Cy=11", "statwright fight join @wolves --side 2")
@_entrants_argument
@option.integer("--side", help="The side that they are on: 1 or 2.")
@_hidden_option
@option.seed
def join_command(names: tuple[str, ...], side: int | None, hidden: str, seed: int | None) -> None:
    """Bring characters into the fight, or move one who is in it to a typed initiative.

    Nobody acts twice in a round. A newcomer whose place has gone by waits for the next.
    """
    _emit_fight(open_service(Fights).join_fight(_parse_entrants(names), seed, side, hidden))


@command("statwright fight move Bo --before Ace")
@argument.name
@option.character("--before", metavar="OTHER", help="Go first.")
@option.character("--after", metavar="OTHER", help="Go second.")
def move_command(name: str, before: str | None, after: str | None) -> None:
    """Put a fighter just before or after another, at the same initiative, as to settle a tie."""
    _emit_fight(open_service(Fights).move_in_fight(name, before, after))


@command("statwright fight hide Assassin")
@argument.names
def hide_command(names: tuple[str, ...]) -> None:
    """Keep fighters from the players, who see neither them nor what they do."""
    _emit_fight(open_service(Fights).hide_fighters(names))


@command("statwright fight reveal Assassin")
@argument.names
def reveal_command(names: tuple[str, ...]) -> None:
    """Let the players see hidden fighters."""
    _emit_fight(open_service(Fights).reveal_fighters(names))


@command("statwright fight allow", "statwright fight allow --off")
@option.flag("--off", help="Have them wait for their turns again.")
def allow_command(off: bool) -> None:
    """For the rest of this fight, let players act on others out of turn, as for a reaction."""
    _emit_fight(open_service(Fights).allow_out_of_turn(not off))


@command("statwright fight next")
@option.seed
def next_command(seed: int | None) -> None:
    """Pass the turn, over anyone who is out of the fight. Effects act and end as turns go by."""
    _emit_fight(open_service(Fights).next_turn(seed=seed))


@command('statwright fight leave "Mook 3"')
@argument.names
def leave_command(names: tuple[str, ...]) -> None:
    """Take characters out of the fight. They stay in the campaign."""
    _emit_fight(open_service(Fights).leave_fight(names), "Nobody is left, so the fight is over.")


@command("statwright fight end")
def end_command() -> None:
    """End the fight. Wounds stay, and so do effects that wait for no turn."""
    ended = open_service(Fights).end_fight()
    emit(ended, lambda: [*report_lines(ended.reports), f"The fight ended in round {ended.round}."])


def _parse_entrants(words: Sequence[str], everyone: bool = False) -> list[WithInitiative]:
    if not (words or everyone):
        raise click.UsageError("Name who is fighting.")
    entrants: list[WithInitiative] = [(ALL, None)] if everyone else []
    for word in words:
        name, equals, initiative = word.rpartition("=")
        entrants.append((name, initiative or None) if equals else word)
    return entrants


def _emit_fight(fight: FightView | None, otherwise: str = "") -> None:
    emit(fight, lambda: fight_lines(fight) if fight else [otherwise])
