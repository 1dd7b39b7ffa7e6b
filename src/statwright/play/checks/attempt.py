"""A check that is ready to roll: its result, its exact chance and its ladder."""

from collections import defaultdict
from collections.abc import Callable, Set
from fractions import Fraction
from typing import Any, NamedTuple

from msgspec import Struct, structs

from statwright import dice, limits
from statwright.character.dice_source import DiceSource
from statwright.dice.table_rolls import ROLLED, TableRolls
from statwright.errors import InputError, RefusedError
from statwright.language.syntax.tree import Chain, Constant, Number, Value, Where
from statwright.play.checks import offers
from statwright.play.checks.check_dice import (
    CheckDice,
    DiceTotals,
    NamedRolls,
    cached,
    joint_chances,
    totals_of,
    with_named_rolls,
)
from statwright.play.checks.costs import Payer
from statwright.play.checks.judge import CheckSide, Judgement, judge
from statwright.play.checks.offers import PreparedFollowUp
from statwright.play.checks.result import CheckResult, Cost, Replay
from statwright.play.checks.rolled_dice import RolledDice
from statwright.rules.model.procedures import Check, FollowUp
from statwright.rules.model.reserved import OPPONENT
from statwright.rules.model.symbols import SymbolDice

_MOST_RUNGS = 60
_STEPS_TO_JUDGE = 100
_TERMS_PER_STEP = limits.ACTION_ODDS_TERMS // limits.ODDS_STEPS

Outcomes = list[tuple[CheckResult, Fraction]]


class Rung(Struct):
    difficulty: Number
    chance: Fraction
    # The game's word for this difficulty, if it has one.
    name: str = ""


class PreparedCheck(NamedTuple):
    """A check with everything known but the dice."""

    side: CheckSide
    side_dice: CheckDice
    symbols: SymbolDice
    # Whether the total of its dice was typed.
    typed: bool = False
    opponent: "PreparedCheck | None" = None
    then: PreparedFollowUp | None = None
    replay: Replay | None = None
    # Whoever pays for its follow-ups, if it has any.
    payer: Payer | None = None
    # Its outcomes, given a target or None, where triggers roll before it or act after it.
    with_triggers: Callable[[Set[str], dice.OddsBudget, Number | None], Outcomes] | None = None

    @property
    def check(self) -> Check:
        return self.side.check

    @property
    def label(self) -> str:
        return self.side.label

    @property
    def has_target(self) -> bool:
        """Whether it succeeds or fails, by a target, an opponent or its grades."""
        by_grades = self.check.target is None and self.check.graded_success
        return self.side.target is not None or self.opponent is not None or by_grades

    # Rolling

    def roll(self, dice_source: DiceSource) -> CheckResult:
        other = None
        if self.opponent:
            with dice_source.for_opponent():
                other = self.opponent._roll_dice(dice_source, ())
        theirs = other.side_dice.as_opponent().rolls if other else ()
        mine = self._roll_dice(dice_source, theirs)
        judged = self._judge_rolls(mine, other)
        if not (then := self.then) or not self._takes_follow_up(judged):
            return self._offering_follow_ups(judged)
        bonus = then.bonus or Constant(offers.plain_bonus(then.follow_up, judged))
        _, after = mine.side_dice.followed(then.rolls, bonus if then.follow_up.bonus else None)
        replay = self.replay and structs.replace(
            self.replay, followed=[*self.replay.followed, then.follow_up.key]
        )
        again = self._replace(side_dice=after, typed=not after.rolls, replay=replay)
        final = again._judge_rolls(again._roll_dice(dice_source, theirs), other)
        if not self._settle_follow_up(judged, final):
            return self._offering_follow_ups(judged)
        return again._offering_follow_ups(final)

    def _roll_dice(self, dice_source: DiceSource, theirs: NamedRolls) -> RolledDice:
        own, roll, extra = self.side_dice, None, None
        rolled = own.total.value if self.typed and type(own.total) is Constant else None
        if rolled is None:
            named = self.check.names_rolls
            tree = with_named_rolls((*theirs, *own.rolls), own.total) if named else own.total
            roll = dice_source.roll(tree)
            rolled = roll.total
        if roll and own.rolls:
            own = own.with_faces(own.faces_in(roll))
        elif self.then or self.opponent or theirs or own.readings:
            own = own._replace(total=Constant(rolled))
        if own.extra:
            tree = with_named_rolls(own.rolls, own.extra) if own.rolls else own.extra
            extra = dice_source.roll(tree)
            own = own._replace(extra=Constant(extra.total))
        read = DiceTotals(rolled, extra.total if extra else 0, {})
        return RolledDice(self.side, self.symbols, self.replay, own, read, roll, extra)

    def _judge_rolls(self, mine: RolledDice, other: RolledDice | None) -> Judgement:
        reads, both = [mine.read, *([other.read] if other else [])], [mine.side_dice]
        if other and other.side_dice.rolls:
            both.append(other.side_dice.as_opponent())
        if any(each.rolls or each.readings for each in both):
            reads[: len(both)] = totals_of(both, tuple(r for d in both[::-1] for r in d.rolls))
        judged = judge(self.side, reads[0], other.side if other else None, reads[-1])
        mine.fill_in_result(judged.result)
        if other and judged.result.opponent:
            other.fill_in_result(judged.result.opponent)
        return judged

    # Following up

    @property
    def _owed(self) -> list[Cost]:
        """What earlier follow-ups cost, if an action is taken again from before they were paid."""
        return self.replay.retake.costs if self.replay and self.replay.retake else []

    def _is_spent(self, follow_up: FollowUp) -> bool:
        return not follow_up.repeats and bool(self.replay and follow_up.key in self.replay.followed)

    def _offering_follow_ups(self, judged: Judgement) -> CheckResult:
        result = judged.result
        for key, each in self.check.follow_ups.items():
            owed = [*self._owed, *result.costs]
            if not self._is_spent(each) and offers.is_open(each, judged, self.payer, owed):
                result.follow_ups[key] = each.label
        return result

    def _takes_follow_up(self, judged: Judgement) -> bool:
        assert self.then
        follow_up = self.then.follow_up
        if not self.then.requested:
            return (
                not judged.result.automatic
                and offers.is_wanted(follow_up, judged)
                and offers.is_open(follow_up, judged, self.payer, ())
            )
        # If they cannot pay, the cost itself will say why.
        is_spent = self._is_spent(follow_up)
        if is_spent or not offers.is_allowed(follow_up, judged, self.payer, self._owed):
            raise RefusedError(f"That roll of {self.label} is not open to {follow_up.label}.")
        return True

    def _settle_follow_up(self, first: Judgement, final: Judgement) -> bool:
        """Give the final result its cost. False if new dice made that more than they can pay."""
        assert self.then
        follow_up, result = self.then.follow_up, final.result
        cost = offers.final_cost(follow_up, first, final)
        if not self.then.requested:
            if cost and self.payer and isinstance(self.payer.refusal([cost]), RefusedError):
                return False
            result.earlier = structs.replace(first.result, opponent=None, replay=None)
        result.follow_up, result.cost = follow_up.label, cost
        return True

    # Odds

    def with_table_rolls(self, typed: TableRolls) -> "PreparedCheck":
        """With the next typed dice in place of its own, in the order in which `roll` takes them."""
        opponent, own = self.opponent and self.opponent.with_table_rolls(typed), self.side_dice
        if own.rolls and not self.typed:
            named = typed.put_in(Where(own.total, own.rolls))
            assert type(named) is Where
            own = own._replace(total=named.body, rolls=named.rolls)
        else:
            own = own._replace(total=typed.put_in(own.total))
        own = own._replace(extra=own.extra and typed.put_in(own.extra))
        if self.then and typed.left:
            raise InputError("For odds, give no dice past a follow-up's first roll.", key=ROLLED)
        return self._replace(side_dice=own, opponent=opponent)

    def outcomes(self, parts: Set[str], work: dice.OddsBudget | None) -> Outcomes:
        """Each result with its chance. Those alike in verdict, cost and these parts are one."""
        work = work or dice.OddsBudget()
        if self.with_triggers:
            return self.with_triggers(parts, work, None)
        then, theirs = self.then, self.opponent and self.opponent.side_dice.as_opponent()
        own = self.side_dice
        moments = own.with_all_rolls_named().followed(then.rolls, then.bonus) if then else (own,)
        rolls = (*(theirs.rolls if theirs else ()), *moments[-1].rolls)
        read = [each for each in parts if self.opponent or not each.startswith(OPPONENT)]
        alike: dict[tuple[Any, ...], tuple[CheckResult, Fraction]] = {}
        every = [*moments, *([theirs] if theirs else [])]
        for reads, chance in joint_chances(every, rolls, work):
            work.spend(_STEPS_TO_JUDGE)
            result = self._result_from_totals(reads)
            work.spend(self.take_work() / _TERMS_PER_STEP)
            key = (result.verdict, result.success, repr(result.cost), *map(result.part, read))
            first, so_far = alike.get(key, (result, 0))
            alike[key] = first, so_far + chance
        return list(alike.values())

    def _result_from_totals(self, reads: list[DiceTotals]) -> CheckResult:
        other = self.opponent.side if self.opponent else None
        first = judge(self.side, reads[0], other, reads[-1])
        if not (self.then and self._takes_follow_up(first)):
            return first.result
        extra = reads[1].extra + offers.plain_bonus(self.then.follow_up, first)
        final = judge(self.side, reads[1]._replace(extra=extra), other, reads[-1])
        return final.result if self._settle_follow_up(first, final) else first.result

    def take_work(self) -> float:
        """The terms of formula that it has spent on trying costs, since this was last asked."""
        return self.payer.take_work() if self.payer else 0

    def chance(self, work: dice.OddsBudget | None = None) -> Fraction:
        if (verdict := self._automatic_verdict()) is not None:
            return Fraction(verdict)
        if not self.has_target:
            raise InputError(f"{self.label} has no target here. Give a difficulty.")
        if not all(each._depends_only_on_total() for each in (self, self.opponent) if each):
            return sum((p for each, p in self.outcomes(set(), work) if each.success), Fraction(0))
        own = self._odds(work)
        reaches = own.at_most if self.check.under else own.at_least
        if self.opponent is None:
            return reaches(self._roll_needed(0))
        other, side = self.opponent._odds(work), self.opponent.side
        wins = sum(
            weight * reaches(self._roll_needed(side.standing(DiceTotals(rolled, 0, {}))))
            for rolled, weight in other.weights.items()
        )
        return Fraction(wins, other.denominator)

    def grades(self) -> dict[str, Fraction]:
        """The chance of each grade. There are none where the rules decide without the dice."""
        if not self.check.grades or self._automatic_verdict() is not None:
            return {}
        chances = {grade.label: Fraction(0) for grade in self.check.grades.values()}
        for result, chance in self.outcomes(set(), None):
            if result.grade:
                chances[result.grade] += chance
        return chances

    def parts(self) -> dict[str, dict[Value, Fraction]]:
        """For each part of the result, the chance of each value."""
        found: dict[str, Any] = {name: defaultdict(Fraction) for name in self.check.parts}
        for result, chance in self.outcomes(found.keys(), None) if found else ():
            for name, value in result.parts.items():
                found[name][value] += chance
        return {name: dict(sorted(chances.items())) for name, chances in found.items()}

    def ladder(self) -> list[Rung]:
        """The chance against each difficulty that the dice can decide, and each named one."""
        shift = -self.side.bonus if self.check.under else self.side.bonus
        totals = sorted(rolled + shift for rolled in self._odds().weights)
        difficulty = self.check.params.get("difficulty")
        words: dict[Number, str] = {
            n: w for w, n in (difficulty.named if difficulty else {}).items() if type(n) is int
        }
        rungs = {*totals[:: len(totals) // _MOST_RUNGS + 1], *words}
        return [Rung(r, self.with_target(r).chance(), words.get(r, "")) for r in sorted(rungs)]

    def without_automatic_result(self) -> "PreparedCheck":
        """The same attempt, even if the rules would decide it without them."""
        return self._replace(side=self.side._replace(verdict=None))

    def with_target(self, target: Number | None) -> "PreparedCheck":
        params = {"difficulty": target, **self.side.params}
        aimed = self._replace(side=self.side._replace(target=target, params=params))
        if outcomes := self.with_triggers:
            return aimed._replace(
                with_triggers=lambda parts, work, _: outcomes(parts, work, target)
            )
        return aimed

    def _depends_only_on_total(self) -> bool:
        """Whether success is only a matter of the total, so that no result need be judged."""
        check = self.check
        return not (
            self.then
            or self.with_triggers
            or check.names_rolls
            or check.late_verdicts
            or any(g.success is not None for g in check.grades.values())
        )

    def _odds(self, work: dice.OddsBudget | None = None) -> dice.Odds:
        """The odds of its dice, with those that effects add."""
        tree, extra = self.side_dice.total, self.side_dice.extra
        if extra:
            tree = Chain(tree, (("-" if self.check.under else "+", extra),))
        return cached(dice.odds, with_named_rolls(self.side_dice.rolls, tree), work)

    def _roll_needed(self, margin: Number) -> Number:
        """The roll of the dice that succeeds by exactly this much."""
        gap = margin - self.side.bonus
        return (self.side.target or 0) + (-gap if self.check.under else gap)

    def _automatic_verdict(self) -> bool | None:
        if self.with_triggers:
            return None
        theirs = self.opponent.side.verdict if self.opponent else None
        return not theirs if self.side.verdict is None and theirs is not None else self.side.verdict
