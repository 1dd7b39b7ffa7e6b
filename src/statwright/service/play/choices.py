"""What characters can be asked to do: what their game has, and what their own entries bring."""

from collections.abc import Sequence
from typing import Literal

from statwright.character.entries import find_entry
from statwright.facade.character import Character
from statwright.play.moves import every_move, targeted_moves, untargeted_entry_moves
from statwright.rules.model.reserved import ATTACK
from statwright.views.overview import Item, procedure_items

ChoiceKind = Literal["actions", "checks", "calculators", "lists"]


def choices_by_game(characters: Sequence[Character], kind: ChoiceKind) -> dict[str, list[Item]]:
    """All that any of them has of this kind, under the name of each game."""
    games: dict[str, dict[str, Item]] = {}
    for character in {(c.game.id, c.record.options): c for c in characters}.values():
        overview = character.game.overview(character.record.options)
        games.setdefault(overview.name, {}).update({i.key: i for i in getattr(overview, kind)})
    if own := {"checks": _entry_checks, "actions": _entry_actions}.get(kind):
        for character in characters:
            games[character.game.name].update({item.key: item for item in own(character)})
    if kind == "actions":
        usable = {(c.game.name, m.action.key) for c in characters for m in every_move(c.state)}
        for character in characters:
            # The others need an entry of a kind that nobody here has.
            for key in character.state.rules.actions:
                if (character.game.name, key) not in usable:
                    games[character.game.name].pop(key, None)
    return {name: list(items.values()) for name, items in games.items()}


def _entry_actions(character: Character) -> list[Item]:
    """The actions that their entries bring, such as spells, each under the name to type."""
    state, found = character.state, []
    for move in (*targeted_moves(state), *untargeted_entry_moves(state)):
        if move.entry_used and move.action.key != ATTACK:
            [item] = procedure_items([move.action])
            entry = find_entry(state, move.entry_used.name)
            source = entry and state.rules.lists[entry.list].item_of(entry.source)
            about = (move.action.is_of_an_item and item.about) or (source.about if source else "")
            params = [each for each in item.params if each.key not in move.typed]
            found.append(Item(move.label, move.label, about, params=params))
    return found


def _entry_checks(character: Character) -> list[Item]:
    return [
        Item(entry.name, entry.name, f"From {owner.label}, rolled as '{owner.check}'.")
        for entry, owner, fields in character.state.entries()
        if owner.rolls(fields)
    ]
