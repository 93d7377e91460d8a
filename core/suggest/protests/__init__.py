"""Suggests the protests that an article reports.

`findings` weighs sentences, towns, days and figures, with a module for each question. `tagging`
weighs tags. `drafts` makes reports of the likeliest, and `verdicts` says which values are sure.
"""

from collections.abc import Sequence

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Suggestion
from nightdesk.core.suggest.heads import Heads
from nightdesk.core.suggest.judges import Fitted, Learner, folds_of
from nightdesk.core.suggest.protests.findings import find
from nightdesk.core.suggest.protests.precedents import Precedents, precedent_of
from nightdesk.core.suggest.protests.tagging import tags_kind, weigh_tags
from nightdesk.core.suggest.protests.verdicts import suggestion_of, thresholds_for, verdicts_on
from nightdesk.core.suggest.reader import Reader
from nightdesk.core.suggest.reading import Example, Reading


def suggest(
    readings: Sequence[Reading], reader: Reader, codebook: Codebook, heads: Heads
) -> list[Suggestion]:
    judge, kind = Fitted(heads), tags_kind(codebook)
    found = find(readings, reader, judge)
    tags = weigh_tags(found, [Precedents.stored_in(heads)] * len(found), reader, kind, judge)
    thresholds = heads.notes["thresholds"]
    return [
        suggestion_of(each, codebook, thresholds) for each in verdicts_on(found, tags, kind, judge)
    ]


def fit(examples: Sequence[Example], reader: Reader, codebook: Codebook, prior: Heads) -> Heads:
    readings, reports = [each.reading for each in examples], [each.reports for each in examples]
    folds = folds_of(readings)
    judge, kind = Learner(reports, folds, prior), tags_kind(codebook)
    found = find(readings, reader, judge)
    earlier = Precedents.stored_in(prior).all
    new = [precedent_of(each.subject, its) for each, its in zip(found, reports, strict=True)]

    def precedents(without: int | None = None) -> Precedents:
        kept = [each for each, fold in zip(new, folds, strict=True) if each and fold != without]
        return Precedents(earlier + kept)

    unseen = {fold: precedents(without=fold) for fold in set(folds)}
    tags = weigh_tags(found, [unseen[fold] for fold in folds], reader, kind, judge)
    verdicts = verdicts_on(found, tags, kind, judge)
    thresholds = thresholds_for(verdicts, reports, prior.notes.get("thresholds", {}))
    stored = precedents().stored()
    notes = stored.notes | {"thresholds": thresholds}
    return Heads(judge.linear, judge.trees, stored.arrays, notes)
