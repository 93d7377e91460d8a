"""The paper's questions (its Table 9) and task prefixes (Table 10)."""

from collections.abc import Iterator, Sequence
from datetime import date

from nightdesk.core.codebook import Codebook, Field
from nightdesk.core.records import Record

YES, NO, UNKNOWN = "Yes", "No", "unknown"
INDIVIDUAL, MULTIPLE = "Individual", "multiple"
NAME_SEPARATOR = ", "
PLACE_PARTS = ("country", "region", "city")
DATE_PARTS = ("year", "month", "day")

_PAPERS_SPELLING = {
    "other_non_state_actors": "other non-state actors",
    "insufficient_information": "insufficient info",
}


class Question(Record, frozen=True):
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


def article_questions(codebook: Codebook) -> list[Question]:
    """Those about the attack as a whole. A field that a team has removed is not asked about."""
    questions = [
        Question(
            "perpetrator_mentioned", None, "detect perpetrator", "Does it mention any perpetrator?"
        ),
        Question(
            "perpetrator_type",
            None,
            "extract perpetrator type",
            "What is the type of the perpetrator?",
        ),
        Question("victims", None, "extract victims", "Who is the victim of the violation?"),
    ]
    for option in option_names(codebook.fields, "violations"):
        text = f"Is there any {spoken(option)} violation mentioned in the text?"
        questions.append(Question("violations", option, "extract violation type", text))
    for field, parts in (("place", PLACE_PARTS), ("date", DATE_PARTS)):
        for part in parts:
            text = f"{'On' if part == 'day' else 'In'} which {part} did the violation happen?"
            questions.append(Question(field, part, f"extract violation {part}", text))
    fields = {field.name for field in codebook.fields}
    return [question for question in questions if question.field in fields]


def population_question(victim: str) -> Question:
    text = f"What is the population type of {victim}?"
    return Question("population", None, "extract victim population type", text, victim)


def victim_questions(codebook: Codebook, victim: str) -> Iterator[Question]:
    columns = codebook.field("victims").fields
    yield population_question(victim)
    for column, short in (("sex", "sex"), ("age_group", "age")):
        if option_names(columns, column):
            text = f"What is the {spoken(column)} of {victim}?"
            yield Question(column, None, f"extract victim {short}", text, victim)
    for option in option_names(columns, "types"):
        text = f"Is {victim} a {spoken(option)}?"
        yield Question("types", option, "extract victim type", text, victim)


def option_names(fields: Sequence[Field], name: str) -> list[str]:
    return [option.name for field in fields if field.name == name for option in field.kind.options]
