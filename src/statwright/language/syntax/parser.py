"""Text to tree, by precedence climbing."""

from collections.abc import Set
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache

from statwright import limits
from statwright.errors import LimitError
from statwright.language.functions import FUNCTIONS
from statwright.language.nesting import stack_safe
from statwright.language.operators import COMPARISONS, PRODUCTS, SUMS
from statwright.language.syntax import advice
from statwright.language.syntax.dice_notation import DiceParser
from statwright.language.syntax.patterns import regex
from statwright.language.syntax.scanner import INFIX_WORDS, KEYWORDS, SPACE, Scanner, read_number
from statwright.language.syntax.simple import (
    parse_simple_arguments,
    parse_simple_dice,
    parse_simple_formula,
    parse_simple_roll,
)
from statwright.language.syntax.sums import is_per_die_formula, rewrite_sums
from statwright.language.syntax.tree import (
    THIS,
    Bound,
    Call,
    Chain,
    Compare,
    Constant,
    If,
    Items,
    Label,
    Logic,
    Name,
    Node,
    Unary,
    Where,
    bind_names,
)


class Precedence(IntEnum):
    """Loosest first."""

    IF, OR, AND, NOT, COMPARE, SUM, PRODUCT, SIGN, ATOM = range(9)


IF, OR, AND, NOT, COMPARE, SUM, PRODUCT, SIGN, ATOM = Precedence
INFIX = {
    "or": OR,
    "and": AND,
    **dict.fromkeys([*COMPARISONS, "=", "not"], COMPARE),
    **dict.fromkeys(SUMS, SUM),
    **dict.fromkeys(PRODUCTS, PRODUCT),
}
_NAMES = (KEYWORDS - {"true", "false"}) | {"name"}
_EQUALS = regex(rf"{SPACE}=(?!=)")
_NAMED = regex(r"\b([a-z]\w*+) ?=(?!=)")
_NO_NAMES: Set[str] = frozenset()
_OPERANDS = {"name", "number", "dice", "text", "(", "true", "false"}


def parse_uncached(text: str, is_typed: bool = False) -> Node:
    """The tree of an expression. Raises `ExpressionError` or `LimitError`.

    Text that a user has just typed (`is_typed`) is parsed more strictly, since they can correct it.
    """
    if simple := parse_simple_roll(text):
        return simple
    if len(text) > limits.EXPRESSION_LENGTH:
        raise LimitError(
            f"The expression is past the limit of {limits.EXPRESSION_LENGTH:,} characters."
        )
    # Knowing the names of the rolls from the start saves going through the tree again.
    guess = {*_NAMED.findall(text.partition(" where ")[2])} if " where " in text else _NO_NAMES
    return _parse_whole(text, is_typed, guess)


def _parse_whole(text: str, is_typed: bool, guess: Set[str]) -> Node:
    parser = _Parser(text, 0, is_typed)
    parser.allows_this, parser.may_add_by_sum, parser.named = False, False, guess
    tree = parser.expression()
    rolls = _NO_NAMES
    if parser.kind != "end" and parser.at_where():
        tree = parser.where(tree, _NO_NAMES)
        rolls = dict(tree.rolls).keys()
    if guess and not guess <= rolls:
        return _parse_whole(text, is_typed, _NO_NAMES)
    if parser.kind != "end":
        raise parser.error(advice.unexpected_token_message(parser))
    return rewrite_sums(tree) if parser.may_add_by_sum else tree


parse = lru_cache(maxsize=4096)(parse_uncached)


class _Parser(Scanner):
    """Depth counts brackets, and each repeat of something that nests without them."""

    __slots__ = ("allows_this", "may_add_by_sum", "named")
    allows_this: bool
    may_add_by_sum: bool
    # Names that are taken as mentions of rolls as soon as they are read.
    named: Set[str]

    def at_where(self) -> bool:
        """It is a keyword only after a whole operand, where no name could stand."""
        return self.kind == "name" and self.token.lower() == "where"

    def where(self, body: Node, outside: Set[str]) -> Where:
        """`outside` has the names that its first roll may mention."""
        rolls: dict[str, Node] = {}
        in_body = self.named
        while not rolls or self.kind == ",":
            self.advance()
            start, name = self.start, self.name_key() if self.kind == "name" else ""
            if name:
                self.advance()
            if self.kind != "=" or not name or "." in name or name == THIS:
                raise self.error(advice.NAMING_A_ROLL, start)
            if len(rolls) == limits.NAMED_ROLLS:
                raise LimitError(f"A 'where' is past the limit of {limits.NAMED_ROLLS} names.")
            if name in rolls:
                raise self.error(f"'{name}' is named twice.", start)
            self.advance()
            self.named = outside | rolls.keys() if rolls else outside
            rolls[name] = self.expression()
        if self.at_where():
            raise self.error("Write 'where' once, with a comma between the rolls that it names.")
        self.named = in_body
        body = bind_names(body, rolls.keys() - in_body)
        return Where(body, tuple(rolls.items()), column=body.column)

    def expression(self, loosest: Precedence = IF) -> Node:
        """The longest expression whose operators all bind at least as tightly as `loosest`."""
        column = self.start + 1
        if self.kind in ("if", "not") and self._operand_follows():
            if loosest > (IF if self.kind == "if" else NOT):
                raise self.error(f"Put brackets around this '{self.kind}' and what it governs.")
            if self.kind == "if":
                return self._parse_if()
            self.advance()
            left: Node = Unary("not", self._parse_nested(NOT, "not"), column=column)
        elif self.kind in SUMS:
            left = self._parse_signed()
        else:
            left = self._parse_atom()
            if self.kind == "label":
                left = self._parse_labels(left, column)

        while (level := INFIX.get(self.kind)) and level >= loosest:
            if level is COMPARE:
                left = self._parse_comparison(left, column)
                continue
            tighter, rest = _TIGHTER[level], []
            while INFIX.get(operator := self.kind) is level:
                self.advance()
                rest.append((operator, self.expression(tighter)))
            if level > COMPARE:
                left = Chain(left, tuple(rest), column=column)
            else:
                operands = (left, *[operand for _, operand in rest])
                left = Logic("or" if level is OR else "and", operands, column=column)
        return left

    def _parse_nested(self, loosest: Precedence, *deepening: str) -> Node:
        """An expression that counts as a level down if it starts with one of those tokens."""
        if self.kind not in deepening:
            return self.expression(loosest)
        self.descend()
        inner = self.expression(loosest)
        self.depth -= 1
        return inner

    def _operand_follows(self) -> bool:
        """Tells the keywords `if` and `not` from values of those names."""
        following = self.peek()
        if following.kind in SUMS:
            return following.start > self.end and following.peek().start == following.end
        if following.kind in INFIX_WORDS:
            return following.peek().kind not in _OPERANDS
        return following.kind in _OPERANDS or following.kind in ("if", "not")

    def _expect(self, kind: str) -> None:
        if self.kind != kind:
            raise self.error(advice.unexpected_token_message(self, f"'{kind}'"))

    def _parse_if(self) -> If:
        column, branches = self.start + 1, []
        while self.kind == "if" and self._operand_follows():
            self.advance()
            condition = self._parse_nested(IF, "if")
            if self.kind != "then" and isinstance(condition, Items):
                raise self.error("Write a choice as: if A then B else C.", column - 1)
            self._expect("then")
            self.advance()
            branches.append((condition, self._parse_nested(IF, "if")))
            self._expect("else")
            self.advance()
        return If(tuple(branches), self.expression(), column=column)

    def _parse_comparison(self, left: Node, column: int) -> Node:
        negated = self.kind == "not"
        if negated:
            self.advance()
            self._expect("in")
        operator = "==" if self.kind == "=" else self.kind
        self.advance()
        if operator == "==" and self.kind in ("<", ">"):
            raise self.error(f"Write '{self.kind}=', with the '=' last.")
        comparison = Compare(operator, left, self.expression(SUM), column=column)
        if INFIX.get(self.kind) is COMPARE:
            raise self.error(
                "Comparisons do not chain. Write a < b and b < c or, so that dice are rolled"
                " only once, 2d6 in (7, 8, 9)."
            )
        return Unary("not", comparison, column=column) if negated else comparison

    def _parse_signed(self) -> Node:
        sign, column = self.kind, self.start + 1
        self.advance()
        operand = self._parse_nested(SIGN, *SUMS)
        if sign == "+":
            return operand
        match operand:
            case Constant(int() | Fraction() as number) if not isinstance(number, bool):
                return Constant(-number, column=column)
        return Unary("-", operand, column=column)

    def _parse_labels(self, operand: Node, column: int) -> Node:
        depth = self.depth
        while self.kind == "label":
            if isinstance(operand, Label):
                self.descend()
            operand = Label(operand, self.token[1:-1].strip(), column=column)
            self.advance()
        self.depth = depth
        return operand

    def _parse_atom(self) -> Node:
        kind, token, start = self.kind, self.token, self.start
        column = start + 1
        if kind in _NAMES:
            key = self.name_key()
            self.advance()
            if self.kind == "(":
                return self._parse_simple_call(key, column) or self._parse_call(key, column)
            is_bound = self.allows_this if key == THIS else key in self.named
            return (Bound if is_bound else Name)(key, column=column)
        is_count = kind == "number" and self.text.startswith(("d", "D"), self.end)
        if (is_count or kind == "dice") and (term := parse_simple_dice(self.text, start)):
            self.resume(term[1])
            return term[0]
        if kind == "dice":
            return DiceParser(self, start, self._parse_brackets).read(
                Constant(1, column=column), start
            )
        if kind == "number":
            atom: Node = Constant(read_number(token), column=column)
        elif kind == "(":
            atom = self._parse_brackets()
        elif kind == "text":
            atom = Constant(token[1:-1].replace(token[0] * 2, token[0]), column=column)
        elif kind in ("true", "false"):
            atom = Constant(kind == "true", column=column)
        else:
            raise self.error(advice.missing_operand_message(self))
        if is_count or (kind == "(" and self.text.startswith(("d", "D"), self.end)):
            return DiceParser(self, start, self._parse_brackets).read(atom, self.end)
        self.advance()
        return atom

    @stack_safe
    def _parse_brackets(self) -> Node:
        """Stops on the `)`, since dice notation may go on right after it."""
        column, items, is_list = self.start + 1, [], False
        self.descend()
        self.advance()
        while self.kind != ")":
            items.append(self.expression())
            if not is_list and self.at_where():
                items = [self.where(items[0], self.named)]
            is_list |= self._skip_comma()
        self.depth -= 1
        return Items(tuple(items), column=column) if is_list or not items else items[0]

    def _parse_simple_call(self, function: str, column: int) -> Call | None:
        if function not in FUNCTIONS or self.depth == limits.EXPRESSION_DEPTH:
            return None
        takes_formula = FUNCTIONS[function].is_per_die(1)
        if not (simple := parse_simple_arguments(self.text, self.end, self.named, takes_formula)):
            return None
        self.resume(simple[1])
        return Call(function, simple[0], column=column)

    @stack_safe
    def _parse_call(self, function: str, column: int) -> Call:
        arguments: list[Node] = []
        keywords: dict[str, Node] = {}
        known = FUNCTIONS.get(function)
        self.descend()
        self.advance()
        while self.kind != ")":
            is_per_die = known and known.is_per_die(len(arguments)) and not keywords
            if is_per_die and (simple := parse_simple_formula(self.text, self.start)):
                arguments.append(simple[0])
                self.resume(simple[1])
            elif self.kind in _NAMES and (equals := _EQUALS.match(self.text, self.end)):
                key = self.name_key()
                if key in keywords:
                    raise self.error(f"'{key}' is given twice.")
                self.resume(equals.end())
                keywords[key] = self.expression()
            elif keywords and self.kind != "end":
                raise self.error("Arguments without a name go before those with one.")
            elif is_per_die:
                outside, self.allows_this = self.allows_this, True
                arguments.append(self.expression())
                self.allows_this = outside
            else:
                arguments.append(self.expression())
            self._skip_comma()
        self.depth -= 1
        self.advance()
        if function == "sum" and not (len(arguments) == 2 and is_per_die_formula(arguments[1])):
            self.may_add_by_sum = True
        return Call(function, tuple(arguments), tuple(keywords.items()), column=column)

    def _skip_comma(self) -> bool:
        """Passes the comma after an item in brackets, unless the item is the last."""
        if self.kind == ",":
            self.advance()
            return True
        if self.kind != ")":
            self._expect(")")
        return False


_TIGHTER = {OR: AND, AND: NOT, SUM: PRODUCT, PRODUCT: SIGN}
