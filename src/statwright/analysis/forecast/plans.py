"""One kind's tactics as they came out in play: what it did, passed over and could not play."""

from collections.abc import Container, Iterator, Mapping, Sequence

from statwright.analysis.forecast.options import Option, fight_moves, unfilled
from statwright.analysis.forecast.tactics import Aim, Habit, Plan, Tactics
from statwright.character.unhurt import fully_recovered
from statwright.play.compiled.kinds import Kind
from statwright.play.moves import refusal_reason


def plan_of(
    kind: Kind,
    options: Sequence[Option],
    tactics: Tactics,
    uses: Mapping[str, float],
    reacted: Container[tuple[Kind, str]],
) -> Plan:
    """`uses` has how often each option and reaction was taken, by its label.

    An entry's move and its reaction share a label, so `reacted` has the reactions by their keys.
    """
    habits: list[Habit] = []
    settled: set[tuple[Option, Aim]] = set()
    for rule in tactics.rules.get(kind, ()):
        if used := [o for o in rule.options if o.label in uses and (o, rule.aim) not in settled]:
            habits.append(Habit.of_rule(rule, used))
        # A rule that always applies leaves nothing for a later one with the same option and aim.
        if not (rule.when.clauses or rule.whom):
            settled.update((option, rule.aim) for option in rule.options)
    reactions = {k: held for k, held in kind.program.reactions.items() if k[0] is kind}
    habits += [
        Habit.of_reaction(h.label, tactics.reactions[k])
        for k, h in reactions.items()
        if k in reacted
    ]

    names = {each.move.label for o in options if o.label in uses for each in o.chain} | uses.keys()
    not_played = {
        name: why for name, why in _not_played(kind, options, tactics) if name not in names
    }
    own = [
        *(each.move.label for each in options),
        *(h.label for h in kind.own_triggers.held if h.trigger.reaction),
    ]
    passed_over = [
        each for each in dict.fromkeys(own) if each not in names and each not in not_played
    ]
    return Plan(habits, passed_over, list(not_played.items()), kind in tactics.harmless)


def _not_played(
    kind: Kind, options: Sequence[Option], tactics: Tactics
) -> Iterator[tuple[str, str]]:
    state = fully_recovered(kind.state)
    refusals = [(move, refusal_reason(state, move)) for move in fight_moves(state)]
    # One move of an entry may wait for another, as a spell's repeat does for its casting.
    usable = {move.entry_used.name for move, why in refusals if move.entry_used and not why}
    for move, why in refusals:
        if why:
            # What needs them to be hurt, or the like, was open to them once they were.
            is_barred = move.entry_used and move.entry_used.name not in usable
            if is_barred and refusal_reason(kind.state, move) and move.action.target:
                yield move.label, why
        elif (keys := unfilled(move.action)) and (move.entry_used or move.action.target):
            yield move.label, f"Someone must choose its {' and '.join(keys)}."
    for held in kind.own_triggers.held:
        if held.trigger.reaction and (
            keys := [k for k in unfilled(held.trigger.action) if k != held.trigger.entry_name]
        ):
            yield held.label, f"Someone must choose its {' and '.join(keys)}."
    for option in options:
        if option in tactics.unweighed:
            yield option.move.label, "There was no time to weigh it."
