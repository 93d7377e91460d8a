"""The numbered options at the cursor. The first is what Enter takes at a stop."""

from msgspec.structs import replace

from nightdesk.core.codebook import Field
from nightdesk.core.codebook.kinds.people import describe
from nightdesk.core.dataset.event_values import people_in
from nightdesk.core.dataset.likeness import LIKELY
from nightdesk.core.desk.edits import focused_field, with_field, with_new_event
from nightdesk.core.desk.form import LINK, Entry, Form, Offer
from nightdesk.core.desk.grid import Grid
from nightdesk.core.desk.known import Known
from nightdesk.core.desk.same_victims import WhoIsIt, describe_row, open_questions
from nightdesk.core.records import Event, Person, Value

MOST_OPTIONS = 9
MOST_MATCHES = 3
UNKNOWN = "not stated"


def options(known: Known, form: Form) -> list[Offer]:
    cursor = form.cursor
    if cursor.entry is None:
        return _events_to_add(known, form)
    if cursor.field is None:
        return _links(known, form, form.entry(cursor.entry))
    entry, field = focused_field(known, form)
    if field.kind.name == "people":
        return (_who_it_is(known, form) or _people_to_add(known, form))[:MOST_OPTIONS]
    return [
        Offer(UNKNOWN if value is None else field.kind.show(value), with_field(known, form, value))
        for value in candidate_values(entry, field)
    ]


def candidate_values(entry: Entry, field: Field) -> list[Value | None]:
    """The value itself, the runners-up, then unknown. None of it, if there is nothing to pick."""
    others = list(entry.alternatives.get(field.name, ()))
    if field.kind.name in ("choice", "status"):
        others += [option.name for option in field.kind.options]
    if not others and field.name not in entry.unsure:
        return []
    distinct: list[Value | None] = []
    for value in (entry.values.get(field.name), *others, None):
        if not any(field.kind.show(value) == field.kind.show(each) for each in distinct):
            distinct.append(value)
    return [each for each in distinct if each or field.kind.name != "status"][:MOST_OPTIONS]


def possible_events(known: Known, form: Form, entry: Entry, points: float = LIKELY) -> list[Event]:
    """Known events that the entry may be, leaving out those that other entries are."""
    if form.blind or entry.event_id:
        return []
    taken = known.linked_events(form)
    matches = [each.event for each in known.matches(entry).best_first() if each.points >= points]
    return [event for event in matches if event.id not in taken]


def has_open_match(known: Known, form: Form, entry: Entry) -> bool:
    """Whether `open_matches` has any. The first likely one settles it, unless some had a no."""
    if form.blind or entry.event_id or entry.dismissed:
        return bool(open_matches(known, form, entry))
    taken = known.linked_events(form)
    return any(m.points >= LIKELY and m.event.id not in taken for m in known.matches(entry))


def open_matches(known: Known, form: Form, entry: Entry) -> list[Event]:
    """The likely matches, until the coder has said no to all of them."""
    likely = possible_events(known, form, entry)[:MOST_MATCHES]
    return likely if any(event.id not in entry.dismissed for event in likely) else []


def open_people(known: Known, form: Form, entry: Entry) -> dict[int, WhoIsIt]:
    """By row. They wait for the link, which decides whom a row may be."""
    return {} if form.blind or has_open_match(known, form, entry) else open_questions(known, entry)


def describe_event(known: Known, event: Event) -> str:
    summary = known.dataset.all_codebooks[event.codebook].summary(event.values)
    names = ", ".join(name for row in people_in(event.values) if (name := row.name))
    parts = [f"event {event.number} ({event.backing})", summary, names]
    return " · ".join(filter(None, parts))


def _events_to_add(known: Known, form: Form) -> list[Offer]:
    offers = []
    for entry in form.spare:
        codebook = known.codebook(entry)
        rest = tuple(other for other in form.spare if other is not entry)
        added = replace(form.adding(entry), spare=rest, cursor=form.cursor)
        label = f"add {codebook.noun}: {codebook.summary(entry.values)}"
        offers.append(Offer(label, added, stays=True))
    if form.count_sure:  # the way to a codebook that has no key of its own
        books = known.codebooks.values()
        offers += [Offer(f"new {book.noun}", with_new_event(form, book)) for book in books]
    return offers[:MOST_OPTIONS]


def _links(known: Known, form: Form, entry: Entry) -> list[Offer]:
    linked = known.event(entry.event_id) if LINK in entry.unsure else None
    events = [linked] if linked else open_matches(known, form, entry)
    if not events:
        return []
    same = [
        Offer(f"same as {describe_event(known, event)}", form.with_entry(entry.linked_to(event.id)))
        for event in events
    ]
    new = entry.linked_to(None).dismissing(event.id for event in events)
    return [*same, Offer("new event", form.with_entry(new))]


def _who_it_is(known: Known, form: Form) -> list[Offer]:
    grid = Grid(known, form)
    if form.cursor.row is None or not (asked := open_people(known, form, grid.entry).get(grid.row)):
        return []
    linked = known.event(grid.entry.event_id)
    same = [
        Offer(
            f"same as {describe_row(grid.field, each.person)}"
            if each.event == linked
            else f"same person as in {describe_event(known, each.event)}",
            grid.with_identity(asked.same_as(each)),
        )
        for each in asked.candidates
    ]
    overlapping, size = asked.overlapping, asked.row.values.get("size")
    if isinstance(size, int) and 1 < len(overlapping) <= size:
        names = ", ".join(map(describe, overlapping))
        same.append(
            Offer(f"includes all of {names}", grid.with_identity(asked.among(*overlapping)))
        )
    verb = "one of the" if asked.row.name else "includes"
    same += [
        Offer(f"{verb} {describe(each)}", grid.with_identity(asked.among(each)))
        for each in overlapping[: MOST_OPTIONS - 1 - len(same)]
    ]
    label = "somebody else" if asked.row.name else "another group"
    other = Offer(label, grid.with_identity(asked.somebody_else()))
    return [*same, other] if asked.is_probable else [other, *same]


def _people_to_add(known: Known, form: Form) -> list[Offer]:
    grid = Grid(known, form)
    present = {row.name for row in grid.rows}
    offers = []
    for alternative in grid.entry.alternatives.get(grid.field.name, ()):
        for person in alternative if isinstance(alternative, tuple) else ():
            is_there = isinstance(person, Person) and (
                person.name in present if person.name else person in grid.rows
            )
            if isinstance(person, Person) and not is_there:
                added = grid.adding(person)
                # The rest of the list is as doubtful as it was.
                entry = replace(added.entry(grid.entry.key), unsure=grid.entry.unsure)
                cursor = form.cursor if form.cursor.row is None else added.cursor
                label = f"add {person.name or grid.field.kind.show((person,))}"
                offers.append(Offer(label, added.with_entry(entry).at(cursor), stays=True))
    return offers
