from base64 import urlsafe_b64encode
from contextlib import suppress
from datetime import date
from html import escape
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.crawl.fetching import FetchError, Response
from nightdesk.core.crawl.links import unwrapped, wanted_links, was_turned_away
from nightdesk.core.crawl.listings import read_listing
from nightdesk.core.store.crawling import Link
from nightdesk.core.urls import title_from
from tests.core.crawl.web import feed

SITE = "https://rally-times.example"
CODEBOOKS = load_codebooks()
STORY = Link(f"{SITE}/a?id=1&p=2", "Peña’s “march” & more", date(2026, 3, 13))
TITLE, HREF = escape(STORY.title), escape(STORY.url)


def listed(content):
    body = content.encode() if isinstance(content, str) else content
    return read_listing(Response(f"{SITE}/local/", 200, body), date(2026, 3, 14))


def wanted(*links, codebooks=("protests", "attacks")):
    return list(wanted_links(links, [CODEBOOKS[name] for name in codebooks]).values())


def rss(title=TITLE, href=HREF, encoding="utf-8"):
    return f"""<?xml version="1.0" encoding="{encoding}"?><!-- <html> --><rss version="2.0">
        <channel><item><title>{title}</title><link>{href}</link>
        <pubDate>Fri, 13 Mar 2026 22:30:00 -0500</pubDate></item></channel></rss>""".encode(
        encoding
    )


@pytest.mark.parametrize(
    "content",
    [
        rss(),
        b"\n\n" + rss(encoding="windows-1252"),
        rss(encoding="utf-16"),
        rss("<![CDATA[Peña&#8217;s <b>“march”</b> &amp; more]]>"),
        rss("Peña&rsquo;s “march” & more", STORY.url),
        f"""<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>{TITLE}</title>
            <link rel="replies" href="/talk"/><link href="/a?id=1&amp;p=2"/>
            <published>2026-03-13T22:30:00-05:00</published>
            <updated>2026-03-20T00:00:00Z</updated></entry></feed>""",
        f"""<urlset xmlns="urn:map" xmlns:news="urn:news"><url><loc> {HREF} </loc><news:news>
            <news:publication_date>2026-03-13T22:30-05:00</news:publication_date>
            <news:title>{TITLE}</news:title></news:news></url></urlset>""",
    ],
)
def test_every_kind_of_feed_gives_the_link_the_title_and_the_local_day(content):
    assert [replace(link, changed=None) for link in listed(content).links] == [STORY]


def test_a_plain_sitemap_leaves_out_the_archive():
    entry = "<url><loc>/{0}</loc><lastmod>{0}</lastmod></url>".format
    sitemap = f"<urlset>{entry('2019-01-01')}{entry('2026-03-12')}</urlset>"
    assert listed(sitemap).links == (Link(f"{SITE}/2026-03-12", changed="2026-03-12"),)


def test_a_sitemap_may_be_plain_text():
    urls = [f"{SITE}/2019/01/01/old-rally", f"{SITE}/2026/03/12/rally", f"{SITE}/march"]
    text = "\ufeff\r\n" + "\r\n\r\n".join(urls)
    assert [link.url for link in listed(text).links] == urls[1:]


@pytest.mark.parametrize(
    ("names", "read"),
    [
        (
            "wp-sitemap-posts-post-1 wp-sitemap-posts-post-9 wp-sitemap-posts-post-10 "
            "wp-sitemap-posts-page-1 wp-sitemap-taxonomies-category-1 "
            "wp-sitemap-taxonomies-post_tag-12 wp-sitemap-users-1",
            "wp-sitemap-posts-post-10 wp-sitemap-posts-post-9",
        ),
        (
            "post-sitemap post-sitemap2 page-sitemap post_tag-sitemap author-sitemap news-sitemap",
            "news-sitemap post-sitemap2 post-sitemap",
        ),
        (
            "map-2025-9 map-2025-10 map-2025-11 map-2025-12 map-2026-1 map-2026-2",
            "map-2026-2 map-2026-1 map-2025-12 map-2025-11 map-2025-10",
        ),
        ("category-local", "category-local"),
    ],
)
def test_an_index_without_dates_leads_to_the_newest_posts(names, read):
    entries = "".join(f"<sitemap><loc>/{name}.xml</loc></sitemap>" for name in names.split())
    found = listed(f"<sitemapindex>{entries}</sitemapindex>").sitemaps
    assert found == tuple(f"{SITE}/{name}.xml" for name in read.split())


@pytest.mark.parametrize(
    ("markup", "day"),
    [
        ("<pubDate>Fri, 13 Mar 2026</pubDate>", date(2026, 3, 13)),
        ("<pubDate>Sat, 14 Mar 2099 12:00:00 GMT</pubDate>", None),
        ("<pubDate>Thu, 01 Jan 1970 00:00:00 GMT</pubDate>", None),
        ("<atom:updated>2026-03-13T12:00:00Z</atom:updated>", None),
    ],
)
def test_a_feeds_date_needs_no_time_but_must_be_a_possible_day_of_publication(markup, day):
    assert listed(feed({"/a": ("Rally", markup)})).links[0].published == day


def test_a_wrapped_link_is_read_without_a_visit_to_its_wrapper():
    story = f"{SITE}/a+b?id=1&p=2"
    packed = urlsafe_b64encode(b'\x08\x13"%c%s\xd2\x01\x00' % (len(story), story.encode()))
    for wrapper in (
        f"https://alerts.example/url?sa=t&url={quote(story, safe='+')}&usg=1",
        f"https://mail.example/l.php?u={quote(f'https://a.example/?url={quote(story)}')}",
        f"https://reader.example/rss/articles/{packed.decode().rstrip('=')}?oc=5",
    ):
        assert unwrapped(wrapper) == story
    for other in (f"{SITE}/rally?url=https://a.example/", f"{SITE}/url?url=file:///https"):
        assert unwrapped(other) == other


def test_a_front_page_gives_web_links_with_their_headlines():
    page = """<html><head><base href="/news/"></head><body>
        <a href="a"><span>2h ago</span><h3>Nurses <em>rally</em></h3><p>A teaser.</p></a>
        <a href="../b"><img alt="A march"></a> <a href="mailto:x@y.example">Protest to us</a>
        <a href="javascript:go()">Rally</a> <a href="http://[">Rally</a> <a>Rally</a></html>"""
    assert listed(page).links == (
        Link(f"{SITE}/news/a", "Nurses rally"),
        Link(f"{SITE}/b", "A march"),
    )


@given(st.sampled_from(["", "<rss>", "<urlset>", "<sitemapindex>", "<html><a href="]), st.binary())
def test_any_bytes_give_links_or_a_reason(start, rest):
    with suppress(FetchError):
        assert all(link.url.startswith("http") for link in listed(start.encode() + rest).links)


@pytest.mark.parametrize(
    ("path", "words", "is_wanted"),
    [
        ("/a", "Hundreds rallied downtown", True),
        ("/news/students-protest-fees", "Read more", True),
        ("/?p=12", "Demonstrators fill the square", True),
        ("/a", "Journalist arrested at the border", True),
        ("/a", "Driver arrested after a chase", False),
        ("/weather", "Weather", False),
        ("/", "Rally Times", False),
        ("/2026/03/", "March 2026", False),
        ("/2026/march/14/pie-contest", "Pie contest", False),
        ("/tag/protests/", "Protests", False),
        ("/photos/march.jpg", "The march", False),
    ],
)
def test_a_link_is_followed_for_a_keyword_in_its_words_or_path(path, words, is_wanted):
    assert bool(wanted(Link(SITE + path, words))) == is_wanted


def test_share_buttons_and_codebooks_that_are_off_bring_nothing():
    assert not wanted(Link("https://www.facebook.com/sharer?u=x", "Share this rally"))
    assert not wanted(Link(f"{SITE}/a", "Journalist arrested"), codebooks=["protests"])


def test_a_story_linked_three_ways_keeps_its_headline():
    url = f"{SITE}/teachers-march"
    ways = Link(url), Link(url, "Teachers walk out over pay"), Link(f"{url}#talk", "3 comments")
    assert wanted(*ways) == [ways[1]]


@pytest.mark.parametrize(
    ("reached", "turned_away"),
    [
        ("/news/teachers-march/", False),
        ("/2026/subscribers-protest-price-rise", False),
        ("/?p=12", False),
        ("/", True),
        ("/subscribe/offers", True),
        ("/gate?next=https%3A%2F%2Frally-times.example%2Fnews%2Fteachers-march", True),
    ],
)
def test_a_redirect_to_a_gate_is_not_the_story(reached, turned_away):
    assert was_turned_away(f"{SITE}/news/teachers-march", SITE + reached) == turned_away


def test_an_address_stands_in_for_a_missing_title():
    assert title_from(f"{SITE}/2026/teachers-march_for-pay.html") == "Teachers march for pay"
