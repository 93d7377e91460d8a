"""One coder at the desk, from logging in to leaving."""

import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.decisions import Decision, DecisionOutcome, decide, triage
from nightdesk.core.dataset.reviews import article_to_open, up_to_date
from nightdesk.core.dataset.undo import Reverted, redo, undo
from nightdesk.core.desk.drafts import (
    Draft,
    Drafts,
    followed_draft,
    is_on_version,
    recovered_draft,
    refile_drafts,
)
from nightdesk.core.desk.form import Form
from nightdesk.core.desk.opening import Opened, first_draft, open_article
from nightdesk.core.desk.prefill import form_asked_about, form_from_reviews, form_taking
from nightdesk.core.desk.queue import Claims, Progress, progress_of
from nightdesk.core.desk.sheet import Sheet
from nightdesk.core.desk.switching import codebooks_for, switch_codebook, under_todays_codebooks
from nightdesk.core.errors import BusyError, NightdeskError, StorageError
from nightdesk.core.records import Review
from nightdesk.core.store.changesets import is_done
from nightdesk.core.store.erasures import erasures_of
from nightdesk.core.store.reviews import is_question, reviews_by_changeset
from nightdesk.core.store.suggestions import suggestions_for

PATIENCE_SECONDS = 0.04
"""Enough to outwait a batch job's transaction, too little for the screen to seem dead."""
STALE_SECONDS = 5


class Sitting:
    """One coder's visit to the desk: which article is open, and deciding it."""

    def __init__(self, dataset: Dataset, coder: str) -> None:
        self.dataset = dataset
        self.coder = coder
        self.drafts = Drafts(dataset.drafts, coder)
        self.sheet: Sheet | None = None
        """None when nothing is left for this coder."""
        self.waiting: str | None = None
        """Why the decision on the sheet is not in the database yet."""
        self.progress: Progress
        self._claims = Claims(dataset, coder, self.drafts)
        self._version = dataset.store.outside_version()
        self._looked = time.monotonic()
        self._erasures = erasures_of(dataset.store.path)
        dataset.store.patience = PATIENCE_SECONDS
        dataset.store.checkpoints_in_background = True
        self._resume()

    def current_sheet(self) -> Sheet:
        if self.sheet is None:
            raise NightdeskError("There is no article on the desk.")
        return self.sheet

    def open(self, article_id: int) -> None:
        """Go to any article, waiting or reviewed."""
        self._refuse_while_waiting()
        self._show(self._claims.take(article_id))

    def jump(self, article_id: int) -> None:
        """Go to a row of the queue, unless another coder holds it."""
        self._refuse_while_waiting()
        self._show(self._claims.take_if_free(article_to_open(self.dataset, self.coder, article_id)))

    def switch_codebook(self, name: str, *, on: bool) -> None:
        """Turn a codebook on or off, for the whole team."""
        self._refuse_while_waiting()
        switch_codebook(self.dataset, name, on=on)
        self._follow_codebooks()
        self.look_again()

    def step(self, *, backwards: bool = False) -> None:
        """Go on without deciding. From an article outside the queue, go back into it."""
        self._refuse_while_waiting()
        self._show(self._onward(backwards=backwards))

    def submit(self, decision: Decision) -> DecisionOutcome | None:
        """Decide, and go on once that is committed. None: it is held, and `poll` tries again."""
        sheet = self.current_sheet()
        sheet.hold(decision)
        try:
            outcome = decide(self.dataset, self.coder, decision)
        except (BusyError, StorageError) as error:
            self.waiting = str(error)
            return None
        except NightdeskError:
            self.withdraw()
            raise
        self.waiting = None
        self.drafts.save(decision.article_id, None)
        if outcome == "conflict":
            self.open(decision.article_id)
        else:
            self.step()
        return outcome

    def withdraw(self) -> None:
        """Take back a decision that is still held."""
        self.current_sheet().hold(None)
        self.waiting = None

    def settle(self, opened: Opened, side: Mapping[str, Review]) -> DecisionOutcome:
        """Take one side of a disagreement whole, without putting the article on the desk."""
        if not side:
            raise NightdeskError("That coding was taken back. Take the other, or open the article.")
        # Under the codebooks that it was made under, whichever have been switched since.
        dataset = self.dataset.under({name: self.dataset.codebook(name) for name in side})
        form = form_taking(side, opened.standing, dataset.codebooks)
        draft = replace(first_draft(dataset, opened), form=form)
        sheet = Sheet(dataset, self.coder, opened, draft, lambda _: None)
        decision = sheet.decision(self.coder)
        # The side is taken as it was written, so it still names the version that it saw.
        reviews = tuple(
            replace(review, version=side[review.codebook].version) for review in decision.reviews
        )
        outcome = decide(self.dataset, self.coder, replace(decision, reviews=reviews))
        self.drafts.save(opened.article.id, None)
        return outcome

    def revise(self, change: Callable[[], None]) -> None:
        """Change the article on the desk. The form follows, and undo takes the change back next."""
        self._refuse_while_waiting()
        sheet = self.current_sheet()
        change()
        opened, draft = sheet.opened, sheet.draft
        is_made_afresh = (
            opened.standing
            or opened.questions
            or not draft.form.entries
            or suggestions_for(self.dataset.store, opened.article.id)
        )
        if draft.has_work or not is_made_afresh:
            kept = replace(draft, earlier=(), reopened=True, before_revision=draft)
            self._save(opened.article.id, kept)
        self.reload()

    def triage(self, skip: Collection[int], keep: Collection[int]) -> int:
        skipped = triage(self.dataset, self.coder, skip, keep)
        self._show(self._claims.take_back_place())
        return skipped

    def undo(self) -> Reverted:
        """Undo the last action. A decision comes back on the form, ready to be corrected."""
        self._refuse_while_waiting()
        reverted = undo(self.dataset, self.coder)
        if len(reverted.decided_articles) != 1:
            self.reload()
            return reverted
        (article_id,) = reverted.decided_articles
        self.open(article_id)
        sheet = self.current_sheet()
        made = reviews_by_changeset(self.dataset.store, article_id, reverted.first_changeset_id)
        opened = sheet.opened
        is_reviewed = opened.standing and not (opened.awaited or opened.look_again)
        is_fresh = not (is_reviewed or opened.questions or sheet.draft.has_work)
        if is_fresh and any(review.reports for review in made.values()):
            was_question = is_question(self.dataset.store, reverted.first_changeset_id)
            make_form = form_asked_about if was_question else form_from_reviews
            form = make_form(up_to_date(self.dataset, made), self.dataset.all_codebooks)
            self._reopen(sheet, form, made)
        return reverted

    def redo(self) -> Reverted:
        self._refuse_while_waiting()
        if self.sheet and self.sheet.draft.earlier:
            raise NightdeskError("There is nothing to redo after an edit.")
        reverted = redo(self.dataset, self.coder)
        for article_id in reverted.decided_articles:
            draft = self._draft_of(article_id)
            if draft and not draft.earlier:
                self.drafts.save(article_id, None)
        if reverted.decided_articles:
            self._show(self._claims.take_back_place())
        else:
            self.reload()
        return reverted

    def reload(self) -> None:
        """Show the article again, after a change made elsewhere on the desk."""
        if not self.waiting:
            self._show(self.sheet.opened.article.id if self.sheet else self._claims.take_next())

    def poll(self) -> DecisionOutcome | None:
        """Call a few times a second: retries what is held, and takes in what others have done."""
        self.drafts.flush()
        if self.sheet and self.sheet.draft.pending:
            return self.submit(self.sheet.draft.pending)
        self._claims.renew()
        if (erasures := erasures_of(self.dataset.store.path)) != self._erasures:
            self._erasures = erasures
            if self.sheet:
                self.reload()  # the name goes from the screen too, and from the form
        version = self.dataset.store.outside_version()
        # A claim lapses with no write at all, so look now and then in any case.
        if version != self._version or time.monotonic() - self._looked > STALE_SECONDS:
            self._version, self._looked = version, time.monotonic()
            with suppress(NightdeskError, OSError):  # somebody may be editing the settings
                self._follow_codebooks()
            self.look_again()
        return None

    def look_again(self) -> None:
        """Take in what has changed in the database. The article on the desk always stays."""
        sheet, store = self.sheet, self.dataset.store
        if sheet is None:
            self.step()
            return
        with store.read():
            opened = open_article(self.dataset, self.coder, sheet.opened.article.id)
            later = (each for each in opened.standing.values() if each.id not in sheet.draft.seen)
            sheet.overtaken_by = next((review.coder for review in later), None)
            is_switched = sheet.known.codebooks.keys() != self.dataset.codebooks.keys()
            is_other = opened != sheet.opened or is_switched
            if is_other and not (sheet.draft.has_work or sheet.overtaken_by):
                self._take_in_prefill(sheet, opened)
            self.current_sheet().look_up_again()
            self.progress = progress_of(store, self.coder, opened.article.id)

    def close(self) -> None:
        self.drafts.flush()
        self._claims.release()

    def _follow_codebooks(self) -> None:
        """Never under an open input. A form without edits follows in `look_again`."""
        sheet = self.sheet
        is_switched = not (sheet and sheet.draft.typing) and self.dataset.follow_codebooks()
        if is_switched and sheet and sheet.draft.has_work:
            self.reload()

    def _resume(self) -> None:
        """Start at the latest draft. One committed just before a kill is done with."""
        refile_drafts(self.dataset.store, self.drafts)
        unfinished = []
        for article_id in self.drafts.articles():
            draft = self._draft_of(article_id)
            if draft and draft.pending and is_done(self.dataset.store, draft.pending.request):
                self.drafts.save(article_id, None)
            elif draft:
                unfinished.append(article_id)
        self._show(self._claims.take(unfinished[0]) if unfinished else self._claims.take_next())
        if self.sheet and self.sheet.draft.pending:
            self.submit(self.sheet.draft.pending)

    def _onward(self, *, backwards: bool) -> int | None:
        if self._claims.is_at_place():
            return self._claims.take_next(backwards=backwards)
        return self._claims.take_back_place()

    def _show(self, article_id: int | None) -> None:
        self.sheet = None
        with self.dataset.store.read():
            if article_id is not None:
                opened = open_article(self.dataset, self.coder, article_id)
                self._put_on_desk(*self._with_draft(opened))
            self.progress = progress_of(self.dataset.store, self.coder, article_id)

    def _with_draft(self, opened: Opened) -> tuple[Opened, Draft]:
        article = opened.article
        saved = self._draft_of(article.id)
        if (
            saved
            and not saved.earlier
            and (before := saved.before_revision)
            and is_on_version(before, article)
        ):
            self._save(article.id, before)  # the revision has been undone
            saved = self._draft_of(article.id)
        if saved is None:
            return opened, first_draft(self.dataset, opened)
        fresh = partial(first_draft, self.dataset, opened)
        draft = followed_draft(self.dataset, saved, article)
        draft = under_todays_codebooks(self.dataset, draft, fresh)
        return replace(opened, is_newer_than_draft=not is_on_version(saved, article)), draft

    def _put_on_desk(self, opened: Opened, draft: Draft) -> None:
        dataset = self.dataset.under(codebooks_for(self.dataset, draft))
        save = partial(self._save, opened.article.id)
        self.sheet = Sheet(dataset, self.coder, opened, draft, save)

    def _reopen(self, sheet: Sheet, form: Form, made: Mapping[str, Review]) -> None:
        version = next(iter(made.values())).version or 1
        form = replace(form, blind=sheet.form.blind)
        draft = replace(sheet.draft, form=form, reopened=True, version=version, fingerprint=None)
        self._save(sheet.opened.article.id, replace(draft, codebooks=tuple(made)))
        self.reload()

    def _take_in_prefill(self, sheet: Sheet, opened: Opened) -> None:
        """It arrives as a stop, so that an Enter meant for the blank form cannot confirm it."""
        draft = first_draft(self.dataset, opened)
        is_wider = not set(draft.codebooks) <= set(sheet.draft.codebooks)
        is_other = (
            draft.form.entries != sheet.form.entries or opened.article != sheet.opened.article
        )
        if is_wider or is_other:
            draft = replace(draft, form=replace(draft.form, count_sure=False))
        if opened.article == sheet.opened.article:
            draft = replace(draft, unfolded=sheet.draft.unfolded)
        self._put_on_desk(
            opened, replace(draft, keys=sheet.draft.keys, seconds=sheet.draft.seconds)
        )

    def _draft_of(self, article_id: int) -> Draft | None:
        return recovered_draft(self.dataset.store, self.drafts, article_id)

    def _save(self, article_id: int, draft: Draft) -> None:
        self.drafts.save(article_id, draft if draft.has_work else None)

    def _refuse_while_waiting(self) -> None:
        if self.waiting:
            raise NightdeskError("Your last decision is still waiting to be saved.")
