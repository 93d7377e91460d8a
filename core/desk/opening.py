"""Gathers what the desk needs to show an article."""

from collections.abc import Mapping

from msgspec.structs import replace

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import article_key
from nightdesk.core.dataset.reviews import reviews_of, up_to_date
from nightdesk.core.dataset.team_tags import Offering
from nightdesk.core.desk.drafts import Draft, Prefilled
from nightdesk.core.desk.form import Form
from nightdesk.core.desk.near_copy import NearCopy, find_near_copy, with_earlier_review
from nightdesk.core.desk.prefill import (
    form_asked_about,
    form_from_reviews,
    form_to_settle,
    with_suggestion,
)
from nightdesk.core.desk.sampling import draw_sample
from nightdesk.core.records import Article, Record, Review, Sample, SuggestedReport, Suggestion
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.questions import Question, questions_on
from nightdesk.core.store.queue import is_waiting, queued
from nightdesk.core.store.references import origins
from nightdesk.core.store.reviews import reviews_by_changeset
from nightdesk.core.store.suggestions import suggestions_for


class Opened(Record, frozen=True):
    """An article, and as much of what is known about it as this coder may see."""

    article: Article
    sample: Sample | None = None
    second_review: bool = False
    look_again: bool = False
    standing: Mapping[str, Review] = {}
    suggestions: Mapping[str, Suggestion] = {}
    near_copy: NearCopy | None = None
    questions: tuple[Question, ...] = ()
    other_side: Mapping[str, Review] = {}
    """The reviews that came with the latest open question."""


def open_article(dataset: Dataset, coder: str, article_id: int) -> Opened:
    store = dataset.store
    article = get_article(store, article_id)
    suggestions = _suggestions(dataset, article_id)
    if (place := queued(store, coder, article_id)) and place.second_review:
        return Opened(article, "double", second_review=True, suggestions=suggestions)
    standing = reviews_of(dataset, article_id)
    if questions := tuple(questions_on(store, article_id)):
        asked = up_to_date(
            dataset, reviews_by_changeset(store, article_id, questions[-1].changeset_id)
        )
        return Opened(article, standing=standing, questions=questions, other_side=asked)
    if standing:
        # A coder's own correction of a sampled article is still their blind coding of it.
        own = next((each.sample for each in standing.values() if each.coder == coder), None)
        again = is_waiting(store, article_id)
        return Opened(article, own, look_again=again, standing=standing, suggestions=suggestions)
    sample = draw_sample(dataset, coder, article)
    return Opened(
        article,
        sample,
        suggestions={} if sample == "blank" else suggestions,
        near_copy=find_near_copy(dataset, coder, article),
    )


def first_draft(dataset: Dataset, opened: Opened) -> Draft:
    form, prefilled = _first_form(dataset, opened)
    seen = tuple(review.id for review in opened.standing.values())
    settles = tuple(question.id for question in opened.questions)
    return Draft(
        article_key(opened.article),
        replace(form, blind=bool(opened.sample) and not opened.standing),
        prefilled=prefilled,
        sample=opened.sample,
        second_review=opened.second_review,
        seen=seen,
        settles=settles,
        origins=tuple(o.request for o in origins(dataset.store, seen, settles) if o.request),
    )


def _first_form(dataset: Dataset, opened: Opened) -> tuple[Form, dict[str, Prefilled]]:
    codebooks = dataset.codebooks
    if opened.questions and opened.standing:
        return form_to_settle(opened.standing, opened.other_side, codebooks), {}
    if opened.questions:
        return form_asked_about(opened.other_side, codebooks), {}
    form = form_from_reviews(opened.standing, codebooks)
    prefilled = {}
    for name, codebook in codebooks.items():
        suggestion, copy = opened.suggestions.get(name), opened.near_copy
        if name in opened.standing:
            if suggestion and opened.look_again:
                extra = with_suggestion(Form(), codebook, suggestion).entries
                form = replace(
                    form, spare=form.spare + extra, count_sure=form.count_sure and not extra
                )
        elif copy and name in copy.reviews:
            form = with_earlier_review(form, codebook, opened.article, copy, suggestion)
            offering = Offering(dataset.store)
            for entry in [each for each in form.entries if each.codebook == name]:
                form = form.with_entry(
                    replace(entry, values=offering.values(codebook, entry.values))
                )
        elif suggestion:
            form = with_suggestion(form, codebook, suggestion)
            shown = tuple(entry.values for entry in form.entries if entry.codebook == name)
            prefilled[name] = Prefilled(suggestion.model, shown)
    return form, prefilled


def _suggestions(dataset: Dataset, article_id: int) -> dict[str, Suggestion]:
    """Under today's tags: a model goes on suggesting the old name of one that was renamed."""
    offering = Offering(dataset.store)

    def renamed(name: str, reports: tuple[SuggestedReport, ...]) -> tuple[SuggestedReport, ...]:
        return tuple(offering.report(dataset.codebooks[name], each) for each in reports)

    return {
        name: replace(each, reports=renamed(name, each.reports), spare=renamed(name, each.spare))
        for name, each in suggestions_for(dataset.store, article_id).items()
        if name in dataset.codebooks
    }
