"""`jsonl` out and in gives the same articles, events and links, whatever the coders have done."""

import io
from contextlib import suppress

from hypothesis import example, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.actions import action
from nightdesk.core.dataset.carry_over import carry_over_all
from nightdesk.core.dataset.corrections import (
    edit_event,
    follow_article,
    merge_events,
    merge_people,
    split_report,
)
from nightdesk.core.dataset.decisions import triage
from nightdesk.core.dataset.events import get_event, sources_of
from nightdesk.core.dataset.reviews import import_reviews, reviewed_articles
from nightdesk.core.dataset.tags import add_tag, list_tags, retire_tag, set_tag_kind
from nightdesk.core.dataset.tags import rename_tag as rename
from nightdesk.core.dataset.undo import undo
from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline.export import export
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.records import PartialDate, Person, Place, Review, Size
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.copies import save_wording
from nightdesk.core.store.events import merged_events
from tests.making import COLUMBUS, DAYTON, article, attack, confirm, events, protest

ARTICLES = 6
PICK = st.integers(0, 11)
PLACES = st.sampled_from([COLUMBUS, DAYTON, Place("=1+1", "Ñowhere", written=" =1+1,Ñowhere")])
DATES = st.sampled_from([PartialDate(2026, 3, 13), PartialDate(2026), PartialDate(month=3)])
PROTESTS = st.builds(
    protest,
    size=st.sampled_from([None, 0, 400, 700]),
    place=st.none() | PLACES,
    date=DATES,
    tags=st.sampled_from([("Guns", "Kites"), ("Education", "Banners"), ("Kites", "Banners")]),
    status=st.sampled_from(["held", "held", "planned", "cancelled"]),
)
ATTACKS = st.builds(
    lambda names, **more: attack(*names, **more),
    st.lists(st.sampled_from(["Ada Quill", "A. Quill", "Bo Renner"]), min_size=1, unique=True),
    violations=st.sampled_from([("killing",), ("torture", "other")]),
    date=DATES,
)
REPORTS = st.lists(st.tuples(PROTESTS | ATTACKS, st.none() | PICK), max_size=3)
CORRECTIONS = st.sampled_from(
    [
        ("protests", "size", Size(50, "a bus load")),
        ("protests", "place", None),
        ("protests", "status", "cancelled"),
        ("protests", "tags", ("Guns", "For greater gun control", "Kites")),
        ("attacks", "victims", (Person({"name": "Cy Marsh"}), Person({"size": 4}))),
        ("attacks", "perpetrator_type", "other_state_actors"),
    ]
)


def one_of(items, pick):
    if not items:
        raise NightdeskError("There is nothing to act on yet.")
    return items[pick % len(items)]


def code(dataset, pick, reports):
    def linked(values, pick):
        known = events(dataset, "attacks" if "violations" in values else "protests")
        return values if pick is None or not known else (values, one_of(known, pick).id)

    coder = ("ana", "ben")[pick % 2]
    confirm(dataset, coder, 1 + pick % ARTICLES, *(linked(*report) for report in reports))


def correct(dataset, pick, correction):
    codebook, name, value = correction
    edit_event(dataset, "ana", one_of(events(dataset, codebook), pick), name, value)


def follow(dataset, pick, other):
    event = one_of(events(dataset), pick)
    source = one_of(sources_of(dataset, event), other)
    follow_article(dataset, "ana", event, "size", source.article_id)


def merge(dataset, pick, other):
    known = events(dataset, ("protests", "attacks")[pick // 8])
    merge_events(dataset, "ana", one_of(known, pick).number, one_of(known, other).number)


def split(dataset, pick, other):
    event = one_of(events(dataset), pick)
    split_report(dataset, "ana", event.number, one_of(sources_of(dataset, event), other).report_id)


def same_person(dataset, pick, other):
    rows = [row for event in events(dataset, "attacks") for row in event.values["victims"]]
    codes = [row.code for row in rows if row.code]
    merge_people(dataset, "ana", one_of(codes, pick), one_of(codes, other))


def rename_tag(dataset, pick, _):
    with action(dataset, "ana", "rename a tag") as renaming:
        renaming.set("tag", ("Kites",), [None, ("Banners", "Balloons")[pick % 2], 0])


def skip_title(dataset, pick, _):
    triage(dataset, "ben", [1 + pick % ARTICLES], [])


def take_back(dataset, *_):
    undo(dataset, "ana")


CODING = st.tuples(st.just(code), PICK, REPORTS)
OTHERS = [follow, merge, merge, split, same_person, rename_tag, skip_title, take_back]
STEPS = st.one_of(
    CODING,
    st.tuples(st.just(correct), PICK, CORRECTIONS),
    st.tuples(st.sampled_from(OTHERS), PICK, PICK),
    st.tuples(st.sampled_from(OTHERS), PICK, PICK),
)


def night(dataset):
    """The first and the last article are true copies of the third."""
    for number in range(1, ARTICLES + 1):
        article(dataset, outlet="Gazette", source_id=f"a{number}", extras={"review": number})
        save_wording(dataset.store, number, b"twin" if number in (1, 3, ARTICLES) else None)


def contents(dataset):
    """All that has to survive. Numbers on the screen are each database's own."""

    def portable(review):
        source = review.source_article_id and get_article(dataset.store, review.source_article_id)
        return review.coder, review.how, review.made, review.reports, source and source.url

    articles = [
        (replace(article, id=0), {name: portable(review) for name, review in reviews.items()})
        for article, reviews in reviewed_articles(dataset)
    ]
    visible = [event for name in dataset.codebooks for event in events(dataset, name)]
    by_id = {event.id: (event.values, event.articles) for event in visible}
    leads_to = {old: get_event(dataset, old).id for old in merged_events(dataset.store)}
    return articles, by_id, {old: new for old, new in leads_to.items() if new in by_id}


@settings(max_examples=40)
@given(st.lists(CODING, min_size=3, max_size=5), st.lists(STEPS, min_size=3, max_size=10))
@example(
    [
        (code, 2, [(protest(400, tags=("Kites",)), None), (attack("Ada Quill"), None)]),
        (code, 1, [(protest(700), None), (attack("A. Quill"), None)]),
    ],
    [
        *((merge, 0, 1), (follow, 0, 0), (same_person, 0, 1), (rename_tag, 1, 0)),
        *((correct, 0, ("protests", "place", None)), (skip_title, 3, 0)),
    ],
)
def test_jsonl_out_and_in_gives_the_same_dataset(tmp_path_factory, first, then):
    folder = tmp_path_factory.mktemp("round-trip")
    with (
        Dataset.open(folder / "here.db", create=True) as here,
        Dataset.open(folder / "there.db", create=True) as there,
    ):
        for dataset in (here, there):
            dataset.store.execute("PRAGMA synchronous = OFF")
        night(here)
        for step, *arguments in first + then:
            with suppress(NightdeskError):
                step(here, *arguments)
        carry_over_all(here)
        export(here, "jsonl", folder / "copy.jsonl")
        for _ in range(2):
            assert import_file(there, folder / "copy.jsonl", "cy").refusals == ()
            assert contents(there) == contents(here)
        again = io.BytesIO()
        export(there, "jsonl", again)
        assert again.getvalue() == (folder / "copy.jsonl").read_bytes()


def test_a_copy_whose_source_is_not_in_the_file_keeps_its_coding(dataset, tmp_path):
    night(dataset)
    confirm(dataset, "ana", 3, protest())
    export(dataset, "jsonl", tmp_path / "copy.jsonl")
    (tmp_path / "copy.jsonl").write_bytes((tmp_path / "copy.jsonl").read_bytes().split(b"\n")[0])
    with Dataset.open(tmp_path / "there.db", create=True) as there:
        import_file(there, tmp_path / "copy.jsonl", "cy")
        assert [event.values for event in events(there)] == [protest()]


def test_each_codebook_keeps_its_own_coder(dataset, tmp_path):
    article_id = article(dataset)
    for codebook, coder in (("protests", "ana"), ("attacks", "ben")):
        import_reviews(dataset, article_id, [Review(codebook, coder, "confirmed")], coder)
    export(dataset, "jsonl", tmp_path / "copy.jsonl")
    with Dataset.open(tmp_path / "there.db", create=True) as there:
        import_file(there, tmp_path / "copy.jsonl", "cy")
        ((_, reviews),) = reviewed_articles(there)
    assert (reviews["protests"].coder, reviews["attacks"].coder) == ("ana", "ben")


def test_the_teams_own_tags_travel_but_never_over_a_change_made_there(dataset, tmp_path):
    for name in ("Kites", "Banners"):
        add_tag(dataset, "ana", name, "category")
    retire_tag(dataset, "ana", "Guns")
    confirm(dataset, "ana", article(dataset), protest(tags=("Kites", "Banners")))
    export(dataset, "jsonl", tmp_path / "copy.jsonl")
    with Dataset.open(tmp_path / "there.db", create=True) as there:
        add_tag(there, "cy", "Banners", "detail")
        import_file(there, tmp_path / "copy.jsonl", "cy")
        set_tag_kind(dataset, "ana", "Banners", "detail")
        assert set(list_tags(there)) == set(list_tags(dataset))


FOR, AGAINST = "For greater gun control", "Against greater gun control"


def test_renamed_tags_keep_their_opposites_in_a_copy(dataset, tmp_path):
    confirm(dataset, "ana", article(dataset), protest(tags=("Guns", FOR)))
    for side in (FOR, AGAINST):
        linked = (protest(tags=("Guns", side)), events(dataset)[0].id)
        confirm(dataset, "ana", article(dataset), linked)
    for old, new in ((FOR, "Gun safety"), ("Gun safety", "Safer guns"), (AGAINST, "Gun rights")):
        rename(dataset, "ana", old, new)
    export(dataset, "jsonl", tmp_path / "copy.jsonl")
    with Dataset.open(tmp_path / "there.db", create=True) as there:
        import_file(there, tmp_path / "copy.jsonl", "cy")
        assert [event.values["tags"] for event in events(there)] == [("Guns", "Safer guns")]
        assert set(list_tags(there)) == set(list_tags(dataset))


def test_a_rename_from_a_copy_changes_no_event_that_was_there(dataset, tmp_path):
    confirm(dataset, "ana", article(dataset), protest(tags=(FOR,)))
    rename(dataset, "ana", FOR, "Gun safety")
    export(dataset, "jsonl", tmp_path / "copy.jsonl")
    with Dataset.open(tmp_path / "there.db", create=True) as there:
        confirm(there, "cy", article(there), protest(tags=(FOR,)))
        import_file(there, tmp_path / "copy.jsonl", "cy")
        assert [event.values["tags"] for event in events(there)] == [(FOR,), ("Gun safety",)]


def test_a_partial_text_is_still_partial_in_a_copy(dataset, tmp_path):
    confirm(dataset, "ana", article(dataset, partial=True))
    export(dataset, "jsonl", tmp_path / "copy.jsonl")
    with Dataset.open(tmp_path / "there.db", create=True) as there:
        import_file(there, tmp_path / "copy.jsonl", "cy")
        assert get_article(there.store, 1).partial
