"""The numbered options at the cursor. The first is what Enter takes at a stop.

They offer a field's other values, the known events that this one may be, and the known people
that a victim may be.
"""

import msgspec
from msgspec.structs import replace

from nightdesk.core.codebook import Codebook, Field
from nightdesk.core.codebook.kinds.people import describe
from nightdesk.core.dataset.event_values import people_in, place_in, rows_in
from nightdesk.core.dataset.events import sources_of
from nightdesk.core.dataset.matching import LIKELY, Namesake
from nightdesk.core.dataset.people import same_by_name
from nightdesk.core.dataset.victims import Lookalikes, are_compatible, is_several, traits
from nightdesk.core.desk.edits import Grid, focused_field, with_field, with_link, with_new_event
from nightdesk.core.desk.form import LINK, Entry, Form, Offer, Quote
from nightdesk.core.desk.known import Known
from nightdesk.core.records import Event, Person, Record, Value, Values
from nightdesk.core.store.people import are_told_apart

MOST_OPTIONS = 9
MOST_ALTERNATIVES = 4
MOST_MATCHES = 3
UNKNOWN = "not stated"

MOST_LOOKALIKES = 5
MOST_NAMESAKES = 3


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
    """Whether `_open_matches` has any. The first likely one settles it, unless some had a no."""
    if form.blind or entry.event_id or entry.dismissed or story_matches(known, form, entry):
        return bool(_open_matches(known, form, entry))
    taken = known.linked_events(form)
    return any(m.points >= LIKELY and m.event.id not in taken for m in known.matches(entry))


class WhoIsIt(Record, frozen=True):
    """One row of the form, and those whom it may be."""

    row: Person
    candidates: tuple[Namesake, ...]
    is_probable: bool
    """Enter takes the first candidate, or else all who overlap. Otherwise it takes none."""
    overlapping: tuple[Person, ...] = ()
    """The groups that this person may be one of, or the people whom this group may include."""

    @property
    def question(self) -> str:
        if self.row.name:
            return f"Is {self.row.name} somebody whom we have counted already?"
        return "Have we counted this group already?"

    def same_as(self, candidate: Namesake) -> Person:
        return replace(self.row, code=candidate.person.code, also=self.row.codes)

    def among(self, *others: Person) -> Person:
        row = self.somebody_else() if self.row.name else self.row  # a group may include more
        codes = [other.code for other in others if other.code]
        apart = tuple(code for code in row.apart if code not in codes)
        return replace(row, apart=apart, among=(*row.among, *codes))

    def somebody_else(self) -> Person:
        others = (*(each.person for each in self.candidates), *self.overlapping)
        return replace(self.row, apart=(*self.row.apart, *(c for row in others for c in row.codes)))


def open_people(known: Known, form: Form, entry: Entry) -> dict[int, WhoIsIt]:
    """By row. They wait for the link, which decides whom a row may be."""
    return {} if form.blind or has_open_match(known, form, entry) else open_questions(known, entry)


def describe_event(known: Known, event: Event) -> str:
    """With the venue and the names, which tell apart two events of one day and town."""
    codebook = known.dataset.all_codebooks[event.codebook]
    summary, place = codebook.summary(event.values), place_in(codebook, event.values)
    names = ", ".join(name for row in people_in(event.values) if (name := row.name))
    parts = [
        f"event {event.number} ({event.backing})",
        summary,
        place.venue if place else "",
        names,
    ]
    return " · ".join(filter(None, parts))


def open_questions(known: Known, entry: Entry) -> dict[int, WhoIsIt]:
    """By row. Those of the linked event are asked about first, and then namesakes elsewhere."""
    field = known.codebook(entry).people_field
    if field is None or not (rows := entry.people(field.name)):
        return {}
    key = ("who", entry.event_id, entry.dismissed, msgspec.json.encode(rows))
    return known.once(key, lambda: _questions(known, entry, field))


def _open_matches(known: Known, form: Form, entry: Entry) -> list[Event]:
    """The likely matches, the story's own first, until the coder has said no to all of them."""
    found = (*story_matches(known, form, entry), *possible_events(known, form, entry))
    likely = list({event.id: event for event in found}.values())[:MOST_MATCHES]
    return likely if any(event.id not in entry.dismissed for event in likely) else []


def _describe_row(field: Field, row: Person) -> str:
    """With enough to tell a father from his son."""
    shown = (column.kind.show(row.values.get(column.name)) for column in traits(field))
    return ", ".join(filter(None, [describe(row), *shown]))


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
    events = [linked] if linked else _open_matches(known, form, entry)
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
            f"same as {_describe_row(grid.field, each.person)}"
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


def _questions(known: Known, entry: Entry, field: Field) -> dict[int, WhoIsIt]:
    rows, event = entry.people(field.name), known.event(entry.event_id)
    in_event = rows_in(event.values, field) if event else []
    namesakes_here = same_by_name(rows, in_event).items()
    confirmed = {at: each for at, each in namesakes_here if are_compatible(field, rows[at], each)}
    counted_with = {code: row.code for row in in_event for code in row.codes}
    taken = {counted_with.get(row.code or "") for row in (*rows, *confirmed.values())}
    shared = _codes_of_other_articles(known, event) if event and in_event else set()
    shared_rows = [row for row in in_event if not shared.isdisjoint(row.codes)]
    settled = {code for row in shared_rows for code in row.codes}
    lookalikes = Lookalikes(field, [row for row in shared_rows if row.code not in taken])
    not_elsewhere = {*counted_with, *entry.dismissed, *(row.code for row in rows)}
    has_group = any(map(is_several, rows))
    questions = {}
    for position, row in enumerate(rows):
        if position in confirmed or row.code in settled:
            continue
        alike = [each for each in lookalikes.of(row) if not _is_apart(known, row, each)]
        # A report that has a group of its own has said already who is outside it.
        may_overlap = not (has_group if row.name else alike) and not _is_placed(row)
        overlapping = lookalikes.overlapping(row) if may_overlap else []
        overlapping = [each for each in overlapping if not _is_apart(known, row, each)]
        if event and (alike or overlapping):
            candidates = tuple(Namesake(each, event) for each in alike[:MOST_LOOKALIKES])
            if alike:
                is_probable = lookalikes.is_probable(row, alike[0])
            elif row.name:  # as many new names as the group has people
                is_probable = overlapping[0].values["size"] == len(rows) - len(confirmed)
            else:
                is_probable = row.values["size"] == len(overlapping) and not row.among
            questions[position] = WhoIsIt(row, candidates, is_probable, tuple(overlapping))
        elif row.name and not row.code:
            namesakes = [
                each
                for each in known.namesakes(row)
                if each.person.code not in not_elsewhere and each.person.code not in row.apart
            ]
            if namesakes:
                questions[position] = WhoIsIt(row, tuple(namesakes[:MOST_NAMESAKES]), True)
    return questions


def _codes_of_other_articles(known: Known, event: Event) -> set[str | None]:
    def find() -> set[str | None]:
        codebook = known.dataset.all_codebooks[event.codebook]
        others = (s for s in sources_of(known.dataset, event) if s.article_id != known.article.id)
        return {row.code for source in others for row in codebook.people(source.report.values)}

    return known.once(("codes", event.number), find)


def _is_placed(row: Person) -> bool:
    """A person is in one group at most, and a group has only so many people."""
    return bool(row.among) if row.name else len(row.among) == row.values.get("size")


def _is_apart(known: Known, row: Person, other: Person) -> bool:
    store = known.dataset.store
    return other.code in (*row.apart, *row.among) or bool(
        row.code and are_told_apart(store, row.codes, other.codes)
    )
