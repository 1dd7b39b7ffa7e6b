"""What would go wrong on a sheet: in its formulas, texts, effects and items."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from statwright.authoring.lint.formulas import branch_results, lint_formula
from statwright.character.entry_changes import changes_of, fields_of
from statwright.character.record import EffectChanges, Entry
from statwright.character.state import State
from statwright.errors import StatwrightError
from statwright.facade.character import Game
from statwright.language.budget import WorkBudget
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import Constant, Dice, walk
from statwright.rules.compile.effects import require_place_for_dice
from statwright.rules.compile.lists import EntryList
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.spec import Place, SourceText, Spec
from statwright.rules.model.contents import find_instances
from statwright.rules.model.inputs import read_dice
from statwright.rules.model.program import FormulaEffect
from statwright.rules.model.variations import ProgramWithEffects
from statwright.rules.rules import Rules

_MOST_VALUES_SEARCHED = 300_000
_OF_THE_SHEET = ("tags", "aliases", "shown", "effect", "notation")
_OF_A_STYLE = {
    "rows": "matrix",
    "corners": "graph",
    "calculator": "calculator",
    "over": "calculator",
}


def lint_sheet(
    game: Game, options: tuple[str, ...], items: Iterable[tuple[EntryList, str]], report: MistakeLog
) -> None:
    rules = game.ruleset.rules(options)
    _lint_formulas(rules, report)
    _lint_braces(rules, report)
    for spec, keys, advice in _unread_keys(rules):
        blank = type(spec)()
        for key in (key for key in keys if getattr(spec, key) != getattr(blank, key)):
            report.add(spec.at.child(key), f"'{key}' does nothing here. {advice}")
    # Looking for a loop takes a pass over the sheet, so a huge ruleset is searched only in part.
    allowance = WorkBudget(_MOST_VALUES_SEARCHED)
    for name, changes, at in _all_changes(rules, items):
        with report.at(at):
            _lint_changes(name, changes, rules, allowance)
    if state := _new_character(game, options):
        _lint_shown(state, report)


def _lint_formulas(rules: Rules, report: MistakeLog) -> None:
    for each in rules.definitions.values():
        with report.at(each.at):
            lint_formula(each.node, rules)
            for end in branch_results(each.node) if each.type.kind == "dice" else ():
                if type(end) is Constant:
                    read_dice(str(end.value), each.label)
    spec = rules.spec
    written = (spec.lists, spec.methods, spec.limits, spec.fight and spec.fight.prompts)
    places = {source.text: source.at for source in find_instances(written, SourceText)}
    made = (rules.lists, rules.methods, rules.limits, rules.fight.prompts)
    for formula in find_instances(made, Formula):
        with report.at(places.get(formula.text, Place())):
            lint_formula(formula.node, rules)


def _lint_braces(rules: Rules, report: MistakeLog) -> None:
    for name, table in rules.names.tables.items():
        for row, cell in () if table.roll else table.cells.items():
            if hole := next(filter(None, map(_first_placeholder, find_instances(cell, str))), ""):
                advice = "A table holds plain text. Put the formula in the text that reads the row."
                at = Place(key=".".join(["tables", name, *row]))
                report.add(at, f"{hole} would be printed as it is. {advice}")
    for each in rules.definitions.values():
        if not each.told and (hole := _first_placeholder(each.text)):
            advice = "A condition's text can read the sheet, and cannot roll."
            report.add(each.at, f"In its text, {hole} would be printed as it is. {advice}")


def _first_placeholder(text: str) -> str:
    """The first braces that hold a formula. Those of a die's faces do not."""
    for found in re.finditer(r"(?<![dD])\{([^{}]*)\}", text):
        with suppress(StatwrightError):
            parse(found[1])
            return found[0]
    return ""


def _unread_keys(rules: Rules) -> Iterator[tuple[Spec, Collection[str], str]]:
    """Keys that the format shares between places, in the places that make no use of them."""
    spec, advice = rules.spec, "It is for a value on the sheet."
    for procedure in (*spec.actions.values(), *spec.checks.values(), *spec.calculators.values()):
        yield from ((each, _OF_THE_SHEET, advice) for each in procedure.params.values())
    for owner in spec.lists.values():
        yield from ((each, _OF_THE_SHEET, advice) for each in owner.inputs.values())
        for value in owner.values.values():
            yield value, (*_OF_THE_SHEET, "of", "when", "adjusts"), advice
    for section in spec.layout.values():
        for key, style in _OF_A_STYLE.items():
            if section.style != style:
                yield section, [key], f'It goes with style = "{style}".'


def _all_changes(
    rules: Rules, items: Iterable[tuple[EntryList, str]]
) -> Iterator[tuple[str, EffectChanges, Place]]:
    for key, effect in rules.effects.items():
        yield effect.label, effect.changes, rules.spec.effects[key].at
    for each in rules.carried_to_checks:
        yield each.name, {each.key: each.published}, rules.definitions[each.condition].at
    for owner, key in items:
        entry = Entry(owner.key, owner.catalogue.label(key), source=key)
        if changes := changes_of(entry, owner, fields_of(entry, owner)):
            yield entry.name, changes, owner.catalogue.spec(key).at


def _lint_changes(name: str, changes: EffectChanges, rules: Rules, allowance: WorkBudget) -> None:
    effects = []
    for key, amount in changes.items():
        if any(type(node) is Dice for node in walk(parse(str(amount)))):
            require_place_for_dice(key, rules.checks)
        elif isinstance(amount, str) and key in rules.definitions:
            # It may read a field that is the player's to give.
            with suppress(StatwrightError):
                if not rules.program.amount(key, amount, valued=True).random:
                    effects.append(FormulaEffect(name, key, amount, lasting=True, value=1))
    if effects and allowance.try_spend(len(rules.definitions)):
        # This refuses a loop.
        ProgramWithEffects(rules.program, effects)


def _new_character(game: Game, options: tuple[str, ...]) -> State | None:
    """None where the defaults alone do not make one."""
    with suppress(StatwrightError):
        return game.new("Ada", {}, "entered", options, seed=0).state
    return None


def _lint_shown(state: State, report: MistakeLog) -> None:
    """The formulas that are worked out for everyone, though they are not values."""
    rules = state.rules
    fight = rules.spec.fight.at if rules.spec.fight else Place()
    everyones = [(rules.subtitle, Place(key="subtitle"))]
    everyones += [(each, fight) for each in (rules.fight.out, rules.fight.dead)]
    everyones += [(each, fight) for each in rules.fight.prompts.values()]
    for key, each in rules.definitions.items():
        everyones += [(each.shown, each.at), (each.written, each.at)] * (key in state.values)
    for formula, at in everyones:
        try:
            if formula:
                formula(state.frame)
        except StatwrightError as error:
            report.add(at, f"With every input at its default, {error}")
