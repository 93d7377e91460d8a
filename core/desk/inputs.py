"""What an open input offers for the text typed so far: values, names, towns and events."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from nightdesk.core.codebook import Context, Field, PlaceKind, TagsKind
from nightdesk.core.codebook.names import name_key
from nightdesk.core.codebook.phrases import CAPITALISED_WORDS, words_in
from nightdesk.core.codebook.sizes import read_group
from nightdesk.core.dataset.victims import traits
from nightdesk.core.desk.drafts import Typing
from nightdesk.core.desk.edits import (
    Grid,
    focused_entry,
    focused_field,
    with_clones,
    with_field,
    with_link,
)
from nightdesk.core.desk.form import Form, Offer
from nightdesk.core.desk.known import Known
from nightdesk.core.desk.options import (
    UNKNOWN,
    describe_event,
    possible_events,
    story_events,
    story_matches,
)
from nightdesk.core.places import gazetteer
from nightdesk.core.places.search import capitalised
from nightdesk.core.records import PartialDate, Person, Place, Record, Value, Values
from nightdesk.core.text import clean_line, fold

MOST_FOUND = 30
SINGLE_TAGS_FIRST = 3

MOST_NAMES = 4
_POSSESSIVE = re.compile(r"['’]s$")
_DAY = re.compile(r"\b(?:[Oo]n|[Ll]ast) [A-Z]\w+day\b")
_NO_PART_OF_A_NAME = re.compile(
    "activist|advocate|attorney|blogger|campaigner|correspondent|council(?:lor|man|woman)|defender"
    "|director|editor|governor|(?:photo)?journalist|judge|lawyer|leader|mayor|minister|organi[sz]er"
    "|photographer|president|reporter|senator|student|teacher|unionist|writer"
    "|after|although|and|as|because|before|but|if|since|when|while|yesterday"
)
"""Words that stand before a name with a capital: roles, and the openings of sentences."""


def offers_for(known: Known, form: Form, typing: Typing) -> list[Offer]:
    text = typing.text.strip()
    match typing.purpose:
        case "field":
            return _for_field(known, form, text)
        case "cell":
            return _for_cell(known, form, typing.field or "", text)
        case "person":
            return _for_new_person(known, form, text)
        case "clone":
            return _for_clones(known, form, text)
        case "match":
            return _for_match(known, form, text)
        case "event_note":
            entry = replace(focused_entry(form), note=clean_line(text) or None)
            label = "keep the note" if entry.note else "no note"
            return [Offer(label, form.with_entry(entry), stays=True)]
        case _:
            return []


def _for_field(known: Known, form: Form, text: str) -> list[Offer]:
    entry, field = focused_field(known, form)
    if isinstance(field.kind, PlaceKind):
        gazetteer.refuse_while_building()
    current = entry.values.get(field.name)
    recent = known.recent_values(entry, field) if isinstance(field.kind, TagsKind) else ()
    found = [
        *nearby_readings(field, current, entry.alternatives.get(field.name, ()), text),
        *readings(field, current, text, known.context(entry, field), recent, known.evidence.text),
        *([] if text or current is None else [Meaning(UNKNOWN, None)]),
    ]
    values: dict[str, Value | None] = {}
    for each in found:
        values.setdefault(each.label, each.value)
    return [Offer(label, with_field(known, form, value)) for label, value in values.items()]


def _for_cell(known: Known, form: Form, name: str, text: str) -> list[Offer]:
    grid = Grid(known, form)
    if name == "name":
        return [Offer(each, grid.with_cell(name, each), stays=True) for each in _names(known, text)]
    column = grid.column(name)
    found = readings(column, grid.person.values.get(name), text, known.context(grid.entry, column))
    return [Offer(each.label, grid.with_cell(name, each.value), stays=True) for each in found]


def _for_new_person(known: Known, form: Form, text: str) -> list[Offer]:
    """A name, or a group: no text, a number, or anything that follows the name's offers."""
    grid = Grid(known, form)
    columns = {column.name: column for column in grid.field.fields}
    group: Values = {}
    if "size" in columns and (counted := read_group(text)):
        group["size"], rest = counted
    if "keywords" in columns and (words := rest if group else text):
        group["keywords"] = words
    named = [
        Offer(name, grid.adding(person_named(grid, name)), stays=True)
        for name in _names(known, text)
    ]
    as_group = [Offer(f"a group{text and ': '}{text}", grid.adding(Person(group)), stays=True)]
    # The last of the names is what was typed. With more, "miles" begins a name in the article.
    is_group = "size" in group and (text[0].isdigit() or len(named) == 1)
    return as_group + named if is_group else named + as_group


def person_named(grid: Grid, name: str) -> Person:
    """With the types, sex and age that another event of the form, or a spare one, gives them."""
    entries, columns = (*grid.form.entries, *grid.form.spare), traits(grid.field)
    rows = (row for entry in entries for row in entry.people(grid.field.name))
    said = next((row.values for row in rows if row.name == name), {})
    return Person({"name": name} | {c.name: said[c.name] for c in columns if c.name in said})


def _names(known: Known, text: str) -> list[str]:
    return complete_name(text, known.article.text or "")


def _for_clones(known: Known, form: Form, text: str) -> list[Offer]:
    entry = focused_entry(form)
    field = known.codebook(entry).place_field
    typed = [part.strip() for part in text.split(";") if part.strip()]
    if not (field and typed):
        return [Offer("the same again, in this town", with_clones(known, form, []))]
    gazetteer.refuse_while_building()
    context = known.context(entry, field)
    *settled, last = [field.kind.offers(part, context) for part in typed]
    earlier = [places[0] for places in settled if places]
    return [
        Offer("; ".join(map(field.kind.show, places)), with_clones(known, form, places))
        for places in ([*earlier, place] for place in last)
    ]


def _for_match(known: Known, form: Form, text: str) -> list[Offer]:
    """The story's events, any that are at all alike, then any that a search for the words finds."""
    entry = focused_entry(form)
    alike = [
        *story_matches(known, form, entry),
        *story_events(known, form, entry.codebook),
        *possible_events(known, form, entry, 0),
    ]
    if text.isdecimal() and len(text) < 12:
        numbered = known.event(int(text))
        is_linkable = numbered and numbered.is_reported and numbered.codebook == entry.codebook
        events = [numbered] if numbered and is_linkable else []
    else:
        words = fold(text).split()
        events = [e for e in alike if all(w in fold(describe_event(known, e)) for w in words)]
        if words and not form.blind:
            events += known.found_by(text, entry)
    return [
        Offer(describe_event(known, event), with_link(known, form, entry, event))
        for event in list({event.id: event for event in events}.values())[:MOST_FOUND]
    ]


class Meaning(Record, frozen=True):
    label: str
    value: Value | None


def readings(
    field: Field,
    current: Value | None,
    text: str,
    context: Context,
    recent: Sequence[Value] = (),
    article_text: str = "",
) -> list[Meaning]:
    """Best first. `recent` holds whole tag sets that the team has used lately."""
    kind, text = field.kind, text.strip()
    if kind.is_list:
        return _list_readings(field, _picked(current), text, context, recent)
    if not text:
        return [Meaning(option.label, kind.parse(option.name, context)) for option in kind.options]
    values = kind.offers(text, context)
    if isinstance(current, Place) and current.city and "," not in text:
        values = _with_venue(values, current, text, article_text)
    return [Meaning(kind.show(value), value) for value in values]


def _with_venue(places: list[Value], town: Place, typed: str, article_text: str) -> list[Value]:
    """A venue alone keeps the town. It comes before the last offer, which is the bare text.

    One that the article names is spelt as it is there, and also comes before any town that the
    gazetteer lacks: Central Park South is no Central Park in Lebanon's South Governorate.
    """
    written = (span.of(article_text) for span in words_in(article_text, [typed]))
    named = next((each for each in written if each[0].isupper() and "," not in each), "")
    unlisted = (
        at
        for at, each in enumerate(places)
        if named and isinstance(each, Place) and each.city and each.latitude is None
    )
    at = next(unlisted, len(places) - 1)
    venue = replace(town, venue=clean_line(named) or capitalised(typed), written=None)
    return [*places[:at], venue, *places[at:]]


def nearby_readings(
    field: Field, current: Value | None, runners_up: Sequence[Value | None], text: str
) -> list[Meaning]:
    """The model's runners-up, and the value less exactly.

    Typing puts these away, except places that start with it: the article's own Springfield.
    """
    values = [each for each in (*runners_up, *_coarser(current)) if each not in (None, current)]
    found = [Meaning(field.kind.show_beside(each, current), each) for each in values]
    if not text:
        return found
    return [r for r in found if isinstance(r.value, Place) and fold(r.label).startswith(fold(text))]


def _coarser(value: Value | None) -> list[Value]:
    if isinstance(value, PartialDate) and value.year:
        return [PartialDate(value.year, value.month), PartialDate(value.year)]
    if isinstance(value, Place) and value.country:
        return [replace(value, venue=None, written=None), Place(country=value.country)]
    return []


def _list_readings(
    field: Field, current: tuple[str, ...], text: str, context: Context, recent: Sequence[Value]
) -> list[Meaning]:
    """What is picked goes in, or comes out if it is there. A recent set replaces them all."""
    kind = field.kind
    picks = kind.offers(text, context) if text else [(option.name,) for option in kind.options]
    if not text and isinstance(kind, TagsKind):
        picks = [(name,) for name in current]
    if isinstance(kind, TagsKind) and len(picks) == 1 and " " in text and ";" not in text:
        picks += kind.offers(text.split()[-1], context)[:-1]  # no tag has all the words
    toggles = [_toggled(field, current, _picked(pick)) for pick in picks]
    if isinstance(kind, TagsKind):
        known = {*kind.known, *context.tags, *current}
        toggles = [
            each
            if known.issuperset(_picked(pick))
            else replace(each, label=f"{each.label}  (a new tag)")
            for each, pick in zip(toggles, picks, strict=True)
        ]
    words = text.casefold().split()
    sets = [
        Meaning(f"= {shown}", value)
        for value in recent
        for shown in [kind.show(value)]
        if value != current and all(word in shown.casefold() for word in words)
    ]
    lead = SINGLE_TAGS_FIRST if text else 0
    return toggles[:lead] + sets[:4] + toggles[lead:]


def _toggled(field: Field, current: tuple[str, ...], picked: tuple[str, ...]) -> Meaning:
    added = tuple(name for name in picked if name not in current)
    removed = tuple(name for name in picked if name in current)
    if isinstance(field.kind, TagsKind):
        # In "educ; for teach", the category is named again to go with its position.
        needed = field.kind.categories_for(added, current)
        removed = tuple(name for name in removed if name not in needed)
    parts = [
        f"{sign} {field.kind.show(names)}"
        for sign, names in (("+", added), ("−", removed))
        if names
    ]
    return Meaning("  ".join(parts), (*(name for name in current if name not in removed), *added))


def _picked(value: Value | None) -> tuple[str, ...]:
    return tuple(map(str, value)) if isinstance(value, tuple) else ()


def complete_name(typed: str, text: str) -> list[str]:
    """Names in the text with words that start as the typed ones do, then what was typed."""
    if not (wanted := fold(typed).split()):
        return [typed] if typed else []
    candidates = CAPITALISED_WORDS.findall(_DAY.sub(",", text))
    phrases = Counter(_POSSESSIVE.sub("", each) for each in candidates)
    mentions: Counter[str] = Counter()
    for phrase, count in phrases.items():
        if wanted[0] in fold(phrase):
            mentions[_without_title(phrase)] += count
    found: Counter[str] = Counter()
    for name, count in mentions.items():
        for reading in _readings(name, wanted, mentions):
            found[reading] += count
    # "Sobol" and "Ms Sobol" are short for a full name, if the text has one.
    names = sorted(found, key=lambda name: (" " not in name, -found[name]))[:MOST_NAMES]
    is_whole = " " in typed and typed.istitle()
    return list(dict.fromkeys([typed, *names] if is_whole else [*names, typed]))


def names_in(text: str) -> list[str]:
    """The capitalised words of a passage that could be people's names, without their titles."""
    phrases = (_POSSESSIVE.sub("", each) for each in CAPITALISED_WORDS.findall(_DAY.sub(",", text)))
    return list(dict.fromkeys(map(_without_title, phrases)))


def _without_title(phrase: str) -> str:
    """Whatever leads up to the last title or role goes with it: "Veteran Reporter Ada Quill"."""
    words = phrase.split()
    titles = [index for index, word in enumerate(words[:-1]) if _is_title(word)]
    return " ".join(words[titles[-1] + 1 :] if titles else words)


def _is_title(word: str) -> bool:
    """A name's key leaves out titles such as Ms and Dr."""
    return bool(_NO_PART_OF_A_NAME.fullmatch(word.lower())) or name_key(f"{word} name") == "name"


def _readings(name: str, wanted: list[str], mentions: Collection[str]) -> Iterator[str]:
    """The name, if it fits. Typed from its middle, what comes before may be an unknown title."""
    words = name.split()
    fitting = [index for index in range(len(words)) if _begins(words[index:], wanted)]
    if not fitting:
        return
    start = fitting[-1]
    tail = " ".join(words[start:])
    is_surname = " " not in tail or words[start] in mentions or not tail[0].isupper()
    yield from dict.fromkeys([name] if is_surname else [tail, name])


def _begins(words: list[str], wanted: list[str]) -> bool:
    """The first typed word begins a part of the first word, and the rest follow in order."""
    parts = iter(fold(" ".join(words)).split())
    return any(part.startswith(wanted[0]) for part in fold(words[0]).split()) and all(
        any(part.startswith(each) for part in parts) for each in wanted
    )
