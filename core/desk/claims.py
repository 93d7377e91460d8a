"""A coder's place in the queue, and their hold on the story that they are in."""

import time
from collections.abc import Callable
from contextlib import suppress

from nightdesk.core.dataset import Dataset
from nightdesk.core.desk.drafts import Drafts
from nightdesk.core.errors import BusyError, NightdeskError, StorageError
from nightdesk.core.store import queue

BEFORE_ALL, AFTER_ALL = -(1 << 62), 1 << 62


class Claims:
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
