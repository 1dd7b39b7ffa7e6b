import pytest

import statwright as sw


@pytest.fixture
def party(campaign):
    campaign.add_samples()
    return campaign


@pytest.fixture
def other(tmp_path):
    with sw.Campaign(tmp_path / "other.campaign") as opened:
        yield opened
