"""Lists of entries that the player names: skills, powers, gear."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from statwright.language import types
from statwright.language.resolved import Local, Part, keys_read
from statwright.language.scalar.compiler import Formula, Params
from statwright.language.syntax.tree import Constant, Name
from statwright.language.values import fold
from statwright.rules.compile.catalogue import THIS, Catalogue, CatalogueItem
from statwright.rules.compile.context import CompileContext
from statwright.rules.compile.procedures.scope import Environment, entry_scope
from statwright.rules.compile.procedures.triggers import Owner, make_recharges, make_triggers
from statwright.rules.load.spec import ListSpec
from statwright.rules.model.inputs import Input, title
from statwright.rules.model.names import look_up
from statwright.rules.model.procedures import forwarded_name
from statwright.rules.model.triggers import Trigger


class EntryValue(Struct):
    label: str
    formula: Formula
    signed: bool


class EntryList(Struct, kw_only=True):
    """Its formulas take an entry's fields as their parameters."""

    key: str
    label: str
    about: str
    fields: dict[str, Input]
    catalogue: Catalogue
    # Whether it takes only what is in the catalogue.
    closed: bool
    # Whether a number as printed already includes its entries.
    in_printed: bool = False
    defaults: dict[str, Any] = {}
    values: dict[str, EntryValue] = {}
    cost: Formula | None = None
    paid_from: Name | Part | None = None
    partial: bool = False
    suspended: Formula | None = None
    check: str = ""
    arguments: dict[str, Formula] = {}
    # The fields that an entry must have to be rolled.
    needed_to_roll: frozenset[str] = frozenset()
    bonus: Formula | None = None
    # The text of each of its values.
    formulas: dict[str, str] = {}
    # Those that each of its entries holds.
    triggers: list[Trigger] = []

    def rolls(self, fields: Params) -> bool:
        return bool(self.check) and self.needed_to_roll <= fields.keys()

    def item_of(self, source: str) -> CatalogueItem | None:
        if source not in self.catalogue:
            return None
        return self.catalogue[source]


def make_list(key: str, catalogues: Mapping[str, Catalogue], context: CompileContext) -> EntryList:
    spec, fields = context.spec.lists[key], context.names.lists[key].fields
    for name, each in fields.items():
        if each.entry_of and context.spec.lists[each.entry_of].closed:
            with context.report.at(spec.inputs[name].at):
                _offer_items(each, catalogues[each.entry_of])
    made = EntryList(
        key=key,
        label=spec.label or title(key),
        about=spec.about,
        fields=fields,
        catalogue=catalogues[key],
        closed=spec.closed,
        in_printed=spec.in_printed,
        partial=spec.partial,
    )
    made.defaults = {k: field.default for k, field in fields.items() if field.default is not None}
    made.formulas = {
        name: f"added_to('0', {each.formula.text}\n)" if each.type else each.formula.text
        for name, each in spec.values.items()
        if each.formula
    }
    env = entry_scope(key, context)
    for name, value in spec.values.items():
        source = value.text or context.require_source(value, "formula", "0")
        wanted = types.DICE if value.type else None
        formula = env.formula(source, wanted, template=source is value.text)
        if not value.hidden:
            made.values[name] = EntryValue(value.label or title(name), formula, value.signed)
    made.triggers = _make_triggers(key, context)
    made.suspended = env.optional(spec.suspended, types.FLAG)
    made.bonus = env.optional(spec.bonus, types.WHOLE)
    if spec.cost or spec.paid_from or spec.partial:
        made.cost = env.formula(
            context.require_source(spec, "cost", "0"), types.WHOLE, reads_sheet=False
        )
        made.paid_from = _payment_source(spec, env)
    if (spec.with_ or spec.bonus) and not spec.check:
        context.report.add_missing(
            spec.at, "'with' and 'bonus' need a 'check' for the entries to roll."
        )
    if spec.check:
        with context.report.at(spec.at.child("check")):
            made.check = fold(spec.check)
            params = look_up("check", spec.check, context.checks).params
            made.arguments = env.arguments(spec.with_, params, made.check)
            made.needed_to_roll = frozenset(
                field
                for name, argument in made.arguments.items()
                if params[name].required and (field := forwarded_name(argument))
            )
    return made


def _make_triggers(key: str, context: CompileContext) -> list[Trigger]:
    """The list's own, and those that recharge each action that is taken with one of its entries."""
    this = Input(key=THIS, label=title(key), type=types.ENTRY, lists={key: None})
    owner = Owner(f"{key}.triggers", given={THIS: this})
    made = make_triggers(context.spec.lists[key].triggers, owner, context)
    for name, action in context.actions.items():
        fields = context.names.lists[key].fields
        has_limit = not action.limited_by or not action.limited_by.isdisjoint(fields)
        if action.tool and key in action.tool.lists and has_limit:
            owner = Owner(action.counted_as, given={action.tool.key: action.tool})
            for each in make_recharges(context.spec.actions[name], owner, context):
                each.action.limited_by = action.limited_by
                made.append(each)
    return made


def _offer_items(field: Input, catalogue: Catalogue) -> None:
    """A field that names an entry of a closed list can name only its items."""
    field.named |= {key: catalogue.label(key) for key in catalogue}
    field.choices = {label: label for label in map(catalogue.label, catalogue)}
    field.default = field.default and field.read(field.default)


def _payment_source(spec: ListSpec, env: Environment) -> Name | Part | None:
    source = env.context.require_source(spec, "paid_from", "0")
    purse = env.formula(source, types.NUMBER).node
    by_field = isinstance(purse, Part) and isinstance(purse.selector, Local)
    if (
        isinstance(purse, Name | Part)
        and (by_field or isinstance(purse, Name))
        and all(env.context.definitions[key].adds_effects for key in keys_read(purse))
    ):
        return purse
    if not isinstance(purse, Constant):
        env.report.add(source.at, "This must name a plain number on the sheet.")
    return None
