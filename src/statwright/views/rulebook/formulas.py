"""A formula in words: as an amount, or as a statement that is true or false."""

import re
from typing import Any, NamedTuple

from statwright.dice.describe import describe_modifiers
from statwright.language.nesting import stack_safe
from statwright.language.syntax import tree
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import Call, Chain, Constant, If, Name, Node
from statwright.language.values import show_value
from statwright.rules.compile.formulas.functions import RULESET_FUNCTIONS
from statwright.rules.compile.formulas.resolver import PLACEHOLDER
from statwright.rules.load.spec import SourceText
from statwright.rules.model.inputs import title
from statwright.views.explanation.plain.statements import RELATIONS
from statwright.views.explanation.plain.working import Precedence
from statwright.views.rulebook import calls
from statwright.views.rulebook.model import Item, emphasis, listed, sentences
from statwright.views.rulebook.simplify import Simplifier
from statwright.views.rulebook.terms import BookScope, Term, spaced

_A_ROLL = "a roll of "
_SIGNS = {"+": "+", "-": "−", "*": "×", "/": "÷", "//": "÷", "%": "÷"}
_AROUND = {"//": "{}, rounded down", "%": "the remainder of {}"}
_DICE = re.compile(r"[+-]?\d*d\d+[\dd+ -]*")
# A longer choice between cases is set out as a list.
_LONGEST_INLINE_CHOICE, _DEEPEST_LIST = 110, 2


class _Phrase(NamedTuple):
    text: str
    precedence: Precedence = Precedence.WHOLE


def constant(value: Any) -> str:
    if isinstance(value, tuple | list):
        return listed(map(constant, value))
    if isinstance(value, str) and not _DICE.fullmatch(value):
        return f"“{value.replace('_', ' ')}”" if value else "blank"
    return show_value(value).replace("-", "−")


def to_roll(dice: str) -> str:
    return f"{'make' if dice.startswith(_A_ROLL) else 'roll'} {dice}"


class Words:
    def __init__(self, scope: BookScope, *, ordinary: bool = False) -> None:
        self.scope, self.rules, self._ordinary = scope, scope.rules, ordinary

    def within(self, **changes: object) -> "Words":
        return Words(self.scope.within(**changes), ordinary=self._ordinary)

    def knowing(self, terms: dict[str, Term]) -> "Words":
        return self.within(locals={**self.scope.locals, **terms})

    def read(self, source: SourceText | Node) -> Node:
        if isinstance(source, Node):
            return source
        return Simplifier(self.scope, ordinary=self._ordinary)(parse(source.text))

    def amount(self, source: SourceText | Node, loosest: Precedence = Precedence.WORDS) -> str:
        """In brackets, if it binds more loosely than `loosest`."""
        text, precedence = self._phrase(self.read(source))
        return f"({text})" if precedence < loosest else text

    def item(self, lead: str, source: SourceText | Node, after: str = "", depth: int = 0) -> Item:
        """`lead`, the amount, and the sentences `after`. A long choice becomes a list."""
        node = self.read(source)
        text = self.amount(node)
        is_brief = len(text) <= _LONGEST_INLINE_CHOICE or depth == _DEEPEST_LIST
        if type(node) is not If or is_brief or self.is_flag(node):
            return Item(sentences(f"{lead} {text}", after))
        cases = [self.item(when, then, depth=depth + 1) for when, then in self._cases(node)]
        cases += [Item(after)] * bool(after)
        return Item(sentences(f"{lead} the first of these that fits:"), tuple(cases))

    def flag_item(
        self, name: str, source: SourceText | Node, lead: str = "", depth: int = 0
    ) -> Item:
        """When `name` applies. A choice between cases becomes a list."""
        if type(node := self.read(source)) is not If or depth == _DEEPEST_LIST:
            test = self.statement(node)
            text = f"{test} applies" if type(node) is Constant else f"applies if {test}"
            return Item(sentences(f"{lead} {name} {text}"))
        cases = [self.flag_item("it", then, when, depth + 1) for when, then in self._cases(node)]
        text = f"{lead} {name} applies or not, by the first of these that fits:"
        return Item(sentences(text), tuple(cases))

    def _cases(self, node: If) -> list[tuple[str, Node]]:
        cases = [(f"if {self.statement(test)}:", then) for test, then in node.branches]
        return [*cases, ("otherwise:", node.otherwise)]

    def template(self, source: SourceText) -> str:
        """A text with {formulas}, each of which is worded in square brackets."""
        return PLACEHOLDER.sub(lambda hole: f"[{self.amount(SourceText(hole[1]))}]", source.text)

    @stack_safe
    def is_flag(self, node: Node) -> bool:
        match node:
            case tree.Compare() | tree.Logic() | tree.Unary("not") | Constant(bool()):
                return True
            case Name(key):
                return bool(self.scope.term(key).denial)
            case Call(name) if name not in self.rules.names.tables:
                known = RULESET_FUNCTIONS.get(name)
                return known.gives == "flag" if known else name in calls.QUESTIONS
            case If(branches, otherwise):
                return all(map(self.is_flag, [otherwise, *(then for _, then in branches)]))
        return False

    @stack_safe
    def statement(self, source: SourceText | Node, holds: bool = True, inner: bool = False) -> str:
        """That it is true, or that it is not. An `inner` one is bracketed if it has parts."""
        match node := self.read(source):
            case Constant(value):
                return "always" if bool(value) == holds else "never"
            case tree.Unary("not", operand):
                return self.statement(operand, not holds, inner)
            case tree.Logic(_, [only]):
                return self.statement(only, holds, inner)
            case tree.Logic(operator, operands):
                joint = " and " if (operator == "and") == holds else " or "
                parts = [self.statement(each, holds, True) for each in operands]
                text = ("," * any(map(_has_joint, parts)) + joint).join(parts)
            case tree.Compare(
                "==" | ">" as operator, Call("count", [Name(), _]) as counted, Constant(0)
            ) if text := calls.any_of(counted, self, (operator == ">") == holds):
                pass
            case tree.Compare(operator, left, right):
                subject = self.amount(left, Precedence.SUM)
                if type(right) is tree.Items and operator == "in":
                    choices = [self._compared(left, each) for each in right.items]
                    first, joint = ("either", "or") if holds else ("neither", "nor")
                    return f"{subject} is {first} {listed(choices, joint)}"
                return subject + RELATIONS[operator][not holds] + self._compared(left, right)
            case If(branches, otherwise) if self.is_flag(node):
                cases = [
                    f"where {self.statement(test)}, {self.statement(then, holds, True)}"
                    for test, then in branches
                ]
                return f"({'; '.join(cases)}; otherwise {self.statement(otherwise, holds, True)})"
            case Name(key) if (term := self.scope.term(key)).denial:
                return term.words if holds else term.denial
            case Call() if self.is_flag(node):
                return calls.question(node, self, holds)
            case _:
                return f"{self.amount(node, Precedence.SUM)} is {'not ' * holds}0"
        return f"({text})" if inner else text

    def _compared(self, left: Node, right: Node) -> str:
        match left, right:
            case Name(name), Constant(str(key)) if name.endswith(".key"):
                return self.rules.names.labels.get(key, title(key))
        return self.amount(right, Precedence.SUM)

    @stack_safe
    def _phrase(self, node: Node) -> _Phrase:
        match node:
            case Constant(value):
                return _Phrase(constant(value))
            case _ if self.is_flag(node):
                return _Phrase(f"whether {self.statement(node)}", Precedence.WORDS)
            case Name(key) | tree.Bound(key):
                term = self.scope.term(key)
                return _Phrase(_A_ROLL * (term.is_dice and self.scope.rolls) + term.words)
            case tree.Unary(_, operand):
                return _Phrase(f"minus {self.number(operand, Precedence.WHOLE)}", Precedence.SUM)
            case Chain():
                return self._chain(node)
            case If(branches, otherwise):
                cases = [
                    f"{self.amount(b, Precedence.SUM)} if {self.statement(a)}" for a, b in branches
                ]
                text = "; ".join([*cases, f"otherwise {self.amount(otherwise, Precedence.SUM)}"])
                return _Phrase(text, Precedence.WORDS)
            case Call():
                return _Phrase(*calls.amount(node, self))
            case tree.Dice():
                return self._dice(node)
            case tree.Items(items):
                return _Phrase(
                    listed(self.amount(e, Precedence.SUM) for e in items), Precedence.WORDS
                )
            case tree.Label(operand, text):
                place = f"number {text} of {self.amount(operand, Precedence.WHOLE)}"
                note = f"{self.amount(operand, Precedence.WHOLE)} ({text})"
                return _Phrase(place, Precedence.WORDS) if text.isdigit() else _Phrase(note)
            case tree.Where(body, rolls):
                each = (f"{emphasis(spaced(k))} is one roll of {self.amount(r)}" for k, r in rolls)
                return _Phrase(f"{self.amount(body)}, where {listed(each)}", Precedence.WORDS)
        raise TypeError(f"{type(node).__name__} has no words")

    def number(self, node: Node, loosest: Precedence = Precedence.PRODUCT) -> str:
        """A part of a sum or a product, where what is true counts as 1."""
        match node:
            case If([(test, then)], Constant(0)):
                return f"({self.amount(then, Precedence.SUM)} if {self.statement(test)})"
            case Chain(first, [("*", last)]) if self.is_flag(first) != self.is_flag(last):
                test, then = (first, last) if self.is_flag(first) else (last, first)
                return self.number(If(((test, then),), Constant(0)), loosest)
        if self.is_flag(node):
            return f"(1 if {self.statement(node)})"
        return self.amount(node, loosest)

    def _chain(self, node: Chain) -> _Phrase:
        level = Precedence.SUM if node.rest[0][0] in "+-" else Precedence.PRODUCT
        first = Precedence.PRODUCT if type(node.first) is tree.Unary else level
        text, precedence = self.number(node.first, first), level
        for operator, operand in node.rest:
            text = f"({text})" if precedence < level else text
            tighter = {"+": Precedence.SUM, "-": Precedence.PRODUCT}.get(operator, Precedence.WHOLE)
            text += f" {_SIGNS[operator]} {self.number(operand, tighter)}"
            text = _AROUND.get(operator, "{}").format(text)
            precedence = Precedence.WORDS if operator in _AROUND else level
        return _Phrase(text, precedence)

    def _dice(self, node: tree.Dice) -> _Phrase:
        count, sides = node.count, node.sides
        if isinstance(sides, tuple):
            die = f"die marked {constant(sides)}"
        elif type(sides) is Constant:
            die = f"d{sides.value}"
        else:
            die = f"die with as many sides as {self.amount(sides, Precedence.WHOLE)}"
        if type(count) is Constant and type(sides) is Constant:
            phrase = _Phrase(f"{count.value}{die}")
        elif type(count) is Constant:
            many = f"{count.value} {die.replace('die', 'dice', 1)}"
            phrase = _Phrase(f"a {die}" if count.value == 1 else many, Precedence.WORDS)
        elif self.is_flag(count):
            phrase = _Phrase(f"a {die} if {self.statement(count)}", Precedence.WORDS)
        else:
            number = self.amount(count, Precedence.WHOLE)
            phrase = _Phrase(f"a {die} for each point of {number}", Precedence.WORDS)
        if not node.modifiers:
            return phrase
        return _Phrase(f"{phrase.text}, {describe_modifiers(node, self.amount)}", Precedence.WORDS)


def _has_joint(text: str) -> bool:
    return " and " in text or " or " in text
