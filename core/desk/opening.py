"""Gathers what the desk needs to show an article."""

from collections.abc import Mapping, Sequence
from functools import cache
from hashlib import sha256

from msgspec.structs import replace

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import article_key
from nightdesk.core.dataset.digests import digest_of
from nightdesk.core.dataset.renames import PrefillTags
from nightdesk.core.dataset.reviews import reviews_of, up_to_date
from nightdesk.core.desk.drafts import Draft, Prefilled, followed_entries, revisions_since
from nightdesk.core.desk.evidence import Evidence
from nightdesk.core.desk.form import Form
from nightdesk.core.desk.near_copy import NearCopy, find_near_copy, with_earlier_review
from nightdesk.core.desk.prefill import (
    entries_of,
    form_asked_about,
    form_to_settle,
    with_suggestion,
)
from nightdesk.core.records import Article, Record, Review, Sample, SuggestedReport, Suggestion
from nightdesk.core.store.articles import fingerprint, get_article
from nightdesk.core.store.copies import keys_of_lone_articles
from nightdesk.core.store.drafts import origins
from nightdesk.core.store.queue import lacks_review, other_coders, queued, wants_second_look
from nightdesk.core.store.reviews import Question, has_confirmed, questions_on, reviews_by_changeset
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
    awaited: tuple[str, ...] = ()
    """The codebooks that it still waits under, where reviews stand under others."""
    revisions: Mapping[str, NearCopy] = {}
    """By codebook, what has changed since the standing review, or else the question, was made."""
    is_newer_than_draft: bool = False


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
        revisions = revisions_since(store, article, standing or asked)
        return Opened(
            article, standing=standing, questions=questions, other_side=asked, revisions=revisions
        )
    if standing:
        return _reviewed(
            dataset, coder, Opened(article, standing=standing, suggestions=suggestions)
        )
    sample = draw_samples(dataset, coder, [article_id]).get(article_id)
    return Opened(
        article,
        sample,
        suggestions={} if sample == "blank" else suggestions,
        near_copy=find_near_copy(dataset, coder, article),
    )


def _reviewed(dataset: Dataset, coder: str, opened: Opened) -> Opened:
    """One that has reviews: to correct, to look at again, or to code under another codebook."""
    store, article, standing = dataset.store, opened.article, opened.standing
    revisions = revisions_since(store, article, standing)
    look_again, awaited, copy = wants_second_look(store, article.id), tuple[str, ...](), None
    if lacks_review(store, article.id, dataset.codebooks):
        awaited = tuple(name for name in dataset.codebooks if name not in standing)
        # A diff folds away what its source's coder read, so they must have read it for these.
        near = None if look_again else find_near_copy(dataset, coder, article)
        copy = near if near and near.reviews.keys() >= set(awaited) else None
    elif look_again and article.text:
        copy = next((each for each in revisions.values() if _shows_as_diff(each)), None)
    # A coder's own correction of a sampled article is still their blind coding of it.
    own = next((each.sample for each in standing.values() if each.coder == coder), None)
    return replace(
        opened,
        sample=own,
        look_again=look_again,
        near_copy=copy,
        awaited=awaited,
        revisions=revisions,
    )


def _shows_as_diff(revision: NearCopy) -> bool:
    """Only where a person read the earlier text, and the text is what changed."""
    was_read = revision.source.text and all(r.how != "title" for r in revision.reviews.values())
    return bool(was_read) and any(row.changed for row in revision.diff.paragraphs)


def evidence_in(dataset: Dataset, opened: Opened) -> Evidence:
    unreviewed = [name for name in dataset.codebooks if name not in opened.standing]
    digest = digest_of(opened.article, opened.suggestions, unreviewed)
    return Evidence(opened.article, dataset.all_codebooks, digest)


def first_draft(dataset: Dataset, opened: Opened) -> Draft:
    evidence = evidence_in(dataset, opened)
    form, prefilled = _first_form(dataset, opened, evidence)
    form = evidence.completed(form)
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
        version=opened.article.version,
        fingerprint=fingerprint(opened.article),
        codebooks=tuple(dataset.codebooks),
    )


def _first_form(
    dataset: Dataset, opened: Opened, evidence: Evidence
) -> tuple[Form, dict[str, Prefilled]]:
    codebooks = dataset.codebooks
    if opened.questions:
        return _form_with_question(dataset, opened), {}
    form, prefilled = Form(), {}
    for name, codebook in codebooks.items():
        suggestion, copy = opened.suggestions.get(name), opened.near_copy
        if revision := opened.revisions.get(name):
            guess = suggestion if opened.look_again else None
            form = with_earlier_review(form, codebook, opened.article, revision, guess)
        elif name in opened.standing:
            form = form.adding(*entries_of(opened.standing[name]))
        elif copy and name in copy.reviews:
            form = with_earlier_review(form, codebook, opened.article, copy, suggestion)
            offering = PrefillTags(dataset.store)
            for entry in [each for each in form.entries if each.codebook == name]:
                form = form.with_entry(
                    replace(entry, values=offering.values(codebook, entry.values))
                )
        elif suggestion:
            form = with_suggestion(form, codebook, suggestion, evidence)
            shown = tuple(entry.values for entry in form.entries if entry.codebook == name)
            prefilled[name] = Prefilled(suggestion.model, shown)
    return form, prefilled


def _form_with_question(dataset: Dataset, opened: Opened) -> Form:
    codebooks, article = dataset.codebooks, opened.article
    if opened.standing:
        form = form_to_settle(opened.standing, opened.other_side, codebooks)
    else:
        form = form_asked_about(opened.other_side, codebooks)
    since_asked = revisions_since(dataset.store, article, opened.other_side)
    return replace(
        form,
        entries=followed_entries(form.entries, codebooks, article, opened.revisions),
        spare=followed_entries(form.spare, codebooks, article, since_asked),
        count_sure=form.count_sure and not any(each.changes for each in opened.revisions.values()),
    )


def _suggestions(dataset: Dataset, article_id: int) -> dict[str, Suggestion]:
    """Under today's tags: a model goes on suggesting the old name of one that was renamed."""
    offering = PrefillTags(dataset.store)

    def renamed(name: str, reports: tuple[SuggestedReport, ...]) -> tuple[SuggestedReport, ...]:
        return tuple(offering.report(dataset.codebooks[name], each) for each in reports)

    return {
        name: replace(each, reports=renamed(name, each.reports), spare=renamed(name, each.spare))
        for name, each in suggestions_for(dataset.store, article_id).items()
        if name in dataset.codebooks
    }


def draw_samples(dataset: Dataset, coder: str, article_ids: Sequence[int]) -> dict[int, Sample]:
    """Those of the articles that are in a sample.

    The lot depends on the article alone, so skipping it or restarting cannot change it.
    """
    store, settings = dataset.store, dataset.settings
    has_partner = cache(lambda: bool(other_coders(store, coder)))
    has_begun = cache(lambda: has_confirmed(store, settings.blank_after_reviews))
    samples: dict[int, Sample] = {}
    for article_id, key in keys_of_lone_articles(store, article_ids):
        lot = int.from_bytes(sha256(key.encode()).digest()[:4]) / (1 << 32)
        if lot < settings.double_coded_share and has_partner():
            samples[article_id] = "double"
        elif lot >= 1 - settings.blank_share and has_begun():
            samples[article_id] = "blank"
    return samples
