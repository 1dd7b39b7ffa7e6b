"""Every way that play can go, with its exact chance, found by playing it.

The procedure is run again for each choice of dice, so there is no second account of any rule.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence, Set
from fractions import Fraction
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

from statwright import dice, limits
from statwright.character.dice_source import DiceSource, RollableCheck
from statwright.character.entry_arguments import EntryArgument
from statwright.character.state import State
from statwright.dice.table_rolls import ROLLED
from statwright.errors import InputError, RefusedError, StatwrightError
from statwright.language.budget import WorkBudget
from statwright.language.scalar.compiler import Params
from statwright.language.syntax.tree import Node
from statwright.play.checks.result import CheckResult
from statwright.play.context import PlayContext
from statwright.play.events import Checked, Event, Said, Struck
from statwright.play.procedure import ActionPhase, ActionRun
from statwright.play.scene import CharacterArgument, Scene
from statwright.rules.model.procedures import Action

_T = TypeVar("_T")
_Options = Sequence[tuple[Any, Fraction]]
_NOTHING: Params = MappingProxyType({})
_TOO_MANY = "That can go in too many ways to work out its odds."
# Memory follows the size of the sheets, so each so many of their values count as one run more.
_VALUES_PER_RUN = 250


class DiceEnumerator(DiceSource):
    """A dice source that, over repeated runs, gives every outcome once."""

    def __init__(self, speaker: State | None = None) -> None:
        super().__init__(speaker=speaker)
        self.reset_budgets()
        self._totals: dict[Node, _Options] = {}
        # The choices of the present run: the options of each, and which is taken.
        self._options: list[_Options] = []
        self._taken: list[int] = []
        self._depth = 0

    def reset_budgets(self) -> None:
        """Start the budgets afresh. The odds of each roll stay cached."""
        self._runs = WorkBudget(limits.ACTION_BRANCHES, _TOO_MANY)
        self._terms = WorkBudget(limits.ACTION_ODDS_TERMS, _TOO_MANY)
        self._work = dice.OddsBudget()

    def charge(self, terms: float, values: int) -> None:
        """Charge the budgets for a run that evaluated these terms, on sheets of this size."""
        self._terms.spend(terms)
        self._runs.spend(values // _VALUES_PER_RUN)

    def roll(self, tree: Node) -> dice.Roll:
        return dice.Roll(self._choose(lambda: self._totals_of(tree)), tree, [])

    def use_table_rolls(self, text: str) -> None:
        raise InputError("Odds are of dice that are still to be rolled.", key=ROLLED)

    def check(self, attempt: RollableCheck, parts: Set[str]) -> Any:
        return self._choose(lambda: attempt.outcomes(parts, self._work))

    def each(self, run: Callable[[], _T]) -> Iterator[tuple[Fraction, _T]]:
        """What `run` gives, and with what chance, for each way that its dice can fall."""
        self._options, self._taken = [], []
        options, taken = self._options, self._taken
        while True:
            self._runs.spend(1)
            self._depth = 0
            self._amounts.clear()
            result, chance = run(), Fraction(1)
            for each, index in zip(options, taken, strict=True):
                chance *= each[index][1]
            yield chance, result
            while taken and taken[-1] == len(options[-1]) - 1:
                del options[-1], taken[-1]
            if not taken:
                return
            taken[-1] += 1

    def _choose(self, options: Callable[[], _Options]) -> Any:
        if self._depth == len(self._taken):
            self._options.append(options())
            self._taken.append(0)
        self._depth += 1
        return self._options[self._depth - 1][self._taken[self._depth - 1]][0]

    def _totals_of(self, tree: Node) -> _Options:
        if tree not in self._totals:
            odds = dice.odds(tree, work=self._work)
            self._totals[tree] = [
                (n, Fraction(w, odds.denominator)) for n, w in odds.weights.items()
            ]
        return self._totals[tree]


class OutcomeTag(NamedTuple):
    """Something that happened on a branch: a `hit`, a check's `result`, or words `said`."""

    # The target that it bears on, or else whoever it happened to.
    about: int
    kind: str
    text: str = ""
    # For a result: the check's label, and who rolled it.
    check: str = ""
    roller: int = 0


class OutcomeBranch(NamedTuple):
    chance: Fraction
    states: Mapping[int, State]
    tags: frozenset[OutcomeTag] = frozenset()
    # Set where the action turns out to be refused, and so changes nothing.
    refusal: StatwrightError | None = None
    given: Params = _NOTHING
    params: Params = _NOTHING


class CharacterOutcome(NamedTuple):
    chance: Fraction
    state: State
    tags: frozenset[OutcomeTag]


def outcomes_by_character(
    scene: Scene,
    who: int,
    action: Action,
    typed: Mapping[str, Any],
    enumerator: DiceEnumerator,
    on: Sequence[int] = (),
) -> tuple[dict[int, list[CharacterOutcome]], dict[str, Fraction]]:
    """Each character's possible outcomes, and the chance of each refusal.

    A target leaves the tree once the action is done with them, so the cost grows with the number of
    targets and not with their combinations.
    """
    tree = OutcomeTree(PlayContext(scene, enumerator), who, action, on, set_aside={*on} - {who})
    found = tree.expand(typed)
    if tree.aside and any(each.refusal for each in found):
        # A late refusal takes back what was done to those who have been set aside.
        tree = OutcomeTree(PlayContext(scene, enumerator), who, action, on)
        found = tree.expand(typed)
    others = {each: _outcomes_of(each, found) for each in scene.states if each not in tree.aside}
    refusals: dict[str, Fraction] = {}
    for each in (each for each in found if each.refusal):
        refusals[str(each.refusal)] = refusals.get(str(each.refusal), 0) + each.chance
    return tree.aside | others, refusals


class OutcomeTree:
    """Every outcome of one action, expanded phase by phase with a `DiceEnumerator`."""

    def __init__(
        self,
        context: PlayContext,
        who: int,
        action: Action,
        on: Sequence[int],
        set_aside: Set[int] = frozenset(),
        by: int | None = None,
    ) -> None:
        assert isinstance(context.dice_source, DiceEnumerator)
        self._context, self._enumerator, self._set_aside = context, context.dice_source, set_aside
        self._scene = Scene(dict(context.states), context.order)
        self._action_run = ActionRun(context, who, action, on, by)
        self._values = max(len(each.rules.definitions) for each in context.states.values())
        self.aside: dict[int, list[CharacterOutcome]] = {}

    def expand(self, typed: Mapping[str, Any]) -> list[OutcomeBranch]:
        found = [OutcomeBranch(Fraction(1), self._scene.states)]
        for phase in self._action_run.phases(typed):
            found = self._merged(
                after for each in found for after in self._branches_after(each, phase)
            )
            _, _, target, last = phase
            _raise_if_all_refused(found)
            if last and target is not None and target in self._set_aside:
                found = self._enforce_limits(found, target)
                self.aside[target] = _outcomes_of(target, found)
                found = self._merged(self._drop_target(target, each) for each in found)
        found = self._enforce_limits(found, *self._scene.states)
        _raise_if_all_refused(found)
        return self._merged(each._replace(given={}, params={}) for each in found)

    def _branches_after(self, branch: OutcomeBranch, phase: ActionPhase) -> Iterator[OutcomeBranch]:
        context, action_run = self._context, self._action_run
        call, arguments, target, _ = phase

        def run() -> OutcomeBranch:
            context.states, context.events = dict(branch.states), []
            context.reset_budget()
            action_run.given, action_run.params = branch.given, dict(branch.params)
            try:
                call(*arguments)
            except (RefusedError, InputError) as error:
                return OutcomeBranch(branch.chance, self._scene.states, refusal=error)
            finally:
                self._enumerator.charge(context.work_spent, self._values)
            tags = branch.tags.union(_tags_of(context.events, target))
            return OutcomeBranch(
                branch.chance, context.states, tags, None, action_run.given, action_run.params
            )

        if branch.refusal:
            yield branch
            return
        for chance, after in self._enumerator.each(run):
            yield after._replace(chance=branch.chance * chance)

    def _enforce_limits(self, found: list[OutcomeBranch], *id_of_role: int) -> list[OutcomeBranch]:
        before, kept = self._scene.states, []
        for each in found:
            try:
                self._context.enforce_limits(before, {who: each.states[who] for who in id_of_role})
            except RefusedError as error:
                each = OutcomeBranch(each.chance, before, refusal=error)
            kept.append(each)
        return kept

    def _drop_target(self, who: int, branch: OutcomeBranch) -> OutcomeBranch:
        target = self._action_run.action.target
        return branch._replace(
            states={**branch.states, who: self._scene.states[who]},
            tags=frozenset(each for each in branch.tags if each.about != who),
            # An action that is taken for each in turn works everything out afresh for the next.
            params=branch.params if target and target.several else {},
        )

    def _merged(self, found: Iterator[OutcomeBranch]) -> list[OutcomeBranch]:
        before, identity = self._scene.states, self._context.identity
        merged: dict[Hashable, OutcomeBranch] = {}
        for each in found:
            key = (
                tuple(None if s is before[k] else identity(s) for k, s in each.states.items()),
                each.tags,
                each.refusal is None,
                isinstance(each.refusal, InputError),
                tuple(map(_merge_key, (*each.given.values(), *each.params.values()))),
            )
            same = merged.get(key)
            merged[key] = same._replace(chance=same.chance + each.chance) if same else each
        return list(merged.values())


def _raise_if_all_refused(found: list[OutcomeBranch]) -> None:
    """Raise if every branch is refused. An input error goes before a refusal by the rules."""
    if len(refusals := [each.refusal for each in found if each.refusal]) == len(found):
        raise min(refusals, key=lambda each: isinstance(each, RefusedError))


def _merge_key(value: Any) -> Hashable:
    """What tells two branches' parameters apart. A character or entry counts by identity."""
    if type(value) is CharacterArgument:
        return value.id
    if type(value) is EntryArgument:
        return value.name
    return value.outcome if type(value) is CheckResult else value


def _tags_of(events: list[Event], target: int | None) -> Iterator[OutcomeTag]:
    for event in events:
        about = event.who if target is None else target
        if type(event) is Struck:
            yield OutcomeTag(event.on, "hit" if event.hit else "miss")
        elif type(event) is Checked and event.result.verdict:
            yield OutcomeTag(about, "result", event.result.verdict, event.result.label, event.who)
        elif type(event) is Said:
            yield OutcomeTag(about, "said", event.text)


def _outcomes_of(who: int, found: list[OutcomeBranch]) -> list[CharacterOutcome]:
    return [
        CharacterOutcome(
            each.chance, each.states[who], frozenset(m for m in each.tags if m.about == who)
        )
        for each in found
    ]
