"""Turn a resolved tree into Python `ast` nodes.

A ruleset's text only ever becomes an `ast.Constant`. Every identifier is the emitter's own,
and the code runs with no builtins, so a ruleset cannot reach Python.
"""

import ast
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias, TypedDict

from statwright import limits
from statwright.errors import LimitError, RefusedError
from statwright.language import resolved
from statwright.language.functions import FUNCTIONS
from statwright.language.functions.function import PER_DIE, POOLS
from statwright.language.functions.implementations import hand_value
from statwright.language.nesting import stack_safe
from statwright.language.operators import ARITHMETIC, COMPARISONS, INLINE_CHAIN
from statwright.language.syntax import tree
from statwright.language.syntax.tree import Node, Number
from statwright.language.values import computed
from statwright.threads import on_new_stack

PARAMETERS = ("values", "stored", "adjustments", "lists", "params", "ask")
_LOAD = ast.Load()
_Emit: TypeAlias = Callable[[Node], ast.expr]


class Position(TypedDict):
    lineno: int
    col_offset: int


class Emitter:
    def __init__(self) -> None:
        self.namespace: dict[str, Any] = {"__builtins__": {}}
        # Sheet values that the function being built holds in variables.
        self.variables: dict[str, str] = {}
        self._temporaries = 0
        # The variable for each name that `where` gives. It holds a pool, or else a tuple of one.
        self._named: dict[str, str] = {}
        # Set as nodes are made: `ast.fix_missing_locations` would double the cost of start-up.
        self.at: Position = {"lineno": 1, "col_offset": 0}

    def function(self, body: list[ast.stmt]) -> Callable[..., Any]:
        names = [ast.arg(name, **self.at) for name in PARAMETERS]
        module = ast.parse("def formula(): pass")
        definition = module.body[0]
        assert isinstance(definition, ast.FunctionDef)
        definition.args.args, definition.body = names, body
        try:
            code = compile(module, "<ruleset>", "exec")
        except RecursionError:
            code = on_new_stack(compile, module, "<ruleset>", "exec")
        exec(code, self.namespace)
        function: Callable[..., Any] = self.namespace.pop("formula")
        return function

    @stack_safe
    def emit(self, node: Node) -> ast.expr:
        at = self.at
        match node:
            case tree.Name():
                variable = self.variables.get(node.key)
                return self.name(variable) if variable else self.item("values", node.key)
            case tree.Constant():
                return self.constant(node.value)
            case tree.Chain():
                return self._emit_chain(node)
            case resolved.Adjustment():
                slot = resolved.slot(node.source, node.key)
                there = self._emit_comparison("in", self.constant(slot), self.name("adjustments"))
                return ast.IfExp(there, self.item("adjustments", slot), self.constant(0), **at)
            case resolved.Stored():
                return self.item("stored", node.key)
            case resolved.Local():
                return self.item("params", node.name)
            case resolved.Field():
                return self.item("entry", node.name)
            case tree.Call() if FUNCTIONS[node.function].gives != "pool":
                return self._function_call(node)
            case tree.Bound(tree.THIS):
                return self.name(tree.THIS)
            case tree.Call() | tree.Bound():
                return self.call(hand_value, [self._emit_pool(node)])
            case tree.Where():
                return self._emit_where(node.rolls, node.body, self.emit)
            case tree.Compare():
                return self._emit_comparison(
                    node.operator, self.emit(node.left), self.emit(node.right)
                )
            case tree.If():
                return self._emit_if(node, self.emit)
            case tree.Logic():
                joint = ast.And() if node.operator == "and" else ast.Or()
                test = ast.BoolOp(joint, self._emit_all(node.operands), **at)
                return ast.IfExp(test, self.constant(True), self.constant(False), **at)
            case tree.Unary():
                sign = ast.USub() if node.operator == "-" else ast.Not()
                return ast.UnaryOp(sign, self.emit(node.operand), **at)
            case tree.Label():
                return self.emit(node.operand)
            case tree.Items():
                return ast.Tuple(self._emit_all(node.items), _LOAD, **at)
            case resolved.Apply():
                return self.call(node.function, self._emit_all(node.arguments))
            case resolved.Part():
                return ast.Subscript(self.name("values"), self._key_of(node), _LOAD, **at)
            case resolved.Given(operand=resolved.Part() as part):
                key = self.call(part.keys.get, [self.emit(part.selector)])
                return ast.Compare(key, [ast.In()], [self.name("values")], **at)
            case resolved.Given():
                # Whatever is optional is read by key, so it is there if its key is.
                read = self.emit(node.operand)
                if not isinstance(read, ast.Subscript):
                    return self.constant(True)
                return ast.Compare(read.slice, [ast.In()], [read.value], **at)
            case resolved.Each():
                entry = ast.Name("entry", ast.Store(), **at)
                loop = ast.comprehension(entry, self.item("lists", node.list), [], 0)
                return self.call(tuple, [ast.ListComp(self.emit(node.body), [loop], **at)])
            case resolved.Ask():
                names = tuple(name for name, _ in node.keywords)
                given = [self._if_given(argument) for _, argument in node.keywords]
                question = [self.constant(each) for each in (node.question, node.check, names)]
                return ast.Call(self.name("ask"), [*question, *given], [], **at)
        raise AssertionError(node)

    def name(self, identifier: str) -> ast.expr:
        return ast.Name(identifier, _LOAD, **self.at)

    def item(self, mapping: str, key: str, context: ast.expr_context = _LOAD) -> ast.expr:
        return ast.Subscript(self.name(mapping), ast.Constant(key, **self.at), context, **self.at)

    def constant(self, value: Any) -> ast.expr:
        if value is None or isinstance(value, int | str):
            return ast.Constant(value, **self.at)
        identifier = f"c{id(value)}"
        self.namespace[identifier] = value
        return self.name(identifier)

    def call(self, function: Callable[..., Any], arguments: list[ast.expr]) -> ast.expr:
        return ast.Call(self.constant(function), arguments, [], **self.at)

    def _emit_all(self, nodes: Sequence[Node]) -> list[ast.expr]:
        return [self.emit(node) for node in nodes]

    def _emit_comparison(self, symbol: str, left: ast.expr, right: ast.expr) -> ast.expr:
        operator = getattr(ast, str(COMPARISONS[symbol].syntax))()
        return ast.Compare(left, [operator], [right], **self.at)

    def _emit_if(self, node: tree.If, emit: _Emit) -> ast.expr:
        result = emit(node.otherwise)
        for condition, then in reversed(node.branches):
            result = ast.IfExp(self.emit(condition), emit(then), result, **self.at)
        return result

    def _emit_pool(self, node: Node) -> ast.expr:
        match node := tree.unlabelled(node):
            case tree.Bound(name) if name != tree.THIS:
                return self.name(self._named[name])
            case resolved.Local():
                return self.call(_as_pool, [self.emit(node)])
            case tree.Call() if FUNCTIONS[node.function].gives == "pool":
                return self._function_call(node)
            case tree.If():
                return self._emit_if(node, self._emit_pool)
            case tree.Where():
                return self._emit_where(node.rolls, node.body, self._emit_pool)
        return ast.Tuple([self.emit(node)], _LOAD, **self.at)

    def _emit_where(self, rolls: Sequence[tuple[str, Node]], body: Node, emit: _Emit) -> ast.expr:
        if not rolls:
            return emit(body)
        (name, roll), outside = rolls[0], self._named
        value = self.call(_check_pool_limits, [self._emit_pool(roll)])
        self._temporaries += 1
        self._named = outside | {name: (variable := f"t{self._temporaries}")}
        function = self._lambda(variable, self._emit_where(rolls[1:], body, emit))
        self._named = outside
        return ast.Call(function, [value], [], **self.at)

    def _lambda(self, variable: str, body: ast.expr) -> ast.expr:
        takes = ast.arguments([], [ast.arg(variable, **self.at)], None, [], [], None, [])
        return ast.Lambda(takes, body, **self.at)

    def _emit_argument(self, node: Node, wanted: str) -> ast.expr:
        if wanted in PER_DIE:
            return self._lambda(tree.THIS, self.emit(node))
        return self._emit_pool(node) if wanted in POOLS else self.emit(node)

    def _function_call(self, node: tree.Call) -> ast.expr:
        function = FUNCTIONS[node.function]
        arguments = [*map(self._emit_argument, node.arguments, function.wants(len(node.arguments)))]
        if function.gives == "pool":
            return self.call(_check_pool_limits, [self.call(function.apply, arguments)])
        if not function.safe and function.gives in ("number", "whole", "alike"):
            return self.call(computed, [self.call(function.apply, arguments)])
        if not (function.prefers and len(arguments) == 2):
            return self.call(function.apply, arguments)
        # Sheets are full of max(0, …), which as a call takes a quarter of their time.
        (first, first_again), (second, second_again) = map(self._evaluate_once, arguments)
        test = self._emit_comparison(function.prefers, first, second)
        return ast.IfExp(test, first_again, second_again, **self.at)

    def _evaluate_once(self, expression: ast.expr) -> tuple[ast.expr, ast.expr]:
        """The expression, and a way to read its value again without working it out."""
        if isinstance(expression, ast.Constant | ast.Name):
            return expression, expression
        self._temporaries += 1
        variable = ast.Name(f"t{self._temporaries}", ast.Store(), **self.at)
        return ast.NamedExpr(variable, expression, **self.at), self.name(variable.id)

    def _if_given(self, node: Node) -> ast.expr:
        """Pass an optional parameter along as None where it was left out."""
        if not isinstance(node, resolved.Local):
            return self.emit(node)
        given = self.emit(resolved.Given(node))
        return ast.IfExp(given, self.emit(node), self.constant(None), **self.at)

    def _key_of(self, node: resolved.Part) -> ast.expr:
        arguments = [self.constant(node.keys), self.emit(node.selector), self.constant(node.part)]
        return self.call(part_key, arguments)

    def _emit_chain(self, node: tree.Chain) -> ast.expr:
        result = self.emit(node.first)
        if len(node.rest) > INLINE_CHAIN:
            operators = tuple(ARITHMETIC[symbol].apply for symbol, _ in node.rest)
            operands = ast.Tuple([self.emit(each) for _, each in node.rest], _LOAD, **self.at)
            return self.call(_apply_chain, [result, self.constant(operators), operands])
        for symbol, operand in node.rest:
            apply, syntax = ARITHMETIC[symbol]
            if syntax:
                result = ast.BinOp(result, getattr(ast, syntax)(), self.emit(operand), **self.at)
            else:
                result = self.call(apply, [result, self.emit(operand)])
        return result


def part_key(keys: Mapping[str, str], pick: str, part: str) -> str:
    if pick not in keys:
        raise RefusedError(f"'{pick}' has no part called '{part}'.")
    return keys[pick]


def _as_pool(value: Any) -> tuple[Any, ...]:
    return value if type(value) is tuple else (value,)


def _check_pool_limits(hand: tuple[Any, ...]) -> tuple[Any, ...]:
    """Each named value could square or double the one before, so each is held to the limits."""
    if len(hand) > limits.UNROLLED_POOL:
        raise LimitError(f"A pool that is not rolled has at most {limits.UNROLLED_POOL} numbers.")
    return tuple(computed(each) if type(each) in (int, Fraction) else each for each in hand)


def _apply_chain(
    total: Number, operators: Sequence[Callable[..., int | Fraction]], operands: Sequence[Number]
) -> Number:
    for apply, operand in zip(operators, operands, strict=True):
        total = computed(apply(total, operand))
    return total
