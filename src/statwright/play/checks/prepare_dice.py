"""Put a character's values, and any faces that were typed, into a check's dice."""

from typing import Any

from statwright import dice
from statwright.errors import InputError, blame_field
from statwright.language.scalar.compiler import Formula, Params
from statwright.language.specialize import bind
from statwright.language.syntax.printer import show
from statwright.language.syntax.tree import Constant, Node, Where
from statwright.play.checks.check_dice import CheckDice, with_known_faces
from statwright.play.checks.faces import typed_faces
from statwright.play.checks.judge import CheckSide
from statwright.play.checks.offers import PreparedFollowUp
from statwright.rules.model.inputs import describe_range, title
from statwright.rules.model.procedures import Check, FollowUp
from statwright.rules.model.symbols import SymbolDice


def is_faces(typed: Any, check: Check) -> bool:
    """Whether `roll` lists faces, where it more often gives their total."""
    if isinstance(typed, list | tuple):
        return True
    return typed is not None and (
        bool(check.rolls) or ("," in str(typed) and "(" not in str(typed))
    )


def make_check_dice(
    side: CheckSide, extra: Node | None, faces: Any, symbols: SymbolDice
) -> CheckDice:
    check, params = side.check, side.params
    if not (check.rolls or check.readings):
        total = _bind_dice(check.dice, side)
        if faces is not None:
            total = with_known_faces(
                total, typed_faces(_comma_separated(faces), total, symbols, "Roll")
            )
        elif "roll" in params:
            _check_possible(params["roll"], total)
            total = Constant(params["roll"])
        return CheckDice(total, extra)
    rolls = tuple((name, _bind_dice(formula, side)) for name, formula in check.rolls.items())
    typed = {name: params[name] for name in check.rolls if name in params}
    if faces is not None:
        if len(rolls) != 1 or typed:
            names = " ".join(f"{name}=…" for name in check.rolls)
            raise InputError(
                f"{side.label} reads its dice, so type their faces: {names}", key="roll"
            )
        typed[rolls[0][0]] = _comma_separated(faces)
    drawn = {}
    for name, tree in rolls:
        if name in typed:
            with blame_field(name):
                drawn[name] = typed_faces(typed[name], tree, symbols, title(name))
    readings = tuple((name, _bind_dice(formula, side)) for name, formula in check.readings.items())
    side_dice = CheckDice(_bind_dice(check.dice, side), extra, rolls, readings).with_faces(drawn)
    side_dice.check_typed_faces(drawn)
    return side_dice


def _comma_separated(faces: Any) -> str:
    return ",".join(map(str, faces)) if isinstance(faces, list | tuple) else str(faces)


def make_follow_up(side: CheckSide, follow_up: FollowUp) -> PreparedFollowUp:
    def body(formula: Formula) -> Node:
        tree = bind(formula, side.frame, side.params)
        assert type(tree) is Where
        return tree.body

    rolls = tuple((name, body(formula)) for name, formula in follow_up.rolls.items())
    bonus = body(follow_up.bonus) if follow_up.bonus and follow_up.bonus.random else None
    return PreparedFollowUp(follow_up, rolls, bonus)


def make_requested_follow_up(
    side: CheckSide, follow_up: FollowUp, faces: Params, symbols: SymbolDice
) -> PreparedFollowUp:
    """A follow-up that was asked for, with the faces of any new dice rolled at the table."""
    then = make_follow_up(side, follow_up)
    dice_of = dict(then.rolls) | ({"roll": then.bonus} if then.bonus else {})
    for name, typed in faces.items():
        key = next(iter(dice_of)) if name == "roll" and len(dice_of) == 1 else name
        if not dice_of:
            raise InputError(f"{follow_up.label} rolls no new dice.", key=name)
        if key not in dice_of:
            names = " ".join(f"{each}=…" for each in dice_of)
            raise InputError(
                f"{follow_up.label} takes the faces of its new dice: {names}", key=name
            )
        tree = dice_of[key]
        dice_of[key] = with_known_faces(
            tree, typed_faces(_comma_separated(typed), tree, symbols, title(key))
        )
    bonus = dice_of.pop("roll", None)
    return PreparedFollowUp(follow_up, tuple(dice_of.items()), bonus, requested=True)


def _bind_dice(formula: Formula, side: CheckSide) -> Node:
    tree = bind(formula, side.frame, side.params)
    return tree.body if side.check.names_rolls and type(tree) is Where else tree


def _check_possible(rolled: int, tree: Node) -> None:
    low, high = dice.bounds(tree)
    if (low is not None and rolled < low) or (high is not None and rolled > high):
        raise InputError(f"{show(tree)} cannot roll {rolled}: it is {describe_range(low, high)}.")
