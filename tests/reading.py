"""Fixtures with real pretrained models, which are loaded once for all the tests."""

import pytest

from nightdesk.core.store.reading_cache import ReadingCache
from nightdesk.core.suggest.choosing import Models
from nightdesk.core.suggest.reading.reader import Reader


@pytest.fixture(scope="session")
def reader(tmp_path_factory):
    return Reader(ReadingCache(tmp_path_factory.mktemp("cache") / "readings.db"))


@pytest.fixture
def shared_reader(reader, monkeypatch):
    """Commands use that reader too."""
    monkeypatch.setattr(Models, "reader", reader)
