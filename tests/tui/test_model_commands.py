import json

import pytest
from click.testing import CliRunner

from nightdesk.core.codebook import load_codebooks
from nightdesk.core.text import clean_text
from nightdesk.tui.cli import main
from tests import strikes

pytestmark = pytest.mark.usefixtures("shared_reader")

MARCH = {
    "id": 7,
    "title": "Hundreds of teachers protest at Ohio Statehouse",
    "published": "2026-03-14",
    "text": "COLUMBUS, Ohio — About 400 teachers marched through downtown Columbus on Friday to "
    "protest cuts to school funding.\n\nThe protesters chanted and carried signs outside the "
    "Statehouse. This story is fiction.",
}


@pytest.fixture
def run(tmp_path):
    return lambda *words: CliRunner().invoke(main, ["--db", tmp_path / "data.db", *map(str, words)])


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def strike_file(path, coded, **more):
    to_record = load_codebooks(path.parent)["strikes"].to_record
    records = (
        {name: str(getattr(each.article, name)) for name in ("url", "title", "published", "text")}
        | {"strikes": [to_record(report.values) for report in each.reports["strikes"]], **more}
        for each in coded
    )
    return write(path, records)


def test_suggest_answers_every_record_under_its_id_with_no_database(run, tmp_path):
    odd = [{"id": "empty", "text": ""}, {"id": "bad", "text": "Fiction.", "published": "soon"}]
    result = run("suggest", write(tmp_path / "in.jsonl", [MARCH | {"protests": "junk"}, *odd]))
    march, *blanks = map(json.loads, result.stdout.splitlines())
    (protest,) = march["protests"]
    assert (march["id"], protest["city"], protest["date"]) == (7, "Columbus", "2026-03-13")
    assert (protest["attendees"], march["attacks"]) == (400, [])
    assert [(each["id"], each["protests"]) for each in blanks] == [("empty", []), ("bad", [])]
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]


def test_a_suggestion_names_its_unsure_fields_and_its_digest_in_the_files_own_text(run, tmp_path):
    untidy = MARCH | {"text": "\ufeff\r\n  " + MARCH["text"].replace(" ", "  \u200b ", 9)}
    spanish = {"id": 8, "text": "Los vecinos de la ciudad marcharon en contra de los recortes."}
    result = run("suggest", write(tmp_path / "in.jsonl", [MARCH, untidy, spanish]))
    tidy, moved, unread = map(json.loads, result.stdout.splitlines())
    shown = [
        [clean_text(record["text"][start:end]) for start, end in found["digest"]]
        for record, found in ((MARCH, tidy), (untidy, moved))
    ]
    assert shown[0] == shown[1] and shown[0][0].startswith("COLUMBUS, Ohio — About 400")
    assert set(tidy["protests"][0]["unsure"]) < {"date", "place", "size", "tags", "status"}
    assert (unread["unread"], "digest" in unread) == ("not in English", False)


def test_a_model_trained_into_a_folder_is_scored_from_there(run, tmp_path):
    strikes.set_up(tmp_path)
    train = strike_file(tmp_path / "train.jsonl", strikes.night(45))
    dev = strike_file(tmp_path / "dev.jsonl", strikes.night(6, first=100))
    out = tmp_path / "mine"
    assert "Learnt from 45 reviews" in run("train", train, "--out", out).stdout

    def ratio(*model):
        figures = json.loads(run("evaluate", dev, "--json", *model).stdout)
        return figures["strikes"]["edits_saved_ratio"]

    assert 1.5 < ratio() < ratio("--model", out)
    assert "flatter" in run("evaluate", train, "--model", out).stderr


def test_the_teams_model_is_scored_on_reviews_that_it_has_not_learnt(run, tmp_path):
    strikes.set_up(tmp_path)
    run("import", "--reviewed", strike_file(tmp_path / "old.jsonl", strikes.night(45)))
    assert run("train").exit_code == 0
    run("import", "--reviewed", strike_file(tmp_path / "new.jsonl", strikes.night(6, first=100)))
    result = run("evaluate")
    assert result.stderr == "strikes: default+45 on 6 reviews.\n"
    assert ["has_strike_f1", "100.0"] in map(str.split, result.stdout.splitlines())


def test_a_files_carried_reviews_are_not_learnt_from(run, tmp_path):
    strikes.set_up(tmp_path)
    file = strike_file(tmp_path / "in.jsonl", strikes.night(45), review={"how": "carried"})
    result = run("train", file)
    assert result.exit_code == 1 and "Too few reviews to learn from: 0" in result.stderr


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("suggest FILE --model nonsense", "There is no model 'nonsense'"),
        ("suggest FILE --model t5-hybrid", "nightdesk train --model t5-hybrid"),
        ("train FILE --model nonsense", "Give --model one of: default"),
        ("train FILE", "has no labels"),
        ("evaluate FILE", "has no labels"),
        ("train", "data.db"),
    ],
)
def test_a_mistake_gets_one_line_with_its_cure(run, tmp_path, words, said):
    file = write(tmp_path / "in.jsonl", [MARCH])
    result = run(*(file if word == "FILE" else word for word in words.split()))
    assert result.exit_code == 1 and said in result.stderr and result.stderr.count("\n") == 1
