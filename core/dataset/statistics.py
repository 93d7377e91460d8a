"""The statistics, a page at a time: what the dataset holds, and how the work goes.

Only events that were held are counted, unless a table says otherwise.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, timedelta
from functools import partial
from heapq import nlargest
from itertools import chain
from statistics import mean, median
from typing import Literal

from nightdesk.core.codebook import Codebook, TagsKind
from nightdesk.core.codebook.kinds.choices import ChoiceKind, ChoicesKind
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.agreement import Labels, agreed, cohens_kappa, labels_by_field
from nightdesk.core.dataset.digests import hidden_by_digests
from nightdesk.core.dataset.renames import Renames, tags_kind
from nightdesk.core.dataset.selection import Selected, Selector
from nightdesk.core.places.areas import country_name, state_code, state_names
from nightdesk.core.records import Record, Values
from nightdesk.core.store import statistics
from nightdesk.core.store.reviews import get_review
from nightdesk.core.store.search import COUNTED, Condition
from nightdesk.core.store.statistics import Covered
from nightdesk.core.store.suggestions import suggestions_for
from nightdesk.core.text import counted

Statistic = str | int | float | None
"""None where there is nothing to measure, which is not 0."""

ABOUT_EVENTS = ("events", "causes")
PAGES = (*ABOUT_EVENTS, "pace", "pre-fills", "sway", "agreement", "digests")
SLOW = ("digests",)
"""These read articles' texts, and so take too long for a key to wait for."""
_NO_LIMIT = -1

MOST_PERIODS = 64
TOP_PLACES = 10
TOP_TAG_SETS = 5
MOST_EVENTS_APART = 5
_UNKNOWN = "not stated"

Codings = tuple[Iterable[Values], Iterable[Values]]


class Table(Record, frozen=True):
    """The shape in which every statistic is handed to a screen, a terminal or a program."""

    title: str
    header: tuple[str, ...] = ()
    rows: tuple[tuple[Statistic, ...], ...] = ()
    """Each is a label and then its figures."""
    note: str = ""
    chart: Literal["bars", "timeline"] | None = None
    shares: tuple[str, ...] = ()
    """The columns that hold a fraction of 1."""
    charted: str = ""
    """The column that is drawn, where that is not the first figure."""


def share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def statistics_page(
    dataset: Dataset, page: str, query: Selected | str = "", *, all_time: bool = False
) -> list[Table]:
    """The pages in `ABOUT_EVENTS` cover the events that `query` finds.

    Those about the work cover the latest articles, unless `all_time` is asked for.
    """

    def chosen(measure: Callable[[Dataset, Condition], Iterable[Table]]) -> Iterable[Table]:
        selected = Selector(dataset).select(query).checked() if isinstance(query, str) else query
        return measure(dataset, selected.where)

    def latest(
        measure: Callable[[Dataset, int], Iterable[Table]], articles: int
    ) -> Iterable[Table]:
        return measure(dataset, _NO_LIMIT if all_time else articles)

    pages: dict[str, Callable[[], Iterable[Table]]] = {
        "events": partial(chosen, events_in_time_and_place),
        "causes": partial(chosen, events_by_cause),
        "pace": partial(latest, backlog_and_pace, 1000),
        "pre-fills": partial(latest, accepted_prefills, 300),
        "sway": partial(latest, sway, 150),
        "agreement": partial(latest, coders_agreement, 200),
        "digests": partial(digests, dataset),
    }
    with dataset.store.read():
        return list(pages[page]())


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


def backlog_and_pace(dataset: Dataset, latest: int) -> Iterator[Table]:
    store = dataset.store
    # Each codebook's review has the same seconds and keys, so an article is counted once.
    decisions = statistics.latest_decisions(store, latest * len(dataset.codebooks))
    timed = list({row["article_id"]: row for row in decisions}.values())
    backlog = statistics.backlog(store)
    minutes = backlog.waiting * mean(row["seconds"] or 0 for row in timed) / 60 if timed else None
    yield Table(
        "Backlog",
        rows=(
            ("articles waiting", backlog.waiting),
            ("the oldest was crawled", backlog.oldest),
            ("minutes to clear, at this pace", minutes and round(minutes)),
            ("waiting for a second coding", backlog.second_reviews),
            ("open questions", backlog.questions),
        ),
    )
    by_coder = defaultdict(list)
    for row in timed:
        by_coder[row["coder"]].append(row)
    groups = sorted(by_coder.items()) + ([("together", timed)] if len(by_coder) > 1 else [])
    rows = tuple(
        (
            coder,
            len(group),
            *(
                float(average(row[figure] or 0 for row in group))
                for figure in ("seconds", "keys")
                for average in (median, mean)
            ),
        )
        for coder, group in groups
    )
    header = ("coder", "articles", "median s", "mean s", "median keys", "mean keys")
    note = f"The latest {counted(len(timed), 'article')} confirmed at the desk."
    yield Table("Seconds and keys per article", header, rows, note if timed else "")


def accepted_prefills(dataset: Dataset, latest: int) -> Iterator[Table]:
    store = dataset.store
    for codebook in dataset.codebooks.values():
        reviews = statistics.latest_prefilled(store, codebook.name, latest)
        labels = _labels(dataset, codebook, (_as_shown(dataset, *pair) for pair in reviews))
        yield Table(
            f"Pre-filled {codebook.name} that were accepted",
            ("field", "accepted", "of"),
            tuple((name, _agreeing(each), len(each)) for name, each in labels.items()),
            f"The latest {counted(len(reviews), 'pre-filled article')}." if reviews else "",
            "bars",
            shares=("accepted",),
        )


def sway(dataset: Dataset, latest: int) -> Iterator[Table]:
    """Each blank article is set against the pre-filled one before it, so the model is the same."""
    store = dataset.store
    for name, codebook in dataset.codebooks.items():
        blanks = statistics.latest_blank(store, name, latest)
        controls = {statistics.prefilled_before(store, name, each) or 0 for each in blanks} - {0}
        shown = _labels(dataset, codebook, (_as_shown(dataset, each, each) for each in controls))
        unseen = _labels(dataset, codebook, (_as_guessed(dataset, each) for each in blanks))
        rows: list[tuple[Statistic, ...]] = [
            (field, _agreeing(shown[field]), len(shown[field]), _agreeing(each), len(each))
            for field, each in unseen.items()
        ]
        yield Table(
            f"The model's accuracy on {name}, shown and not shown",
            ("field", "pre-filled", "of", "blank", "of"),
            tuple(rows),
            "Where it does better when shown, coders are accepting its mistakes." if rows else "",
            shares=("pre-filled", "blank"),
        )


def digests(dataset: Dataset) -> Iterator[Table]:
    """A digest is the part of an article that the desk shows unfolded."""
    hidden = hidden_by_digests(dataset)
    counts = {
        "events": (hidden.hidden_events, hidden.events),
        "values": (hidden.hidden_values, hidden.values),
    }
    rows = tuple((name, share(part, of), of) for name, (part, of) in counts.items() if of)
    note = f"In the latest {counted(hidden.articles, 'article')} read whole, with no pre-fill."
    header = ("coded", "hidden", "of")
    yield Table(
        "What digests would have hidden", header, rows, note * bool(rows), None, ("hidden",)
    )


def coders_agreement(dataset: Dataset, latest: int) -> Iterator[Table]:
    store = dataset.store
    for codebook in dataset.codebooks.values():
        pairs = statistics.latest_double_coded(store, codebook.name, latest)
        labels = _labels(dataset, codebook, (_by_coder(dataset, *pair) for pair in pairs))
        note = f"The latest {counted(len(pairs), 'article')} coded blind by two, before settling."
        yield Table(
            f"Agreement on {codebook.name}",
            ("field", "Cohen's kappa", "agreed", "of"),
            tuple(
                (name, cohens_kappa(each), _agreeing(each), len(each))
                for name, each in labels.items()
            ),
            note if pairs else "",
            shares=("agreed",),
        )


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


def _labels(dataset: Dataset, codebook: Codebook, codings: Iterable[Codings]) -> dict[str, Labels]:
    renames = Renames.load(dataset.store)

    def today(side: Iterable[Values]) -> list[Values]:
        return [renames.apply(codebook, codebook.defaults() | values) for values in side]

    return labels_by_field(codebook, ((today(ours), today(theirs)) for ours, theirs in codings))


def _as_shown(dataset: Dataset, prefilled_id: int, standing_id: int) -> Codings:
    prefilled = get_review(dataset.store, prefilled_id)
    standing = prefilled if standing_id == prefilled_id else get_review(dataset.store, standing_id)
    return prefilled.shown or (), (report.values for report in standing.reports)


def _as_guessed(dataset: Dataset, review_id: int) -> Codings:
    review = get_review(dataset.store, review_id)
    guess = suggestions_for(dataset.store, review.article_id, review.version)[review.codebook]
    return (each.values for each in guess.reports), (each.values for each in review.reports)


def _by_coder(dataset: Dataset, *review_ids: int) -> Codings:
    """Kappa needs each side to be one coder throughout, whoever came first."""
    reviews = sorted(
        (get_review(dataset.store, each) for each in review_ids), key=lambda r: r.coder
    )
    one, other = ([report.values for report in review.reports] for review in reviews)
    return one, other


def _agreeing(labels: Labels) -> float | None:
    return share(agreed(labels), len(labels))
