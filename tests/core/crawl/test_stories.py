"""Walls, further pages, stories that change, and links that only lead on."""

from datetime import date, timedelta
from urllib.parse import quote

import pytest

from nightdesk.core.crawl.crawler import crawl
from nightdesk.core.crawl.sources import source_health
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.records import Article
from nightdesk.core.similarity.exact_copies import wording_hash
from nightdesk.core.store.crawling import failed_links
from tests.core.crawl.web import Reply, feed, follow, page, paragraphs, redirect, story, waiting

MARCH, RALLY = "Teachers march for pay", "Nurses rally at the hospital"
TEXT = "\n\n".join(paragraphs(MARCH))
BODY = "".join(f"<p>{each}</p>" for each in paragraphs(MARCH))
MORE = "Later, some 90 pupils held a protest of their own outside the depot, a teacher said."


def night(number):
    return date.today() + timedelta(days=number)


def stored(dataset):
    return [(article.title, article.text) for article in waiting(dataset)]


@pytest.mark.parametrize(
    ("title", "text", "kind"),
    [
        ("Your privacy", "We and our 90 partners keep data on your device.", "a consent page"),
        ("Gazette", "Checking your browser, which takes a moment.", "a bot check"),
        ("Sorry", "The Gazette is unavailable in your region.", "a region block"),
        ("Oops", "That page does not exist.", "a “not found” page"),
        ("Hetkinen", "Tarkistamme yhteytesi ennen kuin voit jatkaa.", "unrelated to its link"),
    ],
)
def test_a_wall_leaves_the_story_waiting_by_title_until_it_is_lifted(
    dataset, site, title, text, kind
):
    paper = site({"/": feed({"/a": MARCH}), "/a": [page(title, f"<p>{text}</p>"), story(MARCH)]})
    follow(dataset, paper.url)
    crawl(dataset)
    assert stored(dataset) == [(MARCH, None)]
    [health] = source_health(dataset)
    assert health.state == "walled" and kind in health.detail
    crawl(dataset)
    assert stored(dataset) == [(MARCH, TEXT)]
    assert source_health(dataset)[0].state == "ok"


def test_one_page_for_two_stories_is_a_wall_even_on_different_nights(dataset, site):
    def wall(title, serial):
        text = f"<p>Tarkistamme yhteytesi ennen kuin voit jatkaa. Tunnus: {serial}</p>"
        return page(title, text, '<meta name="date" content="2020-02-02">')

    dated = (MARCH, "<pubDate>13 Mar 2026</pubDate>")
    paper = site({"/": [feed({"/a": dated}), feed({"/b": RALLY})]})
    paper.pages |= {"/a": wall(MARCH, "8f3a1c99"), "/b": wall(RALLY, "77b0e2d4")}
    follow(dataset, paper.url)
    for number in range(3):
        crawl(dataset, today=night(number))
    assert stored(dataset) == [(MARCH, None), (RALLY, None)]
    assert [article.published for article in waiting(dataset)] == [date(2026, 3, 13), None]
    assert source_health(dataset)[0].detail.startswith("2 stories are behind a wall")
    paper.pages |= {"/a": story(MARCH), "/b": story(RALLY)}
    assert crawl(dataset, today=night(3)).totals.filled == 2
    assert stored(dataset)[0] == (MARCH, TEXT)


def test_briefs_odd_titles_and_one_story_at_two_addresses_are_no_walls(dataset, site):
    paper = site({"/": feed({"/a": MARCH, "/b": RALLY, "/c": "Protest: what we know"})})
    paper.pages["/a"] = page("In brief", "<p>Teachers marched at noon.</p>")
    paper.pages["/b"] = paper.pages["/c"] = page(RALLY, "<p>Ward staff are tired, they said.</p>")
    follow(dataset, paper.url)
    crawl(dataset)
    assert [bool(text) for _, text in stored(dataset)] == [True] * 3


def test_a_teaser_is_kept_as_partial_until_the_story_comes(dataset, site):
    teaser = page(MARCH, f"<p>{paragraphs(MARCH)[0]}</p><p>Subscribe to keep reading.</p>")
    paper = site({"/": feed({"/a": MARCH}), "/a": [teaser, story(MARCH)]})
    follow(dataset, paper.url)
    crawl(dataset)
    assert [(a.text, a.partial) for a in waiting(dataset)] == [(paragraphs(MARCH)[0], True)]
    assert crawl(dataset).summary() == "0 new articles from 1 source; 1 earlier article updated."
    assert [(a.text, a.partial) for a in waiting(dataset)] == [(TEXT, False)]


def test_an_imported_wall_is_no_copy_and_the_crawl_mends_it(dataset, site):
    paper = site({"/": feed({"/a": MARCH}), "/a": story(MARCH)})
    wall = Article("Your choices", "We use cookies to count our readers. " * 20, f"{paper.url}/a")
    assert wording_hash(wall) is None
    add_article(dataset, wall)
    follow(dataset, paper.url)
    crawl(dataset)
    assert stored(dataset) == [(MARCH, TEXT)]


def test_an_imported_stub_is_fetched(dataset, site):
    paper = site({"/a": story(MARCH)})
    add_article(dataset, Article(MARCH, TEXT[:60], f"{paper.url}/a", partial=True))
    crawl(dataset)
    assert stored(dataset) == [(MARCH, TEXT)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("/a", "/a?page=2"),
        ("/a?id=7&page=1", "/a?id=7&page=2"),
        ("/a/", "/a/2/"),
        ("/a", "/a/page/2"),
        ("/a.html", "/a_2.html"),
    ],
)
def test_a_story_has_its_further_pages(dataset, site, first, second):
    paper = site({"/": feed({first: MARCH}), second: page(MARCH, f"<p>{MORE}</p>")})
    paper.pages[first] = page(MARCH, f'{BODY}<a rel="next" href="{second}">Next</a>')
    follow(dataset, paper.url)
    crawl(dataset)
    assert stored(dataset) == [(MARCH, f"{TEXT}\n\n{MORE}")]


def test_the_next_story_is_not_a_further_page(dataset, site):
    paper = site({"/": feed({"/story/1": MARCH}), "/story/2": story(RALLY)})
    paper.pages["/story/1"] = story(MARCH, '<link rel="next" href="/story/2">')
    follow(dataset, paper.url)
    crawl(dataset)
    assert stored(dataset) == [(MARCH, TEXT)] and "/story/2" not in paper.paths


def test_a_further_page_obeys_robots_txt_and_the_story_is_partial_without_it(dataset, site):
    paper = site({"/": feed({"/a": MARCH}), "/robots.txt": "User-agent: *\nDisallow: /*page="})
    paper.pages["/a"] = story(MARCH, '<link rel="next" href="?page=2">')
    follow(dataset, paper.url)
    crawl(dataset)
    assert [(a.text, a.partial) for a in waiting(dataset)] == [(TEXT, True)]
    assert paper.paths == ["/robots.txt", "/", "/a"]


def test_a_story_of_endless_pages_is_cut_off(dataset, site):
    def numbered(request):
        n = int(request.path.partition("=")[2] or 1)
        return page(MARCH, f'<p>{n}. {MORE}</p><a href="?page={n + 1}">Next</a>')

    follow(dataset, site({"/": feed({"/a": MARCH}), "/a": numbered}).url)
    crawl(dataset)
    assert [(a.text.count(MORE), a.partial) for a in waiting(dataset)] == [(20, True)]


def test_a_live_blog_is_followed_until_it_has_been_still_for_two_days(dataset, site):
    title = f"Live: {MARCH}"
    paper = site({"/": feed({"/a": title})})
    paper.pages["/a"] = [page(title, BODY), page(title, f"<p>{MORE}</p>{BODY}")]
    follow(dataset, paper.url)
    for number in range(7):
        crawl(dataset, today=night(number))
    assert stored(dataset) == [(title, f"{MORE}\n\n{TEXT}")]
    assert paper.paths.count("/a") == 4


def test_a_story_is_fetched_again_when_its_feed_says_that_it_changed(dataset, site):
    stamps = (f"<atom:updated>2026-03-{day}T12:00:00Z</atom:updated>" for day in (13, 13, 15))
    paper = site({"/": [feed({"/a": (MARCH, stamp)}) for stamp in stamps]})
    paper.pages["/a"] = [page(MARCH, BODY), page(MARCH, f"{BODY}<p>{MORE}</p>")]
    follow(dataset, paper.url)
    assert [crawl(dataset, today=night(n)).totals.revised for n in range(4)] == [0, 0, 1, 0]
    assert paper.paths.count("/a") == 2


def test_a_wall_on_a_later_visit_takes_nothing_away(dataset, site):
    title = f"Live: {MARCH}"
    paper = site({"/": feed({"/a": title}), "/a": [page(title, BODY), Reply(status=403)]})
    follow(dataset, paper.url)
    for number in range(2):
        crawl(dataset, today=night(number))
    assert stored(dataset) == [(title, TEXT)]


FORWARDS = [
    '<meta http-equiv="Refresh" content="0; URL=\'{}\'"><p>You are being sent on. Wait.</p>'.format,
    '<script>window.location.replace("{}")</script>'.format,
    redirect,
]


@pytest.mark.parametrize("forward", FORWARDS)
def test_a_page_that_only_forwards_leads_to_the_story(dataset, site, forward):
    paper = site({"/a": story(MARCH), "/go/1": forward("/a")})
    paper.pages["/"] = feed({"/go/1": MARCH, f"/url?sa=t&url={quote(paper.url)}/a": MARCH})
    follow(dataset, paper.url)
    crawl(dataset)
    assert [(a.url, a.text) for a in waiting(dataset)] == [(f"{paper.url}/a", TEXT)]


def test_wrappers_and_forwards_get_no_further_than_any_link(dataset, site):
    indoors = site({"/a": story(MARCH)})
    paper = site({"/robots.txt": "User-agent: *\nDisallow: /closed"})
    forward = FORWARDS[0]
    ways = {"/1": f"{indoors.url}/a", "/2": "/closed", "/3": "/4", "/4": "/3"}
    paper.pages |= {path: forward(target) for path, target in ways.items()}
    paper.pages["/"] = feed(dict.fromkeys(["/1", "/2", "/3", f"/url?q={indoors.url}/a"], MARCH))
    follow(dataset, paper.url)
    crawl(dataset)
    assert indoors.paths == [] and waiting(dataset) == []
    assert [link.problem for link in failed_links(dataset.store, night(0))] == [
        "leads to the private address 127.0.1.1",
        "redirects too many times",
        "robots.txt forbids it",
        "leads to the private address 127.0.1.1",
    ]


def test_a_news_readers_empty_shell_gives_only_the_feeds_title(dataset, site):
    item = (f"{MARCH} - Gazette", '<source url="/">Gazette</source>')
    shell = page("Reader", "", '<meta property="og:site_name" content="Reader">')
    follow(dataset, site({"/": feed({"/articles/7": item}), "/articles/7": shell}).url)
    crawl(dataset)
    assert [(a.title, a.text, a.outlet) for a in waiting(dataset)] == [(MARCH, None, None)]


def test_amp_and_print_editions_are_the_story_itself(dataset, site):
    ways = ["/teachers-march-on/amp/", "/teachers-march-on/print/", "/teachers-march-on?amp=1"]
    edition = story(MARCH, '<link rel="canonical" href="/teachers-march-on">')
    paper = site({"/": feed(dict.fromkeys(ways, MARCH))} | dict.fromkeys(ways, edition))
    follow(dataset, paper.url)
    crawl(dataset)
    assert [article.url for article in waiting(dataset)] == [f"{paper.url}/teachers-march-on"]


def test_a_notice_above_the_latest_news_is_a_wall_whatever_the_page_is_titled(dataset, site):
    gone = page("Gazette", f"<p>We looked everywhere, but that page is gone.</p><p>{MORE}</p>")
    follow(dataset, site({"/": feed({"/a": RALLY}), "/a": gone}).url)
    crawl(dataset)
    assert stored(dataset) == [(RALLY, None)]


def test_an_undated_brief_under_another_title_is_a_story(dataset, site):
    text = "Tenants marched along Quay Street with signs, and called on landlords to freeze rents."
    brief = page("Tenants want a freeze", f"<p>{text}</p>")
    follow(dataset, site({"/": feed({"/a": "Protest outside City Hall"}), "/a": brief}).url)
    crawl(dataset)
    assert stored(dataset) == [("Tenants want a freeze", text)]


def test_the_date_of_a_page_that_sells_subscriptions_is_not_the_storys(dataset, site):
    pitch = "<p>Get unlimited digital access. Already a subscriber? Sign in to keep reading.</p>"
    offer = page("Subscribe today", pitch, '<meta name="date" content="2020-02-02">')
    follow(dataset, site({"/": feed({"/a": MARCH}), "/a": offer}).url)
    crawl(dataset)
    assert [(a.title, a.text, a.published) for a in waiting(dataset)] == [(MARCH, None, None)]
