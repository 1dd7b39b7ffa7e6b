"""Work out a formula's type, or say what does not fit. Plain dice are checked here too."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeAlias

from msgspec import Struct

from statwright.errors import ExpressionError
from statwright.language import resolved, type_rules
from statwright.language.functions import FUNCTIONS
from statwright.language.functions.function import PER_DIE, POOLS, Takes
from statwright.language.functions.signature import function_of, not_a_pool_error, result_type
from statwright.language.likely_mistakes import check_compares_choice_by_key, check_is_a_test
from statwright.language.nesting import stack_safe
from statwright.language.syntax import tree
from statwright.language.syntax.tree import Node
from statwright.language.types import (
    DICE,
    FLAG,
    NUMBER,
    RESULT,
    TEXT,
    WHOLE,
    Type,
    list_of,
    type_of,
)

if TYPE_CHECKING:
    from statwright.language.scalar.compiler import Formula

# Each name that `where` gives: its type, and whether it is a pool.
_Named: TypeAlias = dict[str, tuple[Type, bool]]

_ROLLED = Type("whole", DICE.bits)
_THIS: _Named = {tree.THIS: (WHOLE, False)}
_NO_DICE = "Dice cannot be rolled here. Roll them in a check or an action."
_ONCE = "This part cannot roll. Name the roll, as in count(p, this > a) where p = 3d6, a = 1d6."


class TypeChecker:
    """Types formulas over the given sheet values and locals.

    `rolls` allows dice. A roll's truths are 1 and 0, so there any number can be a condition.
    A formula that may be `stored` may keep a mistake that an earlier release allowed.
    """

    def __init__(
        self,
        values: Mapping[str, Type],
        local_types: Mapping[str, Type] | None = None,
        *,
        rolls: bool = False,
        stored: bool = False,
    ) -> None:
        self._values, self._rolls, self._stored = values, rolls, stored
        self._locals = {} if local_types is None else local_types
        # The ids of the nodes left to the roller: dice, values that hold dice, pools, `where`
        # and its names.
        self.random: set[int] = set()
        self._named: _Named = {}
        # Why the current subexpression may not roll dice, though the formula may.
        self._no_roll_reason = ""

    def formula(self, node: Node, wanted: Type | None, text: str) -> "Formula":
        # Only here, so that a program that only rolls never loads the compiler.
        from statwright.language.scalar.compiler import Formula

        return Formula(node, self.expect(node, wanted), text, frozenset(self.random))

    def expect(self, node: Node, wanted: Type | None) -> Type:
        if wanted and wanted.kind in ("dice", "text"):
            found = self._type_without_rolling(node)
        else:
            found = self.type(node)
        if wanted is None or wanted.accepts(found):
            return found
        raise type_rules.mismatch_error(node, found, wanted, self._rolls)

    def type(self, node: Node) -> Type:
        # For speed on short rolls, the commonest kinds of node are tested first, without `match`.
        if type(node) is tree.Constant:
            if type(node.value) is int:
                return Type("whole", node.value.bit_length())
            return type_of(node.value) or self._mixed_list(node)
        if type(node) is tree.Dice:
            return self._check_dice(node)
        if type(node) is tree.Bound:
            if node.name not in self._named:
                raise ExpressionError(f"The roll '{node.name}' cannot be read here.", node.column)
            if self._rolls:
                self.random.add(id(node))
            return self._named[node.name][0]
        if type(node) is tree.Chain:
            return type_rules.arithmetic_type(node, self._check_number)
        if type(node) is tree.Compare:
            return self._check_comparison(node)
        if type(node) is tree.Where:
            return self._check_where(node)
        found = self._check_call(node) if type(node) is tree.Call else self._type(node)
        if found.kind == "dice" and self._rolls and not self._no_roll_reason:
            self.random.add(id(node))
            return Type("whole", found.bits)
        return found

    def _name(self, node: tree.Name) -> Type:
        return self._values[node.key]

    @stack_safe
    def _type(self, node: Node) -> Type:
        match node:
            case tree.Name():
                return self._name(node)
            case tree.If():
                return self._check_if(node)
            case tree.Items():
                item = type_rules.unify_types([*map(self.type, node.items)], self._rolls)
                return list_of(item) if item else self._mixed_list(node)
            case resolved.Local():
                return self._locals[node.name]
            case resolved.Stored() | resolved.Adjustment() | resolved.Field():
                return node.type
            case tree.Unary(operator="-"):
                return self._check_number(node.operand)
            case tree.Unary():
                return self._check_condition(node.operand)
            case tree.Logic():
                for operand in node.operands:
                    self._check_condition(operand)
                return FLAG
            case resolved.Given():
                return FLAG
            case resolved.Part():
                parts = (self._values[key] for key in node.keys.values())
                return type_rules.require_common_type(
                    parts, node, "The values that this can stand for"
                )
            case resolved.Apply():
                return self._check_apply(node)
            case resolved.Each():
                return list_of(TypeChecker(self._values, self._locals).type(node.body))
            case tree.Label():
                return self.type(node.operand)
            case resolved.Ask():
                for _, argument in node.keywords:
                    TypeChecker(self._values, self._locals).type(argument)
                return {"passes": FLAG, "chance": NUMBER, "check": RESULT}[node.question]
        raise AssertionError(node)

    def _check_number(self, node: Node) -> Type:
        found = self.type(node)
        if found.kind == "whole":
            return found
        if found.kind == "flag":
            return Type("whole", found.bits)
        if not found.numeric:
            is_value = self._rolls and found.kind == "text" and found.choices is None
            advice = type_rules.DICE_ADVICE if is_value and self._values else ""
            advice = (
                f" {self._no_roll_reason}"
                if self._no_roll_reason and found.kind == "dice"
                else advice
            )
            raise ExpressionError(
                f"This is {found}, where a number is needed.{advice}", node.column
            )
        return found

    def _check_condition(self, node: Node) -> Type:
        if type(node) is tree.Compare:
            self._check_comparison(node)
        elif self._rolls:
            self._check_number(node)
        else:
            self.expect(node, FLAG)
        return FLAG

    def _mixed_list(self, node: Node) -> Type:
        """Only a roll can have one: its readings may be numbers and texts."""
        return (
            Type("list")
            if self._rolls
            else type_rules.require_common_type([], node, "The items of a list")
        )

    @stack_safe
    def _check_call(self, node: tree.Call) -> Type:
        function = function_of(node)
        if function.throws:
            self._check_may_roll(node)
        if self._no_roll_reason and not self._rolls and function.reads_dice:
            # Outside a roll nothing counts the work, which would multiply with each level.
            raise ExpressionError("One pool cannot be read inside another here.", node.column)
        wanted = function.wants(len(node.arguments))
        found = [*map(self._check_argument, node.arguments, wanted)]
        if function.gives == "pool":
            self._mark_random(node)
            for place, kind in enumerate(found):
                if kind.kind == "number":
                    raise type_rules.mismatch_error(node.arguments[place], kind, WHOLE, self._rolls)
        return result_type(function, found)

    def _check_argument(self, node: Node, wanted: Takes) -> Type:
        if wanted == "number":
            return self._check_number(node)
        if wanted in POOLS:
            return self._check_pool(node, wanted)
        if wanted in PER_DIE:
            with self._scope(_THIS, _ONCE):
                if wanted == "each":
                    return self._check_number(node)
                if not self._stored:
                    check_is_a_test(node, self.type)
                return self._check_condition(node)
        if wanted in ("text", "dice"):
            return self.expect(node, TEXT)
        if wanted == "any":
            return self._type_without_rolling(node)
        if wanted == "face":
            with self._scope({}, "A face is a number, not a roll."):
                return self.expect(node, WHOLE)
        return self.expect(node, WHOLE)

    def _check_pool(self, node: Node, wanted: Takes) -> Type:
        found = self.type(node)
        if found.kind != "whole":
            if type(node) is resolved.Local and found == list_of(WHOLE):
                # The faces of a check's roll, once they are known.
                return WHOLE
            raise type_rules.mismatch_error(node, found, WHOLE, self._rolls)
        if wanted == "pool" and not self._is_pool(node):
            raise not_a_pool_error(node)
        return found

    def _is_pool(self, node: Node) -> bool:
        """The node's type must have been checked already."""
        if type(node) is tree.Bound:
            return self._named[node.name][1]
        if type(node) is tree.Dice:
            return not tree.counts_successes(node)
        match node:
            case tree.Label():
                return self._is_pool(tree.unlabelled(node))
            case tree.Call(name):
                return FUNCTIONS[name].gives == "pool"
            case tree.If(branches, otherwise):
                return all(map(self._is_pool, [otherwise, *(then for _, then in branches)]))
            case tree.Where(body, rolls):
                with self._scope({}):
                    for name, roll in rolls:
                        self._named[name] = WHOLE, self._is_pool(roll)
                    return self._is_pool(body)
        return id(node) in self.random

    @stack_safe
    def _check_where(self, node: tree.Where) -> Type:
        self._mark_random(node)
        with self._scope({}):
            for name, roll in node.rolls:
                if (found := self.type(roll)).kind == "list":
                    reason = "A list cannot be named. For several dice, write pool(1d8, 1d6)."
                    raise ExpressionError(reason, roll.column)
                self._named[name] = found.guarded(), self._is_pool(roll)
            return self.type(node.body)

    def _mark_random(self, node: Node) -> None:
        if self._rolls:
            self.random.add(id(node))

    def _scope(self, named: _Named, barred: str = "") -> "_Scope":
        """Those names, and that reason not to roll, hold until the `with` ends."""
        outside = _Scope(self, self._named, self._no_roll_reason, self._rolls)
        self._named, self._no_roll_reason = self._named | named, barred or self._no_roll_reason
        return outside

    def _type_without_rolling(self, node: Node) -> Type:
        """Here a value that holds dice is their notation. Dice that are written out still roll."""
        if self._rolls and any(map(_is_rolled, tree.walk(node))):
            return self.type(node)
        with self._scope({}):
            self._rolls = False
            return self.type(node)

    def _check_comparison(self, node: tree.Compare) -> Type:
        if node.operator not in ("==", "!=", "in"):
            self._check_number(node.left)
            self._check_number(node.right)
            return FLAG
        if type(node.left) is resolved.Part:
            check_compares_choice_by_key(node)
        return type_rules.equality_type(
            node, self.type(node.left), self.type(node.right), self._rolls
        )

    def _check_if(self, node: tree.If) -> Type:
        for condition, _ in node.branches:
            self._check_condition(condition)
        results = [self.type(result) for _, result in node.branches] + [self.type(node.otherwise)]
        found = type_rules.unify_types(results, self._rolls)
        return found or type_rules.require_common_type([], node, "The results of an 'if'")

    def _check_apply(self, node: resolved.Apply) -> Type:
        arguments = [self._type_without_rolling(argument) for argument in node.arguments]
        try:
            found = node.typing(*arguments)
        except ExpressionError as error:
            raise ExpressionError(error.reason, node.column) from None
        if found.kind == "dice" and self._rolls and any(map(_is_rolled, tree.walk(node))):
            reason = "A roll cannot choose other dice here. Give it a name of its own with let."
            raise ExpressionError(reason, node.column)
        return found

    def _check_dice(self, node: tree.Dice) -> Type:
        self._check_may_roll(node)
        for operand in tree.parameters(node):
            if type(operand) is not tree.Constant or type(operand.value) is not int:
                self._check_number(operand)
        self.random.add(id(node))
        return _ROLLED

    def _check_may_roll(self, node: Node) -> None:
        if self._no_roll_reason or not self._rolls:
            raise ExpressionError(self._no_roll_reason if self._rolls else _NO_DICE, node.column)


class _Scope(Struct, gc=False):
    """Puts a checker back as it was. `contextmanager` would take longer than most checks."""

    checker: TypeChecker
    named: _Named
    no_roll_reason: str
    rolls: bool

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.checker._named, self.checker._rolls = self.named, self.rolls
        self.checker._no_roll_reason = self.no_roll_reason


def _is_rolled(node: Node) -> bool:
    return type(node) in (tree.Dice, tree.Bound)
