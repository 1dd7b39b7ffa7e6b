from fractions import Fraction

import pytest

from statwright.errors import ExpressionError, LimitError
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import (
    Call,
    Chain,
    Compare,
    Constant,
    Dice,
    If,
    Items,
    Label,
    Logic,
    Name,
    Unary,
    walk,
)
from tests.language.shapes import shape

a, b, c, one, two = Name("a"), Name("b"), Name("c"), Constant(1), Constant(2)


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("a + b - c", Chain(a, (("+", b), ("-", c)))),
        ("a + b * c", Chain(a, (("+", Chain(b, (("*", c),))),))),
        ("a // b % c", Chain(a, (("//", b), ("%", c)))),
        ("a × b − c", Chain(Chain(a, (("*", b),)), (("-", c),))),
        ("-a * b", Chain(Unary("-", a), (("*", b),))),
        ("- -+2", two),
        ("-0.25", Constant(Fraction(-1, 4))),
        ("2.0", two),
        ("TRUE", Constant(True)),
        ("-true", Unary("-", Constant(True))),
        ("'It''s # Here'", Constant("It's # Here")),
        ("a or b and not c", Logic("or", (a, Logic("and", (b, Unary("not", c)))))),
        ("not a = b", Unary("not", Compare("==", a, b))),
        ("a not in (1, 2)", Unary("not", Compare("in", a, Items((one, two))))),
        ("(1,)", Items((one,))),
        ("if a then 1 else if b then 2 else c", If(((a, one), (b, two)), c)),
        ("f(if a then 1 else 2)", Call("f", (If(((a, one),), two),))),
        ("x.F(a == 1, Key=2,)", Call("x.f", (Compare("==", a, one),), (("key", two),))),
        ("a [fire] # note\n + 1", Chain(Label(a, "fire"), (("+", one),))),
        (
            "if in > 1 then or else then",
            If(((Compare(">", Name("in"), one), Name("or")),), Name("then")),
        ),
        ("if + not", Chain(Name("if"), (("+", Name("not")),))),
        ("not - 1", Chain(Name("not"), (("-", one),))),
        ("not -1", Unary("not", Constant(-1))),
        ("not and a", Logic("and", (Name("not"), a))),
    ],
)
def test_trees(text, tree):
    assert shape(parse(text)) == shape(tree)


@pytest.mark.parametrize(
    "key", ["dex", "die", "d", "dodge.tn", "d20_bonus", "d20.bonus", "dfense", "if.x", "龍", "शक्ति"]
)
def test_names(key):
    assert parse(key) == Name(key, column=1)


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("STRAẞE", "strasse"),
        ("Zoe\u0308", "zoë"),
        ("`Sleight of Hand`", "sleight of hand"),
        ("skills.`a``b`.rank", "skills.a`b.rank"),
        ("`d20`", "d20"),
    ],
)
def test_names_have_one_spelling(text, key):
    assert parse(text) == Name(key, column=1)


def test_nodes_know_their_columns():
    tree = parse("1 + max(hp, 2d6)")
    columns = {type(node): node.column for node in walk(tree) if type(node) is not Constant}
    assert columns == {Chain: 1, Call: 5, Name: 9, Dice: 13}


@pytest.mark.parametrize(
    ("text", "column", "advice"),
    [
        ("", 1, "empty"),
        ("1 +", 4, "should follow"),
        ("(1", 3, "')'"),
        ("1)", 2, "closes nothing"),
        ("2**3", 2, "Powers"),
        ("2 ^ 3", 3, "Powers"),
        ("1 < a < 3", 7, "a < b and b < c"),
        ("a => 1", 4, "'>='"),
        ("a && b", 3, "'and'"),
        ("2(a)", 2, "'*'"),
        ("'open", 1, "closing quote"),
        ("1 [open", 3, "']'"),
        ("if a then b", 12, "'else'"),
        ("if(a, b, c)", 1, "if A then B else C"),
        ("1 + if a then b else c", 5, "brackets"),
        ("f(k=1, 2)", 8, "go before"),
        ("f(k=1, K=2)", 8, "twice"),
        ("a≥1", 2, "'>='"),
        ("a€", 2, "backticks"),
    ],
)
def test_mistakes(text, column, advice):
    with pytest.raises(ExpressionError) as caught:
        parse(text)
    assert (caught.value.column, caught.value.text) == (column, text)
    assert advice in caught.value.reason


NESTINGS = {
    "brackets": lambda n: "(" * n + "1" + ")" * n,
    "calls": lambda n: "abs(" * n + "1" + ")" * n,
    "negated brackets": lambda n: "-(" * n + "a" + ")" * n,
    "signs": lambda n: "-" * (n + 1) + "a",
    "nots": lambda n: "not " * (n + 1) + "a",
    "labels": lambda n: "1" + "[a]" * (n + 1),
    "ifs": lambda n: "if a then " * (n + 1) + "1" + " else 2" * (n + 1),
    "counts": lambda n: "(" * n + "1" + ")d1" * n,
    "sides": lambda n: "d(" * n + "1" + ")" * n,
}


@pytest.mark.parametrize("nest", NESTINGS.values(), ids=NESTINGS)
def test_fifty_levels_and_no_more(nest):
    assert parse(nest(50)).column
    with pytest.raises(LimitError, match="50 levels"):
        parse(nest(51))


def test_long_is_not_deep():
    assert len(parse("+".join("1" * 1000) + " ").rest) == 999
    assert len(parse("if a then 1 else " * 100 + "2").branches) == 100
    with pytest.raises(LimitError, match="2,000 characters"):
        parse("1" + " " * 2000)


@pytest.mark.parametrize("template", ["{}", "0.{:.29}", "d{}", "d{{-{}}}", "d6kh{}"])
def test_thirty_digits_and_no_more(template):
    assert parse(template.format("9" * 30)).column == 1
    with pytest.raises(LimitError, match="30 digits"):
        parse(template.replace(".29", "").format("9" * 31))


def test_simple_forms_have_the_trees_that_the_whole_parser_gives():
    terms = ["d6", "2d20kh1", "3d6ro<=2", "4d6rr1"]
    rests = ["", "+3", " - 1d4", " * 12"]
    rolls = [a + b + c for a in terms for b in rests for c in ("", " >= 15", " <3")]
    for text in rolls:
        # No simple form has a capital letter.
        assert parse(text) == parse(text.upper())
    for formula in ("this >= 7", "this<3", "this != 1", "this // 2", "this -1"):
        for text in (
            f"sum({dice}, {formula}) - best({dice}) where p = d4" for dice in ("p", "2d6")
        ):
            assert parse(text) == parse(text.upper())
