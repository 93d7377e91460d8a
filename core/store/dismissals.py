"""What a coder has looked into and set aside, so that no list brings it up again."""

from nightdesk.core.store.connection import Store


def make_dismissible(store: Store, subject: str) -> None:
    """An action changes only rows that exist."""
    store.execute("INSERT OR IGNORE INTO dismissals (subject) VALUES (?)", [subject])


def dismissed(store: Store) -> set[str]:
    return set(store.column("SELECT subject FROM dismissals WHERE dismissed"))
