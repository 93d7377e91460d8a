from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.crawl.extraction import extract_article
from nightdesk.core.text import clean_text
from tests.core.crawl.web import paragraphs, story

MARCH = "Teachers march for pay"
TEXT = "\n\n".join(paragraphs(MARCH))


def test_a_saved_page_gives_its_own_address_and_the_story_without_its_surroundings():
    page = story(MARCH, '<link rel="canonical" href="https://gazette.example/teachers-march">')
    player = '<div class="video-js"><p>This is a modal window. Escape will close it.</p></div>'
    article = extract_article(page.replace("</h1>", f"</h1>{player}").encode())
    assert (article.title, article.text) == (MARCH, TEXT)
    assert article.url == "https://gazette.example/teachers-march"
    assert article.published == date(2026, 3, 13)


def test_a_line_break_in_the_source_does_not_end_a_paragraph():
    page = (
        story(MARCH)
        .replace("town hall, ", "<b>town</b>\nhall,\n")
        .replace("spring.", "spring.<br>")
    )
    assert extract_article(page).text == TEXT


def test_a_date_is_not_made_up_from_a_copyright_line():
    page = f"<html><body><article><p>{TEXT}</p></article><footer>© 2019</footer></body></html>"
    assert extract_article(page).published is None


def brief(text, then):
    return f"<html><body><article><h1>{MARCH}</h1><p>{text}</p>{then}</article></body></html>"


@pytest.mark.parametrize("teaser", ["", paragraphs(MARCH)[1]])
@pytest.mark.parametrize(
    "wall",
    [
        "<p>Already a subscriber? Log in to continue reading.</p>",
        '<aside class="paywall">This story is for subscribers only.</aside>',
        '<script type="application/ld+json">{"isAccessibleForFree": "False"}</script>',
    ],
)
def test_a_paywalls_teaser_never_takes_the_storys_place(teaser, wall):
    article = extract_article(brief(teaser, wall))
    assert (article.title, article.text) == (MARCH, None)


def test_a_brief_beside_a_plea_to_subscribe_is_a_whole_story():
    text = paragraphs(MARCH)[1]
    assert extract_article(brief(text, "<p>Subscribe to our newsletter.</p>")).text == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1252"])
def test_a_page_reads_the_same_in_any_encoding(encoding):
    page = story("Peña’s “march”", f'<meta charset="{encoding}">')
    assert extract_article(page.encode(encoding)) == extract_article(page)


@given(st.binary() | st.text().map(story))
def test_any_page_gives_clean_text_or_none(page):
    text = extract_article(page).text
    assert text is None or text == clean_text(text) != ""
