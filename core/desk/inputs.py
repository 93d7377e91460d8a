"""What an open input offers for the text typed so far."""

from nightdesk.core.codebook import Context, gazetteer
from nightdesk.core.codebook.names import fold
from nightdesk.core.desk.drafts import Typing
from nightdesk.core.desk.edits import (
    focused_entry,
    focused_field,
    with_clones,
    with_field,
)
from nightdesk.core.desk.form import Form, Offer
from nightdesk.core.desk.grid import Grid
from nightdesk.core.desk.known import Known
from nightdesk.core.desk.name_completion import complete_name
from nightdesk.core.desk.options import UNKNOWN, describe_event, possible_events
from nightdesk.core.desk.typed_values import Reading, nearby_readings, readings
from nightdesk.core.records import Person, Value, Values

MOST_FOUND = 30


def offers_for(known: Known, form: Form, typing: Typing) -> list[Offer]:
    text = typing.text.strip()
    match typing.purpose:
        case "field":
            return _for_field(known, form, text)
        case "cell":
            return _for_cell(known, form, typing.field or "", text)
        case "person":
            return _for_new_person(known, form, text)
        case "clone":
            return _for_clones(known, form, text)
        case "match":
            return _for_match(known, form, text)
        case _:
            return []


def _for_field(known: Known, form: Form, text: str) -> list[Offer]:
    entry, field = focused_field(known, form)
    if field.kind.name == "place":
        gazetteer.refuse_while_building()
    current = entry.values.get(field.name)
    recent = known.recent_values(entry, field) if field.kind.name == "tags" else ()
    found = [
        *nearby_readings(field, current, entry.alternatives.get(field.name, ()), text),
        *readings(field, current, text, known.context(entry, field), recent),
        *([] if text or current is None else [Reading(UNKNOWN, None)]),
    ]
    values: dict[str, Value | None] = {}
    for each in found:
        values.setdefault(each.label, each.value)
    return [Offer(label, with_field(known, form, value)) for label, value in values.items()]


def _for_cell(known: Known, form: Form, name: str, text: str) -> list[Offer]:
    grid = Grid(known, form)
    if name == "name":
        return [Offer(each, grid.with_cell(name, each), stays=True) for each in _names(known, text)]
    column = grid.column(name)
    found = readings(column, grid.person.values.get(name), text, known.context(grid.entry, column))
    return [Offer(each.label, grid.with_cell(name, each.value), stays=True) for each in found]


def _for_new_person(known: Known, form: Form, text: str) -> list[Offer]:
    """A name, or a group: no text, a number, or anything that follows the name's offers."""
    grid = Grid(known, form)
    columns = {column.name: column for column in grid.field.fields}
    group: Values = {}
    number, _, rest = text.partition(" ")
    if "size" in columns and (sizes := columns["size"].kind.offers(number, Context())):
        group["size"] = sizes[0]
    if "keywords" in columns and (words := rest if group else text):
        group["keywords"] = words
    named = [
        Offer(name, grid.adding(Person({"name": name})), stays=True) for name in _names(known, text)
    ]
    as_group = [Offer(f"a group{text and ': '}{text}", grid.adding(Person(group)), stays=True)]
    return as_group + named if "size" in group else named + as_group


def _names(known: Known, text: str) -> list[str]:
    return complete_name(text, known.article.text or "")


def _for_clones(known: Known, form: Form, text: str) -> list[Offer]:
    entry = focused_entry(form)
    field = known.codebook(entry).field_of_kind("place")
    typed = [part.strip() for part in text.split(";") if part.strip()]
    if not (field and typed):
        return [Offer("the same again, in this town", with_clones(known, form, []))]
    gazetteer.refuse_while_building()
    context = known.context(entry, field)
    *settled, last = [field.kind.offers(part, context) for part in typed]
    earlier = [places[0] for places in settled if places]
    return [
        Offer("; ".join(map(field.kind.show, places)), with_clones(known, form, places))
        for places in ([*earlier, place] for place in last)
    ]


def _for_match(known: Known, form: Form, text: str) -> list[Offer]:
    """Any event that is at all alike, then any that a search for the typed words finds."""
    entry = focused_entry(form)
    alike = possible_events(known, form, entry, points=0)
    if text.isdecimal() and len(text) < 12:
        numbered = known.event(int(text))
        is_linkable = numbered and numbered.is_reported and numbered.codebook == entry.codebook
        events = [numbered] if numbered and is_linkable else []
    else:
        words = fold(text).split()
        events = [e for e in alike if all(w in fold(describe_event(known, e)) for w in words)]
        if words and not form.blind:
            events += known.found_by(text, entry)
    return [
        Offer(describe_event(known, event), form.with_entry(entry.linked_to(event.id)))
        for event in list({event.id: event for event in events}.values())[:MOST_FOUND]
    ]
