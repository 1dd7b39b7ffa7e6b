"""Tree to text that parses back to the same meaning."""

from collections.abc import Callable
from fractions import Fraction

from statwright import limits
from statwright.errors import StatwrightError
from statwright.language.nesting import stack_safe
from statwright.language.resolved import Apply
from statwright.language.syntax.dice_notation import FUDGE_FACES
from statwright.language.syntax.parser import (
    ATOM,
    COMPARE,
    IF,
    INFIX,
    NOT,
    OR,
    PRODUCT,
    SIGN,
    SUM,
    Precedence,
)
from statwright.language.syntax.patterns import regex
from statwright.language.syntax.scanner import Scanner
from statwright.language.syntax.tree import (
    ROW_OF,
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
    Name,
    Node,
    Unary,
    Value,
    Where,
    children,
    row_rolled,
)

_NOT_IN_LABELS = str.maketrans("[]", "()")
_WHERE = IF - 1
_DIGITS = regex(r"[0-9]+")


def show(node: Node, after_dice: Callable[[Node], str] | None = None) -> str:
    """The expression as text. `after_dice` gives a note to put after what throws dice."""
    return _Printer(after_dice).text(node, _WHERE)


def show_name(key: str) -> str:
    """The name, in backticks if it would not be read as a name without them."""
    scanner = Scanner(key)
    try:
        if scanner.kind == "name" and scanner.token == key == scanner.name_key():
            return key
    except StatwrightError:
        pass
    return "`" + key.replace("`", "``") + "`"


class _Printer:
    def __init__(self, after_dice: Callable[[Node], str] | None) -> None:
        self.after_dice = after_dice

    @stack_safe
    def text(self, node: Node, loosest: int = IF) -> str:
        """Bracketed if it binds more loosely than `loosest`."""
        level: int = ATOM
        match node:
            case Constant(value):
                text, level = _show_constant(value)
            case Name(key) | Bound(key):
                text = show_name(key)
            case Dice():
                text = self._show_dice(node) + (self.after_dice(node) if self.after_dice else "")
            case Chain(first, rest):
                level = INFIX[rest[0][0]] if rest else ATOM
                text = self.text(first, level)
                for operator, operand in rest:
                    text += f" {operator} {self.text(operand, level + 1)}"
            case Label(operand, label):
                # `-1 [str]` labels the 1, which is worth the same and reads better.
                text = self.text(operand, SIGN if isinstance(operand, Constant) else ATOM)
                text += f" [{' '.join(label.translate(_NOT_IN_LABELS).split())}]"
            case Unary("not", Compare("in", left, right)):
                text, level = f"{self.text(left, SUM)} not in {self.text(right, SUM)}", COMPARE
            case Unary("not", operand):
                text, level = f"not {self.text(operand, NOT)}", NOT
            case Unary(_, operand):
                text, level = f"-{self.text(operand, SIGN)}", SIGN
            case Compare(operator, left, right):
                text, level = f"{self.text(left, SUM)} {operator} {self.text(right, SUM)}", COMPARE
            case Logic(operator, operands):
                level = INFIX[operator]
                text = f" {operator} ".join([self.text(each, level) for each in operands])
            case If(branches, otherwise):
                text, level = "", IF
                for condition, result in branches:
                    text += f"if {self.text(condition, OR)} then {self.text(result, OR)} else "
                text += self.text(otherwise)
            case Call(function, arguments, keywords):
                parts = [self.text(each) for each in arguments]
                parts += [f"{show_name(key)}={self.text(each)}" for key, each in keywords]
                name = "`d`" if function == "d" else show_name(function)
                text = f"{name}({', '.join(parts)})"
                text += self.after_dice(node) if self.after_dice else ""
            case Apply(name=function, arguments=arguments):
                text = self.text(Call(function, arguments))
            case Where(body, [(name, _)]) if row := row_rolled(node):
                if type(row) is Constant:
                    row = Label(Name(name.removeprefix(ROW_OF)), f"row {row.value}")
                text = self.text(row) + self._dice_in_row(body)
            case Where(body, rolls):
                named = ", ".join([f"{show_name(name)} = {self.text(it)}" for name, it in rolls])
                text, level = f"{self.text(body)} where {named}", _WHERE
            case Items(items):
                text = _show_tuple([self.text(each) for each in items])
            case _:
                raise TypeError(f"{type(node).__name__} has no written form")
        return f"({text})" if level < loosest else text

    def _dice_in_row(self, rows: Node) -> str:
        """A table's rows are left out, but for the dice that were rolled in them."""
        rolled, pending = [], [rows] if self.after_dice else []
        while pending:
            if not (type(node := pending.pop()) in (Dice, Label) or row_rolled(node)):
                pending += reversed(children(node))
            # Where the dice were typed, only the row that they chose is left.
            elif (text := self.text(node)) != show(node) or type(rows) is not If:
                rolled.append(text)
        return f" [{', '.join(rolled)}]" if rolled else ""

    def _show_dice(self, dice: Dice) -> str:
        text = self._show_amount(dice.count) + "d"
        if isinstance(dice.sides, Node):
            text += self._show_amount(dice.sides)
        else:
            text += "F" if dice.sides == FUDGE_FACES else f"{{{','.join(map(str, dice.sides))}}}"
        previous = ""
        for modifier in dice.modifiers:
            written = self._show_modifier(modifier)
            if previous == "!" and written.startswith("!"):
                text = text[:-1] + "x"  # Two in a row would be read as `!!`.
            text, previous = text + written, written
        return text

    def _show_modifier(self, modifier: Modifier) -> str:
        if selector := modifier.selector:
            sign = "" if selector.operator == "==" else selector.operator
            return modifier.kind + sign + self._show_amount(selector.face)
        return modifier.kind + (self._show_amount(modifier.amount) if modifier.amount else "")

    def _show_amount(self, node: Node) -> str:
        text = self.text(node, _WHERE)
        return text if _DIGITS.fullmatch(text) else f"({text})"


def _show_constant(value: Value) -> tuple[str, Precedence]:
    if isinstance(value, bool):
        return str(value).lower(), ATOM
    if isinstance(value, str):
        quote = '"' if "'" in value else "'"
        return quote + value.replace(quote, quote * 2) + quote, ATOM
    if isinstance(value, tuple):
        return _show_tuple([_show_constant(each)[0] for each in value]), ATOM
    text = str(value) if value.denominator == 1 else _show_decimal(Fraction(value))
    return (text, SIGN if value < 0 else ATOM) if text else (str(value), PRODUCT)


def _show_decimal(number: Fraction) -> str:
    """The exact decimal, if there is one short enough to be read back."""
    whole, part = divmod(abs(number), 1)
    places = limits.STORED_DIGITS - len(str(whole))
    if places < 1 or (digits := part * 10**places).denominator != 1:
        return ""
    return f"{'-' * (number < 0)}{whole}.{int(digits):0{places}}".rstrip("0")


def _show_tuple(items: list[str]) -> str:
    return f"({', '.join(items)}{',' * (len(items) == 1)})"
