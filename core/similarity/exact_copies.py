"""The hash that says two articles have the same words, so that one review may serve both.

Only case, quotes, spacing and known boilerplate are ignored. Whatever is in doubt stays in the
hash: that costs a coder one look at a diff, where a wrong match would put wrong data in unseen.
"""

import hashlib
import re
import unicodedata

from nightdesk.core.records import Article
from nightdesk.core.similarity.words import is_number_date_or_negation, listed, lowered
from nightdesk.core.walls import is_wall

LEAST_WORDS = 100
"""Paywall stubs are all alike."""

_LONGEST_BOILERPLATE = 300
_FURNITURE = re.compile(
    r"[-–—\s]*(?:ad|advertisement|advertising|sponsored content|loading|share this(?: article)?"
    r"|(?:story|article) continues (?:below|after)(?: th(?:is|e))?(?: ad| advertisement)?"
    r"|continue reading below|all rights reserved)[-–—:.…\s]*|[_*]{3,}",
    re.IGNORECASE,
)
_CAPITALISED = r"[A-ZÀ-Þ](?:[^\W\d_]|['’.-])*"
_WRITER = rf"{_CAPITALISED}(?: {_CAPITALISED}){{1,2}}?"
_AGENCY = r"(?i:(?:the )?associated press|ap|reuters|afp|cnn)"
_ROLE = rf"(?:{_AGENCY}|(?i:(?:staff |senior )?(?:writer|reporter|correspondent)s?|staff))"
_BYLINE = re.compile(
    rf"(?i:by):? (?:{_AGENCY}|(?P<writers>{_WRITER}(?: (?i:and|&) {_WRITER})?)"
    rf"(?:(?:,| [-–—|/])? {_ROLE})?)"
)
_YEARS = r"(?:19|20)\d\d(?:[-–](?:19|20)\d\d)?"
_COPYRIGHT = re.compile(
    rf"\(?(?=.*(?:©|{_YEARS}))(?:(?i:copyright|©|\(c\)) ?){{1,2}}(?:{_YEARS},? )?(?:by )?"
    rf"(?P<holder>{_CAPITALISED}(?:,? {_CAPITALISED}){{0,5}}?)(?: {_YEARS})?[.,]?"
    r"(?i: all rights reserved\.?| click here for reprint permission\.?"
    r"| this material may not be published, broadcast, rewritten,? or redistributed"
    r"(?: without permission)?\.?)*\)?"
)
_AFTER_TITLE = re.compile(r"(?P<headline>.+) [-–—|] (?P<outlet>.+)")
_MASTHEAD = re.compile(
    rf"(?:{_CAPITALISED} ){{1,4}}(?:Chronicle|Courier|Dispatch|Enquirer|Examiner|Gazette|Globe"
    r"|Guardian|Herald|Inquirer|Journal|Ledger|News|Observer|Post|Press|Progress|Record|Register"
    r"|Sentinel|Telegraph|Times|Tribune)"
)
# Words that show a line to be part of the story, though it is shaped like a credit.
_NOT_IN_A_CREDIT = listed("""
    police officer officers deputy deputies sheriff sgt sergeant troops soldiers forces army militia
    gunmen guards rebels security court judge order decree governor gov mayor president minister
    senator sen rep general chief government council union protesters activists students workers
    mob crowd arrested killed jailed beaten shot raided banned closed dead force
    a an at by for from in on to with against after over says
    noon midnight dawn dusk nightfall morning afternoon evening night christmas easter day eve
    spring summer autumn fall winter early late
    bad good big little some more less much major slow fake false hard criminal prison facebook
""")
_QUOTATION = re.compile(r'"[^"\n]*"')
_FIRST_PERSON = re.compile(r"\b(?:i|me|my)\b")


def wording_hash(article: Article) -> bytes | None:
    """Equal only if two titles and bodies are. None if short, partial or a wall."""
    body = _normalised("\n".join(_without_boilerplate(article.whole_text)))
    if body.count(" ") + 1 < LEAST_WORDS or is_wall(article):
        return None
    title = _normalised(_headline(article, body))
    return hashlib.blake2b(f"{title}\n{body}".encode(), digest_size=16).digest()


def _normalised(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", lowered(text)).split())


def _without_boilerplate(text: str) -> list[str]:
    lines = [line for line in map(str.strip, text.splitlines()) if line and not _is_furniture(line)]
    for index in (0, 1, -1):
        if len(lines) > 1 and _is_byline(lines, index % len(lines)):
            del lines[index]
            break
    return lines


def _is_furniture(line: str) -> bool:
    if len(line) > _LONGEST_BOILERPLATE:
        return False
    if notice := _COPYRIGHT.fullmatch(line):
        return _is_only_a_name(notice["holder"])
    return _FURNITURE.fullmatch(line) is not None


def _is_byline(lines: list[str], index: int) -> bool:
    """A line that names the writer, provided that the writer is no part of the story."""
    byline = len(lines[index]) <= _LONGEST_BOILERPLATE and _BYLINE.fullmatch(lines[index])
    ends_a_sentence = index > 0 and not lines[index - 1].endswith(tuple('.!?"”'))
    if not byline or ends_a_sentence:
        return False
    if not byline["writers"]:
        return True
    story = lowered("\n".join(lines[:index] + lines[index + 1 :]))
    surnames = [
        lowered(name).split()[-1] for name in re.split("(?i) (?:and|&) ", byline["writers"])
    ]
    return (
        _is_only_a_name(byline["writers"])
        and not any(re.search(rf"\b{re.escape(name.strip('.'))}\b", story) for name in surnames)
        and not _FIRST_PERSON.search(_QUOTATION.sub("", story))
    )


def _headline(article: Article, body: str) -> str:
    """The title without its outlet's name. An outlet that the story is about stays in."""
    parts = len(article.title) <= _LONGEST_BOILERPLATE and _AFTER_TITLE.fullmatch(article.title)
    if not parts or not _is_only_a_name(parts["outlet"]):
        return article.title
    name = _normalised(parts["outlet"])
    is_its_own = name == _normalised(article.outlet or "")
    is_a_masthead = _MASTHEAD.fullmatch(parts["outlet"]) and name not in body
    return parts["headline"] if is_its_own or is_a_masthead else article.title


def _is_only_a_name(credit: str) -> bool:
    without_initials = re.sub(r"\b[A-Z]\.", "", credit)
    words = re.findall(r"[\w']+|[^\w\s]", lowered(without_initials))
    return not any(word in _NOT_IN_A_CREDIT or is_number_date_or_negation(word) for word in words)
