import pytest

from nightdesk.core.codebook import Context
from nightdesk.core.codebook.kinds.place import PlaceKind
from nightdesk.core.errors import NightdeskError
from nightdesk.core.places.gazetteer import ensure, gazetteer
from nightdesk.core.places.locations import distance_km, format_location, parse_location
from nightdesk.core.records import Place

KIND = PlaceKind("place")


def offered(typed, near=None):
    context = Context(near=near and parse_location(near))
    return [KIND.show(place) for place in KIND.offers(typed, context)]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("columbus oh", "Columbus, OH"),
        ("columbus g", "Columbus, GA"),
        ("colum", "Columbus, OH"),
        ("Columbus, Ga.", "Columbus, GA"),
        ("statehouse, columbus oh", "Statehouse, Columbus, OH"),
        ("statehouse columbus ohio", "Statehouse, Columbus, OH"),
        ("union square, new york", "Union Square, New York, NY"),
        ("yellow springs", "Yellow Springs, OH"),
        ("saint louis", "St. Louis, MO"),
        ("nyc", "New York, NY"),
        ("philadelpha", "Philadelphia, PA"),
        ("san juan pr", "San Juan, PR"),
        ("Richmond, CA", "Richmond, CA"),
        ("Oaxaca, Mexico", "Oaxaca, Oaxaca, Mexico"),
        ("oaxaca state", "Oaxaca, Mexico"),
        ("sao paulo", "São Paulo, São Paulo, Brazil"),
        ("bombay", "Mumbai, Maharashtra, India"),
        ("new delhi", "New Delhi, Delhi, India"),
        ("Tbilisi, Georgia", "Tbilisi, Georgia"),
        ("ohio", "Ohio (state)"),
        ("burma", "Myanmar"),
    ],
)
def test_the_place_that_was_meant_comes_first(typed, meant):
    assert offered(typed)[0] == meant


def test_towns_near_the_outlet_come_first():
    assert offered("springf", near="Dayton, OH")[0] == "Springfield, OH"
    assert offered("portland", near="Bangor, ME")[0] == "Portland, ME"
    assert offered("portland")[0] == "Portland, OR"


def test_text_that_the_gazetteer_lacks_is_the_last_offer():
    assert offered("colum")[-1] == "colum"
    assert offered("Quillby")[-1] == "Quillby"


@pytest.mark.parametrize("typed", ["Quillby, OH", "Quillby, Mexico", "Jackson, IL", "Newtown, CT"])
def test_an_unknown_town_is_not_swapped_for_a_known_one(typed):
    place = KIND.parse(typed, Context())
    assert (format_location(place), place.city) == (typed, typed.split(",")[0])


@pytest.mark.parametrize(
    "place",
    [
        Place("City Hall", "Austin", "TX", "US"),
        Place(region="GA", country="US"),
        Place(country="GE"),
        Place(region="Oaxaca", country="MX"),
        Place(region="Quillshire", country="GB"),
        Place("Capitol", region="OH", country="US"),
        Place(city="Quillby", region="Oaxaca", country="MX"),
    ],
)
def test_a_place_can_be_retyped(place):
    assert KIND.same(KIND.parse(KIND.as_typed(place), Context()), place)


def test_a_location_is_split_and_located():
    place = parse_location("Tip O'Neill, Jr. Building, Boston, MA")
    assert (place.venue, place.city, place.region) == ("Tip O'Neill, Jr. Building", "Boston", "MA")
    assert distance_km(place, parse_location("New York, NY")) == pytest.approx(306, abs=3)
    assert distance_km(place, parse_location("Quillby, MA")) is None


@pytest.mark.parametrize("text", ["Space", "Miami, Fl", "Las\xa0Vegas, NV", "Tijuana, Mexico"])
def test_an_imported_location_goes_out_as_it_came(text):
    assert format_location(KIND.from_record(KIND.to_record(parse_location(text)))) == text


def test_a_location_cannot_command_the_terminal():
    assert format_location(parse_location("\x1b[2JAustin, TX")) == "Austin, TX"


def test_lookup_knows_other_spellings_and_lists_the_biggest_first():
    entries = gazetteer().lookup("KIEV")
    assert (entries[0].place.city, entries[0].own_name) == ("Kyiv", False)
    assert [entry.level for entry in gazetteer().lookup("georgia")[:2]] == ["region", "country"]


def test_spelling_does_not_make_another_place():
    spelt_out = Place(city="saint paul", region="Minnesota", country="US")
    assert KIND.same(spelt_out, parse_location("St. Paul, MN"))
    assert not KIND.same(parse_location("Portland, OR"), parse_location("Portland, ME"))


def test_an_event_takes_the_fullest_place_that_agrees_with_most_reports():
    places = map(parse_location, ["Mall, Dayton, OH", "Columbus, OH", "Statehouse, Columbus, OH"])
    assert format_location(KIND.combine(list(places))) == "Statehouse, Columbus, OH"


def test_a_cache_that_cannot_be_written_is_explained(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    with pytest.raises(NightdeskError, match="XDG_CACHE_HOME"):
        ensure()


@pytest.mark.parametrize(
    ("typed", "region", "country"),
    [
        ("kashmir", "Kashmir", None),
        ("kashmir pakistan", "Kashmir", "PK"),
        ("kurdistan", "Kurdistan", None),
        ("Kurdistan, Iran", "Kurdistan Province", "IR"),
        ("artsakh", "Nagorno-Karabakh", None),
        ("darfur", "Darfur", "SD"),
        ("mindan", "Mindanao", "PH"),
        ("sinai", "Sinai", "EG"),
        ("donbass", "Donbas", "UA"),
        ("papua", "Papua", "ID"),
        ("balochistan", "Balochistan", "PK"),
    ],
)
def test_a_well_known_area_is_a_region_with_no_country_guessed(typed, region, country):
    place = KIND.parse(typed, Context())
    assert place == Place(region=region, country=country)
    assert KIND.parse(KIND.as_typed(place), Context()) == place


def test_a_town_is_found_inside_a_wide_area():
    for town, area in [("nyala", "darfur"), ("davao", "mindanao"), ("erbil", "kurdistan")]:
        assert offered(f"{town}, {area}")[0] == offered(town)[0]
    assert offered("Manila, Mindanao")[0] == "Manila, Mindanao, Philippines"
    assert offered("Patagonia, AZ")[0] == "Patagonia, AZ"


@pytest.mark.parametrize(
    "typed",
    ["14 Calle Olmo, Mexico", "calle olmo mexico", "9 Elm St, OH", "her home, Kenya", "9 Elm"],
)
def test_an_address_is_a_venue_and_never_a_town(typed):
    for place in (KIND.parse(typed, Context()), parse_location(typed)):
        assert place.venue and not place.city


def test_a_town_with_a_number_or_a_street_in_its_name_is_still_a_town():
    assert parse_location("6th of October City, Egypt").city == "6th of October City"
    assert KIND.parse("mountain home id", Context()).city == "Mountain Home"


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        (Place(city="Tehran", country="IR"), "tehran"),
        (Place(city="Tehran"), "tehran"),
        (Place(city="Tehran", region="Tehran Province", country="IR"), "tehran"),
        (Place(city="Kisumu", region="Nyanza", country="KE"), "kisumu"),
        (Place(city="Nyala", region="Darfur", country="SD"), "nyala"),
        (Place(city="Dayton", region="Ohio", country="US"), "dayton oh"),
    ],
)
def test_a_written_town_gets_the_region_that_typing_gives_it(written, typed):
    ours, theirs = KIND.standard(written), KIND.parse(typed, Context())
    assert (ours.region, ours.country) == (theirs.region, theirs.country)


@pytest.mark.parametrize(
    "place",
    [
        Place(city="Springfield", country="US"),
        Place(city="Quillby", country="MX"),
        Place(city="Srinagar", region="Kashmir"),
        Place(city="Tehran", country="IR", latitude=29.0, longitude=60.0),
    ],
)
def test_no_region_is_guessed_where_another_town_may_be_meant(place):
    assert KIND.standard(place) == place
