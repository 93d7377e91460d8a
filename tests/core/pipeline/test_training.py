import pytest
from msgspec.structs import replace

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.dataset.reviews import import_reviews
from nightdesk.core.pipeline.labelled import reviewed_by_team, story_numbers
from nightdesk.core.pipeline.prefill import prefill
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.pipeline.training import Training, read_examples, retrain_if_due
from nightdesk.core.records import (
    Article,
    CodedArticle,
    Report,
    Review,
)
from nightdesk.core.settings import Settings
from nightdesk.core.store.suggestions import suggestions_for
from nightdesk.core.suggest.choosing import Models
from nightdesk.core.suggest.default.fitting import TrainingExample, fit_heads, hold_out
from nightdesk.core.suggest.default.heads import Heads, heads_path, save_heads, unfitted_head
from tests import making, strikes

pytestmark = pytest.mark.usefixtures("shared_reader")


@pytest.fixture
def team(tmp_path):
    strikes.set_up(tmp_path)
    with Dataset.open(tmp_path / "data.db", create=True) as opened:
        yield opened


def review(dataset, coded, how="confirmed"):
    for each in coded:
        number = add_article(dataset, each.article).article_id
        reviews = [Review(name, "ana", how, reports) for name, reports in each.reports.items()]
        import_reviews(dataset, number, reviews, "ana")


def train(dataset):
    (outcome,) = Training(Models(dataset.folder, dataset.settings)).train_on_team(dataset)
    return outcome


def saved(dataset):
    return heads_path(dataset.folder / "models" / "default", "strikes").read_bytes()


def test_the_next_night_is_pre_filled_from_what_the_team_taught(team):
    review(team, strikes.night(45))
    assert "held-out reviews" in train(team).message
    number = add_article(team, strikes.strike(100, arrests=26).article).article_id
    prefill(team)
    suggestion = suggestions_for(team.store, number)["strikes"]
    assert (suggestion.model, suggestion.reports[0].values["arrests"]) == ("default+45", 26)


def test_a_refit_that_is_worse_on_held_out_reviews_is_not_used(team):
    review(team, strikes.night(45))
    train(team)
    before = saved(team)
    fresh = strikes.night(12, first=200)
    careless = [replace(each, reports={"strikes": ()}) for each in strikes.night(30, first=100)]
    models = Models(team.folder, team.settings)
    # The careless reviews are all of one story, too big to hold out, so they teach the refit.
    careless = [replace(each, article=fresh[1].article) for each in careless]
    (outcome,) = Training(models).train([*careless, *fresh], team.codebooks)
    assert outcome.message.startswith("Kept the current model")
    assert saved(team) == before


def test_a_new_field_is_learnt_even_when_the_rest_of_the_refit_is_worse(tmp_path, monkeypatch):
    def forgetful(examples, reader, codebook, prior):
        """A refit that learns the new field, and then finds no protest anywhere."""
        heads = fit_heads(examples, reader, codebook, prior)
        return replace(heads, by_name=heads.by_name | {"article": unfitted_head({"bias": -9}, 1)})

    for module in ("suggest.default.fitting", "pipeline.training"):
        monkeypatch.setattr(f"nightdesk.core.{module}.fit_heads", forgetful)
    (tmp_path / "codebooks").mkdir()
    toml = '[fields.sector]\nkind = "choice"\noptions = ["p", "q", "r"]'
    (tmp_path / "codebooks" / "protests.toml").write_text(toml)
    codebooks = {"protests": load_codebooks(tmp_path)["protests"]}
    letters = dict(zip(strikes.WORKERS, "pqr", strict=True))
    coded = [
        CodedArticle(each.article, {"protests": (Report(values),)})
        for each in strikes.night(45)
        for strike in (report.values for report in each.reports["strikes"])
        for values in [
            making.protest(None, place=strike["place"], sector=letters[strike["sector"]])
        ]
    ]
    models = Models(tmp_path, Settings())
    (outcome,) = Training(models).train(coded, codebooks)
    assert "only the new tags and fields" in outcome.message
    (found,) = models.load().suggest([strikes.strike(100, "health").article], codebooks)
    assert found["protests"].reports[0].values["sector"] == "q"


def test_too_few_reviews_are_named_as_such(team):
    review(team, strikes.night(5))
    assert "Too few reviews to learn from: 5" in train(team).message
    assert not (team.folder / "models" / "default").exists()


def test_retraining_waits_for_enough_new_reviews_and_happens_once(team):
    review(team, strikes.night(44))
    review(team, strikes.night(5, first=100), how="title")
    assert retrain_if_due(team) == []
    review(team, [strikes.calm(44)])
    assert [outcome.saved for outcome in retrain_if_due(team)] == [True]
    assert retrain_if_due(team) == []
    assert "Nothing to do" in train(team).message
    review(team, strikes.night(3, first=200))
    assert "Too few new reviews" in train(team).message


def test_heads_from_another_release_are_set_aside_and_trained_again(team, caplog):
    review(team, strikes.night(30))
    models = Models(team.folder, team.settings)
    save_heads(Heads(fits_with="an old one"), heads_path(models.home_of("default"), "strikes"))
    assert models.load().name == "default" and "another release" in caplog.text
    retrain_if_due(team)
    assert models.load().name == "default+30"


def test_only_what_a_person_read_is_learnt_from(dataset):
    read = making.article(dataset, text=making.story())
    making.confirm(dataset, "ana", read, making.protest())
    making.article(dataset, text=making.story())
    assert prepare(dataset, models=False).carried == 1
    review(dataset, [CodedArticle(Article("By title", "Fiction."), {"protests": ()})], "title")
    review(dataset, [CodedArticle(Article(url="https://gazette.example/"), {"protests": ()})])
    assert {each.article.id for each in reviewed_by_team(dataset)} == {read}


def test_copies_and_reports_of_one_event_are_one_story():
    def coded(text, event_id=None):
        return CodedArticle(Article(text=text), {"protests": (Report({}, event_id=event_id),)})

    texts = [making.story(400), making.story(700), "One fiction.", "Another tale.", "A third yarn."]
    assert story_numbers(list(map(coded, texts, [None, None, "e1", "e1", "e2"]))) == [0, 0, 1, 1, 2]


def test_a_story_is_held_out_whole(team, reader):
    codebook, stories = team.codebooks["strikes"], [number // 3 for number in range(45)]
    read = read_examples(strikes.night(45), codebook, reader)
    examples = [
        TrainingExample(e.reading, e.reports, s) for e, s in zip(read, stories, strict=True)
    ]
    held = hold_out(examples, codebook, Heads())
    assert len(held) == 12 and len({stories[number] for number in held}) == 4
