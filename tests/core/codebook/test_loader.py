import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from nightdesk.core.codebook import Context
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import PartialDate, Person, Place, Size

ARRESTS = '[fields.arrests]\nkind = "number"\ndefinition = "People held — by police."\n'
EVERY_SHAPE = [
    *(True, 7, "text", ("a", "b"), PartialDate(2026, 3), Place(city="Quillby"), Size(0)),
    (Person({"name": "Ana Rao"}),),
]


def test_a_team_adds_a_field_in_three_lines(edited, protests):
    book = edited("protests", ARRESTS)
    assert [f.name for f in book.fields] == [*(f.name for f in protests.fields), "arrests"]
    values = book.with_value({}, "arrests", book.field("arrests").kind.parse("1,200", Context()))
    assert book.to_record(values)["arrests"] == 1200
    assert book.summary(values) == "arrests 1,200"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(edited, encoding):
    book = edited(
        "Protests", ARRESTS.replace("number", "Number").replace("\n", "\r\n").encode(encoding)
    )
    assert book.field("arrests").definition == "People held — by police."


def test_a_team_adds_a_tag_and_an_option_without_losing_the_rest(edited):
    tags = edited("protests", '[fields.tags.positions]\n"For trams" = "Other"').field("tags").kind
    assert (len(tags.known), tags.known["For trams"].category) == (492, "Other")
    book = edited("attacks", "[fields.violations.options.exile]")
    for field in (book.field("violations"), book.people_field.fields[-1]):
        assert [option.name for option in field.kind.options][-2:] == ["other", "exile"]


def test_a_team_adds_a_codebook(edited):
    book = edited(
        "strikes",
        'keywords = ["strik"]\n[fields.sector]\nkind = "choice"\n'
        'options = ["health", "transport"]\nrequired = true',
    )
    assert (book.noun, book.wants_link("Nurses striking")) == ("strike", True)
    assert book.problems({})[0].message == "Fill in “sector”."
    assert book.from_record({"sector": "Health"}) == ({"sector": "health"}, {})


def test_a_second_date_place_and_size_have_their_own_keys(edited):
    book = edited("protests", '[fields]\nend.kind = "date"\nto.kind = "place"\nfoes.kind = "size"')
    values = book.defaults() | {"date": PartialDate(2026), "end": PartialDate(None, 3)}
    values |= {"place": Place(city="A"), "to": Place(city="B"), "size": Size(1), "foes": Size(2)}
    record = book.to_record(values)
    assert (record["end_month"], record["to_city"], record["foes"]) == (3, "B", 2)
    assert book.from_record(record) == (values, {})


def test_removing_a_field_takes_its_rules_along_and_keeps_its_values(edited):
    removals = "[fields]\nperpetrator_mentioned.removed = true\nviolations.removed = true"
    book = edited("attacks", removals)
    assert book.with_value({}, "perpetrator_type", "other_state_actors").keys() == {
        "perpetrator_type"
    }
    assert book.to_record({"violations": ("killing",)})["violations"] == ("killing",)


def test_a_removed_option_is_still_shown_and_exported(edited):
    book = edited("attacks", "[fields.violations.options.torture]\nremoved = true")
    values = {"violations": ("killing", "torture")}
    assert book.field("violations").kind.show(values["violations"]) == "killing; torture"
    assert book.from_record(book.to_record(values)) == (
        {"violations": ("killing",)},
        {"former_violations": ["torture"]},
    )


@pytest.mark.parametrize("old", EVERY_SHAPE)
def test_a_value_outlives_a_change_of_kind(protests, attacks, old):
    for book in (protests, attacks):
        for field in (field for field in book.fields if not field.kind.fits(old)):
            values = {field.name: old}
            assert field.kind.show(old)
            assert field.kind.combine([old, old]) == old
            assert (field.kind.terms(old), book.summary(values)) == ([], "")
            assert field.name not in [problem.field for problem in book.problems(values)]
            _, extras = book.from_record(json.loads(json.dumps(book.to_record(values))))
            assert list(extras) == [f"former_{field.name}"]


def test_free_text_beside_victims_is_private_unless_the_team_says_otherwise(edited):
    book = edited(
        "attacks", '[fields]\nnotes.kind = "text"\nlaw = {kind = "text", private = false}'
    )
    assert book.summary({"notes": "Ana's flat", "law": "Article 9"}) == "Article 9"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('[fields.arrests]\nkind = "integer"', "fields.arrests.kind: must be one of flag"),
        ('[fields.arrests]\nlabel = "arrests"', "fields.arrests.kind"),
        (ARRESTS + 'lable = "x"', "fields.arrests.lable"),
        (ARRESTS + 'required = "yes"', "fields.arrests.required"),
        (ARRESTS + 'only_if = "date"', "fields.arrests.only_if"),
        ('[fields.mood]\nkind = "choice"', "fields.mood.options"),
        ('[fields.city]\nkind = "text"', "fields.city: exports already write “city”"),
        ('[fields."Police Count"]\nkind = "number"', "fields.Police Count: a name is"),
        ('[fields.tags.details]\nTrams = "Transit"', "fields.tags.details.Trams"),
        ('[fields.tags.opposites]\n"For war" = "Peace"', "“Peace” is not among the positions"),
        ("[fields.sise]\nremoved = true", "fields.sise"),
        ('[field.arrests]\nkind = "number"', "unknown field `field`"),
        ('fields.arrests = "number"', "fields.arrests"),
        ("[fields.arrests\n", "line 1"),
        (ARRESTS.encode() + b"# \x81", "Save it again as UTF-8"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_key(edited, text, named):
    with pytest.raises(NightdeskError, match=f"protests.toml.*{re.escape(named)}"):
        edited("protests", text)


def test_the_manuals_examples_load(edited):
    manual = (Path(__file__).parents[3] / "docs" / "codebooks.md").read_text(encoding="utf-8")
    examples = re.findall(r"```toml\n# codebooks/(\w+)\.toml\n(.*?)```", manual, re.DOTALL)
    assert len(examples) == manual.count("```toml") > 0
    for name, text in examples:
        assert edited(name, text).name == name


def test_loading_and_showing_open_no_gazetteer(tmp_path):
    script = (
        "from nightdesk.core.codebook import load_codebooks\n"
        "book = load_codebooks()['attacks']\n"
        "print(book.summary(book.from_record({'city': 'Lagos', 'country': 'Nigeria'})[0]))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], env={"XDG_CACHE_HOME": tmp_path}, capture_output=True
    )
    assert done.stdout.strip() == b"Lagos, Nigeria"
    assert not any(tmp_path.iterdir())
