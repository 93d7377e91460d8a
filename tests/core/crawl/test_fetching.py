import gzip
import time
from dataclasses import replace
from email.utils import formatdate
from itertools import pairwise

import pytest

from nightdesk.core.crawl.crawler import crawl
from nightdesk.core.crawl.fetching import Limits, retry_after
from nightdesk.core.crawl.sources import source_health
from nightdesk.core.crawl.stories import fetch_article
from nightdesk.core.errors import NightdeskError
from nightdesk.core.settings import Settings
from tests.core.crawl.web import Reply, follow, front_page, redirect, story, waiting

MARCH = "Teachers march for pay"
ONE_STORY = {"/": front_page({"/a": MARCH}), "/a": story(MARCH)}


def gaps(site):
    return [later.at - earlier.at for earlier, later in pairwise(site.requests)]


def test_the_user_agent_names_the_crawler_and_whom_to_write_to(dataset, site):
    paper = site(ONE_STORY)
    follow(dataset, paper.url)
    crawl(dataset)
    [agent] = {request.headers["User-Agent"] for request in paper.requests}
    assert agent.startswith("nightdesk/") and "desk@team.example" in agent


def test_robots_txt_is_obeyed_for_links_and_redirects(dataset, site):
    rules = "User-agent: *\nDisallow: /\n\nUser-agent: nightdesk\nDisallow: /members/"
    paper = site({"/robots.txt": rules, "/a": story(MARCH), "/go": redirect("/members/c")})
    paper.pages["/"] = front_page(dict.fromkeys(["/a", "/members/b", "/go"], MARCH))
    follow(dataset, paper.url)
    crawl(dataset)
    assert paper.paths == ["/robots.txt", "/", "/a", "/go"]


@pytest.mark.parametrize(
    ("agent", "is_ours"),
    [("NightDesk", True), ("nightdesk/0.1", True), ("night", False), ("nightdesk-news", False)],
)
def test_robots_txt_is_matched_on_the_whole_product_name(dataset, site, agent, is_ours):
    rules = f"User-agent: *\rDisallow: /a\r\rUser-agent: {agent}\rAllow: /"
    follow(dataset, site(ONE_STORY | {"/robots.txt": rules}).url)
    assert crawl(dataset).totals.new == is_ours


def test_nothing_is_fetched_while_robots_txt_cannot_be_read(dataset, site):
    paper = site(ONE_STORY | {"/robots.txt": Reply(status=500)})
    follow(dataset, paper.url)
    crawl(dataset)
    assert paper.paths == ["/robots.txt"]
    assert source_health(dataset)[0].detail == "HTTP 500 for robots.txt"


def test_a_host_gets_its_pause_however_many_sources_it_has(dataset, site):
    paper = site(ONE_STORY | {"/local": front_page({"/x": "Pie contest"})})
    follow(dataset, paper.url, f"{paper.url}/local")
    crawl(replace(dataset, settings=Settings(crawl_delay_seconds=0.1)))
    assert len(paper.requests) == 4 and min(gaps(paper)) >= 0.1


def test_a_longer_crawl_delay_is_kept(dataset, site):
    paper = site(ONE_STORY | {"/robots.txt": "User-agent: *\nCrawl-delay: 0.2"})
    follow(dataset, paper.url)
    crawl(dataset)
    assert len(paper.requests) == 3 and min(gaps(paper)) >= 0.2


def test_an_unchanged_page_is_not_sent_again(dataset, site):
    validators = {"ETag": '"v1"', "Last-Modified": "Fri, 13 Mar 2026 10:00:00 GMT"}
    paper = site(ONE_STORY | {"/": [Reply(ONE_STORY["/"], 200, validators), Reply(status=304)]})
    follow(dataset, paper.url)
    for _ in range(3):
        crawl(dataset)
    sent = paper.requests[-1].headers
    assert [sent["If-None-Match"], sent["If-Modified-Since"]] == list(validators.values())
    assert source_health(dataset)[0].state == "ok"


def test_a_short_retry_after_is_waited_out(dataset, site):
    paper = site(ONE_STORY | {"/a": [Reply("", 429, {"Retry-After": "1"}), story(MARCH)]})
    follow(dataset, paper.url)
    assert crawl(dataset).totals.new == 1
    assert gaps(paper)[-1] >= 1


def test_a_long_retry_after_outlasts_the_crawl(dataset, site):
    paper = site({"/": front_page({"/a": MARCH, "/b": MARCH})})
    paper.pages["/a"] = Reply("", 503, {"Retry-After": formatdate(time.time() + 7200, usegmt=True)})
    follow(dataset, paper.url)
    assert crawl(dataset).totals.postponed == 2
    crawl(dataset)
    assert paper.paths == ["/robots.txt", "/", "/a"]


@pytest.mark.parametrize("header", ["", "soon", "-5", "1.5e9"])
def test_a_meaningless_retry_after_is_no_wait(header):
    assert retry_after(header) is None


def test_a_host_that_stops_answering_is_left_for_the_next_crawl(dataset, site):
    stories = {f"/{number}": Reply(delay=5) for number in range(8)}
    follow(dataset, site(stories | {"/": front_page(dict.fromkeys(stories, MARCH))}).url)
    totals = crawl(dataset, limits=Limits(request_seconds=0.4)).totals
    assert (totals.failed, totals.postponed) == (3, 5)


def test_a_crawl_that_is_out_of_time_asks_for_nothing_more(dataset, site):
    paper = site(ONE_STORY)
    follow(dataset, paper.url)
    crawl(dataset, limits=Limits(crawl_seconds=0))
    assert paper.paths == []
    assert "ran out of time" in source_health(dataset)[0].detail


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (redirect("/"), "redirects too many times"),
        (redirect("file:///story.html"), "not an http or https address"),
        (redirect("http://[broken"), "not an http or https address"),
        (Reply(status=302), "HTTP 302"),
        (Reply(delay=5), "took over 1 seconds"),
        (Reply(b"x" * 200_000), "larger than 0.1 MB"),
        (Reply(gzip.compress(b"x" * 9**7), headers={"Content-Encoding": "gzip"}), "larger than"),
        (Reply(gzip.compress(b"x" * 9**7)), "larger than"),
        (Reply(b"not packed", headers={"Content-Encoding": "gzip"}), "broken or incomplete"),
        (Reply("<html>cut", headers={"Content-Length": 900}), "broken or incomplete"),
        (Reply(b"%PDF", headers={"Content-Type": "application/pdf"}), "not a web page"),
    ],
)
def test_a_bad_source_fails_by_name_and_spares_the_others(dataset, site, reply, reason):
    follow(dataset, site({"/": reply}).url, site(ONE_STORY).url)
    assert crawl(dataset, limits=Limits(request_seconds=1, page_bytes=100_000)).totals.new == 1
    worst = source_health(dataset)[0]
    assert worst.state == "failing" and reason in worst.detail


@pytest.mark.parametrize(
    ("title", "encoding", "named"),
    [("Peña’s “march”", "cp1252", "ISO-8859-1"), ("Марш учителей", "cp1251", "windows-1251")],
)
def test_the_servers_charset_is_read_as_a_browser_would(dataset, site, title, encoding, named):
    page = Reply(
        story(title).encode(encoding), 200, {"Content-Type": f"text/html; charset={named}"}
    )
    follow(dataset, site(ONE_STORY | {"/a": page}).url)
    crawl(dataset)
    assert waiting(dataset)[0].title == title


@pytest.mark.parametrize(
    ("encoding", "header", "meta"),
    [
        ("utf-8-sig", "windows-1250", "iso-8859-2"),
        ("iso-8859-2", "iso-8859-2", "utf-8"),
        ("windows-1250", "", "windows-1250"),
        ("utf-8", "no-such-thing", ""),
    ],
)
def test_the_mark_comes_before_the_header_and_that_before_the_meta_tag(
    dataset, site, encoding, header, meta
):
    body = story("Śląsk march", f'<meta charset="{meta}">').encode(encoding, "replace")
    page = Reply(body, 200, {"Content-Type": f"text/html; charset={header}"})
    follow(dataset, site(ONE_STORY | {"/a": page}).url)
    crawl(dataset)
    assert waiting(dataset)[0].title == "Śląsk march"


def test_a_page_of_absurdly_many_tags_is_not_parsed(dataset, site):
    follow(dataset, site({"/": "<html>" + "<br>" * 100_000}).url)
    crawl(dataset)
    assert source_health(dataset)[0].detail == "has over 100,000 tags"


def test_a_pasted_address_is_fetched_at_once_or_says_why_not(dataset, site):
    paper = site(ONE_STORY)
    article = fetch_article(f" {paper.url}/a?utm_source=mail\n", dataset.settings)
    assert (article.url, article.title) == (f"{paper.url}/a", MARCH)
    with pytest.raises(NightdeskError, match="HTTP 404"):
        fetch_article(f"{paper.url}/gone", dataset.settings)
    with pytest.raises(NightdeskError, match="not a web address"):
        fetch_article("file:///story.html", dataset.settings)


def test_one_damaged_byte_spoils_only_itself(dataset, site):
    body = story("Peña’s “march”").encode().replace(b"</body>", b"\xe9</body>")
    page = Reply(body, 200, {"Content-Type": "text/html; charset=utf-8"})
    follow(dataset, site(ONE_STORY | {"/a": page}).url)
    crawl(dataset)
    assert waiting(dataset)[0].title == "Peña’s “march”"
