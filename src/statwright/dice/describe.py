"""Says how an expression is read, in words."""

from collections.abc import Callable

from statwright.dice.expression import Expression, parse_and_check, with_source_text
from statwright.errors import ExpressionError
from statwright.language.functions import FUNCTIONS
from statwright.language.nesting import stack_safe
from statwright.language.resolved import Apply
from statwright.language.syntax.dice_notation import FUDGE_FACES
from statwright.language.syntax.printer import show
from statwright.language.syntax.tree import (
    ROW_OF,
    THIS,
    Bound,
    Call,
    Chain,
    Compare,
    Constant,
    Dice,
    If,
    Items,
    Label,
    Logic,
    Modifier,
    Node,
    Unary,
    Where,
    row_rolled,
)

_OPERATORS = {
    "+": "{} plus {}",
    "-": "{} minus {}",
    "*": "{} times {}",
    "/": "{} divided by {}",
    "//": "{} divided by {} and rounded down",
    "%": "{} modulo {}",
    "==": "{} is exactly {}",
    "!=": "{} is not {}",
    "<": "{} is less than {}",
    "<=": "{} is at most {}",
    ">": "{} is more than {}",
    ">=": "{} is at least {}",
    "in": "{} is one of {}",
}
_MODIFIERS = {
    "kh": "keeping the highest {}",
    "kl": "keeping the lowest {}",
    "dh": "dropping the highest {}",
    "dl": "dropping the lowest {}",
    "ro": "rerolling {} once",
    "rr": "rerolling {} until clear",
    "!": "exploding into a further die on {}",
    "!!": "rolling again and adding to the same die on {}",
    "min": "raising each die to at least {}",
    "max": "capping each die at {}",
    "cs": "counting each {} as a success",
}
_SELECTORS = {"==": "{}", "<=": "{} or less", ">=": "{} or more"}


def describe(expression: Expression) -> str:
    """For `4d6kh3`: "4 dice of 6 sides, keeping the highest 3"."""
    try:
        tree, _ = parse_and_check(expression)
    except ExpressionError as error:
        raise with_source_text(error, expression) from None
    return "whether " * is_comparison(tree) + _describe_node(tree, whole=True)


def is_comparison(node: Node) -> bool:
    """Whether the expression asks a question, so that its total is 1 for yes and 0 for no."""
    match node:
        case Label(operand) | Where(operand):
            return is_comparison(operand)
        case Compare() | Logic() | Unary("not") | Constant(bool()):
            return True
        case Call(function):
            return FUNCTIONS[function].gives == "flag"
        case If(branches, otherwise):
            return all(map(is_comparison, [otherwise, *(result for _, result in branches)]))
    return False


@stack_safe
def _describe_node(node: Node, whole: bool = False) -> str:
    """A part of a larger expression is bracketed, unless it is too simple to be misread."""
    match node:
        case Label(operand, label):
            return f"{_describe_node(operand)} [{label}]"
        case Items(items):
            return f"({', '.join(map(_describe_node, items))})"
        case Dice(modifiers=()):
            return _describe_dice(node)
        case Dice():
            text = f"{_describe_dice(node)}, {describe_modifiers(node, _describe_node)}"
        case Chain(first, rest):
            text = _describe_node(first)
            for operator, operand in rest:
                text = _OPERATORS[operator].format(text, _describe_node(operand))
        case Compare(operator, left, right):
            text = _OPERATORS[operator].format(_describe_node(left), _describe_node(right))
        case Unary(operator, operand):
            text = f"{'minus' if operator == '-' else 'not'} {_describe_node(operand)}"
        case Logic(operator, operands):
            text = f" {operator} ".join(map(_describe_node, operands))
        case If(branches, otherwise):
            cases = [
                f"{_describe_node(result)} if {_describe_node(test, True)}"
                for test, result in branches
            ]
            text = ", otherwise ".join([*cases, _describe_node(otherwise)])
        case Call(function, arguments):
            wanted = FUNCTIONS[function].wants(len(arguments))
            parts = [*map(_describe_node, arguments, [kind == "test" for kind in wanted])]
            text = FUNCTIONS[function].describe_call(function, parts)
        case Apply(name=name, arguments=arguments):
            text = f"{name} of {' and '.join(map(_describe_node, arguments))}"
        case Where(_, [(name, _)]) if row := row_rolled(node):
            chosen_by = row.arguments[0] if type(row) is Apply else row
            text = f"the row of {name.removeprefix(ROW_OF)} for {_describe_node(chosen_by)}"
        case Where(body, rolls):
            named = [f"{name} is one roll of {_describe_node(roll, True)}" for name, roll in rolls]
            text = f"{_describe_node(body, True)}, where {', and '.join(named)}"
        case Bound(name) if name == THIS:
            return "the die"
        case _:
            return show(node)
    return text if whole else f"({text})"


def _describe_dice(dice: Dice) -> str:
    count = _describe_node(dice.count)
    noun = "die" if count == "1" else "dice"
    if isinstance(dice.count, Dice) and not dice.count.modifiers:
        count = f"({count})"
    if isinstance(dice.sides, Node):
        return f"{count} {noun} of {_describe_node(dice.sides)} sides"
    if dice.sides == FUDGE_FACES:
        return f"{count} Fudge {noun}"
    return f"{count} {noun} with the faces {{{', '.join(map(str, dice.sides))}}}"


def describe_modifiers(dice: Dice, word: Callable[[Node], str]) -> str:
    """`word` gives the words for a face or an amount."""
    return ", then ".join(_describe_modifier(each, word) for each in dice.modifiers)


def _describe_modifier(modifier: Modifier, word: Callable[[Node], str]) -> str:
    if selector := modifier.selector:
        detail = _SELECTORS[selector.operator].format(word(selector.face))
    else:
        detail = word(modifier.amount) if modifier.amount else "the highest face"
    return _MODIFIERS[modifier.kind].format(detail)
