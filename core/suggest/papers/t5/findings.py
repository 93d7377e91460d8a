"""Checks T5's answers against the codebook and the article, and fuses those of its passages."""

from collections.abc import Sequence

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.dates import MONTHS
from nightdesk.core.codebook.names import name_key
from nightdesk.core.places.areas import country_code
from nightdesk.core.places.gazetteer import gazetteer
from nightdesk.core.records import Record
from nightdesk.core.suggest.papers.t5.answering import Answer
from nightdesk.core.suggest.papers.t5.passages import find_words
from nightdesk.core.suggest.papers.t5.questions import (
    INDIVIDUAL,
    MULTIPLE,
    NO,
    UNKNOWN,
    YES,
    Question,
    option_names,
    spoken,
)

Part = bool | int | str
MOST_VICTIMS = 40
_YEARS = {str(year): year for year in range(1900, 2200)}
_DAYS = {str(day): day for day in range(1, 32)}
_MONTHS = {month: number for number, month in enumerate(MONTHS, start=1)}


class Finding(Record, frozen=True):
    """What one question came to. None is "not stated", and also an answer that failed its check."""

    value: Part | None
    confidence: float
    others: tuple[Part | None, ...] = ()


def fuse(
    question: Question, by_passage: Sequence[Sequence[Answer]], text: str, codebook: Codebook
) -> Finding:
    """The most confident answer. A passage that is silent never outvotes one that speaks."""
    found = [[_checked(question, each, text, codebook) for each in beams] for beams in by_passage]
    firsts = [beams[0] for beams in found]
    best = max(firsts, key=lambda finding: (bool(finding.value), finding.confidence))
    if not best.value:  # it takes every passage to say no
        best = Finding(best.value, min(finding.confidence for finding in firsts))
    ranked = sorted((each for beams in found for each in beams), key=lambda each: -each.confidence)
    others = dict.fromkeys(each.value for each in ranked if each.confidence)
    return Finding(best.value, best.confidence, tuple(v for v in others if v != best.value))


def victim_names(by_passage: Sequence[Sequence[Answer]], text: str) -> dict[str, float]:
    """Every distinct name that the article really has, in its spelling, with its confidence."""
    names: dict[str, tuple[str, float]] = {}
    for best, *_ in by_passage:
        for name in best.text.split(","):
            if name.strip().casefold() != UNKNOWN and (span := find_words(name, text)):
                written = " ".join(text[span.start : span.end].split())
                if any(letter.isalpha() for letter in written):
                    names.setdefault(name_key(written), (written, best.confidence))
    words = {key: set(key.split()) for key in names}
    # A later passage says "Rao" of the Asha Rao whom an earlier one introduced.
    full = [key for key in names if not any(words[key] < other for other in words.values())]
    return dict(names[key] for key in full[:MOST_VICTIMS])


def _checked(question: Question, answer: Answer, text: str, codebook: Codebook) -> Finding:
    said = answer.text.casefold()
    if said == UNKNOWN:
        return Finding(None, answer.confidence)
    value: Part | None
    match question.field, question.part:
        case "place", "country":
            value = country_code(answer.text)
        case "place", level:
            known = any(entry.level == level for entry in gazetteer().lookup(answer.text))
            value = answer.text if known or find_words(answer.text, text) else None
        case "date", part:
            value = {"year": _YEARS, "month": _MONTHS, "day": _DAYS}[str(part)].get(said)
        case "perpetrator_mentioned" | "violations" | "types", _:
            value = {YES.casefold(): True, NO.casefold(): False}.get(said)
        case "population", _:
            value = {INDIVIDUAL.casefold(): INDIVIDUAL, MULTIPLE: MULTIPLE}.get(said)
        case field, _:
            fields = codebook.field("victims").fields if question.victim else codebook.fields
            value = {spoken(name).casefold(): name for name in option_names(fields, field)}.get(
                said
            )
    return Finding(value, 0.0 if value is None else answer.confidence)
