"""A game's rules in words: what can be typed, and what can be done."""

from collections.abc import Iterable
from typing import Literal

from statwright.character.entries import find_entry
from statwright.cli.command import open_campaign
from statwright.cli.output import emit
from statwright.cli.render.text import bold, dim, heading, paragraphs, table, wrap
from statwright.facade.character import Character
from statwright.play.moves import targeted_moves, untargeted_entry_moves
from statwright.service.parameters import Who
from statwright.views.overview import Item, Overview, procedure_items

SECTIONS = {
    "methods": "Methods, for --method",
    "options": "Options, for --option",
    "stats": "Stats",
    "inputs": "Other inputs",
    "values": "Worked out",
    "conditions": "Conditions",
    "actions": "Actions, for 'do'",
    "checks": "Checks, for 'check'",
    "calculators": "Calculators, for 'calc'",
    "lists": "Lists, for 'add'",
    "effects": "Ready-made effects, for 'effect'",
    "rulings": "Rulings",
}
_PROCEDURES = ("actions", "checks", "calculators", "lists")
_DETAIL_PREFIXES = {
    "stats": "Parts: ",
    "inputs": "Default: ",
    "values": "= ",
    "conditions": "When ",
}


def overview_lines(overview: Overview, only: str | None = None) -> list[str]:
    sections = (
        heading(title) + lines
        for key, title in SECTIONS.items()
        if only in (None, key) and (lines := _section_lines(overview, key))
    )
    if only:
        return paragraphs(*sections) or [f"{overview.name} has no {only}."]
    extends = f"Extends {', '.join(overview.extends)}." if overview.extends else ""
    opening = [
        f"{bold(overview.name)}  {overview.id}",
        overview.about,
        extends,
        dim(overview.credit),
    ]
    return paragraphs((line for text in opening if text for line in wrap(text)), *sections)


def _section_lines(overview: Overview, key: str) -> list[str]:
    if key == "rulings":
        rulings = (f"{each.text} {dim(each.reason)}".strip() for each in overview.rulings)
        return [line for ruling in rulings for line in wrap(ruling, first="- ")]
    items: list[Item] = getattr(overview, key)
    if key in _PROCEDURES:
        return _usage_lines(items)
    rows = []
    for item in items:
        usual = "The usual one." if key == "methods" and item.key == overview.method else ""
        about = " ".join(filter(None, [_label_unless_redundant(item), item.about, usual]))
        detail = item.detail and dim(_DETAIL_PREFIXES.get(key, "") + " ".join(item.detail.split()))
        rows.append([bold(item.key), "\n".join(filter(None, [about, detail]))])
    return table(rows)


def _label_unless_redundant(item: Item) -> str:
    """Its label, unless the key already says as much."""
    letters = [list(filter(str.isalnum, text.casefold())) for text in (item.key, item.label)]
    return "" if letters[0] == letters[1] else f"{item.label}."


def _usage_lines(items: Iterable[Item]) -> list[str]:
    """A parameter or a ruling that several items share is given only under the first."""
    lines: list[str] = []
    described: set[str] = set()
    for item in items:
        lines += wrap(bold(item.key) + item.usage.removeprefix(item.key), rest=" " * 8)
        params = [f"{each.key}: {each.about}" for each in item.params if each.about]
        params += [f"Ruling: {each}" for each in item.rulings]
        notes = [item.about, *(dim(each) for each in params if each not in described)]
        lines += [line for note in notes if note for line in wrap(note, first="    ")]
        described.update(params)
    return lines


def emit_choices(who: Who, kind: Literal["actions", "checks", "calculators", "lists"]) -> None:
    """What these characters can do, for a command that was not told which."""
    games: dict[str, dict[str, Item]] = {}
    characters = [saved.character for saved in open_campaign().select(who)]
    for character in {(c.game.id, c.record.options): c for c in characters}.values():
        overview = character.game.overview(character.record.options)
        games.setdefault(overview.name, {}).update({i.key: i for i in getattr(overview, kind)})
    if own := {"checks": _entry_checks, "actions": _entry_actions}.get(kind):
        for character in characters:
            games[character.game.name].update({item.key: item for item in own(character)})
    blocks = (
        heading(f"{kind.capitalize()} in {name}") + _usage_lines(items.values())
        if items
        else wrap(f"{name} has no {kind}.")
        for name, items in games.items()
    )
    found = [item for items in games.values() for item in items.values()]
    emit(found, lambda: paragraphs(*blocks) or ["There is nobody in the campaign."])


def _entry_actions(character: Character) -> list[Item]:
    """The actions that their entries bring, such as spells, each under the name to type."""
    state, found = character.state, []
    for move in (*targeted_moves(state), *untargeted_entry_moves(state)):
        if move.entry_used and move.action is not state.rules.actions.get(move.action.key):
            [item] = procedure_items([move.action])
            entry = find_entry(state, move.entry_used.name)
            source = entry and state.rules.lists[entry.list].item_of(entry.source)
            about = item.about or (source.about if source else "")
            params = [each for each in item.params if each.key not in move.typed]
            found.append(Item(move.label, move.label, about, params=params))
    return found


def _entry_checks(character: Character) -> list[Item]:
    return [
        Item(entry.name, entry.name, f"From {owner.label}, rolled as '{owner.check}'.")
        for entry, owner, fields in character.state.entries()
        if owner.rolls(fields)
    ]
