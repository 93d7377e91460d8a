from datetime import date, timedelta

import pytest

from nightdesk.core.crawl.crawler import crawl
from nightdesk.core.crawl.sources import remove_sources
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.errors import NightdeskError
from nightdesk.core.jobs import running_alone
from nightdesk.core.pipeline.erasing import erase
from nightdesk.core.records import Article
from tests.core.crawl.web import Reply, follow, front_page, paragraphs, redirect, story, waiting
from tests.traces import traces

MARCH, RALLY = "Teachers march for pay", "Nurses rally at the hospital"
TWO_STORIES = front_page({"/a-1": MARCH, "/b-2": RALLY})


def night(number):
    return date(2026, 3, 14) + timedelta(days=number)


def canonical(url):
    return f'<link rel="canonical" href="{url}">'


def test_a_story_arrives_with_its_title_text_date_and_the_outlets_town(dataset, site):
    paper = site({"/": front_page({"/a": MARCH, "/b": "Pie contest"}), "/a": story(MARCH)})
    follow(dataset, paper.url, town="Riverton, OH")
    assert crawl(dataset).summary() == "1 new article from 1 source."
    [article] = waiting(dataset)
    assert (article.url, article.title) == (f"{paper.url}/a", MARCH)
    assert article.text == "\n\n".join(paragraphs(MARCH))
    assert (article.published, article.crawled) == (date(2026, 3, 13), date.today())
    assert (article.outlet, article.town) == ("Riverton Gazette", "Riverton, OH")
    assert paper.paths == ["/robots.txt", "/", "/a"]


def test_the_next_night_fetches_only_what_is_new(dataset, site):
    paper = site({"/": [front_page({"/a-1": MARCH}), TWO_STORIES]})
    paper.pages |= {"/a-1": story(MARCH), "/b-2": story(RALLY)}
    follow(dataset, paper.url)
    assert [crawl(dataset).totals.new for _ in range(3)] == [1, 1, 0]
    assert paper.paths.count("/a-1") == paper.paths.count("/b-2") == 1


def test_tracking_redirects_and_a_second_source_never_make_a_second_article(dataset, site):
    paper = site({"/go": redirect("/news/a-1?fbclid=7"), "/moved": redirect("/go")})
    paper.pages["/news/a-1"] = story(MARCH, canonical(f"{paper.url}/news/a-1"))
    paper.pages["/local/a-1/amp"] = paper.pages["/news/a-1"]
    ways = ["/news/a-1?from=top", "/go", "/moved", "/news/a-1?utm_source=x#top", "/local/a-1/amp"]
    paper.pages["/"] = front_page(dict.fromkeys(ways, MARCH))
    paper.pages["/local"] = front_page({"/go": MARCH, "/news/a-1": MARCH})
    follow(dataset, paper.url, f"{paper.url}/local")
    assert crawl(dataset).totals.new == 1
    assert [article.url for article in waiting(dataset)] == [f"{paper.url}/news/a-1"]


@pytest.mark.parametrize("wrong", ["/", "/view-story", "/news"])
def test_a_wrong_canonical_link_loses_no_story(dataset, site, wrong):
    paper = site({"/": front_page({"/view-story?id=1": MARCH, "/view-story?id=2": RALLY})})
    paper.pages["/view-story?id=1"] = story(MARCH, canonical(paper.url + wrong))
    paper.pages["/view-story?id=2"] = story(RALLY, canonical(paper.url + wrong))
    follow(dataset, paper.url)
    crawl(dataset)
    assert [(article.title, article.url) for article in waiting(dataset)] == [
        (MARCH, f"{paper.url}/view-story?id=1"),
        (RALLY, f"{paper.url}/view-story?id=2"),
    ]


@pytest.mark.parametrize(
    "wall",
    [
        Reply("No", 402),
        Reply("No", 403),
        redirect("/account/login"),
        redirect("/"),
        redirect("/not-in-your-country"),
        "<html><title>Subscribe</title><body><p>Subscribe to continue reading.</p></body></html>",
    ],
)
def test_paywalled_stories_wait_by_title_and_get_their_text_later(dataset, site, wall):
    paper = site({"/": TWO_STORIES, "/a-1": [wall, story(MARCH)], "/b-2": wall})
    paper.pages["/account/login"] = paper.pages["/not-in-your-country"] = story("Sorry")
    follow(dataset, paper.url)
    assert crawl(dataset).summary() == "2 new articles from 1 source; 2 of them by title only."
    assert [(each.title, each.text) for each in waiting(dataset)] == [(MARCH, None), (RALLY, None)]
    assert crawl(dataset).totals.filled == 1
    assert [bool(article.text) for article in waiting(dataset)] == [True, False]


def test_a_moved_story_is_recognised_by_its_old_address(dataset, site):
    paper = site({"/teachers-march": redirect("/7"), "/7": story(MARCH)})
    paper.pages["/"] = front_page({"/teachers-march": "Full coverage"})
    follow(dataset, paper.url)
    crawl(dataset)
    assert [(each.url, each.title) for each in waiting(dataset)] == [(f"{paper.url}/7", MARCH)]


def test_a_failed_page_is_retried_even_after_it_leaves_the_front_page(dataset, site):
    paper = site({"/": [front_page({"/a": MARCH}), front_page({"/x": "Pie contest"})]})
    paper.pages["/a"] = [Reply(status=500), story(MARCH)]
    follow(dataset, paper.url)
    assert crawl(dataset, today=night(0)).totals.failed == 1
    assert waiting(dataset) == []
    assert crawl(dataset, today=night(1)).totals.new == 1


def test_a_dead_page_gets_five_tries_and_reruns_do_not_use_them_up(dataset, site):
    paper = site({"/": front_page({"/a": MARCH})})
    follow(dataset, paper.url)
    for _ in range(6):
        crawl(dataset, today=night(0))
    assert paper.paths.count("/a") == 2
    for number in range(1, 8):
        crawl(dataset, today=night(number))
    assert paper.paths.count("/a") == 5


def test_an_imported_address_gets_its_text_and_its_target_is_not_stored_again(dataset, site):
    paper = site({"/s/1": redirect("/a"), "/a": story(MARCH), "/": front_page({"/a": MARCH})})
    add_article(dataset, Article(url=f"{paper.url}/s/1", town="Dayton, OH"))
    assert crawl(dataset).totals.filled == 1
    follow(dataset, paper.url)
    assert crawl(dataset).totals.new == 0
    [article] = waiting(dataset)
    assert (article.title, article.town) == (MARCH, "Dayton, OH")
    assert article.published == date(2026, 3, 13)


def test_imported_history_outside_the_queue_is_not_fetched(dataset, site):
    paper = site({"/a": story(MARCH)})
    add_article(dataset, Article(url=f"{paper.url}/a"))
    dataset.store.execute("UPDATE queue SET waiting = 0")
    crawl(dataset)
    assert paper.paths == []


def test_imported_addresses_that_are_not_web_pages_fail_alone(dataset, site):
    paper = site({"/a": story(MARCH)})
    for url in ("file:///story.html", "http://[broken", "no address", f"{paper.url}/a"):
        add_article(dataset, Article(url=url))
    totals = crawl(dataset).totals
    assert (totals.filled, totals.failed) == (1, 3)


def test_a_sitemap_index_leads_to_its_news(dataset, site):
    paper = site({"/a": story(MARCH)})
    paper.pages["/map"] = Reply(
        f"<sitemapindex><sitemap><loc>{paper.url}/news.xml</loc></sitemap></sitemapindex>",
        headers={"ETag": '"same"'},
    )
    paper.pages["/news.xml"] = f"""<urlset xmlns:n="urn:news"><url><loc>{paper.url}/a</loc>
        <n:news><n:title>{MARCH}</n:title></n:news></url></urlset>"""
    follow(dataset, f"{paper.url}/map")
    assert [crawl(dataset).totals.new for _ in range(2)] == [1, 0]
    assert not any("If-None-Match" in request.headers for request in paper.requests)


def test_an_interrupted_crawl_resumes_without_repeating_its_sources(dataset, site):
    papers = [site({"/": front_page({"/a": MARCH}), "/a": story(MARCH)}) for _ in range(2)]
    papers[1].pages["/"] = Reply(delay=5)
    follow(dataset, *(paper.url for paper in papers))

    def interrupt(*_):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        crawl(dataset, interrupt)
    papers[1].pages["/"] = papers[0].pages["/"]
    assert crawl(dataset).totals.new == 2
    assert papers[0].paths == ["/robots.txt", "/", "/a"]


def test_a_source_removed_during_the_crawl_does_not_end_it(dataset, site):
    first = site({"/": TWO_STORIES})
    second = site({"/": Reply(TWO_STORIES, delay=0.3)})
    follow(dataset, first.url, second.url)
    crawled = crawl(
        dataset, lambda _, done, __: done == 1 and remove_sources(dataset, [second.url])
    )
    assert crawled.sources == 1


def test_a_second_crawl_is_refused_while_one_runs(dataset):
    with running_alone(dataset.store.path, "crawl"), pytest.raises(NightdeskError, match="already"):
        crawl(dataset)
    assert crawl(dataset).problem is None


def test_the_crawl_fails_only_when_every_source_does(dataset, site):
    follow(dataset, site({"/": Reply(status=500)}).url)
    assert "Every source failed" in crawl(dataset).problem
    follow(dataset, site({"/": front_page({"/x": "Pie contest"})}).url)
    assert crawl(dataset).problem is None


def test_no_crawl_brings_back_somebody_who_was_erased(dataset, site):
    named = "Ysolde Quenvar leads a protest"
    told = story(RALLY).replace("</p>", " So said Ysolde Quenvar.</p>")
    fronts = [front_page({"/quenvar-1": named}), front_page({"/quenvar-1": named, "/b": RALLY})]
    paper = site({"/": fronts, "/quenvar-1": story(named), "/b": told})
    follow(dataset, paper.url)
    crawl(dataset)
    erase(dataset, "ana", "Ysolde Quenvar")
    assert crawl(dataset).totals.new == 1 and paper.paths.count("/quenvar-1") == 1
    assert "So said ███" in waiting(dataset)[-1].text
    assert traces(dataset.folder, "ysolde|quenvar") == []
