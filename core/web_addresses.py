"""Web addresses as people write them: in angle brackets, or without their https://."""

import re
from urllib.parse import urlsplit

from nightdesk.core.errors import NightdeskError
from nightdesk.core.text import clean_line

LONGEST_ADDRESS = 2_000

_HOST = r"(?:localhost|(?:[\w-]+\.)+[^\W\d_]{2,}|\d+(?:\.\d+){3})(?::\d+)?"
_WITHOUT_SCHEME = re.compile(rf"www\.\S+|{_HOST}[/?]\S*", re.IGNORECASE)
_SITE_ALONE = re.compile(_HOST)


def as_web_address(written: str) -> str | None:
    """The address, if that is plainly what was written. `Gazette.com` may be just a name."""
    url = written.strip().removeprefix("<").removesuffix(">")
    if not url[:8].lower().startswith(("http://", "https://")):
        if not _WITHOUT_SCHEME.fullmatch(url):
            return None
        url = f"https://{url}"
    try:
        parts = urlsplit(url)
        is_valid = parts.hostname and parts.port != 0 and len(parts.netloc.split()) == 1
    except ValueError:
        return None
    return url if is_valid else None


def web_address(written: str) -> str:
    """For where nothing but an address can be meant, so that a site's name alone is one too."""
    text = clean_line(written)
    if len(text) > LONGEST_ADDRESS:
        raise NightdeskError(f"That address is over {LONGEST_ADDRESS:,} characters. Check it.")
    if url := as_web_address(f"https://{text}" if _SITE_ALONE.fullmatch(text) else text):
        return url
    raise NightdeskError(f"“{text[:60]}” is not a web address. Begin it with http:// or https://.")
