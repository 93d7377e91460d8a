from datetime import date

import pytest

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.records import Article
from nightdesk.core.suggest import SHIPPED
from nightdesk.core.suggest.default.engine import DefaultEngine
from nightdesk.core.suggest.default.heads import heads_in


@pytest.fixture(scope="session")
def engine(reader):
    return DefaultEngine("shipped", reader, heads_in(SHIPPED))


@pytest.fixture(scope="session")
def suggest(engine):
    """Given a codebook or its name, a title and paragraphs. The day is Saturday 14 March 2026."""

    def suggest(codebook, title, *paragraphs, **details):
        codebook = load_codebooks()[codebook] if isinstance(codebook, str) else codebook
        details = {"published": date(2026, 3, 14)} | details
        article = Article(title, "\n\n".join(paragraphs), **details)
        return engine.suggest([article], {codebook.name: codebook})[0][codebook.name]

    return suggest


@pytest.fixture
def changed(tmp_path):
    def changed(name, toml):
        (tmp_path / "codebooks").mkdir()
        (tmp_path / "codebooks" / f"{name}.toml").write_text(toml)
        return load_codebooks(tmp_path)[name]

    return changed
