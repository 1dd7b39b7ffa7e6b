"""The chapters on what a character has, and on what is looked up."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from statwright.language.syntax.tree import THIS
from statwright.language.values import fold
from statwright.rules.load.spec import GrantSpec, ItemSpec, ListSpec, SourceText
from statwright.rules.model.inputs import title
from statwright.rules.model.reserved import GEAR
from statwright.views.rulebook import calls
from statwright.views.rulebook.fields import changes_text, field_item
from statwright.views.rulebook.formulas import Words, constant
from statwright.views.rulebook.model import (
    Block,
    Item,
    Section,
    Table,
    listed,
    named,
    sentences,
    strong,
    without_marks,
)
from statwright.views.rulebook.procedures import opening_steps, with_params
from statwright.views.rulebook.sheet import member_item
from statwright.views.rulebook.steps import action_items
from statwright.views.rulebook.terms import Term
from statwright.views.rulebook.triggers import trigger_items

_MOST_COLUMNS = 8


def lists(words: Words) -> Iterator[Section]:
    for key, spec in sorted(words.rules.spec.lists.items(), key=lambda each: each[0] == GEAR):
        own = words.within(entry=key)
        yield Section(words.scope.list_label(key), [*_list(spec, own), *_catalogue(key, own)])


def grants_text(lead: str, grants: Iterable[GrantSpec], words: Words) -> str:
    told = []
    for each in grants:
        owner, _, key = fold(each.entry).partition(".")
        catalogue = words.rules.lists[owner].catalogue
        label = catalogue.label(catalogue.find(key) or key)
        told.append(f"{label} (while {words.statement(each.when)})" if each.when else label)
    return f"{lead} {listed(told)}, at no cost" if told else ""


def _list(spec: ListSpec, words: Words) -> Iterator[Item]:
    fields = [field_item(key, each, words) for key, each in spec.inputs.items()]
    fields += [
        member_item(words.scope.value_label(words.scope.entry, key), each, words)
        for key, each in spec.values.items()
    ]
    yield Item(
        sentences(spec.about, "each entry has a name" + ", and:" * bool(fields)), tuple(fields)
    )
    details = calls.arguments({k: words.read(v) for k, v in spec.with_.items()}, {}, words)
    text = sentences(
        spec.cost and f"an entry costs {words.amount(spec.cost)}",
        spec.paid_from
        and f"that comes off {words.amount(spec.paid_from)}"
        + ", as far as there is any" * spec.partial,
        spec.check
        and f"to roll one, make a {words.scope.procedure(spec.check, 'checks')} check"
        + (details and f" ({details})"),
        spec.bonus and f"add {words.number(words.read(spec.bonus))} to that roll",
        spec.suspended and f"its effects are off while {words.statement(spec.suspended)}",
        spec.closed and "only those below can be taken",
    )
    yield from [Item(text)] * bool(text)
    if triggers := trigger_items(spec.triggers, holding("the entry", words)):
        yield Item("Each active entry has these rules.", tuple(triggers))


def holding(name: str, words: Words) -> Words:
    """For an entry's actions and triggers, which read it as `this`."""
    entry = Term(name, holds="entry", among=(words.scope.entry,))
    return words.within(entry="").knowing({THIS: entry})


def _catalogue(key: str, words: Words) -> Iterator[Block]:
    owner = words.rules.lists[key]
    items = [(owner.catalogue.label(each), owner.catalogue.spec(each)) for each in owner.catalogue]
    columns = [name for name in owner.fields if any(name in each.fields for _, each in items)]
    tabled = len(columns) <= _MOST_COLUMNS and sum(bool(each.fields) for _, each in items) > 2

    def cell(item: ItemSpec, name: str) -> str:
        field = owner.fields[name]
        if (value := item.fields.get(name, field.default)) is None:
            return ""
        return field.choices.get(str(value), _cell(value))

    if tabled:
        rows = (
            (label, *(cell(each, name) for name in columns)) for label, each in items if each.fields
        )
        yield Table("", ("Name", *(owner.fields[name].label for name in columns)), tuple(rows))
    bare = []
    for label, each in items:
        fields = [f"{owner.fields[n].label}: {cell(each, n)}" for n in columns if n in each.fields]
        item = _item(label, each, "" if tabled else "; ".join(fields), words)
        if item != named(label):
            yield item
        elif not each.fields:
            bare.append(label)
    if bare:
        yield Item(sentences(f"you can take {listed(bare, 'or')}"))


def _item(label: str, spec: ItemSpec, fields: str, words: Words) -> Item:
    own = holding(label, words)
    needs = [words.statement(each.that) for each in spec.require if each.that]
    actions = [
        named(each.label or title(key), children=action_items(each, own))
        for key, each in spec.actions.items()
    ]
    return named(
        label,
        spec.about,
        fields,
        needs and f"you can take it if {listed(needs)}",
        changes_text(spec.changes, spec.effect_type, words),
        grants_text("it comes with", spec.grants, words),
        children=[
            *(actions[0].children if len(actions) == 1 else actions),
            *trigger_items(spec.triggers, own),
        ],
    )


def tables(words: Words) -> Iterator[Section]:
    spec = words.rules.spec
    for key, calculator in spec.calculators.items():
        inner, opening = with_params(calculator, words)
        inner, steps = opening_steps(calculator, inner)
        for name, source in calculator.gives.items():
            steps.append(inner.item(f"{strong(title(name) + ':')}", source))
            inner = inner.knowing({name: Term(title(name))})
        yield Section(
            calculator.label or title(key), [*opening, Item("Work out:", tuple(steps), True)]
        )
    for key, rows in spec.tables.items():
        dice = words.rules.names.tables[key].roll
        table = _rolled_table(dice, rows, words) if dice else _table(rows)
        yield Section(f"The {title(key)} table", [table])
    for key, die in spec.dice.items():
        faces = tuple((str(number), _face(each)) for number, each in enumerate(die.faces, start=1))
        yield Section(f"The {title(key)} die", [Table("", (f"d{len(faces)}", "Symbols"), faces)])


def _rolled_table(dice: str, rows: Mapping[str, Any], words: Words) -> Table:
    words = words.within(rolls=True)
    results = {k: words.template(SourceText(_cell(v))) for k, v in rows.items() if k != "roll"}
    heading = without_marks(f"Roll {words.amount(SourceText(dice))}")
    return Table("", (heading, "Result"), tuple((k, without_marks(v)) for k, v in results.items()))


def _table(rows: Mapping[str, Any]) -> Table:
    columns = list(dict.fromkeys(k for row in rows.values() if isinstance(row, dict) for k in row))
    if not columns:
        return Table("", ("For", "Entry"), tuple((title(k), _cell(v)) for k, v in rows.items()))
    cells = ((title(k), *(_cell(row.get(name, "")) for name in columns)) for k, row in rows.items())
    return Table("", ("For", *map(title, columns)), tuple(cells))


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{title(key)}: {_cell(each)}" for key, each in value.items())
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    return value if isinstance(value, str) else constant(value)


def _face(face: Any) -> str:
    counts = {face: 1} if face and isinstance(face, str) else face or {}
    return listed(f"{count} {symbol}" for symbol, count in counts.items())
