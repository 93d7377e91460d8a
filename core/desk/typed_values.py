"""The values that typed text may mean for one field, given what the field holds now."""

from collections.abc import Sequence

from msgspec.structs import replace

from nightdesk.core.codebook import Context, Field, TagsKind
from nightdesk.core.codebook.names import fold
from nightdesk.core.records import PartialDate, Place, Record, Value

SINGLE_TAGS_FIRST = 3


class Reading(Record, frozen=True):
    label: str
    value: Value | None


def readings(
    field: Field, current: Value | None, text: str, context: Context, recent: Sequence[Value] = ()
) -> list[Reading]:
    """Best first. `recent` holds whole tag sets that the team has used lately."""
    kind, text = field.kind, text.strip()
    if kind.name in ("tags", "choices"):
        return _list_readings(field, _names(current), text, context, recent)
    if not text:
        return [Reading(option.label, kind.parse(option.name, context)) for option in kind.options]
    values = kind.offers(text, context)
    if isinstance(current, Place) and current.city and "," not in text:
        # A venue alone keeps the town. It comes before the last offer, which is the bare text.
        values.insert(len(values) - 1, replace(current, venue=text, written=None))
    return [Reading(kind.show(value), value) for value in values]


def nearby_readings(
    field: Field, current: Value | None, runners_up: Sequence[Value | None], text: str
) -> list[Reading]:
    """The model's runners-up, and the value less exactly.

    Typing puts these away, except places that start with it: the article's own Springfield.
    """
    values = [each for each in (*runners_up, *_coarser(current)) if each not in (None, current)]
    found = [Reading(field.kind.show(each), each) for each in values]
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
) -> list[Reading]:
    """What is picked goes in, or comes out if it is there. A recent set replaces them all."""
    kind = field.kind
    picks = kind.offers(text, context) if text else [(option.name,) for option in kind.options]
    if not text and kind.name == "tags":
        picks = [(name,) for name in current]
    if isinstance(kind, TagsKind) and len(picks) == 1 and " " in text and ";" not in text:
        picks += kind.offers(text.split()[-1], context)[:-1]  # no tag has all the words
    toggles = [_toggled(field, current, _names(pick)) for pick in picks]
    if isinstance(kind, TagsKind):
        known = {*kind.known, *context.tags, *current}
        toggles = [
            each
            if known.issuperset(_names(pick))
            else replace(each, label=f"{each.label}  (a new tag)")
            for each, pick in zip(toggles, picks, strict=True)
        ]
    words = text.casefold().split()
    sets = [
        Reading(f"= {shown}", value)
        for value in recent
        for shown in [kind.show(value)]
        if value != current and all(word in shown.casefold() for word in words)
    ]
    lead = SINGLE_TAGS_FIRST if text else 0
    return toggles[:lead] + sets[:4] + toggles[lead:]


def _toggled(field: Field, current: tuple[str, ...], picked: tuple[str, ...]) -> Reading:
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
    return Reading("  ".join(parts), (*(name for name in current if name not in removed), *added))


def _names(value: Value | None) -> tuple[str, ...]:
    return tuple(map(str, value)) if isinstance(value, tuple) else ()
