"""Small fictional news sites on loopback addresses."""

import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from nightdesk.core.crawl.sources import Outlet, add_sources
from nightdesk.core.store.articles import get_articles
from nightdesk.core.store.queue import waiting_ids


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Request:
    path: str
    headers: Message
    at: float


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        request = Request(self.path, self.headers, time.monotonic())
        site.requests.append(request)
        reply = site.pages.get(self.path, site.pages.get(self.path.split("?")[0], Reply("", 404)))
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        if callable(reply):
            reply = reply(request)
        if not isinstance(reply, Reply):
            reply = Reply(reply)
        site.closing.wait(reply.delay)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        usual = {"Content-Type": "text/html", "Content-Length": len(body)}
        for name, value in (usual | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """`pages` maps a path to a body, a Reply, a function of the request, or a list of those."""

    def __init__(self, address, pages):
        super().__init__((address, 0), Handler)
        self.pages = pages
        self.requests = []
        self.closing = threading.Event()
        self.url = f"http://{address}:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def server_bind(self):
        """As its parent's, without looking up the address's name."""
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()

    def handle_error(self, *_):
        """The crawl hangs up on slow and oversized pages."""

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def paths(self):
        return [request.path for request in self.requests]


def redirect(to):
    return Reply(status=302, headers={"Location": to})


def front_page(links):
    items = "".join(f'<li><a href="{href}">{words}</a></li>' for href, words in links.items())
    return f"<!doctype html><html><head><title>News</title></head><body><ul>{items}</ul></html>"


def paragraphs(title):
    return [
        f"RIVERTON — {title}, police said on Friday, in a story that is wholly fiction.",
        "About 700 people walked from the library to the town hall, where speakers asked the "
        "council to restore the money that it cut from the schools last spring.",
        "The mayor said that she would meet the organisers on Monday, and that nothing in the "
        "budget was final until the council had voted on it a second time.",
    ]


def story(title, head=""):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs(title))
    return f"""<!doctype html><html><head><title>{title} | Riverton Gazette</title>{head}
        <meta property="og:site_name" content="Riverton Gazette">
        <meta property="article:published_time" content="2026-03-13T22:30:00-05:00"></head>
        <body><nav><a href="/">Home</a> <a href="/sport">Sport</a></nav>
        <article><h1>{title}</h1>{body}</article><footer>Contact us</footer></body></html>"""


def page(title, body, head="", around="{}"):
    """A page with no date, unless `head`, `body` or what is `around` the story gives one."""
    article = around.format(f"<article><h1>{title}</h1>{body}</article>")
    return f"<!doctype html><html><head><title>{title}</title>{head}</head><body>{article}</html>"


def feed(items):
    """`items` maps a link to its title, or to its title and further markup."""
    entries = "".join(
        f"<item><link>{escape(link)}</link><title>{title}</title>{''.join(more)}</item>"
        for link, about in items.items()
        for title, *more in [[about] if isinstance(about, str) else about]
    )
    return f'<rss xmlns:atom="http://www.w3.org/2005/Atom"><channel>{entries}</channel></rss>'


def follow(dataset, *urls, town=None):
    add_sources(dataset, [Outlet(url, town) for url in urls])


def waiting(dataset):
    return get_articles(dataset.store, waiting_ids(dataset.store))
