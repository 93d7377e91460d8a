import pytest

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.pipeline.prefill import prefill
from nightdesk.core.records import Article, Suggestion
from nightdesk.core.store.queue import save_places
from nightdesk.core.store.suggestions import models_problem, suggestions_for
from nightdesk.core.suggest.model import ModelLoadError
from tests import making


class Scripted:
    """Runs `before` on each article that it is given."""

    name = "scripted"

    def __init__(self, before=lambda article: None):
        self.before = before
        self.batches = []

    def suggest(self, articles, codebooks):
        self.batches.append([article.id for article in articles])
        for article in articles:
            self.before(article)
        return [{name: Suggestion(name, self.name, 0.5) for name in codebooks} for _ in articles]


def night(dataset, count):
    return [making.article(dataset) for _ in range(count)]


def filled(dataset, numbers):
    return [number for number in numbers if suggestions_for(dataset.store, number)]


def failing_on(numbers, error):
    def before(article):
        if article.id in numbers:
            raise error

    return Scripted(before)


def test_articles_are_filled_in_queue_order_and_the_first_one_alone(dataset):
    numbers = night(dataset, 7)
    with dataset.store.write():
        save_places(dataset.store, [(number, -number, number) for number in numbers])
    model = Scripted()
    assert prefill(dataset, model=model) == 7
    assert model.batches == [[7], [6, 5], [4, 3, 2, 1]]


def test_an_open_desk_sees_suggestions_arrive_and_its_reviews_save_the_model_work(dataset):
    numbers, seen = night(dataset, 4), {}
    with Dataset.open(dataset.store.path) as desk:

        def before(article):
            seen[article.id] = filled(desk, numbers)
            if article.id == 2:
                making.confirm(desk, "ana", 4)

        prefill(dataset, model=Scripted(before))
    assert seen == {1: [], 2: [1], 3: [1]}


def test_an_interrupted_run_resumes_where_it_stopped(dataset):
    night(dataset, 5)
    with pytest.raises(KeyboardInterrupt):
        prefill(dataset, model=failing_on([4], KeyboardInterrupt()))
    model = Scripted()
    assert prefill(dataset, model=model) == 2
    assert model.batches == [[4], [5]]


def test_one_failing_article_does_not_stop_the_night(dataset, caplog):
    numbers = night(dataset, 7)
    assert prefill(dataset, model=failing_on([5], IndexError("odd text"))) == 6
    assert filled(dataset, numbers) == [1, 2, 3, 4, 6, 7]
    assert "IndexError('odd text')" in caplog.text
    assert models_problem(dataset.store) is None


def test_a_failure_under_one_codebook_leaves_the_other_filled(dataset):
    class BadAtAttacks(Scripted):
        def suggest(self, articles, codebooks):
            assert "attacks" not in codebooks
            return super().suggest(articles, codebooks)

    (number,) = night(dataset, 1)
    assert prefill(dataset, model=BadAtAttacks()) == 0
    assert list(suggestions_for(dataset.store, number)) == ["protests"]


def test_the_desk_is_told_when_the_model_fails_on_everything(dataset):
    with pytest.raises(ModelLoadError):
        prefill(dataset, model=failing_on(night(dataset, 6), ValueError()))
    assert "failed on 6 articles" in models_problem(dataset.store)


def test_labels_that_were_imported_as_suggestions_are_kept(dataset):
    (number,) = night(dataset, 1)
    making.suggest(dataset, number, making.protest())
    prefill(dataset, model=Scripted())
    models = {name: each.model for name, each in suggestions_for(dataset.store, number).items()}
    assert models == {"protests": "test", "attacks": "scripted"}


def test_a_guess_from_the_title_is_dropped_if_the_text_arrives_meanwhile(dataset):
    url = "https://gazette.example/late"
    number = add_article(dataset, Article("Teachers march", url=url)).article_id
    crawling = Scripted(lambda _: add_article(dataset, Article(text="Fiction.", url=url)))
    assert prefill(dataset, model=crawling) == 0
    assert filled(dataset, [number]) == []


def test_the_desk_is_told_why_the_models_did_not_load_until_they_do(tmp_path):
    (tmp_path / "nightdesk.toml").write_text('model_folder = "pretrained"')
    with Dataset.open(tmp_path / "data.db", create=True) as dataset:
        night(dataset, 1)
        with pytest.raises(ModelLoadError):
            prefill(dataset)
        assert "pretrained lacks" in models_problem(dataset.store)
        prefill(dataset, model=Scripted())
        assert models_problem(dataset.store) is None


def test_empty_and_foreign_articles_get_blank_forms_that_triage_will_not_skip(dataset):
    add_article(dataset, Article("Teachers march", url="https://gazette.example/unread"))
    making.article(dataset, text="Ficción: cientos de maestros marcharon el viernes. " * 5)
    assert prefill(dataset) == 2
    for number in (1, 2):
        blanks = suggestions_for(dataset.store, number).values()
        assert [(s.reports, s.skippable, s.count_sure) for s in blanks] == [((), False, False)] * 2
