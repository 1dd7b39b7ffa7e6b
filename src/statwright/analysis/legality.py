"""What `character.legality` asks of one character, as conditions on many."""

import operator
from collections.abc import Iterator, Sequence

from statwright.language.compiler import Formula
from statwright.language.resolved import keys_read
from statwright.language.steps import Term, reads
from statwright.language.tracing import Tracer
from statwright.rules.methods import Method, Score
from statwright.rules.rules import Rules


def method_conditions(
    sheets: Tracer, rules: Rules, method: Method, scores: Sequence[Score]
) -> Iterator[Term]:
    """Ranges, the price list, the array and the game's limits. The budget is not among them."""
    for score in scores:
        stored = sheets.stored(score.input)
        for formula, compare in ((score.min, operator.ge), (score.max, operator.le)):
            if formula:
                within = sheets.call(compare, stored, sheets.formula(formula.node))
                yield _if_known(sheets, formula, within)
        if score.cost:
            yield sheets.known(sheets.formula(score.cost.node))
    # An array that is the same for everyone is kept by shuffling it.
    if method.array and reads(array := sheets.formula(method.array.node)):
        yield sheets.call(_is_laid_out, array, *(sheets.stored(each.input) for each in scores))
    for limit in rules.limits:
        if not limit.methods or method.key in limit.methods:
            kept = sheets.formula(limit.that.node)
            # A notice may be broken, but its formula must still be worked out.
            kept = sheets.choose(kept, True, True) if limit.notice else kept
            applies = sheets.present(limit.key) if limit.key else True
            yield sheets.choose(applies, _if_known(sheets, limit.that, kept), True)


def _if_known(sheets: Tracer, formula: Formula, condition: Term) -> Term:
    """A rule is waived where it fails for want of a value that the character lacks."""
    lacking: Term = False
    for key in keys_read(formula.node):
        lacking = sheets.choose(sheets.present(key), lacking, True)
    if lacking is False:
        return condition
    return sheets.choose(sheets.known(condition), condition, lacking)


def _is_laid_out(array: Sequence[int], *scores: int) -> bool:
    return sorted(array) == sorted(scores)
