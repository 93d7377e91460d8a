import pytest

from nightdesk.core.dataset.corrections import merge_events, split_report
from nightdesk.core.dataset.events import event_details, get_event, sources_of
from nightdesk.core.dataset.matching import find_matches
from nightdesk.core.dataset.rulings import reinstate_article, retract_article, rule_event
from nightdesk.core.dataset.search import Search
from nightdesk.core.dataset.statistics import statistics_page
from nightdesk.core.dataset.undo import redo, undo
from nightdesk.core.errors import ConflictError, NightdeskError
from nightdesk.core.pipeline.checking import check
from nightdesk.core.pipeline.labelled import reviewed_by_team
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.store.tags import term_counts
from tests.making import DAYTON, article, attack, confirm, events, protest, story


def coded(dataset, *reports, **more):
    article_id = article(dataset, **more)
    confirm(dataset, "ana", article_id, *reports)
    return article_id


def rule(dataset, number, verdict, coder="ana"):
    return rule_event(dataset, coder, get_event(dataset, number), verdict, "We rang the police.")


def counts(dataset):
    store = dataset.store
    return (
        [statistics_page(dataset, page) for page in ("events", "causes")],
        term_counts(store, "tags"),
        term_counts(store, "violations"),
        list(Search(dataset, "ana").find("2026").events),
        [store.value(f"SELECT count(*) FROM {view}") for view in ("protest_events", "victims")],
        len(reviewed_by_team(dataset)),
    )


@pytest.mark.parametrize("values", [protest(), attack("Ada Quill")])
def test_a_retracted_event_is_counted_nowhere_until_that_is_undone(dataset, values):
    coded(dataset, protest(place=DAYTON), attack("Bo Reed", violations=("torture",)))
    without = counts(dataset)
    coded(dataset, values)
    with_it = counts(dataset)
    rule(dataset, 3, "retracted")
    assert counts(dataset)[1:] == without[1:] != with_it[1:]
    assert counts(dataset)[0][0] == without[0][0]
    assert check(dataset.store.path) == []
    undo(dataset, "ana")
    assert counts(dataset) == with_it


def test_a_ruling_says_who_and_why_and_needs_a_reason(dataset):
    coded(dataset, protest())
    (seen,) = events(dataset)
    with pytest.raises(NightdeskError, match="Say why"):
        rule_event(dataset, "ana", seen, "verified", " \x1b[31m ")
    rule(dataset, 1, "verified", "ben")
    ruling = event_details(dataset, "ana", 1).ruling
    assert (ruling.verdict, ruling.coder, ruling.reason) == (
        "verified",
        "ben",
        "We rang the police.",
    )
    with pytest.raises(ConflictError, match="verified"):
        rule_event(dataset, "ana", seen, "retracted", "A hoax.")


def test_a_late_report_is_offered_the_retracted_event_and_does_not_revive_it(dataset):
    coded(dataset, protest())
    rule(dataset, 1, "retracted")
    (match,) = find_matches(dataset, dataset.codebook("protests"), protest())
    assert match.event.backing == "retracted"
    coded(dataset, (protest(), match.event.id))
    assert events(dataset) == []


@pytest.mark.parametrize("verdict", ["verified", "retracted"])
@pytest.mark.parametrize("ruled", [1, 2])
def test_a_merge_keeps_the_one_verdict_and_undo_hands_it_back(dataset, verdict, ruled):
    coded(dataset, protest())
    coded(dataset, protest())
    rule(dataset, ruled, verdict)
    assert merge_events(dataset, "ben", 2, 1).verdict == verdict
    undo(dataset, "ben")
    assert [get_event(dataset, n).verdict for n in (ruled, 3 - ruled)] == [verdict, "reported"]


def test_verdicts_that_clash_stop_a_merge_and_its_redo(dataset):
    coded(dataset, protest())
    coded(dataset, protest())
    merge_events(dataset, "ben", 2, 1)
    undo(dataset, "ben")
    rule(dataset, 1, "verified")
    rule(dataset, 2, "retracted")
    with pytest.raises(ConflictError, match="drop a ruling"):
        redo(dataset, "ben")
    with pytest.raises(NightdeskError, match="Change one of those rulings"):
        merge_events(dataset, "ben", 2, 1)


def test_a_report_that_is_split_off_starts_as_only_reported(dataset):
    coded(dataset, protest())
    coded(dataset, (protest(), events(dataset)[0].id))
    event = rule(dataset, 1, "retracted")
    new = split_report(dataset, "ana", 1, sources_of(dataset, event)[1].report_id)
    assert (new.verdict, events(dataset)) == ("reported", [new])


def test_a_retracted_article_takes_its_values_victims_and_copies_with_it(dataset):
    wrong, copy = (article(dataset, text=story(9000)) for _ in range(2))
    prepare(dataset, models=False)
    confirm(dataset, "ana", wrong, protest(9000, place=DAYTON), attack("Ada Quill", "Bo Reed"))
    march, killing = events(dataset)[0], events(dataset, "attacks")[0]
    right = coded(dataset, (protest(40), march.id), (attack("Ada Quill"), killing.id))
    before = events(dataset) + events(dataset, "attacks")

    retract_article(dataset, "ben", copy, "Only this paper took it down.")
    assert events(dataset)[0].articles == 2
    undo(dataset, "ben")

    retract_article(dataset, "ben", wrong, "The paper withdrew it.")
    (march,), (killing,) = events(dataset), events(dataset, "attacks")
    assert (march.articles, march.values["size"].number) == (1, 40)
    assert [row.name for row in killing.values["victims"]] == ["Ada Quill"]
    assert set(dataset.store.column("SELECT article_id FROM coverage")) == {right}
    assert {each.article.id for each in reviewed_by_team(dataset)} == {right}

    reinstate_article(dataset, "ana", wrong)
    assert events(dataset) + events(dataset, "attacks") == before


def test_an_event_falls_with_its_only_article_unless_the_team_has_verified_it(dataset):
    only = coded(dataset, protest())
    (event,) = retract_article(dataset, "ana", only, "Withdrawn under a court order.")
    assert (event.verdict, events(dataset)) == ("retracted", [])
    assert rule(dataset, 1, "verified").articles == 1
    assert dataset.store.column("SELECT article_id FROM coverage") == [only]
    undo(dataset, "ana")
    coded(dataset, (protest(7), event.id))
    assert [(each.verdict, each.values["size"].number) for each in events(dataset)] == [
        ("reported", 7)
    ]
    assert check(dataset.store.path) == []


def test_coding_a_copy_of_a_retracted_article_does_not_bring_its_event_back(dataset):
    wrong, copy = (article(dataset, text=story(9000)) for _ in range(2))
    prepare(dataset, models=False)
    confirm(dataset, "ana", wrong, protest(9000))
    (march,) = events(dataset)
    retract_article(dataset, "ben", wrong, "The paper withdrew it.")
    confirm(dataset, "ana", copy, (protest(9000), march.id))
    assert events(dataset) == []
