"""The team's own changes to the tags, and how much each tag is used."""

from nightdesk.core.codebook.kinds.tags import TagKind
from nightdesk.core.records import Record
from nightdesk.core.store.connection import Store


class TeamTag(Record, frozen=True):
    name: str
    kind: TagKind | None = None
    replaced_by: str | None = None
    retired: bool = False


def team_tags(store: Store) -> dict[str, TeamTag]:
    return {
        name: TeamTag(name, kind, replaced_by, bool(retired))
        for name, kind, replaced_by, retired in store.execute("SELECT * FROM tags")
    }


def term_counts(store: Store, field: str) -> dict[str, int]:
    """How many events have each tag or choice, most used first."""
    sql = "SELECT term, events FROM term_uses WHERE field = ? AND events ORDER BY 2 DESC, 1"
    return dict(map(tuple, store.rows(sql, [field])))


def is_in_use(store: Store, term: str) -> bool:
    return store.one("SELECT 1 FROM term_uses WHERE term = ? AND events", [term]) is not None
