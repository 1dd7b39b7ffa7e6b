"""Compiles a tree to nested closures, which every repeat of the roll then reuses."""

from collections.abc import Callable, Container
from contextlib import suppress
from itertools import chain as chained
from typing import Any, TypeAlias

from msgspec import structs

from statwright.dice.expression import division_by_zero_error
from statwright.dice.hand import hand_of, mark_counted_dice, reroll_hand
from statwright.dice.pool import Pool, fixed_pool, make_pool
from statwright.dice.record import NamedRoll
from statwright.dice.thrower import GivenFacesRoller, Roller
from statwright.errors import StatwrightError
from statwright.language.functions import FUNCTIONS
from statwright.language.functions.function import PER_DIE, POOLS
from statwright.language.functions.implementations import Hand, hand_value
from statwright.language.nesting import LEVELS, stack_safe
from statwright.language.operators import ARITHMETIC, COMPARISONS
from statwright.language.resolved import Apply
from statwright.language.syntax import tree
from statwright.language.syntax.tree import THIS, Call, Chain, Dice, If, Node, Number, Where
from statwright.language.values import SMALL, check_result, computed

Program: TypeAlias = Callable[[Any], Any]


class RollCompiler:
    """A node whose id is in `known` is not evaluated, but read from the roller's scope."""

    def __init__(self, known: Container[Any] = ()) -> None:
        self.known = known
        # The number of nodes compiled so far.
        self.size = 0
        # The greatest height among the current node's children that are compiled so far.
        self._height = 0

    @stack_safe
    def value(self, node: Node) -> Program:
        beside, self._height = self._height, 0
        program, height = self._compile_node(node), self._height + 1
        self._height = max(beside, height)
        # Only the top of a deep roll checks its stack, since the bottom may run very many times.
        return stack_safe(program) if height > LEVELS else program

    def _compile_node(self, node: Node) -> Program:
        self.size += 1
        if (key := id(node)) in self.known:
            return lambda roller: roller.scope[key]
        match node:
            case tree.Constant(value):
                fixed = check_result(value)
                return lambda _: fixed
            case tree.Bound(tree.THIS):
                return lambda roller: roller.scope[THIS]
            case tree.Compare(sign, left, right):
                holds, first, second = COMPARISONS[sign].apply, self.value(left), self.value(right)
                return lambda roller: 1 if holds(first(roller), second(roller)) else 0
            case Chain():
                return self._compile_chain(node)
            case Dice():
                return self._compile_dice(node, _compile_total)
            case tree.Label(operand):
                return self.value(operand)
            case tree.Bound(name):
                return lambda roller: hand_value(roller.scope[name])
            case tree.Unary(sign, operand):
                inner = self.value(operand)
                return (lambda r: -inner(r)) if sign == "-" else (lambda r: int(not inner(r)))
            case tree.Logic(word, operands):
                decide, parts = all if word == "and" else any, [*map(self.value, operands)]
                return lambda roller: int(decide(part(roller) for part in parts))
            case If():
                return self._compile_if(node, self.value)
            case Call(function) if FUNCTIONS[function].reads_dice:
                return self._compile_value_call(node)
            case Call(function, arguments) if FUNCTIONS[function].safe:
                apply, parts = FUNCTIONS[function].apply, [*map(self.value, arguments)]
                return lambda roller: apply(*[part(roller) for part in parts])
            case Call(arguments=arguments) | Apply(arguments=arguments):
                apply, parts = function_called(node), [*map(self.value, arguments)]
                return lambda roller: check_result(apply(*[part(roller) for part in parts]))
            case tree.Items(items):
                parts = [*map(self.value, items)]
                return lambda roller: tuple([part(roller) for part in parts])
            case Where():
                return self._compile_where(node, self.value)
        raise AssertionError("The type checker lets no other node through")

    def pool(self, node: Node) -> Program:
        """Anything that is not dice gives a pool of one."""
        match inner := tree.unlabelled(node):
            case Dice() if not tree.counts_successes(inner):
                return self._compile_dice(inner, _compile_hand)
            case tree.Bound(name) if name != THIS:
                return lambda roller: roller.scope[name]
            case Call("showing"):
                return self._compile_showing(inner, self.pool)
            case Call(function) if FUNCTIONS[function].gives == "pool":
                return self._compile_pool_call(inner)
            case If():
                return self._compile_if(inner, self.pool)
            case Where():
                return self._compile_where(inner, self.pool)
        one = self.value(node)
        return lambda roller: (one(roller),)

    def per_die(self, node: Node) -> Program:
        """Gives a function of one die, which works out each face only once."""
        before, body = self.size, self.value(node)
        steps = 1 + (self.size - before) // 8

        def bind(roller: Roller) -> Callable[[int], Any]:
            seen: dict[int, Any] = {}
            scope = {**(roller.scope or {})}

            def at(die: int) -> Any:
                if die not in seen:
                    roller.spend(steps)
                    scope[THIS], outside, roller.scope = int(die), roller.scope, scope
                    seen[die], roller.scope = body(roller), outside
                return seen[die]

            return at

        return bind

    def _compile_arguments(self, call: Call) -> Program:
        wanted = FUNCTIONS[call.function].wants(len(call.arguments))
        parts = [
            (self.pool if kind in POOLS else self.per_die if kind in PER_DIE else self.value)(node)
            for node, kind in zip(call.arguments, wanted, strict=True)
        ]

        def arguments(roller: Roller) -> tuple[list[Any], list[Any]]:
            values = [part(roller) for part in parts]
            pools = (each for each, kind in zip(values, wanted, strict=True) if kind in POOLS)
            roller.spend(len(dice := [*chained(*pools)]))
            return values, dice

        return arguments

    def _compile_pool_call(self, call: Call) -> Program:
        function, arguments = FUNCTIONS[call.function], self._compile_arguments(call)

        def pick(roller: Roller) -> Hand:
            values, _ = arguments(roller)
            picked: Hand = function.apply(*values)
            return reroll_hand(roller, call, values[0], picked) if function.throws else picked

        return pick

    def _compile_value_call(self, call: Call) -> Program:
        """The result as one value. The dice that made it are marked."""
        function = FUNCTIONS[call.function]
        if call.function == "showing":
            return self._compile_showing(call, self.value)
        if function.throws:
            pool = self.pool(call)
            return lambda roller: sum(pool(roller))
        arguments, die_gain = self._compile_arguments(call), function.die_gain

        def read(roller: Roller) -> Any:
            values, dice = arguments(roller)
            result = function.apply(*values)
            if function.gives == "pool":
                if len(result) < len(dice):
                    mark_counted_dice(dice, result)
                return computed(sum(result))
            if function.counted:
                mark_counted_dice(dice, function.counted(*values))
            elif die_gain and values[1:]:
                mark_counted_dice(dice, [die for die in dice if die_gain(die, *values[1:])])
            return check_result(result)

        return read

    def _compile_showing(self, call: Call, make: Callable[[Node], Program]) -> Program:
        dice, faces = make(call.arguments[0]), [*map(self.value, call.arguments[1:])]

        def show(roller: Roller) -> Any:
            state = structs.astuple(roller)[: len(Roller.__struct_fields__)]
            reader = GivenFacesRoller(
                *state, given=[face(roller) for face in faces], column=call.column
            )
            result = dice(reader)
            if reader.used < len(faces):
                raise reader.miscount()
            roller.steps_left = reader.steps_left
            return result

        return show

    def _compile_where(self, node: Where, make: Callable[[Node], Program]) -> Program:
        rolls, body = [(name, self.pool(roll)) for name, roll in node.rolls], make(node.body)
        self.size += 8 * len(rolls)

        def run(roller: Roller) -> Any:
            outside, named = roller.scope, {}
            scope = roller.scope = {**(outside or {})}
            drawn = roller.drawn = [] if roller.drawn is None else roller.drawn
            for name, roll in rolls:
                before = len(drawn)
                scope[name] = hand = roll(roller)
                faces = tuple([int(die) for die in hand if isinstance(die, int)])
                named[name] = NamedRoll(hand_value(hand), faces, tuple(drawn[before:]), hand)
            result = body(roller)
            roller.scope, roller.named = outside, named
            return result

        return run

    def _compile_chain(self, chain: Chain) -> Program:
        first = self.value(chain.first)
        rest = [(ARITHMETIC[sign].apply, self.value(node), node) for sign, node in chain.rest]

        def calculate(roller: Roller) -> Number:
            total: Number = first(roller)
            for apply, operand, node in rest:
                try:
                    total = apply(total, operand(roller))
                except ZeroDivisionError:
                    raise division_by_zero_error(node) from None
                if type(total) is not int or not -SMALL < total < SMALL:
                    total = computed(total)
            return total

        return calculate

    def _compile_if(self, choice: If, make: Callable[[Node], Program]) -> Program:
        branches = [(self.value(test), make(result)) for test, result in choice.branches]
        otherwise = make(choice.otherwise)

        def choose(roller: Roller) -> Any:
            for condition, result in branches:
                if condition(roller):
                    return result(roller)
            return otherwise(roller)

        return choose

    def _compile_dice(self, term: Dice, throw: Callable[[Dice, Pool], Program]) -> Program:
        # A faulty pool is only an error once it is rolled, as its branch may not be taken.
        with suppress(StatwrightError):
            if pool := fixed_pool(term):
                return throw(term, pool)
        parts = [*map(self.value, tree.parameters(term))]
        return lambda roller: throw(term, make_pool(term, [part(roller) for part in parts]))(roller)


def function_called(call: Call | Apply) -> Callable[..., Any]:
    return FUNCTIONS[call.function].apply if isinstance(call, Call) else call.function


def _compile_total(term: Dice, pool: Pool) -> Program:
    faces, count = pool.faces, pool.count

    def plain(roller: Roller) -> int:
        drawn = roller.draw(faces, count)
        total = sum(drawn)
        roller.entries.append((term, drawn, total))
        return total

    def modified(roller: Roller) -> int:
        dice, total = roller.throw(pool)
        roller.entries.append((term, dice, total))
        return total

    return modified if pool.steps else plain


def _compile_hand(term: Dice, pool: Pool) -> Program:
    def throw(roller: Roller) -> Hand:
        dice, total = roller.throw(pool)
        roller.entries.append((term, dice, total))
        return hand_of(dice, pool.faces)

    return throw
