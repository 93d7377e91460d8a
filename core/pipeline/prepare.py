"""Gets a night ready for the desk: copies carried over, the queue ordered, the forms pre-filled."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count

from msgspec.structs import replace

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.carry_over import carry_over_all
from nightdesk.core.errors import BusyError, NightdeskError, StorageError
from nightdesk.core.jobs import Progress, no_progress, running_alone
from nightdesk.core.places import gazetteer
from nightdesk.core.records import Article, Record
from nightdesk.core.similarity.exact_copies import wording_hash
from nightdesk.core.similarity.near_copies import (
    LEAST_SHARED_BANDS,
    Comparison,
    Shingles,
    bands_of,
    hashing_scheme,
    shingles_from_bytes,
    shingles_of,
    shingles_to_bytes,
)
from nightdesk.core.similarity.order import Likeness, order_stories
from nightdesk.core.store import Store, copies, queue
from nightdesk.core.store.articles import current_version, get_article, get_articles
from nightdesk.core.store.copies import (
    claimed_before_placed,
    claimed_ids,
    drop_shingles,
    keep_shingles,
    kept_shingles,
    last_position,
    latest_signed_reviews,
    mark_prepared,
    mark_signed,
    placed_ids,
    save_bands,
    sharing_bands,
    unprepared,
    use_scheme,
)
from nightdesk.core.store.suggestions import set_models_problem, waiting_fallbacks
from nightdesk.core.text import counted

LOT = 15_000
"""Ordering needs memory for every pair, so a longer backlog is ordered one lot after another."""
LATEST_REVIEWS = 2_000
_OLDER_COPIES = 8
_ROWS_A_WRITE = 100


class Prepared(Record, frozen=True):
    """How the queue stands after `prepare`."""

    waiting: int
    stories: int
    carried: int
    prefilled: int = 0
    models_problem: str | None = None
    """Why the forms were not pre-filled. The order stands all the same."""
    fallbacks: dict[str, int] = {}
    """Why the large model failed, each with its number of waiting articles."""

    def __str__(self) -> str:
        said = (
            f"{counted(self.waiting, 'article')} waiting, in "
            f"{counted(self.stories, 'story', 'stories')}. "
            f"{counted(self.carried, 'copy', 'copies')} carried over."
        )
        if self.prefilled:
            said += f" {self.prefilled:,} pre-filled."
        for reason, number in self.fallbacks.items():
            said += f" The default engine stood in for the large model on {number:,}: {reason}."
        return said


def prepare(dataset: Dataset, models: bool = True, progress: Progress = no_progress) -> Prepared:
    """Safe to repeat, to interrupt, and to run while coders work."""
    store = dataset.store
    with running_alone(store.path, "prepare"):  # two runs would hand out the same positions
        carried = _order_queue(dataset, progress)
    ordered = Prepared(len(queue.waiting_ids(store)), copies.count_stories(store), carried)
    if not models:
        return ordered
    from nightdesk.core.pipeline.prefill import prefill

    try:
        gazetteer.ensure()
        prefilled = prefill(dataset, progress)
        return replace(ordered, prefilled=prefilled, fallbacks=waiting_fallbacks(store))
    except (BusyError, StorageError):
        raise
    except NightdeskError as error:
        set_models_problem(store, str(error))
        return replace(ordered, models_problem=str(error))


def _order_queue(dataset: Dataset, progress: Progress) -> int:
    """Take in whatever is new, and say how many copies were carried over.

    Articles count as prepared only at the very end, so a run that is cut short is taken up again.
    """
    store = dataset.store
    use_scheme(store, hashing_scheme())
    new = unprepared(store)
    if not new:
        return carry_over_all(dataset)
    waiting = sorted(queue.waiting_ids(store))
    unsigned = {article_id for article_id, signed in new.items() if not signed}
    _sign_reviewed(store, sorted(unsigned.difference(waiting)), progress)
    latest = _latest_reviewed(store)

    # Under an open desk the queue only grows at its end. The next run orders it as a whole.
    settled = placed_ids(store) if queue.partners_at_work(store, "") else set()
    carried = 0
    for start in range(0, len(waiting), LOT):
        progress("Ordering", start, len(waiting))
        comparison = Comparison(get_articles(store, waiting[start : start + LOT]))
        likeness = _find_copies(store, comparison, unsigned, latest)
        carried += carry_over_all(dataset)
        _place(store, comparison, likeness, settled)
        del comparison, likeness  # or two lots would be in memory at once
    progress("Ordering", len(waiting), len(waiting))
    if not settled:
        store.batches(new, partial(mark_prepared, store))
    return carried


def _sign_reviewed(store: Store, article_ids: list[int], progress: Progress) -> None:
    """Imported work skips the queue, but tomorrow's articles may be copies of it."""
    for start in range(0, len(article_ids), LOT):
        articles = get_articles(store, article_ids[start : start + LOT])
        _sign(store, [(each, bands_of(shingles_of(each.whole_text))) for each in articles])
        progress("Signing reviewed articles", start + len(articles), len(article_ids))


def _sign(store: Store, banded: Sequence[tuple[Article, list[int]]]) -> None:
    def save_wording(hashed: tuple[Article, bytes | None]) -> None:
        article, wording = hashed
        if article.version == current_version(store, article.id):  # else the next run signs it
            copies.save_wording(store, article.id, wording)
            mark_signed(store, article.id)

    # In the index's own order, each transaction rewrites a few pages rather than one a row.
    rows = sorted((band, article.id) for article, bands in banded for band in bands)
    store.batches(
        (rows[start : start + _ROWS_A_WRITE] for start in range(0, len(rows), _ROWS_A_WRITE)),
        partial(save_bands, store),
    )
    store.batches(((article, wording_hash(article)) for article, _ in banded), save_wording)


def _find_copies(
    store: Store, comparison: Comparison, unsigned: set[int], latest: dict[int, Shingles]
) -> Likeness:
    banded = list(zip(comparison.articles, map(bands_of, comparison.shingles), strict=True))
    neighbours, likeness = comparison.among_themselves()
    neighbours += comparison.with_others(_earlier_articles(store, banded, latest))
    store.batches(neighbours, lambda pair: copies.save_neighbours(store, [pair]))
    _sign(store, [(article, bands) for article, bands in banded if article.id in unsigned])
    return likeness


def _earlier_articles(
    store: Store, banded: Sequence[tuple[Article, list[int]]], latest: dict[int, Shingles]
) -> Iterator[tuple[int, Shingles]]:
    """The latest reviews, and the likeliest copies of each article among all the rest."""
    in_lot = {article.id for article, _ in banded}
    older: set[int] = set()
    for _, bands in banded:
        found = sharing_bands(store, bands, LEAST_SHARED_BANDS)
        older.update([other for other in found if other not in in_lot][:_OLDER_COPIES])
    yield from latest.items()
    yield from ((other, _shingles(store, other)) for other in sorted(older.difference(latest)))


def _latest_reviewed(store: Store) -> dict[int, Shingles]:
    """Their shingles are kept from night to night: making them takes longer than all the rest."""
    latest, kept = (
        latest_signed_reviews(store, LATEST_REVIEWS),
        kept_shingles(store),
    )
    made = {each: shingles_to_bytes(_shingles(store, each)) for each in latest if each not in kept}
    store.batches(kept.keys() - set(latest), partial(drop_shingles, store))
    store.batches(made.items(), lambda entry: keep_shingles(store, *entry))
    kept |= made
    return {each: shingles_from_bytes(kept[each]) for each in latest}


def _shingles(store: Store, article_id: int) -> Shingles:
    return shingles_of(get_article(store, article_id).whole_text)


def _place(store: Store, comparison: Comparison, likeness: Likeness, settled: set[int]) -> None:
    """Queue the lot's stories behind everything else. What a coder holds stays ahead, as it is."""
    ids = comparison.ids
    movable = set(queue.waiting_ids(store)) - settled
    rows = [row for row, article_id in enumerate(ids) if article_id in movable]
    stories = order_stories(likeness, rows, [len(shingles) for shingles in comparison.shingles])
    positions = count(last_position(store) + 1)

    def save(story: list[int]) -> None:
        claimed = claimed_ids(store)
        free = [ids[row] for row in story if ids[row] not in claimed]
        queue.save_places(store, [(each, next(positions), free[0]) for each in free])

    with store.write():
        early = claimed_before_placed(store)
        queue.save_places(store, [(each, next(positions), each) for each in early])
    store.batches(stories, save)
