import subprocess
import sys
from datetime import UTC, datetime, timedelta

from nightdesk.core.crawl.crawler import crawl
from nightdesk.core.crawl.sources import CrawlStatus, crawl_status, source_health
from nightdesk.core.store.crawling import start_crawl
from tests.core.crawl.web import Reply, follow, front_page, story

PAGES = {"/": front_page({"/a": "Teachers march"}), "/a": story("Teachers march")}


def later(**time):
    return datetime.now(UTC) + timedelta(**time)


def backdate(dataset, url, column, days):
    sql = f"UPDATE sources SET {column} = ? WHERE url = ?"
    dataset.store.execute(sql, [later(days=-days, minutes=-1).isoformat(), url])


def test_the_desk_says_when_the_crawl_ran_and_warns_when_it_did_not(dataset, site):
    assert crawl_status(dataset) is None
    follow(dataset, site(PAGES).url, site(PAGES).url, site({}).url)
    assert "never run" in crawl_status(dataset).line
    crawl(dataset)
    assert crawl_status(dataset, later(hours=9)) == CrawlStatus(
        "Crawled 9 hours ago: 2 new articles, 1 of 3 sources failed.", is_warning=False
    )
    assert crawl_status(dataset, later(days=3)) == CrawlStatus(
        "The crawl did not run last night. It last ran 3 days ago.", is_warning=True
    )


def test_a_running_crawl_is_no_warning_and_a_killed_one_is(dataset, site):
    follow(dataset, site(PAGES).url)
    start_crawl(dataset.store)
    assert crawl_status(dataset) == CrawlStatus("Crawling now: 0 new articles so far.", False)
    killed = crawl_status(dataset, later(hours=1))
    assert killed.is_warning and "stopped early" in killed.line


def test_a_night_on_which_most_sources_failed_is_a_warning(dataset, site):
    follow(dataset, site({}).url)
    crawl(dataset)
    assert crawl_status(dataset).is_warning


def test_failing_and_quiet_sources_come_first_and_recover(dataset, site):
    well, frozen, storyless = (site(PAGES).url for _ in range(3))
    empty = site({"/": front_page({})}).url
    broken = site({"/": [Reply(status=500), Reply(status=500), PAGES["/"]]}).url
    follow(dataset, well, frozen, storyless, empty, broken)
    crawl(dataset)
    backdate(dataset, frozen, "changed", 20)
    backdate(dataset, storyless, "last_story", 100)
    crawl(dataset)
    assert [(each.url, each.state, each.detail) for each in source_health(dataset)] == [
        (broken, "failing", "HTTP 500 (2 crawls in a row)"),
        (frozen, "quiet", "its links last changed 20 days ago"),
        (storyless, "quiet", "last story 100 days ago"),
        (empty, "quiet", "has no links; if it needs JavaScript, add its feed"),
        (well, "ok", "last story just now"),
    ]
    crawl(dataset)
    assert "failing" not in {each.state for each in source_health(dataset)}


def test_health_loads_nothing_that_fetches_or_parses():
    script = "import sys, nightdesk.core.crawl.sources; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"aiohttp", "feedparser", "lxml", "trafilatura"} & set(loaded)
