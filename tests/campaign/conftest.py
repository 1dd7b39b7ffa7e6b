import pytest

import statwright as sw


@pytest.fixture
def campaign(tmp_path):
    with sw.Campaign(tmp_path / "table.campaign") as opened:
        yield opened


@pytest.fixture
def party(campaign):
    """Ada and Bo, each with 30 HP, and a hero from another game."""
    for name in ("Ada", "Bo"):
        campaign.new("bean-me", name, {"con": 30}, "entered")
    campaign.new("bulletproof-blues", "Ace", {"brawn": 6, "willpower": 4})
    return campaign
