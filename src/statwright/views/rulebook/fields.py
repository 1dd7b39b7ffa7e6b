"""What a player chooses or writes down: an input, a parameter, or a field of an entry."""

from collections.abc import Mapping

from statwright.language.values import fold
from statwright.rules.load.spec import InputSpec, ParamSpec, SourceText
from statwright.rules.model.inputs import describe_range, title
from statwright.views.rulebook.formulas import Words, constant
from statwright.views.rulebook.model import Item, listed, named, sentences

_KINDS = {
    "flag": "yes or no",
    "dice": "dice",
    "text": "a few words",
    "character": "another character",
    "tracker": "one of your own tallies",
}


def field_item(key: str, spec: InputSpec, words: Words) -> Item:
    return named(
        spec.label or title(key), spec.about, field_text(spec, words, "unless given, it is")
    )


def field_text(spec: InputSpec, words: Words, usual: str) -> str:
    """What it can be. `usual` starts the sentence that gives its default."""
    default = None if spec.default in (None, "") else _value(spec.default, spec, words)
    default = words.amount(spec.formula) if spec.formula else default
    meanings = (f"{word} is {_value(each, spec, words)}" for word, each in spec.named.items())
    return sentences(
        _choices(spec, words) or _kind(spec),
        default and f"{usual} {default}",
        spec.optional and "it can be left out",
        spec.named and not spec.choices and listed(meanings),
        spec.usual and f"it is usually {describe_range(*spec.usual)}".replace("-", "−"),
        spec.unusual,
        (spec.play or spec.temporary) and "only play changes it",
    )


def changes_text(changes: Mapping[str, SourceText], kind: str, words: Words) -> str:
    """What an effect does. `kind` is its type, if it has one."""
    told = []
    for key, source in changes.items():
        amount, term = words.amount(source), words.scope.term(key)
        loss = amount.removeprefix("−").removeprefix("minus ")
        if term.denial:
            told.append(term.words + ("" if amount == "yes" else f" if {words.statement(source)}"))
        elif loss != amount and " " not in loss.removeprefix("the ").removeprefix("its "):
            told.append(f"take {loss} from {words.scope.group([key])}")
        else:
            told.append(f"add {words.number(words.read(source))} to {words.scope.group([key])}")
    return sentences(told and f"its effect: {'; '.join(told)}", kind and f"its type is {kind}")


def _kind(spec: InputSpec) -> str:
    if spec.min is not None or spec.max is not None:
        return f"a number, {describe_range(spec.min, spec.max)}".replace("-", "−")
    if isinstance(spec, ParamSpec) and spec.several:
        return "any number of other characters"
    if isinstance(spec.default, str) and spec.default and not spec.type:
        return ""
    by_default: dict[type, str] = {bool: "flag", str: "text"}
    return _KINDS.get(spec.type or by_default.get(type(spec.default), ""), "a number")


def _choices(spec: InputSpec, words: Words) -> str:
    if isinstance(spec, ParamSpec) and spec.entry:
        lists = listed(map(words.scope.list_label, spec.entry), "or")
        test = spec.where and words.within(entry=fold(spec.entry[0])).statement(spec.where)
        without = (
            spec.otherwise and f"with none, it is called {spec.otherwise}, and its numbers are 0"
        )
        return sentences(f"an entry of your {lists}" + (f", where {test}" if test else ""), without)
    choices = listed(map(constant, spec.choices), "or") if spec.choices else ""
    if spec.choices_from:
        choices = f"a row of the {title(spec.choices_from)} table"
    choices = words.scope.group(spec.of, "or") if spec.of else choices
    return f"{spec.count} different picks, each of them {choices}" if spec.count else choices


def _value(value: object, spec: InputSpec, words: Words) -> str:
    values = value if isinstance(value, list) else [value]
    return words.scope.group(list(map(str, values))) if spec.of else listed(map(constant, values))
