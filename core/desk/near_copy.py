"""A near-copy starts from its source's review, with a stop at whatever its changes may touch."""

from collections.abc import Mapping

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook, Context, DateKind, Field, TagsKind
from nightdesk.core.codebook.names import name_key
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.carry_over import may_carry_over
from nightdesk.core.dataset.matching import Traits
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.dataset.second_look import dates_in_doubt
from nightdesk.core.desk.form import LINK, Entry, Form
from nightdesk.core.desk.prefill import entries_of, suggested_entry
from nightdesk.core.records import (
    Article,
    Neighbour,
    Person,
    Record,
    Review,
    Span,
    Suggestion,
    Value,
    span_key,
)
from nightdesk.core.similarity.diff import Diff, WordChange, diff_articles
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.copies import reviewed_neighbour
from nightdesk.core.text import fold


class NearCopy(Record, frozen=True):
    source: Article
    reviews: Mapping[str, Review]
    likeness: Neighbour | None
    """None where the source is an earlier version of the same article."""
    diff: Diff
    changes: tuple[WordChange, ...]
    """Those that matter, in the title and the text."""
    same_days: bool
    old_words: str
    added_words: str
    """The source's text, and what was inserted into it, as `_words` gives them."""


def find_near_copy(dataset: Dataset, coder: str, article: Article) -> NearCopy | None:
    neighbour = reviewed_neighbour(dataset.store, article.id, coder)
    if neighbour is None or not article.text:
        return None
    reviews = reviews_of(dataset, neighbour.other_id)
    read = (each for each in reviews.values() if each.how in ("confirmed", "imported"))
    version = max(read, key=lambda review: review.id).version
    of_it = {name: each for name, each in reviews.items() if each.version == version}
    source = get_article(dataset.store, neighbour.other_id, version)
    copy = compared(source, article, of_it)
    return replace(copy, likeness=neighbour, same_days=may_carry_over(article, source))


def compared(source: Article, article: Article, reviews: Mapping[str, Review]) -> NearCopy:
    """`source` is another article, or an earlier version of this one."""
    diff = diff_articles(source.text or "", article.text or "")
    changes = (
        diff.changes_that_matter + diff_articles(source.title, article.title).changes_that_matter
    )
    added = (p.text for row in diff.paragraphs for p in row.pieces if p.change == "added")
    words = _words(source.text or ""), _words(" ".join(added))
    return NearCopy(source, reviews, None, diff, changes, True, *words)


def with_earlier_review(
    form: Form, codebook: Codebook, article: Article, copy: NearCopy, suggestion: Suggestion | None
) -> Form:
    earlier = entries_of(copy.reviews[codebook.name])
    entries = [followed(codebook, entry, article, copy) for entry in earlier]
    lost_evidence = any(
        old.evidence and not new.evidence for old, new in zip(earlier, entries, strict=True)
    )
    traits = [Traits(codebook, entry.values) for entry in entries]
    found: list[Entry] = []
    spare: list[Entry] = []
    guesses = [suggested_entry(codebook, each) for each in suggestion.reports] if suggestion else []
    read_again: set[int] = set()
    # What the old text gives goes first, so that a new event is never taken for an old one.
    for guessed in sorted(guesses, key=lambda each: _is_from_new_text(codebook, each, copy)):
        ours = Traits(codebook, guessed.values)
        index = _same_event(traits, ours)
        if ours.place and _is_in_old_text_only(ours.place.venue or "", copy):
            # The source's coder read that venue and chose another, so it tells of no new event.
            ours.place = replace(ours.place, venue=None)
        is_another = index is not None and (
            index in read_again or (not ours.names and ours.contradicts(traits[index]))
        )
        if index is not None and not (is_another and _is_told_in_new_text(guessed, copy.diff)):
            read_again.add(index)
            entries[index] = _with_new_finds(codebook, entries[index], guessed, copy)
        else:
            (found if _is_from_new_text(codebook, guessed, copy) else spare).append(guessed)
    missed = [suggested_entry(codebook, each) for each in suggestion.spare] if suggestion else []
    nearly = [each for each in missed if _is_from_new_text(codebook, each, copy)]
    # The coder of the source turned these down, but without the words that are new here.
    may_be_new = any(_may_rest_on_new_text(each, copy.diff) for each in spare)
    return replace(
        form.adding(*entries, *found),
        count_sure=form.count_sure and not (lost_evidence or found or nearly or may_be_new),
        spare=(*form.spare, *spare, *nearly),
    )


def _is_from_new_text(codebook: Codebook, guessed: Entry, copy: NearCopy) -> bool:
    """Whether any of its paragraphs, values or people is in words that the source lacks."""
    return (
        not _added_paragraphs(copy.diff).isdisjoint(guessed.evidence)
        or any(_is_inserted(copy.diff, span) for span in guessed.spans.values())
        or any(_is_in_new_text(row, copy) for row in codebook.people(guessed.values))
    )


def _is_told_in_new_text(guessed: Entry, diff: Diff) -> bool:
    """Whether the paragraph that tells of it best has new words."""
    edited = _edited_paragraphs(diff)
    return bool(guessed.evidence) and guessed.evidence[0] in edited


def _may_rest_on_new_text(guessed: Entry, diff: Diff) -> bool:
    edited = _edited_paragraphs(diff)
    is_touched = not edited.isdisjoint(guessed.evidence) if guessed.evidence else bool(edited)
    return is_touched or bool(_added_paragraphs(diff))


def _is_in_new_text(row: Person, copy: NearCopy) -> bool:
    """A name or a group's description that the source lacks, or that an insertion has."""
    name = row.name
    words = _words(name or str(row.values.get("keywords", "")))
    if words.isspace():
        return False
    return words in copy.added_words or (bool(name) and words not in copy.old_words)


def _is_in_old_text_only(phrase: str, copy: NearCopy) -> bool:
    return _words(phrase) in copy.old_words and _words(phrase) not in copy.added_words


def _words(text: str) -> str:
    """Folded, and with a space at each end, so that `in` finds only whole words."""
    return f" {fold(text)} "


def followed(codebook: Codebook, earlier: Entry, article: Article, copy: NearCopy) -> Entry:
    """The earlier report, with its evidence moved to this text."""
    moved = {row.old_number: row.number for row in copy.diff.paragraphs} | {0: 0}
    evidence = tuple(new for old in earlier.evidence if (new := moved.get(old)) is not None)
    spans = {name: now for name, old in earlier.spans.items() if (now := copy.diff.follow(old))}
    entry = replace(earlier, evidence=evidence, spans=spans)
    entry = (
        replace(entry, extras={}, note=None)
        if copy.likeness
        else _redated(codebook, earlier, entry, article, copy)
    )
    changed = {change.kind for change in copy.changes}
    for field in codebook.fields:
        kind = field.kind
        rows = (span_key(field.name, row) for row in range(len(earlier.people(field.name))))
        if any(key in earlier.spans and key not in spans for key in rows):
            entry = entry.doubting(field.name)
        elif field.name in earlier.spans and field.name not in spans and type(kind) is not TagsKind:
            # A tag's evidence is only some word on its subject, which proves nothing by going.
            entry = _with_changed_value(entry, field, earlier.spans[field.name], article, copy)
        elif isinstance(kind, DateKind) and not copy.same_days:
            entry = entry.doubting(field.name, LINK)
        elif changed.intersection(kind.upset_by) and (
            field.fields or not field.kind.is_stated or field.name not in spans
        ):
            # With no words that state it to follow, any change of the right kind may be the one.
            entry = entry.doubting(*(field.name,) if _may_be_touched(entry, field, copy) else ())
    if (earlier.evidence and not evidence) or _date_or_place_changed(codebook, earlier, entry):
        entry = entry.doubting(LINK)
    return entry


def _redated(
    codebook: Codebook, earlier: Entry, entry: Entry, article: Article, copy: NearCopy
) -> Entry:
    """Where the publication date has changed, lead with "on Friday" as counted from the new one."""
    for name, day in dates_in_doubt(codebook, earlier.as_report(), copy.source, article).items():
        entry = entry.doubting(name, LINK)
        if day:
            alternatives = entry.alternatives | {name: (entry.values[name],)}
            entry = replace(entry, values=entry.values | {name: day}, alternatives=alternatives)
    return entry


def _may_be_touched(entry: Entry, field: Field, copy: NearCopy) -> bool:
    """A change of the field's kind in the event's own paragraphs, or in words of its value."""
    shown = field.kind.show(entry.values.get(field.name)).casefold()
    return any(
        not entry.evidence
        or change.paragraph in entry.evidence
        or (bool(change.old) and change.old.casefold() in shown)
        for change in copy.changes
        if change.kind in field.kind.upset_by
    )


def _with_changed_value(
    entry: Entry, field: Field, old_span: Span, article: Article, copy: NearCopy
) -> Entry:
    """Where "400" became "700", lead with 700 and keep 400 as the next choice."""
    entry = entry.doubting(field.name)
    old_words = (copy.source.text or "")[old_span.start : old_span.end]
    if not field.kind.is_figure:
        return entry
    context = Context(today=article.published or article.crawled)
    for change in copy.changes:
        if change.old and change.new and change.old in old_words:
            for value in field.kind.offers(old_words.replace(change.old, change.new), context)[:1]:
                return replace(
                    entry,
                    values=entry.values | {field.name: value},
                    alternatives=entry.alternatives | {field.name: (entry.values.get(field.name),)},
                )
    return entry


def _date_or_place_changed(codebook: Codebook, earlier: Entry, entry: Entry) -> bool:
    return any(
        field.name in earlier.spans and field.name not in entry.spans
        for field in codebook.fields
        if field.kind.tells_events_apart
    )


def _same_event(earlier: list[Traits], guessed: Traits) -> int | None:
    """The entry that the model's report is another reading of: any that is not in another town."""
    town = guessed.place and guessed.place.city
    possible = [
        index
        for index, each in enumerate(earlier)
        if not (town and each.place and each.place.city) or each.place.city == town
    ]
    if guessed.place and guessed.place.venue:
        possible = [i for i in possible if earlier[i].place == guessed.place] or possible
    return max(possible, key=lambda i: guessed.likeness(earlier[i]), default=None)


def _with_new_finds(codebook: Codebook, entry: Entry, guessed: Entry, copy: NearCopy) -> Entry:
    """Add what the model found in inserted text, and keep its other values as alternatives."""
    for field in codebook.fields:
        name = field.name
        if (value := guessed.values.get(name)) is None:
            continue
        if field.fields:
            listed = set(map(_label, entry.people(name)))
            new = [
                row
                for row in guessed.people(name)
                if _label(row) not in listed and _is_in_new_text(row, copy)
            ]
            left_out = [
                (row,)
                for rows in guessed.alternatives.get(name, ())
                for row in codebook.people({name: rows} if rows else {})
                if _label(row) not in listed and _is_in_new_text(row, copy)
            ]
            if left_out:
                others = entry.alternatives | {name: (*entry.alternatives.get(name, ()), *left_out)}
                entry = replace(entry, alternatives=others).doubting(name)
            if new:
                values = entry.values | {name: (*entry.people(name), *new)}
                entry = replace(entry, values=values).doubting(name)
            elif _is_from_new_text(codebook, guessed, copy) and len(guessed.people(name)) > len(
                listed
            ):
                entry = entry.doubting(name)
            continue
        if name in guessed.spans and _is_inserted(copy.diff, guessed.spans[name]):
            if name not in entry.values:
                spans = entry.spans | {name: guessed.spans[name]}
                entry = replace(entry, values=entry.values | {name: value}, spans=spans).doubting(
                    name
                )
            elif not field.kind.same(value, entry.values[name]):
                entry = entry.doubting(name)
        alternatives: tuple[Value | None, ...] = (*entry.alternatives.get(name, ()), value)
        entry = replace(entry, alternatives=entry.alternatives | {name: alternatives})
    return entry


def _label(row: Person) -> tuple[str, Value | None]:
    return name_key(row.name or str(row.values.get("keywords", ""))), row.values.get("size")


def _added_paragraphs(diff: Diff) -> set[int | None]:
    return {row.number for row in diff.paragraphs if row.old_number is None}


def _edited_paragraphs(diff: Diff) -> set[int | None]:
    return {row.number for row in diff.paragraphs for p in row.pieces if p.change == "added"}


def _is_inserted(diff: Diff, span: Span) -> bool:
    return any(
        piece.start < span.end and span.start < piece.start + len(piece.text)
        for row in diff.paragraphs
        for piece in row.pieces
        if piece.change == "added" and piece.start is not None
    )
