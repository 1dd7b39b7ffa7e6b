"""`roll`. Without `--as` or `--ruleset` it loads no game and opens no campaign."""

from statwright import dice
from statwright.cli import argument, option
from statwright.cli.command import command, open_campaign
from statwright.cli.output import emit
from statwright.cli.render.text import bold, non_breaking, wrap_all


@command(
    "statwright roll 4d6kh3",
    "statwright roll '5d10!cs>=7' --explain",
    "statwright roll d20+VALUE --as Ada",
    "statwright roll TABLE --ruleset GAME",
)
@argument.words(required=True, metavar="EXPR")
@option.speaker
@option.tables
@option.seed
@option.flag("--explain", help="Also say in words how it was read.")
def roll_command(
    words: tuple[str, ...],
    speaker: str | None,
    ruleset: str | None,
    seed: int | None,
    explain: bool,
) -> None:
    """Roll dice, and show each die. A roll made with --as goes in the log.

    \b
    ~2~  dropped      1→4  rerolled      6!  exploded      6!+3  compounded
    8*   it counted   1↑2  raised to a floor               6↓5   capped
    """
    expression = " ".join(words)
    option.refuse_both(speaker, ruleset)
    if speaker is not None:
        rolled = open_campaign().roll(speaker, expression, seed)
    elif ruleset is not None:
        campaign = open_campaign()
        game = campaign.load_game(ruleset)
        rolled = game.roll(expression, seed, campaign.settings(game).options)
    else:
        rolled = dice.roll(expression, seed=seed)
    reading = {"reading": dice.describe(rolled.tree)} if explain else {}
    result = f"{rolled.working} {non_breaking('= ' + bold(rolled.result))}"
    emit(rolled.plain() | reading, lambda: wrap_all([*reading.values(), result], rest="  "))
