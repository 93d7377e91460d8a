import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.suggest.reading.pretrained import MINILM, Pass, load_pretrained, mean_state
from nightdesk.core.suggest.reading.runner import Runner, batches_by_length

TEXTS = [f"A march of {'very ' * number}many people." for number in range(8)]


def embedded(runner, forward=mean_state):
    results = dict(runner.run(Pass("test", MINILM, forward), TEXTS))
    return np.array([results[position]["values"] for position in range(len(TEXTS))])


@given(st.lists(st.integers(1, 600)), st.integers(1, 2000))
def test_every_prompt_is_in_one_batch_within_the_budget(lengths, budget):
    batches = list(batches_by_length(lengths, budget))
    assert sorted(n for batch in batches for n in batch) == list(range(len(lengths)))
    assert all(len(b) == 1 or len(b) * max(lengths[n] for n in b) <= budget for b in batches)


def test_batched_and_in_the_fastest_precision_a_model_says_what_it_would_alone(reader):
    tokenizer, network = load_pretrained(MINILM, None, torch.float32)
    alone = [mean_state(network, tokenizer, tokenizer(t, return_tensors="pt")) for t in TEXTS]
    assert np.allclose(reader.embed(TEXTS), torch.cat(alone).detach(), atol=0.01)


def test_running_out_of_memory_halves_the_batch(reader):
    sizes = []

    def cramped(network, tokenizer, batch):
        sizes.append(len(batch["input_ids"]))
        if sizes[-1] > 2:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return mean_state(network, tokenizer, batch)

    assert np.allclose(embedded(Runner(), cramped), reader.embed(TEXTS), atol=0.01)
    assert sizes[:3] == [8, 4, 2]


def test_a_failed_gpu_gives_way_to_the_cpu_and_says_so(reader, caplog):
    runner = Runner(device=torch.device("meta"))  # takes networks, but can compute nothing
    assert np.allclose(embedded(runner), reader.embed(TEXTS), atol=0.01)
    assert runner.device.type == "cpu"
    assert caplog.text.count("Carrying on with the CPU") == 1


def test_a_gpu_that_is_listed_but_cannot_start_is_passed_over(monkeypatch, caplog):
    def busy(*sizes, device):
        raise RuntimeError("CUDA error: CUDA-capable device(s) is/are busy or unavailable")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", busy)
    assert Runner().device.type == "cpu"
    assert "busy or unavailable" in caplog.text


@pytest.mark.models
def test_a_failure_on_the_cpu_is_raised():
    def broken(network, tokenizer, batch):
        raise RuntimeError("shapes differ")

    with pytest.raises(RuntimeError, match="shapes differ"):
        embedded(Runner(device=torch.device("cpu")), broken)
