import json

import numpy as np
import pytest
from safetensors.numpy import save_file

from nightdesk.core.settings import Settings
from nightdesk.core.suggest import SHIPPED
from nightdesk.core.suggest.choosing import Models
from nightdesk.core.suggest.default.heads import (
    FeatureTable,
    Heads,
    heads_in,
    heads_path,
    load_heads,
    refitted,
    save_heads,
    unfitted_head,
)
from nightdesk.core.suggest.model import ModelLoadError

POINTS = np.random.RandomState(0).randn(900, 3)
ROWS = [{"bias": 1, **dict(zip("abc", point, strict=True))} for point in POINTS]
A_IS_HIGH = POINTS[:, 0] > 0
UNFITTED = unfitted_head({}, 1)


def fit(rows, right, prior=UNFITTED, trees=0):
    table = FeatureTable.of([[row] for row in rows], prior.features)
    return refitted(prior, table, np.array(right, dtype=bool), 1, trees)


def chances(head, *questions):
    return head.chances(FeatureTable.of(questions, head.features))


def accuracy(head, labels):
    return ((chances(head, *([row] for row in ROWS[600:])) > 0.5) == labels[600:]).mean()


@pytest.mark.parametrize("trees", [0, 60])
def test_a_few_odd_reviews_do_not_undo_what_a_head_knows(trees):
    prior = fit(ROWS[:300], A_IS_HIGH[:300], trees=trees)
    assert accuracy(fit(ROWS[300:310], [False] * 10, prior, trees), A_IS_HIGH) > 0.9


def test_many_reviews_outweigh_the_prior():
    b_is_high = POINTS[:, 1] > 0
    prior = fit(ROWS[:30], A_IS_HIGH[:30])
    assert accuracy(fit(ROWS[30:600], b_is_high[30:600], prior), b_is_high) > 0.9


def test_a_refit_learns_from_a_new_feature():
    prior = fit([{"a": 1}, {"b": 1}] * 10, [True, False] * 10)
    head = fit([{"c": 1}] * 10, [True] * 10, prior)
    assert (chances(head, [{"a": 1}], [{"b": 1}], [{"c": 1}]) > 0.5).tolist() == [True, False, True]


def test_trees_learn_what_no_line_can():
    crossed = POINTS[:, 0] * POINTS[:, 1] > 0
    assert accuracy(fit(ROWS[:600], crossed[:600], trees=200), crossed) > 0.8


def test_rivals_share_what_none_of_them_leaves():
    questions = [[{"a": 1}, {"b": 1}]] * 400
    right = [True, False] * 240 + [False, True] * 80 + [False, False] * 80
    head = refitted(UNFITTED, FeatureTable.of(questions), np.array(right), 0.1, 0)
    assert chances(head, questions[0]) == pytest.approx([0.6, 0.2], abs=0.01)


def test_heads_come_back_from_their_file_unchanged(tmp_path):
    head = fit(ROWS, A_IS_HIGH, trees=5)
    save_heads(
        Heads({"h": head}, {"sure": 0.5}, learnt=frozenset("a")), heads_path(tmp_path, "own")
    )
    loaded = heads_in(tmp_path)["own"]
    assert np.array_equal(chances(loaded.by_name["h"], ROWS), chances(head, ROWS))
    assert (loaded.thresholds, loaded.learnt) == ({"sure": 0.5}, {"a"})


@pytest.mark.parametrize("choice", [None, "models/default"])
@pytest.mark.parametrize(("codebook", "stamp"), [("protests", "0123456789ab"), ("strikes", "")])
def test_heads_from_the_first_release_are_set_aside(tmp_path, caplog, choice, codebook, stamp):
    linear = {"features": ["a"], "classes": [False, True], "weights": "0", "stiffness": "0"}
    layout = {"linear": {"town": linear}, "added": {"x": {}}, "learnt": ["ab"], "fits_with": stamp}
    path = heads_path(tmp_path / "models" / "default", codebook)
    path.parent.mkdir(parents=True)
    save_file({"0": np.ones((2, 2))}, path, {"heads": json.dumps(layout)})
    engine = Models(tmp_path, Settings(model=choice or "default")).load()
    assert {name: heads.learnt for name, heads in engine.heads.items()} == {
        name: heads.learnt for name, heads in heads_in(SHIPPED).items()
    }
    assert "another release" in caplog.text


def test_a_damaged_file_is_named_with_its_cure(tmp_path):
    (tmp_path / "heads.safetensors").write_bytes(b"\x80\x04 a pickle")
    with pytest.raises(ModelLoadError, match="train again"):
        load_heads(tmp_path / "heads.safetensors")


def test_both_codebooks_ship_with_small_weights():
    assert set(heads_in(SHIPPED)) == {"attacks", "protests"}
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*.safetensors")) < 30e6
