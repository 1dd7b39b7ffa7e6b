"""The rulebook: that it words every rule, and words it rightly."""

import html
import re
from pathlib import Path

import pytest
from msgspec import structs
from pypdf import PdfReader

import statwright as sw
from statwright.rules.compile.formulas.functions import RULESET_FUNCTIONS
from statwright.rules.load import spec
from statwright.rules.load.layers import bundled_ids, bundled_text
from statwright.views.rulebook.book import make_rulebook
from statwright.views.rulebook.formulas import Words
from statwright.views.rulebook.model import without_marks
from statwright.views.rulebook.terms import BookScope

OWN = Path(__file__).with_name("rulebook.toml")
EXAMPLES = Path(__file__).parents[2] / "examples"
SMALL_GAMES = [
    OWN,
    *(each for each in sorted(EXAMPLES.glob("kinds/*.toml")) if ".examples" not in each.name),
]
NO_RULE = {
    # How files are put together. The book is made from what they come to.
    "RulesetSpec": "format id extends renamed included",
    "IncludedSpec": "text",
    "PatchSpec": "remove kinds shared layout",
    "ProcedureSpec": "uses",
    "SharedSpec": "steps told takes charges recharge hit per_turn catches most_targets in_fight",
    "SharedSpec ": "before after role when during with_ reaction",
    # How a sheet, a form or a report looks, and what the program does for its user.
    "RulesetSpec ": "subtitle conversion",
    "ConversionSpec": "average peak score traits",
    "DisplayedSpec": "aliases listed signed shown shown_when",
    "SectionSpec": "style show parts changed columns rows corners calculator over",
    "KindSpec": "written",
    "ValueSpec": "adjusts",
    "RequirementSpec": "message",
    "LimitSpec": "lenient",
    "ConditionSpec": "reason",
    "EffectSpec": "reason",
    "ActionSpec": "quick told catches most_targets in_fight",
    "ParamSpec": "chosen without_actions",
    "StepSpec": "told",
    "FollowUpSpec": "wanted",
    "FightSpec": "shows",
    "ListSpec": "in_printed",
    "MethodSpec": "play unspent",
    "RulingSpec": "affects on_sheet",
}
# The book reads these from the compiled rules. `test_its_words` has a line for each.
COMPILED = {
    "RulesetSpec": "name options",
    "PatchSpec": "method",
    "DisplayedSpec": "hidden short",
    "ValueSpec": "type",
    "ConditionSpec": "tags",
    "FightSpec": "pool",
    "GradeSpec": "success",
    "ListSpec": "catalogue",
    "MethodSpec": "scores array cost max min roll",
}


def keys(table):
    return {(name.strip(), key) for name, each in table.items() for key in each.split()}


def declared_by(shape, field):
    bases = (each for each in shape.__mro__[::-1] if issubclass(each, spec.Spec))
    return next(each for each in bases if field in each.__struct_fields__)


def specs_in(part):
    if isinstance(part, spec.Spec):
        yield part
        part = structs.asdict(part)
    if isinstance(part, dict | list):
        for each in part.values() if isinstance(part, dict) else part:
            yield from specs_in(each)


def written_keys(ruleset):
    """Each key that the game gives a value, with the part that has it and the usual value."""
    parts = [ruleset.base.spec]
    for owner in ruleset.base.lists.values():
        items = {key: owner.catalogue.spec(key) for key in owner.catalogue}
        owner.catalogue.spec = items.get
        parts.append(items)
    for part in specs_in(parts):
        for field, usual in structs.asdict(type(part)()).items():
            if field != "at" and getattr(part, field) != usual:
                yield (declared_by(type(part), field).__name__, field), part, usual


def test_every_key_of_the_format_has_words():
    """A new key fails this until `views/rulebook/` words it, and some game here uses it."""
    shapes = [each for each in vars(spec).values() if hasattr(each, "shorthand")]
    silent = {(declared_by(s, f).__name__, f) for s in shapes for f in s.__struct_fields__}
    assert keys(NO_RULE) | keys(COMPILED) <= silent
    silent -= keys(NO_RULE) | keys(COMPILED) | {("Spec", "at")}
    for path in SMALL_GAMES:
        ruleset = sw.ruleset(path).ruleset
        whole = make_rulebook(ruleset, [])
        for key, part, usual in list(written_keys(ruleset)):
            if key in silent:
                written = getattr(part, key[1])
                setattr(part, key[1], usual)
                try:
                    silent -= {key} if make_rulebook(ruleset, []) != whole else set()
                except (KeyError, sw.StatwrightError):
                    silent.remove(key)  # The book went looking for it.
                setattr(part, key[1], written)
    assert not silent, " ".join(sorted(map(".".join, silent)))


def test_every_function_has_words():
    assert [name for name, each in RULESET_FUNCTIONS.items() if not each.words] == []


@pytest.fixture(scope="module")
def campaign(tmp_path_factory):
    return sw.Campaign(tmp_path_factory.mktemp("book") / "book.campaign")


def text_of(campaign, game):
    page = campaign.export_book_bytes("html", game).data.decode().partition("</style>")[2]
    page = re.sub("</?[bi]>", "", page)
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", page)).split())


def test_its_words(campaign):
    text = text_of(campaign, sw.ruleset(OWN))
    expected = [
        "Odds & <Ends> A game of everything.",
        "Play boldly, #{ and } often. <b>Safety</b> Stop when asked. At once. How to read",
        "Might (Mgt).",
        "Rules that act by themselves Dread.",
        "Bookkeeping Wounds.",
        "The Hindrance scores. Prone and Dead.",
        "Bought (the usual way) Each of Might and Grace. It is at least 1 and at most 4."
        " Its whole cost is the score × the score.",
        "Magic (if you have it). Roll 1d4.",
        "each of which is used once: 3 and 1.",
        "Lucky break. The roll of the dice alone is 2. It counts as a success",
        "Fights wear down Health.",
        "Contest check against the foe succeeds: raise the foe’s wounds by a roll of Punch.",
        "Pack. It comes with Rope (while Might is above 1), at no cost.",
        "It takes 2 Swings. Each time spends a charge, of which you have Grace. They all come back"
        " as an ally’s turn ends, if 1d6 is 6.",
        "Just after someone rolls Contest against you, if the check succeeds, you may choose to do"
        " this: The check succeeds if the check’s margin is above 2. Otherwise the check fails.",
        "Just before Camp is followed in the course of your Attack: It does not happen.",
        "When you are no longer Prone: For each of your allies (the living only): give that one"
        " another Swing.",
        "Born a giant Twice the reach. Under Values, it reads: Reach. It is 10 × Might.",
    ]
    assert [each for each in expected if each not in text] == []
    assert text.endswith("Afterword Thanks.")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("(might + 1) * 2 - (grace - 3)", "(Might + 1) × 2 − (Grace − 3)"),
        ("might // 2 * 3", "(Might ÷ 2, rounded down) × 3"),
        ("might / (grace * 2)", "Might ÷ (Grace × 2)"),
        ("-might + grace", "(minus Might) + Grace"),
        ("1 + max(0, might - 2)", "1 + (Might − 2, but at least 0)"),
        ("min(might + 1, grace)", "the lower of (Might + 1) and Grace"),
        ("might + 3 * prone", "Might + (3 if you are Prone)"),
        ("not (prone or might >= 2)", "whether you are not Prone and Might is below 2"),
        (
            "dead or prone and grace",
            "whether you are Dead, or (you are Prone and Grace is not 0)",
        ),
        (
            "count(knacks, rank > 2) == 0",
            "whether none of your Knacks is one where its rank is above 2",
        ),
        ("4d6kh3", "4d6, keeping the highest 3"),
        ("(might)d6", "a d6 for each point of Might"),
    ],
)
def test_a_formula_keeps_its_meaning(formula, expected):
    words = Words(BookScope(sw.ruleset(OWN).ruleset.base))
    assert without_marks(words.amount(spec.SourceText(formula))) == expected


def test_a_table_of_chances_is_the_engines(campaign):
    text, game = text_of(campaign, "bulletproof-blues"), sw.ruleset("bulletproof-blues")
    people = (game.new("Ada", {"brawn": rank}) for rank in range(1, 15))
    chances = (each.chance("task", attribute="brawn", difficulty=15) for each in people)
    assert f"Demanding 15 {' '.join(f'{float(each):.0%}' for each in chances)} " in text


@pytest.mark.parametrize("game", bundled_ids())
def test_no_formula_and_no_command_is_left_in_a_bundled_game(game):
    book = repr(make_rulebook(sw.ruleset(game).ruleset, []).in_runs()["chapters"])
    found = set(re.findall(r"[a-z]+_[a-z]+|\b[a-z]+\.[a-z]+|//|==|>=|statwright|--", book))
    prose = " ".join(re.findall(r'\b(?:about|unusual) = "(.*?)"', bundled_text(game)))
    assert {each for each in found if each not in prose} == set()


def test_the_pdf_has_the_same_words(campaign, tmp_path):
    campaign.export_book(tmp_path / "book.pdf", sw.ruleset(OWN), paper="letter")
    pages = PdfReader(tmp_path / "book.pdf").pages
    assert "Play boldly, #{ and } often." in pages[0].extract_text()
    assert "Thanks." in pages[-1].extract_text()
    assert pages[0].mediabox.height == 792
    with pytest.raises(sw.InputError, match=r"as \.html or as \.pdf"):
        campaign.export_book(tmp_path / "book.csv", "vers")
    assert not (tmp_path / "book.csv").exists()
