"""What an action sets, as a player would say it: raise this, lower that."""

from collections.abc import Mapping

from statwright.language.syntax.tree import Call, Chain, Constant, If, Logic, Name, Node
from statwright.phrases import lower_first
from statwright.rules.load.spec import SourceText
from statwright.rules.model.reserved import SELF
from statwright.views.explanation.plain.working import Precedence
from statwright.views.rulebook.formulas import Words
from statwright.views.rulebook.model import Item, sentences


def assignments(sets: Mapping[str, SourceText], on: str, words: Words) -> list[Item]:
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
        text = lower_first(inner.text[:2]) + inner.text[2:]
        return Item(sentences(f"if {test}, {text}"), inner.children)

    match value:
        case If([(test, then)], otherwise) if is_target(otherwise):
            return only_if(words.statement(test), then)
        case Logic(operator, [first, test]) if is_target(first):
            return only_if(words.statement(test, operator == "or"), Constant(operator == "or"))
        case Constant(holds) if term.denial:
            return Item(sentences(f"now {term.words if holds else term.denial}"))
        case _ if term.denial:
            when = words.statement(value)
            return Item(sentences(f"if {when}, now {term.words}", f"otherwise {term.denial}"))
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
