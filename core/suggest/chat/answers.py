"""Reads what the model wrote into events, keeping only what the article bears out."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook, Field
from nightdesk.core.codebook.names import name_key
from nightdesk.core.records import Person, Values
from nightdesk.core.suggest.chat.field_formats import EventEvidence, Resolved, format_of, items_of
from nightdesk.core.suggest.chat.prompt import DOUBTFUL, MOST_EVENTS, MOST_EVIDENCE
from nightdesk.core.suggest.chat.quotes import Quotes
from nightdesk.core.suggest.chat.server import ChatError
from nightdesk.core.suggest.labels import town_key
from nightdesk.core.suggest.mentions.analysis import Analysis
from nightdesk.core.suggest.reading.reader import Mention

_JSON_STARTS = re.compile(r"[{\[]")


@dataclass(frozen=True)
class AnsweredEvent:
    codebook: Codebook
    fields: dict[str, Resolved]
    evidence: tuple[int, ...]
    is_doubtful: bool

    @property
    def mentions(self) -> list[Mention]:
        return [mention for each in self.fields.values() for mention in each.mentions]

    @property
    def values(self) -> Values:
        """Set as a coder would set them, so that the rules between fields hold."""
        values = self.codebook.defaults()
        for field in sorted(self.codebook.fields, key=lambda field: bool(field.fields)):
            value = self.fields[field.name].value
            if field.fields and isinstance(value, tuple):
                rows = (row for row in value if isinstance(row, Person))
                value = tuple(_without_defaults(row, field, values) for row in rows)
            values = self.codebook.with_value(values, field.name, value)
        return values


def _without_defaults(row: Person, field: Field, event: Values) -> Person:
    """A cell that only repeats the event's value is left blank, so that it follows a correction."""
    repeats = {
        column.name
        for column in field.fields
        if column.defaults_to
        and column.kind.same(row.values.get(column.name), event.get(column.defaults_to))
    }
    return Person({name: value for name, value in row.values.items() if name not in repeats})


def events_in(answers: Sequence[str], analysis: Analysis) -> list[AnsweredEvent]:
    """From the answer to each part of an article. Raises ChatError if one is of no use."""
    quotes = Quotes(analysis.reading)
    events: list[AnsweredEvent] = []
    for answer in answers:
        listed = _listed(answer, analysis.codebook)
        found = [event for each in listed if (event := _event(each, analysis, quotes))]
        if listed and not found:
            raise ChatError("nothing in its answer is in the article")
        earlier = len(events)
        for event in found:
            same = next((n for n in range(earlier) if _is_same(events[n], event)), None)
            if same is not None:
                events[same] = _joined(events[same], event)
            elif all(event.values != other.values for other in events):
                events.append(event)
    return events


def _listed(answer: str, codebook: Codebook) -> list[dict[str, Any]]:
    """A server that ignores the schema lets a model think aloud, or put its JSON in a fence."""
    text = answer.rpartition("</think>")[2]
    start = _JSON_STARTS.search(text)
    try:
        parsed, _ = json.JSONDecoder().raw_decode(text, start.start() if start else 0)
    except (ValueError, RecursionError):
        parsed = None
    listed = parsed.get(codebook.name) if isinstance(parsed, dict) else parsed
    if not (isinstance(listed, list) and all(isinstance(each, dict) for each in listed)):
        raise ChatError("its answer made no sense")
    return listed[:MOST_EVENTS]


def _event(given: dict[str, Any], analysis: Analysis, quotes: Quotes) -> AnsweredEvent | None:
    """None if the model has made it up: none of its people is in the article, or no quote is."""
    codebook, reading = analysis.codebook, analysis.reading
    last = reading.sentences[-1].paragraph
    cited = [n for n in items_of(given.get("evidence")) if type(n) is int and 0 <= n <= last]
    source = EventEvidence(analysis, quotes, tuple(cited))
    fields = {f.name: format_of(f).read(given.get(f.name), source) for f in codebook.fields}
    quoted = [reading.paragraph_of(m.sentence) for each in fields.values() for m in each.mentions]
    people = codebook.people_field
    if people and given.get(people.name) and not fields[people.name].value:
        return None
    if not quoted and not (cited and _stands_unquoted(fields, codebook)):
        return None
    evidence = tuple(dict.fromkeys(cited or quoted))[:MOST_EVIDENCE]
    return AnsweredEvent(codebook, fields, evidence, given.get(DOUBTFUL) is True)


def _stands_unquoted(fields: dict[str, Resolved], codebook: Codebook) -> bool:
    """A story from the outlet's own town need not name it, and some codebooks ask for no place."""
    if codebook.anchor:
        return town_key(fields[codebook.anchor].value) is not None
    return any(each.value is not None for each in fields.values())


def _is_same(earlier: AnsweredEvent, later: AnsweredEvent) -> bool:
    """Two parts tell of one event if they share a name or else a town, with like dates and tags."""
    codebook, ours, theirs = earlier.codebook, earlier.values, later.values
    for field in (codebook.date_field, codebook.tags_field):
        if field and field.name in ours and field.name in theirs:
            a, b = ours[field.name], theirs[field.name]
            if a != b and set(field.kind.terms(a)).isdisjoint(field.kind.terms(b)):
                return False
    if names := _names(ours, codebook) | _names(theirs, codebook):
        return len(names) < len(_names(ours, codebook)) + len(_names(theirs, codebook))
    place = codebook.place_field
    town = town_key(ours.get(place.name)) if place else None
    return bool(place and town and town == town_key(theirs.get(place.name)))


def _names(values: Values, codebook: Codebook) -> set[str]:
    return {name_key(row.name) for row in codebook.people(values) if row.name}


def _joined(earlier: AnsweredEvent, later: AnsweredEvent) -> AnsweredEvent:
    """As two articles on one event are combined, with each person listed once."""
    codebook = earlier.codebook
    fields = {}
    for field in codebook.fields:
        ours, theirs = earlier.fields[field.name], later.fields[field.name]
        if ours.value is None or theirs.value is None:
            fields[field.name] = theirs if ours.value is None else ours
        elif field.fields:
            rows, known = codebook.people(earlier.values), _names(earlier.values, codebook)
            more = (r for r in codebook.people(later.values) if name_key(r.name or "") not in known)
            value = rows + tuple(row for row in more if row not in rows)
            fields[field.name] = replace(
                ours, value=value, mentions=ours.mentions + theirs.mentions
            )
        else:
            combined = field.kind.combine([ours.value, theirs.value])
            fields[field.name] = replace(
                theirs if combined == theirs.value else ours, value=combined
            )
    evidence = tuple(dict.fromkeys(earlier.evidence + later.evidence))[:MOST_EVIDENCE]
    return AnsweredEvent(codebook, fields, evidence, earlier.is_doubtful and later.is_doubtful)
