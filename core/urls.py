"""One address for one article, however a link to it was written."""

import re
from urllib.parse import quote, unquote, urlsplit, urlunsplit

_TRACKING = re.compile(
    r"utm_.*|mc_[ce]id|_ga|_gl|_hs(enc|mi)|(fb|g|d|ms|tw|y)(cl|clk)id|igshid|mkt_tok|cmpid|ocid"
    r"|ncid|icid|smid|smtyp|ito|ns_.*|at_(medium|campaign|custom\d)|ref_src|xtor|wt[._]mc(_id)?|cmp|taid",
    re.IGNORECASE,
)
_URL_PUNCTUATION = "%/:=&?~+!$,;'@()*[]"
_ESCAPE = re.compile(r"%[0-9a-f]{2}", re.IGNORECASE)
_PLAIN = re.compile(r"https?://(?:www\.)?+([a-z0-9.-]+)(/[\w./,-]*)", re.ASCII)
"""Most addresses have nothing to take apart, and matching one is twenty times faster."""


def without_tracking(url: str) -> str:
    """The same page's address, less its tracking parameters and its place on the page."""
    parts = urlsplit(url.strip())
    kept = [pair for pair in parts.query.split("&") if not _TRACKING.fullmatch(pair.split("=")[0])]
    # A fragment such as #!/story/7 picks the page itself.
    route = parts.fragment if parts.fragment.startswith(("!", "/")) else ""
    return urlunsplit(parts._replace(query="&".join(filter(None, kept)), fragment=route))


def canonical_url(url: str) -> str:
    """What identifies the article: equal for http and https, `www.`, a last slash and escapes."""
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


def _escaped(part: str) -> str:
    """One spelling for é, %c3%a9 and %C3%A9, and for ~ and %7E."""

    def spelling(escape: re.Match[str]) -> str:
        character = chr(int(escape[0][1:], 16))
        is_plain = character.isascii() and (character.isalnum() or character in "-._~")
        return character if is_plain else escape[0].upper()

    return _ESCAPE.sub(spelling, quote(part, safe=_URL_PUNCTUATION, errors="replace"))


def site_of(url: str) -> str:
    """The host, which is the same for its mobile and AMP editions."""
    return re.sub(r"^(m|amp)\.", "", canonical_url(url).partition("//")[2].split("/")[0])


def title_from(url: str) -> str:
    """The headline that an address spells out, for a story that gives no other."""
    path = re.sub(r"^[^/]*//[^/?#]*|[?#].*", "", url)
    longest = max(unquote(path).split("/"), key=len)
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"\.\w+$", "", longest))).capitalize()
