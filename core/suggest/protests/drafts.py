"""Turns an article's findings into reports: for each field, the options in order of chance."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from nightdesk.core.codebook.countries import place_key
from nightdesk.core.records import Place, Span, Value
from nightdesk.core.suggest.protests.days import Occasion
from nightdesk.core.suggest.protests.findings import Findings
from nightdesk.core.suggest.protests.headlines import TagSet
from nightdesk.core.suggest.protests.status import is_called_off
from nightdesk.core.suggest.protests.story import TITLE, Mention
from nightdesk.core.suggest.protests.towns import Town

Key = TypeVar("Key")
SIZE_FROM = 0.2
VENUE_FROM = 0.4
_MOST_EVIDENCE = 4


class Option(NamedTuple):
    value: Value | None
    chance: float
    span: Span | None = None


@dataclass(frozen=True, eq=False)
class Draft:
    occasion: Occasion
    chance: float
    """That it is an event at all."""
    options: dict[str, list[Option]]
    """By field. The first is suggested."""
    evidence: tuple[int, ...]


def drafts_of(found: Findings, tags: Mapping[TagSet, float]) -> list[Draft]:
    """In the lineup's order."""
    sizes = _sizes(found)
    return [
        Draft(
            occasion,
            found.score * chance,
            {
                "date": _dates(found, occasion),
                "place": _places(found, occasion),
                "size": sizes[occasion],
                "tags": [Option(tuple(sorted(each)), tags[each]) for each in _ranked(tags)]
                or [Option(None, 0)],
                "status": _statuses(found, occasion),
            },
            _evidence(found, occasion),
        )
        for occasion, chance in found.lineup.chances.items()
    ]


def _ranked(chances: Mapping[Key, float]) -> list[Key]:
    return sorted(chances, key=lambda each: -chances[each])


def _best_span(found: Findings, mentions: tuple[Mention, ...], town: Town) -> Span | None:
    best = max(
        (mention for mention in mentions if mention.sentence != TITLE),
        key=lambda each: found.scenes[each.sentence] + (each.sentence in town.sentences),
        default=None,
    )
    return best.span if best else None


def _dates(found: Findings, occasion: Occasion) -> list[Option]:
    town = occasion.town
    there = [each for each in _ranked(found.days) if each.town is town]
    return [
        Option(each.date, found.days[each], _best_span(found, each.mentions, town))
        for each in sorted(there, key=lambda each: each.date != occasion.date)
    ]


def _places(found: Findings, occasion: Occasion) -> list[Option]:
    """The town with its likeliest venue, then with others, then the towns that were left out."""
    town, chance = occasion.town, found.towns[occasion.town]
    place, span = _as_spelt(town), _best_span(found, town.mentions, town)
    venues = [each for each in _ranked(found.venues) if each.occasion is occasion][:2]
    options = [
        Option(replace(place, venue=each.site.name), chance * found.venues[each], each.site.span)
        for each in venues
    ]
    has_venue = bool(venues) and found.venues[venues[0]] >= VENUE_FROM
    options.insert(has_venue, Option(place, chance, span))
    taken = {each.town for each in found.lineup.suggested} | {town}
    others = [Option(_as_spelt(t), found.towns[t]) for t in _ranked(found.towns) if t not in taken]
    return [options[0], *sorted(options[1:] + others, key=lambda option: -option.chance)]


def _as_spelt(town: Town) -> Place:
    """ "St. Paul", as the article and the coders write it. Abroad, a town needs no region."""
    place = town.place
    spellings = (m.name for m in town.mentions if m.name.istitle() and m.name.startswith("St"))
    city = next(
        (name for name in spellings if place_key(name) == place_key(place.city or "")), None
    )
    return replace(
        place, city=city or place.city, region=place.region if place.country == "US" else None
    )


def _sizes(found: Findings) -> dict[Occasion, list[Option]]:
    """A figure counts one crowd only, so each goes to the event that has the best claim on it."""
    options: dict[Occasion, list[Option]] = {occasion: [] for occasion in found.lineup.chances}
    suggested = found.lineup.suggested
    chosen, spent = set(), set()
    for crowd in _ranked(found.crowds):
        mention, chance = crowd.mention, found.crowds[crowd]
        option = Option(mention.size, chance, None if mention.sentence == TITLE else mention.span)
        if chance >= SIZE_FROM and crowd.occasion not in chosen and mention not in spent:
            chosen.add(crowd.occasion)
            spent |= {mention} if crowd.occasion in suggested else set()
            options[crowd.occasion].insert(0, option)
        else:
            options[crowd.occasion].append(option)
    for occasion, each in options.items():
        blank = Option(None, 1 - max((option.chance for option in each), default=0))
        each.insert(
            0 if occasion not in chosen else 1 + sum(o.chance > blank.chance for o in each[1:]),
            blank,
        )
    return options


def _statuses(found: Findings, occasion: Occasion) -> list[Option]:
    planned = found.planned[occasion]
    options = [Option("held", 1 - planned), Option("planned", planned)]
    if is_called_off(found.story, occasion):
        options = [Option("cancelled", 0.5), *(Option(o.value, o.chance / 2) for o in options)]
    return sorted(options, key=lambda option: -option.chance)


def _evidence(found: Findings, occasion: Occasion) -> tuple[int, ...]:
    """The paragraphs that describe it best, leaving out those about another day."""
    story = found.story

    def weight(number: int) -> float:
        dates = {mention.date for mention in story.dates_in[number]}
        return found.scenes[number] * (0.3 if dates and occasion.date not in dates else 1)

    best = sorted(occasion.town.sentences, key=weight, reverse=True)[:_MOST_EVIDENCE]
    telling = best[:1] + [number for number in best[1:] if weight(number) > 0.4]
    return tuple(sorted({story.paragraph(number) for number in telling}))
