"""Hypothesis strategies that write expressions, with dice small enough to enumerate."""

from hypothesis import strategies as st

from statwright.language.functions import FUNCTIONS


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


def calls(gives, **arguments):
    """Calls of each function in the table that gives one of those, and takes only these."""

    def call(name, count):
        parts = st.tuples(*(arguments[kind] for kind in FUNCTIONS[name].wants(count)))
        return parts.map(lambda each: f"{name}({', '.join(each)})")

    return st.one_of(
        st.integers(function.least, len(function.takes) + 2 * function.repeats).flatmap(
            lambda count, name=name: call(name, count)
        )
        for name, function in FUNCTIONS.items()
        if function.gives in gives and arguments.keys() >= {*function.takes}
    )


def _compound(inner):
    return st.one_of(
        written("({} {} {})", inner, one("+", "-", "*", "/", "//", "%"), inner),
        written("({} {} {} {} {})", inner, one("+", "*"), inner, one("-", "/"), inner),
        written("({} {} {})", inner, one("<", "<=", ">", ">=", "==", "!=", "and", "or"), inner),
        written("({} in ({}, {}))", inner, inner, inner),
        written("({}{})", one("-", "not "), inner),
        calls(("number", "whole", "alike"), number=inner | written("{} / 2", inner)),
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

_SMALL_DICE = one(
    *("2d3", "d4", "3d2", "2dF", "2d{1,1,3}", "0d6", "(1d2)d2", "3d2kh2", "3d3dl1dh1", "2d2!"),
    *(
        "2d2!!",
        "2d3ro1",
        "2d3kl1min2",
        "pool(d2, d3)",
        "2d2!kh2",
        "2d2kh1ro1",
        "d3!1ro2",
        "showing(2d3, 3, 1)",
    ),
)


def readings(pool_names=(), number_names=()):
    """Pools, and numbers that are read from them, over those named rolls."""
    number = one("2", "1", "3", *number_names, *(f"best({name})" for name in pool_names))
    arguments = {
        "test": written("this {} {}", one(">=", "<", "=="), number),
        "each": one("this * this", "2 - this", "this / 2", "6 // this")
        | written("this * {}", number),
        "size": number | one("0", "1d2", "-1"),
    }

    def grow(inner):
        choice = written("(if {} > 1 then {} else {})", number | one("d2"), inner, inner)
        part = inner | number | one("d2 + 1")
        return calls(["pool"], pool=inner, part=part, **arguments) | choice

    leaves = one(*pool_names) | one(*pool_names) | _SMALL_DICE if pool_names else _SMALL_DICE
    pool = st.recursive(leaves, grow, max_leaves=3)
    return pool, pool | calls(("whole", "alike"), pool=pool, **arguments)


def _with_names():
    first, _ = readings()
    second, of_first = readings(["p"])
    _, reading = readings(["p", "q"], ["a"])
    body = st.one_of(
        reading,
        written("{} {} {}", reading, one("+", "-", "*", ">"), reading | one("a", "d2", "1")),
        written("if {} > 1 then {} else {}", reading, reading, reading),
        written("if {} > 1 then 'hit' else 'miss'", reading),
        written("({}, {}, {})", reading, reading, one("a", "p", "q")),
        written("({} + p where p = {})", reading, second),
    )
    number = one("d2 + 1", "2") | written("{} + 1", of_first)
    whole = written("({}) // 1", number)
    return written("{} where p = {}, a = {}, q = {}", body, first, whole, second)


def _with_plain_names():
    """Readings of named terms that have no modifiers, and so few hands."""
    pool = one("p", "p", "q")
    number = one("2", "0", "-1", "best(p)", "worst(p)", "best(q)", "q")
    formula = written("this {} {}", one(">=", "==", "%", "//", "*", "-"), number)
    reading = st.one_of(
        written("{}({}, {})", one("count", "sum"), pool, formula),
        written("count({}({}, {}), this > 1)", one("only", "reroll"), pool, formula),
        calls(("pool", "whole", "alike"), pool=pool | one("best(p, 2)"), part=pool, size=number),
        number,
    )
    body = st.recursive(reading, _compound, max_leaves=3)
    dice = one("2d3", "3d2", "d4", "2dF", "2d{1,1,3}")
    body |= written("({}, {})", body, reading)
    return written("{} where p = {}, q = {}", body, dice, dice)


plain_readings = _with_plain_names()
unnamed_readings = readings()[1]
named_readings = _with_names()
