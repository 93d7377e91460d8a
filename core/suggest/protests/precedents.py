"""How reviewed articles were tagged, so that one like them can be tagged alike."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nightdesk.core.records import Report
from nightdesk.core.suggest.heads import Heads
from nightdesk.core.suggest.passes import Array
from nightdesk.core.suggest.protests.headlines import TagSet
from nightdesk.core.suggest.protests.labels import tags_of

MOST_PRECEDENTS = 3000
_NEAREST = 30


@dataclass(frozen=True, eq=False)
class Precedent:
    gist: Array
    sets: tuple[TagSet, ...]
    """One for each of its reports."""


def precedent_of(gist: Array, reports: Sequence[Report]) -> Precedent | None:
    sets = tuple(filter(None, (tags_of(report.values) for report in reports)))
    return Precedent(gist, sets) if sets else None


class Precedents:
    def __init__(self, precedents: Sequence[Precedent]) -> None:
        self.all = list(precedents[-MOST_PRECEDENTS:])
        self.uses = Counter(tags for each in self.all for tags in set(each.sets))
        self.tag_uses = Counter(tag for each in self.all for tag in frozenset().union(*each.sets))
        self._gists = np.array([each.gist for each in self.all], dtype=np.float32)

    @classmethod
    def stored_in(cls, heads: Heads) -> "Precedents":
        stored = zip(heads.arrays.get("gists", ()), heads.notes.get("tags", ()), strict=True)
        return cls([Precedent(gist, tuple(map(frozenset, sets))) for gist, sets in stored])

    def stored(self) -> Heads:
        return Heads(
            arrays={"gists": self._gists.astype(np.float16)},
            notes={"tags": [list(map(sorted, each.sets)) for each in self.all]},
        )

    def nearest(self, gist: Array) -> list[tuple[Precedent, float]]:
        """With their likeness, from 0 to 1; the most alike first."""
        likeness = self._gists @ gist if self.all else np.zeros(0)
        return [(self.all[n], float(likeness[n])) for n in np.argsort(-likeness)[:_NEAREST]]
