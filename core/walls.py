"""Tells a story from a wall: a consent, bot-check, region or "not found" page in its place.

A wall has little to do with the link that led to it, and a site serves the same one for many
addresses. Those two signs hold in any language. The stock phrases of walls are a third, for a
page that came by no link.
"""

import re
from collections.abc import Sequence
from hashlib import sha256

from nightdesk.core.records import Article, Record
from nightdesk.core.text import UNSPACED, count_words, fold
from nightdesk.core.urls import title_from

UNRELATED = "a page unrelated to its link"
REPEATED = "one page for many addresses"
PAYWALL = "a paywall"

LONGEST_WALL = 12_000
"""Characters. A consent page that lists its purposes can be as long as a story."""
_LONGEST_UNKNOWN_WALL_WORDS = 300
_FITS_FROM = 0.5
_UNRELATED_UP_TO = 0.2

# These are matched on folded text, which has no capitals, accents or punctuation.
_PHRASES = {
    "a consent page": (
        r"\b(?:use[sd]?|using|accept|allow|reject|manage|utili[sz]\w+|usa\w*|verwende\w|nutz\w+"
        r"|gebruik\w*|anvander|uzywa\w*|использ\w+|ace[ipt]t\w+|accett\w+)(?: \w+){0,3} cookie"
        r"|cookies? (?:policy|settings|preferences|consent|notice)\b"
        r"|(?:value|respect|care about) your privacy|your privacy choices|before you continue"
        r"|(?:we|us) and our(?: \w+){0,2} partners|wir und unsere(?: \w+)? partner"
        r"|(?:nous et nos|nosotros y nuestros)(?: \w+)? (?:partenaires|socios)"
    ),
    "a bot check": (
        r"(?:you ?a?re|are you) (?:a |not a )?(?:human|robot|bot|real person)\b|captcha"
        r"|(?:checking|verifying) (?:if the site|your (?:browser|connection))|press (?:and )?hold"
        r"|security of your connection|unusual (?:traffic|activity) from|you have been blocked"
        r"|(?:enable|turn on) (?:javascript|js|cookies)|javascript is (?:disabled|required)"
        r"|^(?:just a moment|one moment please|attention required|access denied)\b"
        r"|pardon our interruption|\b(?:kein|pas un|no (?:eres|es) un|nao e um) robo|не робот"
        r"|ein mensch sind|etes (?:un )?humain|\beres (?:un )?(?:ser )?humano"
    ),
    "a region block": (
        r"(?:not|un|nt) ?(?:\w+ )?(?:available|accessible) (?:\w+ ){0,3}(?:your (?:region|country"
        r"|location|area)|european|the eu\b)|european economic area|unavailable for legal reasons"
        r"|in ihre[mr] (?:land|region) (?:\w+ )?nicht|disponi\w+ (?:en|dans|n[oa]|em|nel(?:la)?)"
        r" (?:tu|su|votre|seu|sua|tu[oa]) (?:pais|pays|paese|regi\w+)|в вашем регионе"
    ),
    "a “not found” page": (
        r"\b(?:page|article|story|content|url)\b(?: \w+){0,7} (?:(?:not|cannot|cant|couldnt) "
        r"(?:be )?found|does ?no?t exist|no longer (?:exists|available)|has expired"
        r"|is gone|has been (?:moved|removed|deleted))"
        r"|(?:cannot|cant|could ?no?t) (?:seem to )?find (?:the|that|this|what) (?:page|you)"
        r"|^(?:error )?404\b|\b404 (?:error|not found)|^not found|seite(?: \w+){0,4} nicht gefunden"
        r"|pagina (?:no|nao|non) (?:encontrada|existe|trovata)|page (?:introuvable|non trouvee)"
        r"|page(?: \w+){0,4} nexiste (?:pas|plus)|страница не наидена"
    ),
}
_NOTICES = {kind: re.compile(phrases) for kind, phrases in _PHRASES.items()}
_WALL_WORD = re.compile(r"cookie|javascript|gdpr|\b404\b")
_REPORTING = re.compile(
    r"\b(?:said|says|told|(?:mon|tues|wednes|thurs|fri|satur|sun)day|yesterday|police"
    r"|dijo|dijeron|afirmo|informo|disse|afirmou|declare|indique|selon (?:la police|les? \w+ateurs)"
    r"|sagten?|zei|detto|заявил\w*|сообщил\w*|policia|polizei|polizia|lunes|martes|miercoles"
    r"|jueves|viernes|sabado|domingo|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche"
    r"|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch)\b"
)
_HAPPENING = re.compile(
    r"\b(?:protest|manifest|demonstra[tn]|march(?:ed|ers|aron|an)\b|rallied|huelga|greve|streik"
    r"|a[ck]tivist|arrest|dozens of|this (?:morning|afternoon|evening)|last night|протест|митинг)"
)
"""Too weak to clear a page with a wall's phrases, but enough for a brief under another title."""
_OFFICE_HOURS = re.compile(r"monday (?:to |through )?\w+day")
_SERIAL = re.compile(r"(?=\S*\d)\S{7}")
_COMMON_STEMS = {
    *("about", "after", "again", "befor", "from", "have", "here", "html", "into", "more", "news"),
    *("over", "read", "story", "that", "their", "they", "this", "what", "when", "will", "with"),
    *("your", "artic", "full", "page", "para", "pour", "dans", "avec", "sobre", "nach", "eine"),
}


class Sighting(Record, frozen=True):
    """What was asked for, on one occasion when a site served a certain text."""

    headline: str
    """The link's title, or else the words of its address."""
    title: str
    """The page's own."""
    fits: bool
    """The text has to do with the link."""
    is_news: bool
    """It reports as news does, or it fits and has a date of publication."""
    article_id: int | None = None


def is_wall(article: Article) -> bool:
    """Whether a text that came by no link, or was stored earlier, is plainly a wall."""
    return bool(article.text and _notice(article, ""))


def wall_in(page: Article, headline: str, url: str, is_dated: bool) -> str | None:
    """What kind of wall a page is, as far as one visit can tell. `headline` is the link's title."""
    if kind := _notice(page, headline):
        return kind
    text = page.text or ""
    lead = text.partition("\n\n")[0]
    if not text or len(text) > LONGEST_WALL or reports(lead):
        return None
    # Below its notice, a wall may show the site's latest news.
    kind = _kind_named(page.title)
    if not kind and headline and not has_to_do_with(page.title, headline, url, _UNRELATED_UP_TO):
        kind = _kind_named(lead)
    if kind and not is_dated and not has_to_do_with(text, headline, url):
        return kind
    if reports(text):
        return None
    words = fold(_without_echo(text, headline))
    # An address spells a Russian headline in Latin letters, and shares no word with its story.
    is_latin = len(words.encode()) < 1.3 * len(words)
    slug = title_from(url) if is_latin else ""
    clues = [clue for clue in (headline, slug) if len(_stems(clue)) > 1]
    if not clues or _share(clues, words) > _UNRELATED_UP_TO:
        return None
    if _WALL_WORD.search(words):
        return UNRELATED
    is_short = count_words(text) <= _LONGEST_UNKNOWN_WALL_WORDS
    is_titled = _share(clues, fold(page.title)) > _UNRELATED_UP_TO
    is_vouched_for = is_titled or is_dated or _HAPPENING.search(words)
    return UNRELATED if is_short and not is_vouched_for else None


def _kind_named(line: str) -> str | None:
    return next((kind for kind, phrases in _NOTICES.items() if phrases.search(fold(line))), None)


def _notice(page: Article, headline: str) -> str | None:
    """The kind of wall whose phrases are in the page's title, or in half of its text."""
    text = page.text or ""
    if len(text) > LONGEST_WALL or reports(text):
        return None
    title, lines = fold(page.title), [fold(line) for line in text.split("\n\n")]
    for kind, phrases in _NOTICES.items():
        held = sum(len(line) for line in lines if phrases.search(line))
        is_title = phrases.search(title) and (held or len(text) < 500)
        if is_title or held * 2 > sum(map(len, lines)):
            # A story about cookies or captchas is vouched for by the link to it.
            words = fold(_without_echo(text, headline))
            return None if len(_stems(headline)) > 2 and _share([headline], words) > 0.6 else kind
    return None


def reports(text: str) -> bool:
    """Whether it tells who said what, or on which day, as news does and a notice does not."""
    return any(_REPORTING.search(_OFFICE_HOURS.sub("", fold(line))) for line in text.split("\n\n"))


def has_to_do_with(text: str, headline: str, url: str, share: float = _FITS_FROM) -> bool:
    """Whether a text has this share of the words of a link's title, or of its address."""
    return _share([headline, title_from(url)], fold(text)) >= share


def fingerprint(text: str, headline: str) -> bytes:
    """The same for two servings of a wall, which may quote the address, the time or an id."""
    kept = [word for word in _without_echo(text, headline).split() if not _SERIAL.match(word)]
    return sha256(" ".join(kept).encode()).digest()[:16]


def sighting(page: Article, headline: str, url: str, is_dated: bool) -> Sighting:
    text = page.text or ""
    fits = has_to_do_with(_without_echo(text, headline), headline, url)
    is_news = reports(text) or (fits and is_dated)
    return Sighting(headline or title_from(url), page.title, fits, is_news)


def walled_among(sightings: Sequence[Sighting]) -> list[Sighting]:
    """Of the occasions on which one site served one text, those on which it was a wall.

    One story may have several addresses, so it takes two links to other things. If the text is a
    story that the site falls back on, its own link keeps it.
    """
    misfits = [each for each in sightings if not each.fits]
    if not any(_are_for_different_stories(misfits[0], other) for other in misfits[1:]):
        return []
    return [s for s in sightings if not (s.is_news and (s.fits or _is_titled_as_asked(s)))]


def _are_for_different_stories(a: Sighting, b: Sighting) -> bool:
    if a.title == b.title and (_is_titled_as_asked(a) or _is_titled_as_asked(b)):
        return False
    first, second = _stems(a.headline), _stems(b.headline)
    return not a.is_news or min(len(first - second), len(second - first)) > 0


def _is_titled_as_asked(seen: Sighting) -> bool:
    return _share([seen.headline], fold(seen.title)) > _FITS_FROM


def _without_echo(text: str, headline: str) -> str:
    """A wall may quote the address or the title that was asked for."""
    if headline and headline in text:
        quoted = rf"(?:^|[\"“‘'«„]){re.escape(headline)}(?:$|[,.]?[\"”’'»“])"
        text = re.sub(quoted, "", text, flags=re.MULTILINE)
    return " ".join(word for word in text.split() if "/" not in word and "%2F" not in word)


def _share(clues: Sequence[str], words: str) -> float:
    """The greatest share of any clue's words that a folded text has."""
    spaced = f" {words}"
    found = [
        sum((stem if UNSPACED.match(stem) else f" {stem}") in spaced for stem in stems) / len(stems)
        for stems in map(_stems, clues)
        if stems
    ]
    return max(found, default=0)


def _stems(line: str) -> set[str]:
    """The starts of its telling words, or each pair of letters in a script without spaces."""
    stems = set()
    for word in fold(line).split():
        if UNSPACED.search(word):
            stems |= {word[at : at + 2] for at in range(len(word) - 1)}
        elif len(word) > (3 if word.isascii() else 1) and word.isalpha():
            stems.add(word[:5])
    return stems - _COMMON_STEMS
