"""Proposes events for the likely anchors, and predicts each of their fields.

A person has one proposal. A town may have several: on other days, or against the first.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log1p

from nightdesk.core.codebook import (
    Codebook,
    DateKind,
    Field,
    NumberKind,
    PlaceKind,
    SizeKind,
    StatusKind,
    TagsKind,
    TextKind,
)
from nightdesk.core.codebook.dates import as_date
from nightdesk.core.records import PartialDate, Place, Report, Value
from nightdesk.core.suggest.default import stated_values as stated
from nightdesk.core.suggest.default.option_values import (
    IS_OPTION,
    IS_STATUS,
    option_candidates,
    options_of,
    with_cancellation,
)
from nightdesk.core.suggest.default.predicting import (
    HeadConfig,
    HeadInput,
    Predictor,
    log_odds,
    terms_of,
)
from nightdesk.core.suggest.default.proposals import Anchor, Candidate, Odds, Proposal
from nightdesk.core.suggest.default.questions import ask, question_for
from nightdesk.core.suggest.default.tag_values import COUNTER_TAG, IS_SET, tag_candidates
from nightdesk.core.suggest.labels import country_key, is_same_value
from nightdesk.core.suggest.mentions.analysis import Analysis
from nightdesk.core.suggest.mentions.dates import DateMention
from nightdesk.core.suggest.mentions.words import COUNTER, EVENT
from nightdesk.core.suggest.reading.reader import Mention, Reader
from nightdesk.core.text import fold

IsRight = Callable[[Field, Value | None, Value | None], bool]

GROUP_COLUMNS = ("name", "keywords", "size")
"""These come with the person or group, as they do when a coder types "12 students"."""
_STATED = {
    DateKind: (stated.date_candidates, stated.IS_DATE),
    PlaceKind: (stated.place_candidates, stated.IS_PLACE),
    SizeKind: (stated.amount_candidates, stated.IS_AMOUNT),
    NumberKind: (stated.amount_candidates, stated.IS_AMOUNT),
    TextKind: (stated.text_candidates, stated.IS_TEXT),
}

_MOST_DAYS = 4
_ANOTHER_DAY_FROM = 0.015


@dataclass(frozen=True)
class FieldFiller:
    """Gives proposals the chances of each field's values."""

    codebook: Codebook
    reader: Reader
    predictor: Predictor

    def proposals(self, anchors: Sequence[Anchor]) -> list[Proposal]:
        """With every field but the people. The day comes first, since a town may have several."""
        codebook = self.codebook
        asked = [f for f in codebook.fields if not (f.fields and f.name == codebook.anchor)]
        self._ask(anchors, {field.name: question_for(codebook, field) for field in asked})
        proposals = [
            Proposal(anchor, report=next(iter(anchor.reports), None)) for anchor in anchors
        ]
        _lend_reports(proposals)
        if day := codebook.date_field:
            self._fill(proposals, day, day.name)
            proposals = [
                each for proposal in proposals for each in _proposals_by_day(proposal, day.name)
            ]
        for field in codebook.fields:
            if field is not day and not field.fields:
                self._fill(proposals, field, field.name)
                if isinstance(field.kind, SizeKind):
                    _one_crowd_each(proposals, field.name)
        return proposals

    def fill_columns(self, proposals: Sequence[Proposal], people: Field) -> None:
        """For proposals whose anchors are people. A column that follows the event's stays blank."""
        columns = {
            f"{people.name}.{column.name}": column
            for column in people.fields
            if column.name not in GROUP_COLUMNS and not column.defaults_to
        }
        questions = {path: question_for(self.codebook, c, True) for path, c in columns.items()}
        self._ask([proposal.anchor for proposal in proposals], questions)
        for path, column in columns.items():
            self._fill(proposals, column, path)

    def _ask(self, anchors: Sequence[Anchor], questions: dict[str, str]) -> None:
        asked = [(a, path, each) for a in anchors for path, each in questions.items() if each]
        ask(asked, self.reader)

    def _fill(self, proposals: Sequence[Proposal], field: Field, path: str) -> None:
        if not proposals:
            return
        kind, is_right = type(field.kind), is_same_value
        if kind is TagsKind:
            candidates = tag_candidates(proposals, field, path, self.reader, self.predictor)
            config = IS_SET
        elif field.kind.options:
            texts = [f"{each.label}. {each.definition}".strip(". ") for each in options_of(field)]
            meanings = self.reader.embed(texts)
            candidates = [
                option_candidates(
                    p, field, path, meanings, self.predictor.neighbour_votes(p.analysis, path)
                )
                for p in proposals
            ]
            config = IS_STATUS if kind is StatusKind else IS_OPTION
        elif path == self.codebook.anchor:
            candidates = [stated.venue_candidates(proposal, field, path) for proposal in proposals]
            config, is_right = stated.IS_TEXT, _is_same_venue
        else:
            if kind is PlaceKind:
                countries = [
                    stated.country_candidates(proposal, field, path) for proposal in proposals
                ]
                name = f"{path} country"
                self._predict(
                    proposals, field, name, stated.IS_COUNTRY, countries, _is_same_country
                )
                is_right = _is_same_area
            propose, config = _STATED[kind]
            candidates = [propose(proposal, field, path) for proposal in proposals]
        self._predict(proposals, field, path, config, candidates, is_right)
        for proposal in proposals if kind is StatusKind else ():
            proposal.odds[path] = with_cancellation(proposal, proposal.odds[path])

    def _predict(
        self,
        proposals: Sequence[Proposal],
        field: Field,
        name: str,
        config: HeadConfig,
        candidates: Sequence[Sequence[Candidate]],
        is_right: IsRight,
    ) -> None:
        asked = []
        for proposal, rivals in zip(proposals, candidates, strict=True):
            wanted = proposal.wanted(name)
            right = wanted and [is_right(field, c.value, wanted.get(field.name)) for c in rivals]
            asked.append(
                HeadInput(proposal.analysis, [each.features for each in rivals], right or None)
            )
        predicted = self.predictor.predict(f"{name} {field.kind.name}", config, asked)
        for proposal, rivals, chances in zip(proposals, candidates, predicted, strict=True):
            totals: dict[Value | None, float] = defaultdict(float)
            mentions: dict[Value | None, Sequence[Mention]] = {}
            for candidate, chance in zip(rivals, chances, strict=True):
                totals[candidate.value] += chance
                mentions.setdefault(candidate.value, candidate.mentions)
            proposal.odds[name] = Odds(dict(totals), mentions)


def _lend_reports(proposals: Sequence[Proposal]) -> None:
    """An article's only event teaches the fields' heads even if none of its people was found."""
    by_article = defaultdict(list)
    for proposal in proposals:
        by_article[proposal.analysis].append(proposal)
    for analysis, (first, *others) in by_article.items():
        is_lost = first.anchor.somebody and not any(each.report for each in (first, *others))
        if is_lost and analysis.reports and len(analysis.reports) == 1:
            first.report = analysis.reports[0]


def _is_same_country(field: Field, given: Value | None, wanted: Value | None) -> bool:
    return country_key(given) == country_key(wanted)


def _is_same_area(field: Field, given: Value | None, wanted: Value | None) -> bool:
    """Where there is no town, a region must not be made up either."""
    has_region = isinstance(wanted, Place) and bool(wanted.city or wanted.region)
    is_made_up = isinstance(given, Place) and bool(given.region) and not has_region
    return is_same_value(field, given, wanted) and not is_made_up


def _is_same_venue(field: Field, given: Value | None, wanted: Value | None) -> bool:
    ours, theirs = (fold(p.venue or "") if isinstance(p, Place) else "" for p in (given, wanted))
    return ours == theirs or bool(ours and theirs and (ours in theirs or theirs in ours))


def _proposals_by_day(first: Proposal, name: str) -> list[Proposal]:
    """A town's first proposal, one for each of its other days, and one for a counter-protest."""
    anchor, odds = first.anchor, first.odds[name]
    if anchor.somebody:
        return [first]
    marked = {
        day: max(_claim(anchor, name, mention) for mention in odds.mentions[day])
        for day in odds.ranked[1:]
        if isinstance(day, PartialDate) and any(_means(each, day) for each in odds.mentions[day])
    }
    promise = {day: odds.chances[day] + marked[day] / 5 for day in marked}
    likely = sorted(
        (d for d in marked if promise[d] > _ANOTHER_DAY_FROM), key=lambda d: -promise[d]
    )
    proposals = [first]
    for rank, day in enumerate(likely[: _MOST_DAYS - 1], start=1):
        chances = {**odds.chances, odds.best: 0, day: odds.chance + odds.chances[day]}
        features = _day_features(anchor, name, odds, day)
        proposals.append(
            Proposal(anchor, rank, None, {name: Odds(chances, odds.mentions)}, features=features)
        )
    if features := _counter_features(anchor):
        proposals.append(
            Proposal(anchor, len(proposals), None, {name: odds}, True, features=features)
        )
    _deal_out_reports(proposals, name)
    return proposals


def _one_crowd_each(proposals: Sequence[Proposal], name: str) -> None:
    """A figure counts one crowd, so the proposal with the best claim takes it from the others."""

    def claim(proposal: Proposal) -> float:
        return proposal.odds[name].chance * proposal.anchor.chance / (1 + proposal.rank / 4)

    taken: set[tuple[Analysis, Mention]] = set()
    for proposal in sorted(
        (p for p in proposals if not p.anchor.somebody), key=claim, reverse=True
    ):
        odds = proposal.odds[name]
        spent = {v for v, m in odds.mentions.items() if m and (proposal.analysis, m[0]) in taken}
        chances = {v: c / 10 if v in spent else c for v, c in odds.chances.items()}
        proposal.odds[name] = odds = Odds(chances, odds.mentions)
        taken.update(
            (proposal.analysis, mention) for mention in odds.mentions.get(odds.best, ())[:1]
        )


def _claim(anchor: Anchor, name: str, mention: Mention) -> float:
    return anchor.analysis.mark(name, mention) * anchor.closeness(mention.sentence)


def _means(mention: Mention, day: PartialDate) -> bool:
    """One "Friday" is not two days, but a weekend is."""
    return isinstance(mention, DateMention) and (mention.date == day or mention.form == "weekend")


def _day_features(anchor: Anchor, name: str, odds: Odds, day: PartialDate) -> dict[str, float]:
    """What speaks for an event on this day besides the one on the likeliest."""
    analysis, mentions = anchor.analysis, odds.mentions[day]
    best = max(mentions, key=lambda mention: _claim(anchor, name, mention))
    assert isinstance(best, DateMention)
    number, of_first = best.sentence, odds.mentions.get(odds.best, ())
    ours, theirs = as_date(day), as_date(odds.best) if isinstance(odds.best, PartialDate) else None
    return {
        "another day": 1,
        "day's chance": log_odds(odds.chances[day]),
        "day's mark": 2 * _claim(anchor, name, best),
        "day's marks": log1p(2 * sum(_claim(anchor, name, mention) for mention in mentions)),
        "day's mentions": min(4, len(mentions)) / 2,
        "day's telling": 2 * analysis.event_chances[number],
        "day's crowd": 2
        * max(
            (analysis.mark("size", s) for s in analysis.sizes if s.sentence == number), default=0
        ),
        "day is with the town": number in anchor.named_in,
        "day is with another town": any(number in rival.named_in for rival in anchor.rivals)
        and number not in anchor.named_in,
        "day is with the first": any(mention.sentence == number for mention in of_first),
        "day's words may mean the first": sum(each in of_first for each in mentions)
        / len(mentions),
        "day has the first's weekday": bool(ours and theirs and ours.weekday() == theirs.weekday()),
        "day is past": bool(ours and analysis.today and ours < analysis.today),
        "day is the article's": ours is not None and ours == analysis.today,
        "day is after the first": bool(ours and theirs and ours > theirs),
        "day's gathering": 2
        * _claim(anchor, name, best)
        * analysis.event_chances[number]
        * (EVENT in analysis.words_in[number]),
        "first day's chance": log_odds(odds.chance),
        "first day is unstated": not of_first,
        "day is ahead": best.ahead,
        f"day is a {best.form}": 1,
        "first day's mark": 2 * max((_claim(anchor, name, m) for m in of_first), default=0),
        "days apart": log1p(abs((ours - theirs).days)) / 2 if ours and theirs else 0,
        "whole day": day.day is not None,
        **{
            f"day says {words}": words in analysis.words_in[number] for words in (EVENT, "gathered")
        },
    }


def _counter_features(anchor: Anchor) -> dict[str, float]:
    """Empty if nothing tells of a counter-protest."""
    analysis = anchor.analysis
    against = [m for m in analysis.words.get(COUNTER, ()) if m.sentence in anchor.sentences]
    if not against:
        return {}
    return {
        "counter": 1,
        "counter words": log1p(len(against)),
        "counter told": 2 * max(analysis.event_chances[each.sentence] for each in against),
        "counter is called so": any("ounter" in analysis.reading.words_at(m) for m in against),
        "counter counted": any(
            0 <= m.span.start - s.span.end < 30 for m in against[:9] for s in analysis.sizes
        ),
    }


def _deal_out_reports(proposals: list[Proposal], name: str) -> None:
    """While fitting, each reviewed event goes to the proposal of its day, or else to the first."""
    unclaimed = sorted(proposals[0].anchor.reports, key=_is_counter)
    for proposal in proposals:
        then = [
            report for report in unclaimed if report.values.get(name) == proposal.odds[name].best
        ]
        proposal.report = then[0] if then else None
        unclaimed = [report for report in unclaimed if report is not proposal.report]
    proposals[0].report = proposals[0].report or next(iter(unclaimed), None)


def _is_counter(report: Report) -> bool:
    return any(COUNTER_TAG in terms_of(value) for value in report.values.values())
