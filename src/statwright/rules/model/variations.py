"""A sheet with one character's trackers or formula effects.

Compiling a whole sheet is slow, so each variation compiles only what it adds, and runs the
base sheet as it is.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from msgspec import structs

from statwright.errors import LoopError
from statwright.language import types
from statwright.language.resolved import (
    Adjustment,
    Apply,
    Local,
    Source,
    Stored,
    keys_read,
    penalty_totals_of,
    slot,
    totals_of,
)
from statwright.language.scalar.compiler import Frame, compile_sheet
from statwright.language.syntax.tree import (
    Call,
    Chain,
    Constant,
    If,
    Label,
    Name,
    Node,
    map_children,
)
from statwright.language.types import Type
from statwright.language.values import storable
from statwright.rules.compile.definitions import Definition, dependency_order, with_effects
from statwright.rules.model.inputs import Input
from statwright.rules.model.program import (
    FormulaEffect,
    Program,
    TrackerShape,
    amount_if_best,
    effect_type,
)


class ProgramWithTrackers(Program):
    def __init__(self, base: Program, trackers: Sequence[TrackerShape]) -> None:
        added = {each.key: each for tracker in trackers for each in _tracker_definitions(tracker)}
        self._base, self._added = base, list(added.values())
        super().__init__(
            base.definitions | added,
            {**base.types, **dict.fromkeys(added, types.WHOLE)},
            base.names.extended({key: each.label for key, each in added.items()}),
        )

    @cached_property
    def placements(self) -> dict[str, list[str]]:
        return self._base.placements | {each.key: [each.key] for each in self._added}

    @cached_property
    def compute(self) -> Callable[[Frame], None]:
        sheet, trackers = self._base.compute, compile_sheet(self._added)

        def compute(frame: Frame) -> None:
            sheet(frame)
            trackers(frame)

        return compute


class ProgramWithEffects(Program):
    """Each effect becomes a hidden value, which its target's formula then reads."""

    def __init__(self, base: Program, effects: Sequence[FormulaEffect]) -> None:
        self._base, self._effects = base, effects
        definitions = base.definitions | _definitions_with(base, effects)

        def refuse(loop: list[str]) -> None:
            # The message starts at the value that the loop's first effect changes.
            start = next(n for n, key in enumerate(loop[1:]) if definitions[key].is_effect)
            keys = [*loop[start:-1], *loop[: start + 1]]
            path = " → ".join(definitions[k].label if definitions[k].is_effect else k for k in keys)
            raise LoopError(f"That effect would depend on itself: {path}.")

        # Any new loop passes through an effect, so only what the effects read needs ordering.
        graph = dependency_graph([each.value_key for each in effects], definitions)
        self._first = [definitions[key] for key in dependency_order(graph, refuse)]
        first = {each.key: each.type.guarded() for each in self._first}
        super().__init__(definitions, first | dict(base.types), base.names)

    @cached_property
    def compute(self) -> Callable[[Frame], None]:
        """Work out the amounts, then hand them to the base sheet as if they were numbers."""
        amounts, sheet = compile_sheet(self._first), self._base.compute
        totals = [
            (slot(source, each.key), each.value_key)
            for each in self._effects
            for source in totals_of(lasting=each.lasting)
        ]
        penalties = [
            (slot(source, each.key), each.value_key)
            for each in self._effects
            for source in penalty_totals_of(lasting=each.lasting)
        ]

        def compute(frame: Frame) -> None:
            amounts(frame)
            adjustments = dict(frame.adjustments)
            for total, key in totals:
                adjustments[total] = adjustments.get(total, 0) + frame.values[key]
            for total, key in penalties:
                if frame.values[key] < 0:
                    adjustments[total] = adjustments.get(total, 0) + frame.values[key]
            sheet(frame._replace(adjustments=adjustments))

        return compute


def dependency_graph(
    keys: list[str], definitions: Mapping[str, Definition]
) -> dict[str, list[str]]:
    """What each of these values reads, and what those read in turn."""
    graph: dict[str, list[str]] = {}
    while keys:
        if (key := keys.pop()) not in graph and key in definitions:
            graph[key] = definitions[key].reads
            keys += graph[key]
    return graph


def _definitions_with(program: Program, effects: Sequence[FormulaEffect]) -> dict[str, Definition]:
    """The effects' own definitions, and those that change in order to read them."""
    made = {}
    for key in {key: None for each in effects for key in program.placements.get(each.key, ())}:
        definition = program.definitions[key]
        node = _add_effect_terms(definition.node, effects)
        reads = [*definition.reads, *keys_read(node)]
        made[key] = structs.replace(definition, node=node, reads=reads)
    made |= {effect.offer_key: _effect_definition(program, effect) for effect in effects}
    for effect in (each for each in effects if each.type):
        rivals = [each for each in effects if (each.key, each.type) == (effect.key, effect.type)]
        made[effect.value_key] = _best_of_type_definition(made[effect.offer_key], effect, rivals)
    return made


def _effect_definition(program: Program, effect: FormulaEffect) -> Definition:
    target = program.definitions[effect.key]
    wanted = effect_type(target)
    node = program.amount(effect.key, effect.formula, valued=effect.value is not None).node
    node = _with_amount(node, Constant(effect.value or 0))
    node = _bounded(node, wanted)
    if target.effect_rule:
        node = _bounded(_with_amount(target.effect_rule.node, node), wanted)
    if effect.suspended:
        node = If(((effect.suspended, Constant(0)),), node)
    return Definition(
        key=effect.offer_key,
        at=target.at,
        label=effect.name,
        short=effect.name,
        role="effect",
        node=node,
        type=wanted,
        reads=keys_read(node),
        hidden=True,
    )


def _best_of_type_definition(
    offer: Definition, effect: FormulaEffect, rivals: list[FormulaEffect]
) -> Definition:
    offers = [each.offer_key for each in rivals]
    arguments = (Constant(rivals.index(effect)), *map(Name, offers))
    node = Apply("if_best", amount_if_best, lambda *_: offer.type, arguments)
    return structs.replace(offer, key=effect.value_key, node=node, reads=offers)


def _bounded(node: Node, result: Type) -> Node:
    """Other formulas were typed on the promise that an effect is no larger than an input."""
    return Apply("", storable, lambda _: result, (node,))


def _with_amount(node: Node, amount: Node) -> Node:
    if isinstance(node, Local):
        return amount
    return map_children(node, lambda child: _with_amount(child, amount))


def _add_effect_terms(node: Node, effects: Sequence[FormulaEffect]) -> Node:
    if not isinstance(node, Adjustment):
        return map_children(node, lambda child: _add_effect_terms(child, effects))
    terms = tuple(
        ("+", Label(share, effect.name))
        for effect in effects
        if effect.key == node.key and (share := _effect_term(effect, node.source))
    )
    return Chain(node, terms) if terms else node


def _effect_term(effect: FormulaEffect, source: Source) -> Node | None:
    amount = Name(effect.value_key)
    if source in penalty_totals_of(lasting=effect.lasting):
        return Call("min", (Constant(0), amount))
    return amount if source in totals_of(lasting=effect.lasting) else None


def _tracker_definitions(tracker: TrackerShape) -> list[Definition]:
    def stored(key: str, label: str, *, hidden: bool = False) -> Definition:
        node = Stored(key, types.WHOLE)
        return Definition(
            key=key,
            label=label,
            short=label,
            role="input",
            node=node if hidden else with_effects(node, key, types.WHOLE),
            input=Input(key=key, label=label),
            hidden=hidden,
            takes_effects=not hidden,
            adds_effects=not hidden,
        )

    key, label = tracker.key, tracker.label
    if not tracker.pool:
        return [stored(key, label)]
    most, lost = stored(f"{key}.max", f"{label} max"), stored(f"{key}.lost", "lost", hidden=True)
    left = with_effects(Chain(Name(most.key), (("-", Name(lost.key)),)), key, types.WHOLE)
    pool = stored(key, label)
    return [
        most,
        lost,
        structs.replace(pool, role="value", node=left, input=None, reads=keys_read(left)),
    ]
