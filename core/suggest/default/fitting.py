"""Refits one codebook's heads, and lets held-out reviews say whether that was an improvement."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b

import msgspec
from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Article, Record, Report, Suggestion, Values
from nightdesk.core.suggest.default.calibration import suggestions_from
from nightdesk.core.suggest.default.events import Findings, find_events
from nightdesk.core.suggest.default.heads import Heads
from nightdesk.core.suggest.default.predicting import CrossFitter, Predictor
from nightdesk.core.suggest.labels import is_background
from nightdesk.core.suggest.mentions.analysis import Analysis, analyse
from nightdesk.core.suggest.model import allowed_values
from nightdesk.core.suggest.reading.reader import ArticleReading, Reader
from nightdesk.core.suggest.scoring import count_edits
from nightdesk.core.suggest.scoring.attacks import is_attack
from nightdesk.core.suggest.scoring.facts import ScoringCase, added_columns, added_fields, case_of

FEWEST_REVIEWS = 20
FEWEST_HELD_OUT = 10
FOLDS = 4
_HELD_OUT_SHARE = 0.25
_HELD_OUT_WITH_EVENTS = 3


class Trial(Record, frozen=True):
    """The edits that coders would have made on the held-out reviews."""

    reviews: int
    edits_now: int
    edits_after: int
    additions_only: bool = False
    """The whole refit was worse, so this tried only what it learnt of new fields and tags."""

    @property
    def passed(self) -> bool:
        return self.edits_after <= self.edits_now


def fingerprint(article: Article, reports: Sequence[Report], codebook: Codebook) -> str:
    """Tells a review from any other, wherever it is stored, and gives nothing of it away."""
    # Not the values themselves, to which a database adds coordinates and people's codes.
    outline = [
        [
            (field.name, value if isinstance(value, int) else sorted(field.kind.terms(value)))
            for field in codebook.fields
            if (value := report.values.get(field.name)) is not None
        ]
        for report in reports
    ]
    return blake2b(msgspec.json.encode([article.text, outline]), digest_size=6).hexdigest()


@dataclass(frozen=True, eq=False)
class TrainingExample:
    """A reading, with what a person reported from it under one codebook."""

    reading: ArticleReading
    reports: tuple[Report, ...]
    story: int
    """A number that it shares with its copies, so that they are never on both sides of a test."""


def fit_heads(
    examples: Sequence[TrainingExample], reader: Reader, codebook: Codebook, prior: Heads
) -> Heads:
    """`prior` brought up to date with the examples that it has not learnt from already."""
    prints = _fingerprints(examples, codebook)
    unlearnt = [e for e, mark in zip(examples, prints, strict=True) if mark not in prior.learnt]
    heads = cross_validate(unlearnt, reader, codebook, prior)[0] if unlearnt else prior
    return replace(heads, learnt=prior.learnt.union(prints))


def cross_validate(
    examples: Sequence[TrainingExample], reader: Reader, codebook: Codebook, prior: Heads
) -> tuple[Heads, list[Findings], list[Suggestion]]:
    """The heads fitted on all the examples, and what each got from heads fitted without it.

    The examples come oldest first: until a team first uses a field that it added, a blank there
    teaches nothing.
    """
    (read,) = analyse([example.reading for example in examples], reader, [codebook])
    uncoded, folds = _added_paths(codebook), {}
    for analysis, example in zip(read, examples, strict=True):
        reports = _as_allowed_now(example, codebook)
        uncoded -= {path for report in reports for path in _paths_in(report.values, codebook)}
        reviewed = Analysis(analysis.reading, codebook, analysis.marks, reports, uncoded)
        folds[reviewed] = example.story % FOLDS
    fitter = CrossFitter(prior, folds)
    found = find_events(list(folds), codebook, reader, fitter)
    suggestions = suggestions_from(found, codebook, fitter)
    return fitter.result(), found, suggestions


def with_additions(current: Heads, refit: Heads) -> Heads:
    """The current heads, with the refit's neighbours and its heads for fields that they lack."""
    return replace(refit, by_name=refit.by_name | current.by_name, thresholds=current.thresholds)


def hold_out(examples: Sequence[TrainingExample], codebook: Codebook, current: Heads) -> set[int]:
    """Positions of whole stories that `current` has never seen: a quarter of those, or ten.

    Empty unless some have an event: on the others, a model that suggests nothing is the best.
    """
    prints = _fingerprints(examples, codebook)
    members = defaultdict(list)
    for position, example in enumerate(examples):
        members[example.story].append(position)
    unseen = [m for m in members.values() if current.learnt.isdisjoint(prints[n] for n in m)]
    wanted = max(FEWEST_HELD_OUT, _HELD_OUT_SHARE * sum(map(len, unseen)))
    held: set[int] = set()
    eventful = 0
    for copies in sorted(unseen, key=lambda copies: prints[copies[0]]):  # as good as at random
        has_event = any(examples[position].reports for position in copies)
        is_needed = len(held) < wanted or (has_event and eventful < _HELD_OUT_WITH_EVENTS)
        if is_needed and 2 * (len(held) + len(copies)) <= len(examples):
            held.update(copies)
            eventful += has_event
    return held if eventful else set()


def try_refit(
    examples: Sequence[TrainingExample],
    held: set[int],
    reader: Reader,
    codebook: Codebook,
    prior: Heads,
    current: Heads,
) -> Trial:
    """Fit on the others, and compare with `current` on every event of those held out."""
    others = [example for position, example in enumerate(examples) if position not in held]
    tests = [examples[position] for position in sorted(held)]

    def edits(heads: Heads) -> int:
        return count_edits(codebook, cases_for(tests, reader, codebook, heads))

    refit = fit_heads(others, reader, codebook, prior)
    trial = Trial(len(tests), edits(current), edits(refit))
    if trial.passed or not current.by_name:
        return trial
    # A new tag or field should not have to wait until everything else improves too.
    after = edits(with_additions(current, refit))
    return (
        replace(trial, edits_after=after, additions_only=True) if after < trial.edits_now else trial
    )


def cases_for(
    examples: Sequence[TrainingExample], reader: Reader, codebook: Codebook, heads: Heads
) -> list[ScoringCase]:
    (analyses,) = analyse([example.reading for example in examples], reader, [codebook])
    predictor = Predictor(heads)
    suggestions = suggestions_from(
        find_events(analyses, codebook, reader, predictor), codebook, predictor
    )
    return list(map(case_of, (example.reports for example in examples), suggestions))


def _added_paths(codebook: Codebook) -> frozenset[str]:
    people = codebook.people_field
    columns = [f"{people.name}.{each.name}" for each in added_columns(codebook)] if people else []
    return frozenset([*(field.name for field in added_fields(codebook)), *columns])


def _paths_in(values: Values, codebook: Codebook) -> list[str]:
    people, rows = codebook.people_field, codebook.people(values)
    return [*values, *(f"{people.name}.{name}" for row in rows for name in row.values if people)]


def _as_allowed_now(example: TrainingExample, codebook: Codebook) -> tuple[Report, ...]:
    """A review may date from before the team changed its codebook. Background events come last."""
    return tuple(
        replace(report, values=allowed_values(report.values, codebook.fields))
        for report in sorted(example.reports, key=is_background)
        if codebook.name != "attacks" or is_attack(codebook, report.values)
    )


def _fingerprints(examples: Sequence[TrainingExample], codebook: Codebook) -> list[str]:
    return [fingerprint(each.reading.article, each.reports, codebook) for each in examples]
