import pytest

from crowd.web import limits
from tests.crowd.fakes.mturk import FakeMTurk
from tests.crowd.fakes.prolific import TOKEN, FakeProlific


@pytest.fixture(autouse=True)
def fresh_limits():
    limits.counters.clear()


@pytest.fixture
def mturk(settings, monkeypatch):
    fake = FakeMTurk()
    settings.MTURK_ENDPOINT = fake.url
    settings.MTURK_KEY_ID, settings.MTURK_SECRET = "AKIADUMMYKEY", "dummy-secret"
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setattr("botocore.retries.standard.ExponentialBackoff.delay_amount", lambda *_: 0)
    yield fake
    fake.stop()


@pytest.fixture
def prolific(settings, monkeypatch):
    fake = FakeProlific()
    settings.PROLIFIC_ENDPOINT = f"{fake.url}/api/v1/"
    settings.PROLIFIC_TOKEN, settings.PROLIFIC_WORKSPACE = TOKEN, "workspace1"
    monkeypatch.setattr("crowd.platforms.prolific_client.PAUSES", (0, 0, 0))
    yield fake
    fake.stop()
