"""Scores the text taken from news pages, and the links, titles and dates taken from listings.

python -m benchmarks.extraction DATA
"""

import html
import re
import sys
import time
from collections import Counter
from collections.abc import Callable
from datetime import date
from html.parser import HTMLParser
from pathlib import Path
from statistics import mean
from urllib.parse import urljoin
from xml.etree import ElementTree
from zoneinfo import ZoneInfo

import trafilatura
from dateutil.parser import parse as parse_date

from benchmarks.outlets import read_lines
from nightdesk.core.codebook import load_codebooks
from nightdesk.core.crawl.extraction import extract_article
from nightdesk.core.crawl.fetching import Response
from nightdesk.core.crawl.links import wanted_links
from nightdesk.core.crawl.listings import read_listing
from nightdesk.core.records import Article

BASE = "https://outlet.example/"
ZONE = ZoneInfo("America/New_York")
"""Every feed is read as if its outlet were there."""
PUBLISHED = {
    "bozemandailychronicle": date(2024, 1, 29),
    "channel3000": date(2023, 10, 20),
    "fox13news": date(2023, 10, 16),
    "wral": date(2023, 10, 9),
}
"""The local day in each story's own markup. For the first three it is the next day in UTC."""


def shingles(text: str | None) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text or "")
    return Counter(zip(words, words[1:], words[2:], words[3:], strict=False))


def score(name: str, pages: list[dict[str, str]], extract: Callable[[bytes], str | None]) -> None:
    """Precision and recall of runs of four words, each averaged over the pages."""
    began = time.process_time()
    texts = [extract(page["html"].encode()) for page in pages]
    milliseconds = (time.process_time() - began) / len(pages) * 1000
    precisions, recalls = [], []
    for page, text in zip(pages, texts, strict=True):
        right, found = shingles(page["text"]), shingles(text)
        shared = (right & found).total()
        precisions.append(shared / found.total() if found else 0)
        recalls.append(shared / right.total())
    precision, recall = mean(precisions), mean(recalls)
    print(
        f"{name:<24} F1 {2 * precision * recall / (precision + recall):.3f}  "
        f"precision {precision:.3f}  recall {recall:.3f}  {milliseconds:.0f} ms a page"
    )


class Anchors(HTMLParser):
    """A second reading of a front page, which shares no code with the crawl's."""

    def __init__(self, content: str) -> None:
        super().__init__()
        self.urls: set[str] = set()
        self.feed(content)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        href = (dict(attrs).get("href") or "").strip()
        if tag == "a" and href and urljoin(BASE, href).startswith("http"):
            self.urls.add(urljoin(BASE, href))


def local_day(written: str) -> date:
    moment = parse_date(written)
    return moment.astimezone(ZONE).date() if ":" in written else moment.date()


def feed_items(content: str) -> set[tuple[str, str, date]]:
    """A second reading of a feed, likewise."""
    root = ElementTree.fromstring(content)
    items = set()
    for item in root.findall(".//{*}item") + root.findall(".//{*}entry"):
        link = item.find("{*}link")
        day = next(
            filter(None, (item.findtext("{*}" + t) for t in ("pubDate", "published", "date")))
        )
        title = " ".join(html.unescape(item.findtext("{*}title")).split())
        items.add(((link.get("href") or link.text).strip(), title, local_day(day)))
    return items


def check_listing(name: str, kind: str, content: str) -> None:
    page = Response(BASE, 200, content.encode(), "text/html; charset=utf-8")
    links = read_listing(page, date.today(), (ZONE,)).links
    if kind == "homepage":
        right, found = Anchors(content).urls, {link.url for link in links}
    else:
        right, found = feed_items(content), {(x.url, x.title, x.published) for x in links}
    print(f"{name}: {len(right & found)} of {len(right)} right, {len(found - right)} others")
    for link in wanted_links(links, load_codebooks().values()).values():
        print(f"    follows: {link.title[:90]}")


def check_story(name: str, content: str) -> None:
    outlet = name.split("-")[1]
    article = extract_article(content.encode())
    headline = re.search(r"<h1.*?</h1>", content, re.DOTALL)[0]
    title = " ".join(html.unescape(re.sub(r"<[^>]*>", "", headline)).split())
    print(
        f"{outlet}: title {'right' if article.title == title else 'WRONG'}, "
        f"date {'right' if article.published == PUBLISHED[outlet] else 'WRONG'}, "
        f"{len((article.text or '').split())} words{', partial' if article.partial else ''}"
    )


def main() -> None:
    data = Path(sys.argv[1])
    pages = read_lines(data / "pages.jsonl.gz")
    score("nightdesk", pages, lambda page: extract_article(page).text)
    score("  odd pages alone", pages[1::2], lambda page: extract_article(page).text)
    score("trafilatura's defaults", pages, trafilatura.extract)
    score("all the page's text", pages, trafilatura.html2txt)
    read = [extract_article(page["html"], Article(url=page["url"])) for page in pages]
    dated, partial = sum(bool(a.published) for a in read), sum(a.partial for a in read)
    print(f"of {len(read)} pages, with no town: {dated} dated, {partial} partial")
    for record in read_lines(data / "front-pages-and-feeds.jsonl.gz"):
        if record["kind"] == "protest_article":
            check_story(record["name"], record["content"])
        else:
            check_listing(record["name"], record["kind"], record["content"])


if __name__ == "__main__":
    main()
