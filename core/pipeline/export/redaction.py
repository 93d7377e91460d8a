"""Takes out of an export whatever would give a victim away. Writers see only the rest."""

import hmac
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from nightdesk.core.codebook import (
    ChoiceKind,
    Codebook,
    DateKind,
    Field,
    PeopleKind,
    PlaceKind,
    SizeKind,
    TagsKind,
    TextKind,
)
from nightdesk.core.codebook.dates import MONTHS, WEEKDAYS
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.event_values import people_in, place_in
from nightdesk.core.pipeline.export.victim_names import VictimNames
from nightdesk.core.places.areas import (
    country_names,
    region_key,
    state_code,
    state_names,
    wide_area,
)
from nightdesk.core.places.gazetteer import gazetteer
from nightdesk.core.records import (
    Article,
    CaseUpdate,
    PartialDate,
    Person,
    Place,
    Size,
    Value,
    Values,
)
from nightdesk.core.store.articles import versions_of
from nightdesk.core.store.copies import with_twins
from nightdesk.core.store.exports import (
    CaseSince,
    Citation,
    Coverage,
    CoveredEvent,
    articles_with_case_updates,
    articles_with_tag,
    every_report,
    names_of_people,
)
from nightdesk.core.store.people import is_own_code
from nightdesk.core.text import fold
from nightdesk.core.urls import as_web_address

_UUID = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}")
_PSEUDONYM = re.compile(r"[EV]-[0-9a-f]{16}")
_MONTH = "|".join(month[:3] for month in MONTHS)
_LIKE_A_DAY = re.compile(
    rf"\d{{6}}|\d\D\d\d?\D\d|(?<!\d)\d\d?\W?(?:{_MONTH})|(?:{_MONTH})[a-z]*\W?\d\d?(?!\d)",
    re.IGNORECASE,
)
_OPTION_NAME = re.compile(r"[a-z_]+")
_ORDINARY = (
    "the and than said sit win old new year man woman boy girl "
    "com org net www news html php article story local post times press daily "
    "hall park square street avenue road bridge hill green garden field lake river beach bay "
    "church temple school high college university library city town county state house court "
    "center centre plaza market mall bank station office building tower north south east west "
    "president general chief judge mayor senator minister leader journalist activist"
)
_COMMON_FROM = 3e-6
"""A word's share of English text from which it points to nobody: Price and Perez, not Mandela."""


class _Setting(NamedTuple):
    """Where a piece of text comes from. With no articles to go by, any part of a name counts."""

    article_ids: Sequence[int] = ()
    town: str = ""
    attacked_at: Place | None = None


_ANYWHERE = _Setting()


def is_confidential(codebook: Codebook, field: Field) -> bool:
    """The people stay, under their codes: it is their columns that are private."""
    return field.private and field is not codebook.people_field


class Pseudonyms(NamedTuple):
    """A release's own ids, which nobody can turn back into the team's without the secret."""

    secret: bytes
    release: str

    def event(self, event_id: str) -> str:
        """The same in every release, so that its changes can be followed."""
        return self._digest("E", event_id)

    def person(self, code: str) -> str:
        """Another in every release."""
        return self._digest("V", f"{self.release} {code}")

    def _digest(self, letter: str, text: str) -> str:
        digest = hmac.digest(self.secret, f"{letter} {text}".encode(), "sha256")
        return f"{letter}-{digest[:8].hex()}"


class Redaction:
    """A name is dropped, never replaced by its code: “PX7… Square” would tell whose code it is.

    An event with victims is given by month and region, since a day and a town are enough for one
    news search to find their names. `exact` keeps the day and the town.

    `pseudonyms` are for a release, which anyone may read. Attacks and victims then go by those,
    and no article that reports an attack is cited, even if it names nobody.
    """

    def __init__(
        self, dataset: Dataset, *, exact: bool = False, pseudonyms: Pseudonyms | None = None
    ) -> None:
        self.withheld = 0
        """How many values were dropped because they name a victim."""
        self.coarsened = False
        """Whether any event was given by month and region."""
        self._store, self._exact, self._pseudonyms = dataset.store, exact, pseudonyms
        names = names_of_people(dataset.store)
        self._victims_in: defaultdict[int, list[str]] = defaultdict(list)
        self._victims_in.update((each, []) for each in articles_with_case_updates(dataset.store))
        self._known_tags: set[str] = set()
        for codebook in dataset.all_codebooks.values():
            for field in codebook.fields:
                self._known_tags.update(field.kind.known if type(field.kind) is TagsKind else ())
            if codebook.people_field:
                for article_id, report in every_report(dataset.store, codebook.name):
                    rows = people_in(report.values)
                    # The outlet's own page still has the name of somebody who was erased here.
                    if any(row.known_as for row in rows) or (pseudonyms and not exact):
                        named = [row.name for row in rows if row.name]
                        names += named
                        self._victims_in[article_id] += named
        # A twin tells of the same victims, whether or not it has been coded for them yet.
        for article_id in with_twins(dataset.store, self._victims_in):
            self._victims_in.setdefault(article_id, [])
        places = [*state_names().values(), *country_names().values()] if names else []
        self._names = VictimNames(
            names, [_ORDINARY, *MONTHS, *WEEKDAYS, *places, *self._known_tags]
        )
        self._has_a_part = lru_cache(maxsize=16_384)(self._names.any_part_in)
        self._versions = lru_cache(maxsize=64)(partial(versions_of, dataset.store))
        self._is_rare = cache(self._is_rare_word)

    def event(
        self, codebook: Codebook, covered: CoveredEvent, article_ids: Sequence[int]
    ) -> CoveredEvent:
        """`article_ids` all report it. Its reports keep their values, which give only a status."""
        if covered.ruling or covered.cases:
            covered = replace(covered, ruling=None, cases=tuple(map(self._case, covered.cases)))
        has_victims = codebook.people_field is not None
        is_private = has_victims or any(field.private for field in codebook.fields)
        if not (self._names or self._victims_in or is_private):
            return covered
        self.coarsened |= has_victims and not self._exact
        event = covered.event
        place = place_in(codebook, event.values) or Place()
        town = place.city if place.city and not has_victims and self._is_area(place.city) else ""
        setting = _Setting(article_ids, town, place if has_victims else None)
        values = self._values(codebook, codebook.fields, event.values, setting)
        event_id = self._id(event.id, setting)
        if self._pseudonyms and (has_victims or not event_id):
            event_id = self._pseudonyms.event(event.id)
        coverage = () if has_victims else [self._coverage(c, setting) for c in covered.coverage]
        sources = (Citation() if has_victims else self._cited(c, setting) for c in covered.sources)
        event = replace(event, id=event_id, values=values)
        return replace(covered, event=event, coverage=tuple(coverage), sources=tuple(sources))

    def names_in_full(self, prose: str) -> bool:
        """For what the team wrote about no event in particular, such as a definition."""
        return bool(self._names.in_full(prose))

    def article(self, article: Article) -> Article:
        if not (self._names or self._victims_in):
            return article
        url = self._source(article.id, article.url, _Setting([article.id]))
        return replace(article, url=url, title="", text=None, extras=self._extras(article.extras))

    def may_name_anybody(self, text: str) -> bool:
        """Whether it has any word of a victim's name. If not, no context can make it unsafe."""
        return bool(self._names and self._has_a_part(text))

    def is_safe_tag(self, tag: str, article_ids: Sequence[int] | None = None) -> bool:
        """Beside these articles or, for a list of tags, those of all events that have it."""
        if not self._has_a_part(tag):
            return True
        if self._names.in_full(tag):
            return False
        if tag in self._known_tags:
            return True
        parts = self._names.parts_in(tag)
        if any(map(self._is_rare, parts)) or self._names.is_pleaded_for_in(tag):
            return False
        beside = articles_with_tag(self._store, tag) if article_ids is None else article_ids
        return not any(self._means_a_victim(each, parts) for each in beside)

    def is_safe_id(self, given: str) -> bool:
        return bool(_PSEUDONYM.fullmatch(given) or self._id(given, _ANYWHERE))

    def _case(self, case: CaseSince) -> CaseSince:
        """Only what happened and when. A note is free text, and a source leads to the name."""
        month = None if self._exact else len("2026-03")
        updates = [
            CaseUpdate("", "", None, each.kind, each.date[:month], "", "", "")
            for each in case.updates
        ]
        return CaseSince(case.states, updates)

    def _id(self, given: str, setting: _Setting) -> str:
        """An id from a file may spell out a name, or the day or place of an attack."""
        if not given or _UUID.fullmatch(given) or is_own_code(given):
            return given
        if attacked_at := setting.attacked_at:
            hidden = (attacked_at.venue, attacked_at.city, attacked_at.written)
            words = {word for text in hidden for word in fold(text or "").split() if word[2:]}
            if _LIKE_A_DAY.search(given) or any(word in fold(given) for word in words):
                return ""
        return self._text(given, _ANYWHERE if attacked_at else setting) or ""

    def _code(self, code: str | None, setting: _Setting) -> str | None:
        if code and self._pseudonyms:
            return self._pseudonyms.person(code)
        return self._id(code or "", setting) or None

    def _cited(self, source: Citation, setting: _Setting) -> Citation:
        """An outlet and a day find an article as surely as its URL does, so they go with it."""
        told_in = source.article_id or 0
        url, title = (self._source(told_in, text, setting) for text in (source.url, source.title))
        if (url, title) != (source.url, source.title) or told_in in self._victims_in:
            return Citation(url=url, title=title)
        is_named = source.outlet and self.names_in_full(source.outlet)
        return replace(source, outlet=None) if is_named else source

    def _coverage(self, each: Coverage, setting: _Setting) -> Coverage:
        url, extras = self._source(each.article_id, each.url, setting), each.report.extras
        if url != each.url:  # An imported source may be that URL in another spelling.
            extras = {
                key: "" if as_web_address(str(value)) else value for key, value in extras.items()
            }
        title = self._source(each.article_id, each.title, setting) or ""
        report = replace(each.report, extras=self._extras(extras, setting, url), note=None)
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
        if text and article_id in self._victims_in:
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
        if self._names.in_full(text) - self._names.in_full(setting.town):
            return True
        parts = self._names.parts_in(text) - self._names.parts_in(setting.town)
        if not (parts and setting.article_ids):
            return bool(parts)
        if any(map(self._has_words, setting.article_ids)) and (
            self._names.is_pleaded_for_in(text) or any(map(self._is_rare, parts))
        ):
            return True
        return any(self._means_a_victim(each, parts) for each in setting.article_ids)

    def _has_words(self, article_id: int) -> bool:
        """Count Love's rows are only a URL, and were published before the team coded anybody."""
        return any(each.article.title or each.article.text for each in self._versions(article_id))

    def _means_a_victim(self, article_id: int, parts: set[str]) -> bool:
        """Whether any version of the article reports or names somebody with one of these words."""
        names = self._names
        if parts & names.parts_in(" ".join(self._victims_in.get(article_id, ()))):
            return True
        return any(
            names.is_named_in_full(parts, " ".join(filter(None, (each.url, each.title, each.text))))
            or names.is_named_alone(parts, each.text or "")
            for each in (version.article for version in self._versions(article_id))
        )

    def _is_rare_word(self, word: str) -> bool:
        """Neither everyday English nor, as the names of many people are, that of several towns."""
        from wordfreq import get_frequency_dict

        shares = get_frequency_dict("en", "small")
        return not any(
            self._names.is_ordinary(each)
            or shares.get(each, 0) >= _COMMON_FROM
            or len(gazetteer().lookup(each)) > 1
            for each in (word, word.removesuffix("s"))
        )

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
        has_victims = setting.attacked_at is not None
        match field.kind:
            case TextKind():
                return self._text(value, setting)
            case ChoiceKind() if all(option.name != value for option in field.kind.options):
                # The team has removed the option, or this was typed while the field was text.
                is_typed = has_victims and not _OPTION_NAME.fullmatch(value)
                return None if is_typed else self._text(value)
            case SizeKind():
                phrase = None if has_victims else self._text(value.phrase, setting)
                return Size(value.number, phrase)
            case TagsKind():
                tags = tuple(tag for tag in value if self.is_safe_tag(tag, setting.article_ids))
                self.withheld += len(value) - len(tags)
                return tags or None
            case DateKind() if has_victims and not self._exact:
                return PartialDate(value.year, value.month)
            case PlaceKind() if has_victims:
                return _in_gazetteer(value, with_town=self._exact)
            case PlaceKind():
                return self._place(value, setting)
            case PeopleKind():
                return tuple(
                    Person(
                        self._values(codebook, field.fields, row.values, setting),
                        self._code(row.code, setting),
                    )
                    for row in value
                )
        kept: Value = value
        return kept

    def _place(self, place: Place, setting: _Setting) -> Place:
        areas = (place.city, place.region, place.country)
        if not any(map(self._has_a_part, filter(None, (*areas, place.venue, place.written)))):
            return place
        city, region, country = (self._area(name, setting) for name in areas)
        venue = self._text(place.venue, setting)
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


@lru_cache(maxsize=4096)
def _in_gazetteer(place: Place, *, with_town: bool) -> Place:
    """Only what the gazetteer vouches for, since any part as typed may be the victim's address.

    So may coordinates from a file: a town has the gazetteer's own.
    """
    country = place.country if place.country in country_names() else None
    region = _known_region(place.region, country) if place.region else None
    known = replace(place, region=region, country=country)
    town = gazetteer().town(known)
    region = region or gazetteer().with_region(known).region
    if town is None or not with_town:
        return Place(region=region, country=country)
    # Without a country it may be a namesake, which says nothing of where this is.
    return replace(town, region=region) if country else Place(city=town.city, region=region)


def _known_region(name: str, country: str | None) -> str | None:
    if country in ("US", None) and state_code(name):
        return name
    if wide_area(name, country):
        return name
    entries = gazetteer().lookup(name) + gazetteer().lookup(region_key(name))
    countries = {entry.place.country for entry in entries if entry.level == "region"}
    return name if countries and country in (None, *countries) else None
