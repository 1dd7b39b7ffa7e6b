"""Commands that change characters in play: `do`, `attack`, `rest`, `effect` and `give`."""

from typing import TYPE_CHECKING, Any

import click

from statwright.cli import argument, option, suggestions
from statwright.cli.argument import read_pairs, read_who
from statwright.cli.command import command, open_service
from statwright.cli.output import emit
from statwright.cli.render.reports import emit_outcome
from statwright.service.play.actions import Actions, sole_required_key
from statwright.service.play.belongings import Belongings

if TYPE_CHECKING:
    from statwright.views.action_odds import Prospect

_odds_option = option.flag("--odds", help="Give the exact odds, and roll nothing.")


@command(
    "statwright do Ada",
    "statwright do Ada,Bo ACTION amount=2d6",
    "statwright do @mooks ACTION amount=VALUE --as Ada",
    "statwright do Ada ACTION --on Bo,Cy --odds",
    "statwright do --all end_round",
)
@argument.words(metavar="NAME [ACTION [KEY=VALUE]...]", shell_complete=suggestions.actions)
@option.everyone
@option.characters("--on", help="Whom it is done to. May be several.")
@option.speaker
@_odds_option
@option.seed
def do_command(
    words: tuple[str, ...], everyone: bool, odds: bool, seed: int | None, **how: Any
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
    campaign, (action, *pairs) = open_service(Actions), rest
    # `damage 5` is `damage amount=5`.
    if pairs and "=" not in pairs[0] and (key := sole_required_key(campaign, who, action)):
        pairs[0] = f"{key}={pairs[0]}"
    params = read_pairs(pairs, "do NAME")
    if odds:
        return _emit_odds(campaign.action_odds(who, action, params, **how))
    return emit_outcome(campaign.do(who, action, params, seed=seed, **how))


def _emit_odds(prospects: "list[Prospect]") -> None:
    from statwright.cli.render.action_odds import action_odds_lines

    emit(prospects, lambda: action_odds_lines(prospects))


@command(
    'statwright attack Ada "Mook 1"',
    "statwright attack Ada @mooks Blast --odds",
    "statwright attack Ada Bo Sword roll=14",
)
@argument.character("attacker")
@click.argument("target", shell_complete=suggestions.names_and_groups)
@argument.words(metavar="[WITH] [KEY=VALUE]...", shell_complete=suggestions.first_character_entries)
@_odds_option
@option.seed
def attack_command(
    attacker: str, target: str, words: tuple[str, ...], odds: bool, seed: int | None
) -> None:
    """Roll an attack, and apply all that follows from it, as one step.

    WITH is a weapon, power or spell. TARGET may be several. roll=N is the die rolled at the table.
    """
    using = words[0] if words and "=" not in words[0] else None
    campaign, params = open_service(Actions), read_pairs(words[using is not None :], "do NAME")
    if odds:
        return _emit_odds(campaign.attack_odds(attacker, target, using, params))
    return emit_outcome(campaign.attack(attacker, target, using, params, seed))


@command("statwright rest @heroes", "statwright rest --all length=short")
@argument.words(metavar="NAME [KEY=VALUE]...", shell_complete=suggestions.names_and_groups)
@option.everyone
@option.seed
def rest_command(words: tuple[str, ...], everyone: bool, seed: int | None) -> None:
    """Have characters rest by their game's rules, as one step, and refill their trackers."""
    names = [word for word in words if "=" not in word]
    who = names if names and not everyone else read_who((), everyone)[0]
    params = read_pairs(word for word in words if "=" in word)
    emit_outcome(open_service(Actions).rest(who, params, seed))


@command("statwright give Ada Bo Rope", "statwright give Ada Bo Arrows quantity=5")
@argument.character("giver")
@click.argument("receiver", metavar="OTHER", shell_complete=suggestions.characters)
@click.argument("entry", shell_complete=suggestions.first_character_entries)
@argument.words(metavar="[quantity=N]")
def give_command(giver: str, receiver: str, entry: str, words: tuple[str, ...]) -> None:
    """Hand an item to another character: all of it, or some."""
    pairs = {key.lower(): value for key, value in read_pairs(words).items()}
    if pairs.keys() - {"quantity"}:
        raise click.UsageError("All that can be given here is quantity=N.")
    emit_outcome(open_service(Belongings).give(giver, receiver, entry, pairs.get("quantity")))


@command(
    "statwright effect Ada Blessing KEY=2 --rounds 3",
    "statwright effect Bo Stunned --until-end Ada",
    'statwright effect Bo Burning --each-turn "damage amount=1d6" --rounds 3',
    "statwright effect Ada Blessing --remove",
)
@argument.words(metavar="NAME LABEL [KEY=VALUE]...", shell_complete=suggestions.effects)
@option.everyone
@option.integer("--rounds", help="End it after this many rounds.")
@option.character("--until-start", help="End it as that fighter's next turn starts.")
@option.character("--until-end", help="End it as that fighter's next turn ends.")
@click.option("--each-turn", metavar="ACTION", help="Taken at the start of each of their turns.")
@option.integer("--value", help="A number that falls after each of their turns.")
@click.option("--type", metavar="TYPE", help="Of the effects of one type, only the best counts.")
@option.flag("--lasting", help="It is semi-permanent, as from something worn.")
@option.flag("--remove", help="End it now.")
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
