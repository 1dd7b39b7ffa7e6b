"""Triggers, charges and the parts of a turn in the rulebook's words, each as one plain text."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec import structs

from statwright.rules.load.spec import ActionSpec, MoveSpec, TriggerSpec
from statwright.rules.model.inputs import title
from statwright.rules.model.program import VALUE
from statwright.rules.model.triggers import Held
from statwright.rules.rules import Rules
from statwright.views.rulebook.formulas import Words
from statwright.views.rulebook.lists import holding
from statwright.views.rulebook.model import Item, listed, without_marks
from statwright.views.rulebook.play import part_of_turn, tally_item
from statwright.views.rulebook.steps import cost_text
from statwright.views.rulebook.terms import BookScope, Term
from statwright.views.rulebook.triggers import trigger_items


class RuleText(NamedTuple):
    key: str
    label: str
    text: str


class _Owner(NamedTuple):
    """What triggers or moves are written in. The game itself has no key."""

    key: str
    label: str
    words: Words
    triggers: Mapping[str, TriggerSpec]
    actions: Mapping[str, ActionSpec] = {}


def held_text(rules: Rules, held: Held, list_key: str) -> str:
    """Of a trigger that a character has, by an entry of that list if it names one."""
    words = Words(BookScope(rules))
    if held.entry:
        words = holding(held.entry, words.within(entry=list_key))
    return _trigger_text(held.trigger.written, words if held.value is None else _valued(words))


def trigger_texts(rules: Rules) -> Iterator[RuleText]:
    for owner in _owners(rules):
        for key, spec in owner.triggers.items():
            is_alone = len(owner.triggers) == 1
            yield _named(owner, key, spec, is_alone, _trigger_text(spec, owner.words))


def charge_texts(rules: Rules) -> Iterator[RuleText]:
    """Of each move or trigger that has charges."""
    for owner in _owners(rules):
        moves: dict[str, MoveSpec] = {**owner.triggers, **owner.actions}
        for key, spec in moves.items():
            if spec.charges:
                yield _named(
                    owner, key, spec, len(moves) == 1, without_marks(cost_text(spec, owner.words))
                )


def part_texts(rules: Rules) -> Iterator[RuleText]:
    """Of each part of a turn, with the game's own actions that take it."""
    spec, words = rules.spec, Words(BookScope(rules))
    for key, part in spec.fight.parts.items() if spec.fight else ():
        label = rules.fight.parts[key].label
        taking = [each.label for each in rules.actions.values() if key in (each.takes or ())]
        text = _flat(part_of_turn(key, part, words)).removeprefix(f"{label}. ")
        yield RuleText(key, label, text + f" Taken by {listed(taking)}." * bool(taking))


def tally_texts(rules: Rules) -> Iterator[RuleText]:
    """Of each value of the table, the fight or a side."""
    words = Words(BookScope(rules))
    for name, tally in rules.fight.tallies.items():
        key, label = tally.input.key, tally.input.label
        item = tally_item(key, words.scope.tallies(tally.owner)[key], words)
        yield RuleText(name, label, _flat(item).removeprefix(f"{label}. "))


def _owners(rules: Rules) -> Iterator[_Owner]:
    spec, words = rules.spec, Words(BookScope(rules))
    yield _Owner("", "", words, spec.triggers, spec.actions)
    for key, condition in spec.conditions.items():
        yield _Owner(key, rules.names.labels[key], words, condition.triggers)
    for key, effect in spec.effects.items():
        yield _Owner(key, effect.label or title(key), _valued(words), effect.triggers)
    for key, owner in rules.lists.items():
        own = words.within(entry=key)
        yield _Owner(key, owner.label, holding("the entry", own), spec.lists[key].triggers)
        for name in owner.catalogue:
            item, label = owner.catalogue.spec(name), owner.catalogue.label(name)
            yield _Owner(name, label, holding(label, own), item.triggers, item.actions)


def _named(owner: _Owner, key: str, spec: MoveSpec, is_alone: bool, text: str) -> RuleText:
    """One that is alone goes by the name of its owner."""
    if owner.key and is_alone:
        return RuleText(owner.key, spec.label or owner.label, text)
    return RuleText(f"{owner.key}.{key}".lstrip("."), spec.label or title(key), text)


def _valued(words: Words) -> Words:
    return words.knowing({VALUE: Term("its value")})


def _trigger_text(spec: TriggerSpec, words: Words) -> str:
    (item,) = trigger_items({"": structs.replace(spec, label="")}, words)
    return _flat(item)


def _flat(item: Item) -> str:
    return " ".join([without_marks(item.text), *map(_flat, item.children)])
