"""Compile the judging of a check, from what its dice came to."""

from functools import partial
from typing import Any, NamedTuple

from statwright.errors import RefusedError
from statwright.ir.expressions import Word, all_of, any_of, not_
from statwright.language.scalar.compiler import Params
from statwright.play.checks.check_dice import DiceTotals
from statwright.play.compiled.code import Code, Compound
from statwright.play.compiled.fighters import Fighter
from statwright.play.compiled.formulas import evaluate, holds
from statwright.play.compiled.values import arithmetic, compare, floor, select, total
from statwright.rules.model.procedures import Check
from statwright.rules.model.reserved import OPPONENT


class Side(NamedTuple):
    """All that is known of one side of a check before the dice."""

    who: Fighter
    check: Check
    params: Params
    # As it was given, without what effects add.
    modifier: Any
    bonus: Any
    target: Any
    # Whether the rules decide it whatever the dice, and which way.
    is_decided: Word
    verdict: Word

    def standing(self, read: DiceTotals) -> Any:
        gap = arithmetic("-", 0 if self.target is None else self.target, read.rolled)
        return arithmetic("+" if self.check.under else "-", total([self.bonus, read.extra]), gap)


class Result(Compound, frozen=True):
    """What formulas can read of a `CheckResult`."""

    parts: tuple[tuple[str, Any], ...]
    opponent: "Result | None" = None

    def part(self, name: str) -> Any:
        if not name.startswith(OPPONENT):
            return dict(self.parts)[name]
        if self.opponent is None:
            raise RefusedError("Nobody rolled against it.")
        return self.opponent.part(name.removeprefix(OPPONENT))

    def but(self, **parts: Any) -> "Result":
        return Result(tuple((dict(self.parts) | parts).items()), self.opponent)

    def for_opponent(self) -> "Result":
        assert self.opponent
        own = self.opponent.but(success=not_(self.part("success")), margin=0 - self.part("margin"))
        return Result(own.parts, self)


class Judged(Compound, frozen=True):
    result: Result
    # What its parts, its grades and its follow-ups can read.
    known: dict[str, Any]
    extra: Any
    grade_decides: Word = False


def judge(
    code: Code, side: Side, read: DiceTotals, other: Side | None, theirs: DiceTotals | None
) -> Judged:
    if other is None or theirs is None:
        return _judge_side(code, side, read)
    first = _judge_side(code, other, theirs, graded=False)
    mine = _judge_side(code, side, read, (other, other.standing(theirs), first))
    opposing = _judge_side(code, other, theirs, (side, side.standing(read), mine))
    grade = select(opposing.grade_decides, "", opposing.result.part("grade"))
    opponent = opposing.result.but(success=False, margin=0, grade=grade)
    return Judged(Result(mine.result.parts, opponent), mine.known, mine.extra)


def _judge_side(
    code: Code,
    side: Side,
    read: DiceTotals,
    opposed_by: tuple[Side, Any, Judged] | None = None,
    *,
    graded: bool = True,
) -> Judged:
    check, is_decided, verdict = side.check, side.is_decided, side.verdict
    other, to_beat, theirs = opposed_by or (None, 0, None)
    if other:
        verdict = select(is_decided, verdict, not_(other.verdict))
        is_decided = any_of(is_decided, other.is_decided)
    came_to = code.keep(
        read.rolled if check.under else total([read.rolled, side.bonus, read.extra])
    )
    is_aimed = side.target is not None or other is not None
    margin = code.keep(arithmetic("-", side.standing(read), to_beat)) if is_aimed else 0
    target = arithmetic("+" if check.under else "-", came_to, margin) if is_aimed else 0

    known = {**side.params, "total": came_to, "roll": read.rolled, **read.readings}
    if other and not check.under:
        known["difficulty"] = target
    offers: dict[str, Any] = {name: 0 for name in check.offered if name.startswith(OPPONENT)}
    offers |= {"opposed": other is not None, "margin": margin, OPPONENT + "total": target}
    if other and theirs:
        names = ("total", "roll", *other.check.parts)
        offers |= {OPPONENT + name: theirs.known[name] for name in names}
    known |= {name: value for name, value in offers.items() if name in check.offered}
    for name, formula in (check.late_lets | check.parts).items():
        known[name] = code.keep(evaluate(code, side.who, formula, known))

    by_dice = is_aimed and compare(">=", margin, 0)
    by_grade = partial(_graded, code, side, known, by_dice, is_aimed)
    outcome = code.branch(
        is_decided,
        lambda: (verdict, "", False),
        by_grade if graded else lambda: (by_dice, "", False),
    )
    success, grade, grade_decides = code.keep(outcome)
    known |= {k: v for k, v in {"success": success, "grade": grade}.items() if k in check.offered}
    parts = {"success": success, "automatic": is_decided, "grade": grade}
    parts |= {"roll": floor(read.rolled), "total": floor(came_to), "margin": floor(margin)}
    parts |= {name: known[name] for name in check.parts}
    return Judged(Result(tuple(parts.items())), known, read.extra, grade_decides)


def _graded(code: Code, side: Side, known: Params, by_dice: Word, is_aimed: bool) -> Any:
    """Whether it succeeds, its grade, and whether that grade is what says so."""
    check = side.check
    needs_aim = {"margin", "difficulty"} if check.target and not is_aimed else set()
    grades = [
        each for each in check.grades.items() if needs_aim.isdisjoint(each[1].when.locals_read)
    ]

    def first_from(place: int) -> Any:
        if place == len(grades):
            return by_dice, "", False
        key, grade = grades[place]
        earned = (by_dice, key, False) if grade.success is None else (grade.success, key, True)
        test = code.keep(holds(code, side.who, grade.when, known))
        return code.branch(test, lambda: earned, partial(first_from, place + 1))

    success, grade, decides = code.keep(first_from(0))
    is_open: Word = True
    for verdict, rule in check.late_verdicts.items():
        applies = code.keep(all_of(is_open, holds(code, side.who, rule, known)))
        grade = select(all_of(applies, decides, compare("!=", success, verdict)), "", grade)
        success, is_open = select(applies, verdict, success), all_of(is_open, not_(applies))
    return success, grade, decides
