import pytest

from nightdesk.core.places.locations import format_location
from nightdesk.core.suggest.mentions.places import find_places


def towns(reading):
    return [format_location(m.place) for m in find_places(reading) if m.level == "city"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("They met in Portland, Maine. Rain fell in Portland.", ["Portland, ME"] * 2),
        ("They met in Springfield, Mo., on Friday.", ["Springfield, MO"]),
        ("The governor of Georgia spoke in Columbus and Macon.", ["Columbus, GA", "Macon, GA"]),
        ("They met in Olympia, Washington.", ["Olympia, WA"]),
        (
            "They met in Boston, Washington and Miami.",
            ["Boston, MA", "Washington, DC", "Miami, FL"],
        ),
        ("Crowds filled Times Square.", ["New York, NY"]),
        ("Teachers from across Ohio met at the Statehouse.", ["Columbus, OH"]),
        ("They met in Spokane and in towns across Washington.", ["Spokane, WA"]),
        (
            "In Vermont, a man from Houston spoke at the Statehouse.",
            ["Houston, TX", "Montpelier, VT"],
        ),
        ("They met in Quillby, Vermont.", ["Quillby, VT"]),
    ],
)
def test_a_town_is_resolved_by_what_else_the_article_says(read, text, expected):
    assert towns(read(text)) == expected


def test_the_outlets_town_settles_a_name_that_many_towns_have(read):
    text = "They marched in Springfield on Friday."
    assert towns(read(text, town="Eugene, OR")) == ["Springfield, OR"]
    assert towns(read(text, town="Peoria, IL")) == ["Springfield, IL"]


def test_a_dateline_is_told_from_other_mentions(read):
    reading = read("BURNS, Ore. (AP) — Ranchers drove in from Boise.")
    dateline, other = find_places(reading)
    assert (dateline.form, format_location(dateline.place)) == ("dateline", "Burns, OR")
    assert reading.text[dateline.span.start : dateline.span.end] == "BURNS, Ore."
    assert other.form == "name"


def test_a_demonym_gives_its_country_and_an_old_spelling_its_town(read):
    found = find_places(read("A Nigerian reporter was held in Kiev."))
    assert [(m.form, m.place.city, m.place.country) for m in found] == [
        ("demonym", None, "NG"),
        ("name", "Kyiv", "UA"),
    ]
