"""Pointing at words of the article, to make them a value's evidence or to take their value."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from nightdesk.core.codebook import Field
from nightdesk.core.codebook.phrases import CAPITALISED_WORDS, stems_in
from nightdesk.core.desk.edits import Grid, at_field, focused_entry, with_field, with_new_event
from nightdesk.core.desk.evidence import Evidence
from nightdesk.core.desk.form import Entry, Form, Offer
from nightdesk.core.desk.inputs import names_in, person_named, readings
from nightdesk.core.desk.known import Known
from nightdesk.core.desk.options import MOST_OPTIONS
from nightdesk.core.desk.reading import Block, ReadingView
from nightdesk.core.places import gazetteer
from nightdesk.core.records import Span, Value

LONGEST_PHRASE = 6
"""So many words can be read as if they were typed, such as a venue."""
_LONGEST_PASSAGE = 1000
_WORD = re.compile(r"\w+(?:[-'’,.]\w+)*")


class Pointer:
    """Moves among the sentences and phrases that are unfolded."""

    def __init__(self, reading: ReadingView, evidence: Evidence) -> None:
        self._reading, self._evidence = reading, evidence

    def at(self, offset: int) -> Span:
        """The phrase that has this character, or else its sentence."""
        here = Span(offset, offset + 1)
        blocks = (block for block in self._reading.blocks if any(block.locate(here)))
        phrases = (each for block in blocks for each in self._phrases(block))
        return next(filter(here.overlaps, phrases), self._evidence.sentence_around(here))

    def between(self, one: int, other: int) -> Span:
        """The whole words from one character to another."""
        start, end = sorted((one, other))
        here = Span(start, end + 1)
        around = self._evidence.sentence_around(here)
        words = [each for each in self._words(around) if each.overlaps(here)] or [here]
        return Span(words[0].start, words[-1].end)

    def sentence(self, span: Span, step: int) -> Span:
        """The next sentence or the one before. From a phrase, back is its own sentence."""
        sentences = (
            sentence
            for block in self._blocks_from(span, step)
            for sentence in self._evidence.sentences(block.paragraph or 1)[::step]
            if any(block.locate(sentence))
        )
        if step > 0:
            return next((each for each in sentences if each.start >= span.end), span)
        return next((each for each in sentences if each.start <= span.start and each != span), span)

    def phrase(self, span: Span, step: int) -> Span:
        """The next date, size, harm or name, or the one before. From a sentence, its first."""
        blocks = self._blocks_from(span, step)
        phrases = (each for block in blocks for each in self._phrases(block)[::step])
        if step < 0:
            return next((each for each in phrases if each.start < span.start), span)
        is_sentence = span == self._evidence.sentence_around(span)
        start = span.start if is_sentence else span.start + 1
        return next((each for each in phrases if each.start >= start and each != span), span)

    def longer(self, span: Span, step: int) -> Span:
        """A word longer or shorter at its end, within its paragraph."""
        paragraph = self._evidence.paragraphs[self._evidence.paragraph_at(span.end - 1) - 1]
        ends = [each.end for each in self._words(Span(span.start, paragraph.end))][::step]
        return Span(
            span.start, next((end for end in ends if (end - span.end) * step > 0), span.end)
        )

    def _blocks_from(self, span: Span, step: int) -> Iterator[Block]:
        for block in self._reading.blocks[::step]:
            if block.origins and (
                block.origins[-1][1].end > span.start
                if step > 0
                else block.origins[0][1].start <= span.start
            ):
                yield block

    def _phrases(self, block: Block) -> list[Span]:
        marks = (each for each in self._reading.marks(block) if each not in block.changes)
        places = [(mark.start, mark.end) for mark in marks if mark.role != "evidence"]
        places = [(a, b) for a, b in places if block.text.count(" ", a, b) < LONGEST_PHRASE]
        for name in CAPITALISED_WORDS.finditer(block.text):
            opens = not block.text[: name.start()].strip("\"“‘'( ")[-1:].strip(".!?")
            if " " in name[0] or not opens:
                places.append(name.span())
        phrases: list[Span] = []
        for start, end in sorted(places, key=lambda place: (place[0], -place[1])):
            first, last = block.offset(start), block.offset(end - 1)
            if first is not None and last is not None and not (phrases and first < phrases[-1].end):
                phrases.append(Span(first, last + 1))
        return phrases

    def _words(self, within: Span) -> list[Span]:
        found = _WORD.finditer(self._reading.text, within.start, within.end)
        return [Span(*word.span()) for word in found]


def with_evidence_at(known: Known, form: Form, span: Span) -> Form:
    """The words become the evidence of the value under the cursor, or else of the whole event."""
    entry, cursor = focused_entry(form), form.cursor
    if cursor.field:
        row = cursor.row or (0 if entry.people(cursor.field) else None)
        entry = entry.with_span(cursor.field, span, row)
    return form.with_entry(_with_paragraph(known, entry, span))


def values_at(known: Known, form: Form, span: Span) -> list[Offer]:
    """What the words could give to each field of the open event, the cursor's field first.

    On an empty form, each offer says what kind of event it starts. The codebook that has the most
    keywords in the sentence comes first.
    """
    if form.focused:
        return _values_for_open_event(known, form, span)[:MOST_OPTIONS]
    sentence = known.evidence.sentence_around(span).of(known.evidence.text)
    books = sorted(known.codebooks.values(), key=lambda b: -len(stems_in(sentence, b.all_keywords)))
    return [
        replace(offer, label=f"{offer.label}, in a new {book.noun}")
        for book in books
        for offer in _values_for_open_event(known, with_new_event(form, book), span)
    ][:MOST_OPTIONS]


def _values_for_open_event(known: Known, form: Form, span: Span) -> list[Offer]:
    fields = known.codebook(focused_entry(form)).fields
    offers: dict[str, tuple[Offer, Span]] = {}
    for field in sorted(fields, key=lambda field: field.name != form.cursor.field):
        if field.kind.colour or field.name == form.cursor.field:
            there = at_field(known, form, field.name)
            for label, changed, words in _taken(known, there, field, span, form.cursor.field):
                entry = focused_entry(changed).with_span(field.name, words, changed.cursor.row)
                changed = changed.with_entry(_with_paragraph(known, entry, words))
                label, quote = f"{field.label}: {label}", known.evidence.quote(words)
                is_a_town = field.fields and any(words == taken for _, taken in offers.values())
                if not is_a_town:
                    offer = Offer(label, changed, stays=True, quote=quote)
                    offers.setdefault(label, (offer, words))
    # The "Over" of "Over one thousand" is part of a size, and not the village of that name.
    return [
        offer
        for offer, words in offers.values()
        if not any(
            other.form.cursor.field != offer.form.cursor.field
            and other.form.cursor.row is None  # any capitals pass for a name
            and wider != words
            and wider.start <= words.start < words.end <= wider.end
            for other, wider in offers.values()
        )
    ]


def _taken(
    known: Known, form: Form, field: Field, span: Span, asked_for: str | None
) -> Iterator[tuple[str, Form, Span]]:
    """For each value in the words: its label, the form that has it, and its own words."""
    entry, kind = focused_entry(form), field.kind
    text, current = span.of(known.evidence.text)[:_LONGEST_PASSAGE], entry.values.get(field.name)
    is_phrase = len(text.split()) <= LONGEST_PHRASE
    if field.fields:
        listed = {row.name for row in entry.people(field.name)}
        for name in names_in(text):
            if name not in listed and (" " in name or (is_phrase and asked_for == field.name)):
                words = Span(0, len(name)).shifted(span.start + text.find(name))
                grid = Grid(known, form)
                yield f"add {name}", grid.adding(person_named(grid, name)), words
        return
    if kind.colour == "place" and not gazetteer.is_built():
        return  # pointing does not wait for it
    context = known.context(entry, field)
    found: list[tuple[Span, Value | None]] = [*kind.mentions(text, context)]
    if is_phrase and asked_for == field.name and kind.is_stated:
        typed = readings(field, current, text, context)
        found += [(Span(0, len(text)), each.value) for each in typed[-2:]]
    for words, value in found:
        label = kind.show(value)
        if current and value and kind.toggles(current):
            value = kind.combine([current, value])
        yield label, with_field(known, form, value), words.shifted(span.start)


def _with_paragraph(known: Known, entry: Entry, span: Span) -> Entry:
    number = known.evidence.paragraph_at(span.start)
    return replace(entry, evidence=tuple(dict.fromkeys((*entry.evidence, number))))
