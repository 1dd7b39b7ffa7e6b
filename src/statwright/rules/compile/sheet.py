"""Turn declarations into typed definitions, in the order in which they can be worked out."""

from collections.abc import Mapping

from statwright.errors import ExpressionError, InputError, did_you_mean
from statwright.language import types
from statwright.language.checker import TypeChecker
from statwright.language.resolved import Adjustment, Given, Stored, keys_read
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import Compare, Constant, Logic, Name, Node, Unary
from statwright.language.types import Type
from statwright.language.values import fold
from statwright.rules.compile.declarations import Declaration, make_input
from statwright.rules.compile.definitions import IMMUNE, Definition, dependency_order, with_effects
from statwright.rules.compile.formulas import picks
from statwright.rules.compile.formulas.formula_builder import FormulaBuilder, check_flat
from statwright.rules.compile.formulas.resolver import Scope
from statwright.rules.compile.notation import make_notation
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.spec import (
    ConditionSpec,
    DisplayedSpec,
    InputSpec,
    KindSpec,
    SourceText,
    ValueSpec,
)
from statwright.rules.model.inputs import Input

_LACKS_WHEN = (
    "This lacks its 'when'. Add when = \"…\", or when = false if only an effect switches it on."
)

_MOST_NOTATIONS = 10


def define(declared: Mapping[str, Declaration], context: FormulaBuilder) -> dict[str, Definition]:
    """Every definition, in the order declared. `context.types` ends up in dependency order."""
    definitions = {key: _new_definition(each, context) for key, each in declared.items()}
    resolved = [key for key, each in declared.items() if _resolve(each, definitions, context)]

    def report_loop(loop: list[str]) -> None:
        advice = "Work one of them out from something else, or make it an input."
        context.report.add(
            definitions[loop[0]].at, f"These depend on each other: {_describe_loop(loop)}. {advice}"
        )

    graph = {key: definitions[key].reads for key in resolved}
    for key in dependency_order(graph, report_loop):
        _assign_type(definitions[key], declared[key], context)
    stored = {key: each.input for key, each in definitions.items() if each.input}
    for key, each in declared.items():
        if isinstance(each.spec, DisplayedSpec):
            _add_display(definitions[key], each.spec, stored, context)
        elif "{" in each.spec.text:
            # Braces that hold no formula are only braces.
            trial = context.reporting_to(MistakeLog(key))
            text, scope = SourceText(each.spec.text), Scope(stat=each.stat)
            told = trial.formula(text, types.TEXT, scope, template=True)
            definitions[key].told = told if trial.report.clean else None
    return definitions


def _describe_loop(loop: list[str]) -> str:
    return " → ".join(loop if len(loop) < 30 else [*loop[:14], "…", *loop[-14:]])


def _new_definition(each: Declaration, context: FormulaBuilder) -> Definition:
    key, spec = each.key, each.spec
    definition = Definition(
        key=key,
        label=each.label,
        short=each.short,
        role="value",
        node=Constant(False),
        at=(_source(spec) or spec).at,
        about=spec.about,
        stat=each.stat,
        part_label=each.part_label,
    )
    if isinstance(spec, InputSpec):
        definition.role = "input"
        definition.input = make_input(
            key, spec, context.names, context.report, each.label, stored=True
        )
        if spec.formula:
            context.report.add(
                spec.formula.at, "An input has a 'default'. Formulas go in [values]."
            )
    elif isinstance(spec, ConditionSpec):
        definition.role, definition.text = "condition", spec.text
        definition.reason = spec.reason or IMMUNE
        if spec.lasting:
            flag = Input(key=key, label=each.label, type=types.FLAG, default=False, play=True)
            definition.input = flag
    if definition.input:
        definition.node = Stored(key, definition.input.type)
    return definition


def _source(spec: InputSpec | ValueSpec | ConditionSpec) -> SourceText | None:
    if isinstance(spec, ValueSpec):
        return spec.formula or spec.text
    return spec.when if isinstance(spec, ConditionSpec) else None


def _resolve(
    each: Declaration, definitions: Mapping[str, Definition], context: FormulaBuilder
) -> bool:
    spec, definition = each.spec, definitions[each.key]
    source = _source(spec)
    # Outside a stat, a value that is really called `this` outranks the word's usual meaning.
    itself = "" if "this" in definitions else each.key
    scope = Scope(stat=each.stat or itself, defines_value=True)
    names, guards = context.names, list[Node]()
    if definition.input and each.key in names.optional:
        guards.append(Given(definition.node))
    elif names.needs_score(each.stat) and each.stat in names.stat_inputs:
        guards.append(Given(definitions[names.stat_inputs[each.stat][0]].node))
    elif not definition.input and each.stat in names.present_by_formula and each.key != each.stat:
        # Its stat's own formula reads it, so it shares the stat's condition, not its presence.
        guards += filter(None, [definitions[each.stat].present])
    if isinstance(spec, ValueSpec) and spec.when:
        with context.report.at(spec.when.at):
            guards.append(context.resolver.read(spec.when, scope))
    if guards:
        definition.present = guards[0] if len(guards) == 1 else Logic("and", tuple(guards))
    if isinstance(spec, ConditionSpec) and spec.unless:
        with context.report.at(spec.unless.at):
            if spec.lasting:
                raise InputError("No effect can switch a lasting condition on. Leave this out.")
            definition.unless = Formula(context.resolver.read(spec.unless, scope))
            guards = [*guards, definition.unless.node]

    with context.report.at(definition.at):
        if source:
            definition.source = " ".join(source.text.split())
        if each.selects_for:
            if not source:
                return False
            choices = names.picks[each.selects_for].choices
            definition.node = picks.selector(context.resolver, source, choices, scope)
        elif source and isinstance(spec, ValueSpec) and spec.of:
            if not spec.formula:
                raise InputError("With 'of', write a 'formula' that names the value to use.")
            pick = names.picks[each.key]
            definition.node = picks.part(context.resolver, Name(pick.selector), pick.choices, "")
            if not names.optional.isdisjoint(pick.choices):
                guards = [*guards, Given(definition.node)]
                definition.present = Logic("and", tuple(guards)) if guards[1:] else guards[0]
        elif source:
            is_text = isinstance(spec, ValueSpec) and not spec.formula
            node = _resolve_source(source, scope, context, template=is_text)
            definition.node = Logic("or", (definition.node, node)) if definition.input else node
        elif isinstance(spec, KindSpec) and spec.typed:
            definition.node = Name(f"{each.key}.{fold(spec.typed)}")
        elif not definition.input:
            if isinstance(spec, ConditionSpec):
                context.report.add_missing(spec.at, _LACKS_WHEN)
            else:
                context.require_source(spec, "formula", "")
            return False
        definition.reads = keys_read(Logic("and", (*guards, definition.node)))
        return True
    return False


def _resolve_source(
    source: SourceText, scope: Scope, context: FormulaBuilder, *, template: bool
) -> Node:
    try:
        return context.resolver.read(source, scope, template=template)
    except ExpressionError as error:
        if error.problem.suggestion or not source.text.replace(" ", "").isalpha():
            raise
        advice = f'If these are just words, write {{ text = "{source.text}" }}.'
        raise ExpressionError(f"{error.reason} {advice}", error.column) from None


def _assign_type(definition: Definition, each: Declaration, context: FormulaBuilder) -> None:
    spec, checker = each.spec, TypeChecker(context.types)
    if isinstance(spec, ValueSpec) and spec.when and definition.present:
        with context.report.at(spec.when.at):
            checker.expect(definition.present, types.FLAG)
    with context.report.at(definition.at):
        if isinstance(spec, ValueSpec) and spec.type:
            checker.expect(definition.node, types.DICE)
            found = types.DICE
        else:
            found = checker.type(definition.node)
        check_flat(found)
        if found.item and isinstance(spec, ValueSpec) and not spec.hidden:
            raise InputError('This is a list. Show it with text = "{…}", or add hidden = true.')
        if isinstance(spec, ConditionSpec):
            checker.expect(definition.node, types.FLAG)
            if definition.switchable:
                switched: Node = Compare(">", Adjustment(each.key, "all", types.WHOLE), Constant(0))
                if unless := definition.unless:
                    checker.expect(unless.node, types.FLAG)
                    switched = Logic("and", (switched, Unary("not", unless.node)))
                definition.node = Logic("or", (definition.node, switched))
        elif found.numeric:
            placed = each.key in context.resolver.placed
            # What stands for another value has that one's effects, and none of its own.
            stands_in = each.key in context.names.picks
            refuses = stands_in or spec.hidden or bool(spec.effect and spec.effect.text == "false")
            definition.takes_effects = placed or not refuses
            definition.adds_effects = not (placed or refuses)
            if definition.adds_effects:
                definition.node = with_effects(definition.node, each.key, found)
                found = Type(found.kind, max(found.bits, types.STORED_BITS) + 1)
        definition.type, context.types[each.key] = found, found.guarded()


def _add_display(
    definition: Definition,
    spec: DisplayedSpec,
    stored: Mapping[str, Input],
    context: FormulaBuilder,
) -> None:
    definition.unit, definition.hidden, definition.signed = spec.unit, spec.hidden, spec.signed
    definition.listed = spec.listed and not spec.hidden and definition.stat in ("", definition.key)
    scope = Scope(stat=definition.stat or definition.key)
    if len(spec.notation) > _MOST_NOTATIONS:
        context.report.add(spec.at, f"A value has at most {_MOST_NOTATIONS} notations.")
    definition.notations = tuple(
        make_notation(each, definition.stat, stored, context) for each in spec.notation.values()
    )
    definition.shown = context.optional(spec.shown, None, scope)
    definition.shown_when = context.optional(spec.shown_when, types.FLAG, scope)
    if spec.effect and definition.takes_effects:
        amount = types.WHOLE if definition.type.kind == "whole" else types.NUMBER
        rule_scope = Scope(locals=frozenset(["amount"]))
        definition.effect_rule = context.formula(
            spec.effect, amount, rule_scope, {"amount": amount}, reads_sheet=False
        )

    def own_input(name: str, key: str) -> str:
        prefix = f"{definition.stat}."
        candidates = [prefix + fold(name), *([] if key == "typed" else [fold(name)])]
        if not (found := next((each for each in candidates if each in stored), "")):
            advice = did_you_mean(name, sorted(each.removeprefix(prefix) for each in stored))
            context.report.add(spec.at.child(key), f"There is no input called '{name}'.{advice}")
        return found

    if isinstance(spec, KindSpec):
        definition.written = context.optional(spec.written, None, scope)
        definition.typed = spec.typed and own_input(spec.typed, "typed")
        if definition.typed and not _source(spec):
            definition.adjusts = (definition.typed, 1)
    if isinstance(spec, ValueSpec) and spec.adjusts:
        direction = -1 if spec.adjusts.startswith("-") else 1
        definition.adjusts = (own_input(spec.adjusts.lstrip("-"), "adjusts"), direction)
        moved = context.types.get(definition.adjusts[0], types.WHOLE)
        if not (definition.type.numeric and moved.numeric):
            context.report.add(spec.at.child("adjusts"), "Only a number can adjust another.")
