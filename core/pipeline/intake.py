"""Imports a file: its articles, and any coding that it holds. Safe to repeat."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from msgspec.structs import replace

from nightdesk.core.codebook.gazetteer import gazetteer
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.actions import action
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.dataset.corrections import set_choice
from nightdesk.core.dataset.events import ensure_event, get_event
from nightdesk.core.dataset.people import with_codes
from nightdesk.core.dataset.reviews import import_reviews
from nightdesk.core.errors import BusyError, NightdeskError, StorageError
from nightdesk.core.formats.date_column import DateOrder
from nightdesk.core.formats.entries import Entry, Rulings
from nightdesk.core.formats.files import Refusal
from nightdesk.core.formats.recognition import Reading, recognise
from nightdesk.core.formats.url_lists import CAMEO_CODES
from nightdesk.core.records import (
    Article,
    Choice,
    Place,
    Report,
    Review,
    SuggestedReport,
    Suggestion,
)
from nightdesk.core.store.articles import article_with_key
from nightdesk.core.store.events import choices_of, number_of
from nightdesk.core.store.exports import is_part_of_database
from nightdesk.core.store.queue import is_waiting
from nightdesk.core.store.reviews import read_reviews
from nightdesk.core.store.suggestions import save_suggestion
from nightdesk.core.store.tags import team_tags
from nightdesk.core.suggest.model import Progress, no_progress
from nightdesk.core.text import counted

LABELS_MODEL = "imported labels"
"""The model that an unreviewed label is said to come from."""

_REFUSALS_KEPT = 1_000
_THE_REST = "the rest of the file"


@dataclass
class Imported:
    """What an import did. All but `refused` and `reports` count articles."""

    format: str
    new: int = 0
    known: int = 0
    filled: int = 0
    """Known ones whose missing text the file had."""
    refused: int = 0
    refusals: list[Refusal] = field(default_factory=list)
    """The first thousand."""
    reviewed: int = 0
    reports: int = 0
    suggested: int = 0
    already_reviewed: int = 0
    """The file's labels were not taken, since a review stood."""
    cut_short: bool = False

    @property
    def failed(self) -> bool:
        """A few bad rows are no failure. A file that breaks off, or has only bad rows, is."""
        return self.cut_short or (self.refused > 0 and not self.new + self.known)

    def __str__(self) -> str:
        parts = [f"{self.new:,} new, {self.known:,} known, {self.refused:,} refused."]
        if self.filled:
            parts.append(f"{counted(self.filled, 'known article')} got its missing text.")
        if self.reviewed:
            reports = counted(self.reports, "report")
            parts.append(f"{self.reviewed:,} arrived reviewed, with {reports}.")
        if self.suggested:
            parts.append(
                f"The labels of {self.suggested:,} arrived as suggestions "
                "(give --reviewed if a person has checked them)."
            )
        if self.already_reviewed:
            parts.append(f"{self.already_reviewed:,} had a review already, which stands.")
        return " ".join(parts)


def import_file(
    dataset: Dataset,
    path: Path | str,
    coder: str,
    reviewed: bool = False,
    *,
    date_order: DateOrder | None = None,
    codes: Sequence[str] = CAMEO_CODES,
    progress: Progress = no_progress,
) -> Imported:
    """`reviewed` vouches for labels that have no `review` block. `codes` filter a GDELT export.

    A bad row is counted and named in the result. A file that cannot be read at all is an error.
    """
    path = Path(path)
    if is_part_of_database(dataset.store, path):
        raise NightdeskError(f"{path} is the database itself. Give another --db to import it into.")
    reading = recognise(path, dataset.all_codebooks, date_order, codes)
    intake = _Intake(dataset, coder, reviewed, Imported(reading.format))
    dataset.store.batches(
        _entries(reading, partial(progress, f"Importing {path.name}")), intake.take
    )
    dataset.store.batches(intake.copies, intake.take_copy)
    intake.take_tag_kinds(reading.tag_kinds)
    return intake.result


def _entries(reading: Reading, show: Callable[[int, int], None]) -> Iterator[Entry | Refusal]:
    """All the slow work, which `batches` does outside its transactions."""
    count = 0
    try:
        for count, entry in enumerate(reading.entries, 1):
            yield entry if isinstance(entry, Refusal) else _completed(entry, reading)
            show(count, count)  # A stream has no total until it ends.
    except NightdeskError as error:
        if not count:
            raise
        yield Refusal(_THE_REST, str(error))


def _completed(entry: Entry, reading: Reading) -> Entry | Refusal:
    given = entry.article
    if reading.from_strangers and not _names_a_site(given.url or ""):
        return Refusal(entry.where, "its URL names no site. Add it by hand if you trust it.")
    if entry.page is not None:
        from nightdesk.core.crawl.extraction import extract_article

        found = extract_article(entry.page, given.url)
        if not (found.text or found.url):
            return Refusal(entry.where, "no story was found in it. Save the text as a .txt file.")
        lacking = ("title", "text", "url", "published", "outlet")
        filled = {name: getattr(given, name) or getattr(found, name) for name in lacking}
        entry = replace(entry, article=replace(given, **filled), page=None)
    if any(review.reports for review in entry.reviews):
        reviews = (replace(r, reports=tuple(map(_on_the_map, r.reports))) for r in entry.reviews)
        entry = replace(entry, reviews=tuple(reviews))
    return entry


def _names_a_site(url: str) -> bool:
    """The crawl trusts an address that the team spells out. A stranger has no such trust."""
    from nightdesk.core.crawl.addresses import spells_out_address

    try:
        return not spells_out_address(urlsplit(url).hostname or "localhost")
    except ValueError:
        return False


def _on_the_map(report: Report) -> Report:
    """A report that has its event already is a copy of ours, and stays exactly as it was."""
    located = {
        name: gazetteer().resolve(value)
        for name, value in report.values.items()
        if isinstance(value, Place) and value.latitude is None and not report.event_id
    }
    return replace(report, values=report.values | located) if located else report


@dataclass
class _Intake:
    dataset: Dataset
    coder: str
    vouched_for: bool
    result: Imported
    copies: list[Entry] = field(default_factory=list)
    """Carried reviews wait for the end, since their source may come later in the file."""

    def take(self, entry: Entry | Refusal) -> None:
        if isinstance(entry, Refusal):
            self._refuse(entry)
            return
        with self._or_refuse(entry):
            added = add_article(self.dataset, entry.article)
            if entry.copy_of:
                self.copies.append(replace(entry, article=Article(id=added.article_id)))
            elif entry.reviewed or self.vouched_for:
                self._take_reviews(entry, added.article_id)
            elif entry.reviews:
                self._take_suggestions(entry, added.article_id)
            self.result.new += added.outcome == "new"
            self.result.known += added.outcome != "new"
            self.result.filled += added.outcome == "filled"

    def take_copy(self, entry: Entry) -> None:
        with self._or_refuse(entry):
            self._take_reviews(entry, entry.article.id)

    def take_tag_kinds(self, kinds: Mapping[str, str]) -> None:
        """Remember what a file says of a tag that neither the codebook nor the team knows."""
        if new := kinds.keys() - team_tags(self.dataset.store).keys():
            with action(self.dataset, self.coder, "import tags", kind="import") as importing:
                for name in new:
                    importing.set("tag", (name,), [kinds[name], None, 0])

    @contextmanager
    def _or_refuse(self, entry: Entry) -> Iterator[None]:
        try:
            with self.dataset.store.write():
                yield
        except (BusyError, StorageError):
            raise
        except NightdeskError as error:
            self._refuse(Refusal(entry.where, str(error)))
        except UnicodeEncodeError:
            self._refuse(Refusal(entry.where, "it holds half a character (\\ud800). Remove it."))

    def _refuse(self, refusal: Refusal) -> None:
        self.result.refused += 1
        self.result.cut_short |= refusal.where == _THE_REST
        if len(self.result.refusals) < _REFUSALS_KEPT:
            self.result.refusals.append(refusal)

    def _take_reviews(self, entry: Entry, article_id: int) -> None:
        if not entry.reviews:
            return
        reviews = [self._signed(review, entry) for review in entry.reviews]
        taken = import_reviews(self.dataset, article_id, reviews, self.coder)
        reports = [(r.codebook, each) for r in reviews if r.codebook in taken for each in r.reports]
        for codebook, report in reports:
            if report.event_id in entry.rulings:
                self._rule(codebook, report.event_id, entry.rulings[report.event_id], article_id)
        self.result.reviewed += bool(taken)
        self.result.reports += len(reports)
        self.result.already_reviewed += len(taken) < len(reviews)

    def _signed(self, review: Review, entry: Entry) -> Review:
        review = replace(review, coder=review.coder or self.coder)
        if review.how != "carried":
            return review
        source = article_with_key(self.dataset.store, entry.copy_of.get(review.codebook, ""))
        if source and review.codebook in read_reviews(self.dataset.store, source.id):
            return replace(review, reports=(), source_article_id=source.id)
        return replace(review, how="imported")  # It has nothing here to point at.

    def _rule(self, codebook: str, event_id: str, rulings: Rulings, article_id: int) -> None:
        """Repeat the coders' corrections and merges, but never over one that was made here."""
        dataset, store = self.dataset, self.dataset.store
        event = get_event(dataset, event_id)
        known = {name: value for name, value in rulings.corrected.items() if value is not None}
        values = with_codes(dataset, known, event.values)
        choices = {name: Choice(value=values.get(name)) for name in rulings.corrected}
        choices |= dict.fromkeys(rulings.stands, Choice(article_id))
        with action(dataset, self.coder, f"import event {event.number}", kind="import") as ruling:
            for name in choices.keys() - choices_of(store, event.number).keys():
                set_choice(ruling, event.number, name, choices[name])
            for old_id in rulings.merged:
                if number_of(store, old_id) is None:
                    old = get_event(dataset, ensure_event(dataset, codebook, old_id))
                    ruling.set("merge", (old.number,), event.number)

    def _take_suggestions(self, entry: Entry, article_id: int) -> None:
        if not is_waiting(self.dataset.store, article_id):
            self.result.already_reviewed += 1
            return
        for review in entry.reviews:
            reports = (SuggestedReport(r.values, evidence=r.evidence) for r in review.reports)
            score = entry.scores.get(review.codebook, 1.0 if review.reports else 0.0)
            suggestion = Suggestion(review.codebook, LABELS_MODEL, score, tuple(reports))
            save_suggestion(self.dataset.store, article_id, suggestion)
        self.result.suggested += 1
