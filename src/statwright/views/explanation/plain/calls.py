"""Functions in a working: roundings, limits, sums over lists, tables and texts."""

from collections.abc import Callable

from statwright.language import resolved
from statwright.language.syntax import tree
from statwright.language.syntax.tree import Name, Node, Number
from statwright.rules.model.inputs import title
from statwright.views.explanation.context import (
    ExplainedValue,
    FormulaContext,
    entry_context,
    entry_reference,
)
from statwright.views.explanation.plain import statements
from statwright.views.explanation.plain.working import (
    Term,
    Working,
    make_min_or_max,
    make_rounding,
    make_sum,
)

ROUNDING_WORDS = {
    "floor": "rounded down",
    "ceil": "rounded up",
    "trunc": "rounded toward 0",
    "round": "rounded",
    "abs": "without its sign",
}
_AGGREGATES = ("sum", "count", "min", "max")


def read_call(
    node: tree.Call | resolved.Apply, context: FormulaContext, read: Callable[[Node], Working]
) -> Working:
    """A function with no words of its own gives its value, and a note of where it came from."""
    name = node.function if isinstance(node, tree.Call) else node.name
    if key := entry_reference(node):
        label, value = title(key.partition(".")[2]), context.value(node)
        if node.arguments[2:]:
            label = f"{context.value(node.arguments[2])} {label.lower()}"
        if isinstance(value, bool):
            return statements.on_or_off(label, value)
        return Term(value=value, label=label)
    operands: list[Working] = []
    for each in node.arguments:
        if not isinstance(each, resolved.Each):
            operands.append(read(each))
        elif name in _AGGREGATES:
            operands += _entry_terms(each, context, counted=name == "count")
    numbers = [statements.as_number(each) for each in operands]
    if name in _AGGREGATES and all(isinstance(each.value, Number) for each in numbers):
        if name in ("min", "max") and numbers:
            return make_min_or_max(
                name, numbers, as_limit=_reads_value_off_the_sheet(node, context)
            )
        if name == "sum" or all(each.value in (0, 1) for each in numbers):
            return make_sum(("+", each) for each in numbers)
    value = context.value(node)
    if name in ROUNDING_WORDS:
        return make_rounding(numbers[0], value, ROUNDING_WORDS[name])
    if name == "has":
        return statements.has(value, context.state, operands[0].value)
    if name in ("text", "signed"):
        return statements.value_with_note(
            value, "from ", [each for each in operands if not each.is_constant]
        )
    joint = "for" if name in context.state.program.names.tables else "of"
    unlabelled = [Term(value=o.value) if isinstance(o.value, str) else o for o in operands]
    return statements.value_with_note(value, f"{name.replace('_', ' ')} {joint} ", unlabelled)


def _entry_terms(each: resolved.Each, context: FormulaContext, *, counted: bool) -> list[Working]:
    """One term for each entry of the list."""
    state, body = context.state, _fields_as_locals(each.body)
    terms: list[Working] = []
    for fields, value in zip(state.frame.lists[each.list], context.value(each), strict=True):
        name = fields["name"]
        subject = ExplainedValue(name, name, value, body, entry_context(state, each.list, fields))
        if counted:
            terms.append(Term(value=bool(value), label=name))
        else:
            terms.append(Term(value=value, label=name, subject=subject, amount=True))
    return terms


def _fields_as_locals(node: Node) -> Node:
    """The body of a sum over a list, as a formula of one entry."""
    if isinstance(node, resolved.Field):
        return resolved.Local(node.name)
    if isinstance(node, resolved.Each):
        return node
    return tree.map_children(node, _fields_as_locals)


def _reads_value_off_the_sheet(node: Node, context: FormulaContext) -> bool:
    """Whether it reads a hidden value or a let, which a player would not know of."""
    definitions = context.state.program.definitions
    return any(
        (isinstance(each, Name) and definitions[each.key].hidden)
        or (isinstance(each, resolved.Local) and each.name in context.lets)
        for each in tree.walk(node)
    )
