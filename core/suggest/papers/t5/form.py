"""Writes what T5 found over the default's guess at the primary attack."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.dates import is_possible
from nightdesk.core.codebook.names import name_likeness
from nightdesk.core.places.areas import state_code
from nightdesk.core.places.gazetteer import gazetteer
from nightdesk.core.records import (
    Guess,
    PartialDate,
    Person,
    Place,
    Record,
    SuggestedReport,
    Suggestion,
    Value,
)
from nightdesk.core.suggest.papers.overlay import guess, with_count
from nightdesk.core.suggest.papers.t5.findings import Finding
from nightdesk.core.suggest.papers.t5.passages import find_words
from nightdesk.core.suggest.papers.t5.questions import MULTIPLE, Question

SAME_PERSON = 0.85
MOST_ALTERNATIVES = 3


class Answered(Record, frozen=True):
    """Everything that T5 said about one article."""

    text: str
    findings: Mapping[Question, Finding]
    names: Mapping[str, float]
    """The victims, each with its confidence."""

    def parts(self, field: str, victim: str | None = None) -> dict[str | None, Finding]:
        return {
            question.part: finding
            for question, finding in self.findings.items()
            if (question.field, question.victim) == (field, victim)
        }


def fill(suggestion: Suggestion, answered: Answered, codebook: Codebook) -> Suggestion:
    """With no violation there is no attack, and the form waits among the spares."""
    count = max(1, len(suggestion.reports))
    default, *others = (padded := with_count(suggestion, count, True, codebook)).reports
    values, guesses = default.values, dict(default.guesses)
    # The mention comes last, since "no perpetrator is mentioned" clears the type.
    for field in ("violations", "place", "date", "perpetrator_type", "perpetrator_mentioned"):
        if parts := answered.parts(field):
            value = _value(field, parts)
            values = codebook.with_value(values, field, value)
            guesses[field] = _guess(value, parts, answered.text)
    if any(field.name == "victims" for field in codebook.fields):
        victims, guesses["victims"] = _victims(answered, codebook.people(default.values))
        values = codebook.with_value(values, "victims", victims or None)
    primary = SuggestedReport(values, guesses, default.evidence)

    violations = answered.parts("violations")
    attacked = "violations" in values if violations else bool(suggestion.reports)
    sure = suggestion.count_sure and attacked == bool(suggestion.reports)
    return with_count(replace(padded, reports=(primary, *others)), count * attacked, sure, codebook)


def _value(field: str, parts: Mapping[str | None, Finding]) -> Value | None:
    said: dict[Any, Any] = {part: finding.value for part, finding in parts.items()}
    if None in said:
        return parts[None].value
    if field == "place":
        return _place(**said)
    if field == "date":
        return _date(**said)
    return tuple(option for option, yes in said.items() if yes) or None


def _place(country: str | None, region: str | None, city: str | None) -> Place | None:
    if region and country == "US":
        region = state_code(region)
    place = Place(city=city, region=region, country=country)
    return gazetteer().resolve(place) if place != Place() else None


def _date(year: int | None, month: int | None, day: int | None) -> PartialDate | None:
    """The parts are asked for one by one, so they may not make a day together."""
    if not (month and is_possible(PartialDate(year, month, day))):
        day = None
    return PartialDate(year, month, day) if year or month else None


def _guess(value: Value | None, parts: Mapping[str | None, Finding], text: str) -> Guess:
    confidence = min(finding.confidence for finding in parts.values())
    if isinstance(value, PartialDate) and value.day != parts["day"].value:
        confidence = 0.0
    span = find_words(value.city or value.region or "", text) if isinstance(value, Place) else None
    return guess(confidence, span, parts[None].others[:MOST_ALTERNATIVES] if None in parts else ())


def _victims(answered: Answered, defaults: Sequence[Person]) -> tuple[tuple[Person, ...], Guess]:
    """T5's names, and the default's groups, which the paper's question does not ask for."""
    groups = [victim for victim in defaults if "name" not in victim.values]
    unmatched = [victim for victim in defaults if "name" in victim.values]
    rows = []
    for name in answered.names:
        values: dict[str, Value] = {"name": name}
        for known in unmatched:
            if name_likeness(name, str(known.values["name"])) >= SAME_PERSON:
                unmatched.remove(known)
                values = known.values | values
                values.pop("violations", None)  # they differed from the default's attack, not T5's
                break
        for column in ("types", "sex", "age_group"):
            if parts := answered.parts(column, name):
                values.pop(column, None)
                if value := _value(column, parts):
                    values[column] = value
        if answered.parts("population", name)[None].value == MULTIPLE:
            values["keywords"] = values.pop("name")
        rows.append(Person(values))
    confidences = [
        *answered.names.values(),
        *(finding.confidence for question, finding in answered.findings.items() if question.victim),
    ]
    # A row that T5 did not vouch for, or one that it left out, is for the coder to look at.
    confidence = 0.0 if groups or unmatched else min(confidences, default=0.0)
    span = find_words(next(iter(answered.names), ""), answered.text)
    return (*rows, *groups), guess(confidence, span, [(person,) for person in unmatched])
