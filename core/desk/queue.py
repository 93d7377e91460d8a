"""The queue as one coder sees it.

`Claims` keeps their place and their hold on the story that they are in, `Progress` says how far
the night has got, and `Queue` has a row for each article that waits or was done tonight.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from typing import Literal, NamedTuple, get_args

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.desk.drafts import Drafts
from nightdesk.core.desk.opening import draw_samples
from nightdesk.core.errors import BusyError, NightdeskError, StorageError
from nightdesk.core.records import Record, Values
from nightdesk.core.store import Store, queue
from nightdesk.core.store.articles import get_article, headings
from nightdesk.core.store.queue import Totals, done_tonight, totals_tonight
from nightdesk.core.store.reviews import open_questions
from nightdesk.core.store.search import articles_with_words, blind_articles
from nightdesk.core.store.suggestions import suggested_counts, suggestions_for

BEFORE_ALL, AFTER_ALL = -(1 << 62), 1 << 62

State = Literal["waiting", "draft", "second", "held", "asked", "done", "carried", "skipped"]
"""`second` waits for this coder's blind second review, and `held` is claimed by another coder."""

STATES: Mapping[str, tuple[State, ...]] = {
    **{state: (state,) for state in get_args(State)},
    "waiting": ("waiting", "draft", "second", "held"),
    "done": ("done", "carried", "skipped"),
}
"""What can follow `is:` in a filter, with the states that each takes in."""
UNLIKELY = "unlikely"
"""`is:unlikely` is title triage: the free articles that score low under every codebook."""

_DONE: Mapping[str, State] = {"confirmed": "done", "carried": "carried", "title": "skipped"}
_LEAD_CHARACTERS = 600
_READ_AHEAD_AT_ONCE = 250


class Claims:
    """A coder's place in the queue, and their hold on the story that they are in."""

    def __init__(self, dataset: Dataset, coder: str, drafts: Drafts) -> None:
        self._store = dataset.store
        self._seconds = dataset.settings.claim_seconds
        self._coder = coder
        self._drafts = drafts
        self._place: int | None = None
        """The last article that the queue gave, which a reopened one does not move."""
        self._on_screen: int | None = None
        self._renew_at = 0.0

    def take_next(self, *, backwards: bool = False) -> int | None:
        """The next free article, going round the end. It is picked and claimed in one write."""

        def pick() -> int | None:
            end = AFTER_ALL if backwards else BEFORE_ALL
            here = queue.position_of(self._store, self._place) if self._place else end
            for start in (here, end):
                if found := queue.next_free(self._store, self._coder, start, backwards=backwards):
                    return found.article_id
            return None

        self._place = self._claim(pick)
        return self._place

    def take_back_place(self) -> int | None:
        """After a detour to a reviewed article: the one that was on screen, if it is still free."""
        place = self._place and queue.queued(self._store, self._coder, self._place)
        if place and place.claimed_by in (None, self._coder):
            return self.take(place.article_id)
        return self.take_next()

    def is_at_place(self) -> bool:
        return self._on_screen == self._place

    def take(self, article_id: int) -> int:
        if queue.queued(self._store, self._coder, article_id):
            self._place = article_id
        self._claim(lambda: article_id)
        return article_id

    def take_if_free(self, article_id: int) -> int:
        """Like `take`, but the check and the claim are one write, so two coders cannot both."""

        def pick() -> int:
            holder = queue.held_by_others(self._store, self._coder).get(article_id)
            if holder and article_id != self._on_screen:
                raise NightdeskError(f"{holder} holds #{article_id}. Choose another article.")
            return article_id

        self._claim(pick)
        if queue.queued(self._store, self._coder, article_id):
            self._place = article_id
        return article_id

    def renew(self) -> None:
        if time.monotonic() >= self._renew_at:
            self._claim(lambda: self._on_screen)

    def release(self) -> None:
        with suppress(BusyError, StorageError), self._store.write():
            queue.claim(self._store, self._coder, None, [], 0)

    def _claim(self, pick: Callable[[], int | None]) -> int | None:
        """If the database cannot be written, reading goes on, and the claim is made when it can."""
        try:
            with self._store.write():
                self._on_screen = pick()
                held = [*self._story(), *self._drafts.articles()]
                queue.claim(self._store, self._coder, self._on_screen, held, self._seconds)
            self._renew_at = time.monotonic() + self._seconds / 4
        except (BusyError, StorageError):
            self._on_screen = pick()
            self._renew_at = time.monotonic() + 1
        return self._on_screen

    def _story(self) -> list[int]:
        shown = self._on_screen
        queued = queue.queued(self._store, self._coder, shown) if shown else None
        story = queue.story_of(self._store, self._coder, queued) if queued else []
        return [each.article_id for each in story]


class Progress(Record, frozen=True):
    """How far the night has got, as one coder sees it."""

    totals: Totals
    left: int
    number: int | None
    """The article's place in the night, counting those already done; None outside the queue."""
    story: tuple[int, int] | None
    """Its place in what is left of its story, and how many that is."""
    claimed_by: str | None
    """Whoever else holds it."""
    partners: Mapping[str, int | None]
    questions: int

    @property
    def total(self) -> int:
        return self.totals.confirmed + self.totals.title + self.left


def progress_of(store: Store, coder: str, article_id: int | None) -> Progress:
    totals = totals_tonight(store)
    number = story = claimed_by = None
    if article_id and (place := queue.queued(store, coder, article_id)):
        ahead = queue.count_left(store, coder, place.position)
        number = totals.confirmed + totals.title + ahead + 1
        members = [each.article_id for each in queue.story_of(store, coder, place)]
        story = (members.index(article_id) + 1, len(members))
        claimed_by = place.claimed_by if place.claimed_by != coder else None
    return Progress(
        totals,
        queue.count_left(store, coder),
        number,
        story,
        claimed_by,
        queue.partners_at_work(store, coder),
        len(open_questions(store)),
    )


class QueueFilter(Record, frozen=True):
    """An article has to have all of the words, and pass one choice of each other kind."""

    words: tuple[str, ...] = ()
    outlets: tuple[str, ...] = ()
    suggested: tuple[str, ...] = ()
    """Codebooks' names, or `any` or `nothing`."""
    states: tuple[str, ...] = ()


class QueueRow(Record, frozen=True):
    """One article of the queue."""

    article_id: int
    title: str
    outlet: str | None
    state: State
    coder: str | None
    """Whoever holds it, asked about it or decided it."""
    events: Mapping[str, int] | None
    """By codebook, how many were coded or, until then, suggested. None: not to be shown."""
    is_blind: bool
    """What is known of it is kept from this coder, so that their coding is their own."""

    @property
    def is_done(self) -> bool:
        return self.state in STATES["done"]


class Preview(NamedTuple):
    """How an article begins, and the values of the events that its row counts."""

    lead: str
    events: tuple[tuple[str, Values], ...]


def read_filter(typed: str, codebooks: Iterable[str]) -> QueueFilter:
    """Read `march outlet:gazette suggested:attacks is:waiting`. A choice may be cut short."""
    choices = {"is": (*STATES, UNLIKELY), "suggested": (*codebooks, "any", "nothing")}
    words, given = [], {"outlet": list[str](), "suggested": [], "is": []}
    for word in typed.split():
        kind, colon, value = word.casefold().partition(":")
        if not colon or kind not in given:
            words.append(word.casefold())
        elif value and kind == "outlet":
            given[kind].append(value)
        elif value:
            meant = [choice for choice in choices[kind] if choice.casefold().startswith(value)]
            if not meant:
                raise NightdeskError(f"After {kind}: type one of {', '.join(choices[kind])}.")
            given[kind] += meant
    return QueueFilter(tuple(words), *map(tuple, given.values()))


class Queue:
    """The queue as it was last read. Only numbers are read at first, so a backlog opens at once.

    With `near`, it holds just the `reach` articles on each side of that one.
    """

    def __init__(
        self, dataset: Dataset, coder: str, near: int | None = None, reach: int = 0
    ) -> None:
        self._dataset, self._coder, self._near, self._reach = dataset, coder, near, reach
        # What filters have read, which is kept so that no letter typed reads it again.
        self._headings: dict[int, tuple[str, str]] = {}
        self._suggested: dict[int, dict[str, int]] = {}
        self.read_again()

    def read_again(self) -> None:
        """Take in what has been done, claimed and added since."""
        dataset, coder, store = self._dataset, self._coder, self._dataset.store
        with store.read():
            done, asked = done_tonight(store), open_questions(store)
            others = [*done, *(question.article_id for question in asked)]
            self.stories = queue.stories_in_order(store, coder, others, self._near, self._reach)
            """Each article's story, in the order of review."""
            self._blind = set(blind_articles(store, coder))
            second, held = queue.second_reviews(store, coder), queue.held_by_others(store, coder)
        # Later lines win: a blind second review was done tonight, but not by this coder.
        self._states: dict[int, tuple[State, str | None]] = {
            **dict.fromkeys(dataset.drafts.drafted_by(coder), ("draft", None)),
            **{each: (_DONE[how], who) for each, (how, who) in done.items()},
            **dict.fromkeys(second, ("second", None)),
            **{each: ("held", who) for each, who in held.items()},
            **{question.article_id: ("asked", question.coder) for question in asked},
        }

    def state(self, article_id: int) -> State:
        return self._states[article_id][0] if article_id in self._states else "waiting"

    def matching(self, *filters: QueueFilter) -> list[int]:
        """The articles that pass every filter, in the order of review."""
        return reduce(self._narrowed, filters, list(self.stories))

    def reading_ahead(self) -> Iterator[int]:
        """Read what filters will need, a few milliseconds' worth at each step. Gives how many."""
        numbers = list(self.stories)
        for read in (self._read_headings, self._read_suggested):
            for start in range(0, len(numbers), _READ_AHEAD_AT_ONCE):
                read(some := numbers[start : start + _READ_AHEAD_AT_ONCE])
                yield len(some)

    def count(self, state: str) -> int:
        """How many articles `is:` lists with one of `STATES`, without going through them all."""
        counts = Counter(self.state(each) for each in self._states if each in self.stories)
        counts["waiting"] = len(self.stories) - counts.total()
        return sum(counts[each] for each in STATES[state])

    def rows(self, article_ids: Sequence[int]) -> list[QueueRow]:
        """Read only those that are to be drawn."""
        with self._dataset.store.read():
            titles = headings(self._dataset.store, article_ids)
            events, blind = self._suggested_in(article_ids)
            for each in filter(self._is_done, article_ids):
                if each in self._blind:
                    blind.add(each)
                else:
                    reviews = reviews_of(self._dataset, each)
                    events[each] = {name: len(one.reports) for name, one in reviews.items()}
        return [
            QueueRow(
                n, *titles[n], *self._states.get(n, ("waiting", None)), events.get(n), n in blind
            )
            for n in article_ids
        ]

    def preview(self, row: QueueRow) -> Preview:
        store, number = self._dataset.store, row.article_id
        lead = " ".join((get_article(store, number).text or "")[:_LEAD_CHARACTERS].split())
        is_done = self._is_done(number)
        known = reviews_of(self._dataset, number) if is_done else suggestions_for(store, number)
        codebooks = self._dataset.all_codebooks
        shown = (name for name in codebooks if name in known and name in (row.events or ()))
        return Preview(lead, tuple((name, r.values) for name in shown for r in known[name].reports))

    def _narrowed(self, found: list[int], wanted: QueueFilter) -> list[int]:
        store = self._dataset.store
        if wanted.states:
            states = {state for name in wanted.states for state in STATES.get(name, ())}
            low = set(self._unlikely()) if UNLIKELY in wanted.states else set()
            found = [each for each in found if each in low or self.state(each) in states]
        if wanted.words or wanted.outlets:
            self._read_headings(found)
        if wanted.words and found:
            in_text = articles_with_words(store, wanted.words, min(found))
            for word in wanted.words:
                found = [n for n in found if n in in_text or word in self._headings[n][0]]
        if wanted.outlets:
            found = [n for n in found if any(x in self._headings[n][1] for x in wanted.outlets)]
        if wanted.suggested:
            counts, found = self._suggested, [each for each in found if not self._is_done(each)]
            self._read_suggested(found)
            found = [n for n in found if n in counts and _is_one_of(counts[n], wanted.suggested)]
        return found

    def _read_headings(self, ids: Sequence[int]) -> None:
        unread = [each for each in ids if each not in self._headings]
        for number, (title, outlet) in headings(self._dataset.store, unread).items():
            folded = (outlet or "").casefold()
            self._headings[number] = (f"#{number} {title.casefold()} {folded}", folded)

    def _read_suggested(self, ids: Sequence[int]) -> None:
        self._suggested |= self._suggested_in([n for n in ids if n not in self._suggested])[0]

    def _is_done(self, article_id: int) -> bool:
        return self.state(article_id) in STATES["done"]

    def _suggested_in(self, ids: Sequence[int]) -> tuple[dict[int, dict[str, int]], set[int]]:
        """The counts of the undecided articles, and which of them come with no pre-fill."""
        undecided = [each for each in ids if not self._is_done(each)]
        blank = self._blank_among(undecided)
        shown = [each for each in undecided if each not in blank]
        return suggested_counts(self._dataset.store, shown, self._dataset.codebooks), blank

    def _blank_among(self, article_ids: Sequence[int]) -> set[int]:
        samples = draw_samples(self._dataset, self._coder, article_ids)
        return {each for each, sample in samples.items() if sample == "blank"}

    def _unlikely(self) -> list[int]:
        """Never one that comes with no pre-fill, since being listed would give its score away."""
        low = queue.skippable_ids(self._dataset.store, self._coder, self._dataset.codebooks)
        left_out = self._dataset.drafts.drafted_by_anyone() | self._blank_among(low)
        return [each for each in low if each not in left_out]


def _is_one_of(counts: Mapping[str, int], choices: Sequence[str]) -> bool:
    suggested = [name for name, count in counts.items() if count]
    return any(each in choices for each in ([*suggested, "any"] if suggested else ["nothing"]))
