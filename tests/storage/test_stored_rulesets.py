import pytest

import statwright as sw
from statwright.service.games import rulesets
from statwright.storage.database import StepRequest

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
    with pytest.raises(sw.ConflictError, match=r"differs in values\.guard"):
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
    with pytest.raises(sw.ConflictError, match="no value called 'wits'"):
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


CHECKED = GAME + 'checks.dare = { dice = "2d6", target = "7" }\n'
OPTIONS = GAME + 'options.hardy.values.guard = "20"\nmethods.quick.scores = "might"\n'
GRIM = 'format = 1\nid = "grim"\nextends = "mine"\nvalues.dread = "guard * 2"\n'


@pytest.mark.parametrize(
    "use",
    [
        lambda campaign, game: campaign.new(game, "Bo"),
        lambda campaign, game: campaign.keep(game.new("Bo")),
        lambda campaign, game: campaign.edit("Ada", ruleset=game),
        lambda campaign, game: campaign.configure(game, {"might": 2}),
    ],
)
def test_only_adding_a_game_replaces_its_rules(campaign, use):
    campaign.new(upload(campaign, CHECKED), "Ada")
    with pytest.raises(sw.ConflictError, match=r"differs in checks\.dare\.dice"):
        use(campaign, upload(campaign, CHECKED.replace("2d6", "3d6")))
    use(campaign, upload(campaign, f"# The same rules.\n{CHECKED}"))
    assert campaign.game("mine").ruleset.text == CHECKED


def test_a_preview_shows_a_changed_check_and_a_build_made_illegal(campaign):
    campaign.new(upload(campaign, CHECKED), "Ada", {"might": 9})
    limit = 'limits.cap = { that = "might < 5", message = "Too mighty." }'
    preview = campaign.add_game(upload(campaign, CHECKED.replace("2d6", "3d6") + limit), True)
    assert [change.text for change in preview.rules] == [
        "checks.dare.dice: 2d6 → 3d6",
        "limits.cap is new.",
    ]
    assert (preview.players, preview.reports[0].lines()) == (1, ["Too mighty."])


def test_a_renamed_key_does_not_read_as_lost(mine):
    renamed = GAME.replace("might", "brawn") + 'renamed.might = "brawn"'
    preview = mine.add_game(upload(mine, renamed), dry_run=True)
    assert preview.rules[0].text == "inputs.might is now called brawn."
    assert preview.reports == []


def test_settings_follow_a_rename_and_a_preview_names_what_they_lose(campaign):
    campaign.configure(upload(campaign, OPTIONS), {"might": 2}, "quick", ["hardy"])
    newer = OPTIONS.replace("hardy", "tough").replace("might", "brawn").replace("quick", "fast")
    assert campaign.add_game(upload(campaign, newer)).notices == [
        f"The table's settings for Mine lose {each}."
        for each in ("the option 'hardy'", "the method 'quick'", "might = 2")
    ]
    assert campaign.new("mine", "Ada")["guard"] == 11
    renames = 'renamed = { hardy = "tough", might = "brawn", quick = "fast" }'
    assert campaign.add_game(upload(campaign, newer + renames)).notices == []
    table = campaign.settings("mine")
    assert (table.options, table.method, table.values) == (("tough",), "fast", {"brawn": 2})


def test_a_second_download_is_recognised_and_may_replace_the_first(campaign):
    text = GAME.replace('id = "mine"\n', "")
    campaign.new(campaign.upload_game(text.encode(), "lantern.toml"), "Ada")
    again = campaign.upload_game(text.replace("10", "12").encode(), "lantern (1).toml")
    preview = campaign.add_game(again, dry_run=True)
    assert (preview.status, preview.id, preview.alternative) == ("new", "lantern (1)", "lantern")
    assert campaign.add_game(again, store_as="lantern").status == "changed"
    assert campaign["Ada"]["guard"] == 13


def test_a_new_version_may_stand_beside_the_old(mine):
    newer = upload(mine, GAME.replace("10", "12"))
    mine.add_game(newer, store_as=mine.add_game(newer, dry_run=True).alternative)
    assert (mine["Ada"]["guard"], mine.new("mine-2", "Bo", {"might": 3})["guard"]) == (13, 15)


def test_overlays_follow_their_base_in_the_same_step(mine):
    mine.new(upload(mine, GRIM), "Bo")
    mine.new(upload(mine, 'format = 1\nid = "grimmer"\nextends = "grim.toml"'), "Cy")
    for bonus in (12, 14):
        addition = mine.add_game(upload(mine, GAME.replace("10", str(bonus))))
        assert [overlay.id for overlay in addition.overlays] == ["grim", "grimmer"]
        assert [report.name for report in addition.reports] == ["Ada", "Bo", "Cy"]
        assert mine["Bo"]["dread"] == mine["Cy"]["dread"] == 2 * (bonus + 1)
    mine.undo()
    assert mine["Cy"]["dread"] == 26


def test_an_overlay_that_no_longer_fits_keeps_its_base_and_says_so(mine):
    mine.new(upload(mine, GRIM), "Bo")
    addition = mine.add_game(upload(mine, GAME.replace("guard", "ward")))
    assert addition.notices[0].startswith("Grim does not fit this version")
    assert mine["Bo"]["dread"] == 22


def test_a_version_can_be_undone_around_later_play(mine):
    step = mine.add_game(upload(mine, GAME.replace("10", "12"))).step
    mine.edit("Ada", {"might": 4})
    mine.undo(step=step)
    assert mine["Ada"]["guard"] == 14


ARMED = f"""{GAME}inputs.motto = "none"
fight.pool = "might"
[lists.gear]
inputs.damage = {{ type = "dice", optional = true, hidden = true }}
values.load = "2 * quantity"
catalogue.sword = {{ damage = "1d8", changes.guard = 0, changes."checks.dare" = 1 }}
catalogue.rope.about = "Long."
[checks.dare]
dice = "2d6"
"""


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("1d8", "3d12", "lists.gear.catalogue.sword.fields.damage: 1d8 → 3d12"),
        ("catalogue.rope", "# ", "lists.gear.catalogue.rope is gone."),
        ('"none"', '""', 'inputs.motto.default: "none" → none'),
        ("might = 1", "might = 1.0", "inputs.might.default: 1 → 1.0"),
        ('fight.pool = "might"', "", "fight.pool: might → none"),
    ],
)
def test_a_preview_gives_just_the_rule_that_differs_whatever_the_file_is_called(
    campaign, old, new, told
):
    campaign.add_game(upload(campaign, ARMED))
    newer = campaign.upload_game(ARMED.replace(old, new).encode(), "another name.toml")
    assert [each.text for each in campaign.add_game(newer, dry_run=True).rules] == [told]


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("1d8", "3d12", "Sword: Damage 1d8 → 3d12"),
        ("2 * quantity", "3 * quantity", "Sword: Load 2 → 3"),
        ('dare" = 1', 'dare" = 2', "Sword: Effects Dare +1 → Dare +2"),
        ('"1d8",', '"1d8", grants = "gear.rope",', "Gear: Sword → Sword, Rope"),
        ('= "10 + might"', '= { formula = "10 + might", shown = "this * 2" }', "Guard 11 → 22"),
        ("fight.pool", 'subtitle = "Rank {might}"\nfight.pool', "Subtitle none → Rank 1"),
    ],
)
def test_a_preview_shows_what_changes_on_a_sheet_besides_its_values(campaign, old, new, told):
    campaign.new(upload(campaign, ARMED), "Ada")
    campaign.add("Ada", "gear", "Sword")
    [report] = campaign.add_game(upload(campaign, ARMED.replace(old, new)), dry_run=True).reports
    assert report.lines() == [told]


SLIP = GAME + 'actions.calm.steps.s.end = "blesing"\n'


@pytest.mark.parametrize("use", [sw.Campaign.add_game, lambda table, game: table.new(game, "Bo")])
def test_what_would_do_nothing_in_play_is_not_stored(campaign, use):
    with pytest.raises(sw.RulesetError, match="no effect called 'blesing'"):
        use(campaign, upload(campaign, SLIP))
    assert campaign.sequence() == 0


def test_what_was_stored_before_that_check_still_opens_and_travels(campaign, tmp_path):
    with campaign.locked(StepRequest("rules add", {}, "rules add")) as tx:
        rulesets.store(tx, upload(campaign, SLIP))
    campaign.new("mine", "Ada")
    campaign.do("Ada", "calm")
    campaign.rename_game("mine", "Ours")
    campaign.export(tmp_path / "ada.json")
    with sw.Campaign(tmp_path / "other") as other:
        other.import_file(tmp_path / "ada.json")
        assert other["Ada"]["guard"] == 11


def names(campaign):
    return {each.id: each.name for each in campaign.games() if not each.bundled}


def test_two_versions_side_by_side_have_names_of_their_own(mine):
    for bonus in ("12", "14"):
        addition = mine.add_game(upload(mine, GAME.replace("10", bonus)), store_as="mine-2")
        assert names(mine) == {"mine": "Mine", "mine-2": addition.name}
    named = upload(mine, f'name = "Mine"\n{GAME}')
    assert mine.add_game(named, store_as="third").name == "Mine 3"


def test_a_new_name_shows_on_sheets_outlasts_a_new_version_and_can_be_undone(mine):
    step = mine.rename_game("mine", " Our  game ").step
    mine.new(upload(mine, GAME), "Bo")
    assert mine["Ada"].sheet().game == "Our game"
    mine.undo(step=step)
    assert names(mine) == {"mine": "Mine"}
    mine.rename_game("mine", "Ours")
    mine.add_game(upload(mine, GAME.replace("10", "12")))
    assert names(mine) == {"mine": "Ours"}
    with pytest.raises(sw.ConflictError, match="already a game called"):
        mine.rename_game("mine", mine.game("vers").name.upper())


def test_a_game_is_removed_once_nothing_uses_it_and_comes_back_with_its_settings(mine):
    mine.add_game(upload(mine, GRIM))
    mine.configure("mine", {"might": 2})
    with pytest.raises(sw.RefusedError, match="Mine is played by Ada, and extended by Grim"):
        mine.remove_game("mine")
    with pytest.raises(sw.RefusedError, match="is bundled"):
        mine.remove_game("vers")
    mine.remove("Ada")
    for each in ("grim", "mine"):
        mine.remove_game(each)
    assert names(mine) == {}
    assert mine.undo().sentence == "The game Mine was removed"
    assert mine.new("mine", "Bo")["guard"] == 12


def test_a_character_who_is_restored_brings_back_their_removed_game(mine):
    mine.remove("Ada")
    mine.remove_game("mine")
    mine.restore("Ada")
    assert mine["Ada"]["guard"] == 13
