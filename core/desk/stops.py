"""Where Enter stops before it confirms, so that nothing enters the dataset unseen."""

from collections.abc import Iterator
from typing import Literal

from msgspec.structs import replace

from nightdesk.core.desk.form import LINK, Cursor, Entry, Form
from nightdesk.core.desk.known import Known
from nightdesk.core.desk.options import has_open_match, open_people, options, story_matches
from nightdesk.core.records import Record


class Stop(Record, frozen=True):
    cursor: Cursor
    kind: Literal["count", "unsure", "doubt", "problem", "match", "lookalike"]
    """A problem has to be corrected. Enter accepts any other:
    a match as the same, and a lookalike as another."""
    question: str = ""

    @property
    def is_guess(self) -> bool:
        return self.kind in ("count", "unsure", "doubt")


def find_stops(known: Known, form: Form) -> list[Stop]:
    count = (
        [] if form.count_sure else [Stop(Cursor(), "count", "Is that the right number of events?")]
    )
    return count + [stop for entry in form.entries for stop in _entry_stops(known, form, entry)]


def accept(known: Known, form: Form, stops: list[Stop]) -> Form:
    """The form after a yes to the stops at its cursor."""
    if any(stop.kind in ("match", "lookalike") for stop in stops):
        return options(known, form)[0].form
    if form.cursor.field is None:
        return replace(form, count_sure=True)
    entry = form.entry(form.cursor.entry).accepting(form.cursor.field)
    return form.with_entry(
        entry.dismissing(stop.question for stop in stops if stop.kind == "doubt")
    )


def must_be_seen(known: Known, form: Form) -> Iterator[Cursor]:
    """Every event, every value and every person on the form."""
    for entry in form.entries:
        yield Cursor(entry.key)
        for field in known.codebook(entry).fields:
            if rows := entry.people(field.name):
                yield from (Cursor(entry.key, field.name, row) for row in range(len(rows)))
            elif field.name in entry.values:
                yield Cursor(entry.key, field.name)


def _entry_stops(known: Known, form: Form, entry: Entry) -> Iterator[Stop]:
    codebook = known.codebook(entry)
    problems = codebook.problems(entry.values)
    doubts = codebook.doubts(entry.values, known.article.published)
    match = Stop(Cursor(entry.key), "match", "Is this an event that we already have?")
    # An event of the same story comes before the fields, since linking answers for most of them.
    if is_of_story := bool(story_matches(known, form, entry)):
        yield match
    for field in codebook.fields:
        cursor = Cursor(entry.key, field.name)
        yield from (Stop(cursor, "problem", p.message) for p in problems if p.field == field.name)
        for doubt in doubts:
            if doubt.field == field.name and doubt.message not in entry.dismissed:
                yield Stop(cursor, "doubt", doubt.message)
        if field.name in entry.unsure:
            yield Stop(cursor, "unsure")
    # Any other comes after them, since a corrected date or place changes what matches.
    is_in_doubt = LINK in entry.unsure and known.event(entry.event_id)
    if not is_of_story and (is_in_doubt or has_open_match(known, form, entry)):
        yield match
    if people := codebook.people_field:
        for row, asked in open_people(known, form, entry).items():
            yield Stop(
                Cursor(entry.key, people.name, row),
                "match" if asked.is_probable else "lookalike",
                asked.question,
            )
