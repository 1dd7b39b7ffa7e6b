"""Functions in a working: roundings, limits, sums over lists, tables and texts."""

from collections.abc import Callable, Sequence

from statwright.language import resolved
from statwright.language.syntax import tree
from statwright.language.syntax.tree import Name, Node, Number
from statwright.rules.model.inputs import title
from statwright.views.explanation.context import Context, Subject, entry_context, entry_read
from statwright.views.explanation.plain import statements
from statwright.views.explanation.plain.working import (
    Term,
    Working,
    added,
    chosen,
    is_bare,
    listed,
    rounded,
)

_AFTERWORDS = {
    "floor": "rounded down",
    "ceil": "rounded up",
    "trunc": "rounded toward 0",
    "round": "rounded",
    "abs": "without its sign",
}
_GATHERING = ("sum", "count", "min", "max")


def read_call(
    node: tree.Call | resolved.Apply, context: Context, read: Callable[[Node], Working]
) -> Working:
    """A function with no words of its own gives its value, and a note of where it came from."""
    name = node.function if isinstance(node, tree.Call) else node.name
    if key := entry_read(node):
        return _of_an_entry(key, context, node)
    operands: list[Working] = []
    for each in node.arguments:
        if not isinstance(each, resolved.Each):
            operands.append(read(each))
        elif name in _GATHERING:
            operands += _entries(each, context, counted=name == "count")
    numbers = [statements.as_number(each) for each in operands]
    if name in _GATHERING and all(isinstance(each.value, Number) for each in numbers):
        if name in ("min", "max") and numbers:
            return chosen(name, numbers, as_limit=_reads_hidden(node, context))
        if name == "sum" or all(each.value in (0, 1) for each in numbers):
            return added(("+", each) for each in numbers)
    value = context.value(node)
    if name in _AFTERWORDS:
        return rounded(numbers[0], value, _AFTERWORDS[name])
    if name == "has":
        verb = "has" if value else "does not have"
        return statements.stated(value, f"{context.state.record.name} {verb} {operands[0].value}")
    if name in ("text", "signed"):
        return noted(value, "from ", [each for each in operands if not is_bare(each)])
    joint = "for" if name in context.state.program.names.tables else "of"
    unlabelled = [Term(value=o.value) if isinstance(o.value, str) else o for o in operands]
    return noted(value, f"{name.replace('_', ' ')} {joint} ", unlabelled)


def noted(value: object, words: str, operands: Sequence[Working]) -> Working:
    note = (words, *listed(operands)) if operands else ()
    if isinstance(value, bool):
        return statements.noted(value, note) if note else Term(value=value)
    return Term(value=value, note=note, setting=True)


def _of_an_entry(key: str, context: Context, node: Node) -> Working:
    label, value = title(key.partition(".")[2]), context.value(node)
    return (
        statements.switch(label, value) if type(value) is bool else Term(value=value, label=label)
    )


def _entries(each: resolved.Each, context: Context, *, counted: bool) -> list[Working]:
    """One term for each entry of the list."""
    state, body = context.state, _with_own_fields(each.body)
    terms: list[Working] = []
    for fields, value in zip(state.frame.lists[each.list], context.value(each), strict=True):
        name = fields["name"]
        subject = Subject(name, name, value, body, entry_context(state, each.list, fields))
        if counted:
            terms.append(Term(value=bool(value), label=name))
        else:
            terms.append(Term(value=value, label=name, subject=subject, amount=True))
    return terms


def _with_own_fields(node: Node) -> Node:
    """The body of a sum over a list, as a formula of one entry."""
    if isinstance(node, resolved.Field):
        return resolved.Local(node.name)
    if isinstance(node, resolved.Each):
        return node
    return tree.map_children(node, _with_own_fields)


def _reads_hidden(node: Node, context: Context) -> bool:
    """Whether it is the rules' own bookkeeping, not a choice that a player would know of."""
    definitions = context.state.program.definitions
    return any(
        (isinstance(each, Name) and definitions[each.key].hidden)
        or (isinstance(each, resolved.Local) and each.name in context.lets)
        for each in tree.walk(node)
    )
