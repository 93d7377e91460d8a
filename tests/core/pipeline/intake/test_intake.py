import gzip
import json
import sqlite3
import zipfile
from contextlib import closing
from datetime import date
from email.message import EmailMessage
from uuid import uuid4

import pytest

from nightdesk.core.dataset.articles import add_article
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.pipeline.intake.crawler_db import read_sources, without_markdown
from nightdesk.core.records import Article, Size
from nightdesk.core.store.articles import get_articles
from nightdesk.core.store.queue import claim
from nightdesk.core.store.suggestions import suggestions_for
from tests.importing import lines, read, take, waiting
from tests.making import confirm, events, protest, story

URL = "https://gazette.example/march"
PROTEST = {"date": "2026-03-13", "city": "Columbus", "region": "OH", "attendees": 400}
LABELLED = {"url": URL, "title": "Teachers march", "text": story(), "protests": [PROTEST]}
PAGE = f"""<!DOCTYPE html><html><head><title>Teachers march</title></head><body>
<article><h1>Teachers march</h1><p>{story().replace(chr(10) * 2, "</p><p>")}</p></article>"""


def test_labels_that_nobody_vouches_for_arrive_as_suggestions(dataset):
    imported = take(dataset, "a.jsonl", lines(LABELLED))
    (article,) = waiting(dataset)
    (guessed,) = suggestions_for(dataset.store, article.id)["protests"].reports
    assert guessed.values["size"] == Size(400)
    assert (imported.suggested, events(dataset)) == (1, [])


@pytest.mark.parametrize(
    ("block", "reviewed", "signed"),
    [
        ({}, True, ("ana", "imported")),
        ({"review": {"coder": "ben", "how": "confirmed"}}, False, ("ben", "confirmed")),
    ],
)
def test_a_review_block_or_the_option_makes_them_reviews(dataset, block, reviewed, signed):
    take(dataset, "a.jsonl", lines(LABELLED | block), reviewed=reviewed)
    (review,) = reviews_of(dataset, 1).values()
    assert (review.coder, review.how, waiting(dataset)) == (*signed, [])
    assert events(dataset)[0].values["place"].latitude == pytest.approx(39.96, abs=0.01)


def test_an_import_is_safe_to_repeat(dataset):
    content = lines(LABELLED, LABELLED | {"url": f"{URL}?utm_source=mail"}, {"text": "Fiction."})
    first, second = (take(dataset, "a.jsonl", content, reviewed=True) for _ in range(2))
    assert (first.new, first.known, second.new, second.known) == (2, 1, 0, 3)
    assert len(events(dataset)) == 1


def test_an_import_never_supersedes_a_standing_review(dataset):
    take(dataset, "a.jsonl", lines(LABELLED))
    confirm(dataset, "ben", 1, protest(700))
    imported = take(dataset, "a.jsonl", lines(LABELLED), reviewed=True)
    assert [event.values["size"] for event in events(dataset)] == [Size(700)]
    assert "1 had a review already" in str(imported)


@pytest.mark.parametrize("desk_is_open", [False, True])
def test_a_row_that_the_database_refuses_is_named_and_the_rest_go_in(dataset, desk_is_open):
    ids = [str(uuid4()) for _ in range(25)]
    if desk_is_open:
        claim(dataset.store, "ben", None, [], seconds=60)
    good = [{"text": f"Fiction {n}.", "protests": [{"event_id": ids[n]}]} for n in range(25)]
    clash = {"text": "Fiction.", "attacks": [{"event_id": ids[1]}]}
    imported = take(dataset, "a.jsonl", lines(*good[:3], {}, clash, *good[3:]), reviewed=True)
    assert [each.where for each in imported.refusals] == ["line 4", "the labels of line 5"]
    assert (len(events(dataset)), imported.reviewed, imported.failed) == (25, 25, False)


def test_what_came_before_a_break_in_the_file_goes_in(dataset):
    imported = take(dataset, "a.json", json.dumps([LABELLED, LABELLED])[:-50])
    assert (imported.new, imported.failed) == (1, True)
    assert "record 2" in imported.broke_off


def test_a_table_of_articles_keeps_its_other_columns(dataset):
    table = 'Link;Headline;Body;Date;Beat\nwww.gazette.example/1;March;"One.\nTwo.";14.03.2026;city'
    take(dataset, "a.csv", table)
    (article,) = waiting(dataset)
    assert (article.url, article.text) == ("https://www.gazette.example/1", "One.\n\nTwo.")
    assert (article.published, article.extras) == (date(2026, 3, 14), {"Beat": "city"})


def test_a_list_of_urls_waits_for_its_text_which_a_later_file_can_give(dataset):
    imported = take(dataset, "a.txt", f"# tonight\n{URL}\n\n- {URL}2 Nurses picket\nsee above\n")
    assert [(a.url, a.title, a.text) for a in waiting(dataset)] == [
        (URL, "", None),
        (f"{URL}2", "Nurses picket", None),
    ]
    assert [each.where for each in imported.refusals] == ["line 5"]
    assert take(dataset, "a.jsonl", lines(LABELLED)).filled == 1


def test_an_event_sheet_gives_the_urls_that_it_cites_and_nothing_of_the_events(dataset):
    sheet = f"""Events in March
date,title,Source 1,source_2,SOURCE3
2026-03-13,Rally,{URL},"{URL}2; {URL}3 (video)",NA
2026-03-14,Vigil,{URL},by telephone,"""
    imported = take(dataset, "a.csv", sheet)
    assert [(a.url, a.title, a.published) for a in waiting(dataset)] == [
        (f"{URL}{end}", "", None) for end in ("", "2", "3")
    ]
    assert [each.where for each in imported.refusals] == ["line 4, source 2"]


def test_a_news_services_stub_and_an_abstract_are_partial_texts(dataset):
    stub = {"url": URL, "source": {"name": "Gazette"}, "content": "Fiction and m… [+870 chars]"}
    seen = {"url": f"{URL}2", "seendate": "20260314T193000Z", "Abstract": "In short."}
    articles = read(dataset, "a.json", json.dumps({"articles": [stub, seen]}))
    assert [(a.text, a.partial, a.outlet, a.published) for a in articles] == [
        ("Fiction and m…", True, "Gazette", None),
        ("In short.", True, None, date(2026, 3, 14)),
    ]


def test_markup_goes_and_spans_stay_on_their_words(dataset):
    text = "<p>This is fiction.</p>\r\n\r\n<p>About <b>400</b> came.</p>"
    report = PROTEST | {"spans": {"size": [text.index("400"), text.index("</b>")]}}
    record = {"title": "Q&amp;A", "text": text, "protests": [report]}
    take(dataset, "a.jsonl", lines(record), reviewed=True)
    (article,) = get_articles(dataset.store, [1])
    span = reviews_of(dataset, 1)["protests"].reports[0].spans["size"]
    assert (article.title, article.text) == ("Q&A", "This is fiction.\n\nAbout 400 came.")
    assert article.text[span.start : span.end] == "400"


def test_a_text_that_is_stored_with_its_markup_is_not_doubled(dataset):
    add_article(dataset, Article(text="<p>This is fiction.</p>"))
    assert take(dataset, "a.jsonl", lines({"text": "<p>This is fiction.</p>"})).new == 0


def test_a_text_whose_markup_nests_too_deeply_is_named(dataset):
    imported = take(dataset, "a.jsonl", lines({"text": "<div>" * 2_001 + "</div>"}, LABELLED))
    assert imported.new == 1
    assert "line 1: its HTML is over the limit of 2,000 levels" in str(imported.refusals[0])


def test_a_guessed_code_page_is_named_and_can_be_overridden(dataset):
    table = "url,title\n{},Марш учителей"
    assert "read as cp1251" in str(take(dataset, "a.csv", table.format(URL).encode("cp1251")))
    imported = take(dataset, "b.csv", table.format(f"{URL}2").encode("koi8-r"), encoding="koi8-r")
    assert ([a.title for a in waiting(dataset)], imported.notes) == (["Марш учителей"] * 2, ())


def test_plain_text_is_one_article(dataset):
    take(dataset, "a.txt.gz", gzip.compress(f"Teachers march\n\n{story()}".encode()))
    take(dataset, "Nurses picket.txt", story(20))
    assert [(a.title, a.text) for a in waiting(dataset)] == [
        ("Teachers march", story()),
        ("Nurses picket", story(20)),
    ]


def test_a_text_file_may_begin_with_its_url_and_a_url_may_hold_commas(dataset):
    take(dataset, "a.txt", f"{URL}\nTeachers march\n\nThey marched.")
    take(dataset, "b.txt", f"{URL}/a,1\n{URL}/b,2")
    assert [(a.url, a.text) for a in waiting(dataset)] == [
        (URL, "They marched."),
        (f"{URL}/a,1", None),
        (f"{URL}/b,2", None),
    ]


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [("a.csv", "text\n", "{}\n"), ("a.jsonl", "\n", '{{"text": "{}"}}\n')],
)
def test_a_row_with_a_damaged_byte_is_named_and_the_rest_go_in(dataset, name, header, row):
    content = header + row.format("“Caf!”") + row.format("“Café”")
    imported = take(dataset, name, content.encode().replace(b"!", b"\xc3"), encoding="utf-8")
    assert [each.where for each in imported.refusals] == ["line 2"]
    assert [article.text for article in waiting(dataset)] == ["“Café”"]


def test_a_saved_page_gives_its_story_and_where_it_was_saved_from(dataset):
    take(dataset, "a.html", f"<!-- saved from url=(0029){URL} -->\n{PAGE}")
    single_file = EmailMessage()
    single_file.add_related(PAGE, "html", headers=[f"Content-Location: {URL}2"])
    take(dataset, "a.mhtml", single_file.as_bytes())
    assert [(a.url, a.title, a.text) for a in waiting(dataset)] == [
        (url, "Teachers march", story()) for url in (URL, f"{URL}2")
    ]


def test_a_gdelt_export_is_filtered_by_cameo_code(dataset):
    urls = {"141": URL, "14": f"{URL}/visit", "1823": f"{URL}/harm", "190": "http://127.0.0.1/a"}
    rows = [
        "\t".join(["1", "20260314", *[""] * 24, code, *[""] * 30, url])
        for code, url in urls.items()
    ]
    path = dataset.folder / "20260314.export.CSV.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(path.stem, "\n".join(rows))
    assert import_file(dataset, path, "ana", codes=["14"]).new == 1
    assert import_file(dataset, path, "ana").refused == 1
    assert [article.url for article in waiting(dataset)] == [URL, f"{URL}/harm"]


def test_the_crawlers_database_is_read_and_left_untouched(dataset):
    path = dataset.folder / "crawler.db"
    with closing(sqlite3.connect(path)) as crawler:
        crawler.executescript(
            f"""CREATE TABLE Sources (ID, Source, Location, Enabled);
            CREATE TABLE CrawlerQueue (ID, Date, Name, Location, SourceID, Source);
            CREATE TABLE CrawlerContent (QueueID integer primary key, Text);
            INSERT INTO Sources VALUES (1, 'https://gazette.example', 'Riverton, OH', 1);
            INSERT INTO CrawlerQueue VALUES (1, '2026-03-14', 'March', NULL, 1, '{URL}'),
                (2, '2026-03-14', 'Paywalled', 'Dayton, OH', 1, '{URL}2'),
                (3, 'soon', 'Bad', NULL, 1, '{URL}3');
            INSERT INTO CrawlerContent VALUES (1, 'They **marched**.'), (2, NULL);"""
        )
    before = path.read_bytes()
    imported = import_file(dataset, path, "ana")
    assert [(a.text, a.town, a.crawled, a.published) for a in waiting(dataset)] == [
        ("They marched.", "Riverton, OH", date(2026, 3, 14), None),
        (None, "Dayton, OH", date(2026, 3, 14), None),
    ]
    assert imported.refusals[0].where == "CrawlerQueue row 3"
    assert list(read_sources(path)) == [("https://gazette.example", "Riverton, OH")]
    assert path.read_bytes() == before


def test_markdown_goes_and_prose_stays():
    marked = "## Rally\n\n![a](b.png)[The _Gazette_](https://a.example/x_(y)) said\\."
    assert without_markdown(marked) == "Rally\n\nThe Gazette said."
    prose = "#MeToo, @a_b_c, f*** and s*** [sic] (twice): 5 * 3 * 2"
    assert without_markdown(prose) == prose


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "is empty"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "Save it as xlsx or CSV"),
        ("a.xlsx", b"PK\x03\x04 and no more", "cut short or damaged"),
        ("a.jsonl.gz", gzip.compress(lines(LABELLED).encode())[:-20], "cut short or damaged"),
        ("a.csv", f"{URL},2026-03-14\n{URL}2,2026-03-15", "no header row"),
        ("a.csv", f"event_id,event_number,date,url\ne,1,2026-03-13,{URL}", "table of events"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_read_says_why(dataset, name, content, cause):
    with pytest.raises(NightdeskError, match=cause):
        take(dataset, name, content)


def test_the_database_is_never_imported_into_itself(dataset):
    (dataset.folder / "link.db").hardlink_to(dataset.store.path)
    with pytest.raises(NightdeskError, match="the database itself"):
        import_file(dataset, dataset.folder / "link.db", "ana")


def test_an_outlets_front_page_is_not_taken_for_each_storys_address(dataset, tmp_path):
    records = [{"title": title, "source": "https://gazette.example/"} for title in ("A", "B")]
    (tmp_path / "titles.json").write_text(json.dumps(records))
    assert import_file(dataset, tmp_path / "titles.json", "ana").new == 2
