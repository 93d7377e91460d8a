"""Turns a coded article into prompts and the answers that the model should give."""

from collections.abc import Iterator, Sequence

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.dates import MONTHS, is_possible
from nightdesk.core.places.areas import country_name
from nightdesk.core.records import CodedArticle, PartialDate, Place, Record, Values
from nightdesk.core.suggest.papers.t5.passages import find_words, passages_naming
from nightdesk.core.suggest.papers.t5.questions import (
    INDIVIDUAL,
    MULTIPLE,
    NAME_SEPARATOR,
    NO,
    UNKNOWN,
    YES,
    Question,
    article_questions,
    population_question,
    spoken,
    victim_questions,
)


class Example(Record, frozen=True):
    prompt: str
    answer: str


def examples(coded: CodedArticle, passages: Sequence[str], codebook: Codebook) -> Iterator[Example]:
    """As in the paper, only the primary attack is learnt."""
    reports = coded.reports[codebook.name]
    attack = reports[0].values if reports else {}

    def example(question: Question, passage: str, answer: str) -> Example:
        return Example(question.prompt(passage, coded.article.published), answer)

    victims = codebook.people(attack)
    names = [str(victim.values["name"]) for victim in victims if "name" in victim.values]
    for question in article_questions(codebook):
        if question.field == "victims":
            for passage in passages:
                yield example(question, passage, _names_in(passage, names))
        else:
            yield example(question, passages[0], _answer(question, attack))
    for victim in victims:
        if name := victim.values.get("name"):
            passage = passages_naming(str(name), passages)[0]
            for question in victim_questions(codebook, str(name)):
                yield example(question, passage, _answer(question, victim.values))
        elif keywords := victim.values.get("keywords"):
            group = str(keywords).split(",")[0]
            passage = passages_naming(group, passages)[0]
            yield example(population_question(group), passage, MULTIPLE)


def _names_in(passage: str, names: Sequence[str]) -> str:
    """In reading order. To ask for a name that the passage lacks would teach invention."""
    starts = {name: span.start for name in names if (span := find_words(name, passage))}
    return NAME_SEPARATOR.join(sorted(starts, key=starts.__getitem__)) or UNKNOWN


def _answer(question: Question, values: Values) -> str:
    value = values.get(question.field)
    match question.field, value:
        case "population", _:
            return INDIVIDUAL
        case "perpetrator_mentioned", _:
            return YES if value else NO
        case "violations" | "types", _:
            return YES if isinstance(value, tuple) and question.part in value else NO
        case _, Place(country=str(code)) if question.part == "country":
            return country_name(code)
        case _, PartialDate() as date if not is_possible(date):
            return UNKNOWN
        case _, PartialDate(month=int(month)) if question.part == "month":
            return MONTHS[month - 1].title()
        case _, Place() | PartialDate():
            return str(getattr(value, str(question.part)) or UNKNOWN)
        case _, str(option):
            return spoken(option)
    return UNKNOWN
