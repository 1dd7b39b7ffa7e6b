"""`end`, `track`, `add`, `change`, `use` and `drop`: edit an effect, tracker or entry by name."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from statwright.character import entries, trackers
from statwright.character.effects import find_effect, without_effect
from statwright.character.entry_arguments import EntryArgument
from statwright.character.parameters import evaluate_arguments
from statwright.character.record import Entry
from statwright.character.state import State
from statwright.errors import RefusedError
from statwright.language.scalar.compiler import Params
from statwright.play.evaluator import ActionEvaluator
from statwright.rules.compile.formulas.entry_reads import entry_key
from statwright.rules.model.procedures import EditByName
from statwright.rules.model.reserved import QUANTITY

if TYPE_CHECKING:
    from statwright.play.compiled.actions import ActionCompiler
    from statwright.play.compiled.code import Code
    from statwright.play.compiled.fighters import Fighter


def play(run: ActionEvaluator, edit: EditByName, who: int, params: Params) -> None:
    context, name = run.context, run.evaluate(edit.name, params)
    if type(name) is EntryArgument:
        who, name = run.who if name.holder is None else name.holder, name.name
    given = evaluate_arguments(edit.arguments, params, run.evaluate)
    state = context.states[who]
    if edit.verb == "end":
        context.update(who, without_effect(state, name) if find_effect(state, name) else state)
    elif edit.verb == "track":
        context.update(who, trackers.with_tracker(state, name, given, context.dice_source))
    else:
        context.update(who, _with_entry_edited(state, edit, name, given))


def compile(run: "ActionCompiler", edit: EditByName, who: "Fighter", params: Params) -> None:
    from statwright.play.compiled import effects
    from statwright.play.compiled.fighters import HeldEntry

    code, name = run.code, run.evaluate(edit.name, params)
    if type(name) is HeldEntry:
        who, name = name.holder, name.name
    given = evaluate_arguments(edit.arguments, params, run.kept)

    def edit_named(name: str, one: "Fighter") -> None:
        if edit.verb == "track":
            _compile_tracking(code, one, name, given)
        else:
            _compile_entry_edit(code, one, edit, name, given)

    if edit.verb == "end":
        code.for_each_case(name, partial(effects.end, code, who))
    else:
        code.for_each_case(name, lambda each: who.by_kind(code, partial(edit_named, each)))
    run.notice(who)


def _find(state: State, name: str) -> tuple[Entry | None, Params]:
    had = (each for each in state.entries() if entry_key(each[0].name) == entry_key(name))
    entry, _, fields = next(had, (None, None, {}))
    return entry, fields


def _new_fields(verb: str, fields: Params, given: Params, less: Callable[..., Any]) -> Params:
    if verb == "use":
        return {key: less(fields.get(key, 0), n) for key, n in (given or {QUANTITY: 1}).items()}
    if verb == "add" and QUANTITY in fields:
        return {**given, QUANTITY: fields[QUANTITY] + given.get(QUANTITY, 1)}
    return given


def _with_entry_edited(state: State, edit: EditByName, name: str, given: Params) -> State:
    holder, (entry, fields) = state.record.name, _find(state, name)
    new = _new_fields(edit.verb, fields, given, lambda had, used: had - used)
    if edit.verb == "add":
        return entries.with_entry(state, edit.to, entry.name if entry else name, new)
    if entry is None:
        raise RefusedError(f"{holder} has no {name}.", who=holder)
    if edit.verb == "drop":
        return entries.without_entry(state, entry.name)
    if edit.verb == "use" and min(new.values()) < 0:
        raise RefusedError(f"{holder} has not enough {entry.name} left.", who=holder)
    return entries.with_entry(state, entry.list, entry.name, new)


def _compile_entry_edit(
    code: "Code", who: "Fighter", edit: EditByName, name: str, given: Params
) -> None:
    from statwright.play.compiled import entries as compiled
    from statwright.play.compiled.fighters import EntryFields
    from statwright.play.compiled.values import arithmetic, compare, extreme

    if (entry := _find(who.kind.state, name)[0]) is None:
        if edit.verb == "add":
            compiled.add(code, who, edit.to, name, given)
            return
        who.require_none_added(code, *who.kind.rules.lists)
        raise RefusedError(f"They have no {name}.")
    code.stop_if(edit.verb == "drop", f"A step would drop {name}.")
    fields = EntryFields(who, entry.name)
    new = _new_fields(edit.verb, fields, given, partial(arithmetic, "-"))
    if edit.verb == "use":
        for left in new.values():
            code.refuse_if(compare("<", left, 0))
        new = {key: extreme("max", left, 0) for key, left in new.items()}
    compiled.change(code, who, entry, new)


def _compile_tracking(code: "Code", who: "Fighter", name: str, given: Params) -> None:
    from statwright.ir.expressions import any_of, greater
    from statwright.play.compiled.facts import Fact
    from statwright.play.compiled.formulas import Evaluator
    from statwright.play.compiled.values import loosened, whole

    key = trackers.tracker_key_for(who.kind.state.record, name)
    is_plain = key in who.kind.state.trackers and given.keys() <= {"value", "gain", "lose"}
    code.stop_if(not is_plain, f"A step starts the tracker {name}, or changes its maximum.")
    gain, lose = (whole(given.get(each, 0)) for each in ("gain", "lose"))
    code.stop_if(any_of(gain < 0, lose < 0), f"{name} is changed by less than nothing.")
    if who.kind.state.trackers[key].max is None:
        value = whole(given.get("value", who.read(code, fact := Fact("input", key))))
        who.write(code, {fact: loosened(value + gain - lose, None, None)})
        return
    lost = who.read(code, fact := Fact("input", f"{key}.lost"))
    if "value" in given:
        lost += Evaluator(code, who).value(key) - whole(given["value"])
        code.stop_if(lost < 0, f"{name} is set above its maximum.")
    who.write(code, {fact: loosened(greater(0, lost - gain + lose), 0, None)})
