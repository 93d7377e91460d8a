import pytest
from hypothesis import settings

from nightdesk.core.dataset import Dataset

pytest_plugins = ["tests.reading"]

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def dataset(tmp_path):
    with Dataset.open(tmp_path / "data.db", create=True) as opened:
        yield opened
