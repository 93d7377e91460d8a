"""Well-known areas that are no first-level region, such as Darfur, but serve as one."""

import tomllib
from functools import cache
from pathlib import Path

import msgspec

from nightdesk.core.codebook.countries import place_key
from nightdesk.core.records import Place, Record


class WideArea(Record, frozen=True):
    name: str
    countries: tuple[str, ...]
    box: tuple[float, float, float, float]
    also: tuple[str, ...] = ()
    disputed: bool = False

    @property
    def place(self) -> Place:
        """With no country, if naming one would be a guess or would take a side."""
        is_clear = len(self.countries) == 1 and not self.disputed
        return Place(region=self.name, country=self.countries[0] if is_clear else None)

    def has(self, town: Place) -> bool:
        south, west, north, east = self.box
        if town.country not in self.countries or town.latitude is None or town.longitude is None:
            return False
        return south <= town.latitude <= north and west <= town.longitude <= east


@cache
def wide_areas() -> dict[str, WideArea]:
    """By the key of each of their names."""
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    areas = (msgspec.convert(facts | {"name": name}, WideArea) for name, facts in listed.items())
    return {place_key(name): area for area in areas for name in (area.name, *area.also)}


def wide_area(name: str | None, country: str | None = None) -> WideArea | None:
    """The area of that name, unless the country is one that it does not lie in."""
    area = wide_areas().get(place_key(name)) if name else None
    return area if area and country in (None, *area.countries) else None
