"""What a typed name asks to have explained: a value, an entry, a table's cell or an action."""

from collections.abc import Iterator
from functools import partial

from msgspec import Struct

from statwright import dice
from statwright.character.entries import find_entry, list_label
from statwright.character.entry_changes import stated_fields
from statwright.character.moved_trackers import resolve_tracker_name
from statwright.character.record import Entry
from statwright.character.state import State
from statwright.language.syntax.tree import Value
from statwright.language.values import fold, show_value
from statwright.phrases import upper_first
from statwright.play.calculators import answer_chance, run_calculator
from statwright.rules.model.inputs import find_key, title
from statwright.rules.model.procedures import Calculator
from statwright.rules.rules import Rules
from statwright.views.effects import inactive_effect_texts
from statwright.views.explanation.context import ExplainedValue, FormulaContext, entry_context
from statwright.views.explanation.formula_steps import FormulaStep
from statwright.views.explanation.plain.lines import Line, field_line
from statwright.views.sheet import field_text, shown, table_key

_PROCEDURES = {
    "actions": "an action",
    "checks": "a check",
    "calculators": "a calculator",
    "methods": "a method",
}


class Topic(Struct, kw_only=True):
    key: str
    label: str
    about: str = ""
    value: Value
    # As the sheet prints it, if that is more than the value.
    text: str | None = None
    subjects: list[ExplainedValue] = []
    # What the sheet prints with the value, such as the 10 of `3(10)`.
    shown_with: list[ExplainedValue] = []
    # For an entry: its name, and its stored fields in full and as the sheet prints them.
    entry: str = ""
    fields: list[FormulaStep] = []
    field_lines: list[Line] = []
    # The names by which a ruling affects the list, or what is done or rolled under this name.
    sections: list[str] = []


def find_topic(state: State, name: str) -> Topic:
    name = resolve_tracker_name(state.record, name)
    if not state.program.names.find(name):
        # After its list's key, an entry can be told from a value of the same name.
        head, _, rest = name.partition(".")
        if entry := find_entry(state, name) or (
            head in state.rules.lists and find_entry(state, rest)
        ):
            return _entry_topic(state, entry)
        if cell := _table_cell_topic(state, name):
            return cell
        if procedure := _procedure_topic(state.rules, name):
            return procedure
    definition, context = state.definition(name), FormulaContext(state)
    subject, text = context.explain_key(definition.key), shown(state, definition.key)
    shown_with = []
    if definition.shown and text and subject.value == "":
        # Nothing was typed, so what the sheet shows in its place is what needs explaining.
        subject = subject._replace(value=text, node=definition.shown.node)
    elif definition.shown and text != show_value(subject.value):
        read = context.values_read_by(definition.shown.node)
        shown_with = [each for each in read if not state.program.definitions[each.key].input]
    return Topic(
        key=definition.key,
        label=definition.label,
        about=definition.about or definition.text,
        value=subject.value,
        text=text,
        subjects=[subject],
        shown_with=shown_with,
        sections=[f"{section}.{definition.key}" for section in _PROCEDURES],
    )


def _procedure_topic(rules: Rules, name: str) -> Topic | None:
    """An action, check, calculator or method has only its description and its rulings."""
    found = {
        section: known[key]
        for section in _PROCEDURES
        if (key := find_key(name.removeprefix(f"{section}."), known := getattr(rules, section)))
    }
    if not found:
        return None
    first = next(iter(found.values()))
    return Topic(
        key=first.key,
        label=first.label,
        about=first.about,
        value=" and ".join(_PROCEDURES[section] for section in found),
        sections=[f"{section}.{each.key}" for section, each in found.items()],
    )


def _entry_topic(state: State, entry: Entry) -> Topic:
    topic = Topic(
        key=entry.name,
        label=entry.name,
        value=f"an entry in {list_label(state, entry)}",
        entry=entry.name,
        sections=[f"lists.{entry.list}"],
    )
    for each, owner, fields in state.entries():
        if each is not entry:
            continue
        topic.about, context = owner.about, entry_context(state, owner.key, fields)
        if not fields["active"] and (effects := inactive_effect_texts(state, entry)):
            topic.about = f"Switched off. When active: {', '.join(effects)}."
        formulas = [
            *((key, value.label, value.formula) for key, value in owner.values.items()),
            ("cost", "Cost", owner.cost),
            ("bonus", "Bonus", owner.bonus),
        ]
        topic.subjects = [
            ExplainedValue(key, label, context.value(formula.node), formula.node, context)
            for key, label, formula in formulas
            if formula and key not in owner.fields and context.value(formula.node) != ""
        ]
        stated = stated_fields(entry, owner)
        topic.field_lines = [
            field_line(key, field.label, fields[key], field_text(field, fields[key]))
            for key, field in owner.fields.items()
            if key not in ("name", "active", "notes") and stated.get(key, "") != ""
        ]
        picked = [fields.get(key) for key, field in owner.fields.items() if field.picks]
        topic.shown_with = [context.explain_key(str(key)) for key in picked if key in state.values]
        topic.fields = [
            FormulaStep(key=key, label=context.labels[key], value=value)
            for key, value in fields.items()
            if key != "name" and value != ""
        ]
    return topic


def _table_cell_topic(state: State, name: str) -> Topic | None:
    """By its key, such as `move.run.feet`, or by its row and column, such as `run feet`."""
    for calculator, over, choice, row in _calculator_rows(state):
        labels = {key: f"{upper_first(row)} {title(key).lower()}" for key in calculator.gives}
        for output, label in labels.items():
            key = table_key(calculator.key, choice, output)
            if fold(name) in (fold(key), fold(label)):
                context = _table_context(state, calculator, {over: choice}, labels)
                subject = context.explain_local(output)
                assert subject
                return Topic(
                    key=key,
                    label=label,
                    about=calculator.about,
                    value=subject.value,
                    subjects=[subject],
                    sections=[f"calculators.{calculator.key}"],
                )
    return None


def _calculator_rows(state: State) -> Iterator[tuple[Calculator, str, str, str]]:
    for section in state.rules.layout:
        if section.spec.style == "calculator":
            calculator = state.rules.calculators[fold(section.spec.calculator)]
            over = fold(section.spec.over)
            for choice, label in calculator.params[over].choices.items():
                yield calculator, over, choice, label


def _table_context(
    state: State, calculator: Calculator, typed: dict[str, str], results: dict[str, str]
) -> FormulaContext:
    labels = {key: param.label for key, param in calculator.params.items()}
    lets = {name: formula.node for name, formula in calculator.lets}
    return FormulaContext(
        state,
        run_calculator(state, calculator, typed, dice.OddsBudget()),
        labels | {name: title(name) for name in lets} | results,
        lets,
        {name: formula.node for name, formula in calculator.gives.items()},
        partial(answer_chance, state, work=dice.OddsBudget()),
    )
