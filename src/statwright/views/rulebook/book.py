"""Put the chapters in order, with the designer's passages between them."""

from collections.abc import Callable, Iterator, Sequence
from typing import get_args

from statwright.rules.load.spec import ChapterKey
from statwright.rules.model.inputs import title
from statwright.rules.rules import Rules
from statwright.rules.ruleset import Ruleset
from statwright.views.chance_table import ChanceTable
from statwright.views.rulebook import lists, play, sheet
from statwright.views.rulebook.checks import checks
from statwright.views.rulebook.creation import creation
from statwright.views.rulebook.formulas import Words
from statwright.views.rulebook.model import (
    Block,
    Chapter,
    Item,
    Rulebook,
    Section,
    emphasis,
    sentences,
)
from statwright.views.rulebook.options import Contents, option_section
from statwright.views.rulebook.prose import passage
from statwright.views.rulebook.terms import BookScope
from statwright.views.rulebook.triggers import has_triggers

_TITLES = {
    "attributes": "Attributes and other numbers",
    "creation": "Making a character",
    "checks": "Checks",
    "fights": "Fights",
    "actions": "Actions",
    "conditions": "Conditions and effects",
    "lists": "What a character has",
    "tables": "Tables and calculations",
    "options": "Options",
    "rulings": "Rulings",
    "details": "The fine print",
}
_HOW_TO_READ = (
    "“You” is the character whom a rule is about. A name with a capital is on your own sheet,"
    f" unless the rule says whose it is. A name in {emphasis('italics')} is a part of a score or of"
    " an entry, something that you have just settled or worked out, or a term that the next"
    " chapter or the fine print explains.",
    "2d6 means two six-sided dice, added up. A die that explodes adds another, which can explode"
    " too. Roll dice afresh each time that a rule names them.",
    "Work out brackets first, and × and ÷ before + and −. Round only where a rule says so. “But at"
    " least” and “rounded down” go for all that comes before them, back to any opening bracket. An"
    " amount such as “(2 if …)” is 0 otherwise.",
    "To follow an action for someone, take its steps with them as “you”, and with whatever the"
    " rule that sent you there gives it.",
)
_TRIGGERS = (
    "Some rules act at a moment that they name, and can read what is being settled then. In those,"
    " the actor is whoever acts, rolls or has the turn, and the target is whom it is done to. The"
    " actor's rules go first, then the target's, then those of others in the order of turns. No"
    " rule sets itself off."
)


def make_rulebook(ruleset: Ruleset, chances: Sequence[ChanceTable]) -> Rulebook:
    spec = ruleset.base.spec
    plain = _chapters(ruleset.base)
    parts = plain | {"checks": list(checks(Words(BookScope(ruleset.base)), chances))}
    parts["options"] = [
        option_section(key, each, _contents(plain), _contents(_chapters(ruleset.rules((key,)))))
        for key, each in ruleset.options.items()
    ]
    chapters = []
    for key in get_args(ChapterKey):
        own = ((name, each) for name, each in spec.book.items() if each.before == key)
        chapters += [Chapter(each.label or title(name), passage(each.text)) for name, each in own]
        if key == "attributes":
            guide = [*_HOW_TO_READ, *[_TRIGGERS] * has_triggers(ruleset.base)]
            chapters.append(Chapter("How to read the rules", [Section("", [*map(Item, guide)])]))
        if parts.get(key):
            chapters.append(Chapter(_TITLES[key], parts[key]))
    return Rulebook(ruleset.name, spec.about, spec.credit, chapters)


def _chapters(rules: Rules) -> dict[str, list[Section]]:
    writers: dict[str, Callable[[Words], Iterator[Section]]] = {
        "attributes": sheet.attributes,
        "creation": creation,
        "checks": checks,
        "fights": play.fights,
        "actions": play.actions,
        "conditions": play.conditions,
        "lists": lists.lists,
        "tables": lists.tables,
        "rulings": _rulings,
        "details": sheet.fine_print,
    }
    words = Words(BookScope(rules))
    return {key: [each for each in write(words) if each.blocks] for key, write in writers.items()}


def _rulings(words: Words) -> Iterator[Section]:
    rulings = words.rules.spec.rulings.values()
    yield Section("", [Item(sentences(r.text, r.reason and emphasis(r.reason))) for r in rulings])


def _contents(chapters: dict[str, list[Section]]) -> Contents:
    found: dict[tuple[str, str], list[Block]] = {}
    for key, sections in chapters.items():
        for each in sections:
            found.setdefault((key, each.title or _TITLES[key]), []).extend(each.blocks)
    return found
