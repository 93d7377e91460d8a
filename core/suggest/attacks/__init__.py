"""Suggests the primary attack that an article reports.

`screening` rules most articles out. The rest become a `case`, from which `violations`,
`perpetrator`, `when`, `where` and `grid` each pick a field's value; `drafts` says how far to
trust them.
"""

from collections.abc import Sequence

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Suggestion
from nightdesk.core.suggest.attacks.drafts import draft_attacks, report_of, sure_thresholds
from nightdesk.core.suggest.attacks.screening import has_attack, screen
from nightdesk.core.suggest.heads import Heads
from nightdesk.core.suggest.judges import Fitted, Learner, folds_of
from nightdesk.core.suggest.reader import Reader
from nightdesk.core.suggest.reading import Example, Reading
from nightdesk.core.suggest.thresholds import RIGHT_WHEN_SURE, skippable_below

_SURE_FROM = "sure from"
_SKIPPABLE_BELOW = "skippable below"
_NEVER_SKIPPED = 0.05
"""A ceiling for the fitted threshold, which rests on its three or four lowest scores."""
_WORTH_DRAFTING = 0.1
_LIKELY = 0.25
"""Removing an attack takes one key, and adding one about thirteen."""
_ATTACKS_TO_RESET = 200
"""Fewer than these say less about a threshold than the articles behind the earlier one."""


def suggest(
    readings: Sequence[Reading], reader: Reader, codebook: Codebook, heads: Heads
) -> list[Suggestion]:
    judge = Fitted(heads)
    scores = dict(zip(readings, screen(readings, codebook, judge), strict=True))
    likely = [reading for reading in readings if scores[reading] >= _WORTH_DRAFTING]
    drafts = dict(zip(likely, draft_attacks(likely, reader, codebook, judge), strict=True))

    def suggestion(reading: Reading) -> Suggestion:
        score, draft = scores[reading], drafts.get(reading)
        drafted = (report_of(draft, reading, heads.notes[_SURE_FROM]),) if draft else ()
        return Suggestion(
            codebook.name,
            model="",
            score=score,
            reports=drafted if score >= _LIKELY else (),
            count_sure=max(score, 1 - score) >= RIGHT_WHEN_SURE,
            skippable=score < min(_NEVER_SKIPPED, heads.notes[_SKIPPABLE_BELOW]),
            spare=drafted if score < _LIKELY else (),
        )

    return list(map(suggestion, readings))


def fit(examples: Sequence[Example], reader: Reader, codebook: Codebook, prior: Heads) -> Heads:
    readings = [example.reading for example in examples]
    folds = dict(zip(examples, folds_of(readings), strict=True))

    def learner(taught: Sequence[Example]) -> Learner:
        return Learner([each.reports for each in taught], [folds[each] for each in taught], prior)

    attacks = [example for example in examples if has_attack(example.reports, codebook)]
    screener, judge = learner(examples), learner(attacks)
    scores = dict(zip(examples, screen(readings, codebook, screener), strict=True))
    drafts = draft_attacks([each.reading for each in attacks], reader, codebook, judge)
    notes = prior.notes
    if not notes or len(attacks) >= _ATTACKS_TO_RESET:
        notes = {
            _SURE_FROM: sure_thresholds(drafts, [each.reports for each in attacks]),
            _SKIPPABLE_BELOW: skippable_below(scores[each] for each in attacks) or 0.0,
        }
    linear = prior.linear | screener.linear | judge.linear
    return Heads(linear, prior.trees | judge.trees, notes=notes)
