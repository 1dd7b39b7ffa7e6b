"""Compile the dice of a check, and what effects, entries and conditions add to it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from statwright.ir.expressions import UnsupportedError, Word, all_of
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import Bound, Items, Node, Where, walk
from statwright.play.checks.changes import keys_read_by_bonus
from statwright.play.checks.check_dice import CheckDice, DiceTotals, NamedRolls, with_named_rolls
from statwright.play.checks.effect_dice import times_added
from statwright.play.compiled import rolls
from statwright.play.compiled.code import Code
from statwright.play.compiled.fighters import Fighter
from statwright.play.compiled.formulas import Evaluator, evaluate
from statwright.play.compiled.judge import Side
from statwright.play.compiled.sheets import Offer, best_of_type
from statwright.play.compiled.values import arithmetic, select, total
from statwright.rules.model.procedures import Check, FollowUp
from statwright.rules.model.program import CHECKS, VALUE


def roll(
    code: Code, side: Side, other: Side | None, follow_up: FollowUp | None
) -> tuple[DiceTotals, DiceTotals, DiceTotals | None]:
    """What the roller's dice come to, what they would after the follow-up, and the opponent's."""
    if follow_up and not (follow_up.rolls or (follow_up.bonus and follow_up.bonus.random)):
        follow_up = None
    if not (follow_up or side.check.names_rolls):
        own = _added_to(code, side, DiceTotals(_plain_total(code, side), 0, {}))
        return (
            own,
            own,
            other and _added_to(code, other, DiceTotals(_plain_total(code, other), 0, {})),
        )
    moments: Sequence[CheckDice] = [_dice_of(code, side)]
    if follow_up:
        again = tuple((name, _tree(code, side, each)) for name, each in follow_up.rolls.items())
        bonus = (
            _tree(code, side, follow_up.bonus)
            if follow_up.bonus and follow_up.bonus.random
            else None
        )
        moments = moments[0].with_all_rolls_named().followed(again, bonus)
    opposing = [_dice_of(code, other).as_opponent()] if other else []
    named = (*(each for dice in opposing for each in dice.rolls), *moments[-1].rolls)
    reads = _roll_all(code, [*moments, *opposing], named)
    first, last = reads[0], reads[len(moments) - 1]
    extra = _added_to(code, side, first).extra
    after = last._replace(extra=arithmetic("+", last.extra, extra))
    return first._replace(extra=extra), after, other and _added_to(code, other, reads[-1])


def _plain_total(code: Code, side: Side) -> Any:
    if "roll" in side.params:
        return side.params["roll"]
    return code.keep(evaluate(code, side.who, side.check.dice, side.params))


def _tree(code: Code, side: Side, formula: Formula) -> Node:
    body = formula.node.body if type(formula.node) is Where else formula.node
    whole = formula.node if not side.check.names_rolls and formula is side.check.dice else body
    return rolls.with_holes(Evaluator(code, side.who, side.params, formula.random), whole)


def _dice_of(code: Code, side: Side) -> CheckDice:
    check = side.check
    if not side.params.keys().isdisjoint(("roll", *check.rolls)):
        raise UnsupportedError(f"A formula gives the dice of {check.label}.")
    named, readings = (
        tuple((name, _tree(code, side, each)) for name, each in formulas.items())
        for formulas in (check.rolls, check.readings)
    )
    return CheckDice(_tree(code, side, check.dice), None, named, readings)


def _roll_all(code: Code, sides: Sequence[CheckDice], named: NamedRolls) -> list[DiceTotals]:
    """Those that have no roll in common are rolled apart, which keeps their tables small."""
    groups: list[tuple[set[str], list[int]]] = []
    for number, side in enumerate(sides):
        names, members = _rolls_behind(side.items, named), [number]
        for linked in [each for each in groups if each[0] & names]:
            groups.remove(linked)
            names, members = names | linked[0], linked[1] + members
        groups.append((names, members))
    reads = {}
    for names, members in groups:
        items = Items(tuple(item for number in members for item in sides[number].items))
        needed = tuple(each for each in named if each[0] in names)
        found = iter(code.keep(rolls.roll(code, with_named_rolls(needed, items))))
        for number in members:
            readings = sides[number].readings
            reads[number] = DiceTotals(
                next(found), next(found), {k: next(found) for k, _ in readings}
            )
    return [reads[number] for number in range(len(sides))]


def _rolls_behind(trees: Sequence[Node], named: NamedRolls) -> set[str]:
    def mentioned(tree: Node) -> set[str]:
        return {each.name for each in walk(tree) if type(each) is Bound}

    names = set().union(*map(mentioned, trees))
    for name, tree in reversed(named):
        names |= mentioned(tree) if name in names else set()
    return names.intersection(dict(named))


class _Change(NamedTuple):
    key: str
    is_on: Word
    # A number, or a formula with the value that it reads.
    amount: Any
    value: Any
    type: str

    @property
    def is_rolled(self) -> bool:
        return isinstance(self.amount, Formula) and bool(self.amount.random)


def number_added(code: Code, who: Fighter, check: Check) -> Any:
    changes = _counted(code, who, [CHECKS + check.key])
    return total([_amount(code, who, each) for each in changes if not each.is_rolled])


def _added_to(code: Code, side: Side, read: DiceTotals) -> DiceTotals:
    """With the dice that effects add."""
    who, picks = side.who, {k: v for k, v in side.params.items() if type(v) is str}
    keys = sorted({CHECKS + side.check.key, *keys_read_by_bonus(side.check, picks)} - {""})
    rolled: dict[str, list[Any]] = {}
    for each in _counted(code, who, keys):
        if each.is_rolled:
            rolled.setdefault(each.key, []).append(_amount(code, who, each))
    changes = [
        _change_in_value(code, who, key, code.keep(total(terms))) for key, terms in rolled.items()
    ]
    return read._replace(extra=code.keep(total(changes)))


def _counted(code: Code, who: Fighter, keys: Sequence[str]) -> list[_Change]:
    """Of those of one type, the best bonus and the worst penalty. Dice rank by their mean."""
    changes = list(_changes(code, who, keys))
    types = [each.type for each in changes]
    offers = [
        Offer(_rank(code, who, each), each.type)
        if each.type and types.count(each.type) > 1
        else Offer(0, "")
        for each in changes
    ]
    counts = best_of_type(offers)
    return [
        each._replace(is_on=all_of(each.is_on, n)) for each, n in zip(changes, counts, strict=True)
    ]


def _changes(code: Code, who: Fighter, keys: Sequence[str]) -> Iterator[_Change]:
    sheet, state = Evaluator(code, who), who.kinds[0].state
    for key in keys:
        for shape in (each for each in who.effects(key) if key in dict(each.changes)):
            is_on, amount, value = sheet.change(shape, key)
            if isinstance(amount, str):
                holder = next(kind for kind in who.kinds if shape in kind.effects(key))
                amount = holder.state.program.amount(key, amount, valued=shape.valued)
            if (
                change := _Change(key, is_on, amount, value, shape.type)
            ).is_rolled or key.startswith(CHECKS):
                yield change
    of_entries = (each for each in state.modifiers.check_changes if each.from_entry)
    for each in (*of_entries, *state.rules.carried_to_checks):
        if each.key in keys:
            is_on = sheet.unless(each.suspended.node if each.suspended else None)
            yield _Change(each.key, is_on, each.amount, each.value, each.type)


def _amount(code: Code, who: Fighter, change: _Change) -> Any:
    def amount() -> Any:
        if not isinstance(change.amount, Formula):
            return change.amount
        found = evaluate(code, who, change.amount, {VALUE: change.value})
        target = who.kinds[0].definitions.get(change.key)
        rule = target and target.effect_rule
        return evaluate(code, who, rule, {"amount": code.keep(found)}) if rule else found

    return code.branch(change.is_on, amount, lambda: 0)


def _rank(code: Code, who: Fighter, change: _Change) -> Any:
    if not change.is_rolled:
        return _amount(code, who, change)
    evaluator = Evaluator(code, who, {VALUE: change.value}, change.amount.random)
    return select(change.is_on, rolls.mean(rolls.with_holes(evaluator, change.amount.node)), 0)


def _change_in_value(code: Code, who: Fighter, key: str, rolled: Any) -> Any:
    """How far the roll moves the value, whose formula may put a floor round its effects."""
    target = who.kinds[0].definitions.get(key)
    if not target or times_added(target.node, key) != 1:
        return rolled

    def moved(one: Fighter) -> Any:
        sheet = Evaluator(code, one)
        sheet.rolled["all", key] = rolled
        return arithmetic("-", sheet.evaluate(target.node), sheet.value(key))

    return who.by_kind(code, moved)
