import json
import random
from datetime import date

import pytest
from click.testing import CliRunner

from nightdesk.core.dataset.articles import add_article
from nightdesk.core.dataset.reviews import import_reviews, reviews_of
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.records import Article, Review
from nightdesk.core.store import copies, queue
from nightdesk.core.store.copies import kept_shingles
from nightdesk.core.store.suggestions import models_problem
from nightdesk.tui.cli import main


def story(topic, words=160):
    chance = random.Random(topic)
    return "About 400 " + " ".join("".join(chance.choices("aeiklmnst", k=6)) for _ in range(words))


def add(dataset, slug, text, title="A march", reviewed=False):
    article = Article(title, text, f"https://news.example/{slug}", date(2026, 3, 14))
    article_id = add_article(dataset, article).article_id
    if reviewed:
        import_reviews(
            dataset,
            article_id,
            [Review(name, "ana", "imported") for name in dataset.codebooks],
            "ana",
        )
    return article_id


def add_night(dataset, topics=("teachers", "nurses", "miners"), versions=3):
    """Each topic's articles, which arrive mixed up with the other topics'."""
    added = {topic: set() for topic in topics}
    for version in range(versions):
        for topic in topics:
            added[topic].add(add(dataset, f"{topic}-{version}", story(topic, 160 + 10 * version)))
    return added


def stories(dataset):
    found = {}
    for article_id in queue.waiting_ids(dataset.store):
        found.setdefault(queue.queued(dataset.store, "ana", article_id).story, []).append(
            article_id
        )
    return list(found.values())


def source_of(dataset, article_id):
    neighbour = copies.reviewed_neighbour(dataset.store, article_id)
    return neighbour and neighbour.other_id


def run(dataset, *arguments):
    return CliRunner().invoke(main, ["--db", str(dataset.store.path), *arguments])


def test_a_night_is_read_story_by_story(dataset):
    topics = add_night(dataset)
    prepared = prepare(dataset, models=False)
    assert sorted(map(sorted, stories(dataset))) == sorted(map(sorted, topics.values()))
    assert [each for run in stories(dataset) for each in run] == queue.waiting_ids(dataset.store)
    assert str(prepared) == "9 articles waiting, in 3 stories. 0 copies carried over."


def test_a_true_copy_is_carried_over_and_a_changed_figure_is_diffed(dataset):
    source = add(dataset, "first", story("teachers"), reviewed=True)
    twin = add(dataset, "twin", f"Advertisement\n\n{story('teachers').upper()}")
    changed = add(dataset, "changed", story("teachers").replace("400", "4,000"))
    unrelated = add(dataset, "unrelated", story("nurses"))
    assert prepare(dataset, models=False).carried == 1
    assert reviews_of(dataset, twin)["protests"].source_article_id == source
    assert sorted(queue.waiting_ids(dataset.store)) == [changed, unrelated]
    assert (source_of(dataset, changed), source_of(dataset, unrelated)) == (source, None)


def test_a_short_story_inside_a_long_one_is_diffed(dataset):
    source = add(dataset, "long", story("teachers", 900), reviewed=True)
    brief = add(dataset, "brief", story("teachers", 40))
    prepare(dataset, models=False)
    assert source_of(dataset, brief) == source


def test_shingles_are_kept_for_the_latest_reviews_only(dataset, monkeypatch):
    monkeypatch.setattr("nightdesk.core.pipeline.prepare.LATEST_REVIEWS", 1)
    for topic in ("nurses", "teachers"):
        source = add(dataset, topic, story(topic, 3000), reviewed=True)
        prepare(dataset, models=False)
    brief = add(dataset, "brief", story("teachers", 20))  # too small a part for the bands
    prepare(dataset, models=False)
    assert source_of(dataset, brief) == source
    assert list(kept_shingles(dataset.store)) == [source]


def test_a_copy_of_something_reviewed_long_ago_is_found(dataset, monkeypatch):
    monkeypatch.setattr("nightdesk.core.pipeline.prepare.LATEST_REVIEWS", 1)
    source = add(dataset, "old", story("teachers"), reviewed=True)
    add(dataset, "since", story("nurses"), reviewed=True)
    for number in range(60):  # more twins than are looked at in one band
        add(dataset, f"twin-{number}", story("teachers"))
    assert prepare(dataset, models=False).carried == 60
    update = add(dataset, "update", story("teachers", 200))
    prepare(dataset, models=False)
    assert source_of(dataset, update) == source


def test_articles_are_signed_again_when_the_hashing_changes(dataset, monkeypatch):
    monkeypatch.setattr("nightdesk.core.pipeline.prepare.LATEST_REVIEWS", 0)
    source = add(dataset, "old", story("teachers"), reviewed=True)
    prepare(dataset, models=False)
    dataset.store.execute("UPDATE band_scheme SET scheme = 'another'")
    dataset.store.execute("UPDATE bands SET band = -band")
    update = add(dataset, "update", story("teachers", 200))
    prepare(dataset, models=False)
    assert source_of(dataset, update) == source


def test_reviews_imported_later_serve_articles_that_already_wait(dataset):
    twin = add(dataset, "twin", story("teachers"))
    update = add(dataset, "update", story("teachers", 200))
    prepare(dataset, models=False)
    source = add(dataset, "first", story("teachers"), reviewed=True)
    prepare(dataset, models=False)
    assert not queue.is_waiting(dataset.store, twin)
    assert source_of(dataset, update) == source


def test_an_article_without_text_waits_by_its_title_until_the_text_comes(dataset):
    topics = add_night(dataset)
    dockers = add(dataset, "dockers", story("dockers"), "Dockers block Riverton harbour")
    unread = add(dataset, "unread", None, "Riverton dockers block the harbour again")
    nameless = add(dataset, "nameless", None, "")
    prepare(dataset, models=False)
    assert [dockers, unread] in stories(dataset)
    assert [nameless] in stories(dataset)

    add(dataset, "unread", story("nurses", 150))
    prepare(dataset, models=False)
    assert topics["nurses"] | {unread} in map(set, stories(dataset))


def test_preparing_again_writes_nothing(dataset):
    add_night(dataset)
    prepare(dataset, models=False)
    written = dataset.store.connection.total_changes
    prepare(dataset, models=False)
    assert dataset.store.connection.total_changes == written


@pytest.mark.parametrize("step", ["save_neighbours", "save_wording", "save_places"])
def test_a_run_that_was_cut_short_is_taken_up_again(dataset, monkeypatch, step):
    def interrupt(*_):
        raise KeyboardInterrupt

    add(dataset, "first", story("miners"), reviewed=True)
    add_night(dataset)
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(queue if step == "save_places" else copies, step, interrupt)
        prepare(dataset, models=False)
    prepare(dataset, models=False)
    assert sorted(map(len, stories(dataset))) == [2, 3, 3]


def test_a_second_run_at_the_same_time_is_refused(dataset):
    add_night(dataset)
    others = []
    prepare(dataset, False, lambda *_: others.append(run(dataset, "prepare", "--no-models")))
    assert "already running" in others[0].stderr
    assert len(stories(dataset)) == 3


def test_under_an_open_desk_new_articles_join_the_end_of_the_queue(dataset):
    topics = add_night(dataset)
    prepare(dataset, models=False)
    before = stories(dataset)
    queue.claim(dataset.store, "ana", before[1][0], before[1], seconds=60)
    late = add(dataset, "late", story("nurses", 150))
    prepare(dataset, models=False)
    assert stories(dataset) == [*before, [late]]

    queue.claim(dataset.store, "ana", None, [], seconds=-1)
    prepare(dataset, models=False)
    assert topics["nurses"] | {late} in map(set, stories(dataset))


def test_a_coder_who_started_early_keeps_their_article_and_has_the_rest_ahead(dataset):
    held = max(add_night(dataset)["nurses"])
    queue.claim(dataset.store, "ana", held, [held], seconds=60)
    prepare(dataset, models=False)
    assert stories(dataset)[0] == [held]
    assert queue.queued(dataset.store, "ben", held).claimed_by == "ana"


def test_copies_are_found_across_the_lots_of_a_long_backlog(dataset, monkeypatch):
    monkeypatch.setattr("nightdesk.core.pipeline.prepare.LOT", 3)
    topics = add_night(dataset, versions=2)
    prepare(dataset, models=False)
    first, second = sorted(topics["nurses"])
    import_reviews(dataset, first, [Review("protests", "ana", "imported")], "ana")
    assert source_of(dataset, second) == first


def test_the_queue_lists_what_each_article_is_diffed_against(dataset):
    add(dataset, "first", story("teachers"), reviewed=True)
    update = add(dataset, "update", story("teachers", 200), "Teachers march")
    assert run(dataset, "prepare", "--no-models").stdout.startswith("1 article waiting")
    assert json.loads(run(dataset, "queue", "--json").stdout) == [
        {
            "id": update,
            "url": "https://news.example/update",
            "title": "Teachers march",
            "similar_to": "https://news.example/first",
        }
    ]
    assert run(dataset, "queue").stdout.strip() == "#2  Teachers march  (80% like #1)"


def test_an_empty_database_has_an_empty_queue(dataset):
    assert run(dataset, "prepare", "--no-models").exit_code == 0
    assert json.loads(run(dataset, "queue", "--json").stdout) == []


def test_the_order_stands_when_the_models_cannot_load(dataset):
    add_night(dataset)
    (dataset.folder / "nightdesk.toml").write_text('model = "mislaid"')
    result = run(dataset, "prepare")
    assert result.exit_code == 1
    assert "mislaid" in result.stderr
    assert "mislaid" in models_problem(dataset.store)
    assert len(stories(dataset)) == 3
