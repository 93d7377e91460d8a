import csv
import json

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.corrections import merge_people
from nightdesk.core.dataset.loose_ends import duplicate_people, keep_apart
from nightdesk.core.pipeline.export import export
from nightdesk.core.pipeline.intake import import_file
from tests.making import events


def take(dataset, *reports):
    """Each report is a list of names and group sizes, and is about the same attack."""
    lines = (
        {
            "url": f"https://gazette.example/{number}",
            "text": f"This is fiction, number {number}.",
            "attacks": [{"event_id": "raid", "violations": ["killing"], "victims": victims}],
        }
        for number, rows in enumerate(reports, 1)
        for victims in [[{"name" if isinstance(r, str) else "size": r} for r in rows]]
    )
    (path := dataset.folder / "in.jsonl").write_text("\n".join(map(json.dumps, lines)))
    import_file(dataset, path, "ana", reviewed=True)


def test_a_victims_row_cites_an_article_that_names_them(dataset):
    take(dataset, ["Marsh"], ["Bo Lind", 12], ["Ada Marsh"])
    path = export(dataset, "attacks-csv", dataset.folder / "out.csv", with_names=True).path
    rows = csv.DictReader(path.read_text().splitlines())
    assert [(row["victim_name"], row["url"][-1]) for row in rows] == [
        ("Ada Marsh", "3"),
        ("Bo Lind", "2"),
        ("", "2"),
    ]


def test_sdg_says_whom_it_left_out(dataset):
    take(dataset, ["Ada Marsh", "Bo Lind", 12])
    said = str(export(dataset, "sdg", dataset.folder / "out.csv"))
    assert "Left out: 2 victims and 1 group of 12 with no role" in said


def test_a_full_copy_has_the_same_victims_and_no_question_that_was_answered(dataset, tmp_path):
    take(dataset, ["Marsh", 12], ["Ada Marsh", 12], [14], ["Yusuf Karim"], ["Jousef Kareem"])
    _, twelve, fourteen, yusuf, _ = (
        row.code for row in events(dataset, "attacks")[0].values["victims"]
    )
    keep_apart(dataset, "ana", twelve, fourteen)
    merge_people(dataset, "ana", yusuf, fourteen)
    still_open = [(pair.older.code, pair.newer.code) for pair in duplicate_people(dataset, "ana")]
    path = export(dataset, "jsonl", tmp_path / "copy.jsonl").path
    with Dataset.open(tmp_path / "copy.db", create=True) as copy:
        import_file(copy, path, "ben")
        ours, theirs = (events(each, "attacks")[0].values["victims"] for each in (dataset, copy))
        assert [(row.code, row.values) for row in theirs] == [
            (row.code, row.values) for row in ours
        ]
        assert theirs[2].values["size"] == 13
        pairs = duplicate_people(copy, "ben")
        assert [(pair.older.code, pair.newer.code) for pair in pairs] == still_open


def test_hundreds_of_reports_of_one_attack_take_a_few_actions(dataset):
    take(dataset, *[["Ada Marsh", 12]] * 900)
    (event,) = events(dataset, "attacks")
    assert (event.articles, len(event.values["victims"])) == (900, 2)
    assert dataset.store.value("SELECT count(*) FROM changesets") == 2
