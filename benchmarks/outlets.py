"""Simulated news outlets, each on its own loopback address, for the crawl's benchmark.

The pages are real ones with every address made local, so no link leads off this machine.
"""

import asyncio
import gzip
import json
import random
import re
from collections import Counter
from dataclasses import dataclass
from datetime import date
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.crawl.fetching import Response
from nightdesk.core.crawl.listings import read_listing

LATENCY = 0.2
SLOW_LATENCY = 5
FAULTS = ("slow", "silent", "error", "cut", "looping")
KINDS = ("cnn", "yahoo", "cnn", "rss", "yahoo", "cnn", "sitemap", "yahoo", "rss", "cnn", "yahoo")
KEYWORDS = ("Protest", "Rally", "Journalist arrested")
MARK = "<!--stories-->"


@dataclass(frozen=True)
class Outlet:
    address: str
    kind: str
    fault: str | None
    stories: tuple[int, ...]


def plan(count: int, stories: int) -> list[Outlet]:
    """Every twentieth outlet is faulty. A few of those that answer carry many of the stories."""
    faults = [FAULTS[n // 20 % len(FAULTS)] if n % 20 == 19 else None for n in range(count)]
    chance = random.Random(0)
    weights = [min(chance.paretovariate(1.5), 60) * (fault in (None, "slow")) for fault in faults]
    shares = Counter(chance.choices(range(count), weights, k=stories))
    numbers = iter(range(stories))
    return [
        Outlet(
            f"127.1.{n // 250}.{n % 250 + 1}",
            KINDS[n % len(KINDS)],
            faults[n],
            tuple(next(numbers) for _ in range(shares[n])),
        )
        for n in range(count)
    ]


def read_lines(path: Path) -> list[dict[str, str]]:
    with gzip.open(path) as lines:
        return [json.loads(line) for line in lines]


def templates(data: Path) -> dict[str, str]:
    """Listings with no matching link of their own, and a mark where the stories go."""
    real = {r["name"]: r["content"] for r in read_lines(data / "front-pages-and-feeds.jsonl.gz")}
    codebooks = load_codebooks().values()

    def localised(content: str, entry: str, end: str) -> str:
        content = re.sub(r"(?i)(?<!xmlns=\")(https?:)?//[\w.-]+\.\w+(?=[/?\"'<])", "/site", content)
        content = re.sub(
            entry,
            lambda found: "" if any(c.wants_link(found[0]) for c in codebooks) else found[0],
            content,
            flags=re.DOTALL,
        )
        return (MARK + end).join(content.rsplit(end, 1))

    news = "".join(entry("sitemap", f"/news/item-{n}", f"Council item {n}") for n in range(200))
    made = {
        "cnn": localised(real["cnn_main_site.html"], r"<a\b.*?</a>", "</body>"),
        "yahoo": localised(real["yahoo_main_site.html"], r"<a\b.*?</a>", "</body>"),
        "rss": localised(real["guardian.rss"], r"<item>.*?</item>", "</channel>"),
        "sitemap": f'<urlset xmlns:news="urn:news">{news}{MARK}</urlset>',
    }
    for kind, content in made.items():
        links = read_listing(
            Response("http://127.1.0.1/", 200, content.encode()), date.today()
        ).links
        if MARK not in content or not all(x.url.startswith("http://127.1.0.1/") for x in links):
            raise SystemExit(f"The {kind} page could not be made local.")
    return made


def entry(kind: str, path: str, title: str) -> str:
    if kind == "rss":
        return f"<item><title>{title}</title><link>{path}</link></item>"
    if kind == "sitemap":
        return (
            f"<url><loc>{path}</loc><news:news><news:title>{title}</news:title></news:news></url>"
        )
    return f'<a href="{path}">{title}</a>'


def ways_to(story: int) -> list[str]:
    """Some stories are also linked with a tracking parameter, or through a redirect."""
    again = {0: [f"/story/{story}?utm_source=home"], 1: [f"/go/{story}"]}
    return [*again.get(story % 10, []), f"/story/{story}"]


def serve(data: Path, outlets: list[Outlet], ready: Connection) -> None:
    """Runs in a process of its own, and sends its port once it is listening."""
    listings = templates(data)
    pages = read_lines(data / "pages.jsonl.gz")
    stories = [gzip.compress(page["html"].encode()) for page in pages]
    at = {outlet.address: outlet for outlet in outlets}

    def headline(story: int) -> str:
        opening = re.findall(r"\w+", pages[story % len(pages)]["text"])[:10]
        return f"{KEYWORDS[story % len(KEYWORDS)]}: {' '.join(opening)}"

    @cache
    def listing(kind: str, numbers: tuple[int, ...]) -> bytes:
        added = (entry(kind, path, headline(n)) for n in numbers for path in ways_to(n))
        return gzip.compress(listings[kind].replace(MARK, "".join(added)).encode(), 1)

    def answer(outlet: Outlet, path: str, is_conditional: bool) -> bytes:
        if path == "/robots.txt":
            return reply(200, b"User-agent: *\nDisallow: /admin/\n")
        if outlet.fault == "error":
            return reply(500)
        if outlet.fault == "looping":
            return reply(302, b"", f"Location: {path.rstrip('/')}/again")
        if path.startswith("/go/"):
            return reply(301, b"", f"Location: /story/{path[4:]}")
        if path.startswith("/story/"):
            return reply(200, stories[int(path[7:]) % len(stories)], "Content-Encoding: gzip")
        if is_conditional:
            return reply(304)
        body = listing(outlet.kind, outlet.stories)
        whole = reply(200, body, "Content-Encoding: gzip", 'ETag: "1"')
        return whole[:-1000] if outlet.fault == "cut" else whole

    async def handle(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        outlet = at[writer.get_extra_info("sockname")[0]]
        try:
            head = (await reader.readuntil(b"\r\n\r\n")).decode()
            await asyncio.sleep({"slow": SLOW_LATENCY, "silent": 60}.get(outlet.fault, LATENCY))
            writer.write(answer(outlet, head.split()[1].split("?")[0], "If-None-Match" in head))
        except (asyncio.IncompleteReadError, ConnectionError):
            pass
        finally:
            writer.close()

    async def listen() -> None:
        for outlet in outlets:
            listing(outlet.kind, outlet.stories)
        first = await asyncio.start_server(handle, outlets[0].address, 0)
        port = first.sockets[0].getsockname()[1]
        await asyncio.start_server(handle, [outlet.address for outlet in outlets[1:]], port)
        ready.send(port)
        await asyncio.sleep(3600)

    asyncio.run(listen())


def reply(status: int, body: bytes = b"", *headers: str) -> bytes:
    lines = [f"HTTP/1.1 {status} X", f"Content-Length: {len(body)}", "Connection: close", *headers]
    return "\r\n".join([*lines, "", ""]).encode() + body
