"""A stranger's ruleset cannot run code, read outside its folder, hang or exhaust memory."""

import io
import json
import keyword
import os
import subprocess
import sys
from pathlib import Path

import pytest

import statwright as sw
from statwright.rules.load.layers import GAMES
from tests.rules.blowups import BLOWUPS, lines
from tests.rules.mutation import survive
from tests.support import inline_game

SECRET = "format = 1\nvalues.secret = 42\n"


@pytest.mark.parametrize(
    "formula",
    [
        "__import__('pathlib').Path('{mark}').touch()",
        "open('{mark}', 'w')",
        'exec(\'open("{mark}", "w")\')',
        "notes.__class__",
        "`__builtins__`",
        "(lambda: 1)()",
        "[x for x in (1, 2)]",
    ],
)
def test_python_is_not_a_formula(formula, tmp_path):
    mark = tmp_path / "ran"
    with pytest.raises(sw.RulesetError):
        inline_game(f"values.v = {json.dumps(formula.format(mark=mark))}")
    assert not mark.exists()


def test_text_stays_text():
    text = '\'); raise SystemExit # %s $x \\ """'
    quoted = json.dumps(text)
    ada = inline_game(f"values.{quoted} = 1\nvalues.v.text = {quoted}").new("Ada")
    assert (ada[text], ada["v"]) == (1, text)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "secret.toml").write_text(SECRET)
    inside = tmp_path / "game"
    (inside / "parts").mkdir(parents=True)
    (inside / "link.toml").symlink_to(tmp_path / "secret.toml")
    (inside / "door").symlink_to(tmp_path)
    (inside / "circle.toml").symlink_to("circle.toml")
    (inside / "folder.toml").mkdir()
    (inside / "notes.txt").write_text(SECRET)
    (inside / "parts" / "climber.toml").write_text('format = 1\nextends = "../../secret.toml"')
    os.mkfifo(inside / "pipe.toml")
    return inside


def extending(folder, name):
    (folder / "top.toml").write_text(f"format = 1\nextends = {json.dumps(name)}")
    return sw.ruleset(folder / "top.toml")


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("../secret.toml", "outside"),
        ("..\\secret.toml", "outside"),
        ("parts/../../secret.toml", "outside"),
        ("{outside}/secret.toml", "outside"),
        ("link.toml", "outside"),
        ("door/secret.toml", "outside"),
        ("parts/climber.toml", "outside"),
        ("circle.toml", "no file"),
        ("folder.toml", "no file"),
        ("pipe.toml", "no file"),
        ("x" * 300 + ".toml", "no file"),
        ("nul\0.toml", "control character"),
        ("notes.txt", "no ruleset"),
        ("../secret", "no ruleset"),
    ],
    ids=lambda value: value[:24],
)
def test_it_extends_only_ordinary_files_in_its_folder(folder, name, reason):
    with pytest.raises(sw.RulesetError, match=reason):
        extending(folder, name.format(outside=folder.parent))


def test_a_file_in_its_folder_can_be_extended(folder):
    (folder / "parts" / "base.toml").write_text(SECRET)
    assert extending(folder, "parts/base.toml").new("Ada")["secret"] == 42


def test_a_pipe_is_not_waited_for(folder):
    with pytest.raises(sw.InputError, match="not an ordinary file"):
        sw.ruleset(folder / "pipe.toml")


@pytest.mark.parametrize("name", ["secret.toml", "{here}/secret.toml", "secret"])
def test_an_upload_reads_no_file(name, tmp_path, monkeypatch):
    (tmp_path / "secret.toml").write_text(SECRET)
    monkeypatch.chdir(tmp_path)
    opened, really_open = [], io.open

    def watched(file, *args, **more):
        opened.append(Path(file))
        return really_open(file, *args, **more)

    data = f"format = 1\nextends = {json.dumps(name.format(here=tmp_path))}".encode()
    with sw.Campaign() as campaign, pytest.raises(sw.RulesetError, match="There is no"):
        monkeypatch.setattr(io, "open", watched)
        campaign.upload_game(data, str(tmp_path / "sent.toml"))
    assert opened == [GAMES / "common.toml"]


def test_blowups_are_refused_or_harmless_in_bounded_memory():
    command = [sys.executable, "-m", "tests.rules.blowups", *BLOWUPS]
    root = Path(__file__).parents[2]
    ran = subprocess.run(command, capture_output=True, text=True, cwd=root, check=False)
    assert ran.returncode == 0, ran.stderr[-2000:]
    outcomes = dict(zip(BLOWUPS, ran.stdout.splitlines(), strict=True))
    assert {name: got for name, got in outcomes.items() if BLOWUPS[name][1] not in got} == {}


@pytest.mark.parametrize(
    ("write_text", "most"),
    [
        # The input `notes` is the ten-thousandth.
        (lambda n: lines("values.a@ = 1", n), 9_999),
        (lambda n: lines("options.o@ = {}", n), 100),
        (
            lambda n: (
                "kinds.k0.formula = 1\n" + lines('kinds.k@ = "k^"', n - 1) + f'stats.s = "k{n - 1}"'
            ),
            20,
        ),
        (lambda n: "actions.a0 = {}\n" + lines('actions.a@.steps.s.do = "a^"', n - 1), 20),
        (lambda n: f'about = "{"x" * n}"', 4_000),
        (lambda n: f"values.{'x' * n} = 1", 200),
        (lambda n: f"values.a = {'9' * n}", 30),
        (lambda n: f"tables.t.row = {[1] * n}", 200),
    ],
)
def test_each_stated_limit_from_both_sides(write_text, most):
    inline_game(write_text(most)).new("Ada")
    with pytest.raises(sw.RulesetError, match=r"(?i)at most|1 to 200"):
        inline_game(write_text(most + 1))


@pytest.mark.parametrize(
    "heavy",
    [
        lines('idle@.after = "end_round"', 500),
        lines('false@ = { after = "poke", when = "n < 0" }', 300),
        'long.after = "poke"\n' + lines(f'long.let.v@ = "{"+".join("n" * 400)}"', 50),
    ],
    ids=["passed over", "not applying", "long"],
)
def test_an_items_triggers_are_paid_for_from_the_actions_work(heavy, monkeypatch):
    game = inline_game(
        'inputs.n = 0\nactions.poke.set.n = "n + 1"\nactions.end_round = {}\n'
        + lines('actions.drum.steps.s@.do = "poke"', 10)
        + f"[lists.traits.catalogue.heavy.triggers]\n{heavy}"
    )
    monkeypatch.setattr("statwright.limits.ACTION_TERMS", 200_000)
    ada = game.new("Ada")
    assert ada.do("drum")["n"] == 10
    with pytest.raises(sw.LimitError, match="too much work"):
        ada.with_entry("traits", "heavy").do("drum")


def test_damaged_games_are_refused_or_usable():
    assert 5 < sum(map(survive, range(50))) < 45


OUR_WORDS = "at remove text formula default kind this key label name self seed against score it"
ENGINE_WORDS = "values stored adjustments lists params ask entry v1 checks sum min given then true"
ODD = [
    "__class__",
    "Agilité",
    "STRASSE ß",
    "龍",
    "hit points",
    "hit-points",
    "d6",
    "1st",
    "a.b",
    "🎲",
]
KEYS = [*keyword.kwlist, *OUR_WORDS.split(), *ENGINE_WORDS.split(), *ODD]


@pytest.mark.parametrize("key", KEYS)
def test_any_key_is_safe(key):
    everywhere = """
        inputs.KEY = 3
        values.doubled = "2 * NAME"
        values.told.text = "{doubled}!"
        kinds.KEY = { formula = 1 }
        stats.zz = { kind = KEY, values.KEY = 5 }
        tables.rows.KEY = 7
        shared.KEY.params.zy = 1
        actions.KEY = { uses = KEY, steps.KEY.set.KEY = "NAME + zy" }
        checks.KEY = { params.KEY = 4, dice = "d4", target = "NAME" }
        calculators.KEY.gives.KEY = 'rows("WORD")'
        methods.KEY = { scores = KEY, max = 3 }
        limits.KEY = "NAME < 9"
        effects.KEY.changes.KEY = 1
        layout.KEY = KEY
        rulings.KEY.affects = KEY
        options.KEY.defaults.KEY = 2
        options.other.remove = "actions.WORD"
    """
    text = everywhere.replace("KEY", f'"{key}"').replace("NAME", f"`{key}`").replace("WORD", key)
    game = inline_game(text)
    ada = game.new("Ada", {key: 3}, key)
    assert (ada["told"], ada[f"zz.{key}"]) == ("6!", 5)
    assert ada.do(key)["doubled"] == ada.with_effect(key)["doubled"] == 8
    assert (ada.chance(key), list(ada.calc(key).values())) == (0.25, [7])
    assert game.new("Bo", options=[key])[key] == 2
    assert list(game.new("Cy", options=["other"]).state.rules.actions) == ["end_round"]
    assert "6" in str(ada.explain("doubled"))


def test_a_table_called_text_leaves_texts_alone():
    ada = inline_game('tables.text.1 = 5\nvalues = { a = "text(1)", b.text = "{a}!" }').new("Ada")
    assert ada["b"] == "5!"
