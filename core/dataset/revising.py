"""What a coder does to an article's title, text or date. Each is one action, which undo reverts."""

from datetime import date

from msgspec.structs import replace

from nightdesk.core.dataset.actions import action
from nightdesk.core.dataset.articles import PART_NAMES, cleaned
from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Article, Part
from nightdesk.core.store import articles
from nightdesk.core.store.articles import get_article
from nightdesk.core.text import clean_text

LONGEST_TITLE = 200


def edit_article(
    dataset: Dataset, coder: str, article_id: int, part: Part, value: str | date | None
) -> None:
    """Set the title, the text or the date. No later crawl or import changes that part."""
    store, name = dataset.store, PART_NAMES[part]
    with action(dataset, coder, f"set the {name} of #{article_id}") as editing:
        current = get_article(store, article_id)
        edited = cleaned(replace(current, **{part: value}))
        if part == "text":
            edited = replace(edited, text=pasted_text(edited.text or ""), partial=False)
        if edited == current:
            raise NightdeskError(f"That is its {name} already.")
        edited = replace(edited, edited=tuple(sorted({*current.edited, part})))
        editing.set("version", (article_id,), articles.add_version(store, edited, "edited", coder))


def restore_version(dataset: Dataset, coder: str, article_id: int, number: int) -> None:
    """Make a kept version current: an earlier one, or one that arrived and was not applied."""
    with action(dataset, coder, f"restore version {number} of #{article_id}") as restoring:
        if get_article(dataset.store, article_id, number) == get_article(dataset.store, article_id):
            raise NightdeskError("That is the current version.")
        restoring.set("version", (article_id,), number)


def with_pasted(article: Article, pasted: str) -> Article:
    """For a new article: a short first line is its title."""
    first, _, rest = clean_text(pasted).partition("\n")
    if rest and len(first) <= LONGEST_TITLE and not first.endswith((".", ",")):
        return replace(article, title=first, text=pasted_text(rest), partial=False)
    return replace(article, text=pasted_text(pasted), partial=False)


def pasted_text(pasted: str) -> str:
    """A browser gives one line break between paragraphs, not two."""
    if not (text := clean_text(pasted)):
        raise NightdeskError("What was pasted has no text.")
    return text if "\n\n" in text else text.replace("\n", "\n\n")
