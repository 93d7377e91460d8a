"""Events as points, for a map. A point is the middle of the town, never the venue."""

from collections.abc import Iterable
from typing import IO, Any

from nightdesk.core.dataset.event_values import place_in
from nightdesk.core.formats.json_values import write_array
from nightdesk.core.formats.tidy import TidyTable
from nightdesk.core.records import Place
from nightdesk.core.store.exports import CoveredEvent


def write_geojson(file: IO[bytes], events: Iterable[tuple[TidyTable, CoveredEvent]]) -> int:
    """An event's properties are the columns of its tidy table."""
    file.write(b'{"type": "FeatureCollection", "features": ')
    count = write_array(file, (_feature(table, covered) for table, covered in events))
    file.write(b"}\n")
    return count


def _feature(table: TidyTable, covered: CoveredEvent) -> dict[str, Any]:
    codebook = table.codebook
    place = place_in(codebook, covered.event.values) or Place()
    properties: dict[str, Any] = {"kind": codebook.noun}
    properties.update(zip(table.event_header, table.event_cells(covered), strict=True))
    if codebook.people_field:
        properties[codebook.people_field.name] = [
            dict(zip(table.person_header, table.person_cells(person), strict=True))
            for person in table.people(covered)
        ]
    point = {"type": "Point", "coordinates": [place.longitude, place.latitude]}
    geometry = None if place.latitude is None else point  # Its town is withheld.
    return {"type": "Feature", "geometry": geometry, "properties": properties}
