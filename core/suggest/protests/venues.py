"""Where in its town a protest gathered."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log1p

from nightdesk.core.records import Record, Report, Span
from nightdesk.core.suggest.asking import UNLIKELY, Answer
from nightdesk.core.suggest.judges import Candidate, Head
from nightdesk.core.suggest.protests.days import Occasion
from nightdesk.core.suggest.protests.events import Lineup
from nightdesk.core.suggest.protests.labels import is_at, reports_on
from nightdesk.core.suggest.protests.scenes import Scenes
from nightdesk.core.suggest.protests.story import Story
from nightdesk.core.suggest.protests.ties import ties

_MOST_SITES = 10
_COMMON_SITE = re.compile(
    r"\b(?:(?:state )?[Cc]apitol(?! Hill)|[Ss]tatehouse|[Cc]ity [Hh]all|(?:federal )?courthouse"
    r"|police (?:headquarters|station)|[Gg]overnor[’']s (?:[Mm]ansion|[Rr]esidence))\b"
)
_SITE_WORD = re.compile(
    r"\b(?:park|square|plaza|hall|capitol|statehouse|courthouse|center|centre|school|university"
    r"|college|mall|embassy|airport|building|tower|station|memorial|monument|church|common"
    r"|headquarters|house|bridge|library|hospital|hotel)\b",
    re.IGNORECASE,
)
_LEADS_TO = re.compile(r"\b(outside|front|steps|at|in|near|on|to|from)(?: of)?(?: the)? $")


class Site(Record, frozen=True):
    name: str
    span: Span
    sentence: int


@dataclass(frozen=True, eq=False)
class Venue:
    occasion: Occasion
    site: Site


def _is_venue(venue: Venue, reports: Sequence[Report]) -> bool | None:
    found = reports_on(venue.occasion.town.place, venue.occasion.date, reports)
    return any(is_at(venue.site.name, report.values) for report in found) if found else None


IS_VENUE = Head("venue", _is_venue, c=0.3)


def venue_candidates(
    story: Story, scenes: Scenes, answer: Answer | None, lineup: Lineup
) -> list[Candidate[Venue]]:
    sites = sorted(_sites(story), key=lambda site: -scenes[site.sentence])
    times = Counter(site.name.lower() for site in sites)
    candidates = []
    for occasion in lineup.chances:
        there = [site for site in sites if site.sentence in occasion.town.sentences]
        for rank, site in enumerate(there[:_MOST_SITES]):
            before, _ = story.around(site.sentence, site.span)
            leads_to = _LEADS_TO.search(before[-20:])
            features = ties(story, occasion, lineup, site.sentence) | {
                f"after {leads_to[1] if leads_to else 'nothing'}": 1,
                "scene": 2 * scenes[site.sentence],
                "answer": (answer.log_chance("venue", site.name) if answer else UNLIKELY) / 5,
                "rank": log1p(rank),
                "site word": bool(_SITE_WORD.search(site.name)),
                "one word": " " not in site.name,
                "mentions": log1p(times[site.name.lower()]),
                "gathered": "gathered" in story.wording[site.sentence],
            }
            candidates.append(Candidate(Venue(occasion, site), features))
    return candidates


def _sites(story: Story) -> Iterator[Site]:
    """Named places smaller than a town, and the buildings that every town has."""
    reading = story.reading
    areas = {m.entity for m in story.places if m.form in ("name", "dateline")}
    named = set()
    for number, entity in enumerate(reading.entities):
        is_site = entity.label == "LOC" or (
            entity.label == "ORG" and _SITE_WORD.search(entity.text)
        )
        if is_site and number not in areas and len(entity.text) > 4:
            named.add(entity.span.end)
            yield Site(entity.text, entity.span, entity.sentence)
    for number, sentence in enumerate(reading.sentences):
        for found in _COMMON_SITE.finditer(reading.text, sentence.span.start, sentence.span.end):
            if found.end() not in named:
                yield Site(found[0], Span(*found.span()), number)
