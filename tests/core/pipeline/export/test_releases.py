import csv
import json
import random
from hashlib import sha256

import pytest
from frictionless import validate

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.dataset.cases import add_update
from nightdesk.core.dataset.corrections import edit_event, merge_events, merge_people
from nightdesk.core.dataset.reviews import import_reviews
from nightdesk.core.dataset.rulings import rule_event
from nightdesk.core.dataset.tags import rename_tag
from nightdesk.core.dataset.undo import undo
from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline.export.release_check import concerns
from nightdesk.core.pipeline.export.releases import (
    amend_releases,
    release,
    released_event,
)
from nightdesk.core.records import Article, PartialDate, Place, Report, Review, Size
from nightdesk.core.store import published
from tests.making import DAYTON, SATURDAY, article, attack, confirm, events, protest

CUSCO = Place(city="Cusco", region="Cusco", country="PE", latitude=-13.5, longitude=-72.0)
LONG_AGO = PartialDate(2020, 5, 1)


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def table(released, name):
    with (released.folder / f"{name}.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def assert_valid(folder):
    report = validate(folder / "datapackage.json")
    assert report.valid, report.flatten(["type", "message"])
    sums = dict(line.split()[::-1] for line in (folder / "SHA256SUMS").read_text().splitlines())
    written = files(folder)
    del written["SHA256SUMS"]
    assert sums == {name: sha256(content).hexdigest() for name, content in written.items()}


def cited(dataset, slug, title="Fiction"):
    url = f"https://gazette.example/{slug}"
    story = Article(title, f"Fiction, {len(slug)}.", url, SATURDAY, outlet="The Gazette")
    return add_article(dataset, story).article_id


@pytest.fixture
def coded(dataset):
    confirm(dataset, "ana", cited(dataset, "march", '=1+1; "so", they say'), protest(400))
    confirm(dataset, "ben", cited(dataset, "again"), (protest(400), events(dataset)[0].id))
    confirm(dataset, "ana", cited(dataset, "dayton"), protest(None, place=DAYTON))
    victims = attack("Ada Quill", "Bo Renner", place=CUSCO)
    confirm(dataset, "ana", cited(dataset, "2026/03/13/cusco-ada-quill"), victims)
    return dataset


def test_a_release_is_a_valid_package_with_every_source(coded):
    released = release(coded, "v1.0")
    assert_valid(released.folder)
    assert released.folder == coded.folder / "exports/v1.0"
    assert [(row["url"][24:], row["withheld"]) for row in table(released, "sources")] == [
        *(("march", "False"), ("again", "False"), ("dayton", "False"), ("", "True"))
    ]
    assert table(released, "sdg")[0]["victims"] == "2"
    assert "killing" in [row["value"] for row in table(released, "codebook")]
    assert [row["change"] for row in table(released, "changes")] == ["added"] * 3
    schema = json.loads(files(released.folder)["datapackage.json"])["resources"][0]["schema"]
    assert {each["name"]: each["type"] for each in schema["fields"]}["attendees"] == "integer"


def test_it_comes_out_the_same_after_further_work_and_the_next_says_what_changed(coded):
    for size in (1, 2, 3):
        confirm(coded, "ben", article(coded), protest(size, date=PartialDate(2026, 1, size)))
    march, dayton, merged, retracted, undone = events(coded)
    first = files(release(coded, "one").folder)

    undo(coded, "ben")
    merge_events(coded, "ana", merged.number, march.number)
    rule_event(coded, "ana", retracted, "retracted", "Ada Quill made it up")
    edit_event(coded, "ana", dayton, "size", Size(9))
    confirm(
        coded, "ana", article(coded), attack("Adah Kwill", date=LONG_AGO, violations=("torture",))
    )
    merge_people(coded, "ana", *(e.values["victims"][0].code for e in events(coded, "attacks")))
    second = release(coded, "two")
    changes = {row["event_id"]: row for row in table(second, "changes")}
    assert changes.pop(dayton.id)["columns"] == "attendees"
    assert changes.pop(merged.id)["merged_into"] == march.id
    assert "urls" in changes.pop(march.id)["columns"]
    assert changes.pop(retracted.id)["reason"] == "retracted"
    assert changes.pop(undone.id)["reason"] == "no longer reported"
    assert [(row["codebook"], row["change"]) for row in changes.values()] == [("attacks", "added")]
    assert "since one: 1 added, 2 changed, 1 merged, 2 withdrawn" in str(second)
    assert_valid(second.folder)

    rename_tag(coded, "ana", "For greater funding", "For school funding")
    (coded.folder / "nightdesk.toml").write_text('release_title = "Another title"')
    with Dataset.open(coded.store.path) as later:
        assert files(release(later, "ONE", coded.folder / "again").folder) == first
        assert files(release(later, "two", coded.folder / "b").folder) == files(second.folder)


def test_nothing_in_it_leads_to_a_victim_or_to_the_teams_records(coded):
    unnamed = attack(victims=(), place=CUSCO) | {"violations": ("torture",)}
    confirm(coded, "ana", cited(coded, "beaten-in-cusco-on-13-march"), protest(5), unnamed)
    confirm(coded, "ana", cited(coded, "vigil", "A vigil for Bo Renner"), protest(6))
    one, two = release(coded, "one"), release(coded, "two")
    text = b"".join(files(one.folder).values()).decode().lower()
    named, _ = events(coded, "attacks")
    codes = [row.code for row in named.values["victims"]]
    for clue in ("quill", "renner", "beaten-in", "03/13", "-13.5", named.id, *codes):
        assert clue.lower() not in text
    rows = table(one, "attacks")
    assert {(row["date"], row["day"], row["city"]) for row in rows} == {("2026-03", "", "")}
    assert "event_number" not in rows[0]
    withheld = [row for row in table(one, "sources") if row["withheld"] == "True"]
    assert [(row["outlet"], row["published"]) for row in withheld] == [("", "")] * 4

    later = table(two, "attacks")
    assert [row["event_id"] for row in rows] == [row["event_id"] for row in later]
    assert {row["victim_code"] for row in rows} & {row["victim_code"] for row in later} == {""}
    assert table(two, "changes") == []
    assert named in [released_event(coded, row["event_id"]) for row in rows]


def test_a_case_update_goes_by_month_and_by_the_releases_own_codes(coded):
    code = events(coded, "attacks")[0].values["victims"][1].code
    confirm(coded, "ana", trial := cited(coded, "crowd-at-the-trial"), protest(30))
    day = PartialDate(2026, 4, 2)
    add_update(coded, "ana", code, "sentenced", day, article_id=trial, note="Bo got ten years")
    released = release(coded, "one")
    (update,) = table(released, "case_updates")
    victim = table(released, "attacks")[1]
    assert update == {key: victim[key] for key in ("event_id", "victim_code")} | {
        "date": "2026-04",
        "update": "sentenced",
    }
    assert b"at-the-trial" not in b"".join(files(released.folder).values())
    assert_valid(released.folder)


def test_exact_gives_the_day_and_town_and_still_no_source(coded):
    released = release(coded, "one", exact=True)
    row, _ = table(released, "attacks")
    assert (row["date"], row["city"]) == ("2026-03-13", "Cusco")
    assert b"quill" not in b"".join(files(released.folder).values()).lower()


def test_a_release_of_a_search_is_compared_with_the_last_of_that_search(coded):
    confirm(coded, "ana", article(coded), protest(date=LONG_AGO))
    assert release(coded, "recent", query="2026").release.events == 3
    release(coded, "all")
    edit_event(coded, "ana", events(coded)[1], "date", LONG_AGO)
    (row,) = table(release(coded, "recent-2", query="2026"), "changes")
    assert (row["change"], row["reason"]) == ("withdrawn", "outside the selection")


@pytest.mark.parametrize(
    ("name", "more", "cause"),
    [
        ("../up", {}, "cannot name a release"),
        ("for-ada-quill", {}, "holds a victim's name"),
        ("one", {"query": "2026"}, "cannot change"),
        ("one", {"exact": True}, "cannot change"),
        ("two", {"query": "2031"}, "no event to release"),
        ("two", {"out": "exports/one"}, "has another .* already"),
        ("two", {"out": "data.db/x"}, "cannot be written"),
    ],
)
def test_a_slip_fixes_nothing_and_harms_no_release(coded, monkeypatch, name, more, cause):
    monkeypatch.chdir(coded.folder)
    before = files(folder := release(coded, "one").folder)
    with pytest.raises(NightdeskError, match=cause):
        release(coded, name, **more)
    assert [each.name for each in published.releases(coded.store)] == ["one"]
    assert files(folder) == before


def test_the_check_lists_what_would_embarrass(coded):
    assert [each.cases for each in concerns(coded, "ana")] == [
        ("release_authors", "release_licence")
    ]
    nowhere = Place(city="Colmbuss", region="OH", country="US")
    confirm(coded, "ben", article(coded), protest(400), attack("Ada Quill", date=LONG_AGO))
    confirm(coded, "ana", article(coded), protest(place=nowhere, status="planned", date=LONG_AGO))
    confirm(coded, "ana", article(coded), protest(9), note="Is Ada Quill's vigil a protest?")
    found = concerns(coded, "ana")
    assert [each.summary for each in found] == [
        "1 pair of events may be one",
        "1 pair of victims may be one person",
        "1 event has a town that the gazetteer lacks",
        "1 plan is past its day",
        "1 question is open",
        "2 parts of the citation are not set",
    ]
    assert "Quill" not in str(found)
    assert len(concerns(coded, "ana", "2026")) == 4


def test_a_name_that_became_a_victims_holds_a_release_back_until_it_is_erased(coded):
    confirm(coded, "ana", cited(coded, "speech", "Zed Marlowe speaks"), protest(7))
    release(coded, "one"), release(coded, "two")
    assert not release(coded, "one").late_names
    confirm(coded, "ana", article(coded), attack("Zed Marlowe"))
    with pytest.raises(NightdeskError, match="coded as a victim since"):
        release(coded, "one", coded.folder / "again")
    assert not (coded.folder / "again").exists()
    forced = release(coded, "one", coded.folder / "again", anyway=True)
    assert files(forced.folder) == files(coded.folder / "exports/one")
    assert len(published.export_log(coded.store, only_with_names=True)) == 1
    third = files(release(coded, "three").folder)

    amended = amend_releases(coded.store, lambda text: text.replace("Zed Marlowe", "[erased]"))
    assert amended == ["one", "two"]
    again = release(coded, "two")
    assert (again.late_names, "An erasure changed it" in str(again)) == (False, True)
    assert b"Marlowe" not in b"".join(files(again.folder).values())
    assert_valid(again.folder)
    assert files(release(coded, "three").folder) == third


def test_an_imported_victim_holds_a_release_back_but_a_town_in_a_name_does_not(coded):
    santa_cruz = Place(city="Santa Cruz", region="CA", country="US")
    confirm(coded, "ana", cited(coded, "speech", "Zed Marlowe speaks"), protest(place=santa_cruz))
    release(coded, "one")
    confirm(coded, "ana", article(coded), attack("Ilse Santa Cruz"))
    assert not release(coded, "one").late_names
    old = Review("attacks", "ben", "imported", (Report(attack("Zed Marlowe")),), made="2020-01-01")
    import_reviews(coded, article(coded), [old], "ana")
    with pytest.raises(NightdeskError, match="coded as a victim since"):
        release(coded, "one")


def test_a_teams_own_fields_and_citation_make_a_valid_package(tmp_path):
    (tmp_path / "codebooks").mkdir()
    (tmp_path / "codebooks/protests.toml").write_text(
        '[fields.title]\nkind = "number"\ndefinition = "As when Ada Quill was held."'
    )
    (tmp_path / "nightdesk.toml").write_text(
        'release_title = "Marches: Ohio"\nrelease_authors = ["Núñez, A.", "Bell, B."]\n'
        'release_licence = "CC-BY-4.0"\nrelease_url = "https://team.example/data"'
    )
    with Dataset.open(tmp_path / "data.db", create=True) as dataset:
        reports = protest(title=3), protest(title="from when it was text"), attack("Ada Quill")
        confirm(dataset, "ana", article(dataset), *reports)
        released = release(dataset, "2026")
    assert_valid(released.folder)
    assert released.citation.startswith("Núñez, A.; Bell, B. (")
    assert 'title: "Marches: Ohio"' in (released.folder / "CITATION.cff").read_text()
    assert b"Quill" not in b"".join(files(released.folder).values())


def test_a_later_release_takes_only_the_room_of_its_changes(dataset):
    chance, store = random.Random(1), dataset.store
    rows, versions = [chance.randbytes(40).hex() for _ in range(2000)], []
    for number in range(1, 9):
        for at in chance.sample(range(2000), 1500 if number == 6 else 20):
            rows[at] = chance.randbytes(40).hex()
        versions.append({"a.csv": "\n".join(rows).encode()})
        fixed = published.Release(number, f"v{number}", "ana", "2026", "", False, 1, b"")
        with store.write():
            published.save_release(store, fixed, published.packed_files(store, versions[-1]))
    assert [published.release_files(store, number) for number in range(1, 9)] == versions
    sizes = store.column("SELECT length(content) FROM release_files ORDER BY release_id")
    assert [size > sizes[0] / 10 for size in sizes] == [True, *[False] * 4, True, False, False]
