"""An action as steps to follow."""

import re
from collections.abc import Iterator, Mapping

from msgspec import Struct, structs

from statwright.language.syntax.tree import Call, Chain, Constant, If, Logic, Name, Node
from statwright.language.values import fold
from statwright.rules.compile.formulas.resolver import PLACEHOLDER
from statwright.rules.load.spec import ActionSpec, SourceText, StepSpec
from statwright.rules.model.inputs import title
from statwright.rules.model.reserved import SELF
from statwright.views.explanation.plain.statements import lower_first
from statwright.views.explanation.plain.working import Precedence
from statwright.views.rulebook import calls
from statwright.views.rulebook.fields import changes_text
from statwright.views.rulebook.formulas import Words
from statwright.views.rulebook.model import Item, listed, sentences, strong
from statwright.views.rulebook.procedures import opening_steps, with_lets, with_params
from statwright.views.rulebook.terms import YOU, Term, possessive, spaced

# Each is followed by the step's `with`, if it has one.
_BY_NAME = {
    "end": "end the effect {name} on {who}",
    "add": "add {name} to {whose} {list}",
    "change": "change {whose} {name}",
    "use": "use up one of {whose} {name}, without which it cannot be done",
    "drop": "drop {whose} {name}",
    "track": "change the tally of {whose} {name}",
}


def action_items(spec: ActionSpec, words: Words) -> list[Item]:
    words, opening = with_params(spec, words)
    words, steps = opening_steps(spec, words, _unused_lets(spec))
    for step in spec.steps.values():
        steps += _step(step, words)
    steps += [
        *_assignments(spec.set, "", words),
        *_said(spec.says, words, alone=not (spec.set or spec.steps)),
    ]
    notes = sentences(
        spec.hit and f"it counts as a hit if {words.statement(spec.hit)}",
        spec.per_turn and f"times allowed in one turn: {words.amount(spec.per_turn)}",
        spec.routine
        and f"times in a turn of several different attacks: {words.amount(spec.routine)}",
        spec.refills
        and f"it refills the same tallies as {listed(map(words.scope.procedure, spec.refills))}",
    )
    if steps[1:]:
        steps = [
            Item(
                "Then:" if opening[-1:] and opening[-1].children else "In order:",
                tuple(steps),
                True,
            )
        ]
    return [*opening, *steps, *[Item(notes)] * bool(notes)]


def _unused_lets(spec: ActionSpec) -> set[str]:
    """Those that came with a shared part, and that the action has no use for."""
    words = set(re.findall(r"\w+", fold(" ".join(_texts(spec)))))
    return {k for k, v in spec.let.items() if v.at.key.startswith("shared.") and k not in words}


def _texts(part: object) -> Iterator[str]:
    if isinstance(part, SourceText):
        yield part.text
    elif isinstance(part, Struct | dict):
        for each in part.values() if isinstance(part, dict) else structs.astuple(part):
            yield from _texts(each)


def call_text(action: str, given: Mapping[str, SourceText], who: str, words: Words) -> str:
    """That someone takes another action."""
    spec = words.rules.spec.actions.get(fold(action))
    labels = {key: each.label or title(key) for key, each in (spec.params if spec else {}).items()}
    details = calls.arguments({k: words.read(v) for k, v in given.items()}, labels, words)
    text = f"follow {strong(words.scope.procedure(action))} for {'yourself' if who == YOU else who}"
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
    words, deeds = with_lets(spec.let, words)
    deeds += [Item(sentences(each)) for each in _instructions(spec, _who(on, words), words)]
    deeds += _assignments(spec.set, on, words)
    deeds += _said(spec.says, words, alone=False)
    if spec.hit:
        deeds.append(Item(sentences(f"it counts as a hit if {words.statement(spec.hit)}")))
    if not (lead and deeds):
        return deeds
    if len(deeds) == 1:
        text = deeds[0].text
        return [
            Item(sentences(f"{' '.join(lead)}: {text[0].lower()}{text[1:]}"), deeds[0].children)
        ]
    return [Item(sentences(f"{' '.join(lead)}:"), tuple(deeds), ordered=True)]


def _members(spec: StepSpec, words: Words) -> tuple[str, Term]:
    """What `each` goes over, and what one of them is called."""
    name = "it" if spec.as_ == "it" else f"the {spaced(spec.as_)}"
    if group := words.scope.locals.get(fold(spec.each)):
        return group.words, Term(name, holds=group.holds, among=group.among)
    keys = tuple(words.rules.names.members([spec.each]))
    return f"the {title(spec.each)} scores", Term(name, holds="pick", among=keys)


def _who(role: str, words: Words) -> str:
    return words.scope.term(role).words if role else YOU


def _instructions(spec: StepSpec, who: str, words: Words) -> Iterator[str]:
    if spec.do:
        yield call_text(spec.do, spec.with_, who, words)
    details = calls.arguments({k: words.read(v) for k, v in spec.with_.items()}, {}, words)
    details = details and f" ({details})"
    if spec.effect:
        yield sentences(
            f"put the effect {_name(spec.effect, words)}{details} on {who}",
            changes_text(spec.changes, "", words),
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


def _assignments(sets: Mapping[str, SourceText], on: str, words: Words) -> list[Item]:
    items = []
    for key, source in sets.items():
        is_others = on not in ("", SELF) and key.partition(".")[0] not in words.scope.locals
        items.append(_assignment(f"{on}.{key}" if is_others else key, words.read(source), words))
    return (
        [Item("All at once, from the numbers as they were:", tuple(items))] if items[1:] else items
    )


def _assignment(target: str, value: Node, words: Words) -> Item:
    term = words.scope.term(target)

    def is_target(node: Node) -> bool:
        return type(node) is Name and words.scope.term(node.key) == term

    def only_if(test: str, then: Node) -> Item:
        inner = _assignment(target, then, words)
        return Item(
            sentences(f"if {test}, {lower_first(inner.text[:2])}{inner.text[2:]}"), inner.children
        )

    match value:
        case If([(test, then)], otherwise) if is_target(otherwise):
            return only_if(words.statement(test), then)
        case Logic(operator, [first, test]) if is_target(first):
            return only_if(words.statement(test, operator == "or"), Constant(operator == "or"))
        case Constant(holds) if term.denial:
            return Item(sentences(f"now {term.words if holds else term.denial}"))
        case _ if term.denial:
            return Item(
                sentences(
                    f"if {words.statement(value)}, now {term.words}", f"otherwise {term.denial}"
                )
            )
    name = f"your {term.words}" if words.scope.key(target) else term.words
    whole, limit = value, ""
    match value:
        case Call(
            "min" | "max" as function, [bound, Chain() as change] | [Chain() as change, bound]
        ):
            but = f", but not {'above' if function == 'min' else 'below'} {words.number(bound)}"
            value, limit = (change, but) if is_target(change.first) else (value, "")
    match value:
        case Chain(first, [("+", amount), *rest]) if is_target(first):
            more = words.number(Chain(amount, tuple(rest)) if rest else amount, Precedence.SUM)
            return Item(sentences(f"raise {name} by {more}{limit}"))
        case Chain(first, [("-", amount)]) if is_target(first):
            return Item(sentences(f"lower {name} by {words.number(amount)}{limit}"))
    return words.item(f"{name} becomes", whole)
