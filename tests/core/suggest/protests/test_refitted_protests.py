import pytest
from msgspec.structs import replace

from nightdesk.core.records import PartialDate, Place, Report
from nightdesk.core.suggest.heads import Heads, load_heads, save_heads
from nightdesk.core.suggest.protests import fit, suggest
from nightdesk.core.suggest.protests.headline_fitting import fit_tagger, headline_in
from nightdesk.core.suggest.reading import Example

OWN_TAGS = ("Civil Rights", "For racial justice", "Dayton inquiry")
MARCH = Report(
    {
        "date": PartialDate(2026, 3, 13),
        "place": Place(city="Dayton", region="OH", country="US"),
        "tags": OWN_TAGS,
        "status": "held",
    }
)


@pytest.fixture
def readings(stories, reader):
    return dict(zip(stories, reader.read(list(stories.values())), strict=True))


@pytest.fixture
def reviews(readings):
    """They cite no evidence, and none has a size or is planned."""
    return [Example(readings["march"], (MARCH,)), Example(readings["market"], ())] * 5


def test_a_tag_that_the_team_made_up_is_suggested_after_a_refit(
    reviews, readings, reader, codebook, shipped, tmp_path
):
    save_heads(fit(reviews, reader, codebook, shipped), tmp_path / "heads.safetensors")
    heads = load_heads(tmp_path / "heads.safetensors")
    march, planned = suggest([readings["march"], readings["planned"]], reader, codebook, heads)
    assert set(march.reports[0].values["tags"]) == set(OWN_TAGS)
    assert "Dayton inquiry" not in planned.reports[0].values["tags"]
    assert planned.reports[0].values["status"] == "planned"


def test_a_fresh_fit_on_a_few_reviews_is_sure_of_nothing(reviews, readings, reader, codebook):
    heads = fit(reviews, reader, codebook, Heads())
    march, market = suggest([readings["march"], readings["market"]], reader, codebook, heads)
    assert march.reports[0].values["place"].city == "Dayton"
    assert not any(guess.sure for guess in march.reports[0].guesses.values())
    assert (market.reports, market.skippable) == ((), False)


def test_reviews_that_found_nothing_do_not_undo_what_was_learnt(
    readings, reader, codebook, shipped
):
    nothing = [Example(readings["market"], ()), Example(readings["sport"], ())] * 5
    heads = fit(nothing, reader, codebook, shipped)
    assert suggest([readings["march"]], reader, codebook, heads)[0].reports


def test_a_codebook_without_tags_still_gets_the_other_fields(readings, reader, codebook, shipped):
    fields = tuple(field for field in codebook.fields if field.name != "tags")
    (found,) = suggest([readings["march"]], reader, replace(codebook, fields=fields), shipped)
    assert set(found.reports[0].values) == {"date", "place", "size", "status"}


def test_a_headline_is_read_from_a_url_without_its_date():
    url = "https://example.org/2019/05/01/news/teachers_rally-for-pay-raise-8841.html?from=rss"
    assert headline_in(url) == "teachers rally for pay raise"
    assert headline_in("https://example.org/story/8841") is None


def test_the_tagger_learns_tags_from_headlines(reader):
    topics = {"Education": ("teachers", "schools", "tuition"), "Guns": ("rifles", "guns", "ammo")}
    events = [
        (f"https://example.org/crowd-rallies-over-{word}", frozenset({tag}))
        for tag, words in topics.items()
        for word in words
    ]
    votes = fit_tagger(events, reader).votes_on(reader.embed(["crowd rallies over firearms"])[0])
    assert max(votes, key=votes.get) == {"Guns"}
