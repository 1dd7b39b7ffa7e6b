"""Compile the counting of charges, and of the parts of a turn."""

from statwright.character.entry_arguments import usable_entries
from statwright.ir.expressions import Word, all_of, any_of, greater, lesser, select
from statwright.language.scalar.compiler import Params
from statwright.play.compiled.code import Code
from statwright.play.compiled.facts import TURN_FACTS, Fact, Facts
from statwright.play.compiled.fighters import Fighter, HeldEntry
from statwright.play.compiled.formulas import evaluate
from statwright.play.compiled.values import loosened, total, truth, whole
from statwright.play.uses import charges_key
from statwright.rules.model.procedures import Action
from statwright.rules.model.reserved import QUANTITY


def charges_left(code: Code, who: Fighter, action: Action, params: Params) -> Word:
    assert action.charges
    spent: Word = who.read(code, Fact("spent", charges_key(action, params)))
    return whole(evaluate(code, who, action.charges, params)) - spent


def spend_charge(code: Code, who: Fighter, action: Action, params: Params) -> Facts:
    code.refuse_if(charges_left(code, who, action, params) < 1)
    fact = Fact("spent", charges_key(action, params))
    return _spend(code, who, {fact: loosened(who.read(code, fact) + 1, 0, None)})


def has_parts_for(code: Code, who: Fighter, action: Action, *, anew: bool = False) -> Word:
    if action.takes == () or not who.kinds[0].rules.fight.parts:
        return True
    taken = _parts_taken(code, who, action).items()
    is_repeat = not anew and truth(who.read(code, Fact("turn", action.repeats_key)))
    return any_of(is_repeat, all_of(*(_left(code, who, key) >= n for key, n in taken)))


def spend_parts(code: Code, who: Fighter, action: Action, params: Params) -> Facts:
    if not who.kinds[0].rules.fight.parts:
        return {}
    repeats = Fact("turn", action.repeats_key)
    had, taken = code.keep(who.read(code, repeats)), _parts_taken(code, who, action)
    is_first, facts = had < 1, {}
    for key, count in taken.items():
        spent = select(is_first, lesser(count, _left(code, who, key)), 0)
        facts[Fact("turn", key)] = loosened(who.read(code, Fact("turn", key)) + spent, None, None)
    more = greater(0, _times_in_a_turn(code, who, action, params) - 1) if taken else 0
    return _spend(code, who, facts | {repeats: select(is_first, more, greater(0, had - 1))})


def _spend(code: Code, who: Fighter, counts: Facts) -> Facts:
    """Gives them as they were."""
    before: Facts = code.keep({fact: who.read(code, fact) for fact in counts})
    who.write(code, counts)
    return before


def regain_part(code: Code, who: Fighter, part: str) -> None:
    who.write(
        code, {Fact("turn", part): loosened(who.read(code, Fact("turn", part)) - 1, None, None)}
    )


def start_turn(code: Code, who: Fighter) -> None:
    who.write(code, dict.fromkeys(who.kind.look_up(TURN_FACTS), 0))


def _left(code: Code, who: Fighter, key: str) -> Word:
    most = whole(evaluate(code, who, who.kinds[0].rules.fight.parts[key].count))
    return greater(0, most - who.read(code, Fact("turn", key)))


def _parts_taken(code: Code, who: Fighter, action: Action) -> dict[str, Word]:
    if action.takes is not None:
        return {key: action.takes.count(key) for key in action.takes}
    parts = who.kinds[0].rules.fight.parts.items()
    return {
        k: greater(0, evaluate(code, who, part.count)) for k, part in parts if not part.off_turn
    }


def _times_in_a_turn(code: Code, who: Fighter, action: Action, params: Params) -> Word:
    routine, tool = action.routine, action.tool
    times: Word = evaluate(code, who, action.per_turn, params) if action.per_turn else 1
    if not (routine and tool):
        return times
    entries = (HeldEntry(who, *each[:2]) for each in usable_entries(who.kind.state, tool))
    counts = [
        truth(each.fields.get(QUANTITY, 1)) * evaluate(code, who, routine, {tool.key: each})
        for each in entries
    ]
    return select(evaluate(code, who, routine, params) > 0, greater(times, total(counts)), times)
