"""One article on the desk: its form, the way back through its edits, and what Enter does next.

Enter stops at whatever is in doubt before it confirms, so that nothing enters the dataset unseen.
"""

import time
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Literal
from uuid import uuid4

from msgspec.structs import replace

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.decisions import Decision
from nightdesk.core.desk.drafts import Draft, Typing
from nightdesk.core.desk.edits import with_marks
from nightdesk.core.desk.form import LINK, Cursor, Entry, Form, Offer, Quote
from nightdesk.core.desk.known import Known
from nightdesk.core.desk.opening import Opened, evidence_in
from nightdesk.core.desk.options import has_open_match, open_people, options, story_matches
from nightdesk.core.desk.pointing import values_at, with_evidence_at
from nightdesk.core.desk.reading import ReadingView
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Record, Review, Span, span_key

EDITS_KEPT = 20
LONGEST_PAUSE_SECONDS = 120

Step = Literal["moved", "accepted", "problem", "revealed", "confirm"]


class Stop(Record, frozen=True):
    """Something on the form that Enter stops at before it confirms."""

    cursor: Cursor
    kind: Literal["count", "unsure", "doubt", "problem", "match", "lookalike"]
    """A problem has to be corrected. Enter accepts any other:
    a match as the same, and a lookalike as another."""
    question: str = ""

    @property
    def is_guess(self) -> bool:
        return self.kind in ("count", "unsure", "doubt")


class Sheet:
    """The open article with its form, its stops, and the earlier forms that undo goes back to."""

    def __init__(
        self,
        dataset: Dataset,
        coder: str,
        opened: Opened,
        draft: Draft,
        save: Callable[[Draft], None],
    ) -> None:
        self.opened = opened
        self.draft = draft
        self.known = Known(dataset, coder, opened.article, evidence_in(dataset, opened))
        self.reading = ReadingView(
            opened, self.known.codebooks, self.known.evidence, draft.unfolded
        )
        self.reading.follow(self.form)
        self.pointed: Span | None = None
        """The words that the coder is pointing at, to take their value or make them evidence."""
        self.overtaken_by: str | None = None
        """Whoever has decided the article since it was opened."""
        self._save = save
        self._undone: list[Form] = []
        self._seen: set[Cursor] = set()
        self._to_see: tuple[tuple[Entry, ...], list[Cursor]] = ((), [])
        self._last_key = time.monotonic()
        self.stops: list[Stop] = _find_stops(self.known, self.form)
        if not draft.earlier and not draft.typing:
            first = self.form.entries[0].key if self.form.entries else None
            self.move(self.form.at(self.stops[0].cursor if self.stops else Cursor(first)))

    @property
    def form(self) -> Form:
        return self.draft.form

    @property
    def stops_here(self) -> list[Stop]:
        return [stop for stop in self.stops if stop.cursor == self.form.cursor]

    @property
    def focus(self) -> Span | None:
        """The evidence of whatever the cursor is on."""
        entry, cursor = self.form.focused, self.form.cursor
        if entry is None or cursor.entry is None:
            return None
        if cursor.field is None:
            return self.known.evidence.anchor(entry)
        row = cursor.row or (0 if entry.people(cursor.field) else None)
        return entry.spans.get(span_key(cursor.field, row))

    def quote(self, entry: Entry, field: str, row: int | None = None) -> Quote | None:
        """The words that a value comes from, or that name one of a field's people."""
        return self.known.evidence.quote(entry.spans.get(span_key(field, row)))

    def offers(self) -> list[Offer]:
        """What the digits take: the values in the words pointed at, or the cursor's options."""
        if self.pointed:
            return values_at(self.known, self.form, self.pointed)
        return options(self.known, self.form)

    def point(self, span: Span | None) -> None:
        self.pointed = span

    def take_evidence(self) -> None:
        """Make the words pointed at the evidence of whatever the cursor is on."""
        if self.pointed is None:
            raise NightdeskError("Point at some words first.")
        self.edit(with_evidence_at(self.known, self.form, self.pointed), stay=True)

    def unfold(self, span: Span) -> None:
        self._unfold((*self.draft.unfolded, span))

    def unfold_all(self) -> None:
        """Show the whole text or, if it is shown, fold it again."""
        whole = Span(0, len(self.reading.text))
        if not self.reading.has_gaps and not self.draft.unfolded:
            raise NightdeskError("This is the whole text.")
        self._unfold((whole,) if self.reading.has_gaps else ())

    def count_key(self) -> None:
        """A long pause is a break, not work on the article."""
        now = time.monotonic()
        seconds = self.draft.seconds + min(now - self._last_key, LONGEST_PAUSE_SECONDS)
        self.draft = replace(self.draft, keys=self.draft.keys + 1, seconds=seconds)
        self._last_key = now

    def saw(self, shown: Iterable[Cursor]) -> None:
        """These parts of the form have been on the screen, in full."""
        self._seen.update(shown)

    def look_up_again(self) -> None:
        self.known.forget()
        self.stops = _find_stops(self.known, self.form)

    def move(self, form: Form) -> None:
        """Moving the cursor is no edit, unless it took a new event to get there."""
        if form.entries == self.form.entries:
            self.draft = replace(self.draft, form=form)
        else:
            self.edit(form, stay=True)

    def move_on(self, form: Form) -> None:
        self.move(self._at_nearby_stop(form))

    def edit(self, form: Form, *, stay: bool = False) -> None:
        history = (*self.draft.earlier, self.form)
        earlier = (history[0], *history[1:][-EDITS_KEPT:])  # the first is the pre-fill
        self._undone.clear()
        form = self.known.evidence.completed(form, since=self.form)
        # A link brings values, which have not been on the screen.
        links = {(entry.key, entry.event_id) for entry in self.form.entries}
        linked = {e.key for e in form.entries if e.event_id and (e.key, e.event_id) not in links}
        self._seen = {each for each in self._seen if each.entry not in linked}
        self._arrive_at(form)
        form = form if stay else self._at_nearby_stop(form)
        self._keep(replace(self.draft, form=form, earlier=earlier, typing=None))

    def take(self, offer: Offer) -> None:
        self.edit(offer.form, stay=offer.stays)

    def type(self, typing: Typing | None) -> None:
        self._keep(replace(self.draft, typing=typing))

    def hold(self, decision: Decision | None) -> None:
        self._keep(replace(self.draft, pending=decision))

    def undo(self) -> bool:
        """False if there is no edit left to undo."""
        if not self.draft.earlier:
            return False
        self._undone.append(self.form)
        self._restore(self.draft.earlier[-1], self.draft.earlier[:-1])
        return True

    def redo(self) -> bool:
        if not self._undone:
            return False
        self._restore(self._undone.pop(), (*self.draft.earlier, self.form))
        return True

    def press_enter(self) -> Step:
        """Accept the stop under the cursor, or go to the next, or say that none is left."""
        if here := self.stops_here:
            if any(stop.kind == "problem" for stop in here):
                return "problem"
            self._edit_and_go_on(_with_stops_accepted(self.known, self.form, here))
            return "accepted"
        if waiting := [*(stop.cursor for stop in self.stops), *self.unseen()]:
            self.move(self.form.at(waiting[0]))
            return "moved"
        if self.form.blind and not self.draft.second_review:
            # The coding is done, so known events can be shown now; a duplicate is worse.
            revealed = replace(self.form, blind=False)
            if stops := _find_stops(self.known, revealed):
                self.edit(revealed.at(stops[0].cursor))
                return "revealed"
        return "confirm"

    def accept_event(self) -> None:
        """A yes to the count, and to the guesses of the marked events or else the open one.

        It reaches only what has been on the screen, and a match is always asked apart.
        """
        form = self.form
        chosen = {None, *(each.key for each in form.marked or filter(None, [form.focused]))}
        for stop in self.stops:
            is_shown_guess = stop.is_guess and stop.cursor in self._seen
            if is_shown_guess and stop.cursor.entry in chosen:
                form = _with_stops_accepted(self.known, form.at(stop.cursor), [stop])
        if form is self.form:
            raise NightdeskError("This event has no ? on the screen.")
        is_done = not any(stop.is_guess and stop.cursor not in self._seen for stop in self.stops)
        self._edit_and_go_on(with_marks(form, marked=False) if form.marked and is_done else form)

    def is_ready(self, on_screen: Collection[Cursor] = ()) -> bool:
        """Whether Enter would confirm."""
        return not self.stops and all(each in on_screen for each in self.unseen())

    def is_at_people(self) -> bool:
        entry, name = self.form.focused, self.form.cursor.field
        return bool(entry and name and self.known.codebook(entry).field(name).fields)

    def awaits_prefill(self) -> bool:
        opened = self.opened
        is_coded = opened.standing and not opened.awaited
        return not (opened.suggestions or is_coded or opened.questions or opened.sample == "blank")

    def can_redo(self) -> bool:
        return bool(self._undone)

    def unseen(self) -> list[Cursor]:
        """It is asked for at every key, so a long form is gone through only after an edit."""
        if self._to_see[0] is not self.form.entries:
            self._to_see = self.form.entries, list(must_be_seen(self.known, self.form))
        return [each for each in self._to_see[1] if each not in self._seen]

    def decision(self, coder: str, *, nothing: bool = False, note: str | None = None) -> Decision:
        """The form as a decision; or, with `nothing`, that the article reports no event."""
        draft = self.draft
        entries = () if nothing else self.form.entries
        # "Nothing here" answers for what the article waits for, and leaves what was imported.
        is_partial_answer = nothing and self.opened.awaited and not self.opened.look_again
        codebooks = self.opened.awaited if is_partial_answer else self.known.codebooks
        reviews = tuple(
            Review(
                codebook,
                coder,
                "confirmed",
                tuple(entry.as_report() for entry in entries if entry.codebook == codebook),
                model=prefilled.model if prefilled else None,
                shown=prefilled.values if prefilled else None,
                sample=draft.sample,
                seconds=round(draft.seconds, 1),
                keys=draft.keys,
                article_id=self.opened.article.id,
                version=draft.version,
            )
            for codebook in codebooks
            for prefilled in [draft.prefilled.get(codebook)]
        )
        return Decision(
            str(uuid4()),
            self.opened.article.id,
            reviews,
            seen=draft.seen,
            settles=draft.settles,
            stands=tuple((e.event_id, name) for e in entries if e.event_id for name in e.stands),
            second_review=draft.second_review,
            note=note,
        )

    def _edit_and_go_on(self, form: Form) -> None:
        self.edit(form)
        if self.stops and not self.stops_here:
            self.move(self.form.at(self.stops[0].cursor))

    def _at_nearby_stop(self, form: Form) -> Form:
        """Never out of the event, where the coder may have more to correct."""
        cursor = form.cursor
        nearby = [stop.cursor for stop in self.stops if stop.cursor.entry == cursor.entry]
        return form.at(nearby[0]) if nearby and not (cursor.field and cursor in nearby) else form

    def _restore(self, form: Form, earlier: tuple[Form, ...]) -> None:
        self._arrive_at(form)
        self._keep(replace(self.draft, form=form, earlier=earlier))

    def _arrive_at(self, form: Form) -> None:
        self.stops, self.pointed = _find_stops(self.known, form), None
        self.reading.follow(form)

    def _unfold(self, unfolded: tuple[Span, ...]) -> None:
        self.reading.unfold(unfolded)
        self._keep(replace(self.draft, unfolded=unfolded))

    def _keep(self, draft: Draft) -> None:
        self.draft = draft
        self._save(draft)


def must_be_seen(known: Known, form: Form) -> Iterator[Cursor]:
    """Every event, every value and every person on the form."""
    for entry in form.entries:
        yield Cursor(entry.key)
        for field in known.codebook(entry).fields:
            if rows := entry.people(field.name):
                yield from (Cursor(entry.key, field.name, row) for row in range(len(rows)))
            elif field.name in entry.values:
                yield Cursor(entry.key, field.name)


def _with_stops_accepted(known: Known, form: Form, stops: list[Stop]) -> Form:
    """The form after a yes to the stops at its cursor."""
    if any(stop.kind in ("match", "lookalike") for stop in stops):
        return options(known, form)[0].form
    if form.cursor.field is None:
        return replace(form, count_sure=True)
    entry = form.entry(form.cursor.entry).accepting(form.cursor.field)
    return form.with_entry(
        entry.dismissing(stop.question for stop in stops if stop.kind == "doubt")
    )


def _find_stops(known: Known, form: Form) -> list[Stop]:
    count = (
        [] if form.count_sure else [Stop(Cursor(), "count", "Is that the right number of events?")]
    )
    return count + [stop for entry in form.entries for stop in _entry_stops(known, form, entry)]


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
