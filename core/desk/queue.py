"""The night as one coder may see it: a row for each article that waits or was done tonight."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import Literal, NamedTuple, get_args

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.desk.opening import draw_samples
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Record, Values
from nightdesk.core.store import queue
from nightdesk.core.store.articles import get_article, headings
from nightdesk.core.store.queue import done_tonight
from nightdesk.core.store.reviews import open_questions
from nightdesk.core.store.search import articles_with_words, blind_articles
from nightdesk.core.store.suggestions import suggested_counts, suggestions_for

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


class Filter(Record, frozen=True):
    """An article has to have all of the words, and pass one choice of each other kind."""

    words: tuple[str, ...] = ()
    outlets: tuple[str, ...] = ()
    suggested: tuple[str, ...] = ()
    """Codebooks' names, or `any` or `nothing`."""
    states: tuple[str, ...] = ()


class Row(Record, frozen=True):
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


def read_filter(typed: str, codebooks: Iterable[str]) -> Filter:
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
    return Filter(tuple(words), *map(tuple, given.values()))


class Queue:
    """The queue as it was last read. Only numbers are read at first, so a backlog opens at once.

    With `near`, it holds just the `reach` articles on each side of that one.
    """

    def __init__(
        self, dataset: Dataset, coder: str, near: int | None = None, reach: int = 0
    ) -> None:
        self._dataset, self._coder, self._near, self._reach = dataset, coder, near, reach
        # What filters have read, which is kept so that only the first letter typed waits for it.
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

    def matching(self, *filters: Filter) -> list[int]:
        """The articles that pass every filter, in the order of review."""
        return reduce(self._narrowed, filters, list(self.stories))

    def count(self, state: str) -> int:
        """How many articles `is:` lists with one of `STATES`, without going through them all."""
        counts = Counter(self.state(each) for each in self._states if each in self.stories)
        counts["waiting"] = len(self.stories) - counts.total()
        return sum(counts[each] for each in STATES[state])

    def rows(self, article_ids: Sequence[int]) -> list[Row]:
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
            Row(n, *titles[n], *self._states.get(n, ("waiting", None)), events.get(n), n in blind)
            for n in article_ids
        ]

    def preview(self, row: Row) -> Preview:
        store, number = self._dataset.store, row.article_id
        lead = " ".join((get_article(store, number).text or "")[:_LEAD_CHARACTERS].split())
        is_done = self._is_done(number)
        known = reviews_of(self._dataset, number) if is_done else suggestions_for(store, number)
        codebooks = self._dataset.all_codebooks
        shown = (name for name in codebooks if name in known and name in (row.events or ()))
        return Preview(lead, tuple((name, r.values) for name in shown for r in known[name].reports))

    def _narrowed(self, found: list[int], wanted: Filter) -> list[int]:
        store = self._dataset.store
        if wanted.states:
            states = {state for name in wanted.states for state in STATES.get(name, ())}
            low = set(self._unlikely()) if UNLIKELY in wanted.states else set()
            found = [each for each in found if each in low or self.state(each) in states]
        if wanted.words or wanted.outlets:
            unread = [each for each in found if each not in self._headings]
            for number, (title, outlet) in headings(store, unread).items():
                folded = (outlet or "").casefold()
                self._headings[number] = (f"#{number} {title.casefold()} {folded}", folded)
        if wanted.words and found:
            in_text = articles_with_words(store, wanted.words, min(found))
            found = [n for n in found if n in in_text or self._is_headed(n, wanted.words)]
        if wanted.outlets:
            found = [n for n in found if any(x in self._headings[n][1] for x in wanted.outlets)]
        if wanted.suggested:
            counts, found = self._suggested, [each for each in found if not self._is_done(each)]
            counts |= self._suggested_in([each for each in found if each not in counts])[0]
            found = [n for n in found if n in counts and _is_one_of(counts[n], wanted.suggested)]
        return found

    def _is_headed(self, article_id: int, words: Sequence[str]) -> bool:
        return all(word in self._headings[article_id][0] for word in words)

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
