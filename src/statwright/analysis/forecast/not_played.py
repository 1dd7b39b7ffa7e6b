"""What fighters have that could matter in a fight, and that a forecast does not play."""

from collections.abc import Iterator

from statwright.analysis.forecast.formulas import is_read
from statwright.analysis.forecast.lineup import Lineup
from statwright.analysis.forecast.model import NotPlayed
from statwright.analysis.forecast.notes import unplayed_notes
from statwright.analysis.forecast.simulator import Simulator
from statwright.analysis.forecast.tactics import Plan, Tactics
from statwright.character.state import State
from statwright.play.compiled.kinds import Kind
from statwright.play.moves import every_move
from statwright.play.scene import is_dead, prompts
from statwright.rules.model.reserved import NOT_PLAYED, NOTES, QUANTITY

_WORDS = "It is only words, which the rules do not read."
# A name, the reason, and whether some of it is played.
_Gap = tuple[str, str, bool]


def not_played(simulator: Simulator, tactics: Tactics, lineup: Lineup) -> list[NotPlayed]:
    found: list[NotPlayed] = []
    # Twins are looked at once.
    seen: dict[tuple[Kind, State], dict[str, _Gap]] = {}
    for fighter in (each for each in lineup.everyone if not is_dead(each.state)):
        if (key := (simulator.kind_of(lineup, fighter), fighter.state)) not in seen:
            seen[key] = {}
            for gap in _gaps(*key, simulator.plan(tactics, fighter)):
                seen[key].setdefault(gap[0], gap)
        found += [NotPlayed(fighter.name, *gap) for gap in seen[key].values()]
    return found


def _gaps(kind: Kind, state: State, plan: Plan) -> Iterator[_Gap]:
    for name, rest in unplayed_notes(state):
        reason = f"Only its numbers are played, and it says: {rest}" if rest else _WORDS
        yield name or NOTES, reason, bool(rest)
    yield from ((name, reason, False) for name, reason in plan.not_played)
    yield from _of_entries(kind, state)
    for effect in state.effects:
        if not (effect.changes or effect.each_turn or effect.source):
            yield effect.name, _WORDS, False
    for key in prompts(state):
        if key not in state.rules.actions:
            yield (
                state.rules.checks[key].label,
                "A check that a turn calls for is not rolled.",
                False,
            )


def _of_entries(kind: Kind, state: State) -> Iterator[_Gap]:
    moves = list(every_move(state))
    arms = {key for each in moves if each.action.tool for key in each.action.tool.lists}
    played = {m.entry_used.name for m in moves if m.entry_used and m.action.in_fight is not False}
    played |= {each.name for each in state.contributions}
    played |= {each.name for each in state.check_changes}
    played |= {each.entry for each in state.triggers.held if not each.trigger.recharges}
    played |= {entry.name for entry, _, _ in state.modifiers.granting}
    for entry, owner, fields in state.entries():
        if not (fields["active"] and fields.get(QUANTITY, 1)):
            continue
        if left_out := fields.get(NOT_PLAYED):
            yield entry.name, str(left_out), entry.name in played
            continue
        if fields[NOTES]:
            yield entry.name, f"Its notes are only words: {fields[NOTES]}", entry.name in played
            continue
        # Plain possessions are not for fighting, nor are skills, unless some are weapons.
        is_idle = QUANTITY in fields or (owner.check and owner.key not in arms)
        # Where items say what is not played, one that says nothing has nothing for a fight.
        is_idle = is_idle or (NOT_PLAYED in fields and entry.source in owner.catalogue)
        if not (is_idle or entry.name in played or is_read(state, entry, fields)):
            # A value that the fight reads may still count it.
            rest = tuple(each for each in state.record.entries if each is not entry)
            values = state.replace(entries=rest).values
            if all(values.get(key) == state.values.get(key) for key in kind.values_read):
                yield entry.name, "No rule of a fight reads it.", False
