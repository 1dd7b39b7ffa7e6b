"""Whole evenings of play, typed as they would be at the table, with no notes on the side."""


def values(cli, name, *keys):
    found = cli.json(f"show '{name}'")["values"]
    return tuple(found[key] for key in keys)


def order(cli):
    return [member["name"] for member in cli.json("fight")["members"]]


def test_three_heroes_against_six_armored_mooks(cli):
    cli("settings bulletproof-blues budget=30")
    cli("new bulletproof-blues Ace brawn=7 agility=4 willpower=4 prowess=6 protection=2")
    cli("new bulletproof-blues Nightjar brawn=3 agility=6 willpower=3 prowess=4 accuracy=6")
    cli("new bulletproof-blues Bastion brawn=9 willpower=5 prowess=4 protection=5")
    cli("group heroes Ace Nightjar Bastion")
    cli("new bulletproof-blues Mook brawn=3 agility=2 willpower=2 prowess=3")
    cli("add Mook gear 'Body armor' effect.protection=2")
    cli("copy Mook --count 6 --group mooks")
    cli("remove Mook")

    assert "Round 1: Ace to act" in cli("fight start Ace=14 @mooks=9 Bastion=3 Nightjar=12")
    assert order(cli) == ["Ace", "Nightjar", *(f"Mook {n}" for n in range(1, 7)), "Bastion"]
    assert "83.33% (5/6)" in cli("check Ace melee --against 'Mook 1' --odds")
    assert "14 against 11: success" in cli("check Ace melee --against 'Mook 1' roll=8")
    hit = cli("do 'Mook 1' damage amount=unarmed.damage --as Ace")
    assert all(line in hit for line in ("stops 2 of 7", "Endurance 5 → 0", "Now Unconscious"))
    cli("fight leave 'Mook 1'")

    assert "Nightjar to act" in cli("fight next")
    cli("effect @heroes Rallied prowess=1 --rounds 1")
    assert "Rallied (1)" in cli("fight")
    blast = cli.json("do @mooks,Bastion damage amount=1d1+4")
    assert len(blast["amounts"]) == 1
    assert values(cli, "Mook 6", "endurance") + values(cli, "Bastion", "endurance") == (2, 14)

    for _ in range(6):
        cli("fight next")
    turned = cli("fight next")
    assert "Round 2: Ace to act" in turned
    assert "Rallied (1)" in turned
    assert "Rallied ends" in cli("fight next")
    cli("do @mooks damage amount=unarmed.damage --as Bastion")
    assert cli("list @mooks").count("Unconscious") == 6
    assert cli("fight end") == "The fight ended in round 2.\n"


def test_three_evenings_of_vers(cli):
    cli("settings vers budget=6 power_level=3")
    cli("new vers Vesna logic=2 agility=3 composure=1")
    cli("new vers Tobias strength=2 stamina=2 presence=2")
    assert "3" in cli.fails("new vers Greedy strength=4")

    cli("fight start Tobias Vesna")
    assert order(cli) == ["Tobias", "Vesna"]
    assert "success" in cli("check Vesna dodge roll=9")
    cli("track Tobias,Vesna wounds value=0")
    cli("track Tobias wounds gain=2")
    cli("fight end")
    cli("do --all award amount=10")
    cli("add Vesna skills Stealth attribute=agility rank=2 cost=6")

    assert "90.74% (49/54)" in cli("check Vesna stealth --odds")
    assert "costs 9 CP" in cli.fails("do Vesna advance attribute=logic to=3")
    cli("do --all award amount=10")
    cli("do Vesna advance attribute=logic to=3")
    cli("add Tobias skills Brawl attribute=strength rank=1 cost=3")

    cli("do --all award amount=4")
    assert "CP 9 → 0" in cli("add Vesna skills Stealth rank=3 cost=15")
    assert "CP 21 → 24" in cli("drop Tobias Brawl")
    assert values(cli, "Vesna", "cp", "logic.tn") == (0, 9)
    assert values(cli, "Tobias", "cp", "wounds") == (24, 2)


def test_an_ogre_from_level_1_to_3(cli):
    cli("new bean-me Grom 'con=20(10)' 'str=30(15)' 'int=3(8)' race=Ogre --method entered")
    assert "picks=" in cli.fails("do Grom level_up")
    cli("do Grom level_up picks=con,str,coord,ref")
    cli("add Grom major_skills Smash attribute=str points=5")
    assert "has 2" in cli.fails("add Grom major_skills Smash points=8")
    cli("add Grom minor_skills Cooking points=20")
    assert "30(15) → 34(17)" in cli("add Grom gear Belt effect.str=2")
    cli("do Grom level_up picks=con,str,coord,ref improve=str")
    assert values(cli, "Grom", "level", "hp.max", "str", "minor_points") == (3, 40, 36, 200)
    assert "Belt" in cli("explain Grom melee bonus")
    cli("add Grom gear Belt active=false")
    assert "Belt (off)" in cli("show Grom")
    assert values(cli, "Grom", "str") == (32,)


def test_a_fight_in_bean_me(cli):
    cli("new bean-me Ada con=13 ref=14 level=5 --method entered")
    cli("new bean-me Wolf con=12 --method entered --option quadruped")
    started = cli.json("fight start --all --seed 1")
    totals = sorted((check["total"] for check in started["checks"]), reverse=True)
    assert [member["initiative"] for member in started["members"]] == totals
    cli("do Ada grant pool=hp amount=4")
    cli("do Ada damage amount=10")
    assert values(cli, "Ada", "hp", "hp.temp") == (31, 0)
    assert "Now Dead" in cli("do Wolf damage amount=100")
    assert "No longer Dead" in cli("undo")
    assert "Now Dying" in cli("do Wolf damage amount=melee_bonus+8 --as Ada")
    assert "Dying" in cli("fight")


def test_a_fight_in_bonus_stats_with_tracked_hit_points(cli):
    cli("new bonus-stats Brenna str=3")
    cli("new bonus-stats Goblin --method entered")
    cli("track Brenna,Goblin HP max=12")
    cli("fight start Goblin=8")
    assert "Goblin to act" in cli("fight join Brenna=15")
    assert order(cli) == ["Brenna", "Goblin"]
    assert "success" in cli("check Brenna ability attribute=str difficulty=13 roll=10")
    cli("track Goblin hp lose=1d1+3")
    assert "HP 8/12" in cli("fight")
    assert "the fight is over" in cli("fight leave Brenna Goblin")


def test_a_fight_in_fifth_edition(cli):
    cli("new dnd-5e Maren dex=15 con=14 --method entered")
    cli("copy Maren Bandit")
    cli("fight start Maren Bandit --seed 2")
    (most,) = values(cli, "Bandit", "hp.max")
    cli("do Bandit damage amount=1d1+dex.mod --as Maren")
    assert f"HP {most - 3}/{most}" in cli("fight next")
    cli("do --all long_rest")
    assert values(cli, "Bandit", "hp") == (most,)
