"""What each database's reader finds in a download, and the articles that are made of it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import pairwise
from typing import NamedTuple

from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.date_column import DateColumn, DateOrder, day_in_words
from nightdesk.core.formats.entries import FileEntry
from nightdesk.core.formats.files import GARBLED, Refusal, is_garbled
from nightdesk.core.pipeline.intake.markup import DocumentBlock
from nightdesk.core.records import Article, Record

WORD_COUNT = re.compile(r"\d[\d., ]{0,9}[^\W\d]+")
"""`1,204 words`, `310 Wörter`."""
SENTENCE_END = tuple(".!?:;\"”'’»)")
_FULL_PREFORMATTED_LINE = 55

_DOCUMENT = r"(?i:do[ck]ument(?:s|e|en|os?|i)?)"
_COUNTER = re.compile(
    rf"(?:FOCUS - )?(?P<before>{_DOCUMENT} )?\d[\d.,]{{0,9}} (?i:of|von|de|van|di|sur|af|av) "
    rf"(?P<total>\d[\d.,]{{0,9}})(?(before)(?: {_DOCUMENT})?| {_DOCUMENT})"
)
_COPYRIGHT = re.compile(r"(?:(?:copyright|©|\(c\)) ?){1,2}(?:19|20)\d\d\b.{0,300}", re.IGNORECASE)
_NO_HEADLINE = re.compile(r"\W*no (?:headline|title)(?: in original| available)?\W*", re.IGNORECASE)


class Document(Record, frozen=True):
    title: str = ""
    outlet: str = ""
    date: str = ""
    """As written, perhaps with a weekday, a time and an edition."""
    paragraphs: Sequence[str] = ()
    abstract: str = ""
    """Stands in for the text, if there is none."""
    fields: dict[str, str] = {}
    """The byline, the section, captions and the like, by their labels in lower case."""
    printing: str = ""
    """Whatever tells two printings of one story apart, such as the edition and the page."""
    number: str = ""
    """The database's own, if it gives one."""
    permalink: str | None = None


class Download(NamedTuple):
    documents: list[Document]
    stated: int = 0
    """How many documents the file says that it has."""
    unread: Sequence[str] = ()
    """The files of a zip that hold no articles."""


def entries_of(
    database: str, documents: Sequence[Document], order: DateOrder | None
) -> Iterator[FileEntry | Refusal]:
    """An article for each document.

    It is known by its permalink or its number, or else by all that it says. A permalink or a
    number that an earlier, different document has is not its own, and is not used.
    """
    dates = DateColumn(lambda: (document.date for document in documents), order)
    owners: dict[str | None, str] = {}
    for position, document in enumerate(documents, 1):
        paragraphs = (line for line in document.paragraphs if not _COPYRIGHT.fullmatch(line))
        where, text = f"document {position}", "\n\n".join(paragraphs)
        said = (document.outlet, document.date, document.printing, document.title, text)
        if any(map(is_garbled, (*said, document.abstract, *document.fields.values()))):
            yield Refusal(where, GARBLED)
            continue
        digest = sha256("|".join("".join(part.split()) for part in said).encode()).hexdigest()[:32]
        number, permalink = (
            name if name and owners.setdefault(name, digest) == digest else None
            for name in (document.number, document.permalink)
        )
        try:
            published, unread = day_in_words(document.date) or dates.read(document.date), {}
        except NightdeskError:  # A magazine's "Spring 2010" is no reason to lose the story.
            published, unread = None, {"publication date": document.date}
        article = Article(
            title="" if _NO_HEADLINE.fullmatch(document.title) else document.title,
            text=text or document.abstract or None,
            partial=not text and bool(document.abstract),
            url=permalink,
            published=published,
            outlet=document.outlet or None,
            source_id=number,
            key=f"{database}:{number or digest}",
            extras=document.fields | unread,
        )
        yield FileEntry(where, article)


def is_counter(line: str) -> bool:
    """The line above a document: `3 of 200 DOCUMENTS`, `Dokument 3 von 200`."""
    return total_in(line) is not None


def total_in(counter: str) -> int | None:
    found = len(counter) < 200 and _COUNTER.fullmatch(" ".join(counter.split()))
    return int(re.sub(r"\D", "", found["total"])) if found else None


def paragraphs_in(blocks: Iterable[DocumentBlock]) -> list[str]:
    """A line break ends a paragraph, unless the sentence plainly runs on past it."""
    paragraphs: list[list[str]] = []
    for block in blocks:
        for above, line in pairwise([".", *block.lines]):
            is_full = "pre" in block.marks and len(above) > _FULL_PREFORMATTED_LINE
            if above.endswith(SENTENCE_END) or not (line[0].islower() or is_full):
                paragraphs.append([])
            paragraphs[-1].append(line)
    return [" ".join(lines) for lines in paragraphs]


def gathered(parts: Iterable[tuple[str | None, str]]) -> dict[str, str]:
    """Values by their labels. A part with no label continues the one before it."""
    fields: dict[str, list[str]] = {}
    values: list[str] = []
    for label, value in parts:
        values = fields.setdefault(label.lower(), []) if label else values
        values.append(value)
    return {label: text for label, each in fields.items() if (text := " ".join(each).strip())}
