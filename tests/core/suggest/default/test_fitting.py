from types import SimpleNamespace

import pytest

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.records import Article, Report
from nightdesk.core.suggest.default.fitting import TrainingExample, hold_out
from nightdesk.core.suggest.default.heads import Heads
from tests.making import attack


def held_out_of_200(with_attacks):
    examples = [
        TrainingExample(
            SimpleNamespace(article=Article(text=f"Fiction {number}.")),
            (Report(attack("Ana Rao")),) if number in with_attacks else (),
            number,
        )
        for number in range(200)
    ]
    return hold_out(examples, load_codebooks()["attacks"], Heads())


@pytest.mark.parametrize("with_attacks", [{0}, {1, 2}, {50, 100, 150}])
def test_a_refit_is_tried_on_attacks_however_rare_they_are(with_attacks):
    assert with_attacks <= held_out_of_200(with_attacks)


def test_reviews_without_any_event_cannot_try_a_refit():
    assert held_out_of_200(set()) == set()
