import pytest
from msgspec.structs import replace

from nightdesk.core.dataset.decisions import triage
from nightdesk.core.desk.queue import Queue, read_filter
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.store.queue import save_places
from tests.making import article, attack, confirm, protest, story, suggest


def listed(dataset, typed="", coder="ana"):
    return Queue(dataset, coder).matching(read_filter(typed, dataset.codebooks))


def rows(dataset, coder="ana"):
    queue = Queue(dataset, coder)
    return {row.article_id: row for row in queue.rows(list(queue.stories))}


def unlikely(dataset, title="Bake sale"):
    number = article(dataset, title)
    for codebook in dataset.codebooks:
        suggest(dataset, number, codebook=codebook, skippable=True)
    return number


def test_each_row_says_what_has_become_of_its_article_tonight(dataset):
    held, done, skipped, asked, waiting = (article(dataset) for _ in range(5))
    suggest(dataset, waiting, protest(), protest(20))
    confirm(dataset, "ben", done, attack("Ida Rao"))
    triage(dataset, "ana", [skipped], [])
    confirm(dataset, "ben", asked, note="Is it one?")
    Sitting(dataset, "ben")
    assert [(row.state, row.coder, row.events) for row in rows(dataset).values()] == [
        ("held", "ben", None),
        ("done", "ben", {"protests": 0, "attacks": 1}),
        ("skipped", "ana", {"protests": 0, "attacks": 0}),
        ("asked", "ben", None),
        ("waiting", None, {"protests": 2}),
    ]
    assert listed(dataset, "is:waiting") == [held, waiting]
    assert listed(dataset, "is:done is:ask") == [done, skipped, asked]
    assert [Queue(dataset, "ana").count(each) for each in ("waiting", "done")] == [2, 2]


def test_the_work_of_earlier_nights_is_left_out(dataset):
    confirm(dataset, "ana", article(dataset))
    dataset.store.execute("UPDATE reviews SET made = '2020-01-01T00:00:00+00:00'")
    assert listed(dataset) == []


def test_filters_narrow_by_words_outlet_and_suggestion(dataset):
    march = article(dataset, "Teachers march", story(), outlet="Riverton Gazette")
    arrest = article(dataset, "Reporter held in Łódź", outlet="Daily Planet")
    sale, unread = unlikely(dataset), article(dataset, "Unread")
    suggest(dataset, march, protest())
    suggest(dataset, arrest, attack("Ida Rao"), codebook="attacks")
    suggest(dataset, unread, unread="not in English")
    for typed, expected in {
        "tea": [march],
        "STATEHOUSE marching": [march],
        "lodz": [arrest],
        f"#{sale}": [sale],
        '" OR *': [],
        "outlet:planet outlet:riverton": [march, arrest],
        "outlet:gazette.example": [sale, unread],
        "suggested:att": [arrest],
        "suggested:any": [march, arrest],
        "suggested:nothing": [sale],
        "is:unlikely": [sale],
        "teachers suggested:attacks": [],
        "is:": [march, arrest, sale, unread],
    }.items():
        assert listed(dataset, typed) == expected, typed
    with pytest.raises(NightdeskError, match="After suggested: type one of protests, attacks"):
        listed(dataset, "suggested:strikes")


def test_a_blind_second_review_shows_nothing_of_the_first_coding(dataset):
    original, copy = article(dataset, text=story()), article(dataset, text=story())
    confirm(dataset, "ben", original, protest(), sample="double")
    prepare(dataset, models=False)
    queue, seen = Queue(dataset, "ana"), rows(dataset)
    assert (seen[original].state, seen[original].coder) == ("second", None)
    assert (seen[copy].state, seen[copy].is_blind) == ("carried", True)
    assert [(row.events, queue.preview(row).events) for row in seen.values()] == [(None, ())] * 2
    assert rows(dataset, "ben")[copy].events["protests"] == 1
    ana = Sitting(dataset, "ana")
    ana.jump(copy)
    assert (ana.sheet.opened.article.id, ana.sheet.form.entries) == (original, ())


def test_a_hidden_prefill_is_given_away_by_no_row_and_no_filter(dataset):
    dataset.settings = replace(dataset.settings, blank_share=1, blank_after_reviews=0)
    suggest(dataset, article(dataset), protest())
    unlikely(dataset)
    for row in rows(dataset).values():
        assert (row.events, row.is_blind) == (None, True)
        assert Queue(dataset, "ana").preview(row).events == ()
    for typed in ("suggested:any", "suggested:nothing", "is:unlikely"):
        assert listed(dataset, typed) == []
    queue = Queue(dataset, "ana")
    assert sum(queue.reading_ahead()) == 4
    assert queue.matching(read_filter("suggested:any suggested:nothing", dataset.codebooks)) == []


def test_jumping_claims_the_story_and_is_refused_one_that_is_held(dataset):
    first, second, third, fourth = (article(dataset) for _ in range(4))
    save_places(dataset.store, [(n, n, min(n, third)) for n in (first, second, third, fourth)])
    ana, ben = Sitting(dataset, "ana"), Sitting(dataset, "ben")
    ana.jump(third)
    assert listed(dataset, "is:held", "ben") == [third, fourth]
    with pytest.raises(NightdeskError, match=f"ana holds #{fourth}"):
        ben.jump(fourth)
    assert (ben.sheet.opened.article.id, listed(dataset, "is:held")) == (second, [second])
    ben.jump(first)
    ana.step()
    assert (ana.sheet.opened.article.id, ben.sheet.opened.article.id) == (fourth, first)


def test_the_queue_beside_an_article_holds_only_its_surroundings(dataset):
    numbers = [article(dataset) for _ in range(9)]
    confirm(dataset, "ana", numbers[3])
    assert list(Queue(dataset, "ana", near=numbers[4], reach=2).stories) == numbers[2:7]
