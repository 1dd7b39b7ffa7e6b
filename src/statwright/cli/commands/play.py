"""Commands that change characters in play: `do`, `attack`, `rest`, `effect` and `give`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from statwright.cli import suggestions
from statwright.cli.arguments import all_option, as_option, read_pairs, read_who, seed_option
from statwright.cli.command import command, open_service
from statwright.cli.render.reports import emit_outcome
from statwright.language.types import CHARACTER
from statwright.rules.model.inputs import find_key
from statwright.service.play.actions import Actions
from statwright.service.play.belongings import Belongings

if TYPE_CHECKING:
    from statwright.service.parameters import Who

_F = TypeVar("_F", bound=Callable[..., Any])
_odds_option = click.option("--odds", is_flag=True, help="Give the exact odds, and roll nothing.")


def _fighter_option(
    flag: str, about: str, complete: Any = suggestions.characters
) -> Callable[[_F], _F]:
    return click.option(flag, metavar="NAME", help=about, shell_complete=complete)


@command(
    "do",
    example="statwright do Ada\n"
    "statwright do Ada,Bo ACTION amount=2d6\n"
    "statwright do @mooks ACTION amount=VALUE --as Ada\n"
    "statwright do Ada ACTION --on Bo,Cy --odds\n"
    "statwright do --all end_round",
)
@click.argument(
    "words", nargs=-1, metavar="NAME [ACTION [KEY=VALUE]...]", shell_complete=suggestions.actions
)
@all_option
@_fighter_option("--on", "Whom it is done to. May be several.", suggestions.names_and_groups)
@as_option
@_odds_option
@seed_option
def do_command(
    words: tuple[str, ...],
    everyone: bool,
    on: str | None,
    speaker: str | None,
    odds: bool,
    seed: int | None,
) -> None:
    """Take one of the game's actions, and show what changed. With no ACTION, list them.

    NAME may be several (Ada,Bo or @group), as one step. An amount may be dice, which are rolled
    once for all. A list is typed with commas. ACTION may be a spell or an item that NAME has.
    If it needs just one value, that can come first without its KEY.
    """
    who, rest = read_who(words, everyone)
    if not rest:
        from statwright.cli.render.reference import emit_choices

        return emit_choices(who, "actions")
    campaign = open_service(Actions)
    params = read_pairs(_add_implied_key(campaign, who, rest[0], rest[1:]), "do NAME")
    if odds:
        from statwright.cli.render.action_odds import emit_action_odds

        return emit_action_odds(campaign.action_odds(who, rest[0], params, speaker, on))
    return emit_outcome(campaign.do(who, rest[0], params, speaker, seed, on))


def _add_implied_key(
    campaign: Actions, who: "Who", name: str, words: Sequence[str]
) -> Sequence[str]:
    """`damage 5` is `damage amount=5`, where the action needs just one thing."""
    if not words or "=" in words[0]:
        return words
    games = (saved.character.state.rules.actions for saved in campaign.snapshot(who))
    needed = {
        tuple(
            k for k, each in actions[key].params.items() if each.required and each.type != CHARACTER
        )
        for actions in games
        if (key := find_key(name, actions))
    }
    match list(needed):
        case [(key,)]:
            return [f"{key}={words[0]}", *words[1:]]
    return words


@command(
    "attack",
    example='statwright attack Ada "Mook 1"\n'
    "statwright attack Ada @mooks Blast --odds\n"
    "statwright attack Ada Bo Sword roll=14",
)
@click.argument("attacker", metavar="NAME", shell_complete=suggestions.characters)
@click.argument("target", shell_complete=suggestions.names_and_groups)
@click.argument(
    "words", nargs=-1, metavar="[WITH] [KEY=VALUE]...", shell_complete=suggestions.weapons
)
@_odds_option
@seed_option
def attack_command(
    attacker: str, target: str, words: tuple[str, ...], odds: bool, seed: int | None
) -> None:
    """Roll an attack, and apply all that follows from it, as one step.

    WITH is a weapon, power or spell. TARGET may be several. roll=N is the die rolled at the table.
    """
    using = words[0] if words and "=" not in words[0] else None
    campaign, params = open_service(Actions), read_pairs(words[using is not None :], "do NAME")
    if odds:
        from statwright.cli.render.action_odds import emit_action_odds

        return emit_action_odds(campaign.attack_odds(attacker, target, using, params))
    return emit_outcome(campaign.attack(attacker, target, using, params, seed))


@command("rest", example="statwright rest @heroes\nstatwright rest --all length=short")
@click.argument(
    "words", nargs=-1, metavar="NAME [KEY=VALUE]...", shell_complete=suggestions.names_and_groups
)
@all_option
@seed_option
def rest_command(words: tuple[str, ...], everyone: bool, seed: int | None) -> None:
    """Have characters rest by their game's rules, as one step, and refill their trackers."""
    names = [word for word in words if "=" not in word]
    who = names if names and not everyone else read_who((), everyone)[0]
    params = read_pairs(word for word in words if "=" in word)
    emit_outcome(open_service(Actions).rest(who, params, seed))


@command("give", example="statwright give Ada Bo Rope\nstatwright give Ada Bo Arrows quantity=5")
@click.argument("giver", metavar="NAME", shell_complete=suggestions.characters)
@click.argument("receiver", metavar="OTHER", shell_complete=suggestions.characters)
@click.argument("entry", shell_complete=suggestions.weapons)
@click.argument("words", nargs=-1, metavar="[quantity=N]")
def give_command(giver: str, receiver: str, entry: str, words: tuple[str, ...]) -> None:
    """Hand an item to another character: all of it, or some."""
    pairs = {key.lower(): value for key, value in read_pairs(words).items()}
    if pairs.keys() - {"quantity"}:
        raise click.UsageError("All that can be given here is quantity=N.")
    emit_outcome(open_service(Belongings).give(giver, receiver, entry, pairs.get("quantity")))


@command(
    "effect",
    example="statwright effect Ada Blessing KEY=2 --rounds 3\n"
    "statwright effect Bo Stunned --until-end Ada\n"
    'statwright effect Bo Burning --each-turn "damage amount=1d6" --rounds 3\n'
    "statwright effect Ada Blessing --remove",
)
@click.argument(
    "words", nargs=-1, metavar="NAME LABEL [KEY=VALUE]...", shell_complete=suggestions.effects
)
@all_option
@click.option("--rounds", type=int, metavar="N", help="End it after this many rounds.")
@_fighter_option("--until-start", "End it as that fighter's next turn starts.")
@_fighter_option("--until-end", "End it as that fighter's next turn ends.")
@click.option("--each-turn", metavar="ACTION", help="Taken at the start of each of their turns.")
@click.option(
    "--value", type=int, metavar="N", help="A number that falls after each of their turns."
)
@click.option("--type", metavar="TYPE", help="Of the effects of one type, only the best counts.")
@click.option("--lasting", is_flag=True, help="It is semi-permanent, as from something worn.")
@click.option("--remove", is_flag=True, help="End it now.")
def effect_command(words: tuple[str, ...], everyone: bool, remove: bool, **terms: Any) -> None:
    """Put an effect on characters, or end it.

    Each VALUE is a number or a formula to add to that KEY, or dice to add to a check. LABEL alone
    may be one of the game's effects or conditions. The same LABEL again replaces the effect.
    Without a duration it stays until it is removed.
    """
    who, rest = read_who(words, everyone)
    if not rest or "=" in rest[0]:
        raise click.UsageError("Give the effect a label before its changes, such as Blessing.")
    label, changes, campaign = rest[0], read_pairs(rest[1:]), open_service(Belongings)
    given = {key: value for key, value in terms.items() if value is not None and value is not False}
    if not remove:
        emit_outcome(campaign.effect(who, label, changes, **given))
    elif changes or given:
        raise click.UsageError("--remove takes only a name and a label.")
    else:
        emit_outcome(campaign.remove_effect(who, label))
