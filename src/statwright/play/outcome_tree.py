"""Every way that play can go, with its exact chance, found by playing it.

The procedure is run again for each choice of dice, so there is no second account of any rule.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence, Set
from fractions import Fraction
from types import MappingProxyType
from typing import Any, NamedTuple

from statwright.character.entry_arguments import EntryArgument
from statwright.character.state import State
from statwright.dice.table_rolls import ROLLED
from statwright.errors import InputError, RefusedError, StatwrightError
from statwright.language.scalar.compiler import Params
from statwright.play.checks.result import CheckResult
from statwright.play.context import PlayContext, encode_sorted
from statwright.play.engine import Engine
from statwright.play.enumerator import DiceEnumerator
from statwright.play.events import Checked, Event, Said, Struck, Triggered
from statwright.play.procedure import ActionPhase, ActionRun
from statwright.play.scene import CharacterArgument, Scene, States
from statwright.play.tallies import NO_TALLIES, Tallies
from statwright.rules.model.procedures import Action
from statwright.rules.model.triggers import BYSTANDERS, Trigger

_NOTHING: Params = MappingProxyType({})


class OutcomeTag(NamedTuple):
    """What happened on a branch: a `hit`, a check's `result`, a `trigger`, or words `said`."""

    # The target that it bears on, or else whoever it happened to.
    about: int
    kind: str
    text: str = ""
    # For a result: the check's label, and who rolled it. For a trigger: its holder.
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
    tallies: Tallies = NO_TALLIES
    # The dice that were typed, and are not yet used.
    rolled: str = ""


class CharacterOutcome(NamedTuple):
    chance: Fraction
    state: State
    tags: frozenset[OutcomeTag]
    tallies: Tallies


class ActionOutcomes(NamedTuple):
    by_character: dict[int, list[CharacterOutcome]]
    # The chance of each refusal.
    refusals: dict[str, Fraction]
    # Whether what became of each target had no bearing on anyone else.
    is_separate: bool


def outcomes_by_character(
    scene: Scene,
    who: int,
    action: Action,
    typed: Mapping[str, Any],
    enumerator: DiceEnumerator,
    on: Sequence[int] = (),
) -> ActionOutcomes:
    """Each character's possible outcomes.

    A target leaves the tree once the action is done with them, so the cost grows with the number of
    targets and not with their combinations.
    """
    tree = OutcomeTree(Engine(scene, enumerator), who, action, on, set_aside={*on} - {who})
    found = tree.expand(typed)
    # A late refusal takes back what was done to those who have been set aside.
    if tree.aside and (tree.has_reached_aside or any(each.refusal for each in found)):
        tree = OutcomeTree(Engine(scene, enumerator), who, action, on)
        found = tree.expand(typed)
    everyone = dict.fromkeys(
        k for each in found for k in (*each.states, *(t.about for t in each.tags))
    )
    others = {each: _outcomes_of(each, found) for each in everyone if each not in tree.aside}
    refusals: dict[str, Fraction] = {}
    for each in (each for each in found if each.refusal):
        refusals[str(each.refusal)] = refusals.get(str(each.refusal), 0) + each.chance
    is_separate = tree.aside.keys() == {*on} and not tree.has_mixed_targets
    return ActionOutcomes(tree.aside | others, refusals, is_separate)


class OutcomeTree:
    """Every outcome of one action, expanded phase by phase with a `DiceEnumerator`."""

    def __init__(
        self,
        context: PlayContext,
        who: int,
        action: Action,
        on: Sequence[int],
        set_aside: Set[int] = frozenset(),
    ) -> None:
        assert isinstance(context.dice_source, DiceEnumerator)
        self._context, self._enumerator, self._set_aside = context, context.dice_source, set_aside
        self._scene = context.scene.with_states({})
        self._action_run, self._on = ActionRun(context, who, action, on), on
        self._values = max(len(each.rules.definitions) for each in context.states.values())
        self.aside: dict[int, list[CharacterOutcome]] = {}
        # Whether a rule went on to read or change one who had been set aside.
        self.has_reached_aside = False
        # Whether it read a group, or dealing with one target changed anything but them.
        self.has_mixed_targets = False

    def expand(self, typed: Mapping[str, Any]) -> list[OutcomeBranch]:
        found = [OutcomeBranch(Fraction(1), self._scene.states, tallies=self._scene.tallies)]
        for phase in self._action_run.phases(typed):
            found = self._merged(
                after for each in found for after in self._branches_after(each, phase)
            )
            _, _, target, last = phase
            _raise_if_all_refused(found)
            if last and target is not None and self._can_set_aside(target, found):
                found = self._enforce_limits(found, target)
                self.aside[target] = _outcomes_of(target, found)
                found = self._merged(self._drop_target(target, each) for each in found)
        found = self._enforce_limits(found)
        _raise_if_all_refused(found)
        return self._merged(each._replace(given={}, params={}) for each in found)

    def _can_set_aside(self, who: int, found: list[OutcomeBranch]) -> bool:
        """Not if the rest of the action could set off a trigger that is theirs, or reads them."""
        action = self._action_run.action
        is_last = not (action.target and action.target.several)
        if not is_last and len(self._on) == 1 and self._is_awaited_afterwards(found):
            # A trigger would read them as its `target`.
            return False

        def waits(trigger: Trigger) -> bool:
            is_after = trigger.moment.edge == "after" and trigger.moment.name in action.known_as
            return trigger.moment.subject != "time" and bool(
                trigger.roles & BYSTANDERS
                or (is_after and not is_last and "target" in trigger.roles)
            )

        indexes = {each.states[who].triggers for each in found}
        return who in self._set_aside and not any(
            waits(each.trigger) for index in indexes for each in index.held
        )

    def _is_awaited_afterwards(self, found: list[OutcomeBranch]) -> bool:
        """Whether the actor or a bystander has a trigger for the end of the action."""
        run, order = self._action_run, self._scene.order
        holders = [run.who, *(order.sides if order else ())]
        everyone = (States(each.states, self._scene.states.__getitem__) for each in found)
        indexes = {s.triggers for each in everyone for k in holders if (s := each.find(k))}
        waiting = (held for index in indexes for held in index.waiting.get(("after", "action"), ()))
        return any(each.trigger.moment.name in run.action.known_as for each in waiting)

    def _refused(self, branch: OutcomeBranch, error: StatwrightError) -> OutcomeBranch:
        scene = self._scene
        return OutcomeBranch(branch.chance, scene.states, refusal=error, tallies=scene.tallies)

    def _branches_after(self, branch: OutcomeBranch, phase: ActionPhase) -> Iterator[OutcomeBranch]:
        context, action_run = self._context, self._action_run
        call, arguments, target, _ = phase

        def run() -> OutcomeBranch:
            context.start_from(Scene(branch.states, self._scene.order, branch.tallies))
            context.reached.clear()
            context.reset_budget()
            action_run.given, action_run.params = branch.given, dict(branch.params)
            if ROLLED in branch.given:
                self._enumerator.use_table_rolls(branch.rolled)
            try:
                call(*arguments)
            except (RefusedError, InputError) as error:
                return self._refused(branch, error)
            finally:
                self._enumerator.charge(context.work_spent, self._values)
            reached = context.reached.union(who for who, _ in context.changes)
            self.has_reached_aside |= not reached.isdisjoint(self.aside)
            self.has_mixed_targets |= bool(context.reached) or (
                target is not None and bool(reached - {target} or context.tallies != branch.tallies)
            )
            tags = branch.tags.union(_tags_of(context.events, target))
            states = States(context.states, self._scene.states.__getitem__)
            given, params = action_run.given, action_run.params
            left = ",".join(self._enumerator.table_rolls.left.values())
            return OutcomeBranch(
                branch.chance, states, tags, None, given, params, context.tallies, left
            )

        if branch.refusal:
            yield branch
            return
        for chance, after in self._enumerator.each(run):
            yield after._replace(chance=branch.chance * chance)

    def _enforce_limits(self, found: list[OutcomeBranch], *only: int) -> list[OutcomeBranch]:
        before, kept = self._scene.states, []
        for each in found:
            try:
                self._context.enforce_limits(
                    before, {k: each.states[k] for k in only or each.states}
                )
            except RefusedError as error:
                each = self._refused(each, error)
            kept.append(each)
        return kept

    def _drop_target(self, who: int, branch: OutcomeBranch) -> OutcomeBranch:
        target, before = self._action_run.action.target, self._scene.states
        return branch._replace(
            states=States({**branch.states, who: before[who]}, before.__getitem__),
            tags=frozenset(each for each in branch.tags if each.about != who),
            # An action that is taken for each in turn works everything out afresh for the next.
            params=branch.params if target and target.several else {},
        )

    def _merged(self, found: Iterator[OutcomeBranch]) -> list[OutcomeBranch]:
        before, identity = self._scene.states, self._context.identity
        merged: dict[Hashable, OutcomeBranch] = {}
        for each in found:
            key = (
                frozenset((k, identity(s)) for k, s in each.states.items() if s is not before[k]),
                each.tallies is self._scene.tallies or encode_sorted(each.tallies),
                each.tags,
                each.rolled,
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
        elif type(event) is Triggered:
            yield OutcomeTag(about, "trigger", event.label, roller=event.who)


def _outcomes_of(who: int, found: list[OutcomeBranch]) -> list[CharacterOutcome]:
    return [
        CharacterOutcome(
            each.chance,
            each.states[who],
            frozenset(m for m in each.tags if m.about == who),
            each.tallies,
        )
        for each in found
    ]
