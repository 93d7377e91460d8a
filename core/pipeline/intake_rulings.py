"""Stores a file's verdicts, retractions and case updates, never over what was ruled here."""

from collections.abc import Iterator, Sequence
from typing import TypeVar
from uuid import NAMESPACE_URL, uuid5

from msgspec.structs import replace

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.actions import Action, action
from nightdesk.core.dataset.articles import add_article, article_key
from nightdesk.core.dataset.cases import set_update
from nightdesk.core.dataset.events import get_event
from nightdesk.core.dataset.rulings import set_retraction, set_ruling
from nightdesk.core.formats.entries import CitedUpdate, Entry
from nightdesk.core.records import CaseUpdate, Ruling
from nightdesk.core.store.articles import article_with_key
from nightdesk.core.store.cells import Cell, Key
from nightdesk.core.store.connection import now
from nightdesk.core.store.events import number_of
from nightdesk.core.store.people import is_person
from nightdesk.core.store.rulings import ever_ruled

Signed = TypeVar("Signed", Ruling, CaseUpdate)


class RulingsWriter:
    """It waits for the end of the file, since an update may cite an article that comes later."""

    def __init__(self, dataset: Dataset, coder: str, description: str) -> None:
        self._dataset, self._store = dataset, dataset.store
        self._coder, self._description = coder, description
        self._entries: list[Entry] = []
        self._ruled: set[tuple[Cell, Key]] = set()

    def take(self, entries: Sequence[Entry]) -> None:
        """Entries under the ids that they are stored with."""
        self._entries += [
            replace(entry, reviews=())
            for entry in entries
            if entry.retraction
            or entry.updates
            or any(each.ruling for each in entry.rulings.values())
        ]

    def finish(self) -> None:
        if self._entries:
            self._ruled = ever_ruled(self._store)
            self._store.batches(self._entries, self._write)

    def _write(self, entry: Entry) -> None:
        events = {
            number: ruling
            for number, ruling in self._rulings(entry)
            if self._is_new("event_ruling", number)
        }
        updates = [each for each in map(_with_id, entry.updates) if self._is_wanted(each.update)]
        retraction = entry.retraction and self._is_new("retracted", entry.article.id)
        if not (events or updates or retraction):
            return
        with action(self._dataset, self._coder, self._description, kind="import") as importing:
            for number, ruling in events.items():
                set_ruling(importing, number, self._signed(ruling))
            if retraction and entry.retraction:
                set_retraction(importing, entry.article.id, self._signed(entry.retraction))
            for cited in updates:
                article_id = self._source_of(importing, cited)
                set_update(importing, self._signed(replace(cited.update, article_id=article_id)))

    def _rulings(self, entry: Entry) -> Iterator[tuple[int, Ruling]]:
        for event_id, each in entry.rulings.items():
            if each.ruling and number_of(self._store, event_id):
                yield get_event(self._dataset, event_id).number, each.ruling

    def _is_wanted(self, update: CaseUpdate) -> bool:
        return is_person(self._store, update.code) and self._is_new("case_update", update.id)

    def _is_new(self, cell: Cell, key: int | str) -> bool:
        """True only once. What a coder here has taken back stays so."""
        is_new = (cell, (key,)) not in self._ruled
        self._ruled.add((cell, (key,)))
        return is_new

    def _source_of(self, importing: Action, cited: CitedUpdate) -> int | None:
        """One that the file has no record of, such as one that was still waiting, waits here."""
        if cited.article is None:
            return None
        known = article_with_key(self._store, article_key(cited.article))
        article_id = known.id if known else add_article(self._dataset, cited.article).article_id
        if cited.retraction and self._is_new("retracted", article_id):
            set_retraction(importing, article_id, self._signed(cited.retraction))
        return article_id

    def _signed(self, ruled: Signed) -> Signed:
        return replace(ruled, coder=ruled.coder or self._coder, made=ruled.made or now())


def _with_id(cited: CitedUpdate) -> CitedUpdate:
    """An update without one is known by what it says, so that a second import adds nothing."""
    update = cited.update
    source = cited.article and article_key(cited.article)
    said = repr((update.code, update.kind, update.date, update.note, source))
    return replace(cited, update=replace(update, id=update.id or str(uuid5(NAMESPACE_URL, said))))
