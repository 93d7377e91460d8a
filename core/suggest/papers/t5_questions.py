"""What T5 is asked, on which passages, and the answers that it is trained to give.

The questions are HRDsAttack's Table 9, and their prefixes its Table 10. A passage is a run of whole
sentences that fits T5's input beside a question.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from transformers import PreTrainedTokenizerBase

from nightdesk.core.codebook import Codebook, Field
from nightdesk.core.codebook.dates import MONTHS, is_possible
from nightdesk.core.places.areas import country_name
from nightdesk.core.records import CodedArticle, PartialDate, Place, Record, Span, Values
from nightdesk.core.suggest.reading.english import split_sentences

YES, NO, UNKNOWN = "Yes", "No", "unknown"
INDIVIDUAL, MULTIPLE = "Individual", "multiple"
NAME_SEPARATOR = ", "
PLACE_PARTS = ("country", "region", "city")
DATE_PARTS = ("year", "month", "day")

_PAPERS_SPELLING = {
    "other_non_state_actors": "other non-state actors",
    "insufficient_information": "insufficient info",
}

INPUT_TOKENS = 512
PASSAGE_TOKENS = INPUT_TOKENS - 40  # the rest is for the prefix, the question and the date
MOST_PASSAGES = 20
MOST_CHARACTERS = 10 * PASSAGE_TOKENS * MOST_PASSAGES


class T5Question(Record, frozen=True):
    field: str
    """A field of the codebook, or with `victim` a column of its people field."""
    part: str | None
    """The option that a yes or no is about, or the part of a place or date."""
    prefix: str
    text: str
    victim: str | None = None

    def prompt(self, passage: str, published: date | None) -> str:
        dated = f" publication time: {published or UNKNOWN}" if self.field == "date" else ""
        return f"{self.prefix}: {self.text}{dated} context: {passage}"


def spoken(option: str) -> str:
    """An option's name as the model reads and writes it."""
    return _PAPERS_SPELLING.get(option, option.replace("_", " "))


def article_questions(codebook: Codebook) -> list[T5Question]:
    """Those about the attack as a whole. A field that a team has removed is not asked about."""
    questions = [
        T5Question(
            "perpetrator_mentioned", None, "detect perpetrator", "Does it mention any perpetrator?"
        ),
        T5Question(
            "perpetrator_type",
            None,
            "extract perpetrator type",
            "What is the type of the perpetrator?",
        ),
        T5Question("victims", None, "extract victims", "Who is the victim of the violation?"),
    ]
    for option in option_names(codebook.fields, "violations"):
        text = f"Is there any {spoken(option)} violation mentioned in the text?"
        questions.append(T5Question("violations", option, "extract violation type", text))
    for field, parts in (("place", PLACE_PARTS), ("date", DATE_PARTS)):
        for part in parts:
            text = f"{'On' if part == 'day' else 'In'} which {part} did the violation happen?"
            questions.append(T5Question(field, part, f"extract violation {part}", text))
    fields = {field.name for field in codebook.fields}
    return [question for question in questions if question.field in fields]


def population_question(victim: str) -> T5Question:
    text = f"What is the population type of {victim}?"
    return T5Question("population", None, "extract victim population type", text, victim)


def victim_questions(codebook: Codebook, victim: str) -> Iterator[T5Question]:
    columns = codebook.field("victims").fields
    yield population_question(victim)
    for column, short in (("sex", "sex"), ("age_group", "age")):
        if option_names(columns, column):
            text = f"What is the {spoken(column)} of {victim}?"
            yield T5Question(column, None, f"extract victim {short}", text, victim)
    for option in option_names(columns, "types"):
        text = f"Is {victim} a {spoken(option)}?"
        yield T5Question("types", option, "extract victim type", text, victim)


def option_names(fields: Sequence[Field], name: str) -> list[str]:
    return [option.name for field in fields if field.name == name for option in field.kind.options]


def split_passages(text: str, tokenizer: PreTrainedTokenizerBase) -> list[str]:
    sentences = [text[start:end] for start, end, _ in split_sentences(text[:MOST_CHARACTERS])]
    if not sentences:
        return []
    encoded = tokenizer(
        sentences, add_special_tokens=False, truncation=True, max_length=PASSAGE_TOKENS
    )
    passages: list[list[str]] = []
    room = 0
    for sentence, tokens in zip(sentences, encoded["input_ids"], strict=True):
        if not passages or len(tokens) > room:
            passages.append([])
            room = PASSAGE_TOKENS
        passages[-1].append(sentence)
        room -= len(tokens)
    return [" ".join(passage) for passage in passages[:MOST_PASSAGES]]


def find_words(words: str, text: str) -> Span | None:
    """Where `text` first has these whole words, in any letter case and spacing."""
    pattern = r"\s+".join(map(re.escape, words.split()))
    found = re.search(rf"(?<!\w){pattern}(?!\w)", text, re.IGNORECASE) if pattern else None
    return Span(*found.span()) if found else None


def passages_naming(victim: str, passages: Sequence[str]) -> Sequence[str]:
    """A passage that lacks the victim could only be answered by guessing from the name."""
    return [passage for passage in passages if find_words(victim, passage)] or passages[:1]


class TrainingPair(Record, frozen=True):
    prompt: str
    answer: str


def training_pairs(
    coded: CodedArticle, passages: Sequence[str], codebook: Codebook
) -> Iterator[TrainingPair]:
    """As in the paper, only the primary attack is learnt."""
    reports = coded.reports[codebook.name]
    attack = reports[0].values if reports else {}

    def example(question: T5Question, passage: str, answer: str) -> TrainingPair:
        return TrainingPair(question.prompt(passage, coded.article.published), answer)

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


def _answer(question: T5Question, values: Values) -> str:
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
