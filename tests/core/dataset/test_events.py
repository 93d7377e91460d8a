import pytest

from nightdesk.core.dataset.actions import action
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.dataset.corrections import (
    edit_event,
    follow_article,
    merge_events,
    merge_people,
    split_report,
)
from nightdesk.core.dataset.decisions import decide
from nightdesk.core.dataset.events import get_event, sources_of
from nightdesk.core.dataset.history import changes_shown, history_of
from nightdesk.core.dataset.reviews import import_reviews, make_stand, reviews_of
from nightdesk.core.errors import ConflictError, NightdeskError
from nightdesk.core.records import Article, Report, Review, Size
from nightdesk.core.store.queue import waiting_ids
from nightdesk.core.store.reviews import open_questions
from tests.making import article, attack, confirm, decision, events, protest, suggest


def reported_twice(dataset, first, second):
    one, two = article(dataset), article(dataset)
    confirm(dataset, "ana", one, first)
    codebook = "attacks" if "violations" in first else "protests"
    confirm(dataset, "ben", two, (second, events(dataset, codebook)[0].id))
    (event,) = events(dataset, codebook)
    return event, one, two


def test_a_suggestion_is_no_event(dataset):
    suggest(dataset, article(dataset), protest())
    assert events(dataset) == []


def test_not_reviewed_nothing_found_and_unknown_stay_apart(dataset):
    unread, empty, vague, banner = (article(dataset) for _ in range(4))
    confirm(dataset, "ana", empty)
    confirm(dataset, "ana", vague, protest(size=None))
    confirm(dataset, "ana", banner, protest(size=0))
    assert reviews_of(dataset, unread) == {}
    assert reviews_of(dataset, empty)["protests"].reports == ()
    assert [event.values.get("size") for event in events(dataset)] == [None, Size(0)]


def test_a_forecast_is_never_attendance(dataset):
    event, *_ = reported_twice(dataset, protest(5000, status="planned"), protest(size=None))
    assert (event.values["status"], event.values.get("size"), event.articles) == ("held", None, 2)


def test_victims_are_the_union_and_each_keeps_their_own_violations(dataset):
    arrests = attack("Ada Quill", "Bo Renner", violations=("arbitrary_detention",))
    event, *_ = reported_twice(dataset, attack("Ada Quill"), arrests)
    ada, bo = event.values["victims"]
    assert bo.values["violations"] == ("arbitrary_detention",)
    assert {s.report.values["victims"][0].code for s in sources_of(dataset, event)} == {ada.code}


def test_a_coder_chooses_which_report_stands_and_it_follows_corrections(dataset):
    event, _, second = reported_twice(dataset, protest(400), protest(700))
    assert event.values["size"] == Size(400)
    assert follow_article(dataset, "ana", event, "size", second).values["size"] == Size(700)
    confirm(dataset, "ben", second, (protest(750), event.id))
    assert get_event(dataset, event.id).values["size"] == Size(750)


def test_an_edit_to_what_the_partner_has_changed_is_a_conflict(dataset):
    confirm(dataset, "ana", article(dataset), protest())
    (seen,) = events(dataset)
    edit_event(dataset, "ben", seen, "size", Size(10))
    with pytest.raises(ConflictError, match=r"ben has meanwhile .* 10"):
        edit_event(dataset, "ana", seen, "size", Size(20))
    latest = history_of(dataset, "event", seen.number)[0]
    assert changes_shown(dataset, latest, "event", 1) == ["size: as reported → 10"]


def test_old_ids_resolve_after_a_merge_and_a_report_can_be_split_off_again(dataset):
    one, two = article(dataset), article(dataset)
    confirm(dataset, "ana", one, protest(400))
    confirm(dataset, "ana", two, protest(700))
    kept, duplicate = events(dataset)
    merged = merge_events(dataset, "ana", duplicate.number, kept.number)
    assert events(dataset) == [merged] == [get_event(dataset, duplicate.id)]
    assert reviews_of(dataset, two)["protests"].reports[0].event_id == kept.id
    split_report(dataset, "ana", kept.number, sources_of(dataset, merged)[1].report_id)
    assert [event.values["size"].number for event in events(dataset)] == [400, 700]


def test_merged_people_share_a_code_in_every_event(dataset):
    for name in ("Ada Quill", "Adah Kwill"):
        confirm(dataset, "ana", article(dataset), attack(name))

    def codes():
        return [event.values["victims"][0].code for event in events(dataset, "attacks")]

    kept, duplicate = codes()
    merge_people(dataset, "ana", duplicate, kept)
    assert codes() == [kept, kept]


def test_a_decision_sent_twice_is_made_once(dataset):
    once = decision(dataset, "ana", article(dataset), protest())
    assert [decide(dataset, "ana", once) for _ in range(2)] == ["saved", "repeated"]
    assert len(events(dataset)) == 1


def test_two_decisions_on_one_article_are_both_kept(dataset):
    shared = article(dataset)
    late = decision(dataset, "ana", shared, protest(700))
    confirm(dataset, "ben", shared, protest(400))
    assert decide(dataset, "ana", late) == "conflict"
    assert [event.values["size"].number for event in events(dataset)] == [400]
    assert [question.kind for question in open_questions(dataset.store)] == ["conflict"]


def test_an_import_never_supersedes_a_standing_review(dataset):
    coded = article(dataset)
    confirm(dataset, "ana", coded)
    earlier = Review("protests", "old", "imported", (Report(protest()),))
    assert import_reviews(dataset, coded, [earlier], "ana") == []
    assert events(dataset) == []


def test_missing_text_is_filled_once_and_asks_for_another_look(dataset):
    url = "https://gazette.example/paywalled"
    stub = add_article(dataset, Article("Rally", url=url)).article_id
    confirm(dataset, "ana", stub)
    outcomes = [add_article(dataset, Article(text=text, url=url)).outcome for text in "ab"]
    assert (outcomes, waiting_ids(dataset.store)) == (["filled", "differs"], [stub])
    confirm(dataset, "ana", stub)
    assert waiting_ids(dataset.store) == []


def test_a_victim_list_that_is_made_to_stand_keeps_its_own_violations(dataset):
    confirm(dataset, "ana", article(dataset), attack("Ida Rao"))
    jailed = (attack("Tom Okoro", violations=("torture",)), events(dataset, "attacks")[0].id)
    confirm(dataset, "ana", second := article(dataset), jailed)
    event = follow_article(dataset, "ana", events(dataset, "attacks")[0], "victims", second)
    (victim,) = dataset.codebooks["attacks"].spelled_out(event.values)["victims"]
    assert victim.values["violations"] == ("torture",)


@pytest.mark.parametrize(("duplicate", "kept"), [(1, 2), (2, 1)])
def test_a_plans_corrected_forecast_is_not_the_attendance_after_a_merge(dataset, duplicate, kept):
    confirm(dataset, "ana", article(dataset), protest())
    edit_event(dataset, "ana", events(dataset)[0], "status", "planned")
    edit_event(dataset, "ana", events(dataset)[0], "size", Size(5000))
    confirm(dataset, "ana", article(dataset), protest())
    values = merge_events(dataset, "ana", duplicate, kept).values
    assert (values["status"], values["size"]) == ("held", Size(400))


def test_a_forecast_that_was_made_to_stand_is_dropped_once_the_event_is_held(dataset):
    confirm(dataset, "ana", plan := article(dataset), protest(5000, status="planned"))
    follow_article(dataset, "ana", events(dataset)[0], "size", plan)
    held = edit_event(dataset, "ana", events(dataset)[0], "status", "held")
    assert "size" not in held.values
    with pytest.raises(NightdeskError, match="forecast"):
        follow_article(dataset, "ana", held, "size", plan)


def test_a_history_shows_only_its_own_part_of_a_batch(dataset):
    with action(dataset, "ana", "import a file", kind="import") as importing:
        for size in (400, 700):
            found = (Report(protest(size)),)
            make_stand(
                importing, Review("protests", "ana", "imported", found, article_id=article(dataset))
            )
    for subject in ("article", "event"):
        (changeset,) = history_of(dataset, subject, 2)
        (shown,) = changes_shown(dataset, changeset, subject, 2)
        assert "700" in shown
