"""`sources`, `crawl` and `nightly`. Sources with made-up names are listed, and never crawled."""

import json
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest
from click.testing import CliRunner

from nightdesk.core.jobs import running_alone
from nightdesk.tui.cli import main
from tests.core.crawl.web import Reply, follow, front_page, story, waiting

MARCH, RALLY = "Teachers march for pay", "Nurses rally at the hospital"
PAGES = {"/": front_page({"/a": MARCH, "/b": RALLY}), "/a": story(MARCH), "/b": story(RALLY)}
GAZETTE, FEED = "https://gazette.example/local", "https://post.example/feed?a=1&b=2"
LISTED = [(GAZETTE, "Española, NM"), (FEED, None)]


@pytest.fixture
def run(tmp_path):
    return lambda *words: CliRunner().invoke(main, ["--db", tmp_path / "data.db", *map(str, words)])


def listed(run):
    sources = json.loads(run("sources", "list", "--json").stdout)
    return [(source["url"], source["town"]) for source in sources]


def test_sources_are_added_once_moved_and_removed(run):
    assert (
        run("sources", "add", "gazette.example/local/", FEED).stdout == "2 new sources, 0 known.\n"
    )
    again = run("sources", "add", GAZETTE, "--location", "Española, NM")
    assert again.stdout == "0 new sources, 1 known.\n"
    assert listed(run) == LISTED
    assert run("sources", "remove", FEED).exit_code == 0
    assert listed(run) == LISTED[:1]
    assert "is not a source" in run("sources", "remove", FEED).stderr


@pytest.mark.parametrize("typed", ["ftp://gazette.example", "Gazette", "http://", "http://a:port"])
def test_what_is_not_a_web_address_adds_nothing(run, tmp_path, typed):
    result = run("sources", "add", GAZETTE, typed)
    assert result.exit_code == 1 and "is not a web address" in result.stderr
    assert not (tmp_path / "data.db").exists()


@pytest.mark.parametrize(
    "content",
    [
        f'url,town\n{GAZETTE},"Española, NM"\n{FEED},\n'.encode(),
        f"Outlets\r\n\r\nName;City;State;Website;RSS\r\nGazette;Española;NM;{GAZETTE};\r\n;;;;\r\n"
        f"Post;;;post.example;{FEED}\r\n".encode("cp1252"),
        f"Source\tLocation\n{GAZETTE}\tEspañola, NM\n{FEED}\t\n".encode("utf-16"),
        f"""<?xml version="1.0" encoding="UTF-16"?><opml><body><outline text="Local, url, feed">
        <outline htmlUrl="{GAZETTE}" location="Española, NM"/></outline>
        <outline htmlUrl="https://post.example" xmlUrl="{FEED.replace("&", "&amp;")}"/>
        </body></opml>""".encode("utf-16"),
    ],
)
def test_a_list_of_outlets_is_read_as_people_save_it(run, tmp_path, content):
    (tmp_path / "outlets").write_bytes(content)
    result = run("sources", "import", tmp_path / "outlets")
    assert result.stdout == "2 new sources, 0 known, 0 refused.\n"
    assert listed(run) == LISTED


def test_the_crawler_database_gives_the_sources_that_are_turned_on(run, tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db", isolation_level=None)) as old:
        old.executescript(
            "CREATE TABLE Sources (Source, Location, Enabled); CREATE TABLE CrawlerQueue (ID)"
        )
        old.executemany("INSERT INTO Sources VALUES (?, ?, 1)", LISTED)
        old.execute("INSERT INTO Sources VALUES ('https://closed.example', NULL, 0)")
    run("sources", "import", tmp_path / "old.db")
    assert listed(run) == LISTED


def test_a_bad_line_is_refused_by_number_and_the_rest_are_added(run, tmp_path):
    (tmp_path / "list.txt").write_text(f"# ours\n{FEED}\nask Ben\ngazette.example\n")
    result = run("sources", "import", tmp_path / "list.txt")
    assert result.exit_code == 1 and "line 3" in result.stderr
    assert listed(run) == [("https://gazette.example", None), (FEED, None)]


@pytest.mark.parametrize("command", ["crawl", "nightly"])
def test_a_cron_job_in_the_wrong_folder_fails(run, tmp_path, command):
    assert run(command).exit_code == 1
    assert list(tmp_path.iterdir()) == []


def test_a_crawl_reports_its_night_and_the_lists_say_what_failed(run, dataset, site):
    paper, broken = site(PAGES | {"/b": Reply(status=404)}), site({})
    follow(dataset, paper.url, broken.url)
    result = run("crawl")
    assert result.exit_code == 0
    assert result.stdout == "1 new article from 2 sources; 1 source failed; 1 page failed.\n"
    assert run("sources", "list").stdout.startswith(f"failing  {broken.url}  HTTP 404\n")
    assert run("sources", "pages").stdout == f"1 of 5 tries  {paper.url}/b  HTTP 404\n"


def test_nightly_runs_every_step(run, dataset):
    result = run("nightly")
    assert result.exit_code == 0
    steps = [line.split()[0] for line in result.stdout.splitlines()]
    assert steps == ["backup", "crawl", "prepare", "retrain"]


def test_a_failed_step_spares_the_later_ones_and_sets_the_exit_code(run, dataset, site, tmp_path):
    follow(dataset, site(PAGES).url)
    (tmp_path / "backups").write_text("a file, where the folder should be")
    result = run("nightly", "--no-models")
    assert result.exit_code == 1 and "Failed: backup." in result.stderr
    assert "2 articles waiting" in result.stdout


def test_nightly_fails_when_no_source_answers(run, dataset, site):
    follow(dataset, site({}).url)
    result = run("nightly", "--no-models")
    assert result.exit_code == 1 and "Failed: crawl." in result.stderr


def test_nightly_never_runs_twice_at_once(run, dataset):
    with running_alone(dataset.store.path, "nightly"):
        result = run("nightly")
    assert result.exit_code == 1 and "already running" in result.stderr


def test_nightly_resumes_after_a_kill(run, dataset, site):
    reached = threading.Event()
    paper = site(PAGES | {"/b": [lambda _: reached.set() or Reply(delay=60), story(RALLY)]})
    follow(dataset, paper.url)
    command = [sys.executable, "-c", "from nightdesk.tui.cli import main; main()"]
    with subprocess.Popen(
        [*command, "--db", dataset.store.path, "nightly", "--no-models"]
    ) as first:
        reached.wait(60)
        first.kill()
    assert "2 new articles" in run("nightly", "--no-models").stdout
    assert [bool(article.text) for article in waiting(dataset)] == [True, True]
    assert paper.paths == ["/robots.txt", "/", "/a", "/b", "/robots.txt", "/b"]
