"""Edits to whole events, and moves of the cursor."""

from collections.abc import Sequence

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook, Field
from nightdesk.core.dataset.events import sources_of
from nightdesk.core.desk.form import LINK, Cursor, Entry, Form
from nightdesk.core.desk.known import Known
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Value


def with_new_event(form: Form, codebook: Codebook) -> Form:
    """It starts on the focused event's day and in its town, as a counter-protest would."""
    entry = Entry(0, codebook.name, codebook.new_from(form.focused.values if form.focused else {}))
    doubtful = form.focused.unsure if form.focused else ()
    entry = entry.doubting(*(name for name in doubtful if name in entry.values))
    return replace(form.adding(entry), count_sure=True)


def with_clones(known: Known, form: Form, places: Sequence[Value]) -> Form:
    """The focused event again, once for each place; or with no place, in the same town."""
    original = focused_entry(form)
    codebook = known.codebook(original)
    clone = Entry(0, codebook.name, codebook.clone(original.values))
    clone = clone.doubting(*(name for name in original.unsure if name in clone.values))
    field = codebook.field_of_kind("place")
    clones = [clone.with_value(codebook, field.name, place) for place in places if field]
    return replace(form.adding(*clones or [clone], after=original), count_sure=True)


def with_field(known: Known, form: Form, value: Value | None) -> Form:
    """Set the field under the cursor. What it held becomes an alternative."""
    entry, field = focused_field(known, form)
    old = entry.values.get(field.name)
    if others := entry.alternatives.get(field.name):
        kept = (old, *others) if field.kind.name != "people" else others
        entry = replace(entry, alternatives=entry.alternatives | {field.name: kept})
    if field.kind.name in ("date", "place") and _leaves_event(known, entry, field, value):
        entry = entry.doubting(LINK)
    return form.with_entry(entry.with_value(known.codebook(entry), field.name, value))


def _leaves_event(known: Known, entry: Entry, field: Field, value: Value | None) -> bool:
    """Another day or town may well be another event than the one that other articles report."""
    event = known.event(entry.event_id)
    if event is None or value is None or field.kind.same(value, entry.values.get(field.name)):
        return False
    others = {each.article_id for each in sources_of(known.dataset, event)} - {known.article.id}
    return bool(others) and not field.kind.same(value, event.values.get(field.name))


def with_value_standing(known: Known, form: Form) -> Form:
    """Make this report's value the event's: the one under the cursor, or else all that differ."""
    entry = focused_entry(form)
    overruled = overruled_fields(known, entry)
    if form.cursor.field in entry.stands:
        stands = tuple(name for name in entry.stands if name != form.cursor.field)
    elif overruled:
        chosen = [name for name in overruled if name == form.cursor.field] or overruled
        stands = (*entry.stands, *chosen)
    else:
        raise NightdeskError("This report's values stand already.")
    return form.with_entry(replace(entry, stands=stands))


def overruled_fields(known: Known, entry: Entry) -> list[str]:
    """Those for which the linked event will keep another value than this report's."""
    own, outcome = known.codebook(entry).standardised(entry.values), known.outcome(entry)
    return [
        field.name
        for field in known.codebook(entry).fields
        if not field.fields  # people are always the union of the reports'
        and not field.kind.same(own.get(field.name), outcome.get(field.name))
    ]


def at_field(known: Known, form: Form, name: str) -> Form:
    """Go to that field of the focused event, or of the first that has it, or of a new one."""
    having = [book for book in known.codebooks.values() if any(f.name == name for f in book.fields)]
    if not having:
        raise NightdeskError(f"No active codebook has the field {name}.")
    for entry in (form.focused, *form.entries):
        if entry and known.codebook(entry) in having:
            return form.at(Cursor(entry.key, name))
    form = with_new_event(form, having[0])
    return form.at(Cursor(form.cursor.entry, name))


def tab_order(known: Known, form: Form) -> list[Cursor]:
    return [Cursor()] + [
        Cursor(entry.key, name)
        for entry in form.entries
        for name in (None, *(field.name for field in known.codebook(entry).fields))
    ]


def at_next_field(known: Known, form: Form, step: int) -> Form:
    order = tab_order(known, form)
    here = replace(form.cursor, row=None)
    return form.at(order[((order.index(here) if here in order else 0) + step) % len(order)])


def at_next_event(form: Form, step: int) -> Form:
    index = form.entries.index(focused_entry(form))
    return form.at(Cursor(form.entries[min(max(0, index + step), len(form.entries) - 1)].key))


def next_option(field: Field, value: Value | None) -> Value | None:
    """For a field that one key steps through. Every event has a status; the rest may be unknown."""
    if field.kind.name == "flag":
        steps: list[Value | None] = [True, False, None]
    else:
        steps = [option.name for option in field.kind.options]
        steps += [] if field.kind.name == "status" else [None]
    return steps[(steps.index(value) + 1) % len(steps)] if value in steps else steps[0]


def focused_entry(form: Form) -> Entry:
    if form.focused is None:
        raise NightdeskError("There is no event on the form.")
    return form.focused


def focused_field(known: Known, form: Form) -> tuple[Entry, Field]:
    entry = focused_entry(form)
    if form.cursor.field is None:
        raise NightdeskError("Move to a field first.")
    return entry, known.codebook(entry).field(form.cursor.field)
