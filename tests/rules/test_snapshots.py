"""A game from a snapshot is the same game, and a doubtful snapshot is never used."""

import os
import sys

import pytest

from statwright.authoring import load, snapshot
from statwright.authoring.examples import run_examples
from statwright.rules.compile import catalogue
from statwright.rules.rules import Rules
from tests.support import GAMES


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "FOLDER", tmp_path / "kept")
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    return snapshot.FOLDER


@pytest.mark.parametrize("game_id", GAMES)
def test_a_snapshot_passes_every_example_without_compiling(game_id, monkeypatch):
    made = load.bundled.__wrapped__(game_id)
    options = [(name,) for name in made.ruleset.options][:1]
    overviews = [made.overview(each) for each in [(), *options]]
    with monkeypatch.context() as patch:
        patch.setattr(Rules, "__init__", lambda *_: pytest.fail("It was compiled again."))
        kept = load.bundled.__wrapped__(game_id)
        assert [kept.overview(each) for each in [(), *options]] == overviews
    assert "compute" in vars(kept.ruleset.base.program)
    assert [each for each in run_examples(game_id, lambda _: kept) if each.failures] == []


def test_a_change_to_the_package_outdates_it(monkeypatch):
    assert [snapshot.snapshot("game", make) for make in (lambda: 1, lambda: 2)] == [1, 1]
    assert {"rules.toml", "resolver.py", "limits.py"} <= {name for name, _ in snapshot.STAMP}
    monkeypatch.setattr(snapshot, "STAMP", set())
    assert snapshot.snapshot("game", lambda: 3) == 3


def test_an_edit_that_keeps_the_size_and_time_of_a_file_outdates_it(tmp_path):
    (rules := tmp_path / "rules.toml").write_text("speed = 25")
    stamp, was = set(snapshot._checksums(tmp_path)), rules.stat()
    rules.write_text("speed = 30")
    os.utime(rules, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert set(snapshot._checksums(tmp_path)) != stamp


def test_a_damaged_one_is_made_again(folder):
    snapshot.snapshot("game", lambda: 1)
    [path] = folder.iterdir()
    path.write_bytes(path.read_bytes()[:-2])
    assert [snapshot.snapshot("game", make) for make in (lambda: 2, lambda: 3)] == [2, 2]


def test_a_folder_that_cannot_be_written_is_no_fault(folder):
    folder.touch()
    assert snapshot.snapshot("game", lambda: 1) == 1


def test_nothing_is_written_for_a_users_ruleset_or_where_python_is_told_not_to(folder, monkeypatch):
    text = f'format = 1\nextends = "{GAMES[0]}"'
    load.from_text(text, "mine.toml")
    load.stored(text, "mine")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    load.bundled.__wrapped__(GAMES[0])
    assert not folder.exists()


def test_an_overlay_that_is_stored_has_its_game_parsed_only_once(folder, monkeypatch):
    text = f'format = 3\nextends = "{GAMES[0]}"\ninputs.kismet = 7'
    parsed = load.parse_to_store(text, "mine")
    load.stored(text, "mine", parsed)
    monkeypatch.setattr(load, "parse_toml", lambda *_: pytest.fail("It was parsed again."))
    assert load.stored(text, "mine", parsed).new("Bo", method="entered")["kismet"] == 7
    assert [b"kismet" in each.read_bytes() for each in folder.iterdir()] == [False]


def test_a_spell_is_read_only_when_it_is_cast(monkeypatch):
    load.bundled.__wrapped__("dnd-5e")
    game = load.bundled.__wrapped__("dnd-5e")
    monkeypatch.setattr(catalogue, "make_own_action", lambda *_: pytest.fail("It was compiled."))
    wyn = game.new("Wyn", {"level": 5}, "entered").with_entry("classes", "Wizard")
    for spell in ("Fireball", "Fire bolt", "Bless"):
        wyn = wyn.with_entry("spells", spell)
    shelf = wyn.state.rules.lists["spells"].catalogue.compiled_actions
    wyn.sheet()
    assert list(shelf._read) == []
    wyn.attack(game.new("Bo", method="entered"), "fire_bolt")
    assert list(shelf._read) == ["fire_bolt"]
