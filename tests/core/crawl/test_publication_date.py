import json
from datetime import date

import pytest

from nightdesk.core.crawl.crawler import crawl
from nightdesk.core.crawl.extraction import extract_article
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.records import Article
from tests.core.crawl.web import feed, follow, page, paragraphs, waiting

TITLE = "Teachers march for pay"
BODY = "".join(f"<p>{each}</p>" for each in paragraphs(TITLE))
DAY = date(2025, 5, 13)
EVENING = "2025-05-14T02:15:00Z"


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


def stated(stamp):
    return meta("article:published_time", stamp)


def described(*things):
    return f'<script type="application/ld+json">{json.dumps({"@graph": things})}</script>'


def day_of(head="", above="", below="", around="{}", url="https://g.example/a", town=None):
    html = page(TITLE, above + BODY + below, head, around)
    return extract_article(html, Article(url=url, town=town)).published


@pytest.mark.parametrize(
    "parts",
    [
        {"head": stated(EVENING), "town": "Boise, ID"},
        {"head": stated("2025-05-12T22:00:00Z"), "town": "Manila, Philippines"},
        {"head": stated("2025-05-12T22:00:00Z"), "url": "https://g.example.ph/a"},
        {"head": stated("2025-05-14T00:30:00-04:00"), "town": "Boise, ID"},
        {"head": stated("2025-05-13T22:15:00-04:00")},
        {"head": stated(EVENING), "above": "<p>Posted May 13, 2025 at 10:15 p.m.</p>"},
        {"head": stated(EVENING), "url": "https://g.example/2025/05/13/march"},
        {"head": stated("2025-05-13"), "url": "https://g.example/2019/02/03/march"},
        {"head": stated("0001-01-01T00:00:00Z"), "above": "<div>13 May 2025</div>"},
        {"head": meta("og:image", "/2018/02/03/a.jpg"), "above": "<p>By Ida Orr, May 13, 2025</p>"},
        {
            "head": meta("og:updated_time", "2025-08-01"),
            "above": '<time datetime="2025-05-13">Tue</time>',
        },
        {"head": '<meta name="DC.date.issued" content="2025-05-13">'},
        {
            "head": described(
                {"@type": "ImageObject", "datePublished": "2018-02-03"},
                {"@type": "NewsArticle", "datePublished": "2025-01-01", "headline": "Pie contest"},
                {"@type": "NewsArticle", "datePublished": "2025-05-13", "headline": TITLE},
            )
        },
        {"above": "<p>Updated June 2, 2025 | Published May 13, 2025</p>"},
        {"above": "<p>Updated: June 2, 2025</p><p>Originally published May 13, 2025.</p>"},
        {
            "above": '<p><time class="updated" datetime="2025-06-02">Monday</time> '
            '<time class="published" datetime="2025-05-13">Tuesday</time></p>'
        },
        {"above": f'<time datetime="{EVENING}">May 13, 2025</time>'},
        {"above": '<span class="date">05/13/2025</span>'},
        {"above": "<p>Publicado el 13 de mayo de 2025</p>"},
        {"below": '<footer>Posted on <time datetime="2025-05-13">Tuesday</time></footer>'},
        {"below": '<p class="byline">Ida Orr, May 13, 2025</p>'},
        {"url": "https://g.example/news/2025/may/13/march"},
    ],
)
def test_the_date_is_the_day_of_publication_at_the_outlet(parts):
    assert day_of(**parts) == DAY


ELSEWHEN = '<time datetime="2025-02-03">February 3, 2025</time>'
MARKED = '<time itemprop="datePublished" datetime="2025-02-03">Monday</time>'


@pytest.mark.parametrize(
    "parts",
    [
        {"head": stated(EVENING)},
        {"head": stated("1970-01-01T00:00:00Z")},
        {"head": stated("2199-05-13")},
        {"head": meta("article:modified_time", "2025-02-03")},
        {"head": meta("og:image", "https://g.example/2018/02/03/a.jpg")},
        {"head": '<meta itemprop="copyrightYear" content="2025">'},
        {"head": described({"@type": "VideoObject", "datePublished": "2025-02-03"})},
        {"url": "https://g.example/remembering-2019-02-03-march"},
        {"above": '<span class="date">05/06/2025</span>'},
        {"above": f"<p>Last updated {ELSEWHEN}</p>"},
        {"above": f"<p><b>Updated</b></p><p>{ELSEWHEN}</p>"},
        {"above": f"<figure><figcaption>{ELSEWHEN}</figcaption></figure>"},
        {"above": "<p>File photo: February 3, 2025</p>"},
        {"above": "<h2>A vote is set for June 3, 2025</h2>"},
        {"above": f"<h2>A vote is set for {ELSEWHEN}</h2>"},
        {"above": f"<p>The strike began on {ELSEWHEN}, and it has not ended since then.</p>"},
        {"below": f'<section id="comments">{MARKED}</section>'},
        {"below": f'<ul><li><a href="/pie">Plum pie wins the prize</a> {MARKED}</li></ul>'},
        {"around": f"<header><div class=date>{ELSEWHEN}</div></header>{{}}"},
        {"around": f"<aside>{MARKED}</aside>{{}}<article><h2>Pie</h2>{MARKED}</article>"},
        {"around": f"{{}}<div><h3>Latest</h3><p>Published {ELSEWHEN}</p></div>"},
        {"around": "{}<footer>© 2019</footer>"},
    ],
)
def test_no_date_is_better_than_a_doubtful_one_or_that_of_something_else(parts):
    assert day_of(**parts) is None


def test_the_time_of_a_live_blogs_post_is_not_its_date():
    posts = "".join(f"<article>{ELSEWHEN}<p>{each}</p></article>" for each in paragraphs(TITLE))
    assert extract_article(f"<title>{TITLE}</title><h1>{TITLE}</h1>{posts}").published is None


def test_a_crawl_trusts_the_page_then_the_feed_then_the_address_in_the_towns_zone(dataset, site):
    utc = "<pubDate>Wed, 14 May 2025 02:15:00 GMT</pubDate>"
    other = "<pubDate>Mon, 02 Jun 2025 12:00:00 GMT</pubDate>"
    paper = site({"/": feed({"/a": (TITLE, other), "/2019/02/03/b": (TITLE, utc)})})
    paper.pages["/a"] = paper.pages["/imported"] = page(TITLE, BODY, stated(EVENING))
    paper.pages["/2019/02/03/b"] = page(TITLE, BODY, meta("og:updated_time", "2025-08-01"))
    follow(dataset, paper.url, town="Dayton, OH")
    add_article(dataset, Article(url=f"{paper.url}/imported", town="Dayton, OH"))
    crawl(dataset)
    assert [article.published for article in waiting(dataset)] == [DAY] * 3
