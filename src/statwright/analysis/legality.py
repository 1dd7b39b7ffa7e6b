"""What `character.legality` asks of one character, as conditions on many."""

import operator
from collections.abc import Iterable, Iterator, Sequence

from statwright.language.columns.graph import Term, fallible, reads
from statwright.language.columns.tracer import Tracer
from statwright.language.resolved import keys_read
from statwright.language.scalar.compiler import Formula
from statwright.rules.compile.methods import Method, Score
from statwright.rules.rules import Rules


def range_conditions(sheets: Tracer, scores: Iterable[Score]) -> Iterator[Term]:
    for score in scores:
        for formula, compare in ((score.min, operator.ge), (score.max, operator.le)):
            if formula:
                bound = sheets.formula(formula.node)
                within = sheets.call(compare, sheets.stored(score.input), bound)
                yield _if_known(sheets, formula, within)


def limit_conditions(
    sheets: Tracer, rules: Rules, method: Method, scores: Sequence[Score]
) -> Iterator[Term]:
    """The method's array and the game's limits."""
    # An array that is the same for everyone is kept by shuffling it.
    if method.array and reads(array := sheets.formula(method.array.node)):
        yield sheets.call(_is_laid_out, array, *(sheets.stored(each.input) for each in scores))
    for limit in rules.limits:
        applies = not limit.methods or method.key in limit.methods
        if applies := applies and (not limit.key or sheets.present(limit.key)):
            kept = sheets.formula(limit.that.node)
            # A notice may be broken, but its formula must still be worked out.
            kept = sheets.choose(kept, True, True) if limit.notice else kept
            yield sheets.choose(applies, _if_known(sheets, limit.that, kept), True)


def _if_known(sheets: Tracer, formula: Formula, condition: Term) -> Term:
    """A rule is waived where it fails for want of a value that the character lacks."""
    if not fallible(condition):
        return condition
    lacking: Term = False
    for key in keys_read(formula.node):
        lacking = sheets.choose(sheets.present(key), lacking, True)
    if lacking is False:
        return condition
    return sheets.choose(sheets.known(condition), condition, lacking)


def _is_laid_out(array: Sequence[int], *scores: int) -> bool:
    return sorted(array) == sorted(scores)
