"""Make a check in a scene, with the triggers before and after it and any follow-up chosen."""

from collections.abc import Mapping, Set
from fractions import Fraction
from typing import Any

from msgspec import Struct, structs

from statwright import dice
from statwright.character.parameters import read_value
from statwright.language.syntax.tree import Number
from statwright.play.checks.attempt import Outcomes, PreparedCheck
from statwright.play.checks.prepare import attempt
from statwright.play.checks.result import CheckResult, Retake
from statwright.play.context import PlayContext
from statwright.play.enumerator import DiceEnumerator
from statwright.play.events import Checked
from statwright.play.follow_ups import replay_for_follow_up
from statwright.play.occasion import Occasion, OuterAction
from statwright.play.trial_payer import TrialDice, TrialPayer
from statwright.rules.model.inputs import find_key
from statwright.rules.model.reserved import OPPONENT, RESULT
from statwright.rules.model.triggers import Edge


class CheckRun(Struct):
    context: PlayContext
    who: int
    # A check, an entry that can be rolled, or an attribute that a check takes.
    name: str
    typed: Mapping[str, Any]
    against: int | None = None
    # The action that makes it, if one does.
    outer: OuterAction | None = None

    def prepare(self) -> PreparedCheck:
        """Fire the triggers before it. An opponent who rolls makes a check too."""
        made = self._attempt(self.typed)
        if not self._is_awaited("before"):
            return made
        mine = self._fire("before", made)
        theirs = self._fire("before", made.opponent, OPPONENT) if made.opponent else None
        if not (mine.fired or (theirs and theirs.fired)):
            return made
        changed = dict(mine.changed)
        if theirs:
            changed |= {OPPONENT + key: value for key, value in theirs.changed.items()}
        kept = {key: value for key, value in self.typed.items() if not find_key(key, changed)}
        made = _with_verdict(self._attempt(kept | changed), mine)
        if made.opponent and theirs:
            return made._replace(opponent=_with_verdict(made.opponent, theirs))
        return made

    def roll(
        self,
        made: PreparedCheck,
        purpose: tuple[object, ...] = (),
        parts: Set[str] = frozenset(),
        *,
        pays: bool = True,
    ) -> CheckResult:
        """Roll it, pay for any follow-up, and fire the triggers after it.

        `purpose` names its dice on the tape. The odds tell apart only those `parts` of the result.
        """
        context, dice_source = self.context, self.context.dice_source
        if isinstance(dice_source, DiceEnumerator):
            parts = parts | self._parts_that_triggers_read(made)
        if purpose:
            dice_source.set_purpose(*purpose)
        result: CheckResult = dice_source.check(made, parts)
        if result.replay:
            result = self._followed_up(made, result, purpose)
        context.rolled += 1
        place = len(context.events)
        context.events.append(Checked(self.who, result))
        for cost in result.costs if pays else ():
            context.pay(self.who, cost)
        if (final := self._after(made, result)) is not result:
            context.events[place] = Checked(self.who, final)
        return final

    def _parts_that_triggers_read(self, made: PreparedCheck) -> Set[str]:
        context, parties = self.context, self._parties
        parts = context.results_read(made.check.key, self.outer, *parties)
        theirs = made.opponent and context.results_read(made.opponent.check.key, None, *parties)
        if not theirs:
            return parts
        # Each side is the other's opponent, and the margin is the same for both but for its sign.
        swapped = (k.removeprefix(OPPONENT) if OPPONENT in k else OPPONENT + k for k in theirs)
        return {*parts, *swapped, "margin"}

    def for_odds(self) -> PreparedCheck:
        """Ready to be asked for its chances, which count every trigger. Nothing is changed."""
        if not (self._is_awaited("before") or self._is_awaited("after")):
            return self._attempt(self.typed)
        enumerator = DiceEnumerator()
        self._attempt(self.typed)
        ways = [made for _, made in enumerator.each(lambda: self._on_copy(enumerator).prepare())]
        if ways[1:] or self._is_awaited("after"):
            return ways[0]._replace(with_triggers=self._outcomes)
        return ways[0]

    def _outcomes(self, parts: Set[str], work: dice.OddsBudget, target: Number | None) -> Outcomes:
        enumerator = DiceEnumerator(work=work)

        def run() -> CheckResult:
            copy = self._on_copy(enumerator)
            made = copy.prepare()
            return copy.roll(made if target is None else made.with_target(target), parts=parts)

        return [(result, Fraction(chance)) for chance, result in enumerator.each(run)]

    def _on_copy(self, enumerator: DiceEnumerator) -> "CheckRun":
        return structs.replace(self, context=self.context.scratch(enumerator))

    def _attempt(self, typed: Mapping[str, Any]) -> PreparedCheck:
        states, dice_source = self.context.states, self.context.dice_source
        opponent = None if self.against is None else states[self.against]
        return self.with_payer(attempt(states[self.who], self.name, typed, dice_source, opponent))

    def with_payer(self, made: PreparedCheck) -> PreparedCheck:
        # A cost that is being tried may ask for a check's chance, which must not try it again.
        if not made.check.follow_ups or type(self.context.dice_source) is TrialDice:
            return made
        return made._replace(payer=TrialPayer(self.context, self.who))

    @property
    def _parties(self) -> tuple[int, int, int]:
        """The roller stands in for an opponent or an outer actor, if there is none."""
        who, against = self.who, self.against
        return who, who if against is None else against, self.outer.who if self.outer else who

    def _is_awaited(self, edge: Edge) -> bool:
        return self.context.listens(edge, "check", *self._parties)

    def _fire(
        self, edge: Edge, made: PreparedCheck, side: str = "", result: CheckResult | None = None
    ) -> Occasion:
        """Triggers see the modifier as it was given, without what effects and entries add."""
        context, check = self.context, made.check
        who = self.against if side and self.against is not None else self.who
        given = next((v for k, v in self.typed.items() if k.lower() == f"{side}modifier"), None)
        modifier = check.params["modifier"]
        params = {**made.side.params, RESULT: result} if result else {**made.side.params}
        params["modifier"] = read_value(
            context.states[who], modifier, given or modifier.default or 0, context.dice_source
        )
        targets = [] if side or self.against is None else [self.against]
        occasion = Occasion(edge, "check", {check.key}, who, targets, self.outer, params)
        occasion.inputs = check.params
        context.fire(occasion)
        return occasion

    def _after(self, made: PreparedCheck, result: CheckResult) -> CheckResult:
        if not self._is_awaited("after"):
            return result
        mine = self._fire("after", made, result=result)
        result = _overruled(result, made, mine.success, mine.decided_by)
        if made.opponent and result.opponent:
            margin = result.margin and -result.margin
            own = structs.replace(
                result.opponent, success=not result.success, margin=margin, opponent=result
            )
            theirs = self._fire("after", made.opponent, OPPONENT, own)
            if theirs.success is not None:
                return _overruled(result, made, not theirs.success, theirs.decided_by)
        return result

    def _followed_up(
        self, made: PreparedCheck, result: CheckResult, purpose: tuple[object, ...]
    ) -> CheckResult:
        """A follow-up that is chosen later has the whole step taken again, and is made here."""
        context, tape = self.context, self.context.dice_source.tape
        if not tape:
            # An action depends on this result, and cannot be taken again.
            return structs.replace(result, follow_ups={}, replay=None) if self.outer else result
        place, chosen = tape.choices_at(self.who, made.check.key, self.against)
        for choice in chosen:
            assert result.replay
            replay = structs.replace(result.replay, retake=Retake(costs=(owed := result.costs)))
            opponent = None
            if self.against is not None and result.opponent and result.opponent.replay:
                opponent = context.states[self.against], result.opponent.replay
            state = context.states[self.who]
            again = replay_for_follow_up(state, replay, choice.name, choice.params, opponent)
            tape.set_purpose(*purpose, choice.name)
            with context.dice_source.without_table_rolls():
                result = self.with_payer(again).roll(context.dice_source)
            result.owed = owed
            tape.made.append(choice)
        assert result.replay
        is_acted_on = bool(self.outer) or self._is_awaited("after")
        result.replay.retake = Retake(place, is_acted_on, result.costs)
        for event in context.events:
            # Only their last roll can be followed up, or the one that they have begun on.
            if type(event) is Checked and event.who == self.who:
                is_begun = event.result.follow_up and not event.result.earlier
                (result if is_begun else event.result).follow_ups = {}
        return result


def _with_verdict(made: PreparedCheck, occasion: Occasion) -> PreparedCheck:
    if occasion.success is None:
        return made
    return made._replace(side=made.side._replace(verdict=occasion.success))


def _overruled(
    result: CheckResult, made: PreparedCheck, success: bool | None, by: str
) -> CheckResult:
    """It takes the nearest grade that agrees, if there is one, and can no longer be followed up."""
    if success is None or success == result.success:
        return result
    key = made.check.nearest_grade(result.grade_key, success)
    label = made.check.grades[key].label if key else ""
    return structs.replace(
        result,
        success=success,
        grade=label,
        grade_key=key,
        grade_decides=bool(key),
        decided_by=by,
        follow_ups={},
    )
