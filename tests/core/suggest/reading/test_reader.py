import shutil

import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.records import Article
from nightdesk.core.store.reading_cache import ReadingCache
from nightdesk.core.suggest.model import ModelLoadError
from nightdesk.core.suggest.reading.english import (
    MAX_SENTENCE_CHARACTERS,
    is_readable,
    split_sentences,
)
from nightdesk.core.suggest.reading.pretrained import MINILM
from nightdesk.core.suggest.reading.reader import Reader
from nightdesk.core.text import clean_text, paragraph_spans

FICTION = Article(
    "Reporter held in Lagos",
    "Sgt. Musa Bello arrested Adaeze Okonkwo on Jan. 5. “Let her go!” her editor said.\n\n"
    'She was taken to Abuja. "We will appeal," said Amnesty International.',
)


def test_sentences_survive_abbreviations_and_keep_their_quotes():
    found = [
        (FICTION.text[start:end], number) for start, end, number in split_sentences(FICTION.text)
    ]
    assert found == [
        ("Sgt. Musa Bello arrested Adaeze Okonkwo on Jan. 5.", 1),
        ("“Let her go!” her editor said.", 1),
        ("She was taken to Abuja.", 2),
        ('"We will appeal," said Amnesty International.', 2),
    ]


@given(st.lists(st.sampled_from([*'.?"(“ \n', "\n\n", "Mr.", "Go", "on", "的", "x" * 900])))
def test_sentences_hold_every_letter_once_and_stay_in_their_paragraph(pieces):
    text = clean_text("".join(pieces))
    sentences = list(split_sentences(text))
    assert "".join("".join(text[s:e] for s, e, _ in sentences).split()) == "".join(text.split())
    for start, end, number in sentences:
        paragraph = paragraph_spans(text)[number - 1]
        assert paragraph.start <= start < end <= paragraph.end
        assert end - start <= MAX_SENTENCE_CHARACTERS


def test_names_are_found_whole_with_their_place_in_the_text(reader):
    (reading,) = reader.read([FICTION])
    assert [(e.text, e.label, e.sentence) for e in reading.entities] == [
        ("Musa Bello", "PER", 0),
        ("Adaeze Okonkwo", "PER", 0),
        ("Abuja", "LOC", 2),
        ("Amnesty International", "ORG", 3),
    ]
    assert all(FICTION.text[e.span.start : e.span.end] == e.text for e in reading.entities)
    assert [entity.text for entity in reading.title_entities] == ["Lagos"]
    assert len(reading.embeddings) == 4


def test_a_name_at_the_end_of_a_long_article_is_found(reader):
    text = "The council met again and nothing was decided.\n\n" * 3000 + "Ana Ferreira resigned."
    (reading,) = reader.read([Article(text=text)])
    assert [entity.text for entity in reading.entities] == ["Ana Ferreira"]
    assert reading.sentences[reading.entities[0].sentence].paragraph == 3001


def test_an_article_without_text_has_an_empty_reading(reader):
    (reading,) = reader.read([Article()])
    assert (reading.sentences, reading.entities) == ((), ())


def test_embeddings_come_back_in_order_and_mean_something(reader):
    march, rally, cake = reader.embed(
        ["Crowds marched in protest.", "A large demonstration filled the streets today.", "Cake."]
    )
    assert march @ rally > march @ cake + 0.2


def test_a_cached_reading_needs_no_model(reader, tmp_path):
    (first,) = reader.read([FICTION])
    (again,) = Reader(reader.cache, model_folder=tmp_path).read([FICTION])
    assert again.entities == first.entities
    assert np.array_equal(again.embeddings, first.embeddings)


def test_a_local_folder_stands_in_for_the_hub(reader, tmp_path):
    with pytest.raises(ModelLoadError, match=f"hf download {MINILM.name} --revision"):
        Reader(None, tmp_path).embed(["A march."])
    wanted = reader.embed(["A march."])
    config = try_to_load_from_cache(MINILM.name, "config.json", revision=MINILM.revision)
    shutil.copytree(config.removesuffix("config.json"), tmp_path / MINILM.name)
    assert np.allclose(Reader(None, tmp_path).embed(["A march."]), wanted, atol=0.01)
    (tmp_path / MINILM.name / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(ModelLoadError, match="Could not load"):
        Reader(None, tmp_path).embed(["A march."])


def test_a_full_cache_forgets_its_oldest_readings(tmp_path):
    cache = ReadingCache(tmp_path / "readings.db", max_bytes=200_000)
    keys = [str(number).encode() for number in range(40)]
    for key in keys:
        cache.put({key: bytes(10_000)})
    kept = cache.get(keys)
    assert keys[-1] in kept and keys[0] not in kept and 10 < len(kept) <= 20


def test_a_damaged_cache_is_reported_once_and_left_aside(tmp_path, caplog):
    (tmp_path / "readings.db").write_text("not a database, though long enough to be read as one")
    cache = ReadingCache(tmp_path / "readings.db")
    cache.put({b"key": b"value"})
    assert cache.get([b"key"]) == {}
    assert caplog.text.count("Working without the cache") == 1


@pytest.mark.parametrize(
    ("text", "readable"),
    [
        (FICTION.text, True),
        ("Teachers march Friday.", True),
        (None, False),
        ("12 34 !!", False),
        ("数百名教师周五在州议会大厦前游行。", False),
        ("Cientos de maestros marcharon el viernes en Oaxaca.", False),
        ("Hunderte Lehrer zogen am Freitag in Bonn vor das Rathaus. " * 3, False),
    ],
)
def test_only_english_is_read(text, readable):
    assert is_readable(Article("Title", text)) == readable
