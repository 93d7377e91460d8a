"""The full-text index of each article's current title and text."""

import re

from nightdesk.core.store.connection import Store

# SQLite takes the accents off letters, but these have none to take off. An entry is removed by
# giving its words again, so a change to this table needs a migration.
_PLAIN = dict(
    zip("øłđðħıŧəŋæœþß", [*"olddhiten", "ae", "oe", "th", "ss"], strict=True),
)
_PLAIN |= {letter.upper(): plain for letter, plain in _PLAIN.items() if letter not in "ıß"}
_SPECIAL = re.compile(f"[{''.join(_PLAIN)}]")

_ADD = "INSERT INTO article_words (rowid, title, text) VALUES (?, ?, ?)"
_REMOVE = "INSERT INTO article_words (article_words, rowid, title, text) VALUES ('delete', ?, ?, ?)"


def plain_letters(text: str) -> str:
    """As the index has it, and as it must be asked for: Łódź is found by `lodz`."""
    return text if text.isascii() else _SPECIAL.sub(lambda found: _PLAIN[found[0]], text)


def index_words(store: Store, article_id: int, title: str, text: str | None) -> None:
    store.execute(_ADD, [article_id, plain_letters(title), text and plain_letters(text)])


def unindex_words(store: Store, article_id: int, title: str, text: str | None) -> None:
    """The title and text must be the very ones that were indexed."""
    store.execute(_REMOVE, [article_id, plain_letters(title), text and plain_letters(text)])


def index_plain_letters(store: Store) -> None:
    """Format 1 indexed every letter as it was written."""
    for article_id, title, text in store.execute("SELECT id, title, text FROM articles"):
        if _SPECIAL.search(title) or _SPECIAL.search(text or ""):
            store.execute(_REMOVE, [article_id, title, text])
            index_words(store, article_id, title, text)


def drop_unindexed_words(store: Store) -> None:
    """Unindexing only adds a note that the words are gone. This rewrites the index without them."""
    store.execute("INSERT INTO article_words (article_words) VALUES ('optimize')")
