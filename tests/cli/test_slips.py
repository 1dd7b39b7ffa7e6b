"""What a tired GM types either does what was meant, or says what is wrong."""

from pathlib import Path

import pytest

REEF = """
format = 2
inputs.rum = { default = 1, min = 0 }
inputs.vigor = 10
fight.pool = "vigor"
lists.gear.inputs.bite = { optional = true }
lists.gear.inputs.edge = { type = "dice", default = "1d1" }

[actions.attack]
params.foe = { type = "character" }
params.weapon = { entry = "gear", where = "given(bite)", otherwise = "Fists" }
steps.wound = { set.foe.vigor = "foe.vigor - 1 - weapon.bite - weapon.edge" }
says = "That was {weapon.name}."

[actions.carouse]
let.thirst = "1d4"
require.stocked = { that = "thirst <= rum", message = "The rum is gone." }
set.rum = "rum - thirst"
"""


@pytest.fixture
def table(cli):
    """A fighter, a wizard and an ogre, whose every answer has its lines run together."""
    cli("new dnd-5e Bram --method entered level=3 str=16 dex=16")
    cli("new dnd-5e Wyn --method entered level=3 int=16")
    cli("new dnd-5e Ogre --method entered challenge=2 hp.max=60 ac=11")
    cli("add Wyn classes Wizard")
    cli("group party Bram Wyn")
    return lambda line: " ".join("".join(cli.run(line)[1:]).split())


def test_an_item_is_found_however_its_words_are_joined(table):
    assert "Chain mail added to Gear. AC 13 → 16" in table("add Bram gear chainmail")
    assert "Longsword added" in table("add Bram gear 'long sword'")
    assert "Fire bolt added" in table("add Wyn spells fire-bolt")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("plate", "Plate armor"), ("healing potion", "Potion of Healing"), ("Longswrd", "Longsword")],
)
def test_a_name_that_just_misses_an_item_is_pointed_out(table, typed, meant):
    assert f"only a name. The catalogue's item is '{meant}'" in table(f"add Bram gear '{typed}'")


def test_an_item_whose_name_starts_as_typed_is_pointed_out_first(table):
    assert "item is 'Shield spell'" in table("add Wyn spells Shield")


@pytest.mark.parametrize("typed", ["Rope", "Gold", "plate --own", "Sword damage=1d8"])
def test_a_thing_of_ones_own_gets_no_notice(table, typed):
    assert table(f"add Bram gear {typed}") == f"Bram {typed.split()[0]} added to Gear."


def test_a_misspelt_condition_is_pointed_out(table):
    assert "only a label. Did you mean 'poisoned'?" in table("effect Bram poisond")
    assert "only a label" not in table("effect Bram Marked")
    assert "only a label" not in table("effect Bram Burning --each-turn 'damage amount=5'")


def test_a_signed_quantity_adds_to_the_pile(table):
    table("add Bram gear Gold quantity=30")
    assert table("add @party gear gold quantity=+5").startswith("Bram Gold 30 → 35.")
    assert table("add Wyn gear gold quantity=-2") == "Wyn gold 5 → 3."
    assert "at least 0" in table("add Wyn gear gold quantity=-4")
    assert table("add Bram gear Gold quantity=7") == "Bram Gold 35 → 7."
    assert "A quantity of +1 adds another." in table("add Bram gear Gold")


def test_a_class_that_is_only_a_label_says_so(table):
    assert "'Fighter' is only a label" in table("new dnd-5e Cy --method entered class=Fighter")
    table("add Cy classes Fighter")
    assert "only a label" not in table("show Cy")
    assert "only a label" not in table("new dnd-5e Di --method entered class=Tinker")


@pytest.mark.parametrize("how", ["roll=15", "--odds"])
def test_a_forgotten_weapon_is_pointed_out(table, how):
    notice = "Nothing was named, so this is Unarmed strike. They have: Longsword."
    assert "Nothing was named" not in table(f"attack Bram Ogre {how}")
    table("add Bram gear Longsword")
    assert notice in table(f"attack Bram Ogre {how}")
    for meant in ("Longsword", "weapon=Longsword", "'unarmed strike'"):
        assert "Nothing was named" not in (told := table(f"attack Bram Ogre {meant} {how}"))
        assert "success" in told


def test_damage_that_was_rolled_at_the_table(table):
    table("add Bram classes Rogue")
    table("add Bram gear Dagger")
    table("edit Ogre resistances=piercing")
    told = table("attack Bram Ogre Dagger roll=20 sneak=true damage=19")
    assert "HP 60 → 51" in told
    assert "Rolls" not in told
    assert "HP" not in table("attack Bram Ogre Dagger roll=2 damage=19")

    table("new bean-me Ada --method entered str=18")
    table("new bean-me Troll --method entered con=20 dr=2")
    table("add Ada gear Axe attack=melee damage=1d8")
    assert "HP 20 → 13" in table("attack Ada Troll Axe roll=20 damage=9")


def test_a_timed_condition_is_shown_once(table):
    table("fight start Bram=2 Ogre=1")
    table("effect Ogre poisoned --rounds 2")
    assert table("fight").count("Poisoned") == 1
    assert "Poisoned (2) AC 11" in table("fight")


def test_an_actions_one_value_needs_no_key(table):
    assert table("do Ogre damage 5 type=fire") == "Ogre HP 60 → 55"
    assert "HP 55 → 57" in table("do Wyn heal 2 --on Ogre")
    assert "Str 16 → 17" in table("do Bram improve str")
    assert "Expected key=value, not '+'" in table("do Ogre damage 2d6 + 3")
    assert "given twice" in table("do Ogre damage 5 amount=6")


def test_a_roster_keeps_the_points_fought_over(table):
    assert "cannot carry" not in table("export @party --out party.csv")
    table("import party.csv --campaign other")
    assert (
        table("show Wyn --campaign other").count("14/14") == table("show Wyn").count("14/14") == 1
    )


def test_the_game_to_start_from_can_be_forecast(cli):
    cli("rules new mine.toml")
    cli("new mine.toml Ada might=4 grace=2 wits=0")
    cli("new mine Bo might=1 grace=1 wits=4")
    assert cli.json("forecast Ada Bo")["wins"][0] > 0.9


def test_the_dead_keep_nobody_from_resting(table):
    table("do Bram damage amount=3")
    table("do Ogre damage amount=60")
    assert table("rest --all").endswith("Passed over: Ogre.")
    assert "HP 18/18" in table("list Bram")
    assert "Passed over" not in table("rest Ogre")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("rest party", "The group is written '@party'."),
        ("give @party Ogre Rope", "@party is a group. Name one character here."),
        ("attack Bram Ogre Rope", "Bram's Rope cannot be used for that. It has no 'damage'."),
        ("attack Bram Ogre roll=3,4", "Roll must be a whole number, not '3,4'."),
        ("do Wyn Fireball", "Fireball needs a target. Use --on NAME."),
        ("do Wyn firebal --on Ogre", "Did you mean 'Fireball'?"),
        ("check Wyn death_save", "'death_save' is an action"),
        ("new dnd-5e Rat --method entered hp=10", "cannot be 10: the maximum, 'hp.max', is 8."),
    ],
)
def test_a_refusal_names_its_cause(table, line, cause):
    table("add Bram gear Rope")
    table("add Wyn spells Fireball")
    assert cause in table(line)


def test_an_encoding_is_named_only_where_it_matters(table):
    table("export @party --out party.json")
    assert table("import party.json --existing replace") == "Replaced Bram, Wyn."
    assert table("import party.json").startswith("Nothing was imported from party.json:")


def test_doing_without_an_entry_reads_as_nothing(cli):
    Path("reef.toml").write_text(REEF)
    cli("new reef.toml Anne")
    cli("new reef Bart")
    told = cli("attack Anne Bart")
    assert "That was Fists." in told
    assert "Vigor 10 → 9" in told
    cli("add Anne gear Cutlass bite=2")
    assert "Vigor 9 → 5" in cli("attack Anne Bart Cutlass")


def test_odds_say_why_an_action_may_be_refused(cli):
    Path("reef.toml").write_text(REEF)
    cli("new reef.toml Anne")
    odds = cli("do Anne carouse --odds")
    assert "refused 75.00%" in odds
    assert "If refused: The rum is gone." in odds


def test_a_condition_with_no_rule_says_how_to_make_it_a_switch(cli):
    Path("reef.toml").write_text('format = 2\nconditions.reeling = { text = "Dizzy." }')
    assert "or when = false if only an effect" in " ".join(
        cli.run("rules check reef.toml").err.split()
    )


def test_a_target_is_not_lost_to_a_repeated_option(table):
    assert "'--on' is given twice" in table("do Wyn heal amount=1 --on Bram --on Ogre")
