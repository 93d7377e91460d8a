"""HRDsAttack (Ran et al., 2023): one T5 that answers a question for each field.

A long article is read by truncation, fusion or a hybrid of the two (the paper's sections 4.3 and
5.2). Each answer is checked against the codebook and the article, and is then written over the
default engine's guess at the main attack.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.dates import MONTHS, is_possible
from nightdesk.core.codebook.names import name_key, name_likeness
from nightdesk.core.places.areas import country_code, state_code
from nightdesk.core.places.gazetteer import gazetteer
from nightdesk.core.records import (
    Article,
    Guess,
    PartialDate,
    Person,
    Place,
    Record,
    SuggestedReport,
    Suggestion,
    Value,
)
from nightdesk.core.suggest.papers.overlay import guess, with_count
from nightdesk.core.suggest.papers.t5_network import ANSWER_TOKENS, AnswerGenerator, GeneratedAnswer
from nightdesk.core.suggest.papers.t5_questions import (
    INDIVIDUAL,
    MULTIPLE,
    NO,
    UNKNOWN,
    YES,
    T5Question,
    article_questions,
    find_words,
    option_names,
    passages_naming,
    split_passages,
    spoken,
    victim_questions,
)

Part = bool | int | str
MOST_VICTIMS = 40
_YEARS = {str(year): year for year in range(1900, 2200)}
_DAYS = {str(day): day for day in range(1, 32)}
_MONTHS = {month: number for number, month in enumerate(MONTHS, start=1)}

SAME_PERSON = 0.85
MOST_ALTERNATIVES = 3

FUSED_IN_HYBRID = ("perpetrator_mentioned", "victims", "age_group")
SHORT_ANSWER_TOKENS = 12
ARTICLES_AT_ONCE = 32

Replies = dict[T5Question, list[list[GeneratedAnswer]]]
"""For each question, the beams of each passage that it was put to."""


class CheckedAnswer(Record, frozen=True):
    """What one question came to. None is "not stated", and also an answer that failed its check."""

    value: Part | None
    confidence: float
    others: tuple[Part | None, ...] = ()


class ArticleAnswers(Record, frozen=True):
    """Everything that T5 said about one article."""

    text: str
    answers: Mapping[T5Question, CheckedAnswer]
    names: Mapping[str, float]
    """The victims, each with its confidence."""

    def parts(self, field: str, victim: str | None = None) -> dict[str | None, CheckedAnswer]:
        return {
            question.part: answer
            for question, answer in self.answers.items()
            if (question.field, question.victim) == (field, victim)
        }


@dataclass(frozen=True)
class T5Reviser:
    generator: AnswerGenerator
    variant: str

    def revise(
        self, articles: Sequence[Article], suggestions: Sequence[Suggestion], codebook: Codebook
    ) -> list[Suggestion]:
        answered = [
            each
            for start in range(0, len(articles), ARTICLES_AT_ONCE)
            for each in self._question_about(articles[start : start + ARTICLES_AT_ONCE], codebook)
        ]
        return [_filled(*pair, codebook) for pair in zip(suggestions, answered, strict=True)]

    def _question_about(
        self, articles: Sequence[Article], codebook: Codebook
    ) -> list[ArticleAnswers]:
        """Two rounds: who the victims are, and then everything else."""
        texts = [article.text or "" for article in articles]
        passages = [split_passages(text, self.generator.tokenizer) for text in texts]
        questions = article_questions(codebook)
        who = [question for question in questions if question.field == "victims"]
        first = self._put([who] * len(articles), articles, passages, ANSWER_TOKENS)
        names = [
            _victim_names([beams for question in who for beams in replies[question]], text)
            for replies, text in zip(first, texts, strict=True)
        ]
        rest = [
            [question for question in questions if question not in who]
            + [question for name in found for question in victim_questions(codebook, name)]
            for found in names
        ]
        second = self._put(rest, articles, passages, SHORT_ANSWER_TOKENS)
        return [
            ArticleAnswers(text, {q: _fused(q, replies[q], text, codebook) for q in replies}, found)
            for text, replies, found in zip(texts, second, names, strict=True)
        ]

    def _put(
        self,
        questions: Sequence[Sequence[T5Question]],
        articles: Sequence[Article],
        passages: Sequence[Sequence[str]],
        longest: int,
    ) -> list[Replies]:
        prompts = [
            {question: self._prompts(question, article, its_passages) for question in its_questions}
            for its_questions, article, its_passages in zip(
                questions, articles, passages, strict=True
            )
        ]
        flat = [prompt for each in prompts for some in each.values() for prompt in some]
        answers = self.generator.ask(flat, longest)
        return [
            {question: [answers[prompt] for prompt in some] for question, some in each.items()}
            for each in prompts
        ]

    def _prompts(
        self, question: T5Question, article: Article, passages: Sequence[str]
    ) -> list[str]:
        if question.victim:
            passages = passages_naming(question.victim, passages)
        fused = self.variant == "t5-fusion" or (
            self.variant == "t5-hybrid" and question.field in FUSED_IN_HYBRID
        )
        read = passages if fused else passages[:1]
        return [question.prompt(passage, article.published) for passage in read]


def _fused(
    question: T5Question,
    by_passage: Sequence[Sequence[GeneratedAnswer]],
    text: str,
    codebook: Codebook,
) -> CheckedAnswer:
    """The most confident answer. A passage that is silent never outvotes one that speaks."""
    found = [[_checked(question, each, text, codebook) for each in beams] for beams in by_passage]
    firsts = [beams[0] for beams in found]
    best = max(firsts, key=lambda answer: (bool(answer.value), answer.confidence))
    if not best.value:  # it takes every passage to say no
        best = CheckedAnswer(best.value, min(answer.confidence for answer in firsts))
    ranked = sorted((each for beams in found for each in beams), key=lambda each: -each.confidence)
    others = dict.fromkeys(each.value for each in ranked if each.confidence)
    return CheckedAnswer(best.value, best.confidence, tuple(v for v in others if v != best.value))


def _victim_names(by_passage: Sequence[Sequence[GeneratedAnswer]], text: str) -> dict[str, float]:
    """Every distinct name that the article really has, in its spelling, with its confidence."""
    names: dict[str, tuple[str, float]] = {}
    for best, *_ in by_passage:
        for name in best.text.split(","):
            if name.strip().casefold() != UNKNOWN and (span := find_words(name, text)):
                written = " ".join(text[span.start : span.end].split())
                if any(letter.isalpha() for letter in written):
                    names.setdefault(name_key(written), (written, best.confidence))
    words = {key: set(key.split()) for key in names}
    # A later passage says "Rao" of the Asha Rao whom an earlier one introduced.
    full = [key for key in names if not any(words[key] < other for other in words.values())]
    return dict(names[key] for key in full[:MOST_VICTIMS])


def _checked(
    question: T5Question, answer: GeneratedAnswer, text: str, codebook: Codebook
) -> CheckedAnswer:
    said = answer.text.casefold()
    if said == UNKNOWN:
        return CheckedAnswer(None, answer.confidence)
    value: Part | None
    match question.field, question.part:
        case "place", "country":
            value = country_code(answer.text)
        case "place", level:
            known = any(entry.level == level for entry in gazetteer().lookup(answer.text))
            value = answer.text if known or find_words(answer.text, text) else None
        case "date", part:
            value = {"year": _YEARS, "month": _MONTHS, "day": _DAYS}[str(part)].get(said)
        case "perpetrator_mentioned" | "violations" | "types", _:
            value = {YES.casefold(): True, NO.casefold(): False}.get(said)
        case "population", _:
            value = {INDIVIDUAL.casefold(): INDIVIDUAL, MULTIPLE: MULTIPLE}.get(said)
        case field, _:
            fields = codebook.field("victims").fields if question.victim else codebook.fields
            value = {spoken(name).casefold(): name for name in option_names(fields, field)}.get(
                said
            )
    return CheckedAnswer(value, 0.0 if value is None else answer.confidence)


def _filled(suggestion: Suggestion, answered: ArticleAnswers, codebook: Codebook) -> Suggestion:
    """With no violation there is no attack, and the form waits among the spares."""
    count = max(1, len(suggestion.reports))
    default, *others = (padded := with_count(suggestion, count, True, codebook)).reports
    values, guesses = default.values, dict(default.guesses)
    # The mention comes last, since "no perpetrator is mentioned" clears the type.
    for field in ("violations", "place", "date", "perpetrator_type", "perpetrator_mentioned"):
        if parts := answered.parts(field):
            value = _value(field, parts)
            values = codebook.with_value(values, field, value)
            guesses[field] = _guess(value, parts, answered.text)
    if any(field.name == "victims" for field in codebook.fields):
        victims, guesses["victims"] = _victims(answered, codebook.people(default.values))
        values = codebook.with_value(values, "victims", victims or None)
    primary = SuggestedReport(values, guesses, default.evidence)

    violations = answered.parts("violations")
    attacked = "violations" in values if violations else bool(suggestion.reports)
    sure = suggestion.count_sure and attacked == bool(suggestion.reports)
    return with_count(replace(padded, reports=(primary, *others)), count * attacked, sure, codebook)


def _value(field: str, parts: Mapping[str | None, CheckedAnswer]) -> Value | None:
    said: dict[Any, Any] = {part: answer.value for part, answer in parts.items()}
    if None in said:
        return parts[None].value
    if field == "place":
        return _place(**said)
    if field == "date":
        return _date(**said)
    return tuple(option for option, yes in said.items() if yes) or None


def _place(country: str | None, region: str | None, city: str | None) -> Place | None:
    if region and country == "US":
        region = state_code(region)
    place = Place(city=city, region=region, country=country)
    return gazetteer().resolve(place) if place != Place() else None


def _date(year: int | None, month: int | None, day: int | None) -> PartialDate | None:
    """The parts are asked for one by one, so they may not make a day together."""
    if not (month and is_possible(PartialDate(year, month, day))):
        day = None
    return PartialDate(year, month, day) if year or month else None


def _guess(value: Value | None, parts: Mapping[str | None, CheckedAnswer], text: str) -> Guess:
    confidence = min(answer.confidence for answer in parts.values())
    if isinstance(value, PartialDate) and value.day != parts["day"].value:
        confidence = 0.0
    span = find_words(value.city or value.region or "", text) if isinstance(value, Place) else None
    return guess(confidence, span, parts[None].others[:MOST_ALTERNATIVES] if None in parts else ())


def _victims(
    answered: ArticleAnswers, defaults: Sequence[Person]
) -> tuple[tuple[Person, ...], Guess]:
    """T5's names, and the default's groups, which the paper's question does not ask for."""
    groups = [victim for victim in defaults if "name" not in victim.values]
    unmatched = [victim for victim in defaults if "name" in victim.values]
    rows = []
    for name in answered.names:
        values: dict[str, Value] = {"name": name}
        for known in unmatched:
            if name_likeness(name, str(known.values["name"])) >= SAME_PERSON:
                unmatched.remove(known)
                values = known.values | values
                values.pop("violations", None)  # they differed from the default's attack, not T5's
                break
        for column in ("types", "sex", "age_group"):
            if parts := answered.parts(column, name):
                values.pop(column, None)
                if value := _value(column, parts):
                    values[column] = value
        if answered.parts("population", name)[None].value == MULTIPLE:
            values["keywords"] = values.pop("name")
        rows.append(Person(values))
    confidences = [
        *answered.names.values(),
        *(answer.confidence for question, answer in answered.answers.items() if question.victim),
    ]
    # A row that T5 did not vouch for, or one that it left out, is for the coder to look at.
    confidence = 0.0 if groups or unmatched else min(confidences, default=0.0)
    span = find_words(next(iter(answered.names), ""), answered.text)
    return (*rows, *groups), guess(confidence, span, [(person,) for person in unmatched])
