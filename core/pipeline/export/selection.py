"""Which events an export takes, as a person types it."""

from collections.abc import Sequence

from msgspec.structs import asdict

from nightdesk.core.codebook import TagsKind
from nightdesk.core.codebook.countries import country_code, state_code
from nightdesk.core.codebook.dates import from_iso, iso
from nightdesk.core.codebook.gazetteer import gazetteer
from nightdesk.core.codebook.names import fold
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.renames import Renames
from nightdesk.core.dataset.vocabulary import Vocabulary
from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.files import quoted
from nightdesk.core.records import Record
from nightdesk.core.store.exports import Selection, every_coder
from nightdesk.core.store.search import AnyOf, Either, EventSearch, matching_events

OneOrMore = str | Sequence[str] | None


class ExportFilter(Record, frozen=True):
    """An event has to pass every part, by any one of its values. A blank part passes all."""

    since: OneOrMore = None
    until: OneOrMore = None
    """`2026`, `2026-03` or `2026-03-14`. Both ends count."""
    place: OneOrMore = None
    """`Mexico`, `Ohio` or `Columbus, OH`."""
    tag: OneOrMore = None
    """A tag, or a choice such as `killing`."""
    coder: OneOrMore = None

    def __str__(self) -> str:
        given = ((name, values_of(part)) for name, part in asdict(self).items())
        return " · ".join(f"{name} {' or '.join(values)}" for name, values in given if values)


def values_of(part: OneOrMore) -> list[str]:
    given = [part] if isinstance(part, str) else part or ()
    return [text.strip() for text in given if text.strip()]


def selection_for(dataset: Dataset, wanted: ExportFilter) -> Selection:
    """Search finds the events, but by whole names only. A name that is nowhere is an error."""
    since = min(map(_date, values_of(wanted.since)), default=None)
    until = max(map(_date, values_of(wanted.until)), key=lambda end: f"{end}~", default=None)
    if since and until and since[: len(until)] > until:
        raise NightdeskError(f"{since} is after {until}. Give the earlier date first.")
    vocabulary = Vocabulary(dataset)
    places = [_place(vocabulary, typed) for typed in values_of(wanted.place)]
    tags = [[_tag(dataset, vocabulary, typed)] for typed in values_of(wanted.tag)]
    facets = [Either(options) for options in (places, tags) if options]
    coders = tuple(name for typed in values_of(wanted.coder) for name in _coders(dataset, typed))
    by_coder = [[("coder", name) for name in coders]] if coders else []
    if not (since or until or facets or coders):
        return Selection()
    events = matching_events(dataset.store, EventSearch(since, until, [*facets, *by_coder], ()))
    return Selection(tuple(events), coders or None, None if facets else (since, until))


def _date(typed: str) -> str:
    if (date := from_iso(typed)) and (text := iso(date)):
        return text
    raise NightdeskError(f"{quoted(typed)} is not a date. Write 2026, 2026-03 or 2026-03-14.")


def _place(vocabulary: Vocabulary, typed: str) -> list[AnyOf]:
    if typed.lower().endswith(" (country)") and country_code(typed.rpartition(" ")[0]):
        return vocabulary.place(typed)
    parts = [part.strip() for part in typed.split(",") if part.strip()]
    named = [vocabulary.place_named(part) for part in parts]
    if parts and all(named):
        return vocabulary.place(", ".join(filter(None, named)), one_town=True)
    unused = [part for part, name in zip(parts, named, strict=True) if not name]
    if unused and all(state_code(p) or country_code(p) or gazetteer().lookup(p) for p in unused):
        return [[]]  # A real place, where nothing has happened yet.
    raise NightdeskError(
        f"There is no place {quoted(typed)}. Write it like Columbus, OH or Oaxaca, Mexico."
    )


def _tag(dataset: Dataset, vocabulary: Vocabulary, typed: str) -> AnyOf:
    renames = Renames.load(dataset.store)
    renamed = (renames.tag(old) for old in renames.tags if fold(old) == fold(typed))
    meant = fold(next(renamed, typed))
    (found,) = vocabulary.within("tag", typed)
    whole = [(facet, term) for facet, term in found if fold(term) == meant]
    kinds = [field.kind for book in dataset.all_codebooks.values() for field in book.fields]
    unused = (name for kind in kinds if isinstance(kind, TagsKind) for name in kind.known)
    if whole or meant in map(fold, unused):
        return whole
    raise NightdeskError(f"There is no tag {quoted(typed)}. Give its whole name.")


def _coders(dataset: Dataset, typed: str) -> tuple[str, ...]:
    everyone = every_coder(dataset.store)
    if named := tuple(name for name in everyone if name.casefold() == typed.casefold()):
        return named
    choices = ", ".join(everyone[:20]) or "nobody yet"
    raise NightdeskError(f"There is no coder {quoted(typed)}. Choose from: {choices}.")
