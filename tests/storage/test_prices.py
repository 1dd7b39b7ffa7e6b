"""What the table is told when an entry passes a budget or a usual rank."""

LAW = {"attribute": "logic"}


def notices(outcome):
    return " ".join(outcome.reports[0].notices)


def test_a_later_power_past_the_budget_is_added_with_a_notice(campaign):
    campaign.new("bulletproof-blues", "Ace", {"budget": 10})
    assert notices(campaign.add("Ace", "powers", "Flight", {"rank": 3})) == ""
    campaign.do("Ace", "award", {"amount": 2})
    assert notices(campaign.add("Ace", "powers", "Flight", {"rank": 5})) == ""
    assert "past the starting budget of 10" in notices(campaign.add("Ace", "advantages", "Rich"))
    assert campaign["Ace"]["spent"] == 13


def test_a_skill_past_the_budget_or_the_power_level_gets_a_notice(campaign):
    campaign.new("vers", "Vesna", {"budget": 3, "power_level": 3})
    assert notices(campaign.add("Vesna", "skills", "Law", LAW | {"rank": 3})) == ""
    said = notices(campaign.add("Vesna", "skills", "Law", {"rank": 4}))
    assert "past the budget of 3" in said and "rank 4 is above the power level" in said
    said = notices(campaign.add("Vesna", "abilities", "Ward", {"rank": 5}))
    assert said.startswith("An ability at rank 5") and "budget" not in said


def test_a_gift_takes_none_of_the_receivers_experience(campaign):
    for name in ("Ace", "Bo"):
        campaign.new("bulletproof-blues", name, {"xp": 2}, "entered")
    campaign.add("Ace", "gear", "Bow", {"attack": "ranged", "damage": 3, "expertise": True})
    assert campaign["Ace"]["xp"] == 1
    campaign.give("Ace", "Bo", "Bow")
    assert (campaign["Ace"]["xp"], campaign["Bo"]["xp"]) == (2, 2)
