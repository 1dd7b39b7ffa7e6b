"""The changes that a character's effects, entries and trackers make to its sheet.

They do not depend on the stored inputs, so they are reused when only inputs change.
"""

from functools import cached_property
from typing import Any, NamedTuple

from msgspec import structs

from statwright.character.entry_changes import changes_of, fields_of
from statwright.character.record import Effect, Entry, Record, number_from_stored
from statwright.errors import RefusedError
from statwright.language.resolved import Local, Part, Source, penalty_totals_of, slot, totals_of
from statwright.language.scalar.compiler import NO_FRAME, Formula, Params
from statwright.language.scalar.emitter import part_key
from statwright.language.specialize import with_params
from statwright.language.syntax.tree import Constant, Name, Node, Number
from statwright.language.values import storable
from statwright.rules.compile.catalogue import CatalogueItem
from statwright.rules.compile.lists import EntryList
from statwright.rules.model.program import (
    CHECKS,
    VALUE,
    CheckModifier,
    FormulaEffect,
    TrackerShape,
    amount_if_best,
)
from statwright.rules.model.reserved import QUANTITY
from statwright.rules.model.triggers import Held, TriggerIndex
from statwright.rules.rules import Rules


class Contribution(NamedTuple):
    """What one effect, entry or condition does to one value."""

    name: str
    key: str
    published: int | str
    lasting: bool
    from_entry: bool
    # A number, or the formula effect that the sheet works out.
    applied: Number | FormulaEffect
    type: str = ""
    value: int | None = None
    # The number that it would have added, were there no better one of its type.
    outranked: Number = 0
    condition: str = ""

    @classmethod
    def of_condition(cls, effect: FormulaEffect) -> "Contribution":
        name, key, text = effect[:3]
        published = int(text) if text.lstrip("-").isdigit() else text
        return cls(
            name, key, published, False, False, effect, effect.type, condition=effect.condition
        )


class Purchase(NamedTuple):
    name: str
    key: str
    cost: int


class SheetModifiers:
    def __init__(self, rules: Rules, record: Record) -> None:
        self.program, self._rules = rules.program, rules
        self.effects: list[Effect] = []
        self.entries: list[tuple[Entry, EntryList, Params]] = []
        self.lists: dict[str, list[Params]] = {key: [] for key in rules.names.lists}
        self.granting: list[tuple[Entry, CatalogueItem, Params]] = []
        self.contributions: list[Contribution] = []
        self.check_changes: list[CheckModifier] = []
        self.purchases: list[Purchase] = []
        self.adjustments: dict[str, Number] = {}
        # One whose key an overlay has since taken is kept in the record, and plays no part.
        self.trackers = {
            key: tracker for key, tracker in record.trackers.items() if key not in rules.definitions
        }
        self.has_grants = bool(rules.grants)
        self.tracker_values: dict[str, Any] = {}
        if record.effects or record.entries or record.trackers or record.printed:
            self._gather(rules, record)

    @cached_property
    def triggers(self) -> TriggerIndex:
        """The game's, then those of each entry that is in use, then those of each effect."""
        own: list[Held] = []
        for entry, owner, fields in self.entries:
            item = owner.item_of(entry.source)
            in_use = fields["active"] and fields.get(QUANTITY, 1)
            every = [*owner.triggers, *item.triggers] if item else owner.triggers
            held = (t for t in every if (t.action.has_limit(fields) if t.recharges else in_use))
            apt = (each for each in held if each.is_for(owner.key, fields))
            own += (Held(each.for_entry(fields), entry.name) for each in apt)
        for effect in self.effects:
            if ready := self._rules.effects.get(effect.source):
                own += (Held(each, value=effect.value) for each in ready.triggers)
        return self._rules.triggers.plus(own)

    def _gather(self, rules: Rules, record: Record) -> None:
        shapes = self._add_trackers()
        self.program = rules.variation(shapes)
        for effect in record.effects:
            self._add_effect(rules, effect)
        for entry in record.entries:
            if owner := rules.lists.get(entry.list):
                self._add_entry(entry, owner)
        self.has_grants |= bool(self.granting) or any(each.granted for each in record.entries)
        self._apply_stacking(rules)
        formulas = []
        for each in self.contributions:
            if isinstance(each.applied, FormulaEffect):
                formulas.append(each.applied)
            else:
                self._adjust(each.key, each.applied, totals_of(lasting=each.lasting))
                if each.applied < 0:
                    self._adjust(each.key, each.applied, penalty_totals_of(lasting=each.lasting))
        for key, gap in record.printed.items():
            self._adjust(key, number_from_stored(gap), totals_of(lasting=True))
        for _, key, cost in self.purchases:
            self._adjust(key, -cost, ("net",))
        self.program = rules.variation(shapes, formulas)

    def _adjust(self, key: str, amount: Number, totals: tuple[Source, ...]) -> None:
        for source in totals:
            place = slot(source, key)
            self.adjustments[place] = self.adjustments.get(place, 0) + amount

    def _add_trackers(self) -> tuple[TrackerShape, ...]:
        for key, tracker in self.trackers.items():
            if tracker.max is None:
                self.tracker_values[key] = tracker.value
            else:
                self.tracker_values |= {f"{key}.max": tracker.max, f"{key}.lost": tracker.lost}
        return tuple(TrackerShape(k, v.name, v.max is not None) for k, v in self.trackers.items())

    def _add_effect(self, rules: Rules, effect: Effect) -> None:
        if effect.source and (ready := rules.effects.get(effect.source)):
            effect = structs.replace(
                effect,
                changes=ready.changes | effect.changes,
                type=effect.type or ready.type,
                value=ready.value if effect.value is None else effect.value,
            )
        self.effects.append(effect)
        self._add_changes(effect, from_entry=False)

    def _add_entry(self, entry: Entry, owner: EntryList) -> None:
        item, fields = owner.item_of(entry.source), fields_of(entry, owner)
        if entry.source and any(k not in fields for k, f in owner.fields.items() if f.required):
            # The game has withdrawn or changed its item. It is kept, and plays no part.
            return
        in_stock = fields.get(QUANTITY, 1)
        if item and item.grants and in_stock:
            self.granting.append((entry, item, fields))
        self.entries.append((entry, owner, fields))
        self.lists[owner.key].append(fields)
        if owner.cost and owner.paid_from and not entry.granted:
            cost = owner.cost(NO_FRAME, fields)
            cost = max(0, min(cost, entry.paid)) if owner.partial else cost
            self.purchases.append(Purchase(entry.name, target_key(owner.paid_from, fields), cost))
        if (changes := changes_of(entry, owner, fields)) and fields["active"] and in_stock:
            guard = with_params(owner.suspended, fields) if owner.suspended else None
            if isinstance(guard, Constant) and not guard.value:
                guard = None
            kind = item.effect_type if item else ""
            # An entry changes the sheet as a lasting effect would.
            effect = Effect(entry.name, changes, lasting=True, type=kind)
            self._add_changes(effect, from_entry=True, suspended=guard)

    def _add_changes(self, effect: Effect, from_entry: bool, suspended: Node | None = None) -> None:
        name, lasting, kind, value = effect.name, effect.lasting, effect.type, effect.value
        for key, published in effect.changes.items():
            target = self.program.definitions.get(key)
            if not (
                target.takes_effects or target.switchable if target else key.startswith(CHECKS)
            ):
                continue
            formula = None
            if isinstance(published, str) or not target:
                formula = self.program.amount(key, str(published), valued=value is not None)
            if formula and (formula.random or not target):
                off = Formula(suspended) if suspended else None
                change = CheckModifier(name, key, published, formula, kind, value, off, from_entry)
                self.check_changes.append(change)
                continue
            assert target
            applied: Any = published
            if suspended or (formula and formula.reads_sheet):
                text = str(published)
                applied = FormulaEffect(
                    name, key, text, lasting, suspended, from_entry, kind, value
                )
            else:
                applied = storable(formula(NO_FRAME, {VALUE: value})) if formula else published
                if target.effect_rule:
                    applied = target.effect_rule(NO_FRAME, {"amount": applied})
            made = Contribution(name, key, published, lasting, from_entry, applied, kind, value)
            self.contributions.append(made)

    def _apply_stacking(self, rules: Rules) -> None:
        """Of a type, only the best counts. Where one is a formula, the sheet must decide."""
        rivals: dict[tuple[str, str], list[int]] = {}
        for place, each in enumerate(self.contributions):
            if each.type:
                rivals.setdefault((each.key, each.type), []).append(place)
        for group, places in rivals.items():
            amounts: list[Any] = [self.contributions[place].applied for place in places]
            on_sheet = FormulaEffect in map(type, amounts) or any(
                (each.key, each.type) == group for each in rules.carried
            )
            for rank, place in enumerate(places):
                each = self.contributions[place]
                if on_sheet:
                    self.contributions[place] = each._replace(applied=_as_formula(each))
                elif not amount_if_best(rank, *amounts):
                    self.contributions[place] = each._replace(applied=0, outranked=amounts[rank])


def _as_formula(each: Contribution) -> FormulaEffect:
    if isinstance(each.applied, FormulaEffect):
        return each.applied
    text = str(each.published)
    return FormulaEffect(
        each.name, each.key, text, each.lasting, None, each.from_entry, each.type, each.value
    )


def target_key(target: Name | Part, params: Params) -> str:
    """The key that an assignment or a purchase names."""
    if isinstance(target, Name):
        return target.key
    if not isinstance(target.selector, Local):
        advice = "Pass it to a parameter with 'of', and set that."
        raise RefusedError(
            f"What a value on the sheet stands for cannot be set through it. {advice}"
        )
    return part_key(target.keys, params.get(target.selector.name, "nothing"), target.part)
