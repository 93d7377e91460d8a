"""The `chat` model: a large model's reading of each article, set beside the default engine's."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook, Field
from nightdesk.core.records import Article, Guess, Span, SuggestedReport, Suggestion, Value, Values
from nightdesk.core.suggest.chat.answers import AnsweredEvent, events_in
from nightdesk.core.suggest.chat.prompt import Examples, requests_for
from nightdesk.core.suggest.chat.server import ChatError, ChatServer, Request
from nightdesk.core.suggest.default.engine import DefaultEngine
from nightdesk.core.suggest.digest import DigestItem, digest
from nightdesk.core.suggest.labels import is_same_value
from nightdesk.core.suggest.mentions.analysis import Analysis
from nightdesk.core.suggest.reading.reader import TITLE, ArticleReading
from nightdesk.core.suggest.scoring import matched_events
from nightdesk.core.suggest.scoring.facts import ScoringCase

_AGREED, _ALONE = 0.9, 0.6
"""The confidence in a value that both engines give, and in one that only this one does."""
_MOST_ALTERNATIVES = 4
_MOST_SPARE = 4

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ChatEngine:
    server: ChatServer
    default: DefaultEngine
    """It screens the articles, gives a second opinion, and stands in when the server fails."""
    examples: Examples
    _warned: set[str] = field(default_factory=set)

    @property
    def name(self) -> str:
        return f"chat:{self.server.model}"

    @property
    def fewest_at_once(self) -> int:
        """Articles in a batch, so that the server has several requests however slow it is."""
        return 4 * self.server.settings.chat_requests

    def suggest(
        self, articles: Sequence[Article], codebooks: Mapping[str, Codebook]
    ) -> list[dict[str, Suggestion]]:
        suggested = self.default.suggest(articles, codebooks)
        asked = [
            n for n, each in enumerate(suggested) if any(map(self._needs_asking, each.values()))
        ]
        readings = dict(
            zip(asked, self.default.reader.read([articles[n] for n in asked]), strict=True)
        )
        # One codebook after another, since a server may cache only the last prompt's start.
        analyses = [
            (number, Analysis(reading, codebook))
            for name, codebook in codebooks.items()
            for number, reading in readings.items()
            if reading.sentences and self._needs_asking(suggested[number][name])
        ]
        answered: dict[int, dict[str, list[AnsweredEvent]]] = {}
        outcomes = self._ask([analysis for _, analysis in analyses])
        for (number, analysis), events in zip(analyses, outcomes, strict=True):
            name = analysis.codebook.name
            if isinstance(events, ChatError):
                suggested[number][name] = self._standing_in(suggested[number][name], events)
            else:
                answered.setdefault(number, {})[name] = events
        for number, by_codebook in answered.items():
            seconds = suggested[number]
            spans = _digest(readings[number], by_codebook, seconds)
            for name, events in by_codebook.items():
                analysis = Analysis(readings[number], codebooks[name])
                seconds[name] = _suggestion(self.name, events, analysis, seconds[name])
            suggested[number] = {n: replace(each, digest=spans) for n, each in seconds.items()}
        return suggested

    def _needs_asking(self, default: Suggestion) -> bool:
        """Not where the default engine is sure that there is nothing."""
        is_screened_out = default.count_sure and not default.reports
        return not (is_screened_out and self.server.settings.chat_screening)

    def _ask(self, analyses: Sequence[Analysis]) -> Iterator[list[AnsweredEvent] | ChatError]:
        requests = list(map(self._requests, analyses))
        sendable = [request for each in requests if isinstance(each, list) for request in each]
        answers = iter(self.server.answers(sendable))
        for analysis, sent in zip(analyses, requests, strict=True):
            parts = list(islice(answers, len(sent))) if isinstance(sent, list) else [sent]
            failure = next((part for part in parts if isinstance(part, ChatError)), None)
            try:
                yield failure or events_in(list(map(str, parts)), analysis)
            except ChatError as error:
                yield error

    def _requests(self, analysis: Analysis) -> list[Request] | ChatError:
        try:
            return requests_for(analysis, self.examples, self.server.settings.chat_prompt_tokens)
        except ChatError as error:
            return error

    def _standing_in(self, default: Suggestion, error: ChatError) -> Suggestion:
        if error.reason not in self._warned:
            self._warned.add(error.reason)
            log.warning("The default engine stands in for %s: %s", self.server.model, error)
        return replace(default, fallback=error.reason)


def _suggestion(
    model: str, events: Sequence[AnsweredEvent], analysis: Analysis, second: Suggestion
) -> Suggestion:
    """The model's events. Its doubtful ones, and those that only `second` has, are spare."""
    events = sorted(events, key=lambda event: event.is_doubtful)
    count = sum(not event.is_doubtful for event in events)
    case = ScoringCase(tuple(e.values for e in events), tuple(r.values for r in second.reports))
    pairs = matched_events(analysis.codebook, case)
    reports = [
        _report(event, analysis, second.reports[pairs[number]] if number in pairs else None)
        for number, event in enumerate(events)
    ]
    passed_over = [_unsure(r) for n, r in enumerate(second.reports) if n not in pairs.values()]
    vote = 1.0 if count else 0.4 if events else 0.0
    is_matched = all(number in pairs for number in range(count))
    return Suggestion(
        analysis.codebook.name,
        model,
        score=(2 * vote + (0.5 if second.unread else second.score)) / 3,
        reports=tuple(reports[:count]),
        count_sure=not second.unread and count == len(second.reports) and is_matched,
        skippable=second.skippable and not events,
        spare=(*reports[count:], *passed_over)[:_MOST_SPARE],
    )


def _unsure(report: SuggestedReport) -> SuggestedReport:
    return replace(report, guesses={n: replace(g, sure=False) for n, g in report.guesses.items()})


def _report(
    event: AnsweredEvent, analysis: Analysis, second: SuggestedReport | None
) -> SuggestedReport:
    """Only what `second` bears out goes without a `?`."""
    values, guesses = event.values, {}
    for each in analysis.codebook.fields:
        resolved, value = event.fields[each.name], values.get(each.name)
        agreed = second is not None and is_same_value(each, value, second.values.get(each.name))
        is_sure = agreed and not (resolved.is_models_own or event.is_doubtful)
        guesses[each.name] = Guess(
            _AGREED if agreed else _ALONE,
            is_sure and analysis.may_be_sure(each, values),
            next((m.span for m in resolved.mentions if m.sentence != TITLE), None),
            _alternatives(each, values, resolved.others, second, analysis.codebook),
        )
    return SuggestedReport(values, guesses, event.evidence)


def _alternatives(
    field: Field,
    values: Values,
    readings: Sequence[Value],
    second: SuggestedReport | None,
    codebook: Codebook,
) -> tuple[Value | None, ...]:
    """The default engine's value, the quote's other readings, and then that engine's runners-up."""
    runners_up = second.guesses[field.name].alternatives if second else ()
    if field.fields:
        rows = (*(codebook.people(second.values) if second else ()),)
        rows += tuple(
            row for each in runners_up for row in codebook.people({field.name: each or ()})
        )
        listed = {row.name for row in codebook.people(values)}
        return tuple((row,) for row in rows if row.name not in listed)[:_MOST_ALTERNATIVES]
    offered = [*([second.values.get(field.name)] if second else []), *readings, *runners_up]
    distinct = {field.kind.identity(each): each for each in offered}
    others = (v for v in distinct.values() if not is_same_value(field, v, values.get(field.name)))
    return tuple(islice(others, _MOST_ALTERNATIVES))


def _digest(
    reading: ArticleReading,
    answered: Mapping[str, Sequence[AnsweredEvent]],
    seconds: Mapping[str, Suggestion],
) -> tuple[Span, ...]:
    """What the model cites and quotes, and then what the default engine would have shown."""
    items = [s for events in answered.values() for e in events for s in _digest_items(reading, e)]
    usual = next(iter(seconds.values())).digest
    if not items:
        return usual
    is_relied_on = any(each.reports for name, each in seconds.items() if name not in answered)
    items += [
        DigestItem(0.5 if is_relied_on else 0.02, {number: 1})
        for number, sentence in enumerate(reading.sentences)
        if any(span.start <= sentence.span.start < span.end for span in usual)
    ]
    return digest(reading.sentences, items)


def _digest_items(reading: ArticleReading, event: AnsweredEvent) -> Iterator[DigestItem]:
    chance = 0.1 if event.is_doubtful else 1.0
    for mention in event.mentions:
        yield DigestItem(chance, {mention.sentence: 1})
    for rank, paragraph in enumerate(event.evidence):
        numbers = [n for n, each in enumerate(reading.sentences) if each.paragraph == paragraph]
        shows = {number: 0.95 / (1 + position / 4) for position, number in enumerate(numbers)}
        yield DigestItem(1.5 * chance / 6**rank, shows)
