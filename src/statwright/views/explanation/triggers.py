"""Which of a character's triggers bear on what is being explained."""

from collections.abc import Iterator, Set

from statwright.character.state import State
from statwright.language.syntax.tree import Name
from statwright.rules.model.procedures import Action, ActionCall
from statwright.rules.model.triggers import GONE, Held, Trigger
from statwright.rules.rules import Rules
from statwright.views.explanation.model import TriggerLine
from statwright.views.explanation.topics import Topic


def triggers_on(state: State, topic: Topic, keys: Set[str]) -> list[TriggerLine]:
    """`keys` are the values that it reads. A condition's triggers count only while it holds."""
    found: dict[str, Held] = {}
    for held in (each for each in state.triggers.held if not each.trigger.recharges):
        trigger = held.trigger
        is_own = held.entry == topic.entry if topic.entry else trigger.condition == topic.key
        is_active = not trigger.condition or state.values.get(trigger.condition)
        if is_own or (is_active and _bears_on(trigger, state.rules, topic, keys)):
            found[held.key] = held
    if not found:
        return []
    # The rulebook is slow to import, and most explanations have no need of it.
    from statwright.views.rule_texts import held_text

    lists = {entry.name: owner.key for entry, owner, _ in state.entries()}
    return [
        TriggerLine(each.label, held_text(state.rules, each, lists.get(each.entry, "")))
        for each in found.values()
    ]


def _bears_on(trigger: Trigger, rules: Rules, topic: Topic, keys: Set[str]) -> bool:
    edge, subject, name = trigger.moment
    if subject == "condition" and name.removeprefix(GONE) == topic.key:
        return True
    if subject == "check" and f"checks.{name}" in topic.sections:
        return True
    asked = rules.actions.get(topic.key) if f"actions.{topic.key}" in topic.sections else None
    if asked and not asked.known_as.isdisjoint([name * (subject == "action"), trigger.during]):
        return True
    done = [trigger.action]
    # Before the damage of their own attack, it is another's points that it bears on.
    is_suffered = "target" in trigger.roles or ("actor" in trigger.roles and not trigger.during)
    if (
        (edge, subject) == ("before", "action")
        and (trigger.changes or trigger.stop)
        and is_suffered
    ):
        done += (
            each for each in rules.actions.values() if name in each.known_as and not each.target
        )
    return any(key in keys for action in done for key in _keys_set(action, rules))


def _keys_set(action: Action, rules: Rules) -> Iterator[str]:
    """What it sets of its taker's own, by itself or through another action."""
    for step in action.steps:
        if step.on not in ("", "self") or step.each_target or step.each_fighter:
            continue
        for role, target, _ in step.assignments:
            if role in ("", "self"):
                yield from [target.key] if isinstance(target, Name) else target.keys.values()
        if type(call := step.instruction) is ActionCall and call.action in rules.actions:
            yield from _keys_set(rules.actions[call.action], rules)
