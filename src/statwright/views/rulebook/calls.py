"""A call in words: of a function, a table, a check, or a sum over a list or a tag."""

from typing import TYPE_CHECKING

from statwright.language.functions.function import PER_DIE
from statwright.language.syntax.tree import THIS, Call, Constant, If, Name, Node
from statwright.phrases import lower_first
from statwright.rules.compile.formulas.functions import RULESET_FUNCTIONS
from statwright.rules.model.inputs import title
from statwright.views.explanation.plain.calls import ROUNDING_WORDS
from statwright.views.explanation.plain.working import Precedence
from statwright.views.rulebook.model import emphasis, listed
from statwright.views.rulebook.terms import GROUP_NAMES, YOU, Term, possessive, spaced

if TYPE_CHECKING:
    from statwright.views.rulebook.formulas import Words

QUESTIONS = ("given", "has", "passes")
_OF_A_VALUE = {
    "effects": "{} effects",
    "lasting": "{} lasting effects",
    "passing": "{} passing effects",
    "penalties": "{} penalties",
}
_AGGREGATES = {"sum": "total", "count": "number", "min": "lowest", "max": "highest"}


def question(node: Call, words: "Words", holds: bool) -> str:
    match node:
        case Call("given", [Name(key)]):
            term = words.scope.term(key)
            name = term.name
            if term.holds == "entry" and name.startswith("the "):
                return f"{'some' if holds else 'no'} {name.removeprefix('the ')} is used"
            return f"{name} is {'' if holds else 'not '}given"
        case Call("has", [Name(key), entry]):
            among = words.scope.term(key).words
            return f"{words.amount(entry)} is {'' if holds else 'not '}in {among}"
        case Call("passes"):
            return f"{check(node, words)} {'succeeds' if holds else 'fails'}"
    return "it is not so that " * (not holds) + _function(node, words)


def amount(node: Call, words: "Words") -> tuple[str, Precedence]:
    name, arguments, scope = node.function, node.arguments, words.scope
    if name in words.rules.names.tables:
        rows = listed(words.amount(each, Precedence.PRODUCT) for each in arguments)
        return f"the {title(name)} table’s entry for {rows}", Precedence.WORDS
    if name in words.rules.spec.dice:
        count = words.amount(arguments[0], Precedence.WHOLE)
        return f"a {title(name)} die for each point of {count}", Precedence.WORDS
    match node:
        case Call("check"):
            return check(node, words), Precedence.WORDS
        case Call("chance"):
            return f"the chance of {check(node, words)}", Precedence.WORDS
        case Call("stored", [only]):
            return f"{words.amount(only)} before any effects or costs", Precedence.WORDS
        case Call("names", [Name(key)]):
            return f"the names in {title(key)}", Precedence.WHOLE
        case Call("penalties", [Call(_, [only])]):
            return f"{_whose(only, words)} lasting penalties", Precedence.WHOLE
        case Call(_, [only]) if name in _OF_A_VALUE:
            return _OF_A_VALUE[name].format(_whose(only, words)), Precedence.WHOLE
        case Call(_, [only]) if name in ROUNDING_WORDS:
            return f"{words.number(only)}, {ROUNDING_WORDS[name]}", Precedence.WORDS
        case Call("text", [only]):
            return words.amount(only), Precedence.WORDS
        case Call("text"):
            pieces = (
                each.value if type(each) is Constant else f"[{words.amount(each)}]"
                for each in arguments
            )
            return f"“{''.join(map(str, pieces))}”", Precedence.WHOLE
        case Call(_, [Name(key), *rest]) if name in _AGGREGATES and not scope.key(key):
            if text := _aggregate(name, key, rest, words):
                return text, Precedence.WORDS
    if name in ("min", "max") and len(arguments) == 2:
        first, limit = sorted(arguments, key=lambda each: type(each) is Constant)
        if type(limit) is Constant:
            but = "at least" if name == "max" else "at most"
            capped = words.number(first, Precedence.SUM)
            return f"{capped}, but {but} {words.amount(limit)}", Precedence.WORDS
        both = listed(map(words.number, arguments))
        return f"the {'higher' if name == 'max' else 'lower'} of {both}", Precedence.WORDS
    return _function(node, words), Precedence.WORDS


def check(node: Call, words: "Words") -> str:
    """Such as `your Melee check against the foe, with the same modifier`."""
    given = dict(node.keywords)
    key = node.arguments[0].key if type(node.arguments[0]) is Name else ""
    roller = words.amount(given.pop("by")) if "by" in given else YOU
    text = f"{possessive(roller)} {words.scope.procedure(key, 'checks')} check"
    if "against" in given:
        text += f" against {words.amount(given.pop('against'))}"
    labels = {name: each.label for name, each in words.rules.checks[key].params.items()}
    return f"{text} ({details})" if (details := arguments(given, labels, words)) else text


def arguments(given: dict[str, Node], labels: dict[str, str], words: "Words") -> str:
    same, others = [], []
    for name, value in given.items():
        label = emphasis(lower_first(labels.get(name, spaced(name))))
        if type(value) is Name and value.key in words.scope.absent:
            continue
        if type(value) is Name and value.key == name and name in words.scope.locals:
            same.append(label)
        elif words.is_flag(value):
            others.append(f"{label} {_as_flag(value, words)}")
        else:
            loosest = Precedence.SUM if type(value) is If else Precedence.WORDS
            others.append(f"{label}: {words.amount(value, loosest)}")
    return "; ".join([*others, *[f"the same {listed(same)}"] * bool(same)])


def _as_flag(value: Node, words: "Words") -> str:
    if type(value) is Constant:
        return "applies" if value.value else "does not apply"
    return f"applies if {words.statement(value)}"


def _whose(node: Node, words: "Words") -> str:
    return "its" if (name := words.amount(node)) == "its score" else f"{name}’s"


def any_of(count: Call, words: "Words", holds: bool) -> str:
    """For a count over a list or tag that is compared with 0."""
    source, test = count.arguments
    if not (type(source) is Name and (found := _members(source.key, words))):
        return ""
    where = found[1].statement(test, inner=True)
    return f"{'at least one' if holds else 'none'} of {found[0]} is one where {where}"


def _members(name: str, words: "Words") -> tuple[str, "Words"] | None:
    """What a list or tag is called, and the words for one of its members."""
    if name in words.scope.locals or words.scope.key(name):
        return None
    if name in words.rules.names.lists:
        return f"your {words.scope.list_label(name)}", words.within(entry=name)
    keys = words.rules.names.tags.get(name)
    if name in GROUP_NAMES and not keys:
        return GROUP_NAMES[name], words.within(owner="that one")
    return (f"the {title(name)} scores", words.within(stat=keys[0])) if keys else None


def _aggregate(function: str, source: str, rest: list[Node], words: "Words") -> str:
    """Empty unless it goes over a list or a tag."""
    head, _, part = source.partition(".")
    names, what = words.rules.names, _AGGREGATES[function]
    if rest[1:] or not (found := _members(head, words)) or (head in names.lists and "." in part):
        return ""
    members, inner = found
    part = f"{THIS}.{part}" if part and head not in names.lists else part
    body = Name(part) if part else rest[0] if rest else None
    if part and rest:
        return (
            f"the {what} of {_aggregate(function, source, [], words)} and {words.amount(rest[0])}"
        )
    are_conditions = names.conditions.issuperset(names.tags.get(head, [""]))
    if body is None and function == "count" and are_conditions:
        return f"the number of these that you are: {words.scope.group([head], 'or')}"
    if body is None:
        return f"the {what} of {members}"
    if function == "count":
        return f"the number of {members} where {inner.statement(body)}"
    each = inner.number(body, Precedence.SUM)
    if part:
        return f"the {what} {each.removeprefix('its ')} of {members}"
    return f"the {what}, taking each of {members} in turn, of {each}"


def _function(node: Call, words: "Words") -> str:
    function = RULESET_FUNCTIONS[node.function]
    of_a_die, parts = words.knowing({THIS: Term("the die")}), []
    for kind, each in zip(function.wants(len(node.arguments)), node.arguments, strict=True):
        inner = of_a_die if kind in PER_DIE else words.within(rolls=kind != "dice")
        parts.append(
            inner.statement(each) if kind == "test" else inner.amount(each, Precedence.PRODUCT)
        )
    return function.describe_call(node.function, parts)
