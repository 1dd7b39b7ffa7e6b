"""Read a resolved formula, for one character, into a working."""

from collections.abc import Iterator, Sequence
from typing import Any

from statwright.language import resolved
from statwright.language.functions import FUNCTIONS
from statwright.language.operators import SUMS
from statwright.language.syntax import tree
from statwright.language.syntax.tree import Constant, Name, Node, Number
from statwright.rules.compile.definitions import Definition
from statwright.rules.model.inputs import title
from statwright.views.context import Context, Subject, entry_context
from statwright.views.plain import statements
from statwright.views.plain.statements import as_number, stated, verdict
from statwright.views.plain.working import (
    Term,
    Working,
    added,
    chosen,
    is_bare,
    listed,
    multiplied,
    negated,
    rounded,
)

_AFTERWORDS = {
    "floor": "rounded down",
    "ceil": "rounded up",
    "trunc": "rounded toward 0",
    "round": "rounded",
    "abs": "without its sign",
}
# A hidden value or a let is written out where it is used. Past these, it gets a line of its own.
_MOST_WRITTEN_OUT, _DEEPEST_WRITTEN_OUT, _LARGEST_WRITTEN_OUT = 30, 4, 60


class Reader:
    def __init__(self, subject: Subject) -> None:
        self._context = subject.context
        self._definitions = subject.context.state.program.definitions
        self._subject = subject.key if subject.on_sheet else ""
        self._written_out = self._depth = 0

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
            case tree.Label(operand=Name(key=key)) if ":" in key:
                effect = self._context.subject(key)
                return Term(value=effect.value, label=node.text, subject=effect, amount=True)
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
                return statements.compared(
                    self.read(node.left), node.operator, self.read(node.right)
                )
            case tree.Items():
                return statements.items([self.read(each) for each in node.items])
            case tree.Logic():
                return self._logic(node)
            case tree.If():
                return self._branch(node)
            case resolved.Given():
                there = self._context.value(node)
                return stated(there, f"{self._label(node.operand)} is {'' if there else 'not '}set")
            case tree.Call() if FUNCTIONS[node.function].reads_dice:
                read = [self._named(key) for key in resolved.keys_read(node)]
                return self._noted(node, f"{node.function} of ", read)
            case tree.Call():
                return self._function(node.function, node.arguments, node)
            case resolved.Apply():
                return self._function(node.name, node.arguments, node)
            case resolved.Ask():
                return self._noted(node, f"the chance of {title(node.check)}", [])
        return Term(value=self._context.value(node))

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
            origin=_origin(definition) if is_score and self._subject == stat.key else "",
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
            label = "Running total" if _runs(definition) else "Base"
            return Term(value=value, label=label, origin=_origin(definition))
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
        for share in self._context.shares(node):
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

    def _function(self, name: str, arguments: Sequence[Node], node: Node) -> Working:
        operands = [each for argument in arguments for each in self._spread(argument, name)]
        if name in ("sum", "count", "min", "max") and all(map(_is_number, operands)):
            numbers = [as_number(each) for each in operands]
            if name in ("min", "max"):
                return chosen(name, numbers, as_limit=any(map(self._reads_hidden, arguments)))
            if name == "sum" or all(each.value in (0, 1) for each in numbers):
                return added(("+", each) for each in numbers)
        if name in _AFTERWORDS:
            operand = as_number(operands[0])
            return rounded(operand, FUNCTIONS[name].apply(operand.value), _AFTERWORDS[name])
        if name in ("text", "signed"):
            return self._noted(node, "from ", [each for each in operands if not is_bare(each)])
        joint = "for" if name in self._context.state.program.names.tables else "of"
        unlabelled = [Term(value=o.value) if isinstance(o.value, str) else o for o in operands]
        return self._noted(node, f"{name.replace('_', ' ')} {joint} ", unlabelled)

    def _noted(self, node: Node, words: str, operands: Sequence[Working]) -> Working:
        value = self._context.value(node)
        note = (words, *listed(operands)) if operands or not words.endswith(" ") else ()
        if isinstance(value, bool):
            return statements.noted(value, note)
        return Term(value=value, note=note, setting=True)

    def _spread(self, argument: Node, function: str) -> list[Working]:
        """An argument, or one term for each entry where the argument runs over a list."""
        if not isinstance(argument, resolved.Each):
            return [self.read(argument)]
        state, body = self._context.state, _with_own_fields(argument.body)
        terms: list[Working] = []
        entries = state.frame.lists[argument.list]
        for fields, value in zip(entries, self._context.value(argument), strict=True):
            name, context = fields["name"], entry_context(state, argument.list, fields)
            subject = Subject(name, name, value, body, context) if function != "count" else None
            amount = bool(value) if function == "count" else value
            terms.append(Term(value=amount, label=name, subject=subject, amount=True))
        return terms

    def _reads_hidden(self, node: Node) -> bool:
        """Whether it is the rules' own bookkeeping, not a rival that a player would know of."""
        for each in tree.walk(node):
            if isinstance(each, Name) and self._definitions[each.key].hidden:
                return True
            if isinstance(each, resolved.Local) and each.name in self._context.lets:
                return True
        return False

    def _label(self, node: Node) -> str:
        match node:
            case Name(key=key) | resolved.Stored(key=key):
                return self._definitions[key].label
            case resolved.Local(name=name) | resolved.Part(selector=resolved.Local(name=name)):
                part = node.part if isinstance(node, resolved.Part) else ""
                return f"{self._context.labels.get(name) or title(name)} {part}".strip()
        return "It"


def _origin(stored: Definition) -> str:
    return "a running total" if _runs(stored) else "as given"


def _runs(stored: Definition) -> bool:
    return bool(stored.input and stored.input.play and stored.type.numeric)


def _is_number(working: Working) -> bool:
    return isinstance(working.value, Number)


def _with_own_fields(node: Node) -> Node:
    """The body of a sum over a list, as a formula of one entry."""
    if isinstance(node, resolved.Field):
        return resolved.Local(node.name)
    return tree.map_children(node, _with_own_fields)
