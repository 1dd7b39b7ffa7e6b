"""Read a resolved formula, for one character, into a working."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from statwright.language import resolved
from statwright.language.functions import FUNCTIONS
from statwright.language.nesting import any_depth
from statwright.language.operators import SUMS
from statwright.language.syntax import tree
from statwright.language.syntax.tree import Constant, Name, Node
from statwright.rules.compile.definitions import Definition
from statwright.rules.model.inputs import title
from statwright.views.explanation.context import Context, Subject
from statwright.views.explanation.plain import statements
from statwright.views.explanation.plain.calls import noted, read_call
from statwright.views.explanation.plain.statements import as_number, stated, verdict
from statwright.views.explanation.plain.working import (
    Term,
    Working,
    added,
    is_bare,
    multiplied,
    negated,
    within,
)

RUNNING_TOTAL, _GIVEN = "Running total", "as given"
# A hidden value or a let is written out where it is used. Past these, it gets a line of its own.
_MOST_WRITTEN_OUT, _DEEPEST_WRITTEN_OUT, _LARGEST_WRITTEN_OUT = 30, 4, 60


class Reader:
    def __init__(self, subject: Subject) -> None:
        self._context = subject.context
        self._definitions = subject.context.state.program.definitions
        self._subject = subject.key if subject.on_sheet else ""
        self._written_out = self._depth = 0

    @any_depth
    def read(self, node: Node) -> Working:
        match node:
            case Constant():
                return Term(value=node.value)
            case Name():
                return self._named(node.key)
            case resolved.Part():
                return self._named(node.keys[self._context.value(node.selector)])
            case resolved.Stored():
                return self._stored(self._definitions[node.key])
            case resolved.Local():
                return self._local(node.name)
            case resolved.Adjustment():
                return added(("+", each) for each in self._shares(node))
            case tree.Label(operand=Name(key=key)) if self._context.is_effect(key):
                return self._effect(key)
            case tree.Label() | resolved.Apply(name=""):
                return self.read(tree.children(node)[0])
            case tree.Chain():
                return self._chain(node)
            case tree.Unary(operator="-"):
                return negated(self._number(node.operand))
            case tree.Unary():
                operand = self.read(node.operand)
                return verdict(not operand.value, operand.because)
            case tree.Compare():
                return self._compare(node)
            case tree.Items():
                return statements.items([self.read(each) for each in node.items])
            case tree.Logic("and", [switch, _]) if self._context.is_switch(switch):
                # A condition's `unless` is worth a mention only where it has kept an effect off.
                cause = self.read(switch)
                barred = cause.value and not self._context.value(node)
                return stated(False, "no effect can bring it on") if barred else cause
            case tree.Logic():
                return self._logic(node)
            case tree.If():
                return self._branch(node)
            case resolved.Given():
                there = self._context.value(node)
                return stated(there, f"{self._label(node.operand)} is {'' if there else 'not '}set")
            case tree.Call() if FUNCTIONS[node.function].reads_dice:
                return self._whole(node, f"{node.function} of ")
            case tree.Call() | resolved.Apply():
                return read_call(node, self._context, self.read)
            case resolved.Ask():
                note = (f"the chance of {title(node.check)}",)
                return Term(value=self._context.value(node), note=note)
        return self._whole(node, "from ")

    def _whole(self, node: Node, words: str) -> Working:
        """What has no words of its own gives its value, and a note of what it read."""
        keys = [key for key in resolved.keys_read(node) if key in self._context.state.values]
        return noted(self._context.value(node), words, list(map(self._named, keys)))

    def _number(self, node: Node) -> Working:
        return as_number(self.read(node))

    def _named(self, key: str) -> Working:
        definition, value = self._definitions[key], self._context.state.values[key]
        if definition.hidden and not definition.input and self._may_write_out(definition.node):
            return self._write_out(Context(self._context.state), definition.node)
        return self._term(definition, value)

    def _term(self, definition: Definition, value: Any) -> Working:
        state, label = self._context.state, definition.label
        stat = self._definitions.get(definition.stat, definition)
        if isinstance(value, bool):
            return statements.flag(definition, value, state.record.name, stat.label)
        is_score = stat.typed == definition.key
        if is_score and state.values.get(stat.key) != value:
            label = f"{label} {definition.part_label}"
        return Term(
            value=value,
            label=label,
            subject=self._context.subject(definition.key),
            stat=definition.stat,
            # To all but the stat itself, the part that holds its bare number is the stat.
            part="" if is_score and self._subject != stat.key else definition.part_label,
            origin=_GIVEN if is_score and self._subject == stat.key else "",
            setting=definition.input is not None and not is_score,
        )

    def _stored(self, definition: Definition) -> Working:
        state = self._context.state
        value = state.frame.stored[definition.key]
        if definition.role == "condition":
            if value or isinstance(definition.node, resolved.Stored):
                return stated(
                    value, "it set in earlier, and lasts" if value else "nothing has set it"
                )
            return Term(value=False)
        if definition.key == self._subject:
            if self._context.subject(definition.key).is_running_total:
                return Term(value=value, label=RUNNING_TOTAL, origin="a running total")
            return Term(value=value, label="Base", origin=_GIVEN)
        if isinstance(value, bool):
            return statements.switch(definition.label, value)
        if value != state.values[definition.key]:
            return Term(value=value, label=f"{definition.label} before effects")
        return self._term(definition, value)

    def _local(self, name: str) -> Working:
        context = self._context
        value = context.params[name]
        if name in context.lets and self._may_write_out(context.lets[name]):
            return self._write_out(context, context.lets[name])
        label = context.labels.get(name) or title(name)
        if isinstance(value, bool):
            return statements.switch(label, value)
        subject = context.local(name)
        return Term(value=value, label=label, subject=subject, setting=not subject)

    def _may_write_out(self, node: Node) -> bool:
        if self._written_out >= _MOST_WRITTEN_OUT or self._depth >= _DEEPEST_WRITTEN_OUT:
            return False
        return sum(1 for _ in tree.walk(node)) <= _LARGEST_WRITTEN_OUT

    def _write_out(self, context: Context, node: Node) -> Working:
        outer, self._context = self._context, context
        self._written_out += 1
        self._depth += 1
        working = self.read(node)
        self._depth -= 1
        self._context = outer
        return working

    def _shares(self, node: resolved.Adjustment) -> Iterator[Term]:
        for share in filter(attrgetter("amount"), self._context.shares(node)):
            if share.printed:
                yield Term(value=share.amount, note=(share.name,), amount=True)
            else:
                yield Term(value=share.amount, label=share.name, amount=True)

    def _chain(self, node: tree.Chain) -> Working:
        first = self._number(node.first)
        if node.rest and node.rest[0][0] in SUMS:
            return added([("+", first), *((sign, self._number(each)) for sign, each in node.rest)])
        for operator, operand in node.rest:
            first = multiplied(first, operator, self._number(operand))
        return first

    def _logic(self, node: tree.Logic) -> Working:
        """Its reasons are the one operand that settles it, or else all of them."""
        settles = node.operator == "or"
        reasons: list[Working] = []
        for operand in map(self.read, node.operands):
            if operand.value == settles:
                return verdict(settles, operand.because)
            reasons += operand.because
        return verdict(not settles, reasons)

    def _branch(self, node: tree.If) -> Working:
        """The usual case needs no reason, unless a reason is all that there is to say."""
        passed_over, held, taken = self._context.branch(node)
        result = self.read(taken)
        if held is not None and (is_bare(result) or not isinstance(held, resolved.Given)):
            return result.given(self.read(held).because)
        if held is None and is_bare(result):
            return result.given(why for each in passed_over for why in self.read(each).because)
        return result

    def _effect(self, key: str) -> Working:
        effect = self._context.subject(key)
        if not effect.value:
            return Term(value=0)
        return Term(value=effect.value, label=effect.label, subject=effect, amount=True)

    def _compare(self, node: tree.Compare) -> Working:
        holds, left = self._context.value(node), self.read(node.left)
        if self._context.is_switch(node):
            causes = [each.label for each in within(left) if isinstance(each, Term) and each.value]
            return stated(True, f"of {' and '.join(causes)}") if holds else Term(value=False)
        return statements.compared(left, node.operator, self.read(node.right), holds)

    def _label(self, node: Node) -> str:
        match node:
            case Name(key=key) | resolved.Stored(key=key):
                return self._definitions[key].label
            case resolved.Local(name=name) | resolved.Part(selector=resolved.Local(name=name)):
                part = node.part if isinstance(node, resolved.Part) else ""
                return f"{self._context.labels.get(name) or title(name)} {part}".strip()
        return "It"
