"""The check before a release is fixed: what a reader would find, and the team would regret."""

from enum import Enum

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.cases import unlisted_people
from nightdesk.core.dataset.loose_ends import (
    codes_by_name,
    duplicate_events,
    duplicate_people,
    follow_ups,
)
from nightdesk.core.pipeline.export.selection import selection_for
from nightdesk.core.places.gazetteer import gazetteer
from nightdesk.core.records import Record
from nightdesk.core.store import exports
from nightdesk.core.store.reviews import open_questions
from nightdesk.core.text import counted

_CASES_IN_A_LINE = 3


class Flaw(Enum):
    """Each is worded for one case and for several, and then says what to do."""

    SAME_EVENT = (
        "pair of events may be one",
        "pairs of events may each be one",
        "Merge them or keep them apart, in “Duplicate events”.",
    )
    SAME_PERSON = (
        "pair of victims may be one person",
        "pairs of victims may each be one person",
        "Merge them or keep them apart, in “Duplicate people”.",
    )
    UNKNOWN_TOWN = (
        "event has a town that the gazetteer lacks",
        "events have a town that the gazetteer lacks",
        "Check the spelling, or no map will show it.",
    )
    OVERDUE_PLAN = (
        "plan is past its day",
        "plans are past their day",
        "Look for the outcome, in “Follow up”.",
    )
    OPEN_QUESTION = ("question is open", "questions are open", "Settle each in “Questions”.")
    UNLISTED_PERSON = (
        "person has case updates but no attack",
        "people have case updates but no attack",
        "Merge them with a victim, or remove the updates, on their page.",
    )
    UNSET_CITATION = (
        "part of the citation is not set",
        "parts of the citation are not set",
        "Add what is missing to nightdesk.toml.",
    )

    def __init__(self, one: str, several: str, cure: str) -> None:
        self.one, self.several, self.cure = one, several, cure


class Concern(Record, frozen=True):
    flaw: Flaw
    cases: tuple[str, ...]
    """Events and articles by number, and people by code: never by name."""

    @property
    def summary(self) -> str:
        return counted(len(self.cases), self.flaw.one, self.flaw.several)

    def __str__(self) -> str:
        shown = "; ".join(self.cases[:_CASES_IN_A_LINE])
        more = "; …" if len(self.cases) > _CASES_IN_A_LINE else ""
        return f"{self.summary} ({shown}{more}). {self.flaw.cure}"


def concerns(dataset: Dataset, coder: str, query: str = "") -> list[Concern]:
    """What to look into before the events that `query` finds are released."""
    store, settings = dataset.store, dataset.settings
    citation = {
        "release_authors": settings.release_authors,
        "release_licence": settings.release_licence,
    }
    with store.read():
        selection = selection_for(dataset, query)
        chosen = {
            number
            for name in dataset.all_codebooks
            for number in exports.event_numbers(store, name, selection).values()
        }
        by_name = codes_by_name(dataset)
        found = {
            Flaw.SAME_EVENT: [
                f"{pair.older} and {pair.newer}"
                for pair in duplicate_events(dataset, coder, by_name)
                if pair.older in chosen or pair.newer in chosen
            ],
            Flaw.SAME_PERSON: [
                f"{pair.older.code} and {pair.newer.code}"
                for pair in duplicate_people(dataset, coder, by_name)
                if any(event.number in chosen for event in pair.older.events + pair.newer.events)
            ],
            Flaw.UNKNOWN_TOWN: [
                str(number)
                for number, place in exports.unlocated_towns(store)
                if number in chosen and not gazetteer().town(place)
            ],
            Flaw.OVERDUE_PLAN: [
                str(plan.number) for plan in follow_ups(dataset, coder) if plan.number in chosen
            ],
            Flaw.OPEN_QUESTION: [f"#{question.article_id}" for question in open_questions(store)],
            Flaw.UNLISTED_PERSON: list(unlisted_people(dataset)),
            Flaw.UNSET_CITATION: [name for name, value in citation.items() if not value],
        }
    return [Concern(flaw, tuple(cases)) for flaw, cases in found.items() if cases]
