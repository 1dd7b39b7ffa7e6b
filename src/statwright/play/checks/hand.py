"""One side's dice in a check: to be rolled and read, or to have every reading's exact chance."""

from collections.abc import Container, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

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

Named = tuple[tuple[str, Node], ...]
SHOWING = "showing"
_NOTHING = Constant(0)


class Read(NamedTuple):
    """What one side's dice came to."""

    rolled: Any
    extra: Any
    readings: Mapping[str, Any]


class Hand(NamedTuple):
    total: Node
    # Dice that are added to the bonus.
    extra: Node | None = None
    rolls: Named = ()
    readings: Named = ()

    def showing(self, drawn: Mapping[str, Sequence[int]]) -> "Hand":
        """With the faces of these named rolls known."""
        rolls = tuple(
            (name, known(tree, drawn[name]) if name in drawn and not _is_known(tree) else tree)
            for name, tree in self.rolls
        )
        return self._replace(rolls=rolls)

    def vet(self, typed: Container[str]) -> None:
        """Refuse faces that were typed for one of these rolls, if its dice cannot show them."""
        for place, (name, _) in enumerate(self.rolls, start=1):
            try:
                if name in typed:
                    dice.roll(over(self.rolls[:place], _NOTHING), seed=0)
            except ExpressionError as error:
                raise InputError(f"{title(name)}: {error.reason}", key=name) from None

    def named(self) -> "Hand":
        """With all of its dice in named rolls, so that they stand through a follow-up."""
        rolls, total, extra = self.rolls, self.total, self.extra
        if not rolls:
            rolls, total = ((":total", total),), Bound(":total")
        if extra:
            rolls, extra = (*rolls, (":extra", extra)), Bound(":extra")
        return Hand(total, extra, rolls, self.readings)

    def followed(self, again: Named, bonus: Node | None) -> tuple["CheckDice", "CheckDice"]:
        """This hand and the one after some of it is rolled again, over the rolls of both."""
        earlier = {name: f"{name}:{len(self.rolls)}" for name, _ in again}
        before = self._renamed(earlier)

        def reading_before(tree: Node) -> Node:
            if type(tree) is Bound:
                return before.total if tree.name == FIRST_ROLL else renamed(tree, earlier)
            return map_children(tree, reading_before)

        rolls = (*before.rolls, *((name, reading_before(tree)) for name, tree in again))
        extra = added(self.extra, bonus and reading_before(bonus))
        return before._replace(rolls=rolls), self._replace(rolls=rolls, extra=extra)

    def _renamed(self, names: Mapping[str, str]) -> "Hand":
        return Hand(
            renamed(self.total, names),
            self.extra and renamed(self.extra, names),
            tuple((names.get(name, name), renamed(tree, names)) for name, tree in self.rolls),
            tuple((name, renamed(tree, names)) for name, tree in self.readings),
        )

    def facing(self) -> "Hand":
        """As the other side names it, for whom its rolls are the opponent's."""
        trees = (self.total, *(tree for _, tree in (*self.rolls, *self.readings)))
        mentioned = {each.name for tree in trees for each in walk(tree) if type(each) is Bound}
        names = {each: each.removeprefix(OPPONENT) for each in mentioned}
        return self._renamed(names | {name: OPPONENT + name for name, _ in self.rolls})

    @property
    def items(self) -> tuple[Node, ...]:
        return (self.total, self.extra or _NOTHING, *(tree for _, tree in self.readings))


def over(rolls: Named, body: Node) -> Node:
    """The body with these rolls in sight. Any other that it mentions has no dice."""
    trees = (body, *(tree for _, tree in rolls))
    mentioned = {each.name for tree in trees for each in walk(tree) if type(each) is Bound}
    inner = {name for t in trees for w in walk(t) if type(w) is Where for name, _ in w.rolls}
    lacking = sorted(mentioned - inner - {"this", *dict(rolls)})
    return (
        Where(body, (*((name, NO_DICE) for name in lacking), *rolls)) if rolls or lacking else body
    )


def chances(
    hands: Sequence[Hand], rolls: Named, work: dice.Work | None
) -> Iterator[tuple[list[Read], Fraction]]:
    """Each way that these hands can read together, with its chance."""
    weights, denominator = dice.joint_odds(over(rolls, _together(hands)), work=work)
    for values, weight in weights.items():
        yield _apart(hands, values), Fraction(weight, denominator)


def read(hands: Sequence[Hand], rolls: Named) -> list[Read]:
    """Hands whose dice are all known."""
    return _apart(hands, dice.roll(over(rolls, _together(hands))).total)


def _together(hands: Sequence[Hand]) -> Node:
    return Items(tuple(item for hand in hands for item in hand.items))


def _apart(hands: Sequence[Hand], values: Sequence[Any]) -> list[Read]:
    rest = iter(values)
    return [
        Read(next(rest), next(rest), {name: next(rest) for name, _ in hand.readings})
        for hand in hands
    ]


def renamed(tree: Node, names: Mapping[str, str]) -> Node:
    if type(tree) is Bound:
        return Bound(names.get(tree.name, tree.name))
    return map_children(tree, lambda child: renamed(child, names))


def added(first: Node | None, second: Node | None) -> Node | None:
    return Chain(first, (("+", second),)) if first and second else first or second


def known(tree: Node, faces: Sequence[int]) -> Node:
    return Call(SHOWING, (tree, *map(Constant, faces))) if faces else tree


def _is_known(tree: Node) -> bool:
    return type(tree) is Call and tree.function == SHOWING
