"""Formulas that say which value is meant, and the parts of the one that is."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from statwright.errors import ExpressionError, RefusedError, did_you_mean
from statwright.language import resolved
from statwright.language.syntax.tree import Constant, If, Logic, Name, Node
from statwright.language.types import Type
from statwright.rules.compile.formulas import functions
from statwright.rules.load.mistakes import AlreadyReportedError
from statwright.rules.load.spec import SourceText
from statwright.rules.model.inputs import find_key

if TYPE_CHECKING:
    from statwright.rules.compile.formulas.resolver import Resolver, Scope


def picked_key(resolver: "Resolver", node: Node, scope: "Scope") -> Node | None:
    """The key that a name stands for, or that each branch of an `if` does."""
    if type(node) is If:
        tests, results = zip(*node.branches, strict=True)
        keys = [picked_key(resolver, each, scope) for each in (*results, node.otherwise)]
        if None not in keys:
            *firsts, last = filter(None, keys)
            branches = zip((resolver.resolve(each, scope) for each in tests), firsts, strict=True)
            return If(tuple(branches), last, column=node.column)
    elif isinstance(node, Name):
        match resolver.resolve(node, scope):
            case resolved.Part(part="") as whole:
                return whole.selector
            case Name(key=key) if key in resolver.names.picks:
                return Name(resolver.names.picks[key].selector, column=node.column)
            case Name(key=key):
                return Constant(key, column=node.column)
            case resolved.Apply() if node.key.partition(".")[0] in scope.holders:
                return resolver.resolve(Name(f"{node.key}.key", column=node.column), scope)
    return None


def selector(
    resolver: "Resolver", source: SourceText, choices: tuple[str, ...], scope: "Scope"
) -> Node:
    """The key that a value with `of` chooses: by naming it, or by a text such as a table's."""
    if not choices:
        raise AlreadyReportedError

    def key_of(node: Node) -> Node:
        if type(node) is If:
            branches = [(resolver.resolve(test, scope), key_of(it)) for test, it in node.branches]
            return If(tuple(branches), key_of(node.otherwise), column=node.column)
        key = picked_key(resolver, node, scope)
        if type(key) is Constant and key.value in choices:
            return key
        text = key if type(key) is Name else resolver.resolve(node, scope)
        typing = partial(_key_type, choices)
        read = partial(_read_key, dict.fromkeys(choices))
        return resolved.Apply("", read, typing, (text,), column=node.column)

    return key_of(resolver.parse(source))


def _key_type(choices: tuple[str, ...], given: Type) -> Type:
    if given.kind != "text":
        raise ExpressionError(
            f"This must name one of the values in 'of'.{did_you_mean('', choices)}"
        )
    return Type("text", choices=frozenset(choices))


def _read_key(choices: Mapping[str, None], text: str) -> str:
    if (key := find_key(text, choices)) is None:
        raise RefusedError(
            f"'{text}' is not one of the values in 'of'.{did_you_mean(text, choices)}"
        )
    return key


def part(resolver: "Resolver", pick: Node, choices: tuple[str, ...], name: str) -> Node:
    """A part of the value whose key `pick` gives. With no name, that value itself."""
    if not choices:
        raise AlreadyReportedError
    labels = resolver.names.labels
    resolver.spend(len(choices) // 4)
    suffix = f".{name}" if name else ""
    if keys := {key: key + suffix for key in choices if key + suffix in labels}:
        return resolved.Part(pick, name, keys, column=pick.column)
    if name in ("key", "label"):
        return pick if name == "key" else functions.label_of(pick, labels)
    owners = set(choices)
    parts = [key.partition(".")[2] for key in labels if key.partition(".")[0] in owners]
    reason = f"None of these has a part called '{name}'.{did_you_mean(name, filter(None, parts))}"
    raise ExpressionError(reason, pick.column)


def is_held(resolver: "Resolver", whole: resolved.Part) -> Node:
    """`given(skill)`: one was picked, and the character has it."""
    picked = resolved.Given(whole.selector, column=whole.column)
    if not (optional := resolver.names.optional.intersection(whole.keys)):
        return picked
    resolver.asked_for |= optional
    return Logic("and", (picked, resolved.Given(whole)), column=whole.column)
