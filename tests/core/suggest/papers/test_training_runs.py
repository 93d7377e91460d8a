import logging
import pickle
import signal
import subprocess
import sys

import pytest
import torch
from torch import nn
from transformers import AutoTokenizer, T5Config, T5ForConditionalGeneration

from nightdesk.core.errors import NightdeskError
from nightdesk.core.jobs import no_progress
from nightdesk.core.records import Article, CodedArticle, Report
from nightdesk.core.suggest.papers import (
    bilstm,
    is_paper_model,
    load_paper_model,
    train_paper_model,
    training_loop,
)
from nightdesk.core.suggest.papers.t5_network import PAPERS_RECIPE
from nightdesk.core.suggest.papers.training_loop import (
    CHECKPOINTS,
    Run,
    Validation,
    sole_use,
    split_held_out,
)

KILLED_AT_STEP_5 = """
import os, pickle, signal, sys, torch
from nightdesk.core.codebook import load_codebooks
from nightdesk.core.suggest.papers import train_paper_model, training_loop

def progress(task, done, total):
    if (task, done) == ("Training", 5):
        os.kill(os.getpid(), signal.SIGKILL)

torch.set_num_threads(1)
training_loop.SECONDS_BETWEEN_CHECKPOINTS = training_loop.TRAINING_TO_SAVING = 0
coded, out, base = pickle.load(sys.stdin.buffer)
codebooks = load_codebooks()
train_paper_model("bilstm-domain", coded, codebooks, out, base=base, steps=9, progress=progress)
"""


def interrupt(task, done, total):
    if (task, done) == ("Training", 1):
        raise KeyboardInterrupt


@pytest.fixture
def train(protest_articles, glove, codebooks):
    def train(out, articles=16, steps=9, **options):
        coded = protest_articles(articles)
        return train_paper_model(
            "bilstm-domain", coded, codebooks, out, base=glove, steps=steps, **options
        )

    return train


@pytest.fixture(scope="module")
def tiny_t5(small_t5, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny-t5")
    config = T5Config(
        d_model=4, d_kv=4, d_ff=4, num_layers=1, num_heads=1, decoder_start_token_id=0
    )
    T5ForConditionalGeneration(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained(small_t5).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def attacks():
    reports = {"attacks": (Report({"violations": ("killing",)}),)}
    return [CodedArticle(Article("Fiction", f"Reporter {n} was shot."), reports) for n in range(4)]


def test_a_killed_run_resumes_and_ends_with_the_same_weights(
    train, protest_articles, glove, tmp_path
):
    given = pickle.dumps((protest_articles(16), tmp_path / "killed", glove))
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_STEP_5], input=given)
    assert killed.returncode == -signal.SIGKILL
    assert not is_paper_model(tmp_path / "killed")

    steps = []
    four_more_reviews = 20
    train(
        tmp_path / "killed",
        four_more_reviews,
        progress=lambda task, done, _: task == "Training" and steps.append(done),
    )
    train(tmp_path / "whole")

    assert steps == [5, 6, 7, 8, 9]
    resumed, whole = (tmp_path / run / "network.safetensors" for run in ("killed", "whole"))
    assert resumed.read_bytes() == whole.read_bytes()
    assert not any((tmp_path / "killed").glob(CHECKPOINTS))


def test_t5_resumes_to_the_same_weights(tiny_t5, attacks, codebooks, tmp_path, caplog):
    def train(out, **options):
        train_paper_model("t5-hybrid", attacks, codebooks, out, base=tiny_t5, steps=3, **options)
        return (out / "model.safetensors").read_bytes()

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "stopped", progress=interrupt)
    assert train(tmp_path / "stopped") == train(tmp_path / "whole")
    assert "Resuming after step 1 of 3" in caplog.text


@pytest.mark.parametrize("change", [{"steps": 4}, {"articles": 12}])
def test_another_request_starts_again_and_says_so(change, train, tmp_path, caplog):
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, progress=interrupt)
    with caplog.at_level(logging.WARNING):
        train(tmp_path, **change)
    assert "Starting again" in caplog.text
    assert "Resuming" not in caplog.text


def test_a_mistyped_option_does_not_cost_the_unfinished_run(train, tmp_path, caplog):
    for steps in (9, 90):
        with pytest.raises(KeyboardInterrupt):
            train(tmp_path, steps=steps, progress=interrupt)
    train(tmp_path, steps=9)
    assert "Resuming after step 1 of 9" in caplog.text


def test_the_earlier_model_stands_while_a_new_one_is_unfinished(train, tmp_path):
    train(tmp_path, steps=2)
    before = (tmp_path / "network.safetensors").read_bytes()
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, progress=interrupt)
    assert is_paper_model(tmp_path)
    assert (tmp_path / "network.safetensors").read_bytes() == before


def test_one_folder_takes_one_run_at_a_time(train, tmp_path):
    with sole_use(tmp_path), pytest.raises(NightdeskError, match="is being trained"):
        train(tmp_path)


def test_too_few_reviews_are_counted(attacks, protest_articles, codebooks, tmp_path):
    coded = attacks[:3] + protest_articles(9)
    with pytest.raises(NightdeskError, match=r"Too few reviews.*for attacks, and has 3"):
        train_paper_model("t5-hybrid", coded, codebooks, tmp_path)


def test_too_little_memory_is_said_before_the_weights_are_loaded(
    small_t5, attacks, codebooks, tmp_path, monkeypatch
):
    monkeypatch.setattr(training_loop, "free_bytes", lambda device: 500_000_000)
    with pytest.raises(NightdeskError, match=r"Too little memory.*and 0\.5 GB is free"):
        train_paper_model("t5-fusion", attacks, codebooks, tmp_path, base=small_t5)


def test_running_out_of_memory_midway_is_one_line(train, tmp_path, monkeypatch):
    def full(*_):
        raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB")

    monkeypatch.setattr(bilstm, "logits_of", full)
    with pytest.raises(NightdeskError, match="Too little memory to train bilstm-domain"):
        train(tmp_path)


def test_a_folder_with_another_or_a_damaged_model_is_refused(train, always, tmp_path):
    train(tmp_path, steps=1)
    with pytest.raises(NightdeskError, match="holds bilstm-domain, not t5-hybrid"):
        load_paper_model(tmp_path, always("attacks"), "t5-hybrid")
    (tmp_path / "network.safetensors").write_bytes(b"cut short")
    with pytest.raises(NightdeskError, match=r"is damaged.*Train it again"):
        load_paper_model(tmp_path, always("protests"))


def test_copies_stay_on_one_side_of_the_split():
    texts = [f"Story {number}" for number in range(500)] * 2
    learnt, held_out = split_held_out(texts)
    assert 100 < len(held_out) < 200
    assert not {texts[n] for n in learnt} & {texts[n] for n in held_out}


def test_a_run_ends_when_the_held_out_loss_stops_falling_and_keeps_its_best_weights(tmp_path):
    network, taken = nn.Linear(1, 1), []

    def take_step(step):
        taken.append(nn.init.constant_(network.bias, step + 1))
        return 0.0

    validation = Validation(network, lambda: abs(network.bias.item() - 6), every=2, patience=3)
    optimizer = torch.optim.SGD(network.parameters())
    kept = Run(tmp_path, "", [], no_progress).fit(network, optimizer, 100, take_step, validation)
    assert (kept, network.bias.item(), len(taken)) == (6, 6, 12)


def test_t5s_rate_rises_for_a_tenth_of_the_run_and_then_falls_to_zero():
    rates = [PAPERS_RECIPE.rate(step, 100) for step in (0, 9, 55, 100)]
    assert rates == pytest.approx([1e-5, 1e-4, 5e-5, 0])
