"""What the loop of a fight asks of the rules, and those same functions compiled."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

from statwright.analysis import limits
from statwright.analysis.forecast.options import Option, cost_bits
from statwright.character.record import StoredAction
from statwright.ir.expressions import Word, any_of, greater, lesser, not_
from statwright.ir.statements import Function
from statwright.language.scalar.compiler import Formula
from statwright.play.compiled import turns, uses
from statwright.play.compiled.actions import ActionCompiler, call_action
from statwright.play.compiled.code import Code
from statwright.play.compiled.effects import has_effect
from statwright.play.compiled.fighters import Fighter, Group, HeldEntry
from statwright.play.compiled.formulas import evaluate
from statwright.play.compiled.kinds import Kind
from statwright.play.compiled.parameters import read_params
from statwright.play.compiled.program import Program
from statwright.play.compiled.values import loosened, total
from statwright.rules.model.procedures import Action

# The key of a word in each record, which has the `cost_bits` that their turn still allows.
AFFORDABLE = ("affordable",)
# Code that is shared takes about twice as long to compile.
_FEWEST_THAT_SHARE = 3

Chosen = tuple[tuple[str, Any], ...]


class Referee(NamedTuple):
    """A fighter is given as the address of their record, and an option by its number."""

    # These take nothing.
    roll_order: Function
    begin: Function
    take_prompts: Function
    end_turn: Function
    leave: Function
    # It takes whether it may pass over those who have nothing to do.
    next_turn: Function
    # These take an option, its taker and its target. `take` gives how often a turn allows the
    # move, or 0 if it is refused. `catches` and `most_targets` give 0 where the rules do not say.
    take: Function
    is_fresh: Function
    catches: Function
    most_targets: Function
    # For each later fight, a function that has one fighter rest before it.
    rests: Sequence[Function]


def compiled_referee(
    program: Program, options: Sequence[Option], rests: Sequence[Sequence[StoredAction]]
) -> Referee:
    def by_option(write: Callable[..., Any], among: Sequence[Option]) -> Function:
        def dispatch(code: Code, number: Word, taker: Word, target: Word) -> None:
            def call(option: Option) -> None:
                who, kinds = Fighter(taker, (option.kind,)), _possible_targets(program, option)
                like, chosen = shared[option]
                code.give(
                    code.run(write, _giving(write), like, chosen, who, Fighter(target, kinds))
                )

            # The last are compiled first. What they put on may change the code of all the others.
            ordered = sorted(among, key=lambda each: bool(each.effects))
            if among:
                code.switch(number, {each.number: partial(call, each) for each in ordered})

        return program.entry(dispatch, 3)

    shared = dict(_sharing(options))
    program.keep_up_to_date(AFFORDABLE, partial(_affordable, cost_bits(options)))
    areas = [each for each in options if each.is_area]
    return Referee(
        take=by_option(_take, options),
        roll_order=program.entry(turns.roll_order),
        begin=program.entry(turns.begin),
        take_prompts=program.entry(turns.take_prompts),
        end_turn=program.entry(turns.end_turn),
        next_turn=program.entry(turns.next_turn, 1),
        leave=program.entry(turns.leave) if rests else Function(),
        is_fresh=by_option(_is_fresh, [each for each in options if each.effects]),
        catches=by_option(partial(_count, attrgetter("catches")), areas),
        most_targets=by_option(partial(_count, attrgetter("most_targets")), areas),
        rests=[program.entry(partial(_rest, each), 1) for each in rests],
    )


def _sharing(options: Sequence[Option]) -> Iterator[tuple[Option, tuple[Option, Chosen]]]:
    """For each, the option whose code it runs, and with what chosen.

    Those that differ only in a number, such as the level of a slot, pass it at run time.
    """
    alike: dict[Hashable, list[Option]] = {}
    for each in options:
        others = [(key, type(value) is int or (value,)) for key, value in each.chosen.items()]
        alike.setdefault((id(each.move), each.in_routine, *others), []).append(each)
    for group in alike.values():
        numbers = [key for key, value in group[0].chosen.items() if type(value) is int]
        values = {key: [each.chosen[key] for each in group] for key in numbers}
        for each in group:
            if len(group) < _FEWEST_THAT_SHARE:
                yield each, (each, tuple(each.chosen.items()))
            else:
                passed = {k: loosened(each.chosen[k], min(v), max(v)) for k, v in values.items()}
                yield each, (group[0], tuple((each.chosen | passed).items()))


def _giving(write: Callable[..., Word]) -> Callable[..., None]:
    return lambda code, *arguments: code.give(code.attempt(partial(write, code, *arguments), 0))


def _possible_targets(program: Program, option: Option) -> tuple[Kind, ...]:
    return tuple(k for k in program.kinds if k.side != option.kind.side or not option.is_for_foes)


def _given(option: Option, chosen: Chosen, target: Fighter) -> dict[str, Any]:
    given = option.move.typed | dict(chosen)
    if wanted := option.action.target:
        given[wanted.key] = Group(target.kinds) if wanted.several else target
    return given


def _take(code: Code, option: Option, chosen: Chosen, who: Fighter, target: Fighter) -> Word:
    action, run = option.action, ActionCompiler(code, who, option.action)
    held = {key: HeldEntry(who, *each[:2]) for key, each in option.move.params.items()}
    times = code.keep(evaluate(code, who, option.times, held)) if option.times else 1
    code.refuse_if(any_of(times < 1, not_(uses.has_parts_for(code, who, action))))
    unspent = run.read_params(_given(option, chosen, target), takes_parts=action.is_move)

    def go_ahead() -> Word:
        run.run_steps()
        run.finish()
        return lesser(times, limits.ATTACKS_A_TURN)

    # Most refusals come before any other change, so this spares saving the whole state.
    taken: Word = code.attempt(go_ahead, 0)
    code.only_if(not_(taken), partial(who.write, code, unspent))
    return taken


def _affordable(bits: Mapping[Option, int], code: Code, who: Fighter) -> Any:
    tests: dict[int, dict[Hashable, Option]] = {}
    for option, bit in bits.items():
        if option.kind is who.kind:
            tests.setdefault(bit, {})[option.cost] = option
    return total(
        [
            bit
            * any_of(
                *(uses.has_parts_for(code, who, o.action, anew=o.starts_anew) for o in own.values())
            )
            for bit, own in tests.items()
        ]
    )


def _is_fresh(code: Code, option: Option, _: Chosen, who: Fighter, target: Fighter) -> Word:
    is_aimed = bool(option.action.target)
    holders = ((who if is_own or not is_aimed else target, name) for name, is_own in option.effects)
    return not_(any_of(*(has_effect(code, holder, name) for holder, name in holders)))


def _count(
    formula_of: Callable[[Action], Formula | None],
    code: Code,
    option: Option,
    chosen: Chosen,
    who: Fighter,
    _: Fighter,
) -> Word:
    if not (formula := formula_of(option.action)):
        return 0
    params = read_params(code, who, option.action, _given(option, chosen, who))
    for name, let in option.lets_for(formula):
        params[name] = code.keep(evaluate(code, who, let, params))
    return greater(1, evaluate(code, who, formula, params))


def _rest(rests: Sequence[StoredAction], code: Code, record: Word) -> None:
    who = Fighter(record, tuple(each for each in code.program.kinds if each.side == 0))
    for each in rests:
        code.attempt(partial(call_action, code, who, each.action, each.params))
