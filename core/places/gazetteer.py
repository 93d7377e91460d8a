"""The world's towns, regions and countries, in a SQLite index in the user's cache."""

import sqlite3
import sys
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from nightdesk.core.errors import NightdeskError
from nightdesk.core.jobs import locked
from nightdesk.core.places.areas import (
    WideArea,
    place_key,
    region_agrees,
    region_key,
    wide_area,
    wide_areas,
)
from nightdesk.core.records import Place, Record

Level = Literal["city", "region", "country"]
IndexRow = tuple[str, Level, str | None, str | None, str, float | None, float | None, int, bool]
BIG_TOWN = 100_000
_INDEX_NAME = "gazetteer-2.db"
"""The number rises whenever the index is built differently."""
_STARTING = "own_name AND key >= :key AND key < :key || char(1114111)"
_NEARBY_DEGREES = 1.5
_FEW = 12
WELL_KNOWN = 50_000
_WIDE_AREA_PEOPLE = 5_000_000
"""The size by which every wide area is ranked among its namesakes."""
_RIVAL_SHARE = 0.1
_SAME_TOWN_DEGREES = 0.5


class KnownPlace(Record, frozen=True):
    """A town, region or country that the gazetteer has."""

    place: Place
    level: Level
    population: int
    own_name: bool = True
    """False if it was found by another spelling, such as Kiev for Kyiv."""


class Gazetteer:
    """Looks places up by name. `gazetteer()` gives the one that a process shares."""

    def __init__(self, path: Path) -> None:
        # The file never changes, so any thread may read it, and without locks.
        address = f"{path.absolute().as_uri()}?immutable=1"
        self._index = sqlite3.connect(address, uri=True, check_same_thread=False)
        self._named = lru_cache(maxsize=4096)(self._read_named)

    def lookup(self, name: str) -> list[KnownPlace]:
        """Everything that has this name in any spelling, biggest first."""
        return list(self._named(name))

    def starting(self, typed: str) -> list[KnownPlace]:
        """The biggest places whose name begins so. A letter or two finds only big ones."""
        key = place_key(typed)
        index, least = ("own", 0) if len(key) > 3 else ("big", BIG_TOWN)
        wide = [a for k, a in wide_areas().items() if len(key) > 3 and k.startswith(key)]
        return list(map(_entry_of, wide)) + self._select(
            f"INDEXED BY {index} WHERE {_STARTING} AND population >= {least} "
            f"ORDER BY population DESC LIMIT {_FEW}",
            key=key,
        )

    def starting_in(self, typed: str, area: Place) -> list[KnownPlace]:
        """The same within a country, those near the area's point or in its region first."""
        return self._select(
            f"INDEXED BY by_country WHERE country = :country AND {_STARTING} ORDER BY "
            f"(abs(latitude - :latitude) < {_NEARBY_DEGREES} "
            f"AND abs(longitude - :longitude) < {_NEARBY_DEGREES}) IS 1 DESC, "
            f"(region = :region) IS 1 DESC, population DESC LIMIT {_FEW}",
            key=place_key(typed),
            country=area.country,
            region=area.region,
            latitude=area.latitude,
            longitude=area.longitude,
        )

    def town(self, place: Place) -> Place | None:
        """The town that a place lies in, as the gazetteer spells it."""
        best = max(self._towns(place), key=_claim_to_name, default=None)
        return best.place if best else None

    def with_region(self, place: Place) -> Place:
        """The place with the region and country that its town has here, if no other town fits.

        A region that says otherwise gives way only for a well-known town.
        """
        towns = self._towns(place)
        best = max(towns, key=_claim_to_name, default=None)
        if best is None or not best.place.region or not _is_near(place, best.place):
            return place
        town, least = best.place, _RIVAL_SHARE * _claim_to_name(best)
        area = town.region, town.country
        rivals = (each for each in towns if (each.place.region, each.place.country) != area)
        if any(_claim_to_name(each) >= least for each in rivals):
            return place
        is_vouched_for = place.country and region_agrees(place, town)
        if not (is_vouched_for or best.population >= WELL_KNOWN):
            return place
        if wide_area(place.region) and not place.country:
            return place  # whoever wrote "Srinagar, Kashmir" named no country on purpose
        return replace(place, region=town.region, country=town.country)

    def resolve(self, place: Place) -> Place:
        """The place with its town's coordinates, if the gazetteer has them."""
        if place.latitude is not None or not (town := self.town(place)):
            return place
        return replace(place, latitude=town.latitude, longitude=town.longitude)

    def time_zones(self, place: Place) -> list[tuple[str, int]]:
        """The zones of a place that is spelt as the gazetteer does, and the people in each."""
        return self._index.execute(
            "SELECT zone, population FROM zones WHERE country = ? AND region = ? AND city = ?",
            [place.country, place.region or "", place.city or ""],
        ).fetchall()

    def _towns(self, place: Place) -> list[KnownPlace]:
        towns = [
            entry
            for entry in self._named(place.city or "")
            if entry.level == "city" and place.country in (None, entry.place.country)
        ]
        inside = [entry for entry in towns if region_agrees(place, entry.place)]
        # Abroad, articles also name districts and old provinces, which rule no town out.
        if not inside and place.country not in (None, "US") and not self._is_region(place):
            return towns
        return inside

    def _is_region(self, place: Place) -> bool:
        return bool(wide_area(place.region, place.country)) or any(
            entry.level == "region" and entry.population and entry.place.country == place.country
            for entry in self._named(region_key(place.region or ""))
        )

    def _read_named(self, name: str) -> list[KnownPlace]:
        found = self._select("WHERE key = :key ORDER BY population DESC", key=place_key(name))
        if area := wide_area(name):
            found = sorted([_entry_of(area), *found], key=lambda entry: -entry.population)
        town, bracket, _ = name.partition(" (")  # Lihue (Kauai)
        return [e for e in self._named(town) if e.place.city] if bracket and not found else found

    def _select(self, clauses: str, **parameters: str | float | None) -> list[KnownPlace]:
        rows: list[IndexRow] = self._index.execute(
            f"SELECT * FROM names {clauses}", parameters
        ).fetchall()
        return [
            KnownPlace(
                Place(None, city, region, country, latitude, longitude), level, people, bool(own)
            )
            for _, level, city, region, country, latitude, longitude, people, own in rows
        ]


def _entry_of(area: WideArea) -> KnownPlace:
    return KnownPlace(area.place, "region", _WIDE_AREA_PEOPLE)


def _is_near(place: Place, town: Place) -> bool:
    """True also for a place without coordinates."""
    pairs = (place.latitude, town.latitude), (place.longitude, town.longitude)
    return all(a is None or b is None or abs(a - b) < _SAME_TOWN_DEGREES for a, b in pairs)


def _claim_to_name(entry: KnownPlace) -> int:
    """New Delhi is New Delhi, though Delhi is called that too; but Kiev is Kyiv, not a village."""
    return entry.population * (100 if entry.own_name else 1)


def is_built() -> bool:
    return _index_path().exists()


def refuse_while_building() -> None:
    """For a caller that must not wait for somebody else's `ensure`."""
    path = _index_path()
    if not path.exists() and path.with_suffix(".lock").exists():
        busy = "Places are being indexed, once for your login. Try again in a moment."
        with locked(path.with_suffix(".lock"), if_held=busy):
            pass


def _index_path() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("nightdesk") / _INDEX_NAME


def ensure() -> Path:
    """Build the index unless it is there. That takes some seconds, once for each user."""
    path = _index_path()
    if path.exists():
        return path
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with locked(path.with_suffix(".lock"), if_held=None) as lock:
            if not path.exists():
                _build(path, lock)
    except OSError as error:
        raise NightdeskError(
            f"Cannot build the index of places in {path.parent}: {error}. "
            "Make room there, or set XDG_CACHE_HOME to a folder that you can write to."
        ) from None
    return path


def _build(path: Path, lock: int) -> None:
    """In its own process, so that a desk keeps neither the memory nor the interpreter busy.

    That process shares the lock, since it outlives a desk that is killed.
    """
    import subprocess

    unfinished = path.with_suffix(".unfinished")
    unfinished.unlink(missing_ok=True)
    command = [sys.executable, "-P", "-m", f"{__name__}_index", str(unfinished)]
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, pass_fds=[lock]
    )
    if done.returncode:
        unfinished.unlink(missing_ok=True)
        raise OSError(done.stderr.strip().rpartition("\n")[2] or "the build was stopped")
    unfinished.replace(path)


@cache
def gazetteer() -> Gazetteer:
    return Gazetteer(ensure())
