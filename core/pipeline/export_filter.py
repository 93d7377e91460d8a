"""Which events an export takes, as a person types it."""

from collections.abc import Callable

from nightdesk.core.codebook.countries import place_key, state_code
from nightdesk.core.codebook.dates import from_iso, iso
from nightdesk.core.codebook.gazetteer import region_key
from nightdesk.core.codebook.places import split_location
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.renames import Renames
from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.files import quoted
from nightdesk.core.records import Record
from nightdesk.core.store.exports import Selection, stored_spellings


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
    """A tag or a coder that the database has never seen is a slip, and an error."""
    store = dataset.store

    def spellings(
        column: str, typed: str | None, key: Callable[[str], str]
    ) -> tuple[str, ...] | None:
        if not (typed and typed.strip()):
            return None
        return tuple(each for each in stored_spellings(store, column) if key(each) == key(typed))

    since, until = _date(wanted.since), _date(wanted.until)
    if since and until and since[: len(until)] > until:
        raise NightdeskError(f"{since} is after {until}. Give the earlier date first.")
    renamed = {_term_key(old): new for old, new in Renames.load(store).tags.items()}
    tag = wanted.tag and Renames.load(store).tag(renamed.get(_term_key(wanted.tag), wanted.tag))
    if (terms := spellings("term", tag, _term_key)) == ():
        raise NightdeskError(f"No event has the tag {quoted(wanted.tag)}. Check its spelling.")
    if (coders := spellings("coder", wanted.coder, _term_key)) == ():
        everyone = ", ".join(sorted(stored_spellings(store, "coder"))[:20]) or "nobody yet"
        raise NightdeskError(f"There is no coder {quoted(wanted.coder)}. Choose from: {everyone}.")
    place = split_location(wanted.place or "")
    if place.venue:
        raise NightdeskError(
            f"{quoted(wanted.place)} is not a town, a region or a country. "
            "Write it like Columbus, OH or Oaxaca, Mexico."
        )
    region = (lambda name: state_code(name) or name) if place.country == "US" else region_key
    one_name = place.city if place.region is None and place.country != "US" else None
    if place.region and not place.city and place.country != "US":
        one_name = place.region
    return Selection(
        since=since,
        until=until,
        country=place.country,
        regions=spellings("region", one_name or place.region, region),
        cities=spellings("city", one_name or place.city, place_key),
        city_or_region=one_name is not None,
        terms=terms,
        coders=coders,
    )


def _date(typed: str | None) -> str | None:
    if not (typed and typed.strip()):
        return None
    if date := from_iso(typed):
        return iso(date)
    raise NightdeskError(f"{quoted(typed)} is not a date. Write 2026, 2026-03 or 2026-03-14.")


def _term_key(term: str) -> str:
    return " ".join(term.casefold().replace("_", " ").split())
