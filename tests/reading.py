"""Fixtures with real pretrained models, which are loaded once for all the tests.

A test that uses one is marked `models`, so `pytest -m "not models"` needs no download.
"""

import pytest

from nightdesk.core.store.reading_cache import ReadingCache
from nightdesk.core.suggest.choosing import Models
from nightdesk.core.suggest.reading.reader import Reader


@pytest.hookimpl(tryfirst=True)  # before -m chooses
def pytest_collection_modifyitems(items):
    for item in items:
        if {"reader", "small_t5"} & set(item.fixturenames):
            item.add_marker("models")


@pytest.fixture(scope="session")
def small_t5():
    return "google/flan-t5-small"


@pytest.fixture(scope="session")
def reader(tmp_path_factory):
    return Reader(ReadingCache(tmp_path_factory.mktemp("cache") / "readings.db"))


@pytest.fixture
def shared_reader(reader, monkeypatch):
    """Commands use that reader too."""
    monkeypatch.setattr(Models, "reader", reader)
