"""A coder's unfinished work on an article, saved on every change and kept up to date.

The article may have been revised since a draft was written. The draft then moves to the new
version, with a stop at whatever the change may touch.

The database may have been restored, too. It then gives out the same numbers again, for other
articles, reviews and questions, and lacks the events and people that came later.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Literal

import msgspec
from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import article_key
from nightdesk.core.dataset.decisions import Decision
from nightdesk.core.dataset.event_values import with_rows
from nightdesk.core.dataset.second_look import words_matter
from nightdesk.core.desk.form import Cursor, Entry, Form
from nightdesk.core.desk.near_copy import NearCopy, compared, followed
from nightdesk.core.errors import StorageError
from nightdesk.core.records import Article, Person, Record, Review, Sample, Span, Values
from nightdesk.core.store import Store
from nightdesk.core.store.articles import article_with_key, find_article, fingerprint, get_article
from nightdesk.core.store.drafts import DraftFolder, Origin, origins, unknown_events, unknown_people
from nightdesk.core.store.erased_names import MASK
from nightdesk.core.urls import canonical_url

Purpose = Literal["field", "cell", "person", "clone", "match", "note", "event_note"]
"""A note goes to the partner with a question; an event note stays with the report."""


class Typing(Record, frozen=True):
    """An open input: what it is for, and what is in it."""

    purpose: Purpose
    field: str | None = None
    text: str = ""


class Prefilled(Record, frozen=True):
    """What a model put on the form under one codebook."""

    model: str
    values: tuple[Values, ...]


class Draft(Record, frozen=True):
    """All that is needed to take up an undecided article where the coder left it."""

    article_key: str
    """After a restore, the article's number may belong to another article."""
    form: Form
    earlier: tuple[Form, ...] = ()
    """What undo goes back through."""
    typing: Typing | None = None
    prefilled: dict[str, Prefilled] = {}
    sample: Sample | None = None
    second_review: bool = False
    seen: tuple[int, ...] = ()
    settles: tuple[int, ...] = ()
    """The standing reviews and the open questions, as the article was opened."""
    origins: tuple[str, ...] | None = None
    """The requests that made those, since a restore frees their numbers too."""
    seconds: float = 0
    keys: int = 0
    reopened: bool = False
    """It holds a decision that was undone, and so is worth keeping even without an edit."""
    pending: Decision | None = None
    """Decided, but not yet known to be in the database."""
    version: int = 1
    fingerprint: str | None = None
    """The version of the article that the form is about. A restore frees its number too."""
    codebooks: tuple[str, ...] = ()
    """Those that the form was made under."""
    before_revision: "Draft | None" = None
    """The draft as it was when the coder revised the article, for undo to bring back."""
    unfolded: tuple[Span, ...] = ()
    """What the coder has unfolded of the text."""

    @property
    def has_work(self) -> bool:
        return bool(self.earlier or self.typing or self.pending or self.reopened)


def fitted(draft: Draft, codebooks: Mapping[str, Codebook]) -> Draft:
    """The draft under today's codebooks, which may have lost a field or been turned off."""

    def fit(form: Form) -> Form:
        entries, spare = (
            tuple(entry for entry in group if entry.codebook in codebooks)
            for group in (form.entries, form.spare)
        )
        places = {
            (entry.key, name)
            for entry in entries
            for name in (None, *(field.name for field in codebooks[entry.codebook].fields))
        }
        is_there = (form.cursor.entry, form.cursor.field) in places
        return replace(
            form, entries=entries, spare=spare, cursor=form.cursor if is_there else Cursor()
        )

    form = fit(draft.form)
    typing = draft.typing if form == draft.form else None
    return replace(draft, form=form, earlier=tuple(map(fit, draft.earlier)), typing=typing)


class Drafts:
    """One coder's drafts. What the disk refuses is held in memory until it can be written."""

    def __init__(self, folder: DraftFolder, coder: str) -> None:
        self._folder = folder
        self._coder = coder
        self._unsaved: dict[int, Draft | None] = {}
        self.problem: str | None = None

    def articles(self) -> list[int]:
        """Those with a draft, latest first."""
        known = dict.fromkeys([*self._unsaved, *self._folder.drafted_by(self._coder)])
        return [each for each in known if each > 0 and self._unsaved.get(each, True)]

    def aside(self) -> list[int]:
        """The numbers, all below zero, of the drafts whose article a restore took away."""
        return [each for each in self._folder.drafted_by(self._coder) if each < 0]

    def set_aside(self, article_id: int) -> None:
        self.refile(article_id, min(self.aside(), default=0) - 1)

    def refile(self, number: int, article_id: int) -> None:
        """File a draft under another number, unless that has one. The next login tries again."""
        if self._folder.load(self._coder, article_id) is None:
            with suppress(StorageError):
                self._folder.move(self._coder, number, article_id)

    def load(self, article_id: int) -> Draft | None:
        """As it was saved. `recovered_draft` gives it as it can be used."""
        if article_id in self._unsaved:
            return self._unsaved[article_id]
        content = self._folder.load(self._coder, article_id)
        try:
            return msgspec.json.decode(content, type=Draft) if content else None
        except msgspec.DecodeError:  # cut short by a power failure
            return None

    def saved_at(self, article_id: int) -> str:
        return self._folder.saved_at(self._coder, article_id)

    def save(self, article_id: int, draft: Draft | None) -> None:
        """None discards the article's draft."""
        self._unsaved[article_id] = draft
        self.flush()

    def flush(self) -> None:
        self.problem = None
        for article_id, draft in list(self._unsaved.items()):
            try:
                if draft:
                    self._folder.save(self._coder, article_id, msgspec.json.encode(draft))
                else:
                    self._folder.discard(self._coder, article_id)
            except StorageError as error:
                self.problem = str(error)
            else:
                del self._unsaved[article_id]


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


def revisions_since(
    store: Store, article: Article, reviews: Mapping[str, Review]
) -> dict[str, NearCopy]:
    """By codebook, for each review that saw another version: the article's changes since."""
    outdated = {name: each for name, each in reviews.items() if each.version != article.version}
    changes = {
        version: compared(get_article(store, article.id, version), article, reviews)
        for version in {review.version for review in outdated.values()}
    }
    return {name: changes[review.version] for name, review in outdated.items()}


def followed_entries(
    entries: Iterable[Entry],
    codebooks: Mapping[str, Codebook],
    article: Article,
    revisions: Mapping[str, NearCopy],
) -> tuple[Entry, ...]:
    return tuple(
        followed(codebooks[entry.codebook], entry, article, revisions[entry.codebook])
        if entry.codebook in revisions
        else entry
        for entry in entries
    )


def followed_draft(dataset: Dataset, draft: Draft, article: Article) -> Draft:
    """The draft on the current version. A decision that it holds still names the one it saw."""
    if is_on_version(draft, article):
        return replace(draft, version=article.version)
    seen = find_article(dataset.store, article.id, draft.version)
    if seen is None or not is_on_version(draft, seen):
        # A restore has taken that version away, so nothing on the form can be vouched for.
        seen = Article(id=article.id)
        draft = replace(draft, pending=None, reopened=True)
    codebooks = dataset.all_codebooks
    revisions = dict.fromkeys(codebooks, compared(seen, article, {}))
    is_count_in_doubt = words_matter(seen, article)

    def moved(form: Form) -> Form:
        return replace(
            form,
            entries=followed_entries(form.entries, codebooks, article, revisions),
            spare=followed_entries(form.spare, codebooks, article, revisions),
            count_sure=form.count_sure and not is_count_in_doubt,
        )

    return replace(
        draft,
        form=moved(draft.form),
        earlier=tuple(map(moved, draft.earlier)),
        unfolded=(),
        version=article.version,
        fingerprint=fingerprint(article),
    )


def is_on_version(draft: Draft, version: Article) -> bool:
    # An erasure changes a version's words, but moves none.
    if draft.fingerprint is None or MASK in f"{version.title}{version.text}":
        return draft.version == version.version
    return draft.fingerprint == fingerprint(version)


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
