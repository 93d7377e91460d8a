"""Erasing a person from a team's folder. Everybody here is fiction."""

import gzip
import json
import os
import shutil
import signal
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from nightdesk.core.dataset import Dataset, sdg
from nightdesk.core.dataset.articles import add_article, edit_article
from nightdesk.core.dataset.cases import add_update
from nightdesk.core.dataset.corrections import edit_event
from nightdesk.core.dataset.decisions import decide
from nightdesk.core.dataset.reviews import reviews_of
from nightdesk.core.dataset.rulings import rule_event
from nightdesk.core.dataset.undo import redo, undo
from nightdesk.core.desk.drafts import Typing
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.errors import NightdeskError
from nightdesk.core.jobs import running_alone
from nightdesk.core.pipeline import erasing
from nightdesk.core.pipeline.checking import check
from nightdesk.core.pipeline.export import FORMATS, export
from nightdesk.core.pipeline.export.releases import release
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.records import Article, PartialDate, Person, Place, Span
from nightdesk.core.store import Store
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.backups import back_up
from nightdesk.core.store.erasing import tables_of
from nightdesk.core.store.restoring import restore
from nightdesk.tui.cli import main
from tests.importing import lines, take, zipped
from tests.making import (
    COLUMBUS,
    FILLER,
    article,
    attack,
    confirm,
    decision,
    events,
    protest,
    suggest,
)
from tests.traces import traces

NAME = "Ysolde Quénvar"
ANY_TRACE = "ysold|isold|qu.{0,6}nvar"
TEXT = (
    "This is fiction. The journalist Ysolde Quénvar was killed in Lima on Friday.\n\n"
    "Ms Quénvar, whom friends called Ysolde, was 40. Hundreds mourned with Pell Ardry."
)
STORY = Article("Quénvar killed", TEXT, "https://gazette.example/ysolde-qu%C3%A9nvar-killed")
LIMA = Place(city="Lima", country="PE")


@pytest.fixture
def team(dataset):
    """Two attacks on her, under two spellings, and one on somebody else."""
    first = add_article(dataset, STORY).article_id
    values = attack(NAME, "Pell Ardry", place=LIMA)
    suggest(dataset, first, values, codebook="attacks")
    coded = decision(dataset, "ana", first, values)
    protests, attacks = coded.reviews
    at = TEXT.index("Hundreds")
    report = replace(attacks.reports[0], spans={"date": Span(at, at + 8)}, note="Ask Quénvar's son")
    attacks = replace(attacks, reports=(report,), shown=(values,))
    decide(dataset, "ana", replace(coded, reviews=(protests, attacks)))
    code = victims(dataset)[0].code
    second = article(dataset, "Held", "This is fiction. Isolde Quenvar was held. Quenvar is free.")
    row = Person({"name": "Isolde Quenvar", "types": ("journalist",)}, code)
    confirm(dataset, "ben", second, attack(violations=("torture",), victims=(row,), place=LIMA))
    confirm(dataset, "ben", article(dataset), attack("Oren Vasky"))
    return dataset


def victims(dataset, number=1):
    return events(dataset, "attacks")[number - 1].values["victims"]


def counts(dataset):
    return sdg.sdg_table(dataset.codebook("attacks"), events(dataset, "attacks"))


def erase(dataset, name=NAME, **options):
    return erasing.erase(dataset, "ana", name, **options)


def assert_gone(dataset, pattern=ANY_TRACE):
    assert traces(dataset.folder, pattern) == []
    assert check(dataset.store.path) == []
    dataset.store.execute("INSERT INTO article_words (article_words) VALUES ('integrity-check')")


def command(dataset, *words, typed=None):
    return CliRunner().invoke(main, ["--db", str(dataset.store.path), *words], input=typed)


def test_no_file_keeps_a_trace_and_the_counts_stay(team):
    folder, code = team.folder, victims(team)[0].code
    edit_article(team, "ana", 1, "title", "Ysolde Quénvar is killed")
    rule_event(team, "ana", events(team, "attacks")[0], "verified", "Quénvar's family says so")
    add_update(
        team, "ana", code, "other", PartialDate(2026, 4), note="A prize is named after Ysolde"
    )
    confirm(team, "ben", 2, note="Is this QUENVAR again?")
    vigil = article(team, "Vigil", "This is fiction. They mourned Ysolde Quénvar.")
    confirm(team, "ana", vigil, protest(tags=("Justice for Ysolde Quénvar", "Other")))
    restore_point = back_up(team.store, 3)
    shutil.copy(restore_point, folder / "data.db.replaced-20260314-101500.000")
    (folder / "exports").mkdir()
    for name, each in FORMATS.items():
        export(team, name, folder / "exports" / f"{name}{each.extension}", with_names=True)
    export(team, "jsonl", folder / "Ysolde Quenvar.jsonl.gz")
    (folder / "page.html").write_text(f"<p>{NAME} is held.</p> <p>Until Quénvar is free…</p>")
    (folder / "nightly.log").write_text(f"ok\n{STORY.url} failed\n")
    (folder / "old.csv").write_bytes(f"who;n\r\n{NAME};1\r\nJosé Núñez;2\r\n".encode("cp1252"))
    (folder / "notes.txt").write_text(TEXT, "utf-16")
    (folder / "sent.zip").write_bytes(zipped({"ysolde-quenvar.json": json.dumps([TEXT])}))
    for model in ("default/attacks/heads.safetensors", "t5/model.safetensors", "t5/.training"):
        (folder / "models" / model).parent.mkdir(parents=True, exist_ok=True)
        (folder / "models" / model).write_text("weights")
    (folder / "models/readings.db").write_text("vectors")
    before = counts(team)

    erased = erase(team)

    assert_gone(team)
    assert counts(team) == before
    assert (erased.left, erased.elsewhere) == ((), ())
    assert [each.name for each in (folder / "models").rglob("*") if each.is_file()] == [".training"]
    her, fellow = victims(team)
    assert (her.name, her.values["size"], her.code, fellow.name) == (None, 1, code, "Pell Ardry")
    span = reviews_of(team, 1)["attacks"].reports[0].spans["date"]
    assert get_article(team.store, 1).text[span.start : span.end] == "Hundreds"
    assert "José Núñez;2\r\n".encode("cp1252") in (folder / "old.csv").read_bytes()
    with Dataset.open(restore_point) as backup:
        assert counts(backup) == before
    with Dataset.open(folder / "again.db", create=True) as again:
        import_file(again, folder / "exports/jsonl.jsonl", "ana")
        assert counts(again) == before


def test_every_column_of_the_schema_is_covered(dataset):
    """A new column of text is found by itself. One of bytes must be shown to hold no name."""
    store = dataset.store
    fingerprints = {"wordings.hash", "sources.link_hash", "sightings.fingerprint"}
    known = fingerprints | {"kept_shingles.shingles", "releases.secret", "release_files.content"}
    store.execute("PRAGMA foreign_keys = OFF")
    store.execute("PRAGMA ignore_check_constraints = ON")
    store.execute("CREATE TABLE added_later (id INTEGER PRIMARY KEY, remark TEXT)")
    tables = store.rows("SELECT name, type FROM pragma_table_list WHERE schema = 'main'")
    assert [name for name, type in tables if type == "virtual"] == ["article_words"]
    for table in (n for n, type in tables if type == "table" and not n.startswith("sqlite_")):
        columns = store.rows("SELECT name, type FROM pragma_table_info(?)", [table])
        assert {f"{table}.{name}" for name, type in columns if type == "BLOB"} <= known
        row = [json.dumps([NAME]) if type == "TEXT" else 7 for _, type in columns]
        store.execute(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row)
    store.execute("INSERT INTO article_words (article_words) VALUES ('rebuild')")
    assert len(tables_of(store)) > 30
    erasure = erasing.Erasure("ana", "", erasing.people.name_from([NAME], "salt"), "0")
    erasing.erase_from(store, erasing.Eraser(erasure))
    store.compact()
    assert traces(dataset.folder, ANY_TRACE) == []


def test_others_who_share_a_word_keep_it(team):
    text = (
        "This is fiction. Ysolde Quénvar was hurt. Tobiah Quénvar, her brother, saw Quénvar fall."
    )
    family = article(team, "Hurt", text)
    other = article(team, "Quénvar wins", "This is fiction. Mira Quénvar won. Quénvar smiled.")
    confirm(team, "ana", other, attack("Mira Quénvar", place=Place(city="Quénvar")))
    untouched = get_article(team.store, other), events(team, "attacks")[-1]
    erase(team)
    assert get_article(team.store, family).text == (
        "This is fiction. ██████████████ was hurt. Tobiah Quénvar, her brother, saw ███████ fall."
    )
    assert (get_article(team.store, other), events(team, "attacks")[-1]) == untouched


def test_a_namesake_is_asked_about_and_then_left_alone(team):
    abroad = article(team, "Abroad", f"This is fiction. In Oslo, {NAME} was held.")
    confirm(team, "ana", abroad, attack(NAME, place=Place(country="NO")))
    export(team, "attacks-csv", team.folder / "victims.csv", with_names=True)
    code, backup = victims(team)[0].code, back_up(team.store, 1)
    refused = command(team, "erase", NAME, "--yes")
    assert refused.exit_code == 1 and code in refused.output and victims(team)[0].name == NAME
    for _ in range(2):
        assert command(team, "erase", NAME, "--yes", "--person", code).exit_code == 0
    assert command(team, "erase", NAME, "--yes").exit_code == 1
    add_article(team, STORY)
    with Dataset.open(backup) as copy:
        for each in (team, copy):
            assert (victims(each)[0].name, victims(each, 4)[0].name) == (None, NAME)
            assert NAME in get_article(each.store, abroad).text
            assert "nvar" not in get_article(each.store, 1).text
    assert (team.folder / "victims.csv").read_text().count(NAME) == 1


def test_rows_that_were_taken_for_one_still_are_and_no_others(dataset):
    unnamed = Person({"size": 1, "types": ("journalist",)})
    rows = [
        attack(NAME)["victims"],
        attack("Quénvar")["victims"],
        (unnamed,),
        attack(NAME)["victims"],
    ]
    for each in rows:
        linked = next((event.id for event in events(dataset, "attacks")), None)
        confirm(dataset, "ana", article(dataset), (attack(victims=each), linked))
    before = counts(dataset)
    erase(dataset)
    assert counts(dataset) == before and len(victims(dataset)) == 2
    assert_gone(dataset)


def test_undo_and_redo_still_work_and_bring_nothing_back(team):
    edit_article(team, "ana", 1, "text", f"{TEXT} More on Ysolde.")
    event = events(team, "attacks")[0]
    edit_event(team, "ana", event, "victims", event.values["victims"][:1])
    erase(team)
    for step in (undo, undo, undo, redo, redo, redo):
        step(team, "ana")
        assert_gone(team)
    assert [row.name for row in victims(team)] == [None]


def test_importing_it_again_brings_nothing_back(team, tmp_path_factory):
    bare = {"id": "ysolde-1", "text": f"This is fiction, with no address. {NAME} spoke."}
    outside = tmp_path_factory.mktemp("elsewhere") / "all.jsonl"
    take(team, "bare.jsonl", lines(bare))
    export(team, "jsonl", outside)
    assert [each.path for each in erase(team).elsewhere] == [str(outside)]
    before = counts(team), team.store.value("SELECT count(*) FROM articles")
    import_file(team, outside, "ana")
    assert add_article(team, Article(text=bare["text"])).outcome == "known"
    assert add_article(team, replace(STORY, text=f"{TEXT}\n\nYsolde was buried.")).article_id == 1
    assert (counts(team), team.store.value("SELECT count(*) FROM articles")) == before
    confirm(team, "ana", article(team, "New", f"This is fiction. {NAME} again."), attack(NAME))
    assert_gone(team)


def test_a_name_can_be_allowed_again_for_somebody_else(team):
    erase(team)
    erasing.allow(team, NAME)
    assert NAME in get_article(team.store, article(team, NAME)).title
    add_article(team, replace(STORY, text=f"{TEXT}\n\nYsolde was buried."))
    assert "Ysolde" not in get_article(team.store, 1).text


def test_a_backup_from_elsewhere_is_cleaned_as_it_is_restored(team, tmp_path_factory):
    outside = shutil.move(back_up(team.store, 1), tmp_path_factory.mktemp("elsewhere") / "old.db")
    erase(team)
    team.close()
    restore(team.store.path, outside)
    assert traces(team.folder, ANY_TRACE) == []
    assert check(team.store.path) == []


def test_the_partners_open_desk_and_drafts_lose_the_name_and_keep_the_work(team):
    waiting = article(team, "Waiting", f"{TEXT} Again.")
    suggest(team, waiting, attack(NAME, "Pell Ardry"), codebook="attacks")
    with Dataset.open(team.store.path) as partner:
        desk = Sitting(partner, "ben")
        desk.sheet.type(Typing("note", text="Was Quénvar there?"))
        shutil.copy(
            partner.drafts.path / f"{waiting}@ben.json", partner.drafts.path / "-1@ana.json"
        )
        stale = desk.sheet
        erase(team)
        stale.type(Typing("note", text="Was Quénvar there too?"))
        desk.poll()
        assert "nvar" not in desk.sheet.opened.article.text
        assert desk.sheet.draft.typing.text == "Was ███████ there too?"
        assert desk.submit(stale.decision("ben")) == "saved"
    assert [row.name for row in victims(team, 4)] == [None, "Pell Ardry"]
    assert_gone(team)


def test_a_release_that_has_the_name_is_amended_alike_everywhere(dataset):
    vigil = add_article(dataset, replace(STORY, title="Vigil")).article_id
    confirm(dataset, "ana", vigil, protest())
    folder = release(dataset, "v1").folder
    assert traces(folder, ANY_TRACE)
    assert erase(dataset).releases == ("v1",)
    assert_gone(dataset)
    again = release(dataset, "v1", dataset.folder / "again").folder
    assert all((again / each.name).read_bytes() == each.read_bytes() for each in folder.iterdir())


def test_a_format_1_backup_is_cleaned_and_still_migrates(tmp_path):
    folder = shutil.copytree(
        Path(__file__).parents[3] / "releases/format-1-victims", tmp_path / "t"
    )
    folder.chmod(0o700)
    with Dataset.open(folder / "data.db") as dataset:
        name, before = victims(dataset)[0].name, counts(dataset)
        assert dataset.upgrade.backup.name in str(traces(folder, name))
        erase(dataset, name)
        assert_gone(dataset, name.split()[-1])
    restore(folder / "data.db", dataset.upgrade.backup)
    with Dataset.open(folder / "data.db") as dataset:
        assert dataset.upgrade and counts(dataset) == before
        assert_gone(dataset, name.split()[-1])


def test_another_programs_database_is_cleaned_and_can_still_be_searched(dataset):
    confirm(dataset, "ana", article(dataset), attack(NAME, "Pell Ardry"))
    export(dataset, "sqlite", dataset.folder / "out.sqlite", with_names=True)
    erase(dataset)
    assert_gone(dataset)
    with closing(Store(dataset.folder / "out.sqlite")) as exported:
        assert exported.value("SELECT count(*) FROM attacks_fts('ardry')") == 1


def test_what_cannot_be_rewritten_is_named(team):
    (team.folder / "scan.pdf").write_bytes(b"%PDF-1.4 (Ysolde Quenvar)")
    (team.folder / "cut.gz").write_bytes(gzip.compress(TEXT.encode())[:-20])
    torn = back_up(team.store, 1)
    with torn.open("r+b") as file:
        file.seek(100)
        file.write(b"\xff" * 200)
    done = command(team, "erase", NAME, "--yes")
    assert done.exit_code == 1 and victims(team)[0].name is None
    for name in ("scan.pdf", "cut.gz", torn.name):
        assert f"{name} may still hold the name" in done.output
    assert NAME.encode() not in torn.read_bytes() and b"Pell Ardry" in torn.read_bytes()


def test_in_a_home_folder_only_nightdesks_own_files_are_touched(team, monkeypatch):
    monkeypatch.setenv("HOME", str(team.folder))
    (team.folder / "diary.txt").write_text(NAME)
    export(team, "jsonl", team.folder / "all.jsonl")
    assert "only nightdesk's own files" in erase(team).caveat
    assert traces(team.folder, ANY_TRACE) == ["diary.txt"]


def test_it_shows_what_it_will_touch_and_asks(team):
    declined = command(team, "erase", "quenvar", typed="n\n")
    assert declined.exit_code == 1 and victims(team)[0].name == NAME
    assert "Isolde Quenvar / Ysolde Quénvar  event 1 (2026, Lima, PE)" in declined.output
    assert "#1  Quénvar killed" in declined.output
    assert command(team, "erase", "quenvar", typed="y\n").exit_code == 0
    assert_gone(team)


def test_repeating_it_cleans_what_has_come_back_and_erases_nobody_else(team, tmp_path_factory):
    outside = shutil.move(back_up(team.store, 1), tmp_path_factory.mktemp("elsewhere") / "old.db")
    assert command(team, "erase", "quenvar", "--yes").exit_code == 0
    confirm(team, "ana", article(team), attack("Mira Quénvar"))
    for name in ("quenvar", NAME):
        shutil.copy(outside, team.folder)
        assert "erased already" in command(team, "erase", name, "--yes").output
        assert_gone(team, "ysold|isold")
    assert victims(team, 4)[0].name == "Mira Quénvar"


def test_ids_and_histories_that_spell_the_name_can_be_imported_again(dataset, tmp_path_factory):
    victim = {"name": NAME, "person_id": "quenvar-1", "types": ["journalist"]}
    report = {"violations": ["killing"], "event_id": "ysolde-2026", "victims": [victim]}
    record = {"id": "quenvar.txt", "url": "https://a.example/1", "text": TEXT, "attacks": [report]}
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (elsewhere / "a.jsonl").write_text(lines(record))
    (elsewhere / "b.csv").write_text(
        "Date,Location,Attendees,Event (legacy; see tags),Tags,Curated,Source,Total Articles\n"
        f'2020-06-01,"Dayton, OH",50,Other,Other,Yes,{STORY.url},1\n'
    )
    for again in (False, True):
        for path in elsewhere.iterdir():
            import_file(dataset, path, "ana", reviewed=True)
        assert again or erase(dataset)
        assert_gone(dataset)
        assert [len(events(dataset, each)) for each in ("protests", "attacks")] == [1, 1]


@pytest.mark.parametrize("name", ["", "123", "x" * 201, "Hope", "Nobody Atall"])
def test_a_name_that_picks_out_nobody_is_refused(team, name):
    back_up(team.store, 1)
    assert command(team, "erase", name, "--yes").exit_code == 1
    assert not erasing.erasures_of(team.store.path)


def test_it_waits_for_no_job_that_could_write_the_name_back(team):
    with running_alone(team.store.path, "prepare"), pytest.raises(NightdeskError, match="prepare"):
        erase(team)
    assert victims(team)[0].name == NAME


@pytest.mark.parametrize(
    ("statement", "times"), [("UPDATE", 3), ("VACUUM", 1), ('UPDATE "reports"', 3), ("VACUUM", 2)]
)
def test_a_kill_loses_nothing_and_the_next_command_finishes(team, statement, times):
    back_up(team.store, 1)
    export(team, "jsonl", team.folder / "all.jsonl")
    before = counts(team)
    team.close()
    if not (child := os.fork()):
        execute, seen = Store.execute, []

        def dying(store, sql, parameters=()):
            seen.extend([sql] * sql.startswith(statement))
            if len(seen) == times:
                os.kill(os.getpid(), signal.SIGKILL)
            return execute(store, sql, parameters)

        Store.execute = dying
        try:
            erase(Dataset.open(team.store.path))
        finally:
            os._exit(0)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL
    assert "An erasure is unfinished" in command(team, "stats", "pace").output
    with Dataset.open(team.store.path) as dataset:
        assert_gone(dataset)
        assert counts(dataset) == before and victims(dataset, 3)[0].name == "Oren Vasky"


def with_copy(dataset, text, *reports):
    """A coded article, and a copy that is carried over from it."""
    original, copy = (article(dataset, "Held", f"{text}\n\n{FILLER}") for _ in range(2))
    prepare(dataset, models=False)
    confirm(dataset, "ana", original, *reports)
    assert reviews_of(dataset, copy)["attacks"].how == "carried"
    return original, copy


def test_copies_and_the_sources_of_updates_go_with_the_person_whom_they_are_about(dataset):
    ours = with_copy(dataset, f"{NAME} was held in Lima.", attack(NAME, place=LIMA))
    theirs = with_copy(dataset, f"In Ohio, {NAME} was hurt.", attack(NAME, place=COLUMBUS))
    codes = [victims(dataset, number)[0].code for number in (1, 2)]
    freed = article(dataset, "Freed", "This is fiction. Ms Quénvar was freed.")
    charged = article(dataset, "Charged", f"This is fiction. {NAME} was charged.")
    for code, source in zip(codes, (freed, charged), strict=True):
        add_update(dataset, "ana", code, "charged", PartialDate(2026, 4), article_id=source)

    plan = erasing.plan_erasure(dataset, "ana", NAME, people=codes[:1])
    assert (set(plan.articles), plan.uncoded) == ({*ours, freed}, set())
    erasing.carry_out(dataset, plan)
    assert all(NAME in get_article(dataset.store, each).text for each in (*theirs, charged))


def test_somebody_whose_attack_is_retracted_is_not_taken_for_their_namesake(dataset):
    first, second = (article(dataset, text=f"Fiction {n}. {NAME} was hurt.") for n in range(2))
    confirm(dataset, "ana", first, attack(NAME, place=LIMA))
    confirm(dataset, "ana", second, attack(NAME, place=COLUMBUS))
    code = victims(dataset)[0].code
    rule_event(dataset, "ana", events(dataset, "attacks")[0], "retracted", "A hoax.")

    with pytest.raises(erasing.WhichPersonError):
        erasing.plan_erasure(dataset, "ana", NAME)
    erasing.erase(dataset, "ana", code)
    assert victims(dataset)[0].name == NAME
    assert [NAME in get_article(dataset.store, n).text for n in (first, second)] == [False, True]


def test_a_relative_who_is_left_in_a_note_or_a_reason_is_listed(team):
    note = "Says her brother Tobiah Quénvar."
    add_update(team, "ana", victims(team)[0].code, "other", PartialDate(2026, 4), note=note)
    rule_event(team, "ana", events(team, "attacks")[0], "verified", "We rang Maud Quénvar.")
    assert erasing.plan_erasure(team, "ana", NAME).others == ("Maud Quénvar", "Tobiah Quénvar")


def test_an_article_about_somebody_erased_is_still_withheld_as_a_protests_source(dataset):
    source = article(dataset, text=f"This is fiction. {NAME} was killed at the march.")
    confirm(dataset, "ana", source, protest(), attack(NAME))
    erasing.erase(dataset, "ana", NAME)
    for format in ("protests-csv", "sources-csv", "countlove-csv", "countlove-json"):
        export(dataset, format, out := dataset.folder / "out")
        assert "gazette.example" not in out.read_text(), format
