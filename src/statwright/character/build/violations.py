"""Every rule that a character breaks, in a form that can be compared between two states."""

from statwright import limits
from statwright.character.build.legality import limit_constraints, overspent, review
from statwright.character.record import Effect, Entry
from statwright.character.state import State


def rule_violations(state: State) -> dict[object, str]:
    """A message under a key for each rule, since the numbers in a message may move."""
    rules, record, without_effects = state.rules, state.record, state.without_effects()
    found: dict[object, str] = {}
    for number, limit in enumerate(limit_constraints(rules, None)):
        for judged in (state, without_effects):
            if not limit.notice and limit.is_broken(judged):
                found["limit", limit.key or number] = limit.complaint(judged)
    for problem in review(state).problems:
        if problem.message not in found.values():
            found["build", problem.key or problem.message] = problem.message
    for key, message in overspent(without_effects).items():
        found["purse", key] = message
    for key in sorted(record.inputs.keys() - rules.inputs.keys()):
        found["input", key] = f"The rules have no place for '{key}'."
    sources: list[Effect | Entry] = [*record.effects, *record.entries]
    for source in sources:
        for key in sorted(source.changes.keys() - state.values.keys()):
            found["target", key] = f"{source.name} changes '{key}', which is gone."
    for what in ("effects", "entries", "trackers"):
        if len(getattr(record, what)) > limits.CHARACTER_PARTS:
            found["count", what] = f"A character has at most {limits.CHARACTER_PARTS:,} {what}."
    return found
