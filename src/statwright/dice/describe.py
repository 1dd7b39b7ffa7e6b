"""Says how an expression is read, in words."""

from statwright.dice.expression import Expression, located, read
from statwright.errors import ExpressionError
from statwright.language.functions import FUNCTIONS
from statwright.language.nesting import any_depth
from statwright.language.resolved import Apply
from statwright.language.syntax.dice_notation import FUDGE_FACES
from statwright.language.syntax.printer import show
from statwright.language.syntax.tree import (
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
        tree, _ = read(expression)
    except ExpressionError as error:
        raise located(error, expression) from None
    return "whether " * is_comparison(tree) + _words(tree, whole=True)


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


@any_depth
def _words(node: Node, whole: bool = False) -> str:
    """A part of a larger expression is bracketed, unless it is too simple to be misread."""
    match node:
        case Label(operand, label):
            return f"{_words(operand)} [{label}]"
        case Items(items):
            return f"({', '.join(map(_words, items))})"
        case Dice(modifiers=()):
            return _dice(node)
        case Dice(modifiers=modifiers):
            text = f"{_dice(node)}, {', then '.join(map(_modifier, modifiers))}"
        case Chain(first, rest):
            text = _words(first)
            for operator, operand in rest:
                text = _OPERATORS[operator].format(text, _words(operand))
        case Compare(operator, left, right):
            text = _OPERATORS[operator].format(_words(left), _words(right))
        case Unary(operator, operand):
            text = f"{'minus' if operator == '-' else 'not'} {_words(operand)}"
        case Logic(operator, operands):
            text = f" {operator} ".join(map(_words, operands))
        case If(branches, otherwise):
            cases = [f"{_words(result)} if {_words(test, True)}" for test, result in branches]
            text = ", otherwise ".join([*cases, _words(otherwise)])
        case Call(function, arguments):
            wanted = FUNCTIONS[function].wants(len(arguments))
            parts = [*map(_words, arguments, [kind == "test" for kind in wanted])]
            text = FUNCTIONS[function].worded(function, parts)
        case Apply(name=name, arguments=arguments):
            text = f"{name} of {' and '.join(map(_words, arguments))}"
        case Where(body, rolls):
            named = [f"{name} is one roll of {_words(roll, True)}" for name, roll in rolls]
            text = f"{_words(body, True)}, where {', and '.join(named)}"
        case Bound(name) if name == THIS:
            return "the die"
        case _:
            return show(node)
    return text if whole else f"({text})"


def _dice(dice: Dice) -> str:
    count = _words(dice.count)
    noun = "die" if count == "1" else "dice"
    if isinstance(dice.count, Dice) and not dice.count.modifiers:
        count = f"({count})"
    if isinstance(dice.sides, Node):
        return f"{count} {noun} of {_words(dice.sides)} sides"
    if dice.sides == FUDGE_FACES:
        return f"{count} Fudge {noun}"
    return f"{count} {noun} with the faces {{{', '.join(map(str, dice.sides))}}}"


def _modifier(modifier: Modifier) -> str:
    if selector := modifier.selector:
        detail = _SELECTORS[selector.operator].format(_words(selector.face))
    else:
        detail = _words(modifier.amount) if modifier.amount else "the highest face"
    return _MODIFIERS[modifier.kind].format(detail)
