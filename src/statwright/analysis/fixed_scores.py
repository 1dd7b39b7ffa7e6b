"""What must be the same for all characters that are worked out together."""

from collections.abc import Mapping

from statwright.analysis.sheet_tracer import SheetTracer
from statwright.character.state import State
from statwright.errors import InputError, RefusedError
from statwright.language.scalar.compiler import Formula
from statwright.rules.compile.methods import Method, Score
from statwright.rules.model.contents import find_instances
from statwright.rules.model.variations import dependency_graph


def must_be_given(state: State, score: Score, decides: str) -> InputError:
    label = state.rules.definitions[score.key].label
    message = f"{label} decides {decides}. Give it, as {score.key}=N."
    return InputError(message, kind="missing", key=score.key, missing=(score.key,))


def require_same_grants(
    state: State, method: Method, sheets: SheetTracer, open_scores: Mapping[str, Score]
) -> None:
    """All have the same entries and, unlike in `new`, are judged with what those change."""
    rules = state.rules
    if not (rules.grants and open_scores):
        return
    grants = [grant for _, grant in rules.grants]
    grants += [grant for _, item, _ in state.modifiers.granting for grant in item.grants]
    for key in sheets.inputs_behind(each.when for each in grants if each.when):
        if key in open_scores:
            raise must_be_given(state, open_scores[key], "what the character is granted")
    judging = find_instances([method, rules.limits], Formula, ("message", "roll", "extras"))
    read = dependency_graph([key for each in judging for key in each.keys_read], rules.definitions)
    for change in state.modifiers.contributions:
        if change.key in read:
            raise RefusedError(
                f"{change.name} changes {rules.definitions[change.key].label}, which a limit or the"
                " method reads. Such characters can only be made one at a time."
            )
