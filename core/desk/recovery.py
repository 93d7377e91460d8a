"""Fits saved drafts to the database, which may have been restored since they were written.

A restored database gives out the same numbers again, for other articles, reviews and questions,
and it lacks the events and people that came after its backup.
"""

from msgspec.structs import replace

from nightdesk.core.dataset.articles import article_key
from nightdesk.core.dataset.event_values import with_rows
from nightdesk.core.desk.drafts import Draft, Drafts
from nightdesk.core.desk.form import Entry, Form
from nightdesk.core.records import Person
from nightdesk.core.store import Store
from nightdesk.core.store.articles import article_with_key, find_article
from nightdesk.core.store.references import Origin, origins, unknown_events, unknown_people
from nightdesk.core.urls import canonical_url


def refile_drafts(store: Store, drafts: Drafts) -> None:
    """Put each under its article's number. One whose article is gone waits for it, set aside."""
    for number in drafts.articles():
        if (draft := drafts.load(number)) and not _is_about(store, draft, number):
            drafts.set_aside(number)
    for number in drafts.aside():
        draft = drafts.load(number)
        if article := draft and article_with_key(store, _key_of(draft)):
            drafts.refile(number, article.id)


def recovered_draft(store: Store, drafts: Drafts, article_id: int) -> Draft | None:
    """The coder's draft on this article, without any reference that no longer holds."""
    draft = drafts.load(article_id)
    if draft is None or not _is_about(store, draft, article_id):
        return None

    def is_the_same(origin: Origin) -> bool:
        if draft.origins is not None:
            return origin.request is None or origin.request in draft.origins
        # A draft from 0.1.0 has only the numbers, but cannot have seen what came after it.
        return origin.made <= drafts.saved_at(article_id)

    kept = list(filter(is_the_same, origins(store, draft.seen, draft.settles)))
    seen = tuple(each.id for each in kept if each.kind == "review")
    settles = tuple(each.id for each in kept if each.kind == "question")
    form, *earlier = _unlinked(store, (draft.form, *draft.earlier))
    pending = draft.pending
    if pending and form != draft.form and pending.note is None:
        pending = None  # its events and people have to be matched again first
    if pending:
        reviews = tuple(replace(review, article_id=article_id) for review in pending.reviews)
        pending = replace(
            pending, article_id=article_id, reviews=reviews, seen=seen, settles=settles
        )
    return replace(
        draft,
        form=form,
        earlier=tuple(earlier),
        seen=seen,
        settles=settles,
        origins=tuple(each.request for each in kept if each.request),
        pending=pending,
        reopened=draft.reopened or bool(draft.pending and not pending),
    )


def _is_about(store: Store, draft: Draft, article_id: int) -> bool:
    article = find_article(store, article_id)
    return article is not None and (
        article_key(article) == _key_of(draft)
        or article == article_with_key(store, draft.article_key)
    )


def _key_of(draft: Draft) -> str:
    """As keys are spelt today: 0.1.0 kept an address's escapes as they came."""
    key = draft.article_key
    return canonical_url(key) if key.startswith("https://") else key


def _unlinked(store: Store, forms: tuple[Form, ...]) -> tuple[Form, ...]:
    """A link to what is gone would keep the desk from asking about the matches that are there."""
    entries = [entry for form in forms for entry in (*form.entries, *form.spare)]
    rows = (row for entry in entries for name in entry.values for row in entry.people(name))
    events = unknown_events(store, {entry.event_id for entry in entries if entry.event_id})
    people = unknown_people(
        store, {code for row in rows for code in (*row.codes, *row.apart, *row.among)}
    )
    if not (events or people):
        return forms

    def uncoded(row: Person) -> Person:
        codes, apart, among = (
            tuple(code for code in listed if code not in people)
            for listed in (row.codes, row.apart, row.among)
        )
        return Person(row.values, next(iter(codes), None), codes[1:], apart, among)

    def unlinked(entry: Entry) -> Entry:
        entry = entry.linked_to(None) if entry.event_id in events else entry
        return replace(entry, values=with_rows(entry.values, uncoded))

    return tuple(
        replace(f, entries=tuple(map(unlinked, f.entries)), spare=tuple(map(unlinked, f.spare)))
        for f in forms
    )
