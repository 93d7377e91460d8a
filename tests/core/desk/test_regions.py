"""A town has one region, whichever way it comes."""

import json

import pytest

from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.places.gazetteer import gazetteer
from nightdesk.core.places.search import search_places
from nightdesk.core.records import Guess, Place, SuggestedReport
from tests.making import article, attack, events, suggest


@pytest.mark.parametrize(("town", "rank"), [("Tehran", 0), ("San Isidro", 3)])
def test_a_prefilled_town_has_the_region_of_a_typed_one(dataset, town, rank):
    meant = [entry.place for entry in gazetteer().lookup(town) if entry.place.city][rank]
    guessed = Place(None, meant.city, None, meant.country, meant.latitude, meant.longitude)
    other = Guess(0.5, sure=False, alternatives=(Place(city="Shiraz", country="IR"), None))
    report = SuggestedReport(attack("Ada Quill", place=guessed), {"place": other})
    suggest(dataset, article(dataset), report, codebook="attacks")
    entry = Sitting(dataset, "ana").sheet.form.focused
    assert (entry.values["place"], entry.alternatives["place"][0].region) == (meant, "Fars")


def test_an_imported_town_has_that_region_too_while_its_report_stays_as_written(dataset, tmp_path):
    given = {"city": "Tehran", "country": "IR", "violations": ["killing"], "victims": []}
    file = tmp_path / "coded.jsonl"
    file.write_text(json.dumps({"title": "A story", "text": "Fiction.", "attacks": [given]}))
    import_file(dataset, file, "ana", reviewed=True)
    assert events(dataset, "attacks")[0].values["place"] == search_places("tehran")[0]
    assert reviews_of(dataset, 1)["attacks"].reports[0].values["place"].region is None
