import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def scratch_campaign(tmp_path, monkeypatch):
    """No test may reach the developer's own campaign."""
    monkeypatch.setenv("STATWRIGHT_CAMPAIGN", str(tmp_path / "default.campaign"))
