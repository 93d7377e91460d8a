"""However Count Love's history is split, repeated or corrected, each event comes in once."""

import csv
import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.corrections import edit_event, merge_events
from nightdesk.core.formats.countlove import HEADER, protest_cells
from nightdesk.core.pipeline.export import export
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.records import PartialDate, Size
from nightdesk.core.store.articles import has_articles
from nightdesk.core.store.queue import waiting_ids
from tests.making import confirm, events, protest

ROUND_UP = "https://gazette.example/round-up"
GUNS, SCHOOLS = "Guns; For greater gun control", "Education; For greater funding"


def row(town="Dayton", attendees=300, date="2026-03-13", tags=SCHOOLS, source=ROUND_UP):
    return date, f"{town}, OH", attendees, tags, source


def take(dataset, rows, name="history.csv"):
    with (dataset.folder / name).open("w", newline="") as file:
        lines = ([*each[:3], "", each[3], "Yes", each[4], 1] for each in rows)
        csv.writer(file).writerows([HEADER, *lines])
    return import_file(dataset, dataset.folder / name, "ana")


def take_json(dataset, numbered, name="history.json", also_listing=()):
    """Each event is its id, its row and its articles' numbers."""
    listed = [*numbered, *also_listing]
    articles = [
        {
            "article_id": article,
            "url": f"https://gazette.example/{article}",
            "events": [{"event_id": number} for number, _, own in listed if article in own],
        }
        for article in sorted({each for _, _, own in listed for each in own})
    ]
    keys = ("event_date", "event_location", "event_attendees", "event_tags")
    rows = [dict(zip(keys, cells, strict=False), event_id=number) for number, cells, _ in numbered]
    (dataset.folder / name).write_text(json.dumps({"articles": articles, "events": rows}))
    return import_file(dataset, dataset.folder / name, "ana")


def stored(dataset):
    cells = (protest_cells(event.values) for event in events(dataset))
    return Counter((*each[:3], "; ".join(each[3])) for each in cells)


def expected(rows):
    return Counter(each[:4] for each in rows)


HISTORIES = st.lists(
    st.builds(
        row,
        town=st.sampled_from(["Dayton", "Toledo", "Akron"]),
        attendees=st.sampled_from([None, 300]),
        date=st.sampled_from(["2025-12-31", "2026-01-01", "2026-03-13"]),
        tags=st.sampled_from([GUNS, SCHOOLS]),
        source=st.sampled_from([ROUND_UP, "https://gazette.example/other", ""]),
    ),
    min_size=2,
    max_size=14,
    unique_by=lambda each: (each[:2], each[3:]),
)


@given(HISTORIES, st.data())
def test_any_split_of_a_history_gives_the_same_events(tmp_path_factory, rows, data):
    """Rows dealt to files at random; or runs of rows that overlap, in any order."""
    numbers = st.lists(st.integers(0, 3), min_size=len(rows), max_size=len(rows))
    if data.draw(st.booleans()):
        dealt = data.draw(numbers)
        parts = [[each for each, to in zip(rows, dealt, strict=True) if to == n] for n in range(4)]
    else:
        cuts = sorted(data.draw(st.sets(st.integers(1, len(rows) - 1), max_size=3)))
        ends = zip([0, *cuts], [*cuts, len(rows)], data.draw(numbers) * 2, strict=False)
        parts = [rows[max(0, start - overlap) : end] for start, end, overlap in ends]
    with Dataset.open(tmp_path_factory.mktemp("split") / "data.db", create=True) as dataset:
        dataset.store.execute("PRAGMA synchronous = OFF")
        for number, part in enumerate(filter(None, data.draw(st.permutations(parts)))):
            take(dataset, part, f"part-{number}.csv")
        assert stored(dataset) == expected(rows)
        take(dataset, rows)
        assert stored(dataset) == expected(rows)


def test_a_refused_row_goes_in_once_it_is_corrected(dataset):
    assert take(dataset, [row(), row("Toledo", "4OO")]).refused == 1
    rows = [row(), row("Toledo", 400)]
    assert "1 row joined an earlier row's source" in str(take(dataset, rows))
    assert take(dataset, rows).rows_added == 0
    assert stored(dataset) == expected(rows)


@pytest.mark.parametrize("name", ["history.csv", "mended.csv"])
@pytest.mark.parametrize("source", [ROUND_UP, ""])
@pytest.mark.parametrize(
    "change",
    [
        {"attendees": 350},
        {"town": "Toledo"},
        {"date": "2026-03-12"},
        {"tags": GUNS},
        {"source": "https://gazette.example/mended"},
    ],
)
def test_a_corrected_row_corrects_its_event(dataset, change, source, name):
    take(dataset, [row("Akron"), row(source=source)])
    before = [event.id for event in events(dataset)]
    rows = [row("Akron"), row(**{"source": source} | change)]
    assert [take(dataset, rows, name).rows_corrected for _ in range(2)] == [1, 0]
    assert stored(dataset) == expected(rows)
    assert [(event.id, event.articles) for event in events(dataset)] == [(id, 1) for id in before]


def test_a_row_is_corrected_though_the_file_has_been_added_to_and_sorted(dataset):
    others = [row(source=f"{ROUND_UP}/{number}") for number in range(12)]
    take(dataset, [*others, row()])
    rows = [row(date="2025-03-13"), row("Akron", 5, tags=GUNS), *others]
    take(dataset, rows)
    assert stored(dataset) == expected(rows)


def test_a_file_of_recounts_alone_corrects_but_another_part_of_the_history_adds(dataset):
    take(dataset, [row(), row("Akron")])
    assert take(dataset, [row(attendees=350)], "recount.csv").rows_corrected == 1
    part = [row(attendees=40), *(row(source=f"{ROUND_UP}/{number}") for number in range(12))]
    take(dataset, part, "part.csv")
    assert stored(dataset) == expected([row(attendees=350), row("Akron"), *part])


def test_what_coders_did_to_an_event_outlasts_an_amendment(dataset):
    take(dataset, [row(), row("Toledo"), row("Akron")])
    dayton, toledo, akron = events(dataset)
    edit_event(dataset, "ben", dayton, "size", Size(77))
    merge_events(dataset, "ben", akron.number, toledo.number)
    take(dataset, [row(attendees=350), row("Toledo"), row("Akron"), row("Canton")])
    assert stored(dataset) == expected([row(attendees=77), row("Toledo"), row("Canton")])


def test_a_coders_own_review_is_never_replaced(dataset):
    take(dataset, [row()])
    confirm(dataset, "ben", 1, protest(9))
    imported = take(dataset, [row(attendees=350), row("Toledo")])
    assert imported.already_reviewed == 1
    assert [event.values for event in events(dataset)] == [protest(9)]


@pytest.mark.parametrize("format", ["countlove-csv", "countlove-json"])
def test_our_own_export_brought_back_changes_nothing(dataset, format):
    take(dataset, [row(), row("Toledo")])
    edit_event(dataset, "ben", events(dataset)[0], "date", PartialDate(2026, 1, 1))
    before = events(dataset)
    export(dataset, format, dataset.folder / "out")
    imported = import_file(dataset, dataset.folder / "out", "ana")
    assert (events(dataset), imported.rows_corrected) == (before, 0)


@pytest.mark.parametrize("order", [1, -1])
def test_a_split_json_history_links_up(dataset, order):
    first, second = (1, row(), (1, 2)), (2, row("Toledo"), (2, 3))
    for number, (own, other) in enumerate([(first, second), (second, first)][::order]):
        imported = take_json(dataset, [own], f"{number}.json", also_listing=[other])
        assert "Left out: 1 article whose events are in another file" in str(imported)
    take_json(dataset, [(1, row(), (4,))], "later.json")
    articles = {event.values["place"].city: event.articles for event in events(dataset)}
    assert (articles, len(events(dataset))) == ({"Dayton": 3, "Toledo": 2}, 2)
    assert waiting_ids(dataset.store) == []


def test_json_files_that_each_number_from_one_stay_apart(dataset):
    rows = [row(), row("Toledo"), row(tags=GUNS)]
    for number, each in enumerate(rows):
        take_json(dataset, [(1, each, (number,))], f"{number}.json")
    assert stored(dataset) == expected(rows)


def test_a_corrected_json_event_takes_its_new_articles(dataset):
    take_json(dataset, [(1, row(), (1, 2))])
    take_json(dataset, [(1, row(date="2026-03-12"), (1, 2, 3))])
    assert [(e.values["date"].day, e.articles) for e in events(dataset)] == [(12, 3)]


def test_an_article_whose_event_was_refused_is_not_taken_to_report_nothing(dataset):
    assert take_json(dataset, [(1, row(attendees="#DIV/0!"), (1,))]).refused == 1
    assert not has_articles(dataset.store)
    take_json(dataset, [(1, row(), (1,))])
    assert (stored(dataset), waiting_ids(dataset.store)) == (expected([row()]), [])
