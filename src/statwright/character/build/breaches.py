"""Every rule that a character breaks, in a form that can be compared between two states."""

from statwright import limits
from statwright.character.build.legality import if_known, review
from statwright.character.record import Effect, Entry
from statwright.character.state import State
from statwright.language.values import show_value


def breaches(state: State) -> dict[object, str]:
    """A message under a key for each rule, since the numbers in a message may move."""
    rules, record = state.rules, state.record
    found: dict[object, str] = {
        ("build", problem.key or problem.message): problem.message
        for problem in review(state).problems
    }
    for number, limit in enumerate(rules.limits):
        applies = not (limit.methods or limit.notice) and (
            limit.key in state.values or not limit.key
        )
        if applies and if_known(limit.that, state) is False:
            found["limit", number] = limit.message(state.frame)
    unaffected = state.unaffected().values
    for key in sorted(rules.purses):
        if (left := unaffected.get(key, 0)) < 0:
            spent = f"{show_value(-left)} more would be spent than were earned"
            found["purse", key] = f"{rules.definitions[key].label}: {spent}."
    for key in record.inputs.keys() - rules.inputs.keys():
        found["input", key] = f"The rules would have no place for '{key}'."
    sources: list[Effect | Entry] = [*record.effects, *record.entries]
    for source in sources:
        for key in source.changes.keys() - state.values.keys():
            found["target", key] = f"{source.name} changes '{key}', which would be gone."
    for what in ("effects", "entries", "trackers"):
        if len(getattr(record, what)) > limits.CHARACTER_PARTS:
            found["count", what] = f"A character has at most {limits.CHARACTER_PARTS:,} {what}."
    return found
