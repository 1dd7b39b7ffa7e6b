import pytest


@pytest.fixture
def party(campaign):
    """Ada and Bo, each with 30 HP, and a hero from another game."""
    for name in ("Ada", "Bo"):
        campaign.new("bean-me", name, {"con": 30}, "entered")
    campaign.new("bulletproof-blues", "Ace", {"brawn": 6, "willpower": 4})
    return campaign
