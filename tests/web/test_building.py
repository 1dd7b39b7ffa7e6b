"""The builder's drafts, and what an invitation may make."""

import pytest


def scores(client, **recipe):
    draft = client.post("/api/drafts", json={"ruleset": "bean-me", **recipe}).json()
    return {each["key"]: each["value"] for each in draft["scores"]}


def test_a_draft_gives_the_budget_the_next_cost_and_every_problem(table):
    recipe = {"ruleset": "bonus-stats", "values": {"str": 2, "dex": 4, "con": 3, "level": "x"}}
    draft = table.gm.post("/api/drafts", json=recipe).json()
    assert draft["budget"] == {"spent": 16, "total": 12}
    assert [each["next_cost"] for each in draft["scores"][:4]] == [2, None, 3, 1]
    assert {each["key"] for each in draft["problems"]} == {"name", "level", "budget"}
    assert table.campaign.sequence() == 0


def test_typing_one_score_leaves_the_other_rolls_alone(table):
    rolled = scores(table.gm, seed=7)
    assert scores(table.gm, seed=7, values={"Constitution": 18}) == rolled | {"con": 18}


def test_changing_one_scores_dice_leaves_the_other_rolls_alone(table):
    rolled = scores(table.gm, seed=7)
    changed = scores(table.gm, seed=7, values={"con.dice": "5d2 + 30"})
    assert changed["con"] >= 35
    assert changed == rolled | {"con": changed["con"]}


def test_a_score_that_is_a_plain_input_is_asked_for_once(table):
    rules = """format = 1
        inputs.brawn = { default = 1, min = 0, tags = "attribute" }
        methods.points = { scores = "attribute", max = 4, cost = "score", budget = 6 }
    """
    table.gm.post("/api/games", params={"name": "lantern.toml"}, content=rules).raise_for_status()
    assert table.gm.get("/new/lantern").text.count('name="values:brawn"') == 1


def test_moves_apply_to_the_draft_and_to_what_is_saved(table):
    rolled = scores(table.gm, seed=7)
    swap = {"action": "swap", "params": {"first": "con", "second": "str"}}
    recipe = {"ruleset": "bean-me", "seed": 7, "options": ["rearranging"], "moves": [swap]}
    saved = table.gm.post("/api/characters", json=recipe | {"name": "Ada"}).json()["values"]
    assert rolled["con"] != rolled["str"]
    assert (saved["con"], saved["str"]) == (rolled["str"], rolled["con"])
    assert len(table.campaign.history()) == 1


def test_only_an_options_actions_are_moves(table):
    move = {"action": "improve", "params": {"attribute": "con", "amount": 50}}
    recipe = {"ruleset": "bean-me", "name": "Ada", "moves": [move]}
    assert table.gm.post("/api/characters", json=recipe).status_code == 404


@pytest.mark.parametrize(
    ("ruleset", "settings", "dodges"),
    [
        (
            "bean-me",
            {"method": "points", "values": {"budget": 100, "race": "Elf"}},
            [
                {"method": "entered"},
                {"options": ["undead"]},
                {"ruleset": "vers"},
                {"values": {"budget": 108, "con": 18}},
                {"values": {"race": "Ogre"}},
                {"values": {"con": "100(10)"}},
                {"values": {"con": -10}},
                {"values": {"physical.dice": "10d6"}},
                {"values": {"rac": 18}},
                {"values": {"level": 20}},
                {"values": {"hp.bonus": 100}},
                {"values": {"die": "d100"}},
                {"values": {"minor_points": 9999}},
                {"values": {"con": 11}},
            ],
        ),
        ("bean-me", {}, [{"seed": 1}, {"values": dict.fromkeys(["con", "str", "int"], 18)}]),
        ("bonus-stats", {}, [{"values": {"tier": "epic"}}]),
        ("bonus-stats", {"method": "array"}, [{"values": {"Tier": "epic"}}]),
        ("vers", {"values": {"budget": 3}}, [{"values": {"budget": None, "logic": 9}}]),
        ("bulletproof-blues", {}, [{"values": {"protection": 50}}]),
    ],
)
def test_an_invitation_cannot_dodge_the_tables_settings(shared, ruleset, settings, dodges):
    shared.campaign.configure(ruleset, **settings)
    invited, honest = shared.invited(ruleset), {"ruleset": ruleset, "name": "Pip"}
    for dodge in dodges:
        assert invited.post("/api/characters", json=honest | dodge).status_code in (403, 422), dodge
    assert shared.campaign.roster().total == 0
    assert invited.post("/api/characters", json=honest).status_code == 200


@pytest.mark.parametrize(
    ("ruleset", "method", "values"),
    [
        ("bean-me", "points", {"con": 15, "race": "Elf", "virtue": -20}),
        ("bonus-stats", "array", {"array": "specialist", "cha": 3}),
        ("dnd-5e", "points", {"str": 15, "dex.background": 2, "dex.proficient": True}),
    ],
)
def test_an_invitation_may_choose_what_is_left_open(shared, ruleset, method, values):
    shared.campaign.configure(ruleset, method=method)
    recipe = {"ruleset": ruleset, "name": "Pip", "values": values}
    made = shared.invited(ruleset).post("/api/characters", json=recipe).json()
    assert shared.campaign.get(made["id"]).values.items() >= values.items()


def test_an_invitation_has_one_set_of_rolls(shared):
    invited = shared.invited("bean-me")
    rolled = scores(invited)
    assert scores(invited, name="Another try", values={"race": "Elf"}) == rolled
    made = invited.post("/api/characters", json={"ruleset": "bean-me", "name": "Pip"}).json()
    assert shared.campaign.get(made["id"]).values.items() >= rolled.items()


def test_a_taken_name_cannot_be_tried_for_free(shared):
    shared.campaign.new("vers", "Morgrath")
    invited, recipe = shared.invited("vers"), {"ruleset": "vers", "name": "morgrath"}
    assert invited.post("/api/drafts", json=recipe).json()["problems"] == []
    assert invited.post("/api/characters", json=recipe).json()["name"] == "morgrath 2"


def test_skills_count_against_the_budget(table):
    law = {"list": "skills", "name": "Law", "fields": {"attribute": "logic", "rank": 3}}
    recipe = {"ruleset": "vers", "name": "Vesna", "entries": [law]}
    over = recipe | {"values": {"logic": 2, "budget": 4}}
    assert "5 of the 4 points" in table.gm.post("/api/characters", json=over).text
    draft = table.gm.post("/api/drafts", json=recipe | {"values": {"logic": 1, "budget": 4}}).json()
    assert (draft["budget"], draft["problems"], draft["notices"]) == (
        {"spent": 4, "total": 4},
        [],
        [],
    )


def test_experience_from_paper_is_what_the_powers_left(table):
    flight = {"list": "powers", "name": "Flight", "fields": {"rank": 3}}
    recipe = {"ruleset": "bulletproof-blues", "method": "entered", "values": {"xp": 5}}
    draft = table.gm.post("/api/drafts", json=recipe | {"entries": [flight]}).json()
    assert (draft["values"]["xp"], draft["values"]["spent"]) == (5, 10)


def test_a_roll_follows_the_score_that_its_table_reads_and_cannot_be_pinned(shared):
    rules = """format = 3
        inputs = { charm = 0, wits = 0, gold = { default = 0, play = true } }
        tables.purse = { roll = "d1", 1 = "{10 * charm}" }
        methods.usual = { scores = ["charm", "wits"], array = [2, 1], roll.gold = "purse" }
    """
    shared.gm.post("/api/games", params={"name": "fair.toml"}, content=rules).raise_for_status()
    player, swapped = shared.invited("fair"), {"charm": 1, "wits": 2}
    assert scores(player, ruleset="fair")["gold"] == 20
    assert scores(player, ruleset="fair", values=swapped)["gold"] == 10
    for gold in (20, 99):
        recipe = {"ruleset": "fair", "name": "Pip", "values": swapped | {"gold": gold}}
        assert "Only the GM can set Gold" in player.post("/api/characters", json=recipe).text
