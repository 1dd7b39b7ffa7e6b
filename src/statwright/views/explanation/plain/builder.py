"""Turn a resolved formula into a working, with one character's numbers in it."""

from collections.abc import Iterator
from typing import Any

from statwright.language import resolved
from statwright.language.functions import FUNCTIONS
from statwright.language.nesting import stack_safe
from statwright.language.operators import SUMS
from statwright.language.syntax import tree
from statwright.language.syntax.tree import Constant, Name, Node
from statwright.rules.compile.definitions import Definition
from statwright.rules.model.inputs import title
from statwright.views.explanation.context import ExplainedValue, FormulaContext, asks_if_held
from statwright.views.explanation.plain import statements
from statwright.views.explanation.plain.calls import read_call
from statwright.views.explanation.plain.statements import as_number, with_reason_text, with_reasons
from statwright.views.explanation.plain.working import (
    Term,
    Working,
    make_negation,
    make_product,
    make_sum,
)

RUNNING_TOTAL, _GIVEN = "Running total", "as given"
# A hidden value or a let is inlined where it is used. Past these limits, it gets a line of its own.
_MOST_INLINED, _DEEPEST_INLINED, _LARGEST_INLINED = 30, 4, 60


class WorkingBuilder:
    def __init__(self, subject: ExplainedValue) -> None:
        self._context = subject.context
        self._definitions = subject.context.state.program.definitions
        self._subject = subject.key if subject.on_sheet else ""
        self._inlined = self._depth = 0

    @stack_safe
    def read(self, node: Node) -> Working:
        match node:
            case Constant():
                return Term(value=node.value)
            case Name():
                return self._read_name(node.key)
            case resolved.Part():
                picked = self._read_name(node.keys[self._context.value(node.selector)])
                is_chosen = type(node.selector) is Name
                return picked.add_reasons(self.read(node.selector).because) if is_chosen else picked
            case resolved.Stored():
                return self._read_stored(self._definitions[node.key])
            case resolved.Local():
                return self._read_local(node.name)
            case resolved.Adjustment():
                return make_sum(("+", each) for each in self._adjustment_terms(node))
            case tree.Label(operand=Name(key=key)) if self._context.is_effect(key):
                return self._read_effect(key)
            case tree.Label() | resolved.Apply(name=""):
                return self.read(tree.children(node)[0])
            case tree.Chain():
                return self._read_chain(node)
            case tree.Unary(operator="-"):
                return make_negation(self._read_number(node.operand))
            case tree.Unary():
                operand = self.read(node.operand)
                return with_reasons(not operand.value, operand.because)
            case tree.Compare():
                return self._read_comparison(node)
            case tree.Items():
                return statements.list_phrase([self.read(each) for each in node.items])
            case tree.Logic("and", [switch, _]) if self._context.is_effect_switch(switch):
                # A condition's `unless` is worth a mention only where it has kept an effect off.
                cause = self.read(switch)
                barred = cause.value and not self._context.value(node)
                return with_reason_text(False, "no effect can bring it on") if barred else cause
            case tree.Logic(_, [named, held]) if asks_if_held(node):
                return self.read(held if self._context.value(named) else named)
            case tree.Logic():
                return self._read_logic(node)
            case tree.If():
                return self._read_if(node)
            case resolved.Given(resolved.Part(selector, "")):
                label = self._definitions[self._context.value(selector)].label
                return statements.has(self._context.value(node), self._context.state, label)
            case resolved.Given():
                there = self._context.value(node)
                return with_reason_text(
                    there, f"{self._input_label(node.operand)} is {'' if there else 'not '}set"
                )
            case tree.Call() if FUNCTIONS[node.function].reads_dice:
                return self._value_with_sources(node, f"{node.function} of ")
            case tree.Call() | resolved.Apply():
                return read_call(node, self._context, self.read)
            case resolved.Ask():
                note = (f"the chance of {title(node.check)}",)
                return Term(value=self._context.value(node), note=note)
        return self._value_with_sources(node, "from ")

    def _value_with_sources(self, node: Node, words: str) -> Working:
        """For a node that has no wording: its value, and a note of the values that it reads."""
        keys = [key for key in resolved.keys_read(node) if key in self._context.state.values]
        sources = list(map(self._read_name, keys))
        return statements.value_with_note(self._context.value(node), words, sources)

    def _read_number(self, node: Node) -> Working:
        return as_number(self.read(node))

    def _read_name(self, key: str) -> Working:
        definition, value = self._definitions[key], self._context.state.values[key]
        if definition.hidden and not definition.input and self._can_inline(definition.node):
            return self._inline(FormulaContext(self._context.state), definition.node)
        return self._named_term(definition, value)

    def _named_term(self, definition: Definition, value: Any) -> Working:
        state, label = self._context.state, definition.label
        stat = self._definitions.get(definition.stat, definition)
        if isinstance(value, bool):
            return statements.flag_statement(definition, value, state.record.name, stat.label)
        is_score = stat.typed == definition.key
        if is_score and state.values.get(stat.key) != value:
            label = f"{label} {definition.part_label}"
        return Term(
            value=value,
            label=label,
            subject=self._context.explain_key(definition.key),
            stat=definition.stat,
            # A stat's raw score goes by the stat's name, except in that stat's own line.
            part="" if is_score and self._subject != stat.key else definition.part_label,
            origin=_GIVEN if is_score and self._subject == stat.key else "",
            setting=definition.input is not None and not is_score,
        )

    def _read_stored(self, definition: Definition) -> Working:
        state = self._context.state
        value = state.frame.stored[definition.key]
        if definition.role == "condition":
            if value or isinstance(definition.node, resolved.Stored):
                return with_reason_text(
                    value, "it set in earlier, and lasts" if value else "nothing has set it"
                )
            return Term(value=False)
        if definition.key == self._subject:
            if self._context.explain_key(definition.key).is_running_total:
                return Term(value=value, label=RUNNING_TOTAL, origin="a running total")
            return Term(value=value, label="Base", origin=_GIVEN)
        if isinstance(value, bool):
            return statements.on_or_off(definition.label, value)
        if value != state.values[definition.key]:
            return Term(value=value, label=f"{definition.label} before effects")
        return self._named_term(definition, value)

    def _read_local(self, name: str) -> Working:
        context = self._context
        value = context.params[name]
        if name in context.lets and self._can_inline(context.lets[name]):
            return self._inline(context, context.lets[name])
        label = context.labels.get(name) or title(name)
        if isinstance(value, bool):
            return statements.on_or_off(label, value)
        subject = context.explain_local(name)
        return Term(value=value, label=label, subject=subject, setting=not subject)

    def _can_inline(self, node: Node) -> bool:
        if self._inlined >= _MOST_INLINED or self._depth >= _DEEPEST_INLINED:
            return False
        return sum(1 for _ in tree.walk(node)) <= _LARGEST_INLINED

    def _inline(self, context: FormulaContext, node: Node) -> Working:
        outer, self._context = self._context, context
        self._inlined += 1
        self._depth += 1
        working = self.read(node)
        self._depth -= 1
        self._context = outer
        return working

    def _adjustment_terms(self, node: resolved.Adjustment) -> Iterator[Term]:
        for name, amount, printed in self._context.adjustment_parts(node):
            if amount and printed:
                yield Term(value=amount, note=(name,), amount=True)
            elif amount:
                yield Term(value=amount, label=name, amount=True)

    def _read_chain(self, node: tree.Chain) -> Working:
        first = self._read_number(node.first)
        if node.rest and node.rest[0][0] in SUMS:
            return make_sum(
                [("+", first), *((sign, self._read_number(each)) for sign, each in node.rest)]
            )
        for operator, operand in node.rest:
            first = make_product(first, operator, self._read_number(operand))
        return first

    def _read_logic(self, node: tree.Logic) -> Working:
        """Its reasons are the one operand that settles it, or else all of them."""
        settles = node.operator == "or"
        reasons: list[Working] = []
        for operand in map(self.read, node.operands):
            if operand.value == settles:
                return with_reasons(settles, operand.because)
            reasons += operand.because
        return with_reasons(not settles, reasons)

    def _read_if(self, node: tree.If) -> Working:
        """The `else` branch is given no reasons, unless it is a bare constant."""
        taken, tried = self._context.taken_branch(node)
        result, (last, held) = self.read(taken), tried[-1]
        if held and (result.is_constant or not isinstance(last, resolved.Given)):
            return result.add_reasons(self.read(last).because)
        if not held and result.is_constant:
            return result.add_reasons(why for each, _ in tried for why in self.read(each).because)
        return result

    def _read_effect(self, key: str) -> Working:
        effect = self._context.explain_key(key)
        if not effect.value:
            return Term(value=0)
        return Term(value=effect.value, label=effect.label, subject=effect, amount=True)

    def _read_comparison(self, node: tree.Compare) -> Working:
        holds, left = self._context.value(node), self.read(node.left)
        if self._context.is_effect_switch(node):
            causes = [each.label for each in left.walk() if isinstance(each, Term) and each.value]
            reason = f"of {' and '.join(causes)}"
            return with_reason_text(True, reason) if holds else Term(value=False)
        return statements.comparison(left, node.operator, self.read(node.right), holds)

    def _input_label(self, node: Node) -> str:
        match node:
            case Name(key=key) | resolved.Stored(key=key):
                return self._definitions[key].label
            case resolved.Local(name=name) | resolved.Part(selector=resolved.Local(name=name)):
                part = node.part if isinstance(node, resolved.Part) else ""
                return f"{self._context.labels.get(name) or title(name)} {part}".strip()
            case resolved.Part(selector=Name() as selector):
                return f"{self._definitions[self._context.value(selector)].label} {node.part}"
        return "It"
