"""What every reader gives: an article from a file, with any coding that the file has for it."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Protocol, TypeVar

import msgspec

from nightdesk.core.dataset.event_values import people_in
from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.files import Refusal
from nightdesk.core.records import Article, CaseUpdate, Person, Record, Review, Ruling, Value
from nightdesk.core.store.tags import TeamTag


class Rulings(Record, frozen=True):
    """What coders did to an event, beyond reporting it."""

    corrected: dict[str, Value | None] = {}
    stands: tuple[str, ...] = ()
    """Fields that follow this article."""
    merged: tuple[str, ...] = ()
    """The ids of the events that went into it."""
    ruling: Ruling | None = None

    @property
    def people(self) -> list[Person]:
        """Those in a list that a coder set on the event."""
        return people_in({name: each for name, each in self.corrected.items() if each})


class CitedUpdate(Record, frozen=True):
    """A case update beside its source, which a file cannot give by number."""

    update: CaseUpdate
    article: Article | None = None
    retraction: Ruling | None = None
    """Of that article."""
    unlisted: Person | None = None
    """Whom it is about, where no report lists them any more."""


class Amendment(Record, frozen=True):
    """An entry's review holds the rows of an imported one, with some added or corrected."""

    review_id: int | None
    """It takes that review's place, but no other's."""
    added: int
    corrected: int


class FileEntry(Record, frozen=True):
    """One article of a file, and all that the file says of it."""

    where: str
    article: Article
    reviews: tuple[Review, ...] = ()
    """The labels. A review's coder is empty if the file names none."""
    reviewed: bool = False
    """The file says that a person reviewed the labels. Otherwise they are only suggestions."""
    scores: dict[str, float] = {}
    copy_of: dict[str, str] = {}
    """By codebook, the key of the article that a carried review points at."""
    rulings: dict[str, Rulings] = {}
    """By event id."""
    tags: tuple[TeamTag, ...] = ()
    """What the file says of tags as a whole. It comes with the first entry."""
    page: str | bytes | None = None
    """HTML from which the article's text has yet to be extracted."""
    amends: Amendment | None = None
    current: Article | None = None
    """The article as it is now, where the labels were made on another version of it."""
    retraction: Ruling | None = None
    updates: tuple[CitedUpdate, ...] = ()
    """Of the people in its reports. The last entry also has those of people in none."""

    @property
    def has_retraction(self) -> bool:
        """Whether the article, or any event that it reports, is retracted."""
        rulings = (self.retraction, *(each.ruling for each in self.rulings.values()))
        return any(ruling and ruling.verdict == "retracted" for ruling in rulings)


class RecognisedFile(NamedTuple):
    """A file whose format is known, ready to be read."""

    format: str
    entries: Iterator[FileEntry | Refusal]
    from_strangers: bool = False
    """Nobody on the team chose its URLs."""
    notes: tuple[str, ...] = ()


class Placed(Protocol):
    @property
    def where(self) -> str: ...


Part = TypeVar("Part", bound=Placed)
Read = TypeVar("Read")


def read_each(
    parts: Iterable[Part | Refusal], read: Callable[[Part], Read]
) -> Iterator[Read | Refusal]:
    """A bad part is named, and the rest are read."""
    for part in parts:
        if isinstance(part, Refusal):
            yield part
            continue
        try:
            yield read(part)
        except NightdeskError as error:
            yield Refusal(part.where, str(error))
        except msgspec.ValidationError as error:
            yield Refusal(part.where, f"{error}. Correct it.")
