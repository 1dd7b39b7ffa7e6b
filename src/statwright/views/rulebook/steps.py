"""An action as steps to follow."""

from collections import Counter
from collections.abc import Iterator, Mapping

from statwright.language.values import fold
from statwright.rules.compile.formulas.resolver import PLACEHOLDER
from statwright.rules.load.spec import ActionSpec, MoveSpec, SourceText, StepSpec
from statwright.rules.model.inputs import title
from statwright.rules.model.reserved import GROUPS
from statwright.views.rulebook import calls
from statwright.views.rulebook.assignments import assignments
from statwright.views.rulebook.fields import changes_text
from statwright.views.rulebook.formulas import Words
from statwright.views.rulebook.model import Item, listed, sentences, strong
from statwright.views.rulebook.moments import at_the_moment, moment_text
from statwright.views.rulebook.procedures import (
    in_order,
    opening_steps,
    param_terms,
    with_lets,
    with_params,
)
from statwright.views.rulebook.terms import GROUP_NAMES, YOU, Term, possessive, spaced

# Each is followed by the step's `with`, if it has one.
_BY_NAME = {
    "end": "end the effect {name} on {who}",
    "add": "add {name} to {whose} {list}",
    "change": "change {whose} {name}",
    "use": "use up one of {whose} {name}, without which it cannot be done",
    "drop": "drop {whose} {name}",
    "track": "change the tally of {whose} {name}",
}


def action_items(spec: ActionSpec, outer: Words) -> list[Item]:
    words, opening = with_params(spec, outer)
    words, steps = opening_steps(spec, words)
    steps += step_items(spec, words)
    refilled = listed(map(words.scope.procedure, spec.refills))
    notes = sentences(
        cost_text(spec, outer),
        spec.hit and f"it counts as a hit if {words.statement(spec.hit)}",
        spec.per_turn and f"times allowed in one turn: {words.amount(spec.per_turn)}",
        spec.routine and f"times in a turn of different attacks: {words.amount(spec.routine)}",
        spec.refills and f"it refills the same tallies as {refilled}",
    )
    return [*opening, *in_order(steps, spec), *[Item(notes)] * bool(notes)]


def step_items(spec: MoveSpec, words: Words) -> list[Item]:
    found = [each for step in spec.steps.values() for each in _step(step, words)]
    said = _said(spec.says, words, alone=not (spec.set or spec.steps))
    return [*found, *assignments(spec.set, "", words), *said]


def cost_text(spec: MoveSpec, words: Words) -> str:
    """The parts of a turn that it takes, and its charges."""
    counts = Counter(map(words.scope.part_of_turn, spec.takes or ()))
    parts = listed(f"{count} {label}{'s' * (count > 1)}" for label, count in counts.items())
    charges = spec.charges and words.knowing(param_terms(spec.params, words)).amount(spec.charges)
    back = []
    for recharge in spec.recharge:
        test = recharge.when and at_the_moment(recharge, words).statement(recharge.when)
        moment = moment_text(recharge, words)
        back.append(f"they all come back {moment}" + (f", if {test}" if test else ""))
    return sentences(
        spec.takes is not None and f"it takes {parts if counts else 'no part of your turn'}",
        charges and f"each time spends a charge, of which you have {charges}",
        *back,
    )


def call_text(action: str, given: Mapping[str, SourceText], who: str, words: Words) -> str:
    """That someone takes another action."""
    spec = words.rules.spec.actions.get(fold(action))
    labels = {key: each.label or title(key) for key, each in (spec.params if spec else {}).items()}
    details = calls.arguments({k: words.read(v) for k, v in given.items()}, labels, words)
    text = f"follow {strong(words.scope.procedure(action))} for {_reflexive(who)}"
    return f"{text}, with {details}" if details else text


def _step(spec: StepSpec, words: Words) -> list[Item]:
    lead, on = [], fold(spec.on)
    if spec.each:
        group, member = _members(spec, words)
        words = words.knowing({fold(spec.as_): member})
        on = on or fold(spec.as_) * (member.holds == "character")
        lead.append(f"for {'the first' if spec.first else 'each'} of {group}")
    if spec.when:
        lead.append(f"{'where' if spec.each else 'if'} {words.statement(spec.when)}")
    words, items = with_lets(spec.let, words)
    items += [Item(sentences(each)) for each in _instructions(spec, _who(on, words), words)]
    items += assignments(spec.set, on, words)
    items += _said(spec.says, words, alone=False)
    if spec.hit:
        items.append(Item(sentences(f"it counts as a hit if {words.statement(spec.hit)}")))
    if not (lead and items):
        return items
    if len(items) == 1:
        text = items[0].text
        return [
            Item(sentences(f"{' '.join(lead)}: {text[0].lower()}{text[1:]}"), items[0].children)
        ]
    return [Item(sentences(f"{' '.join(lead)}:"), tuple(items), ordered=True)]


def _members(spec: StepSpec, words: Words) -> tuple[str, Term]:
    """What `each` goes over, and what one of them is called."""
    name = "it" if spec.as_ == "it" else f"the {spaced(spec.as_)}"
    person = "that one" if name == "it" else name
    if group := words.scope.locals.get(fold(spec.each)):
        name = person if group.holds == "character" else name
        return group.words, Term(name, holds=group.holds, among=group.among)
    if fold(spec.each) in GROUPS and not words.rules.names.tagged(fold(spec.each)):
        return f"{GROUP_NAMES[fold(spec.each)]} (the living only)", Term(person, holds="character")
    keys = tuple(words.rules.names.members([spec.each]))
    return f"the {title(spec.each)} scores", Term(name, holds="pick", among=keys)


def _who(role: str, words: Words) -> str:
    return words.scope.term(role).words if role else YOU


def _reflexive(who: str) -> str:
    return "yourself" if who == YOU else who


def _instructions(spec: StepSpec, who: str, words: Words) -> Iterator[str]:
    if spec.do:
        yield call_text(spec.do, spec.with_, who, words)
    details = calls.arguments({k: words.read(v) for k, v in spec.with_.items()}, {}, words)
    details = details and f" ({details})"
    if spec.effect:
        yield sentences(
            f"put the effect {_name(spec.effect, words)}{details} on {_reflexive(who)}",
            changes_text(spec.changes, "", words),
            spec.hangs_on
            and f"it ends when your {_name(spec.hangs_on, words)} ends or is put on afresh",
            spec.rounds and f"the rounds that it lasts are {words.amount(spec.rounds)}",
            spec.until_start
            and f"it ends as {possessive(_who(spec.until_start, words))} next turn starts",
            spec.until_end
            and f"it ends as {possessive(_who(spec.until_end, words))} next turn ends",
        )
    for verb, sentence in _BY_NAME.items():
        if source := getattr(spec, verb):
            where = words.scope.list_label(spec.to) if spec.to else ""
            name = _name(source, words).removeprefix("the " * ("{whose} {name}" in sentence))
            yield sentence.format(name=name, who=who, whose=possessive(who), list=where) + details
    if spec.restore:
        yield f"for {who}, passing effects stop lowering {words.scope.group(spec.restore)}"
    if spec.regain:
        yield f"give {_reflexive(who)} another {words.scope.part_of_turn(spec.regain)}"
    if spec.elapse:
        yield f"count {words.amount(spec.elapse)} rounds off {possessive(who)} timed effects"


def _name(source: SourceText, words: Words) -> str:
    """Of an effect, entry or tracker."""
    key, rules = fold(source.text), words.rules
    if key in words.scope.locals:
        return words.scope.locals[key].words
    if found := rules.effects.get(key) or rules.definitions.get(key):
        return strong(found.label)
    return strong(words.template(source))


def _said(source: SourceText | None, words: Words, *, alone: bool) -> list[Item]:
    """A report that only repeats the numbers is no rule, unless it is all that happens."""
    if not source:
        return []
    holes = PLACEHOLDER.findall(source.text)
    looks_up = any(
        f"{table}(" in fold(hole) for hole in holes for table in words.rules.names.tables
    )
    if holes and not (alone or looks_up):
        return []
    return [Item(f"Announce “{words.template(source)}”" if holes else sentences(source.text))]
