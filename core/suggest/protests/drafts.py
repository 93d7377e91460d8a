"""Turns an article's findings into reports: for each field, the options in order of chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from nightdesk.core.codebook.countries import place_key
from nightdesk.core.codebook.kinds.tags import TagsKind
from nightdesk.core.records import Place, Span, Value
from nightdesk.core.suggest.judges import ranked
from nightdesk.core.suggest.protests.days import Occasion
from nightdesk.core.suggest.protests.findings import Findings
from nightdesk.core.suggest.protests.precedents import Votes
from nightdesk.core.suggest.protests.status import is_called_off
from nightdesk.core.suggest.protests.story import TITLE, Mention
from nightdesk.core.suggest.protests.tags import countered
from nightdesk.core.suggest.protests.towns import Town

SIZE_FROM = 0.15
"""Below even odds, because a blank is wrong too whenever any of the figures is right."""
VENUE_FROM = 0.45
_MOST_EVIDENCE = 4


class Option(NamedTuple):
    value: Value | None
    chance: float
    span: Span | None = None


@dataclass(frozen=True, eq=False)
class Draft:
    occasion: Occasion
    rank: int
    """How many of its town's drafts come before it."""
    chance: float
    """That it is an event at all."""
    options: dict[str, list[Option]]
    """By field. The first is suggested."""
    evidence: tuple[int, ...]


def drafts_of(found: Findings, tags: Votes, kind: TagsKind) -> list[Draft]:
    """In the lineup's order."""
    sizes, story = _sizes(found), found.story
    drafts = []
    for occasion, chance in found.lineup.chances.items():
        telling = _telling(found, occasion)
        scene = next((story.reading.sentences[n].span for n in telling if n != TITLE), None)
        options = {
            "date": _dates(found, occasion),
            "place": _places(found, occasion),
            "size": sizes[occasion],
            "tags": _tags(countered(tags, kind) if occasion.is_counter else tags, scene),
            "status": _statuses(found, occasion, scene),
        }
        rank = found.lineup.rank(occasion)
        evidence = tuple(sorted({story.paragraph(number) for number in telling}))
        drafts.append(Draft(occasion, rank, found.score * chance, options, evidence))
    return drafts


def _telling(found: Findings, occasion: Occasion) -> list[int]:
    """The sentences that describe it, best first. Those about another day count for little."""

    def weight(number: int) -> float:
        dates = {mention.date for mention in found.story.dates_in[number]}
        return found.scenes[number] * (0.3 if dates and occasion.date not in dates else 1)

    best, *others = sorted(occasion.town.sentences, key=weight, reverse=True)[:_MOST_EVIDENCE]
    return [best, *(number for number in others if weight(number) > 0.4)]


def _dates(found: Findings, occasion: Occasion) -> list[Option]:
    town = occasion.town
    there = [each for each in ranked(found.days) if each.town is town]
    return [
        Option(each.date, found.days[each], _best_span(found, each.mentions, town))
        for each in sorted(there, key=lambda each: each.date != occasion.date)
    ]


def _places(found: Findings, occasion: Occasion) -> list[Option]:
    """The town with or without a venue, then the towns that were left out."""
    town = occasion.town
    place = _as_spelt(town)
    venues = [
        Option(replace(place, venue=each.site.name), found.venues[each], each.site.span)
        for each in ranked(found.venues)
        if each.occasion is occasion
    ][:2]
    bare = (
        Option(place, 1, _best_span(found, town.mentions, town)) if place.city else Option(None, 0)
    )
    taken = {town, *(each.town for each in found.lineup.suggested)}
    others = [Option(_as_spelt(t), chance) for t, chance in found.towns.items() if t not in taken]
    first = venues[0] if venues and venues[0].chance >= VENUE_FROM else bare
    return _led_by(first, [bare, *venues, *others])


def _as_spelt(town: Town) -> Place:
    """It is "St. Paul" if the article says so. Abroad, a town needs no region."""
    place = town.place
    short_forms = (each.name for each in town.mentions if ". " in each.name)
    city = next((n for n in short_forms if place_key(n) == place_key(place.city or "")), place.city)
    return replace(place, city=city, region=place.region if place.country == "US" else None)


def _sizes(found: Findings) -> dict[Occasion, list[Option]]:
    """A figure counts one crowd only, so each goes to the event that has the best claim on it."""
    figures: dict[Occasion, list[Option]] = {occasion: [] for occasion in found.lineup.chances}
    chosen: dict[Occasion, Option] = {}
    suggested, spent = found.lineup.suggested, set()
    for crowd in sorted(ranked(found.crowds), key=lambda each: each.occasion not in suggested):
        mention, chance = crowd.mention, found.crowds[crowd]
        option = Option(mention.size, chance, None if mention.sentence == TITLE else mention.span)
        figures[crowd.occasion].append(option)
        if chance >= SIZE_FROM and crowd.occasion not in chosen and mention not in spent:
            chosen[crowd.occasion] = option
            spent.add(mention)
    options = {}
    for occasion, each in figures.items():
        blank = Option(None, max(0.05, 1 - sum(option.chance for option in each)))
        options[occasion] = _led_by(chosen.get(occasion, blank), [blank, *each])
    return options


def _tags(chances: Votes, scene: Span | None) -> list[Option]:
    options = [Option(tuple(sorted(tags)), chances[tags], scene) for tags in ranked(chances)]
    return options or [Option(None, 0)]


def _statuses(found: Findings, occasion: Occasion, scene: Span | None) -> list[Option]:
    chances = {"held": 1 - found.planned[occasion], "planned": found.planned[occasion]}
    if is_called_off(found.story, occasion):
        chances = {"cancelled": 0.5} | {status: each / 2 for status, each in chances.items()}
    return [Option(status, chances[status], scene) for status in ranked(chances)]


def _led_by(first: Option, options: Sequence[Option]) -> list[Option]:
    others = (option for option in options if option is not first)
    return [first, *sorted(others, key=lambda option: -option.chance)]


def _best_span(found: Findings, mentions: Sequence[Mention], town: Town) -> Span | None:
    best = max(
        (mention for mention in mentions if mention.sentence != TITLE),
        key=lambda each: found.scenes[each.sentence] + (each.sentence in town.sentences),
        default=None,
    )
    return best.span if best else None
