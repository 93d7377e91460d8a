"""Web addresses: reading one as people write it, and the one form that identifies an article."""

import re
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from nightdesk.core.errors import NightdeskError
from nightdesk.core.text import clean_line

_TRACKING = re.compile(
    r"utm_.*|mc_[ce]id|_ga|_gl|_hs(enc|mi)|(fb|g|d|ms|tw|y)(cl|clk)id|igshid|mkt_tok|cmpid|ocid"
    r"|ncid|icid|smid|smtyp|ito|ns_.*|at_(medium|campaign|custom\d)|ref_src|xtor|wt[._]mc(_id)?|cmp|taid",
    re.IGNORECASE,
)
_URL_PUNCTUATION = "%/:=&?~+!$,;'@()*[]"
_ESCAPE = re.compile(r"%[0-9a-f]{2}", re.IGNORECASE)
_PLAIN = re.compile(r"https?://(?:www\.)?+([a-z0-9.-]+)(/[\w./,-]*)", re.ASCII)
"""Most addresses have nothing to take apart, and matching one is twenty times faster."""

LONGEST_ADDRESS = 2_000

_HOST = r"(?:localhost|(?:[\w-]+\.)+[^\W\d_]{2,}|\d+(?:\.\d+){3})(?::\d+)?"
_WITHOUT_SCHEME = re.compile(rf"www\.\S+|{_HOST}[/?]\S*", re.IGNORECASE)
_SITE_ALONE = re.compile(_HOST)


def without_tracking(url: str) -> str:
    """The same page's address, less its tracking parameters and its place on the page."""
    parts = urlsplit(url.strip())
    kept = [pair for pair in parts.query.split("&") if not _TRACKING.fullmatch(pair.split("=")[0])]
    # A fragment such as #!/story/7 picks the page itself.
    route = parts.fragment if parts.fragment.startswith(("!", "/")) else ""
    return urlunsplit(parts._replace(query="&".join(filter(None, kept)), fragment=route))


def canonical_url(url: str) -> str:
    """What identifies the article: equal for http and https, `www.`, a last slash and escapes.

    It is a stored key, so it must never change. That rules out w3lib's `canonicalize_url`, which
    respells queries such as `?print`, and whose own form changes between its releases.
    """
    if plain := _PLAIN.fullmatch(url):
        return f"https://{plain[1]}{plain[2].rstrip('/')}"
    try:
        parts = urlsplit(without_tracking(url))
    except ValueError:
        return url.strip()
    host = re.sub(r"^www\.|:(80|443)$", "", parts.netloc.lower())
    path = _escaped(parts.path).rstrip("/")
    query = "&".join(sorted(_escaped(parts.query).split("&")))
    return urlunsplit(("https", host, path, query, parts.fragment))


def site_of(url: str) -> str:
    """The host, which is the same for its mobile and AMP editions."""
    return re.sub(r"^(m|amp)\.", "", canonical_url(url).partition("//")[2].split("/")[0])


def title_from(url: str) -> str:
    """The headline that an address spells out, for a story that gives no other."""
    path = re.sub(r"^[^/]*//[^/?#]*|[?#].*", "", url)
    longest = max(unquote(path).split("/"), key=len)
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"\.\w+$", "", longest))).capitalize()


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


def _escaped(part: str) -> str:
    """One spelling for é, %c3%a9 and %C3%A9, and for ~ and %7E."""

    def spelling(escape: re.Match[str]) -> str:
        character = chr(int(escape[0][1:], 16))
        is_plain = character.isascii() and (character.isalnum() or character in "-._~")
        return character if is_plain else escape[0].upper()

    return _ESCAPE.sub(spelling, quote(part, safe=_URL_PUNCTUATION, errors="replace"))
