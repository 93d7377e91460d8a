"""The numbered options at the cursor. The first is what Enter takes at a stop."""

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook, Field
from nightdesk.core.codebook.kinds.people import describe
from nightdesk.core.dataset.event_values import people_in
from nightdesk.core.dataset.matching import LIKELY
from nightdesk.core.desk.edits import focused_field, with_field, with_link, with_new_event
from nightdesk.core.desk.form import LINK, Entry, Form, Offer, Quote
from nightdesk.core.desk.grid import Grid
from nightdesk.core.desk.known import Known
from nightdesk.core.desk.same_victims import WhoIsIt, describe_row, open_questions
from nightdesk.core.records import Event, Person, Value, Values

MOST_OPTIONS = 9
MOST_ALTERNATIVES = 4
MOST_MATCHES = 3
UNKNOWN = "not stated"


def options(known: Known, form: Form) -> list[Offer]:
    cursor = form.cursor
    if cursor.entry is None:
        return _events_to_add(known, form)
    if cursor.field is None:
        return _links(known, form, form.entry(cursor.entry))
    entry, field = focused_field(known, form)
    if field.fields:
        return _who_it_is(known, form)[:MOST_OPTIONS] or _people_to_add(known, form)
    if not form.settling and (toggles := field.kind.toggles(entry.values.get(field.name))):
        return [
            Offer(
                option.label,
                with_field(known, form, value),
                stays=True,
                quote=_quote(known, entry, field, (option.name,)),
                is_on=is_on,
            )
            for option, is_on, value in toggles[:MOST_OPTIONS]
        ]
    offers: list[Offer] = []
    current = None if form.settling else entry.values.get(field.name)
    for value in _candidate_values(entry, field):
        quote = _quote(known, entry, field, value)
        # The same cue under each set of tags would tell none of them from another.
        is_news = field.kind.is_stated or all(quote != each.quote for each in offers)
        label = field.kind.show_beside(value, current) or UNKNOWN
        offers.append(
            Offer(label, with_field(known, form, value), quote=quote if is_news else None)
        )
    return offers


def _quote(known: Known, entry: Entry, field: Field, value: Value | None) -> Quote | None:
    own = entry.spans.get(field.name) if value == entry.values.get(field.name) else None
    return known.evidence.quote(own or known.evidence.find(entry, field, value))


def _candidate_values(entry: Entry, field: Field) -> list[Value | None]:
    """The value itself, the runners-up, then unknown. None of it, if there is nothing to pick."""
    others = list(entry.alternatives.get(field.name, ()))
    if field.kind.holds is str:
        others += [option.name for option in field.kind.options]
    if not others and field.name not in entry.unsure:
        return []
    distinct: dict[str, Value | None] = {}
    for value in (entry.values.get(field.name), *others, field.kind.default):
        distinct.setdefault(field.kind.show(value), value)
    values = [each for each in distinct.values() if each or not field.kind.default]
    return values[: 1 + MOST_ALTERNATIVES]


def story_events(known: Known, form: Form, codebook: str | None = None) -> list[Event]:
    """The events already coded from this story that are not on the form."""
    if form.blind:
        return []
    taken, books = known.linked_events(form), [codebook] if codebook else known.codebooks
    return [
        each for each in known.story_events() if each.codebook in books and each.id not in taken
    ]


def story_matches(known: Known, form: Form, entry: Entry) -> list[Event]:
    """Those of them that the entry may be, until the coder has said no."""
    if form.blind or entry.event_id:
        return []
    passed = {*known.linked_events(form), *entry.dismissed}
    return [event for event in known.story_matches(entry) if event.id not in passed]


def possible_events(known: Known, form: Form, entry: Entry, points: float = LIKELY) -> list[Event]:
    """Known events that the entry may be, leaving out those that other entries are."""
    if form.blind or entry.event_id:
        return []
    taken = known.linked_events(form)
    matches = [each.event for each in known.matches(entry).best_first() if each.points >= points]
    return [event for event in matches if event.id not in taken]


def has_open_match(known: Known, form: Form, entry: Entry) -> bool:
    """Whether `open_matches` has any. The first likely one settles it, unless some had a no."""
    if form.blind or entry.event_id or entry.dismissed or story_matches(known, form, entry):
        return bool(open_matches(known, form, entry))
    taken = known.linked_events(form)
    return any(m.points >= LIKELY and m.event.id not in taken for m in known.matches(entry))


def open_matches(known: Known, form: Form, entry: Entry) -> list[Event]:
    """The likely matches, the story's own first, until the coder has said no to all of them."""
    found = (*story_matches(known, form, entry), *possible_events(known, form, entry))
    likely = list({event.id: event for event in found}.values())[:MOST_MATCHES]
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
    for event in story_events(known, form)[:MOST_MATCHES]:
        if not any(event in story_matches(known, form, entry) for entry in form.entries):
            codebook = known.codebooks[event.codebook]
            blank = Entry(0, codebook.name, codebook.defaults())
            added = form.adding(blank.doubting(*blank.values))
            added = with_link(known, added, added.entries[-1], event).at(form.cursor)
            offers.append(Offer(f"add {describe_event(known, event)}", added, stays=True))
    quotes = {known.evidence.quote(known.evidence.anchor(entry)) for entry in form.entries[:9]}
    for entry in form.spare:
        codebook = known.codebook(entry)
        rest = tuple(other for other in form.spare if other is not entry)
        added = replace(form.adding(entry), spare=rest, cursor=form.cursor)
        label = f"add {codebook.noun}: {codebook.summary(_telling(codebook, entry, form))}"
        quote = known.evidence.quote(known.evidence.anchor(entry))
        offers.append(Offer(label, added, stays=True, quote=None if quote in quotes else quote))
        quotes.add(quote)
    if form.count_sure:  # the way to a codebook that has no key of its own
        books = known.codebooks.values()
        offers += [Offer(f"new {book.noun}", with_new_event(form, book)) for book in books]
    return offers[:MOST_OPTIONS]


def _telling(codebook: Codebook, spare: Entry, form: Form) -> Values:
    """Enough to know a spare event by: not the tags or options that the first event has too."""
    first = next((each.values for each in form.entries if each.codebook == codebook.name), {})
    return {
        field.name: value
        for field in codebook.fields
        if (value := spare.values.get(field.name)) is not None
        and (field.kind.colour or (first and value != first.get(field.name)))
    }


def _links(known: Known, form: Form, entry: Entry) -> list[Offer]:
    linked = known.event(entry.event_id) if LINK in entry.unsure else None
    events = [linked] if linked else open_matches(known, form, entry)
    if not events:
        return []
    same = [
        Offer(
            f"same as {describe_event(known, event)}",
            form.with_entry(entry.accepting(LINK))
            if linked
            else with_link(known, form, entry, event),
        )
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
                quote = _quote(known, grid.entry, grid.field, (person,))
                added = added.with_entry(entry).at(cursor)
                offers.append(Offer(label, added, stays=True, quote=quote))
    return offers[:MOST_ALTERNATIVES]
