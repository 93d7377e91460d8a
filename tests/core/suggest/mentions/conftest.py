from datetime import date

import pytest

from nightdesk.core.records import Article

SATURDAY = date(2026, 3, 14)


@pytest.fixture(scope="session")
def read(reader):
    def read(text, **details):
        return reader.read([Article(text=text, **{"published": SATURDAY} | details)])[0]

    return read
