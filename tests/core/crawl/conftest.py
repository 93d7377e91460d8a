import pytest

from nightdesk.core.dataset import Dataset
from tests.core.crawl.web import Site


@pytest.fixture
def site():
    """Starts a site, each on a loopback address of its own unless one is given."""
    sites = []

    def start(pages, address=None):
        sites.append(Site(address or f"127.0.1.{len(sites) + 1}", pages))
        return sites[-1]

    yield start
    for each in sites:
        each.close()


@pytest.fixture
def dataset(tmp_path):
    (tmp_path / "nightdesk.toml").write_text(
        'crawl_delay_seconds = 0\ncrawl_contact = "desk@team.example"\n'
    )
    with Dataset.open(tmp_path / "data.db", create=True) as opened:
        yield opened
