"""Change what characters have: their effects, entries and trackers."""

from collections.abc import Mapping
from typing import Any

from statwright.character.dealer import Dealer
from statwright.character.effects import Terms, find_effect, with_effect
from statwright.character.entries import find_entry, find_list, handed_over, with_entry
from statwright.character.record import Until
from statwright.character.state import State
from statwright.character.trackers import tracker_key
from statwright.errors import InputError, RefusedError, misspelt
from statwright.facade.character import Character
from statwright.play.checks.prepare import can_check
from statwright.play.order import Order
from statwright.play.scene import Played, Scene
from statwright.service.ledger import Ledger, One, Session, Who, name_of
from statwright.service.outcome import (
    Outcome,
    change_each,
    choose,
    describe,
    logged_amounts,
    outcome,
)
from statwright.service.play.typed_dice import check_typed_fields
from statwright.service.scenes import Cast, discreet, read_order
from statwright.storage.author import current_author
from statwright.views.report import Report, compare

Typed = Mapping[str, Any] | None


def effect(
    session: Session,
    who: Who,
    name: str,
    changes: Typed = None,
    rounds: int | None = None,
    lasting: bool = False,
    *,
    value: int | None = None,
    type: str = "",
    each_turn: str = "",
    until_start: One | None = None,
    until_end: One | None = None,
) -> Outcome:
    """`until_start` and `until_end` name the fighter whose next turn ends it."""
    with session.changing(
        "effect", describe(f"effect {name}", changes), name=name, changes=changes, rounds=rounds
    ) as ledger:
        order = read_order(ledger)
        until = _until(ledger, order, until_start, until_end)
        lack = f"all of {', '.join(changes or ())}"
        targets, passed = choose(
            ledger,
            who,
            lambda c: all(key in c or can_check(c.state, key) for key in changes or ()),
            lack,
        )
        ids = {saved.character.name: saved.id for saved in targets}

        def change(before: Character) -> tuple[Character, Report]:
            if until and not (order and order.has(ids[before.name])):
                raise RefusedError(f"{before.name} is not in the fight.", who=before.name)
            place = Scene({}, order).place_for(ids[before.name])
            terms = Terms(rounds, lasting, value, type, each_turn, until, place)
            state = with_effect(before.state, name, changes or {}, terms)
            after = Character(before.game, discreet(state, ids[before.name], order, {}))
            report, added = compare(before.state, after.state), find_effect(after.state, name)
            report.effects_added = [e for e in after.effects if added and e.name == added.name]
            if added and not (added.changes or added.source):
                report.notices += _only_a_label(after, added.name)
            return after, report

        return outcome(ledger, change_each(ledger, targets, change), passed_over=passed)


def _only_a_label(character: Character, name: str) -> list[str]:
    rules = character.state.rules
    if rules.names.find(name) in rules.lasting_conditions:
        return [f"That is only a label. The rules decide who is {name}, and no effect can."]
    switches = (key for key in rules.conditions if rules.definitions[key].switchable)
    meant = misspelt(name, [*rules.spec.effects, *switches])
    return [f"That is only a label. Did you mean '{meant}'?"] if meant else []


def _until(ledger: Ledger, order: Order | None, start: One | None, end: One | None) -> Until | None:
    if start is not None and end is not None:
        raise InputError(
            "An effect lasts until the start of a turn or its end, not both.", key="until_end"
        )
    if (whose := end if start is None else start) is None:
        return None
    thing = ledger.thing(whose)
    if not (order and order.has(thing.id)):
        raise RefusedError(f"{name_of(thing)} is not in a fight, so has no next turn to wait for.")
    return Until("end" if start is None else "start", thing.id, name_of(thing))


def remove_effect(session: Session, who: Who, name: str) -> Outcome:
    with session.changing("end effect", f"end effect {name}", name=name) as ledger:
        lack = f"the effect '{name}'"
        targets, passed = choose(ledger, who, lambda c: bool(find_effect(c.state, name)), lack)
        reports = change_each(ledger, targets, lambda c: c.without_effect(name))
        return outcome(ledger, reports, passed_over=passed)


def add(
    session: Session,
    who: Who,
    list_name: str,
    entry: str,
    fields: Typed = None,
    revision: int | None = None,
    item: str | None = None,
) -> Outcome:
    """Add an entry to a list, or change the fields given.

    A new one is the catalogue's item of that name, if there is one. Naming an `item` links any
    entry to it, and an empty text keeps a new one from being linked.
    """

    def change(before: Character) -> tuple[Character, Report]:
        after = with_entry(before.state, list_name, entry, fields or {}, item)
        check_typed_fields(before.state, list_name, entry, fields)
        report = compare(before.state, after)
        if not fields and item is None:
            report.notices += _not_as_meant(before.state, after, list_name, entry)
        return Character(before.game, after), report

    with session.changing(
        "add",
        describe(f"add {list_name} {entry}", fields),
        list=list_name,
        name=entry,
        fields=fields,
    ) as ledger:
        targets = [ledger.find(thing.id, revision) for thing in ledger.things(who)]
        reports = change_each(ledger, targets, change)
        return outcome(ledger, reports)


def _not_as_meant(before: State, after: State, list_name: str, name: str) -> list[str]:
    """A name alone does nothing if they have it already, or if it just misses an item's."""
    owner, added = find_list(after.rules, list_name), find_entry(after, name)
    if before.record == after.record:
        return ["They have it. A quantity of +1 adds another."] * ("quantity" in owner.fields)
    if added and not added.source and (key := owner.catalogue.nearest(name)):
        return [f"It is only a name. The catalogue's item is '{owner.catalogue.label(key)}'."]
    return []


def drop(session: Session, who: Who, entry: str) -> Outcome:
    with session.changing("drop", f"drop {entry}", name=entry) as ledger:
        reports = change_each(ledger, ledger.several(who), lambda c: c.without_entry(entry))
        return outcome(ledger, reports)


def give(session: Session, giver: One, receiver: One, entry: str, quantity: Any = None) -> Outcome:
    """Hand over an entry: all of it, unless a `quantity` is given.

    A player's gift does nothing until it is switched on.
    """
    with session.changing("give", f"give {entry}", name=entry, quantity=quantity) as ledger:
        both, unasked = (ledger.find(giver), ledger.find(receiver)), current_author().role != "gm"
        if both[0].id == both[1].id:
            raise InputError("Name someone else to give it to.", key="to")
        cast, ledger.tx.actor = Cast(ledger, both), both[0].id
        mine, theirs = (each.character.state for each in both)
        states = handed_over(mine, theirs, entry, quantity, unasked=unasked)
        scene = Scene({each.id: state for each, state in zip(both, states, strict=True)})
        return outcome(ledger, cast.save(Played(scene, [])))


def track(
    session: Session, who: Who, name: str, params: Typed = None, seed: int | None = None
) -> Outcome:
    """Start or change a tracker. Takes `value`, `max`, `lose` and `gain`."""
    with session.changing(
        "track", describe(f"track {name}", params), name=name, params=params
    ) as ledger:
        dealer, starts = Dealer(seed), {"value", "max"} & {key.lower() for key in params or ()}
        targets, passed = choose(
            ledger,
            who,
            lambda c: tracker_key(name) in c.record.trackers or bool(starts and name not in c),
            f"the tracker '{name}'",
        )
        reports = change_each(ledger, targets, lambda c: c.track(name, params or {}, dealer))
        amounts = logged_amounts(ledger, dealer, targets, name)
        return outcome(ledger, reports, amounts=amounts, passed_over=passed)


def untrack(session: Session, who: Who, name: str) -> Outcome:
    with session.changing("untrack", f"untrack {name}", name=name) as ledger:
        reports = change_each(ledger, ledger.several(who), lambda c: c.without_tracker(name))
        return outcome(ledger, reports)
