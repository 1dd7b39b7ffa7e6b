"""What an explanation reads: a formula, and the values and parameters in its scope."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec import Struct

from statwright.character.record import number_from_stored
from statwright.character.state import State
from statwright.language.resolved import (
    Adjustment,
    Apply,
    Each,
    Field,
    Given,
    Local,
    Part,
    keys_read,
    penalty_totals_of,
    totals_of,
)
from statwright.language.scalar.compiler import Asker, Formula, Params
from statwright.language.specialize import prune_branches
from statwright.language.syntax.tree import Chain, Compare, Constant, If, Logic, Node, Number, walk
from statwright.rules.model.program import FormulaEffect


class AdjustmentPart(NamedTuple):
    """One part of the total that an `Adjustment` reads."""

    name: str
    amount: Number
    # Whether it is the gap of a number that was entered as printed.
    printed: bool = False


class FormulaContext(Struct, frozen=True):
    """A character and, for an entry's or a calculator's formula, its fields or parameters."""

    state: State
    params: Params = {}
    labels: Mapping[str, str] = {}
    # The formulas behind some of the parameters: the hidden ones, and the shown ones.
    lets: Mapping[str, Node] = {}
    results: Mapping[str, Node] = {}
    ask: Asker | None = None

    def is_effect(self, key: str) -> bool:
        definition = self.state.program.definitions.get(key)
        return bool(definition and definition.is_effect)

    def value(self, node: Node) -> Any:
        return Formula(node)(self.state.frame, self.params, self.ask)

    def taken_branch(self, node: If) -> tuple[Node, list[tuple[Node, bool]]]:
        """The branch that is taken, and each condition that was tried with whether it held."""
        tried: list[tuple[Node, bool]] = []

        def holds(condition: Node) -> bool:
            tried.append((condition, bool(self.value(condition))))
            return tried[-1][1]

        return prune_branches(node, holds), tried

    def is_effect_switch(self, node: Node) -> bool:
        """Whether it is the test by which an effect switches a condition on."""
        match node:
            case Compare(left=Adjustment(key=key) | Chain(first=Adjustment(key=key))):
                return self.state.program.definitions[key].switchable
        return False

    def adjustment_parts(self, node: Adjustment) -> list[AdjustmentPart]:
        """A formula effect is not among them: the sheet adds it as a term of its own."""
        state, key = self.state, node.key
        parts = [
            AdjustmentPart(each.name, each.applied)
            for each in state.contributions
            if each.key == key and not isinstance(each.applied, FormulaEffect)
            if node.source in totals_of(lasting=each.lasting)
            or (each.applied < 0 and node.source in penalty_totals_of(lasting=each.lasting))
        ]
        if state.record.printed.get(key) and node.source in totals_of(lasting=True):
            gap = number_from_stored(state.record.printed[key])
            parts.insert(0, AdjustmentPart("to match the printed number", gap, True))
        if node.source == "net":
            parts += [
                AdjustmentPart(p.name, -p.cost) for p in state.purchases if p.key == key and p.cost
            ]
        return parts

    def values_read_by(self, node: Node) -> "list[ExplainedValue]":
        """The values and parameters that the formula names, and that have formulas themselves."""
        names = [each.name for each in walk(node) if isinstance(each, Local)]
        keys = [key for key in keys_read(node) if key in self.state.values]
        return [*filter(None, map(self.explain_local, names)), *map(self.explain_key, keys)]

    def explain_key(self, key: str) -> "ExplainedValue":
        """A value on the sheet. For the best effect of its type, its amount before stacking."""
        state, definition = self.state, self.state.program.definitions[key]
        match definition.node:
            case Apply(name="if_best", arguments=[Constant(value=int(place)), *_]):
                if state.values[key]:
                    return self.explain_key(definition.reads[place])
        return ExplainedValue(
            key, definition.label, state.values[key], definition.node, FormulaContext(state)
        )

    def explain_local(self, name: str) -> "ExplainedValue | None":
        """A parameter that has a formula of its own."""
        node = self.lets.get(name) or self.results.get(name)
        return (
            ExplainedValue(name, self.labels[name], self.params[name], node, self) if node else None
        )


class ExplainedValue(NamedTuple):
    """A value, with the formula and the context that gave it."""

    key: str
    label: str
    value: Any
    node: Node
    context: FormulaContext

    @property
    def on_sheet(self) -> bool:
        return not self.context.params

    @property
    def identity(self) -> tuple[bool, str]:
        return self.on_sheet, self.key

    @property
    def stat(self) -> str:
        return self.context.state.program.definitions[self.key].stat if self.on_sheet else ""

    @property
    def is_running_total(self) -> bool:
        """Whether it is a stored number that play adds to and takes from."""
        state = self.context.state
        stored = state.program.definitions[self.key].input if self.on_sheet else None
        if not (stored and stored.type.numeric):
            return False
        return stored.play or self.key.removesuffix(".lost") in state.trackers

    @property
    def is_set_by_actions(self) -> bool:
        """Whether it is a number that is typed at creation and that play moves, as a level is."""
        state = self.context.state
        stored = state.rules.inputs.get(self.key) if self.on_sheet else None
        if not stored or stored.play or not stored.type.numeric:
            return False
        steps = (step for action in state.rules.actions.values() for step in action.steps)
        return any(self.key in keys_read(each.target) for s in steps for each in s.assignments)

    @property
    def is_effect(self) -> bool:
        return self.on_sheet and self.context.is_effect(self.key)

    @property
    def public_key(self) -> str:
        """The amount of a formula effect goes by the effect's name."""
        return self.label if self.is_effect else self.key


def entry_context(state: State, list_key: str, fields: Params) -> FormulaContext:
    labels = {key: field.label for key, field in state.rules.lists[list_key].fields.items()}
    return FormulaContext(state, fields, labels)


def asks_if_held(node: Node) -> bool:
    """Whether it is `given(skill)` of a pick: that one is named, and that the character has it."""
    match node:
        case Logic("and", [Given(pick), Given(Part(named)) | Apply("has", _, _, [_, named])]):
            return pick == named
    return False


def entry_reference(node: Node) -> str:
    """For a formula's read of one entry by name, such as `powers.blast.rank`: that name."""
    match node:
        case Apply(name=name, arguments=[Each(), Each(body=body)]) if "." in name:
            fields = {each.name for each in walk(body) if isinstance(each, Field)}
            return f"{name}.{fields.pop()}" if len(fields) == 1 else name
        case Apply(name=name, arguments=[Each(), Each(), Local() | Field()]) if "." in name:
            return name
    return ""
