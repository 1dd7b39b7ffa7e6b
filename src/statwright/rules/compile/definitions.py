"""Turn declarations into typed definitions, in the order in which they can be worked out."""

from collections.abc import Callable, Mapping
from graphlib import CycleError, TopologicalSorter

from statwright.errors import ExpressionError, InputError, did_you_mean
from statwright.language import types
from statwright.language.checker import TypeChecker
from statwright.language.resolved import Adjustment, Given, Stored, keys_read
from statwright.language.scalar.compiler import Formula, SheetValue
from statwright.language.syntax.tree import Chain, Compare, Constant, Logic, Name, Node, Unary
from statwright.language.types import Type
from statwright.language.values import fold
from statwright.rules.compile.declarations import Declaration, make_input
from statwright.rules.compile.formulas.formula_builder import FormulaBuilder, check_flat
from statwright.rules.compile.formulas.resolver import Scope
from statwright.rules.compile.notation import Notation, make_notation
from statwright.rules.load.mistakes import MistakeLog, under
from statwright.rules.load.spec import (
    ConditionSpec,
    DisplayedSpec,
    InputSpec,
    KindSpec,
    Place,
    SourceText,
    ValueSpec,
)
from statwright.rules.model.inputs import Input

_LACKS_WHEN = (
    "This lacks its 'when'. Add when = \"…\", or when = false if only an effect switches it on."
)

_MOST_NOTATIONS = 10
IMMUNE = "They are immune."


class Definition(SheetValue, kw_only=True):
    """One value on the sheet."""

    short: str
    # Its formula as the ruleset wrote it.
    source: str = ""
    at: Place = Place()
    about: str = ""
    # What a condition means for the character.
    text: str = ""
    # That text, where it has {formulas} in it.
    told: Formula | None = None
    # While this holds, no effect can switch the condition on.
    unless: Formula | None = None
    reason: str = ""
    stat: str = ""
    part_label: str = ""
    unit: str = ""
    hidden: bool = False
    # Whether the sheet shows it even if the layout does not mention it.
    listed: bool = False
    signed: bool = False
    # How it is stored, if it is: an input, or whether a lasting condition has been set off.
    input: Input | None = None
    # The input that a bare number typed for this value sets.
    typed: str = ""
    # The input that moves when this value is set, and in which direction.
    adjusts: tuple[str, int] | None = None
    notations: tuple[Notation, ...] = ()
    shown: Formula | None = None
    shown_when: Formula | None = None
    written: Formula | None = None
    takes_effects: bool = False
    # Whether effects are simply added at the end, rather than placed by a formula.
    adds_effects: bool = False
    effect_rule: Formula | None = None

    @property
    def is_effect(self) -> bool:
        """Whether it is the amount of a formula effect, which has no name but the effect's."""
        return self.role == "effect"

    @property
    def switchable(self) -> bool:
        """Whether it is a condition that an effect can switch on."""
        return self.role == "condition" and not self.input

    @property
    def typed_key(self) -> str:
        """The key that holds its bare number: its `typed` input, or else itself."""
        return self.typed or self.key

    @property
    def is_typed(self) -> bool:
        """Whether its bare name sets an input. Any other value is derived."""
        return bool(self.moved_key or self.notations)

    @property
    def is_settable(self) -> bool:
        """Whether play can make it a given amount, by moving one input."""
        return bool(self.input or self.adjusts)

    @property
    def moved_key(self) -> str:
        """The input that a bare value typed for it moves, if there is one."""
        return self.key if self.input else self.typed or (self.adjusts[0] if self.adjusts else "")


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
            told = trial.text(SourceText(each.spec.text), Scope(stat=each.stat))
            definitions[key].told = told if trial.report.clean else None
    return definitions


def dependency_order(
    graph: Mapping[str, list[str]], on_loop: Callable[[list[str]], None]
) -> list[str]:
    """The keys, each after those that it reads. Members of loops are reported and left out."""
    remaining = dict(graph)
    while True:
        try:
            return [key for key in TopologicalSorter(remaining).static_order() if key in remaining]
        except CycleError as error:
            loop = error.args[1][::-1]
            on_loop(loop)
            for key in loop:
                remaining.pop(key, None)


def with_effects(node: Node, key: str, result: Type) -> Node:
    total = Adjustment(key, "net", types.WHOLE if result.kind == "whole" else types.NUMBER)
    return Chain(node, (("+", total),))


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
    guards: list[Node] = []
    if definition.input and each.key in context.names.optional:
        guards.append(Given(definition.node))
    elif context.names.needs_score(each.stat) and each.stat in context.names.stat_inputs:
        guards.append(Given(definitions[context.names.stat_inputs[each.stat][0]].node))
    elif (
        not definition.input
        and each.stat in context.names.present_by_formula
        and each.key != each.stat
    ):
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
            is_text = isinstance(spec, ValueSpec) and not spec.formula
            node = (
                context.resolver.read(source, scope, template=True)
                if is_text
                else _formula(source, scope, context)
            )
            definition.node = Logic("or", (definition.node, node)) if definition.input else node
        elif isinstance(spec, KindSpec) and spec.typed:
            definition.node = Name(f"{each.key}.{fold(spec.typed)}")
        elif not definition.input:
            if isinstance(spec, ConditionSpec):
                context.report.add_missing(spec.at, _LACKS_WHEN)
            else:
                context.needed(spec, "formula", "")
            return False
        definition.reads = keys_read(Logic("and", (*guards, definition.node)))
        return True
    return False


def _formula(source: SourceText, scope: Scope, context: FormulaBuilder) -> Node:
    try:
        return context.resolver.read(source, scope)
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
            refuses = spec.hidden or bool(spec.effect and spec.effect.text == "false")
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
            context.report.add(under(spec.at, key), f"There is no input called '{name}'.{advice}")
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
            context.report.add(under(spec.at, "adjusts"), "Only a number can adjust another.")
