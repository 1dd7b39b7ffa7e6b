"""A report says what changed, however little that is."""

from tests.support import inline_game


def test_a_small_change_is_named(campaign):
    game = inline_game(
        """
        inputs.tally = { default = 0, hidden = true }
        actions.count.set.tally = "tally + 1"
        actions.end_round.params.rounds = 1
        """
    )
    campaign.keep(game.new("Cy", {}, "entered"))
    campaign.effect("Cy", "Glow", rounds=3)
    campaign.track("Cy", "Luck", {"max": 3})
    outcomes = [
        campaign.do("Cy", "end_round"),
        campaign.track("Cy", "Luck", {"refill": "count"}),
        campaign.do("Cy", "count"),
    ]
    assert [each.reports[0].shown() for each in outcomes] == [
        ["Glow: 2 rounds left"],
        ["Luck is refilled by count."],
        ["Tally 0 → 1"],
    ]
