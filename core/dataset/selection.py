"""Finds the events that a query asks for. Search, statistics, counts and exports all come here."""

import dataclasses
import operator
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import filterfalse
from typing import Any

from msgspec.structs import replace

from nightdesk.core.codebook import Label
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.facets import Facet, Facets
from nightdesk.core.dataset.query import Query, QueryFilter, read_query
from nightdesk.core.dataset.vocabulary import Vocabulary, labels_like, place_in_words
from nightdesk.core.errors import NightdeskError
from nightdesk.core.places.areas import country_code, place_key, state_code
from nightdesk.core.places.gazetteer import gazetteer
from nightdesk.core.places.locations import distance_km, format_location
from nightdesk.core.places.search import search_places
from nightdesk.core.records import Person, Record
from nightdesk.core.store import search
from nightdesk.core.store.search import AnyOf, Condition

NEAR_KM = 25
"""The radius of `near:` where none is given."""
_KM_IN_A_MILE, _KM_IN_A_DEGREE = 1.609344, 111
_RADIUS = re.compile(r"(.+?),? (\d{1,5}(?:\.\d+)?) ?(km|mi|miles?)?", re.IGNORECASE)
_NUMBER = re.compile(r"(-?\d[\d,]{0,14}(?:\.\d+)?)([km]?)", re.IGNORECASE)
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# "Teachers in Columbus" names no event's place or tag with "in".
LINKING_WORDS = {"in", "at", "by", "on", "of", "the", "and", "a", "about"}
_NAMES_SHOWN = 3

PersonTest = Callable[[str, Person], bool]
"""It is given the name of a codebook, and one of an event's people."""


class Phrase(Record, frozen=True):
    """How one part of a query was read."""

    text: str
    is_private: bool = False
    """It may name a victim."""
    pinpoints: bool = False
    """It gives a day or a town."""


@dataclass(frozen=True)
class _Clause:
    """What one filter asks of an event or, with `of_person`, of one of its people."""

    phrase: Phrase
    condition: Condition | None = None
    of_person: PersonTest | None = None


@dataclass
class Selected:
    """The events that a query finds. Use it inside the `store.read()` in which it was made."""

    dataset: Dataset
    query: Query
    where: Condition = search.COUNTED
    filters: Condition | None = None
    """The same without the plain words; None if there are only words and dates."""
    phrases: list[Phrase] = field(default_factory=list)
    slips: list[str] = field(default_factory=list)
    """Why a filter can find nothing, such as a tag that does not exist."""
    unmatched: list[str] = field(default_factory=list)
    """The plain words that no event has."""
    of_people: list[PersonTest] = field(default_factory=list)
    """What the query asks of a victim, as `sex:woman` does. Only those who pass are counted."""
    in_order: list[int] | None = None

    def __str__(self) -> str:
        """How it was read, so that a march taken for the month is noticed."""
        return " · ".join(phrase.text for phrase in self.phrases)

    @cached_property
    def numbers(self) -> list[int]:
        """In the order that was asked for, or else latest first."""
        if self.in_order is not None:
            return self.in_order
        return search.matching_events(self.dataset.store, self.where, latest_first=True)

    @cached_property
    def by_codebook(self) -> dict[str, list[int]]:
        """Without the codebooks that have none of the events."""
        found = search.events_by_codebook(self.dataset.store, self.where)
        return {name: found[name] for name in self.dataset.all_codebooks if name in found}

    def takes(self, codebook: str, row: Person) -> bool:
        """Whether one of an event's people is such as the query asks for."""
        return all(test(codebook, row) for test in self.of_people)

    def checked(self, *, words_too: bool = True) -> "Selected":
        """For a result that somebody will rely on: a slip is an error, and not an empty table."""
        if self.slips:
            raise NightdeskError(self.slips[0])
        if words_too and self.unmatched:
            raise NightdeskError(f"No event has the word “{self.unmatched[0]}”.")
        return self


class Selector:
    """It remembers the dataset's places and tags. Make a new one to take in what has changed."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset, self._store = dataset, dataset.store
        self.facets = Facets(dataset)
        self.vocabulary = Vocabulary(dataset)

    def read(self, typed: str) -> Query:
        return read_query(typed, self.facets.names)

    def select(
        self, query: Query | str, hidden: Collection[int] = (), *, with_retracted: bool = False
    ) -> Selected:
        """`with_retracted` lets `is:retracted` find events that are otherwise counted nowhere."""
        query = self.read(query) if isinstance(query, str) else query
        found = Selected(self._dataset, query)
        filters = [self._spelled_out(each, found) for each in query.filters]
        asked = [(each.scope, each.text) for each in filters if each.sign != "-"]
        if ("verdict", "retracted") in asked:
            if with_retracted:
                found.where = search.any_of([search.COUNTED, search.RETRACTED])
            else:
                found.slips.append("A retracted event is counted nowhere. Only search lists it.")
        if hidden:
            self._narrow(found, search.negated(search.numbered(hidden)))
        words = self._words(query.words, found)
        if query.since or query.until:
            dates = _dates(query.since, query.until)
            found.phrases.append(dates.phrase)
            self._narrow(found, dates.condition)
        unwanted = [each for each in filters if each.scope == "word"]
        self._apply([each for each in filters if each.scope != "word"], found)
        found.filters = found.where if len(filters) > len(unwanted) else None
        self._apply(unwanted, found)
        for meanings in words:
            self._narrow(found, search.having(meanings))
            found.of_people += self._implied_of_people(meanings)
        return self._in_order(found) if query.sort or query.limit else found

    def _narrow(self, found: Selected, condition: Condition | None) -> None:
        found.where = search.all_of([found.where, condition] if condition else [found.where])

    def _spelled_out(self, given: QueryFilter, found: Selected) -> QueryFilter:
        """`is:held` as `status:held`, so that `is:held is:protest` asks for both."""
        if given.scope not in ("is", "verdict", "codebook"):
            return given
        if state := self.vocabulary.state(given.text):
            return replace(given, scope=state[0], text=state[1])
        choices = ", ".join(self.vocabulary.states())
        found.slips.append(f"Nothing is “{given.text}”. Choose from: {choices}.")
        return replace(given, scope="status")

    def _words(self, words: Sequence[str], found: Selected) -> list[AnyOf]:
        telling = [word for word in words if word.lower() not in LINKING_WORDS] or words
        meanings = list(map(self.vocabulary.anywhere, telling))
        found.unmatched = [word for word, meant in zip(telling, meanings, strict=True) if not meant]
        found.phrases += map(_word, telling, meanings)
        return meanings

    def _apply(self, filters: Iterable[QueryFilter], found: Selected) -> None:
        """All that is asked of a victim is asked of the same one."""
        of_one_person: list[PersonTest] = []
        for group in self._alternatives(filters):
            clauses = [self._clause(each, found) for each in group]
            sign = group[0].sign
            found.phrases.append(_either([each.phrase for each in clauses], sign))
            tests = [each.of_person for each in clauses if each.of_person]
            conditions = [each.condition for each in clauses if each.condition]
            if len(tests) == len(clauses) and not sign:
                (found.of_people if conditions else of_one_person).append(_any_test(tests))
            elif tests and not conditions:
                conditions = [self._with_person(tests, found)]
            if conditions:
                either = search.any_of(conditions)
                self._narrow(found, search.negated(either) if sign == "-" else either)
        if of_one_person:
            self._narrow(found, self._with_person(of_one_person, found))
            found.of_people += of_one_person

    def _alternatives(self, filters: Iterable[QueryFilter]) -> list[list[QueryFilter]]:
        """A repeated filter means either value. Comparisons, and those with a sign, all hold."""
        groups: dict[object, list[QueryFilter]] = {}
        for at, each in enumerate(filters):
            is_alone = each.sign or each.operator in _COMPARISONS or each.scope == "has"
            is_field = each.scope in self.facets.names
            facets = self.facets.named(each.scope).values() if is_field else ()
            same = tuple(map(id, facets)) or each.scope
            groups.setdefault(at if is_alone else same, []).append(each)
        return list(groups.values())

    def _clause(self, given: QueryFilter, found: Selected) -> _Clause:
        scope, text, vocabulary = given.scope, given.text, self.vocabulary
        is_whole, slips = given.operator == "=", found.slips
        if given.operator in _COMPARISONS and scope in self.facets.names:
            return self._field(given, found)
        if given.operator in _COMPARISONS:
            raise NightdeskError(f"{scope} is not a number. Write {scope}:{text}.")
        match scope:
            case "word":
                meanings = vocabulary.anywhere(text)
                return _Clause(_word(text, meanings), search.having(meanings))
            case "date":
                return _dates(*(end or None for end in text.split("..")))
            case "place":
                parts = vocabulary.place(text, slips, whole=is_whole)
                is_town = any(facet in ("city", "venue") for part in parts for facet, _ in part)
                is_town |= not (all(parts) or state_code(text) or country_code(text))
                phrase = Phrase(f"in {place_in_words(parts) or text}", pinpoints=is_town)
                return _Clause(phrase, search.all_of(list(map(search.having, parts))))
            case "near":
                return self._near(text, slips)
            case "tag":
                meanings = vocabulary.tag(text, slips, whole=is_whole)
                phrase = Phrase(f"tag {_listed([term for _, term in meanings], text)}")
                of_person = next(self._implied_of_people(meanings), None)
                return _Clause(phrase, search.having(meanings), of_person)
            case "coder":
                meanings = vocabulary.coder(text, slips, whole=is_whole)
                phrase = Phrase(f"coded by {_listed([name for _, name in meanings], text)}")
                return _Clause(phrase, search.having(meanings))
            case "victim":
                codes = set(vocabulary.victims(text))
                phrase = Phrase(f"victim {text}", is_private=True)
                return _Clause(phrase, of_person=lambda _, row: not codes.isdisjoint(row.codes))
            case "status" | "codebook" | "verdict":
                return _Clause(Phrase(text), search.having([(scope, text)]))
            case "has":
                return self._with_label(text, Phrase(f"has {text}"), lambda _: bool, found)
        return self._field(given, found)

    def _near(self, text: str, slips: list[str]) -> _Clause:
        given = _RADIUS.fullmatch(text)
        name, figure, unit = given.groups("km") if given else (text, str(NEAR_KM), "km")
        km = float(figure) * (1 if unit.lower() == "km" else _KM_IN_A_MILE)
        town = next(iter(search_places(name)), None)
        if town is None or town.latitude is None or not town.city or town.venue:
            slips.append(f"There is no town “{name}”. Write it like near:columbus oh within:50km.")
            return _Clause(Phrase(f"near {name}", is_private=True), search.numbered(()))
        if not gazetteer().lookup(name.partition(",")[0]) and (
            place_key(town.city) not in place_key(name)
        ):
            slips.append(f"There is no town “{name}”. Is it {format_location(town)}?")
        band = km / _KM_IN_A_DEGREE
        points = search.points_between(self._store, town.latitude - band, town.latitude + band)
        near = (there for point, there in points if (distance_km(town, point) or 0) <= km)
        phrase = Phrase(f"within {figure} {unit} of {format_location(town)}", pinpoints=True)
        return _Clause(phrase, search.numbered([number for there in near for number in there]))

    def _field(self, given: QueryFilter, found: Selected) -> _Clause:
        facet = next(iter(self.facets.named(given.scope).values()))
        sign = " " if given.operator == ":" else f" {given.operator} "
        text = given.text if given.scope == "case" else f"{given.scope}{sign}{given.text}"
        phrase = Phrase(text, facet.is_private, facet.part.pinpoints)
        if given.text.lower() == "unknown" and given.operator not in _COMPARISONS:
            return self._with_label(given.scope, phrase, lambda _: operator.not_, found)
        return self._with_label(given.scope, phrase, lambda f: _test(f, given, found.slips), found)

    def _with_label(
        self,
        name: str,
        phrase: Phrase,
        test_for: Callable[[Facet], Callable[[list[Label]], bool]],
        found: Selected,
    ) -> _Clause:
        """Each test is given the labels that an event or a person has."""
        facets = self.facets.named(name)
        tests = {book: test_for(facet) for book, facet in facets.items()}
        if all(facet.of_people for facet in facets.values()):

            def passes(book: str, row: Person) -> bool:
                labels = facets[book].labels_in(row.values) if book in facets else None
                return labels is not None and bool(row.code or labels) and tests[book](labels)

            return _Clause(phrase, of_person=passes)
        passed: set[int] = set()
        for book, numbers in search.events_by_codebook(self._store, found.where).items():
            if book in facets:
                labelled, test = self.facets.labelled(facets[book], numbers), tests[book]
                passed |= labelled.passing(test)
                passed |= set(numbers).difference(labelled.numbers) if test([]) else set()
        return _Clause(phrase, search.numbered(passed))

    def _with_person(self, tests: Sequence[PersonTest], found: Selected) -> Condition:
        books = {name: b for name, b in self._dataset.all_codebooks.items() if b.people_field}
        where = search.all_of([search.having([("codebook", name) for name in books]), found.where])
        return search.numbered(
            [
                number
                for name, numbers in search.events_by_codebook(self._store, where).items()
                for number, rows in self.facets.people(books[name], numbers).items()
                if any(all(test(name, row) for test in tests) for row in rows)
            ]
        )

    def _implied_of_people(self, meanings: AnyOf) -> Iterator[PersonTest]:
        """`journalists killed` finds whole attacks, but counts only such victims in them."""
        columns = {
            name: [
                (column, terms)
                for column in people.fields
                if (
                    terms := {
                        term
                        for facet, term in meanings
                        if facet == f"field.{column.defaults_to or people.name}"
                    }.intersection(option.name for option in column.kind.options)
                )
            ]
            for name, book in self._dataset.all_codebooks.items()
            if (people := book.people_field)
        }
        if any(columns.values()):
            yield (
                lambda book, row: (
                    not columns.get(book)
                    or any(
                        not terms.isdisjoint(column.kind.terms(row.values.get(column.name, ())))
                        for column, terms in columns[book]
                    )
                )
            )

    def _in_order(self, found: Selected) -> Selected:
        """Ties stay latest first, and events without the value come last."""
        query, numbers, where = found.query, found.numbers, found.where
        if query.sort:
            facets, keys = self.facets.named(query.sort), dict[int, Any]()
            for book in facets.keys() & found.by_codebook.keys():
                labelled = self.facets.labelled(facets[book], found.by_codebook[book])
                keys |= dict(zip(*labelled, strict=True))
            if len({isinstance(key, str) for key in keys.values()}) > 1:
                raise NightdeskError(f"Codebooks differ on what {query.sort} is. Choose one.")
            known, rest = (
                filter(keys.__contains__, numbers),
                filterfalse(keys.__contains__, numbers),
            )
            numbers = [*sorted(known, key=keys.__getitem__, reverse=not query.ascending), *rest]
            is_time = any(facet.part.is_time for facet in facets.values())
            ways = ("latest", "earliest") if is_time else ("highest", "lowest")
            found.phrases.append(Phrase(f"{ways[query.ascending]} {query.sort} first"))
        if query.limit:
            numbers = numbers[: query.limit]
            where = search.numbered(numbers)
            found.phrases.append(Phrase(f"the first {query.limit:,}"))
        return dataclasses.replace(found, where=where, in_order=numbers)


def _word(text: str, meanings: AnyOf) -> Phrase:
    facets = {facet for facet, _ in meanings}
    return Phrase(f"“{text}”", not facets or "person" in facets, bool(facets & {"city", "venue"}))


def _dates(since: str | None, until: str | None) -> _Clause:
    ends = {"from": since, "until": until}
    text = " ".join(f"{side} {day}" for side, day in ends.items() if day)
    is_day = any(len(day or "") > len("2026-03") for day in ends.values())
    phrase = Phrase(f"dated {since}" if since == until else text, pinpoints=is_day)
    return _Clause(phrase, search.dated(since, until))


def _either(phrases: Sequence[Phrase], sign: str) -> Phrase:
    text = " or ".join(each.text for each in phrases)
    return Phrase(
        re.sub("^not has", "has no", f"not {text}") if sign == "-" else text,
        any(each.is_private for each in phrases),
        any(each.pinpoints for each in phrases),
    )


def _listed(names: Sequence[str], typed: str) -> str:
    """Part of a name may stand for several, and whoever counts them has to see that."""
    names = sorted(set(names))
    if 0 < len(names) <= _NAMES_SHOWN:
        return " or ".join(names)
    return f"“{typed}” ({len(names)} match)"


def _any_test(tests: Sequence[PersonTest]) -> PersonTest:
    return lambda book, row: any(test(book, row) for test in tests)


def _test(facet: Facet, given: QueryFilter, slips: list[str]) -> Callable[[list[Label]], bool]:
    """Whether any label is the one that was typed, or compares with it as was asked."""
    part, text, compare = facet.part, given.text, _COMPARISONS.get(given.operator)
    if part.is_number:
        low, dots, high = text.partition("..")
        if dots and not compare:
            least, most = _number(low or "-1m", given), _number(high or "999,999m", given)
            return lambda labels: any(least <= float(label) <= most for label in labels)
        number, holds = _number(text, given), compare or operator.eq
        return lambda labels: any(holds(label, number) for label in labels)
    if part.is_time:
        holds = compare or operator.eq
        return lambda labels: any(holds(str(label)[: len(text)], text.upper()) for label in labels)
    if compare:
        raise NightdeskError(f"{given.scope} is not a number. Write {given.scope}:{text}.")
    is_like = labels_like(facet, text, slips, whole=given.operator == "=")
    return lambda labels: any(map(is_like, labels))


def _number(text: str, given: QueryFilter) -> float:
    if not (found := _NUMBER.fullmatch(text)):
        name = given.scope
        raise NightdeskError(f"Give {name} a number, such as {name}>1000 or {name}:10..99.")
    return float(found[1].replace(",", "")) * {"": 1, "k": 1e3, "m": 1e6}[found[2].lower()]
