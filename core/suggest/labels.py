"""Finds a review's values in its article, so that heads and adapters know what was right."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from nightdesk.core.codebook import Field, PlaceKind
from nightdesk.core.codebook.names import name_likeness
from nightdesk.core.records import Person, Place, Report, Value
from nightdesk.core.suggest.mentions.analysis import Analysis
from nightdesk.core.suggest.mentions.people import PersonOrGroup
from nightdesk.core.suggest.reading.reader import Mention
from nightdesk.core.text import fold

Row = tuple[Report, Person]
_SAME_NAME = 0.85


def is_background(report: Report) -> bool:
    """A labelled file may mark an event that the article only recalls. Coding it is optional."""
    return report.extras.get("background") is True


def is_evidence(analysis: Analysis, report: Report, mention: Mention) -> bool:
    """True everywhere for a report that gives no evidence."""
    return not report.evidence or analysis.reading.paragraph_of(mention.sentence) in report.evidence


def town_key(place: object) -> str | None:
    """Equal for two spellings of a town."""
    city = place.city if isinstance(place, Place) else None
    return fold(city).removesuffix(" city") if city else None


def country_key(place: object) -> str | None:
    """HRDsAttack files Hong Kong under China."""
    country = place.country if isinstance(place, Place) else None
    return "CN" if country == "HK" else country


def rows_of(
    analysis: Analysis, reports: Sequence[Report], field: str
) -> dict[PersonOrGroup, list[Row]]:
    """The rows of a people field that each of the article's people stands for, in order."""
    found: dict[PersonOrGroup, list[Row]] = {}
    for report in reports:
        rows = report.values.get(field)
        for row in rows if isinstance(rows, tuple) else ():
            if isinstance(row, Person):
                for somebody in _standing_for(analysis, report, row):
                    found.setdefault(somebody, []).append((report, row))
    return found


def _standing_for(analysis: Analysis, report: Report, row: Person) -> Iterator[PersonOrGroup]:
    """The likest name, or the groups in the evidence that best fit the row's size and words."""
    if "name" in row.values:
        name = str(row.values["name"])
        fits = {each: name_likeness(name, each.words) for each in analysis.people if each.is_named}
        least = _SAME_NAME
    else:
        described = fold(" ".join(v for v in row.values.values() if isinstance(v, str))).split()
        size = row.values.get("size")
        fits = {
            each: 2 * (size not in (None, 1) and each.size == size)
            + (each.size == size) / 2
            + (each.words in described)
            + (each.size is not None and size is not None) / 4
            for each in analysis.people
            if not each.is_named
            and (each.size == 1) == (size == 1)
            and any(is_evidence(analysis, report, mention) for mention in each.mentions)
        }
        least = 1
    best = max([least, *fits.values()])
    return (each for each, fit in fits.items() if fit == best)


def is_same_value(field: Field, given: Value | None, wanted: Value | None) -> bool:
    """Whether a coder could leave it. A place goes by town and country, and "no" is a blank."""
    if isinstance(field.kind, PlaceKind):
        return (town_key(given), country_key(given)) == (town_key(wanted), country_key(wanted))
    if field.fields:
        return _rows(field, given) == _rows(field, wanted)
    return field.kind.same(*(None if value is False else value for value in (given, wanted)))


def _rows(field: Field, value: Value | None) -> Counter[Hashable]:
    """Without the words that describe a person, which no two coders choose alike."""
    columns = [c for c in field.fields if c.name != "keywords" and not c.defaults_to]
    return Counter(
        tuple(column.kind.identity(row.values.get(column.name)) for column in columns)
        for row in (value if isinstance(value, tuple) else ())
        if isinstance(row, Person)
    )
