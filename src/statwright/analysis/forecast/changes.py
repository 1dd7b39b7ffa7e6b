"""The changes to a fighter's tactics that are worth trying."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence, Set
from functools import partial
from math import ceil
from typing import NamedTuple

from statwright.analysis.forecast.fights.moves import MOST_REPEATS
from statwright.analysis.forecast.options import Option
from statwright.analysis.forecast.probes import Harm, Probe, usual_aim
from statwright.analysis.forecast.tactics import Aim, Rule, Tactics, When
from statwright.play.compiled.kinds import Kind
from statwright.play.compiled.program import ALWAYS, EIGHTHS
from statwright.play.scene import points

Rules = tuple[Rule, ...]
_HURT = (2, 4)


class TacticChange(NamedTuple):
    """It is made to whatever the tactics are by then, so several can be kept one after another."""

    apply: Callable[[Tactics], Tactics]
    # The move or the reaction that it is about.
    subject: Hashable
    adds: tuple[Option, ...] = ()


def changes_for(
    kind: Kind,
    everyones: Mapping[Kind, Sequence[Option]],
    tactics: Tactics,
    uses: Sequence[float],
    harm: Harm,
    fights: int,
) -> Iterator[TacticChange]:
    """`uses` has how often each option is taken at present, by its number.

    A day has so many `fights`.
    """
    options = everyones[kind]
    rules = tactics.rules[kind]
    in_use = [rule for rule in rules if any(uses[each.number] for each in rule.options)]
    helps_first = any(each.aim > Aim.FOE for each in in_use[:1])

    def change(
        rule: Rule, edit: Callable[[Rules], Rules], adds: tuple[Option, ...] = ()
    ) -> TacticChange:
        return TacticChange(partial(_edited, kind, edit), rule.options[0].move.label, adds)

    for rule in dict.fromkeys(_new_rules(kind, options, harm)):
        if rules[:1] != (rule,):
            yield change(rule, partial(_first, rule), rule.options)
        if helps_first and rule not in rules and (rule.aim is Aim.FOE or rule.when.fresh):
            yield change(rule, partial(_ahead_of_attacks, rule))
        if (
            rule not in rules
            and kind.rules.fight.parts
            and rule.options[0].action.takes is not None
        ):
            yield change(rule, partial(_last, rule))
    for rule in in_use:
        if rule is not in_use[-1]:
            yield change(rule, partial(_after, rule, in_use[in_use.index(rule) + 1]))
        # There is nothing to gain by holding back a plain attack, to make a weaker one or none.
        first, later = rule.options[0], rules[rules.index(rule) + 1 :]
        is_plain = first.is_plain_attack and rule is in_use[-1] and not harm[first].cost
        if not (is_plain and all(each.options[0].is_attack for each in later)):
            yield change(rule, partial(_replaced, rule, None))
            for finer in _finer_rules(rule, list(everyones)):
                yield change(rule, partial(_replaced, rule, finer))
    for over in range(fights) if fights > 1 and kind.side == 0 else ():
        for rule in rules:
            if (rule in in_use or rule.when.fights_over) and rule.when.fights_over != over:
                yield change(rule, partial(_held_back, {rule}, over))
        # Holding back one move alone would only let the next have the supply.
        for supply in sorted({n for rule in in_use for n in harm[rule.options[0]].spends}):
            spenders = {rule for rule in rules if supply in harm[rule.options[0]].spends}
            yield TacticChange(partial(_edited, kind, partial(_held_back, spenders, over)), supply)
    for key, level in tactics.reactions.items():
        for other in (0, *_HURT, ALWAYS) if key[0] is kind else ():
            if other != level:
                yield TacticChange(partial(_reacting, key, other), key)


def _new_rules(kind: Kind, options: Sequence[Option], harm: Harm) -> Iterator[Rule]:
    """For each move, the likeliest ways to use it."""
    ways: dict[tuple[int, str, bool], list[Option]] = {}
    for each in options:
        ways.setdefault((id(each.action), each.move.label, each.in_routine), []).append(each)
    for every in ways.values():
        own = tuple([each for each in every if harm[each].was_taken] or every)
        first, aim = own[0], usual_aim(own[0])
        once = When(fresh=True) if first.effects else When(first_round=True)
        if any(harm[each].is_harmful for each in own):
            best = sorted(own, key=lambda each: -harm[each].worth)
            yield from (Rule(ways, aim) for ways in (own, tuple(best)))
            yield from [Rule(own, aim, once)] * bool(first.effects)
            if aim is Aim.FOE and options[1:]:
                yield Rule(own, aim, _finishing(kind, harm[first]))
            continue
        yield from (
            Rule(own, aim, when) for when in (When(), once, once._replace(first_round=True))
        )
        if aim is Aim.NOBODY:
            yield from (Rule(own, aim, When(own_at_most=share)) for share in _HURT)
        elif not first.is_for_foes:
            yield Rule(own, Aim.FALLEN)
            yield from (Rule(own, Aim.ALLY, When(target_at_most=share)) for share in _HURT)
            yield from (
                Rule(own, Aim.ALLY, when) for when in (once, once._replace(first_round=True))
            )
    foes = {foe: None for each in options for foe in harm[each].dealt}
    for foe in foes if len(foes) > 1 and len(options) > 1 else ():
        best_for_them = max(options, key=lambda each: harm[each].dealt[foe])
        if best_for_them.action.target and best_for_them is not max(
            options, key=lambda e: harm[e].worth
        ):
            yield Rule((best_for_them,), Aim.FOE, whom=foe)


def _finishing(kind: Kind, probe: Probe) -> When:
    """When the move would about finish a foe, and its taker could bear what it costs."""

    def share(amount: float, whose: Kind) -> int:
        return max(0, min(EIGHTHS - 1, ceil(EIGHTHS * amount / max(1, points(whose.state)))))

    most = max(share(amount, foe) for foe, amount in probe.dealt.items())
    return When(target_at_most=most, own_above=share(probe.cost, kind))


def _finer_rules(rule: Rule, kinds: Sequence[Kind]) -> Iterator[Rule]:
    """The rule, with one thing about it changed."""
    side = rule.options[0].kind.side
    others = [k for k in kinds if (k.side != side) == (rule.aim is Aim.FOE)]
    values: dict[str, Sequence[int]] = {"first_round": (False, True), "own_above": (0, 2, 4)}
    if rule.options[0].effects:
        values["fresh"] = False, True
    if rule.aim is Aim.FOE:
        values |= {
            "least_foes": (0, 2, 3),
            "target_at_most": (0, 2, 3, 4, 6),
            "target_above": (0, 2, 4),
        }
        values["own_at_most"] = 0, 4
    elif rule.aim is not Aim.FALLEN:
        values["target_at_most" if rule.aim is Aim.ALLY else "own_at_most"] = 0, 1, 2, 3, 4, 6
    for field, choices in values.items():
        for each in choices:
            if each != getattr(rule.when, field):
                yield rule._replace(when=rule.when._replace(**{field: each}))  # type: ignore[arg-type]
    if (
        rule.aim is not Aim.NOBODY
        and others[1:]
        and (rule.aim is not Aim.FOE or rule.options[0].effects)
    ):
        yield from (rule._replace(whom=each) for each in (None, *others) if each is not rule.whom)
    if rule.aim is Aim.ALLY and rule.when.first_round:
        yield from (rule._replace(when=When(target_at_most=share)) for share in (*_HURT, 6))
    if rule.options[1:]:
        yield rule._replace(options=rule.options[::-1])
        yield rule._replace(options=rule.options[:1])


def _edited(kind: Kind, edit: Callable[[Rules], Rules], tactics: Tactics) -> Tactics:
    rules = tuple(dict.fromkeys(edit(tactics.rules[kind])))
    taken = [option for rule in rules for option in rule.options]
    if len(taken) > MOST_REPEATS * len(set(taken)):
        return tactics
    return tactics._replace(rules={**tactics.rules, kind: rules})


def _first(rule: Rule, rules: Rules) -> Rules:
    return rule, *_replaced(rule, None, rules)


def _ahead_of_attacks(rule: Rule, rules: Rules) -> Rules:
    """But behind the help that they give first."""
    place = next((n for n, each in enumerate(rules) if each.aim is Aim.FOE), len(rules))
    return *rules[:place], rule, *rules[place:]


def _last(rule: Rule, rules: Rules) -> Rules:
    return *_replaced(rule, None, rules), rule


def _after(rule: Rule, other: Rule, rules: Rules) -> Rules:
    if rule not in rules or other not in rules:
        return rules
    rest = _replaced(rule, None, rules)
    place = rest.index(other) + 1
    return *rest[:place], rule, *rest[place:]


def _replaced(rule: Rule, by: Rule | None, rules: Rules) -> Rules:
    return tuple(filter(None, (by if each == rule else each for each in rules)))


def _held_back(some: Set[Rule], over: int, rules: Rules) -> Rules:
    """With some of them kept until so many fights are over."""
    return tuple(
        each._replace(when=each.when._replace(fights_over=over)) if each in some else each
        for each in rules
    )


def _reacting(key: tuple[Kind, str], level: int, tactics: Tactics) -> Tactics:
    return tactics._replace(reactions={**tactics.reactions, key: level})
