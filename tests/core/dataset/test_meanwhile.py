"""One action meets what the partner, a job or a restore has done in the meantime."""

from contextlib import closing

import pytest
from msgspec.structs import replace

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.dataset.corrections import merge_events, split_report
from nightdesk.core.dataset.decisions import decide, triage
from nightdesk.core.dataset.events import sources_of
from nightdesk.core.dataset.loose_ends import duplicate_events, unsettled_events
from nightdesk.core.dataset.reviews import import_reviews, reviews_of
from nightdesk.core.dataset.undo import undo
from nightdesk.core.desk.drafts import Typing
from nightdesk.core.desk.form import Entry
from nightdesk.core.desk.opening import open_article
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.errors import ConflictError
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.records import Article, Review
from nightdesk.core.store.backups import back_up
from nightdesk.core.store.queue import count_left
from nightdesk.core.store.restoring import restore
from tests.making import article, attack, confirm, decision, events, protest, story

LATE = Article("Teachers march", url="https://gazette.example/late")


def test_the_desk_opens_after_a_restore_that_lacks_a_drafts_article(tmp_path):
    path = tmp_path / "data.db"
    with Dataset.open(path, create=True) as dataset:
        kept = article(dataset)
        backup = back_up(dataset.store, kept=1)
        with closing(Sitting(dataset, "ana")) as sitting:
            sitting.open(article(dataset))
            sitting.sheet.type(Typing("note"))
    restore(path, backup)
    with Dataset.open(path) as dataset:
        assert Sitting(dataset, "ana").sheet.opened.article.id == kept


def test_a_review_made_without_the_text_is_no_source_for_a_diff(dataset):
    confirm(dataset, "ana", add_article(dataset, LATE).article_id)
    add_article(dataset, replace(LATE, text=story()))
    copy = article(dataset, text=story(700))
    prepare(dataset, models=False)
    assert open_article(dataset, "ana", copy).near_copy is None


def test_a_stale_list_of_titles_skips_nothing_that_the_partner_has_touched(dataset):
    late, asked = add_article(dataset, LATE).article_id, article(dataset)
    confirm(dataset, "ben", late, protest())
    add_article(dataset, replace(LATE, text=story()))
    confirm(dataset, "ben", asked, protest(), note="A protest?")
    kept = article(dataset)
    triage(dataset, "ben", [], [kept])
    assert triage(dataset, "ana", [late, asked, kept], []) == 0
    assert len(events(dataset)) == 1


def test_a_split_is_not_undone_once_the_partner_has_corrected_its_article(dataset):
    confirm(dataset, "ana", article(dataset), protest())
    confirm(dataset, "ana", second := article(dataset), (protest(), events(dataset)[0].id))
    new = split_report(dataset, "ana", 1, sources_of(dataset, events(dataset)[0])[1].report_id)
    confirm(dataset, "ben", second, (protest(700), new.id))
    with pytest.raises(ConflictError, match="ben has since done “correct #2"):
        undo(dataset, "ana")


def test_an_event_that_was_taken_back_is_neither_listed_nor_merged(dataset):
    confirm(dataset, "ben", article(dataset), protest())
    confirm(dataset, "ana", article(dataset), protest())
    pairs = duplicate_events(dataset, "ana")
    undo(dataset, "ben")
    assert (len(pairs), unsettled_events(dataset, "ana", pairs)) == (1, [])
    with pytest.raises(ConflictError, match="event 1"):
        merge_events(dataset, "ana", 2, 1)


def test_a_copy_follows_a_correction_under_a_further_codebook(dataset):
    source, copy = article(dataset, text=story()), article(dataset, text=story())
    import_reviews(dataset, source, [Review("protests", "ana", "imported")], "ana")
    prepare(dataset, models=False)
    confirm(dataset, "ana", source, attack("Ida Rao"))
    assert events(dataset, "attacks")[0].articles == 2
    undo(dataset, "ana")
    assert list(reviews_of(dataset, copy)) == ["protests"]


@pytest.mark.parametrize("narrower", ["ana", "ben"])
def test_a_second_coding_is_the_last_though_a_codebook_was_turned_on_or_off(dataset, narrower):
    sampled = article(dataset)
    for coder in ("ana", "ben"):
        made = decision(dataset, coder, sampled, sample="double", second_review=coder == "ben")
        decide(dataset, coder, replace(made, reviews=made.reviews[: 1 if coder == narrower else 2]))
    assert [count_left(dataset.store, coder) for coder in ("ana", "ben")] == [0, 0]


def test_a_blind_coder_is_not_offered_the_partners_tags(dataset):
    confirm(dataset, "ana", article(dataset), protest(), sample="double")
    known = Sitting(dataset, "ben").sheet.known
    codebook = dataset.codebooks["protests"]
    assert known.recent_values(Entry(0, "protests", {}), codebook.field("tags")) == []


def test_a_near_copy_does_not_show_a_blind_coder_the_partners_coding(dataset):
    confirm(dataset, "ana", article(dataset, text=story()), protest(), sample="double")
    copy = article(dataset, text=story(700))
    prepare(dataset, models=False)
    assert open_article(dataset, "ana", copy).near_copy
    assert not open_article(dataset, "ben", copy).near_copy


def test_a_correction_does_not_silently_take_back_the_partners_split(dataset):
    confirm(dataset, "ana", article(dataset), protest())
    (event,) = events(dataset)
    confirm(dataset, "ana", second := article(dataset), (protest(), event.id))
    correction = decision(dataset, "ben", second, (protest(700), event.id))
    split_report(dataset, "ana", 1, sources_of(dataset, event)[1].report_id)
    assert (decide(dataset, "ben", correction), len(events(dataset))) == ("conflict", 2)
