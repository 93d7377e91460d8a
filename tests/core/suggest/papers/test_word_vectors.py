import gzip
import zipfile

import pytest
import torch

from nightdesk.core.errors import NightdeskError
from nightdesk.core.suggest.papers.word_vectors import GLOVE, Vectors, find_vectors

CLEAN = "the 0.5 -1\n, 2 3e-1\ncafé 1 1\n"
TABLE = torch.tensor([[0, 0], [0.5, -1], [2, 0.3], [1, 1]]).half()


def assert_is_clean(vectors):
    assert list(vectors.rows) == ["the", ",", "café"]
    assert vectors.table.equal(TABLE)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", " \r\n\r\n"),
        CLEAN.replace(" ", "\t"),
        "3 2\n" + CLEAN,
        CLEAN + "the 9 9",
    ],
)
def test_a_glove_file_reads_the_same_however_it_was_saved(text, tmp_path):
    (tmp_path / "glove.txt").write_text(text, newline="")
    assert_is_clean(find_vectors(str(tmp_path / "glove.txt")))


def test_gzipped_vectors_survive_being_saved_with_a_model(tmp_path):
    (tmp_path / "glove.txt.gz").write_bytes(gzip.compress(CLEAN.encode()))
    find_vectors(str(tmp_path / "glove.txt.gz")).save(tmp_path / "saved")
    assert_is_clean(Vectors.load(tmp_path / "saved"))


def test_the_default_is_the_widest_set_in_gloves_zip_on_the_hub(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "glove.6B.zip", "w") as archive:
        archive.writestr("glove.6B.1d.txt", "the 1\n")
        archive.writestr("glove.6B.2d.txt", CLEAN)
    hub = {("stanfordnlp/glove", "glove.6B.zip"): tmp_path / "glove.6B.zip"}
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *where: hub[where])

    assert_is_clean(find_vectors(GLOVE))
    with pytest.raises(NightdeskError, match=r"Could not download.*--base"):
        find_vectors("stanfordnlp/glove/other.zip")


def test_a_word_may_hold_spaces(tmp_path):
    (tmp_path / "glove.txt").write_text(CLEAN + ". . . 4 4\n\u00a0 5 5\n")
    assert list(find_vectors(str(tmp_path / "glove.txt")).rows)[-2:] == [". . .", "\u00a0"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (b"the 1 2\nof 1\n", "line 2 is not a word and 2 numbers"),
        (b"the 1 2\nof 1.0 2 3\n", "line 2 is not a word and 2 numbers"),
        (b"the 1 nan\n", "line 1 is not a word and 2 numbers"),
        (b"the,1,2\n", "line 1 is not a word and its numbers"),
        (b"\xff\xfe\x00", "not UTF-8"),
        (b"x" * 50_000, "line 1 has over 20,000 characters"),
    ],
    ids=range(7),
)
def test_another_kind_of_file_is_refused_with_the_cause(content, cause, tmp_path):
    (tmp_path / "glove.txt").write_bytes(content)
    with pytest.raises(NightdeskError, match=cause):
        find_vectors(str(tmp_path / "glove.txt"))


def test_a_missing_file_is_not_looked_for_on_the_hub(tmp_path):
    with pytest.raises(NightdeskError, match="There is no file"):
        find_vectors(str(tmp_path / "glove.txt"))


@pytest.mark.models
def test_a_hub_models_word_embeddings_can_stand_in():
    vectors = find_vectors("sentence-transformers/all-MiniLM-L6-v2")
    protest, rally, banana = (vectors.table[vectors.row(w)] for w in ("Protest", "rally", "banana"))
    assert protest.float() @ rally.float() > protest.float() @ banana.float()
