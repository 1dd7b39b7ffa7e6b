import signal

import pytest
from hypothesis import HealthCheck, settings

import statwright as sw

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would the servers that tests stop with it.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def scratch_campaign(tmp_path, monkeypatch):
    """No test may reach the developer's own campaign."""
    monkeypatch.setenv("STATWRIGHT_CAMPAIGN", str(tmp_path / "default.campaign"))


@pytest.fixture
def campaign(tmp_path):
    with sw.Campaign(tmp_path / "table.campaign") as opened:
        yield opened
