"""Imports a file: its articles, and any coding that it holds. Safe to repeat.

`recognition` tells the file's format and picks a reader, which gives a `FileEntry` for each
article, and `storing` writes those to the database. The readers of formats that are only imported
are in this folder. Those that are exported too are in `nightdesk.core.formats`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from msgspec.structs import replace

from nightdesk.core.dataset import Dataset
from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats import hrdsattack
from nightdesk.core.formats.date_column import DateOrder
from nightdesk.core.formats.entries import FileEntry, RecognisedFile
from nightdesk.core.formats.files import InputFile, Refusal
from nightdesk.core.jobs import Progress, no_progress
from nightdesk.core.pipeline.intake.countlove_rows import fitted_into_history
from nightdesk.core.pipeline.intake.recognition import recognise
from nightdesk.core.pipeline.intake.storing import IntakeWriter
from nightdesk.core.pipeline.intake.strip_markup import with_plain_text
from nightdesk.core.pipeline.intake.url_lists import CAMEO_CODES
from nightdesk.core.places.gazetteer import gazetteer
from nightdesk.core.records import Place, Record, Report, Review
from nightdesk.core.store.exports import is_part_of_database
from nightdesk.core.text import clean_line, counted


class Imported(Record, frozen=True):
    """What an import did. A number counts articles, unless it says what else."""

    format: str
    new: int = 0
    known: int = 0
    filled: int = 0
    """Known ones whose missing text the file had."""
    revised: int = 0
    """Known ones for which it had a better text, or a missing date or outlet."""
    differs: int = 0
    differences: tuple[Refusal, ...] = ()
    """Known ones that it had otherwise, and the first thousand of those rows. None was applied."""
    refused: int = 0
    refusals: tuple[Refusal, ...] = ()
    """The first thousand."""
    reviewed: int = 0
    reports: int = 0
    suggested: int = 0
    already_reviewed: int = 0
    """The file's labels were not taken, since a review stood."""
    rows_added: int = 0
    """Count Love's rows whose source had brought other rows before."""
    rows_corrected: int = 0
    ids_kept_apart: int = 0
    """Ids of events and people that stood for others here."""
    broke_off: str | None = None
    """Why the rest of the file could not be read."""
    notes: tuple[str, ...] = ()
    """What to check: a guessed code page, or fewer documents than the file says that it holds."""

    @property
    def failed(self) -> bool:
        """A few bad rows are no failure. A file that breaks off, or has only bad rows, is."""
        return bool(self.broke_off) or (self.refused > 0 and not self.new + self.known)

    def __str__(self) -> str:
        parts = [f"{self.new:,} new, {self.known:,} known, {self.refused:,} refused."]
        if self.filled:
            parts.append(f"{counted(self.filled, 'known article')} got its missing text.")
        if self.revised:
            parts.append(f"{counted(self.revised, 'known article')} revised.")
        if self.differs:
            parts.append(f"{self.differs:,} differed from what is stored: kept, but not applied.")
        if self.reviewed:
            reports = counted(self.reports, "report")
            parts.append(f"{self.reviewed:,} arrived reviewed, with {reports}.")
        if self.suggested:
            parts.append(
                f"The labels of {self.suggested:,} arrived as suggestions "
                "(give --reviewed if a person has checked them)."
            )
        if self.rows_added:
            parts.append(f"{counted(self.rows_added, 'row')} joined an earlier row's source.")
        if self.rows_corrected:
            parts.append(f"{counted(self.rows_corrected, 'earlier row')} had a correction.")
        if self.ids_kept_apart:
            ids = counted(self.ids_kept_apart, "id")
            parts.append(f"{ids} already stood for another event or person, and stayed apart.")
        if self.already_reviewed:
            parts.append(f"{self.already_reviewed:,} had a review already, which stands.")
        return " ".join([*parts, *self.notes])


def import_file(
    dataset: Dataset,
    path: Path | str,
    coder: str,
    reviewed: bool = False,
    *,
    date_order: DateOrder | None = None,
    encoding: str | None = None,
    codes: Sequence[str] = CAMEO_CODES,
    progress: Progress = no_progress,
) -> Imported:
    """`reviewed` vouches for labels that have no `review` block. `codes` filter a GDELT export.

    `encoding` is that of a table or a text file, and is otherwise guessed.

    A bad row is counted and named in the result. A file that cannot be read at all is an error.
    """
    path = Path(path)
    if is_part_of_database(dataset.store, path):
        raise NightdeskError(f"{path} is the database itself. Give another --db to import it into.")
    file = InputFile(path, encoding)
    reading = recognise(file, dataset.all_codebooks, date_order, codes)
    if reading.format.startswith("countlove"):
        reading = reading._replace(entries=fitted_into_history(dataset, reading.entries, path))
    task, broke_off = clean_line(f"import {path.name}"), None

    def entries() -> Iterator[FileEntry | Refusal]:
        """All the slow work, which is done between transactions."""
        nonlocal broke_off
        count = 0
        try:
            for count, entry in enumerate(reading.entries, 1):
                yield entry if isinstance(entry, Refusal) else _completed(entry, reading, dataset)
                if count % 100 == 0:
                    progress(task, count, 0)  # A stream has no total.
        except NightdeskError as error:
            if not count:
                raise
            broke_off = str(error)

    guess = () if encoding else _on_a_guessed_code_page(file)
    writer = IntakeWriter(dataset, coder, task, reviewed, guessed_letters=bool(guess))
    writer.write(entries())
    writer.finish()
    result = Imported(
        reading.format,
        refusals=tuple(writer.refusals),
        broke_off=broke_off,
        notes=reading.notes + guess,
        differences=tuple(writer.differences),
    )
    return replace(result, **writer.counts)


def _on_a_guessed_code_page(file: InputFile) -> tuple[str, ...]:
    if file.encoding is None or file.encoding.startswith("utf"):
        return ()
    return (f"It was read as {file.encoding}. If letters look wrong, import it with --encoding.",)


def _completed(entry: FileEntry, reading: RecognisedFile, dataset: Dataset) -> FileEntry | Refusal:
    entry = hrdsattack.without_non_attacks(entry, dataset.all_codebooks[hrdsattack.CODEBOOK])
    try:
        entry = with_plain_text(entry)
    except NightdeskError as error:
        return Refusal(entry.where, str(error))
    given = entry.article
    if reading.from_strangers and not _names_a_site(given.url or ""):
        return Refusal(entry.where, "its URL names no site. Add it by hand if you trust it.")
    if entry.page is not None:
        from nightdesk.core.crawl.extraction import extract_article

        try:
            found = extract_article(entry.page, given)
        except NightdeskError as error:
            return Refusal(entry.where, str(error))
        if not (found.text or found.url):
            return Refusal(entry.where, "no story was found in it. Save the text as a .txt file.")
        entry = replace(entry, article=found, page=None)
    if any(review.reports for review in entry.reviews):
        reviews = (
            replace(review, reports=tuple(_on_the_map(each, review) for each in review.reports))
            for review in entry.reviews
        )
        entry = replace(entry, reviews=tuple(reviews))
    return entry


def _names_a_site(url: str) -> bool:
    """The crawl trusts an address that the team spells out. A stranger has no such trust."""
    from nightdesk.core.crawl.private_addresses import spells_out_address

    try:
        return not spells_out_address(urlsplit(url).hostname or "localhost")
    except ValueError:
        return False


def _on_the_map(report: Report, review: Review) -> Report:
    """A report with its event and the time of its review is a copy of ours, and stays as it was."""
    if report.event_id and review.made:
        return report
    located = {
        name: gazetteer().resolve(value)
        for name, value in report.values.items()
        if isinstance(value, Place) and value.latitude is None
    }
    return replace(report, values=report.values | located) if located else report
