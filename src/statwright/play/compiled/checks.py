"""Compile a check, with the triggers before and after it and any follow-up."""

from functools import partial
from typing import Any

from statwright.character.dice_source import NoDice
from statwright.character.parameters import evaluate_arguments, resolve_param_names
from statwright.errors import InputError, RefusedError
from statwright.ir.expressions import UnsupportedError, Word, all_of, any_of, not_, select
from statwright.language.scalar.compiler import Params
from statwright.play.checks.prepare import attempt
from statwright.play.compiled import check_dice, values
from statwright.play.compiled.code import Code
from statwright.play.compiled.fighters import Fighter
from statwright.play.compiled.formulas import ROUNDINGS, evaluate, holds
from statwright.play.compiled.judge import Judged, Result, Side, judge
from statwright.play.compiled.kinds import Kind, Slot
from statwright.play.compiled.occasions import DECIDED, SUCCESS, Occasion, Outer
from statwright.play.compiled.parameters import check_requirements, read_params, read_value
from statwright.play.compiled.values import arithmetic, is_known
from statwright.rules.model.procedures import Check, FollowUp
from statwright.rules.model.reserved import OPPONENT, RESULT, THEN
from statwright.rules.model.triggers import Edge


def roll(
    code: Code,
    who: Fighter,
    key: str,
    given: Params,
    against: Fighter | None = None,
    outer: Outer | None = None,
) -> Result:
    def alike(kind: Kind) -> Any:
        own = (each[:3] for each in kind.state.modifiers.check_changes if each.from_entry)
        return kind.rules, tuple(own) and kind

    def made(roller: Fighter, other: Fighter | None = None) -> Result:
        return _CheckCompiler(code, roller, key, other, outer).roll(given)

    def by(roller: Fighter) -> Any:
        return against.by_group(code, alike, partial(made, roller)) if against else made(roller)

    result: Result = code.keep(who.by_group(code, alike, by))
    return result


def chance(code: Code, who: Fighter, key: str, given: Params, against: Fighter | None) -> Any:
    """It is asked of the engine, which is right only if nothing that the check reads can change."""
    with code.aside(), code.program.noting_reads(also_outside=True) as reads:
        roll(code, who, key, given, against)
    is_awaited = any(moment[1:] == ("check", key) for moment in code.program.awaited)
    if is_awaited or Slot in map(type, reads.values()) or not is_known(tuple(given.values())):
        raise UnsupportedError(f"A formula reads the chance of {key}, which changes in play.")

    def of(kind: Kind, other: Kind | None = None) -> Any:
        return attempt(kind.state, key, given, NoDice(), other.state if other else None).chance()

    if not against:
        return who.per_kind(of)
    return who.by_kind(code, lambda one: against.per_kind(partial(of, one.kind)))


class _CheckCompiler:
    def __init__(
        self, code: Code, who: Fighter, key: str, against: Fighter | None, outer: Outer | None
    ) -> None:
        self._code, self._who, self._against, self._outer = code, who, against, outer
        self._check = who.kinds[0].rules.checks[key]

    def roll(self, typed: Params) -> Result:
        code, check, against = self._code, self._check, self._against
        theirs = {k[len(OPPONENT) :]: v for k, v in typed.items() if k.startswith(OPPONENT)}
        own = {key: value for key, value in typed.items() if not key.startswith(OPPONENT)}
        given = resolve_param_names(own, check.params, check.key)
        before = self._fire_before(self._who, check, given, against)
        other = None
        if against and not check.against:
            if "difficulty" in given:
                raise InputError("Give a difficulty or an opponent, not both.")
            opposing = against.kinds[0].rules.checks[check.opposed or check.key]
            wanted = opposing.params
            theirs = {k: v for k, v in given.items() if k in wanted and wanted[k].required} | theirs
            other = _side(
                code, against, opposing, theirs, self._fire_before(against, opposing, theirs)
            )
        defense, is_defenseless = self._defense(given | before)
        side = _side(code, self._who, check, {**given, **defense}, before, is_defenseless)
        follow_up = check.follow_ups[side.params[THEN]] if THEN in side.params else None
        first, again, opposing_dice = check_dice.roll(code, side, other, follow_up)
        judged = judge(code, side, first, other, opposing_dice)
        result = judged.result
        if follow_up:
            rejudge = partial(judge, code, side, other=other, theirs=opposing_dice)
            result = self._followed_up(side, follow_up, judged, again, rejudge)
        return self._after(side, other, code.keep(result))

    def _defense(self, given: Params) -> tuple[Params, Word]:
        """The difficulty that the defender sets, and whether they cannot be missed."""
        code, defender = self._code, self._against
        if not (defender and self._check.against):
            return {}, False
        theirs = defender.kinds[0].rules.checks.get(self._check.key)
        if not (theirs and theirs.against):
            raise RefusedError(f"Their game has no defense against {self._check.label}.")
        is_defenseless = holds(code, defender, theirs.defenseless)
        if "difficulty" in given:
            return {}, is_defenseless
        picks = {
            key: given.get(key, theirs.params[key].default) for key in theirs.against.locals_read
        }
        picks = {key: read_value(theirs.params[key], pick) for key, pick in picks.items()}
        return {"difficulty": evaluate(code, defender, theirs.against, picks)}, is_defenseless

    def _fire_before(
        self, who: Fighter, check: Check, given: Params, target: Fighter | None = None
    ) -> dict[str, Any]:
        params = {}
        if ("before", "check", check.key) in self._code.program.awaited:
            defense = self._defense(given)[0] if target else {}
            params = read_params(self._code, who, check, {**given, **defense})
        return self._fire("before", who, check, params, target)

    def _fire(
        self, edge: Edge, who: Fighter, check: Check, params: Params, target: Fighter | None = None
    ) -> dict[str, Any]:
        occasion = Occasion(
            edge, "check", {check.key: True}, who, target, self._outer, params, check.params
        )
        return self._code.program.fire(self._code, occasion)

    def _followed_up(
        self, side: Side, follow_up: FollowUp, first: Judged, again: Any, rejudge: Any
    ) -> Result:
        code, who = self._code, side.who

        def take() -> Result:
            read = again
            if follow_up.bonus and not follow_up.bonus.random:
                added = ROUNDINGS["ceil"](evaluate(code, who, follow_up.bonus, first.known))
                read = read._replace(extra=arithmetic("+", read.extra, added))
            final: Judged = code.keep(rejudge(read))
            if follow_up.action:
                bonus = {"bonus": arithmetic("-", read.extra, first.extra)}
                known = final.known | (bonus if "bonus" in side.check.offered else {})
                cost = evaluate_arguments(follow_up.arguments, known, partial(evaluate, code, who))
                code.program.call_action(code, who, follow_up.action, cost)
            return final.result

        def is_wanted() -> Word:
            test = partial(holds, code, who, params=first.known)
            wanted = (
                test(follow_up.wanted) if follow_up.wanted else not_(first.result.part("success"))
            )
            return all_of(wanted, not follow_up.when or test(follow_up.when))

        is_taken = code.branch(first.result.part("automatic"), lambda: False, is_wanted)
        kept = code.keep(first.result)
        result: Result = code.branch(is_taken, lambda: code.attempt(take, kept), lambda: kept)
        return result

    def _after(self, side: Side, other: Side | None, result: Result) -> Result:
        seen = {**side.params, "modifier": side.modifier, RESULT: result}
        changes = self._fire("after", side.who, side.check, seen, self._against)
        result = _overruled(side.check, result, changes[DECIDED], changes[SUCCESS])
        if other:
            seen = {**other.params, "modifier": other.modifier, RESULT: result.for_opponent()}
            changes = self._fire("after", other.who, other.check, seen)
            result = _overruled(side.check, result, changes[DECIDED], not_(changes[SUCCESS]))
        return result


def _side(
    code: Code,
    who: Fighter,
    check: Check,
    given: Params,
    changes: Params,
    cannot_miss: Word = False,
) -> Side:
    """As `attempt` prepares it, with what the triggers before it changed."""
    changed = {key: value for key, value in changes.items() if key in check.params}
    params = read_params(code, who, check, {**given, **changed})
    typed = params.get("modifier", 0)
    params["modifier"] = code.keep(
        arithmetic("+", typed, check_dice.number_added(code, who, check))
    )
    value = partial(evaluate, code, who)
    check_requirements(code, check, params, value)
    bonus = value(check.bonus, params) if check.bonus else 0
    bonus = arithmetic("+", bonus, params["modifier"] if check.adds_modifier else 0)
    has_target = check.target and check.target.locals_read <= params.keys()
    target = value(check.target, params) if check.target and has_target else None
    fails = code.keep(holds(code, who, check.fails, params))
    succeeds = code.branch(
        any_of(fails, cannot_miss),
        lambda: not_(fails),
        partial(holds, code, who, check.succeeds, params),
    )
    is_decided = any_of(changes[DECIDED], fails, succeeds)
    verdict = select(changes[DECIDED], changes[SUCCESS], succeeds)
    return Side(who, check, params, *code.keep((typed, bonus, target, is_decided, verdict)))


def _overruled(check: Check, result: Result, is_decided: Word, success: Word) -> Result:
    """It takes the nearest grade that agrees, if there is one."""
    if is_decided == 0:
        return result
    was, had, nearest = result.part("success"), result.part("grade"), check.nearest_grade
    is_changed = all_of(is_decided, values.compare("!=", success, was))
    grade = values.select(is_changed, values.tabulate(nearest, [had, success]), had)
    return result.but(success=select(is_changed, success, was), grade=grade)
