import pytest
from hypothesis import settings

from nightdesk.core.dataset import Dataset
from nightdesk.core.places import gazetteer

pytest_plugins = ["tests.reading"]

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def index_of_places():
    """Built first, since a desk refuses places while another worker is building it."""
    gazetteer.ensure()


@pytest.fixture
def dataset(tmp_path):
    with Dataset.open(tmp_path / "data.db", create=True) as opened:
        yield opened
