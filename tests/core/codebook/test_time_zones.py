import pytest

from nightdesk.core.codebook.time_zones import zones_of


@pytest.mark.parametrize(
    ("town", "zones"),
    [
        ("Dayton, OH", ["America/New_York"]),
        ("El Paso, Texas", ["America/Denver"]),
        ("New York, NY", ["America/New_York"]),
        ("Nowhereville, Ohio", ["America/New_York"]),
        ("Hawaii", ["Pacific/Honolulu"]),
        ("Nairobi", ["Africa/Nairobi"]),
        ("Perth, Australia", ["Australia/Perth"]),
        ("Nowhereville, Queensland, Australia", ["Australia/Brisbane"]),
        ("Nowhereville, Japan", ["Asia/Tokyo"]),
        ("Portland", ["America/Los_Angeles", "America/New_York"]),
        ("Nowhereville", []),
        (None, []),
    ],
)
def test_a_town_has_its_own_zone_or_that_of_its_area(town, zones):
    assert [zone.key for zone in zones_of(town)] == zones
