import pytest
import torch
from torch import nn

from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Article, Place, SuggestedReport
from nightdesk.core.suggest.papers import bilstm, load_paper_model, train_paper_model
from nightdesk.core.suggest.papers.card import read_card
from nightdesk.core.suggest.papers.word_vectors import Vectors, hyphenate_counter, tokenize

IN_DAYTON = SuggestedReport({"place": Place(city="Dayton"), "tags": ("Other",)})


def suggested(model, coded, codebooks):
    return [each["protests"] for each in model.suggest([c.article for c in coded], codebooks)]


@pytest.mark.parametrize("name", ["bilstm-token", "bilstm-sentence", "bilstm-paragraph"])
def test_a_counter_fits_60_articles_in_200_steps(
    name, protest_articles, glove, codebooks, always, tmp_path
):
    coded = protest_articles(60)
    train_paper_model(name, coded, codebooks, tmp_path, base=glove, steps=200)
    model = load_paper_model(tmp_path, always("protests", reports=(IN_DAYTON,)))
    suggestions = suggested(model, coded, codebooks)

    counts = [min(3, len(each.reports["protests"])) for each in coded]
    assert [len(each.reports) for each in suggestions] == counts
    assert {each.model for each in suggestions} == {name}
    none, _, _, two, *_ = suggestions
    assert none.spare == (IN_DAYTON,)
    assert two.reports == (IN_DAYTON, SuggestedReport(codebooks["protests"].defaults()))
    assert not two.count_sure


def test_the_domain_network_offers_only_articles_without_a_protest_for_triage(
    protest_articles, glove, codebooks, always, tmp_path
):
    coded = protest_articles(120)
    train_paper_model("bilstm-domain", coded, codebooks, tmp_path, base=glove, steps=150)
    model = load_paper_model(tmp_path, always("protests"))

    quiet = [not each.reports["protests"] for each in coded]
    assert [each.skippable for each in suggested(model, coded, codebooks)] == quiet
    (unread,) = model.suggest([Article("No text yet")], codebooks)
    assert not unread["protests"].skippable


def test_with_no_articles_to_hold_out_nothing_is_offered_for_triage(
    protest_articles, glove, codebooks, tmp_path
):
    coded = protest_articles(20)
    train_paper_model("bilstm-domain", coded, codebooks, tmp_path, base=glove, steps=2)
    assert read_card(tmp_path).threshold == 0


def test_the_tag_network_replaces_the_tags_and_keeps_the_rest(
    protest_articles, glove, codebooks, always, tmp_path
):
    coded = [each for each in protest_articles(40) if each.reports["protests"]]
    train_paper_model("bilstm-tags", coded, codebooks, tmp_path, base=glove, steps=80)
    model = load_paper_model(tmp_path, always("protests", reports=(IN_DAYTON,)))

    for article, suggestion in zip(coded, suggested(model, coded, codebooks), strict=True):
        (report,) = suggestion.reports
        assert report.values == IN_DAYTON.values | article.reports["protests"][0].values


def test_a_counter_says_which_kind_of_article_it_lacks(
    protest_articles, glove, codebooks, tmp_path
):
    with pytest.raises(NightdeskError, match=r"Too few reviews.*three or more protests"):
        train_paper_model("bilstm-token", protest_articles(5), codebooks, tmp_path, base=glove)


def test_a_counters_batch_is_six_four_one_and_one():
    counts = torch.arange(40) % 4
    strata = bilstm._strata("bilstm-token", list(range(40)), counts[:, None] == torch.arange(4))
    assert counts[bilstm.draw_batch(strata, step=7)].bincount().tolist() == [6, 4, 1, 1]


def test_the_threshold_leaves_under_1_7_percent_of_protests_below_it():
    assert bilstm.skip_threshold([n / 1000 for n in range(1000)]) == 0.016
    assert bilstm.skip_threshold([0.9, 0.4, 0.7]) == 0.4


def test_two_one_way_layers_equal_torchs_bidirectional_lstm(monkeypatch):
    monkeypatch.setattr(bilstm, "CPU_BATCH_TOKENS", 16)
    ours, theirs = bilstm.BiLSTM(3, 5), nn.LSTM(3, 5, bidirectional=True)
    reverse = {f"{name}_reverse": each for name, each in ours.backwards.state_dict().items()}
    theirs.load_state_dict(ours.forwards.state_dict() | reverse)
    lengths = [4, 1, 7, 3, 7]
    inputs = torch.randn(sum(lengths), 3)

    one_by_one = [theirs(sequence) for sequence in inputs.split(lengths)]
    torch.testing.assert_close(ours(inputs, lengths), torch.cat([row for row, _ in one_by_one]))
    finals = torch.stack([final.flatten() for _, (final, _) in one_by_one])
    torch.testing.assert_close(ours.summaries(inputs, lengths), finals)


def test_only_counter_compounds_without_a_vector_are_hyphenated():
    vectors = Vectors.of(["counterpart"], torch.ones(1, 2))
    text = "Counterprotesters countered their counterpart."
    assert hyphenate_counter(text, vectors) == "Counter-protesters countered their counterpart."


@pytest.mark.parametrize(
    ("unit", "lengths"), [("token", [10]), ("sentence", [3, 3, 4]), ("paragraph", [6, 4])]
)
def test_tokens_are_grouped_by_the_networks_unit(unit, lengths):
    vectors = Vectors.of(["they", "counter"], torch.ones(2, 2))
    words = tokenize("They met. They left.\n\nCounterprotests.", vectors, unit)
    assert words.lengths == lengths
    assert words.rows.tolist() == [1, 0, 0, 1, 0, 0, 2, 0, 0, 0]
