"""One address for one article, however a link to it was written."""

import re
from urllib.parse import quote, urlsplit, urlunsplit

_TRACKING = re.compile(
    r"utm_.*|mc_[ce]id|_ga|_gl|_hs(enc|mi)|(fb|g|d|ms|tw|y)(cl|clk)id|igshid|mkt_tok|cmpid|ocid"
    r"|ncid|icid|smid|smtyp|ito|ns_.*|at_(medium|campaign|custom\d)|ref_src|xtor|wt[._]mc(_id)?|cmp|taid",
    re.IGNORECASE,
)
_URL_PUNCTUATION = "%/:=&?~+!$,;'@()*[]"
_PLAIN = re.compile(r"https?://(?:www\.)?+([a-z0-9.-]+)(/[\w./%,-]*)", re.ASCII)
"""Most addresses have nothing to take apart, and matching one is twenty times faster."""


def without_tracking(url: str) -> str:
    """The same page's address, less its tracking parameters and its place on the page."""
    parts = urlsplit(url.strip())
    kept = [pair for pair in parts.query.split("&") if not _TRACKING.fullmatch(pair.split("=")[0])]
    # A fragment such as #!/story/7 picks the page itself.
    route = parts.fragment if parts.fragment.startswith(("!", "/")) else ""
    return urlunsplit(parts._replace(query="&".join(filter(None, kept)), fragment=route))


def canonical_url(url: str) -> str:
    """What identifies the article: equal for http and https, `www.` and a closing slash."""
    if plain := _PLAIN.fullmatch(url):
        return f"https://{plain[1]}{plain[2].rstrip('/')}"
    try:
        parts = urlsplit(without_tracking(url))
    except ValueError:
        return url.strip()
    host = re.sub(r"^www\.|:(80|443)$", "", parts.netloc.lower())
    path = quote(parts.path.rstrip("/"), safe=_URL_PUNCTUATION)
    query = "&".join(sorted(parts.query.split("&")))
    return urlunsplit(("https", host, path, query, parts.fragment))
