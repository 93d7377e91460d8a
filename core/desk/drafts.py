"""A coder's unfinished work on an article, saved on every change."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Literal

import msgspec
from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.dataset.decisions import Decision
from nightdesk.core.desk.form import Cursor, Form
from nightdesk.core.errors import StorageError
from nightdesk.core.records import Record, Sample, Values
from nightdesk.core.store.drafts import DraftFolder

Purpose = Literal["field", "cell", "person", "clone", "match", "note"]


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
