"""The manual's commands and examples run, and its links, paths, keys and lists are up to date."""

import re
import shlex
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from openpyxl import Workbook

from docs.make_keys import PAGE, page_with_keys
from nightdesk import core
from nightdesk.core.pipeline.demo import SAMPLE_NIGHT
from nightdesk.core.settings import Settings
from nightdesk.tui.cli import COMMAND_MODULES, main
from tests.core.crawl.web import Site, front_page, story

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES if page.name != "CHANGELOG.md")
SOURCES = [
    str(each) for top in ("core", "tui", "tests", "docs") for each in (ROOT / top).rglob("*.*")
]
# The desk has tests of its own on a real terminal, and training on files takes minutes.
ONLY_PARSED = re.compile(r"^$|^demo|^train .|--model |DATA/")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ")
    return re.findall(r"^(?:\.venv/bin/)?nightdesk\b ?(.*?)(?: +[#>].*)?$", lines, re.MULTILINE)


@pytest.fixture
def outlet():
    site = Site("127.0.0.1", {"/local": front_page({"/rally": "Rally"}), "/rally": story("Rally")})
    yield site
    site.close()


@pytest.fixture
def folder(tmp_path, monkeypatch, shared_reader):
    """A team's folder with one coded article, and every file that the manual names."""
    monkeypatch.chdir(tmp_path)
    (record,) = blocks(ROOT / "docs/record.md", "json")
    for name in ("earlier-coding.jsonl", "articles.jsonl", "labelled.jsonl"):
        Path(name).write_text(record.replace("\n", " "))
    shutil.copy(SAMPLE_NIGHT, "sample_night.jsonl")
    Path("nightdesk.toml").write_text("crawl_delay_seconds = 0")
    Path("urls.txt").write_text("https://gazette.example/listed\n")
    workbook = Workbook()
    for row in (["title", "text"], ["A march", "This is fiction."]):
        workbook.active.append(row)
    workbook.save("articles.xlsx")
    with closing(sqlite3.connect("crawler-data.db")) as crawler:
        crawler.executescript(
            """CREATE TABLE Sources (ID, Source, Location, Enabled);
               CREATE TABLE CrawlerQueue (ID, Date, Name, Location, SourceID, Source);
               CREATE TABLE CrawlerContent (QueueID, Text);
               INSERT INTO CrawlerQueue VALUES (1, '2026-03-14', 'Fiction', NULL, 1, 'https://a.example/1');"""
        )
    assert CliRunner().invoke(main, ["import", "earlier-coding.jsonl"]).exit_code == 0


@pytest.mark.parametrize("page", [p for p in PAGES if commands(p)], ids=lambda page: page.name)
def test_the_commands_run(page, folder, outlet):
    for command in commands(page):
        local = command.replace("https://gazette.example", outlet.url)
        words = shlex.split(re.sub(r"\S*core/pipeline/|--db demo.db", "", local))
        result = CliRunner().invoke(
            main, [*words, "--help"] if ONLY_PARSED.search(command) else words
        )
        assert result.exit_code == 0, f"nightdesk {command}\n{result.output}{result.exception!r}"


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_the_python_examples_run(page, folder):
    for example in blocks(page, "python"):
        exec(example, {})


def test_the_examples_of_release_0_1_0_run_unchanged(folder, capsys):
    for example in blocks(ROOT / "tests/releases/manual-0.1.0.md", "python"):
        exec(example, {})
    printed = capsys.readouterr().out
    assert (
        printed.startswith("new 1 article waiting") and "https://gazette.example/march" in printed
    )
    assert "Columbus" in Path("2026.csv").read_text()


def test_the_library_page_lists_every_public_name():
    table = (ROOT / "docs/library.md").read_text().split("## Every name")[1].split("\n\n")[2]
    assert set(re.findall(r"`(\w+)`", table)) == set(core.__all__)


def test_every_command_and_setting_is_documented():
    assert [
        name for name in COMMAND_MODULES if not re.search(f"nightdesk {name}|`{name}", MANUAL)
    ] == []
    assert [name for name in Settings.__struct_fields__ if f"`{name}`" not in MANUAL] == []


def test_the_key_tables_are_those_of_the_key_map():
    assert PAGE.read_text() == page_with_keys(), "Run: python docs/make_keys.py"


def anchors(page):
    """The names by which links reach its headings."""
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def leads_somewhere(path, anchor):
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    assert [link for link in links if not leads_somewhere(*link)] == []


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"{page.relative_to(ROOT)})" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_source_files_and_modules_that_are_named_exist(page):
    """A page may leave off the start of a path, as in `store/changesets.py`."""
    text = page.read_text()
    paths = re.findall(r"`((?:core|tui|tests|docs|benchmarks)/[\w./-]*)`", text)
    modules = re.findall(r"python -m (?:nightdesk\.)?((?:core|benchmarks|tests)\.[a-z_.]+)", text)
    endings = re.findall(r"`([\w/]+\.(?:pyi?|sql|tcss))`", text)
    as_paths = (ROOT / module.replace(".", "/") for module in modules)
    assert [path for path in paths if not (ROOT / path).exists()] == []
    assert [p for p in as_paths if not (p.is_dir() or p.with_suffix(".py").exists())] == []
    assert [end for end in endings if not any(each.endswith(f"/{end}") for each in SOURCES)] == []
