"""The record: an article and its coding as one JSON object. The team's own full copy."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, date, datetime
from functools import lru_cache
from pathlib import Path
from typing import IO, Annotated, Any
from uuid import UUID

import msgspec
from msgspec import Meta
from msgspec.structs import asdict, replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.dates import from_iso, iso
from nightdesk.core.codebook.kinds.tags import TagKind
from nightdesk.core.dataset.articles import article_key, cleaned
from nightdesk.core.dataset.case_history import UPDATE_KINDS
from nightdesk.core.dataset.event_values import people_in
from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.article_fields import COLUMNS, ArticleFields
from nightdesk.core.formats.date_column import DateColumn, DateOrder
from nightdesk.core.formats.entries import CitedUpdate, FileEntry, Rulings, read_each
from nightdesk.core.formats.files import InputFile, Refusal, quoted
from nightdesk.core.formats.json_values import Located, read_values
from nightdesk.core.formats.tables import match_headings
from nightdesk.core.records import (
    MAX_REASON_CHARACTERS,
    Article,
    CaseUpdate,
    CodedArticle,
    How,
    Part,
    Person,
    Record,
    Report,
    Review,
    Ruling,
    Span,
    Suggestion,
    Verdict,
)
from nightdesk.core.store.tags import TeamTag
from nightdesk.core.text import clean_line

Codebooks = Mapping[str, Codebook]
Json = dict[str, Any]

_WRAPPERS = ("articles", "records", "items", "results", "data")
_Count = Annotated[int, Meta(ge=0, le=10_000_000)]
_Id = Annotated[str, Meta(pattern=r"^[\w.:-]{1,100}\Z")]
_Made = Annotated[str, Meta(pattern=r"^\d{4}-\d\d-\d\d[\dT:.+Z -]{0,30}\Z")]
_Reason = Annotated[str, Meta(max_length=MAX_REASON_CHARACTERS)]


class _Signature(Record, frozen=True):
    """The `review` block."""

    coder: str | None = None
    how: How = "imported"
    made: _Made | None = None
    copy_of: str | None = None


class _Tag(Record, frozen=True):
    """One of the `team_tags`."""

    kind: TagKind | None = None
    retired: bool = False
    renamed_to: str | None = None


class _Current(Record, frozen=True):
    title: str = ""
    text: str | None = None
    published: date | None = None
    outlet: str | None = None
    partial: bool = False


class _Versions(Record, frozen=True):
    """The `article_versions` block, which only an article that has been revised needs."""

    current: _Current | None = None
    edited: tuple[Part, ...] = ()
    key: str | None = None


class _Retraction(Record, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The `article_retraction` block."""

    reason: _Reason = ""
    coder: str = ""
    made: _Made | None = None

    def ruling(self, verdict: Verdict = "retracted") -> Ruling:
        return Ruling(verdict, clean_line(self.reason), clean_line(self.coder), _in_utc(self.made))


class _EventRuling(_Retraction, frozen=True):
    """A report's `event_ruling` block."""

    verdict: Verdict


class _Cited(Record, frozen=True):
    """The source of a case update. It has its text only if there is no URL to fetch it from."""

    url: str | None = None
    key: str | None = None
    title: str = ""
    published: date | None = None
    text: str | None = None
    article_retraction: _Retraction | None = None


class _Unlisted(Record, frozen=True, forbid_unknown_fields=True):
    """Somebody who has case updates, but whom no report lists."""

    name: _Reason | None = None


class _Update(Record, frozen=True, forbid_unknown_fields=True):
    """One of the `case_updates`."""

    person_id: _Id | _Count
    update: str
    date: str
    note: _Reason = ""
    article: _Cited | None = None
    coder: str = ""
    made: _Made | None = None
    id: UUID | None = None
    unlisted: _Unlisted | msgspec.UnsetType = msgspec.UNSET


class _Bookkeeping(Record, frozen=True):
    """The keys of a report that are not the codebook's."""

    event_id: _Id | _Count | None = None
    evidence: tuple[_Count, ...] | None = None
    spans: dict[str, tuple[_Count, _Count]] = {}
    coder_note: str | None = None
    extras: Json = {}
    stands: tuple[str, ...] = ()
    corrected: tuple[str, ...] = ()
    event: Json = {}
    merged_events: tuple[_Id, ...] = ()
    event_ruling: _EventRuling | None = None


def read_records(path: Path, codebooks: Codebooks) -> Iterator[CodedArticle | Refusal]:
    """Articles with their labels, for training and scoring. Their text is as the file has it."""
    file = InputFile(path)
    for entry in read_entries(file, read_values(file), codebooks):
        if isinstance(entry, Refusal):
            yield entry
            continue
        labelled = () if entry.has_retraction else entry.reviews
        reports = {review.codebook: review.reports for review in labelled}
        signed = entry.reviews[0] if entry.reviewed and entry.reviews else None
        coder, how = (signed.coder or None, signed.how) if signed else (None, None)
        yield CodedArticle(entry.article, reports, coder, how)


def read_entries(
    file: InputFile,
    values: Iterable[Located | Refusal],
    codebooks: Codebooks,
    order: DateOrder | None = None,
) -> Iterator[FileEntry | Refusal]:
    """`file` is read again only to settle an ambiguous date."""

    def dates_of(column: str) -> Iterator[str]:
        for record in _unwrapped(read_values(file)):
            if isinstance(record, Located) and isinstance(record.value, dict):
                yield str(record.value.get(_article_keys(tuple(record.value)).get(column)))

    fields = ArticleFields(lambda column: DateColumn(lambda: dates_of(column), order))
    return read_each(_unwrapped(values), lambda record: _entry(record, fields, codebooks))


def suggestion_record(
    article: Article, suggestions: Mapping[str, Suggestion], codebooks: Codebooks
) -> Json:
    record: Json = {"id": _given_id(article), "url": article.url, "title": article.title}
    for name, suggestion in suggestions.items():
        codebook = codebooks[name]
        record[f"{codebook.noun}_score"] = round(suggestion.score, 4)
        record[name] = [
            codebook.to_record(report.values)
            | {"evidence": list(report.evidence)}
            | {"unsure": [field for field, guess in report.guesses.items() if not guess.sure]}
            for report in suggestion.reports
        ]
        if suggestion.digest:
            record["digest"] = [[span.start, span.end] for span in suggestion.digest]
        if suggestion.unread:
            record["unread"] = suggestion.unread
        if suggestion.fallback:
            record["fallback"] = suggestion.fallback
    return record


def write_records(file: IO[bytes], entries: Iterable[FileEntry], codebooks: Codebooks) -> int:
    encode = msgspec.json.Encoder().encode
    count = 0
    for entry in entries:
        file.write(encode(_record(entry, codebooks)) + b"\n")
        count += 1
    return count


def _given_id(article: Article) -> object:
    number = article.extras.get("id")
    return number if type(number) is int else article.source_id


def _unwrapped(values: Iterable[Located | Refusal]) -> Iterator[Located | Refusal]:
    """News services answer with `{"articles": [...]}`."""
    for found in values:
        value = found.value if isinstance(found, Located) else None
        if isinstance(value, dict) and not {"url", "text"} & _article_keys(tuple(value)).keys():
            value = next((value[key] for key in _WRAPPERS if key in value), None)
        if isinstance(value, list):
            yield from (Located(f"{found.where}, item {n}", v) for n, v in enumerate(value, 1))
        else:
            yield found


@lru_cache(maxsize=256)
def _article_keys(keys: tuple[str, ...]) -> dict[str, str]:
    return {column: keys[at] for column, at in match_headings(keys, COLUMNS).items()}


def _entry(record: Located, fields: ArticleFields, codebooks: Codebooks) -> FileEntry:
    value = {"url": record.value} if isinstance(record.value, str) else record.value
    if not isinstance(value, dict):
        raise NightdeskError(f"{quoted(value)} is not a record. Write an object: {{...}}.")
    rest = dict(value)
    cells = _take_cells(rest)
    signature = _checked(rest, "review", _Signature | None)
    signatures = _checked(rest, "reviews", dict[str, _Signature] | None) or {}
    reviews, copy_of, scores = [], {}, {}
    rulings: dict[str, Rulings] = {}
    for name, codebook in codebooks.items():
        score = _checked(rest, f"{codebook.noun}_score", Annotated[float, Meta(ge=0, le=1)] | None)
        if (listed := _checked(rest, name, list[Json] | None)) is None:
            continue
        signed = signatures.get(name) or signature or _Signature()
        reports = tuple(_report(each, codebook, rulings) for each in listed)
        coder = clean_line(signed.coder or "")
        reviews.append(Review(name, coder, signed.how, reports, made=signed.made))
        if signed.copy_of:
            copy_of[name] = signed.copy_of
        if score is not None:
            scores[name] = score
    tags = _checked(rest, "team_tags", dict[str, _Tag] | None) or {}
    retraction = _checked(rest, "article_retraction", _Retraction | None)
    updates = _checked(rest, "case_updates", list[_Update] | None) or []
    _refuse_unknown_codebooks(rest)
    versions = _checked(rest, "article_versions", _Versions | None)
    page = rest.pop("html", None)
    is_partial = rest.get("partial") is True and rest.pop("partial")
    extras = (rest.pop("extras") if isinstance(rest.get("extras"), dict) else {}) | rest
    article = fields.article(cells, extras)
    article = replace(article, partial=True) if is_partial else article
    if versions:
        article = replace(article, edited=versions.edited, key=versions.key)
    return FileEntry(
        record.where,
        article,
        tuple(reviews),
        reviewed=signature is not None,
        scores=scores,
        copy_of=copy_of,
        rulings=rulings,
        tags=tuple(
            TeamTag(
                clean_line(name), tag.kind, clean_line(tag.renamed_to or "") or None, tag.retired
            )
            for name, tag in tags.items()
        ),
        retraction=retraction and retraction.ruling(),
        updates=tuple(_cited_update(each, reviews, rulings.values()) for each in updates),
        page=page if isinstance(page, str) and not cells["text"] else None,
        current=replace(article, **asdict(versions.current))
        if versions and versions.current
        else None,
    )


def _cited_update(
    given: _Update, reviews: Iterable[Review], rulings: Iterable[Rulings]
) -> CitedUpdate:
    code, day, cited = str(given.person_id), from_iso(given.date), given.article
    rows = [row for review in reviews for each in review.reports for row in people_in(each.values)]
    rows += (row for each in rulings for row in each.people)
    unlisted = None
    if isinstance(given.unlisted, _Unlisted):
        name = clean_line(given.unlisted.name or "")
        unlisted = Person({"name": name} if name else {}, code)
    elif all(row.code != code for row in rows):
        raise NightdeskError(f"In its case_updates: it has no victim with the person_id {code}.")
    if given.update not in UPDATE_KINDS:
        raise NightdeskError(
            f"In its case_updates: there is no update {quoted(given.update)}. "
            f"Choose from: {', '.join(UPDATE_KINDS)}."
        )
    if not (day and (when := iso(day))):
        raise NightdeskError(f"In its case_updates: write {quoted(given.date)} as 2026-03-13.")
    note, coder = clean_line(given.note), clean_line(given.coder)
    update = CaseUpdate(
        str(given.id or ""), code, None, given.update, when, note, coder, _in_utc(given.made)
    )
    if cited is None:
        return CitedUpdate(update, unlisted=unlisted)
    article = cleaned(Article(cited.title, cited.text, cited.url, cited.published, key=cited.key))
    retraction = cited.article_retraction
    return CitedUpdate(update, article, retraction.ruling() if retraction else None, unlisted)


def _in_utc(made: str | None) -> str:
    """As the database writes a time. One with no zone is UTC already."""
    if made is None:
        return ""
    try:
        moment = datetime.fromisoformat(made)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        moment.astimezone()  # the desk shows it in local time
    except (ValueError, OverflowError):
        raise NightdeskError(f"Write the time {quoted(made)} as 2026-03-13T21:30:00Z.") from None
    return moment.isoformat(timespec="seconds")


def _take_cells(record: Json) -> dict[str, str]:
    cells = dict.fromkeys(COLUMNS, "")
    for column, key in _article_keys(tuple(record)).items():
        value = record[key]
        if column == "text" and isinstance(value, list) and all(type(p) is str for p in value):
            value = "\n\n".join(value)
        if not isinstance(value, dict | list):
            cells[column] = "" if value is None else str(value)
            if not (key == "id" and type(value) is int):  # A number stays, to go out as a number.
                del record[key]
        elif column not in ("outlet", "id"):
            raise NightdeskError(f"Its {key} is {quoted(value)}. Write it as plain text.")
    return cells


def _checked(record: Json, key: str, shape: Any) -> Any:
    """Take a key out of the record, as a value of that shape."""
    if (value := record.pop(key, None)) is None:
        return None
    try:
        return msgspec.convert(value, shape, strict=False)
    except msgspec.ValidationError as error:
        raise NightdeskError(f"In its {key}: {error}. Correct it.") from None


def _refuse_unknown_codebooks(rest: Json) -> None:
    for key, value in rest.items():
        first = value[0] if isinstance(value, list) and value else None
        if isinstance(first, dict) and "event_id" in first:
            raise NightdeskError(
                f"It is coded under {quoted(key)}. Put that codebook beside the database first."
            )


def _report(record: Json, codebook: Codebook, rulings: dict[str, Rulings]) -> Report:
    kept = msgspec.convert(record, _Bookkeeping, strict=False)
    values, unknown = codebook.from_record(
        {key: value for key, value in record.items() if key not in _Bookkeeping.__struct_fields__}
    )
    event_id = None if kept.event_id is None else str(kept.event_id)
    if event_id and (kept.stands or kept.corrected or kept.merged_events or kept.event_ruling):
        event, _ = codebook.from_record(kept.event)
        corrected = {name: event.get(name) for name in kept.corrected}
        ruling = given.ruling(given.verdict) if (given := kept.event_ruling) else None
        rulings[event_id] = Rulings(corrected, kept.stands, kept.merged_events, ruling)
    elif kept.event_ruling:
        raise NightdeskError("An event_ruling needs an event_id beside it.")
    spans = {name: Span(*ends) for name, ends in kept.spans.items()}
    note = clean_line(kept.coder_note or "") or None
    return Report(values, kept.evidence or (), spans, event_id, kept.extras | unknown, note)


def _record(entry: FileEntry, codebooks: Codebooks) -> Json:
    article = entry.article
    record: Json = {
        "id": _given_id(article) if article.source_id else f"nightdesk-{article.id}",
        "url": article.url,
        "title": article.title,
        "published": article.published,
        "crawled": article.crawled,
        "outlet": article.outlet,
        "town": article.town,
        "text": article.text,
    }
    if article.partial:
        record["partial"] = True
    if (versions := _versions(entry)) != _Versions():
        record["article_versions"] = versions
    if article.extras:
        record["extras"] = article.extras
    signatures = {}
    for review in entry.reviews:
        name = review.codebook
        record[name] = [_report_record(each, codebooks[name], entry) for each in review.reports]
        signatures[name] = {"coder": review.coder, "how": review.how, "made": review.made}
        if name in entry.copy_of:
            signatures[name]["copy_of"] = entry.copy_of[name]
    record["review"] = first = signatures[entry.reviews[0].codebook]
    if others := {name: each for name, each in signatures.items() if each != first}:
        record["reviews"] = others
    if entry.retraction:
        record["article_retraction"] = _retraction(entry.retraction)
    if entry.updates:
        record["case_updates"] = [*map(_update_record, entry.updates)]
    if entry.tags:
        record["team_tags"] = {
            tag.name: _Tag(tag.kind, tag.retired, tag.replaced_by) for tag in entry.tags
        }
    return record


def _retraction(ruling: Ruling) -> _Retraction:
    return _Retraction(reason=ruling.reason, coder=ruling.coder, made=ruling.made)


def _update_record(cited: CitedUpdate) -> _Update:
    update, article = cited.update, cited.article
    source = (
        None
        if article is None
        else _Cited(
            *(article.url, article.key, article.title, article.published),
            text=None if article.url else article.text,
            article_retraction=_retraction(cited.retraction) if cited.retraction else None,
        )
    )
    return _Update(
        *(update.code, update.kind, update.date, update.note, source),
        *(update.coder, update.made, UUID(update.id)),
        _Unlisted(cited.unlisted.name) if cited.unlisted else msgspec.UNSET,
    )


def _versions(entry: FileEntry) -> _Versions:
    latest = entry.current or entry.article
    current = msgspec.convert(latest, _Current, from_attributes=True) if entry.current else None
    is_its_key = not latest.key or latest.key == article_key(replace(latest, key=None))
    return _Versions(current, latest.edited, None if is_its_key else latest.key)


def _report_record(report: Report, codebook: Codebook, entry: FileEntry) -> Json:
    record = codebook.to_record(report.values)
    record["evidence"] = report.evidence
    record["event_id"] = report.event_id
    if report.spans:
        record["spans"] = {name: (span.start, span.end) for name, span in report.spans.items()}
    if report.note:
        record["coder_note"] = report.note
    if report.extras:
        record["extras"] = report.extras
    if rulings := entry.rulings.get(report.event_id or ""):
        known = {name: value for name, value in rulings.corrected.items() if value is not None}
        ruled = {
            "stands": rulings.stands,
            "corrected": list(rulings.corrected),
            "event": known and codebook.to_record(known),
            "merged_events": rulings.merged,
            "event_ruling": rulings.ruling,
        }
        record |= {key: value for key, value in ruled.items() if value}
    return record
