"""A person's page, and the dated updates that follow their case after an attack."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import combinations
from uuid import uuid4

from msgspec.structs import astuple

from nightdesk.core.codebook.dates import iso
from nightdesk.core.codebook.kinds.people import describe
from nightdesk.core.codebook.names import name_key
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.actions import DatasetAction, action
from nightdesk.core.dataset.case_history import (
    UPDATE_KINDS,
    Attack,
    Status,
    Step,
    attacks_by_victim,
    in_order,
    status_after,
)
from nightdesk.core.dataset.events import get_event, hidden_events, sources_of
from nightdesk.core.dataset.loose_ends import known_people
from nightdesk.core.dataset.people import rule_same
from nightdesk.core.dataset.person_rulings import rows_of
from nightdesk.core.dataset.rulings import checked_text
from nightdesk.core.errors import ConflictError, NightdeskError
from nightdesk.core.records import Article, CaseUpdate, PartialDate, Person, Record
from nightdesk.core.store import people, rulings
from nightdesk.core.store.candidates import codes_named, name_keys, numbers_with_people
from nightdesk.core.store.changesets import read_cell
from nightdesk.core.store.connection import now
from nightdesk.core.store.events import SourceReport
from nightdesk.core.text import fold

_MOST_NAMED = 20


class Case(Record, frozen=True):
    """All that the dataset holds on one person or group."""

    person: Person
    """As their latest attack has them."""
    steps: Sequence[Step]
    """Oldest first, with those that are retracted."""
    sources: dict[int, list[tuple[SourceReport, Person]]]
    """By event number, each report that lists them, beside what it says of them."""
    traits: list[str]
    """Who they are, in words, such as their role: the latest that any attack gives of each."""
    retracted_articles: set[int]

    @property
    def code(self) -> str:
        return self.person.code or ""

    @property
    def name(self) -> str:
        return self.person.name or describe(self.person)

    @property
    def other_names(self) -> list[str]:
        rows = (row for listed in self.sources.values() for _, row in listed)
        return list(dict.fromkeys(r.name for r in rows if r.name and r.name != self.person.name))

    @property
    def attacks(self) -> list[Attack]:
        return [step for step in self.steps if isinstance(step, Attack)]

    @property
    def updates(self) -> list[CaseUpdate]:
        return [step for step in self.steps if isinstance(step, CaseUpdate)]

    @property
    def status(self) -> list[Status]:
        return status_after([step for step in self.steps if not self.is_retracted(step)])

    def is_retracted(self, step: Step) -> bool:
        if isinstance(step, Attack):
            return step.event.verdict == "retracted"
        return step.article_id in self.retracted_articles


def case_of(dataset: Dataset, coder: str, code: str) -> Case:
    """By any code that they have had. It leaves out what this coder has yet to code blind."""
    store = dataset.store
    with store.read():
        hidden = hidden_events(dataset, coder)
        attacks = [each for each in _attacks_on(dataset, code) if each.event.number not in hidden]
        if not attacks:
            if person := unlisted_people(dataset).get(people.surviving_code(store, code)):
                steps = in_order((), rulings.case_updates(store, person.codes))
                return Case(person, steps, {}, [], rulings.retracted_articles(store))
            raise NightdeskError(f"No report that you can see lists {code} as a victim.")
        codes = {code for each in attacks for code in each.victim.codes}
        steps = in_order(attacks, rulings.case_updates(store, codes))
        *_, latest = attacks = [step for step in steps if isinstance(step, Attack)]
        known = {name: value for each in attacks for name, value in each.victim.values.items()}
        field = dataset.codebook(latest.event.codebook).people_field
        columns = [each for each in field.fields if not each.defaults_to] if field else []
        return Case(
            latest.victim,
            steps,
            {
                each.event.number: rows_of(sources_of(dataset, each.event), each.victim)
                for each in attacks
            },
            [c.kind.show(known[c.name]) for c in columns if c.name in known and c.name != "name"],
            rulings.retracted_articles(store),
        )


def unlisted_people(dataset: Dataset) -> dict[str, Person]:
    """By code, those who have case updates but no attack, since every report of them is gone."""
    store = dataset.store
    codes = {people.surviving_code(store, code) for code in rulings.updated_people(store)}
    return {
        code: Person({"name": name} if name else {}, code)
        for code in sorted(codes)
        if not numbers_with_people(store, [code])
        for name in [people.last_name_given(store, code)]
    }


def namesakes_of(dataset: Dataset, coder: str, person: Person) -> int:
    """How many others have this name and may yet be them. Each has a case of their own."""
    codes = codes_named(dataset.store, [name_key(person.name)]) if person.name else []
    others = {each.code: each.person for each in known_people(dataset, coder, codes).values()}
    return sum(
        set(other.codes).isdisjoint(person.codes)
        and not people.are_told_apart(dataset.store, person.codes, other.codes)
        for other in others.values()
    )


def people_named_in(dataset: Dataset, article: Article) -> list[str]:
    """The codes of known victims whose name the article has, the fullest names first.

    A long name need not be all there: "Berta Cáceres" finds Berta Isabel Cáceres Flores.
    """
    text = fold(f"{article.title} {article.text or ''}").split()
    words, near = (
        set(text),
        {frozenset(pair) for gap in (1, 2) for pair in zip(text, text[gap:], strict=False)},
    )
    found = {
        key: len(words.intersection(parts))
        for key in name_keys(dataset.store)
        if not words.isdisjoint(parts := key.split())
        and (len(parts) == 1 or any(frozenset(pair) in near for pair in combinations(parts, 2)))
    }
    best = sorted(found, key=lambda key: (found[key] < 2, found[key] < len(key.split()), key))
    return [code for key in best[:_MOST_NAMED] for code in codes_named(dataset.store, [key])]


def add_update(
    dataset: Dataset,
    coder: str,
    code: str,
    kind: str,
    date: PartialDate,
    *,
    article_id: int | None = None,
    note: str = "",
) -> CaseUpdate:
    """Add news to a case. `kind` is one of `UPDATE_KINDS`, and `article_id` its source, if any."""
    if kind not in UPDATE_KINDS:
        raise NightdeskError(
            f"There is no update {kind!r}. Choose from: {', '.join(UPDATE_KINDS)}."
        )
    if not (day := iso(date)):
        raise NightdeskError("An update needs a date with at least its year.")
    if day > str(datetime.now(UTC).date() + timedelta(1)):  # it is tomorrow somewhere
        raise NightdeskError(f"{day} is still to come. An update says what has happened.")
    note = checked_text(note)
    if not note and (article_id is None or kind == "other"):
        missing = "what the news is" if article_id else "how you know, since no article is cited"
        raise NightdeskError(f"Write in the note {missing}.")
    with action(dataset, coder, f"update the case of {code}: {UPDATE_KINDS[kind].label}") as doing:
        if not (attacks := _attacks_on(dataset, code)):
            raise ConflictError(f"Not saved: no report lists {code} as a victim.")
        if all(each.date and each.date > f"{day}~" for each in attacks):
            first = min(each.date or "" for each in attacks)
            raise NightdeskError(f"{day} is before the first attack on them, on {first}.")
        kept = attacks[0].victim.code or code
        # An update is about the victim as the coder sees them, whichever report is later removed.
        for other in {code for each in attacks for code in each.victim.codes}:
            rule_same(doing, other, kept)
        for known in rulings.case_updates(dataset.store, [kept]):
            if (known.kind, known.date, known.article_id, known.note) == (
                kind,
                day,
                article_id,
                note,
            ):
                raise ConflictError(f"{known.coder} has added that update already.")
        update = CaseUpdate(str(uuid4()), kept, article_id, kind, day, note, coder, now())
        set_update(doing, update)
    return update


def remove_update(dataset: Dataset, coder: str, update: CaseUpdate) -> None:
    """Take an update out of its case."""
    label = UPDATE_KINDS[update.kind].label
    with action(dataset, coder, f"remove from the case of {update.code}: {label}") as removing:
        if read_cell(dataset.store, "case_update", (update.id,)) is None:
            raise ConflictError("That update has been removed already.")
        removing.set("case_update", (update.id,), None)


def set_update(doing: DatasetAction, update: CaseUpdate) -> None:
    doing.set("case_update", (update.id,), list(astuple(update)[1:]))


def _attacks_on(dataset: Dataset, code: str) -> list[Attack]:
    """Retracted ones too."""
    code = people.surviving_code(dataset.store, code)
    events = (get_event(dataset, each) for each in numbers_with_people(dataset.store, [code]))
    everybody = attacks_by_victim(dataset, events).values()
    return [attack for own in everybody for attack in own if code in attack.victim.codes]
