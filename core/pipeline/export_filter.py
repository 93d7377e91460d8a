"""Which events an export takes, as a person types it."""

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
from nightdesk.core.store.search import AnyOf, EventSearch, matching_events


class ExportFilter(Record, frozen=True):
    """An event has to pass every part. A blank part passes all."""

    since: str | None = None
    until: str | None = None
    """`2026`, `2026-03` or `2026-03-14`. Both ends count."""
    place: str | None = None
    """`Mexico`, `Ohio` or `Columbus, OH`."""
    tag: str | None = None
    """A tag, or a choice such as `killing`."""
    coder: str | None = None


def selection_for(dataset: Dataset, wanted: ExportFilter) -> Selection:
    """Search finds the events, but by whole names only. A name that is nowhere is an error."""
    since, until = _date(wanted.since), _date(wanted.until)
    if since and until and since[: len(until)] > until:
        raise NightdeskError(f"{since} is after {until}. Give the earlier date first.")
    vocabulary = Vocabulary(dataset)
    place, tag, coder = ((text or "").strip() for text in (wanted.place, wanted.tag, wanted.coder))
    facets = _place(vocabulary, place) if place else []
    facets += [_tag(dataset, vocabulary, tag)] if tag else []
    coders = _coders(dataset, coder) if coder else None
    by_coder = [[("coder", name) for name in coders]] if coders else []
    if not (since or until or facets or coders):
        return Selection()
    events = matching_events(dataset.store, EventSearch(since, until, facets + by_coder, ()))
    return Selection(tuple(events), coders, None if facets else (since, until))


def _date(typed: str | None) -> str | None:
    if not (typed and typed.strip()):
        return None
    if date := from_iso(typed):
        return iso(date)
    raise NightdeskError(f"{quoted(typed)} is not a date. Write 2026, 2026-03 or 2026-03-14.")


def _place(vocabulary: Vocabulary, typed: str) -> list[AnyOf]:
    parts = [part.strip() for part in typed.split(",") if part.strip()]
    named = [vocabulary.place_named(part) for part in parts]
    if all(named):
        return vocabulary.within("place", ", ".join(filter(None, named)))
    unused = (part for part, name in zip(parts, named, strict=True) if not name)
    if all(state_code(part) or country_code(part) or gazetteer().lookup(part) for part in unused):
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
