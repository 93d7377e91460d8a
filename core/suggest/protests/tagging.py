"""Takes articles through the tag heads, in the light of those reviewed before."""

from collections.abc import Sequence

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.kinds.tags import TagsKind
from nightdesk.core.suggest.judges import Judge
from nightdesk.core.suggest.protests.findings import Findings
from nightdesk.core.suggest.protests.headlines import TagSet
from nightdesk.core.suggest.protests.precedents import Precedents
from nightdesk.core.suggest.protests.tags import (
    HAS_SET,
    HAS_TAG,
    gist_of,
    leads_for,
    set_candidates,
    tag_candidates,
)
from nightdesk.core.suggest.reader import Reader


def weigh_tags(
    found: Sequence[Findings],
    precedents: Sequence[Precedents],
    reader: Reader,
    codebook: Codebook,
    judge: Judge,
) -> list[dict[TagSet, float]]:
    """For each article, the chance of each set of tags that the codebook allows."""
    kind = next((f.kind for f in codebook.fields if f.name == "tags"), None)
    if not isinstance(kind, TagsKind):
        kind = TagsKind("tags")
    used = {tag for each in set(precedents) for tag in each.tag_uses}
    names = sorted(used | kind.known.keys())
    meanings = dict(zip(names, reader.embed(names), strict=True)) if names else {}
    leads, candidates = [], []
    for findings, known in zip(found, precedents, strict=True):
        gist = gist_of(findings.story, findings.scenes)
        leads.append(leads_for(gist, known))
        main = next(iter(findings.lineup.chances), None)
        country = main.town.place.country if main else None
        candidates.append(
            tag_candidates(findings.story, gist, country, leads[-1], kind, meanings) if main else []
        )
    tags = judge.weigh(HAS_TAG, candidates)
    sets = [set_candidates(t, each, kind) if t else [] for t, each in zip(tags, leads, strict=True)]
    return judge.weigh(HAS_SET, sets)
