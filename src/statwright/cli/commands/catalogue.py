"""`catalogue`."""

import click

from statwright.cli import argument, option
from statwright.cli.command import command, open_campaign
from statwright.cli.output import emit
from statwright.cli.render.text import bold, dim, heading, paragraphs, red, wrap, wrap_all
from statwright.errors import InputError
from statwright.rules.model.inputs import find_key
from statwright.rules.rules import Rules
from statwright.views.catalogue import Offer, Offers, offers


@command(
    "statwright catalogue GAME",
    "statwright catalogue GAME LIST sword",
    "statwright catalogue GAME LIST --for Ada",
)
@argument.ruleset
@argument.words(metavar="[LIST] [TEXT]")
@option.character(
    "--for",
    "taker",
    help="Say what each would change for this character, or why they cannot take it.",
)
@option.integer("--limit", type=click.IntRange(1), default=100, help="Show at most N.")
def catalogue_command(ruleset: str, words: tuple[str, ...], taker: str | None, limit: int) -> None:
    """Browse and search what a game offers. 'add' takes any of it by name."""
    campaign = open_campaign()
    game, state = campaign.load_game(ruleset), campaign.get(taker).state if taker else None
    rules = state.rules if state else game.ruleset.base
    if rules.family != game.ruleset.base.family:
        raise InputError(f"{taker} is not a character of {game.name}.")
    owner = words and (find_key(words[0], rules.lists) or find_key(f"{words[0]}s", rules.lists))
    text = " ".join(words[bool(owner) :])
    found = offers(rules, owner or None, text, state, limit)
    emit(found, lambda: _catalogue_lines(found, rules, game.name, text))


def _catalogue_lines(found: Offers, rules: Rules, game: str, text: str) -> list[str]:
    if not found.lists:
        return wrap(f"{game} has no catalogue for that. Players name their own entries.")
    if not found.rows:
        return wrap(f"Nothing matches '{text}'.")
    sections = [
        heading(rules.lists[key].label) + [line for each in rows for line in _item_lines(each)]
        for key in found.lists
        if (rows := [each for each in found.rows if each.list_name == key])
    ]
    left = found.total - len(found.rows)
    counts = ", ".join(f"{key} {count:,}" for key, count in found.lists.items() if count)
    more = wrap(dim(f"…and {left:,} more. Name a list, or search: {counts}.")) if left else []
    return paragraphs(*sections, more)


def _item_lines(offer: Offer) -> list[str]:
    parts = [
        ", ".join(f"{label} {text}" for label, text in offer.fields.items()),
        f"costs {offer.cost}" if offer.cost and "Cost" not in offer.fields else "",
        ", ".join(offer.effects),
        offer.requires and f"needs {' and '.join(offer.requires)}",
        offer.actions and f"actions: {', '.join(offer.actions)}",
        offer.grants and f"brings {', '.join(offer.grants)}",
    ]
    summary = "; ".join(part for part in parts if part)
    lines = wrap(f"{bold(offer.name)}  {summary}".rstrip(), rest="    ")
    notes = [dim(offer.about), "Already has it." * offer.has, ", ".join(offer.changes)]
    return lines + wrap_all([*notes, red(offer.refusal)], first="    ")
