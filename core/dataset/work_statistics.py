"""How the work goes: the backlog, the pace, the pre-fills and the coders' agreement."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import mean, median

from nightdesk.core.codebook import Codebook
from nightdesk.core.dataset.agreement import Labels, agreed, cohens_kappa, labels_by_field
from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.dataset.digests import hidden_by_digests
from nightdesk.core.dataset.renames import Renames
from nightdesk.core.dataset.tables import Cell, Table, share
from nightdesk.core.records import Values
from nightdesk.core.store import statistics
from nightdesk.core.store.reviews import get_review
from nightdesk.core.store.suggestions import suggestions_for
from nightdesk.core.text import counted

Codings = tuple[Iterable[Values], Iterable[Values]]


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
        rows: list[tuple[Cell, ...]] = [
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
