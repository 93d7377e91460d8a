"""No default export, other than the two full copies, gives a victim's name away."""

import csv
import io
import json
import random
import zipfile

import pytest
from msgspec.structs import replace

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.dataset.cases import add_update
from nightdesk.core.dataset.rulings import rule_event
from nightdesk.core.pipeline.export import FORMATS, export
from nightdesk.core.pipeline.export.victim_names import VictimNames
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.records import Article, Person, Place, Size
from nightdesk.core.text import fold
from tests.making import COLUMBUS, FRIDAY, article, attack, confirm, events, protest

DISCREET = [name for name, format in FORMATS.items() if not format.full_copy]
OWN_FIELDS = '[fields]\nnotes = {kind = "text"}\nlead = {kind = "choice", options = ["a", "b"]}'
COUNT_LOVE = (
    "Date,Location,Attendees,Event (legacy; see tags),Tags,Curated,Source,Total Articles\n"
    '2026-03-13,"Quillón\xa0Park, Dayton, Oh",,Other (Zenaida Quillón),Other,Yes,'
    "https://a.example/for-zenaida-quillon,1\n"
)


def text_of(dataset, format, **shown):
    file = io.BytesIO()
    export(dataset, format, file, **shown)
    if format != "xlsx":
        return file.getvalue().decode(errors="replace" if format == "sqlite" else "strict")
    with zipfile.ZipFile(file) as book:
        return "".join(book.read(name).decode() for name in book.namelist())


@pytest.fixture(scope="module")
def everywhere(tmp_path_factory):
    """Zenaida Quillón's name is in every place that can hold text."""
    folder = tmp_path_factory.mktemp("names")
    (folder / "codebooks").mkdir()
    for name in ("protests", "attacks"):
        (folder / f"codebooks/{name}.toml").write_text(OWN_FIELDS)
    with Dataset.open(folder / "data.db", create=True) as dataset:

        def code(title, path, *reports):
            url = f"https://gazette.example/{path}"
            added = add_article(dataset, Article(title, f"Fiction: {path}.", url))
            confirm(dataset, "ana", added.article_id, *reports)

        victim = {"name": "Zenaida Quillón", "keywords": "secret beat", "nickname": "secret alias"}
        home = replace(COLUMBUS, venue="secret house")
        row = Person(victim | {"types": ("journalist",)})
        harm = attack(victims=(row,), place=home, notes="secret note", dropped_field="secret")
        code("A secret headline", "secret-slug", harm, protest())
        (attacked,) = events(dataset, "attacks")
        rule_event(dataset, "ana", attacked, "verified", "Zenaida's secret lawyer")
        rule_event(dataset, "ana", events(dataset)[0], "verified", "Zenaida's secret sister")
        hers = attacked.values["victims"][0].code
        add_update(dataset, "ana", hers, "other", FRIDAY, article_id=1, note="Zenaida's secret")
        typed = Place(city="outside Quillon's flat", country="Zenaida's country")
        code("Another", "another", attack(victims=(Person({"size": 3}),), place=typed))
        crowd = {"size": Size(20, "dozens of Quillón's friends")}
        named = {
            "place": replace(COLUMBUS, venue="Quillón Memorial"),
            "tags": ("Civil Rights", "Justice for Zenaida"),
            "notes": "led by QUILLON's sister",
            "lead": "Zenaida, typed while this field was text",
        }
        code("Vigil for Zenaida", "vigil?for=Zenaida%20Quill%C3%B3n", protest(**named) | crowd)
        code("#FreeZenaida", "freezenaidaquillon", protest())
        code("Nothing here", "quillon-profile")
        code("Teachers march", "teachers", protest(place=replace(COLUMBUS, venue="Statehouse")))
        (folder / "history.csv").write_text(COUNT_LOVE, encoding="utf-8")
        import_file(dataset, folder / "history.csv", "ana")
        yield dataset


@pytest.mark.parametrize("format", DISCREET)
@pytest.mark.parametrize("exact", [False, True])
def test_no_column_holds_the_name_or_what_leads_to_it(everywhere, format, exact):
    text = fold(text_of(everywhere, format, exact=exact))
    assert [word for word in ("zenaida", "quill", "secret") if word in text] == []


@pytest.mark.parametrize("format", ["protests-csv", "countlove-csv", "countlove-json", "geojson"])
def test_what_names_nobody_is_kept(everywhere, format):
    text = text_of(everywhere, format)
    assert all(kept in text for kept in ("gazette.example/teachers", "Statehouse", "Civil Rights"))


@pytest.mark.parametrize("format", [name for name in FORMATS if name != "sdg"])
def test_names_are_there_when_asked_for(everywhere, format):
    assert "Zenaida" in text_of(everywhere, format, with_names=True)


def test_a_victim_goes_by_their_code_and_the_export_says_so(everywhere):
    code = events(everywhere, "attacks")[0].values["victims"][0].code
    assert code in text_of(everywhere, "attacks-csv")
    assert code not in text_of(everywhere, "protests-csv")
    assert "names are left out" in str(export(everywhere, "protests-csv", io.BytesIO()))
    assert "names are included" in str(export(everywhere, "jsonl", io.BytesIO()))


def test_an_id_from_a_file_cannot_carry_the_name_out(dataset):
    victims = [{"name": "Ada Quill", "person_id": "ada-quill"}]
    record = {"text": "Fiction.", "attacks": [{"event_id": "quill-2026", "victims": victims}]}
    (dataset.folder / "a.jsonl").write_text(json.dumps(record))
    import_file(dataset, dataset.folder / "a.jsonl", "ana", reviewed=True)
    assert "quill" not in text_of(dataset, "attacks-csv")


@pytest.mark.parametrize("given", ["kisumu-4", "v-20260313", "13mar-b", "March13", "v7", "mar2026"])
@pytest.mark.parametrize("format", ["attacks-csv", "geojson"])
def test_an_id_from_a_file_cannot_carry_the_day_or_the_town_out(dataset, format, given):
    told = {"event_id": given, "date": "2026-03-13", "city": "Kisumu", "country": "KE"}
    told["victims"] = [{"name": "Ada Quill", "person_id": given}]
    (dataset.folder / "a.jsonl").write_text(json.dumps({"text": "Fiction.", "attacks": [told]}))
    import_file(dataset, dataset.folder / "a.jsonl", "ana", reviewed=True)
    assert (given in text_of(dataset, format)) == (given in ("v7", "mar2026"))


def attack_row(dataset, **shown):
    (row,) = csv.DictReader(io.StringIO(text_of(dataset, "attacks-csv", **shown)))
    return [row[name] for name in ("date", "day", "city", "region", "country", "latitude")]


def test_an_attack_loses_its_day_and_town_unless_exact_is_asked_for(dataset):
    doorstep = Place("her home", "Kisumu", None, "KE", -0.09123, 34.75123)
    confirm(dataset, "ana", article(dataset), attack("Ada Quill", place=doorstep))
    assert attack_row(dataset) == ["2026-03", "", "", "Kisumu County", "KE", ""]
    assert json.loads(text_of(dataset, "geojson"))["features"][0]["geometry"] is None
    assert "by month and region" in str(export(dataset, "xlsx", io.BytesIO()))
    *named, latitude = attack_row(dataset, exact=True)
    assert named == ["2026-03-13", "13", "Kisumu", "Kisumu County", "KE"]
    assert 0 < abs(float(latitude) - doorstep.latitude) < 0.1
    assert attack_row(dataset, with_names=True)[-1] == "-0.09123"


def test_no_region_is_guessed_for_a_town_that_several_have(dataset):
    place = Place(city="Springfield", country="US")
    confirm(dataset, "ana", article(dataset), attack("Ada Quill", place=place))
    assert attack_row(dataset)[2:5] == ["", "", "US"]


@pytest.mark.parametrize("exact", [False, True])
def test_an_attacks_place_never_goes_out_as_typed(dataset, exact):
    address = "7 Larkspur Lane"
    places = [
        Place(city=address, country="MX"),
        Place(city=f"Oaxaca ({address})", country="MX"),
        Place(region=address, country="US"),
        Place(city="Oaxaca", region=f"Oaxaca, {address}", country="MX"),
        Place(country=address),
        Place(city="Dayton", region="OH", country="US", written=f"{address}, Dayton, OH"),
    ]
    confirm(dataset, "ana", article(dataset), *(attack("Ada Quill", place=p) for p in places))
    numbered = [{"event_id": "larkspur-7", "venue": address}, {"event_id": "2026-03-13-a"}]
    (dataset.folder / "a.jsonl").write_text(json.dumps({"text": "Fiction.", "attacks": numbered}))
    import_file(dataset, dataset.folder / "a.jsonl", "ana", reviewed=True)
    for format in DISCREET:
        text = text_of(dataset, format, exact=exact).lower()
        assert ("larkspur" in text, "03-13-a" in text) == (False, False), format


@pytest.mark.parametrize(
    "victim", ["Liberty", "Justice", "Tom Price", "Eva Santa Cruz", "Victoria"]
)
def test_a_protest_that_has_nothing_to_do_with_a_victim_is_whole(dataset, victim):
    text = "This is fiction. They met at the Hall of Justice. Liberty for all, they sang."
    url = "https://gazette.example/santa-cruz-rally-for-justice-liberty-and-a-fair-price"
    added = add_article(dataset, Article("Rally for Justice in Santa Cruz", text, url))
    tags = ("Civil Rights", "For racial justice", "For price controls", "Liberty caucus")
    places = [
        Place("Liberty Hall of Justice", "Santa Cruz", "CA", "US"),
        Place("Victoria Price Library", "Santa Cruz", "CA", "US"),
    ]
    confirm(dataset, "ana", added.article_id, *(protest(place=p, tags=tags) for p in places))
    before = [text_of(dataset, format) for format in ("protests-csv", "countlove-csv")]
    confirm(dataset, "ana", article(dataset), attack(victim))
    assert [text_of(dataset, format) for format in ("protests-csv", "countlove-csv")] == before
    assert all(tag in text_of(dataset, "countlove-json").split("\n")[0] for tag in tags)


@pytest.mark.parametrize("format", ["protests-csv", "countlove-json", "xlsx"])
@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("This is fiction. They lit candles for Comfort, who is in jail.", "Comfort's case"),
        ("This is fiction. Comfort was jailed in May.", "Comfort's case"),
        ("This is fiction.", "Free Comfort"),
    ],
)
def test_a_name_of_one_word_is_dropped_where_it_means_the_victim(dataset, format, text, tag):
    confirm(dataset, "ana", article(dataset), attack("Comfort"))
    vigil = protest(tags=("Other", tag))
    confirm(dataset, "ana", article(dataset, "Vigil for Comfort", text), vigil)
    assert "Comfort" not in text_of(dataset, format)


def test_a_name_of_one_word_stays_where_the_article_means_a_place(dataset):
    confirm(dataset, "ana", article(dataset), attack("Florence"))
    text = "This is fiction. Buses came from Florence, and drove through Florence again."
    confirm(dataset, "ana", article(dataset, "Florence joins in", text), protest())
    assert "Florence joins in" in text_of(dataset, "protests-csv")


def test_a_town_or_a_hall_that_shares_a_victims_name_stays(dataset):
    confirm(dataset, "ana", article(dataset), attack("Rita Columbus", "Ann Hall"))
    place = replace(COLUMBUS, venue="Columbus City Hall")
    confirm(dataset, "ana", article(dataset), protest(place=place))
    assert "Columbus City Hall, Columbus, OH" in text_of(dataset, "countlove-csv")


def test_count_loves_rows_keep_what_only_shares_a_word_with_a_victim(dataset):
    confirm(dataset, "ana", article(dataset), attack("Zenaida Foley", "A. A. Quillón"))
    rows = COUNT_LOVE.partition("\n")[0] + (
        '\n2026-03-13,"Foley Square, New York, NY",,Other,Other,Yes,https://a.example/a/a/zenaida,1\n'
    )
    (dataset.folder / "history.csv").write_text(rows)
    import_file(dataset, dataset.folder / "history.csv", "ana")
    assert text_of(dataset, "countlove-csv") == rows


@pytest.mark.parametrize("format", ["protests-csv", "countlove-csv", "countlove-json"])
@pytest.mark.parametrize("mourned", ["Tom Reyes", "Una Foley"])
def test_a_common_surname_is_dropped_only_where_an_article_means_the_victim(
    dataset, format, mourned
):
    confirm(dataset, "ana", article(dataset), attack("Una Foley"))
    vigil = protest(place=replace(COLUMBUS, venue="Foley Square"))
    confirm(dataset, "ana", article(dataset), vigil)
    later = article(dataset, text=f"Fiction: they mourned {mourned}.")
    confirm(dataset, "ana", later, (vigil, events(dataset)[0].id))
    assert ("Foley" in text_of(dataset, format)) == (mourned != "Una Foley")


@pytest.mark.parametrize(
    ("text", "names_one"),
    [
        ("Ann Hall Plaza", True),
        ("free-wu-li", True),
        ("ann-halls-funeral", True),
        ("remembering-o-doyle", True),
        ("声援林晓雨的集会", True),
        ("the van der Meulen case", True),
        ("a van outside the hall, by Li", False),
        ("Annual planning rally", False),
        ("van der Valk Hotel", False),
        ("rally-for-5-year-old-girl", False),
        ("Vigil for May Hall", True),
    ],
)
def test_what_counts_as_a_name(text, names_one):
    names = VictimNames(
        [
            "Dr Ann Hall",
            "Li Wu",
            "Una O’Doyle",
            "林晓雨",
            "Piet van der Meulen",
            "may hall",
            "12-year-old girl",
        ],
        ["hall", "may"],
    )
    assert names.any_part_in(text) == names_one


def test_a_coders_note_leaves_in_the_full_copy_only(dataset):
    record = {"text": "Fiction.", "protests": [{"attendees": 4, "coder_note": "Ask Yara"}]}
    (dataset.folder / "a.jsonl").write_text(json.dumps(record))
    import_file(dataset, dataset.folder / "a.jsonl", "ana", reviewed=True)
    assert json.loads(text_of(dataset, "jsonl"))["protests"][0]["coder_note"] == "Ask Yara"
    assert [name for name in DISCREET if "Yara" in text_of(dataset, name)] == []


def test_a_name_in_full_is_found_whatever_stands_between_its_words():
    names, lot = VictimNames(["Zénaida O'Quill"], []), random.Random(0)
    for _ in range(300):
        first = lot.choice(["Zénaida", "Zenaida", "Z%C3%A9naida", "FreeZenaida"])
        last = lot.choice(["O'Quill", "O’Quill's", "OQuill", "oquills"])
        between = lot.choice([" ", "-", "%20", "\xa0", " “", ", "])
        assert names.is_named_in_full({"zenaida"}, f"Of {first}{between}{last}, fiction.")
        assert not names.is_named_in_full({"zenaida"}, f"{first}{between}met Quill.")
