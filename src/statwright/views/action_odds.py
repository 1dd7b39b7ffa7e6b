"""The exact odds of an action, character by character."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from heapq import nlargest
from typing import Any, Self, TypeVar

from msgspec import Struct, structs

from statwright.character.state import State
from statwright.dice.table_rolls import ROLLED
from statwright.language.syntax.tree import Value
from statwright.play.alike import first_alike
from statwright.play.enumerator import DiceEnumerator
from statwright.play.outcome_tree import CharacterOutcome, OutcomeTag, outcomes_by_character
from statwright.play.scene import Scene, is_out, points
from statwright.rules.model.inputs import find_key
from statwright.rules.model.procedures import Action
from statwright.views.report import compare

_T = TypeVar("_T")


class CheckVerdict(str):
    """A key such as `Dodge: success`, which also has its two parts as fields."""

    check: str
    verdict: str

    @classmethod
    def of(cls, check: str, verdict: str) -> Self:
        key = cls(f"{check}: {verdict}")
        key.check, key.verdict = check, verdict
        return key


class Prospect(Struct, kw_only=True):
    """How an action may go for one character."""

    name: str
    id: int | None = None
    # None where it neither hits nor misses.
    hit: Fraction | None
    # That they are out of the fight afterwards.
    down: Fraction
    # Of the points that they lose, temporary ones included. A cure is a negative loss.
    mean: Fraction
    loses: dict[int, Fraction]
    # The chance of each result of its checks, and of each thing that it says.
    results: dict[CheckVerdict, Fraction]
    said: dict[str, Fraction]
    # The chance that each trigger fires.
    triggers: dict[str, Fraction] = {}
    # By label: the chance of gaining a condition or an effect, or of being rid of one.
    gains: dict[str, Fraction]
    ends: dict[str, Fraction]
    # For each other value on the sheet that may change, the chance of each that it ends at.
    values: dict[str, dict[Value, Fraction]]
    # That the dice lead to a refusal, which changes nothing.
    refused: Fraction = Fraction(0)
    # Such as the likeliest reason for that.
    notices: list[str] = []

    @property
    def is_uncertain(self) -> bool:
        """Whether any part of it depends on the dice."""
        spreads: list[Mapping[Any, Fraction]] = [self.loses, self.results, self.said, self.gains]
        spreads += [self.ends, self.triggers, *self.values.values()]
        chances = (self.refused, *(each for spread in spreads for each in spread.values()))
        return any(0 < each < 1 for each in chances)

    @property
    def is_at_stake(self) -> bool:
        """Whether it may do more to them than a sure cost, such as an arrow."""
        return self.is_uncertain or bool(self.down or any(self.loses))

    @property
    def is_affected(self) -> bool:
        changes = self.gains or self.ends or self.values or any(self.loses)
        return bool(self.results or self.triggers or changes)


def action_prospects(
    scene: Scene,
    who: int,
    action: Action,
    typed: Mapping[str, Any],
    on: Sequence[int] = (),
    speaker: State | None = None,
    *,
    secrets: bool = True,
) -> list[Prospect]:
    """Each target's, then those of anyone else whom it may affect.

    Without `secrets`, nothing is said of the table's hidden values.
    """

    def prospects(targets: Sequence[int]) -> tuple[dict[int, Prospect], bool]:
        enumerator = DiceEnumerator(speaker)
        found, refusals, separate = outcomes_by_character(
            scene, who, action, typed, enumerator, targets
        )
        each = {k: _odds_for_character(k, scene, found[k], refusals) for k in found}
        each[who].values |= _tally_chances(who, scene, found[who], secrets)
        return each, separate

    # Of targets who are alike, one stands for all, if none has a bearing on another.
    has_typed_dice = find_key(ROLLED, typed)
    twins = {} if has_typed_dice else first_alike(scene, action, [k for k in on if k != who])
    each, separate = prospects([k for k in on if k not in twins])
    if twins and (not separate or any(_is_named_in(each[k]) for k in twins.values())):
        each, twins = prospects(on)[0], {}
    for twin, first in twins.items():
        each[twin] = structs.replace(each[first], name=scene.states[twin].record.name, id=twin)
    named = list(on) or [who]
    return [each[k] for k in dict.fromkeys([*named, *each]) if k in named or each[k].is_affected]


def _is_named_in(odds: Prospect) -> bool:
    texts = (*odds.results, *odds.said, *odds.triggers, *odds.gains, *odds.ends, *odds.notices)
    return any(odds.name in each for each in texts)


def _tally_chances(
    who: int, scene: Scene, found: list[CharacterOutcome], secrets: bool
) -> Iterator[tuple[str, dict[Value, Fraction]]]:
    """For each value of their side, the fight or the table that may change, how it may end."""
    rules, side = scene.states[who].rules, scene.order.side_of(who) if scene.order else 0
    for name, tally in rules.fight.tallies.items():
        ends: dict[Value, Fraction] = defaultdict(Fraction)
        is_left_out = tally.input.formula or (tally.input.hidden and not secrets)
        for outcome in () if is_left_out else found:
            ends[outcome.tallies.value(rules, name, side)] += outcome.chance
        if ends and list(ends) != [scene.tallies.value(rules, name, side)]:
            yield tally.input.label, dict(sorted(ends.items()))


def _result_labels(scene: Scene, found: list[CharacterOutcome]) -> dict[OutcomeTag, CheckVerdict]:
    """Words for each result, which tell apart the rolls of a check that is made again."""
    rollers = defaultdict[str, set[int]](set)
    repeated, tags = set[tuple[str, int]](), set[OutcomeTag]()
    for outcome in found:
        tags.update(own := [each for each in outcome.tags if each.kind == "result"])
        rolls = Counter((each.check, each.roller) for each in own)
        repeated.update(roll for roll, verdicts in rolls.items() if verdicts > 1)
        for check, roller in rolls:
            rollers[check].add(roller)

    def words(tag: OutcomeTag) -> CheckVerdict:
        whose = f"{scene.states[tag.roller].record.name}'s " * (len(rollers[tag.check]) > 1)
        often = ", at least once" * ((tag.check, tag.roller) in repeated)
        return CheckVerdict.of(f"{whose}{tag.check}{often}", tag.text)

    return {tag: words(tag) for tag in tags}


def _odds_for_character(
    who: int, scene: Scene, found: list[CharacterOutcome], refusals: Mapping[str, Fraction]
) -> Prospect:
    before, results = scene.states[who], _result_labels(scene, found)

    def chances(of: Callable[[CharacterOutcome], Iterable[_T]]) -> dict[_T, Fraction]:
        totals: dict[_T, Fraction] = defaultdict(Fraction)
        for outcome in found:
            for each in dict.fromkeys(of(outcome)):
                totals[each] += outcome.chance
        return dict(totals)

    def chances_of_kind(kind: str) -> dict[str, Fraction]:
        return dict(sorted(chances(lambda f: (m.text for m in f.tags if m.kind == kind)).items()))

    reports = {id(outcome.state): compare(before, outcome.state) for outcome in found}

    def gained(outcome: CharacterOutcome) -> list[str]:
        report = reports[id(outcome.state)]
        conditions = [each.label for each in report.conditions_gained]
        return conditions + [each.name for each in report.effects_added]

    def ended(outcome: CharacterOutcome) -> list[str]:
        report = reports[id(outcome.state)]
        return [each.label for each in report.conditions_lost] + report.effects_ended

    def fired(outcome: CharacterOutcome) -> Iterator[str]:
        for each in (each for each in outcome.tags if each.kind == "trigger"):
            yield f"{scene.states[each.roller].record.name}'s " * (each.roller != who) + each.text

    def distribution(key: str) -> dict[Value, Fraction]:
        ends = chances(lambda o: [o.state.values[key]] if key in o.state.values else [])
        return dict(sorted(ends.items()))

    loses = dict(sorted(chances(lambda o: [points(before) - points(o.state)]).items()))
    pool = before.rules.fight.pool
    # What goes with being out of the fight, such as a speed of 0, is left out.
    changed = {
        change.key: change.label
        for outcome in found
        for change in reports[id(outcome.state)].changes
        if change.pool or is_out(before) or not is_out(outcome.state)
    }
    hit, miss = chances_of_kind("hit"), chances_of_kind("miss")
    return Prospect(
        name=before.record.name,
        id=who,
        hit=hit.get("", Fraction(0)) if hit or miss else None,
        down=sum((outcome.chance for outcome in found if is_out(outcome.state)), Fraction(0)),
        mean=sum((lost * chance for lost, chance in loses.items()), Fraction(0)),
        loses=loses,
        results=dict(sorted(chances(lambda f: filter(None, map(results.get, f.tags))).items())),
        said=chances_of_kind("said"),
        triggers=dict(sorted(chances(fired).items())),
        gains=chances(gained),
        ends=chances(ended),
        values={
            label: distribution(key)
            for key, label in changed.items()
            if key not in (pool, f"{pool}.temp")
        },
        refused=sum(refusals.values(), Fraction(0)),
        notices=[f"If refused: {why}" for why in nlargest(1, refusals, refusals.__getitem__)],
    )
