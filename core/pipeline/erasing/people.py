"""Who is meant by a name, and every way in which theirs may be written."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations
from unicodedata import normalize

from nightdesk.core.codebook.names import name_key, words_fit
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.event_values import date_in, people_in, place_in
from nightdesk.core.dataset.events import get_event
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Event, Record
from nightdesk.core.store.candidates import numbers_with_people
from nightdesk.core.store.erased_names import PARTICLES, Name, words_of
from nightdesk.core.store.erasing import named_people
from nightdesk.core.store.people import are_told_apart, given_codes, is_own_code, surviving_code
from nightdesk.core.text import UNSPACED, counted

_RARE_BELOW = 3.5
"""On Zipf's scale for English: a word of which a million hold fewer than three."""
_SHORTEST_RUN = 8
_SHORTEST_INSIDE = 5
"""A shorter part of a name is inside too many other words."""
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})
_SMALL_WORD = re.compile(r"\b[a-z]{2,3}\b")
"""Such as the `on` of Bito-on, which stands for nobody by itself."""
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")


class NamedPerson(Record, frozen=True):
    """A coded person who has the name."""

    code: str
    codes: frozenset[str]
    """With those that were merged into it, or are taken for it."""
    names: tuple[str, ...]
    events: tuple[Event, ...]
    """Retracted ones too, which tell them from a namesake as well as any."""
    countries: frozenset[str]
    sexes: frozenset[str]
    whereabouts: str
    """Their events, for telling them from a namesake."""

    def __str__(self) -> str:
        return f"{self.code}  {' / '.join(self.names)}  {self.whereabouts}"


class WhichPersonError(NightdeskError):
    """Several people have the name, and something says that they are not one."""

    def __init__(self, named: Sequence[NamedPerson]) -> None:
        listed = "".join(f"\n  {each}" for each in named)
        super().__init__(
            f"That name fits {counted(len(named), 'person', 'people')} who may not be the one "
            f"you mean, so nothing was erased. Give --person CODE for each to erase:{listed}"
        )


def find_people(dataset: Dataset, name: str) -> list[NamedPerson]:
    """Those with this code or name, or a fuller or shorter one. Some may have no event any more."""
    names: defaultdict[str, dict[str, bool]] = defaultdict(dict)
    for code, spelling, stands in named_people(dataset.store):
        names[code][spelling] = stands
    families = defaultdict(set)
    for code in names:
        families[surviving_code(dataset.store, code)].add(code)

    def having(wanted: Collection[str]) -> list[NamedPerson]:
        found: dict[str, NamedPerson] = {}
        for root, family in families.items():
            spellings = _spellings(names[code] for code in family)
            if name in family or any(_fits(a, b) for a in wanted for b in spellings):
                person = _named_person(dataset, root, families, names)
                found.setdefault(min(person.codes), person)
        return sorted(found.values(), key=lambda each: [event.number for event in each.events])

    # Somebody may be coded again under another of their spellings.
    return having({name, *(n for each in having([name]) for n in each.names if " " in n)})


def _fits(wanted: str, name: str) -> bool:
    ours, theirs = set(name_key(wanted).split()), set(name_key(name).split())
    is_respaced = "".join(words_of(wanted)) == "".join(words_of(name))
    return is_respaced or ours <= theirs or (len(theirs) > 1 and theirs <= ours)


def _spellings(by_code: Iterable[dict[str, bool]]) -> list[str]:
    """Without a wrong name that a coder has corrected since, which is somebody else's."""
    pairs = [pair for each in by_code for pair in each.items()]
    standing = [name for name, stands in pairs if stands]
    return sorted(
        {name for name, _ in pairs if not standing or any(words_fit(name, s) for s in standing)}
    )


def _named_person(
    dataset: Dataset, root: str, families: dict[str, set[str]], names: dict[str, dict[str, bool]]
) -> NamedPerson:
    codes, known = {root}, set[str]()
    while codes != known:
        known = set(codes)
        events = [get_event(dataset, each) for each in numbers_with_people(dataset.store, codes)]
        rows = [r for e in events for r in people_in(e.values) if not codes.isdisjoint(r.codes)]
        codes.update(code for row in rows for code in row.codes)
    codes.update(code for each in known for code in families.get(each, ()))
    countries, lines = set(), []
    for event in events:
        codebook = dataset.codebook(event.codebook)
        place, day = place_in(codebook, event.values), date_in(codebook, event.values)
        countries.add(place.country if place else None)
        told = (day and day.year, place and (place.city or place.region), place and place.country)
        known_of = ", ".join(str(each) for each in told if each)
        lines.append(f"event {event.number}" + (f" ({known_of})" if known_of else ""))
    return NamedPerson(
        code=next((row.code for row in rows if row.code), root),
        codes=frozenset(codes),
        names=tuple(_spellings(names.get(code, {}) for code in codes)),
        events=tuple(events),
        countries=frozenset(filter(None, countries)),
        sexes=frozenset({str(row.values.get("sex")) for row in rows} & {"man", "woman"}),
        whereabouts="; ".join(lines) or "no event",
    )


def likely_meant(dataset: Dataset, name: str, named: Sequence[NamedPerson]) -> list[NamedPerson]:
    """All of them, unless some differ: then those of exactly this name, unless they differ too."""
    by_code = [each for each in named if name in each.codes]
    exact = [each for each in named if name_key(name) in map(name_key, each.names)]
    for group in (by_code, named, exact):
        if group and not any(_differ(dataset, *pair) for pair in combinations(group, 2)):
            return list(group)
    return []


def _differ(dataset: Dataset, one: NamedPerson, other: NamedPerson) -> bool:
    """A coder, a file or what is reported of them says that they are two."""
    store = dataset.store
    from_files = [
        any(not is_own_code(code) for code in given_codes(store, [each.code]))
        for each in (one, other)
    ]
    traits = ((one.countries, other.countries), (one.sexes, other.sexes))
    return (
        all(from_files)
        or any(ours and theirs and ours.isdisjoint(theirs) for ours, theirs in traits)
        or not any(words_fit(a, b) for a in one.names for b in other.names)
        or are_told_apart(store, [one.code], [other.code])
    )


def name_from(spellings: Collection[str], salt: str) -> Name:
    """All that gives the person away, as fingerprints."""
    written = [words for each in spellings if (words := _name_words(each))]
    in_longer = {word for words in written if len(words) > 1 for word in words}
    forms: set[tuple[str, ...]] = set()
    for spelling in spellings:
        for words in filter(None, map(_name_words, _respellings(spelling))):
            if len(words) > len(_name_words(spelling)):
                forms.add(words)  # a word has been cut in two, and its halves mean nothing
            elif len(words) > 1:
                forms.update(_forms_of(words))
            elif words[0] not in in_longer and is_rare(words[0]):
                forms.add(words)  # their whole name. Hope or Justice is only a part.
    joined = {"".join(form) for form in forms}
    runs = {run for run in joined if len(run) >= _SHORTEST_RUN or UNSPACED.search(run)}
    whole = [*written, *(_name_words(each.translate(_UMLAUTS)) for each in spellings)]
    cased = (each for each in spellings if not each.islower())
    small = {"jr", *words_of(" ".join(_SMALL_WORD.findall(" ".join(cased))))}
    parts = {word for words in whole for word in words if word[1:]} - PARTICLES - small
    name = Name(salt)
    return Name(
        salt,
        forms=frozenset(map(name.phrase, forms)),
        runs=frozenset(name.phrase(runs)),
        parts=frozenset(name.phrase(parts)),
        lengths=frozenset(map(len, runs | {p for p in parts if len(p) >= _SHORTEST_INSIDE})),
    )


def is_rare(word: str) -> bool:
    from wordfreq import zipf_frequency

    return bool(UNSPACED.search(word)) or zipf_frequency(word, "en") < _RARE_BELOW


def _name_words(spelling: str) -> tuple[str, ...]:
    """In the order in which they are spoken, without a title or an age."""
    spoken = " ".join(reversed(spelling.split(",", 1))) if spelling.count(",") == 1 else spelling
    spoken = re.sub(r"(?i)\d+[- ]years?[- ]old", "", spoken)
    untitled = "".join(name_key(spelling).split())
    words = words_of(spoken)
    while words and words[0] not in untitled:
        del words[0]
    return tuple(words)


def _respellings(spelling: str) -> set[str]:
    """As the makers of addresses, and a wrong code page, mangle it."""
    spelling = normalize("NFC", spelling)
    found = {spelling, re.sub("['’ʼ`]", "", spelling), spelling.translate(_UMLAUTS)}
    if len(_BEYOND_ASCII.findall(spelling)) < len(spelling) / 3:
        found |= {_BEYOND_ASCII.sub(gap, spelling) for gap in ("", " ")}
        found.add(spelling.encode().decode("cp1252", "replace"))
    return found


def _forms_of(words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """The whole name, and the shorter and reversed ones that are unlikely to be anybody else's."""
    yield words
    yield ("".join(words[:-1]), words[-1])  # Xiao-bo and Xiaobo
    yield (words[0], "".join(words[1:]))
    first, *later = [word for word in words if len(word) > 2 and word not in PARTICLES] or words
    for word in later:
        if is_rare(first) or is_rare(word):
            yield (first, word)
    if later and (is_rare(first) or is_rare(later[-1])):
        yield (later[-1], first)
