"""Compile changes to a fighter's entries, and the refilling of their trackers."""

from statwright.character.entries import with_entry
from statwright.character.record import Entry
from statwright.ir.expressions import all_of, select
from statwright.language.scalar.compiler import Params
from statwright.language.values import show_value
from statwright.play.compiled.code import Code
from statwright.play.compiled.facts import Fact, Facts, added_to, facts_of
from statwright.play.compiled.fighters import Fighter
from statwright.play.compiled.parameters import as_amount, is_outside, read_value
from statwright.play.compiled.values import compare, is_known, tabulate
from statwright.rules.model.procedures import Action
from statwright.rules.model.reserved import QUANTITY


def change(code: Code, who: Fighter, entry: Entry, fields: Params) -> None:
    state = who.kind.state
    owner, had = next((owner, had) for each, owner, had in state.entries() if each is entry)
    item, modifiers = owner.item_of(entry.source), state.modifiers
    changing = (*modifiers.contributions, *modifiers.check_changes, *modifiers.purchases)
    is_felt = entry.name in (each[0] for each in changing) or (
        item and (item.changes or item.grants)
    )
    code.stop_if(bool(is_felt), f"A step changes {entry.name}, which itself changes the sheet.")
    is_plain = "active" not in fields and fields.keys() <= had.keys()
    code.stop_if(not is_plain, f"A step switches {entry.name}, or gives it something new.")
    facts = {}
    for key, value in fields.items():
        if (wanted := owner.fields[key]).type.numeric:
            code.stop_if(is_outside(wanted, value), f"{wanted.label} is out of range.")
        facts[Fact("field", entry.name, key)] = as_amount(wanted, read_value(wanted, value))
    who.write(code, facts)


def add(code: Code, who: Fighter, to: str, name: str, fields: Params) -> None:
    """Only an entry that does nothing can be added, and the program stops if it is ever read."""
    reason, before = f"A step would add {name}.", who.kind.state
    code.stop_if(not is_known(tuple(fields.values())), reason)
    after, had = with_entry(before, to, name, fields), facts_of(before)
    new = {fact: value for fact, value in facts_of(after).items() if fact not in had}
    does = [(each.values, each.triggers.held, each.check_changes) for each in (before, after)]
    code.stop_if(does[0] != does[1] or any(fact.part == QUANTITY for fact in new), reason)
    who.write(code, new | {added_to(to): 1})


def refill_trackers(code: Code, action: Action, given: Params, who: Fighter) -> None:
    facts: Facts = {}
    for key, tracker in who.kind.state.trackers.items():
        if (refill := tracker.refill) and refill.action in (*action.refills, action.key):
            shown = {name: tabulate(show_value, [given.get(name, "")]) for name in refill.params}
            is_alike = all_of(*(compare("==", shown[k], v) for k, v in refill.params.items()))
            lost = Fact("input", f"{key}.lost")
            facts[lost] = select(
                refill.action in action.refills or is_alike, 0, who.read(code, lost)
            )
    who.write(code, facts)
