"""One attack's fields, each with a calibrated confidence, and the report that the coder sees."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.fields import Field
from nightdesk.core.records import Guess, Report, SuggestedReport
from nightdesk.core.suggest.attacks.case import open_cases
from nightdesk.core.suggest.attacks.grid import pick_victims
from nightdesk.core.suggest.attacks.perpetrator import pick_perpetrators
from nightdesk.core.suggest.attacks.picks import Pick, coded
from nightdesk.core.suggest.attacks.violations import pick_violations
from nightdesk.core.suggest.attacks.when import pick_dates
from nightdesk.core.suggest.attacks.where import pick_places
from nightdesk.core.suggest.judges import Candidate, Head, Judge, log_odds
from nightdesk.core.suggest.reader import Reader
from nightdesk.core.suggest.reading import Reading
from nightdesk.core.suggest.thresholds import sure_from

_LEAST_SURE = 0.85
"""In a hard field, a threshold below this rests on a lucky dozen."""


@dataclass(frozen=True)
class Claim:
    field: Field
    pick: Pick
    confidence: float


Draft = list[Claim]


def draft_attacks(
    readings: Sequence[Reading], reader: Reader, codebook: Codebook, judge: Judge
) -> list[Draft]:
    """Only the codebook's fields: one that a team removed would teach its heads nothing but no."""
    cases = open_cases(readings, reader)
    perpetrators = cache(lambda: pick_perpetrators(cases, judge))
    pickers: dict[str, Callable[[], list[Pick]]] = {
        "violations": lambda: pick_violations(cases, judge),
        "perpetrator_mentioned": lambda: perpetrators()[0],
        "perpetrator_type": lambda: perpetrators()[1],
        "date": lambda: pick_dates(cases, judge),
        "place": lambda: pick_places(cases, judge),
        "victims": lambda: pick_victims(cases, reader, judge),
    }
    drafts: list[Draft] = [[] for _ in cases]
    for field in (field for field in codebook.fields if field.name in pickers):
        picks = pickers[field.name]()
        head = Head(f"{field.name} is right", partial(_is_right, field), c=3)
        candidates = [[Candidate(pick, {"chance": 2 * log_odds(pick.chance)})] for pick in picks]
        for draft, weighed in zip(drafts, judge.weigh(head, candidates), strict=True):
            draft += [Claim(field, pick, confidence) for pick, confidence in weighed.items()]
    return drafts


def _is_right(field: Field, pick: Pick, reports: Sequence[Report]) -> bool:
    return field.kind.same(pick.value, coded(reports, field.name))


def sure_thresholds(
    drafts: Sequence[Draft], reviews: Sequence[Sequence[Report]]
) -> dict[str, float]:
    """Field by field, so that an easy one cannot hide another's errors. Some are never sure."""
    outcomes = defaultdict(list)
    for draft, reports in zip(drafts, reviews, strict=True):
        for claim in draft:
            right = _is_right(claim.field, claim.pick, reports)
            outcomes[claim.field.name].append((claim.confidence, right))
    found = {name: sure_from(each) for name, each in outcomes.items()}
    return {name: max(least, _LEAST_SURE) for name, least in found.items() if least}


def report_of(draft: Draft, reading: Reading, thresholds: Mapping[str, float]) -> SuggestedReport:
    values, guesses = {}, {}
    for claim in draft:
        name, pick = claim.field.name, claim.pick
        if pick.value is not None:
            values[name] = pick.value
        sure = name in thresholds and claim.confidence >= thresholds[name]
        if name == "date" and reading.article.published is None:
            sure = False  # it was counted from the crawl date
        guesses[name] = Guess(claim.confidence, sure, pick.span, pick.runners_up)
    starts = [sentence.span.start for sentence in reading.sentences]
    spans = [guess.span for guess in guesses.values() if guess.span]
    evidence = {reading.sentences[bisect_right(starts, span.start) - 1].paragraph for span in spans}
    return SuggestedReport(values, guesses, tuple(sorted(evidence)))
