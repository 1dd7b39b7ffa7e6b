"""What the editor is told of a text: where its mistakes stand, and what it comes to."""

import tomllib
from fractions import Fraction

import pytest

import statwright as sw
from statwright.authoring.starters import EXAMPLES, example_games
from statwright.rules.load.layers import GAMES
from statwright.rules.load.positions import KeyPositions

HTML = {"accept": "text/html"}


@pytest.fixture
def campaign(tmp_path):
    return sw.Campaign(tmp_path / "editor.campaign")


def marked(marks, text):
    return [(mark.line, text[mark.start : mark.end]) for mark in marks]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ('values.a = "1 + nope"', (2, "nope")),
        ('# a = "x"\n[values]\nb = 1.5\n"A" = { formula = \'2 * nope\' }', (5, "nope")),
        ('name = "🎲"\n[values]\na = """\n1 + \\\n   2 +\n\\u0033 + nope"""', (7, "nope")),
        ('values.a = "1 +"', (2, '"')),
        ("[inputs.a]\ndefault = 1\nmaxx = 3", (4, "maxx")),
        ("[checks.a]\nbonus = 1", (2, "checks.a")),
        ("[inputs]\na = 1\nb = one", (4, "one")),
        ('extends = "vers"\nremove = ["kinds"]', (3, "remove")),
        ('lists.gear.catalogue.a.require = [{ that = true }, { that = "nope" }]', (2, "nope")),
    ],
)
def test_a_mistake_is_marked_where_it_stands(campaign, lines, expected):
    text = f"format = 3\n{lines}\n"
    trial = campaign.try_rules(text)
    assert set(marked(trial.mistakes, text)) == {expected}
    assert trial.sheet is None


def test_every_key_of_every_shipped_file_is_found():
    def keys(value, path=""):
        if isinstance(value, list) and all(isinstance(each, dict) for each in value):
            for number, each in enumerate(value, start=1):
                yield from keys(each, f"{path}{number}.")
        for key, each in value.items() if isinstance(value, dict) else ():
            yield path + key, key
            yield from keys(each, f"{path}{key}.")

    for path in [*EXAMPLES.glob("kinds/*.toml"), *GAMES.glob("b*/*.toml")]:
        text = path.read_text("utf-8")
        positions = KeyPositions(text)
        for full, last in keys(tomllib.loads(text)):
            assert last in text[slice(*positions.find(full))], (path, full)


def test_the_sheet_the_odds_and_the_examples_follow_the_text(campaign):
    texts = campaign.starting_texts()
    trial = campaign.try_rules(texts.rules, texts.examples)
    (table,) = trial.chances
    assert dict(table.rows)["Might"][table.columns.index("9")] == Fraction(13, 18)
    assert (trial.id, trial.shown, trial.mistakes, trial.failures) == ("my-game", 1, [], [])

    trial = campaign.try_rules(texts.rules.replace('"2d6"', '"d12"'), texts.examples, show=2)
    assert [line for line, _ in marked(trial.failures, texts.examples)] == [9]
    assert "13/18" in trial.failures[0].message
    # The second example is refused, so it has no character.
    assert trial.shown == 0


def test_a_mistake_in_the_examples_leaves_the_sheet(campaign):
    examples = "[[example]]\n[[example]]\nnwe = {}\n"
    trial = campaign.try_rules(campaign.starting_texts().rules, examples)
    assert marked(trial.mistakes, examples) == [(3, "nwe")]
    assert trial.sheet.game == "My game"


def test_every_example_opens_with_no_file_beside_it(campaign):
    for each in example_games():
        if each.kind != "rulings":
            texts = campaign.starting_texts(example=each.key)
            trial = campaign.try_rules(texts.rules, texts.examples, quick=True)
            assert (trial.name, trial.mistakes, trial.shown) == (each.name, [], 1)


def test_it_starts_from_a_stored_game_or_as_house_rules_for_one(table):
    table.gm.post("/api/games", content=table.campaign.starting_texts().rules).raise_for_status()
    for start, expected in {"game": "my-game", "extends": "my-game-house-rules"}.items():
        texts = table.gm.get("/api/drafts/texts", params={start: "my-game"}).json()
        trial = table.gm.post("/api/drafts/rules", json=texts).json()
        assert (trial["id"], trial["mistakes"], trial["failures"]) == (expected, [], [])
    assert table.gm.get("/editor?example=../pyproject").status_code == 404


def test_a_draft_stays_text(table):
    rules = 'format = 3\nname = "<i>x"\ninputs."<i>y" = 1\n'
    for text in (rules, rules + "'<i>z' = 1"):
        page = table.gm.post("/api/drafts/rules", json={"rules": text}, headers=HTML).text
        assert "&lt;i&gt;" in page
        assert "<i>" not in page
