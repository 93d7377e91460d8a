"""HRDsAttack's own JSON: an article, its workers' annotations, and the merged labels."""

import html
import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import IO, Any, TypeGuard

import msgspec
from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.dates import MONTHS
from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.article_fields import checked_url
from nightdesk.core.formats.date_column import DateColumn
from nightdesk.core.formats.entries import FileEntry, read_each
from nightdesk.core.formats.files import Refusal, is_blank
from nightdesk.core.formats.json_values import Located, write_array
from nightdesk.core.places.areas import country_name, state_code, state_names
from nightdesk.core.records import Article, Place, Record, Report, Review, Values

CODEBOOK = "attacks"

Json = dict[str, Any]

_AS_IMPORTED = "hrdsattack"
"""The key among the extras for what the codebook has no field for, and the labels as spelt."""
_NO_ATTACK = "no_attack"
"""The key among an article's extras for labels that name no violation."""
_TITLE, _TEXT, _PUBLISHED = "Input.title", "Input.article_interface", "Input.publish_date"
_GDELT_ID, _URL = "Input.GLOBALEVENTID", "Input.url"
_VIOLATIONS = "violations"
_NO_TYPE = "insufficient information"
_LABELS = {
    "state_security_forces": "state actor",
    "other_non_state_actors": "other non-state actors",
    "regional_organizations": "regional orgs",
    "insufficient_information": "insufficient info",
}
_NAMES = {label: name for name, label in _LABELS.items()}
_DATE_LABELS = ("year", "month", "date")
_FIGURE = re.compile(r"([0-9]{1,4})(?:\.0|st|nd|rd|th)?")
_ENTITY = re.compile(r"&#?\w{1,30};")  # The dataset leaves any other & as it is.
_PARAGRAPH_TAG = re.compile(r"</?p>|<br ?/?>", re.IGNORECASE)


class _Victim(Record, frozen=True):
    victim_population_type: str | None = None
    victim_name: str | None = None
    victim_keywords: str | None = None
    victim_type: tuple[str, ...] | None = None
    victim_sex_type: str | None = None
    victim_age_group: str | None = None
    victim_count: int | None = None
    victim_violation_types: tuple[str, ...] | None = None


class _Labels(Record, frozen=True):
    perpetrator_mention: bool | None = None
    perpetrator_type: str | None = None
    violation_types: tuple[str, ...] | None = None
    year: str | float | None = None
    month: str | float | None = None
    date: str | float | None = None
    city: str | None = None
    region: str | None = None
    country: str | None = None
    victims: tuple[_Victim, ...] | None = None


class _Sample(Record, frozen=True):
    sample: Json
    merged_sample: Json
    annotations: tuple[Json, ...] = ()
    other_attacks: tuple[Json, ...] = ()
    """Ours: the format itself has room for the primary attack only."""


def is_hrdsattack(value: object) -> TypeGuard[Json]:
    return isinstance(value, dict) and isinstance(value.get("sample"), dict)


def read_hrdsattack(
    values: Iterable[Located | Refusal], codebook: Codebook, dates: DateColumn
) -> Iterator[FileEntry | Refusal]:
    def entry(found: Located) -> FileEntry:
        record = msgspec.convert(found.value, _Sample)
        sample = dict(record.sample)
        title, text, url = (str(sample.pop(key, None) or "") for key in (_TITLE, _TEXT, _URL))
        reports = tuple(
            Report(_values(labels, codebook), extras={_AS_IMPORTED: labels})
            for labels in (record.merged_sample, *record.other_attacks)
        )
        article = Article(
            title=title,
            text=_ENTITY.sub(_unescaped, _PARAGRAPH_TAG.sub("\n\n", text)),
            url=checked_url(url),
            published=dates.read(publish_date(found.value)),
            source_id=str(sample.get("HIT_id") or "") or None,
            extras={_AS_IMPORTED: {"sample": sample, "annotations": record.annotations}},
        )
        return FileEntry(found.where, article, (Review(CODEBOOK, "", "imported", reports),), True)

    return read_each(values, entry)


def without_non_attacks(entry: FileEntry, codebook: Codebook) -> FileEntry:
    """No violation is HRDsAttack's way of saying "no attack". Such labels stay with the article.

    A report that has its event is from one of our own copies, and stays an event.
    """

    def is_attack(report: Report) -> bool:
        rows = codebook.people(report.values)
        coded = (report.values, *(row.values for row in rows))
        return bool(report.event_id) or any(_VIOLATIONS in values for values in coded)

    review = next((each for each in entry.reviews if each.codebook == CODEBOOK), None)
    if review is None or all(field.name != _VIOLATIONS for field in codebook.fields):
        return entry
    if not (aside := [_labels(each, codebook) for each in review.reports if not is_attack(each)]):
        return entry
    attacks = replace(review, reports=tuple(filter(is_attack, review.reports)))
    return replace(
        entry,
        article=replace(entry.article, extras=entry.article.extras | {_NO_ATTACK: aside}),
        reviews=tuple(attacks if each is review else each for each in entry.reviews),
    )


def publish_date(record: object) -> str:
    return str(record["sample"].get(_PUBLISHED) or "") if is_hrdsattack(record) else ""


def write_hrdsattack(file: IO[bytes], entries: Iterable[FileEntry], codebook: Codebook) -> int:
    count = write_array(file, (_record(entry, codebook) for entry in entries))
    file.write(b"\n")
    return count


def _values(labels: Json, codebook: Codebook) -> Values:
    given = msgspec.convert(labels, _Labels, strict=False)
    city, region, country = map(_stated, (given.city, given.region, given.country))
    record = {
        "violations": given.violation_types,
        "perpetrator_mentioned": given.perpetrator_mention,
        "perpetrator_type": _NAMES.get(kind := _stated(given.perpetrator_type) or "", kind),
        **_date_parts(given),
        "city": city,
        "region": region,
        "country": country,
        "victims": [_victim_record(victim) for victim in given.victims or ()],
    }
    values, _ = codebook.from_record(record)
    if isinstance(place := values.get("place"), Place) and place.country == "US" and place.region:
        values["place"] = replace(place, region=state_code(place.region) or place.region)
    return values


def _victim_record(victim: _Victim) -> Json:
    name = _stated(victim.victim_name)
    is_one_unnamed = victim.victim_population_type == "individual" and not name
    return {
        "name": name,
        "keywords": _stated(victim.victim_keywords),
        "size": 1 if is_one_unnamed else victim.victim_count,
        "types": [each for each in victim.victim_type or () if each.lower() != _NO_TYPE],
        "sex": victim.victim_sex_type,
        "age_group": victim.victim_age_group,
        "violations": victim.victim_violation_types,
    }


def _unescaped(entity: re.Match[str]) -> str:
    return html.unescape(entity[0])


def _stated(label: str | float | None) -> str | None:
    return None if label is None or is_blank(str(label)) else str(label)


def _date_parts(given: _Labels) -> dict[str, int | None]:
    """Workers put parts in the wrong box: `September`, `09`, `2021.0` is 9 September 2021.

    A year is told by its four digits and a month by its name. What is neither a name nor a
    figure, such as `N//A`, is unknown.
    """
    parts: dict[str, int | None] = {"year": None, "month": None, "day": None}
    small: dict[str, int] = {}
    for box, label in zip(tuple(parts), (given.year, given.month, given.date), strict=True):
        text = str(label).strip().lower()
        if figure := _FIGURE.fullmatch(text):
            if len(figure[1]) == 4:
                parts["year"] = parts["year"] or int(figure[1])
            else:
                small[box] = int(figure[1])
        elif month := _month_named(text):
            parts["month"] = parts["month"] or month
    month = parts["month"] or small.pop("month", None)
    # A figure whose own box was taken by the year or the month is the day.
    displaced = [number for box, number in small.items() if parts[box]]
    day = small.get("day", displaced[0] if month and displaced else None)
    return parts | {"month": month, "day": day}


def _month_named(text: str) -> int | None:
    """The dataset has `December`, `Novermber` and `Ocober`."""
    text = text.removesuffix(".")
    begun = [name for name in MONTHS if len(text) >= 3 and name.startswith(text)]
    names = begun or get_close_matches(text[:20], MONTHS, 1, cutoff=0.75)
    return MONTHS.index(names[0]) + 1 if names else None


def _record(entry: FileEntry, codebook: Codebook) -> Json:
    article, (review,) = entry.article, entry.reviews
    imported = article.extras.get(_AS_IMPORTED)
    imported = imported if is_hrdsattack(imported) else {"sample": {}}
    labels = [_labels(_corrected(each, entry), codebook) for each in review.reports]
    if review.how == "imported" and isinstance(aside := article.extras.get(_NO_ATTACK), list):
        labels += aside
    primary, *others = labels or [_spelt({}, codebook)]
    text = article.text or ""
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.escape(entity[0]), text)
    text = text.replace("<", "&lt;").replace("\n\n", "</p> <p>")
    sample = {
        _GDELT_ID: None,
        _TITLE: article.title,
        _PUBLISHED: article.published and f"{article.published} 00:00:00",
        _TEXT: text and f"<p>{text}</p>",
        "Input.batch_idx": None,
        "HIT_id": article.source_id,
    }
    own = {"worker_id": review.coder, "work_time_in_seconds": None, "annotation": primary}
    annotations = list(imported.get("annotations") or ())
    record = {
        "sample": sample | imported["sample"] | ({_URL: article.url} if article.url else {}),
        "annotations": annotations
        if annotations and review.how == "imported"
        else [*annotations, own],
        "merged_sample": primary,
    }
    return record | {"other_attacks": others} if others else record


def _corrected(report: Report, entry: FileEntry) -> Report:
    """The format has no events, so a coder's correction to one goes into its reports."""
    if not (rulings := entry.rulings.get(report.event_id or "")):
        return report
    values = {**report.values, **rulings.corrected}
    return replace(report, values={name: v for name, v in values.items() if v is not None})


def _labels(report: Report, codebook: Codebook) -> Json:
    """An imported label keeps its spelling for as long as it keeps its meaning."""
    ours = _spelt(report.values, codebook)
    if not isinstance(imported := report.extras.get(_AS_IMPORTED), dict):
        return ours
    try:
        then = _spelt(_values(imported, codebook), codebook)
    except (NightdeskError, msgspec.ValidationError):  # The team has since dropped an option.
        return ours
    labels = imported | {key: label for key, label in ours.items() if label != then[key]}
    if any(ours[key] != then[key] for key in _DATE_LABELS):
        read_back = _date_parts(msgspec.convert(labels, _Labels, strict=False))
        if read_back != _date_parts(msgspec.convert(ours, _Labels, strict=False)):
            labels |= {key: ours[key] for key in _DATE_LABELS}  # They were in the wrong boxes.
    return labels


def _spelt(values: Values, codebook: Codebook) -> Json:
    record = codebook.to_record(values) if values else {}
    year, month, day, region, country = map(
        record.get, ("year", "month", "day", "region", "country")
    )
    return {
        "perpetrator_mention": bool(record.get("perpetrator_mentioned")),
        "perpetrator_type": (kind := record.get("perpetrator_type")) and _label(kind),
        "violation_types": list(map(_label, record.get("violations") or ["unknown"])),
        "year": year and str(year),
        "month": month and f"{month:02}",
        "date": day and str(day),
        "city": str(record.get("city")),
        "region": str(state_names().get(region or "", region) if country == "US" else region),
        "country": str(country and country_name(country)),
        "victims": [_victim(n, row) for n, row in enumerate(record.get("victims", ()), 1)],
    }


def _victim(number: int, row: Json) -> Json:
    name, size = row.get("name"), row.get("size")
    victim = {
        "victim_idx": number,
        "victim_population_type": "individual" if name or size == 1 else "multiple",
        "victim_name": name,
        "victim_keywords": row.get("keywords"),
        "victim_type": list(map(_label, row.get("types") or ())) or [_NO_TYPE],
        "victim_sex_type": row.get("sex"),
        "victim_age_group": row.get("age_group"),
    }
    if size not in (None, 1):
        victim["victim_count"] = size
    if row.get("violations"):
        victim["victim_violation_types"] = list(map(_label, row["violations"]))
    return victim


def _label(name: str) -> str:
    return _LABELS.get(name) or name.replace("_", " ")
