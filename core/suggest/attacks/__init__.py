"""Suggests the primary attack that an article reports.

`screening` rules most articles out. The rest become a `case`, from which `violations`,
`perpetrator`, `when`, `where` and `grid` each pick a field's value; `drafts` says how far to
trust them.
"""

from collections import defaultdict
from collections.abc import Sequence

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Suggestion
from nightdesk.core.suggest.attacks.drafts import draft_attacks, is_right, report_of
from nightdesk.core.suggest.attacks.screening import has_attack, screen
from nightdesk.core.suggest.heads import Heads
from nightdesk.core.suggest.judges import Fitted, Learner, folds_of
from nightdesk.core.suggest.reader import Reader
from nightdesk.core.suggest.reading import Example, Reading
from nightdesk.core.suggest.thresholds import RIGHT_WHEN_SURE, skippable_below, sure_from

_WORTH_DRAFTING = 0.1
_LIKELY = 0.25
"""Removing an attack takes one key, and adding one about thirteen."""
_ATTACKS_TO_RESET = 200
"""Fewer than these say less about a threshold than the articles behind the earlier one."""


def suggest(
    readings: Sequence[Reading], reader: Reader, codebook: Codebook, heads: Heads
) -> list[Suggestion]:
    judge = Fitted(heads)
    scores = dict(zip(readings, screen(readings, judge), strict=True))
    likely = [reading for reading in readings if scores[reading] >= _WORTH_DRAFTING]
    drafted = {
        reading: (report_of(draft, reading, heads.notes["sure from"]),)
        for reading, draft in zip(
            likely, draft_attacks(likely, reader, codebook, judge), strict=True
        )
    }
    return [
        Suggestion(
            codebook.name,
            model="",
            score=score,
            reports=drafted[reading] if score >= _LIKELY else (),
            count_sure=max(score, 1 - score) >= RIGHT_WHEN_SURE,
            skippable=score < min(_LIKELY, heads.notes["skippable below"]),
            spare=drafted.get(reading, ()) if score < _LIKELY else (),
        )
        for reading in readings
        for score in [scores[reading]]
    ]


def fit(examples: Sequence[Example], reader: Reader, codebook: Codebook, prior: Heads) -> Heads:
    readings = [example.reading for example in examples]
    folds = dict(zip(examples, folds_of(readings), strict=True))

    def learner(taught: Sequence[Example]) -> Learner:
        return Learner([each.reports for each in taught], [folds[each] for each in taught], prior)

    attacks = [example for example in examples if has_attack(example.reports)]
    screener, judge = learner(examples), learner(attacks)
    scores = screen(readings, screener)
    drafts = draft_attacks([each.reading for each in attacks], reader, codebook, judge)
    outcomes = defaultdict(list)
    for draft, example in zip(drafts, attacks, strict=True):
        for claim in draft:
            right = is_right(claim.field, claim.pick, example.reports)
            outcomes[claim.field.name].append((claim.confidence, right))
    eventful = [
        score for score, each in zip(scores, examples, strict=True) if has_attack(each.reports)
    ]
    notes = {
        "sure from": {name: least for name, each in outcomes.items() if (least := sure_from(each))},
        "skippable below": skippable_below(eventful) or 0.0,
    }
    if prior.notes and len(attacks) < _ATTACKS_TO_RESET:
        notes = prior.notes
    return Heads(prior.linear | screener.linear | judge.linear, judge.trees, notes=notes)
