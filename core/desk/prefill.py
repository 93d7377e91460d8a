"""What is on the form when an article opens: a review, a near-copy's review, or a model's guess."""

from collections.abc import Mapping

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.dataset.agreement import differing_fields, paired
from nightdesk.core.desk.evidence import Evidence
from nightdesk.core.desk.form import Cursor, Entry, Form
from nightdesk.core.places import gazetteer
from nightdesk.core.places.locations import distance_km, with_region
from nightdesk.core.records import Place, Review, SuggestedReport, Suggestion, Value


def form_from_reviews(reviews: Mapping[str, Review], codebooks: Mapping[str, Codebook]) -> Form:
    entries = [entry for name in codebooks for entry in entries_of(reviews.get(name))]
    return Form().adding(*entries).at(Cursor())


def form_asked_about(reviews: Mapping[str, Review], codebooks: Mapping[str, Codebook]) -> Form:
    """It may have been sent with guesses that nobody had answered for, so every value is a stop."""
    form = form_from_reviews(reviews, codebooks)
    entries = tuple(entry.doubting(*entry.values) for entry in form.entries)
    return replace(form, entries=entries, count_sure=not entries)


def entries_of(review: Review | None) -> list[Entry]:
    if review is None:
        return []
    entries = [Entry.from_report(review.codebook, report) for report in review.reports]
    # A carried review's spans are places in its source's text, not in this one.
    return [replace(each, spans={}) for each in entries] if review.source_article_id else entries


def with_suggestion(
    form: Form, codebook: Codebook, suggestion: Suggestion, evidence: Evidence
) -> Form:
    """The model gives the likeliest event first. The form has them in the article's order."""
    added = evidence.in_order(suggested_entry(codebook, report) for report in suggestion.reports)
    return replace(
        form.adding(*added),
        count_sure=form.count_sure and suggestion.count_sure,
        spare=form.spare + tuple(suggested_entry(codebook, each) for each in suggestion.spare),
    )


def suggested_entry(codebook: Codebook, report: SuggestedReport) -> Entry:
    """Only fields that the form shows: a guess that nobody can see must not be confirmed."""
    shown = {field.name for field in codebook.fields}
    values = {name: _as_typed(value) for name, value in report.values.items() if name in shown}
    entry = Entry(0, codebook.name, codebook.defaults() | values, evidence=report.evidence)
    for name, guess in report.guesses.items():
        if name in shown:
            others = tuple(each and _as_typed(each) for each in guess.alternatives)
            is_default = name in values and values[name] == codebook.field(name).kind.default
            span = None if is_default else guess.span  # no words say "held"
            entry = entry.with_guess(name, replace(guess, span=span, alternatives=others))
    return entry


def form_to_settle(
    standing: Mapping[str, Review], other: Mapping[str, Review], codebooks: Mapping[str, Codebook]
) -> Form:
    """The standing side, with a stop wherever the other side differs."""
    form = Form(settling=True)
    for name, codebook in codebooks.items():
        for ours, theirs in _paired_entries(codebook, standing.get(name), other.get(name)):
            if ours and theirs:
                fields = differing_fields(codebook, ours.values, theirs.values)
                alternatives = {field: (theirs.values.get(field),) for field in fields}
                form = form.adding(replace(ours.doubting(*fields), alternatives=alternatives))
            elif ours:
                form = replace(form.adding(ours), count_sure=False)
            elif theirs:
                form = replace(form, spare=(*form.spare, theirs), count_sure=False)
    return form.at(Cursor())


def form_taking(
    side: Mapping[str, Review], standing: Mapping[str, Review], codebooks: Mapping[str, Codebook]
) -> Form:
    """One side whole. A side that never stood takes over the events of the one that did."""
    form = Form()
    for name, codebook in codebooks.items():
        for taken, stood in _paired_entries(codebook, side.get(name), standing.get(name)):
            if taken:
                form = form.adding(
                    taken.linked_to(taken.event_id or (stood.event_id if stood else None))
                )
    return form


def _paired_entries(
    codebook: Codebook, left: Review | None, right: Review | None
) -> list[tuple[Entry | None, Entry | None]]:
    ours, theirs = entries_of(left), entries_of(right)
    entries = {id(entry.values): entry for entry in (*ours, *theirs)}
    pairs = paired(codebook, *([entry.values for entry in side] for side in (ours, theirs)))
    return [(entries.get(id(a)), entries.get(id(b))) for a, b in pairs]


def _as_typed(value: Value) -> Value:
    """A model gives a region only as the article states it. A typed town always has its own."""
    if not isinstance(value, Place):
        return value
    needs_index = value.city and not (value.country == "US" and value.region)
    if needs_index and not gazetteer.is_built():
        return value  # the first screen does not wait for it; the event will have the region
    for town in gazetteer.gazetteer().lookup(value.city or "") if needs_index else ():
        if value.latitude and distance_km(town.place, value) == 0:  # the very town that it meant
            return replace(value, region=town.place.region, country=town.place.country)
    return with_region(value)
