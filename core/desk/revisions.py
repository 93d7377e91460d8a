"""Moves a form to a newer version of its article, with a stop at whatever the change may touch."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.second_look import words_matter
from nightdesk.core.desk.drafts import Draft
from nightdesk.core.desk.form import Entry, Form
from nightdesk.core.desk.near_copy import NearCopy, compared, followed
from nightdesk.core.records import Article, Review
from nightdesk.core.store import Store
from nightdesk.core.store.articles import find_article, fingerprint, get_article
from nightdesk.core.store.erasing.names import MASK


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
    if is_on(draft, article):
        return replace(draft, version=article.version)
    seen = find_article(dataset.store, article.id, draft.version)
    if seen is None or not is_on(draft, seen):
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


def is_on(draft: Draft, version: Article) -> bool:
    # An erasure changes a version's words, but moves none.
    if draft.fingerprint is None or MASK in f"{version.title}{version.text}":
        return draft.version == version.version
    return draft.fingerprint == fingerprint(version)
