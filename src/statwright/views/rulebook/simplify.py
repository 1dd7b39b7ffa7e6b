"""Take out of a formula what would only puzzle a reader, without changing what it comes to."""

from contextlib import suppress
from fractions import Fraction

from statwright.errors import StatwrightError
from statwright.language.nesting import stack_safe
from statwright.language.operators import COMPARISONS
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import (
    Call,
    Chain,
    Compare,
    Constant,
    If,
    Logic,
    Name,
    Node,
    Unary,
    map_children,
    walk,
)
from statwright.language.values import fold
from statwright.rules.compile.definitions import Definition
from statwright.rules.compile.formulas.functions import RULESET_FUNCTIONS
from statwright.views.rulebook.terms import BookScope

_MOST_INLINED = 24
# Their arguments are names, and not values.
_OF_NAMES = ("given", "stored", "effects", "lasting", "passing", "penalties", "sum", "count")
_NO_CHANGE = {"+": 0, "-": 0, "*": 1, "/": 1}


class Simplifier:
    """Hidden constants are written in.

    For the `ordinary` case, so are a stat's hidden parts, as they are for a score that was given
    as a plain number and not in one of the game's notations.
    """

    def __init__(self, scope: BookScope, *, ordinary: bool = False) -> None:
        self._scope, self._ordinary, self._inlined = scope, ordinary, 0

    @stack_safe
    def __call__(self, node: Node) -> Node:
        match node:
            case Name(name) if key := self._scope.key(name):
                return self._value(self._scope.rules.definitions[key]) or node
            case Call("given", [Name(name)]) if name in self._scope.absent:
                return Constant(False)
            case Call(function, [Name(), *_]) if function in _OF_NAMES:
                return node
        return self._folded(map_children(node, self))

    def _value(self, found: Definition) -> Node | None:
        is_own = self._ordinary and found.part_label and found.stat == self._scope.stat
        if found.input:
            default = found.input.default
            is_assumed = is_own and found.hidden and self._is_set_by_notation(found)
            return Constant(default) if is_assumed and default is not None else None
        if found.role != "value" or (found.takes_effects and not is_own) or not found.source:
            return None
        if not is_own:
            is_brief = type(found.node) is Constant and len(found.source) <= _MOST_INLINED
            return found.node if found.hidden and is_brief else None
        if self._inlined >= _MOST_INLINED or "{" in found.source:
            return None
        self._inlined += 1
        inner = self(parse(found.source))
        is_short = found.hidden and len(list(walk(inner))) <= _MOST_INLINED
        is_settled = type(inner) is Constant and found.reads
        return inner if is_short or is_settled else None

    def _is_set_by_notation(self, part: Definition) -> bool:
        stat = self._scope.rules.spec.stats[part.stat]
        notations = (
            each for owner in (stat, *stat.inputs.values()) for each in owner.notation.values()
        )
        name = part.key.removeprefix(f"{part.stat}.")
        return name != stat.typed and any(name in each.set for each in notations)

    def _folded(self, node: Node) -> Node:
        match node:
            case Unary("not", Constant(value)):
                return Constant(not value)
            case Compare(operator, Constant(left), Constant(right)):
                return Constant(COMPARISONS[operator].apply(left, right))
            case If(branches, otherwise):
                kept = []
                for test, result in branches:
                    if type(test) is not Constant:
                        kept.append((test, result))
                    elif test.value:
                        otherwise = result
                        break
                return If(tuple(kept), otherwise) if kept else otherwise
            case Logic(operator, operands):
                decides = operator == "or"
                if any(type(o) is Constant and bool(o.value) == decides for o in operands):
                    return Constant(decides)
                open_ = tuple(
                    each
                    for each, after in zip(operands, [*operands[1:], None], strict=True)
                    if type(each) is not Constant and (decides or not _only_guards(each, after))
                )
                return Logic(operator, open_) if open_ else Constant(not decides)
            case Chain(Constant(1), [("*", second), *rest]):
                return self._folded(Chain(second, tuple(rest)))
            case Chain(first, terms):
                needed = [
                    (sign, each)
                    for sign, each in terms
                    if type(each) is not Constant or each.value != _NO_CHANGE.get(sign)
                ]
                return Chain(first, tuple(needed)) if needed else first
            case Call(name, arguments) if table := self._scope.rules.names.tables.get(name):
                row = tuple(fold(str(e.value)) if type(e) is Constant else "" for e in arguments)
                if not table.roll and isinstance(cell := table.cells.get(row), int | Fraction):
                    return Constant(cell)
            case Call(name, arguments):
                function = RULESET_FUNCTIONS.get(name)
                values = [each.value for each in arguments if type(each) is Constant]
                if function and not function.reads_dice and len(values) == len(arguments) > 0:
                    with suppress(StatwrightError, TypeError):
                        return Constant(function.apply(*values))
        return node


def _only_guards(first: Node, second: Node | None) -> bool:
    """As in `given(x) and x == 'a'`, where to a reader the second says it all."""
    match first, second:
        case Call("given", [Name(key)]), Name(read) | Compare("==", Name(read), Constant()):
            return key == read
    return False
