"""What a formula can have wrong, though its types fit."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TypeGuard

from msgspec import structs

from statwright.dice.pool import fixed_pool
from statwright.errors import ExpressionError, InputError, StatwrightError, UnknownNameError
from statwright.language.checker import TypeChecker
from statwright.language.functions.signature import function_of
from statwright.language.likely_mistakes import check_is_a_test
from statwright.language.resolved import Apply, Ask, Each, Given, Local
from statwright.language.syntax.tree import (
    Call,
    Chain,
    Compare,
    Constant,
    Dice,
    If,
    Items,
    Logic,
    Node,
    Value,
    children,
    walk,
)
from statwright.language.types import Type
from statwright.rules.compile.formulas.entry_reads import entry_key
from statwright.rules.model.contents import find_instances
from statwright.rules.model.inputs import Input
from statwright.rules.rules import Rules

# What a parameter of each kind can be given. It reads a text as if that were typed.
_TAKES = {
    "whole": ("whole", "text", "dice"),
    "number": ("number", "whole", "text", "dice"),
    "flag": ("flag", "whole", "text"),
    "text": ("text", "whole", "number", "flag", "dice"),
    "dice": ("dice", "whole", "text"),
    "entry": ("entry", "text"),
}


def lint_formula(tree: Node, rules: Rules) -> None:
    for node in walk(tree):
        match node:
            case Dice():
                _lint_dice(node)
            case Call(arguments=arguments):
                for each, wanted in zip(
                    arguments, function_of(node).wants(len(arguments)), strict=True
                ):
                    if wanted == "test" and _is_literal(each):
                        check_is_a_test(each, TypeChecker({}).type)
            case Chain(rest=rest):
                for operator, term in rest:
                    if operator in ("/", "//", "%") and _is_literal(term) and not term.value:
                        raise ExpressionError("This divides by zero.", term.column)
            case Apply(name=name, arguments=[Each(list=owner), other]):
                if name == "has" and type(other) is Constant:
                    require_catalogue_item(rules, owner, str(other.value))
                elif name.startswith(f"{owner}."):
                    require_catalogue_item(rules, owner, name.removeprefix(f"{owner}."))
            case Apply(arguments=arguments) if arguments and all(map(_is_literal, arguments)):
                node.function(*(each.value for each in find_instances(arguments, Constant)))
            case Compare(left=Constant(value=str(own), column=0), right=right):
                # The left is the key or the label of a value.
                labels = rules.names.labels
                known = [*(labels if own in labels else labels.values())]
                for each in right.items if type(right) is Items else [right]:
                    if _is_literal(each) and each.value not in known:
                        raise UnknownNameError.among("value", str(each.value), known)


def _is_literal(node: Node) -> TypeGuard[Constant]:
    return type(node) is Constant and node.column > 0


def _lint_dice(dice: Dice) -> None:
    pool = fixed_pool(structs.replace(dice, count=Constant(1)))
    # After its first modifier, a die may be worth more than any face.
    if not (pool and pool.steps and dice.modifiers[0].selector):
        return
    if not (first := pool.steps[0]).selected(pool.faces):
        reason = f"No face of these dice is one that '{first.kind}' applies to."
        raise ExpressionError(reason, dice.modifiers[0].column)


def require_catalogue_item(rules: Rules, owner: str, name: str) -> None:
    """Refuse a name that no item of a closed list has."""
    catalogue = rules.lists[owner].catalogue
    labels = [*map(catalogue.label, catalogue)] if rules.lists[owner].closed else [name]
    if entry_key(name) not in map(entry_key, labels):
        raise UnknownNameError.among(f"item in {owner}", name, labels)


def branch_results(node: Node) -> list[Node]:
    """The result of each branch of an `if`, or else the node itself."""
    if type(node) is not If:
        return [node]
    ends = [*(result for _, result in node.branches), node.otherwise]
    return [each for end in ends for each in branch_results(end)]


def lint_argument(param: Input, node: Node, found: Type | None, rules: Rules) -> None:
    """Refuse a formula whose result the parameter, field or input could not take."""
    wanted, written = param.type.kind, [*filter(_is_literal, branch_results(node))]
    if wanted in _TAKES and len(written) == len(branch_results(node)):
        # Each is tried below, which tells more than its type does.
        found = None
    kinds = ("text", wanted) if param.choices else _TAKES.get(wanted, (wanted,))
    if found and found.kind not in kinds:
        takes = f"one of {', '.join(param.choices)}" if param.choices else param.type
        gives = "may give a fraction" if found.kind == "number" else f"gives {found}"
        raise ExpressionError(f"'{param.key}' takes {takes}, and this {gives}.", node.column)
    for each in written if wanted != "entry" else ():
        try:
            param.read(each.value)
        except InputError as error:
            if not (param.type.numeric and _is_a_formula(each.value, rules)):
                raise ExpressionError(str(error), each.column) from None


def _is_a_formula(value: Value, rules: Rules) -> bool:
    with suppress(StatwrightError):
        return isinstance(value, str) and bool(rules.program.formula(value, rolls=True))
    return False


def always_read(node: Node) -> Iterator[Local]:
    """The parameters and lets that it cannot be worked out without."""
    parts = children(node)
    if type(node) is Local:
        yield node
    elif type(node) is Given:
        return
    elif type(node) in (If, Logic):
        parts = parts[:1]
    elif type(node) is Ask:
        # One that is only passed on stays left out.
        parts = [each for each in parts if type(each) is not Local]
    for part in parts:
        yield from always_read(part)
