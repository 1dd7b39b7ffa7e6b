"""Follow a fighter's tactics: choose a move and its targets, and take it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from statwright.analysis import limits
from statwright.analysis.forecast.fights.referee import AFFORDABLE, Referee
from statwright.analysis.forecast.fights.sides import Sides
from statwright.analysis.forecast.options import Option, cost_bits
from statwright.analysis.forecast.tactics import Aim, Rule, Tactics, When
from statwright.ir.builder import Builder, define
from statwright.ir.expressions import (
    Expr,
    Region,
    Word,
    all_of,
    any_of,
    below,
    equal,
    floor_divide,
    greater,
    lesser,
    load,
    look_up,
    not_,
    overlap,
    select,
)
from statwright.ir.statements import Function
from statwright.play.compiled.memory import FULL, KIND, OUT, POINTS, SIDE, flag
from statwright.play.compiled.program import EIGHTHS, Program

# The words of a rule. The first has its cost and those of all later rules, and ends a list with 0.
_COSTS, _OPTION, _COST, _AIM, _IS_PLAIN, _WHOM, _WHEN = range(7)
_FIRST_ROUND, _FRESH, _LEAST_FOES, _OWN_AT_MOST, _OWN_ABOVE, _AT_MOST, _ABOVE = range(_WHEN, 13)
_FIGHTS_OVER = _ABOVE + 1
_RULE_SIZE = _WHEN + len(When._fields)
# The most times that one option comes in a kind's rules.
MOST_REPEATS = 4
_FINEST_SHARE, _LAST = 64, 2**30


class Moves:
    def __init__(self, program: Program, options: Sequence[Option]) -> None:
        self._program, self._memory, self._options = program, program.memory, options
        word, self._bits = program.memory.word, cost_bits(options)
        # Whoever is choosing moves, if anyone is, and the rule that they have come to.
        self.mover, self._rule = word(), word()
        # An option that has begun, how many more times it is taken, and how many have been.
        self._option, self._left, self._taken = word(), word(), word()
        # For each kind, where its rules are: those for its own turn, then for the turns of others.
        self._lists = Region(2 * len(program.kinds))
        self.rules = Region((MOST_REPEATS * len(options) + self._lists.size) * _RULE_SIZE)
        self.focus, self.catches, self.first_round = Region(2), Region(2), Region()[0]
        self.uses, self.fights_over = Region(len(options) + 1), Region()[0]
        # A trial changes one kind's rules, so the others' are met again and again.
        self._lists_of = lru_cache(maxsize=4 * len(program.kinds))(self._encoded)

    def words(self, tactics: Tactics) -> Iterator[tuple[Region, list[int]]]:
        """What to write, to have these tactics followed."""
        starts, words = [], list[int]()
        for kind in self._program.kinds:
            for own in self._lists_of(tactics.rules.get(kind, ())):
                starts.append(len(words))
                words += own
        yield from ((self._lists, starts), (self.rules, words))
        levels = [tactics.reactions.get(each, 0) for each in self._program.reactions]
        yield self._program.reaction_levels, levels

    def _encoded(self, rules: tuple[Rule, ...]) -> tuple[list[int], list[int]]:
        """Those for their own turn, and those for the turns of others."""
        lists = [0] * _RULE_SIZE, [0] * _RULE_SIZE
        for rule in reversed(rules):
            words = lists[rule.options[0].is_off_turn]
            is_for_any_foe = rule.aim <= Aim.FOE and not (any(rule.when) or rule.whom)
            for option in reversed(rule.options):
                cost, is_plain = self._bits[option], is_for_any_foe and not option.leads_to_area
                whom = rule.whom.number if rule.whom else -1
                own = option.number, cost, rule.aim, is_plain, whom, *rule.when
                words[:0] = words[_COSTS] | cost, *own
        return lists

    def list_of(self, fighter: Word, *, off_turn: bool) -> Word:
        return self.rules.start + self._lists[load(fighter, KIND) * 2 + off_turn]

    def can_afford(self, fighter: Word, rule: Word) -> Word:
        """Whether their turn has the parts for that rule or a later one."""
        return overlap(load(fighter, self._memory.offset(AFFORDABLE)), load(rule, _COSTS))

    def start(self, code: Builder, fighter: Word, *, off_turn: bool) -> None:
        code.set(self.mover, fighter)
        code.set(self._rule, self.list_of(fighter, off_turn=off_turn))

    def write_move(self, code: Builder, referee: Referee, sides: Sides) -> None:
        """Take the mover's next move. If that was their last, there is no mover after it."""
        self._referee, self._sides = referee, sides
        me, rule, times = code.let(self.mover), code.mutable(self._rule), code.mutable(0)
        foe = self._pick_foe(code, me)
        is_begun = code.let(self._option > 0)
        option = code.mutable(select(is_begun, self._option, load(rule, _OPTION)))
        follow = define(self._follow, 5)
        affordable = code.let(load(me, self._memory.offset(AFFORDABLE)))
        is_sought = code.mutable(option > 0)
        with code.repeat_while(is_sought):
            with code.when(any_of(is_begun, overlap(affordable, load(rule, _COST)))):
                with code.when(is_plain := code.let(load(rule, _IS_PLAIN))):
                    code.set(times, code.call(referee.take, option, me, foe))
                with code.when(not_(is_plain)):
                    code.set(times, code.call(follow, rule, option, me, foe, is_begun))
            code.set(is_sought, not_(any_of(is_begun, times > 0)))
            with code.when(is_sought):
                code.increase(rule, _RULE_SIZE)
                code.set(option, load(rule, _OPTION))
                code.set(is_sought, overlap(affordable, load(rule, _COSTS)))
        code.set(option, option * any_of(is_begun, times > 0))
        code.increase(self.uses[option], times > 0)
        sides.muster(code)
        self._go_on(code, me, rule, option, times)

    def _go_on(self, code: Builder, me: Word, rule: Word, option: Word, times: Word) -> None:
        """A repeat or the next of a routine comes first, and then whatever the turn has left."""
        options, left = self._options, select(self._left > 0, self._left, times) - 1
        left = code.let(greater(0, left)) if any(each.times for each in options) else 0
        following = look_up(
            (0, *(each.next.number if each.next else 0 for each in options)), option
        )
        pending = code.let(select(left > 0, option, following))
        has_parts = (bool(each.kind.rules.fight.parts and not each.is_off_turn) for each in options)
        is_free = look_up((0, *(each.action.takes == () for each in options)), option)
        # A move that takes no part of the turn is taken once.
        rule = code.let(rule + all_of(is_free, not_(pending)) * _RULE_SIZE)
        has_more = all_of(look_up((0, *has_parts), option), self.can_afford(me, rule))
        is_able = all_of(
            not_(flag(me, OUT)), self._sides.both_stand, self._taken < limits.MOVES_A_TURN
        )
        goes_on = code.let(all_of(any_of(pending > 0, has_more), is_able))
        after = {self.mover: me, self._rule: rule, self._option: pending, self._left: left}
        for place, word in {**after, self._taken: self._taken + 1}.items():
            code.set(place, word * goes_on)

    def _pick_foe(self, code: Builder, me: Word) -> Word:
        def weakest(code: Builder, standing: Expr, count: Expr) -> Word:
            """Of those who have the fewest points, one at random."""
            fewest, found, ties = code.mutable(_LAST), self._sides.scratch, code.mutable(0)
            with code.count(count) as n:
                left = code.let(load(load(standing + n), POINTS))
                code.set(ties, select(left < fewest, 0, ties))
                code.set(fewest, lesser(fewest, left))
                code.set(found[ties], load(standing + n))
                code.increase(ties, equal(left, fewest))
            return found[below(ties)]

        side = code.let(load(me, SIDE))
        standing, count = map(code.let, self._sides.standing(1 - side))
        foe = code.mutable(0)
        with code.when(self.focus[side]):
            code.set(foe, code.call(define(weakest, 2), standing, count))
        with code.when(not_(self.focus[side])):
            code.set(foe, load(standing + below(count)))
        return foe

    def _follow(
        self, code: Builder, rule: Expr, option: Expr, me: Expr, foe: Expr, is_begun: Expr
    ) -> Word:
        """Take the option as the rule says, if the rule applies or it has begun already."""
        memory, referee, aim = self._memory, self._referee, load(rule, _AIM)
        is_area = look_up((0, *(each.is_area for each in self._options)), option)
        applies = all_of(
            any_of(not_(load(rule, _FIRST_ROUND)), equal(memory.round, self.first_round)),
            self.fights_over >= load(rule, _FIGHTS_OVER),
            self._sides.standing(1 - load(me, SIDE))[1] >= load(rule, _LEAST_FOES),
            _has_share(me, load(rule, _OWN_AT_MOST), load(rule, _OWN_ABOVE)),
        )
        code.give_if(not_(any_of(is_begun, applies)), 0)
        suits = define(self._suits, 4)
        with code.when(aim > Aim.FOE):
            code.give(code.call(define(partial(self._help, suits), 4), rule, option, me, is_area))
        with code.when(not_(is_begun)):
            code.give_if(
                not_(code.call(suits, rule, option, me, select(equal(aim, Aim.FOE), foe, me))), 0
            )
        with code.when(is_area):
            self._catch_foes(code, option, me, foe)
        return code.call(referee.take, option, me, foe)

    def _suits(self, code: Builder, rule: Expr, option: Expr, me: Expr, target: Expr) -> Word:
        is_of_kind = any_of(load(rule, _WHOM) < 0, equal(load(rule, _WHOM), load(target, KIND)))
        code.give_if(
            not_(all_of(is_of_kind, _has_share(target, load(rule, _AT_MOST), load(rule, _ABOVE)))),
            0,
        )
        code.give_if(not_(load(rule, _FRESH)), 1)
        return code.call(self._referee.is_fresh, option, me, target)

    def _catch_foes(self, code: Builder, option: Word, me: Word, first: Word) -> None:
        memory, side = self._memory, code.let(load(me, SIDE))
        standing, count = map(code.let, self._sides.standing(1 - side))
        ruled = code.call(self._referee.catches, option, me, me)
        caught = select(ruled > 0, ruled, floor_divide(count + 1, 2))
        caught = select(self.catches[side] > 0, self.catches[side], caught)
        code.set(memory.target_count, lesser(lesser(caught, count), self._most(code, option, me)))
        code.set(memory.targets[0], first)
        filled = code.mutable(1)
        with code.count(count) as n:
            code.set(memory.targets[filled], load(standing + n))
            code.increase(filled, not_(equal(load(standing + n), first)))
        with code.when(memory.target_count < count), code.count(memory.target_count, start=1) as n:
            other = code.let(n + below(count - n))
            drawn = code.let(memory.targets[other])
            code.set(memory.targets[other], memory.targets[n])
            code.set(memory.targets[n], drawn)

    def _most(self, code: Builder, option: Word, me: Word) -> Word:
        most = code.call(self._referee.most_targets, option, me, me)
        return select(most > 0, most, _LAST)

    def _help(
        self, suits: Function, code: Builder, rule: Expr, option: Expr, me: Expr, is_area: Expr
    ) -> Word:
        """Allies are tried from the worst hurt. An area takes as many as it can, if one suits."""
        memory, take = self._memory, self._referee.take
        first, count = map(code.let, self._sides.members(code.let(load(me, SIDE))))
        is_fallen, last, best = (
            equal(load(rule, _AIM), Aim.FALLEN),
            code.mutable(-1),
            code.mutable(0),
        )
        code.give_if(all_of(is_fallen, equal(self._sides.standing(load(me, SIDE))[1], count)), 0)
        code.set(memory.target_count, 0)
        with code.repeat_while(last < _LAST):
            least = code.mutable(_LAST)
            with code.count(count) as n:
                ally = code.let(first + n * memory.record_size)
                share = greater(0, load(ally, POINTS)) * _FINEST_SHARE
                rank = floor_divide(share, load(ally, FULL, 1, _LAST)) * limits.FIGHTERS + n
                # Those who suit the rule come first. An area may have room for others too.
                is_meant = all_of(
                    equal(flag(ally, OUT), is_fallen), code.call(suits, rule, option, me, ally) > 0
                )
                rank = code.let(rank + not_(is_meant) * (_LAST // 2))
                with code.when(all_of(rank > last, rank < least)):
                    code.set(least, rank)
                    code.set(best, ally)
            code.set(last, least)
            code.give_if(all_of(least >= _LAST // 2, not_(memory.target_count)), 0)
            with code.when(not_(is_area)):
                code.give_if((times := code.call(take, option, me, best)) > 0, times)
            with code.when(all_of(is_area, least < _LAST)):
                code.set(memory.targets[memory.target_count], best)
                code.increase(memory.target_count)
        code.set(memory.target_count, lesser(memory.target_count, self._most(code, option, me)))
        return code.call(take, option, me, memory.targets[0])


def _has_share(fighter: Word, at_most: Word, above: Word) -> Word:
    share, full = load(fighter, POINTS) * EIGHTHS, load(fighter, FULL)
    return all_of(
        any_of(not_(at_most), share <= full * at_most), any_of(not_(above), share > full * above)
    )
