"""Stores what was read from a file, never in place of a review or a ruling that was made here."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar
from uuid import NAMESPACE_URL, uuid5

from msgspec.structs import replace

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.actions import DatasetAction, action
from nightdesk.core.dataset.articles import Added, add_article, article_key, keep_version
from nightdesk.core.dataset.cases import set_update
from nightdesk.core.dataset.corrections import set_choice
from nightdesk.core.dataset.events import ensure_event, get_event
from nightdesk.core.dataset.reviews import make_stand
from nightdesk.core.dataset.rulings import set_retraction, set_ruling
from nightdesk.core.dataset.tags import may_rename
from nightdesk.core.errors import BusyError, NightdeskError, StorageError
from nightdesk.core.formats.entries import CitedUpdate, FileEntry, Rulings
from nightdesk.core.formats.files import Refusal
from nightdesk.core.pipeline.intake.file_ids import FileIds, without_numbered_people
from nightdesk.core.records import (
    Article,
    CaseUpdate,
    Choice,
    Review,
    Ruling,
    SuggestedReport,
    Suggestion,
)
from nightdesk.core.store.articles import article_with_key
from nightdesk.core.store.changesets import Cell, Key
from nightdesk.core.store.connection import now
from nightdesk.core.store.erasures import without_erased
from nightdesk.core.store.events import choices_of, number_of
from nightdesk.core.store.people import admit_person, is_person, save_rows
from nightdesk.core.store.queue import is_waiting, keep_waiting, partners_at_work
from nightdesk.core.store.reviews import read_reviews, standing_ids
from nightdesk.core.store.rulings import ever_ruled
from nightdesk.core.store.suggestions import save_suggestion
from nightdesk.core.store.tags import TeamTag, team_tags

LABELS_MODEL = "imported labels"
"""The model that an unreviewed label is said to come from."""

_AT_ONCE = 400
_AT_ONCE_BESIDE_A_DESK = 10
_REFUSALS_KEPT = 1_000
_CROWDED = 50
"""Reports of one event."""

Item = TypeVar("Item")

Signed = TypeVar("Signed", Ruling, CaseUpdate)


class IntakeWriter:
    """Writes one file's entries in short transactions, and counts what came of them."""

    def __init__(
        self,
        dataset: Dataset,
        coder: str,
        description: str,
        vouched_for: bool,
        guessed_letters: bool,
    ) -> None:
        self.counts: Counter[str] = Counter()
        """By the fields of `Imported`."""
        self.refusals: list[Refusal] = []
        self.differences: list[Refusal] = []
        self._dataset, self._store = dataset, dataset.store
        self._coder, self._description, self._vouched_for = coder, description, vouched_for
        self._ids = FileIds(dataset)
        self._rulings = _RulingsWriter(dataset, coder, description)
        self._held_back: list[FileEntry] = []
        self._reports_of: Counter[str] = Counter()
        self._crowded: list[FileEntry] = []
        self._guessed_letters = guessed_letters
        self._arrived_coded: set[int] = set()
        """A history stays outside the queue, under whichever codebooks it is coded."""

    def write(self, entries: Iterable[FileEntry | Refusal]) -> None:
        self._in_parts(entries, self._write_part)

    def finish(self) -> None:
        """Write what waited for the end: labels whose ids are taken, then carried reviews.

        What such an id stands for, or a copy's source, may come later in the file.
        """
        self._write_crowded()
        with self._store.read():
            self._ids.settle(self._held_back)
        self.counts["ids_kept_apart"] = self._ids.kept_apart
        entries = [*map(self._ids.applied, self._held_back)]
        self._in_parts((each for each in entries if not each.copy_of), self._write_uncrowded)
        self._write_crowded()
        self._in_parts((each for each in entries if each.copy_of), self._write_reviews)
        self._rulings.finish()

    def _in_parts(self, items: Iterable[Item], write: Callable[[Sequence[Item]], None]) -> None:
        """Long transactions take half the time, but a coder's key must not wait for one."""
        stream = iter(items)
        while group := list(islice(stream, _AT_ONCE)):
            size = _AT_ONCE_BESIDE_A_DESK if partners_at_work(self._store, "") else _AT_ONCE
            self._store.batches((group[at : at + size] for at in range(0, len(group), size)), write)

    def _write_uncrowded(self, entries: Sequence[FileEntry]) -> None:
        """Each action works its events out from all their reports, so a crowded event's wait."""
        ready: list[FileEntry] = []
        for entry in entries:
            ids = [r.event_id for review in entry.reviews for r in review.reports if r.event_id]
            self._reports_of.update(ids)
            is_crowded = any(self._reports_of[each] > _CROWDED for each in ids)
            (self._crowded if is_crowded else ready).append(entry)
        self._write_reviews(ready)

    def _write_crowded(self) -> None:
        """One action for each crowded event."""
        waiting, self._crowded = self._crowded, []
        by_event: defaultdict[str, list[FileEntry]] = defaultdict(list)
        for entry in waiting:
            ids = (r.event_id or "" for review in entry.reviews for r in review.reports)
            by_event[max(ids, key=self._reports_of.__getitem__)].append(entry)
        self._store.batches(by_event.values(), self._write_reviews)

    def _write_tags(self, tags: Sequence[TeamTag]) -> None:
        """A tag that the team has changed here stays as it is."""
        changed = team_tags(self._store)
        if new := [tag for tag in tags if tag.name not in changed]:
            with action(self._dataset, self._coder, self._description, kind="import") as importing:
                for tag in new:
                    heir = tag.replaced_by if may_rename(self._dataset, tag) else None
                    importing.set("tag", (tag.name,), [tag.kind, heir, int(tag.retired)])

    def _write_part(self, entries: Sequence[FileEntry | Refusal]) -> None:
        reviewed = []
        for entry in filter(None, map(self._write_article, entries)):
            if not (entry.reviewed or self._vouched_for):
                self._write_suggestions(entry)
            elif self._ids.claim(entry) and not entry.copy_of:
                reviewed.append(entry)
            else:
                self._held_back.append(entry)
        self._write_uncrowded(reviewed)

    def _write_article(self, entry: FileEntry | Refusal) -> FileEntry | None:
        """Gives the entry's labels, if it has any, under the stored article's id."""
        if isinstance(entry, Refusal):
            self._refuse(entry)
            return None
        if entry.tags:
            self._write_tags(entry.tags)
        try:
            latest = entry.current or entry.article
            added = add_article(
                self._dataset, latest, self._coder, guessed_letters=self._guessed_letters
            )
            version = added.version
            if entry.current:
                version = keep_version(self._store, added.article_id, entry.article, self._coder)
        except (BusyError, StorageError):
            raise
        except NightdeskError as error:
            self._refuse(Refusal(entry.where, str(error)))
            return None
        self._count(entry, added)
        if not entry.reviews:
            return None
        if added.outcome == "new":
            self._arrived_coded.add(added.article_id)
        return replace(entry, article=Article(id=added.article_id, version=version), current=None)

    def _count(self, entry: FileEntry, added: Added) -> None:
        self.counts["new" if added.outcome == "new" else "known"] += 1
        if added.outcome in ("filled", "revised", "differs"):
            self.counts[added.outcome] += 1
        if added.outcome == "differs" and len(self.differences) < _REFUSALS_KEPT:
            parts = " and ".join(added.differences)
            reason = f"it has another {parts} than #{added.article_id}, which stays as it was."
            self.differences.append(Refusal(entry.where, reason))

    def _refuse(self, refusal: Refusal) -> None:
        self.counts["refused"] += 1
        if len(self.refusals) < _REFUSALS_KEPT:
            self.refusals.append(refusal)

    def _write_suggestions(self, entry: FileEntry) -> None:
        if not is_waiting(self._store, entry.article.id):
            self.counts["already_reviewed"] += 1
            return
        for review in entry.reviews:
            reports = (
                SuggestedReport(without_numbered_people(r.values), evidence=r.evidence)
                for r in review.reports
            )
            score = entry.scores.get(review.codebook, 1.0 if review.reports else 0.0)
            suggestion = Suggestion(review.codebook, LABELS_MODEL, score, tuple(reports))
            save_suggestion(self._store, entry.article.id, suggestion, entry.article.version)
        self.counts["suggested"] += 1

    def _write_reviews(self, entries: Sequence[FileEntry]) -> None:
        """All in one action; or, if one of them is bad, each in its own."""
        try:
            self.counts += self._make_stand(entries)
            self._rulings.take(entries)
        except (BusyError, StorageError):
            raise
        except NightdeskError as error:
            if len(entries) == 1:
                self._refuse(Refusal(f"the labels of {entries[0].where}", str(error)))
            else:
                for entry in entries:
                    self._write_reviews([entry])

    def _make_stand(self, entries: Sequence[FileEntry]) -> Counter[str]:
        counts: Counter[str] = Counter()
        standing: dict[int, dict[str, int]] = {}
        taken: list[tuple[FileEntry, Review]] = []
        for entry in entries:
            article_id = entry.article.id
            stood = standing.setdefault(article_id, standing_ids(self._store, article_id))
            replaceable = (None, entry.amends and entry.amends.review_id)
            new = [review for review in entry.reviews if stood.get(review.codebook) in replaceable]
            stood.update((review.codebook, 0) for review in new)
            taken += [(entry, review) for review in new]
            if new and entry.amends:
                counts.update(rows_added=entry.amends.added, rows_corrected=entry.amends.corrected)
                continue
            counts["reviewed"] += bool(new)
            counts["reports"] += sum(len(review.reports) for review in new)
            counts["already_reviewed"] += len(new) < len(entry.reviews)
        if taken:
            with action(self._dataset, self._coder, self._description, kind="import") as importing:
                for entry, review in taken:
                    if entry.article.id not in self._arrived_coded:
                        keep_waiting(self._store, entry.article.id, self._dataset.codebooks)
                    make_stand(importing, self._signed(review, entry))
                    for event_id in entry.rulings.keys() & {r.event_id for r in review.reports}:
                        _repeat(importing, event_id, entry.rulings[event_id], entry.article.id)
        return counts

    def _signed(self, review: Review, entry: FileEntry) -> Review:
        review = replace(
            review,
            coder=review.coder or self._coder,
            article_id=entry.article.id,
            version=entry.article.version,
        )
        if review.how != "carried":
            return review
        source = article_with_key(self._store, entry.copy_of.get(review.codebook, ""))
        if source and review.codebook in read_reviews(self._store, source.id):
            return replace(review, reports=(), source_article_id=source.id)
        return replace(review, how="imported")  # It has nothing here to point at.


class _RulingsWriter:
    """It waits for the end of the file, since an update may cite an article that comes later."""

    def __init__(self, dataset: Dataset, coder: str, description: str) -> None:
        self._dataset, self._store = dataset, dataset.store
        self._coder, self._description = coder, description
        self._entries: list[FileEntry] = []
        self._ruled: set[tuple[Cell, Key]] = set()

    def take(self, entries: Sequence[FileEntry]) -> None:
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

    def _write(self, entry: FileEntry) -> None:
        events = {
            number: ruling
            for number, ruling in self._rulings(entry)
            if self._is_new("event_ruling", number)
        }
        for cited in entry.updates:
            if cited.unlisted and not is_person(self._store, code := cited.update.code):
                admit_person(self._store, code)
                person = replace(cited.unlisted, code=code)
                save_rows(self._store, None, [without_erased(self._store.path, person)])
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

    def _rulings(self, entry: FileEntry) -> Iterator[tuple[int, Ruling]]:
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

    def _source_of(self, importing: DatasetAction, cited: CitedUpdate) -> int | None:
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


def _repeat(importing: DatasetAction, event_id: str, rulings: Rulings, article_id: int) -> None:
    """Repeat the coders' corrections and merges, but never over one that was made here."""
    dataset, store = importing.dataset, importing.dataset.store
    event = get_event(dataset, event_id)
    choices = {name: Choice(value=value) for name, value in rulings.corrected.items()}
    choices |= dict.fromkeys(rulings.stands, Choice(article_id))
    for name in choices.keys() - choices_of(store, event.number).keys():
        set_choice(importing, event.number, name, choices[name])
    for old_id in rulings.merged:
        if number_of(store, old_id) is None:
            old = get_event(dataset, ensure_event(dataset, event.codebook, old_id))
            importing.set("merge", (old.number,), event.number)


def _with_id(cited: CitedUpdate) -> CitedUpdate:
    """An update without one is known by what it says, so that a second import adds nothing."""
    update = cited.update
    source = cited.article and article_key(cited.article)
    said = repr((update.code, update.kind, update.date, update.note, source))
    return replace(cited, update=replace(update, id=update.id or str(uuid5(NAMESPACE_URL, said))))
