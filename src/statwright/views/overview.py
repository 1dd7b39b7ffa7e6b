"""A game's rules in words: what can be typed, what is worked out, and what can be done."""

from collections.abc import Callable, Iterable, Mapping

from msgspec import Struct

from statwright.character.parameters import placeholder
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.printer import show_name
from statwright.language.values import show_value
from statwright.rules.compile.definitions import Definition
from statwright.rules.load.spec import SourceText
from statwright.rules.model.inputs import Input, title
from statwright.rules.model.names import LookupTable
from statwright.rules.model.procedures import Procedure
from statwright.rules.rules import Rules, Ruling
from statwright.rules.ruleset import Ruleset
from statwright.views import rule_texts


class Parameter(Struct):
    key: str
    label: str
    about: str
    # What it takes, such as `N` or `hp|wp|ep`.
    takes: str
    # Empty if it has none.
    default: str
    required: bool


class Item(Struct):
    key: str
    label: str
    about: str = ""
    # A formula, a default, or whatever else says how it works.
    detail: str = ""
    params: list[Parameter] = []
    # What was decided about it, where the game's text is silent.
    rulings: list[str] = []

    @property
    def usage(self) -> str:
        """As it would be typed, with what may be left out in brackets."""
        pairs = [(f"{each.key}={each.takes}", each.required) for each in self.params]
        return " ".join([self.key, *(pair if needed else f"[{pair}]" for pair, needed in pairs)])


class Overview(Struct, kw_only=True):
    id: str
    name: str
    about: str
    credit: str
    extends: list[str]
    method: str
    methods: list[Item]
    options: list[Item]
    # The `detail` of a stat lists its dotted parts.
    stats: list[Item]
    inputs: list[Item]
    values: list[Item]
    conditions: list[Item]
    actions: list[Item]
    checks: list[Item]
    calculators: list[Item]
    lists: list[Item]
    effects: list[Item]
    # Each of these four is worded in its `about`.
    triggers: list[Item]
    charges: list[Item]
    parts: list[Item]
    shared: list[Item]
    # Those that can be rolled on. The `detail` has a line for each row.
    tables: list[Item]
    rulings: list[Ruling]


def make_overview(ruleset: Ruleset, options: tuple[str, ...]) -> Overview:
    rules = ruleset.rules(options)
    visible = [each for each in rules.definitions.values() if not each.hidden]
    plain = [each for each in visible if not each.stat]
    parts: dict[str, list[str]] = {}
    for each in visible:
        if each.stat and each.stat != each.key:
            parts.setdefault(each.stat, []).append(each.key.removeprefix(each.stat))

    def worded(texts: Callable[[Rules], Iterable[rule_texts.RuleText]]) -> list[Item]:
        return [Item(*each) for each in texts(rules)]

    return Overview(
        id=ruleset.id,
        name=ruleset.name,
        about=rules.spec.about,
        credit=rules.spec.credit,
        extends=list(ruleset.lineage[:-1]),
        method=rules.method,
        methods=[Item(key, each.label, each.about) for key, each in rules.methods.items()],
        options=[Item(key, o.label or title(key), o.about) for key, o in ruleset.options.items()],
        stats=[
            _definition_item(d, " ".join(parts.get(d.key, ()))) for d in visible if d.stat == d.key
        ],
        inputs=[
            _definition_item(d, _default_text(d.input))
            for d in plain
            if d.input and d.role == "input"
        ],
        values=[_definition_item(each, each.source) for each in plain if each.role == "value"],
        conditions=[
            _definition_item(each, each.source) for each in visible if each.role == "condition"
        ],
        actions=_with_rulings(rules, "actions", procedure_items(rules.actions.values())),
        checks=_with_rulings(rules, "checks", _check_items(rules)),
        calculators=procedure_items(rules.calculators.values()),
        lists=[
            Item(key, each.label, each.about, params=_params(each.fields, without="name"))
            for key, each in rules.lists.items()
        ],
        effects=[
            Item(key, each.label or title(key), each.about, _changes_text(each.changes.items()))
            for key, each in rules.spec.effects.items()
        ],
        triggers=worded(rule_texts.trigger_texts),
        charges=worded(rule_texts.charge_texts),
        parts=worded(rule_texts.part_texts),
        shared=worded(rule_texts.tally_texts),
        tables=[_table_item(key, each) for key, each in rules.names.tables.items() if each.roll],
        rulings=rules.rulings,
    )


def procedure_items(procedures: Iterable[Procedure]) -> list[Item]:
    def shown(procedure: Procedure) -> dict[str, Input]:
        return {k: each for k, each in procedure.params.items() if each.required or not each.hidden}

    return [Item(p.key, p.label, p.about, params=_params(shown(p))) for p in procedures]


def _with_rulings(rules: Rules, section: str, items: list[Item]) -> list[Item]:
    named = {f"{section}.{item.key}": item for item in items}
    for ruling in rules.rulings:
        for name in ruling.affects & named.keys():
            named[name].rulings.append(ruling.text)
    return items


def _check_items(rules: Rules) -> list[Item]:
    items = procedure_items(rules.checks.values())
    for item in items:
        check = rules.checks[item.key]
        own: list[Formula | None] = [check.dice]
        goal = [check.target]
        (goal if check.under else own).append(check.bonus)
        sides = (" + ".join(each.text for each in side if each) for side in (own, goal))
        item.detail = (" at or under " if check.under else " against ").join(filter(None, sides))
    return items


def _table_item(key: str, table: LookupTable) -> Item:
    rows = (f"{row}: {show_value(cell)}" for (row,), cell in table.cells.items())
    return Item(show_name(key), title(key), f"Roll {table.roll}.", "\n".join(rows))


def _definition_item(definition: Definition, detail: str) -> Item:
    return Item(definition.key, definition.label, definition.about or definition.text, detail)


def _params(inputs: Mapping[str, Input], without: str = "") -> list[Parameter]:
    return [
        Parameter(
            key, each.label, each.about, placeholder(each), _default_text(each), each.required
        )
        for key, each in inputs.items()
        if key != without
    ]


def _default_text(wanted: Input) -> str:
    if wanted.formula:
        return wanted.formula.text
    return "" if wanted.default is None else show_value(wanted.default)


def _changes_text(changes: Iterable[tuple[str, SourceText]]) -> str:
    return " ".join(f"{key}={amount.text}" for key, amount in changes)
