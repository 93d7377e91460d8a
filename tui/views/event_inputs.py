"""The inputs of the event screen: a new value, and what to merge with."""

from collections.abc import Callable
from functools import partial

from nightdesk.core.codebook import Context, Field
from nightdesk.core.codebook.dates import as_date
from nightdesk.core.codebook.kinds.people import describe
from nightdesk.core.codebook.names import fold
from nightdesk.core.dataset import Dataset, corrections
from nightdesk.core.dataset.accounts import Account
from nightdesk.core.dataset.blind import hidden_events
from nightdesk.core.dataset.duplicates import known_people, lookalikes_in
from nightdesk.core.dataset.event_values import date_in, place_in
from nightdesk.core.dataset.events import get_event
from nightdesk.core.dataset.matching import find_matches
from nightdesk.core.dataset.person_rulings import rows_of, split_person
from nightdesk.core.dataset.search import Search
from nightdesk.core.dataset.spellings import Spellings
from nightdesk.core.desk.inputs import readings
from nightdesk.core.desk.known import recent_values, tag_context
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Person, Value
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.events import Source
from nightdesk.tui.guard import Weight
from nightdesk.tui.panes.events import event_heading, event_text
from nightdesk.tui.prompt import Pick, Prompt

MOST_PICKS = 20


def value_prompt(
    dataset: Dataset, account: Account, field: Field, take: Callable[[Value | None], None]
) -> Prompt:
    is_tags = field.kind.name == "tags"
    context = tag_context(dataset, account.codebook) if is_tags else _context(dataset, account)
    recent = recent_values(dataset, account.codebook, field) if is_tags else ()
    current = account.event.values.get(field.name)

    def picks(text: str) -> list[Pick]:
        found = readings(field, current, text, context, recent)
        return [Pick(each.label, partial(take, each.value)) for each in found]

    return Prompt(field.label, picks, hint=f"Type {field.kind.hint}.", weight=Weight.DECIDING)


def merge_prompt(
    dataset: Dataset, coder: str, account: Account, done: Callable[[str], None]
) -> Prompt:
    """Lists the events that are alike, or what a search finds. The older number is kept."""
    event, search, hidden = account.event, Search(dataset, coder), hidden_events(dataset, coder)
    alike = [each.event.number for each in find_matches(dataset, account.codebook, event.values)]

    def merge(other: int) -> None:
        kept, duplicate = sorted((event.number, other))
        corrections.merge_events(dataset, coder, duplicate, kept)
        done(f"Merged event {duplicate} into {kept}.")

    def picks(text: str) -> list[Pick]:
        try:
            numbers = search.find(text, most_articles=0).events if text.strip() else alike
        except NightdeskError:  # a date that is half typed
            return []
        others = (get_event(dataset, each) for each in numbers[:MOST_PICKS] if each not in hidden)
        return [
            Pick(f"{event_heading(each)}  {event_text(dataset, each)}", partial(merge, each.number))
            for each in others
            if each.codebook == event.codebook and each.number != event.number
        ]

    hint = "Type an event's number, or words to search for."
    return Prompt("merge with", picks, hint=hint, weight=Weight.DECIDING)


def person_prompt(
    dataset: Dataset, coder: str, account: Account, person: Person, done: Callable[[str], None]
) -> Prompt:
    """Lists the event's lookalikes and people of that name, or those of a typed name."""
    code, spellings = person.code or "", Spellings(dataset.store)
    pairs = [(pair.older, pair.newer) for pair in lookalikes_in(dataset, account.event)]
    alike = [b.code if a.code == code else a.code for a, b in pairs if code in (a.code, b.code)]

    def merge(kept: str) -> None:
        corrections.merge_people(dataset, coder, code, kept)
        done("They now count once.")

    def picks(text: str) -> list[Pick]:
        name = text.strip() or person.name
        codes = [*([] if text.strip() else alike), *(spellings.codes_for(name) if name else [])]
        codes = [each for each in codes if each not in person.codes][:MOST_PICKS]
        known = known_people(dataset, coder, codes)
        found = {known[each].code: known[each] for each in codes if each in known}
        return [
            Pick(f"{each.name}  in {event_text(dataset, each.events[0])}", partial(merge, kept))
            for kept, each in found.items()
        ]

    hint = "Type part of a name."
    return Prompt(f"{describe(person)} is", picks, hint=hint, weight=Weight.DECIDING)


def split_prompt(
    dataset: Dataset, coder: str, account: Account, person: Person, done: Callable[[str], None]
) -> Prompt:
    """Lists what each report says of the person, for the coder to pick the one that is not them."""
    rows = rows_of(account.sources, person)

    def split(source: Source, row: Person) -> None:
        split_person(dataset, coder, account.event.number, source.report_id, row.code or "")
        done(f"The row in #{source.article_id} now counts as somebody else.")

    def picks(text: str) -> list[Pick]:
        return [
            Pick(label, partial(split, source, row))
            for source, row in reversed(rows)
            if fold(text) in fold(label := f"{describe(row)}  in #{source.article_id}")
        ]

    hint = "Type part of a name, or an article's number."
    return Prompt("somebody else is", picks, hint=hint, weight=Weight.DECIDING)


def _context(dataset: Dataset, account: Account) -> Context:
    """Dates count from the first article's publication or, without one, from the event's day."""
    codebook, values = account.codebook, account.event.values
    article, date = (
        get_article(dataset.store, account.sources[0].article_id),
        date_in(codebook, values),
    )
    return Context(
        today=article.published or (as_date(date) if date else None) or article.crawled,
        planned=codebook.status(values) != "held",
        near=place_in(codebook, values),
    )
