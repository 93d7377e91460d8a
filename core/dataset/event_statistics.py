"""What the dataset holds. Only events that were held are counted, unless a table says otherwise."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from heapq import nlargest
from itertools import chain

from nightdesk.core.codebook import Codebook, TagsKind
from nightdesk.core.codebook.kinds.choices import ChoiceKind, ChoicesKind
from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.dataset.tables import Table, share
from nightdesk.core.dataset.team_tags import tags_kind
from nightdesk.core.places.areas import country_name, state_code, state_names
from nightdesk.core.store import statistics
from nightdesk.core.store.search import COUNTED, Condition
from nightdesk.core.store.statistics import Covered
from nightdesk.core.text import counted

MOST_PERIODS = 64
TOP_PLACES = 10
TOP_TAG_SETS = 5
MOST_EVENTS_APART = 5
_UNKNOWN = "not stated"


def events_in_time_and_place(dataset: Dataset, where: Condition) -> Iterator[Table]:
    for codebook in dataset.all_codebooks.values():
        by_date = statistics.held_by_date(dataset.store, codebook.name, where)
        others = statistics.not_held(dataset.store, codebook.name, where)
        if by_date or others:
            yield from _timelines(codebook, by_date, others)
            yield from _places(dataset, codebook, where)


def events_by_cause(dataset: Dataset, where: Condition) -> Iterator[Table]:
    """With Count Love's Tables 1 and 2 and its Figure 1, for the team's own data."""
    everything = list(statistics.coverage(dataset.store, where))
    reviewed = statistics.reviewed_under(dataset.store, list(dataset.all_codebooks))
    for codebook in dataset.all_codebooks.values():
        covered = [each for each in everything if each.codebook == codebook.name]
        if not covered:
            continue
        held = [each for each in covered if each.status == "held"]
        if kind := tags_kind(dataset.store, codebook):
            yield _categories(codebook, kind, held)
            yield _tag_sets(codebook, kind, held)
        for field in codebook.fields:
            if type(field.kind) in (ChoiceKind, ChoicesKind):
                counts = statistics.held_by_term(dataset.store, codebook.name, field.name, where)
                show = field.kind.parts()[0].show
                rows = tuple((show(term), n) for term, n in counts.most_common())
                title = f"{codebook.name.capitalize()} by {field.label}"
                yield Table(title, (field.label, "events"), rows, chart="bars")
        if where == COUNTED:  # an article with no event passes no query
            yield _per_article(codebook, covered, reviewed[codebook.name])


def _timelines(
    codebook: Codebook, by_date: Mapping[str | None, int], others: Mapping[str, int]
) -> Iterator[Table]:
    total = sum(by_date.values())
    notes = [f"{counted(total, codebook.noun)} in all"]
    notes += [f"{number:,} more {status}" for status, number in others.items()]
    for unit, periods in _periods(sorted(day for day in by_date if day)).items():
        counts = dict.fromkeys(periods, 0)
        for day, number in by_date.items():
            if day and periods and (period := day[: len(periods[0])]) in counts:
                counts[period] += number
        missing = total - sum(counts.values())
        note = " · ".join(notes + [f"{missing:,} earlier or with no {unit}"] * (missing > 0))
        title = f"{codebook.name.capitalize()} by {unit}"
        yield Table(title, (unit, "events"), tuple(counts.items()), note, "timeline")
        notes = []


def _periods(days: list[str]) -> dict[str, list[str]]:
    """By the finest unit that fits one chart. Where that is years, the latest months follow."""
    if not days:
        return {"year": []}
    first, last = days[0], days[-1]
    if len(first) == len(last) == len("2026-03-14"):
        start = date.fromisoformat(first)
        if (span := (date.fromisoformat(last) - start).days) < MOST_PERIODS:
            return {"day": [(start + timedelta(n)).isoformat() for n in range(span + 1)]}
    years = [str(year) for year in range(int(first[:4]), int(last[:4]) + 1)]
    months = [f"{year}-{month:02}" for year in years for month in range(1, 13)]
    months = [month for month in months if first[:7] <= month < f"{last}~"]
    if len(months) <= MOST_PERIODS:
        return {"month": months}
    return {"year": years[-MOST_PERIODS:], "month": months[-MOST_PERIODS:]}


def _places(dataset: Dataset, codebook: Codebook, where: Condition) -> Iterator[Table]:
    countries: Counter[str] = Counter()
    regions: Counter[str] = Counter()
    for country, region, number in statistics.held_by_area(dataset.store, codebook.name, where):
        name = country_name(country) if country else _UNKNOWN
        countries[name] += number
        if region:
            state = state_code(region) if country == "US" else None
            regions[state_names()[state] if state else f"{region}, {name}"] += number
    for level, counts in (("country", countries), ("region", regions)):
        if len(counts) > 1:
            rest = sum(number for _, number in counts.most_common()[TOP_PLACES:])
            note = f"{rest:,} in {len(counts) - TOP_PLACES} others" if rest else ""
            rows = tuple(counts.most_common(TOP_PLACES))
            title = f"{codebook.name.capitalize()} by {level}"
            yield Table(title, (level, "events"), rows, note, "bars")


def _categories(codebook: Codebook, kind: TagsKind, held: list[Covered]) -> Table:
    categories = {tag.name for tag in kind.known.values() if tag.kind == "category"}
    groups = defaultdict(list)
    for each in held:
        for name in each.tags & categories or ["no category"]:
            groups[name].append(each)
    return Table(
        f"{codebook.name.capitalize()} by category",
        ("category", "events", "articles"),
        tuple(
            _row(name, groups[name]) for name in sorted(groups, key=lambda n: -_events(groups[n]))
        ),
        "An event counts under each of its categories.",
        "bars",
    )


def _tag_sets(codebook: Codebook, kind: TagsKind, held: list[Covered]) -> Table:
    uses = defaultdict[frozenset[str], int](int)
    for each in held:
        uses[each.tags] += each.events
    uses.pop(frozenset(), None)
    top = nlargest(TOP_TAG_SETS, uses, key=uses.__getitem__)
    groups = {tags: [each for each in held if each.tags == tags] for tags in top}
    return Table(
        f"The most frequent sets of tags among {codebook.name}",
        ("tags", "events", "articles"),
        tuple(_row("; ".join(kind.in_order(sorted(tags))), groups[tags]) for tags in top),
        f"{counted(len(uses), 'different set')} in all.",
    )


def _per_article(codebook: Codebook, covered: list[Covered], reviewed: int) -> Table:
    events_in = Counter(chain.from_iterable(each.articles for each in covered))
    sizes = Counter(events_in.values()) + Counter({0: reviewed - len(events_in)})
    counts = {str(size): sizes[size] for size in range(MOST_EVENTS_APART)}
    counts[f"{MOST_EVENTS_APART} or more"] = reviewed - sum(counts.values())
    return Table(
        f"{codebook.name.capitalize()} per article",
        (codebook.name, "articles", "share"),
        tuple((label, number, share(number, reviewed)) for label, number in counts.items()),
        "Planned and cancelled ones count here.",
        "bars",
        shares=("share",),
    )


def _events(group: list[Covered]) -> int:
    return sum(each.events for each in group)


def _row(label: str, group: list[Covered]) -> tuple[str, int, int]:
    """An article that reports several of the events counts once."""
    return label, _events(group), len(set[int]().union(*(each.articles for each in group)))
