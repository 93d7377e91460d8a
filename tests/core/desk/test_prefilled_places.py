import pytest

from nightdesk.core.codebook.gazetteer import gazetteer
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.records import Guess, Place, SuggestedReport
from tests.making import article, attack, suggest


@pytest.mark.parametrize(("town", "rank"), [("Tehran", 0), ("San Isidro", 3)])
def test_a_prefilled_town_has_the_region_of_a_typed_one(dataset, town, rank):
    meant = [entry.place for entry in gazetteer().lookup(town) if entry.place.city][rank]
    guessed = Place(None, meant.city, None, meant.country, meant.latitude, meant.longitude)
    other = Guess(0.5, sure=False, alternatives=(Place(city="Shiraz", country="IR"), None))
    report = SuggestedReport(attack("Ada Quill", place=guessed), {"place": other})
    suggest(dataset, article(dataset), report, codebook="attacks")
    entry = Sitting(dataset, "ana").sheet.form.focused
    assert (entry.values["place"], entry.alternatives["place"][0].region) == (meant, "Fars")
