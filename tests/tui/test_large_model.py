"""A large model through the commands, and at the desk."""

import json

import pytest
from click.testing import CliRunner

from nightdesk.core.store.suggestions import suggestions_for
from nightdesk.tui.cli import main
from tests.chat_server import MARCH, Reply, chat_server, completion
from tests.driving import desk
from tests.making import article, confirm, protest, story, suggest

pytestmark = pytest.mark.usefixtures("shared_reader")


@pytest.fixture
def server(dataset):
    with chat_server(lambda request: completion({"protests": [MARCH]})) as mock:
        (dataset.folder / "nightdesk.toml").write_text(
            f'codebooks = ["protests"]\nmodel = "chat"\nchat_url = "{mock.url}"\nchat_model = "big"'
        )
        yield mock


@pytest.fixture
def run(dataset, server):
    return lambda *words: CliRunner().invoke(main, ["--db", dataset.store.path, *map(str, words)])


def test_prepare_prefills_with_the_teams_reviews_as_examples(dataset, server, run):
    confirm(dataset, "ana", article(dataset, "Nurses rally", "Nurses rallied."), protest(77))
    waiting = article(dataset, text=story())
    result = run("prepare")
    assert "1 pre-filled." in result.stdout and "The models run on the" in result.stderr
    assert suggestions_for(dataset.store, waiting)["protests"].model == "chat:big"
    assert "size: 77" in server.requests[0]["messages"][1]["content"]


def test_a_failing_server_is_reported_and_the_forms_are_filled(dataset, server, run, tmp_path):
    server.answer = lambda request: Reply(b"no such model", 404)
    reason = "the server answered with error 404"
    waiting = article(dataset, text=story())
    prepared, checked = run("prepare"), run("check")
    assert prepared.exit_code == 0 and f"large model on 1: {reason}." in prepared.stdout
    assert suggestions_for(dataset.store, waiting)["protests"].reports
    assert checked.exit_code == 1 and f"big cannot be asked: {reason}" in checked.stdout
    assert "The models run on the" in checked.stderr
    (tmp_path / "in.jsonl").write_text(json.dumps({"id": 1, "text": story()}))
    assert json.loads(run("suggest", tmp_path / "in.jsonl").stdout)["fallback"] == reason


async def test_the_desk_says_that_the_default_engine_stood_in(dataset):
    suggest(dataset, article(dataset, text=story()), protest(), fallback="the server was too slow")
    async with desk(dataset) as ana:
        assert "The default engine stood in for the large model" in ana.screen


def test_evaluate_sets_models_side_by_side(dataset, run):
    confirm(dataset, "ana", article(dataset, text=story()), protest())
    both = ("evaluate", "--model", "default", "--model", "chat")
    rows = {row[0]: row[1:] for row in map(str.split, run(*both).stdout.splitlines())}
    assert rows["protests"] == ["default", "chat"]
    assert (rows["tag_f1"][1], rows["default_stood_in"]) == ("100.0", ["-", "0.0"])
    assert all(float(seconds) >= 0 for seconds in rows["seconds_an_article"])
    assert json.loads(run(*both, "--json").stdout)["chat"]["protests"]["date"] == 100
