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
from nightdesk.core.urls import as_web_address

EXTENSIONS = (".html", ".htm", ".xhtml", ".mhtml", ".mht")

_LARGEST_PAGE = 5 * LARGEST_RECORD  # A single file holds the pictures too.
_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(\S+) -->")


def read_saved_page(path: Path) -> Iterator[Entry]:
    from w3lib.encoding import html_to_unicode

    refuse_if_over(path, _LARGEST_PAGE)
    with open_bytes(path) as file:
        saved = file.read()
    if extension(path).startswith(".mht"):
        body = email.message_from_bytes(saved, policy=email.policy.default).get_body(("html",))
        if body is None:
            raise NightdeskError(f"{path} holds no page. Save it again as HTML.")
        url, content_type = str(body["Content-Location"]), str(body["Content-Type"])
        page = html_to_unicode(content_type, cast(bytes, body.get_payload(decode=True)))[1]
    else:
        page = html_to_unicode(None, saved)[1]
        url = found[1] if (found := _SAVED_FROM.search(page)) else ""
    yield Entry("the page", Article(url=as_web_address(url)), page=page)
