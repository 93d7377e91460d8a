"""ProQuest's "text only" downloads, in any language of the interface.

A line of underscores parts the documents. Each has its headline and its link, and then fields with
a blank line between them. The full text is one of the fields, with a paragraph a line.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from nightdesk.core.formats.date_column import day_in_words
from nightdesk.core.pipeline.intake.news_databases.documents import (
    Document,
    Download,
    gathered,
    is_counter,
    total_in,
)

_RULE = re.compile(r"^ *+_{40,}+ *+$", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n\s*\n")
_LABEL = re.compile(r"([^\W\d][^:.!?\"“\n]{1,50}?)\s?:(?:\s|$)")
_PERMALINK = re.compile(r"https?://(?>\S*?docview(?:/|%2F)(\d+))\S*+", re.IGNORECASE)
_NOTHING = re.compile(
    r"(?:none|not) available|nicht verfügbar|(?:non|no|não) dispon\w+|niet beschikbaar|\W*",
    re.IGNORECASE,
)
_CREDIT = re.compile(r"(CAPTION|CREDIT|Caption|Credit|Crédit|Word count|Illustration)(?: ?:|$)")
_CITATION = re.compile(r"[^.\[(;]*")

# fmt: off
_NAMES = {
    "text": ("full text", "volltext", "texte intégral", "texto completo", "texto integral",
             "testo completo", "testo integrale", "volledige tekst"),
    "abstract": ("abstract", "abstract (summary)", "abstract (abstract)", "kurzfassung",
                 "zusammenfassung", "résumé", "resumen", "resumo", "samenvatting"),
    "title": ("title", "titel", "titre", "título", "titolo"),
    "outlet": ("publication title", "titel der publikation", "publikationstitel",
               "titre de publication", "titre de la publication", "título de publicación",
               "título de la publicación", "título da publicação", "titolo pubblicazione",
               "titolo della pubblicazione", "publicatietitel"),
    "date": ("publication date", "publikationsdatum", "erscheinungsdatum", "date de publication",
             "fecha de publicación", "data de publicação", "data da publicação",
             "data di pubblicazione", "publicatiedatum"),
    "citation": ("publication info",),
    "links": ("links", "liens", "enlaces", "collegamenti"),
    "other": ("author", "autor", "auteur", "autore", "subject", "thema", "sujet", "materia",
              "assunto", "soggetto", "location", "people", "company / organization",
              "business indexing term", "identifier / keyword", "classification", "document url",
              "proquest document id"),
}
# fmt: on
_MEANINGS = {label: meaning for meaning, labels in _NAMES.items() for label in labels}


class _Part(NamedTuple):
    """What lies between two blank lines."""

    label: str | None
    value: str
    written: str

    @property
    def meaning(self) -> str | None:
        """ProQuest's labels are not in capitals. A newspaper's own, in its text, often are."""
        label = self.label or ""
        return None if label.isupper() else _MEANINGS.get(label.lower())


def is_proquest_text(start: str) -> bool:
    if "proquest" not in start.lower() or not _RULE.search(start):
        return False
    return any(_is_document(_parts(section)) for section in _RULE.split(start))


def read_text(text: str) -> Download:
    documents: list[list[_Part]] = []
    stated = 0
    for parts in filter(None, map(_parts, _RULE.split(text))):
        is_counted = is_counter(parts[0].written)
        stated = total_in(parts[0].written) or stated
        # A story may have a line of underscores of its own.
        is_open = documents and not _is_closed(documents[-1])
        if is_open and not (is_counted or _begins_document(parts) or _is_notice(parts)):
            documents[-1] += parts
        elif is_counted or _is_document(parts):
            documents.append(parts[is_counted:])
    return Download([_document(parts) for parts in documents], stated)


def _parts(section: str) -> list[_Part]:
    parts = []
    for written in filter(None, map(str.strip, _BLANK_LINE.split(section))):
        found = _LABEL.match(written)
        label, value = (found[1], written[found.end() :].strip()) if found else (None, written)
        parts.append(_Part(label, value, written))
    return parts


def _begins_document(parts: Sequence[_Part]) -> bool:
    return any(
        part.meaning in ("text", "abstract", "citation") or _PERMALINK.fullmatch(part.written)
        for part in parts
    )


def _is_closed(parts: Sequence[_Part]) -> bool:
    return any(part.meaning in ("outlet", "date") or _is_number(part) for part in parts[-50:])


def _is_document(parts: Sequence[_Part]) -> bool:
    """The cover page and the closing notice are not."""
    return _begins_document(parts) or _is_closed(parts)


def _is_notice(parts: Sequence[_Part]) -> bool:
    return len(parts) < 5 and any("ProQuest LLC" in part.written for part in parts)


def _is_number(part: _Part) -> bool:
    return "proquest" in (part.label or "").lower() and part.value.isdecimal()


def _document(parts: Sequence[_Part]) -> Document:
    start, end = _full_text(parts)
    written = [parts[start].value, *(p.written for p in parts[start + 1 : end])] if end else []
    lines = [line.strip() for each in written for line in each.split("\n") if line.strip()]
    body = len(lines)
    while body and _CREDIT.match(lines[body - 1]):
        body -= 1
    others = [*parts[:start], *parts[end:]]
    is_headed = others and not others[0].meaning and not _PERMALINK.fullmatch(others[0].written)
    headline = others.pop(0).written if is_headed else ""
    known = {part.meaning: part.value for part in reversed(others)}
    outlet, date = _outlet_and_date(others, known, headline)
    link = next((found for part in others if (found := _PERMALINK.fullmatch(part.value))), None)
    kept = [part for part in others if part.label and part.meaning in (None, "other")]
    kept += (part for line in lines[body:] for part in _parts(line))
    abstract = known.get("abstract", "")
    return Document(
        title=headline or known.get("title", ""),
        outlet=outlet,
        date=date,
        paragraphs=[] if _NOTHING.fullmatch(" ".join(lines).rstrip(".")) else lines[:body],
        abstract="" if _NOTHING.fullmatch(abstract.rstrip(".")) else abstract,
        fields=gathered((p.label, p.value) for p in kept if not _PERMALINK.fullmatch(p.value)),
        number=next((part.value for part in others if _is_number(part)), link[1] if link else ""),
        permalink=link[0] if link else None,
    )


def _full_text(parts: Sequence[_Part]) -> tuple[int, int]:
    """Where it begins and ends. It may hold blank lines, and paragraphs that look like fields."""
    start = next((at for at, part in enumerate(parts) if part.meaning == "text"), None)
    if start is None:  # In a language that is not listed, it is the field with the most lines.
        unknown = [at for at, part in enumerate(parts) if at and part.label and not part.meaning]
        start = max(unknown, key=lambda at: parts[at].value.count("\n"), default=None)
        if (
            start is None
            or "\n" not in parts[start].value
            or any(p.meaning == "outlet" for p in parts)
        ):
            return 0, 0
    after = range(start + 1, len(parts))
    sure = (at for at in after if parts[at].meaning in ("outlet", "date") or _is_number(parts[at]))
    end = last = next(sure, len(parts))
    while end > start + 1 and parts[end - 1].label:
        end -= 1
    listed = (at for at in range(end, last) if parts[at].meaning)
    return start, next(listed, last if last == len(parts) else end)


def _outlet_and_date(
    parts: Sequence[_Part], known: dict[str | None, str], headline: str
) -> tuple[str, str]:
    """In a language that is not listed, the outlet follows the title, and the date is in words."""
    titles = [at for at, part in enumerate(parts) if part.label and part.value == headline]
    rest = [part.value for part in parts[titles[0] + 1 :]] if titles else []
    citation = known.get("citation", "")
    cited = found[0] if (found := _CITATION.match(citation)) else ""
    outlet = known.get("outlet") or cited or "".join(rest[:1])
    dates = (value for value in (citation, *rest) if len(value) < 300 and day_in_words(value))
    return outlet.partition(";")[0].strip(), known.get("date") or next(dates, "")
