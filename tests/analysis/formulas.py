"""Random formulas over a game's numbers."""

from hypothesis import strategies as st

_CONSTANTS = ["0", "1", "2", "3", "(-7)", "127", "(5/3)", "0.25", "32768", str(2**62), str(10**25)]


def numbers(names):
    def grown(inner):
        return st.one_of(
            st.builds("({} {} {})".format, inner, st.sampled_from("+-*"), inner),
            st.builds("({} {} {})".format, inner, st.sampled_from(["/", "//", "%"]), inner),
            st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), inner, inner),
            st.builds(
                "{}({})".format,
                st.sampled_from(["-", "abs", "floor", "ceil", "trunc", "round"]),
                inner,
            ),
            st.builds("(if {} then {} else {})".format, flags(inner), inner, inner),
            st.builds("(({}) + {})".format, flags(inner), inner),
        )

    named = st.sampled_from(names)
    return st.recursive(named | named | st.sampled_from(_CONSTANTS), grown, max_leaves=8)


def flags(number):
    comparisons = st.sampled_from(["<", "<=", "==", "!=", ">", ">="])
    one = st.builds("{} {} {}".format, number, comparisons, number)
    return st.one_of(
        one,
        st.builds("{} {} {}".format, one, st.sampled_from(["and", "or", "and not"]), one),
        st.builds("{} in (1, 2, {})".format, number, number),
    )
