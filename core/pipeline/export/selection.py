"""Which events an export takes, and how that is said in whatever leaves with them."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from msgspec.structs import replace

from nightdesk.core.codebook.dates import from_iso, iso
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.query import Query, QueryFilter
from nightdesk.core.dataset.selection import Phrase, Selected, Selector
from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.files import quoted
from nightdesk.core.pipeline.export.redaction import Redaction
from nightdesk.core.records import Record
from nightdesk.core.store.exports import Selection

OneOrMore = str | Sequence[str] | None
WITHHELD = "narrowed further, in a way that is withheld"


class ExportFilter(Record, frozen=True):
    """A query, with other ways to write parts of one: `place="Ohio"` is `place=Ohio`.

    An event has to pass every part, by any one of its values. A blank part passes all.
    """

    since: OneOrMore = None
    until: OneOrMore = None
    """`2026`, `2026-03` or `2026-03-14`. Both ends count."""
    place: OneOrMore = None
    """`Mexico`, `Ohio` or `Columbus, OH`."""
    tag: OneOrMore = None
    """A tag, or a choice such as `killing`."""
    coder: OneOrMore = None
    query: str = ""
    """As it is typed in search."""


def selection_for(dataset: Dataset, wanted: ExportFilter | str) -> Selection:
    """The events that a search finds. A name that is nowhere is an error."""
    selector = Selector(dataset)
    selected = _selected(selector, wanted)
    query = selected.query
    if replace(query, sort=None, ascending=False, groups=()) == Query():
        return Selection()
    # An article that reports nothing can still pass by its date and its coder.
    by_coder = [each for each in query.filters if each.scope == "coder" and not each.sign]
    coders = (
        name
        for each in by_coder
        for _, name in selector.vocabulary.coder(each.text, [], whole=each.operator == "=")
    )
    needs_an_event = query.words or query.limit or len(query.filters) > len(by_coder)
    dates = None if needs_an_event else (query.since, query.until)
    return Selection(tuple(selected.numbers), tuple(coders) or None, dates)


def caption_for(dataset: Dataset, wanted: ExportFilter | str, exact: bool = False) -> str:
    """The filter in words that may leave, in the log or in a release. Empty if there is none."""
    redaction = cache(partial(Redaction, dataset))
    with dataset.store.read():
        return caption_of(_selected(Selector(dataset), wanted), redaction, exact=exact)


def caption_of(selected: Selected, redaction: Callable[[], Redaction], *, exact: bool) -> str:
    """It names nobody, nor, unless `exact`, the day or the town of an event with victims.

    A query that finds nothing may have been after one, misspelt or since retracted.
    """

    def may_be_about_victims() -> bool:
        books, found = selected.dataset.all_codebooks, selected.by_codebook
        return not found or any(books[name].people_field for name in found)

    def is_safe(phrase: Phrase) -> bool:
        if phrase.is_private or (phrase.pinpoints and not exact and may_be_about_victims()):
            return False
        return not redaction().may_name_anybody(phrase.text)

    safe = [phrase.text for phrase in selected.phrases if is_safe(phrase)]
    return " · ".join(safe + [WITHHELD] * (len(safe) < len(selected.phrases)))


def _selected(selector: Selector, wanted: ExportFilter | str) -> Selected:
    if isinstance(wanted, str):
        return selector.select(wanted).checked()
    since = min(map(_date, _values(wanted.since)), default=None)
    until = max(map(_date, _values(wanted.until)), key=lambda end: f"{end}~", default=None)
    query = selector.read(wanted.query).between(since, until)
    named = {"place": wanted.place, "tag": wanted.tag, "coder": wanted.coder}
    filters = (
        QueryFilter(scope, text, "=") for scope, part in named.items() for text in _values(part)
    )
    return selector.select(replace(query, filters=(*query.filters, *filters))).checked()


def _values(part: OneOrMore) -> list[str]:
    given = [part] if isinstance(part, str) else part or ()
    return [text.strip() for text in given if text.strip()]


def _date(typed: str) -> str:
    if (date := from_iso(typed)) and (text := iso(date)):
        return text
    raise NightdeskError(f"{quoted(typed)} is not a date. Write 2026, 2026-03 or 2026-03-14.")
