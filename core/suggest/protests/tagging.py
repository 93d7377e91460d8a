"""Takes articles through the tag heads, in the light of those reviewed before."""

from collections.abc import Sequence

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.kinds.tags import TagsKind
from nightdesk.core.suggest.judges import Judge
from nightdesk.core.suggest.protests.findings import Findings
from nightdesk.core.suggest.protests.headlines import shipped_tagger
from nightdesk.core.suggest.protests.precedents import Precedents, Votes
from nightdesk.core.suggest.protests.tags import (
    HAS_SET,
    HAS_TAG,
    Leads,
    set_candidates,
    tag_candidates,
)
from nightdesk.core.suggest.reader import Reader


def tags_kind(codebook: Codebook) -> TagsKind:
    """One with no tags and no rules, if the team has removed the field."""
    kinds = (field.kind for field in codebook.fields if field.name == "tags")
    return next((kind for kind in kinds if isinstance(kind, TagsKind)), TagsKind("tags"))


def weigh_tags(
    found: Sequence[Findings],
    precedents: Sequence[Precedents],
    reader: Reader,
    kind: TagsKind,
    judge: Judge,
) -> list[Votes]:
    """For each article, the chance of each set of tags."""
    names = sorted(set(kind.known).union(*(each.tag_uses for each in set(precedents))))
    meanings = reader.embed(names) if names else None

    def leads_for(findings: Findings, known: Precedents) -> Leads | None:
        main, subject = next(iter(findings.lineup.chances), None), findings.subject
        if main is None or meanings is None:
            return None
        polls = {"headlines": shipped_tagger().votes_on(subject.gist), **known.votes_on(subject)}
        closeness = dict(zip(names, (meanings @ subject.gist).tolist(), strict=True))
        return Leads(findings.story, main.town.place.country, polls, closeness, known)

    leads = list(map(leads_for, found, precedents))
    tags = judge.weigh(HAS_TAG, [tag_candidates(each, kind) if each else [] for each in leads])
    sets = [
        set_candidates(each, chances, kind) if each else []
        for each, chances in zip(leads, tags, strict=True)
    ]
    return judge.weigh(HAS_SET, sets)
