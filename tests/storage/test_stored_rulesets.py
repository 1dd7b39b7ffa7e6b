import pytest

import statwright as sw

GAME = 'format = 1\nid = "mine"\ninputs.might = 1\nvalues.guard = "10 + might"\n'


def upload(campaign, text):
    return campaign.upload_game(text.encode(), "upload.toml")


@pytest.fixture
def mine(campaign):
    campaign.new(upload(campaign, GAME), "Ada", {"might": 3})
    return campaign


def test_a_character_outlives_its_files(campaign, tmp_path):
    (tmp_path / "base.toml").write_text(GAME)
    (tmp_path / "house.toml").write_text(
        'format = 1\nextends = "base.toml"\nvalues.luck = "guard + 1"'
    )
    campaign.new(campaign.load_game(tmp_path / "house.toml"), "Ada")
    for name in ("base.toml", "house.toml"):
        (tmp_path / name).unlink()
    with sw.Campaign(campaign.path) as reopened:
        assert reopened["Ada"]["luck"] == 12


def test_a_changed_version_shows_who_changes_and_can_be_undone(mine):
    changed = upload(mine, GAME.replace("10 +", "12 +"))
    assert mine.add_game(changed, dry_run=True).reports[0].lines() == ["Guard 13 → 15"]
    with pytest.raises(sw.ConflictError, match="would change Ada"):
        mine.new(changed, "Bo")
    assert mine["Ada"]["guard"] == 13
    mine.add_game(changed)
    assert mine["Ada"]["guard"] == 15
    mine.undo()
    assert mine["Ada"]["guard"] == 13


def test_an_input_that_a_version_lacks_is_kept_through_play(mine):
    mine.add_game(upload(mine, 'format = 1\nid = "mine"\ninputs.wits = 2'))
    mine.edit("Ada", {"wits": 5})
    mine.add_game(upload(mine, GAME))
    assert mine["Ada"]["might"] == 3


def test_a_renamed_key_carries_its_value_and_effects(mine):
    mine.effect("Ada", "Rage", {"might": 1, "guard": "might"})
    mine.add_game(upload(mine, GAME.replace("might", "brawn") + 'renamed.might = "brawn"'))
    assert (mine["Ada"]["brawn"], mine["Ada"]["guard"]) == (4, 18)


def test_a_version_that_a_character_cannot_fit_is_refused(mine):
    with pytest.raises(sw.RefusedError, match=r"Ada does not fit.*divides by zero"):
        mine.add_game(upload(mine, GAME + 'values.odd = "1 // (might - 3)"'))


def test_a_version_that_later_steps_used_cannot_be_undone(mine):
    step = mine.add_game(upload(mine, GAME + "inputs.wits = 2")).step
    mine.edit("Ada", {"wits": 5})
    with pytest.raises(sw.ConflictError, match="no place for 'wits'"):
        mine.undo(step=step)


def test_a_character_moves_onto_an_overlay_of_its_game_only(mine):
    house = upload(mine, 'format = 1\nid = "house"\nextends = "mine"\nvalues.guard = "2 * might"')
    assert mine.edit("Ada", ruleset=house).reports[0].lines() == ["Rules: house.", "Guard 13 → 6"]
    with pytest.raises(sw.RefusedError, match="another game"):
        mine.edit("Ada", ruleset="vers")


def test_a_score_that_was_rolled_outlasts_a_change_of_default(campaign):
    rolled = GAME + 'methods.rolled = { scores = "might", roll = "1d1" }'
    campaign.new(upload(campaign, rolled), "Ada")
    campaign.add_game(upload(campaign, rolled.replace("might = 1", "might = 5")))
    assert campaign["Ada"]["might"] == 1


def test_an_upload_that_extends_a_file_finds_the_stored_game_of_that_name(mine):
    assert upload(mine, 'format = 1\nextends = "mine.toml"').new("Bo")["guard"] == 11
