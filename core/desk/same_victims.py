"""The questions on who is who: is this row somebody whom the dataset has already?"""

import msgspec
from msgspec.structs import replace

from nightdesk.core.codebook import Field
from nightdesk.core.codebook.kinds.people import describe
from nightdesk.core.dataset.event_values import rows_in
from nightdesk.core.dataset.events import sources_of
from nightdesk.core.dataset.matching import Namesake
from nightdesk.core.dataset.people import same_by_name
from nightdesk.core.dataset.victims import Lookalikes, are_compatible, is_several, traits
from nightdesk.core.desk.form import Entry
from nightdesk.core.desk.known import Known
from nightdesk.core.records import Event, Person, Record
from nightdesk.core.store.people import are_told_apart

MOST_LOOKALIKES = 5
MOST_NAMESAKES = 3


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


def describe_row(field: Field, row: Person) -> str:
    """With enough to tell a father from his son."""
    shown = (column.kind.show(row.values.get(column.name)) for column in traits(field))
    return ", ".join(filter(None, [describe(row), *shown]))


def open_questions(known: Known, entry: Entry) -> dict[int, WhoIsIt]:
    """By row. Those of the linked event are asked about first, and then namesakes elsewhere."""
    field = known.codebook(entry).people_field
    if field is None or not (rows := entry.people(field.name)):
        return {}
    key = ("who", entry.event_id, entry.dismissed, msgspec.json.encode(rows))
    return known.once(key, lambda: _questions(known, entry, field))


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
