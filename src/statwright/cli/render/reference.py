"""A game's rules in words: what can be typed, and what can be done."""

from collections.abc import Iterable

from statwright.cli.command import open_campaign
from statwright.cli.output import emit
from statwright.cli.render.text import bold, dim, paragraphs, section, table, wrap, wrap_all
from statwright.service.parameters import Who
from statwright.service.play.choices import ChoiceKind, choices_by_game
from statwright.views.overview import Item, Overview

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
    "triggers": "Triggers and reactions",
    "charges": "Charges",
    "parts": "Parts of a turn",
    "shared": "Values of the table, for 'table'",
    "tables": "Tables, for 'roll'",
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
    keys = [only] if only else SECTIONS
    sections = (section(SECTIONS[key], _section_lines(overview, key)) for key in keys)
    if only:
        return paragraphs(*sections) or [f"{overview.name} has no {only}."]
    extends = f"Extends {', '.join(overview.extends)}." if overview.extends else ""
    title = f"{bold(overview.name)}  {overview.id}"
    return paragraphs(wrap_all([title, overview.about, extends, dim(overview.credit)]), *sections)


def _section_lines(overview: Overview, key: str) -> list[str]:
    if key == "rulings":
        rulings = (f"{each.text} {dim(each.reason)}".strip() for each in overview.rulings)
        return wrap_all(rulings, first="- ")
    items: list[Item] = getattr(overview, key)
    if key in _PROCEDURES:
        return _usage_lines(items)
    rows = []
    for item in items:
        usual = "The usual one." if key == "methods" and item.key == overview.method else ""
        about = " ".join(filter(None, [_label_unless_redundant(item), item.about, usual]))
        detail = item.detail and dim(_DETAIL_PREFIXES.get(key, "") + " ".join(item.detail.split()))
        detail = item.detail if key == "tables" else detail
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
        lines += wrap_all(notes, first="    ")
        described.update(params)
    return lines


def emit_choices(who: Who, kind: ChoiceKind) -> None:
    """What these characters can do, for a command that was not told which."""
    games = choices_by_game([saved.character for saved in open_campaign().select(who)], kind)
    blocks = (
        section(f"{kind.capitalize()} in {name}", _usage_lines(items))
        or wrap(f"{name} has no {kind}.")
        for name, items in games.items()
    )
    found = [item for items in games.values() for item in items]
    emit(found, lambda: paragraphs(*blocks) or ["There is nobody in the campaign."])
