"""What actions, checks and calculators share: parameters, working values and requirements."""

from collections.abc import Iterator, Mapping

from statwright.language.syntax.tree import Call, Compare, Constant, Dice, Name, Node, walk
from statwright.language.values import fold
from statwright.phrases import lower_first
from statwright.rules.load.spec import ParamSpec, ProcedureSpec, SourceText
from statwright.rules.model.inputs import title
from statwright.views.rulebook.fields import field_item
from statwright.views.rulebook.formulas import Words
from statwright.views.rulebook.model import Item, emphasis, sentences
from statwright.views.rulebook.terms import Term, flag, spaced

# The parameter that takes the dice as they fell at the table.
_TYPED_ROLL = "roll"


def with_params(spec: ProcedureSpec, words: Words) -> tuple[Words, list[Item]]:
    """The words that know its parameters, and its opening: what it is, and what is chosen."""
    absent = {key for key, each in spec.params.items() if key == _TYPED_ROLL and each.optional}
    params = sorted(spec.params.items(), key=lambda pair: _can_be_passed_over(pair[1]))
    items = tuple(field_item(key, each, words) for key, each in params if key not in absent)
    opening = [Item(spec.about)] * bool(spec.about) + [Item("First settle:", items)] * bool(items)
    known = words.knowing(param_terms(spec.params, words))
    return known.within(absent=frozenset(absent), rolls=True), opening


def _can_be_passed_over(spec: ParamSpec) -> bool:
    return not spec.entry and (spec.optional or spec.default is not None or bool(spec.formula))


def param_terms(params: Mapping[str, ParamSpec], words: Words) -> dict[str, Term]:
    terms = {}
    for key, spec in params.items():
        name = emphasis(lower_first(spec.label or title(key)))
        if spec.type == "character":
            terms[key] = Term(f"the {spaced(key)}", holds="character")
        elif spec.entry:
            terms[key] = Term(f"the {name}", holds="entry", among=tuple(map(fold, spec.entry)))
        elif spec.of:
            among = tuple(words.rules.names.members(spec.of))
            terms[key] = Term(f"the chosen {name}", holds="pick", among=among)
        elif spec.type == "flag" or type(spec.default) is bool:
            terms[key] = flag(name)
        else:
            terms[key] = Term(f"the {name}", is_dice=spec.type == "dice")
    return terms


def with_lets(lets: Mapping[str, SourceText], words: Words) -> tuple[Words, list[Item]]:
    """The words that know these working values, and a step for each."""
    steps = []
    for key, source in lets.items():
        node, name = words.read(source), emphasis(spaced(key))
        term = flag(name) if words.is_flag(node) else Term(name)
        if term.denial and _is_about_a_choice(node, words):
            term = Term(words.statement(node), words.statement(node, holds=False))
        elif term.denial:
            steps.append(words.flag_item(name, node))
        elif type(node) is Call and node.function == "check":
            term = Term(f"the {name}", holds="result")
            steps.append(Item(sentences(f"roll {words.amount(node)}", f"call that {term.words}")))
        else:
            verb = "is now" if key in words.scope.locals else "is"
            term = Term(words.scope.locals[key].words) if key in words.scope.locals else term
            rolls = any(type(each) is Dice for each in walk(node))
            steps.append(words.item(f"{term.words} {verb}", node, "roll that only once" * rolls))
        words = words.knowing({key: term})
    return words, steps


def opening_steps(spec: ProcedureSpec, words: Words) -> tuple[Words, list[Item]]:
    """Its lets and its requirements, of which any that reads no let comes first."""
    tests = [each.that for each in spec.require.values() if each.that]
    first = [each for each in tests if names_in(words.read(each)).isdisjoint(spec.let)]
    rest = [each for each in tests if each not in first]
    inner, lets = with_lets(spec.let, words)
    return inner, [*_requirements(first, words), *lets, *_requirements(rest, inner)]


def in_order(steps: list[Item], spec: ProcedureSpec) -> list[Item]:
    """Several steps become one numbered list."""
    lead = "Then:" if spec.params else "In order:"
    return [Item(lead, tuple(steps), ordered=True)] if steps[1:] else steps


def names_in(node: Node) -> set[str]:
    """Without their dotted parts."""
    return {each.key.partition(".")[0] for each in walk(node) if type(each) is Name}


def _requirements(tests: list[SourceText], words: Words) -> Iterator[Item]:
    for each in tests:
        yield Item(sentences(f"it cannot be done if {words.statement(each, holds=False)}"))


def _is_about_a_choice(node: Node, words: Words) -> bool:
    """Such a test says more than its name would, and no step can change its answer."""
    match node:
        case Call("given", [Name(key)]):
            return key in words.scope.locals
        case Compare("==", Name(key), Constant(str())):
            return key.removesuffix(".key") in words.scope.locals
    return False
