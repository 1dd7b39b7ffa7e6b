"""Put the chapters in order, with the designer's passages between them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import get_args

from statwright.rules.load.spec import Chapter as ChapterKey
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
    Table,
    emphasis,
    listed,
    sentences,
    strong,
)
from statwright.views.rulebook.prose import passage
from statwright.views.rulebook.terms import Scope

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
    "2d6 means two six-sided dice, added up. Roll dice afresh each time that a rule names them."
    " Work out brackets first, and × and ÷ before + and −. Round only where a rule says so. An"
    " amount such as “(2 if …)” is 0 otherwise.",
)


def make_rulebook(ruleset: Ruleset, chances: Sequence[ChanceTable]) -> Rulebook:
    spec = ruleset.base.spec
    plain = _chapters(ruleset.base, ())
    parts = plain | {"checks": list(checks(Words(Scope(ruleset.base)), chances))}
    parts["options"] = [_option(key, ruleset, plain) for key in ruleset.options]
    chapters = []
    for key in get_args(ChapterKey):
        own = ((name, each) for name, each in spec.book.items() if each.before == key)
        chapters += [Chapter(each.label or title(name), passage(each.text)) for name, each in own]
        if key == "attributes":
            chapters.append(
                Chapter("How to read the rules", [Section("", [*map(Item, _HOW_TO_READ)])])
            )
        if parts.get(key):
            chapters.append(Chapter(_TITLES[key], parts[key]))
    return Rulebook(ruleset.name, spec.about, spec.credit, chapters)


def _chapters(rules: Rules, chances: Sequence[ChanceTable]) -> dict[str, list[Section]]:
    writers: dict[str, Callable[[Words], Iterator[Section]]] = {
        "attributes": sheet.attributes,
        "creation": creation,
        "checks": partial(checks, chances=chances),
        "fights": play.fights,
        "actions": play.actions,
        "conditions": play.conditions,
        "lists": lists.lists,
        "tables": lists.tables,
        "rulings": _rulings,
        "details": sheet.fine_print,
    }
    words = Words(Scope(rules))
    return {key: [each for each in write(words) if each.blocks] for key, write in writers.items()}


def _rulings(words: Words) -> Iterator[Section]:
    rulings = words.rules.spec.rulings.values()
    yield Section("", [Item(sentences(r.text, r.reason and emphasis(r.reason))) for r in rulings])


def _option(key: str, ruleset: Ruleset, plain: dict[str, list[Section]]) -> Section:
    """An option is whatever reads differently with it."""
    spec, changed = ruleset.options[key], _chapters(ruleset.rules((key,)), ())
    opening = sentences(spec.about, spec.one_of and f"you can take only one {spec.one_of}")
    blocks: list[Block] = [Item(opening)] * bool(opening)
    for chapter, sections in changed.items():
        before = {each.title: each.blocks for each in plain[chapter]}
        for section in sections:
            old, name = before.pop(section.title, None), section.title or _TITLES[chapter]
            new = [
                _changed_part(each, old or []) for each in section.blocks if each not in (old or ())
            ]
            if new:
                lead = (
                    f"It adds {strong(name)}:"
                    if old is None
                    else f"Under {strong(name)}, it reads:"
                )
                blocks += [
                    Item(lead, tuple(e for e in new if isinstance(e, Item))),
                    *(e for e in new if isinstance(e, Table)),
                ]
            elif gone := [e for e in old or () if isinstance(e, Item) and e not in section.blocks]:
                blocks.append(Item(f"Under {strong(name)}, this no longer applies:", tuple(gone)))
        if before:
            blocks.append(
                Item(f"It does away with {listed(each or _TITLES[chapter] for each in before)}.")
            )
    return Section(spec.label or title(key), blocks or [Item("It changes no rule.")])


def _changed_part(block: Block, old: list[Block]) -> Block:
    """Of steps or rows that stand for as many old ones, only those that differ."""
    for was in old:
        match block, was:
            case Item(ordered=True), Item(ordered=True) if len(block.children) == len(was.children):
                pairs = enumerate(zip(block.children, was.children, strict=True), start=1)
                steps = [
                    Item(f"Step {n}: {a.text}", a.children, a.ordered)
                    for n, (a, b) in pairs
                    if a != b
                ]
                return (
                    Item("These steps change:", tuple(steps))
                    if steps[1:] or not steps
                    else steps[0]
                )
            case Table(), Table() if block.headings == was.headings:
                rows = tuple(row for row in block.rows if row not in was.rows)
                return Table(block.caption, block.headings, rows or block.rows)
    return block
