"""Turns an article's words into the values that a field could have, by the field's kind.

Nothing here asks a model which is right, so any engine that can point at words can use it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from nightdesk.core.codebook import DateKind, Field, NumberKind, PlaceKind, SizeKind
from nightdesk.core.codebook.kinds.base import Context
from nightdesk.core.records import Place, Span, Value
from nightdesk.core.suggest.mentions.analysis import Analysis
from nightdesk.core.suggest.mentions.places import PlaceMention
from nightdesk.core.suggest.reading.reader import Mention

Mentioned = dict[Value, list[Mention]]

_FIGURE = re.compile(r"(?<![\w.,])[0-9][0-9,]*[0-9]\b(?![.:][0-9])|(?<![\w.,])[0-9]\b|\b[Oo]ne\b")
_MOST_MENTIONS = 400


def values_mentioned(analysis: Analysis, field: Field) -> Mentioned:
    """Every date, place, size or number in the article. Other kinds have no mentions."""
    found: Iterable[tuple[Value | None, Mention]] = ()
    match field.kind:
        case DateKind():
            found = ((day, each) for each in analysis.dates for day in (each.date, *each.others))
        case PlaceKind():
            found = _places(analysis)
        case SizeKind():
            found = ((each.size, each) for each in analysis.sizes)
        case NumberKind():
            found = _numbers(analysis, field)
    mentioned: Mentioned = defaultdict(list)
    for _, (value, mention) in zip(range(_MOST_MENTIONS), found, strict=False):
        if value is not None:
            mentioned[value].append(mention)
    return dict(mentioned)


def values_at(analysis: Analysis, field: Field, quoted: Mention) -> list[Value]:
    """What some words mean: the values mentioned in them, or else the words read as if typed."""
    start, end = quoted.span.start, quoted.span.end
    inside = [
        value
        for value, mentions in values_mentioned(analysis, field).items()
        if any(
            m.sentence == quoted.sentence and m.span.start < end and start < m.span.end
            for m in mentions
        )
    ]
    context = Context(today=analysis.today, near=analysis.home)
    return (
        inside or field.kind.offers(analysis.reading.words_at(quoted).strip(" ,.;:"), context)[:1]
    )


def as_written(town: Place, mentions: Sequence[PlaceMention]) -> Place:
    """A town keeps the article's spelling: Grodno, where GeoNames has Hrodna.

    An American one has the gazetteer's, except that Saint Paul is St. Paul, as in the papers.
    """
    names = [m.name for m in mentions if m.form == "name" and not m.name.isupper()]
    if not town.city or (town.country == "US" and town.city in names):
        return town
    if town.country == "US":
        return replace(town, city=re.sub("^Saint ", "St. ", town.city))
    return replace(town, city=next(iter(names), town.city))


def _places(analysis: Analysis) -> Iterator[tuple[Place, PlaceMention]]:
    """The gazetteer's places, and the villages that it lacks, which have no country."""
    by_place = defaultdict(list)
    for mention in analysis.places:
        by_place[mention.place].append(mention)
    for place, mentions in by_place.items():
        yield from ((as_written(place, mentions), mention) for mention in mentions)
    taken = {mention.entity for mention in analysis.places}
    for number, name in enumerate(analysis.reading.entities):
        if name.label == "LOC" and number not in taken and len(name.text) > 2:
            place = Place(city=name.text)
            yield place, PlaceMention(name.span, name.sentence, name.text, place, "city", 0, "name")


def _numbers(analysis: Analysis, field: Field) -> Iterator[tuple[Value | None, Mention]]:
    """The amounts that could count people, and every other figure that is not part of a date."""
    yield from ((each.size.number, each) for each in analysis.sizes)
    taken = [each.span for each in (*analysis.sizes, *analysis.dates) if each.sentence >= 0]
    for number, sentence in enumerate(analysis.reading.sentences):
        for found in _FIGURE.finditer(
            analysis.reading.text, sentence.span.start, sentence.span.end
        ):
            if not any(span.start <= found.start() < span.end for span in taken):
                values = field.kind.offers(found[0], Context())
                yield next(iter(values), None), Mention(Span(*found.span()), number)
