import pytest

import statwright as sw


def test_a_name_in_use_is_refused_in_any_case_or_spelling(campaign):
    campaign.new("vers", "Zoë  Łukasz")
    with pytest.raises(sw.ConflictError, match="already a character called Zoë Łukasz"):
        campaign.new("vers", "ZOE\u0308 ŁUKASZ")


def test_a_whole_name_wins_over_its_commas(party):
    party.copy("Ada", "Ada,Bo")
    assert [r.name for r in party.do("ada,bo", "damage", {"amount": 1}).reports] == ["Ada,Bo"]
    assert [r.name for r in party.do("Bo, Ada, Bo", "damage", {"amount": 1}).reports] == [
        "Bo",
        "Ada",
    ]


def test_dice_in_an_amount_are_rolled_once_and_a_check_once_each(party):
    outcome = party.do("Ada,Bo", "damage", {"amount": "1d1000 // 50"}, seed=3)
    assert party["Ada"]["hp"] == party["Bo"]["hp"] == 30 - outcome.amounts[0].total
    first, second = party.check("Ada,Bo", "avoidance", {"difficulty": 10}, seed=1)
    assert first.rolled != second.rolled


def test_one_refusal_stops_everyone(party):
    party.do("Bo", "spend", {"pool": "ep", "amount": 8})
    with pytest.raises(sw.RefusedError, match="Bo: There are only 2"):
        party.do("Ada,Bo", "spend", {"pool": "ep", "amount": 5})
    assert party["Ada"]["ep"] == 10


def test_all_passes_over_those_whose_game_lacks_it(party):
    assert party.do(sw.ALL, "grant", {"pool": "hp", "amount": 1}).passed_over == ["Ace"]
    assert party.effect(sw.ALL, "Might", {"brawn": 1}).passed_over == ["Ada", "Bo"]
    assert [r.character for r in party.check(sw.ALL, "struggle")] == ["Ace"]
    with pytest.raises(sw.RefusedError, match=r"Nobody.*Did you mean 'damage'"):
        party.do(sw.ALL, "damge")


def test_an_action_that_changes_nothing_says_so_and_is_no_step(party):
    outcome = party.do("Ada", "heal", {"amount": 3})
    assert (outcome.step, outcome.reports[0].lines()) == (None, ["Nothing changed."])


def test_an_amount_reads_the_attacker_and_each_target_its_own_protection(party):
    party.new("bulletproof-blues", "Mook", {"brawn": 4, "willpower": 4, "protection": 2})
    party.copy("Mook", count=2, group="mooks")
    party.add("Mook 2", "gear", "Vest", {"effect.protection": 3})
    party.do("@mooks", "damage", {"amount": "unarmed.damage"}, speaker="Ace")
    assert (party["Mook 1"]["endurance"], party["Mook 2"]["endurance"]) == (4, 7)


def test_copies_go_on_from_the_highest_number_and_list_in_natural_order(party):
    party.copy("Bo", count=9)
    party.copy("Bo 3", count=2)
    assert [row.name for row in party.roster("bo").rows[1:]] == [f"Bo {n}" for n in range(1, 12)]


def test_passing_the_last_turn_ends_the_round_for_members_alone(party):
    party.effect("Ada,Bo", "Haste", {"spd": 2}, rounds=1)
    party.start_fight([("Ace", 3), ("Ada", "12")])
    assert (party.fight().turn, party.next_turn().turn, party["Ada"]["spd"]) == ("Ada", "Ace", 12)
    view = party.next_turn()
    assert (view.round, view.turn, view.reports[0].effects_ended) == (2, "Ada", ["Haste"])
    assert (party["Ada"]["spd"], party["Bo"]["spd"]) == (10, 12)


def test_order_is_by_the_initiative_check_and_then_as_given(party):
    party.new("vers", "Vesna")
    view = party.start_fight(["Vesna", "Ada", "Bo"], seed=4)
    rolled = sorted(view.checks, key=lambda result: -result.total)
    assert [m.name for m in view.members] == [*(result.character for result in rolled), "Vesna"]
    assert len(party.log()) == 2


def test_joining_and_leaving_keep_the_turn(party):
    party.start_fight([("Ada", 9), ("Bo", 5)])
    party.next_turn()
    assert party.join_fight([("Ace", 20)]).turn == "Bo"
    assert party.leave_fight("Ada").turn == "Bo"
    view = party.leave_fight("Bo")
    assert (view.turn, view.round) == ("Ace", 2)
    assert party.leave_fight("Ace") is party.fight() is None


def test_two_clicks_on_next_pass_one_turn(party):
    seen = party.start_fight(["Ada", "Bo"]).revision
    party.next_turn(seen)
    with pytest.raises(sw.ConflictError):
        party.next_turn(seen)


def test_settings_are_the_defaults_for_new(campaign):
    campaign.configure("bean-me", {"Budget": 100, "die": "3d6"}, "points", ["leeching"])
    ada = campaign.new("bean-me", "Ada")
    assert (ada.record.method, ada.record.options, ada["die"]) == ("points", ("leeching",), "3d6")
    assert campaign.new("bean-me", "Bo", {"die": "d12"}, "entered")["die"] == "d12"
    assert campaign.configure("bean-me", {"die": ""}).values == {"budget": 100}
    with pytest.raises(sw.BuildError, match="Did you mean 'budget'"):
        campaign.configure("bean-me", {"budgit": 1})


def test_the_sample_parties_are_one_step(campaign):
    samples = campaign.add_samples()
    assert campaign.roster().total == sum(map(len, samples.parties.values())) > 10
    assert len(campaign.fight().members) == 9
    campaign.undo()
    assert (campaign.roster().total, campaign.fight()) == (0, None)


def test_one_who_delays_their_turn_skips_nobody(party):
    party.start_fight([("Ada", 20), ("Bo", 10), ("Ace", 5)])
    assert party.join_fight([("Ada", 1)]).turn == "Bo"
    assert [party.next_turn().turn for _ in range(2)] == ["Ace", "Ada"]


def test_dice_typed_into_a_check_are_logged(party):
    party.check("Ada", "str", {"difficulty": "1d6+10"})
    assert "1d6" in party.log("Ada")[0].text
