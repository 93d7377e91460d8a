"""Taking articles in, and mending them.

Each is stored once, clean, and a later arrival can only improve it. What a coder does to its
title, text or date is one action, which undo reverts.
"""

from datetime import date
from hashlib import sha256
from typing import Any, Literal, get_args

from msgspec.structs import replace

from nightdesk.core.dataset.actions import action
from nightdesk.core.dataset.base import BaseDataset
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Article, Part, Record
from nightdesk.core.similarity.better_text import is_better_text, is_mended
from nightdesk.core.store import Store, articles
from nightdesk.core.store.articles import add_version, get_article, version_like, version_with
from nightdesk.core.store.erasures import erasures_of, without_erased
from nightdesk.core.text import clean_line, clean_text
from nightdesk.core.urls import canonical_url
from nightdesk.core.walls import is_wall

MAX_TEXT_CHARACTERS = 2_000_000
MAX_LINE_CHARACTERS = 10_000
PART_NAMES: dict[Part, str] = {
    "title": "title",
    "text": "text",
    "published": "date",
    "outlet": "outlet",
}
"""The parts that an arrival can bring, as a message names them."""
Outcome = Literal["new", "known", "filled", "revised", "differs"]

LONGEST_TITLE = 200


def differences(one: Article, other: Article) -> tuple[str, ...]:
    """Which of the title, the text and the date differ between two versions."""
    parts: tuple[Part, ...] = ("title", "text", "published")
    return tuple(PART_NAMES[each] for each in parts if getattr(one, each) != getattr(other, each))


class Added(Record, frozen=True):
    """What became of an article that was given to `add_article`."""

    article_id: int
    outcome: Outcome
    """All but `new` were known. `filled`: its missing text has arrived. `revised`: it has a better
    text, or a date or outlet that it lacked. `differs`: what arrived was kept, but not applied."""
    version: int = 1
    """The version that has the text which arrived. Labels that came with it were made on that."""
    differences: tuple[str, ...] = ()
    """Of its title, text and date, those that arrived otherwise than the article now has them."""


def add_article(
    dataset: BaseDataset, article: Article, by: str = "import", *, guessed_letters: bool = False
) -> Added:
    """Store an article, or weigh it against the known one. `by` is who the history names.

    `guessed_letters` says that its file's code page was guessed, so its accents may be wrong.
    """
    given = cleaned(article)
    with dataset.store.write():
        article = _unnamed(dataset.store, given)
        key = article_key(article)
        stored = articles.article_with_key(dataset.store, key)
        if stored is None:
            return Added(articles.insert_article(dataset.store, key, article), "new")
        if _over(stored, article) == stored:
            return Added(stored.id, "known", stored.version)
        if article != given and (seen := version_like(dataset.store, stored.id, given)):
            return Added(stored.id, "known", seen)  # it came before the erasure
        return _weigh(dataset, stored, article, by, guessed_letters)


def keep_version(store: Store, article_id: int, seen: Article, by: str) -> int:
    """The number of the version that is exactly this one. It is added if there is none."""
    stored, parts = articles.get_article(store, article_id), get_args(Part)
    seen = without_erased(store.path, cleaned(seen), article_key(stored))
    version = replace(stored, **{part: getattr(seen, part) for part in parts})
    if version == stored:
        return stored.version
    return version_with(store, version, *parts) or add_version(
        store, replace(version, edited=()), "arrived", by
    )


def withdraw_text(
    dataset: BaseDataset,
    article_id: int,
    title: str,
    published: date | None = None,
    by: str = "crawl",
) -> None:
    """Its page has turned out to be a wall: keep only this title and date, and a coder's edits."""
    store = dataset.store
    with store.write():
        stored = articles.get_article(store, article_id)
        if stored.text and "text" not in stored.edited:
            bare: dict[str, Any] = dict.fromkeys(PART_NAMES) | {"title": clean_line(title)}
            bare["published"] = published
            bare = {part: value for part, value in bare.items() if part not in stored.edited}
            version = replace(stored, partial=False, **bare)
            number = add_version(store, version, "withdrawn", by)
            _apply(dataset, article_id, number, by, f"withdraw the text of #{article_id}")


def article_key(article: Article) -> str:
    if article.url:
        return canonical_url(article.url)
    return article.key or sha256((article.text or article.title).encode()).hexdigest()


def cleaned(article: Article) -> Article:
    """The article as it is stored, or an error that says why it cannot be."""
    if len(article.text or "") > MAX_TEXT_CHARACTERS:
        raise NightdeskError(f"Its text is over the limit of {MAX_TEXT_CHARACTERS:,} characters.")
    lines = {}
    for name in ("url", "outlet", "town", "source_id", "title"):
        line = getattr(article, name) or ""
        if len(line) > MAX_LINE_CHARACTERS:
            raise NightdeskError(
                f"Its {name} is over the limit of {MAX_LINE_CHARACTERS:,} characters."
            )
        lines[name] = clean_line(line) or ("" if name == "title" else None)
    text = clean_text(article.text or "") or None
    article = replace(article, text=text, partial=article.partial and bool(text), **lines)
    if not (article.url or article.title or article.text):
        raise NightdeskError("It has no URL, title or text.")
    return article


def edit_article(
    dataset: BaseDataset, coder: str, article_id: int, part: Part, value: str | date | None
) -> None:
    """Set the title, the text or the date. No later crawl or import changes that part."""
    store, name = dataset.store, PART_NAMES[part]
    with action(dataset, coder, f"set the {name} of #{article_id}") as editing:
        current = get_article(store, article_id)
        edited = cleaned(replace(current, **{part: value}))
        if part == "text":
            edited = replace(edited, text=_pasted_text(edited.text or ""), partial=False)
        if edited == current:
            raise NightdeskError(f"That is its {name} already.")
        edited = replace(edited, edited=tuple(sorted({*current.edited, part})))
        editing.set("version", (article_id,), articles.add_version(store, edited, "edited", coder))


def restore_version(dataset: BaseDataset, coder: str, article_id: int, number: int) -> None:
    """Make a kept version current: an earlier one, or one that arrived and was not applied."""
    with action(dataset, coder, f"restore version {number} of #{article_id}") as restoring:
        if get_article(dataset.store, article_id, number) == get_article(dataset.store, article_id):
            raise NightdeskError("That is the current version.")
        restoring.set("version", (article_id,), number)


def with_pasted(article: Article, pasted: str) -> Article:
    """For a new article: a short first line is its title."""
    first, _, rest = clean_text(pasted).partition("\n")
    if rest and len(first) <= LONGEST_TITLE and not first.endswith((".", ",")):
        return replace(article, title=first, text=_pasted_text(rest), partial=False)
    return replace(article, text=_pasted_text(pasted), partial=False)


def _pasted_text(pasted: str) -> str:
    """A browser gives one line break between paragraphs, not two."""
    if not (text := clean_text(pasted)):
        raise NightdeskError("What was pasted has no text.")
    return text if "\n\n" in text else text.replace("\n", "\n\n")


def _unnamed(store: Store, article: Article) -> Article:
    """Without anybody who was erased. One with no address keeps the key of its text as it came."""
    if not erasures_of(store.path):
        return article
    keyed = article if article.url else replace(article, key=article_key(article))
    return without_erased(store.path, keyed)


def _weigh(dataset: BaseDataset, stored: Article, given: Article, by: str, guessed: bool) -> Added:
    """Keep what arrived as a version, and apply what is better in it, unless it has come before."""
    store, arrival = dataset.store, _over(stored, given)
    number = version_like(store, stored.id, given)
    taken = {} if number else _improvements(store, stored, given, guessed)
    revised, current = replace(stored, **taken), stored.version
    if number is None:
        kept = arrival if arrival == revised else replace(arrival, edited=())
        number = add_version(store, kept, "arrived", by, given)
    if taken:
        is_whole = arrival == revised
        current = number if is_whole else add_version(store, revised, "arrived", by)
        brought = " and ".join(name for part, name in PART_NAMES.items() if part in taken)
        _apply(dataset, stored.id, current, by, f"revise the {brought or 'text'} of #{stored.id}")
    left = differences(arrival, revised)
    outcome: Outcome = "differs" if left else "revised" if taken else "known"
    if "text" in taken:
        outcome = "revised" if stored.text else "filled"
    return Added(stored.id, outcome, number if "text" in left else current, left)


def _over(stored: Article, arrival: Article) -> Article:
    """The stored article with every part that the arrival gives. A blank says nothing."""
    given: dict[str, Any] = {
        part: value for part in PART_NAMES if (value := getattr(arrival, part))
    }
    if arrival.text:
        # The same words stay partial, whoever brings them.
        given["partial"] = arrival.partial or (stored.partial and arrival.text == stored.text)
    return replace(stored, **given)


def _improvements(store: Store, stored: Article, given: Article, guessed: bool) -> dict[str, Any]:
    """The parts to take: never one that a coder has set, or that has been seen before."""
    arrival = _over(stored, given)

    def is_new(*parts: Part) -> bool:
        return (
            any(getattr(arrival, part) != getattr(stored, part) for part in parts)
            and set(parts).isdisjoint(stored.edited)
            and not version_with(store, arrival, *parts)
        )

    wanted = {part for part in PART_NAMES if not getattr(stored, part)}
    taken: dict[str, Any] = {}
    is_other = arrival.text != stored.text
    was_a_wall = is_other and is_wall(stored)
    is_better = was_a_wall or (is_other and is_better_text(arrival, stored, guessed))
    if is_better and is_new("text") and not (stored.text and is_wall(given)):
        taken = {"text": arrival.text, "partial": arrival.partial}
        if was_a_wall:
            wanted = set(PART_NAMES)
        elif stored.text:
            wanted.add("title")  # a live blog's headline moves on, and a garbled one is mended
    elif not is_other:
        if is_mended(stored.title, arrival.title, guessed):
            wanted.add("title")
        if arrival.partial and is_new("text", "partial"):
            taken = {"partial": True}
    return taken | {part: getattr(arrival, part) for part in wanted if is_new(part)}


def _apply(dataset: BaseDataset, article_id: int, number: int, by: str, description: str) -> None:
    with action(dataset, by, description, kind="import") as revising:
        revising.set("version", (article_id,), number)
