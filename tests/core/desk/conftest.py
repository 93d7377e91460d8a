import pytest

from nightdesk.core.desk.sitting import Sitting
from tests.making import article, suggest


@pytest.fixture
def on_desk(dataset):
    """Gives the sheet of a new article, with these reports as its pre-fill."""

    def opened(text, *reports, codebook="protests", **more):
        article_id = article(dataset, text=text)
        for name in dataset.codebooks:
            suggest(
                dataset, article_id, *reports if name == codebook else (), codebook=name, **more
            )
        sitting = Sitting(dataset, "ana")
        sitting.open(article_id)
        return sitting.sheet

    return opened
