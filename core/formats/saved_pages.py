"""A page as a browser saves it: HTML, or a single MHTML file."""

import email
import email.policy
import re
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.entries import Entry
from nightdesk.core.formats.files import LARGEST_RECORD, extension, open_bytes, refuse_if_over
from nightdesk.core.records import Article
from nightdesk.core.web_addresses import as_web_address

EXTENSIONS = (".html", ".htm", ".xhtml", ".mhtml", ".mht")

_LARGEST_PAGE = 5 * LARGEST_RECORD  # A single file holds the pictures too.
_SAVED_FROM = re.compile(rb"<!-- saved from url=\(\d+\)(\S+) -->")


def read_saved_page(path: Path) -> Iterator[Entry]:
    """The bytes are passed on as they are, since a page states its own encoding."""
    refuse_if_over(path, _LARGEST_PAGE)
    with open_bytes(path) as file:
        page = file.read()
    if extension(path).startswith(".mht"):
        body = email.message_from_bytes(page, policy=email.policy.default).get_body(("html",))
        if body is None:
            raise NightdeskError(f"{path} holds no page. Save it again as HTML.")
        url, page = str(body["Content-Location"]), cast(bytes, body.get_payload(decode=True))
    else:
        url = found[1].decode(errors="replace") if (found := _SAVED_FROM.search(page)) else ""
    yield Entry("the page", Article(url=as_web_address(url)), page=page)
