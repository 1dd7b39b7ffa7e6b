"""What a fighter does with a turn: the attack that takes most, or a cure for the fallen."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cache, lru_cache
from heapq import nlargest
from itertools import product
from typing import NamedTuple, TypeAlias

from statwright.analysis import limits
from statwright.analysis.forecast.fighter import MOST_ROUNDS, Fighter, Lineup
from statwright.analysis.forecast.rehearsal.known_states import Known
from statwright.analysis.forecast.rehearsal.transitions import (
    Change,
    LateRefusalError,
    Option,
    Rehearsal,
    Script,
)
from statwright.analysis.forecast.rehearsal.watched_state import roots_of
from statwright.character.unhurt import unhurt
from statwright.errors import LimitError
from statwright.rules.model.procedures import Action, EditByName
from statwright.rules.model.reserved import ATTACK, SELF
from statwright.rules.rules import Rules

# The attacks that are still to come in a turn. Each is an option's key, or a number that stands
# for any option that a turn allows so many times.
Rest: TypeAlias = tuple[Hashable, ...]
# What follows a cure: the turn is over, without an attack.
SPENT: Rest = (None,)
# Chances that differ by less than this are a tie.
_DIGITS = 9
_MOST_FOLLOWED, _UNLIKELY = 40, 0.001


class Worth(NamedTuple):
    """What a move does to its target on average. The better attack is the greater."""

    # In points or, where they can be put out in some other way, as a share of the way there.
    loss: float
    # The chance that they are out afterwards.
    out: float
    is_free: bool
    # The chance that it does anything to them.
    change: float
    # Whether it may change something besides their points that can put them out.
    goes_past_points: bool


class Choice(NamedTuple):
    # None where there is nothing to do to this target.
    option: Option | None
    script: Script
    rest: Rest = ()


_NOTHING = Script({((), ()): 1.0})


class Tactics:
    def __init__(self, rehearsal: Rehearsal) -> None:
        self.rehearsal = rehearsal
        # By fighter's id: the labels of the moves that they have made.
        self.used: dict[int, dict[str, None]] = defaultdict(dict)
        self._worths: dict[tuple[Script, Known], Worth] = {}
        self._paces: dict[tuple[Script, Known], float] = {}
        self._unhurt: dict[Hashable, Known] = {}

    def attack(
        self, actor: Fighter, state: Known, target: Fighter, theirs: Known, rest: Rest = ()
    ) -> Choice:
        """The first attack of a turn or, with a `rest`, the next."""
        options = self.rehearsal.options(state)
        if rest:
            options = [each for each in options if _meets(each, rest[0])]
        ranked = self._ranked(options, actor, state, target, theirs, whole_turn=not rest)
        for option, _ in ranked:
            script = self.rehearsal.script(option, actor, target, state, theirs)
            self.rehearsal.heed(option)
            if script.outcomes:
                self.used[actor.id][option.label] = None
                return Choice(option, script, rest[1:] if rest else _following(option, ranked))
        return Choice(None, _NOTHING, rest[1:])

    def cure(self, healer: Fighter, state: Known, ally: Fighter, theirs: Known) -> Choice:
        """Of those that use something up, the likeliest to raise them, and then the largest."""
        best, choice = (0.0, 0.0), Choice(None, _NOTHING)
        for option in self._remedies(healer, state, ally):
            script = self.rehearsal.script(option, healer, ally, state, theirs)
            if script.outcomes and script.spends:
                worth = self._worth(script, theirs)
                if (good := (round(1 - worth.out, _DIGITS), -worth.loss)) > best:
                    best, choice = good, Choice(option, script, SPENT)
        if choice.option:
            self.used[healer.id][choice.option.label] = None
        return choice

    def may_cure(self, healer: Fighter, ally: Fighter) -> bool:
        """False only if all that they can do to another is free, or does harm."""
        return any(self._remedies(healer, self.at_best(healer), ally))

    def _remedies(self, healer: Fighter, state: Known, ally: Fighter) -> Iterator[Option]:
        """Moves that would not be free, and would do no harm, were the ally unhurt."""
        theirs = self.at_best(ally)
        for option in self.rehearsal.options(state):
            if option.action.key != ATTACK and _may_cost(option.action):
                script = self.rehearsal.script(option, healer, ally, state, theirs)
                if script.spends and self._worth(script, theirs).loss <= 0:
                    yield option

    def pairings(self, lineup: Lineup) -> list[tuple[Fighter, Fighter]]:
        """Each fighter with each foe. Of several who are alike, one stands for all."""
        atlas = self.rehearsal.atlas
        a, b = ({atlas.of(f.state): f for f in lineup.side(side)}.values() for side in (0, 1))
        return [*product(a, b), *product(b, a)]

    def can_hurt(self, actor: Fighter, target: Fighter) -> bool:
        """Whether, on their feet and with what they now carry, they can do anything to them."""
        return any(worth.change for _, worth in self._at_the_start(actor, target))

    def attacks(self, actor: Fighter, target: Fighter) -> list[Option]:
        """The moves that they weigh against this target."""
        return [option for option, _ in self._at_the_start(actor, target)]

    def _at_the_start(self, actor: Fighter, target: Fighter) -> list[tuple[Option, Worth]]:
        state, theirs = self.at_best(actor), self.at_best(target)
        return self._ranked(self.rehearsal.options(state), actor, state, target, theirs)

    def trial(self, option: Option, actor: Fighter, target: Fighter) -> Worth:
        """What a move does when both are unhurt."""
        state, theirs = self.at_best(actor), self.at_best(target)
        return self._worth(self.rehearsal.script(option, actor, target, state, theirs), theirs)

    def is_idle(self, actor: Fighter, target: Fighter) -> bool:
        """Whether no attack of theirs on this target would change either of them."""
        state, theirs = (self.rehearsal.atlas.of(each.state) for each in (actor, target))
        for option, _ in self._ranked(self.rehearsal.options(state), actor, state, target, theirs):
            script = self.rehearsal.script(option, actor, target, state, theirs)
            if any(own for own, _ in script.outcomes) or self._worth(script, theirs).change:
                return False
        return True

    def _ranked(
        self,
        options: Iterable[Option],
        actor: Fighter,
        state: Known,
        target: Fighter,
        theirs: Known,
        whole_turn: bool = False,
    ) -> list[tuple[Option, Worth]]:
        """Attacks, best first. They are judged on the target unhurt, where no damage is wasted."""
        rated, fresh = [], self.at_best(target, theirs)
        scripts = [(o, self.rehearsal.script(o, actor, target, state, fresh)) for o in options]
        worths = [self._worth(script, fresh) for _, script in scripts]
        if any(each.goes_past_points for each in worths):
            paces = [self._pace(*each, actor, state, target, fresh) for each in scripts]
            if any(paces):
                worths = [
                    w._replace(loss=p or min(w.loss, 0)) for w, p in zip(worths, paces, strict=True)
                ]
        for (option, _), worth in zip(scripts, worths, strict=True):
            # The game's own attack is made even if it seems to do nothing, as a last resort.
            if worth[:2] > (0, 0) or (option.action.key == ATTACK and worth.loss == 0):
                rated.append((option, worth))
        if not whole_turn:
            return sorted(rated, key=lambda each: each[1], reverse=True)
        routine = sum(option.in_routine * worth.loss for option, worth in rated)

        def for_the_turn(each: tuple[Option, Worth]) -> tuple[object, ...]:
            option, worth = each
            loss = max(option.per_turn * worth.loss, routine if option.in_routine else 0)
            return round(loss, _DIGITS), worth

        able = (each for each in rated if each[0].per_turn or each[0].in_routine)
        return sorted(able, key=for_the_turn, reverse=True)

    def _worth(self, script: Script, target: Known) -> Worth:
        if (worth := self._worths.get((script, target))) is None:
            loss = out = change = 0.0
            past, before = False, target.state.frame.stored
            others = _other_ways_out(target.state.rules)
            for (_, theirs), chance in script.outcomes.items():
                for after, share in self._after(theirs, target).items():
                    loss += chance * share * (target.points - after.points)
                    out += chance * share * after.out
                    change += chance * share * (after is not target)
                    now = after.state.frame.stored
                    past = past or any(now.get(key) != before.get(key) for key in others)
            loss, out = round(loss, _DIGITS), round(out, _DIGITS)
            worth = self._worths[script, target] = Worth(loss, out, not script.spends, change, past)
        return worth

    def _pace(
        self,
        option: Option,
        first: Script,
        actor: Fighter,
        state: Known,
        target: Fighter,
        fresh: Known,
    ) -> float:
        """One over the number of uses that it takes to put them out, or 0 if it never does."""
        if (first, fresh) in self._paces:
            return self._paces[first, fresh]

        @cache
        def after(known: Known) -> dict[Known, float]:
            spread: dict[Known, float] = defaultdict(float)
            script = self.rehearsal.script(option, actor, target, state, known)
            for (_, theirs), chance in script.outcomes.items():
                for each, share in self._after(theirs, known).items():
                    spread[each] += chance * share
            return spread or {known: 1.0}

        standing, left, uses = {fresh: 1.0}, 1.0, 0.0
        for _ in range(MOST_ROUNDS):
            uses += left
            reached: dict[Known, float] = defaultdict(float)
            for known, chance in standing.items():
                for each, share in after(known).items():
                    reached[each] += chance * share * (not each.out)
            if (left := sum(reached.values())) < _UNLIKELY:
                break
            # The likeliest states stand for all, which bounds the work.
            kept = nlargest(_MOST_FOLLOWED, reached, reached.__getitem__)
            scale = left / sum(reached[each] for each in kept)
            standing = {each: reached[each] * scale for each in kept if not each.out}
        pace = self._paces[first, fresh] = round((1 - left) / uses, _DIGITS)
        return pace

    def _after(self, change: Change, target: Known) -> dict[Known, float]:
        try:
            return self.rehearsal.after(change, target)
        except LateRefusalError:
            return {target: 1.0}

    def at_best(self, fighter: Fighter, now: Known | None = None) -> Known:
        """As they began but without wounds, and with the effects that they have `now`."""
        key = (fighter.state, now and now.kit.facets["effects"])
        if key not in self._unhurt:
            state = unhurt(fighter.state).replace(trackers=fighter.state.record.trackers)
            if now:
                state = state.replace(effects=now.state.record.effects)
            self._unhurt[key] = self.rehearsal.atlas.of(state)
        return self._unhurt[key]


@lru_cache(maxsize=8)
def _other_ways_out(rules: Rules) -> set[str]:
    """The inputs that decide who is out, and that have no part in their points."""

    def inputs(keys: Iterable[str]) -> set[str]:
        roots = (root for key in keys for root in roots_of(rules.program, key))
        return {key for kind, key in roots if kind == "stored"}

    fight = rules.fight
    tests = (key for test in (fight.out, fight.dead) if test for key in test.keys_read)
    return inputs(tests) - inputs([fight.pool, f"{fight.pool}.temp"])


def _may_cost(action: Action) -> bool:
    """Whether any step is done to the one who takes it."""
    own = ("", SELF)
    for step in action.steps:
        if any(each.role in own for each in step.assignments):
            return True
        if step.instruction and (step.on in own or type(step.instruction) is EditByName):
            return True
    return False


def _meets(option: Option, wanted: Hashable) -> bool:
    return option.per_turn >= wanted if isinstance(wanted, int) else option.key == wanted


def _following(first: Option, ranked: list[tuple[Option, Worth]]) -> Rest:
    """The rest of a turn that opens with this attack: more like it, or the rest of the routine."""
    count = max(first.per_turn, sum(option.in_routine for option, _ in ranked))
    if count > limits.ATTACKS_A_TURN:
        raise LimitError(f"A forecast plays at most {limits.ATTACKS_A_TURN} attacks in a turn.")
    repeated = next(first.per_turn * worth.loss for option, worth in ranked if option is first)
    routine = sum(option.in_routine * worth.loss for option, worth in ranked)
    if first.in_routine and round(routine - repeated, _DIGITS) >= 0:
        keys = [option.key for option, _ in ranked for _ in range(option.in_routine)]
        keys.remove(first.key)
        return tuple(keys)
    return (first.per_turn,) * (first.per_turn - 1)
