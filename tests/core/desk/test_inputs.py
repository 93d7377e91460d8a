"""What the desk offers for typed text, and where it stops."""

import pytest

from nightdesk.core.desk.drafts import Typing
from nightdesk.core.desk.edits import at_field
from nightdesk.core.desk.inputs import complete_name, offers_for
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.records import PartialDate, Place
from tests.making import DAYTON, article, attack, confirm, protest, suggest

FLAG = "Against disrespecting flag"
TEHRAN = Place(city="Tehran", country="IR")


def sheet_with(dataset, report, codebook="protests"):
    suggest(dataset, article(dataset), report, codebook=codebook)
    return Sitting(dataset, "ana").sheet


@pytest.mark.parametrize(
    ("before", "typed", "after"),
    [
        (("Civil Rights", FLAG), "police; disresp", {"Civil Rights", "Police"}),
        (("Civil Rights", FLAG), "disresp; police", {"Civil Rights", "Police"}),
        (("Civil Rights", "Police"), "police; disresp", {"Civil Rights", FLAG}),
        (("Civil Rights", FLAG), "civil rights; police", {"Civil Rights", FLAG, "Police"}),
        (("Civil Rights", FLAG), "civil rights; guns", {"Guns", FLAG}),
        (("Civil Rights", "Guns", FLAG), "guns; police", {"Civil Rights", FLAG, "Police"}),
    ],
)
def test_each_tag_of_a_typed_list_goes_in_or_comes_out(dataset, before, typed, after):
    sheet = sheet_with(dataset, protest(tags=before))
    form = at_field(sheet.known, sheet.form, "tags")
    offer = offers_for(sheet.known, form, Typing("field", text=typed))[0]
    assert set(offer.form.focused.values["tags"]) == after


@pytest.mark.parametrize("typed", ["tehran", "Tehr", "iran", "quill", "killed in tehran"])
def test_match_finds_an_event_that_is_not_like_the_form(dataset, typed):
    long_ago = attack("Ada Quill", place=TEHRAN, date=PartialDate(2021, 5, 2))
    confirm(dataset, "ben", article(dataset), long_ago, protest(place=TEHRAN))
    confirm(dataset, "ben", article(dataset), attack("Cy Thorn", place=DAYTON))
    sheet = sheet_with(dataset, attack("Bo Renner"), "attacks")
    (offer,) = offers_for(sheet.known, sheet.form, Typing("match", text=typed))
    assert "Ada Quill" in offer.label and offer.form.focused.event_id


@pytest.mark.parametrize(
    ("typed", "text", "name"),
    [
        ("sobol", "Police held Irina Sobol. Ms Sobol said no. Ms Sobol's son left.", "Irina Sobol"),
        ("sobol", "Dr Sobol spoke. Veteran Reporter Irina K. Soból was held.", "Irina K. Soból"),
        ("sobol", "Only Ms Sobol is named.", "Sobol"),
        ("velde", "They took Una Velde Soto. Ms Velde is 40.", "Una Velde Soto"),
        ("una", "They took Alderwoman Una Velde Soto.", "Una Velde Soto"),
        ("una so", "They took Una Velde Soto and Una Marsh.", "Una Velde Soto"),
        ("rashid", "On Friday Omar al-Rashid was freed.", "Omar al-Rashid"),
        ("Bo Renner", "Nobody is named.", "Bo Renner"),
    ],
)
def test_part_of_a_name_completes_to_the_full_name(typed, text, name):
    assert complete_name(typed, f"Fiction. {text}")[0] == name


@pytest.mark.parametrize(
    ("status", "date", "stops"),
    [
        ("planned", PartialDate(2026, 3, 13), True),
        ("planned", PartialDate(2026, 2), True),
        ("planned", PartialDate(2026, 3, 14), False),
        ("planned", PartialDate(2026, 3), False),
        ("held", PartialDate(2026, 3, 15), True),
        ("held", PartialDate(2026, 3, 14), False),
        ("held", PartialDate(None, 12, 1), False),
        ("cancelled", PartialDate(2026, 3, 1), False),
    ],
)
def test_a_date_on_the_wrong_side_of_publication_is_a_stop(dataset, status, date, stops):
    sheet = sheet_with(dataset, protest(status=status, date=date))
    assert ["came out on 2026-03-14" in stop.question for stop in sheet.stops] == [True] * stops
