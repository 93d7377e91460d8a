"""People and groups across reports: giving each row a code, and ruling on who is who."""

from collections import Counter
from collections.abc import Sequence

from nightdesk.core.codebook.names import name_key, sexes_by_title
from nightdesk.core.dataset.actions import DatasetAction
from nightdesk.core.records import Person, Value, Values
from nightdesk.core.store import people


def with_codes(doing: DatasetAction, values: Values, linked: Sequence[Person] = ()) -> Values:
    """Give every row a code, and log the rulings that the rows bring with them.

    `linked` are the people of the event that a coder has linked the report to. That coder has seen
    the names, so one that both sides have once is confirmed.
    """

    def coded(value: Value) -> Value:
        rows = [row for row in value if isinstance(row, Person)] if isinstance(value, tuple) else []
        return tuple(_coded_rows(doing, rows, linked)) if rows else value

    return {name: coded(value) for name, value in values.items()}


def same_by_name(rows: Sequence[Person], linked: Sequence[Person]) -> dict[int, Person]:
    """By position, the rows with no code whose name leaves no doubt who of `linked` they are."""
    ours, theirs = (
        Counter(name_key(row.name) for row in side if row.name) for side in (rows, linked)
    )
    taken = {row.code for row in rows if row.code}
    known = {name_key(row.name): row for row in linked if row.name and taken.isdisjoint(row.codes)}
    # A longer or shorter name beside it may be the known person just as well.
    rivals = [set(key.split()) for key in ours if key not in theirs]
    for key in list(known) if rivals else ():
        words = set(key.split())
        if any(words <= rival or rival <= words for rival in rivals):
            del known[key]
    return {
        position: known[key]
        for position, row in enumerate(rows)
        if row.name and not row.code and (key := name_key(row.name)) in known
        if ours[key] == theirs[key] == 1 and known[key].code not in row.apart
        if len(sexes_by_title(row.name) | sexes_by_title(known[key].name)) < 2
    }


def rule_same(doing: DatasetAction, duplicate: str, kept: str) -> None:
    old, new = (people.surviving_code(doing.dataset.store, code) for code in (duplicate, kept))
    if old != new:
        doing.set("person", (old,), new)


def rule_apart(doing: DatasetAction, *codes: str, ruling: int = people.APART) -> None:
    store = doing.dataset.store
    one, other = sorted(people.surviving_code(store, code) for code in codes)
    if one != other:
        people.make_separable(store, one, other)
        doing.set("apart", (one, other), ruling)


def _coded_rows(doing: DatasetAction, rows: list[Person], linked: Sequence[Person]) -> list[Person]:
    store = doing.dataset.store
    confirmed = same_by_name(rows, linked) if linked else {}
    listed: dict[str, Person] = {}
    coded = []
    for position, row in enumerate(rows):
        code = confirmed[position].code if position in confirmed else row.code
        for mentioned in filter(None, (code, *row.also, *row.apart, *row.among)):
            people.admit_person(store, mentioned)
        first = listed.setdefault(people.surviving_code(store, code), row) if code else None
        is_repeated = first and row.name and (first.code, first.name) == (row.code, row.name)
        if not code or not (first is row or is_repeated):  # a report's rows are different people
            code = people.new_person(store)
        else:
            for other in row.also:
                if people.article_listing_apart(store, [other, code]) is None:
                    rule_same(doing, other, code)
        for other in row.apart:
            rule_apart(doing, code, other)
        for other in row.among:
            rule_apart(doing, code, other, ruling=people.AMONG)
        coded.append(Person(row.values, code))
    return coded
