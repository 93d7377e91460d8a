import json
import os

import pytest
from click.testing import CliRunner

from nightdesk.tui.cli import main

RECORD = {"url": "https://gazette.example/1", "text": "Fiction.", "protests": [{"attendees": 40}]}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.jsonl").write_text(json.dumps(RECORD) + "\n\x1b[2J{\n")
    umask = os.umask(0o022)
    yield lambda *arguments: CliRunner().invoke(main, ["--db", "data.db", *arguments])
    os.umask(umask)


def test_import_says_how_many_were_new_known_and_refused_and_why(run):
    result = run("import", "a.jsonl", "a.jsonl")
    assert result.exit_code == 0
    assert "1 new, 0 known, 1 refused" in result.stdout
    assert "0 new, 1 known, 1 refused" in result.stdout
    assert "a.jsonl, line 2: not JSON" in result.stderr
    assert "\x1b" not in result.output


def test_one_unreadable_file_fails_the_command_but_not_the_other_files(run, tmp_path):
    (tmp_path / "empty.csv").touch()
    result = run("import", "empty.csv", "a.jsonl")
    assert (result.exit_code, "1 new" in result.stdout) == (1, True)
    assert "Error: empty.csv is empty" in result.stderr


def test_a_mistyped_path_or_a_stray_export_makes_no_database(run, tmp_path):
    assert "There is no file b.jsonl" in run("import", "b.jsonl").stderr
    assert "There is no database" in run("export", "--format", "jsonl", "-").stderr
    assert not (tmp_path / "data.db").exists()


def test_export_keeps_standard_output_for_the_data(run):
    run("import", "--reviewed", "a.jsonl")
    result = run("export", "--format", "countlove-csv", "-")
    assert result.stdout.splitlines()[1:] == [",,40,,,Yes,https://gazette.example/1,1"]
    assert result.stderr == "Wrote 1 protest. Victims' names are left out.\n"
    assert run("export", "--format", "jsonl", "--since", "1990", "--count").stdout == "0\n"


def test_a_repeated_option_means_either_value(run, tmp_path):
    protests = [{"region": state, "country": "US"} for state in ("OH", "TX", "UT")]
    (tmp_path / "a.jsonl").write_text(json.dumps(RECORD | {"protests": protests}))
    run("import", "--reviewed", "a.jsonl")
    places = ("--place", "Ohio", "--place", "Texas")
    assert run("export", "--format", "protests-csv", *places, "--count").stdout == "2\n"
    assert len(json.loads(run("search", "--json", "in:ohio in:texas").stdout)["events"]) == 2


def test_an_unknown_format_lists_the_known_ones(run):
    run("import", "a.jsonl")
    result = run("export", "--format", "csv", "out.csv")
    assert (result.exit_code, "Choose from: protests-csv" in result.stderr) == (1, True)


def test_a_release_is_checked_listed_and_logged(run, tmp_path):
    run("import", "--reviewed", "a.jsonl")
    assert "release_authors" in run("release", "--check").stdout
    first = run("--coder", "ana", "release", "v1", "--out", "one", "size>10", "-is:planned")
    assert "Fixed release v1: 1 event" in first.stdout
    assert "! 2 parts of the citation are not set" in first.stderr
    assert "is as it was fixed" in run("release", "v1").stdout
    assert (tmp_path / "exports/v1/datapackage.json").exists()
    assert "ana  1 event  size>10 -is:planned" in run("release", "--list").stdout
    assert "No such option" in run("release", "v2", "--with-names").stderr

    run("--coder", "ben", "export", "--format", "jsonl", "-")
    assert len(run("exports").stdout.splitlines()) == 3
    (entry,) = json.loads(run("exports", "--with-names", "--json").stdout)
    assert (entry["coder"], entry["description"], entry["path"]) == ("ben", "jsonl", None)
