"""A rule that acts by itself, or that is offered as a reaction."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

from msgspec import structs

from statwright.language.syntax.tree import Constant
from statwright.rules.load.spec import SourceText, TriggerSpec
from statwright.rules.model.inputs import title
from statwright.rules.rules import Rules
from statwright.views.rulebook.assignments import assignments
from statwright.views.rulebook.formulas import Words
from statwright.views.rulebook.model import Item, sentences, strong
from statwright.views.rulebook.moments import at_the_moment, moment_text
from statwright.views.rulebook.procedures import opening_steps, with_params
from statwright.views.rulebook.steps import cost_text, step_items

_ONCE = {"side": "on each side", "fight": "in the fight"}


def has_triggers(rules: Rules) -> bool:
    spec = rules.spec
    items = (each.catalogue[key] for each in rules.lists.values() for key in each.catalogue)
    owners: list[Any] = [
        spec,
        *spec.conditions.values(),
        *spec.effects.values(),
        *spec.lists.values(),
    ]
    return any(each.triggers for each in chain(owners, items))


def trigger_items(
    specs: Mapping[str, TriggerSpec], words: Words, *, has_holder: bool = True
) -> list[Item]:
    """One that is alone goes by the name of whatever holds it."""
    is_named = len(specs) > 1 or not has_holder
    names = {key: each.label or title(key) * is_named for key, each in specs.items()}
    return [_trigger(names[key], each, words) for key, each in specs.items()]


def _trigger(label: str, spec: TriggerSpec, outer: Words) -> Item:
    words = at_the_moment(spec, outer)
    test = f", if {words.statement(spec.when)}" if spec.when else ""
    words, opening = with_params(structs.replace(spec, about=""), words)
    words, steps = opening_steps(spec, words)
    steps += assignments(spec.with_, "", words)
    if spec.stop:
        steps.append(_outcome(spec.stop, "it does not happen", "", words))
    if spec.success:
        steps.append(_outcome(spec.success, "the check succeeds", "the check fails", words))
    steps = [*opening, *steps, *step_items(spec, words)]
    choice = ", you may choose to do this" * spec.reaction
    text = sentences(
        label and strong(f"{label}."),
        spec.about,
        cost_text(spec, outer),
        spec.once and f"of all {_ONCE[spec.once]} who have this, only the first does it each time",
        f"{moment_text(spec, outer)}{test}{choice}:",
    )
    return Item(text, tuple(steps), ordered=len(steps) > 1 and not spec.params)


def _outcome(test: SourceText, if_so: str, if_not: str, words: Words) -> Item:
    if type(node := words.read(test)) is Constant:
        return Item(sentences(if_so if node.value else if_not))
    return Item(sentences(f"{if_so} if {words.statement(node)}", if_not and f"otherwise {if_not}"))
