from datetime import date

import pytest

from nightdesk.core.codebook.dates import iso
from nightdesk.core.suggest.mentions.dates import find_dates


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("They marched on Friday.", ["2026-03-13"]),
        ("They will march on Friday.", ["2026-03-20"]),
        ("They marched Saturday, as they did last Saturday.", ["2026-03-14", "2026-03-07"]),
        ("She said Monday that they plan to march Tuesday.", ["2026-03-09", "2026-03-17"]),
        ("It began last night and ends tomorrow.", ["2026-03-13", "2026-03-15"]),
        ("He was held on Dec. 30.", ["2025-12-30"]),
        ("They marched on Tues. and again on Thurs.", ["2026-03-10", "2026-03-12"]),
        ("She was held on 04.03.2021.", ["2021-03-04"]),
        ("The vote is on April 2.", ["2026-04-02"]),
        ("She vanished on Monday, 5 June 2017.", ["2017-06-05"]),
        ("He was jailed in May last year and freed in January.", ["2025-05", "2026-01"]),
        ("It opened in 2017 and closed two years ago.", ["2017", "2024"]),
        ("He was shot on March 2. Two days later, they marched.", ["2026-03-02", "2026-03-04"]),
        ("They met on Monday and struck the next day.", ["2026-03-09", "2026-03-10"]),
        ("They struck the next day.", []),
        ("Theresa May spoke of March for Life to USA Today.", []),
        ("It cost $2000 and drew 2000 people.", []),
        ("The form says February 31.", []),
    ],
)
def test_a_date_is_counted_from_publication_in_the_direction_of_its_tense(read, text, expected):
    assert [iso(mention.date) for mention in find_dates(read(text))] == expected


def test_a_mention_points_at_its_words_in_the_title_or_the_text(read):
    reading = read("It rained.\n\nThey met on March 3.", title="Rally set for Sunday")
    in_title, in_text = find_dates(reading)
    assert (in_title.sentence, in_title.ahead) == (-1, True)
    assert reading.article.title[in_title.span.start : in_title.span.end] == "Sunday"
    assert reading.text[in_text.span.start : in_text.span.end] == "March 3"


def test_with_no_publication_date_a_weekday_is_counted_from_the_crawl(read):
    text = "They marched on Friday, as on May 1, 2020."
    found = find_dates(read(text, published=None, crawled=date(2026, 3, 21)))
    assert [iso(mention.date) for mention in found] == ["2026-03-20", "2020-05-01"]


def test_a_weekday_with_nothing_to_count_from_is_left_out(read):
    assert find_dates(read("They marched on Friday.", published=None)) == []
