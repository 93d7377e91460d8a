import numpy as np
import pytest

from nightdesk.core.suggest.heads import (
    SHIPPED,
    Heads,
    heads_in,
    heads_path,
    load_heads,
    save_heads,
)
from nightdesk.core.suggest.linear import fit_linear
from nightdesk.core.suggest.pretrained import ModelLoadError
from nightdesk.core.suggest.trees import fit_trees

POINTS = np.random.RandomState(0).randn(900, 3)
ROWS = [dict(zip("abc", point, strict=True)) for point in POINTS]
A_IS_HIGH = POINTS[:, 0] > 0


def accuracy(head, labels):
    return ((head.chance(ROWS[600:]) > 0.5) == labels[600:]).mean()


@pytest.mark.parametrize("fit", [fit_linear, fit_trees])
def test_a_few_odd_reviews_do_not_undo_what_a_head_knows(fit):
    prior = fit(ROWS[:300], A_IS_HIGH[:300])
    assert accuracy(fit(ROWS[300:310], [False] * 10, prior=prior), A_IS_HIGH) > 0.9


@pytest.mark.parametrize("fit", [fit_linear, fit_trees])
def test_many_reviews_outweigh_the_prior(fit):
    prior = fit(ROWS[:30], A_IS_HIGH[:30])
    b_is_high = POINTS[:, 1] > 0
    assert accuracy(fit(ROWS[30:600], b_is_high[30:600], prior=prior), b_is_high) > 0.9


def test_a_refit_learns_a_new_class_from_a_new_feature():
    prior = fit_linear([{"a": 1}, {"b": 1}] * 10, ["first", "second"] * 10)
    head = fit_linear([{"c": 1}, {"a": 1}] * 10, ["third", "first"] * 10, prior=prior)
    best = head.chances([{"a": 1}, {"b": 1}, {"c": 1}]).argmax(axis=1)
    assert [head.classes[number] for number in best] == ["first", "second", "third"]


def test_trees_learn_what_no_line_can():
    crossed = POINTS[:, 0] * POINTS[:, 1] > 0
    assert accuracy(fit_trees(ROWS[:600], crossed[:600]), crossed) > 0.85


@pytest.mark.parametrize("fit", [fit_linear, fit_trees])
@pytest.mark.parametrize("count", [0, 20])
def test_a_head_that_never_saw_a_yes_never_favours_one(fit, count):
    assert fit(ROWS[:count], [False] * count).chance(ROWS).max() <= 0.5


def test_heads_come_back_from_their_file_unchanged(tmp_path):
    linear = fit_linear(ROWS, A_IS_HIGH, POINTS)
    trees = fit_trees(ROWS, A_IS_HIGH, trees=5)
    added = {"flag": Heads({"": linear})}
    heads = Heads({}, {"t": trees}, {"p": POINTS}, {"cut": np.float32(0.5)}, added, frozenset("a"))
    save_heads(heads, heads_path(tmp_path, "strikes"))
    loaded = heads_in(tmp_path)["strikes"]
    assert np.array_equal(loaded.trees["t"].chance(ROWS), trees.chance(ROWS))
    chances = loaded.added["flag"].linear[""].chance(ROWS, loaded.arrays["p"])
    assert np.array_equal(chances, linear.chance(ROWS, POINTS))
    assert (loaded.notes, loaded.learnt) == ({"cut": 0.5}, {"a"})


def test_a_damaged_file_is_named_with_its_cure(tmp_path):
    (tmp_path / "heads.safetensors").write_bytes(b"\x80\x04 a pickle")
    with pytest.raises(ModelLoadError, match="train again"):
        load_heads(tmp_path / "heads.safetensors")


def test_both_codebooks_ship_with_small_heads():
    assert set(heads_in(SHIPPED)) == {"attacks", "protests"}
    assert sum(heads_path(SHIPPED, name).stat().st_size for name in heads_in(SHIPPED)) < 8e6
