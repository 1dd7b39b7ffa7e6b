"""What a game offers in a list. An item, and later its actions, is compiled when first wanted."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from statwright.errors import InputError, UnknownNameError, find_likely_typo
from statwright.language import types
from statwright.language.scalar.compiler import Formula
from statwright.language.values import fold
from statwright.rules.compile.context import CompileContext
from statwright.rules.compile.effects import read_changes
from statwright.rules.compile.formulas.entry_reads import entry_key
from statwright.rules.compile.procedures.actions import limiting_fields, make_own_action
from statwright.rules.compile.procedures.scope import Environment, entry_scope
from statwright.rules.compile.procedures.triggers import Owner, make_recharges, make_triggers
from statwright.rules.load.items import read_item
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.overlay import apply_inheritance
from statwright.rules.load.reader import fields_of
from statwright.rules.load.spec import GrantSpec, ItemSpec, RawItem
from statwright.rules.model.contents import allow_lacking_picks
from statwright.rules.model.inputs import Input, find_key, title
from statwright.rules.model.names import look_up
from statwright.rules.model.procedures import Action, Requirement
from statwright.rules.model.triggers import Trigger

# What an item's own actions call the entry.
THIS = "this"


class Grant(NamedTuple):
    list: str
    key: str
    when: Formula | None


class CatalogueItem(Struct, kw_only=True):
    key: str
    label: str
    about: str
    fields: dict[str, Any] = {}
    requirements: list[Requirement] = []
    # Whole numbers and formulas, which may read the entry's fields.
    changes: dict[str, int | str] = {}
    effect_type: str = ""
    grants: list[Grant] = []
    triggers: list[Trigger] = []
    # For each of its actions that has charges, the fields of which an entry needs one, if any.
    limited_by: list[frozenset[str]] = []
    # Whether it has actions.
    acts: bool = False

    def has_charges(self, fields: Mapping[str, Any]) -> bool:
        return any(not each or not each.isdisjoint(fields) for each in self.limited_by)


def _without_spaces(name: str) -> str:
    return "".join(entry_key(name).replace("-", " ").split())


class Catalogue:
    def __init__(
        self, owner: str, catalogues: Mapping[str, "Catalogue"], context: CompileContext
    ) -> None:
        self._owner, self._catalogues, self._context = owner, catalogues, context
        # Each item as each file wrote it, lowest file first.
        self.raw_items: Mapping[str, Mapping[str, RawItem]] = context.spec.lists[owner].catalogue
        self.compiled: dict[str, CatalogueItem] = {}
        self.compiled_actions: dict[str, dict[str, Action]] = {}
        self._missing_by_item: dict[str, list[str]] = {}

    def __len__(self) -> int:
        return len(self.raw_items)

    def __iter__(self) -> Iterator[str]:
        return iter(self.raw_items)

    def __contains__(self, key: object) -> bool:
        return key in self.raw_items

    def __getitem__(self, key: str) -> CatalogueItem:
        if key not in self.compiled:
            report = MistakeLog(key)
            item = self._compile_item(key, self._spec(key, report), report)
            report.finish()
            self.compiled[key] = item
        return self.compiled[key]

    def actions(self, key: str) -> Mapping[str, Action]:
        """What the item lets its holder do, which a sheet has no need of."""
        if key not in self.compiled_actions:
            report = MistakeLog(key)
            actions = self._compile_actions(key, self._spec(key, report), report)
            report.finish()
            self.compiled_actions[key] = actions
        return self.compiled_actions[key]

    def spec(self, key: str) -> ItemSpec:
        """The item as it was written, with the shared parts that its actions use."""
        return self._spec(key, MistakeLog(key))

    def validate(self, key: str, report: MistakeLog) -> None:
        spec = self._spec(key, report)
        self._compile_item(key, spec, report)
        self._compile_actions(key, spec, report)

    def find(self, name: str) -> str | None:
        """The key of the item that a typed name means, however its words are joined."""
        return find_key(name, self.raw_items) or self._by_label.get(_without_spaces(name))

    def nearest(self, name: str) -> str | None:
        """The key of an item whose name has all of these words, or is spelt almost alike."""
        words, labels = (
            set(entry_key(name).split()),
            {self.label(key): key for key in self.raw_items},
        )
        having = (label for label in labels if words <= set(entry_key(label).split()))
        ranked = sorted(
            having, key=lambda each: (not entry_key(each).startswith(entry_key(name)), len(each))
        )
        return labels.get(ranked[0] if ranked else find_likely_typo(name, labels))

    def label(self, key: str) -> str:
        versions = (each.raw for each in reversed(list(self.raw_items[key].values())))
        labels = (raw.get("label") for raw in versions if isinstance(raw, dict))
        return next((each for each in labels if isinstance(each, str)), "") or title(key)

    def search(self, text: str) -> list[str]:
        """The keys of those with every word somewhere in them. A match in the name comes first."""
        words = entry_key(text).split()
        found = [
            (not all(word in name for word in words), name, key)
            for key, (name, rest) in self._search_index.items()
            if all(word in name or word in rest for word in words)
        ]
        return [key for *_, key in sorted(found)]

    @cached_property
    def _by_label(self) -> dict[str, str]:
        return {_without_spaces(self.label(key)): key for key in self.raw_items}

    @cached_property
    def _search_index(self) -> dict[str, tuple[str, str]]:
        def texts(versions: Mapping[str, RawItem]) -> str:
            tables = (each.raw for each in versions.values() if isinstance(each.raw, dict))
            return " ".join(part for raw in tables for part in raw.values() if type(part) is str)

        return {
            k: (entry_key(self.label(k)), entry_key(texts(v))) for k, v in self.raw_items.items()
        }

    def _compile_item(self, key: str, spec: ItemSpec, report: MistakeLog) -> CatalogueItem:
        context = self._context.reporting_to(report)
        item = CatalogueItem(key=key, label=spec.label or title(key), about=spec.about)
        fields, env = context.names.lists[self._owner].fields, entry_scope(self._owner, context)
        for name, typed in spec.fields.items():
            with report.at(spec.at.child(name)):
                if name not in fields or name == "name":
                    known = [*fields_of(ItemSpec), *fields]
                    raise UnknownNameError.among(f"field of {self._owner}", name, known)
                item.fields[name] = fields[name].read(typed)
        item.requirements = [env.requirement(each) for each in spec.require]
        # An overlay may take away what one of its game's items changes.
        sheet = context.definitions
        gone = {k for k in context.removed if k not in sheet or sheet[k].hidden}
        item.changes = read_changes({k: v for k, v in spec.changes.items() if k not in gone}, env)
        item.effect_type, item.acts = fold(spec.effect_type), bool(spec.actions)
        item.grants = read_grants(spec.grants, self._catalogues, env)
        item.triggers = self._compile_triggers(key, spec, context)
        charges = [each.charges for each in spec.actions.values() if each.charges]
        item.limited_by = [limiting_fields(each, [self._owner], context) for each in charges]
        return item

    def _given(self, key: str) -> dict[str, Input]:
        lists: dict[str, Formula | None] = {self._owner: None}
        return {THIS: Input(key=THIS, label=self.label(key), type=types.ENTRY, lists=lists)}

    def _compile_triggers(self, key: str, spec: ItemSpec, context: CompileContext) -> list[Trigger]:
        """Its own, and those that recharge its actions."""
        owner = Owner(f"{self._owner}.{key}.triggers", given=self._given(key))
        made = make_triggers(spec.triggers, owner, context)
        for name, action in spec.actions.items():
            counted = owner._replace(key=f"{self._owner}.{key}.actions.{name}")
            for each in make_recharges(action, counted, context):
                each.action.limited_by = limiting_fields(action.charges, [self._owner], context)
                made.append(each)
        return made

    def _compile_actions(self, key: str, spec: ItemSpec, report: MistakeLog) -> dict[str, Action]:
        context, given = self._context.reporting_to(report), self._given(key)
        made = {k: make_own_action(k, each, given, context) for k, each in spec.actions.items()}
        asked_for = self._context.resolver.asked_for | context.resolver.asked_for
        for name, action in made.items():
            action.counted_as = f"{self._owner}.{key}.actions.{name}"
            allow_lacking_picks(action, action.params, asked_for)
        return made

    def _spec(self, key: str, report: MistakeLog) -> ItemSpec:
        table = read_item(self.raw_items[key].values(), report)
        if written := {key: table[key] for key in ("actions", "triggers") if key in table}:
            whole = apply_inheritance({"shared": self._context.shared} | written, report)
            table |= {key: whole[key] for key in written}
        return msgspec.convert(table, ItemSpec)

    def missing_fields(self, key: str) -> list[str]:
        """The fields that the list requires and the item leaves out."""
        if key not in self._missing_by_item:
            wanted = self._context.names.lists[self._owner].fields.items()
            given = self.spec(key).fields.keys() | {"name"}
            self._missing_by_item[key] = [
                k for k, field in wanted if field.required and k not in given
            ]
        return self._missing_by_item[key]


def read_grants(
    specs: list[GrantSpec], catalogues: Mapping[str, Catalogue], env: Environment
) -> list[Grant]:
    grants = []
    for spec in specs:
        with env.report.at(spec.at):
            owner, dot, name = fold(spec.entry).partition(".")
            if not dot:
                example = env.scope.entry or next(iter(catalogues), "gear")
                raise InputError(f'Name the list too, as in "{example}.{owner}".')
            catalogue = look_up("list", owner, catalogues)
            if (key := catalogue.find(name)) is None:
                raise UnknownNameError.among(f"item in {owner}", name, catalogue)
            if missing := catalogue.missing_fields(key):
                raise InputError(
                    f"Nobody types a granted entry, so '{key}' needs its '{missing[0]}'."
                )
            grants.append(Grant(owner, key, env.optional(spec.when, types.FLAG)))
    return grants


def starting_grants(
    catalogues: Mapping[str, Catalogue], context: CompileContext
) -> list[tuple[str, Grant]]:
    """What the game and the chosen options grant, each with the name of its giver."""
    options, found = context.spec.options.items(), []
    givers = {place: each.label or title(key) for key, each in options for place in each.grants}
    for place, specs in context.spec.grants.items():
        grants = read_grants(specs, catalogues, Environment(context))
        found += [(givers.get(place, "the game"), each) for each in grants]
    return found
