"""The frozen records that every layer passes."""

from collections.abc import Mapping
from datetime import date
from typing import Any, Literal, get_args

from msgspec import Struct


class Record(Struct, frozen=True, omit_defaults=True):
    """Immutable, compared by value, and stored as JSON. Copy with `msgspec.structs.replace`."""


class PartialDate(Record, frozen=True, tag="date"):
    """As much of a date as the article gives: a month may come without its year."""

    year: int | None = None
    month: int | None = None
    day: int | None = None


class Place(Record, frozen=True, tag="place"):
    """Anything from a country down to a venue. A US region is its postal code."""

    venue: str | None = None
    city: str | None = None
    region: str | None = None
    country: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    written: str | None = None
    """An imported location, letter for letter, so that it goes out as it came in."""


class Size(Record, frozen=True, tag="size"):
    """A crowd: the article's phrase and its number. Zero is a size; unknown is no `Size`."""

    number: int | None = None
    phrase: str | None = None


ERASED = "erased"
"""The key that an erased victim's row has in place of `name`. Their rows share its value."""


class Person(Record, frozen=True, tag="person"):
    """One row of a people field: someone named, or a group if `values` has no `name`."""

    values: "dict[str, Value]"
    code: str | None = None
    """Identifies the person or group across reports, and replaces the name in exports."""
    also: tuple[str, ...] = ()
    """Other codes that are taken for the same person or group."""
    apart: tuple[str, ...] = ()
    """The codes of those whom a coder says that this is not. Stored, they become rulings."""
    among: tuple[str, ...] = ()
    """Likewise, of the group that this person is one of, or of the people in this group."""

    @property
    def name(self) -> str | None:
        name = self.values.get("name")
        return str(name) if name else None

    @property
    def known_as(self) -> str | None:
        """The name or, for somebody erased, a token by which their rows still count as one."""
        return self.name or (str(self.values[ERASED]) if ERASED in self.values else None)

    @property
    def codes(self) -> tuple[str, ...]:
        return (self.code, *self.also) if self.code else self.also


Value = bool | int | str | PartialDate | Place | Size | tuple[str | Person, ...]
Values = dict[str, Value]
"""Field name to value. An unknown value has no key: never None, "" or (). Never mutated."""

How = Literal["confirmed", "carried", "title", "imported"]
Sample = Literal["double", "blank"]
Part = Literal["title", "text", "published", "outlet", "partial"]
"""What can differ between two versions of an article."""
Matter = Literal["number", "negation", "date", "name"]
"""The sorts of word that can change what an article reports."""
Verdict = Literal["reported", "verified", "retracted"]
CaseState = Literal["detained", "missing", "released", "dead", "charged", "sentenced", "cleared"]
CASE_STATES: tuple[CaseState, ...] = get_args(CaseState)
MAX_REASON_CHARACTERS = 2000


class Article(Record, frozen=True):
    """One news story, as one of its versions has it."""

    title: str = ""
    text: str | None = None
    """Paragraphs with a blank line between them; None while the page could not be read."""
    url: str | None = None
    published: date | None = None
    crawled: date | None = None
    outlet: str | None = None
    town: str | None = None
    """The outlet's town, which need not be the event's."""
    source_id: str | None = None
    """The `id` that the article had in the file that it came from."""
    extras: dict[str, Any] = {}
    id: int = 0
    """Its number in the database; 0 until it is stored."""
    partial: bool = False
    """The text is known to be only a part of the story, such as a teaser or an API's stub."""
    edited: tuple[Part, ...] = ()
    """The parts that a coder has set, which nothing that arrives may replace."""
    version: int = 1
    """Which of its versions this is, in the order in which they were seen."""
    key: str | None = None
    """What a stored article without a URL is known by, whatever becomes of its text."""

    @property
    def whole_text(self) -> str:
        """Empty if the text is missing or partial."""
        return "" if self.partial else self.text or ""


class Span(Record, frozen=True):
    """Characters of `Article.text`."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def shifted(self, by: int) -> "Span":
        return Span(self.start + by, self.end + by)


def span_key(field: str, row: int | None = None) -> str:
    """What `Report.spans` files a field's evidence under, or that of one of its people."""
    return field if row is None else f"{field}.{row}"


class Report(Record, frozen=True):
    """What one review says about one event."""

    values: Values
    evidence: tuple[int, ...] = ()
    """Paragraphs of the text, counted from 1; 0 is the title."""
    spans: dict[str, Span] = {}
    """Where the article gives each field's value, and each person: see `span_key`."""
    event_id: str | None = None
    """The event's UUID; None asks for a new event."""
    extras: dict[str, Any] = {}
    """Imported columns that the codebook has no field for."""
    note: str | None = None
    """The coder's own words on the event. They may name anybody."""


class Review(Record, frozen=True):
    """One coder's decision on one article under one codebook. No reports: nothing found."""

    codebook: str
    coder: str
    how: How
    reports: tuple[Report, ...] = ()
    model: str | None = None
    """The model whose pre-fill was shown, if one was."""
    shown: tuple[Values, ...] | None = None
    """That pre-fill, as the coder first saw it."""
    sample: Sample | None = None
    seconds: float | None = None
    keys: int | None = None
    """Seconds and keys are for the whole article, and the same on each of its reviews."""
    made: str | None = None
    """UTC, in ISO form. This and the rest are set by the database."""
    article_id: int = 0
    source_article_id: int | None = None
    """The article that a carried review points at. Its reports are that article's."""
    id: int = 0
    version: int | None = None
    """The version of the article that it saw. None is stored as the current one."""


class Event(Record, frozen=True):
    """One real occurrence, worked out from its standing reports."""

    id: str
    number: int
    codebook: str
    values: Values
    articles: int
    """How many count for it. None do for a retracted event, which keeps it out of every count."""
    verdict: Verdict = "reported"

    @property
    def is_reported(self) -> bool:
        """Whether any report of it stands, counted or not."""
        return bool(self.articles) or self.verdict == "retracted"

    @property
    def backing(self) -> str:
        """What it rests on, to show beside its number: `3 articles`, `verified, 1 article`."""
        articles = f"{self.articles:,} article{'s' * (self.articles != 1)}"
        return {"verified": f"verified, {articles}", "retracted": "retracted"}.get(
            self.verdict, articles
        )


class Ruling(Record, frozen=True):
    """The team's verdict on an event or an article, with why, who gave it and when."""

    verdict: Verdict
    reason: str
    coder: str
    made: str


class CaseUpdate(Record, frozen=True):
    """What later became of a victim, such as a charge or a release. It is not a new attack."""

    id: str
    code: str
    article_id: int | None
    kind: str
    date: str
    """ISO, perhaps without its day or month."""
    note: str
    coder: str
    made: str


class Choice(Record, frozen=True):
    """A coder's ruling on one field of an event: follow that article, or else take `value`."""

    article_id: int | None = None
    value: Value | None = None


class Guess(Record, frozen=True):
    """How a model came by one value, or by leaving it blank."""

    confidence: float
    sure: bool
    """A guess that is not sure is shown with `?`, and Enter stops at it."""
    span: Span | None = None
    alternatives: tuple[Value | None, ...] = ()
    """The runners-up, best first. None is "not stated"."""


class SuggestedReport(Record, frozen=True):
    """One event as a model guesses it. It is in no count until a coder confirms it."""

    values: Values
    guesses: dict[str, Guess] = {}
    """By field name. A people field's alternatives each hold one person who was left out."""
    evidence: tuple[int, ...] = ()


class Suggestion(Record, frozen=True):
    """A model's pre-fill for one article under one codebook. No export or count reads it."""

    codebook: str
    model: str
    score: float
    """From 0 to 1: how likely the article is to report such an event."""
    reports: tuple[SuggestedReport, ...] = ()
    count_sure: bool = True
    skippable: bool = False
    """The score is below the model's threshold for title triage."""
    spare: tuple[SuggestedReport, ...] = ()
    """Events that narrowly missed, best first. The coder's "new" starts from these."""
    digest: tuple[Span, ...] = ()
    """What the desk shows unfolded, in order; the same under every codebook. Empty: all of it."""
    unread: str | None = None
    """Why the model could not read the article, such as "not in English"."""
    fallback: str | None = None
    """Why the default engine made this in place of the team's large model, if it did."""


class CodedArticle(Record, frozen=True):
    """An article with its coding, as files hold it and as training reads it."""

    article: Article
    reports: Mapping[str, tuple[Report, ...]] = {}
    """By codebook. A missing codebook means that nobody looked."""
    coder: str | None = None
    how: How | None = None
    """None where the file does not say that a person reviewed it."""


class Neighbour(Record, frozen=True):
    """How much of an article's wording another one shares."""

    article_id: int
    other_id: int
    jaccard: float
    containment: float
    """The share of the shorter one's shingles that the longer one has."""
