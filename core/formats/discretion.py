"""Takes out of an export whatever would give a victim's name away. Writers see only the rest."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook, Field, TagsKind
from nightdesk.core.codebook.countries import country_names, state_names
from nightdesk.core.codebook.dates import MONTHS, WEEKDAYS
from nightdesk.core.codebook.gazetteer import gazetteer
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.event_values import people_in, place_in
from nightdesk.core.dataset.people import name_of
from nightdesk.core.formats.victim_names import VictimNames
from nightdesk.core.records import Article, Person, Place, Size, Value, Values
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.exports import Coverage, CoveredEvent, every_report, names_of_people
from nightdesk.core.web_addresses import as_web_address

_UUID = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}")
_ORDINARY = (
    "the and than said sit win old new year man woman boy girl "
    "com org net www news html php article story local post times press daily "
    "hall park square street avenue road bridge hill green garden field lake river beach bay "
    "church temple school high college university library city town county state house court "
    "center centre plaza market mall bank station office building tower north south east west "
    "president general chief judge mayor senator minister leader journalist activist"
)


class _Setting(NamedTuple):
    """Where a piece of text comes from. With no articles to go by, any part of a name counts."""

    article_ids: Sequence[int] = ()
    town: str = ""


_ANYWHERE = _Setting()


def is_confidential(codebook: Codebook, field: Field) -> bool:
    """The people stay, under their codes: it is their columns that are private."""
    return field.private and field is not codebook.people_field


class Discretion:
    """A name is dropped, never replaced by its code: “PX7… Square” would tell whose code it is."""

    def __init__(self, dataset: Dataset) -> None:
        self.withheld = 0
        """How many values were dropped because they name a victim."""
        self._store = dataset.store
        names = names_of_people(dataset.store)
        self._articles_naming: set[int] = set()
        self._known_tags: set[str] = set()
        for codebook in dataset.all_codebooks.values():
            for field in codebook.fields:
                self._known_tags.update(field.kind.known if type(field.kind) is TagsKind else ())
            if codebook.people_field:
                for article_id, report in every_report(dataset.store, codebook.name):
                    if named := [*filter(None, map(name_of, people_in(report.values)))]:
                        names += named
                        self._articles_naming.add(article_id)
        places = [*state_names().values(), *country_names().values()] if names else []
        self._names = VictimNames(
            names, [_ORDINARY, *MONTHS, *WEEKDAYS, *places, *self._known_tags]
        )
        self._has_a_part = lru_cache(maxsize=16_384)(self._names.any_part_in)
        self.is_safe_tag = cache(self._is_safe_tag)
        self._context_of = lru_cache(maxsize=64)(self._read_context)

    def event(
        self, codebook: Codebook, covered: CoveredEvent, article_ids: Sequence[int]
    ) -> CoveredEvent:
        """`article_ids` all report it. Its reports keep their values, which give only a status."""
        has_victims = codebook.people_field is not None
        if not (self._names or has_victims or any(field.private for field in codebook.fields)):
            return covered
        event = covered.event
        town = (place_in(codebook, event.values) or Place()).city or ""
        setting = _Setting(() if has_victims else article_ids, town if self._is_area(town) else "")
        values = self._values(codebook, codebook.fields, event.values, setting)
        event_id = event.id if _UUID.fullmatch(event.id) else self._text(event.id) or ""
        coverage = () if has_victims else [self._coverage(c, setting) for c in covered.coverage]
        return CoveredEvent(replace(event, id=event_id, values=values), tuple(coverage))

    def article(self, article: Article) -> Article:
        if not self._names:
            return article
        url = self._source(article.id, article.url, _Setting([article.id]))
        return replace(article, url=url, title="", text=None, extras=self._extras(article.extras))

    def _is_safe_tag(self, tag: str) -> bool:
        names = self._names
        return not (names.in_full(tag) if tag in self._known_tags else names.any_part_in(tag))

    def _coverage(self, each: Coverage, setting: _Setting) -> Coverage:
        url, extras = self._source(each.article_id, each.url, setting), each.report.extras
        if url != each.url:  # An imported source may be that URL in another spelling.
            extras = {
                key: "" if as_web_address(str(value)) else value for key, value in extras.items()
            }
        title = self._source(each.article_id, each.title, setting) or ""
        report = replace(each.report, extras=self._extras(extras, setting, url))
        return replace(each, url=url, title=title, report=report)

    def _extras(
        self, extras: dict[str, Any], setting: _Setting = _ANYWHERE, url: str | None = None
    ) -> dict[str, Any]:
        """`url` has been passed already."""
        return {
            key: value
            if value == url or type(value) is int or self._text(str(value), setting)
            else ""
            for key, value in extras.items()
        }

    def _source(self, article_id: int, text: str | None, setting: _Setting) -> str | None:
        """The URL and title of an article that reports a named victim lead straight to the name."""
        if text and article_id in self._articles_naming:
            self.withheld += 1
            return None
        return self._text(text, setting)

    def _text(self, text: str | None, setting: _Setting = _ANYWHERE) -> str | None:
        if text and self._gives_away(text, setting):
            self.withheld += 1
            return None
        return text

    def _gives_away(self, text: str, setting: _Setting) -> bool:
        """Foley Square names no victim, unless the article that it comes from names Una Foley."""
        if not self._has_a_part(text):
            return False
        if self._names.in_full(text):
            return True
        parts = self._names.parts_in(text) - self._names.parts_in(setting.town)
        if not (parts and setting.article_ids):
            return bool(parts)
        return any(
            not parts.isdisjoint(meant) or (has_words and any(map(_is_rare, parts)))
            for meant, has_words in map(self._context_of, setting.article_ids)
        )

    def _read_context(self, article_id: int) -> tuple[set[str], bool]:
        """The parts of the names in an article, and whether it is more than a URL.

        Count Love's rows are no more, and were published before the team coded anybody.
        """
        article = get_article(self._store, article_id)
        whole = " ".join(filter(None, (article.url, article.title, article.text)))
        return self._names.parts_of_those_named_in(whole), bool(article.title or article.text)

    def _values(
        self, codebook: Codebook, fields: tuple[Field, ...], values: Values, setting: _Setting
    ) -> Values:
        kept = {
            field.name: self._value(codebook, field, values[field.name], setting)
            for field in fields
            if field.name in values
            and not is_confidential(codebook, field)
            and field.kind.fits(values[field.name])
        }
        return {name: value for name, value in kept.items() if value is not None}

    def _value(
        self, codebook: Codebook, field: Field, value: Any, setting: _Setting
    ) -> Value | None:
        has_victims = codebook.people_field is not None
        match field.kind.name:
            case "text":
                return self._text(value, setting)
            case "choice" if all(option.name != value for option in field.kind.options):
                return self._text(value)  # It was typed while the field was text.
            case "size":
                return Size(
                    value.number, None if has_victims else self._text(value.phrase, setting)
                )
            case "tags":
                tags = tuple(filter(self.is_safe_tag, value))
                self.withheld += len(value) - len(tags)
                return tags or None
            case "place":  # The venue of an attack may be the victim's home or office.
                return self._place(value, setting, with_venue=not has_victims)
            case "people":
                return tuple(
                    Person(
                        self._values(codebook, field.fields, row.values, _ANYWHERE),
                        self._text(row.code),
                    )
                    for row in value
                )
        kept: Value = value
        return kept

    def _place(self, place: Place, setting: _Setting, *, with_venue: bool) -> Place:
        areas = (place.city, place.region, place.country)
        city, region, country = (self._area(name, setting) for name in areas)
        venue = self._text(place.venue, setting) if with_venue else None
        kept = replace(place, venue=venue, city=city, region=region, country=country)
        around = setting._replace(town=f"{city} {region}")
        if kept != place or self._gives_away(place.written or "", around):
            return replace(kept, written=None)
        return kept

    def _area(self, name: str | None, setting: _Setting) -> str | None:
        return name if self._is_area(name or "") else self._text(name, setting._replace(town=""))

    def _is_area(self, name: str) -> bool:
        """A real town stays, though a victim share its name. Anything else is as typed."""
        return not self._has_a_part(name) or bool(gazetteer().lookup(name))


def _is_rare(word: str) -> bool:
    """Towns are named after people, so a name that many people have is that of several towns."""
    return all(len(gazetteer().lookup(each)) < 2 for each in (word, word.removesuffix("s")))
