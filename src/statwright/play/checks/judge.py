"""Judge a check from what its dice came to. Rolling and the odds share this."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec import Struct, structs

from statwright.language.scalar.compiler import Frame, Params
from statwright.language.syntax.tree import Number
from statwright.play.checks.check_dice import DiceTotals
from statwright.play.checks.result import CheckResult
from statwright.rules.model.procedures import Check
from statwright.rules.model.reserved import OPPONENT


class CheckSide(NamedTuple):
    """All that is known of one side of a check before the dice."""

    character: str
    check: Check
    label: str
    frame: Frame
    params: Params
    bonus: Number
    target: Number | None
    # Where the rules decide it whatever the dice.
    verdict: bool | None

    def standing(self, read: DiceTotals) -> Number:
        """Its margin over its own target, which is what an opposed roll compares."""
        helped: Number = self.bonus + read.extra
        gap: Number = (self.target or 0) - read.rolled
        return helped + gap if self.check.under else helped - gap


class Judgement(Struct, frozen=True):
    result: CheckResult
    # What a follow-up's formulas can read.
    known: Params
    # What was judged.
    side: CheckSide
    read: DiceTotals
    opposed_by: tuple[CheckSide, DiceTotals] | tuple[()] = ()

    def with_bonus(self, bonus: Number) -> "Judgement":
        """The same dice, judged again with more added to them."""
        read = self.read._replace(extra=self.read.extra + bonus)
        return judge(self.side, read, *self.opposed_by) if bonus else self


def judge(
    side: CheckSide,
    read: DiceTotals,
    other: CheckSide | None = None,
    theirs: DiceTotals | None = None,
) -> Judgement:
    if other is None or theirs is None:
        return _judge_side(side, read, None, None)
    # Each side's parts need only the other's dice, and its grades may read the other's parts.
    first = _judge_side(other, theirs, None, None, graded=False).result
    mine = _judge_side(side, read, other.standing(theirs), first, other.verdict)
    opposing = _judge_side(other, theirs, side.standing(read), mine.result, side.verdict).result
    if other.target is not None:
        opposing.standing = other.standing(theirs)
    opposing.target = opposing.success = opposing.margin = None
    # A grade that says who won is the roller's to show.
    if opposing.grade_decides:
        opposing.grade = ""
    mine.result.opponent = opposing
    return structs.replace(mine, opposed_by=(other, theirs))


def _judge_side(
    side: CheckSide,
    read: DiceTotals,
    to_beat: Number | None,
    other: CheckResult | None,
    their_verdict: bool | None = None,
    *,
    graded: bool = True,
) -> Judgement:
    check, verdict = side.check, side.verdict
    if verdict is None and their_verdict is not None:
        verdict = not their_verdict
    bonus = 0 if check.under else side.bonus + read.extra
    total, margin, target = read.rolled + bonus, None, None
    if side.target is not None or to_beat is not None:
        margin = side.standing(read) - (to_beat or 0)
        target = total + margin if check.under else total - margin
    result = CheckResult(
        character=side.character,
        check=check.key,
        label=side.label,
        roll=None,
        rolled=read.rolled,
        bonus=bonus,
        total=total,
        target=target,
        success=verdict if verdict is not None or margin is None else margin >= 0,
        automatic=verdict is not None,
        margin=margin,
        under=check.under,
    )
    if not (check.grades or check.parts or check.follow_ups or check.late_verdicts):
        return Judgement(result, side.params, side, read)
    known = _result_locals(side, read, result, other)
    for name, formula in (check.late_lets | check.parts).items():
        known[name] = formula(side.frame, known)
    result.parts = {name: known[name] for name in check.parts}
    if graded and verdict is None:
        _grade(side, result, known)
        _apply_automatic_result(side, result, known)
    known |= _readable_locals(check, {"success": bool(result.success), "grade": result.grade_key})
    return Judgement(result, known, side, read)


def _result_locals(
    side: CheckSide, read: DiceTotals, result: CheckResult, other: CheckResult | None
) -> dict[str, Any]:
    check = side.check
    known = {**side.params, "total": result.total, "roll": read.rolled}
    for name, value in read.readings.items():
        kind = check.readings[name].type
        known[name] = bool(value) if kind and kind.kind == "flag" else value
    if other and result.target is not None and not check.under:
        known["difficulty"] = result.target
    # With nobody opposing, the target stands in for their total, and they have no dice or parts.
    offers: dict[str, Any] = {name: 0 for name in check.offered if name.startswith(OPPONENT)}
    offers |= {"opposed": other is not None, "margin": result.margin or 0}
    offers[OPPONENT + "total"] = other.total if other else result.target or 0
    if other:
        offers[OPPONENT + "roll"] = other.rolled
        offers |= {OPPONENT + name: value for name, value in other.parts.items()}
    return known | _readable_locals(check, offers)


def _readable_locals(check: Check, values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name in check.offered}


def _grade(side: CheckSide, result: CheckResult, known: Params) -> None:
    """With its difficulty left out, a check passes over the grades that would need it."""
    check = side.check
    aimless = result.target is None and check.target is not None
    for key, grade in check.grades.items():
        if aimless and not grade.when.locals_read.isdisjoint(("margin", "difficulty")):
            continue
        if grade.when(side.frame, known):
            result.grade, result.grade_key = grade.label, key
            if grade.success is not None:
                result.success, result.grade_decides = grade.success, True
            return
    if result.success is None and check.target is None and check.graded_success:
        result.success = False


def _apply_automatic_result(side: CheckSide, result: CheckResult, known: Params) -> None:
    """Where the dice decide outright, as a natural 20 may, that outranks a grade."""
    for success, rule in side.check.late_verdicts.items():
        if rule(side.frame, known):
            if result.grade_decides and result.success != success:
                result.grade = result.grade_key = ""
            result.success = success
            return
