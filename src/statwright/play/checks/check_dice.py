"""One side's dice in a check: to be rolled and read, or to have every reading's exact chance."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar

from statwright import dice
from statwright.errors import ExpressionError, InputError
from statwright.language.syntax.tree import (
    Bound,
    Call,
    Chain,
    Constant,
    Items,
    Node,
    Where,
    map_children,
    walk,
)
from statwright.rules.compile.procedures.readings import FIRST_ROLL
from statwright.rules.model.inputs import title
from statwright.rules.model.procedures import NO_DICE
from statwright.rules.model.reserved import OPPONENT

NamedRolls = tuple[tuple[str, Node], ...]
SHOWING = "showing"
_NOTHING = Constant(0)
_CACHE_SIZE = 64
_cache: dict[tuple[object, Node], Any] = {}
_Odds = TypeVar("_Odds")


class DiceTotals(NamedTuple):
    """What one side's dice came to."""

    rolled: Any
    extra: Any
    readings: Mapping[str, Any]


class CheckDice(NamedTuple):
    total: Node
    # Dice that are added to the bonus.
    extra: Node | None = None
    rolls: NamedRolls = ()
    readings: NamedRolls = ()

    def with_faces(self, drawn: Mapping[str, Sequence[int]]) -> "CheckDice":
        """With the faces of these named rolls known."""
        rolls = tuple(
            (
                name,
                with_known_faces(tree, drawn[name])
                if name in drawn and not _is_known(tree)
                else tree,
            )
            for name, tree in self.rolls
        )
        return self._replace(rolls=rolls)

    def faces_in(self, roll: dice.Roll) -> dict[str, tuple[int, ...]]:
        return {name: roll.named[name].drawn for name, _ in self.rolls}

    def check_typed_faces(self, typed: Container[str]) -> None:
        """Refuse faces that were typed for one of these rolls, if its dice cannot show them."""
        for place, (name, _) in enumerate(self.rolls, start=1):
            try:
                if name in typed:
                    dice.roll(with_named_rolls(self.rolls[:place], _NOTHING), seed=0)
            except ExpressionError as error:
                raise InputError(f"{title(name)}: {error.reason}", key=name) from None

    def with_all_rolls_named(self) -> "CheckDice":
        """With all of its dice in named rolls, so that they stand through a follow-up."""
        rolls, total, extra = self.rolls, self.total, self.extra
        if not rolls:
            rolls, total = ((":total", total),), Bound(":total")
        if extra:
            rolls, extra = (*rolls, (":extra", extra)), Bound(":extra")
        return CheckDice(total, extra, rolls, self.readings)

    def followed(self, again: NamedRolls, bonus: Node | None) -> tuple["CheckDice", "CheckDice"]:
        """The dice before and after a follow-up rerolls some. Both hold every named roll."""
        earlier = {name: f"{name}:{len(self.rolls)}" for name, _ in again}
        before = self._renamed(earlier)

        def use_earlier_rolls(tree: Node) -> Node:
            if type(tree) is Bound:
                return before.total if tree.name == FIRST_ROLL else renamed(tree, earlier)
            return map_children(tree, use_earlier_rolls)

        rolls = (*before.rolls, *((name, use_earlier_rolls(tree)) for name, tree in again))
        extra = sum_of(self.extra, bonus and use_earlier_rolls(bonus))
        return before._replace(rolls=rolls), self._replace(rolls=rolls, extra=extra)

    def _renamed(self, names: Mapping[str, str]) -> "CheckDice":
        return CheckDice(
            renamed(self.total, names),
            self.extra and renamed(self.extra, names),
            tuple((names.get(name, name), renamed(tree, names)) for name, tree in self.rolls),
            tuple((name, renamed(tree, names)) for name, tree in self.readings),
        )

    def as_opponent(self) -> "CheckDice":
        """The same dice, with rolls named as the other side's formulas name them."""
        trees = (self.total, *(tree for _, tree in (*self.rolls, *self.readings)))
        mentioned = {each.name for tree in trees for each in walk(tree) if type(each) is Bound}
        names = {each: each.removeprefix(OPPONENT) for each in mentioned}
        return self._renamed(names | {name: OPPONENT + name for name, _ in self.rolls})

    @property
    def items(self) -> tuple[Node, ...]:
        return (self.total, self.extra or _NOTHING, *(tree for _, tree in self.readings))


def with_named_rolls(rolls: NamedRolls, body: Node) -> Node:
    """The body with these named rolls in scope. Any other roll that it names has no dice."""
    trees = (body, *(tree for _, tree in rolls))
    mentioned = {each.name for tree in trees for each in walk(tree) if type(each) is Bound}
    inner = {name for t in trees for w in walk(t) if type(w) is Where for name, _ in w.rolls}
    lacking = sorted(mentioned - inner - {"this", *dict(rolls)})
    return (
        Where(body, (*((name, NO_DICE) for name in lacking), *rolls)) if rolls or lacking else body
    )


def cached(solve: Callable[..., _Odds], tree: Node, work: dice.OddsBudget | None) -> _Odds:
    """A table asks for the odds of the same dice at every difficulty."""
    found: _Odds | None = _cache.get((solve, tree))
    if found is None:
        if len(_cache) >= _CACHE_SIZE:
            _cache.clear()
        found = _cache[solve, tree] = solve(tree, work=work)
    return found


def joint_chances(
    sides: Sequence[CheckDice], rolls: NamedRolls, work: dice.OddsBudget | None
) -> Iterator[tuple[list[DiceTotals], Fraction]]:
    """Each combination of totals for these dice, with its chance."""
    tree = with_named_rolls(rolls, _as_one_tree(sides))
    weights, denominator = cached(dice.joint_odds, tree, work)
    for values, weight in weights.items():
        yield _split_totals(sides, values), Fraction(weight, denominator)


def totals_of(sides: Sequence[CheckDice], rolls: NamedRolls) -> list[DiceTotals]:
    """The totals of dice whose faces are all known."""
    return _split_totals(sides, dice.roll(with_named_rolls(rolls, _as_one_tree(sides))).total)


def _as_one_tree(sides: Sequence[CheckDice]) -> Node:
    return Items(tuple(item for side_dice in sides for item in side_dice.items))


def _split_totals(sides: Sequence[CheckDice], values: Sequence[Any]) -> list[DiceTotals]:
    rest = iter(values)
    return [
        DiceTotals(next(rest), next(rest), {name: next(rest) for name, _ in side_dice.readings})
        for side_dice in sides
    ]


def renamed(tree: Node, names: Mapping[str, str]) -> Node:
    if type(tree) is Bound:
        return Bound(names.get(tree.name, tree.name))
    return map_children(tree, lambda child: renamed(child, names))


def sum_of(first: Node | None, second: Node | None) -> Node | None:
    return Chain(first, (("+", second),)) if first and second else first or second


def with_known_faces(tree: Node, faces: Sequence[int]) -> Node:
    return Call(SHOWING, (tree, *map(Constant, faces))) if faces else tree


def _is_known(tree: Node) -> bool:
    return type(tree) is Call and tree.function == SHOWING
