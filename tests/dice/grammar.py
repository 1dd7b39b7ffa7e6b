"""Hypothesis strategies that write expressions, with dice small enough to enumerate."""

from hypothesis import strategies as st


def written(template, *parts):
    return st.builds(template.format, *parts)


def one(*choices):
    return st.sampled_from(choices)


selectors = written("{}{}", one("", "<=", ">="), one(1, 2, 3, 4, "(0)", "(1d2)"))
keeps = written("{}{}", one("kh", "kl", "dh", "dl"), one(1, 2, "", 0, 3, "(1d2)"))
clamps = written("{}{}", one("min", "max"), one(2, 3, 0, -1))
rerolls = written("{}{}", one("ro", "rr"), selectors)
explosions = one("x", "!!") | written("{}{}", one("e", "!!"), selectors)
successes = st.just("") | written("cs{}", selectors)
shapes = one(3, 2, 4, 1, "F", "{1,1,2}", "{-2,0,4}", "{1,2,5000}", "(1d3)")


def pools(counts, fewest=0, most=3):
    modifiers = st.lists(keeps | clamps | rerolls | explosions, min_size=fewest, max_size=most)
    return written("{}d{}{}{}", counts, shapes, modifiers.map("".join), successes)


def _compound(inner):
    return st.one_of(
        written("({} {} {})", inner, one("+", "-", "*", "/", "//", "%"), inner),
        written("({} {} {} {} {})", inner, one("+", "*"), inner, one("-", "/"), inner),
        written("({} {} {})", inner, one("<", "<=", ">", ">=", "==", "!=", "and", "or"), inner),
        written("({} in ({}, {}))", inner, inner, inner),
        written("({}{})", one("-", "not "), inner),
        written("{}({}, {})", one("min", "max"), inner, inner),
        written("{}({} / 2)", one("abs", "floor", "ceil", "trunc", "round"), inner),
        written("(if {} then {} else {})", inner, inner, inner),
        written("(if {} > 1 then {} else if {} then 7 else 0.5)", inner, inner, inner),
        written("({})d2 [label]", inner),
    )


chained_pools = pools(one(2, 3, 1, 4, 0, "(1d2)"), fewest=1, most=4)
expressions = st.recursive(
    pools(one("", 2), most=1) | one("d2", "d3", "dF", "0", "2", "-3", "1.5", "true"),
    _compound,
    max_leaves=5,
)
