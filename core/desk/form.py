"""The form: the events of one article as the coder has them so far. Every edit gives a new one."""

from collections.abc import Iterable
from typing import Any, Self

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Guess, Person, Record, Report, Span, Value, Values, span_key

LINK = "@link"
"""The row of an entry that says which known event it is."""


class Cursor(Record, frozen=True):
    """A place on the form."""

    entry: int | None = None
    """An entry's `key`; None is the heading, which counts the events."""
    field: str | None = None
    row: int | None = None
    """One person of a people field."""


class Entry(Record, frozen=True):
    """One event on the form: a report in the making."""

    key: int
    codebook: str
    values: Values
    event_id: str | None = None
    evidence: tuple[int, ...] = ()
    spans: dict[str, Span] = {}
    extras: dict[str, Any] = {}
    alternatives: dict[str, tuple[Value | None, ...]] = {}
    unsure: tuple[str, ...] = ()
    """The fields, and perhaps the link, at which Enter stops."""
    dismissed: tuple[str, ...] = ()
    """Matches, namesakes and doubts that the coder has answered no to."""
    stands: tuple[str, ...] = ()
    """Fields whose value here is to be the event's, whatever its other reports say."""
    note: str | None = None
    marked: bool = False
    marked_rows: tuple[int, ...] = ()
    """Marked events, and the marked people of one, are removed or changed together."""

    @classmethod
    def from_report(cls, codebook: str, report: Report) -> Self:
        return cls(
            0,
            codebook,
            report.values,
            report.event_id,
            report.evidence,
            report.spans,
            report.extras,
            note=report.note,
        )

    def as_report(self) -> Report:
        return Report(self.values, self.evidence, self.spans, self.event_id, self.extras, self.note)

    def people(self, field: str) -> tuple[Person, ...]:
        rows = self.values.get(field)
        return (
            tuple(row for row in rows if isinstance(row, Person)) if isinstance(rows, tuple) else ()
        )

    def with_value(self, codebook: Codebook, field: str, value: Value | None) -> Self:
        """The coder has ruled on this field, and the codebook's rules on any that depend on it."""
        old = self.values.get(field)
        values = codebook.with_value(self.values, field, None if value in ((), "") else value)
        ruled = {field, *(name for name in self.values if name not in values)}
        changed = values.get(field) != old
        spans = {
            name: span for name, span in self.spans.items() if not changed or name not in ruled
        }
        entry = replace(self, values=values, spans=spans).accepting(*ruled)
        return entry._with_rows_of(self, field) if self.people(field) else entry

    def with_span(self, field: str, span: Span, row: int | None = None) -> Self:
        return replace(self, spans=self.spans | {span_key(field, row): span})

    def _with_rows_of(self, before: "Entry", field: str) -> Self:
        """Each person keeps their evidence. Marks go if the rows are numbered anew."""
        old, new = before.people(field), self.people(field)
        keys = [span_key(field, row) for row in range(len(old))]
        spans = {key: span for key, span in self.spans.items() if key not in keys}
        by_object = {id(person): key for person, key in zip(old, keys, strict=True)}
        for row, person in enumerate(new):
            is_edited = len(old) == len(new) and old[row].name == person.name
            key = keys[row] if is_edited else by_object.get(id(person), "")
            if key in before.spans:
                spans[span_key(field, row)] = before.spans[key]
        marks = self.marked_rows if len(old) <= len(new) else ()
        return replace(self, spans=spans, marked_rows=marks)

    def with_guess(self, field: str, guess: Guess) -> Self:
        return replace(
            self.doubting(*() if guess.sure else (field,)),
            spans=self.spans | ({field: guess.span} if guess.span else {}),
            alternatives=self.alternatives | {field: guess.alternatives},
        )

    def doubting(self, *fields: str) -> Self:
        return replace(self, unsure=tuple(dict.fromkeys((*self.unsure, *fields))))

    def accepting(self, *fields: str) -> Self:
        return replace(self, unsure=tuple(name for name in self.unsure if name not in fields))

    def dismissing(self, answered: Iterable[str]) -> Self:
        return replace(self, dismissed=tuple(dict.fromkeys((*self.dismissed, *answered))))

    def linked_to(self, event_id: str | None) -> Self:
        return replace(self, event_id=event_id, stands=()).accepting(LINK)


class Form(Record, frozen=True):
    """One article's events as the coder has them so far, and the cursor."""

    entries: tuple[Entry, ...] = ()
    cursor: Cursor = Cursor()
    count_sure: bool = True
    spare: tuple[Entry, ...] = ()
    """Events that are not on the form, and that one key adds."""
    blind: bool = False
    """Known events stay out of sight until the coding is done."""
    keys_used: int = 0
    settling: bool = False
    """It sets two coders' values side by side, so the alternatives are whole values."""

    @property
    def focused(self) -> Entry | None:
        """The open entry: the one under the cursor or, from the heading, the first."""
        under = (entry for entry in self.entries if self.cursor.entry in (entry.key, None))
        return next(under, None)

    def entry(self, key: int | None) -> Entry:
        return next(entry for entry in self.entries if entry.key == key)

    @property
    def marked(self) -> tuple[Entry, ...]:
        return tuple(entry for entry in self.entries if entry.marked)

    def number(self, entry: Entry) -> int:
        """What the table and the article's margin call it."""
        return next(n for n, each in enumerate(self.entries, 1) if each.key == entry.key)

    def at(self, cursor: Cursor) -> Self:
        return replace(self, cursor=cursor)

    def with_entry(self, changed: Entry) -> Self:
        entries = tuple(changed if entry.key == changed.key else entry for entry in self.entries)
        return replace(self, entries=entries)

    def adding(self, *added: Entry, after: Entry | None = None) -> Self:
        """With the cursor on the first of the new entries."""
        keyed = tuple(replace(entry, key=key) for key, entry in enumerate(added, self.keys_used))
        split = self.entries.index(after) + 1 if after else len(self.entries)
        return replace(
            self,
            entries=(*self.entries[:split], *keyed, *self.entries[split:]),
            cursor=Cursor(keyed[0].key) if keyed else self.cursor,
            keys_used=self.keys_used + len(keyed),
        )

    def removing(self, *removed: Entry) -> Self:
        """With the cursor on the entry that takes the first one's place."""
        keys = {entry.key for entry in removed}
        index = min(map(self.number, removed), default=1) - 1
        entries = tuple(entry for entry in self.entries if entry.key not in keys)
        cursor = Cursor(entries[min(index, len(entries) - 1)].key) if entries else Cursor()
        return replace(self, entries=entries, cursor=cursor, count_sure=True)


class Quote(Record, frozen=True):
    """The words that a value comes from, between some of the rest of their sentence."""

    before: str
    words: str
    after: str


class Offer(Record, frozen=True):
    """Something that the coder can pick, and the form that picking it gives."""

    label: str
    form: Form
    stays: bool = False
    """The cursor stays where it is, since the coder may want to pick another."""
    quote: Quote | None = None
    is_on: bool | None = None
    """For a toggle, whether it is ticked now."""
