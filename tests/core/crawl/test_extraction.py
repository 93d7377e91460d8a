import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.crawl.extraction import extract_article
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.records import Article
from nightdesk.core.text import clean_text
from tests.core.crawl.web import page, paragraphs, story

MARCH = "Teachers march for pay"
TEXT = "\n\n".join(paragraphs(MARCH))


def test_a_saved_page_gives_its_own_address_and_the_story_without_its_surroundings():
    html = story(MARCH, '<link rel="canonical" href="https://gazette.example/teachers-march">')
    player = '<div class="video-js"><p>This is a modal window. Escape will close it.</p></div>'
    article = extract_article(html.replace("</h1>", f"</h1>{player}").encode())
    assert (article.title, article.text) == (MARCH, TEXT)
    assert article.url == "https://gazette.example/teachers-march"
    assert article.published == date(2026, 3, 13)


def test_a_line_break_in_the_source_does_not_end_a_paragraph():
    html = (
        story(MARCH)
        .replace("town hall, ", "<b>town</b>\nhall,\n")
        .replace("spring.", "spring.<br>")
    )
    assert extract_article(html).text == TEXT


LEAD, SECOND, LAST = paragraphs(MARCH)
P1, P2, P3 = (f"<p>{each}</p>" for each in paragraphs(MARCH))
OTHER = "<p>A bakery on Elm Street won the county's prize for its plum pie, the judges said.</p>"


@pytest.mark.parametrize(
    "body",
    [
        f'<div class="teaser">{P1}</div><div class="rest">{P2}{P3}</div>',
        f'<header><p class="standfirst">{LEAD}</p></header><div class="post-body">{P2}{P3}</div>',
        f'<div class="summary">{LEAD}</div><div itemprop="articleBody">{P2}{P3}</div>',
        f'<div class="post-body">{P1}{P2}</div><div class="ad">Advertisement</div>'
        f'<div class="post-body">{P3}</div>',
        f'<div class="post-body">{P1}{P2}</div><div class="ad"></div><div class="more">{P3}</div>',
        f'<div class="post-body">{P1}{P2}</div><div class="ad"></div>{P3}',
        f'<section><div class="post-body">{P1}</div></section><aside>{OTHER}</aside>'
        f'<section><div class="post-body">{P2}{P3}</div></section>',
        f'<div>{LEAD}<br><br>{SECOND}<div class="ad"><script>ad()</script></div>{LAST}</div>',
        f"<div>{LEAD}<figure><img src=a></figure>{SECOND}<iframe src=b></iframe>{LAST}</div>",
        f"{P1}<p>Story continues below advertisement</p>{P2}{P3}",
        f'{P1}<p>Related: <a href="/pie">Plum pie wins the prize</a></p>{P2}{P3}',
        P1.replace("Friday", "<time>Friday</time>") + P2 + P3,
        P1 + P2.replace("700", '<span class="share-quote">700</span>') + P3,
        P1 + P2 + P3.replace("mayor", "<label>mayor</label>"),
        P1 + P2 + P3.replace("mayor", "<button class=explain>mayor</button>"),
        P1 + P2 + P3.replace("mayor", "<x-term>mayor</x-term>"),
        f'{P1}{P2}{P3}<div class="related">{OTHER}</div><div id="comments">{OTHER}</div>',
        f"<figure><figcaption>{OTHER}</figcaption></figure>{P1}{P2}{P3}",
        f"{P1}<aside><blockquote>{SECOND}</blockquote></aside>{P2}{P3}",
        f'<div hidden id="S:1">{P1}{P2}{P3}</div>',
    ],
)
def test_the_text_is_the_whole_story_and_nothing_else(body):
    article = extract_article(page(MARCH, body))
    assert (article.text, article.partial) == (TEXT, False)


PURPOSES = "".join(
    f"<p>Purpose {n}: our partners keep cookies on your device, and match them with others.</p>"
    for n in range(12)
)


@pytest.mark.parametrize(
    "around",
    [
        f'<div role="dialog">{PURPOSES}</div>{{}}',
        f'{{}}<section class="discussion">{PURPOSES}</section>',
        '<h1><a href="/">The Gazette</a></h1>{}',
    ],
)
def test_a_brief_is_not_outweighed_by_what_surrounds_it(around):
    article = extract_article(page(MARCH, P1, around=around))
    assert (article.title, article.text) == (MARCH, LEAD)


NOT_FREE = '<script type="application/ld+json">{"isAccessibleForFree": "False"}</script>'


@pytest.mark.parametrize(
    "wall",
    [
        "<p>Already a subscriber? Log in to continue reading.</p>",
        '<aside class="paywall">This story is for subscribers only.</aside>',
        "<div>Cet article est réservé aux abonnés.</div>",
        '<div class="paywall"><p>Tilaa ja lue koko juttu</p></div>',
        NOT_FREE,
    ],
)
def test_a_paywalls_teaser_is_partial(wall):
    article = extract_article(page(MARCH, P1 + P2 + wall))
    assert (article.text, article.partial) == (f"{LEAD}\n\n{SECOND}", True)
    assert extract_article(page(MARCH, wall)).text is None


def described(**marks):
    return f'<script type="application/ld+json">{json.dumps(marks)}</script>'


@pytest.mark.parametrize(
    "rest",
    [
        f'<div class="subscriber-only" style="display: none">{P2}{P3}</div>',
        f"<div hidden>{P2}{P3}</div>{NOT_FREE}",
        f'<div class="premium hidden">{P2}{P3}</div>',
        f'<style>.locked {{display:none}}</style><div class="locked">{P2}{P3}</div>',
        f'<section subscriptions-section="content">{P2}{P3}</section>{NOT_FREE}',
        f'<div class="paywall" aria-hidden="true">{P2}{P3}</div>',
        f"<template>{P2}{P3}</template><noscript>{P2}{P3}</noscript>{NOT_FREE}",
        described(articleBody=TEXT, isAccessibleForFree=False),
        f'<div class="rest">{P2}{P3}</div>'
        + described(hasPart={"isAccessibleForFree": False, "cssSelector": ".rest"}),
    ],
)
def test_what_a_page_keeps_for_subscribers_stays_unread(rest):
    article = extract_article(page(MARCH, P1 + rest))
    assert (article.text, article.partial) == (LEAD, True)


def test_a_brief_beside_a_plea_to_subscribe_is_a_whole_story():
    article = extract_article(page(MARCH, P2 + "<p>Subscribe to our newsletter.</p>"))
    assert (article.text, article.partial) == (SECOND, False)


def test_a_saved_first_page_of_several_is_partial():
    saved = page(MARCH, P1 + P2 + '<a href="?page=2">Next</a>')
    assert extract_article(saved, Article(url="https://gazette.example/a")).partial


def test_a_saved_wall_is_refused_and_a_known_story_keeps_its_title(dataset, tmp_path):
    wall = page("Your choices", "<p>We use cookies to tailor adverts. Accept them to go on.</p>")
    (tmp_path / "saved.html").write_text(wall)
    imported = import_file(dataset, tmp_path / "saved.html", "ana")
    assert imported.new == 0 and "a consent page" in imported.refusals[0].reason
    assert extract_article(wall, Article(MARCH)) == Article(MARCH)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1252", "gb18030"])
def test_a_page_reads_the_same_in_any_encoding(encoding):
    html = story("Peña’s “march”", f'<meta charset="{encoding}">')
    assert extract_article(html.encode(encoding)) == extract_article(html)


@given(st.binary() | st.text().map(story))
def test_any_page_gives_clean_text_or_none(html):
    text = extract_article(html).text
    assert text is None or text == clean_text(text) != ""
