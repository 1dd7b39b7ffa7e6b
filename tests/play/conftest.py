from pathlib import Path

import pytest

import statwright as sw

SKIRMISH = Path(__file__).with_name("skirmish.toml")


@pytest.fixture(scope="session")
def game():
    return sw.ruleset(SKIRMISH)


@pytest.fixture
def table(game, tmp_path):
    """A, B and C, with 11 points each and a defense of 9."""
    with sw.Campaign(tmp_path / "play.campaign") as campaign:
        campaign.keep(*(game.new(name) for name in "ABC"))
        yield campaign
