"""The chapter on checks: what to roll, how to read it, and the chances."""

from collections.abc import Iterator, Sequence

from msgspec import structs

from statwright.language.syntax.tree import Unary
from statwright.rules.load.spec import CheckSpec, FollowUpSpec, SourceText
from statwright.rules.model.inputs import title
from statwright.rules.model.reserved import OPPONENT
from statwright.views.chance_table import ChanceTable
from statwright.views.explanation.plain.working import Precedence
from statwright.views.rulebook.formulas import Words, to_roll
from statwright.views.rulebook.model import Block, Item, Section, Table, emphasis, named, sentences
from statwright.views.rulebook.procedures import (
    in_order,
    names_in,
    opening_steps,
    with_lets,
    with_params,
)
from statwright.views.rulebook.steps import call_text
from statwright.views.rulebook.terms import Term, spaced

_OPENING = (
    "A check is a roll that settles something. The GM may give any check a modifier, which is added"
    " like a bonus unless the check says where it goes. The margin is how far the roll beats what"
    " it needed, and is below 0 if it falls short. With nothing to beat, a check only gives a"
    " total. Against another character, unless the check says what they set, both roll and the"
    " better result wins, with a tie going to the one who acts. A table of chances is for a"
    " character who is otherwise typical."
)
_OF_A_ROLL = {
    "total": Term("the total"),
    "roll": Term("the roll of the dice alone"),
    "margin": Term("the margin"),
    "modifier": Term("the modifier"),
    "difficulty": Term("the difficulty"),
    "grade": Term("the grade"),
    "success": Term("it succeeded", "it failed"),
    "opposed": Term("someone opposes it", "nobody opposes it"),
    OPPONENT[:-1]: Term("the opponent", holds="result"),
}


def checks(words: Words, chances: Sequence[ChanceTable] = ()) -> Iterator[Section]:
    if words.rules.checks:
        yield Section("", [Item(_OPENING)])
    for key, spec in words.rules.spec.checks.items():
        blocks: list[Block] = [*_check(key, spec, words)]
        blocks += [_table(each) for each in chances if each.key in (key, f"{key}.grades")]
        yield Section(words.rules.checks[key].label, blocks)


def _check(key: str, spec: CheckSpec, words: Words) -> Iterator[Item]:
    words, opening = with_params(spec, words.knowing(_OF_A_ROLL))
    yield from opening
    late = {k: v for k, v in spec.let.items() if k in words.rules.checks[key].late_lets}
    of_rolls: dict[str, SourceText] = {}
    for name, source in spec.let.items():
        if name not in late and names_in(words.read(source)) & {*spec.rolls, *of_rolls}:
            of_rolls[name] = source
    early = {k: v for k, v in spec.let.items() if k not in late | of_rolls}
    words, steps = opening_steps(structs.replace(spec, let=early), words)
    for name, source in spec.rolls.items():
        term = Term(f"the {emphasis(spaced(name))} roll", holds="dice")
        steps.append(Item(sentences(f"roll {words.amount(source)}", f"call that {term.words}")))
        words = words.knowing({name: term})
    words, pools = with_lets(of_rolls, words)
    steps += [*pools, Item(_total(spec, words))]
    words, read = with_lets(late | spec.parts, words)
    steps += [*read, *[Item(text) for text in _verdict(spec, words) if text]]
    if spec.grades:
        grades = tuple(_grades(key, spec, words))
        steps.append(Item("Its grade is the first of these that fits, if any does:", grades))
    yield from in_order(steps, spec)
    if spec.follow_ups:
        ways = tuple(_follow_up(name, each, words) for name, each in spec.follow_ups.items())
        yield Item(
            "Once you have seen the roll, you can follow it up, and then read it again:", ways
        )


def _total(spec: CheckSpec, words: Words) -> str:
    dice = words.amount(spec.dice) if spec.dice else "all of those dice, added up"
    bonus = spec.bonus and not spec.under and _addition(spec.bonus, words)
    text = f"take {dice}" if spec.rolls else to_roll(dice)
    return sentences(text, bonus, "that is the total")


def _addition(bonus: SourceText, words: Words) -> str:
    if type(node := words.read(bonus)) is Unary and node.operator == "-":
        return f"subtract {words.number(node.operand)}"
    return f"add {words.number(node, Precedence.SUM)}"


def _verdict(spec: CheckSpec, words: Words) -> Iterator[str]:
    if spec.target:
        goal = words.number(words.read(spec.target), Precedence.SUM)
        if spec.under and spec.bonus:
            goal += f" + {words.number(words.read(spec.bonus), Precedence.SUM)}"
        theirs = words.within(owner="the opponent")
        difficulty = words.scope.term("difficulty").words
        yield sentences(
            f"it succeeds if the total is {'at most' if spec.under else 'at least'} {goal}",
            spec.against
            and f"against another, {difficulty} is {theirs.amount(spec.against)}, unless set",
            spec.defenseless
            and f"it succeeds whatever the dice if {theirs.statement(spec.defenseless)}",
        )
    yield sentences(
        spec.opposed and f"an opponent rolls {words.scope.procedure(spec.opposed, 'checks')}",
        spec.succeeds and f"it succeeds whatever the total if {words.statement(spec.succeeds)}",
        spec.fails and f"it fails, whatever else is so, if {words.statement(spec.fails)}",
    )


def _grades(key: str, spec: CheckSpec, words: Words) -> Iterator[Item]:
    for name, grade in spec.grades.items():
        test = words.statement(grade.when) if grade.when else "always"
        success = (
            words.rules.checks[key].grades[name].success if grade.success is None else grade.success
        )
        yield named(
            grade.label or title(name),
            "any other roll" if test == "always" else test,
            success is not None
            and f"it counts as a {'success' if success else 'failure'}, whatever the total",
        )


def _follow_up(key: str, spec: FollowUpSpec, words: Words) -> Item:
    again = []
    for name, source in spec.rolls.items():
        old, new = words.scope.term(name).words, words.amount(source)
        again.append(f"keep {new}" if new.startswith(f"{old},") else f"{old} becomes {new}")
    return named(
        spec.label or title(key),
        spec.when and f"this is allowed if {words.statement(spec.when)}",
        *again,
        spec.bonus and _addition(spec.bonus, words),
        spec.do and f"afterwards, {call_text(spec.do, spec.with_, 'you', words)}",
        "it can be done again" if spec.repeats else "it can be done once for each roll",
    )


def _table(chances: ChanceTable) -> Block:
    if not chances.rows:
        return Item(sentences(chances.label, chances.note))
    rows = tuple((heading, *map(chances.percent, cells)) for heading, cells in chances.rows)
    return Table(sentences(chances.label, chances.note), (chances.corner, *chances.columns), rows)
