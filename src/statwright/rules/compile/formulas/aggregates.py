"""Resolve `sum`, `count`, `min` and `max`, which may go over a tag or a list."""

from statwright.errors import ExpressionError
from statwright.language import resolved
from statwright.language.functions import FUNCTIONS
from statwright.language.syntax import tree
from statwright.language.syntax.sums import is_per_die_formula, is_pool_reference
from statwright.language.syntax.tree import Call, Constant, Name, Node
from statwright.rules.compile.formulas import functions
from statwright.rules.compile.formulas.resolver import Resolver, Scope


def aggregate(resolver: Resolver, node: Call, scope: Scope) -> Node:
    name, column, arguments = node.function, node.column, node.arguments
    items = None
    if len(arguments) == 2 and (name in ("sum", "count") or _reads_member(resolver, *arguments)):
        items = _expand_collection(resolver, arguments[0], arguments[1], name, scope)
    if items is None:
        items = []
        for argument in arguments:
            items += _expand_collection(resolver, argument, None, name, scope) or [
                resolver.resolve(argument, scope)
            ]
    if not items:
        raise ExpressionError(f"{name}(…) needs something to work on.", column)
    if len(items) == 1 or any(isinstance(item, resolved.Each) for item in items):
        return functions.aggregate_at_run_time(name, items, column)
    if FUNCTIONS[name].prefers:
        return Call(name, tuple(items), column=column)
    if name == "count":
        items = [tree.Compare("!=", item, Constant(0), column=column) for item in items]
    return tree.Chain(items[0], tuple(("+", item) for item in items[1:]), column=column)


def aggregates_dice(resolver: Resolver, node: Call, scope: Scope) -> bool:
    """Tells `count(3d6, this > 4)` from a count over a list or tag, and from `sum(1d6, 2)`."""
    if len(node.arguments) not in (1, 2):
        return False
    first, last = tree.unlabelled(node.arguments[0]), node.arguments[-1]
    is_look_up = type(first) is Call and first.function in resolver.names.tables
    if is_pool_reference(first) and not is_look_up:
        return True
    is_count = node.function == "count" and type(first) is tree.Dice
    if is_count or len(node.arguments) == 1 or (type(last) is Constant and last.value is True):
        return type(first) is tree.Dice
    # In a stat's own formula `this` is the stat, unless dice are plainly meant.
    may_be_dice = type(first) is tree.Dice or not (
        scope.stat or _is_collection(resolver, first, scope)
    )
    return is_per_die_formula(last) and may_be_dice


def _reads_member(resolver: Resolver, source: Node, body: Node) -> bool:
    """Tells `max(attribute, this * 2)` from the larger of a tag's members and a number."""
    if not isinstance(source, Name):
        return False
    read = {each.key.partition(".")[0] for each in tree.walk(body) if type(each) is Name}
    if shape := resolver.names.lists.get(source.key):
        return any(each in shape.fields or each in shape.values for each in read)
    return source.key in resolver.names.tags and "this" in read - resolver.names.labels.keys()


def _is_collection(resolver: Resolver, source: Node, scope: Scope) -> bool:
    if not isinstance(source, Name) or source.key in resolver.names.labels:
        return False
    head = source.key.partition(".")[0]
    if head in scope.locals or f"{scope.stat}.{head}" in resolver.names.labels:
        return False
    return head in resolver.names.lists or head in resolver.names.tags


def _expand_collection(
    resolver: Resolver, source: Node, body: Node | None, function: str, scope: Scope
) -> list[Node] | None:
    """The items of a list or tag that `source` names, or None if it names neither."""
    if not (isinstance(source, Name) and _is_collection(resolver, source, scope)):
        return None
    head, _, part = source.key.partition(".")
    if part:
        body = Name(part if head in resolver.names.lists else f"this.{part}", column=source.column)
    elif body is None:
        # Conditions are counted only while they hold.
        of_conditions = resolver.names.conditions.issuperset(resolver.names.tags.get(head, [""]))
        counts_all = function == "count" and not of_conditions
        body = Constant(True) if counts_all else Name("this", column=source.column)
    if head in resolver.names.lists:
        if scope.inside_each:
            raise ExpressionError("One list cannot be summed inside another.", source.column)
        inner = scope.within(entry=head, inside_each=True, outer=scope.entry)
        item = resolver.resolve(body, inner)
        field = type(item) is resolved.Field and resolver.names.lists[head].fields[item.name]
        if function == "sum" and field and field.optional and field.type.numeric:
            # An entry that leaves it out adds nothing.
            item = tree.If(((resolved.Given(item), item),), Constant(0))
        return [resolved.Each(head, item, column=source.column)]
    items = []
    for member in resolver.names.tags[head]:
        item = resolver.resolve(body, scope.within(stat=member, inside_pool=False))
        if member in resolver.names.optional:
            if FUNCTIONS[function].prefers:
                reason = f"'{member}' is optional, so {function}(…) must name the others."
                raise ExpressionError(reason, source.column)
            number = tree.Chain(Constant(0), (("+", item),), column=source.column)
            item = tree.If(((resolved.Given(Name(member)), number),), Constant(0))
        items.append(item)
    return items
